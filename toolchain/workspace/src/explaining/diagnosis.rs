//! Picks the one thing that an author should know about a verdict, and the next step.

use oath_prover::{
    Effort, Limit, Reason, Verdict,
    explain::{Effect, Remedy, Standing},
};

use super::{Diagnosis, Kind, Options, Origin, render::inputs_text, spell::Scribe};
use crate::{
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
            next.push(format!("oath eval {}", shell_operand(witness)));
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
                (Kind::Termination, format!("Termination is unknown: {because}."), vec![next])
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
            (_, Some(Remedy::Budget(units))) => (
                Kind::Budget,
                format!("More budget would help: it is proven with {units} units for each goal."),
                vec![format!("oath why --budget {units}{} {target}", self.same_effort())],
            ),
            (_, Some(Remedy::Effort)) => (
                Kind::Budget,
                "More budget would help: the search proves it at normal effort.".to_owned(),
                Vec::from_iter(self.more_effort()),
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
                (Kind::Budget, summary, self.more_effort().into_iter().chain([budget]).collect())
            }
            (Reason::Stuck(_), _) => {
                let own = format!("oath why --try '(prop …)'{} {target}", self.same_effort());
                let summary =
                    "A lemma is missing that leads from what is known to what is needed, \
                               and no guess closes the goal."
                        .to_owned();
                (Kind::MissingLemma, summary, [own].into_iter().chain(self.more_effort()).collect())
            }
        }
    }

    fn missing(&self, lemmas: &[usize]) -> Finding {
        let explanation = self.scribe.explanation;
        let is_proven = |at: &usize| {
            let mut listed = explanation.suggestions.iter().chain(&explanation.hints);
            listed.any(|one| one.statement == *at && matches!(one.standing, Standing::Proven))
        };
        let is_new = |at: &usize| explanation.hints.iter().all(|hint| hint.statement != *at);
        let step = |at: &usize| match &self.scribe.statements[*at] {
            _ if is_proven(at) => is_new(at).then(|| self.hint(*at)),
            lemma if lemma.origin == Origin::Property => {
                Some(format!("oath why {}", shell_operand(&self.scribe.targets[*at])))
            }
            lemma => Some(format!(
                "add {} to {} as a property, and prove that first",
                lemma.name, self.row.definition
            )),
        };
        let unproven: Vec<_> = lemmas.iter().copied().filter(|at| !is_proven(at)).collect();
        let state = match &unproven[..] {
            [] => ", which the prover can prove".to_owned(),
            all if all.len() == lemmas.len() => ", which the prover has not proven".to_owned(),
            some => format!("; the prover has not proven {}", self.list(some)),
        };
        let mut next: Vec<_> = lemmas.iter().filter_map(step).collect();
        if !unproven.is_empty() || next.is_empty() {
            next.extend(self.more_effort());
        }
        let summary = format!("A lemma is missing: it follows from {}{state}.", self.list(lemmas));
        (Kind::MissingLemma, summary, next)
    }

    fn hint(&self, at: usize) -> String {
        let lemma = &self.scribe.statements[at];
        let form = lemma.says.as_ref().filter(|_| lemma.origin != Origin::Property);
        let words =
            [&self.row.definition, &self.row.property, form.unwrap_or(&self.scribe.targets[at])];
        let end_of_flags = if words.iter().any(|word| word.starts_with('-')) { "-- " } else { "" };
        format!("oath hint {end_of_flags}{}", words.map(|word| shell_word(word)).join(" "))
    }

    fn list(&self, statements: &[usize]) -> String {
        let names = statements.iter().map(|at| &*self.scribe.statements[*at].name);
        names.collect::<Vec<_>>().join(" and ")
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
