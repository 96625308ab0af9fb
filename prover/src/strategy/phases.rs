//! Generalises a claim about a machine in one phase to one about every phase in which it holds.
//!
//! No hypothesis about `(scan (Between) (Nil) text)` speaks of `(scan (Quoted) word rest)`. So the
//! phase becomes a variable, as do the constants beside it, and tests pick the phases and the calls.

use std::rc::Rc;

use oath_kernel::logic::{Expr, Op, Sort};
use oath_lemmas::terms::{
    callee, changes, claim_at, claim_of, implication, replaced, without_safety,
};
use oath_lemmas::tuning::TUNING;

use super::{Closing, Context, Scheme, Statement, Step, Strategy};

const MOST_CALLS: usize = 3;
const MOST_PHASES: usize = 12;

pub struct Phases;

impl Strategy for Phases {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        let Some(machine) = Machine::in_formula(&goal.plain) else { return Vec::new() };
        let mut choices: Vec<u32> = (1..1 << machine.calls.len()).collect();
        choices.sort_by_key(|choice| choice.count_zeros());
        let general = |choice| machine.generalised(goal, choice, context);
        let Some(formula) = choices.into_iter().find_map(general) else { return Vec::new() };
        let constants = machine.places.iter().map(|at| machine.calls[0].args()[*at].clone());
        let values = [Expr::vars(0, goal.claim.variables()), constants.collect()].concat();
        let mut scheme = Scheme::whole(goal.claim);
        scheme.branches[0].given.push(claim_at(&formula, &values));
        vec![Step::new("phases", 1, &Rc::new(scheme), Closing::Guesses)]
    }
}

/// The calls of one recursion that start from the same constants.
struct Machine<'a> {
    calls: Vec<&'a Expr>,
    /// Where the constants are. The first is the phase.
    places: Vec<usize>,
}

impl<'a> Machine<'a> {
    fn in_formula(formula: &'a Expr) -> Option<Self> {
        let terms = Vec::from_iter(formula.subterms().into_iter().filter(|it| it.scope() > 0));
        let (first, places) = terms.iter().find_map(|call| Some((*call, starts(call)?)))?;
        let is_alike = |call: &&Expr| {
            call.op() == first.op() && places.iter().all(|at| call.args()[*at] == first.args()[*at])
        };
        let calls = terms.into_iter().filter(is_alike).take(MOST_CALLS).collect();
        (without_safety(formula) == *formula).then_some(Self { calls, places })
    }

    /// The goal with variables in the calls whose bits are set in `choice`, if it holds in most phases.
    fn generalised(&self, goal: &Statement, choice: u32, context: &mut Context) -> Option<Expr> {
        let (fresh, own) = (goal.claim.variables().len(), &self.calls[0].args()[self.places[0]]);
        let mut general = goal.plain.clone();
        // An outer call comes after those inside it, and is no longer found once they have changed.
        for (_, call) in self.calls.iter().enumerate().rev().filter(|(at, _)| choice >> at & 1 == 1)
        {
            let mut args = call.args().to_vec();
            for (index, at) in self.places.iter().enumerate() {
                args[*at] = Expr::var(fresh + index, args[*at].sort());
            }
            general = replaced(&general, call, &call.with_args(args));
        }
        let phase = Expr::var(fresh, own.sort());
        let mut holds_in = |value: &Expr| {
            let claim = claim_of(&replaced(&general, &phase, value));
            context.tester.passes(&claim, TUNING.few_tests) && context.tester.survives(&claim)
        };
        holds_in(own).then_some(())?;
        let all = phases(own.sort());
        let failing = all.iter().filter(|value| *value != own && !holds_in(value));
        let premises: Vec<Expr> = failing.map(|value| phase.equals(value).negated()).collect();
        // A claim that fails in half of the phases owes too much to its own.
        (2 * premises.len() < all.len()).then(|| implication(&premises, &general))
    }
}

/// Where `call` passes constants that its recursion changes, if one of them is a phase.
fn starts(call: &Expr) -> Option<Vec<usize>> {
    let fun = callee(call).filter(|fun| fun.definition().recursive)?;
    let is_start = |at: &usize| {
        call.args()[*at].scope() == 0 && changes(fun, *at) && !fun.definition().descent.contains(at)
    };
    let mut places: Vec<usize> = (0..call.args().len()).filter(is_start).collect();
    let phase = places.iter().position(|at| phases(fun.params()[*at]).len() > 1)?;
    places.swap(0, phase);
    Some(places)
}

/// Every value of `sort`, if its constructors are few and hold nothing.
fn phases(sort: Sort) -> Vec<Expr> {
    let ctors = sort.ctors();
    if sort == Sort::bool() {
        vec![Expr::bool(false), Expr::bool(true)]
    } else if ctors.len() <= MOST_PHASES && ctors.iter().all(Vec::is_empty) {
        (0..ctors.len()).map(|ctor| Expr::new(Op::Ctor(sort, ctor), Vec::new())).collect()
    } else {
        Vec::new()
    }
}
