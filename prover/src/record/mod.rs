//! Proofs as JSON, and their replay. A record that does not read or check is simply unused.

mod replay;
pub mod table;

use oath_kernel::lang::Env;
use oath_kernel::proof::{Claim, Order};
use serde::{Deserialize, Serialize};

pub use replay::Replayer;
use table::{Reader, Table, Writer};

use crate::plan::{CaseTactic, Scheme, Style, Tactic, Tree};
use crate::proven::Proven;

const FORMAT: &str = "oath-plan/1";

/// One theorem. Numbers are positions in `table`, or in `lemmas`.
#[derive(Serialize, Deserialize)]
struct Stored {
    format: String,
    /// For a property, the stage of the run that proved it, from which later attempts may use it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stage: Option<usize>,
    variables: Vec<usize>,
    claim: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    order: Option<StoredOrder>,
    tree: Tree,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    guide: Option<usize>,
    opaque: Vec<usize>,
    /// The keys of the lemmas' records.
    lemmas: Vec<String>,
    /// How many of the first lemmas state totality.
    totals: usize,
    cases: Vec<(Style, Vec<usize>)>,
    table: Table,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredOrder {
    Structural(Vec<usize>),
    Measure(Vec<usize>),
    Recursion(usize, Vec<usize>),
}

/// The value of a theorem's record.
pub fn encode(proven: &Proven, stage: Option<usize>) -> serde_json::Value {
    let (mut writer, tactic) = (Writer::default(), &proven.tactic);
    let position =
        |lemma: &Claim| proven.lemmas.iter().take_while(|known| known.claim != *lemma).count();
    let stored = Stored {
        format: FORMAT.into(),
        stage,
        variables: writer.sorts(proven.claim.variables()),
        claim: writer.expr(proven.claim.body()),
        order: tactic.scheme.order.as_ref().map(|order| match order {
            Order::Structural(positions) => StoredOrder::Structural(positions.clone()),
            Order::Measure(terms) => StoredOrder::Measure(writer.exprs(terms)),
            Order::Recursion(fun, args) => {
                StoredOrder::Recursion(writer.fun(*fun), writer.exprs(args))
            }
        }),
        tree: tactic.scheme.tree.clone(),
        guide: tactic.scheme.guide.as_ref().map(|guide| writer.expr(guide)),
        opaque: tactic.opaque.iter().map(|fun| writer.fun(*fun)).collect(),
        lemmas: proven.lemmas.iter().map(|lemma| lemma.key.to_string()).collect(),
        totals: tactic.totals.len(),
        cases: tactic
            .cases
            .iter()
            .map(|case| (case.style, case.lemmas.iter().map(position).collect()))
            .collect(),
        table: writer.finish(),
    };
    serde_json::to_value(stored).expect("a record is plain data")
}

impl Stored {
    fn read(value: &serde_json::Value) -> Option<Self> {
        Self::deserialize(value).ok().filter(|stored| stored.format == FORMAT)
    }

    /// The claim and its tactic, given what the lemmas say.
    fn decode(&self, env: &Env, lemmas: &[Claim]) -> Option<(Claim, Tactic)> {
        let reader = Reader::new(env, &self.table)?;
        let claim = Claim::new(reader.sorts(&self.variables)?, reader.expr(self.claim)?)?;
        let order = match &self.order {
            None => None,
            Some(StoredOrder::Structural(positions)) => Some(Order::Structural(positions.clone())),
            Some(StoredOrder::Measure(terms)) => Some(Order::Measure(reader.exprs(terms)?)),
            Some(StoredOrder::Recursion(fun, args)) => {
                Some(Order::Recursion(reader.fun(*fun)?, reader.exprs(args)?))
            }
        };
        let guide = match self.guide {
            Some(at) => Some(reader.expr(at).filter(|guide| guide.is_within(claim.variables()))?),
            None => None,
        };
        let case = |(style, used): &(Style, Vec<usize>)| {
            let lemmas = used.iter().map(|at| lemmas.get(*at).cloned()).collect::<Option<_>>()?;
            (style.fuel <= 16 && style.budget <= u32::MAX.into())
                .then_some(CaseTactic { style: *style, lemmas })
        };
        let tactic = Tactic {
            scheme: Scheme { order, tree: self.tree.clone(), guide },
            opaque: self.opaque.iter().map(|at| reader.fun(*at)).collect::<Option<_>>()?,
            totals: lemmas.get(..self.totals)?.to_vec(),
            cases: self.cases.iter().map(case).collect::<Option<_>>()?,
        };
        Some((claim, tactic))
    }
}
