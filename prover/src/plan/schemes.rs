//! The inductions that a claim's calls suggest, most promising first.

use oath_kernel::logic::{Expr, Fun, FunKind, Op, Sort};
use oath_kernel::proof::{Claim, Order};
use oath_lemmas::stuck::Rewriter;
use oath_lemmas::terms::{
    callee, distinct, functions, is_recursive, reachable, var_index, variables,
};

use super::{HORIZON, Leaf, Scheme, Tree};

const MAX_SPLITS: usize = 4;
const MAX_CASES: usize = 24;

/// Schemes for `claim`, whose formula is `body` once proven safety is dropped.
/// `measure` gives the integers that a function's recursion is known to lower.
pub fn schemes(
    claim: &Claim,
    body: &Expr,
    measure: &dyn Fn(Fun) -> Option<Vec<Expr>>,
) -> Vec<Scheme> {
    let simple = Rewriter::new(&[], &[]).simplify(body);
    let recurs = |term: &&Expr| callee(term).is_some_and(|fun| fun.definition().recursive);
    let calls: Vec<Expr> = simple.subterms().into_iter().filter(recurs).take(40).cloned().collect();
    let root = Leaf::root(claim);
    let mut scored: Vec<(i64, Scheme)> = Vec::new();
    let mut voted: Vec<usize> = Vec::new();
    for call in &calls {
        let (tree, split) = following(call, &root);
        let fun = owner(callee(call).expect("a call"));
        if fun.definition().guard.as_bool() == Some(true) {
            voted.extend(&split);
            if !split.is_empty() {
                let score = split.iter().map(|at| merit(*at, &calls, &root)).min().unwrap_or(0);
                let detail = tree.leaves(root.clone()).len().min(5) as i64;
                scored.push((score * 8 + detail, structural(split, tree)));
            }
        } else if call.scope() > 0 {
            let changes = |at: usize| {
                fun.definition().calls.iter().any(|c| var_index(&c.args[at]) != Some(at))
            };
            let is_shape = |arg: &Expr| {
                arg.scope() > 0
                    && arg.subterms().iter().all(|t| matches!(t.op(), Op::Var(..) | Op::Ctor(..)))
            };
            let is_free =
                (0..call.args().len()).all(|at| !changes(at) || is_shape(&call.args()[at]));
            let by_measure = || {
                Some(Order::Measure(
                    measure(fun)?.iter().map(|m| m.substitute(call.args())).collect(),
                ))
            };
            let order = if is_free {
                Some(Order::Recursion(fun, call.args().to_vec()))
            } else {
                by_measure()
            };
            let guide = Some(fun.call(call.args().to_vec()));
            // Splitting the same variables structurally would give hypotheses that the call never meets.
            let merit = split.iter().map(|at| merit(*at, &calls, &root) * 8 + 6).min().unwrap_or(0);
            scored.extend(order.map(|order| {
                (
                    if is_free && split.is_empty() && is_accumulated(call, &calls) {
                        4
                    } else if is_free {
                        merit.max(20)
                    } else {
                        -20
                    },
                    Scheme { order: Some(order), tree, guide },
                )
            }));
        }
    }
    let mut voted = distinct(voted);
    voted.sort_by_key(|at| -merit(*at, &calls, &root));
    let best = scored.iter().map(|(score, _)| *score).max().unwrap_or(0);
    if (2..=3).contains(&voted.len()) {
        scored.push((best - 6, structural(voted.clone(), splitting(&voted, &root))));
    }
    let world = reachable(functions(&simple), HORIZON);
    let steps_by_two = world
        .iter()
        .flat_map(|fun| &fun.definition().calls)
        .flat_map(|call| &call.args)
        .any(is_field_of_field);
    for &at in &voted {
        let score = merit(at, &calls, &root) * 8;
        scored.push((score - 10, structural(vec![at], splitting(&[at], &root))));
        scored.extend(steps_by_two.then(|| (score - 20, structural(vec![at], twice(at, &root)))));
    }
    for variable in variables(&simple).iter().filter(|_| !calls.is_empty()) {
        let at = var_index(variable).expect("a variable");
        if is_recursive(variable.sort()) && !voted.contains(&at) {
            scored.push((-60, structural(vec![at], splitting(&[at], &root))));
        } else if variable.sort() == Sort::int() && scored.iter().all(|(score, _)| *score < 0) {
            scored.push((
                -30,
                Scheme { order: Some(Order::Measure(vec![variable.clone()])), ..Scheme::default() },
            ));
        }
    }
    scored.retain(|(_, scheme)| scheme.tree.leaves(root.clone()).len() <= MAX_CASES);
    scored.sort_by_key(|(score, _)| -score);
    distinct(scored.into_iter().map(|(_, scheme)| scheme))
}

fn structural(variables: Vec<usize>, tree: Tree) -> Scheme {
    Scheme { order: Some(Order::Structural(variables)), tree, guide: None }
}

fn owner(fun: Fun) -> Fun {
    if let FunKind::Safe(owner) = fun.kind() { *owner } else { fun }
}

/// Calls that a split of this variable unblocks count for it; those that only carry it, against.
fn merit(variable: usize, calls: &[Expr], root: &Leaf) -> i64 {
    let has_it = |call: &&Expr| call.args().iter().any(|arg| var_index(arg) == Some(variable));
    let vote = |call: &Expr| if following(call, root).1.contains(&variable) { 2 } else { -1 };
    calls.iter().filter(has_it).map(vote).sum()
}

/// Whether a structural recursion among `calls` changes a variable that `call` counts with.
/// Its own induction then covers that variable too.
fn is_accumulated(call: &Expr, calls: &[Expr]) -> bool {
    let changed = |call: &Expr| -> Vec<usize> {
        let inner = callee(call).map_or(&[][..], |fun| &fun.definition().calls);
        let changes =
            |at: usize| inner.iter().any(|c| c.args.get(at).and_then(var_index) != Some(at));
        let args = call.args().iter().enumerate().filter(|(at, _)| changes(*at));
        args.filter_map(|(_, arg)| var_index(arg)).collect()
    };
    let is_structural = |other: &&Expr| {
        callee(other).is_some_and(|fun| owner(fun).definition().guard.as_bool() == Some(true))
    };
    let own = changed(call);
    calls.iter().filter(is_structural).any(|other| {
        let theirs = changed(other);
        theirs.len() > own.len() && own.iter().all(|at| theirs.contains(at))
    })
}

/// The splits that decide the matches of `call`, and the claim's recursive variables among them.
fn following(call: &Expr, root: &Leaf) -> (Tree, Vec<usize>) {
    fn grow(call: &Expr, leaf: &Leaf, left: usize, split: &mut Vec<usize>) -> Tree {
        let args: Vec<Expr> =
            call.args().iter().map(|arg| arg.substitute(&leaf.instance)).collect();
        let body = callee(call).and_then(|fun| fun.definition().body.as_ref());
        let variable = body.and_then(|body| blocker(body, &args)).or_else(|| wrapping(call, &args));
        let Some(variable) = variable.filter(|_| left > 0) else {
            return Tree::Leaf;
        };
        split.push(variable);
        Tree::Split(
            variable,
            leaf.split(variable).iter().map(|case| grow(call, case, left - 1, split)).collect(),
        )
    }
    let mut split = Vec::new();
    let tree = grow(call, root, MAX_SPLITS, &mut split);
    split.retain(|at| root.variables.get(*at).is_some_and(|sort| is_recursive(*sort)));
    (tree, distinct(split))
}

/// The first variable of a recursive sort whose constructor `body` asks for.
fn blocker(body: &Expr, args: &[Expr]) -> Option<usize> {
    let (Op::Ite, [test, yes, no]) = (body.op(), body.args()) else { return None };
    let test = test.substitute(args);
    match (test.as_bool(), test.op(), test.args()) {
        (Some(truth), ..) => blocker(if truth { yes } else { no }, args),
        (_, Op::Is(_), [value]) if var_index(value).is_some() && is_recursive(value.sort()) => {
            var_index(value)
        }
        _ if body.size() > 5_000 => None,
        _ => blocker(yes, args).or_else(|| blocker(no, args)),
    }
}

/// A variable with one constructor, so that no match tests it, whose fields the call recurs on.
fn wrapping(call: &Expr, args: &[Expr]) -> Option<usize> {
    let calls = &callee(call)?.definition().calls;
    let passed = calls.iter().filter(|inner| !inner.in_lambda).flat_map(|inner| &inner.args);
    passed.filter(|arg| arg.scope() as usize <= args.len()).find_map(|arg| {
        match arg.substitute(args) {
            field if matches!(field.op(), Op::Sel(..)) => {
                let whole = &field.args()[0];
                var_index(whole)
                    .filter(|_| whole.sort().ctors().len() == 1 && is_recursive(whole.sort()))
            }
            _ => None,
        }
    })
}

/// Splits each of these variables once.
fn splitting(variables: &[usize], leaf: &Leaf) -> Tree {
    let Some((first, rest)) = variables.split_first() else { return Tree::Leaf };
    Tree::Split(*first, leaf.split(*first).iter().map(|case| splitting(rest, case)).collect())
}

/// Splits a variable, and then its first recursive field.
fn twice(variable: usize, root: &Leaf) -> Tree {
    let again = |case: &Leaf| {
        let mut fields = root.variables.len()..case.variables.len();
        let field = fields.find(|at| case.variables[*at] == root.variables[variable]);
        splitting(field.as_slice(), case)
    };
    Tree::Split(variable, root.split(variable).iter().map(again).collect())
}

fn is_field_of_field(term: &Expr) -> bool {
    let is_field =
        |term: &Expr| matches!(term.op(), Op::Sel(..)) && term.args()[0].sort() == term.sort();
    is_field(term) && is_field(&term.args()[0])
}
