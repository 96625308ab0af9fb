//! The open part of a goal graph, in a form that the cache can keep and `why` can read.

use oath_kernel::logic::{Expr, FunKind, Op};
use oath_kernel::proof::{Arithmetic, Goal, Instance, Order, Source};
use oath_lemmas::invent::Inventions;
use oath_lemmas::terms::var_index;
use serde::{Deserialize, Serialize};

use crate::FailedStep;
use crate::certificate::table::{Reader, Table, World, Writer};

/// Why a search ended without a verdict. `T` is a term, or its text. A statement is its formula.
#[derive(Clone, Serialize, Deserialize)]
pub struct Report<T = Expr> {
    pub cause: Cause,
    /// Inputs on which the property raises, or is false.
    pub inputs: Vec<T>,
    pub stuck: Option<Stuck<T>>,
    /// The cases that were put to the solver, each as it last stood.
    pub tried: Vec<Tried<T>>,
    /// The statements that the property waits for and the lemmas of those, itself first.
    pub goals: Vec<Pursuit<T>>,
    /// Sets of open statements from which the property follows, the most promising first.
    pub sufficient: Vec<Vec<T>>,
    /// Statements that were proven on the way.
    pub proven: Vec<T>,
    /// How many inputs were tested, and how deep the solver looked for one.
    pub tests: u64,
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    Stuck,
    Resources,
    Watchdog,
    Memory,
    Interrupted,
    NoSearch,
    /// With the function's code hash.
    Termination(String),
    MayRaise(String),
    Aborted(String),
    /// A step of a written proof.
    Step(Box<FailedStep>),
}

/// The branch that a model takes through an open case.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stuck<T = Expr> {
    /// The value of each of the claim's variables.
    pub instance: Vec<T>,
    pub know: Vec<T>,
    pub need: T,
}

/// A statement of the graph.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pursuit<T = Expr> {
    pub formula: T,
    pub is_proven: bool,
    /// How its proof was tried, the most telling first.
    pub steps: Vec<Taken<T>>,
}

/// One division of a statement into cases.
#[derive(Clone, Serialize, Deserialize)]
pub struct Taken<T = Expr> {
    pub induction: Induction,
    /// If every case closed, the positions of the goals that they assumed.
    pub needs: Vec<usize>,
    /// A case that does not close without a guess.
    pub open: Option<OpenCase<T>>,
}

/// A case as its step gave it.
#[derive(Clone, Serialize, Deserialize)]
pub struct OpenCase<T = Expr> {
    /// The value of each of the statement's variables.
    pub instance: Vec<T>,
    pub assumptions: Vec<T>,
    pub hypotheses: Vec<Assumed<T>>,
    /// The call whose recursion the step follows.
    pub subject: Option<T>,
    /// Whether its work ran out.
    pub is_spent: bool,
}

/// Values at which a case may assume its statement, where `guard` holds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Assumed<T = Expr> {
    pub guard: T,
    pub args: Vec<T>,
    /// The positions of the values that make it smaller. The others may be anything.
    pub fixed: Vec<usize>,
}

/// One case as the solver last saw it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tried<T = Expr> {
    /// The statement that it is a case of.
    pub subject: T,
    pub induction: Induction,
    pub instance: Vec<T>,
    pub facts: Vec<(T, Ground<T>)>,
    pub conclusion: T,
    pub is_exact: bool,
    /// Whether the solver found a model, found none, or gave up.
    pub has_model: Option<bool>,
    pub cost: u64,
    pub budget: u64,
}

/// How a statement was divided into cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Induction {
    None,
    Structural(Vec<usize>),
    /// On a list, from its last item.
    FromLast(usize),
    /// With the function's code hash.
    Recursion(String),
    Measure,
}

/// What a fact is an instance of.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Ground<T = Expr> {
    Case,
    Hypothesis,
    /// The definition of the function of this call, or the value of this closed term.
    Definition(T),
    Lemma(T),
    Guess(T),
}

impl Induction {
    /// `split` is the term that the induction takes apart.
    pub fn of(order: Option<&Order>, split: Option<&Expr>) -> Self {
        match order {
            None => Self::None,
            Some(Order::Structural(positions)) => Self::Structural(positions.clone()),
            Some(Order::Recursion(fun, _)) => match fun.kind() {
                FunKind::Stored(code, _) => Self::Recursion(code.to_string()),
                _ => Self::Measure,
            },
            // No other measure comes with a split of a rearranged list.
            Some(Order::Measure(_)) => match split.map(|split| (split.op(), split.args())) {
                Some((Op::Call(_), [list])) => {
                    var_index(list).map_or(Self::Measure, Self::FromLast)
                }
                _ => Self::Measure,
            },
        }
    }
}

impl Ground {
    /// `lemma` gives the ground of the lemma at a position.
    pub fn of(Instance { source, args }: &Instance, lemma: impl FnOnce(usize) -> Self) -> Self {
        match *source {
            Source::Lemma(at) => lemma(at),
            Source::Hypothesis => Self::Hypothesis,
            Source::Equation(fun) | Source::Fact(fun) => Self::Definition(fun.call(args.clone())),
            Source::Evaluation => args.first().cloned().map_or(Self::Case, Self::Definition),
            Source::Always => Self::Case,
        }
    }
}

impl Tried {
    pub fn goal(&self) -> Goal {
        let arithmetic = if self.is_exact { Arithmetic::Exact } else { Arithmetic::Opaque };
        Goal {
            facts: self.facts.iter().map(|(fact, _)| fact.clone()).collect(),
            conclusion: self.conclusion.clone(),
            arithmetic,
        }
    }
}

impl<T> From<Cause> for Report<T> {
    fn from(cause: Cause) -> Self {
        let (inputs, stuck, tried, goals, sufficient, proven, tests, depth) = Default::default();
        Self { cause, inputs, stuck, tried, goals, sufficient, proven, tests, depth }
    }
}

type Change<'a, T, U> = dyn FnMut(&T) -> Option<U> + 'a;

fn each<T, U>(terms: &[T], change: &mut Change<T, U>) -> Option<Vec<U>> {
    terms.iter().map(change).collect()
}

impl<T> Report<T> {
    /// Visits the terms in one fixed order, as the reader and the writer of a table need.
    fn map<U>(&self, change: &mut Change<T, U>) -> Option<Report<U>> {
        Some(Report {
            cause: self.cause.clone(),
            inputs: each(&self.inputs, change)?,
            stuck: match &self.stuck {
                Some(Stuck { instance, know, need }) => Some(Stuck {
                    instance: each(instance, change)?,
                    know: each(know, change)?,
                    need: change(need)?,
                }),
                None => None,
            },
            tried: self.tried.iter().map(|tried| tried.map(change)).collect::<Option<_>>()?,
            goals: self.goals.iter().map(|goal| goal.map(change)).collect::<Option<_>>()?,
            sufficient: self
                .sufficient
                .iter()
                .map(|set| each(set, change))
                .collect::<Option<_>>()?,
            proven: each(&self.proven, change)?,
            tests: self.tests,
            depth: self.depth,
        })
    }
}

impl<T> Pursuit<T> {
    fn map<U>(&self, change: &mut Change<T, U>) -> Option<Pursuit<U>> {
        let formula = change(&self.formula)?;
        let step = |Taken { induction, needs, open }: &Taken<T>| {
            let open = match open {
                Some(case) => Some(case.map(change)?),
                None => None,
            };
            Some(Taken { induction: induction.clone(), needs: needs.clone(), open })
        };
        let steps = self.steps.iter().map(step).collect::<Option<_>>()?;
        Some(Pursuit { formula, is_proven: self.is_proven, steps })
    }
}

impl<T> OpenCase<T> {
    fn map<U>(&self, change: &mut Change<T, U>) -> Option<OpenCase<U>> {
        let assumed = |Assumed { guard, args, fixed }: &Assumed<T>| {
            Some(Assumed { guard: change(guard)?, args: each(args, change)?, fixed: fixed.clone() })
        };
        Some(OpenCase {
            hypotheses: self.hypotheses.iter().map(assumed).collect::<Option<_>>()?,
            instance: each(&self.instance, change)?,
            assumptions: each(&self.assumptions, change)?,
            subject: each(self.subject.as_slice(), change)?.pop(),
            is_spent: self.is_spent,
        })
    }
}

impl<T> Tried<T> {
    fn map<U>(&self, change: &mut Change<T, U>) -> Option<Tried<U>> {
        let fact = |(fact, ground): &(T, Ground<T>)| {
            let ground = match ground {
                Ground::Case => Ground::Case,
                Ground::Hypothesis => Ground::Hypothesis,
                Ground::Definition(call) => Ground::Definition(change(call)?),
                Ground::Lemma(formula) => Ground::Lemma(change(formula)?),
                Ground::Guess(formula) => Ground::Guess(change(formula)?),
            };
            Some((change(fact)?, ground))
        };
        Some(Tried {
            facts: self.facts.iter().map(fact).collect::<Option<_>>()?,
            subject: change(&self.subject)?,
            induction: self.induction.clone(),
            instance: each(&self.instance, change)?,
            conclusion: change(&self.conclusion)?,
            is_exact: self.is_exact,
            has_model: self.has_model,
            cost: self.cost,
            budget: self.budget,
        })
    }
}

impl Report {
    /// With the property's open cases from an `earlier` search, where this one tried other ways.
    pub fn after(&self, earlier: &Self) -> Self {
        let mut report = self.clone();
        if report.cause != Cause::Stuck || report.stuck.is_some() {
            return report;
        }
        report.stuck.clone_from(&earlier.stuck);
        if let Some((own, old)) = report.goals.first_mut().zip(earlier.goals.first()) {
            let open = old.steps.iter().filter(|step| step.open.is_some());
            own.steps.splice(..0, open.map(|step| Taken { needs: Vec::new(), ..step.clone() }));
        }
        report
    }

    pub fn to_value(&self, inventions: &Inventions) -> serde_json::Value {
        let mut writer = Writer::new(inventions);
        let texts = self.map(&mut |term| Some(writer.terms(std::slice::from_ref(term))));
        serde_json::json!([texts, writer.finish()])
    }

    pub fn from_value(world: World, value: serde_json::Value) -> Option<Self> {
        let (texts, table): (Report<String>, Table) = serde_json::from_value(value).ok()?;
        let mut reader = Reader::new(world, &table)?;
        texts.map(&mut |text| reader.term(text))
    }
}
