//! Guesses the contract of a function: facts that hold on every test, yet not in a failing model.
//!
//! A model of an open case lies about some call. The terms around that call are measured on real
//! runs of it, in a [`table`]. From them come conclusions that the model denies, and then the
//! fewest premises under which no test denies them.

mod affine;
mod bits;
mod clause;
mod loops;
mod members;
mod phases;
mod summary;
mod table;
mod vocabulary;

use oath_kernel::lang::Prim;
use oath_kernel::logic::Expr;
use oath_kernel::proof::Claim;

pub use loops::Looped;
pub use phases::System;
pub(crate) use summary::Probes;
pub use summary::Wording;
pub(crate) use table::Samples;

use crate::Oracle;
use crate::conjecture::Explorer;
use crate::invent::Inventions;
use crate::run::Run;
use crate::terms::{claim_of, is_ctor, operands, replaced, var_index, variables};
use crate::tuning::TUNING;
use vocabulary::Study;

/// A call in a failing branch, and what the branch says around it.
#[derive(Clone, Debug)]
pub struct Sighting {
    /// The call with variables in place of its arguments, numbered from 0.
    pub subject: Expr,
    /// The branch's term for each of those variables, and then for each spare one in `terms`.
    pub actuals: Vec<Expr>,
    /// The branch's terms that observe the call or its arguments, over those variables.
    pub terms: Vec<Expr>,
}

/// A guess, with the call in it that its proof should follow.
#[derive(Clone, Debug)]
pub struct Contract {
    /// What it says.
    pub claim: Claim,
    /// The call, over the claim's variables.
    pub subject: Expr,
    /// The values of those variables in the failing branch.
    pub instance: Vec<Expr>,
    /// How contrived it looks. The plainest are likeliest to be provable.
    pub weight: i32,
    /// Whether it says, with no premise, what its topic equals.
    pub is_exact: bool,
}

/// What to guess from, beyond a sighting.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// The failing model.
    pub oracle: &'a dyn Oracle,
    /// Where functions that the program lacks come from.
    pub inventions: &'a Inventions,
    /// Whether a guess is new, and has not been given up on.
    pub is_wanted: &'a dyn Fn(&Claim) -> bool,
    /// Whether to search all small terms for one that equals the result, which is dear.
    pub synthesise: bool,
    /// The most that a guess may weigh.
    pub heaviest: i32,
}

impl Explorer {
    /// A few facts about the call that rule out the model, or that say what the call equals.
    pub fn contracts(&mut self, sighting: &Sighting, setting: Setting) -> Vec<Contract> {
        let Some(mut table) = self.samples.take(&mut self.tester, &sighting.subject) else {
            return Vec::new();
        };
        let (terms, actuals) = table.adopt(&mut self.tester, sighting);
        let mut found: Vec<Contract> = Vec::new();
        // A fact about a call with constructors in it says less, unless they start a run.
        let is_shape = |arg: &&Expr| is_ctor(arg) && arg.scope() > 0;
        let shapes = sighting.subject.args().iter().filter(is_shape).count() as i32;
        let detail = if Run::of(&sighting.subject).is_some() { 0 } else { 6 * shapes };
        // A counterexample to one guess joins the table, and improves the next ones.
        for _ in 0..TUNING.contract_rounds {
            let study = Study::new(self, &mut table, &terms, &actuals, setting);
            let (literals, conclusions) = study.finish();
            let mut clauses = clause::mine(&literals, &conclusions, &mut self.tester.machine.work);
            // What holds only of the smallest arguments is for unfolding to show.
            let deep = table.deep_rows(&mut self.tester.machine);
            clauses.retain(|clause| !clause.seeds[0].and(deep).is_empty());
            let (mut refuted, mut settled): (_, Vec<clause::Clause>) = (0, Vec::new());
            for clause in clauses {
                if found.len() == TUNING.contracts_per_call || refuted == TUNING.contracts_per_call
                {
                    break;
                }
                let formula = clause.formula();
                let claim = claim_of(&formula);
                let is_outdone = found
                    .first()
                    .is_some_and(|best| clause.weight > best.weight + TUNING.contract_slack);
                if is_outdone
                    || is_truism(&clause)
                    || clause.weight + detail > setting.heaviest
                    || settled.iter().any(|known| known.covers(&clause))
                    || !(setting.is_wanted)(&claim)
                {
                    continue;
                }
                if !table.withstands(&mut self.tester, &formula, &clause) {
                    refuted += 1;
                    continue;
                }
                let weight = clause.weight + detail;
                found.extend(Contract::new(&formula, &sighting.subject, &actuals, weight));
                settled.push(clause);
            }
            if refuted == 0 || !found.is_empty() {
                break;
            }
        }
        self.samples.put_back(table);
        found
    }
}

impl Contract {
    /// `actuals` are the variables of `formula` and `subject`, each with its term in the branch.
    fn new(formula: &Expr, subject: &Expr, actuals: &[(Expr, Expr)], weight: i32) -> Option<Self> {
        let order = variables(formula);
        let subject = subject.replace(&mut |term| {
            Some(Expr::var(order.iter().position(|known| known == term)?, term.sort()))
        });
        let actual = |variable| actuals.iter().find(|(known, _)| known == variable);
        let instance = order.iter().map(|variable| Some(actual(variable)?.1.clone()));
        let instance = instance.collect::<Option<_>>()?;
        Some(Self { claim: claim_of(formula), subject, instance, weight, is_exact: false })
    }
}

/// Whether the clause only says that equal things can replace each other, or restates a plainer one.
fn is_truism(clause: &clause::Clause) -> bool {
    let equations: Vec<_> =
        clause.premises.iter().filter_map(|premise| operands(premise, Prim::Eq)).collect();
    let merged = |formula: &Expr| {
        equations.iter().fold(formula.clone(), |formula, (left, right)| {
            if var_index(left).is_some() {
                replaced(&formula, left, right)
            } else {
                replaced(&formula, right, left)
            }
        })
    };
    let conclusion = merged(&clause.conclusion);
    let is_reflexive = [Prim::Eq, Prim::Le]
        .iter()
        .any(|prim| operands(&conclusion, *prim).is_some_and(|(left, right)| left == right));
    let is_side = |premise: &Expr| {
        let is_equivalence =
            operands(&conclusion, Prim::Eq).is_some_and(|(left, _)| left.sort() == premise.sort());
        is_equivalence
            && conclusion.args().iter().any(|side| side == premise || side.negated() == *premise)
    };
    is_reflexive
        || clause.premises.iter().any(is_side)
        || conclusion.as_bool().is_some()
        || clause.premises.iter().any(|premise| merged(premise) == conclusion)
}
