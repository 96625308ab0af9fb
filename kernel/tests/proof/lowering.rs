//! What the logic can express, and which recursion it takes to end.

use num_rational::BigRational;
use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::Claim;

use crate::{Program, on_large_stack};

#[test]
fn recursion_is_structural_only_if_every_call_descends() {
    for (call, structural) in [
        ("(f r ys)", true),
        ("(f r (Cons x ys))", true),
        ("(match ys ((Nil) (f r xs)) ((Cons y s) (f xs s)))", true),
        ("(match ys ((Nil) (f r xs)) ((Cons y s) (f (Cons x r) s)))", true),
        ("(let (g (-> (List Int) Int) (f r)) (g xs))", true),
        ("(f xs ys)", false),
        ("(f (Cons x r) ys)", false),
        ("(f ys r)", false),
        ("(let (unused Int (f xs ys)) 0)", false),
        ("(match ys ((Nil) (f r xs)) ((Cons y s) (f (Cons y xs) s)))", false),
        ("(match ys ((Nil) 0) ((Cons y s) (f (Cons x s) ys)))", false),
        ("((fn [(zs (List Int))] (match zs ((Nil) 0) ((Cons z s) (f s ys)))) (Cons x xs))", false),
        ("(let (g (-> (List Int) (List Int) Int) f) (g xs ys))", false),
    ] {
        let program = Program::new(&format!(
            "(defn f [] [(xs (List Int)) (ys (List Int))] Int
               (match xs ((Nil) 0) ((Cons x r) {call})))"
        ));
        let definition = program.fun("f").definition();
        assert_eq!(definition.guard.as_bool() == Some(true), structural, "{call}");
        assert_eq!(definition.safe.is_none(), structural, "{call}");
    }
}

const WALKERS: &str = "
    (data Rose [] (Rose Int (List Rose)))
    (defn each [] [(g (-> Rose Int)) (ts (List Rose))] Int
      (match ts ((Nil) 0) ((Cons t r) (+ (g t) (each g r)))))
    (defn through [] [(ts (List Rose)) (g (-> Rose Int))] Int (each g ts))
    (defn fold [] [(g (-> Int Rose Int)) (n Int) (ts (List Rose))] Int
      (match ts ((Nil) n) ((Cons t r) (fold g (g n t) r))))
    (defn gather [] [(g (-> Rose Rose Int)) (t Rose) (ts (List Rose))] Int
      (match ts ((Nil) 0) ((Cons u r) (+ (g t u) (gather g t r)))))
    (defn wrap [] [(g (-> Rose Int)) (ts (List Rose))] Int (g (Rose 0 ts)))
    (defn waste [] [(g (-> Rose Int)) (ts (List Rose))] Int (let (unused Int (g (Rose 0 ts))) 0))
    (defn whole [] [(g (-> Rose Int)) (t Rose)] Int (g t))
    (defn leak [] [(g (-> Rose Int)) (ts (List Rose))] (-> Rose Int) g)
    (defn rename [] [(g (-> Rose Int)) (ts (List Rose))] Int
      (let (h (-> Rose Int) g) (h (Rose 0 ts))))
    (defn swap [] [(g (-> Rose Int)) (ts (List Rose)) (us (List Rose))] Int
      (match ts ((Nil) 0) ((Cons t r) (+ (g t) (swap g us r)))))";

#[test]
fn recursion_through_a_walker_is_structural_only_if_it_is_fed_proper_parts() {
    for (call, structural) in [
        ("(each f kids)", true),
        ("(each (fn [(u Rose)] (+ v (f u))) kids)", true),
        ("(through kids f)", true),
        ("(fold (fn [(n Int) (u Rose)] (+ n (f u))) 0 kids)", true),
        ("(gather (fn [(a Rose) (b Rose)] (f b)) t kids)", true),
        ("(each (fn [(u Rose)] (match u ((Rose w more) (each f more)))) kids)", true),
        ("(gather (fn [(a Rose) (b Rose)] (f a)) t kids)", false),
        ("(each f (Cons t kids))", false),
        ("(each (fn [(u Rose)] (f t)) kids)", false),
        ("(each (fn [(u Rose)] (f (Rose v (list u)))) kids)", false),
        ("(each (fn [(u Rose)] (each f (list t))) kids)", false),
        ("(+ (each f kids) (each f (list t)))", false),
        ("(wrap f kids)", false),
        ("(waste f kids)", false),
        ("(whole f t)", false),
        ("((leak f kids) t)", false),
        ("(rename f kids)", false),
        ("(swap f kids (list t))", false),
    ] {
        let program = Program::new(&format!(
            "{WALKERS} (defn f [] [(t Rose)] Int (match t ((Rose v kids) {call})))"
        ));
        let guard = &program.fun("f").definition().guard;
        assert_eq!(guard.as_bool() == Some(true), structural, "{call}");
    }
}

#[test]
fn a_variable_has_one_source_however_many_a_walker_could_have() {
    let program = Program::new(&format!(
        "{WALKERS} (defn idle [] [(g (-> Rose Int)) (a Rose) (b Rose)] Int 0)
         (defn f [] [(t Rose)] Int (idle (fn [(u Rose)] (idle f u u)) t t))"
    ));
    assert_eq!(program.fun("f").definition().calls[0].visited.len(), 2);
}

#[test]
fn types_that_the_solver_would_misread_are_unsupported() {
    let program = Program::new(
        "(data Never [] (Again Never))
         (data Stream [] (End) (More (-> Int Stream)))
         (data Wrap [a] (Wrap (-> Int a)))
         (data Nest [a] (Flat a) (Deep (Nest (List a))))
         (defn grow [a] [(x a)] Int (grow [(List a)] (list x)))",
    );
    for (text, construct) in [
        ("[(x Never)] false", "a datatype with no values"),
        ("[(x (List Never))] true", "a datatype with no values"),
        ("[(f (-> Never Int))] true", "a datatype with no values"),
        ("[(x Stream)] true", "a datatype that recurs through a function"),
        ("[] (let (x (Wrap Stream) (Wrap (fn [(n Int)] (End)))) true)", "a datatype that recurs"),
        ("[(x (Nest Int))] true", "a type that is very large, or that grows as it recurs"),
        ("[(n Int)] (== (grow n) 0)", "a recursive call at other type arguments"),
    ] {
        assert!(program.try_claim(text).unwrap_err().construct.starts_with(construct), "{text}");
    }
}

#[test]
fn lambdas_that_double_at_each_let_are_unsupported() {
    let doubling = "(let (f (-> Int Int) (fn [(x Int)] (f (f x)))) ".repeat(30);
    let text = format!("[(f (-> Int Int))] {doubling} (== (f 0) 0) {}", ")".repeat(30));
    on_large_stack(move || {
        let unsupported = Program::new("").try_claim(&text).map(drop).unwrap_err();
        assert!(unsupported.construct.starts_with("a lambda that is very"));
    });
}

#[test]
fn a_rational_has_one_form() {
    let rat = |numer: i32, denom: i32| {
        Expr::checked(Op::Rat(Box::new(BigRational::new_raw(numer.into(), denom.into()))), vec![])
    };
    assert!(rat(-1, 2).is_some() && rat(0, 1).is_some());
    for (numer, denom) in [(2, 4), (1, -2), (1, 0), (0, 2)] {
        assert_eq!(rat(numer, denom), None, "{numer}/{denom}");
    }
}

#[test]
fn nothing_ill_sorted_or_open_can_be_built() {
    let program = Program::new("");
    let (length, int) = (program.fun("length"), Sort::int());
    let (xs, n, list) = (Expr::var(0, length.params()[0]), Expr::var(1, int), length.params()[0]);
    for (op, args) in [
        (Op::Var(u32::MAX, int), vec![]),
        (Op::Prim(Prim::Eq), vec![&xs, &n]),
        (Op::Prim(Prim::Add), vec![&n]),
        (Op::Prim(Prim::BytesEqCt), vec![&xs, &xs]),
        (Op::Ite, vec![&n, &n, &n]),
        (Op::Ctor(list, 2), vec![]),
        (Op::Ctor(list, 1), vec![&xs, &n]),
        (Op::Is(2), vec![&xs]),
        (Op::Sel(0, 0), vec![&xs]),
        (Op::Call(length), vec![&n]),
        (Op::Lambda(length), vec![]),
        (Op::Apply, vec![&n, &n]),
        (Op::Always, vec![&n]),
    ] {
        assert_eq!(Expr::checked(op.clone(), args.into_iter().cloned().collect()), None, "{op:?}");
    }
    let positive = Expr::int(0).binary(Prim::Lt, &n);
    assert!(Claim::new(vec![list, int], n).is_none());
    for (sorts, fits) in [(vec![list, int], true), (vec![int], false), (vec![int, list], false)] {
        assert_eq!(Claim::new(sorts.clone(), positive.clone()).is_some(), fits);
        assert_eq!(Fun::closure(sorts, positive.clone()).is_some(), fits);
    }
}

#[test]
fn deep_functions_that_call_each_other_do_not_add_up_on_the_stack() {
    let function = |at: usize| {
        let inner = if at == 0 { "n".into() } else { format!("(f{} n)", at - 1) };
        format!("(defn f{at} [] [(n Int)] Int {}{inner}{})", "(neg ".repeat(100), ")".repeat(100))
    };
    on_large_stack(move || {
        let program = Program::new(&(0..200).map(function).collect::<String>());
        // All 20,000 levels at once would take many times this stack.
        let small = std::thread::Builder::new().stack_size(8 << 20);
        let lowered = std::thread::scope(|scope| {
            small.spawn_scoped(scope, || program.fun("f199")).unwrap().join()
        });
        assert!(lowered.unwrap().definition().body.is_some());
    });
}

#[test]
fn self_calls_under_too_many_conditions_are_refused() {
    on_large_stack(|| {
        let tests: String = (0..5_100).map(|at| format!("(if (== n {at}) (f 0) ")).collect();
        let program =
            Program::new(&format!("(defn f [] [(n Int)] Int {tests} 0 {})", ")".repeat(5_100)));
        let refusal = program.try_claim("[(n Int)] (== (f n) 0)").unwrap_err();
        assert!(refusal.construct.contains("recursive calls"), "{refusal:?}");
    });
}
