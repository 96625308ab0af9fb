//! A goal as SMT-LIB: its facts and the negation of its conclusion.
//!
//! Symbols are numbered in order of first use, so the text depends on nothing but the goal.
//! A recursive function has a copy for each level of fuel. The copies are equal, and an equation
//! rewrites one level to the next below, so that triggered unfolding stops.

mod symbols;
mod syntax;
mod terms;

use smtlib_lowlevel::Storage;
use smtlib_lowlevel::ast::Command;

use crate::logic::{Expr, Fun, Sort};
use crate::proof::{Fact, Goal, Source};
use symbols::Symbols;
use syntax::Syntax;
use terms::Formula;

/// Declarations and assertions that are unsatisfiable only if the goal holds.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// One command a line. Fact `n` has the `:qid` `un`, and that name too if it is a lemma.
    pub text: String,
    /// Datatype `n` is `Dn`, with constructors `Dnc0`, ... and fields `Dnc0f0`, ...
    pub datatypes: Vec<Sort>,
    /// Function `n` is `fn`, and `fn_1`, ... with fuel.
    pub functions: Vec<Fun>,
    /// Variable `n` is `xn`.
    pub constants: Vec<Expr>,
}

impl Goal {
    /// The text that the solver must refute.
    pub fn script(&self) -> Script {
        let storage = Storage::new();
        let mut symbols = Symbols::new(Syntax(&storage));
        let mut assertions = Vec::new();
        for (index, fact) in self.facts.iter().enumerate() {
            if fact.formula.as_bool() != Some(true) {
                let mut term =
                    Formula::new(&mut symbols, self, fact).quantified(&format!("u{index}"));
                if let Source::Lemma(_) = fact.source {
                    term = symbols.syntax.named(term, &format!("u{index}"));
                }
                assertions.push(Command::Assert(term));
            }
        }
        let denial = Fact {
            source: Source::Hypothesis,
            formula: self.conclusion.negated(),
            head: None,
            triggers: Vec::new(),
            fuel: self.encoding.fuel,
        };
        assertions
            .push(Command::Assert(Formula::new(&mut symbols, self, &denial).quantified("goal")));
        symbols.finish(&assertions)
    }
}
