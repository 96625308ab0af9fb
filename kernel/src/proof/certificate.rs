//! Certificates: plain data that says how to prove a claim. Nothing in one is taken on trust.

use super::{Claim, Order};
use crate::logic::{Expr, Fun};

/// How to prove a claim.
#[derive(Clone, Debug)]
pub struct Certificate {
    /// The claims that it rests on. A function's totality among them is used throughout.
    pub lemmas: Vec<Claim>,
    /// The order of its one induction, if any leaf uses a hypothesis.
    pub order: Option<Order>,
    /// The functions whose calls are replaced by their bodies. None may be recursive.
    pub inline: Vec<Fun>,
    /// The proof of the claim's own case.
    pub root: Rule,
}

/// The proof of a [`Case`](super::Case). Its terms may use only that case's variables.
#[derive(Clone, Debug)]
pub enum Rule {
    /// A case for each constructor of the term, or for a condition's being true and then false.
    Split(Expr, Vec<Rule>),
    /// The proof of a formula, and the proof of the case once that formula is assumed.
    Cut(Expr, Box<[Rule; 2]>),
    /// The solver derives the case from these instances.
    Leaf(Arithmetic, Vec<Instance>),
}

/// How a leaf words Int `*`, `/` and `%` where no literal makes them linear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    /// As uninterpreted functions, which can only lose a proof.
    #[default]
    Opaque,
    /// As the solver's own.
    Exact,
}

/// Something known, at particular values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    /// What is known.
    pub source: Source,
    /// A value for each of its variables.
    pub args: Vec<Expr>,
}

/// Something known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// The certificate's lemma at this position.
    Lemma(usize),
    /// The claim itself, for smaller values.
    Hypothesis,
    /// A function's defining equation.
    Equation(Fun),
    /// What holds of a built-in function.
    Fact(Fun),
    /// That the one argument equals what it [evaluates](super::evaluate) to.
    Evaluation,
    /// That the first argument, a predicate, holds of the second if it holds of everything.
    Always,
}

/// Why the kernel made no goals, or no theorem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Refusal {
    #[error("a split must cover each constructor of a term over the case's variables")]
    BadSplit,
    #[error("a cut must be a formula over the case's variables")]
    BadCut,
    #[error("an instance must give each variable a value of its sort, over the case's variables")]
    BadInstance,
    #[error("the certificate uses a lemma, equation or fact that does not exist")]
    NoSuchSource,
    #[error("an order must be well sorted and over the claim's variables")]
    BadOrder,
    #[error("a hypothesis must be for smaller values")]
    NotSmaller,
    #[error("only a function without recursion can be inlined")]
    BadInline,
    #[error("each lemma must be a theorem")]
    UnprovenLemma,
    #[error("a goal is too large to build, or the solver did not close it")]
    OpenGoal,
}
