//! Why a turn left a property open, in a form that the cache can remember.

use oath_kernel::lang::{Env, Hash};
use oath_kernel::logic::{Expr, FunKind};
use oath_kernel::proof::Claim;
use oath_lemmas::stuck::{Clause, Role, stuck_clauses};
use oath_lemmas::terms::{distinct, is_ctor, variables};
use serde::{Deserialize, Serialize};

use crate::present::Presenter;
use crate::record::table::{Reader, Table, Writer};
use crate::search::{Attempt, Search};
use crate::{Limit, Reason, StuckCase};

/// A reason's kind, and the expressions that it shows.
#[derive(Clone)]
pub struct Failure {
    pub kind: Kind,
    pub exprs: Vec<Expr>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// The expressions are each binder's value, what is known, and what is needed; or none.
    Stuck,
    Resources,
    Watchdog,
    Memory,
    Interrupted,
    NoSearch,
    /// With the function's code hash.
    Termination(String),
    /// The expressions are the inputs, if any are known.
    MayRaise(String),
    Aborted(String),
}

impl From<Kind> for Failure {
    fn from(kind: Kind) -> Self {
        Self { kind, exprs: Vec::new() }
    }
}

impl Failure {
    /// The diagnosis of a search that has ended without a proof.
    pub fn of(search: &mut Search, claim: &Claim) -> Self {
        if let Some(FunKind::Stored(code, _)) = search.unending(claim).map(|fun| fun.kind()) {
            return Kind::Termination(code.to_string()).into();
        }
        if search.holds_where_safe(claim) {
            return Kind::MayRaise(
                "a division, a conversion or a byte is not shown to be in range".into(),
            )
            .into();
        }
        match (&search.first_failure, search.solver.limit) {
            (Some(attempt), _)
                if attempt.planner.scheme.order.is_some() || !attempt.out_of_budget =>
            {
                Self { kind: Kind::Stuck, exprs: stuck_case(attempt).unwrap_or_default() }
            }
            (_, Some(Limit::Watchdog)) => Kind::Watchdog.into(),
            (_, Some(Limit::Memory)) => Kind::Memory.into(),
            _ => Kind::Resources.into(),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        let exprs = writer.exprs(&self.exprs);
        serde_json::to_vec(&(&self.kind, exprs, writer.finish())).expect("plain data")
    }

    pub fn from_bytes(env: &Env, bytes: &[u8]) -> Option<Self> {
        let (kind, exprs, table): (Kind, Vec<usize>, Table) = serde_json::from_slice(bytes).ok()?;
        Some(Self { kind, exprs: Reader::new(env, &table)?.exprs(&exprs)? })
    }

    pub fn reason(&self, claim: &Claim, presenter: &Presenter) -> Reason {
        match &self.kind {
            Kind::Stuck => Reason::Stuck(self.case(claim, presenter)),
            Kind::Resources => Reason::Budget(Limit::Resources),
            Kind::Watchdog => Reason::Budget(Limit::Watchdog),
            Kind::Memory => Reason::Budget(Limit::Memory),
            Kind::Interrupted => Reason::Budget(Limit::Interrupted),
            Kind::NoSearch => Reason::Budget(Limit::NoSearch),
            Kind::Termination(code) => {
                Reason::Termination(presenter.definition(code.parse().unwrap_or(Hash([0; 32]))))
            }
            Kind::MayRaise(error) => {
                let inputs = self
                    .exprs
                    .iter()
                    .map(|input| presenter.term(input, &[]))
                    .collect::<Option<Vec<_>>>();
                Reason::MayRaise {
                    error: error.clone(),
                    inputs: inputs.filter(|found| found.len() == claim.variables().len()),
                }
            }
            Kind::Aborted(words) => Reason::Aborted(words.clone()),
        }
    }

    fn case(&self, claim: &Claim, presenter: &Presenter) -> Option<StuckCase> {
        let (instance, rest) = self.exprs.split_at_checked(claim.variables().len())?;
        let (need, know) = rest.split_last()?;
        let scope = distinct(
            Expr::vars(0, claim.variables())
                .into_iter()
                .chain(self.exprs.iter().flat_map(variables)),
        );
        let split = instance.iter().enumerate().filter(|(_, value)| is_ctor(value));
        Some(StuckCase {
            variables: scope.iter().map(|variable| variable.sort().ty().clone()).collect(),
            case: split
                .filter_map(|(at, value)| Some((at, presenter.term(value, &scope)?)))
                .collect(),
            know: know.iter().filter_map(|formula| presenter.term(formula, &scope)).collect(),
            need: presenter.term(need, &scope)?,
        })
    }
}

/// The first open case, unfolded if that leaves one small goal, and else as the induction gave it.
fn stuck_case(attempt: &Attempt) -> Option<Vec<Expr>> {
    let leaf = *attempt.open().first()?;
    let (goal, assumed, _) = attempt.case(leaf);
    let (clauses, _) = stuck_clauses(Clause::new(&assumed, &goal), &[], &[]);
    let known = goal.scope();
    let is_readable =
        |clause: &Clause| {
            clause.0.iter().all(|(_, formula)| {
                formula.size() <= 2 * goal.size() + 10 && formula.scope() <= known
            }) && clause.0.iter().any(|(role, _)| *role == Role::Denial)
        };
    let (know, need) = match clauses.as_slice() {
        [only] if is_readable(only) => only.sequent(),
        _ => (assumed, goal),
    };
    Some([attempt.planner.leaves[leaf].instance.clone(), know, vec![need]].concat())
}
