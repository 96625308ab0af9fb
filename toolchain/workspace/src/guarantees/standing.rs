//! What one definition has earned.

use std::collections::BTreeSet;

use oath_prover::Termination;
use oath_store::{Level, Meta};
use oath_syntax::Naming;
use oath_testing::{CASES, Outcome, Tested};
use serde::{Deserialize, Serialize};

use super::{Proven, termination};
use crate::{declarations::spelling, words::Count};

/// Only [`super::Analyser`] makes one, and only a [`Proven`] raises it.
#[derive(Clone, Debug)]
pub struct Standing {
    props: usize,
    failures: Failures,
    proven: BTreeSet<usize>,
    /// Those of them whose guard no input passes.
    vacuous: BTreeSet<usize>,
    /// The properties that the store calls proven, and that are not in `proven`.
    claimed: BTreeSet<usize>,
    /// `None` for a datatype.
    termination: Option<Termination>,
    confinement: Vec<String>,
}

/// The properties that did not pass their tests, by position.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Failures {
    pub falsified: BTreeSet<usize>,
    indeterminate: BTreeSet<usize>,
}

impl Failures {
    pub fn of(tests: &[Tested]) -> Self {
        let positions = |wanted: fn(&Outcome) -> bool| {
            (0..tests.len()).filter(|index| wanted(&tests[*index].outcome)).collect()
        };
        Self {
            falsified: positions(|outcome| matches!(outcome, Outcome::Falsified(_))),
            indeterminate: positions(|outcome| matches!(outcome, Outcome::Indeterminate(_))),
        }
    }
}

/// What is known of one property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Falsified,
    Proven,
    /// The store calls it proven, and no plan replays.
    Claimed,
    Indeterminate,
    Tested,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Falsified => "falsified",
            Self::Proven => "proven",
            Self::Claimed => "claimed",
            Self::Indeterminate => "indeterminate",
            Self::Tested => "tested",
        }
    }
}

impl Standing {
    pub(super) fn new(
        props: usize,
        termination: Option<Termination>,
        confinement: Vec<String>,
    ) -> Self {
        let (failures, proven, vacuous, claimed) = Default::default();
        Self { props, failures, proven, vacuous, claimed, termination, confinement }
    }

    pub(super) fn claim(&mut self, index: usize) {
        self.claimed.insert(index);
    }

    pub(super) fn raise(&mut self, proof: Proven) {
        self.claimed.remove(&proof.property().index);
        self.proven.insert(proof.property().index);
    }

    pub(super) fn mark_vacuous(&mut self, index: usize) {
        self.vacuous.insert(index);
    }

    pub fn is_vacuous(&self, index: usize) -> bool {
        self.vacuous.contains(&index)
    }

    /// A refutation in `meta` stands though its counterexample is lost, until a proof clears it.
    /// Upstream once listed errors as refutations, so an indeterminate test clears it too.
    pub(super) fn lower(&mut self, mut failures: Failures, meta: &Meta) {
        let is_cleared =
            |index| self.proven.contains(&index) || failures.indeterminate.contains(&index);
        let listed =
            (0..self.props).filter(|&index| meta.lists_falsified(index) && !is_cleared(index));
        failures.falsified.extend(Vec::from_iter(listed));
        self.failures = failures;
    }

    pub(super) fn has_open_property(&self) -> bool {
        self.proven.len() < self.props
    }

    pub fn status(&self, index: usize) -> Status {
        let sets = [
            (&self.failures.falsified, Status::Falsified),
            (&self.proven, Status::Proven),
            (&self.claimed, Status::Claimed),
            (&self.failures.indeterminate, Status::Indeterminate),
        ];
        sets.iter().find(|(set, _)| set.contains(&index)).map_or(Status::Tested, |found| found.1)
    }

    pub fn is_falsified(&self) -> bool {
        !self.failures.falsified.is_empty()
    }

    /// How many proofs the store claims in vain.
    pub fn unchecked(&self) -> usize {
        if self.is_falsified() { 0 } else { self.claimed.len() }
    }

    pub fn terminates(&self) -> bool {
        self.termination.is_some_and(|label| label != Termination::Unknown)
    }

    /// The label as metadata spells it; empty for a datatype.
    pub fn termination(&self) -> &'static str {
        self.termination.map_or("", termination::name)
    }

    /// How each parameter is used, as metadata spells it.
    pub fn confinement(&self) -> &[String] {
        &self.confinement
    }

    pub fn level(&self) -> Level {
        self.alone(&Naming::default()).guarantee.level
    }

    /// The text that people see and the journal keeps.
    pub fn describe(&self, naming: &Naming) -> String {
        let mut text = self.alone(naming).guarantee.describe(self.props);
        if !self.vacuous.is_empty() {
            let names = Vec::from_iter(self.vacuous.iter().map(|index| naming.prop_name(*index)));
            text += &format!("; vacuous: {}", names.join(", "));
        }
        match self.unchecked() {
            0 => text,
            claims => {
                let claims = Count(claims, "proof", "proofs");
                format!("{text}; {claims} claimed [not yet re-proven here]")
            }
        }
    }

    /// Metadata that holds nothing but what was earned.
    fn alone(&self, naming: &Naming) -> Meta {
        let mut meta = Meta::default();
        meta.rename(&naming.name, spelling(naming));
        self.write(&mut meta);
        meta
    }

    /// The claims that `meta` already makes stay, for a later run to earn or drop.
    pub(super) fn write(&self, meta: &mut Meta) {
        let Failures { falsified, indeterminate } = &self.failures;
        let named = |set: &BTreeSet<_>| set.iter().map(|index| meta.prop_name(*index)).collect();
        (meta.guarantee.falsified, meta.guarantee.indeterminate) =
            (named(falsified), named(indeterminate));
        meta.guarantee.cases = if self.props > 0 && indeterminate.is_empty() { CASES } else { 0 };
        self.proven.iter().for_each(|index| meta.set_proven(*index, true));
        meta.settle(self.props);
        meta.termination = self.termination().to_owned();
        meta.confinement.clone_from(&self.confinement);
    }
}
