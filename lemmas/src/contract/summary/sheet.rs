//! The terms that a summary may be made of, with their values on a table's rows.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};
use rustc_hash::FxHashSet;

use super::super::bits::Bits;
use super::super::clause::{Conclusion, Literal};
use super::super::table::Table;
use super::Wording;
use super::probes::Filler;
use crate::conjecture::Explorer;
use crate::invent::{Invention, Inventions};
use crate::roles::Casting;
use crate::terms::{
    callee, changes, contains, counts_down, distinct, functions, is_ctor, is_recursive, negation,
    variables,
};
use crate::testing::{Val, small_int};
use crate::tuning::TUNING;

const MOST_FACTS: usize = 160;
const MOST_NUMBERS: usize = 14;

/// A formula, and the rows where it is true and false.
#[derive(Clone)]
pub struct Fact {
    pub formula: Expr,
    pub weight: i32,
    pub yes: Bits,
    pub no: Bits,
}

pub struct Number {
    pub term: Expr,
    pub weight: i32,
    pub values: Rc<[Option<i64>]>,
}

/// One look at one topic.
pub struct Sheet<'a> {
    pub explorer: &'a mut Explorer,
    pub table: &'a mut Table,
    pub inventions: &'a Inventions,
    pub wording: Wording,
    pub target: Expr,
    pub companion: Option<Expr>,
    /// The rows on which a companion that is a formula holds, or else all.
    pub within: Bits,
    /// Formulas that do not mention the target.
    pub facts: Vec<Fact>,
    /// Formulas in which the target is compared with something, or passed to an observer.
    pub questions: Vec<Fact>,
    pub numbers: Vec<Number>,
    pub objects: Vec<Filler>,
    pub literals: Vec<Literal>,
    pub conclusions: Vec<Conclusion>,
    casting: Casting,
    seen: FxHashSet<Expr>,
}

impl Fact {
    pub fn negated(&self) -> Self {
        Self { formula: self.formula.negated(), weight: self.weight, yes: self.no, no: self.yes }
    }

    pub fn conclusion(&self, weight: i32) -> Conclusion {
        Conclusion { formula: self.formula.clone(), good: self.yes, bad: self.no, weight }
    }
}

impl<'a> Sheet<'a> {
    pub fn new(
        explorer: &'a mut Explorer,
        table: &'a mut Table,
        terms: &[Expr],
        wording: Wording,
        inventions: &'a Inventions,
    ) -> Self {
        let (facts, questions, numbers, objects, literals, conclusions, seen) = Default::default();
        let mut sheet = Self {
            within: Bits::of(table.rows.len(), |_| true),
            casting: explorer.roles().casting(terms),
            explorer,
            table,
            inventions,
            wording,
            target: negation(&terms[0]).unwrap_or(&terms[0]).clone(),
            companion: terms.get(1).cloned(),
            facts,
            questions,
            numbers,
            objects,
            literals,
            conclusions,
            seen,
        };
        sheet.seen.insert(sheet.target.clone());
        let fillers = sheet.fillers(terms);
        let mut all = [sheet.likenesses(&fillers), sheet.observations(&fillers), fillers].concat();
        all.extend(sheet.shares(&all));
        match terms.get(1) {
            Some(premise) if premise.sort() == Sort::bool() => {
                sheet.within = sheet.fact(premise, 0).yes;
                sheet.seen.insert(negation(premise).unwrap_or(premise).clone());
            }
            number => all.extend(number.map(|number| (number.clone(), 0))),
        }
        all.sort_by_key(|(_, weight)| *weight);
        all.iter().for_each(|(term, weight)| sheet.admit(term, *weight));
        sheet.comparisons();
        sheet.premises();
        sheet
    }

    pub fn column(&mut self, term: &Expr) -> Rc<Vec<Val>> {
        self.table.column(&mut self.explorer.tester.machine, term)
    }

    pub fn fact(&mut self, formula: &Expr, weight: i32) -> Fact {
        let column = self.column(formula);
        let [yes, no] =
            [Val::TRUE, Val::FALSE].map(|value| Bits::of(column.len(), |row| column[row] == value));
        Fact { formula: formula.clone(), weight, yes, no }
    }

    pub fn number(&mut self, term: &Expr, weight: i32) -> Number {
        let values = self.column(term).iter().map(|value| value.as_int()).collect();
        Number { term: term.clone(), weight, values }
    }

    /// Whether `term` uses each number as the program does.
    pub fn is_apt(&self, term: &Expr) -> bool {
        self.explorer.roles().admits(term, &self.casting)
    }

    /// Whether `term` has an observer that neither the goal nor this topic has.
    pub fn is_foreign(&self, term: &Expr) -> bool {
        let term = negation(term).unwrap_or(term);
        let mut own = [&self.target].into_iter().chain(&self.companion).flat_map(functions);
        let probes = self.explorer.probes();
        callee(term).is_none_or(|fun| self.inventions.origin(fun).is_none())
            && probes.is_foreign(term)
            && !own.any(|fun| {
                functions(term).contains(&fun)
                    && probes.is_foreign(&fun.call(Expr::vars(0, fun.params())))
            })
    }

    fn admit(&mut self, term: &Expr, weight: i32) {
        let is_question = contains(term, &self.target);
        if !self.seen.insert(term.clone()) || term.sort().holds_function() || !self.is_apt(term) {
            return;
        }
        if term.sort() == Sort::bool() {
            if self.facts.len() < MOST_FACTS && term.scope() > 0 {
                let fact = self.fact(term, weight);
                if is_question { &mut self.questions } else { &mut self.facts }.push(fact);
            }
        } else if is_question {
            if term.sort() == Sort::int() && *term != self.target {
                self.admit(&Expr::int(0).binary(Prim::Lt, term), weight + 2);
            }
            // An observer of the result may give back one of the arguments, as an index does.
            let given = variables(&self.table.subject).into_iter();
            for variable in given.filter(|variable| variable.sort() == term.sort()) {
                self.admit(&term.equals(&variable), weight + 2);
            }
        } else if term.sort() == Sort::int() {
            if self.numbers.len() < MOST_NUMBERS && term.scope() > 0 {
                let number = self.number(term, weight);
                self.numbers.push(number);
            }
        } else {
            let ctors = term.sort().ctors().len();
            let tests = (0..if ctors == 2 { 1 } else { ctors }).map(|ctor| term.is(ctor));
            // How a tree begins is for unfolding to say.
            let is_telling = (2..=if is_recursive(term.sort()) { 2 } else { 6 }).contains(&ctors);
            for test in tests.filter(|_| is_telling && !is_ctor(term)) {
                self.admit(&test, weight + 4);
            }
            self.objects.push((term.clone(), weight));
            if let Some(number) = self.inventions.function(Invention::Number, term.sort()) {
                self.admit(&number.call(vec![term.clone()]), weight);
            }
            // What a lookup finds may be what the call adds or takes away.
            let is_found =
                !is_recursive(term.sort()) && !functions(term).is_empty() && term.size() < 8;
            for field in
                (0..ctors).filter(|_| is_found && ctors <= 2).flat_map(|ctor| term.fields(ctor))
            {
                self.admit(&field, weight + i32::from(ctors == 1));
            }
        }
    }

    /// How the plainest numbers and keys compare with each other.
    fn comparisons(&mut self) {
        let is_given = |term: &Expr| callee(term).is_none() && *term.op() != Op::Ite;
        let numbers: Vec<Filler> =
            self.numbers.iter().map(|it| (it.term.clone(), it.weight)).collect();
        let zero = Expr::new(Op::Rat(Box::default()), Vec::new());
        let mut all = [numbers, self.objects.clone(), vec![(Expr::int(0), 0), (zero, 0)]].concat();
        all.retain(|(term, _)| term.size() < 12);
        let (foreign, all): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| self.is_foreign(&it.0));
        let mut tests = self.allowances(&foreign);
        for (at, (left, own)) in all.iter().enumerate() {
            for (right, other) in all[..at].iter().filter(|(right, _)| right.sort() == left.sort())
            {
                let measures = usize::from(!is_given(left)) + usize::from(!is_given(right));
                let weight = own + other + 2 + 2 * measures as i32;
                let is_number = [Sort::int(), Sort::rat()].contains(&left.sort());
                if is_number {
                    tests.push((left.binary(Prim::Le, right), weight));
                    tests.push((right.binary(Prim::Le, left), weight));
                }
                // A key that the subject takes apart, as a trie does, is still a key to an observer.
                let is_asked = [left, right].iter().any(|term| self.table.is_spare(term))
                    && left.sort() != self.table.subject.sort();
                let are_keys = is_asked || (!self.is_container(left) && !self.is_container(right));
                if is_number || (measures == 0 && are_keys) {
                    tests.push((right.equals(left), weight - i32::from(left.scope() > 0)));
                }
            }
        }
        tests.extend(self.limits());
        tests.extend(self.balances());
        tests.sort_by_key(|(_, weight)| *weight);
        tests.iter().for_each(|(test, weight)| self.admit(test, *weight));
    }

    /// That a number which the program looks up can bear an amount that the subject adds to it.
    fn balances(&self) -> Vec<Filler> {
        let mut steps = callee(&self.table.subject)
            .into_iter()
            .flat_map(|fun| &fun.definition().body)
            .flat_map(Expr::subterms);
        let adds =
            self.target.sort() == Sort::bool() && steps.any(|it| *it.op() == Op::Prim(Prim::Add));
        let looked_up = self
            .numbers
            .iter()
            .filter(|it| adds && callee(&it.term).is_some() && it.term.args().len() > 1);
        let amounts = || self.numbers.iter().filter(|it| it.weight == 0);
        let pairs = looked_up.flat_map(|own| amounts().map(move |amount| (own, amount)));
        let bears = |(own, amount): (&Number, &Number)| {
            (
                Expr::int(0).binary(Prim::Le, &own.term.binary(Prim::Add, &amount.term)),
                own.weight + 4,
            )
        };
        pairs.filter(|(own, amount)| !contains(&own.term, &amount.term)).map(bears).collect()
    }

    /// That a count which the subject runs down is enough for a measure, wherever the goal makes the call.
    fn allowances(&mut self, measures: &[Filler]) -> Vec<Filler> {
        let subject = self.table.subject.clone();
        let counts = (0..subject.args().len())
            .filter(|at| callee(&subject).is_some_and(|fun| counts_down(fun, *at)));
        let mut found = Vec::new();
        for count in counts.map(|at| &subject.args()[at]) {
            for (measure, _) in measures.iter().filter(|it| it.0.sort() == Sort::int()) {
                let [enough, exact] =
                    [Prim::Le, Prim::Eq].map(|prim| self.fact(&measure.binary(prim, count), 2));
                let is_tight = exact.yes.and(self.table.traced).len() * 4 > self.table.traced.len();
                found.extend((is_tight && self.is_usual(&enough)).then_some((enough.formula, 2)));
            }
        }
        found
    }

    /// Whether `term` is data that the subject recurs on or builds from, and so no key.
    fn is_container(&self, term: &Expr) -> bool {
        let subject = &self.table.subject;
        let is_stepped = |at: usize| callee(subject).is_some_and(|fun| changes(fun, at));
        let is_own = |at: usize| subject.args()[at] == *term && is_stepped(at);
        is_recursive(term.sort())
            && (term.sort() == subject.sort() || (0..subject.args().len()).any(is_own))
    }

    /// The constants of the program that bound an argument wherever the goal makes the call.
    fn limits(&self) -> Vec<Filler> {
        let known = distinct(self.explorer.tester.constants.iter().map(small_int).chain([1]));
        let mut found = Vec::new();
        for number in self.numbers.iter().filter(|number| number.weight == 0) {
            let traced = || self.table.traced.rows().filter_map(|row| number.values[row]);
            let near = |limit: i64| known.iter().copied().filter(move |n| n.abs_diff(limit) <= 1);
            let lows = traced().min().into_iter().flat_map(near);
            found.extend(lows.map(|low| (Expr::int(low).binary(Prim::Le, &number.term), 6)));
            let above =
                |most: i64| known.iter().copied().filter(|n| (most..=2 * most).contains(n)).min();
            let highs = traced().max().and_then(above).into_iter().filter(|high| *high > 0);
            found.extend(highs.map(|high| (number.term.binary(Prim::Le, &Expr::int(high)), 6)));
        }
        found
    }

    /// What holds wherever the goal makes the call is likely to be kept by the call's recursion.
    pub fn is_usual(&self, fact: &Fact) -> bool {
        self.table.traced.len() >= TUNING.least_support && self.table.traced.is_within(fact.yes)
    }

    /// Whether `fact` bounds a measure of one argument only as a predicate of the program does. The
    /// predicate is likelier to hold of that argument's parts too.
    fn is_shadow(&self, fact: &Fact) -> bool {
        let (own, is_named) = (variables(&fact.formula), |formula: &Expr| {
            callee(formula).is_some_and(|fun| self.inventions.origin(fun).is_none())
        });
        let casts = |other: &Fact| {
            is_named(&other.formula)
                && variables(&other.formula) == own
                && self.is_usual(other)
                && other.yes.is_within(fact.yes)
        };
        matches!(fact.formula.op(), Op::Prim(Prim::Le | Prim::Lt))
            && own.len() == 1
            && !functions(&fact.formula).is_empty()
            && self.facts.iter().any(casts)
    }

    fn premises(&mut self) {
        for fact in self.facts.iter().flat_map(|fact| [fact.clone(), fact.negated()]) {
            let is_broken_invariant = negation(&fact.formula)
                .is_some_and(|inner| callee(inner).is_some() && variables(inner).len() == 1);
            if is_empty_test(&fact.formula)
                || self.is_shadow(&fact)
                || (self.is_foreign(&fact.formula) && !self.is_usual(&fact))
            {
                continue;
            }
            let is_named = callee(&fact.formula).is_some();
            let weight = match self.is_usual(&fact) {
                true => 3 + fact.weight / 3 - i32::from(is_named),
                false => 6 + fact.weight + 8 * i32::from(is_broken_invariant),
            };
            self.literals.push(Literal { formula: fact.formula, rows: fact.yes, weight });
        }
    }

    /// Sets of rows on which to look for an equation: all, and those that keep the invariants.
    pub fn situations(&self) -> Vec<Bits> {
        let all = self.facts.iter().flat_map(|fact| [fact.clone(), fact.negated()]);
        let usual = all.filter(|fact| self.is_usual(fact) && fact.weight <= 8);
        let kept = usual.fold(self.within, |rows, fact| rows.and(fact.yes));
        let mut sets = distinct([self.within, kept]);
        sets.retain(|rows| rows.len() >= 4 * TUNING.least_support);
        sets
    }

    /// Each situation on either side of each of the plainest tests.
    pub fn cases(&self, count: usize) -> Vec<Bits> {
        let mut tests: Vec<&Fact> = self.facts.iter().filter(|fact| !self.is_usual(fact)).collect();
        tests.sort_by_key(|fact| fact.weight);
        let sides = tests.iter().take(count).flat_map(|fact| [fact.yes, fact.no]);
        let situations = self.situations();
        let cases = sides.flat_map(|side| situations.iter().map(move |rows| rows.and(side)));
        distinct(cases.filter(|rows| rows.len() >= 4 * TUNING.least_support))
    }

    /// Proposes what the observers say of a target that is a plain value.
    pub fn answer_questions(&mut self) {
        let is_asked = |fact: &&Fact| {
            (self.companion.is_none() || callee(&fact.formula).is_none())
                && !self.is_foreign(&fact.formula)
        };
        let asked: Vec<Fact> = self.questions.iter().filter(is_asked).cloned().collect();
        // A choice among the items, and a value to start from, is one or the other.
        let mut starts = variables(&self.table.subject);
        starts.retain(|start| {
            start.sort() == self.target.sort() && self.target == self.table.subject
        });
        for start in starts {
            let is_start = self.fact(&self.target.equals(&start), 0);
            for item in asked.iter().filter(|fact| callee(&fact.formula).is_some()) {
                let is_needed = |fact: &Fact| fact.no.len() >= TUNING.least_support;
                if item.no.and(is_start.no).is_empty() && is_needed(item) && is_needed(&is_start) {
                    let either = self.fact(&is_start.formula.or(&item.formula), 0);
                    self.conclusions.push(either.conclusion(item.weight));
                }
            }
        }
        for fact in asked {
            let extra =
                4 * i32::from(matches!(fact.formula.op(), Op::Call(_) | Op::Prim(Prim::Eq)));
            self.conclusions.push(fact.conclusion(fact.weight + 2));
            self.conclusions.push(fact.negated().conclusion(fact.weight + 4 + extra));
        }
    }
}

/// Whether `formula` says that a list or a tree is empty.
fn is_empty_test(formula: &Expr) -> bool {
    let test = negation(formula).unwrap_or(formula);
    let (&Op::Is(ctor), [value]) = (test.op(), test.args()) else { return false };
    is_recursive(value.sort()) && value.sort().ctors()[ctor].is_empty() == (test == formula)
}
