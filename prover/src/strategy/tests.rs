//! What each strategy proposes for a few lines of Oath. None of this needs a solver.

use oath_kernel::lang::Env;
use oath_kernel::proof::{Arithmetic, Claim, Order, View};
use oath_lemmas::invent::Inventions;
use oath_lemmas::terms::{functions, horn, to_inline, without_safety};

use super::*;

const LISTS: &str = "
    (data List [a] (Nil) (Cons a (List a)))
    (defn len [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x r) (+ 1 (len r)))))
    (defn cat [] [(xs (List Int)) (ys (List Int))] (List Int)
      (match xs ((Nil) ys) ((Cons x r) (Cons x (cat r ys)))))
    (defn count [] [(n Int) (xs (List Int))] Int (match xs ((Nil) n) ((Cons x r) (count (+ n 1) r))))
    (defn climb [] [(from Int) (to Int)] Int (if (< from to) (climb (+ from 2) to) from))";

const TREES: &str = "
    (data Tree [] (Tip) (Fork Tree Int Tree))
    (defn size [] [(t Tree)] Int (match t ((Tip) 0) ((Fork l v r) (+ 1 (+ (size l) (size r))))))
    (defn spine [] [(t Tree)] Int (match t ((Tip) 0) ((Fork l v r) (+ 1 (spine l)))))
    (defn turn [] [(l Tree) (v Int) (r Tree)] Tree
      (match l
        ((Tip) (match r ((Tip) (Fork l v r)) ((Fork a w b) (Fork (Fork l v a) w b))))
        ((Fork a w b) (Fork a w (Fork b v r)))))
    (defn add [] [(x Int) (t Tree)] Tree
      (match t ((Tip) (Fork t x t)) ((Fork l v r) (turn (add x l) v r))))";

/// The steps that `strategy` proposes for the claim, cheapest first.
fn steps(strategy: &dyn Strategy, program: &str, binders: &str, body: &str) -> Vec<Step> {
    proposals(strategy, program, binders, body, false)
}

/// `is_total` takes every call to be safe, as it is once termination is proven.
fn proposals(
    strategy: &dyn Strategy,
    program: &str,
    binders: &str,
    body: &str,
    is_total: bool,
) -> Vec<Step> {
    let source = format!("{program} (defn claim [] [] Bool true (prop holds [{binders}] {body}))");
    let mut env = Env::default();
    let loaded = oath_syntax::load(&source, &mut env, &mut oath_syntax::Names::new());
    let (hash, _) = loaded.unwrap().pop().unwrap();
    let mut claim = Claim::of_property(&env, hash, &env.func(&hash).unwrap().props[0]).unwrap();
    if is_total {
        claim = Claim::new(claim.variables().to_vec(), without_safety(claim.body())).unwrap();
    }
    let view = View::new(&to_inline([claim.body()].into_iter()), []).unwrap();
    let goal = Statement {
        claim: &claim,
        plain: view.apply(claim.body()),
        subject: None,
        is_stated: true,
    };
    let (inventions, mut explorer) = (Inventions::new(&env), Explorer::new(&claim, [].iter()));
    let mut context = Context {
        manner: Manner::Modular,
        is_dear: true,
        view: &view,
        inventions: &inventions,
        explorer: &mut explorer,
    };
    let mut steps = strategy.propose(&goal, &mut context);
    steps.sort_by_key(|step| step.cost);
    steps
}

#[test]
fn a_claim_without_recursion_is_evaluated_and_never_guessed_at() {
    let steps = steps(&direct::Direct, "", "(x Int)", "(< x (+ x 1))");
    assert_eq!(steps[0].closing, Closing::Evaluation);
    assert!(steps.iter().all(|step| step.closing != Closing::Guesses));
}

#[test]
fn the_solvers_own_products_come_last() {
    let steps = steps(&direct::Direct, "", "(x Int)", "(<= 0 (* x x))");
    let kinds: Vec<_> = steps.iter().map(|step| step.arithmetic).collect();
    assert_eq!(kinds, [Arithmetic::Opaque, Arithmetic::Exact]);
}

#[test]
fn induction_is_on_the_list_that_the_calls_take_apart() {
    let (binders, body) = ("(ys (List Int)) (xs (List Int))", "(<= (len xs) (len (cat xs ys)))");
    let steps = steps(&induction::Induction, LISTS, binders, body);
    let scheme = &steps[0].scheme;
    let taken_apart = &scheme.subject.as_ref().unwrap().args()[0];
    assert_eq!(scheme.split.as_ref(), Some(taken_apart));
    assert!(matches!(scheme.order, Some(Order::Structural(_))));
    let counts: Vec<_> = scheme.branches.iter().map(|branch| branch.hypotheses.len()).collect();
    assert_eq!(counts, [0, 1]);
}

#[test]
fn a_constant_accumulator_is_generalised_only_to_something_true() {
    let proposed = |body| steps(&accumulator::Accumulator, LISTS, "(xs (List Int))", body);
    let found = proposed("(== (count 0 xs) (len xs))");
    let (general, values) = &found[0].scheme.branches[0].given[0];
    assert_eq!(general.variables().len(), 2);
    assert!(values.contains(&Expr::int(0)));
    assert!(proposed("(== (count 0 xs) (+ (len xs) (len xs)))").is_empty());
}

const SCANNER: &str = "
    (data Place [] (Code) (Note) (Quoted))
    (defn letters [] [(place Place) (n Int) (xs (List Int))] Int
      (match xs
        ((Nil) n)
        ((Cons x r)
          (match place
            ((Code) (cond ((== x 1) (letters (Note) n r)) ((== x 2) (letters (Quoted) n r))
                          (else (letters place n r))))
            ((Note) (letters (if (== x 1) (Code) place) n r))
            ((Quoted) (letters place (+ n 1) r))))))";

#[test]
fn a_phase_is_generalised_only_if_the_claim_holds_in_all() {
    let program = [LISTS, SCANNER].concat();
    let proposed = |body| steps(&phases::Phases, &program, "(xs (List Int)) (ys (List Int))", body);
    let found = proposed("(<= (letters (Code) 0 xs) (letters (Code) 0 (cat xs ys)))");
    let (general, values) = &found[0].scheme.branches[0].given[0];
    assert_eq!(general.variables().len(), 4);
    assert!(values.contains(&Expr::int(0)));
    let only_quoted =
        "(== (- (letters (Quoted) 0 xs) (letters (Quoted) 0 ys)) (- (len xs) (len ys)))";
    assert!(proposed(only_quoted).is_empty());
}

#[test]
fn an_accumulator_is_generalised_after_the_opening_of_its_input() {
    let (program, body) =
        ([LISTS, SCANNER].concat(), "(== (letters (Code) 0 (Cons 2 xs)) (len xs))");
    let found = steps(&accumulator::Accumulator, &program, "(xs (List Int))", body);
    let (general, _) = &found[0].scheme.branches[0].given[0];
    assert!(!general.body().subterms().contains(&&Expr::int(2)), "{general:?}");
}

#[test]
fn a_run_from_a_fixed_start_is_followed_from_its_last_event() {
    let steps = steps(&reverse::Reverse, LISTS, "(xs (List Int))", "(<= (count 0 xs) (len xs))");
    assert!(matches!(steps[0].scheme.order, Some(Order::Measure(_))));
    // One law for the run over two lists in a row, and one for their length.
    assert_eq!(steps[0].scheme.suggested.len(), 2);
}

#[test]
fn a_builder_stays_folded_for_an_observer_that_cannot_see_its_work() {
    let proposed = |body| steps(&builders::Builders, TREES, "(x Int) (t Tree)", body);
    let found = proposed("(== (size (add x t)) (+ 1 (size t)))");
    let scheme = &found[0].scheme;
    assert_eq!(scheme.folded.len(), 1);
    assert!(functions(scheme.suggested[0].body()).contains(&scheme.folded[0]));
    assert!(proposed("(<= (spine (add x t)) (+ 1 (size t)))").is_empty());
}

#[test]
fn a_recursion_that_counts_up_is_measured_by_its_distance() {
    let steps = steps(&termination::Termination, LISTS, "(a Int) (b Int)", "(<= a (climb a b))");
    let Some(Order::Measure(terms)) = &steps[0].scheme.order else { panic!("no measure") };
    assert_eq!(oath_lemmas::terms::variables(&terms[0]).len(), 2);
}

#[test]
fn recursions_that_start_in_step_share_one_variable() {
    let program = format!(
        "{LISTS} (defn skips [] [(n Int) (xs (List Int))] Int
           (match xs ((Nil) n) ((Cons x r) (skips (+ n 1) r))))"
    );
    let proposed = |body| steps(&starts::Starts, &program, "(xs (List Int))", body);
    let found = proposed("(== (count 0 xs) (skips 0 (cat xs (Nil [Int]))))");
    let (general, values) = &found[0].scheme.branches[0].given[0];
    assert_eq!(general.variables().len(), 2);
    assert!(values.contains(&Expr::int(0)));
    assert!(proposed("(== (+ (count 0 xs) (skips 0 xs)) (* 2 (len xs)))").is_empty());
}

#[test]
fn only_a_predicate_that_means_permutation_is_traded_for_counts() {
    let proposed = |rest: &str| {
        let program = format!(
            "{LISTS} (defn has [] [(v Int) (xs (List Int))] Bool
               (match xs ((Nil) false) ((Cons x r) (or (== v x) (has v r)))))
             (defn less [] [(v Int) (xs (List Int))] (List Int)
               (match xs ((Nil) xs) ((Cons x r) (if (== v x) r (Cons x (less v r))))))
             (defn like [] [(xs (List Int)) (ys (List Int))] Bool
               (match xs ((Nil) {rest}) ((Cons x r) (and (has x ys) (like r (less x ys))))))"
        );
        steps(
            &bags::Bags,
            &program,
            "(xs (List Int)) (ys (List Int))",
            "(like (cat xs ys) (cat ys xs))",
        )
    };
    assert_eq!(proposed("(== ys (Nil))")[0].scheme.branches[0].given.len(), 1);
    assert!(proposed("true").is_empty());
}

#[test]
fn a_hypothesis_that_shrinks_the_first_of_two_lists_leaves_the_second_free() {
    let program = format!(
        "{LISTS} (defn weave [] [(xs (List Int)) (ys (List Int))] (List Int)
           (match xs ((Nil) ys) ((Cons x r) (match ys ((Nil) xs)
             ((Cons y s) (if (< x y) (Cons x (weave r ys)) (Cons y (weave xs s))))))))"
    );
    let (binders, body) = ("(xs (List Int)) (ys (List Int))", "(<= (len xs) (len (weave xs ys)))");
    let steps = steps(&induction::Induction, &program, binders, body);
    let hypotheses = &steps[0].scheme.branches[1].hypotheses;
    let fixed: Vec<usize> = hypotheses.iter().map(|it| it.fixed.len()).collect();
    assert_eq!(fixed, [1, 2]);
}

#[test]
fn only_an_evaluator_that_reads_through_one_lookup_gets_a_law_of_agreement() {
    let proposed = |variable: &str| {
        let program = format!(
            "{LISTS} (data Term [] (Name Int) (Bind Int Term Term))
             (defn nth [] [(n Int) (xs (List Int))] Int
               (match xs ((Nil) 0) ((Cons x r) (if (== n 0) x (nth (- n 1) r)))))
             (defn value [] [(t Term) (xs (List Int))] Int
               (match t ((Name n) {variable}) ((Bind n a b) (value b (Cons (value a xs) xs)))))"
        );
        let claim = "(== (value t xs) (value t (cat xs (Nil [Int]))))";
        steps(&agreement::Agreement, &program, "(t Term) (xs (List Int))", claim)
    };
    assert_eq!(proposed("(nth n xs)")[0].scheme.lemmas.len(), 1);
    assert!(proposed("(+ (len xs) (nth n xs))").is_empty());
}

#[test]
fn a_run_that_only_counts_is_still_taken_from_its_last_event() {
    let program = format!(
        "{LISTS} (defn peaks [] [(best Int) (xs (List Int))] Int
           (match xs ((Nil) 0) ((Cons x r) (if (< best x) (+ 1 (peaks x r)) (peaks best r)))))"
    );
    let proposed = |binders, body| steps(&reverse::Reverse, &program, binders, body);
    assert!(!proposed("(xs (List Int))", "(<= (peaks 0 xs) (len xs))").is_empty());
    assert!(proposed("(n Int) (xs (List Int))", "(<= (peaks n xs) (len xs))").is_empty());
}

#[test]
fn a_loops_fuel_becomes_any_count_that_is_enough() {
    let program = format!(
        "{LISTS} (defn drain [] [(fuel Int) (xs (List Int))] Int
           (if (<= fuel 0) 0 (match xs ((Nil) 0) ((Cons x r) (+ 1 (drain (- fuel 1) (cat r (Nil))))))))"
    );
    let premises = |body| {
        let steps = proposals(&fuel::Fuel, &program, "(xs (List Int))", body, true);
        steps.first().map(|step| horn(step.scheme.branches[0].given[0].0.body()).0.len())
    };
    assert_eq!(premises("(<= (drain (len xs) xs) (len xs))"), Some(0));
    assert_eq!(premises("(== (drain (len xs) xs) (len xs))"), Some(1));
    assert_eq!(premises("(<= (drain 3 xs) 3)"), None);
}

#[test]
fn only_a_test_for_repeats_is_traded_for_a_bound_on_counts() {
    let proposed = |test: &str| {
        let program = format!(
            "{LISTS} (defn lacks [] [(k Int) (xs (List Int))] Bool
               (match xs ((Nil) true) ((Cons x r) (and {test} (lacks k r)))))
             (defn apart [] [(xs (List Int))] Bool
               (match xs ((Nil) true) ((Cons x r) (and (lacks x r) (apart r)))))"
        );
        let claim = "(=> (apart xs) (apart (cat xs (Nil))))";
        steps(&uniqueness::Uniqueness, &program, "(xs (List Int))", claim)
    };
    assert_eq!(proposed("(!= x k)")[0].scheme.branches[0].given.len(), 3);
    assert!(proposed("(< k x)").is_empty());
}

#[test]
fn induction_is_on_the_argument_that_every_call_takes_apart() {
    let program = format!(
        "{LISTS} {TREES} (defn follow [] [(path (List Int)) (t Tree)] Int
           (match t ((Tip) 0) ((Fork l v r)
             (match path ((Nil) v) ((Cons x rest) (if (< x v) (follow path l) (follow rest r)))))))"
    );
    let (binders, body) = ("(path (List Int)) (t Tree)", "(<= 0 (follow path t))");
    let steps = steps(&induction::Induction, &program, binders, body);
    assert_eq!(steps[0].scheme.order, Some(Order::Structural(vec![1])));
}

#[test]
fn only_an_insertion_in_order_is_read_through_the_list_of_keys() {
    let proposed = |left: &str| {
        let program = format!(
            "{LISTS} {TREES} (defn keys [] [(t Tree)] (List Int)
               (match t ((Tip) (Nil)) ((Fork l v r) (cat (keys l) (Cons v (keys r))))))
             (defn put [] [(x Int) (t Tree)] Tree
               (match t ((Tip) (Fork t x t))
                 ((Fork l v r) (cond ({left} (turn (put x l) v r)) ((== x v) t) (else (Fork l v (put x r)))))))"
        );
        let claim = "(=> (< 0 (len (keys t))) (< 0 (len (keys (put x t)))))";
        steps(&listing::Listing, &program, "(x Int) (t Tree)", claim)
    };
    assert_eq!(proposed("(< x v)")[0].scheme.branches[0].given.len(), 1);
    assert!(proposed("(< v x)").is_empty());
}

#[test]
fn only_an_equation_of_sorted_lists_is_traded_for_counts() {
    let program = format!(
        "{LISTS} (defn ones [] [(xs (List Int))] (List Int)
           (match xs ((Nil) xs) ((Cons x r) (Cons 1 (ones r)))))"
    );
    let proposed = |claim| steps(&sorted::Sorted, &program, "(xs (List Int))", claim);
    assert_eq!(proposed("(== (ones (ones xs)) (ones xs))")[0].scheme.branches[0].given.len(), 4);
    assert!(proposed("(== (cat xs (Nil)) xs)").is_empty());
}

#[test]
fn only_an_argument_that_is_its_own_clamp_becomes_a_variable() {
    let proposed = |from: &str| {
        let claim = format!("(<= b (climb {from} b))");
        proposals(&clamps::Clamps, LISTS, "(a Int) (b Int)", &claim, true)
    };
    let clamped = proposed("(if (< a 0) 0 a)");
    assert_eq!(horn(clamped[0].scheme.branches[0].given[0].0.body()).0.len(), 1);
    assert!(proposed("(+ a 1)").is_empty() && proposed("a").is_empty());
}

#[test]
fn a_claims_multiples_of_a_long_count_become_multiples_of_a_variable() {
    let program = format!(
        "{LISTS} (defn score [] [(n Int) (xs (List Int))] Int
           (if (<= n 0) 0 (match xs ((Nil) 0)
             ((Cons x r) (if (< x 0) (score (- n 1) r) (+ 3 (score (- n 1) r)))))))"
    );
    let proposed = |claim| steps(&starts::Starts, &program, "(xs (List Int))", claim);
    let general = proposed("(<= (score 20 xs) 60)")[0].scheme.branches[0].given[0].0.clone();
    assert!(!general.body().subterms().contains(&&Expr::int(60)));
    assert!(proposed("(<= (score 2 xs) 6)").is_empty());
}

/// How many premises the last conjecture of `step` has.
fn premises(step: &Step) -> usize {
    horn(step.scheme.branches[0].given.last().unwrap().0.body()).0.len()
}

#[test]
fn only_a_long_table_is_taken_entry_by_entry() {
    let proposed = |count: i32| {
        let items: String = (0..count).map(|n| format!(" {}", 10 + n)).collect();
        let program = format!(
            "{LISTS} (defn has [] [(x Int) (xs (List Int))] Bool
               (match xs ((Nil) false) ((Cons y r) (or (== x y) (has x r)))))"
        );
        steps(
            &tables::Tables,
            &program,
            "(x Int)",
            &format!("(if (has x (list{items})) (< 9 x) true)"),
        )
    };
    let given = proposed(150)[0].scheme.branches[0].given.clone();
    assert!(given[0].0.body().size() < 30 && given[1].0.variables().is_empty());
    assert!(proposed(5).is_empty());
}

#[test]
fn a_pipeline_is_cut_with_the_facts_that_its_later_stage_needs() {
    let program = format!(
        "{LISTS} (defn lifted [] [(xs (List Int))] (List Int)
           (match xs ((Nil) xs) ((Cons x r) (Cons (if (< x 1) 1 x) (lifted r)))))
         (defn total [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x r) (+ x (total r)))))"
    );
    let proposed = |claim| steps(&stages::Stages, &program, "(xs (List Int))", claim);
    assert_eq!(premises(&proposed("(<= 0 (total (lifted xs)))")[0]), 1);
    assert_eq!(premises(&proposed("(<= 0 (len (lifted xs)))")[0]), 0);
    assert!(proposed("(<= 0 (len xs))").is_empty());
}

#[test]
fn a_loop_starts_from_any_state_that_keeps_its_count_right() {
    let program = format!(
        "{LISTS} (defn stacked [] [(n Int) (seen (List Int)) (xs (List Int))] Bool
           (match xs ((Nil) (== n (len seen))) ((Cons x r) (stacked (+ n 1) (Cons x seen) r))))"
    );
    let proposed = |binders, claim| steps(&loops::Loops, &program, binders, claim);
    assert_eq!(premises(&proposed("(xs (List Int))", "(stacked 0 (Nil) xs)")[0]), 1);
    assert!(proposed("(xs (List Int))", "(stacked 1 (Nil) xs)").is_empty());
}

#[test]
fn two_runs_from_one_state_need_only_agree_on_what_is_observed() {
    let program = format!(
        "{LISTS} (defn piled [] [(xs (List Int)) (pile (List Int))] Int
           (match xs ((Nil) (len pile)) ((Cons x r) (piled r (Cons x pile)))))
         (defn ones [] [(xs (List Int))] (List Int) (match xs ((Nil) xs) ((Cons x r) (Cons 1 (ones r)))))"
    );
    let proposed = |claim| steps(&twins::Twins, &program, "(xs (List Int)) (p (List Int))", claim);
    let step = &proposed("(== (piled xs p) (piled (ones xs) p))")[0];
    assert_eq!((premises(step), step.scheme.branches[0].given[0].0.variables().len()), (1, 3));
    assert!(proposed("(<= (len p) (piled xs p))").is_empty());
}

#[test]
fn a_claim_of_balance_also_says_how_far_the_height_moves() {
    let program = include_str!("../../../solver-tests/tests/prover/levelled.oath");
    let proposed = |claim| steps(&heights::Heights, program, "(v Bool) (x Int) (t Tree)", claim);
    let general =
        &proposed("(if (even t) (even (put v x t)) true)")[0].scheme.branches[0].given[0].0.clone();
    assert_eq!(oath_lemmas::terms::conjuncts(&horn(general.body()).1).len(), 3);
    assert!(proposed("(if (even t) (<= 0 (depth (put v x t))) true)").is_empty());
}

#[test]
fn only_a_wide_datatype_is_evaluated_case_by_case() {
    let first_step = |width: usize| {
        let each =
            |text: &str| String::from_iter((1..width).map(|at| text.replace('#', &at.to_string())));
        let program = format!(
            "(data Term [] (Lit) {}) (defn size [] [(t Term)] Int (match t ((Lit) 1) {}))",
            each("(Op# Term Term)"),
            each("((Op# a b) (+ (size a) (size b)))")
        );
        steps(&induction::Induction, &program, "(t Term)", "(< 0 (size t))").remove(0)
    };
    let (narrow, wide) = (first_step(20), first_step(70));
    assert_eq!((narrow.evaluates_first, narrow.scheme.branches.len()), (false, 1));
    let hypotheses = Vec::from_iter(wide.scheme.branches.iter().map(|it| it.hypotheses.len()));
    assert!(wide.evaluates_first);
    assert_eq!(hypotheses, [vec![0], vec![2; 69]].concat());
}
