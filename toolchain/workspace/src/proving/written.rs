//! What a run has to say about written proofs: the step that fails, and what is not needed.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fmt,
};

use oath_kernel::proof::Theorem;
use oath_prover::{Outcome, PropertyId, StepFault, Verdict};
use oath_steps::Place;
use serde::Serialize;

use crate::{paths::portable, program::Program, steps};

/// Something about a place in a source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Remark {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl Remark {
    fn new(file: &str, Place { line, column, text }: &Place, says: &str) -> Self {
        Self {
            file: portable(file.trim_start_matches("./")),
            line: *line,
            column: *column,
            message: format!("{text} {says}"),
        }
    }

    pub(super) fn of_failure(step: &oath_prover::FailedStep) -> Self {
        let says = match step.fault {
            StepFault::False => "is false, as these values show",
            StepFault::Open if step.place.text.starts_with("(have") => "is not shown",
            StepFault::Open => "leaves a case that the search does not close",
            StepFault::NotSmaller => "is not at smaller values, so the induction does not give it",
            StepFault::Unproven => "rests on a statement that is not proven",
            StepFault::Unusable => {
                "cannot be taken here, or has a term that the logic cannot express"
            }
            StepFault::TooManyCases => {
                "makes too many cases; move a part of the proof into a lemma"
            }
        };
        Self::new(&step.file, &step.place, says)
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file, self.line, self.column, self.message)
    }
}

/// The steps and lemmas that the proofs among `outcomes` do without, in the order of their places.
pub fn unneeded<'a>(
    program: &Program,
    outcomes: impl Iterator<Item = &'a Outcome> + Clone,
    is_whole: bool,
) -> Vec<Remark> {
    let mut remarks = BTreeSet::new();
    for outcome in outcomes.clone() {
        let Verdict::Proven(proof) = &outcome.verdict else { continue };
        let unused = proof.unused.iter();
        remarks
            .extend(unused.map(|it| Remark::new(&it.file, &it.place, "is not used by the proof")));
    }
    let asked = BTreeSet::from_iter(outcomes.clone().map(|outcome| outcome.property.definition));
    let outdated =
        steps::outdated(program).filter(|(subject, _)| asked.contains(&subject.definition));
    let says = "was written for definitions that have changed; put it again";
    remarks.extend(outdated.map(|(_, script)| Remark::new(&script.file, &script.place, says)));
    remarks
        .extend(is_whole.then(|| idle_lemmas(program, outcomes)).flatten().into_iter().flatten());
    Vec::from_iter(remarks)
}

/// The lemmas that no property rests on. That is known only where every property has its proof.
fn idle_lemmas<'a>(
    program: &Program,
    outcomes: impl Iterator<Item = &'a Outcome>,
) -> Option<Vec<Remark>> {
    let proofs = outcomes.filter_map(|outcome| match &outcome.verdict {
        Verdict::Proven(proof) => Some((outcome.property, proof.theorem())),
        _ => None,
    });
    let theorems: HashMap<PropertyId, &Theorem> = proofs.collect();
    let (lemmas, others): (Vec<_>, Vec<_>) = program.names.iter().partition(|(_, it)| it.lemma);
    let promised = others.iter().flat_map(|&(definition, _)| {
        (0..program.props(definition).len()).map(move |index| PropertyId { definition, index })
    });
    let mut pending = promised.map(|id| theorems.get(&id).copied()).collect::<Option<Vec<_>>>()?;
    // A file of lemmas alone is for others to use.
    pending.first()?;
    let mut used = HashSet::new();
    while let Some(theorem) = pending.pop() {
        if theorem.claim().is_some_and(|claim| used.insert(claim)) {
            pending.extend(theorem.lemmas());
        }
    }
    // A generic lemma is used at other types than those of its own theorem.
    let idle = lemmas.into_iter().filter(|(_, it)| it.tyvar_names.is_empty()).filter_map(
        |(definition, naming)| {
            let claim = theorems.get(&PropertyId { definition, index: 0 })?.claim()?;
            let place = program.places.get(&naming.name).filter(|_| !used.contains(claim))?;
            let at =
                Place { line: place.line, column: 1, text: format!("the lemma {}", naming.name) };
            Some(Remark::new(&place.file, &at, "is not used by the proof of any property"))
        },
    );
    Some(idle.collect())
}
