//! Certificates with all that they rest on: their check by the kernel, their records and replay.

mod confirm;
mod legacy;
mod record;
mod replay;
mod retype;
pub mod table;

use std::sync::{Arc, OnceLock};

use oath_kernel::lang::Hash;
use oath_kernel::logic::{Expr, Fun, FunKind};
use oath_kernel::proof::{
    Arithmetic, Certificate, Claim, Instance, Obligation, Order, Rule, Source, Theorem,
};
use oath_lemmas::terms::callee;
use oath_lemmas::tuning::TUNING;
use oath_scheduler::Opinion;

pub use record::Stored;
pub use replay::{PathStep, Replayer, read_unchecked};

use crate::solver::{Solver, Theory};

/// A claim, its certificate, and the same for each of its lemmas. It is a theorem only once checked.
#[derive(Debug)]
pub struct Certified {
    pub claim: Claim,
    pub certificate: Certificate,
    pub lemmas: Vec<Arc<Certified>>,
    /// The strategy that found it.
    pub strategy: String,
    /// The key of its record: the claim's for a property, and otherwise a hash of the whole proof.
    key: OnceLock<Hash>,
    checked: OnceLock<(Theorem, u64)>,
    opinion: OnceLock<Opinion>,
}

impl Certified {
    pub fn new(
        claim: &Claim,
        certificate: Certificate,
        lemmas: Vec<Arc<Self>>,
        strategy: &str,
    ) -> Self {
        let (key, checked, opinion) = Default::default();
        Self {
            claim: claim.clone(),
            certificate,
            lemmas,
            strategy: strategy.into(),
            key,
            checked,
            opinion,
        }
    }

    /// A proof with no induction.
    pub fn direct(claim: &Claim, root: Rule, lemmas: Vec<Arc<Self>>, strategy: &str) -> Self {
        let claims = lemmas.iter().map(|lemma| lemma.claim.clone()).collect();
        Self::new(
            claim,
            Certificate { lemmas: claims, order: None, inline: Vec::new(), root },
            lemmas,
            strategy,
        )
    }

    /// A statement with an empty proof, as a worker has its lemmas.
    pub fn unproven(claim: &Claim, order: Option<Order>) -> Self {
        let root = Rule::Leaf(Arithmetic::Opaque, Vec::new());
        let certificate = Certificate { lemmas: Vec::new(), order, inline: Vec::new(), root };
        Self::new(claim, certificate, Vec::new(), "")
    }

    /// The same proof, recorded under `key`.
    pub fn under(&self, key: Hash) -> Self {
        let copy =
            Self::new(&self.claim, self.certificate.clone(), self.lemmas.clone(), &self.strategy);
        Self { key: key.into(), checked: self.checked.clone(), ..copy }
    }

    /// All but the rules under its first split. It is for one that has been checked and recorded.
    pub fn without_leaves(mut self) -> Self {
        match &mut self.certificate.root {
            Rule::Split(_, arms) => *arms = Vec::new(),
            root => *root = Rule::Leaf(Arithmetic::Opaque, Vec::new()),
        }
        self
    }

    /// Has the kernel check it, lemmas first. Gives the theorem and the solver's resource count for
    /// its own goals.
    pub fn check(&self, solver: &mut Solver) -> Option<&(Theorem, u64)> {
        if let Some(known) = self.checked.get() {
            return Some(known);
        }
        let lemmas = self.lemmas.iter().map(|lemma| Some(lemma.check(solver)?.0.clone()));
        let (lemmas, mut cost) = (lemmas.collect::<Option<_>>()?, 0);
        let theorem =
            Obligation::new(&self.claim, &self.certificate).ok()?.conclude(lemmas, |goal, text| {
                let (_, spent, unsat) = solver.solve(Theory::of_goal(goal).query(
                    text.into(),
                    TUNING.leaf_budget,
                    true,
                ));
                cost += spent;
                unsat
            });
        let theorem = theorem.ok()?;
        Some(self.checked.get_or_init(|| (theorem, cost)))
    }

    /// What [`Self::check`] gave, if it has succeeded.
    pub fn checked(&self) -> Option<&(Theorem, u64)> {
        self.checked.get()
    }

    /// Whether it is recorded under its claim, as a property is.
    pub fn is_property(&self) -> bool {
        self.key.get() == Some(&self.claim.key())
    }

    /// The function whose totality it states, if that is what it states.
    pub fn total(&self) -> Option<Fun> {
        let FunKind::Safe(fun) = callee(self.claim.body())?.kind() else { return None };
        (self.claim == Claim::total(*fun)).then_some(*fun)
    }
}

/// The instances of each leaf of `rule`, in the order of the kernel's goals.
pub fn leaves(rule: &Rule) -> Vec<&[Instance]> {
    match rule {
        Rule::Split(_, arms) => arms.iter().flat_map(leaves).collect(),
        Rule::Cut(_, both) => both.iter().flat_map(leaves).collect(),
        Rule::Leaf(_, instances) => vec![instances],
    }
}

/// The terms of the splits and cuts of `rule`.
pub fn divisions(rule: &Rule) -> Vec<&Expr> {
    let (term, parts) = match rule {
        Rule::Split(term, arms) => (term, &arms[..]),
        Rule::Cut(formula, both) => (formula, &both[..]),
        Rule::Leaf(..) => return Vec::new(),
    };
    std::iter::once(term).chain(parts.iter().flat_map(divisions)).collect()
}

/// `rule` with another source for each instance.
pub fn with_sources(rule: &Rule, change: &mut dyn FnMut(Source) -> Source) -> Rule {
    match rule {
        Rule::Split(term, arms) => {
            Rule::Split(term.clone(), arms.iter().map(|arm| with_sources(arm, change)).collect())
        }
        Rule::Cut(formula, both) => Rule::Cut(
            formula.clone(),
            Box::new(both.each_ref().map(|part| with_sources(part, change))),
        ),
        Rule::Leaf(arithmetic, instances) => {
            let changed = instances
                .iter()
                .map(|used| Instance { source: change(used.source), args: used.args.clone() });
            Rule::Leaf(*arithmetic, changed.collect())
        }
    }
}
