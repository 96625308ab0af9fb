//! Questions about expressions that every part of the search asks.

mod claims;
mod definitions;
mod patterns;
mod recursion;
mod sorts;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use rustc_hash::FxHashSet;

pub use claims::{
    claim_at, claim_of, conjuncts, horn, implication, renumbered_like, without_safety,
};
pub use definitions::{
    code, constants, inlined, is_builder, is_dear_to_unfold, is_stored, is_transparent, owner,
    reachable, to_inline, unfolded, without_wrappers,
};
pub use patterns::{Bindings, PATTERN, as_pattern, is_instance, unknowns};
pub use recursion::{
    changes, counts_down, is_join, is_long_count, is_one_less, is_one_more, looks_two_deep, starts,
    state_places,
};
pub use sorts::{
    is_choice, is_numeral, is_recursive, is_tree, items, list_shape, parts, prepended, simplest,
    singleton,
};

/// Above any variable of a conjecture, so that a lambda's parameter is the highest.
pub const BOUND: usize = 500;

/// The index of `expr`, if it is a variable.
pub fn var_index(expr: &Expr) -> Option<usize> {
    if let Op::Var(index, _) = expr.op() { Some(*index as usize) } else { None }
}

/// The function that `expr` calls, if it is a call.
pub fn callee(expr: &Expr) -> Option<Fun> {
    if let Op::Call(fun) = expr.op() { Some(*fun) } else { None }
}

/// The operands of `expr`, if it is this binary primitive.
pub fn operands(expr: &Expr, prim: Prim) -> Option<(&Expr, &Expr)> {
    (*expr.op() == Op::Prim(prim)).then(|| (&expr.args()[0], &expr.args()[1]))
}

/// What `expr` negates, if it is a negation.
pub fn negation(expr: &Expr) -> Option<&Expr> {
    (*expr.op() == Op::Prim(Prim::Not)).then(|| &expr.args()[0])
}

/// Whether `expr` is a number or a truth value.
pub fn is_literal(expr: &Expr) -> bool {
    matches!(expr.op(), Op::Int(_) | Op::Bool(_) | Op::Rat(_) | Op::Float(_))
}

/// Whether `expr` is built by a constructor.
pub fn is_ctor(expr: &Expr) -> bool {
    matches!(expr.op(), Op::Ctor(..))
}

/// Whether `expr` spells out a value of a sort that has one constructor.
pub fn is_record(expr: &Expr) -> bool {
    is_ctor(expr) && expr.sort().ctors().len() == 1
}

/// The value that `expr` is a field of, however deep, or else `expr`.
pub fn without_selectors(mut expr: &Expr) -> &Expr {
    while let (Op::Sel(..), [whole]) = (expr.op(), expr.args()) {
        expr = whole;
    }
    expr
}

/// The variables of `expr`, in order of first occurrence.
pub fn variables(expr: &Expr) -> Vec<Expr> {
    expr.subterms().into_iter().filter(|term| var_index(term).is_some()).cloned().collect()
}

/// Whether `part` occurs in `whole`.
pub fn contains(whole: &Expr, part: &Expr) -> bool {
    match whole.size() {
        size if size <= part.size() && size < u32::MAX => whole == part,
        // Walking a small term as a tree is cheaper than remembering what was seen.
        ..400 => whole.args().iter().any(|arg| contains(arg, part)),
        _ => whole.subterms().contains(&part),
    }
}

/// `expr` with every occurrence of `from` replaced.
pub fn replaced(expr: &Expr, from: &Expr, to: &Expr) -> Expr {
    expr.replace(&mut |term| {
        if term == from {
            Some(to.clone())
        } else {
            (term.size() < from.size()).then(|| term.clone())
        }
    })
}

/// The functions and closures that `expr` mentions, in order of first occurrence.
pub fn functions(expr: &Expr) -> Vec<Fun> {
    let mentioned = expr.subterms().into_iter().filter_map(|term| match term.op() {
        Op::Call(fun) | Op::Lambda(fun) => Some(*fun),
        _ => None,
    });
    distinct(mentioned)
}

/// The first of each value, in order.
pub fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

/// Whether `term` divides by, or multiplies two, integers that are not literals.
pub fn is_nonlinear(term: &Expr) -> bool {
    term.sort() == Sort::int()
        && match term.op() {
            Op::Prim(Prim::Div | Prim::Rem) => !is_literal(&term.args()[1]),
            Op::Prim(Prim::Mul) => !term.args().iter().any(is_literal),
            _ => false,
        }
}

/// The constructor tests under which the fields in `expr` exist.
pub fn guards(expr: &Expr) -> Vec<Expr> {
    let guard = |term: &Expr| match *term.op() {
        Op::Sel(ctor, _) => Some(term.args()[0].is(ctor)).filter(|test| test.as_bool().is_none()),
        _ => None,
    };
    distinct(expr.subterms().into_iter().filter_map(guard))
}
