//! Short certificates that ask for huge goals. Beside each is a smaller one that is accepted.

use oath_kernel::lang::{MAX_NESTING, Prim};
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::{Certificate, Claim, Obligation, Order, Refusal, Rule, Source};

use crate::{Program, certificate, instance, leaf, on_large_stack};

fn n() -> Expr {
    Expr::var(0, Sort::int())
}

/// The kernel accepts what `build` makes of `small`, and refuses what it makes of `large`.
fn check([small, large]: [usize; 2], build: impl Fn(usize) -> Certificate + Send + 'static) {
    on_large_stack(move || {
        let claim = Claim::new(vec![Sort::int()], n().equals(&Expr::int(0))).unwrap();
        assert_eq!(Obligation::new(&claim, &build(small)).map(drop), Ok(()));
        assert_eq!(Obligation::new(&claim, &build(large)).map(drop), Err(Refusal::OpenGoal));
    });
}

fn cut(term: &Expr) -> Rule {
    Rule::Cut(term.equals(&n()), Box::new([leaf(&[]), leaf(&[])]))
}

/// Inlines `levels` functions, each of which `next` makes from the one before.
fn inlining(levels: usize, next: fn(Fun) -> Expr) -> Certificate {
    let closure = |body| Fun::closure(vec![Sort::int()], body).unwrap();
    let mut inline = vec![closure(n().binary(Prim::Add, &Expr::int(1)))];
    (0..levels).for_each(|level| inline.push(closure(next(inline[level]))));
    let root = cut(&inline[levels].call(vec![n()]));
    Certificate { inline, ..certificate(root) }
}

/// A function that applies its first argument to `start`, `2^levels` times over.
fn repeating(levels: usize, start: Expr) -> Fun {
    let arrow = Sort::arrow(Sort::int(), Sort::int());
    let (f, x) = (Expr::var(0, arrow), Expr::var(1, Sort::int()));
    let apply = |f: &Expr, x| Expr::new(Op::Apply, vec![f.clone(), x]);
    let twice = Fun::closure(vec![arrow, Sort::int()], apply(&f, apply(&f, x))).unwrap();
    // The test hides each lambda from the next until `f` is known.
    let is_zero = apply(&f, Expr::int(0)).equals(&Expr::int(0));
    let tower = (0..levels).fold(f.clone(), |inner, _| Expr::new(Op::Lambda(twice), vec![inner]));
    Fun::closure(vec![arrow, Sort::int()], apply(&is_zero.ite(&tower, &f), start)).unwrap()
}

fn lambda(body: Expr) -> Expr {
    body.abstracted(0, Sort::int())
}

#[test]
fn inlining_that_doubles_the_depth() {
    check([5, 60], |levels| inlining(levels, |inner| inner.call(vec![inner.call(vec![n()])])));
}

#[test]
fn inlining_that_doubles_the_width() {
    check([5, 60], |levels| {
        inlining(levels, |inner| {
            let at = |prim| inner.call(vec![n().binary(prim, &Expr::int(2))]);
            at(Prim::Add).binary(Prim::Add, &at(Prim::Mul))
        })
    });
}

#[test]
fn lambdas_that_apply_each_other_once_an_instance_is_made() {
    check([3, 60], |levels| {
        let fun = repeating(levels, Expr::var(1, Sort::int()));
        let args = [lambda(n().binary(Prim::Mul, &Expr::int(2))), n()];
        certificate(leaf(&[instance(Source::Equation(fun), &args)]))
    });
}

#[test]
fn numbers_that_grow_as_they_are_folded() {
    check([3, 60], |levels| {
        let fun = repeating(levels, Expr::int(1));
        let args = [lambda(n().binary(Prim::Mul, &Expr::int(u64::MAX))), n()];
        certificate(leaf(&[instance(Source::Equation(fun), &args)]))
    });
}

#[test]
fn evaluations_that_each_spend_all_their_fuel() {
    check([1, 1_000], |count| {
        let program = Program::new("(defn grow [] [(n Int)] Int (grow (* n n)))");
        let call = program.fun("grow").call(vec![Expr::int(3)]);
        certificate(leaf(&vec![instance(Source::Evaluation, &[call]); count]))
    });
}

#[test]
fn a_term_deeper_than_any_source() {
    let deep = |depth| (0..depth).fold(n(), |inner, _| inner.binary(Prim::Add, &n()));
    let sizes = [1_000, MAX_NESTING + 1];
    check(sizes, move |depth| certificate(cut(&deep(depth))));
    check(sizes, move |depth| Certificate {
        order: Some(Order::Measure(vec![deep(depth)])),
        ..certificate(leaf(&[instance(Source::Hypothesis, &[Expr::int(0)])]))
    });
}
