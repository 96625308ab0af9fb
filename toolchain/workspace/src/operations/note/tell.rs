//! Records a note. A tier above `asserted` is earned by a claim, and never stated.

use oath_authoring::carrier;
use oath_check::lock::Plans;
use oath_kernel::lang::Def;
use oath_law::notes::{Note, Tier, Told};
use oath_prover::{PropertyId, Request};
use oath_syntax::{Naming, Property};
use oath_testing::{Outcome, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FORMAT, Notebook, subjects::Subjects};
use crate::{
    error::{Error, Result},
    gate::{Provers, is_aborted},
    proving::{Row, RowVerdict, describe_inputs},
};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tell {
    /// NAME, NAME.PROPERTY or capability:NAME
    pub subject: String,
    /// What a later reader should know
    pub text: String,
    /// The question that this answers, such as `retries`. Two answers to one conflict
    pub topic: Option<String>,
    /// A (prop ...) form that backs the note. It is proven or tested, and refused if false
    pub claim: Option<String>,
    /// The number of an earlier note that this one takes the place of
    #[serde(default)]
    pub replaces: Vec<u64>,
}

#[derive(Debug, Serialize)]
pub struct Recorded {
    format: &'static str,
    /// `None` if its claim is false.
    pub note: Option<Note>,
    pub counterexample: Option<String>,
}

impl Notebook<'_> {
    pub fn tell(&self, tell: &Tell) -> Result<Recorded> {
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
        let tier = match claim.as_ref().map(|(claim, _)| self.tier(claim)).transpose()? {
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
        let mut transaction = self.job.store().begin()?;
        let id = transaction.journal(told.entry(&tell.subject, anchor, &self.job.author))?.position;
        transaction.commit()?;
        let note = subjects.notes(&self.entries()?)?.into_iter().find(|note| note.id == id);
        Ok(Recorded { format: FORMAT, note, counterexample: None })
    }

    /// The tier that `claim` earns, or the inputs that make it false.
    fn tier(&self, claim: &Property) -> Result<std::result::Result<Tier, String>> {
        let mut program = self.program.clone();
        let added = program.env.add(Def::Func(carrier(vec![claim.prop.clone()])));
        let definition =
            added.map_err(|error| Error::Refused(format!("the claim is refused: {error}")))?;
        let target = PropertyId { definition, index: 0 };
        let request =
            Request { deadline: self.job.deadline, ..Request::new(&program.env, vec![target]) };
        let outcome =
            &Provers::new(self.job)?.ask(request, "proving", &mut Plans::default())?[&target];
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
