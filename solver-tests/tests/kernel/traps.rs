//! Plans that the kernel accepts for false claims. Beside each is a true claim, which shows that
//! the same plan can succeed.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::{Case, Claim, Encoding, Order, Plan, Source, Use};

use crate::support::{BOUND, Program, Solver, plan, unfolding};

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
fn check(table: &[(&str, &str, &str)], plan_for: impl Fn(&Program, &Claim) -> Plan) {
    let (program, solver) = (Program::new(FUNCTIONS), Solver::new());
    for (binders, truth, trap) in table {
        for (body, expected) in [(truth, true), (trap, false)] {
            let claim = program.claim(&format!("[{binders}] {body}"));
            let proven = solver.proves(&claim, &plan_for(&program, &claim), BUDGET);
            assert_eq!(proven, expected, "{body}");
        }
    }
}

fn directly(table: &[(&str, &str, &str)]) {
    check(table, |_, claim| plan(unfolding(claim, 3, &[])));
}

fn hypothesis(args: Vec<Expr>) -> Use {
    Use { source: Source::Hypothesis, args, triggers: vec![], fuel: 2 }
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
        let step = unfolding(claim, 2, &[hypothesis(vec![Expr::var(2, claim.variables()[0])])]);
        let root = Case::Split(0, vec![unfolding(claim, 2, &[]), step]);
        Plan { order: Some(Order::Structural(vec![0])), ..plan(root) }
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
            let args = [step(-1), n.clone(), step(1), Expr::var(BOUND, Sort::int())];
            let root = unfolding(claim, 2, &args.map(|arg| hypothesis(vec![arg])));
            Plan { order: Some(Order::Measure(measure.clone())), ..plan(root) }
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
        let root = unfolding(&claim, 2, &[hypothesis(vec![next.clone()])]);
        let plan = Plan { order: Some(Order::Recursion(fun, vec![n.clone()])), ..plan(root) };
        assert_eq!(solver.proves(&claim, &plan, BUDGET), expected, "{claim:?}");
    }
}

#[test]
fn opaque_arithmetic_only_forgets() {
    let table = [
        ("(a Int) (b Int)", "(== (* a b) (* a (+ b 0)))", "(== (* a b) (* a a))"),
        ("(a Int) (b Int)", "(< (% a 2) 2)", "(if (== b 0) true (== (/ a b) (% a b)))"),
    ];
    let encoding = Encoding { fuel: 0, opaque_division: true, opaque_products: true };
    check(&table, |_, _| plan(Case::Solve(encoding, vec![])));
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
        assert!(!solver.proves(&claim, &plan(unfolding(&claim, 2, &[])), BUDGET), "{claim:?}");
    }
}
