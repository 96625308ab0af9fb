//! The two rewrites applied to every formula of a goal: inlining, and safety that is proven.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claim, Refusal};
use crate::logic::{Expr, Fun, FunKind, Op};

/// Rewrites a formula to one that is equal, given a plan's lemmas.
#[derive(Clone, Debug, Default)]
pub struct View {
    inline: FxHashSet<Fun>,
    always_safe: FxHashSet<Fun>,
    done: FxHashMap<Expr, Expr>,
}

impl View {
    /// Inlines these functions, and drops the safety conditions that `lemmas` settle.
    pub fn new(inline: &[Fun], lemmas: &[Claim]) -> Result<Self, Refusal> {
        // Without recursion there is no guard, so the equation holds everywhere.
        if inline.iter().any(|fun| fun.definition().recursive || fun.definition().body.is_none()) {
            return Err(Refusal::BadInline);
        }
        let settled = |lemma: &Claim| match lemma.body().op() {
            Op::Call(safe) => match safe.kind() {
                FunKind::Safe(fun) => (*lemma == Claim::total(*fun)).then_some(*safe),
                _ => None,
            },
            _ => None,
        };
        let always_safe = lemmas.iter().filter_map(settled).collect();
        Ok(Self {
            inline: inline.iter().copied().collect(),
            always_safe,
            done: FxHashMap::default(),
        })
    }

    /// The rewritten expression.
    pub fn apply(&mut self, expr: &Expr) -> Expr {
        if let Some(known) = self.done.get(expr) {
            return known.clone();
        }
        let args: Vec<Expr> = expr.args().iter().map(|arg| self.apply(arg)).collect();
        let result = match expr.op() {
            Op::Call(fun) if self.always_safe.contains(fun) => Expr::bool(true),
            Op::Call(fun) if self.inline.contains(fun) => {
                let body = fun.definition().body.as_ref().expect("checked on construction");
                self.apply(&body.substitute(&args))
            }
            // Rebuilding reduces the lambda, whose body has not been rewritten yet.
            Op::Apply if matches!(args[0].op(), Op::Lambda(_)) => self.apply(&expr.with_args(args)),
            _ => expr.with_args(args),
        };
        self.done.insert(expr.clone(), result.clone());
        result
    }
}
