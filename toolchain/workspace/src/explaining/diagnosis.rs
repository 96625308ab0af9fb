//! Picks the one thing that an author should know about a verdict, and the next step.

use oath_prover::{
    Effort, Limit, Reason, Verdict,
    explain::{Effect, Remedy},
};

use super::{Diagnosis, Kind, Options, Origin, render::inputs_text, spell::Scribe};
use crate::{
    layout::command_on,
    proving::{Row, RowVerdict},
    words::{shell_operand, shell_word},
};

pub fn of(scribe: &Scribe, row: &Row, options: &Options, is_trying: bool) -> Diagnosis {
    let doctor = Doctor { scribe, row, options, target: shell_operand(&row.target) };
    let (kind, summary, next) = match &scribe.explanation.outcome.verdict {
        Verdict::Proven(_) => doctor.proven(is_trying),
        Verdict::Refuted(_) => doctor.refuted(),
        Verdict::Open(reason) => doctor.open(reason),
    };
    Diagnosis { kind, summary, next }
}

/// For a proven property whose guard no input passes.
pub fn vacuous() -> Diagnosis {
    Diagnosis {
        kind: Kind::Proven,
        summary: "It holds only because no input passes its guard, so it says nothing.".to_owned(),
        next: vec!["correct the guard, or what it calls".to_owned()],
    }
}

type Finding = (Kind, String, Vec<String>);

struct Doctor<'a> {
    scribe: &'a Scribe<'a>,
    row: &'a Row,
    options: &'a Options<'a>,
    target: String,
}

impl Doctor<'_> {
    fn proven(&self, is_trying: bool) -> Finding {
        let explanation = self.scribe.explanation;
        let used = explanation.hints.iter().filter(|hint| hint.effect == Effect::Used);
        let keep: Vec<_> =
            used.filter(|_| is_trying).map(|hint| self.hint(hint.statement)).collect();
        let is_steered = self.options.induct.is_some() || self.options.budget.is_some();
        let summary = if !keep.is_empty() {
            "It holds for every input. The proof is saved; a hint finds it again after an edit."
        } else if is_steered && !explanation.records.is_empty() {
            "It holds for every input. The proof is saved, and `oath prove` replays it."
        } else if is_steered || is_trying {
            "It holds for every input, and the proof needs nothing of what was suggested."
        } else {
            "It holds for every input."
        };
        (Kind::Proven, summary.to_owned(), keep)
    }

    fn refuted(&self) -> Finding {
        let mut next = Vec::new();
        if let RowVerdict::Refuted { witness: Some(witness), .. } = &self.row.verdict {
            next.push(command_on("oath eval", witness));
        }
        next.push("correct the definition or the property".to_owned());
        (Kind::Refuted, "The property is false.".to_owned(), next)
    }

    fn open(&self, reason: &Reason) -> Finding {
        let (detail, inputs) = match &self.row.verdict {
            RowVerdict::NoVerdict { detail, inputs, .. } => (detail.as_str(), &inputs[..]),
            _ => ("", &[][..]),
        };
        let target = &self.target;
        match (reason, &self.scribe.explanation.remedy) {
            (Reason::Aborted(_) | Reason::Disputed(_), _) => (
                Kind::SolverFailed,
                format!("The solver failed, which says nothing about the code: {detail}"),
                vec!["oath doctor".to_owned(), format!("oath why --transcripts DIR {target}")],
            ),
            (Reason::Unsupported { .. }, _) => (
                Kind::Unsupported,
                format!("A construct is unsupported: {detail}."),
                vec!["state the property without that construct, or rely on its tests".to_owned()],
            ),
            (Reason::Termination(function), remedy) => {
                let name = self.scribe.program.names.name(function);
                let because = match remedy {
                    Some(Remedy::Descent { rising: true, .. }) => {
                        format!("a recursive call of {name} does not descend")
                    }
                    _ => format!("the recursive calls of {name} are not shown to descend"),
                };
                let next = format!(
                    "make each call of {name} take a part of an argument, or lower an integer \
                     that a test bounds, such as a count of steps"
                );
                let measure = format!(
                    "or say what falls with each call, by adding (proof {name} (measure TERM))"
                );
                let summary = format!("Termination is unknown: {because}.");
                (Kind::Termination, summary, vec![next, measure])
            }
            (Reason::MayRaise { inputs: Some(_), .. }, _) => {
                let with = match inputs {
                    [] => String::new(),
                    _ => format!(" with {}", inputs_text(inputs)),
                };
                let next = "exclude that input with (if GUARD … true), or handle it in the code";
                let summary = format!("The property raises an error{with}: {detail}.");
                (Kind::MayRaise, summary, vec![next.to_owned()])
            }
            (Reason::Stuck(Some(case)), _) if case.step.is_some() => (
                Kind::MissingLemma,
                "A step of its written proof fails.".to_owned(),
                vec![
                    "mend that step, or add steps that lead from what is known to what is needed"
                        .to_owned(),
                ],
            ),
            (_, Some(Remedy::Dependencies(open))) => {
                let name = |at: &usize| &self.scribe.targets[*at];
                let why =
                    |at| format!("oath why{} {}", self.same_effort(), shell_operand(name(at)));
                let summary = format!(
                    "A dependency's property is open: it follows from {}.",
                    self.list(open)
                );
                (Kind::OpenDependency, summary, open.iter().map(why).collect())
            }
            (_, Some(Remedy::Lemmas(lemmas))) => self.missing(lemmas),
            (Reason::MayRaise { .. }, _) => (
                Kind::MayRaise,
                format!("The property may raise an error, though no test did: {detail}."),
                vec![
                    "guard the operation, or state as a property that its operand is in range"
                        .to_owned(),
                ],
            ),
            (Reason::Budget(Limit::Interrupted), _) => (
                Kind::Budget,
                format!("More time would help: {detail}."),
                vec![format!("oath why{} {target}", self.same_effort())],
            ),
            (Reason::Budget(_), _) => {
                let most =
                    self.scribe.explanation.attempts.iter().map(|one| one.query.budget).max();
                let more = most.unwrap_or(1_000_000).saturating_mul(10).min(u32::MAX.into());
                let budget = format!("oath why --budget {more}{} {target}", self.same_effort());
                let summary = format!("More budget may help: {detail}.");
                let next = self.paste().into_iter().chain(self.more_effort()).chain([budget]);
                (Kind::Budget, summary, next.collect())
            }
            (Reason::Stuck(_), _) => {
                let own = format!("oath why --try '(prop …)'{} {target}", self.same_effort());
                let summary = "A lemma is missing that leads from what is known to what is needed, \
                               and no guess closes the goal.";
                let next = [self.paste().unwrap_or(own)].into_iter().chain(self.more_effort());
                (Kind::MissingLemma, summary.to_owned(), next.collect())
            }
        }
    }

    fn missing(&self, lemmas: &[usize]) -> Finding {
        let statements = &self.scribe.statements;
        let step = |at: &usize| match statements[*at].origin {
            Origin::Property => {
                Some(format!("oath why {}", shell_operand(&self.scribe.targets[*at])))
            }
            Origin::Hint => {
                Some(format!("state {} as a lemma, and prove that first", statements[*at].name))
            }
            _ => None,
        };
        let next = self.paste().into_iter().chain(lemmas.iter().filter_map(step));
        let summary = format!(
            "A lemma is missing: it follows from {}, which the prover has not proven.",
            self.list(lemmas)
        );
        (Kind::MissingLemma, summary, next.chain(self.more_effort()).collect())
    }

    /// The step that takes up the suggestions, if there are any to paste.
    fn paste(&self) -> Option<String> {
        let suggested = self.scribe.explanation.suggestions.iter();
        let forms = suggested.filter(|it| self.scribe.statements[it.statement].lemma.is_some());
        let what = match forms.count() {
            0 => return None,
            1 => "lemma",
            _ => "lemmas",
        };
        let file = self.row.file.as_deref().unwrap_or("the source");
        Some(format!("paste the {what} below at the end of {file}, and prove again"))
    }

    fn hint(&self, at: usize) -> String {
        let lemma = &self.scribe.statements[at];
        let form = lemma.says.as_ref().filter(|_| lemma.origin != Origin::Property);
        let words =
            [&self.row.definition, &self.row.property, form.unwrap_or(&self.scribe.targets[at])];
        let end_of_flags = if words.iter().any(|word| word.starts_with('-')) { "-- " } else { "" };
        let [definition, property] = [words[0], words[1]].map(|word| shell_word(word));
        let command = format!("oath hint {end_of_flags}{definition} {property}");
        match words[2].starts_with('(') {
            true => command_on(&command, words[2]),
            false => format!("{command} {}", shell_word(words[2])),
        }
    }

    fn list(&self, statements: &[usize]) -> String {
        let names = statements.iter().map(|at| &*self.scribe.statements[*at].name);
        match &names.collect::<Vec<_>>()[..] {
            [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
            only => only.concat(),
        }
    }

    fn same_effort(&self) -> &'static str {
        match self.options.run.effort {
            Effort::Quick => " --effort quick",
            Effort::Normal => "",
            Effort::Deep => " --effort deep",
        }
    }

    fn more_effort(&self) -> Option<String> {
        let effort = match self.options.run.effort {
            Effort::Quick => "normal",
            Effort::Normal => "deep",
            Effort::Deep => return None,
        };
        Some(format!("oath prove --effort {effort} {}", self.target))
    }
}
