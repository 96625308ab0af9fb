//! Integers that a function's recursion might lower, simplest first.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_lemmas::terms::{distinct, functions, is_recursive, var_index};

const MOST_PAIRED: usize = 8;

/// Candidate measures over the parameters of `fun`; a list of two is lexicographic.
pub fn candidates(fun: Fun) -> Vec<Vec<Expr>> {
    let (params, calls) = (Expr::vars(0, fun.params()), &fun.definition().calls);
    let changes = |param: &&Expr| {
        var_index(param).is_some_and(|at| calls.iter().any(|call| call.args[at] != **param))
    };
    let (mut numbers, mut sizes) = (Vec::new(), Vec::new());
    let mut parts: Vec<Expr> = params.iter().filter(changes).cloned().collect();
    while let Some(part) = parts.pop() {
        match part.sort() {
            sort if sort == Sort::int() => numbers.insert(0, part),
            sort if is_recursive(sort) => sizes.insert(0, part),
            sort if sort.ctors().len() == 1 && part.size() < 4 => parts.extend(part.fields(0)),
            _ => {}
        }
    }
    let size = |deep| -> Vec<Expr> {
        sizes.iter().map(|part| Fun::size(part.sort(), deep).call(vec![part.clone()])).collect()
    };
    // Where the function measures its argument itself, lemmas will speak of that measure.
    let body = fun.definition().body.iter().flat_map(functions);
    let own =
        body.filter(|other| *other != fun && other.result() == Sort::int()).flat_map(|other| {
            let measured = sizes.iter().filter(move |part| other.params() == [part.sort()]);
            measured.map(move |part| other.call(vec![part.clone()]))
        });
    let mut singles = [numbers.clone(), own.collect(), size(false)].concat();
    let mut distances = Vec::new();
    let tests = calls.iter().flat_map(|call| &call.path).flat_map(Expr::subterms);
    for test in tests
        .filter(|test| test.scope() as usize <= params.len() && !functions(test).contains(&fun))
    {
        if let (Op::Prim(Prim::Lt | Prim::Le | Prim::Eq), [left, right]) = (test.op(), test.args())
            && [Sort::int(), Sort::rat()].contains(&left.sort())
        {
            let gaps = [right.binary(Prim::Sub, left), left.binary(Prim::Sub, right)];
            if left.sort() == Sort::int() {
                distances.push(gaps[0].clone());
                singles.extend(gaps);
            } else {
                singles.extend(gaps.iter().flat_map(|gap| in_steps(gap, fun)));
            }
        }
    }
    let zero = Expr::int(0);
    let magnitude = |n: &Expr| n.binary(Prim::Lt, &zero).ite(&zero.binary(Prim::Sub, n), n);
    singles.extend(numbers.iter().chain(&distances).map(magnitude));
    // A call may shrink one field and grow another, as a rotation does.
    for part in sizes.iter().filter(|part| part.sort().ctors().len() < 8) {
        for ctor in 0..part.sort().ctors().len() {
            let own: Vec<Expr> =
                part.fields(ctor).into_iter().filter(|field| field.sort() == part.sort()).collect();
            let of_field = |field: &Expr| {
                part.is(ctor).ite(&Fun::size(part.sort(), false).call(vec![field.clone()]), &zero)
            };
            singles.extend(own.iter().filter(|_| own.len() > 1).map(of_field));
        }
    }
    singles.extend(size(true));
    for group in [numbers.clone(), size(false), size(true)] {
        singles.extend(group.into_iter().reduce(|sum, term| sum.binary(Prim::Add, &term)));
    }
    for (at, left) in numbers.iter().enumerate() {
        for right in &numbers[..at] {
            singles.extend([left.binary(Prim::Sub, right), right.binary(Prim::Sub, left)]);
        }
    }
    let mut singles = distinct(singles);
    singles.truncate(40);
    let paired = &singles[..singles.len().min(MOST_PAIRED)];
    let pairs = paired.iter().flat_map(|a| {
        paired.iter().filter(move |b| *b != a).map(move |b| vec![a.clone(), b.clone()])
    });
    let all_sizes = Some(size(false)).filter(|sizes| sizes.len() > 2);
    singles.iter().map(|single| vec![single.clone()]).chain(pairs).chain(all_sizes).collect()
}

/// A rational gap as a count of the fixed steps that `fun` takes.
fn in_steps(gap: &Expr, fun: Fun) -> Vec<Expr> {
    let parts = fun.definition().calls.iter().flat_map(|call| &call.args).flat_map(Expr::subterms);
    let steps =
        parts.filter(|part| matches!(part.op(), Op::Rat(step) if **step > Default::default()));
    let count = |step: &Expr| Expr::new(Op::Prim(Prim::Floor), vec![gap.binary(Prim::Div, step)]);
    steps.map(count).collect()
}
