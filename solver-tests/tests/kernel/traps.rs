//! Certificates that the kernel accepts for false claims. Beside each is a true claim, which shows that
//! the same certificate can succeed.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::{Arithmetic, Case, Certificate, Claim, Instance, Order, Rule, Source};

use crate::support::{Program, Solver, certificate, instance, leaf};
use crate::unfold::unfold;

const BUDGET: u64 = 100_000;

const FUNCTIONS: &str = "
    (data Rose [] (Rose Int (List Rose)))
    (defn length [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x r) (+ 1 (length r)))))
    (defn shares [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x r) (/ (shares r) x))))
    (defn spin [] [(n Int)] Int (+ 1 (spin n)))
    (defn stall [] [(n Int)] Int (stall n))
    (defn down [] [(n Int)] Int (if (== n 0) 0 (down (- n 1))))
    (defn same [a] [(x a)] Bool (== x x))
    (defn over [] [(a Int) (b Int)] Int (/ b a))
    (defn at [] [(f (-> Int Int)) (n Int)] Int (f n))";

/// Each row is the binders, a true claim and a false one.
fn check(table: &[(&str, &str, &str)], certify: impl Fn(&Program, &Claim) -> Certificate) {
    let (program, solver) = (Program::new(FUNCTIONS), Solver::new());
    for (binders, truth, trap) in table {
        for (body, expected) in [(truth, true), (trap, false)] {
            let claim = program.claim(&format!("[{binders}] {body}"));
            let proven = solver.proves(&claim, &certify(&program, &claim), BUDGET);
            assert_eq!(proven, expected, "{body}");
        }
    }
}

fn directly(table: &[(&str, &str, &str)]) {
    check(table, |_, claim| certificate(unfolding(&Case::of(claim), &[])));
}

/// A leaf with `extra`, and what is known of the first calls that `case` leads to.
fn unfolding(case: &Case, extra: &[Instance]) -> Rule {
    let formulas = [case.assumptions.as_slice(), std::slice::from_ref(&case.conclusion)].concat();
    leaf(&[extra, &unfold(&formulas, &[], 20).instances].concat())
}

fn hypothesis(arg: &Expr) -> Instance {
    instance(Source::Hypothesis, &[arg])
}

#[test]
fn what_may_raise_is_not_proven() {
    directly(&[
        ("(n Int)", "(if (== n 0) true (same (/ 1 n)))", "(or (== n 0) (same (/ 1 n)))"),
        ("(n Int)", "(let (r Int (% n 2)) true)", "(let (r Int (% 2 n)) true)"),
        ("(q Rat)", "(same (/ q 1/2))", "(same (/ 1/2 q))"),
        ("(x Float)", "(if (fp-eq x 2f) (same (floor x)) true)", "(same (floor x))"),
        ("(x Float)", "(if (< x 1f) true (same x))", "(if (< x 1f) true (same (to-rat x)))"),
        ("(b Box) (n Int)", "(same n)", "(same b)"),
        ("(f (-> Int Int))", "(same (f 0))", "(same (list f))"),
        ("(n Int)", "(same (. {a n b (/ n 1)} a))", "(same (. {a n b (/ n 0)} a))"),
        ("(n Int)", "(same (at (over 2) n))", "(same (at (over n) 2))"),
        ("(n Int)", "(same (at (fn [(k Int)] (/ k 2)) n))", "(same (at (fn [(k Int)] (/ 2 k)) n))"),
        ("(n Int)", "(same (shares (list 1 2)))", "(same (shares (list 1 n)))"),
        ("", "(bytes-eq-ct (list 255) (list 255))", "(bytes-eq-ct (list 256) (list 256))"),
        ("", "(same (hmac-sha256 (Nil) (list 0)))", "(same (hmac-sha256 (Nil) (list -1)))"),
    ]);
}

#[test]
fn what_diverges_is_not_proven_and_proves_nothing_else() {
    directly(&[
        ("", "(== (down 2) 0)", "(== (down -1) (down -1))"),
        ("(n Int)", "(if (< n n) (== (spin n) 0) true)", "(== (spin n) (+ 1 (spin n)))"),
        ("(n Int)", "(if (< n n) (== (stall n) 0) true)", "(let (r Int (stall n)) true)"),
        (
            "(n Int)",
            "(if (< n n) (== (spin 0) 0) (<= n n))",
            "(if (< n n) (== (spin 0) 0) (< n 0))",
        ),
    ]);
}

#[test]
fn numbers_mean_what_they_do_in_the_evaluator() {
    directly(&[
        ("(n Int)", "(if (< n 0) (<= (% n 3) 0) true)", "(<= 0 (% n 3))"),
        ("(n Int)", "(== (/ (neg n) 2) (neg (/ n 2)))", "(<= (* 2 (/ n 2)) n)"),
        ("(q Rat)", "(<= (to-rat (floor q)) q)", "(== (floor (neg q)) (neg (floor q)))"),
        ("(x Float)", "(== x (neg (neg x)))", "(fp-eq x x)"),
        ("(x Float)", "(if (== x 0f) (fp-eq x -0f) true)", "(if (fp-eq x 0f) (== x 0f) true)"),
        ("(q Rat)", "(same (to-float q))", "(not (== (to-float q) inff))"),
        (
            "(x Float)",
            "(if (== x 0.25f) (== (to-rat x) (to-rat (neg (neg x)))) true)",
            "(if (fp-eq x 0.25f) (not (== (to-rat x) 1/4)) true)",
        ),
    ]);
}

#[test]
fn binders_and_datatypes_keep_their_meaning() {
    let constant = "(fn [(a Int)] (at (fn [(b Int)] (- a b)) m))";
    let [right, swapped] = ["(- n m)", "(- m n)"].map(|to| format!("(== (at {constant} n) {to})"));
    directly(&[
        ("(n Int) (m Int)", &right, &swapped),
        ("(a {}) (b {}) (c {x Bool})", "(== a b)", "(== c {x true})"),
        ("(t Rose)", "(not (== t (Rose 0 (list t))))", "(not (== t (Rose 0 (Nil))))"),
        ("(f (-> Float Int))", "(== (f nanf) (f (neg nanf)))", "(== (f 0f) (f -0f))"),
        ("(x Float)", "(not (== (list x 0f) (list x -0f)))", "(not (== (list x) (list (neg x))))"),
    ]);
}

#[test]
fn structural_induction_owes_every_case() {
    let table = [
        ("(xs (List Int))", "(<= 0 (length xs))", "(< 0 (length xs))"),
        ("(xs (List Int))", "(< -1 (length xs))", "(< (length xs) 5)"),
    ];
    check(&table, |_, claim| {
        let [xs, tail] = [0, 2].map(|index| Expr::var(index, claim.variables()[0]));
        let cases = Case::of(claim).split(&xs).unwrap();
        let arms = vec![unfolding(&cases[0], &[]), unfolding(&cases[1], &[hypothesis(&tail)])];
        Certificate {
            order: Some(Order::Structural(vec![0])),
            ..certificate(Rule::Split(xs, arms))
        }
    });
    // With no split, the hypothesis for the tail must say nothing of the empty list.
    let circular = [("(xs (List Int))", "(<= 0 (length xs))", "(< 1 0)")];
    check(&[table.as_slice(), &circular].concat(), |_, claim| {
        let tail = &Expr::var(0, claim.variables()[0]).fields(1)[1];
        let root = unfolding(&Case::of(claim), &[hypothesis(tail), hypothesis(&tail.fields(1)[1])]);
        Certificate { order: Some(Order::Structural(vec![0])), ..certificate(root) }
    });
}

#[test]
fn a_measure_must_fall_and_is_bounded() {
    let table = [
        ("(n Int)", "(if (< n 0) true (== (down n) 0))", "(== (down n) 0)"),
        ("(n Int)", "(if (< n 0) true (same (down n)))", "(if (< n 0) true (same (stall n)))"),
    ];
    let n = Expr::var(0, Sort::int());
    let step = |by| n.binary(Prim::Add, &Expr::int(by));
    let opposite = Expr::int(0).binary(Prim::Sub, &n);
    for measure in [vec![n.clone()], vec![n.clone(), opposite]] {
        check(&table, |_, claim| {
            let args = [step(-1), n.clone(), step(1), Expr::int(-1)];
            let root = unfolding(&Case::of(claim), &args.each_ref().map(hypothesis));
            Certificate { order: Some(Order::Measure(measure.clone())), ..certificate(root) }
        });
    }
}

#[test]
fn recursion_induction_holds_only_from_a_safe_call() {
    let (program, solver, n) = (Program::new(FUNCTIONS), Solver::new(), Expr::var(0, Sort::int()));
    let (down, stall) = (program.fun("down"), program.fun("stall"));
    let is_zero = down.call(vec![n.clone()]).equals(&Expr::int(0));
    let where_safe = Claim::total(down).body().implies(&is_zero);
    let one_less = n.binary(Prim::Sub, &Expr::int(1));
    for (fun, next, claim, expected) in [
        (down, &one_less, Claim::new(vec![Sort::int()], where_safe).unwrap(), true),
        (down, &one_less, Claim::total(down), false),
        (stall, &n, Claim::total(stall), false),
    ] {
        let root = unfolding(&Case::of(&claim), &[hypothesis(next)]);
        let by_recursion = Certificate {
            order: Some(Order::Recursion(fun, vec![n.clone()])),
            ..certificate(root)
        };
        assert_eq!(solver.proves(&claim, &by_recursion, BUDGET), expected, "{claim:?}");
    }
}

#[test]
fn opaque_arithmetic_only_forgets() {
    let table = [
        ("(a Int) (b Int)", "(== (* a b) (* a (+ b 0)))", "(== (* a b) (* a a))"),
        ("(a Int) (b Int)", "(< (% a 2) 2)", "(if (== b 0) true (== (/ a b) (% a b)))"),
    ];
    check(&table, |_, _| certificate(Rule::Leaf(Arithmetic::Opaque, vec![])));
}

#[test]
fn a_split_does_not_make_its_term_safe() {
    let table =
        [("(n Int)", "(if (< n 0) true (<= 0 n))", "(if (< (stall n) 0) true (<= 0 (stall n)))")];
    check(&table, |program, claim| {
        let call = program.fun("stall").call(vec![Expr::var(0, Sort::int())]);
        let test = call.binary(Prim::Lt, &Expr::int(0));
        let cases = Case::of(claim).split(&test).unwrap();
        certificate(Rule::Split(test, cases.iter().map(|case| unfolding(case, &[])).collect()))
    });
}

#[test]
fn the_fields_of_a_split_are_new_variables() {
    let table = [(
        "(xs (List Int)) (ys (List Int))",
        "(if (== (length xs) 0) true (if (== ys (Nil)) true (not (== xs (Nil)))))",
        "(if (== (length xs) 0) true (if (== ys (Nil)) true (== xs ys)))",
    )];
    check(&table, |_, claim| {
        let [xs, ys] = [0, 1].map(|index| Expr::var(index, claim.variables()[0]));
        let (first, second) = (xs.is(0).ite(&ys, &xs), ys.is(0).ite(&xs, &ys));
        let inner = |case: &Case| {
            let arms = case.split(&second).unwrap();
            Rule::Split(second.clone(), arms.iter().map(|arm| unfolding(arm, &[])).collect())
        };
        let arms = Case::of(claim).split(&first).unwrap().iter().map(inner).collect();
        certificate(Rule::Split(first, arms))
    });
}

#[test]
fn a_cut_owes_its_formula() {
    check(&[("(n Int)", "(< n (+ n 1))", "(< n 0)")], |_, claim| {
        certificate(Rule::Cut(claim.body().clone(), Box::new([leaf(&[]), leaf(&[])])))
    });
}

#[test]
fn evaluation_gives_a_value_and_no_safety() {
    let table = [
        ("(n Int)", "(== (length (list n n)) 2)", "(== (length (list n (/ 1 n))) 2)"),
        ("", "(== (down 50) 0)", "(== (stall 50) (stall 50))"),
        ("", "(== (shares (list 1)) 0)", "(== (shares (list 0)) (shares (list 0)))"),
        ("(f (-> Int Int))", "(same (f 0))", "(same f)"),
        ("", "(== (at (fn [(k Int)] (/ k 2)) 4) 2)", "(== (at (fn [(k Int)] (/ 2 k)) 1) 2)"),
    ];
    check(&table, |_, claim| certificate(leaf(&[instance(Source::Evaluation, &[claim.body()])])));
}

#[test]
fn a_predicate_holds_always_only_if_it_holds_of_its_exception() {
    let (solver, int) = (Solver::new(), Sort::int());
    let [n, k] = [0, 1].map(|index| Expr::var(index, int));
    let [above, differs] = [n.binary(Prim::Lt, &k), n.equals(&k).negated()];
    let [above, differs, either] = [above.clone(), differs.clone(), above.implies(&differs)]
        .map(|body| body.abstracted(1, int));
    let always = |predicate: &Expr| Expr::new(Op::Always, vec![predicate.clone()]);
    let exception = Fun::exception(int);
    let mut known = Vec::new();
    for predicate in [&above, &differs, &either] {
        known.push(instance(Source::Fact(exception), &[predicate]));
        for other in [&above, &differs, &either] {
            known
                .push(instance(Source::Always, &[predicate, &exception.call(vec![other.clone()])]));
        }
        known.push(instance(Source::Always, &[predicate, &n]));
    }
    for (predicate, holds) in [(&above, false), (&differs, false), (&either, true)] {
        for (formula, expected) in
            [(always(predicate), holds), (always(predicate).negated(), !holds)]
        {
            let claim = Claim::new(vec![int], formula).unwrap();
            assert_eq!(
                solver.proves(&claim, &certificate(leaf(&known)), BUDGET),
                expected,
                "{claim:?}"
            );
        }
    }
}

#[test]
fn different_things_get_different_symbols() {
    let long = |last| format!("(+ (* 2 (+ (* 3 (+ n 1)) m)) {last})");
    let [one, two] = [long(1), long(2)];
    let shared = format!("(and (< {one} {two}) (not (== {one} {two})))");
    let confused = format!("(and (<= {one} {two}) (<= {two} {one}))");
    let adder = |to| format!("(at (fn [(k Int)] (+ k {to})) 1)");
    let [same, other] =
        [adder("(+ n 0)"), adder("m")].map(|right| format!("(== {} {right})", adder("n")));
    directly(&[
        ("(n Int) (m Int)", &shared, &confused),
        ("(n Int) (m Int)", &same, &other),
        ("(f (-> Int Int)) (g (-> Int Int))", "(== (at f 0) (f 0))", "(== (at f 0) (g 0))"),
        ("(f (-> Int Bool)) (g (-> Int Int Bool))", "(or (f 0) (not (f 0)))", "(== (f 0) (g 0 0))"),
        ("(f (-> Int {})) (g (-> Int {}))", "(== (f 0) (g 1))", "(not (== (f 0) (g 0)))"),
        ("(n Int)", "(== (to-float n) (to-float (+ n 0)))", "(== (to-float n) (to-float (+ n 1)))"),
    ]);
}

#[test]
fn undefined_values_and_odd_built_ins_prove_nothing() {
    let (program, solver) = (Program::new(FUNCTIONS), Solver::new());
    let sorts = program.claim("[(n Int) (xs (List Int)) (t Rose) (b Box)] true");
    let vars = Expr::vars(0, sorts.variables());
    let (n, zero) = (&vars[0], Expr::int(0));
    let nil = Expr::new(Op::Ctor(vars[1].sort(), 0), vec![]);
    let mut formulas = vec![nil.fields(1)[0].equals(&zero)];
    for prim in [Prim::Div, Prim::Rem] {
        formulas.extend([&zero, n].map(|value| n.binary(prim, &zero).equals(value)));
    }
    for var in &vars {
        let hmac = Fun::hmac(var.sort()).call(vec![var.clone(); 2]);
        let size = Fun::size(var.sort(), true).call(vec![hmac.clone()]);
        formulas.push(size.equals(n).and(&Fun::bytes(var.sort()).call(vec![hmac])));
    }
    for formula in formulas.iter().flat_map(|formula| [formula.clone(), formula.negated()]) {
        let claim = Claim::new(sorts.variables().to_vec(), formula).unwrap();
        assert!(
            !solver.proves(&claim, &certificate(unfolding(&Case::of(&claim), &[])), BUDGET),
            "{claim:?}"
        );
    }
}
