//! What an explanation says. Terms carry hashes and positions; callers supply the names.

use oath_kernel::lang::{Hash, Term, Ty, Value};
use oath_scheduler::{Answer, Query};

use crate::{Helper, Method, Origin, Outcome, Record, StuckCase};

/// What to try beyond the usual search, and how much to tell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inquiry {
    /// Induction on this binder alone, counted from the left.
    pub induct: Option<usize>,
    /// This resource limit for each goal that stays open.
    pub budget: Option<u64>,
    /// Whether to follow a proof through other authors' properties too.
    pub whole_tree: bool,
}

/// Why one property has its verdict.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The verdict, which steering may have improved.
    pub outcome: Outcome,
    /// The records of a proof that the run did not find. Otherwise none.
    pub records: Vec<Record>,
    /// What would help a property that is open.
    pub remedy: Option<Remedy>,
    /// Every statement that the rest refers to by position. The first is the property.
    pub statements: Vec<Statement>,
    /// The functions that its terms call and the program lacks, callees first.
    pub helpers: Vec<Helper>,
    /// The goals of the proof, or else of the search.
    pub attempts: Vec<Attempt>,
    /// The request's hints, in order.
    pub hints: Vec<Candidate>,
    /// Open properties nearby and conjectures, the most useful first.
    pub suggestions: Vec<Candidate>,
    /// How far the search for a counterexample went.
    pub refutation: Option<Refutation>,
    /// The branch of its proof that fails.
    pub branch: Option<Branch>,
    /// The same for the guess that came closest to closing it.
    pub closest: Option<Branch>,
    /// The statements that the prover discovered and proved on the way.
    pub contracts: Vec<usize>,
    /// The open part of its goal graph, itself first.
    pub goals: Vec<Goal>,
    /// The run that a counterexample makes, or an input that raises.
    pub trace: Option<Trace>,
}

/// One branch of a case that stays open. Its terms are over the variables of `case`.
#[derive(Clone, Debug)]
pub struct Branch {
    /// The statement that it is a branch of.
    pub statement: usize,
    /// The induction.
    pub method: Method,
    /// The shapes of the binders, what is known and what is needed.
    pub case: StuckCase,
    /// Each variable that stands for a call whose value the proof cannot work out, and that call.
    pub unknowns: Vec<(Term, Term)>,
    /// The tests that lead here.
    pub conditions: Vec<Term>,
    /// Terms with values that meet what is known, and not what is needed. None, if none were found.
    pub values: Vec<(Term, Term)>,
    /// What is wrong with those values.
    pub unreached: Option<Unreached>,
}

impl Branch {
    /// Its terms, but for those of `case`.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let pairs = self.unknowns.iter().chain(&self.values).flat_map(|(term, is)| [term, is]);
        pairs.chain(&self.conditions).chain(self.unreached.iter().flat_map(|it| &it.facts))
    }
}

/// Facts that hold of an unknown's value, and that no test of its call met together.
#[derive(Clone, Debug)]
pub struct Unreached {
    /// The call.
    pub call: Term,
    /// The facts.
    pub facts: Vec<Term>,
    /// The numbers that they compare, each with its value.
    pub values: Vec<(Term, Term)>,
    /// How many inputs the call was run on.
    pub tests: u64,
}

/// A statement of the goal graph.
#[derive(Clone, Debug)]
pub struct Goal {
    /// The statement.
    pub statement: usize,
    /// Whether the search proved it, or was given it.
    pub is_proven: bool,
    /// How its proof was tried. Any one would do.
    pub steps: Vec<Step>,
}

/// One try at a statement.
#[derive(Clone, Debug)]
pub struct Step {
    /// The induction.
    pub method: Method,
    /// The shapes of a case that does not close without a guess.
    pub case: Option<StuckCase>,
    /// What came of it.
    pub ending: Ending,
    /// The statements that it reduces to. It needs them all.
    pub needs: Vec<usize>,
    /// Whether the explanation has a [`Branch`] of it.
    pub is_shown: bool,
}

/// What came of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every case closes, given some statements that are open.
    Reduced,
    /// Nothing that is known closes one of its cases.
    Stuck,
    /// Its work ran out.
    Spent,
}

/// The states that a list of events leads through.
#[derive(Clone, Debug)]
pub struct Trace {
    /// The state before any event.
    pub start: Value,
    /// The fields of each event, and the state after it, unless that raises an error.
    pub steps: Vec<(Vec<Value>, Option<Value>)>,
}

/// A finding about an open property, beyond its [`Reason`](crate::Reason).
#[derive(Clone, Debug)]
pub enum Remedy {
    /// It follows from these statements, which are open properties.
    Dependencies(Vec<usize>),
    /// It follows from these statements, which are conjectures or hints.
    Lemmas(Vec<usize>),
    /// A function's calls are not shown to descend.
    Descent {
        /// The calls. Each is a case over the function's parameters, with the call as its need.
        calls: Vec<StuckCase>,
        /// Whether tests find them rising under every measure tried, or only the proof is missing.
        rising: bool,
    },
}

/// A property or a lemma, proven or not.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Where it comes from.
    pub origin: Origin,
    /// The functions that it speaks of, if Oath cannot spell it.
    pub about: Vec<Function>,
    /// Its proof, if it is part of the property's.
    pub proof: Option<Derivation>,
}

/// One node of a proof tree.
#[derive(Clone, Debug)]
pub struct Derivation {
    /// The outermost rule.
    pub method: Method,
    /// The solver's resource count for its own goals.
    pub cost: u64,
    /// The statements that it uses directly.
    pub uses: Vec<usize>,
}

/// One goal that was put to the solver.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// The statement that it is a case of.
    pub subject: usize,
    /// The induction.
    pub method: Method,
    /// The case's variables and the shapes of the binders. It knows and needs nothing.
    pub case: StuckCase,
    /// Whether products and quotients of variables went to the solver's own arithmetic.
    pub nonlinear: bool,
    /// How many of its facts are instances of each thing known, most first.
    pub instances: Vec<(Axiom, u64)>,
    /// The statements that it has instances of.
    pub offered: Vec<usize>,
    /// Those of them that were conjectures, and stayed unproven.
    pub assumed: Vec<usize>,
    /// What the solver was asked.
    pub query: Query,
    /// Its answer.
    pub answer: Answer,
    /// The resource count.
    pub cost: u64,
    /// What the query's symbols stand for.
    pub legend: Vec<(String, Symbol)>,
}

/// Something known, of which a goal has instances.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Axiom {
    /// A statement.
    Lemma(usize),
    /// The induction hypothesis.
    Hypothesis,
    /// The equation that defines a function, or a fact about it.
    Definition(Function),
}

/// The meaning of a name in a query.
#[derive(Clone, Debug)]
pub enum Symbol {
    /// A datatype, a record or a function type.
    Type(Ty),
    /// A function.
    Function(Function),
    /// One of the case's variables, counted from the left.
    Variable(usize),
}

/// A function of the logic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Function {
    /// An author's.
    Stored(Hash),
    /// Whether a call of an author's terminates and raises no error.
    Safety(Hash),
    /// One that the prover made up, by its plain name.
    Invented(&'static str),
    /// One of the logic's own, in words.
    BuiltIn(&'static str),
}

/// A lemma that might help.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The statement.
    pub statement: usize,
    /// What is known of it.
    pub standing: Standing,
    /// What it does for the property.
    pub effect: Effect,
}

/// What is known of a lemma.
#[derive(Clone, Debug)]
pub enum Standing {
    /// The prover proves it.
    Proven,
    /// No test finds it false.
    Tested,
    /// It is false on these inputs.
    Refuted(Vec<Term>),
    /// It raises an error, or the logic cannot express it; in words.
    Unusable(String),
}

/// What a lemma does for a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The proof uses it.
    Used,
    /// Assuming it closes every case.
    Closes,
    /// Assuming it and the others so marked closes every case.
    ClosesWithOthers,
    /// It rules out values on which the failing case breaks.
    RulesOut,
    /// Nothing that was seen.
    None,
}

/// The reach of a search for a counterexample that found none.
#[derive(Clone, Copy, Debug)]
pub struct Refutation {
    /// The inputs that were tested.
    pub tests: u64,
    /// How often recursion was unfolded for the solver to look through; 0 if it never looked.
    pub depth: usize,
}
