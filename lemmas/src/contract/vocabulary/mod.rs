//! The premises and conclusions that a contract may be made of.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};

use super::Setting;
use super::bits::Bits;
use super::clause::{Conclusion, Literal};
use super::table::Table;
use crate::conjecture::Explorer;
use crate::roles::Casting;
use crate::run::Run;
use crate::terms::{
    callee, changes, contains, distinct, functions, guards, is_ctor, is_literal, is_nonlinear,
    is_recursive, negation, operands, owner, parts, reachable, replaced, var_index, variables,
};
use crate::testing::Val;
use crate::tuning::TUNING;

mod comparisons;
mod equations;
mod equivalences;
mod observers;
mod runs;

const MOST_NUMBERS: usize = 20;
const MOST_TERMS: usize = 120;

/// An Int term, with its values on the rows and in the model.
struct Number {
    term: Expr,
    values: Rc<[Option<i64>]>,
    in_model: Option<i64>,
    /// Whether it mentions the subject.
    is_about: bool,
    weight: i32,
}

/// One look at one call.
pub(super) struct Study<'a> {
    explorer: &'a mut Explorer,
    table: &'a mut Table,
    /// Each variable, and the branch's term for it.
    actuals: &'a [(Expr, Expr)],
    setting: Setting<'a>,
    /// The functions that the goal reaches. Others come from lemmas, and matter less often.
    reached: Vec<Fun>,
    casting: Casting,
    numbers: Vec<Number>,
    /// The terms that are neither numbers nor formulas.
    objects: Vec<Expr>,
    /// Each formula, with its weight and the rows where it is true and false.
    atoms: Vec<(Expr, i32, [Bits; 2])>,
    literals: Vec<Literal>,
    /// The rows of each of the branch's own tests.
    tests: Vec<Bits>,
    conclusions: Vec<Conclusion>,
}

impl<'a> Study<'a> {
    pub fn new(
        explorer: &'a mut Explorer,
        table: &'a mut Table,
        seen: &[Expr],
        actuals: &'a [(Expr, Expr)],
        setting: Setting<'a>,
    ) -> Self {
        let (numbers, objects, atoms, literals, tests, conclusions) = Default::default();
        let reached = reachable(functions(explorer.samples.goal.body()), TUNING.horizon);
        let mut study = Self {
            reached,
            casting: explorer.roles().casting([&table.subject].into_iter().chain(seen)),
            explorer,
            table,
            actuals,
            setting,
            numbers,
            objects,
            atoms,
            literals,
            tests,
            conclusions,
        };
        let own = actuals.iter().map(|(variable, _)| variable.clone());
        let mut seen =
            distinct(own.chain([study.table.subject.clone()]).chain(seen.iter().cloned()));
        seen.retain(|term| guards(term).iter().all(|guard| study.truth(guard) != Some(false)));
        seen.retain(|term| study.is_worth_observing(term));
        seen.sort_by_cached_key(|term| study.weight(term));
        seen.truncate(MOST_TERMS);
        let mut further = study.further_terms(&seen);
        further.retain(|term| study.is_worth_observing(term) && study.is_apt(term));
        for (at, term) in distinct(seen.iter().cloned().chain(further)).iter().enumerate() {
            study.admit(term, at < seen.len());
        }
        study
    }

    /// All that was found.
    pub fn finish(mut self) -> (Vec<Literal>, Vec<Conclusion>) {
        self.invented_facts();
        self.invariants();
        self.comparisons();
        self.rational_comparisons();
        self.equalities();
        self.equivalences();
        self.equations();
        self.sum_bounds();
        self.literals.sort_by_key(|literal| literal.weight);
        let mut seen = rustc_hash::FxHashSet::default();
        self.literals.retain(|literal| seen.insert(literal.rows));
        self.conclusions.sort_by_key(|conclusion| conclusion.weight);
        let mut seen = rustc_hash::FxHashSet::default();
        self.conclusions.retain(|conclusion| {
            conclusion.bad.is_empty() || seen.insert((conclusion.good, conclusion.bad))
        });
        self.conclusions.truncate(MOST_TERMS / 2);
        (self.literals, self.conclusions)
    }

    fn actual(&self, term: &Expr) -> Expr {
        term.replace(&mut |part| {
            var_index(part)?;
            self.actuals
                .iter()
                .find(|(variable, _)| variable == part)
                .map(|(_, actual)| actual.clone())
        })
    }

    fn truth(&self, formula: &Expr) -> Option<bool> {
        self.setting.oracle.truth(&self.actual(formula))
    }

    /// Whether `term` uses each number as the program does.
    fn is_apt(&self, term: &Expr) -> bool {
        self.explorer.roles().admits(term, &self.casting)
    }

    fn is_about(&self, term: &Expr) -> bool {
        contains(term, &self.table.subject)
    }

    fn column(&mut self, term: &Expr) -> Rc<Vec<Val>> {
        self.table.column(&mut self.explorer.tester.machine, term)
    }

    /// How far-fetched it is to observe `term`. A fact about what yet another operation makes of
    /// the result only moves the problem.
    fn weight(&self, term: &Expr) -> i32 {
        let inner: i32 = term.args().iter().map(|arg| self.weight(arg)).sum();
        match term.op() {
            _ if *term == self.table.subject => 0,
            Op::Var(..) => 2 * i32::from(self.table.is_spare(term)),
            Op::Lambda(_) => inner,
            Op::Sel(..) if is_recursive(term.args()[0].sort()) => inner + 6,
            Op::Call(_)
                if term.args().iter().any(|arg| arg.sort() == term.sort())
                    && !term.sort().ctors().is_empty() =>
            {
                inner + 8
            }
            // No hypothesis will speak of a constant that the recursion goes on to change.
            Op::Call(fun)
                if term
                    .args()
                    .iter()
                    .enumerate()
                    .any(|(at, arg)| is_literal(arg) && changes(*fun, at)) =>
            {
                inner + 10
            }
            Op::Call(fun)
                if !self.reached.contains(fun)
                    && !term.args().iter().any(|arg| arg.sort().holds_function()) =>
            {
                inner + 7
            }
            Op::Call(_) | Op::Ctor(..) => inner + 2,
            Op::Prim(Prim::Add | Prim::Sub | Prim::Mul) => inner + 2,
            _ => inner,
        }
    }

    /// Whether a contract in which `term` occurs could be proven any more easily than the goal.
    fn is_worth_observing(&self, term: &Expr) -> bool {
        let is_step =
            |part: &Expr| matches!(part.op(), Op::Sel(..)) && is_recursive(part.args()[0].sort());
        let is_idle = |part: &&Expr| match (part.op(), part.args()) {
            (Op::Sel(..), [inner]) => {
                is_step(part)
                    && is_recursive(part.sort())
                    && (is_step(inner) || var_index(inner).is_some())
            }
            (Op::Prim(Prim::Eq), [left, right]) => are_twins(left, right),
            (Op::Call(fun), _) if owner(*fun) != *fun => true,
            // Bounds and equations find their own constants.
            (Op::Prim(Prim::Add | Prim::Sub), [left, right]) if *part == term => [left, right]
                .iter()
                .all(|side| is_literal(side) || callee(side).is_some() || self.is_about(side)),
            // What the next event does to a reachable state is for the induction to say.
            (Op::Call(_), args) if self.is_of_run() && **part != self.table.subject => {
                is_recursive(part.sort())
                    && args.iter().any(|arg| arg.sort() == part.sort() && self.is_about(arg))
            }
            _ => false,
        };
        !term.subterms().iter().any(is_idle)
    }

    /// Whether the subject is a run from a fixed start, so that its contracts are invariants.
    fn is_of_run(&self) -> bool {
        Run::of(&self.table.subject).is_some_and(|run| run.is_from_constant())
    }

    fn admit(&mut self, term: &Expr, is_seen: bool) {
        let weight = self.weight(term) + if is_seen { 0 } else { 3 };
        if term.sort() == Sort::bool() {
            self.atom(term, weight);
        } else if term.sort() != Sort::int() {
            self.objects.push(term.clone());
            let ctors = term.sort().ctors().len();
            for test in (0..ctors)
                .map(|ctor| term.is(ctor))
                .filter(|_| (2..=8).contains(&ctors) && !is_ctor(term))
            {
                if self.truth(&test).is_some_and(|truth| truth || ctors > 2) {
                    self.atom(&test, weight + 1);
                }
            }
        } else if self.numbers.len() < MOST_NUMBERS + if is_seen { 0 } else { 8 }
            && !is_literal(term)
        {
            let values = self.column(term).iter().map(|value| value.as_int()).collect();
            let number = |term: &Expr| self.setting.oracle.number(&self.actual(term));
            let product = || {
                operands(term, Prim::Mul)
                    .and_then(|(left, right)| number(left)?.checked_mul(number(right)?))
            };
            let in_model = number(term).or_else(product);
            let is_about = self.is_about(term);
            self.numbers.push(Number { term: term.clone(), values, in_model, is_about, weight });
        }
    }

    /// Enters a formula in whichever sense the model has it, or in both.
    fn atom(&mut self, atom: &Expr, weight: i32) {
        let atom = &match (atom.op(), atom.args()) {
            (Op::Is(1), [value]) if value.sort().ctors().len() == 2 => value.is(0),
            _ => atom.clone(),
        };
        if self.atoms.iter().any(|(known, ..)| known == atom) {
            return;
        }
        let (column, truth) = (self.column(atom), self.truth(atom));
        let [yes, no] =
            [Val::TRUE, Val::FALSE].map(|value| Bits::of(column.len(), |row| column[row] == value));
        self.atoms.push((atom.clone(), weight, [yes, no]));
        let is_about = self.is_about(atom);
        for (sense, formula, rows, others) in
            [(true, atom.clone(), yes, no), (false, atom.negated(), no, yes)]
        {
            match truth {
                Some(truth) if truth != sense => {}
                Some(_) => {
                    self.tests.push(rows);
                    self.premise(&formula, rows, weight + 4 * i32::from(is_about));
                    if is_about {
                        self.conclusions.push(Conclusion {
                            formula: formula.negated(),
                            good: others,
                            bad: rows,
                            weight: weight + 2,
                        });
                    }
                }
                None if is_about => {}
                None => self.premise(&formula, rows, weight + 4),
            }
        }
    }

    /// What holds wherever the goal makes the call is likely to be kept by the call's recursion.
    fn premise(&mut self, formula: &Expr, rows: Bits, weight: i32) {
        let is_usual = !self.table.traced.is_empty() && self.table.traced.is_within(rows);
        let weight = if is_usual { 4 + weight / 3 } else { 9 + weight };
        // The program's own predicate is likelier to be meant than one of its tests.
        let is_named = callee(negation(formula).unwrap_or(formula)).is_some();
        let weight = weight - 3 * i32::from(is_named && !is_usual);
        self.literals.push(Literal { formula: formula.clone(), rows, weight });
    }

    /// Proposes a fact about the subject on which the model is silent.
    fn propose_unasked(&mut self, fact: &Expr, weight: i32) {
        if self.is_about(fact) && self.truth(fact).is_none() {
            let column = self.column(fact);
            let [good, bad] = [Val::TRUE, Val::FALSE]
                .map(|value| Bits::of(column.len(), |row| column[row] == value));
            self.conclusions.push(Conclusion { formula: fact.clone(), good, bad, weight });
        }
    }

    /// Which of the other objects the result, or a view of it, is.
    fn equalities(&mut self) {
        let objects = self.objects.clone();
        for (at, left) in
            objects.iter().enumerate().filter(|(_, left)| !left.sort().holds_function())
        {
            for right in objects[..at].iter().filter(|right| right.sort() == left.sort()) {
                let (is_about, equation) =
                    (self.is_about(left) || self.is_about(right), left.equals(right));
                if is_about && !(is_ctor(left) && is_ctor(right)) {
                    self.propose_equality(left, right, 1);
                } else if var_index(left).and(var_index(right)).is_some() && !are_twins(left, right)
                {
                    self.atom(&equation, self.weight(&equation) + 2);
                }
            }
        }
    }

    fn propose_equality(&mut self, left: &Expr, right: &Expr, weight: i32) {
        let formula = if self.is_about(left) { left.equals(right) } else { right.equals(left) };
        let (a, b) = (self.column(left), self.column(right));
        let is_defined = |row: usize| a[row] != Val::UNDEFINED && b[row] != Val::UNDEFINED;
        let [good, bad] = [true, false]
            .map(|same| Bits::of(a.len(), |row| is_defined(row) && (a[row] == b[row]) == same));
        self.explorer.tester.machine.work += a.len() as u64 / 10;
        // Agreeing on the empty list alone is no law.
        let varies = distinct(good.rows().map(|row| a[row])).len() > 3 || right.scope() == 0;
        if varies && self.truth(&formula) != Some(true) {
            let weight = weight + self.weight(left) + self.weight(right);
            self.conclusions.push(Conclusion { formula, good, bad, weight });
        }
    }

    /// Terms that the branch lacks: what it asks of the result, asked of the arguments too.
    fn further_terms(&mut self, seen: &[Expr]) -> Vec<Expr> {
        let subject = self.table.subject.clone();
        let inputs = distinct(
            subject.args().iter().cloned().chain(variables(&subject)).flat_map(|arg| parts(&arg)),
        );
        let outputs = parts(&subject);
        let mut found = Vec::new();
        for term in seen.iter().filter(|term| {
            self.is_about(term) && !outputs.contains(term) && self.weight(term) <= 14
        }) {
            for output in outputs.iter().filter(|output| contains(term, output)) {
                let fitting = inputs.iter().filter(|input| input.sort() == output.sort());
                found.extend(
                    fitting
                        .map(|input| replaced(term, output, input))
                        .filter(|new| !self.is_about(new)),
                );
            }
        }
        found.extend(outputs.iter().chain(&inputs).cloned());
        found.extend(self.observations(&inputs, seen));
        let looks = self.observations(&outputs, seen).into_iter();
        found.extend(
            looks.filter(|look| callee(look).is_some_and(|fun| !fun.definition().recursive)),
        );
        let body = callee(&subject).and_then(|fun| fun.definition().body.as_ref());
        if body.is_some_and(|body| body.subterms().into_iter().any(is_nonlinear)) {
            let is_factor = |term: &&Expr| {
                term.sort() == Sort::int()
                    && !self.is_about(term)
                    && !is_sum(term)
                    && !is_literal(term)
            };
            let factors: Vec<Expr> = distinct(seen.iter().chain(&found).filter(is_factor).cloned());
            for (at, left) in factors.iter().enumerate().take(4) {
                found.extend(factors[..=at].iter().map(|right| right.binary(Prim::Mul, left)));
            }
        }
        found.retain(|term| term.scope() > 0);
        found.truncate(MOST_TERMS / 2);
        found
    }
}

fn is_sum(term: &Expr) -> bool {
    matches!(term.op(), Op::Prim(Prim::Add | Prim::Sub | Prim::Neg | Prim::Mul))
        && !is_nonlinear(term)
}

/// Two variables for trees or lists. Where they are equal, every fact about both is a truism.
fn are_twins(left: &Expr, right: &Expr) -> bool {
    var_index(left).and(var_index(right)).is_some() && is_recursive(left.sort())
}
