//! For each rule, plans that it accepts and plans that it refuses.

use oath_kernel::lang::{EvalError, FUEL, Prim, Prop, Term, Ty};
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::Refusal::*;
use oath_kernel::proof::{Case, Claim, Obligation, Order, Plan, Refusal, Source, Theorem};

use crate::{Program, instance, plan, solve};

/// A claim over `xs`, `ys` and `n`. Splitting `xs` adds `head` and `tail`.
struct Fixture {
    program: Program,
    claim: Claim,
    list: Sort,
    vars: [Expr; 5],
}

fn fixture() -> Fixture {
    let program = Program::new("");
    let claim = program.claim("[(xs (List Int)) (ys (List Int)) (n Int)] (<= n (length xs))");
    let (list, int) = (claim.variables()[0], Sort::int());
    let vars = Expr::vars(0, &[list, list, int, int, list]).try_into().unwrap();
    Fixture { program, claim, list, vars }
}

/// Each row is a plan, and its number of goals or its refusal.
fn check<const N: usize>(claim: &Claim, table: [(&str, Plan, Result<usize, Refusal>); N]) {
    for (what, plan, expected) in table {
        assert_eq!(Obligation::new(claim, &plan).map(|o| o.goals().len()), expected, "{what}");
    }
}

/// Splits `xs`, and assumes the claim at `args` in the `Cons` case.
fn induction(order: Option<Order>, args: [&Expr; 3]) -> Plan {
    let step = solve(&[instance(Source::Hypothesis, &args.map(Expr::clone))]);
    Plan { order, ..plan(Case::Split(0, vec![solve(&[]), step])) }
}

#[test]
fn a_split_covers_each_constructor_of_a_variable_in_scope() {
    let split = |at, arms| Case::Split(at, vec![solve(&[]); arms]);
    let under = |nil, cons| plan(Case::Split(0, vec![nil, cons]));
    let table = [
        ("both constructors", plan(split(0, 2)), Ok(2)),
        ("a field of a split", under(solve(&[]), split(4, 2)), Ok(3)),
        ("a missing arm", plan(split(0, 1)), Err(BadSplit)),
        ("an extra arm", plan(split(0, 3)), Err(BadSplit)),
        ("no arm", plan(split(0, 0)), Err(BadSplit)),
        ("an Int, with no arm", plan(split(2, 0)), Err(BadSplit)),
        ("an Int, with one arm", plan(split(2, 1)), Err(BadSplit)),
        ("no such variable", plan(split(usize::MAX, 2)), Err(BadSplit)),
        ("a field of another case", under(split(4, 2), solve(&[])), Err(BadSplit)),
    ];
    check(&fixture().claim, table);
}

#[test]
fn a_use_gives_each_variable_of_something_known_a_value() {
    let Fixture { program, claim, list, vars: [xs, _, n, ..] } = fixture();
    let using = |source, args: &[&Expr]| {
        let args: Vec<Expr> = args.iter().copied().cloned().collect();
        let lemmas = vec![program.claim("[(k Int)] (<= k (* k k))")];
        Plan { lemmas, ..plan(solve(&[instance(source, &args)])) }
    };
    let (length, size, hmac) = (program.fun("length"), Fun::size(list, true), Fun::hmac(list));
    let (scalar_size, any) = (Fun::size(Sort::int(), true), Expr::var(9, Sort::int()));
    let table = [
        ("a lemma", using(Source::Lemma(0), &[&n]), Ok(1)),
        ("a lemma for all values", using(Source::Lemma(0), &[&any]), Ok(1)),
        ("an equation", using(Source::Equation(length), &[&xs]), Ok(1)),
        ("a fact", using(Source::Fact(size), &[&xs]), Ok(1)),
        ("an absent lemma", using(Source::Lemma(1), &[&n]), Err(NoSuchSource)),
        ("an opaque function", using(Source::Equation(hmac), &[&xs, &xs]), Err(NoSuchSource)),
        ("an Int's size", using(Source::Equation(scalar_size), &[&n]), Err(NoSuchSource)),
        ("a stored function's fact", using(Source::Fact(length), &[&xs]), Err(NoSuchSource)),
        ("too few values", using(Source::Lemma(0), &[]), Err(BadInstance)),
        ("too many values", using(Source::Lemma(0), &[&n, &n]), Err(BadInstance)),
        ("a lemma at another sort", using(Source::Lemma(0), &[&xs]), Err(BadInstance)),
        ("an equation at another sort", using(Source::Equation(length), &[&n]), Err(BadInstance)),
        ("a fact at another sort", using(Source::Fact(size), &[&n]), Err(BadInstance)),
        ("a partial hypothesis", using(Source::Hypothesis, &[&xs]), Err(BadInstance)),
    ];
    check(&claim, table);
}

#[test]
fn structural_induction_assumes_only_proper_parts() {
    let Fixture { claim, list, vars: [xs, ys, n, head, tail], .. } = fixture();
    let on = |positions: &[usize], args| induction(Some(Order::Structural(positions.into())), args);
    let cons = |rest: &Expr| Expr::new(Op::Ctor(list, 1), vec![head.clone(), rest.clone()]);
    let (whole, other, any) = (cons(&tail), cons(&ys), Expr::var(9, list));
    let unguarded = &tail.fields(1)[1];
    let table = [
        ("the tail", on(&[0], [&tail, &ys, &n]), Ok(2)),
        ("the tail, the rest free", on(&[0, 1], [&tail, &any, &head]), Ok(2)),
        ("the first equal, the second smaller", on(&[1, 0], [&tail, &ys, &n]), Ok(2)),
        ("the first changed", on(&[1, 0], [&tail, &other, &n]), Err(NotSmaller)),
        ("no order", induction(None, [&tail, &ys, &n]), Err(NotSmaller)),
        ("an empty order", on(&[], [&tail, &ys, &n]), Err(NotSmaller)),
        ("the case itself", on(&[0], [&whole, &ys, &n]), Err(NotSmaller)),
        ("the variable that was split", on(&[0], [&xs, &ys, &n]), Err(NotSmaller)),
        ("any list", on(&[0], [&any, &ys, &n]), Err(NotSmaller)),
        ("a field that may not exist", on(&[0], [unguarded, &ys, &n]), Err(NotSmaller)),
        ("a part of another variable", on(&[1], [&whole, &tail, &n]), Err(NotSmaller)),
        ("an Int inside the list", on(&[2], [&tail, &ys, &head]), Err(NotSmaller)),
        ("no such variable", on(&[3], [&tail, &ys, &n]), Err(BadOrder)),
    ];
    check(&claim, table);
}

#[test]
fn a_measure_is_integers_over_the_claims_variables() {
    let Fixture { claim, list, vars: [xs, ys, n, head, tail], .. } = fixture();
    let by = |terms: &[&Expr]| {
        let order = Order::Measure(terms.iter().copied().cloned().collect());
        induction(Some(order), [&tail, &ys, &head])
    };
    let size = Fun::size(list, false).call(vec![xs.clone()]);
    let rational = Expr::new(Op::Prim(Prim::ToRat), vec![n.clone()]);
    let table = [
        ("a variable", by(&[&n]), Ok(2)),
        ("a size, then a variable", by(&[&size, &n]), Ok(2)),
        ("nothing", by(&[]), Err(NotSmaller)),
        ("a constant", by(&[&Expr::int(3)]), Err(NotSmaller)),
        ("a rational", by(&[&rational]), Err(BadOrder)),
        ("a list", by(&[&xs]), Err(BadOrder)),
        ("a case's variable", by(&[&head]), Err(BadOrder)),
        ("a variable at another sort", by(&[&Expr::var(0, Sort::int())]), Err(BadOrder)),
    ];
    check(&claim, table);
}

#[test]
fn recursion_induction_assumes_only_the_functions_own_calls() {
    let Fixture { claim, vars: [xs, ys, n, head, tail], .. } = fixture();
    let program = Program::new(
        "(defn later [] [(n Int)] (-> Int Int) (let (k Int (- n 1)) (fn [(m Int)] (later k m))))",
    );
    let along = |name, arg: &Expr, args| {
        induction(Some(Order::Recursion(program.fun(name), vec![arg.clone()])), args)
    };
    let [one_less, two_less] = [1, 2].map(|k| n.binary(Prim::Sub, &Expr::int(k)));
    let table = [
        ("a counter", along("down", &n, [&xs, &ys, &one_less]), Ok(2)),
        ("a list", along("length", &xs, [&tail, &ys, &n]), Ok(2)),
        ("a call never made", along("down", &n, [&xs, &ys, &two_less]), Err(NotSmaller)),
        ("the same arguments", along("down", &n, [&tail, &ys, &n]), Err(NotSmaller)),
        ("no recursion", along("double", &n, [&xs, &ys, &one_less]), Err(NotSmaller)),
        ("a call in a lambda", along("later", &n, [&xs, &ys, &one_less]), Err(NotSmaller)),
        ("another sort", along("down", &xs, [&tail, &ys, &n]), Err(BadOrder)),
        ("a case's variable", along("down", &head, [&tail, &ys, &n]), Err(BadOrder)),
    ];
    check(&claim, table);
}

#[test]
fn only_a_body_without_recursion_is_inlined() {
    let Fixture { program, claim, list, .. } = fixture();
    let inline = |fun| Plan { inline: vec![fun], ..plan(solve(&[])) };
    let spin = program.fun("spin");
    let table = [
        ("no recursion", inline(program.fun("double")), Ok(1)),
        ("structural recursion", inline(program.fun("length")), Err(BadInline)),
        ("endless recursion", inline(spin), Err(BadInline)),
        ("its safety", inline(spin.definition().safe.unwrap()), Err(BadInline)),
        ("a size", inline(Fun::size(list, true)), Err(BadInline)),
        ("no body", inline(Fun::hmac(list)), Err(BadInline)),
    ];
    check(&claim, table);
}

#[test]
fn only_totality_for_all_arguments_settles_safety() {
    let program = Program::new("");
    let (down, spin) = (program.fun("down"), program.fun("spin"));
    let claim = program.claim("[(n Int)] (let (r Int (down n)) true)");
    let is_settled = |lemma| {
        let plan = Plan { lemmas: vec![lemma], ..plan(solve(&[])) };
        Obligation::new(&claim, &plan).unwrap().goals()[0].conclusion.as_bool() == Some(true)
    };
    assert!(is_settled(Claim::total(down)));
    assert!(!is_settled(Claim::total(spin)));
    assert!(!is_settled(Claim::new(vec![Sort::int()], down.is_safe_on(&[Expr::int(3)])).unwrap()));
}

#[test]
fn a_theorem_needs_each_lemma_and_each_goal() {
    let Fixture { program, claim, .. } = fixture();
    let [a, b] = ["[(n Int)] (== n n)", "[(b Bool)] (== b b)"].map(|text| program.claim(text));
    let trivial = |claim| {
        Obligation::new(claim, &plan(solve(&[]))).unwrap().conclude(vec![], |_| false).unwrap()
    };
    let evaluated =
        Theorem::by_evaluation(&program.env, program.owner(), &program.prop("[] true"), FUEL);
    let (x, y, z) = (trivial(&a), trivial(&b), evaluated.unwrap().unwrap());
    let plan = Plan { lemmas: vec![a, b], ..plan(Case::Split(0, vec![solve(&[]); 2])) };
    for (what, lemmas, answers, expected) in [
        ("all there", vec![&x, &y], [true, true], Ok(())),
        ("the first goal open", vec![&x, &y], [false, true], Err(OpenGoal)),
        ("the last goal open", vec![&x, &y], [true, false], Err(OpenGoal)),
        ("a lemma missing", vec![&x], [true, true], Err(UnprovenLemma)),
        ("a lemma too many", vec![&x, &y, &y], [true, true], Err(UnprovenLemma)),
        ("another lemma", vec![&x, &x], [true, true], Err(UnprovenLemma)),
        ("an evaluated lemma", vec![&x, &z], [true, true], Err(UnprovenLemma)),
    ] {
        let (lemmas, mut answers) = (lemmas.into_iter().cloned().collect(), answers.into_iter());
        let obligation = Obligation::new(&claim, &plan).unwrap();
        let theorem = obligation.conclude(lemmas, |_| answers.next().unwrap());
        assert_eq!(theorem.map(drop), expected, "{what}");
    }
}

#[test]
fn evaluation_proves_only_a_closed_body_that_returns_true() {
    let program = Program::new("");
    for (text, expected) in [
        ("[] (== (double 2) 4)", Ok(true)),
        ("[] (== (double 2) 5)", Ok(false)),
        ("[(n Int)] (== (double 2) 4)", Ok(true)),
        ("[(n Int)] (== n n)", Ok(false)),
        ("[(n Int)] (let (k Int 1) (or true (< n k)))", Ok(false)),
        ("[(n Int)] (if true true (< n 0))", Ok(false)),
        ("[] (or true (== (/ 1 0) 0))", Err(EvalError::DivisionByZero)),
        ("[] (== (spin 0) (spin 0))", Err(EvalError::OutOfFuel)),
    ] {
        let theorem =
            Theorem::by_evaluation(&program.env, program.owner(), &program.prop(text), 100);
        assert_eq!(theorem.map(|theorem| theorem.is_some()), expected, "{text}");
    }
}

#[test]
fn a_theorem_establishes_its_own_property_alone() {
    let program = Program::new("");
    let (env, other) = (&program.env, program.prop("[] false"));
    let solved = |prop| {
        let claim = Claim::of_property(env, program.owner(), prop).unwrap();
        Obligation::new(&claim, &plan(solve(&[]))).unwrap().conclude(vec![], |_| true).unwrap()
    };
    let own = program.prop("[] (== (double 2) 4)");
    let evaluated = Theorem::by_evaluation(env, program.owner(), &own, FUEL).unwrap().unwrap();
    assert!(!evaluated.establishes(env, program.names.hash("spin").unwrap(), &own));
    for theorem in [solved(&own), evaluated] {
        assert!(theorem.establishes(env, program.owner(), &own));
        assert!(!theorem.establishes(env, program.owner(), &other));
    }
    let body = Term::Prim(Prim::BytesEqCt, vec![Term::Var(0), Term::Var(0)]);
    let ill_typed = Prop { binders: vec![Ty::Int], body };
    assert!(!solved(&ill_typed).establishes(env, program.owner(), &ill_typed));
}
