//! The two rewrites applied to every formula of a goal: inlining, and safety that is proven.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claim, Refusal};
use crate::logic::{Expr, Fun, FunKind, Meter, Op};

/// Rewrites a formula to one that is equal, given a certificate's lemmas.
#[derive(Clone, Debug, Default)]
pub struct View {
    inline: FxHashSet<Fun>,
    always_safe: FxHashSet<Fun>,
}

impl View {
    /// Inlines these functions, and drops the safety conditions that `lemmas` settle.
    pub fn new<'a>(
        inline: &[Fun],
        lemmas: impl IntoIterator<Item = &'a Claim>,
    ) -> Result<Self, Refusal> {
        // Without recursion there is no guard, so the equation holds everywhere.
        if inline.iter().any(|fun| fun.definition().recursive || fun.definition().body.is_none()) {
            return Err(Refusal::BadInline);
        }
        let settled = |lemma: &Claim| {
            let Op::Call(safe) = lemma.body().op() else { return None };
            let FunKind::Safe(fun) = safe.kind() else { return None };
            (*lemma == Claim::total(*fun)).then_some(*safe)
        };
        Ok(Self {
            inline: inline.iter().copied().collect(),
            always_safe: lemmas.into_iter().filter_map(settled).collect(),
        })
    }

    /// Whether this safety predicate holds everywhere.
    pub fn holds(&self, predicate: Fun) -> bool {
        self.always_safe.contains(&predicate)
    }

    /// Whether calls of `fun` give way to its body.
    pub fn inlines(&self, fun: Fun) -> bool {
        self.inline.contains(&fun)
    }

    /// The rewritten expression.
    pub fn apply(&self, expr: &Expr) -> Expr {
        Meter::unlimited(|meter| self.rewrite(expr, &mut FxHashMap::default(), meter))
    }

    pub(super) fn rewrite(
        &self,
        expr: &Expr,
        done: &mut FxHashMap<Expr, Expr>,
        meter: &mut Meter,
    ) -> Option<Expr> {
        if let Some(known) = done.get(expr) {
            return Some(known.clone());
        }
        let result = meter.visit(expr, |meter| {
            let args = expr.args().iter().map(|arg| self.rewrite(arg, done, meter));
            let args: Vec<Expr> = args.collect::<Option<_>>()?;
            match expr.op() {
                Op::Call(fun) if self.holds(*fun) => Some(Expr::bool(true)),
                Op::Call(fun) if self.inlines(*fun) => {
                    let body = fun.definition().body.as_ref().expect("checked on construction");
                    self.rewrite(&meter.substitute(body, &args)?, done, meter)
                }
                // Rebuilding reduces the lambda, whose body has not been rewritten yet.
                Op::Apply if matches!(args[0].op(), Op::Lambda(_)) => {
                    self.rewrite(&meter.with_args(expr, args)?, done, meter)
                }
                _ => meter.with_args(expr, args),
            }
        })?;
        done.insert(expr.clone(), result.clone());
        Some(result)
    }
}
