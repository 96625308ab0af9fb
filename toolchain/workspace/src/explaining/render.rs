//! Explanations as text: the diagnosis and the next step first, then the evidence.

use std::{
    collections::BTreeSet,
    fmt::{self, Formatter},
};

use super::model::*;
use crate::{
    layout::{write_pair, write_sentence, write_term, write_values},
    proving::{Input, RowVerdict, Stuck},
    words::Count,
};

const AXIOMS_SHOWN: usize = 3;
const CONTRACTS_SHOWN: usize = 6;
/// A deeper proof is not indented further, which would take quadratic space.
const DEEPEST_INDENT: usize = 20;

pub fn inputs_text(inputs: &[Input]) -> String {
    let inputs = inputs.iter().map(Input::to_string);
    inputs.collect::<Vec<_>>().join(", ")
}

pub fn false_on(inputs: &[Input]) -> String {
    match inputs {
        [] => "it is false".to_owned(),
        _ => format!("it is false with {}", inputs_text(inputs)),
    }
}

impl fmt::Display for Explained {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (at, why) in self.properties.iter().enumerate() {
            f.write_str(if at > 0 { "\n" } else { "" })?;
            f.write_str(&why.text(self.shows_attempts))?;
            why.write_transcripts(f)?;
        }
        Ok(())
    }
}

/// All of one explanation that may call a helper.
struct Findings<'a> {
    why: &'a Why,
    shows_attempts: bool,
}

impl fmt::Display for Findings<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.why.write_diagnosis(f)?;
        for note in &self.why.notes {
            note.to_string().lines().try_for_each(|line| write_sentence(f, "  ", line))?;
        }
        self.why.write_evidence(f, self.shows_attempts)?;
        if self.shows_attempts { self.why.write_attempts(f) } else { Ok(()) }
    }
}

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let tests = Count(self.tests as usize, "test", "tests");
        write!(f, "No counterexample to the property in {tests}")?;
        if self.depth > 0 {
            write!(f, ", nor from the solver with recursion unfolded to depth {}", self.depth)?;
        }
        f.write_str(".")
    }
}

impl Statement {
    /// The form that states one of the prover's own lemmas, or else words for it.
    fn stated(&self) -> Option<String> {
        let words = || format!("{} is a fact about {}", self.name, self.about.join(", "));
        self.lemma.clone().or_else(|| (!self.about.is_empty()).then(words))
    }
}

impl Why {
    /// The findings, and then the helpers that they call.
    pub(crate) fn text(&self, shows_attempts: bool) -> String {
        let mut text = Findings { why: self, shows_attempts }.to_string();
        let shown = self.helpers_for(&text);
        if !shown.is_empty() {
            text += "\nFunctions that the prover made up\n";
        }
        for says in shown {
            _ = write_term(&mut text, "  ", says);
        }
        text
    }

    /// The `defn` of each helper that `text` needs, callees first.
    pub fn helpers_for(&self, text: &str) -> Vec<&str> {
        let mut shown: Vec<&str> = Vec::new();
        for Helper { name, says } in self.helpers.iter().rev() {
            let calls = |text: &&str| {
                text.split([' ', '\n', ')']).any(|word| word.strip_prefix('(') == Some(name))
            };
            if shown.iter().chain([&text]).any(calls) {
                shown.insert(0, says);
            }
        }
        shown
    }

    fn write_transcripts(&self, f: &mut Formatter) -> fmt::Result {
        let Some(first) = self.attempts.first().and_then(|it| it.transcript.as_ref()) else {
            return Ok(());
        };
        let count = Count(self.attempts.len(), "transcript", "transcripts");
        writeln!(f, "\nWrote {count}, numbered as above, from {first}")
    }

    fn write_diagnosis(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}", self.row.headline())?;
        self.diagnosis.summary.lines().try_for_each(|line| write_sentence(f, "  ", line))?;
        self.diagnosis.next.iter().try_for_each(|step| match step.starts_with("oath ") {
            true => writeln!(f, "  next: {step}"),
            false => write_sentence(f, "  next: ", step),
        })
    }

    fn write_evidence(&self, f: &mut Formatter, in_full: bool) -> fmt::Result {
        writeln!(f, "\nProperty")?;
        write_term(f, "  ", self.statements[0].says.as_deref().unwrap_or_default())?;
        if let Some(reach) = &self.counterexample_search {
            write_sentence(f, "  ", &reach.to_string())?;
        }
        match &self.row.verdict {
            RowVerdict::Proven { .. } => self.write_proof(f)?,
            _ => self.write_failure(f)?,
        }
        if !self.contracts.is_empty() {
            writeln!(f, "\nProven on the way")?;
        }
        let shown = self.contracts.len().min(if in_full { usize::MAX } else { CONTRACTS_SHOWN });
        for lemma in self.contracts[..shown].iter().flat_map(|at| &self.statements[*at].lemma) {
            write_term(f, "  ", lemma)?;
        }
        if shown < self.contracts.len() {
            writeln!(f, "  and {} more, which --all-attempts lists", self.contracts.len() - shown)?;
        }
        self.write_candidates(f, "Hints", &self.hints)?;
        self.write_candidates(f, "Lemmas that might help", &self.suggestions)?;
        let Some(closest) = &self.closest else { return Ok(()) };
        write!(
            f,
            "\nWhere the proof of {} breaks\n{closest}",
            self.statements[closest.statement].name
        )
    }

    /// The counterexample, or the place at which the proof fails.
    pub(crate) fn failure(&self) -> impl fmt::Display {
        struct Failure<'a>(&'a Why);
        impl fmt::Display for Failure<'_> {
            fn fmt(&self, f: &mut Formatter) -> fmt::Result {
                self.0.write_failure(f)
            }
        }
        Failure(self)
    }

    fn write_failure(&self, f: &mut Formatter) -> fmt::Result {
        match (&self.row.verdict, &self.branch) {
            (RowVerdict::Refuted { inputs, .. }, _) => {
                writeln!(f, "\nCounterexample")?;
                write_values(f, "  ", inputs)?;
                let is_news = |side: &&Side| inputs.iter().all(|input| input.name != side.term);
                for Side { term, value } in self.sides.iter().filter(is_news) {
                    write_pair(f, "  ", term, "gives", value)?;
                }
            }
            (_, Some(branch)) => write!(f, "\nThe branch that fails\n{branch}")?,
            (RowVerdict::NoVerdict { stuck: Some(stuck), .. }, _) => {
                write!(f, "\nStuck at\n{stuck}")?
            }
            _ => {}
        }
        self.trace.iter().try_for_each(|trace| write!(f, "\nTrace\n{trace}"))?;
        if !self.calls.is_empty() {
            writeln!(f, "\nCalls that are not shown to descend")?;
        }
        self.calls.iter().try_for_each(|call| write_call(f, call))
    }

    fn write_proof(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "\nProof")?;
        let (mut pending, mut shown) = (vec![(0, 1)], vec![false; self.statements.len()]);
        while let Some((at, depth)) = pending.pop() {
            let statement @ Statement { name, origin, says, proof, .. } = &self.statements[at];
            let indent = "  ".repeat(depth.min(DEEPEST_INDENT));
            let is_repeated = std::mem::replace(&mut shown[at], true);
            match proof {
                _ if is_repeated => writeln!(f, "{indent}{name}, as above")?,
                None => writeln!(f, "{indent}{name}")?,
                Some(Derivation { method, cost, uses }) => {
                    write_sentence(f, &indent, &format!("{name}: {method}, {cost} units"))?;
                    let hint = || says.clone().filter(|_| *origin == Origin::Hint);
                    if let Some(says) = statement.stated().or_else(hint) {
                        write_term(f, &format!("{indent}  "), &says)?;
                    }
                    pending.extend(uses.iter().rev().map(|lemma| (*lemma, depth + 1)));
                }
            }
        }
        Ok(())
    }

    fn write_candidates(&self, f: &mut Formatter, title: &str, all: &[Candidate]) -> fmt::Result {
        if !all.is_empty() {
            writeln!(f, "\n{title}")?;
        }
        for Candidate { statement, standing, effect } in all {
            let Statement { name, origin, says, lemma, .. } = &self.statements[*statement];
            let owner = if *origin == Origin::Property { format!("{name}; ") } else { "".into() };
            let standing = match standing {
                Standing::Proven => "proven".to_owned(),
                Standing::Tested => "passes its tests, not proven".to_owned(),
                Standing::Refuted { inputs } => false_on(inputs),
                Standing::Unusable { problem } => format!("unusable: {problem}"),
            };
            let effect = match effect {
                Effect::Used => "the proof uses it",
                Effect::Closes => "closes the goal",
                Effect::ClosesWithOthers => "closes the goal together with others",
                Effect::RulesOut => "rules out values that break the case",
                Effect::None if self.diagnosis.kind == Kind::Proven => "unused",
                Effect::None => "not shown to close the goal",
            };
            // As a comment, so that the whole section can be pasted.
            let mut words = String::new();
            write_sentence(&mut words, "    ", &format!("{owner}{standing}; {effect}"))?;
            words.lines().try_for_each(|line| writeln!(f, "  ; {}", line.trim_start()))?;
            write_term(f, "  ", lemma.as_ref().or(says.as_ref()).unwrap_or(name))?;
        }
        Ok(())
    }

    fn write_attempts(&self, f: &mut Formatter) -> fmt::Result {
        if self.attempts.is_empty() {
            return Ok(());
        }
        writeln!(
            f,
            "\n{}",
            if self.diagnosis.kind == Kind::Proven { "Goals" } else { "Attempts" }
        )?;
        let mut named = BTreeSet::new();
        for (number, attempt) in (1..).zip(&self.attempts) {
            let name = &self.statements[attempt.subject].name;
            let of = if attempt.subject == 0 { String::new() } else { format!("{name}: ") };
            write_sentence(f, &format!("{number:>4}  "), &format!("{of}{}", attempt.plan))?;
            named.extend(attempt.offered.iter().chain([&attempt.subject]));
            self.write_attempt(f, attempt)?;
        }
        let named = named.into_iter().map(|at: &usize| &self.statements[*at]);
        let unseen = named.filter(|it| it.origin == Origin::Discovered && it.proof.is_none());
        for (at, says) in unseen.filter_map(Statement::stated).enumerate() {
            f.write_str(if at == 0 { "\nThe prover's own lemmas\n" } else { "" })?;
            write_term(f, "  ", &says)?;
        }
        Ok(())
    }

    fn write_attempt(&self, f: &mut Formatter, attempt: &Attempt) -> fmt::Result {
        let Attempt { answer, cost, budget, seconds, offered, instances, fault, .. } = attempt;
        let time = seconds.map(|seconds| format!(", {seconds:.2} s")).unwrap_or_default();
        writeln!(f, "        {answer}, {cost} of {budget} units{time}")?;
        fault.iter().flat_map(|it| it.lines()).try_for_each(|it| writeln!(f, "        {it}"))?;
        let label = |at: &usize| {
            let note = if attempt.assumed.contains(at) { " (assumed)" } else { "" };
            format!("{}{note}", self.statements[*at].name)
        };
        let offered: Vec<_> = offered.iter().map(label).collect();
        let instances = instances.iter().take(AXIOMS_SHOWN);
        let instances: Vec<_> = instances.map(|it| format!("{} ×{}", it.axiom, it.count)).collect();
        for (label, list) in [("offered", offered.join(", ")), ("instances", instances.join(", "))]
        {
            if !list.is_empty() {
                write_sentence(f, &format!("        {label}: "), &list)?;
            }
        }
        Ok(())
    }
}

fn write_call(f: &mut Formatter, Stuck { case, know, need, .. }: &Stuck) -> fmt::Result {
    write_term(f, "  ", need)?;
    write_values(f, "    where ", case)?;
    know.iter().try_for_each(|condition| write_term(f, "    when  ", condition))
}
