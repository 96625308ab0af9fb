//! Where the two solvers differ in how they are started and spoken to.

use crate::process::Output;
use crate::reply::{self, Outcome};
use crate::script::{self, ASK_DETAILS, PLAIN_VALUES};
use crate::{Config, Query};

/// The most that cvc5 may spend on a goal in a process that has had others. Nearly all need less.
pub const WARM_BUDGET: u64 = 20_000;

/// With these, cvc5 1.0.3 closes the laws of products and quotients on which many proofs rest.
const NONLINEAR: &str = "(set-option :nl-ext-rewrite false)\n(set-option :nl-ext-split-zero true)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Z3,
    /// It is only asked for an answer: no cost, core or model.
    Cvc5,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Z3 => "Z3",
            Self::Cvc5 => "cvc5",
        }
    }

    /// The flag that makes it print its version, and the words before that.
    pub fn version(self) -> (&'static str, &'static str) {
        match self {
            Self::Z3 => ("-version", "Z3 version "),
            Self::Cvc5 => ("--version", "cvc5 version "),
        }
    }

    /// cvc5 has no cap on memory of its own, so only the one on address space holds it.
    pub fn arguments(self, config: &Config) -> Vec<String> {
        match self {
            Self::Z3 => vec!["-in".into(), "-smt2".into(), format!("-memory:{}", config.memory_mb)],
            Self::Cvc5 => vec!["--lang=smt2".into()],
        }
    }

    /// What it prints for [`script::ASK_END`].
    pub fn end(self) -> &'static str {
        match self {
            Self::Z3 => "oath-end",
            Self::Cvc5 => "\"oath-end\"",
        }
    }

    /// The options that each new process takes.
    pub fn preamble(self) -> &'static str {
        match self {
            Self::Z3 => PLAIN_VALUES,
            Self::Cvc5 => "",
        }
    }

    /// The commands that put `query`, and ask for all that [`Self::read`] needs.
    pub fn check(self, query: &Query) -> String {
        match self {
            Self::Z3 => script::check(query) + ASK_DETAILS,
            Self::Cvc5 => format!(
                "(set-option :rlimit-per {})\n{NONLINEAR}\n(set-logic ALL)\n{}\n(check-sat)\n",
                query.limit(),
                query.text.trim_end()
            ),
        }
    }

    /// Whether `query` gets a new process. Even after `(reset)`, cvc5's search depends on its past.
    pub fn wants_own_process(self, query: &Query) -> bool {
        self == Self::Cvc5 && query.budget > WARM_BUDGET
    }

    pub fn read(self, output: &Output, query: &Query) -> Outcome {
        match self {
            Self::Z3 => reply::check(output, query),
            Self::Cvc5 => reply::bare_check(output, query),
        }
    }
}
