//! Summaries of data and of rationals: a term that the target equals, or is ordered with.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};

use super::Wording;
use super::sheet::Sheet;
use crate::conjecture::bank::{Bank, Column, ROWS};
use crate::invent::Invention;
use crate::stuck::Rewriter;
use crate::terms::{
    callee, contains, distinct, functions, is_ctor, is_join, reachable, simplest, variables,
};
use crate::testing::Val;
use crate::tuning::TUNING;

const MOST_GIVEN: usize = 10;

impl Sheet<'_> {
    /// Proposes conclusions about a target that is neither a formula nor an Int.
    pub(super) fn objects(&mut self) {
        let (target, sort) = (self.target.clone(), self.target.sort());
        let mut others = self.objects.clone();
        let empty = (0..sort.ctors().len()).filter(|ctor| sort.ctors()[*ctor].is_empty());
        others.extend(empty.take(4).map(|ctor| (Expr::new(Op::Ctor(sort, ctor), Vec::new()), 6)));
        others
            .extend((sort == Sort::rat()).then(|| (Expr::new(Op::Rat(Box::default()), vec![]), 2)));
        others.retain(|(other, _)| other.sort() == sort);
        for (other, weight) in others {
            let orders = [(&target, &other), (&other, &target)].into_iter();
            for (low, high) in orders.filter(|_| sort == Sort::rat()) {
                let fact = self.fact(&low.binary(Prim::Le, high), 0);
                self.conclusions.push(fact.conclusion(weight + 4));
            }
            self.propose(&other, weight);
        }
        let is_exact = self.conclusions.iter().any(|found| found.bad.is_empty());
        if !is_exact && !sort.ctors().is_empty() && self.companion.is_none() {
            let count = if self.wording == Wording::Invented { 4 } else { 0 };
            let end =
                self.explorer.tester.machine.work + TUNING.synthesis_work * TUNING.steps_per_work;
            for rows in [self.situations(), self.cases(count)].concat() {
                let is_known = self.conclusions.iter().any(|found| rows.and(found.bad).is_empty());
                if !is_known && self.explorer.tester.machine.work < end {
                    self.synthesise(rows.spread(ROWS).collect());
                }
            }
        }
        self.answer_questions();
    }

    fn propose(&mut self, other: &Expr, weight: i32) {
        let (fact, column) = (self.fact(&self.target.equals(other), 0), self.column(other));
        // Agreeing on the empty list alone is no law.
        let is_finite = other.sort().ctors().iter().all(Vec::is_empty);
        let varies = distinct(fact.yes.rows().map(|row| column[row])).len() > 3;
        if varies || is_finite || other.scope() == 0 {
            self.conclusions.push(fact.conclusion(weight));
        }
    }

    /// Proposes the smallest terms that equal the target on these rows.
    fn synthesise(&mut self, rows: Vec<usize>) -> Option<()> {
        let (target, sort) = (self.target.clone(), self.target.sort());
        let values = self.column(&target);
        let rows: Vec<usize> =
            rows.into_iter().filter(|row| values[*row] != Val::UNDEFINED).collect();
        let row = |at: usize| rows.get(at % rows.len().max(1)).copied();
        let rows: Vec<usize> = (0..ROWS).map(row).collect::<Option<_>>()?;
        let inputs: Vec<Vec<Val>> = rows.iter().map(|row| self.table.rows[*row].clone()).collect();
        let column: Column = std::array::from_fn(|at| values[rows[at]]);

        let mut given = variables(&target);
        given.extend(
            target.subterms().into_iter().filter(|it| matches!(it.op(), Op::Lambda(_))).cloned(),
        );
        given.extend(
            self.objects.iter().map(|(term, _)| term.clone()).filter(|term| !is_ctor(term)),
        );
        given.extend(self.numbers.iter().map(|number| number.term.clone()).take(2));
        let mut given = distinct(given);
        given.truncate(MOST_GIVEN);
        let subject = callee(&self.table.subject)?;
        let is_operator = |fun: &Fun| {
            let is_above = *fun != subject && reachable([*fun], TUNING.horizon).contains(&subject);
            let is_join = fun.params() == [sort, sort];
            fun.result() == sort && !is_above && (is_join || self.wording == Wording::Invented)
        };
        let others = self.explorer.signature.iter().copied().filter(is_operator);
        let mut signature = distinct(
            functions(&target)
                .into_iter()
                .filter(|fun| self.explorer.signature.contains(fun))
                .chain(others),
        );
        if self.wording == Wording::Invented
            && signature.iter().all(|fun| fun.params() != [sort, sort])
        {
            signature.extend(self.inventions.function(Invention::Append, sort));
        }
        let machine = &mut self.explorer.tester.machine;
        let bank = Bank::new(machine, &signature, &given, &inputs);
        // Another call of the subject must at least be on something that the observer has made.
        let is_new = |term: &Expr| {
            let calls = term.subterms().into_iter().filter(|part| callee(part) == Some(subject));
            let is_moved = |call: &Expr| {
                given.iter().any(|known| contains(known, call))
                    || (target != self.table.subject
                        && call.args().iter().any(|arg| arg.op() == target.op()))
            };
            let is_nest = term.op() == target.op()
                && term.args().iter().any(|arg| callee(arg) == Some(subject));
            let is_padded = callee(term).is_some_and(is_join) && term.args()[1] == simplest(sort);
            !is_nest && !is_padded && calls.into_iter().all(is_moved)
        };
        let plain = |all: Vec<Expr>| {
            let mut rewriter = Rewriter::new(&[], &[]);
            let padded = |term: &Expr| rewriter.simplify(term).size() < term.size();
            let (_, plain): (Vec<_>, Vec<_>) = all.into_iter().filter(is_new).partition(padded);
            plain
        };
        let mut found = plain(bank.stored_matches(sort, &column));
        if found.is_empty() && self.wording == Wording::Invented {
            found = plain(bank.searched_matches(machine, sort, &column));
        }
        found.sort_by_key(Expr::size);
        found.iter().take(2).for_each(|term| self.propose(term, 2 + term.size() as i32));
        Some(())
    }
}
