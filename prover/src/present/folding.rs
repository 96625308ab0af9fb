//! Puts the author's short functions back where the search has unfolded them.

use std::cmp::Reverse;

use oath_kernel::logic::{Expr, Fun, Op};
use oath_lemmas::terms::{
    Bindings, PATTERN, as_pattern, distinct, inlined, is_stored, is_transparent,
};

/// A body any smaller says no more than its call.
const SMALLEST: u32 = 3;

/// Functions with their unfolded bodies as patterns, the largest first.
pub struct Folder(Vec<(Fun, Expr)>);

impl Folder {
    pub fn new(functions: impl IntoIterator<Item = Fun>) -> Self {
        let rule = |fun: Fun| {
            let body = fun.definition().body.as_ref();
            let body = inlined(body.filter(|_| is_stored(fun) && is_transparent(fun))?);
            // Plain arithmetic is like too many other things to be sure that it was this function.
            let is_telling = |term: &&Expr| {
                matches!(term.op(), Op::Call(_) | Op::Ctor(..) | Op::Sel(..) | Op::Ite)
            };
            (body.size() >= SMALLEST && body.subterms().iter().any(is_telling))
                .then(|| (fun, as_pattern(&body)))
        };
        let mut rules: Vec<_> = distinct(functions).into_iter().filter_map(rule).collect();
        rules.sort_by_key(|(_, pattern)| Reverse(pattern.size()));
        Self(rules)
    }

    /// An expression with the same value as `expr`.
    pub fn fold(&self, expr: &Expr) -> Expr {
        expr.replace(&mut |term| {
            self.0.iter().find_map(|(fun, pattern)| {
                let bindings = Bindings::matching(pattern, term)?;
                let params = Expr::vars(PATTERN, fun.params());
                let args = params.iter().map(|param| Some(self.fold(bindings.get(param)?)));
                Some(fun.call(args.collect::<Option<_>>()?))
            })
        })
    }
}
