//! Generalises a claim about a machine in one phase to one about every phase.
//!
//! No hypothesis about `(scan (Between) (Nil) text)` speaks of `(scan (Quoted) word rest)`. So the
//! phase becomes a variable, as do the constants beside it, and tests pick the calls that share it.

use oath_kernel::logic::{Expr, Sort};
use oath_lemmas::terms::{distinct, replaced, starts, without_safety};

use super::{Context, Statement, Step, Strategy};

const MOST_CALLS: usize = 4;

pub struct Phases;

impl Strategy for Phases {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        let Some(machine) = Machine::in_formula(&goal.plain) else { return Vec::new() };
        let mut choices: Vec<u32> = (1..1 << machine.calls.len()).collect();
        choices.sort_by_key(|choice| choice.count_zeros());
        let mut variants =
            choices.into_iter().filter_map(|choice| machine.generalised(goal, choice));
        let Some(formula) = variants.find(|it| context.explorer.tester.holds(it)) else {
            return Vec::new();
        };
        vec![Step::from_general("phases", goal, &formula, machine.constants)]
    }
}

/// The calls that start in one phase.
struct Machine<'a> {
    /// Each with the places of its constants.
    calls: Vec<(&'a Expr, Vec<usize>)>,
    /// Those constants, each once. The first is the phase.
    constants: Vec<Expr>,
}

impl<'a> Machine<'a> {
    fn in_formula(formula: &'a Expr) -> Option<Self> {
        let terms = formula.subterms().into_iter().filter(|it| it.scope() > 0);
        let mut calls = Vec::from_iter(terms.filter_map(|call| Some((call, phase_first(call)?))));
        let phase = calls.first().map(|(call, places)| &call.args()[places[0]])?;
        calls.retain(|(call, places)| call.args()[places[0]] == *phase);
        calls.truncate(MOST_CALLS);
        let constants =
            calls.iter().flat_map(|(call, places)| places.iter().map(|at| &call.args()[*at]));
        let constants = distinct(constants.cloned());
        (without_safety(formula) == *formula).then_some(Self { calls, constants })
    }

    /// The goal with variables in the calls whose bits are set in `choice`.
    fn generalised(&self, goal: &Statement, choice: u32) -> Option<Expr> {
        let (fresh, mut general) = (goal.claim.variables().len(), goal.plain.clone());
        // An outer call comes after those inside it, and is no longer found once they have changed.
        let chosen = self.calls.iter().enumerate().rev().filter(|(at, _)| choice >> at & 1 == 1);
        for (_, (call, places)) in chosen {
            let mut args = call.args().to_vec();
            for at in places {
                let index = self.constants.iter().position(|constant| *constant == args[*at])?;
                args[*at] = Expr::var(fresh + index, args[*at].sort());
            }
            general = replaced(&general, call, &call.with_args(args));
        }
        Some(general)
    }
}

/// Where `call` passes constants that its recursion changes, if one of them is a phase.
fn phase_first(call: &Expr) -> Option<Vec<usize>> {
    let mut places = starts(call);
    let phase = places.iter().position(|at| is_phase(call.args()[*at].sort()))?;
    places.swap(0, phase);
    Some(places)
}

/// Whether `sort` is a choice among constants.
fn is_phase(sort: Sort) -> bool {
    sort == Sort::bool() || (sort.ctors().len() > 1 && sort.ctors().iter().all(Vec::is_empty))
}
