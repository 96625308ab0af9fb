//! Breeds inputs towards making a formula false.
//!
//! Random inputs seldom meet a premise, or reach the far states of a protocol. So one input is kept
//! for each kind of behaviour seen, the one that comes closest, and new inputs are changes to those.

use oath_kernel::logic::{Expr, Sort};
use rustc_hash::FxHashMap;

use super::distance::Distance;
use super::{Machine, Program, Rng, Tester, Val};
use crate::terms::{callee, horn, inlined, var_index, variables};

const REVISITS: usize = 32;
const MOST_STRETCHED: usize = 6;
const MOST_WATCHED: usize = 3;

/// A search for a counterexample that can be paused. It belongs to one tester.
pub struct Hunt {
    sorts: Vec<Sort>,
    /// The variables that the formula uses.
    used: Vec<usize>,
    formula: Program,
    premise: Program,
    distance: Distance,
    /// The calls whose results tell kinds of behaviour apart.
    watched: Vec<Program>,
    kept: Vec<Kept>,
    kinds: FxHashMap<u64, usize>,
    closest: usize,
    rng: Rng,
    /// The most constructors and numbers in one input.
    pub largest: usize,
    /// How many inputs have been tried, and how many of them met the premises.
    pub tests: u64,
    /// See [`Self::tests`].
    pub support: u64,
}

struct Kept {
    row: Vec<Val>,
    distance: u32,
    meets_premise: bool,
}

impl Hunt {
    /// A hunt against `formula`, whose variables have these sorts.
    pub fn new(tester: &mut Tester, sorts: &[Sort], formula: &Expr) -> Self {
        let plain = inlined(formula);
        let builds = |term: &&Expr| {
            callee(term).is_some_and(|fun| fun.definition().recursive)
                && !term.sort().ctors().is_empty()
        };
        let watched = plain.subterms().into_iter().filter(builds).take(MOST_WATCHED);
        let machine = &mut tester.machine;
        Self {
            sorts: sorts.to_vec(),
            used: variables(formula).iter().filter_map(var_index).collect(),
            watched: watched.map(|term| machine.compile(term)).collect(),
            formula: machine.compile(formula),
            premise: machine.compile(&premise(formula)),
            distance: Distance::new(machine, formula, false),
            kept: Vec::new(),
            kinds: FxHashMap::default(),
            closest: 0,
            rng: Rng::new(0),
            largest: 80,
            tests: 0,
            support: 0,
        }
    }

    /// Tries `row`, and says whether the formula is false on it.
    pub fn offer(&mut self, tester: &mut Tester, row: &[Val]) -> bool {
        let machine = &mut tester.machine;
        let coverage = machine.coverage;
        self.tests += 1;
        match machine.run(&self.formula, row) {
            Val::FALSE => return true,
            Val::UNDEFINED => return false,
            _ => {}
        }
        let meets_premise = machine.run(&self.premise, row) == Val::TRUE;
        self.support += u64::from(meets_premise);
        let size: usize =
            self.used.iter().map(|at| size(machine, row[*at], &mut { self.largest + 1 })).sum();
        machine.work += 4 + size as u64 / 2;
        if size > self.largest {
            return false;
        }
        let mut kind = u64::from((size + 1).pow(2).ilog2()) * 2 + u64::from(meets_premise);
        if meets_premise {
            for program in &self.watched {
                let value = machine.run(program, row);
                kind = outline(machine, value, 3, &mut None, kind);
            }
        }
        if machine.coverage > coverage {
            kind = Rng::new(machine.coverage).draw();
        }
        let new = Kept {
            row: row.to_vec(),
            distance: self.distance.measure(machine, row),
            meets_premise,
        };
        let at = *self.kinds.entry(kind).or_insert(self.kept.len());
        if self.kept.get(self.closest).is_none_or(|closest| new.distance < closest.distance) {
            self.closest = at;
        }
        match self.kept.get_mut(at) {
            Some(old) if new.distance <= old.distance => *old = new,
            Some(_) => {}
            None => self.kept.push(new),
        }
        false
    }

    /// Tries `steps` changes to what has been kept, and returns the first that is a counterexample.
    pub fn breed(&mut self, tester: &mut Tester, steps: usize) -> Option<Vec<Val>> {
        if self.kept.is_empty() || self.used.is_empty() {
            return None;
        }
        for _ in 0..steps {
            let [a, b] = [(); 2].map(|()| self.rng.below(self.kept.len()));
            let parent = match self.rng.below(4) {
                0 => self.closest,
                // The later kinds are the rarer ones.
                1 => a.max(b),
                _ if self.kept[a].distance <= self.kept[b].distance => a,
                _ => b,
            };
            let mut row = self.kept[parent].row.clone();
            for _ in 0..[1, 1, 2, 3][self.rng.below(4)] {
                row = tester.mutated(&mut self.rng, &self.sorts, &self.used, &row);
            }
            if self.offer(tester, &row) {
                return Some(row);
            }
        }
        None
    }

    /// Tries what breeding seldom reaches: earlier counterexamples, and far larger numbers.
    pub fn probe(&mut self, tester: &mut Tester) -> Option<Vec<Val>> {
        self.revisit(tester).or_else(|| self.stretch(tester))
    }

    fn revisit(&mut self, tester: &mut Tester) -> Option<Vec<Val>> {
        let mut row = self.kept.first().filter(|_| !tester.lessons.is_empty())?.row.clone();
        for _ in 0..REVISITS {
            for at in &self.used {
                if let Some(values) = tester.lessons.get(&self.sorts[*at]) {
                    row[*at] = values[self.rng.below(values.len())];
                }
            }
            if self.offer(tester, &row) {
                return Some(row);
            }
        }
        None
    }

    fn stretch(&mut self, tester: &mut Tester) -> Option<Vec<Val>> {
        let numbers: Vec<usize> =
            self.used.iter().copied().filter(|at| self.sorts[*at] == Sort::int()).collect();
        let examples: Vec<Vec<Val>> = self.examples().take(MOST_STRETCHED).cloned().collect();
        for (rank, example) in examples.iter().enumerate() {
            // A recursion that counts spends all its fuel on a huge number.
            let values = [23, -23, 1 << 44].into_iter().take(if rank == 0 { 3 } else { 2 });
            for (at, value) in values.flat_map(|value| numbers.iter().map(move |at| (*at, value))) {
                let mut row = example.clone();
                row[at] = Val::int(value)?;
                if self.offer(tester, &row) {
                    return Some(row);
                }
            }
        }
        None
    }

    /// The kept inputs that meet the premises: one of each kind.
    pub fn examples(&self) -> impl DoubleEndedIterator<Item = &Vec<Val>> {
        self.kept.iter().filter(|kept| kept.meets_premise).map(|kept| &kept.row)
    }
}

/// The conditions of a formula. A property's comes after what it owes for safety.
fn premise(formula: &Expr) -> Expr {
    let last = crate::terms::conjuncts(formula).pop().unwrap_or_else(|| formula.clone());
    Expr::all(horn(&last).0)
}

fn size(machine: &Machine, value: Val, room: &mut usize) -> usize {
    let Some(left) = room.checked_sub(1) else { return 0 };
    *room = left;
    let fields = machine.data(value).map_or(&[][..], |(_, fields)| fields);
    1 + fields.iter().map(|field| size(machine, *field, room)).sum::<usize>()
}

/// Mixes into `hash` the constructors near the top of `value`, and how its numbers compare.
pub(super) fn outline(
    machine: &Machine,
    value: Val,
    depth: usize,
    last: &mut Option<i64>,
    hash: u64,
) -> u64 {
    let mix = |word: u64| Rng::new(hash ^ word).draw();
    match (value.as_int(), machine.data(value)) {
        (Some(n), _) if depth > 1 => {
            let order = last.replace(n).map_or(0, |last| n.cmp(&last) as i64);
            mix((n.signum() * 3 + order) as u64)
        }
        (_, Some((ctor, fields))) if depth > 0 => fields
            .iter()
            .fold(mix(ctor as u64), |hash, field| outline(machine, *field, depth - 1, last, hash)),
        _ => mix(u64::from(value == Val::TRUE)),
    }
}
