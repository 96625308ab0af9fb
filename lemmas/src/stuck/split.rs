//! Splits a goal by its conditionals into the clauses that rewriting cannot close.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op};

use super::linear;
use super::rewrite::{Rewriter, Rule};
use crate::Oracle;
use crate::terms::{
    PATTERN, callee, contains, distinct, is_recursive, negation, operands, replaced, var_index,
};

const MAX_CLAUSES: usize = 12;
const MAX_BRANCHES: usize = 120;
const MAX_FORMULAS: usize = 24;
const MAX_WORK: usize = 30_000;

/// Why a formula is assumed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// It is a condition of the case.
    Condition,
    /// It is an induction hypothesis.
    Hypothesis,
    /// It denies the goal.
    Denial,
}

/// Formulas that should not all be true at once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clause(pub Vec<(Role, Expr)>);

impl Clause {
    /// The clause for proving `goal` from `hypotheses`.
    pub fn new(hypotheses: &[Expr], goal: &Expr) -> Self {
        let assumed = hypotheses.iter().map(|formula| (Role::Hypothesis, formula.clone()));
        Self(assumed.chain([(Role::Denial, goal.negated())]).collect())
    }

    /// What is assumed, and what has to follow.
    pub fn sequent(&self) -> (Vec<Expr>, Expr) {
        let mut formulas: Vec<Expr> = self.0.iter().map(|(_, formula)| formula.clone()).collect();
        let denial = self.0.iter().rposition(|(role, _)| *role == Role::Denial);
        let last = denial.or(formulas.len().checked_sub(1));
        let goal = last.map_or_else(|| Expr::bool(false), |at| formulas.remove(at).negated());
        (formulas, goal)
    }

    /// The clause with `change` applied to each formula.
    pub fn map(&self, mut change: impl FnMut(&Expr) -> Expr) -> Self {
        Self(self.0.iter().map(|(role, formula)| (*role, change(formula))).collect())
    }

    /// A variable index that the clause does not use.
    pub fn unused_variable(&self) -> usize {
        self.0.iter().map(|(_, formula)| formula.scope() as usize).max().unwrap_or(0)
    }
}

/// What remains of `clause` on the branches that `oracle` allows, and the work that it took.
pub fn stuck_clauses(clause: Clause, rules: &[Rule], oracle: &dyn Oracle) -> (Vec<Clause>, usize) {
    let hypotheses = clause.0.iter().filter(|(role, _)| *role == Role::Hypothesis);
    let terms = hypotheses
        .flat_map(|(_, formula)| formula.subterms())
        .filter(|term| callee(term).is_some());
    let mut rewriter = Rewriter::new(&[], &[]);
    let simple = |call: &Expr| {
        call.with_args(call.args().iter().map(|arg| rewriter.simplify(arg)).collect())
    };
    let familiar = terms.map(simple).collect();
    let mut splitter = Splitter {
        given: clause.unused_variable(),
        rules,
        oracle,
        familiar,
        found: Vec::new(),
        branches: 0,
        work: 0,
    };
    splitter.split(clause, &[]);
    (distinct(splitter.found), splitter.work)
}

struct Splitter<'a> {
    /// Variables from here on come from splits, and splitting them again would never end.
    given: usize,
    rules: &'a [Rule],
    oracle: &'a dyn Oracle,
    familiar: Vec<Expr>,
    found: Vec<Clause>,
    branches: usize,
    work: usize,
}

impl Splitter<'_> {
    /// `origins` says which field of what each variable from a split stands for.
    fn split(&mut self, clause: Clause, origins: &[(Expr, Expr)]) {
        self.branches += 1;
        if self.found.len() >= MAX_CLAUSES || self.branches > MAX_BRANCHES || self.work > MAX_WORK {
            return;
        }
        let Some(clause) = self.simplify(clause) else { return };
        // The goal's own tests come first: they usually decide those of the hypotheses.
        let order = [Role::Condition, Role::Denial, Role::Hypothesis];
        let positions =
            order.iter().flat_map(|role| (0..clause.0.len()).filter(|at| clause.0[*at].0 == *role));
        match positions.into_iter().find_map(|at| branches(&clause, at, self.given)) {
            Some(branches) if clause.0.len() < MAX_FORMULAS => {
                let restored = |term: &Expr| {
                    origins.iter().rfold(term.clone(), |term, (new, old)| replaced(&term, new, old))
                };
                let truths: Vec<_> =
                    branches.iter().map(|arm| self.oracle.truth(&restored(&arm.test))).collect();
                let taken = truths.iter().position(|truth| *truth == Some(true));
                for (at, arm) in branches.into_iter().enumerate() {
                    if taken.map_or(truths[at] != Some(false), |taken| taken == at) {
                        self.split(arm.clause, &[origins, &arm.fields].concat());
                    }
                }
            }
            _ => self.found.push(clause),
        }
    }

    /// Simplifies each formula by the others until nothing changes; `None` if they contradict.
    fn simplify(&mut self, mut clause: Clause) -> Option<Clause> {
        for _ in 0..6 {
            let before = clause.clone();
            let mut at = 0;
            while let Some((role, formula)) =
                clause.0.get(at).filter(|_| self.work <= MAX_WORK).cloned()
            {
                let mut rewriter = Rewriter::new(self.rules, &self.familiar);
                let others = clause.0.iter().enumerate().filter(|(other, _)| *other != at);
                others.for_each(|(_, (_, other))| rewriter.assume(other));
                let simple = rewriter.simplify(&formula);
                self.work += rewriter.steps + 3 * clause.0.len();
                let mut parts = Vec::new();
                decompose(role, &simple, &mut parts);
                if parts.iter().any(|(_, part)| part.as_bool() == Some(false)) {
                    return None;
                }
                let count = parts.len();
                clause.0.splice(at..=at, parts);
                at += count;
            }
            let fixed = clause
                .0
                .iter()
                .find_map(|(role, formula)| solved(*role, &tightened(&clause, formula)));
            if let Some((variable, value)) = fixed {
                clause = clause.map(|formula| replaced(formula, &variable, &value));
            } else if clause == before {
                break;
            }
        }
        (!linear::clash(clause.0.iter().map(|(_, formula)| formula))).then_some(clause)
    }
}

/// Appends the formulas whose conjunction is `formula`.
fn decompose(role: Role, formula: &Expr, parts: &mut Vec<(Role, Expr)>) {
    let (atom, truth) = negation(formula).map_or((formula, true), |atom| (atom, false));
    let signed = |part: &Expr| if truth { part.clone() } else { part.negated() };
    let side = if role == Role::Denial { Role::Condition } else { role };
    match (atom.op(), atom.args(), truth) {
        _ if formula.as_bool() == Some(true) => {}
        _ if formula.size() > 3_000 => parts.push((role, formula.clone())),
        (Op::Prim(Prim::And), both, true) | (Op::Prim(Prim::Or), both, false) => {
            decompose(side, &signed(&both[0]), parts);
            decompose(role, &signed(&both[1]), parts);
        }
        (Op::Ite, [test, yes, no], _) if no.as_bool() == Some(!truth) => {
            decompose(side, test, parts);
            decompose(role, &signed(yes), parts);
        }
        (Op::Ite, [test, yes, no], _) if yes.as_bool() == Some(!truth) => {
            decompose(side, &test.negated(), parts);
            decompose(role, &signed(no), parts);
        }
        _ => parts.push((role, formula.clone())),
    }
}

/// `a == b` if `formula` is `a <= b` and the clause has `b <= a` too, and otherwise `formula`.
fn tightened(clause: &Clause, formula: &Expr) -> Expr {
    let has = |wanted: Expr| clause.0.iter().any(|(_, other)| *other == wanted);
    match operands(formula, Prim::Le) {
        Some((low, high)) if has(high.binary(Prim::Le, low)) => low.equals(high),
        _ => formula.clone(),
    }
}

/// The variable that an equation fixes, and its value.
fn solved(role: Role, formula: &Expr) -> Option<(Expr, Expr)> {
    let (left, right) = operands(formula, Prim::Eq).filter(|_| role != Role::Hypothesis)?;
    let mut sides = [(right, left), (left, right)].into_iter();
    let found =
        sides.find(|(variable, value)| var_index(variable).is_some() && !contains(value, variable));
    found.map(|(variable, value)| (variable.clone(), value.clone()))
}

/// One case of a clause.
struct Arm {
    test: Expr,
    clause: Clause,
    /// Its new variables, each with the field that it stands for.
    fields: Vec<(Expr, Expr)>,
}

/// The cases into which the formula at `at` divides the clause, if it is not a literal.
fn branches(clause: &Clause, at: usize, given: usize) -> Option<Vec<Arm>> {
    let (role, formula) = &clause.0[at];
    let with = |replacement: Expr, condition: Option<Expr>| {
        let mut branch = clause.clone();
        let test = condition.clone().unwrap_or_else(|| replacement.clone());
        branch.0[at] = (*role, replacement);
        branch.0.splice(0..0, condition.map(|condition| (Role::Condition, condition)));
        Arm { test, clause: branch, fields: Vec::new() }
    };
    let denied = negation(formula).and_then(|atom| operands(atom, Prim::And));
    let either = denied.map(|(left, right)| (left.negated(), right.negated()));
    let either = either
        .or_else(|| operands(formula, Prim::Or).map(|(left, right)| (left.clone(), right.clone())));
    if let Some((left, right)) = either {
        return Some(vec![with(left, None), with(right, None)]);
    }
    let test = first_test(formula)?;
    if let (Op::Is(_) | Op::Sel(..), [value]) = (test.op(), test.args()) {
        if var_index(value) >= Some(given) && is_recursive(value.sort()) {
            return None;
        }
        let fresh = clause.unused_variable().max(given);
        let case = |(ctor, fields): (usize, &Vec<_>)| {
            let shape = Expr::new(Op::Ctor(value.sort(), ctor), Expr::vars(fresh, fields));
            let mut branch = clause.map(|formula| replaced(formula, value, &shape));
            if var_index(value).is_none() {
                branch.0.insert(0, (Role::Condition, value.equals(&shape)));
            }
            let fields = shape.args().iter().cloned().zip(value.fields(ctor)).collect();
            Arm { test: value.is(ctor), clause: branch, fields }
        };
        return (fresh < PATTERN / 2)
            .then(|| value.sort().ctors().iter().enumerate().map(case).collect());
    }
    let case = |truth: bool| {
        let condition = if truth { test.clone() } else { test.negated() };
        with(replaced(formula, &test, &Expr::bool(truth)), Some(condition))
    };
    Some(vec![case(true), case(false)])
}

/// The outermost atom on which the value of `expr` branches.
fn first_test(expr: &Expr) -> Option<Expr> {
    match (expr.op(), expr.args()) {
        _ if expr.size() > 3_000 => None,
        (Op::Ite | Op::Prim(Prim::And | Prim::Or), [test, ..]) => {
            let atom = negation(test).unwrap_or(test);
            first_test(atom).or_else(|| Some(atom.clone()))
        }
        (Op::Is(_), [value]) => first_test(value).or_else(|| Some(expr.clone())),
        (Op::Sel(..), [value]) if value.sort().ctors().len() == 1 => {
            first_test(value).or_else(|| Some(expr.clone()))
        }
        (Op::Lambda(_), _) => None,
        (_, args) => args.iter().find_map(first_test),
    }
}
