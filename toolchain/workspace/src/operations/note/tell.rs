//! Records a note. A tier above `asserted` is earned by a claim, and never stated.

use std::fmt;

use oath_authoring::carrier;
use oath_check::{lock::Plans, render::visible};
use oath_kernel::lang::Def;
use oath_law::notes::{Note, Tier, Told};
use oath_prover::{PropertyId, Request};
use oath_syntax::{Naming, Property};
use oath_testing::{Outcome, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FORMAT, Memory, subjects::Subjects};
use crate::{
    commands::check::{ask, is_aborted},
    error::{Error, Result},
    job::Job,
    output::{Report, Status},
    proving::{Row, RowVerdict},
    scratch::describe_inputs,
};

#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[group(skip)]
pub struct Tell {
    /// NAME, NAME.PROPERTY or capability:NAME
    subject: String,
    /// What a later reader should know
    text: String,
    /// The question that this answers, such as `retries`. Two answers to one conflict
    #[arg(long)]
    topic: Option<String>,
    /// A (prop ...) form that backs the note. It is proven or tested, and refused if false
    #[arg(long, value_name = "PROP")]
    claim: Option<String>,
    /// The number of an earlier note that this one takes the place of
    #[arg(long, value_name = "NUMBER")]
    #[serde(default)]
    replaces: Vec<u64>,
}

#[derive(Debug, Serialize)]
pub struct Recorded {
    format: &'static str,
    /// `None` if its claim is false.
    note: Option<Note>,
    counterexample: Option<String>,
}

impl Memory<'_> {
    pub fn tell(&self, tell: &Tell, author: &str, job: &Job) -> Result<Recorded> {
        let subjects = Subjects::new(&self.program);
        let anchor =
            subjects.anchor(&tell.subject).ok_or_else(|| subjects.unknown(&tell.subject))?;
        if tell.text.trim().is_empty() {
            return Err(Error::Refused("a note needs some text".to_owned()));
        }
        let earlier = subjects.notes(&self.entries()?)?;
        if let Some(id) = tell.replaces.iter().find(|id| earlier.iter().all(|note| note.id != **id))
        {
            return Err(Error::Refused(format!("there is no note {id}")));
        }
        let claim = tell.claim.as_deref().map(|text| subjects.claim(text)).transpose()?;
        let tier = match claim.as_ref().map(|(claim, _)| self.earn(claim, job)).transpose()? {
            Some(Err(inputs)) => {
                return Ok(Recorded { format: FORMAT, note: None, counterexample: Some(inputs) });
            }
            Some(Ok(tier)) => tier,
            None => Tier::Asserted,
        };
        let told = Told {
            text: tell.text.trim().to_owned(),
            tier,
            topic: tell.topic.clone().filter(|topic| !topic.trim().is_empty()),
            claim: tell.claim.clone(),
            meaning: claim.map(|(_, meaning)| meaning),
            replaces: tell.replaces.clone(),
        };
        let mut transaction = self.store.begin()?;
        let id = transaction.journal(told.entry(&tell.subject, anchor, author))?.position;
        transaction.commit()?;
        let note = subjects.notes(&self.entries()?)?.into_iter().find(|note| note.id == id);
        Ok(Recorded { format: FORMAT, note, counterexample: None })
    }

    /// The tier that `claim` earns, or the inputs that make it false.
    fn earn(&self, claim: &Property, job: &Job) -> Result<std::result::Result<Tier, String>> {
        let mut program = self.program.clone();
        let added = program.env.add(Def::Func(carrier(vec![claim.prop.clone()])));
        let definition =
            added.map_err(|error| Error::Refused(format!("the claim is refused: {error}")))?;
        let target = PropertyId { definition, index: 0 };
        let request =
            Request { deadline: job.deadline, ..Request::new(&program.env, vec![target]) };
        let outcome = &ask(request, &*job.farm()?, "proving", &mut Plans::default())?[&target];
        if is_aborted(outcome) {
            return Err(Error::Refused("the solver failed on the claim".to_owned()));
        }
        let naming = Naming {
            binder_names: vec![claim.binder_names.clone()],
            references: claim.references.clone(),
            ..Naming::default()
        };
        Ok(match Row::new(&program, &naming, outcome).verdict {
            RowVerdict::Proven { .. } => Ok(Tier::Proven),
            RowVerdict::Refuted { inputs, .. } => Err(describe_inputs(&inputs)),
            RowVerdict::NoVerdict { .. } => {
                match Run::standard(definition).test(&program.env, 0, &claim.prop).outcome {
                    Outcome::Passed => Ok(Tier::Tested),
                    Outcome::Indeterminate(_) => Ok(Tier::Asserted),
                    Outcome::Falsified(values) => {
                        Err(program.printer().inputs(claim, &values).join(", "))
                    }
                }
            }
        })
    }
}

impl Report for Recorded {
    fn status(&self) -> Status {
        if self.counterexample.is_some() { Status::Found } else { Status::Fine }
    }
}

impl fmt::Display for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.note.iter().try_for_each(|note| note.fmt(f))?;
        let refusal =
            |inputs: &String| writeln!(f, "not noted: the claim is false\n  {}", visible(inputs));
        self.counterexample.iter().try_for_each(refusal)
    }
}
