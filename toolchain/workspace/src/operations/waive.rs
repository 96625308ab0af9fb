//! `oath waive`: records why a surviving mutant is acceptable.

use std::fmt;

use serde::Serialize;
use serde_json::json;

use super::{Author, mutate};
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    job::Job,
    output::Report,
};

/// The fewest digits that may stand for a mutant, so that a slip does not waive another.
const SHORTEST: usize = 4;

/// Record why a surviving mutant needs no property to kill it
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  oath waive max 3fa91c 'equal arguments give the same result'")]
pub struct Args {
    /// The function
    pub name: String,
    /// The survivor's hash as `mutate` prints it, or at least four digits of it
    pub mutant: String,
    /// Why it may survive
    pub reason: String,
    #[command(flatten)]
    pub author: Author,
}

#[derive(Debug, Serialize)]
pub struct Waived {
    format: &'static str,
    pub name: String,
    pub mutant: String,
    pub description: String,
    pub reason: String,
}

pub fn waive(codebase: &Codebase, args: &Args, job: &Job) -> Result<Waived> {
    let (name, reason, digits) = (&args.name, args.reason.trim(), args.mutant.to_ascii_lowercase());
    let (hash, ..) = codebase.specified(name)?;
    let refuse = |message: String| Err(Error::Refused(message));
    if reason.is_empty() {
        return refuse("a waiver needs a reason".to_owned());
    }
    if digits.len() < SHORTEST {
        return refuse(format!("give at least {SHORTEST} digits of the mutant's hash"));
    }
    let score = mutate::score(&codebase.program, &[hash], job)?.remove(0);
    let mut matching =
        score.survivors.iter().filter(|(hash, _)| hash.to_string().starts_with(&digits));
    let (mutant, description) = match (matching.next(), matching.next()) {
        (Some((hash, mutant)), None) => (hash.to_string(), mutant.description.clone()),
        (Some(_), Some(_)) => return refuse(format!("several survivors start with {digits}")),
        (None, _) => {
            return refuse(format!(
                "`{name}` has no surviving mutant {digits}\n  next: oath mutate {}",
                crate::output::shell_operand(name)
            ));
        }
    };

    let mut transaction = codebase.store.begin()?;
    let meta = transaction.meta(hash)?;
    (meta.mutants_killed, meta.mutants_total) = (score.killed(), score.total);
    meta.waived_mutants.retain(|waiver| waiver["hash"] != mutant);
    meta.waived_mutants.push(json!({
        "hash": mutant,
        "desc": description,
        "reason": reason,
        "by": args.author.name(),
        "artifact": hash.to_string(),
    }));
    transaction.commit()?;
    Ok(Waived {
        format: "oath-waive/1",
        name: name.clone(),
        mutant,
        description,
        reason: reason.to_owned(),
    })
}

impl Report for Waived {}

impl fmt::Display for Waived {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, mutant, description, reason, .. } = self;
        writeln!(
            f,
            "waived {mutant:.12} of {name} ({description}): {}",
            crate::output::visible(reason)
        )
    }
}
