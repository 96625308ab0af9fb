//! The instances of the claim that a case may assume.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Sort};
use oath_kernel::proof::Order;
use oath_lemmas::terms::{Bindings, PATTERN, as_pattern, callee, distinct, is_ctor, var_index};

use super::{Leaf, Scheme};

/// Values for the claim's variables, one list for each hypothesis. Pattern variables are free.
pub fn hypotheses(scheme: &Scheme, leaf: &Leaf) -> Vec<Vec<Expr>> {
    let Some(order) = &scheme.order else { return Vec::new() };
    let fixed: Vec<Vec<Option<Expr>>> = match (order, &scheme.guide) {
        (Order::Structural(positions), _) => structural(positions, leaf),
        (_, Some(guide)) => guided(guide, leaf),
        (Order::Measure(terms), None) => {
            terms.iter().filter_map(|term| predecessor(term, leaf)).collect()
        }
        (Order::Recursion(..), None) => Vec::new(),
    };
    let mut all = Vec::new();
    for values in fixed {
        for generalise in [false, true] {
            let fill = |(at, (value, own)): (usize, (&Option<Expr>, &Expr))| match value {
                Some(value) => value.clone(),
                None if generalise && !own.sort().holds_function() => {
                    Expr::var(PATTERN + at, own.sort())
                }
                None => own.clone(),
            };
            all.push(values.iter().zip(&leaf.instance).enumerate().map(fill).collect::<Vec<_>>());
        }
    }
    all.retain(|args| order.below(args, &leaf.instance).as_bool() != Some(false));
    distinct(all)
}

fn structural(positions: &[usize], leaf: &Leaf) -> Vec<Vec<Option<Expr>>> {
    let mut found = Vec::new();
    let mut same: Vec<Option<Expr>> = vec![None; leaf.instance.len()];
    for (rank, &at) in positions.iter().enumerate() {
        let Some(whole) = leaf.instance.get(at) else { break };
        for (nth, part) in parts(whole).into_iter().enumerate() {
            let mut values = same.clone();
            values[at] = Some(part);
            found.push(values.clone());
            for &later in positions[rank + 1..].iter().filter(|later| **later < leaf.instance.len())
            {
                let own = &leaf.instance[later];
                values[later] = Some(parts(own).get(nth).unwrap_or(own).clone());
            }
            found.push(values);
        }
        same[at] = Some(whole.clone());
    }
    found
}

/// The proper parts of a pattern that have its own sort.
fn parts(whole: &Expr) -> Vec<Expr> {
    let inner =
        whole.subterms().into_iter().filter(|part| *part != whole && part.sort() == whole.sort());
    inner.filter(|_| is_ctor(whole)).cloned().collect()
}

/// For each call that the guide makes of itself, the values that turn the guide into that call.
fn guided(guide: &Expr, leaf: &Leaf) -> Vec<Vec<Option<Expr>>> {
    let Some(fun) = callee(guide) else { return Vec::new() };
    let current: Vec<Expr> =
        guide.args().iter().map(|arg| arg.substitute(&leaf.instance)).collect();
    let at_current = |term: &Expr| {
        term.replace(&mut |part| {
            let index = var_index(part)?;
            Some(
                current
                    .get(index)
                    .cloned()
                    .unwrap_or_else(|| Expr::var(2 * PATTERN + index, part.sort())),
            )
        })
    };
    let reached = fun.definition().calls.iter().filter(|call| {
        call.path.iter().all(|condition| at_current(condition).as_bool() != Some(false))
    });
    let values = reached.map(|call| {
        let mut bindings = Bindings::default();
        for (pattern, arg) in guide.args().iter().zip(&call.args) {
            let mut extended = bindings.clone();
            if extended.unify(&as_pattern(pattern), &at_current(arg)) {
                bindings = extended;
            }
        }
        let variable =
            |(at, own): (usize, &Expr)| bindings.get(&Expr::var(PATTERN + at, own.sort())).cloned();
        leaf.instance.iter().enumerate().map(variable).collect()
    });
    values.collect()
}

fn predecessor(term: &Expr, leaf: &Leaf) -> Option<Vec<Option<Expr>>> {
    let at = var_index(term).filter(|_| term.sort() == Sort::int())?;
    let mut values = vec![None; leaf.instance.len()];
    *values.get_mut(at)? = Some(leaf.instance[at].binary(Prim::Sub, &Expr::int(1)));
    Some(values)
}
