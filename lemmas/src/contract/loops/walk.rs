//! A claim's loop with variables for its state, and the states that it goes through.

use oath_kernel::logic::{Expr, Op, SelfCall, Sort, original};

use crate::run::Run;
use crate::terms::{
    callee, contains, distinct, horn, is_recursive, replaced, state_places, var_index,
    without_wrappers,
};
use crate::testing::{Machine, Program, Rng, Tester, Val};

const MOST_LOOPS: usize = 2;
const DEEPEST: usize = 3;
const MOST_MOVES: usize = 24;
const WALKS: usize = 120;
const LONGEST_WALK: usize = 10;
const MOST_STATES: usize = 160;
const FEWEST_STATES: usize = 12;

/// A claim in which a recursive call has a variable for each argument that its recursion changes.
pub struct Loop {
    /// That call.
    pub call: Expr,
    pub conditions: Vec<Expr>,
    pub conclusion: Expr,
    /// For each variable, its value at the start, over the variables of the claim as it was.
    pub values: Vec<Expr>,
    /// The variables that a step may change.
    pub changed: Vec<usize>,
    /// What the claim as it was assumed, and the sorts of its variables.
    given: (Expr, Vec<Sort>),
    moves: Vec<Move>,
}

/// One way to take a step: when it is taken, and each variable's next value.
#[derive(Clone)]
struct Move {
    path: Expr,
    next: Vec<Expr>,
}

/// The states that real runs are in at first, and at any step.
pub struct Walks {
    pub first: Vec<Vec<Val>>,
    pub all: Vec<Vec<Val>>,
}

/// The moves, compiled.
pub struct Stepper(Vec<(Program, Vec<Program>)>);

impl Loop {
    /// The loops of `formula` that start from something other than variables, the innermost first.
    pub fn all(formula: &Expr, own: &[Expr]) -> Vec<Self> {
        let formula = without_wrappers(formula);
        let mut calls: Vec<Expr> = horn(&formula).1.subterms().into_iter().cloned().collect();
        calls.retain(|call| is_steppable(call) && is_loop(call));
        // One step of a pipeline's first stage says little about its last.
        let later = |call: &Expr| {
            let outer = formula.subterms().into_iter().filter(|outer| contains(outer, call));
            outer
                .filter(|outer| callee(outer).is_some_and(|fun| fun.definition().recursive))
                .count()
        };
        calls.retain(|call| later(call) <= DEEPEST);
        calls.sort_by_key(Expr::size);
        calls.iter().filter_map(|call| Self::new(&formula, own, call)).take(MOST_LOOPS).collect()
    }

    fn new(formula: &Expr, own: &[Expr], call: &Expr) -> Option<Self> {
        let given = (Expr::all(horn(formula).0), own.iter().map(Expr::sort).collect());
        let (mut formula, mut call, mut values) = (formula.clone(), call.clone(), own.to_vec());
        // The code has taken the first item off already.
        if let Some((whole, ctor)) = descent(&call).first().and_then(|arg| taken_from(arg)) {
            let fields = Expr::vars(values.len(), &whole.sort().ctors()[ctor]);
            let built = Expr::new(Op::Ctor(whole.sort(), ctor), fields);
            values.extend(whole.fields(ctor));
            [formula, call] = [formula, call].map(|it| replaced(&it, &whole, &built));
        }
        let is_in_step = |other: &&Expr| {
            **other == call
                || is_steppable(other)
                    && descent(other).first().is_some_and(|it| descent(&call).contains(it))
        };
        let mut calls = Vec::new();
        for other in formula.clone().subterms().into_iter().filter(is_in_step) {
            let mut args = other.args().to_vec();
            for at in frozen(other) {
                let start = std::mem::replace(
                    &mut args[at],
                    Expr::var(values.len(), other.args()[at].sort()),
                );
                values.push(start.substitute(&values));
            }
            calls.push((other.clone(), other.with_args(args)));
        }
        let general =
            |term: &Expr| calls.iter().find(|(old, _)| old == term).map(|(_, new)| new.clone());
        let (call, formula) = (general(&call)?, formula.replace(&mut |term| general(term)));
        let (conditions, conclusion) = horn(&formula);
        let variables = Expr::vars(0, &values.iter().map(Expr::sort).collect::<Vec<_>>());
        let mut moves = vec![Move { path: Expr::bool(true), next: variables.clone() }];
        // A call with no state, such as a measure of the input, adds nothing to a step.
        for (_, new) in calls.iter().filter(|(_, new)| !state_places(new).is_empty()) {
            moves = moves.iter().flat_map(|known| known.with_steps_of(new)).collect();
            (1..=MOST_MOVES).contains(&moves.len()).then_some(())?;
        }
        let is_changed = |at: &usize| moves.iter().any(|it| it.next[*at] != variables[*at]);
        let changed = (0..variables.len()).filter(is_changed).collect();
        let conclusion = where_made(&conclusion, &call);
        Some(Self { call, conditions, conclusion, values, changed, given, moves })
    }

    pub fn sorts(&self) -> Vec<Sort> {
        self.values.iter().map(Expr::sort).collect()
    }

    /// That `formula` holds after whichever step is taken.
    pub fn after_step(&self, formula: &Expr) -> Expr {
        Expr::all(self.moves.iter().map(|it| it.path.implies(&formula.substitute(&it.next))))
    }

    pub fn stepper(&self, machine: &mut Machine) -> Stepper {
        let compiled = |it: &Move| {
            (machine.compile(&it.path), it.next.iter().map(|next| machine.compile(next)).collect())
        };
        Stepper(self.moves.iter().map(compiled).collect())
    }

    /// Walks from inputs that meet the claim's premises, unless too few of those take any steps.
    pub fn walks(&self, tester: &mut Tester) -> Option<Walks> {
        let (premise, sorts) = &self.given;
        let (premise, stepper) =
            (tester.machine.compile(premise), self.stepper(&mut tester.machine));
        let values: Vec<Program> =
            self.values.iter().map(|it| tester.machine.compile(it)).collect();
        let (mut rng, mut first, mut later) = (Rng::new(6), Vec::new(), Vec::new());
        for round in 0..8 * WALKS {
            let (input, machine) =
                (tester.draw(&mut rng, sorts, 2 + round % 8), &mut tester.machine);
            let mut state: Vec<Val> =
                values.iter().map(|value| machine.run(value, &input)).collect();
            if state.contains(&Val::UNDEFINED) || machine.run(&premise, &input) != Val::TRUE {
                continue;
            }
            first.push(state.clone());
            for _ in 0..LONGEST_WALK {
                let next = stepper.next(machine, &state);
                let Some(next) = next.get(rng.below(next.len().max(1))) else { break };
                state.clone_from(next);
                later.push(next.clone());
            }
            if first.len() >= WALKS && later.len() >= 2 * MOST_STATES {
                break;
            }
        }
        let some = |states: Vec<Vec<Val>>, most: usize| -> Vec<Vec<Val>> {
            let states = distinct(states);
            let gap = states.len().div_ceil(most).max(1);
            states.into_iter().step_by(gap).collect()
        };
        let (first, later) = (some(first, MOST_STATES / 4), some(later, MOST_STATES));
        (later.len() >= FEWEST_STATES).then(|| Walks { all: [&later[..], &first].concat(), first })
    }
}

impl Move {
    /// This move together with each that `call` can make.
    fn with_steps_of(&self, call: &Expr) -> Vec<Self> {
        let inner = callee(call).map_or(&[][..], |fun| &fun.definition().calls);
        let step = |inner: &SelfCall| {
            let path = inner
                .path
                .iter()
                .rev()
                .fold(Expr::bool(true), |rest, test| test.ite(&rest, &Expr::bool(false)));
            let mut next = self.next.clone();
            for (arg, value) in call.args().iter().zip(&inner.args) {
                if let Some(at) = var_index(arg).filter(|at| next[*at] == *arg) {
                    next[at] = original(value, &inner.path).substitute(call.args());
                }
            }
            Self { path: self.path.ite(&path.substitute(call.args()), &Expr::bool(false)), next }
        };
        inner.iter().filter(|inner| !inner.in_lambda).map(step).collect()
    }
}

impl Stepper {
    /// The states that one step leads to.
    pub fn next(&self, machine: &mut Machine, state: &[Val]) -> Vec<Vec<Val>> {
        let step = |(path, values): &(Program, Vec<Program>)| {
            (machine.run(path, state) == Val::TRUE).then_some(())?;
            let next: Vec<Val> = values.iter().map(|value| machine.run(value, state)).collect();
            Some(next).filter(|next| !next.contains(&Val::UNDEFINED))
        };
        self.0.iter().filter_map(step).collect()
    }
}

/// The arguments that `call` takes apart.
pub fn descent(call: &Expr) -> Vec<&Expr> {
    callee(call)
        .iter()
        .flat_map(|fun| &fun.definition().descent)
        .map(|at| &call.args()[*at])
        .collect()
}

/// The variable that `arg` is a field of, and that field's constructor.
fn taken_from(arg: &Expr) -> Option<(Expr, usize)> {
    let (&Op::Sel(ctor, _), [whole]) = (arg.op(), arg.args()) else { return None };
    var_index(whole).map(|_| (whole.clone(), ctor))
}

/// Whether `call` recurs on what the claim is given, rather than on another call's result.
fn is_steppable(call: &Expr) -> bool {
    let is_given = |arg: &&Expr| var_index(arg).is_some() || taken_from(arg).is_some();
    call.scope() > 0
        && callee(call).is_some_and(|fun| !fun.definition().calls.is_empty())
        && descent(call).iter().all(is_given)
}

/// Whether `call` starts from something that is written out. A state machine has invariants of its own.
fn is_loop(call: &Expr) -> bool {
    let is_written = |at: &usize| {
        let start = &call.args()[*at];
        start.sort().ctors().is_empty()
            || callee(start).is_none_or(|fun| !fun.definition().recursive)
    };
    let is_machine = Run::of(call).is_some_and(|run| {
        run.is_from_constant()
            && call.args()[run.events]
                .sort()
                .parts()
                .iter()
                .any(|item| item.ctors().len() > 1 && !is_recursive(*item))
    });
    !frozen(call).is_empty() && frozen(call).iter().all(is_written) && !is_machine
}

/// The places of the state of `call` that hold something other than a variable.
pub fn frozen(call: &Expr) -> Vec<usize> {
    state_places(call).into_iter().filter(|at| var_index(&call.args()[*at]).is_none()).collect()
}

/// `formula` on the branches that make `call`.
fn where_made(formula: &Expr, call: &Expr) -> Expr {
    formula.replace(&mut |term| {
        let (Op::Ite, [test, yes, no]) = (term.op(), term.args()) else { return None };
        match [test, yes, no].map(|part| contains(part, call)) {
            [false, true, false] => Some(where_made(yes, call)),
            [false, false, true] => Some(where_made(no, call)),
            _ => None,
        }
    })
}
