//! Describes the goals that were put to the solver, and runs them afresh to time them.

use std::{fmt::Write, time::Instant};

use oath_kernel::lang::Ty;
use oath_prover::{
    Verdict,
    explain::{self, Axiom, Function, Symbol},
};
use oath_scheduler::{Answer, Farm, Transcript};
use oath_syntax::Constructor;
use oath_testing::parallel_map;

use super::{Attempt, Instances, Options, branch::plan, spell::Scribe, transcripts};

const MOST_AXIOMS: usize = 5;

impl Scribe<'_> {
    pub fn attempts(&self, options: &Options, farm: &Farm) -> Vec<Attempt> {
        let is_proven = matches!(self.explanation.outcome.verdict, Verdict::Proven(_));
        let shows_all = options.all_attempts || options.transcripts.is_some();
        let measures_own = options.measure_failures && !is_proven;
        let describe = |attempt: &explain::Attempt| {
            let is_own = attempt.subject == 0 && attempt.assumed.is_empty();
            let is_wanted = shows_all || (measures_own && is_own);
            let has_time = options.run.deadline.is_none_or(|deadline| Instant::now() < deadline);
            let fresh = (options.transcripts.is_some() || (is_wanted && has_time))
                .then(|| farm.transcript(&attempt.query))
                .filter(|fresh| fresh.answer != Answer::Cancelled);
            self.attempt(attempt, fresh, farm)
        };
        match shows_all || measures_own {
            true => parallel_map(&self.explanation.attempts, describe),
            false => self.explanation.attempts.iter().map(describe).collect(),
        }
    }

    fn attempt(&self, asked: &explain::Attempt, fresh: Option<Transcript>, farm: &Farm) -> Attempt {
        let (plan, answer) = (self.plan(asked), answer_name(&asked.answer));
        let mut script = format!("{}\n", transcripts::HEADING);
        let mut comment = |line: String| {
            let _ = writeln!(script, "; {}", line.replace(char::is_control, " "));
        };
        comment(format!("goal:   {}, {plan}", self.statements[asked.subject].name));
        comment(format!("answer: {answer}"));
        let variables = self.spellers[asked.subject].variables(&asked.case);
        for (symbol, meaning) in &asked.legend {
            comment(format!("{symbol:<4} {}", self.meaning(symbol, meaning, &variables)));
        }
        Attempt {
            subject: asked.subject,
            plan,
            offered: asked.offered.clone(),
            assumed: asked.assumed.clone(),
            answer,
            fault: if let Answer::Fault(words) = &asked.answer {
                Some(words.clone())
            } else {
                None
            },
            cost: asked.cost,
            budget: asked.query.budget,
            seconds: fresh.as_ref().map(|fresh| fresh.elapsed.as_millis() as f64 / 1000.0),
            instances: self.instances(asked),
            transcript: None,
            script: script + &farm.script(&asked.query),
            reply: fresh.as_ref().map(transcripts::reply),
        }
    }

    fn plan(&self, asked: &explain::Attempt) -> String {
        let speller = &self.spellers[asked.subject];
        let plan = plan(speller, &asked.method, &speller.stuck(&asked.case).case);
        plan + if asked.nonlinear { " [nonlinear]" } else { "" }
    }

    fn meaning(&self, name: &str, symbol: &Symbol, variables: &[String]) -> String {
        match symbol {
            Symbol::Type(ty) => {
                let mut text = self.spellers[0].printer.ty(ty);
                if let Ty::Data(hash, _) = ty {
                    let count = self.program.env.data(hash).map_or(0, |data| data.ctors.len());
                    for index in 0..count as u32 {
                        let ctor = Constructor { hash: *hash, index };
                        let ctor = self.program.names.constructor_name(ctor);
                        let _ = write!(text, ", {name}c{index} is {ctor}");
                    }
                }
                text
            }
            Symbol::Function(function) => self.function(function),
            Symbol::Variable(at) => variables.get(*at).map_or("a variable", |name| name).to_owned(),
        }
    }

    fn instances(&self, asked: &explain::Attempt) -> Vec<Instances> {
        let named = |(axiom, count): &(Axiom, u64)| {
            let axiom = match axiom {
                Axiom::Lemma(at) => self.statements[*at].name.clone(),
                Axiom::Hypothesis => "induction hypothesis".to_owned(),
                Axiom::Definition(function) => format!("definition of {}", self.function(function)),
            };
            Instances { axiom, count: *count }
        };
        asked.instances.iter().take(MOST_AXIOMS).map(named).collect()
    }

    pub fn function(&self, function: &Function) -> String {
        match function {
            Function::Stored(hash) => self.program.names.name(hash),
            Function::Safety(hash) => format!("the safety of {}", self.program.names.name(hash)),
            Function::Invented(name) => format!("the prover's {name}"),
            Function::BuiltIn(words) => (*words).to_owned(),
        }
    }
}

/// What Z3 prints, and in words why it gave up.
fn answer_name(answer: &Answer) -> &'static str {
    match answer {
        Answer::Unsat { .. } => "unsat",
        Answer::Sat => "sat",
        Answer::Incomplete => "unknown (incomplete)",
        Answer::OutOfBudget => "unknown (out of budget)",
        Answer::TimedOut => "aborted (time limit)",
        Answer::OutOfMemory => "aborted (memory limit)",
        Answer::Fault(_) => "aborted (solver failed)",
        Answer::Cancelled => "aborted (interrupted)",
    }
}
