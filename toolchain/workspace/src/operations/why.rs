//! Says why properties have their verdicts, and tries what a person suggests.

use std::{num::NonZero, path::PathBuf, time::Duration};

use oath_prover::Effort;

use super::prove;
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    explaining::{self, Explained, Options},
    hints::{self, Hint},
    job::Job,
    program::binder_names,
    proving::Selection,
    target::Target,
};

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// `NAME` or `NAME.PROPERTY`. `None` means every property.
    pub targets: Option<Vec<String>>,
    /// Lemmas to prove first and offer, each a `(prop ...)` form or `NAME.PROPERTY`.
    pub lemmas: Vec<String>,
    /// A variable of the property to try induction on.
    pub induct: Option<String>,
    /// The solver's resource limit for each goal that stays open.
    pub budget: Option<NonZero<u32>>,
    /// Whether the goals that the solver was asked are listed and measured.
    pub all_attempts: bool,
    /// The folder to write each attempt to.
    pub transcripts: Option<PathBuf>,
    pub effort: Effort,
    pub time_limit: Option<Duration>,
}

pub fn why(job: &Job, request: &Request) -> Result<Explained> {
    let (effort, deadline) = (request.effort, job.within(request.time_limit));
    let mut options = Options {
        whole_tree: request.targets.is_some(),
        all_attempts: request.all_attempts,
        transcripts: request.transcripts.as_deref(),
        ..Options::new(prove::Options { effort, deadline, author: &job.author })
    };
    let codebase = &Codebase::to_update(job)?;
    let targets = &match &request.targets {
        Some(targets) => targets.clone(),
        None => codebase.names_with_properties()?.iter().map(|name| format!("({name})")).collect(),
    }[..];
    let mut selection = Selection::default();
    for target in targets {
        Target::all(codebase, target)?;
        selection.add(&codebase.program, target)?;
    }
    options.budget = request.budget.map(|budget| budget.get().into());
    if !request.lemmas.is_empty() || request.induct.is_some() {
        let [target] = targets else {
            return Err(Error::Refused("--try and --induct are for one property".to_owned()));
        };
        let target = Target::one(codebase, target)?;
        for text in &request.lemmas {
            let lemmas = hints::lemmas(codebase, target, text)?;
            options.tried.extend(lemmas.into_iter().map(|lemma| Hint { target: target.id, lemma }));
        }
        let binders = binder_names(target.naming, target.id.index, target.prop(&codebase.program));
        let position = |name: &String| {
            binders.iter().rposition(|binder| binder == name).ok_or_else(|| {
                let known = if binders.is_empty() { "none".into() } else { binders.join(", ") };
                Error::Refused(format!("{target} has no variable `{name}`; it has {known}"))
            })
        };
        options.induct = request.induct.as_ref().map(position).transpose()?;
    }
    explaining::explain(codebase, &selection, options, job)
}
