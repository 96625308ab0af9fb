//! The code behind a formula, and which of it is worth unfolding.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, FunKind, Op, Shape, Sort};
use rustc_hash::FxHashMap;

use super::{callee, distinct, functions, is_literal, is_recursive};
use crate::tuning::TUNING;

/// At most `limit` of `roots` and the functions that their definitions reach, nearest first.
pub fn reachable(roots: impl IntoIterator<Item = Fun>, limit: usize) -> Vec<Fun> {
    let mut found = distinct(roots);
    let mut next = 0;
    while next < found.len() && found.len() < limit {
        let definition = found[next].definition();
        for formula in definition.body.iter().chain(&definition.fact) {
            for fun in functions(formula) {
                if !found.contains(&fun) {
                    found.push(fun);
                }
            }
        }
        next += 1;
    }
    found
}

/// Whether a program declares `fun`.
pub fn is_stored(fun: Fun) -> bool {
    matches!(fun.kind(), FunKind::Stored(..))
}

/// `formula` and the bodies of the functions that it reaches.
pub fn code(formula: &Expr) -> Vec<&Expr> {
    let reached = reachable(functions(formula), TUNING.horizon).into_iter();
    [formula].into_iter().chain(reached.filter_map(|fun| fun.definition().body.as_ref())).collect()
}

/// The numbers that `formula` and its functions mention.
pub fn constants(formula: &Expr) -> Vec<Expr> {
    let parts = code(formula).into_iter().flat_map(Expr::subterms);
    let numbers = parts.filter(|term| is_literal(term) && term.as_bool().is_none());
    distinct(numbers.cloned()).into_iter().take(64).collect()
}

/// The function whose safety `fun` is, or else `fun`.
pub fn owner(fun: Fun) -> Fun {
    if let FunKind::Safe(owner) = fun.kind() { *owner } else { fun }
}

/// Whether `fun` is only a short name for its body, so that nothing is gained by keeping the call.
/// One that matches on data is more: it is a way to look at that data.
pub fn is_transparent(fun: Fun) -> bool {
    let definition = fun.definition();
    let is_short = |body: &Expr| {
        let has = |test: fn(&Op) -> bool| body.subterms().iter().any(|term| test(term.op()));
        // Applying a lambda copies its body, so applying a parameter twice could double at each call.
        let applications = || body.subterms().iter().filter(|term| *term.op() == Op::Apply).count();
        body.size() <= 400
            && applications() < 2
            && !has(|op| matches!(op, Op::Is(_)))
            && (body.size() <= TUNING.transparent_size || !has(|op| *op == Op::Ite))
    };
    // Applying a lambda copies its body, so one that composes lambdas could double at each call.
    let composes = matches!(fun.result().shape(), Shape::Arrow(..));
    !definition.recursive
        && !composes
        && !matches!(fun.kind(), FunKind::Closure)
        && definition.body.as_ref().is_some_and(is_short)
}

/// Whether `fun` has no recursion, and divides so often or has so many pieces that a lemma about it
/// serves the solver better than its body does.
pub fn is_dear_to_unfold(fun: Fun) -> bool {
    let body = fun.definition().body.as_ref().filter(|_| !fun.definition().recursive).map(inlined);
    let divides = |term: &&&Expr| matches!(term.op(), Op::Prim(Prim::Div | Prim::Rem));
    let is_table = fun.params() == [Sort::int()] && fun.result() == Sort::int();
    let is_piece = |term: &&&Expr| is_table && *term.op() == Op::Ite;
    body.is_some_and(|body| {
        body.subterms().iter().filter(|it| divides(it) || is_piece(it)).count() > 3
    })
}

/// Whether `fun` makes a tree or a list from others by looking into them, with no recursion.
pub fn is_builder(fun: Fun) -> bool {
    let definition = fun.definition();
    let takes_apart =
        |term: &&Expr| matches!(term.op(), Op::Sel(..)) && term.sort() == fun.result();
    let rearranges = |inner: &Fun| {
        let body = inner.definition().body.iter().filter(|_| !inner.definition().recursive);
        body.flat_map(Expr::subterms).filter(takes_apart).count()
    };
    is_stored(fun)
        && !definition.recursive
        && definition.safe.is_none()
        && is_recursive(fun.result())
        && fun.params().contains(&fun.result())
        && reachable([fun], TUNING.signature).iter().map(rearranges).sum::<usize>() > 2
}

/// The transparent functions that `formulas` reach, but for those that would grow too large.
pub fn to_inline<'a>(formulas: impl Iterator<Item = &'a Expr>) -> Vec<Fun> {
    fn size(fun: Fun, known: &mut FxHashMap<Fun, Option<usize>>) -> Option<usize> {
        if let Some(known) = known.get(&fun) {
            return *known;
        }
        let parts =
            fun.definition().body.iter().filter(|_| is_transparent(fun)).flat_map(Expr::subterms);
        let total: usize =
            parts.map(|part| callee(part).and_then(|inner| size(inner, known)).unwrap_or(1)).sum();
        *known.entry(fun).or_insert(Some(total).filter(|total| (1..=300).contains(total)))
    }
    let (mut found, mut known) =
        (reachable(formulas.flat_map(functions), 2 * TUNING.horizon), FxHashMap::default());
    found.retain(|fun| size(*fun, &mut known).is_some());
    found
}

/// `expr` with the calls that `unfolds` accepts replaced by their bodies, within a size limit.
pub fn unfolded(expr: &Expr, unfolds: &dyn Fn(Fun) -> bool) -> Expr {
    let mut current = expr.clone();
    for _ in 0..12 {
        let next = current.replace(&mut |term| {
            let body = callee(term).filter(|fun| unfolds(*fun))?.definition().body.as_ref()?;
            Some(body.substitute(term.args()))
        });
        if next == current || next.size() > 20_000 {
            break;
        }
        current = next;
    }
    current
}

/// `expr` with the functions unfolded that do not recur, but lead to one that does.
pub fn without_wrappers(expr: &Expr) -> Expr {
    let recurs = |fun: &Fun| fun.definition().recursive;
    unfolded(expr, &|fun| !recurs(&fun) && reachable([fun], TUNING.horizon).iter().any(recurs))
}

/// `expr` with its transparent calls unfolded.
pub fn inlined(expr: &Expr) -> Expr {
    unfolded(expr, &is_transparent)
}
