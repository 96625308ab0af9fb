//! For each rule, certificates that it accepts and certificates that it refuses.

use oath_kernel::lang::{EvalError, FUEL, Prim, Prop, Term, Ty};
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::Refusal::*;
use oath_kernel::proof::{
    Arithmetic, Certificate, Claim, Goal, Obligation, Order, Refusal, Rule, Source, Theorem,
};

use crate::{Program, certificate, instance, leaf, unsat};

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

/// Each row is a certificate, and its number of goals or its refusal.
fn check<const N: usize>(claim: &Claim, table: [(&str, Certificate, Result<usize, Refusal>); N]) {
    for (what, certificate, expected) in table {
        assert_eq!(
            Obligation::new(claim, &certificate).map(|o| o.goals().len()),
            expected,
            "{what}"
        );
    }
}

/// Splits `xs`, and assumes the claim at `args` in the `Cons` case.
fn induction(order: Option<Order>, args: [&Expr; 3]) -> Certificate {
    let step = leaf(&[instance(Source::Hypothesis, &args.map(Expr::clone))]);
    let xs = Expr::var(0, args[0].sort());
    Certificate { order, ..certificate(Rule::Split(xs, vec![leaf(&[]), step])) }
}

/// The facts and the conclusion of each goal.
fn goals(claim: &Claim, certificate: &Certificate) -> Vec<(Vec<Expr>, Expr)> {
    let obligation = Obligation::new(claim, certificate).unwrap();
    obligation.goals().iter().map(|goal| (goal.facts.clone(), goal.conclusion.clone())).collect()
}

#[test]
fn a_split_covers_each_constructor_of_a_term_in_scope() {
    let Fixture { program, claim, list, vars: [xs, ys, n, head, tail] } = fixture();
    let split = |term: &Expr, arms| Rule::Split(term.clone(), vec![leaf(&[]); arms]);
    let only = |term, arms| certificate(split(term, arms));
    let under = |nil, cons| certificate(Rule::Split(xs.clone(), vec![nil, cons]));
    let is_small = n.binary(Prim::Lt, &Expr::int(0));
    let either = is_small.ite(&xs, &ys);
    let own_field = Expr::new(Op::Ctor(list, 1), vec![head.clone(), xs.clone()]);
    let function =
        program.fun("double").call(vec![Expr::var(3, Sort::int())]).abstracted(3, n.sort());
    let (absent, misread) = (Expr::var(99, list), Expr::var(2, list));
    let table = [
        ("both constructors", only(&xs, 2), Ok(2)),
        ("a compound term", only(&either, 2), Ok(2)),
        ("a condition", only(&is_small, 2), Ok(2)),
        ("a field of a split", under(leaf(&[]), split(&tail, 2)), Ok(3)),
        ("a missing arm", only(&xs, 1), Err(BadSplit)),
        ("an extra arm", only(&xs, 3), Err(BadSplit)),
        ("no arm", only(&xs, 0), Err(BadSplit)),
        ("half of a condition", only(&is_small, 1), Err(BadSplit)),
        ("an Int, with no arm", only(&n, 0), Err(BadSplit)),
        ("an Int, with one arm", only(&n, 1), Err(BadSplit)),
        ("a function", only(&function, 0), Err(BadSplit)),
        ("no such variable", only(&absent, 2), Err(BadSplit)),
        ("a variable at another sort", only(&misread, 2), Err(BadSplit)),
        ("a field that this split makes", only(&own_field, 2), Err(BadSplit)),
        ("a field of another case", under(split(&tail, 2), leaf(&[])), Err(BadSplit)),
    ];
    check(&claim, table);
}

#[test]
fn a_split_assumes_its_test_and_nothing_of_safety() {
    let Fixture { program, claim, list, vars: [xs, ys, n, head, tail] } = fixture();
    let split =
        |term: &Expr| goals(&claim, &certificate(Rule::Split(term.clone(), vec![leaf(&[]); 2])));
    let assuming = |tests: [Expr; 2]| tests.map(|test| (vec![test], claim.body().clone()));
    let test = program.fun("spin").call(vec![n.clone()]).equals(&n);
    assert_eq!(split(&test), assuming([test.clone(), test.negated()]));

    let shapes = [(0, vec![]), (1, vec![head, tail])];
    let shapes = shapes.map(|(ctor, fields)| Expr::new(Op::Ctor(list, ctor), fields));
    let either = test.ite(&xs, &ys);
    assert_eq!(split(&either), assuming(shapes.each_ref().map(|shape| either.equals(shape))));
    assert_eq!(split(&xs), shapes.map(|shape| (vec![], claim.body().substitute(&[shape]))));
}

#[test]
fn a_cut_is_a_formula_in_scope_that_is_proven_before_it_is_assumed() {
    let Fixture { claim, vars: [xs, _, n, head, _], .. } = fixture();
    let cut = |formula: &Expr| Rule::Cut(formula.clone(), Box::new([leaf(&[]), leaf(&[])]));
    let under = |nil, cons| certificate(Rule::Split(xs.clone(), vec![nil, cons]));
    let [of_n, of_head] = [&n, &head].map(|term| term.equals(&Expr::int(0)));
    let table = [
        ("a formula", certificate(cut(&of_n)), Ok(2)),
        ("about a field", under(leaf(&[]), cut(&of_head)), Ok(3)),
        ("an Int", certificate(cut(&n)), Err(BadCut)),
        ("no such variable", certificate(cut(&of_head)), Err(BadCut)),
        ("a variable at another sort", certificate(cut(&Expr::var(2, Sort::bool()))), Err(BadCut)),
        ("a field of another case", under(cut(&of_head), leaf(&[])), Err(BadCut)),
    ];
    check(&claim, table);
    let expected = [(vec![], of_n.clone()), (vec![of_n.clone()], claim.body().clone())];
    assert_eq!(goals(&claim, &certificate(cut(&of_n))), expected);
}

#[test]
fn an_instance_gives_each_variable_of_something_known_a_value() {
    let Fixture { program, claim, list, vars: [xs, _, n, ..] } = fixture();
    let using = |source, args: &[&Expr]| {
        let args: Vec<Expr> = args.iter().copied().cloned().collect();
        let lemmas = vec![program.claim("[(k Int)] (<= k (* k k))")];
        Certificate { lemmas, ..certificate(leaf(&[instance(source, &args)])) }
    };
    let (length, size, hmac) = (program.fun("length"), Fun::size(list, true), Fun::hmac(list));
    let (scalar_size, any) = (Fun::size(Sort::int(), true), Expr::var(9, Sort::int()));
    let [predicate, identity] =
        [any.equals(&n), any.clone()].map(|body| body.abstracted(9, n.sort()));
    let exception = Fun::exception(Sort::int());
    let table = [
        ("a lemma", using(Source::Lemma(0), &[&n]), Ok(1)),
        ("an equation", using(Source::Equation(length), &[&xs]), Ok(1)),
        ("a fact", using(Source::Fact(size), &[&xs]), Ok(1)),
        ("an evaluation", using(Source::Evaluation, &[&n]), Ok(1)),
        ("a predicate at a value", using(Source::Always, &[&predicate, &n]), Ok(1)),
        ("its exception", using(Source::Fact(exception), &[&predicate]), Ok(1)),
        ("a lemma for all values", using(Source::Lemma(0), &[&any]), Err(BadInstance)),
        ("an evaluation out of scope", using(Source::Evaluation, &[&any]), Err(BadInstance)),
        ("an evaluation of nothing", using(Source::Evaluation, &[]), Err(BadInstance)),
        ("an evaluation of two terms", using(Source::Evaluation, &[&n, &n]), Err(BadInstance)),
        ("no predicate", using(Source::Always, &[]), Err(BadInstance)),
        ("a predicate at nothing", using(Source::Always, &[&predicate]), Err(BadInstance)),
        (
            "a predicate at another sort",
            using(Source::Always, &[&predicate, &xs]),
            Err(BadInstance),
        ),
        ("a function to Int", using(Source::Always, &[&identity, &n]), Err(BadInstance)),
        ("a list for a predicate", using(Source::Always, &[&xs, &n]), Err(BadInstance)),
        (
            "an exception's body",
            using(Source::Equation(exception), &[&predicate]),
            Err(NoSuchSource),
        ),
        ("another exception", using(Source::Fact(exception), &[&identity]), Err(BadInstance)),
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
fn an_equation_keeps_its_guard() {
    let Fixture { program, claim, vars: [_, _, n, ..], .. } = fixture();
    let (spin, args) = (program.fun("spin"), vec![n]);
    let facts = &goals(&claim, &certificate(leaf(&[instance(Source::Equation(spin), &args)])))[0].0;
    let call = spin.call(args.clone());
    let equation = call.equals(&Expr::int(1).binary(Prim::Add, &call));
    assert_eq!(*facts, [spin.is_safe_on(&args).implies(&equation)]);
}

#[test]
fn a_field_is_smaller_only_under_its_constructors_test() {
    let Fixture { vars: [xs, ys, ..], .. } = fixture();
    let rest = |list: &Expr| list.fields(1)[1].clone();
    for (part, condition) in [
        (rest(&xs), xs.is(1)),
        (rest(&rest(&xs)), xs.is(1).and(&rest(&xs).is(1))),
        (rest(&ys), Expr::bool(false)),
        (xs.clone(), Expr::bool(false)),
    ] {
        let below = Order::Structural(vec![0]).below(&[part], std::slice::from_ref(&xs));
        assert_eq!(below, condition);
    }
}

#[test]
fn structural_induction_assumes_only_proper_parts() {
    let Fixture { claim, list, vars: [xs, ys, n, head, tail], .. } = fixture();
    let on = |positions: &[usize], args| induction(Some(Order::Structural(positions.into())), args);
    let cons = |rest: &Expr| Expr::new(Op::Ctor(list, 1), vec![head.clone(), rest.clone()]);
    let (whole, other, any) = (cons(&tail), cons(&ys), Expr::var(9, list));
    let (inner, foreign) = (&tail.fields(1)[1], &ys.fields(1)[1]);
    let table = [
        ("the tail", on(&[0], [&tail, &ys, &n]), Ok(2)),
        ("the tail, the rest free", on(&[0, 1], [&tail, &other, &head]), Ok(2)),
        ("a field of the tail", on(&[0], [inner, &ys, &n]), Ok(2)),
        ("the first equal, the second smaller", on(&[1, 0], [&tail, &ys, &n]), Ok(2)),
        ("the first changed", on(&[1, 0], [&tail, &other, &n]), Err(NotSmaller)),
        ("no order", induction(None, [&tail, &ys, &n]), Err(NotSmaller)),
        ("an empty order", on(&[], [&tail, &ys, &n]), Err(NotSmaller)),
        ("the case itself", on(&[0], [&whole, &ys, &n]), Err(NotSmaller)),
        ("the variable that was split", on(&[0], [&xs, &ys, &n]), Err(NotSmaller)),
        ("any list", on(&[0], [&any, &ys, &n]), Err(BadInstance)),
        ("a field of another list", on(&[0], [foreign, &ys, &n]), Err(NotSmaller)),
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
    let inline = |fun| Certificate { inline: vec![fun], ..certificate(leaf(&[])) };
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
        let certificate = Certificate { lemmas: vec![lemma], ..certificate(leaf(&[])) };
        Obligation::new(&claim, &certificate).unwrap().goals()[0].conclusion.as_bool() == Some(true)
    };
    assert!(is_settled(Claim::total(down)));
    assert!(!is_settled(Claim::total(spin)));
    assert!(!is_settled(Claim::new(vec![Sort::int()], down.is_safe_on(&[Expr::int(3)])).unwrap()));
}

#[test]
fn a_theorem_needs_each_lemma_and_each_goal() {
    let Fixture { program, claim, vars: [xs, ..], .. } = fixture();
    let [a, b] = ["[(n Int)] (== n n)", "[(b Bool)] (== b b)"].map(|text| program.claim(text));
    let trivial = |claim| {
        Obligation::new(claim, &certificate(leaf(&[])))
            .unwrap()
            .conclude(vec![], |_, _| None)
            .unwrap()
    };
    let evaluated =
        Theorem::by_evaluation(&program.env, program.owner(), &program.prop("[] true"), FUEL);
    let (x, y, z) = (trivial(&a), trivial(&b), evaluated.unwrap().unwrap());
    let certificate =
        Certificate { lemmas: vec![a, b], ..certificate(Rule::Split(xs, vec![leaf(&[]); 2])) };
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
        let obligation = Obligation::new(&claim, &certificate).unwrap();
        let theorem =
            obligation.conclude(lemmas, |_, text| unsat(text).filter(|_| answers.next().unwrap()));
        assert_eq!(theorem.map(drop), expected, "{what}");
    }
}

#[test]
fn a_goal_needs_no_solver_only_if_a_fact_is_its_conclusion_or_equals_it() {
    let [p, q, r] = Expr::vars(0, &[Sort::bool(); 3]).try_into().unwrap();
    for (what, facts, expected) in [
        ("the conclusion", vec![p.clone()], true),
        ("equal to a fact", vec![p.equals(&q), q.clone()], true),
        ("equal to true", vec![p.equals(&Expr::bool(true))], true),
        ("equal to false", vec![p.equals(&Expr::bool(false))], false),
        ("equal to what is not known", vec![p.equals(&q), r.clone()], false),
        ("equal to what is denied", vec![p.equals(&q), q.negated()], false),
        ("an equation of others", vec![r.equals(&q), q.clone()], false),
        ("a choice", vec![p.or(&q), q.clone()], false),
        ("an equation under a premise", vec![r.implies(&p.equals(&q)), q.clone()], false),
    ] {
        let goal = Goal { facts, conclusion: p.clone(), arithmetic: Arithmetic::Opaque };
        assert_eq!(goal.is_evident(), expected, "{what}");
    }
}

#[test]
fn a_receipt_closes_only_the_goal_that_it_is_about() {
    let Fixture { claim, vars: [xs, ..], .. } = fixture();
    let split = certificate(Rule::Split(xs, vec![leaf(&[]); 2]));
    let obligation = Obligation::new(&claim, &split).unwrap();
    let first = obligation.goals()[0].script().text;
    assert_eq!(obligation.conclude(vec![], |_, _| unsat(&first)).map(drop), Err(OpenGoal));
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
        let obligation = Obligation::new(&claim, &certificate(leaf(&[]))).unwrap();
        obligation.conclude(vec![], |_, text| unsat(text)).unwrap()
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
