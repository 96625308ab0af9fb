//! An explanation in the author's names: what `--json` prints, and what text and HTML render.

use serde::Serialize;

use crate::proving::{Input, Row, SolverUse, Stuck};

#[derive(Debug, Serialize)]
pub struct Explained {
    pub(super) format: &'static str,
    pub solver: SolverUse,
    /// One for each selected name and property, sorted.
    pub properties: Vec<Why>,
    pub interrupted: bool,
    /// Whether the text lists the goals that the solver was asked.
    #[serde(skip)]
    pub shows_attempts: bool,
}

#[derive(Debug, Serialize)]
pub struct Why {
    #[serde(flatten)]
    pub row: Row,
    pub diagnosis: Diagnosis,
    /// What people have noted about the property or its definition.
    pub notes: Vec<oath_law::notes::Note>,
    /// The parts of the comparison that a counterexample makes false.
    pub sides: Vec<Side>,
    /// The states that the events of a counterexample lead through.
    pub trace: Option<Trace>,
    /// The branch of an open property's proof that fails.
    pub branch: Option<Branch>,
    /// The same for the guess that came closest to closing it.
    pub closest: Option<Branch>,
    /// The statements that the prover discovered and proved on the way.
    pub contracts: Vec<usize>,
    /// The open part of the goal graph, the property first.
    pub goals: Vec<Goal>,
    /// The recursive calls that are not shown to descend.
    pub calls: Vec<Stuck>,
    pub hints: Vec<Candidate>,
    pub suggestions: Vec<Candidate>,
    pub counterexample_search: Option<Reach>,
    /// Everything that the rest refers to by position. The first is the property.
    pub statements: Vec<Statement>,
    /// The functions that the statements and cases call and the program lacks, callees first.
    pub helpers: Vec<Helper>,
    pub attempts: Vec<Attempt>,
}

#[derive(Debug, Serialize)]
pub struct Branch {
    pub statement: usize,
    /// The induction and its case.
    pub plan: String,
    /// Each name that stands for a call whose value the proof cannot work out, and that call.
    pub unknowns: Vec<Input>,
    pub when: Vec<String>,
    pub know: Vec<String>,
    pub need: String,
    /// Terms with values that meet what is known and not what is needed, if any were found.
    pub values: Vec<Input>,
    pub unreached: Option<Unreached>,
}

/// Facts that hold of a branch's values, and that no test of `call` met together.
#[derive(Debug, Serialize)]
pub struct Unreached {
    pub call: String,
    pub facts: Vec<String>,
    /// The numbers that the facts compare.
    pub values: Vec<Input>,
    pub tests: u64,
}

#[derive(Debug, Serialize)]
pub struct Goal {
    pub statement: usize,
    pub proven: bool,
    pub steps: Vec<Step>,
}

/// One try at a goal.
#[derive(Debug, Serialize)]
pub struct Step {
    pub plan: String,
    pub ending: Ending,
    /// The statements that it reduces to.
    pub needs: Vec<usize>,
    /// Whether `branch` or `closest` is a branch of it.
    pub failing: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Reduced,
    Stuck,
    Budget,
}

#[derive(Debug, Serialize)]
pub struct Trace {
    pub start: String,
    pub steps: Vec<Transition>,
}

#[derive(Debug, Serialize)]
pub struct Transition {
    pub event: String,
    /// `None` if the event raises an error.
    pub state: Option<String>,
    /// The fields of the state that the event has changed.
    pub changes: Vec<Input>,
}

#[derive(Debug, Serialize)]
pub struct Helper {
    pub name: String,
    /// As a `(defn ...)` form.
    pub says: String,
}

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub kind: Kind,
    pub summary: String,
    /// What to do, in order.
    pub next: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Proven,
    Refuted,
    Budget,
    MissingLemma,
    OpenDependency,
    Termination,
    MayRaise,
    Unsupported,
    SolverFailed,
}

#[derive(Debug, Serialize)]
pub struct Side {
    pub term: String,
    pub value: String,
}

#[derive(Debug, Serialize)]
pub struct Candidate {
    pub statement: usize,
    #[serde(flatten)]
    pub standing: Standing,
    pub effect: Effect,
}

#[derive(Debug, Serialize)]
#[serde(tag = "standing", rename_all = "kebab-case")]
pub enum Standing {
    Proven,
    Tested,
    Refuted { inputs: Vec<Input> },
    Unusable { problem: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Used,
    Closes,
    ClosesWithOthers,
    RulesOut,
    None,
}

#[derive(Debug, Serialize)]
pub struct Reach {
    pub tests: u64,
    /// How often recursion was unfolded for the solver to look through.
    pub depth: usize,
}

#[derive(Debug, Serialize)]
pub struct Statement {
    pub name: String,
    pub origin: Origin,
    /// For a property, its definition's hash: the name may have moved on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    /// As a `(prop ...)` form, where Oath can spell it.
    pub says: Option<String>,
    /// For a discovered statement, the same as a `(lemma ...)` form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lemma: Option<String>,
    /// Where Oath cannot spell it, the functions that it speaks of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<String>,
    pub proof: Option<Derivation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Property,
    Hint,
    Discovered,
    Totality,
}

#[derive(Debug, Serialize)]
pub struct Derivation {
    pub method: String,
    pub cost: u64,
    pub uses: Vec<usize>,
}

/// One goal that was put to the solver.
#[derive(Debug, Serialize)]
pub struct Attempt {
    /// The statement that it is a case of.
    pub subject: usize,
    pub plan: String,
    pub offered: Vec<usize>,
    /// Those of them that were conjectures, and stayed unproven.
    pub assumed: Vec<usize>,
    pub answer: &'static str,
    /// The solver's words, if it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    pub cost: u64,
    pub budget: u64,
    /// The time of a fresh run, if one was made.
    pub seconds: Option<f64>,
    pub instances: Vec<Instances>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
    /// The text of the `.smt2` file.
    #[serde(skip)]
    pub script: String,
    /// All that the solver printed in the fresh run.
    #[serde(skip)]
    pub reply: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Instances {
    pub axiom: String,
    pub count: u64,
}
