//! Finds what a pattern equals, by comparing its values with those of all small terms.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, FunKind, Op, Sort};
use oath_kernel::proof::Claim;
use rustc_hash::FxHashMap;

use super::bank::{Bank, Column, ROWS};
use super::{Explorer, FEW_TESTS};
use crate::stuck::Rewriter;
use crate::terms::{
    callee, claim_of, contains, distinct, functions, is_instance, is_literal, operands, variables,
};
use crate::testing::Val;

/// A pattern, its values, and the terms over its variables.
pub(super) struct Target {
    pub term: Expr,
    pub sorts: Vec<Sort>,
    pub column: Column,
    pub bank: Rc<Bank>,
}

impl Explorer {
    /// Equations, bounds and implications about `pattern` that pass testing.
    pub fn laws(&mut self, pattern: &Expr) -> Vec<Claim> {
        if let Some(known) = self.laws.get(pattern) {
            return known.clone();
        }
        let mut laws = Vec::new();
        if let Some(target) = self.target(pattern) {
            laws = self.equations(&target);
            let is_no_simpler = |law: &Claim| {
                operands(law.body(), Prim::Eq)
                    .is_some_and(|(_, right)| right.size() >= pattern.size())
            };
            if pattern.sort() == Sort::int() && laws.iter().all(is_no_simpler) {
                laws = Some(self.sums(&target)).filter(|sums| !sums.is_empty()).unwrap_or(laws);
            }
            if laws.iter().all(is_no_simpler) {
                let unconditional = !laws.is_empty();
                laws.extend(self.relations(&target, unconditional));
            }
        }
        self.laws.insert(pattern.clone(), laws.clone());
        laws
    }

    fn target(&mut self, pattern: &Expr) -> Option<Target> {
        // Sorting the variables lets patterns over the same sorts share a bank.
        let mut old = variables(pattern);
        old.sort_by_key(|variable| variable.sort().digest());
        let sorts: Vec<Sort> = old.iter().map(Expr::sort).collect();
        let mut given = Expr::vars(0, &sorts);
        let term = pattern.replace(&mut |term| {
            old.iter().position(|known| known == term).map(|at| given[at].clone())
        });
        given.extend(
            term.subterms().into_iter().filter(|part| matches!(part.op(), Op::Lambda(_))).cloned(),
        );
        let (rows, program) = (self.tester.rows(&sorts, ROWS), self.tester.machine.compile(&term));
        let column: Column =
            std::array::from_fn(|row| self.tester.machine.run(&program, &rows[row]));
        if column.iter().filter(|value| **value == Val::UNDEFINED).count() > ROWS / 2 {
            return None;
        }
        let build = || Rc::new(Bank::new(&mut self.tester.machine, &self.signature, &given, &rows));
        let bank = self.banks.entry(given.clone()).or_insert_with(build).clone();
        Some(Target { term, sorts, column, bank })
    }

    fn equations(&mut self, target: &Target) -> Vec<Claim> {
        let Target { term, column, bank, .. } = target;
        // A right side without the pattern's outer function takes it apart, which serves best.
        let preferred = |mut found: Vec<Expr>| {
            let keeps_head =
                |right: &Expr| right.subterms().iter().any(|part| part.op() == term.op());
            found.sort_by_key(|right| right.size() + u32::from(keeps_head(right)));
            found
        };
        let mut laws =
            self.confirmed(target, preferred(bank.stored_matches(term.sort(), column)), 2);
        if laws.is_empty() && term.sort() != Sort::int() && term.sort() != Sort::bool() {
            let mut found = bank.searched_matches(&mut self.tester.machine, term.sort(), column);
            // Prefer a term that takes the pattern apart to one that hides a copy of it.
            found.sort_by_key(|right| (right.op() == term.op(), right.size()));
            laws = self.confirmed(target, found, 2);
        }
        laws
    }

    /// The first few of `candidates` that equal the target on more tests, and say something new.
    pub(super) fn confirmed(
        &mut self,
        target: &Target,
        candidates: Vec<Expr>,
        limit: usize,
    ) -> Vec<Claim> {
        let mut rewriter = Rewriter::new(&[], &[]);
        let mut laws = Vec::new();
        let mut cheapest = u32::MAX;
        let mut seen = vec![target.term.clone()];
        for right in candidates {
            let right =
                if functions(&right).is_empty() { right } else { rewriter.simplify(&right) };
            let repeats = seen
                .iter()
                .any(|known| *known == right || (known.size() > 1 && contains(&right, known)));
            let repeats =
                repeats || is_variant(&target.term, &right) || is_contrived(&target.term, &right);
            let claim = claim_of(&match right.as_bool() {
                Some(true) => target.term.clone(),
                Some(false) => target.term.negated(),
                None => target.term.equals(&right),
            });
            if !repeats
                && right.size() < 24
                && right.size() <= cheapest
                && laws.len() < limit
                && self.tester.passes(&claim, FEW_TESTS)
            {
                cheapest = right.size();
                seen.push(right);
                laws.push(claim);
            }
        }
        laws
    }

    /// An integer pattern as a constant plus one or two other terms.
    fn sums(&mut self, target: &Target) -> Vec<Claim> {
        let Some(wanted) = numbers(&target.column) else { return Vec::new() };
        let atoms = self.integer_atoms(target, 2);
        let relative = |values: &[i64]| -> Vec<i64> {
            values.iter().map(|n| n.wrapping_sub(values[0])).collect()
        };
        let mut by_shape: FxHashMap<Vec<i64>, &(Expr, Vec<i64>)> = FxHashMap::default();
        for atom in &atoms {
            by_shape.entry(relative(&atom.1)).or_insert(atom);
        }
        let zero = (Expr::int(0), vec![0; ROWS]);
        let mut found = Vec::new();
        for ((first, values), sign) in
            [&zero].into_iter().chain(&atoms).flat_map(|atom| [(atom, 1), (atom, -1)])
        {
            let rest: Vec<i64> = wanted
                .iter()
                .zip(values)
                .map(|(all, part)| all.wrapping_sub(sign * part))
                .collect();
            if let Some((second, values)) = by_shape.get(&relative(&rest)) {
                let mut sum = second.clone();
                if *first != zero.0 {
                    sum = sum.binary(if sign == 1 { Prim::Add } else { Prim::Sub }, first);
                }
                let constant = rest[0].wrapping_sub(values[0]);
                found.push(if constant == 0 {
                    sum
                } else {
                    sum.binary(Prim::Add, &Expr::int(constant))
                });
            }
        }
        self.charge(atoms.len());
        // A lone atom is a plain equation, which has been looked for already.
        found.retain(|sum| callee(sum).is_none());
        found.sort_by_key(Expr::size);
        found.truncate(10);
        self.confirmed(target, found, 1)
    }

    /// Integer terms other than the target, up to `cost`, with their values.
    pub(super) fn integer_atoms(&mut self, target: &Target, cost: usize) -> Vec<(Expr, Vec<i64>)> {
        let bank = &target.bank;
        let mut atoms = Vec::new();
        for (at, entry) in bank.entries.iter().enumerate() {
            if entry.sort == Sort::int() && entry.is_first && entry.cost <= cost && bank.is_atom(at)
            {
                atoms.extend(numbers(&entry.column).map(|values| (bank.term(at), values)));
            }
        }
        let variables = Expr::vars(0, &target.sorts);
        let mut extra = Vec::new();
        for (at, variable) in variables.iter().enumerate() {
            if let Some(FunKind::Size { deep }) = callee(&target.term).map(|fun| fun.kind())
                && !variable.sort().ctors().is_empty()
            {
                extra.push(
                    oath_kernel::logic::Fun::size(variable.sort(), *deep)
                        .call(vec![variable.clone()]),
                );
            }
            if cost > 1 && !variable.sort().holds_function() {
                let peers = variables[..at].iter().filter(|other| other.sort() == variable.sort());
                extra.extend(
                    peers.map(|other| other.equals(variable).ite(&Expr::int(1), &Expr::int(0))),
                );
            }
        }
        let rows = self.tester.rows(&target.sorts, ROWS);
        for term in distinct(extra) {
            let program = self.tester.machine.compile(&term);
            let column = std::array::from_fn(|row| self.tester.machine.run(&program, &rows[row]));
            atoms.extend(numbers(&column).map(|values| (term, values)));
        }
        atoms.retain(|(term, values)| {
            !contains(term, &target.term) && values.iter().any(|n| *n != values[0])
        });
        atoms
    }
}

/// Whether `right` only shows that some argument of `pattern` does not matter much. A
/// rearrangement of its variables, as in commutativity, says more.
fn is_variant(pattern: &Expr, right: &Expr) -> bool {
    fn same_outline(a: &Expr, b: &Expr) -> bool {
        let both_leaves = a.args().is_empty() && b.args().is_empty();
        both_leaves
            || (a.op() == b.op() && a.args().iter().zip(b.args()).all(|(a, b)| same_outline(a, b)))
    }
    let rearranges =
        same_outline(pattern, right) && variables(right).len() == variables(pattern).len();
    let is_compound = pattern.args().iter().any(|arg| !arg.args().is_empty());
    // An accumulator's law keeps the pattern, but takes a variable out of it.
    let count = variables(pattern).len();
    let is_copy = |part: &&Expr| {
        same_outline(pattern, part)
            && (variables(part).len() >= count || variables(right).len() < count)
    };
    let holds_copy = is_compound && right.subterms().iter().any(is_copy);
    !rearranges && (holds_copy || is_instance(right, pattern))
}

pub(super) fn numbers(column: &Column) -> Option<Vec<i64>> {
    column.iter().map(|value| value.as_int()).collect()
}

/// Whether `right` is longer than `pattern` and calls some other function on an arbitrary number.
fn is_contrived(pattern: &Expr, right: &Expr) -> bool {
    let own = functions(pattern);
    let is_arbitrary = |part: &Expr| {
        let is_number = |arg: &Expr| is_literal(arg) && arg.sort() == Sort::int();
        callee(part).is_some_and(|fun| !own.contains(&fun)) && part.args().iter().any(is_number)
    };
    right.size() > pattern.size() && right.subterms().into_iter().any(is_arbitrary)
}
