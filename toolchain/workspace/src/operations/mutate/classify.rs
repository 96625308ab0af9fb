//! Asks the prover two things of each survivor: does it meet the spec, and is it the original?

use oath_kernel::lang::{Func, Hash};
use oath_prover::Effort;
use oath_syntax::Naming;
use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::Result,
    job::Job,
    proving::{Input, RowVerdict},
    scratch::{Scratch, Verdicts},
};

/// Why a mutant survived its tests.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Sorted {
    /// A property is false of it, on inputs that no test drew.
    Refuted { property: String, inputs: Vec<Input> },
    /// It is proven to compute what the original does.
    Equivalent,
    /// Every property is proven of it, yet it differs from the original on these arguments.
    Gap { differs: Vec<Input> },
    NoVerdict {
        reason: &'static str,
        detail: String,
        /// Arguments on which it differs from the original, if any are known.
        differs: Option<Vec<Input>>,
    },
}

/// Sorts `mutants`, each given with its original's hash and names.
pub fn sort<'a>(
    codebase: &Codebase,
    mutants: impl Iterator<Item = (Hash, Func, &'a Naming)>,
    effort: Effort,
    job: &Job,
) -> Result<Vec<Sorted>> {
    let mut scratch = Scratch::new(codebase);
    let mut questions = Vec::new();
    for (original, func, naming) in mutants {
        let name = format!("a mutant of {}", naming.name);
        let mutant = scratch.add(func, Naming { name: name.clone(), ..naming.clone() })?;
        let binder_names = vec![naming.param_names.clone()];
        let same =
            oath_authoring::equivalence(&scratch.program.env, original, mutant).map(|prop| {
                scratch.claim(vec![prop], &Naming { name, binder_names, ..Naming::default() })
            });
        questions.push((mutant, same.transpose()?, naming));
    }
    let targets = questions.iter().flat_map(|(mutant, same, _)| [Some(*mutant), *same]);
    let verdicts =
        scratch.prove(&targets.flatten().collect::<Vec<_>>(), effort, job.deadline, job)?;
    Ok(questions
        .iter()
        .map(|(mutant, same, naming)| judge(&verdicts, *mutant, *same, naming))
        .collect())
}

fn judge(verdicts: &Verdicts, mutant: Hash, same: Option<Hash>, naming: &Naming) -> Sorted {
    let (differs, doubt) = match same.and_then(|same| verdicts.of(same).next()) {
        // This comes first: what refutes an equivalent mutant refutes the original, and is no kill.
        Some(RowVerdict::Proven { .. }) => return Sorted::Equivalent,
        Some(RowVerdict::Refuted { inputs, .. }) => (Some(inputs.clone()), None),
        Some(RowVerdict::NoVerdict { reason, detail, .. }) => (None, Some((*reason, &**detail))),
        None => (None, Some(("unsupported", "the result holds a function"))),
    };
    let mut open = None;
    for (index, verdict) in verdicts.of(mutant).enumerate() {
        let property = naming.prop_name(index);
        match verdict {
            RowVerdict::Proven { .. } => {}
            RowVerdict::Refuted { inputs, .. } => {
                return Sorted::Refuted { property, inputs: inputs.clone() };
            }
            RowVerdict::NoVerdict { reason, detail, .. } => {
                open.get_or_insert((*reason, format!("whether it meets {property}: {detail}")));
            }
        }
    }
    let doubt = doubt.map(|(reason, detail)| {
        (reason, format!("it meets the spec; whether it is equivalent: {detail}"))
    });
    match open.or(doubt) {
        Some((reason, detail)) => Sorted::NoVerdict { reason, detail, differs },
        None => Sorted::Gap { differs: differs.unwrap_or_default() },
    }
}
