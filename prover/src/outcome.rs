//! What the prover reports. Terms here carry hashes and positions; callers supply the names.

use std::time::Duration;

use oath_kernel::lang::{Def, Hash, Prop, Term, Ty};

use crate::{FailedStep, Proof, PropertyId, Record};

/// Something that happened during a run, delivered on the caller's thread.
#[derive(Clone, Debug)]
pub enum Event {
    /// Work on a target began, or began again with a larger budget.
    Working(PropertyId),
    /// A certificate to keep. It comes before the verdict that rests on it.
    Record(Record),
    /// A function's calls of itself were proven to descend, with `Int` for each type parameter. It
    /// says nothing of the function's callees, which [`crate::Labeller::label_with`] adds.
    Terminates(Hash),
    /// A property's final verdict. Every target gets exactly one; a dependency's property gets
    /// one if it was proven or refuted on the way.
    Settled(Outcome),
}

/// The verdict on one property.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The property.
    pub property: PropertyId,
    /// Whether the request named it.
    pub target: bool,
    /// What was established.
    pub verdict: Verdict,
    /// The time that workers spent on it.
    pub elapsed: Duration,
}

/// What is known about a property.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// The kernel made a theorem of it.
    Proven(Proof),
    /// The evaluator gave `false` on these inputs, one closed term for each binder.
    Refuted(Vec<Term>),
    /// Neither.
    Open(Reason),
}

/// The outermost rule of a proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Method {
    /// The statement is closed, and was run.
    Evaluation,
    /// The solver closed it, after case splits at most.
    Direct,
    /// Structural induction on these binders, counted from the left.
    Induction(Vec<usize>),
    /// Induction on this binder, a list, that takes off its last item.
    FromLast(usize),
    /// Induction that follows this function's recursion.
    Recursion(Hash),
    /// Induction on an integer measure.
    Measure,
}

/// A theorem used by another.
#[derive(Clone, Debug)]
pub struct Lemma {
    /// The key of its [`Record`].
    pub key: String,
    /// What it says.
    pub origin: Origin,
}

/// Where a lemma comes from.
#[derive(Clone, Debug)]
pub enum Origin {
    /// An author's property.
    Property(PropertyId),
    /// This function terminates and never raises.
    Total(Hash),
    /// The prover's own conjecture, where Oath can spell it.
    Discovered(Option<Prop>),
}

/// Why a property has no verdict.
#[derive(Clone, Debug)]
pub enum Reason {
    /// The search ended, with the case that it could not close where there is one.
    Stuck(Option<Box<StuckCase>>),
    /// A limit on resources, time or memory ended it.
    Budget(Limit),
    /// It reaches something that the logic cannot express.
    Unsupported {
        /// The construct, in words.
        construct: String,
        /// The calls that lead to it, outermost first.
        path: Vec<Hash>,
    },
    /// This function is not known to terminate.
    Termination(Hash),
    /// Evaluation may raise an error.
    MayRaise {
        /// The error, in words.
        error: String,
        /// Inputs that raise it, one closed term for each binder, where some are known.
        inputs: Option<Vec<Term>>,
    },
    /// The solver crashed or misbehaved; its own words.
    Aborted(String),
    /// The second solver found a model for a goal of its proof. The words name both solvers.
    Disputed(String),
}

impl Reason {
    /// The reason's name in JSON and in reports.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Stuck(_) => "stuck",
            Self::Budget(_) => "budget",
            Self::Unsupported { .. } => "unsupported",
            Self::Termination(_) => "termination",
            Self::MayRaise { .. } => "may-raise",
            Self::Aborted(_) | Self::Disputed(_) => "aborted",
        }
    }
}

/// The limit that ended a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The solver's resource count, or the evaluator's fuel.
    Resources,
    /// The solver's wall-clock watchdog.
    Watchdog,
    /// The solver's memory cap.
    Memory,
    /// The request's deadline passed, or the farm was cancelled.
    Interrupted,
    /// The request forbids search, and no record replayed.
    NoSearch,
}

/// A case of an induction that stayed open. Its terms are over `variables`, the last being 0.
#[derive(Clone, Debug)]
pub struct StuckCase {
    /// The property's binders, then the variables that the case introduces.
    pub variables: Vec<Ty>,
    /// Each binder that was split, counted from the left, and its shape in this case.
    pub case: Vec<(usize, Term)>,
    /// The conditions of the case and its induction hypotheses.
    pub know: Vec<Term>,
    /// What remains to be shown.
    pub need: Term,
    /// The functions that its terms call and the program lacks, callees first.
    pub helpers: Vec<Helper>,
    /// The step that fails, if the case is one of a written proof.
    pub step: Option<Box<FailedStep>>,
}

/// A function that the prover made up. Terms refer to it by its definition's hash.
#[derive(Clone, Debug, PartialEq)]
pub struct Helper {
    /// A plain name for it, which the program may have taken.
    pub name: &'static str,
    /// Names for its parameters.
    pub params: &'static [&'static str],
    /// Its definition.
    pub definition: Def,
}
