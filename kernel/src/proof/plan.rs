//! Plans: plain data that says how to prove a claim. Nothing in one is taken on trust.

use super::{Claim, Order};
use crate::logic::{Expr, Fun};

/// How to prove a claim.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The claims that it rests on. A function's totality among them is used throughout.
    pub lemmas: Vec<Claim>,
    /// The order of induction, if any case uses a hypothesis.
    pub order: Option<Order>,
    /// The functions whose calls are replaced by their bodies. None may be recursive.
    pub inline: Vec<Fun>,
    /// The cases.
    pub root: Case,
}

/// Choices of wording that weaken a goal's hypotheses at most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    /// How often the calls in the conclusion may be unfolded by triggered equations.
    pub fuel: u8,
    /// Leaves Int `/` and `%` by anything but a literal uninterpreted.
    pub opaque_division: bool,
    /// Leaves the Int product of two terms that are not literals uninterpreted.
    pub opaque_products: bool,
}

/// A case of a proof. Its variables are the claim's, then those of each split above it.
#[derive(Clone, Debug)]
pub enum Case {
    /// One case for each constructor of this variable, with new variables for the fields.
    Split(usize, Vec<Case>),
    /// The solver derives the claim's instance from these facts.
    Solve(Encoding, Vec<Use>),
}

/// An instance of something known. Variables beyond the case's own are universally quantified.
#[derive(Clone, Debug)]
pub struct Use {
    /// What is instantiated.
    pub source: Source,
    /// A value for each of its variables.
    pub args: Vec<Expr>,
    /// When the solver instantiates it: alternatives, each a set of terms that must all occur.
    pub triggers: Vec<Vec<Expr>>,
    /// How often its calls may be unfolded by triggered equations.
    pub fuel: u8,
}

/// Something known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The plan's lemma at this position.
    Lemma(usize),
    /// The claim itself, for smaller values.
    Hypothesis,
    /// A function's defining equation.
    Equation(Fun),
    /// What holds of a built-in function.
    Fact(Fun),
}

/// Why the kernel made no goals, or no theorem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// See the message.
    #[error("a split must cover each constructor of a variable in scope")]
    BadSplit,
    /// See the message.
    #[error("an instance must give each variable a value of its sort")]
    BadInstance,
    /// See the message.
    #[error("the plan uses a lemma, equation or fact that does not exist")]
    NoSuchSource,
    /// See the message.
    #[error("an order must be well sorted and over the claim's variables")]
    BadOrder,
    /// See the message.
    #[error("a hypothesis must be for smaller values")]
    NotSmaller,
    /// See the message.
    #[error("only a function without recursion can be inlined")]
    BadInline,
    /// See the message.
    #[error("each lemma must be a theorem")]
    UnprovenLemma,
    /// See the message.
    #[error("the solver did not close every goal")]
    OpenGoal,
}
