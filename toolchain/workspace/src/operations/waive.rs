//! Records why a surviving mutant is acceptable.

use serde::Serialize;
use serde_json::json;

use super::mutate;
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    job::Job,
};

/// The fewest digits that may stand for a mutant, so that a slip does not waive another.
const SHORTEST: usize = 4;

#[derive(Debug, Serialize)]
pub struct Waived {
    format: &'static str,
    pub name: String,
    pub mutant: String,
    pub description: String,
    pub reason: String,
}

/// `mutant` is the survivor's hash, or the start of it.
pub fn waive(job: &Job, name: &str, mutant: &str, reason: &str) -> Result<Waived> {
    let codebase = &Codebase::to_update(job)?;
    let (reason, digits) = (reason.trim(), mutant.to_ascii_lowercase());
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
                crate::words::shell_operand(name)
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
        "by": job.author,
        "artifact": hash.to_string(),
    }));
    transaction.commit()?;
    Ok(Waived {
        format: "oath-waive/1",
        name: name.to_owned(),
        mutant,
        description,
        reason: reason.to_owned(),
    })
}
