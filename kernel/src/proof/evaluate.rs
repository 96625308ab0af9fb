//! Evaluation within a goal. Each step replaces a call by its body, where that equation holds.
//!
//! A term may have variables. Whatever they leave undecided stays as it is, and so do a division
//! by zero and a field of the wrong constructor. Nothing here shows that a term is safe: its
//! safety is another term.

use rustc_hash::FxHashMap;

use super::View;
use crate::lang::{MAX_DEPTH, MAX_NESTING, Prim};
use crate::logic::{Expr, Fun, FunKind, Op, arithmetic_steps};

/// The steps that one instance of evaluation may take.
pub const EVALUATION_FUEL: u64 = 1_000_000;

/// A term that equals `term`, with its calls unfolded as far as their arguments decide them.
/// `None` if that takes more than `fuel` steps, of which a long number takes many, or nests too deep.
pub fn evaluate(term: &Expr, view: &View, fuel: &mut u64) -> Option<Expr> {
    let mut evaluator = Evaluator { view, fuel, depth: 0, calls: FxHashMap::default() };
    evaluator.term(term, &mut Frame { args: None, done: FxHashMap::default() })
}

struct Evaluator<'a> {
    view: &'a View,
    fuel: &'a mut u64,
    depth: u32,
    calls: FxHashMap<(Fun, Vec<Expr>), Expr>,
}

/// The body being evaluated. Outside any, the variables are the goal's own.
struct Frame<'a> {
    args: Option<&'a [Expr]>,
    done: FxHashMap<Expr, Expr>,
}

impl Evaluator<'_> {
    fn burn(&mut self, steps: usize) -> Option<()> {
        let left = self.fuel.checked_sub(steps as u64);
        *self.fuel = left.unwrap_or(0);
        left.map(drop)
    }

    fn term(&mut self, term: &Expr, frame: &mut Frame) -> Option<Expr> {
        match (term.op(), frame.args) {
            (Op::Var(index, _), Some(args)) => return args.get(*index as usize).cloned(),
            _ if frame.done.contains_key(term) => return frame.done.get(term).cloned(),
            _ if self.depth == 2 * MAX_DEPTH => return None,
            _ => self.burn(1 + term.args().len() / 16)?,
        }
        self.depth += 1;
        let value = self.node(term, frame).filter(|value| value.depth() <= MAX_NESTING)?;
        self.depth -= 1;
        frame.done.insert(term.clone(), value.clone());
        Some(value)
    }

    fn node(&mut self, mut term: &Expr, frame: &mut Frame) -> Option<Expr> {
        // A match on a known constructor passes over the other arms without building their tests.
        while let (Op::Ite, [test, _, otherwise]) = (term.op(), term.args())
            && let (Op::Is(wanted), [value]) = (test.op(), test.args())
            && *otherwise.op() == Op::Ite
            && matches!(self.term(value, frame)?.op(), Op::Ctor(_, own) if own != wanted)
        {
            self.burn(2)?;
            term = otherwise;
        }
        if let (Op::Ite | Op::Prim(Prim::And | Prim::Or), [test, rest @ ..]) =
            (term.op(), term.args())
            && let Some(truth) = self.term(test, frame)?.as_bool()
        {
            return match (term.op(), truth) {
                (Op::Ite, false) => self.term(&rest[1], frame),
                (Op::Prim(Prim::And), false) | (Op::Prim(Prim::Or), true) => {
                    Some(Expr::bool(truth))
                }
                _ => self.term(&rest[0], frame),
            };
        }
        let args = term.args().iter().map(|arg| self.term(arg, frame));
        let args: Vec<Expr> = args.collect::<Option<_>>()?;
        match (term.op(), args.first().map(Expr::op)) {
            (Op::Call(fun), _) => self.call(*fun, args),
            (Op::Apply, Some(&Op::Lambda(closure))) => {
                self.burn(args[0].args().len() / 16)?;
                self.call(closure, [args[0].args(), &args[1..]].concat())
            }
            (Op::Prim(Prim::Eq), Some(Op::Ctor(..))) if self.differ(&args[0], &args[1])? => {
                Some(Expr::bool(false))
            }
            (Op::Prim(_), _) => self.burn(arithmetic_steps(&args)).map(|()| term.with_args(args)),
            _ => Some(term.with_args(args)),
        }
    }

    /// Whether two values have, at some place, different constructors or constants.
    fn differ(&mut self, left: &Expr, right: &Expr) -> Option<bool> {
        let mut pending = vec![(left, right)];
        while let Some((left, right)) = pending.pop() {
            self.burn(1 + arithmetic_steps([left, right]))?;
            if matches!(left.op(), Op::Ctor(..)) && left.op() == right.op() {
                let fields = left.args().iter().zip(right.args()).rev();
                pending.extend(fields.filter(|(left, right)| left != right));
            } else if left.equals(right).as_bool() == Some(false) {
                return Some(true);
            }
        }
        Some(false)
    }

    fn call(&mut self, fun: Fun, args: Vec<Expr>) -> Option<Expr> {
        if self.view.holds(fun) {
            return Some(Expr::bool(true));
        }
        let key = (fun, args);
        if let Some(known) = self.calls.get(&key) {
            return Some(known.clone());
        }
        let (definition, args) = (fun.definition(), &key.1);
        let frame = &mut Frame { args: Some(args), done: FxHashMap::default() };
        let value = match &definition.body {
            Some(body)
                if self.is_decided(fun, body, frame)?
                    && self.term(&definition.guard, frame)?.as_bool() == Some(true) =>
            {
                self.term(body, frame)?
            }
            _ => fun.call(args.clone()),
        };
        self.calls.insert(key, value.clone());
        Some(value)
    }

    /// Whether unfolding makes progress. A wrong answer here only wastes fuel, or stops early.
    fn is_decided(&mut self, fun: Fun, body: &Expr, frame: &mut Frame) -> Option<bool> {
        let owner = if let FunKind::Safe(owner) = fun.kind() { *owner } else { fun };
        let args = frame.args?;
        let is_built = |at: &usize| matches!(args[*at].op(), Op::Ctor(..));
        Some(
            !fun.definition().recursive
                || args.iter().all(|arg| arg.scope() == 0)
                || owner.definition().descent.first().is_some_and(is_built)
                || (*body.op() == Op::Ite
                    && self.term(&body.args()[0], frame)?.as_bool().is_some()),
        )
    }
}
