//! Finds bounds on a pattern, and conditions under which it is decided.

use std::cmp::Ordering;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, SelfCall, Sort};
use oath_kernel::proof::Claim;

use super::bank::agree;
use super::synthesise::{Target, numbers};
use super::{Explorer, FEW_TESTS};
use crate::stuck::Rewriter;
use crate::terms::{
    callee, claim_of, distinct, implication, is_literal, operands, var_index, variables,
};
use crate::testing::Val;

const WORDS: usize = 4;
const ROWS: usize = 64 * WORDS;
/// A condition that fewer tests meet says too little about what follows from it.
const SUPPORT: u32 = 10;
const MAX_CONDITIONS: usize = 60;

/// A set of rows.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Set([u64; WORDS]);

impl Set {
    fn of(test: impl Fn(usize) -> bool) -> Self {
        Self(std::array::from_fn(|word| {
            (0..64).fold(0, |bits, bit| bits | u64::from(test(word * 64 + bit)) << bit)
        }))
    }

    fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    fn is_within(self, other: Self) -> bool {
        self.and(other) == self
    }

    fn rows(self) -> impl Iterator<Item = usize> {
        (0..ROWS).filter(move |row| self.0[row / 64] >> (row % 64) & 1 == 1)
    }
}

/// A formula, and the rows on which it is true.
type Condition = (Expr, Set);

impl Explorer {
    /// Laws of the target that are not plain equations. `bounds_only` skips the conditional ones.
    pub(super) fn relations(&mut self, target: &Target, bounds_only: bool) -> Vec<Claim> {
        let term = &target.term;
        let mut laws = if term.sort() == Sort::int() { self.bounds(target) } else { Vec::new() };
        let is_sum = |arg: &Expr| matches!(arg.op(), Op::Prim(_)) && arg.sort() == Sort::int();
        // What holds of a call on a sum, under some condition, holds of the call on any number.
        if term.args().iter().any(is_sum) || (bounds_only && term.sort() != Sort::int()) {
            return laws;
        }
        let (values, conditions) = (self.values(target, term), self.conditions(target));
        if term.sort() == Sort::int() {
            laws.extend(self.tight_bounds(target, &values, &conditions));
        }
        if bounds_only {
            return laws;
        }
        let mut conclusions = Vec::new();
        if term.sort() == Sort::bool() {
            laws.extend(self.connectives(target, &values, &conditions));
            // On its own, a predicate has few laws worth stating, unless it compares two things.
            let is_compound = term.args().iter().any(|arg| !arg.args().is_empty());
            if laws.is_empty() && (is_compound || is_comparison(term)) {
                conclusions.extend([term.clone(), term.negated()]);
            }
        } else {
            if term.sort() == Sort::int() && laws.is_empty() {
                conclusions.push(Expr::int(0).binary(Prim::Le, term));
            }

            conclusions.extend(
                self.likely_values(target, &values, &conditions)
                    .iter()
                    .map(|value| term.equals(value)),
            );
        }
        for conclusion in conclusions {
            let values = self.values(target, &conclusion);
            let holds = Set::of(|row| values[row] != Val::FALSE);
            let most = if term.sort() == Sort::bool() { 3 } else { 2 };
            laws.extend(self.sufficient(&conclusion, holds, &conditions, most));
        }
        laws
    }

    fn values(&mut self, target: &Target, term: &Expr) -> Vec<Val> {
        let (rows, program) =
            (self.tester.rows(&target.sorts, ROWS), self.tester.machine.compile(term));
        rows[..ROWS].iter().map(|row| self.tester.machine.run(&program, row)).collect()
    }

    fn bounds(&mut self, target: &Target) -> Vec<Claim> {
        let (term, Some(own)) = (&target.term, numbers(&target.column)) else { return Vec::new() };
        let mut others = vec![(Expr::int(0), vec![0; own.len()])];
        others.extend(self.integer_atoms(target, 1));
        let mut laws = Vec::new();
        for (other, values) in others {
            for (low, high, sign) in [(&other, term, 1), (term, &other, -1)] {
                let gap = own
                    .iter()
                    .zip(&values)
                    .map(|(own, other)| own.saturating_sub(*other).saturating_mul(sign))
                    .min();
                let shifted = |gap: i64| {
                    if gap == 0 { low.clone() } else { low.binary(Prim::Add, &Expr::int(gap)) }
                };
                let gaps = (-1..=gap.unwrap_or(0).min(1)).rev();
                let mut claims = gaps.map(|gap| claim_of(&shifted(gap).binary(Prim::Le, high)));
                if laws.len() < 3 {
                    laws.extend(claims.find(|claim| self.tester.passes(claim, FEW_TESTS)));
                }
            }
        }
        laws
    }

    /// The simplest facts about the variables: comparisons, and each predicate applied to them.
    fn conditions(&mut self, target: &Target) -> Vec<Condition> {
        let (bank, variables) = (target.bank.clone(), Expr::vars(0, &target.sorts));
        let is_predicate = |at: &usize| {
            let entry = &bank.entries[*at];
            entry.sort == Sort::bool() && entry.cost <= 1 && entry.is_first && bank.is_atom(*at)
        };
        let mut atoms: Vec<Expr> =
            (0..bank.entries.len()).filter(is_predicate).map(|at| bank.term(at)).collect();
        atoms.retain(|atom| {
            *atom != target.term
                && atom.args().iter().all(|arg| {
                    arg.scope() > 0 || callee(atom).is_none() || arg.sort().holds_function()
                })
        });
        for (at, variable) in variables.iter().enumerate() {
            for other in variables[..at].iter().filter(|other| other.sort() == variable.sort()) {
                if variable.sort() == Sort::int() {
                    atoms.extend([
                        other.binary(Prim::Le, variable),
                        variable.binary(Prim::Le, other),
                    ]);
                }
                if !variable.sort().holds_function() {
                    atoms.push(other.equals(variable));
                }
            }
            if variable.sort() == Sort::int() {
                atoms.extend([
                    Expr::int(0).binary(Prim::Le, variable),
                    variable.binary(Prim::Le, &Expr::int(0)),
                ]);
            }
        }
        // A count often stands in some relation to a structure's measure, such as its length.
        let measures = self.integer_atoms(target, 1).into_iter().map(|(term, _)| term);
        for measure in measures.filter(is_measure).take(3) {
            for count in counts(target) {
                atoms.extend([count.binary(Prim::Le, &measure), measure.binary(Prim::Le, &count)]);
            }
        }
        let mut conditions: Vec<Condition> = Vec::new();
        for atom in atoms.into_iter().take(MAX_CONDITIONS) {
            let values = self.values(target, &atom);
            let is_equation = operands(&atom, Prim::Eq).is_some();
            for (literal, truth) in [(atom.clone(), Val::TRUE), (atom.negated(), Val::FALSE)] {
                let set = Set::of(|row| values[row] == truth);
                // That two variables are equal is said better by using one twice.
                let is_useful =
                    !(is_equation && truth == Val::TRUE && target.term.sort() != Sort::bool());
                let is_denied_property =
                    truth == Val::FALSE && callee(&atom).is_some() && atom.args().len() == 1;
                if is_useful
                    && !is_denied_property
                    && set.len() >= SUPPORT
                    && conditions.iter().all(|(_, known)| *known != set)
                {
                    conditions.push((literal, set));
                }
            }
        }
        conditions
    }

    /// A predicate as the conjunction or disjunction of two simpler ones.
    fn connectives(
        &mut self,
        target: &Target,
        values: &[Val],
        conditions: &[Condition],
    ) -> Vec<Claim> {
        let mut found = Vec::new();
        for truth in [Val::TRUE, Val::FALSE] {
            let wanted = Set::of(|row| values[row] == truth);
            let necessary: Vec<&Condition> =
                conditions.iter().filter(|(_, set)| wanted.is_within(*set)).collect();
            for (at, (first, first_set)) in necessary.iter().enumerate() {
                for (second, _) in
                    necessary[..at].iter().filter(|(_, set)| set.and(*first_set) == wanted)
                {
                    found.push(match truth {
                        Val::TRUE => second.and(first),
                        _ => second.negated().or(&first.negated()),
                    });
                }
            }
        }
        found.truncate(4);
        self.confirmed(target, found, 1)
    }

    /// Terms that equal the target under some one condition, or on very many rows.
    fn likely_values(
        &mut self,
        target: &Target,
        values: &[Val],
        conditions: &[Condition],
    ) -> Vec<Expr> {
        let mut scored = Vec::new();
        for (at, entry) in target.bank.entries.iter().enumerate() {
            let agreement =
                || entry.column.iter().zip(&target.column).filter(|(a, b)| a == b).count();
            if entry.sort == target.term.sort() && entry.is_first && agreement() >= 5 {
                scored.push((entry.cost, usize::MAX - agreement(), at));
            }
        }
        scored.sort_unstable();
        let (cheap, dear): (Vec<_>, Vec<_>) = scored.into_iter().partition(|(cost, ..)| *cost < 2);
        let has_number = |term: &Expr| term.subterms().into_iter().any(is_literal);
        let terms = |scored: Vec<(usize, usize, usize)>| {
            scored.into_iter().map(|(.., at)| target.bank.term(at))
        };
        let dear = terms(dear).take(40).filter(|term| !has_number(term)).take(8);
        let is_simpler = |term: &Expr| term.size() <= target.term.size() && *term != target.term;
        // Each candidate, where it is right, and the widest condition that ensures so.
        let mut candidates: Vec<(Expr, Set, Set)> = Vec::new();
        for term in terms(cheap).take(12).chain(dear).filter(is_simpler) {
            let theirs = self.values(target, &term);
            let equal = Set::of(|row| agree(theirs[row], values[row]));
            let varies = |set: &Set| {
                let mut seen = set.rows().map(|row| values[row]);
                term.args().is_empty() || seen.next().is_some_and(|first| seen.any(|v| v != first))
            };
            let sets = conditions.iter().map(|(_, set)| *set);
            let widest =
                sets.filter(|set| set.is_within(equal) && varies(set)).max_by_key(|set| set.len());
            candidates.extend(widest.map(|widest| (term, equal, widest)));
        }
        candidates.sort_by_key(|(.., widest)| u32::MAX - widest.len());
        let (mut found, mut explained) = (Vec::new(), Vec::new());
        for (term, equal, widest) in candidates {
            if found.len() < 2 && !explained.iter().any(|known| widest.is_within(*known)) {
                explained.push(equal);
                found.push(term);
            }
        }
        found
    }

    /// The bound on the target that is most often reached, where it takes a sum or a condition.
    fn tight_bounds(
        &mut self,
        target: &Target,
        values: &[Val],
        conditions: &[Condition],
    ) -> Option<Claim> {
        let numbers = |values: &[Val]| -> Vec<Option<i64>> {
            values.iter().map(|value| value.as_int()).collect()
        };
        let calls = self.integer_atoms(target, 1).into_iter().map(|(term, _)| term);
        let calls = calls.filter(|term| {
            callee(term).is_some() && !term.args().iter().any(|arg| arg.scope() == 0)
        });
        let atoms: Vec<Expr> = counts(target).into_iter().chain(calls).take(6).collect();
        let mut limits = atoms.clone();
        for (at, second) in atoms.iter().enumerate() {
            limits.extend(atoms[..at].iter().map(|first| first.binary(Prim::Add, second)));
        }
        let (own, always) = (numbers(values), (Expr::bool(true), Set::of(|_| true)));
        let mut found = Vec::new();
        for (at, limit) in limits.iter().enumerate() {
            let theirs = numbers(&self.values(target, limit));
            let reached = Set::of(|row| own[row] == theirs[row] && own[row] != Some(0));
            for (low, high, order) in
                [(&target.term, limit, Ordering::Greater), (limit, &target.term, Ordering::Less)]
            {
                let holds = Set::of(|row| {
                    own[row].zip(theirs[row]).is_none_or(|(a, b)| a.cmp(&b) != order)
                });
                let is_broad = |(test, _): &&Condition| {
                    let is_natural =
                        operands(test, Prim::Le).is_some_and(|(low, _)| is_literal(low));
                    is_natural || (callee(test).is_some() && test.args().len() == 1)
                };
                let mut tests = [&always].into_iter().chain(conditions.iter().filter(is_broad));
                let Some((test, set)) = tests.find(|(_, set)| set.is_within(holds)) else {
                    continue;
                };
                let is_plain = at < atoms.len() && *set == always.1;
                let tightness = reached.and(*set).len();
                if !is_plain && tightness >= 2 * SUPPORT {
                    found.push((tightness, claim_of(&test.implies(&low.binary(Prim::Le, high)))));
                }
            }
        }
        found.sort_by_key(|(tightness, _)| u32::MAX - tightness);
        found
            .into_iter()
            .map(|(_, claim)| claim)
            .take(3)
            .find(|claim| self.tester.passes(claim, FEW_TESTS))
    }

    /// The weakest sets of at most `most` conditions under which `conclusion` holds.
    fn sufficient(
        &mut self,
        conclusion: &Expr,
        holds: Set,
        conditions: &[Condition],
        most: usize,
    ) -> Vec<Claim> {
        let mut found: Vec<(Vec<usize>, Set)> = Vec::new();
        let mut open = vec![(Vec::new(), Set::of(|_| true))];
        for _ in 0..most {
            let mut longer = Vec::new();
            for (chosen, set) in &open {
                let first = chosen.last().map_or(0, |last| last + 1);
                for (next, (_, rows)) in conditions.iter().enumerate().skip(first) {
                    let narrower = set.and(*rows);
                    if narrower.len() >= SUPPORT
                        && narrower != *set
                        && !found.iter().any(|(_, known)| narrower.is_within(*known))
                    {
                        let list = if narrower.is_within(holds) { &mut found } else { &mut longer };
                        list.push(([chosen.as_slice(), &[next]].concat(), narrower));
                    }
                }
            }
            self.tester.machine.work += (open.len() * conditions.len()) as u64 / 2;
            longer.truncate(400);
            open = longer;
        }
        found.sort_by_key(|(chosen, set)| (u32::MAX - set.len(), chosen.len()));
        let (mut laws, mut covered) = (Vec::new(), Vec::new());
        for (chosen, set) in found.into_iter().take(10) {
            let chosen: Vec<Expr> = chosen.iter().map(|at| conditions[*at].0.clone()).collect();
            let claim = claim_of(&implication(&chosen, conclusion));
            let mut rewriter = Rewriter::new(&[], &[]);
            chosen.iter().for_each(|condition| rewriter.assume(condition));
            let is_obvious = rewriter.simplify(conclusion).as_bool().is_some()
                || variables(claim.body()).is_empty();
            let is_new = !is_obvious && !covered.iter().any(|known| set.is_within(*known));
            if laws.len() < 2 && is_new && self.tester.passes(&claim, FEW_TESTS * 3) {
                covered.push(set);
                laws.push(claim);
            }
        }
        laws
    }
}

fn is_comparison(call: &Expr) -> bool {
    matches!(call.args(), [left, right] if left.sort() == right.sort())
}

/// Whether `term` gives one structure a number.
fn is_measure(term: &Expr) -> bool {
    matches!(term.args(), [of] if of.scope() > 0 && !of.sort().ctors().is_empty())
}

/// The target's integer variables that some function in it counts with, rather than only carries.
fn counts(target: &Target) -> Vec<Expr> {
    let mut found = Vec::new();
    for call in target.term.subterms() {
        let calls = callee(call).map_or(&[][..], |fun| &fun.definition().calls);
        for (at, arg) in call.args().iter().enumerate() {
            let steps =
                |inner: &SelfCall| matches!(inner.args[at].op(), Op::Prim(Prim::Add | Prim::Sub));
            if arg.sort() == Sort::int() && var_index(arg).is_some() && calls.iter().any(steps) {
                found.push(arg.clone());
            }
        }
    }
    distinct(found)
}
