//! The results of `loop`.

use std::fmt;

use oath_check::Verdict;
use oath_workspace::{
    layout::write_sentence,
    operations::author_loop::{Ending, Looped, Outcome, Reason, Round},
    words::{Count, shell_operand},
};

use crate::{Report, Status, Text};

impl Report for Looped {
    fn status(&self) -> Status {
        match self.ending {
            Ending::Proven => Status::Fine,
            Ending::OutOfRounds | Ending::Repeated | Ending::OutOfTime => Status::Found,
            Ending::Interrupted | Ending::Disturbed => Status::Failed,
        }
    }

    fn complaints(&self) -> Vec<String> {
        let changed = |what| format!("error: {what} changed while the loop ran; run it again");
        self.disturbance.iter().map(changed).collect()
    }
}

impl Text for Round {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = match self.outcome {
            Outcome::Taken => "taken",
            Outcome::Held => "held for the next round",
            Outcome::Rejected => "rejected",
            Outcome::Proposal => "not applied, since only a person may decide this",
            Outcome::Repeated => "the same as an earlier reply",
            Outcome::Failed => "failed",
        };
        writeln!(f, "round {}: {outcome}", self.round)?;
        self.proven.iter().try_for_each(|name| writeln!(f, "  {name} is proven"))?;
        self.mended
            .iter()
            .try_for_each(|name| writeln!(f, "  {name} has no counterexample now"))?;
        for Reason { message, details, .. } in &self.reasons {
            write_sentence(f, "  ", message)?;
            details.iter().try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        self.stderr.lines().try_for_each(|line| writeln!(f, "  | {line}"))?;
        self.proposal.iter().try_for_each(|proposal| writeln!(f, "  proposal: {}", proposal.file))
    }
}

/// The summary. Rounds are printed as they end.
impl Text for Looped {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.diff.is_empty() {
            write!(f, "\n{}", self.diff)?;
        }
        f.write_str(if self.rounds.is_empty() { "" } else { "\n" })?;
        for it in &self.properties {
            let (mark, verdict) = match it.verdict {
                Verdict::Proven if it.vacuous => {
                    ('!', "PROVEN (vacuous: no input passes its guard)".to_owned())
                }
                Verdict::Proven => ('✓', "PROVEN".to_owned()),
                Verdict::Refuted => ('✗', "REFUTED".to_owned()),
                Verdict::NoVerdict => {
                    ('?', format!("NO VERDICT ({})", it.reason.as_deref().unwrap_or_default()))
                }
            };
            writeln!(f, "{mark} {}.{}  {verdict}", it.definition, it.property)?;
            it.details.iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        let rounds = Count(self.rounds.len(), "round", "rounds");
        match self.ending {
            Ending::Proven if self.rounds.is_empty() => writeln!(f, "proven already"),
            Ending::Proven => writeln!(f, "proven in {rounds}"),
            Ending::OutOfRounds => writeln!(f, "not proven in {rounds}"),
            Ending::Repeated => writeln!(f, "not proven: the replies repeat after {rounds}"),
            Ending::OutOfTime => writeln!(f, "not proven: the time ran out after {rounds}"),
            Ending::Interrupted | Ending::Disturbed => writeln!(f, "stopped after {rounds}"),
        }?;
        let lists = [
            ("moved in the store: ", &self.moved),
            ("waiting for `oath prove-worker`: ", &self.pending),
            ("rewritten: ", &self.written),
        ];
        for (label, names) in lists.into_iter().filter(|(_, names)| !names.is_empty()) {
            write_sentence(f, label, &names.join(", "))?;
        }
        if let Some(patch) = &self.patch {
            writeln!(f, "no source file was changed, since --write was not given")?;
            let flag = if self.diff.contains("\n+++ b/../") { " --unsafe-paths" } else { "" };
            writeln!(f, "  next: git apply{flag} {}", shell_operand(patch))?;
        }
        match self.is_project && !self.diff.is_empty() {
            true => writeln!(f, "  next: oath check --update"),
            false => Ok(()),
        }
    }
}
