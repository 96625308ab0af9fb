//! Rewrites a term by definitions, lemmas and what the case assumes.

use std::cell::Cell;
use std::rc::Rc;

use num_traits::ToPrimitive;
use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, FunKind, Op};
use rustc_hash::FxHashMap;

use super::linear;
use crate::terms::{
    Bindings, callee, conjuncts, contains, horn, is_ctor, negation, operands, unknowns, var_index,
};

const MAX_STEPS: usize = 3_000;
const MAX_DEPTH: usize = 60;
const LARGEST_ARGUMENT: u32 = 200;
const LARGEST_TERM: u32 = 3_000;

/// A conditional equation over pattern variables, used from left to right.
#[derive(Clone, Debug)]
pub struct Rule {
    conditions: Vec<Expr>,
    left: Expr,
    right: Expr,
    /// Shared by its copies.
    fired: Rc<Cell<bool>>,
}

impl Rule {
    /// Whether it has rewritten anything.
    pub fn has_fired(&self) -> bool {
        self.fired.get()
    }

    /// What would have to hold for it to rewrite `term`.
    pub fn conditions_for(&self, term: &Expr) -> Vec<Expr> {
        let bindings = Bindings::matching(&self.left, term);
        bindings
            .iter()
            .flat_map(|bindings| self.conditions.iter().map(|condition| bindings.apply(condition)))
            .collect()
    }

    /// The rules that a formula over pattern variables yields without looping.
    pub fn from_formula(formula: &Expr) -> Vec<Self> {
        let (conditions, conclusion) = horn(formula);
        let rule = |left: &Expr, right: &Expr| {
            let bound = unknowns(left);
            let closed =
                conditions.iter().chain([right]).flat_map(unknowns).all(|v| bound.contains(&v));
            let loops =
                right.subterms().iter().any(|term| Bindings::matching(left, term).is_some());
            let usable = closed && !loops && !left.args().is_empty() && !is_ctor(left);
            usable.then(|| Self {
                conditions: conditions.clone(),
                left: left.clone(),
                right: right.clone(),
                fired: Rc::default(),
            })
        };
        let of_part = |part: &Expr| match (operands(part, Prim::Eq), negation(part)) {
            (Some((left, right)), _) => {
                let sides = [(left, right), (right, left)].into_iter();
                sides
                    .filter(|(from, _)| callee(from).is_some())
                    .find_map(|(from, to)| rule(from, to))
            }
            (_, Some(atom)) => rule(atom, &Expr::bool(false)),
            _ => rule(part, &Expr::bool(true)),
        };
        conjuncts(&conclusion).iter().filter_map(of_part).collect()
    }
}

/// Simplifies terms under fixed assumptions.
pub struct Rewriter<'a> {
    rules: &'a [Rule],
    /// Calls that the induction hypotheses mention: unfolding to these is progress.
    familiar: &'a [Expr],
    facts: FxHashMap<Expr, Expr>,
    done: FxHashMap<Expr, Expr>,
    depth: usize,
    /// How many nodes it has visited.
    pub steps: usize,
}

impl<'a> Rewriter<'a> {
    /// A rewriter that assumes nothing.
    pub fn new(rules: &'a [Rule], familiar: &'a [Expr]) -> Self {
        Self {
            rules,
            familiar,
            facts: FxHashMap::default(),
            done: FxHashMap::default(),
            depth: 0,
            steps: 0,
        }
    }

    /// Takes a simplified literal to be true.
    pub fn assume(&mut self, literal: &Expr) {
        let (atom, truth) = negation(literal).map_or((literal, true), |atom| (atom, false));
        self.facts.insert(atom.clone(), Expr::bool(truth));
        if let Some((left, right)) = operands(atom, Prim::Eq) {
            self.facts.insert(right.equals(left), Expr::bool(truth));
            for (term, value) in [(left, right), (right, left)] {
                if truth
                    && !is_ctor(term)
                    && !term.args().is_empty()
                    && is_ctor(value)
                    && !contains(value, term)
                {
                    self.facts.insert(term.clone(), value.clone());
                }
            }
        }
        if let (Some((left, right)), false) = (operands(atom, Prim::Le), truth) {
            self.facts.insert(right.binary(Prim::Le, left), Expr::bool(true));
            self.facts.insert(right.equals(left), Expr::bool(false));
            self.facts.insert(left.equals(right), Expr::bool(false));
        }
    }

    /// The simplest form of `expr` that it can find.
    pub fn simplify(&mut self, expr: &Expr) -> Expr {
        if let Some(known) = self.facts.get(expr).or_else(|| self.done.get(expr)) {
            return known.clone();
        }
        if self.steps > MAX_STEPS || self.depth > MAX_DEPTH || expr.size() > LARGEST_TERM {
            return expr.clone();
        }
        self.steps += 1;
        self.depth += 1;
        let result = match (expr.op(), expr.args()) {
            (Op::Ite, [test, yes, no]) => match self.simplify(test) {
                test if test.as_bool() == Some(true) => self.simplify(yes),
                test if test.as_bool() == Some(false) => self.simplify(no),
                test => test.ite(&self.simplify(yes), &self.simplify(no)),
            },
            (_, args) => {
                let node = expr.with_args(args.iter().map(|arg| self.simplify(arg)).collect());
                let reduced_lambda = *expr.op() == Op::Apply && node.op() != expr.op();
                match self.step(&node) {
                    Some(next) if next != node => self.simplify(&next),
                    _ if reduced_lambda => self.simplify(&node),
                    _ => node,
                }
            }
        };
        self.depth -= 1;
        self.done.insert(expr.clone(), result.clone());
        result
    }

    /// One rewrite at the root of a term whose arguments are simple.
    fn step(&mut self, node: &Expr) -> Option<Expr> {
        if let Some(known) = self.facts.get(node) {
            return Some(known.clone());
        }
        if let Some((left, right)) = operands(node, Prim::Eq) {
            if is_ctor(left) && left.op() == right.op() {
                return Some(Expr::all(
                    left.args().iter().zip(right.args()).map(|(a, b)| a.equals(b)),
                ));
            }
            for (literal, other) in [(left, right), (right, left)] {
                if let Some(truth) = literal.as_bool() {
                    return Some(if truth { other.clone() } else { other.negated() });
                }
            }
        }
        if let (Op::Is(_) | Op::Sel(..), [call]) = (node.op(), node.args())
            && let Some(body) = callee(call).and_then(|fun| fun.definition().body.as_ref())
            && let Some(built) = self.decide(body, call.args()).filter(is_ctor)
        {
            // A match needs the constructor, even where unfolding is otherwise no progress.
            return Some(node.with_args(vec![built]));
        }
        let unfolded = callee(node).and_then(|fun| self.unfold(fun, node.args()));
        let normal = || linear::normalise(node).filter(|normal| normal != node);
        unfolded.or_else(|| self.by_rule(node)).or_else(normal)
    }

    fn by_rule(&mut self, node: &Expr) -> Option<Expr> {
        self.rules.iter().filter(|rule| rule.left.op() == node.op()).find_map(|rule| {
            let bindings = Bindings::matching(&rule.left, node)?;
            let mut conditions = rule.conditions.iter().map(|condition| bindings.apply(condition));
            self.depth += MAX_DEPTH / 5;
            let holds =
                conditions.all(|condition| self.simplify(&condition).as_bool() == Some(true));
            self.depth -= MAX_DEPTH / 5;
            rule.fired.set(rule.fired.get() || holds);
            holds.then(|| bindings.apply(&rule.right))
        })
    }

    /// The body of a call, unless that would only expose the same recursion again.
    fn unfold(&mut self, fun: Fun, args: &[Expr]) -> Option<Expr> {
        let definition = fun.definition();
        let body = definition.body.as_ref()?;
        if !definition.recursive {
            return Some(body.substitute(args));
        }
        if args.iter().any(|arg| arg.size() > LARGEST_ARGUMENT) {
            return None;
        }
        let residue = self.decide(body, args)?;
        self.steps += residue.size().min(LARGEST_TERM) as usize / 16;
        let inspects_data = body.subterms().iter().any(|term| is_pattern_test(term));
        let is_progress = |term: &&Expr| match callee(term) {
            Some(called) if called == fun && !args.iter().any(|arg| contains(arg, term)) => {
                let simple =
                    term.with_args(term.args().iter().map(|arg| self.simplify(arg)).collect());
                self.familiar.contains(&simple) || shrinks(simple.args(), args)
            }
            _ => true,
        };
        let structural = inspects_data && definition.guard.as_bool() == Some(true);
        let is_builtin = !matches!(fun.kind(), FunKind::Stored(..));
        (structural || is_builtin || residue.subterms().iter().all(is_progress)).then_some(residue)
    }

    /// The body on `args` with its decided branches taken, unless it matches on an unknown value.
    fn decide(&mut self, body: &Expr, args: &[Expr]) -> Option<Expr> {
        let (Op::Ite, [test, yes, no]) = (body.op(), body.args()) else {
            return Some(body.substitute(args));
        };
        if self.steps > MAX_STEPS {
            return None;
        }
        let instance = test.substitute(args);
        // A test that recurs must wait, or deciding it would unfold without end.
        let recurs = test.subterms().iter().any(|term| callee(term).is_some());
        let instance = if recurs && !self.facts.contains_key(&instance) {
            instance
        } else {
            self.simplify(&instance)
        };
        match instance.as_bool() {
            Some(truth) => self.decide(if truth { yes } else { no }, args),
            None if is_pattern_test(test) || body.size() > LARGEST_TERM => None,
            None => Some(instance.ite(&self.decide(yes, args)?, &self.decide(no, args)?)),
        }
    }
}

/// Whether `test` asks for the constructor of a parameter, or of a part of one.
fn is_pattern_test(test: &Expr) -> bool {
    fn is_part(term: &Expr) -> bool {
        var_index(term).is_some() || (matches!(term.op(), Op::Sel(..)) && is_part(&term.args()[0]))
    }
    matches!(test.op(), Op::Is(_)) && is_part(&test.args()[0])
}

/// Whether a recursive call's arguments look simpler than the caller's.
fn shrinks(inner: &[Expr], outer: &[Expr]) -> bool {
    let magnitude =
        |expr: &Expr| if let Op::Int(n) = expr.op() { n.magnitude().to_u8() } else { None };
    inner.iter().zip(outer).any(|(inner, outer)| match (magnitude(inner), magnitude(outer)) {
        (Some(inner), Some(outer)) => inner < outer && outer < 8,
        _ => (is_ctor(outer) && !is_ctor(inner)) || inner.size() < outer.size(),
    })
}
