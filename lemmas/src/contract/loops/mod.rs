//! Finds what a loop keeps true, so that a claim about its first state becomes one about any.
//!
//! The loop is walked from its real start. Of the facts that hold at every step, the fewest are kept
//! that imply the claim and, from any state that they allow, each other after one more step.

mod facts;
mod walk;

use oath_kernel::lang::Prim;
use oath_kernel::logic::Expr;

use super::bits::{Bits, ROWS};
use crate::conjecture::Explorer;
use crate::invent::Inventions;
use crate::terms::{distinct, implication, is_nonlinear, operands, var_index};
use crate::testing::{Hunt, Machine, Rng, Tester, Val};
use crate::tuning::TUNING;
use walk::Loop;

const MOST_FACTS: usize = 80;
const MOST_REVISIONS: usize = 6;
/// Room among the states for those that each revision finds.
const SPARE_ROWS: usize = 40;

/// A claim about any state of a loop.
#[derive(Clone)]
pub struct Looped {
    /// The claim.
    pub general: Expr,
    /// The loop's call in it.
    pub call: Expr,
    /// The values of its variables at the loop's start.
    pub values: Vec<Expr>,
}

/// A candidate for the invariant, and the states where it holds and where a step breaks it.
struct Column {
    fact: Expr,
    holds: Bits,
    breaks: Bits,
}

impl Explorer {
    /// `formula`, whose variables are `own`, for any state of one of its loops that an invariant allows.
    pub fn looped(
        &mut self,
        formula: &Expr,
        own: &[Expr],
        inventions: &Inventions,
    ) -> Option<Looped> {
        if !self.loops.contains_key(formula) {
            let found =
                Loop::all(formula, own).iter().find_map(|it| self.generalised(it, inventions));
            found.iter().for_each(|it| self.learn_words(&it.general));
            self.loops.insert(formula.clone(), found);
        }
        self.loops[formula].clone()
    }

    fn generalised(&mut self, it: &Loop, inventions: &Inventions) -> Option<Looped> {
        let walks = it.walks(&mut self.tester)?;
        let terms = self.loop_terms(it, inventions);
        let claims = it.claims(&terms, &walks.first, &mut self.tester.machine, inventions);
        let claim = claims
            .into_iter()
            .find(|claim| holds_on(&mut self.tester.machine, claim, &walks.all))?;
        let mut facts = self.loop_facts(it, &claim, &terms, inventions);
        facts.sort_by_key(|(_, weight)| *weight);
        let facts = distinct(facts.into_iter().map(|(fact, _)| fact)).into_iter();
        let tester = &mut self.tester;
        let facts: Vec<Expr> = facts
            .filter(|fact| holds_on(&mut tester.machine, fact, &walks.all))
            .take(MOST_FACTS)
            .collect();
        let mut states = strays(tester, it, &facts, walks.all);
        let mut columns: Vec<Column> = facts
            .into_iter()
            .map(|fact| Column { fact, holds: Bits::default(), breaks: Bits::default() })
            .collect();
        let (mut denied, mut measured) = (Bits::default(), 0);
        for _ in 0..MOST_REVISIONS {
            denied = denied.or(measure(
                &mut tester.machine,
                it,
                &claim,
                &mut columns,
                &states,
                measured,
            ));
            measured = states.len();
            let invariant =
                fewest(&columns, denied, claim.subterms().into_iter().any(is_nonlinear))?;
            let premises: Vec<Expr> = invariant.iter().map(|it| it.fact.clone()).collect();
            let owed =
                implication(&premises, &claim.and(&it.after_step(&Expr::all(premises.clone()))));
            let mut hunt = Hunt::new(tester, &it.sorts(), &owed);
            within(&invariant, states.len())
                .spread(SPARE_ROWS)
                .for_each(|row| _ = hunt.offer(tester, &states[row]));
            match hunt.breed(tester, TUNING.many_tests) {
                Some(state) => states.push(state),
                None => {
                    return Some(Looped {
                        general: implication(&premises, &claim),
                        call: it.call.clone(),
                        values: it.values.clone(),
                    });
                }
            }
        }
        None
    }
}

fn holds_on(machine: &mut Machine, formula: &Expr, rows: &[Vec<Val>]) -> bool {
    let program = machine.compile(formula);
    rows.iter().all(|row| machine.run(&program, row) == Val::TRUE)
}

/// The `reached` states, and others that the loop never gets to.
fn strays(tester: &mut Tester, it: &Loop, facts: &[Expr], reached: Vec<Vec<Val>>) -> Vec<Vec<Val>> {
    let (sorts, mut rng, count, mut states) = (it.sorts(), Rng::new(7), reached.len(), reached);
    let defined = |fact| {
        let (variable, value) = operands(fact, Prim::Eq)?;
        Some((var_index(variable)?, tester.machine.compile(value)))
    };
    let equations: Vec<_> = facts.iter().filter_map(defined).collect();
    while states.len() < ROWS - SPARE_ROWS {
        let mut state = match rng.below(4) {
            0 => tester.draw(&mut rng, &sorts, 3),
            _ => {
                let parent = states[rng.below(count)].clone();
                tester.mutated(&mut rng, &sorts, &it.changed, &parent)
            }
        };
        // A state seldom meets an equation by chance, and then says nothing about the other facts.
        if rng.below(3) > 0 {
            for (at, value) in &equations {
                let value = tester.machine.run(value, &state);
                state[*at] = if value == Val::UNDEFINED { state[*at] } else { value };
            }
        }
        states.push(state);
    }
    states
}

/// Fills `columns` for the states from `first` on, and returns those on which `claim` is false.
fn measure(
    machine: &mut Machine,
    it: &Loop,
    claim: &Expr,
    columns: &mut [Column],
    states: &[Vec<Val>],
    first: usize,
) -> Bits {
    let stepper = it.stepper(machine);
    let next: Vec<_> = states[first..].iter().map(|state| stepper.next(machine, state)).collect();
    let rows = |test: &mut dyn FnMut(usize) -> bool| {
        let passed: Vec<bool> = (0..states.len()).map(|row| row >= first && test(row)).collect();
        Bits::of(passed.len(), |row| passed[row])
    };
    for column in columns {
        let program = machine.compile(&column.fact);
        let mut holds = |state: &Vec<Val>| machine.run(&program, state) == Val::TRUE;
        let new = rows(&mut |row| holds(&states[row]));
        column.holds = column.holds.or(new);
        column.breaks = column
            .breaks
            .or(rows(&mut |row| new.has(row) && !next[row - first].iter().all(&mut holds)));
    }
    let program = machine.compile(claim);
    rows(&mut |row| machine.run(&program, &states[row]) == Val::FALSE)
}

/// The states that all of `columns` allow.
fn within(columns: &[&Column], count: usize) -> Bits {
    columns.iter().fold(Bits::of(count, |_| true), |rows, it| rows.and(it.holds))
}

/// The most of `columns` that no step breaks, if those leave out every `denied` state.
fn inductive(mut columns: Vec<&Column>, denied: Bits) -> Option<Vec<&Column>> {
    loop {
        let (allowed, count) = (within(&columns, ROWS), columns.len());
        columns.retain(|it| it.breaks.and(allowed).is_empty());
        if columns.len() == count {
            return allowed.and(denied).is_empty().then_some(columns);
        }
    }
}

/// An inductive set that can spare none of its facts. The later of `columns` go first.
fn fewest(columns: &[Column], denied: Bits, keeps_orders: bool) -> Option<Vec<&Column>> {
    let mut kept = inductive(columns.iter().collect(), denied)?;
    // How two counts compare is easy to keep, and may spare the solver a product.
    let is_order = |fact: &Expr| {
        let mut sides = [Prim::Le, Prim::Lt].into_iter().filter_map(|prim| operands(fact, prim));
        sides.any(|(low, high)| {
            var_index(high).is_some() && (var_index(low).is_some() || *low == Expr::int(0))
        })
    };
    for spared in columns.iter().rev().filter(|it| !(keeps_orders && is_order(&it.fact))) {
        let others = kept.iter().copied().filter(|it| it.fact != spared.fact).collect();
        kept = inductive(others, denied).unwrap_or(kept);
    }
    Some(kept)
        .filter(|kept| kept.iter().filter(|it| !is_order(&it.fact)).count() <= TUNING.most_premises)
}
