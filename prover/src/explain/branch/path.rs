//! Follows values through a step's goal, to the one branch that they take.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op};
use oath_lemmas::terms::{
    callee, conjuncts, contains, distinct, is_stored, negation, operands, variables,
};
use oath_lemmas::testing::Tester;

use super::step::Step;
use super::values::{Values, after};

/// One branch of a step.
#[derive(Clone)]
pub struct Path {
    pub instance: Vec<Expr>,
    pub conditions: Vec<Expr>,
    pub know: Vec<Expr>,
    pub need: Expr,
    /// Those that led here, and those of the fields that the branch names.
    pub values: Option<Values>,
}

struct Walker<'a> {
    tester: &'a mut Tester,
    values: Values,
    /// The case's own variables.
    own: Vec<Expr>,
    /// Each term that a match took apart, and its constructor over new variables.
    shapes: Vec<(Expr, Expr)>,
    conditions: Vec<Expr>,
    unused: usize,
}

impl Path {
    /// The step as it stands, for want of values.
    pub fn whole(step: &Step) -> Self {
        let hypotheses = step.hypotheses.iter().map(|(_, formula)| formula.clone());
        let know = distinct(step.premises.iter().cloned().chain(hypotheses));
        let need = Expr::all(conjuncts(&step.goal).into_iter().filter(|part| !know.contains(part)));
        let need = if need.as_bool().is_some() { step.goal.clone() } else { need };
        Self { instance: step.instance.clone(), conditions: Vec::new(), know, need, values: None }
    }

    /// `is_of_run` also asks for the branch that is taken inside the call that makes the last step.
    pub fn taken(step: &Step, values: Values, is_of_run: bool, tester: &mut Tester) -> Self {
        let (formula, own) = (step.formula(), step.instance.iter().flat_map(variables).collect());
        let named = step.unknowns.iter().map(|unknown| &unknown.variable);
        let scopes = step.instance.iter().chain(named.clone()).chain([&formula]).map(Expr::scope);
        let (unused, shapes, conditions) =
            (scopes.max().unwrap_or(0) as usize, Vec::new(), Vec::new());
        let mut walker = Walker { tester, values, own, shapes, conditions, unused };
        let need = walker.false_part(&step.goal);
        let mut know: Vec<Expr> = step.premises.iter().map(|it| walker.resolve(it)).collect();
        let used = Expr::all(know.iter().chain(&walker.conditions).chain([&need]).cloned());
        for (guard, hypothesis) in &step.hypotheses {
            // One about a call that this branch never makes is beside the point.
            let is_idle =
                |unknown: &Expr| contains(hypothesis, unknown) && !contains(&used, unknown);
            if walker.truth(guard) == Some(true) && !named.clone().any(is_idle) {
                know.push(hypothesis.clone());
            }
        }
        for call in used.subterms().into_iter().filter(|_| is_of_run) {
            let fun = callee(call).filter(|fun| is_stored(*fun) && !fun.definition().recursive);
            let steps = |state: &Expr| state.sort() == call.sort() && call.args().contains(state);
            if let Some(body) = fun.and_then(|fun| fun.definition().body.as_ref())
                && named.clone().any(steps)
            {
                walker.branch(&body.substitute(call.args()));
            }
        }
        let Walker { values, shapes, conditions, .. } = walker;
        let shaped = |terms: &[Expr]| Vec::from_iter(terms.iter().map(|it| after(&shapes, it)));
        // An equation that gives a shape would be made trivial by that shape.
        let condition = |formula: &Expr| {
            let is_own = |(from, to): &(Expr, Expr)| from.equals(to) == *formula;
            let others = Vec::from_iter(shapes.iter().filter(|it| !is_own(it)).cloned());
            after(&others, formula)
        };
        let mut know = distinct(shaped(&know));
        know.retain(|formula| formula.as_bool().is_none());
        Self {
            instance: shaped(&step.instance),
            conditions: distinct(conditions.iter().map(condition)),
            know,
            need: after(&shapes, &need),
            values: Some(values),
        }
    }
}

impl Walker<'_> {
    fn truth(&mut self, formula: &Expr) -> Option<bool> {
        self.values.truth(formula, self.tester)
    }

    /// The part of a false formula that is to blame.
    fn false_part(&mut self, formula: &Expr) -> Expr {
        let formula = self.branch(formula);
        let parts = Some(conjuncts(&formula)).filter(|parts| parts.len() > 1);
        match parts.into_iter().flatten().find(|part| self.truth(part) == Some(false)) {
            Some(part) => self.false_part(&part),
            None => self.resolve(&formula),
        }
    }

    /// `term` with every choice in it made.
    fn resolve(&mut self, term: &Expr) -> Expr {
        let resolved = term.replace(&mut |part| {
            let taken = (*part.op() == Op::Ite).then(|| self.branch(part))?;
            Some(if *taken.op() == Op::Ite { taken } else { self.resolve(&taken) })
        });
        after(&self.shapes, &resolved)
    }

    /// The branch that is taken of the choices at the head of `term`.
    fn branch(&mut self, term: &Expr) -> Expr {
        let term = after(&self.shapes, term);
        let (Op::Ite, [test, yes, no]) = (term.op(), term.args()) else { return term };
        let test = self.resolve(test);
        let Some(truth) = self.truth(&test) else { return term };
        let taken = if truth { yes } else { no };
        // Where the branch is only a constant, the test is all that the formula says.
        if taken.as_bool() == Some(false) && !matches!(test.op(), Op::Is(_)) {
            return if truth { test.negated() } else { test };
        }
        self.note(&test, truth);
        self.branch(taken)
    }

    fn note(&mut self, test: &Expr, truth: bool) {
        let both = operands(test, if truth { Prim::And } else { Prim::Or });
        if let Some((left, right)) = both {
            self.note(left, truth);
            self.note(right, truth);
        } else if let Some(inner) = negation(test) {
            self.note(inner, !truth);
        } else if let (Op::Is(_), [term]) = (test.op(), test.args()) {
            self.take_apart(term);
        } else if test.as_bool().is_none() {
            self.conditions.push(if truth { test.clone() } else { test.negated() });
        }
    }

    fn take_apart(&mut self, term: &Expr) -> Option<()> {
        let value = self.values.of(term, self.tester)?;
        let Op::Ctor(sort, ctor) = *value.op() else { return None };
        let fields = Expr::vars(self.unused, &sort.ctors()[ctor]);
        self.unused += fields.len();
        self.values.0.extend(fields.iter().cloned().zip(value.args().iter().cloned()));
        let shape = value.with_args(fields.clone());
        match self.own.contains(term) {
            true => self.own.extend(fields),
            false => self.conditions.push(term.equals(&shape)),
        }
        self.shapes.push((term.clone(), shape));
        Some(())
    }
}
