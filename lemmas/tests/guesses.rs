//! What is guessed about a few lines of Oath. None of this needs a solver.

use oath_kernel::lang::{Env, Prim};
use oath_kernel::logic::Expr;
use oath_kernel::proof::Claim;
use oath_lemmas::conjecture::Explorer;
use oath_lemmas::contract::{Sighting, Wording};
use oath_lemmas::invent::{Invention, Inventions};
use oath_lemmas::relevance;
use oath_lemmas::roles::Roles;
use oath_lemmas::run::homomorphism;
use oath_lemmas::terms::{callee, claim_of, functions, operands, variables};

const PROGRAM: &str = "
    (data List [a] (Nil) (Cons a (List a)))
    (defn len [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x r) (+ 1 (len r)))))
    (defn twice [] [(xs (List Int))] (List Int)
      (match xs ((Nil) xs) ((Cons x r) (Cons x (Cons x (twice r))))))
    (defn without [] [(k Int) (xs (List Int))] (List Int)
      (match xs ((Nil) xs) ((Cons x r) (if (== k x) (without k r) (Cons x (without k r))))))
    (defn paired [] [(xs (List Int)) (ys (List Bool))] Int
      (match xs ((Nil) 0) ((Cons x r) (+ 1 (paired r (match ys ((Nil) ys) ((Cons y more) more)))))))
    (defn padded [] [(xs (List Int))] (List Int) (Cons (len xs) (twice xs)))
    (defn cat [] [(xs (List Int)) (ys (List Int))] (List Int)
      (match xs ((Nil) ys) ((Cons x r) (Cons x (cat r ys)))))
    (defn entry [] [(i Int) (xs (List Int))] Int
      (match xs ((Nil) 0) ((Cons x r) (if (== i 0) x (entry (- i 1) r)))))
    (defn depths [] [(parents (List Int)) (known (List Int))] (List Int)
      (match parents ((Nil) known) ((Cons p r) (depths r (cat known (list (+ 1 (entry p known))))))))
    (defn stacked [] [(xs (List Int)) (known (List Int))] (List Int)
      (match xs ((Nil) known) ((Cons x r) (stacked r (cat (list x) known)))))
    (data Tree [] (Tip) (Fork Tree Int Tree))
    (defn keys [] [(t Tree)] (List Int) (match t ((Tip) (Nil)) ((Fork l v r) (cat (keys l) (Cons v (keys r))))))
    (defn under [] [(top Int) (t Tree)] Bool
      (match t ((Tip) true) ((Fork l v r) (and (< v top) (under top l) (under top r)))))
    (defn left-under [] [(top Int) (t Tree)] Bool
      (match t ((Tip) true) ((Fork l v r) (and (< v top) (left-under top l)))))
    (data Event [] (Park) (Minute))
    (type Lot {clock Int ends (List Int)})
    (defn day [] [(stay Int) (l Lot) (es (List Event))] Lot
      (match es
        ((Nil) l)
        ((Cons e r)
          (day stay
               (if (== e (Park)) (with l ends (Cons (+ (. l clock) stay) (. l ends))) (with l clock (+ (. l clock) 1)))
               r))))";

fn claim(binders: &str, body: &str) -> (Env, Claim) {
    let source = format!("{PROGRAM} (defn claim [] [] Bool true (prop holds [{binders}] {body}))");
    let mut env = Env::default();
    let loaded = oath_syntax::load(&source, &mut env, &mut oath_syntax::Names::new());
    let (hash, _) = loaded.unwrap().pop().unwrap();
    let claim = Claim::of_property(&env, hash, &env.func(&hash).unwrap().props[0]).unwrap();
    (env, claim)
}

/// The call in `claim` whose last argument is a call, and that argument.
fn nest(claim: &Claim) -> (Expr, Expr) {
    let calls = claim.body().subterms().into_iter().filter(|term| callee(term).is_some());
    let mut pairs = calls.map(|outer| (outer.clone(), outer.args().last().unwrap().clone()));
    pairs.find(|(_, inner)| callee(inner).is_some()).unwrap()
}

/// For each summary of the nest in `body`, whether it is exact. All must be true.
fn summaries(binders: &str, body: &str) -> Vec<bool> {
    let (env, claim) = claim(binders, body);
    let (observed, subject) = nest(&claim);
    let topic = Sighting { actuals: variables(&subject), subject, terms: vec![observed.clone()] };
    let mut explorer = Explorer::new(&claim, [].into_iter());
    let found = explorer.summaries(&topic, Wording::Own, &Inventions::new(&env));
    for summary in &found {
        assert!(explorer.tester.survives(&summary.claim));
    }
    let denial = claim_of(&observed.binary(Prim::Lt, &Expr::int(0)));
    assert!(!explorer.tester.survives(&denial));
    found.iter().map(|summary| summary.is_exact).collect()
}

#[test]
fn an_exact_summary_is_the_only_one() {
    assert_eq!(summaries("(xs (List Int))", "(<= 0 (len (twice xs)))"), [true]);
}

#[test]
fn a_measure_with_no_equation_is_bounded() {
    let found = summaries("(k Int) (xs (List Int))", "(<= 0 (len (without k xs)))");
    assert!(found.contains(&false), "{found:?}");
}

#[test]
fn a_key_is_not_compared_with_a_length() {
    let (_, claim) = claim("(k Int) (xs (List Int))", "(<= 0 (len (without k xs)))");
    let (length, removal) = nest(&claim);
    let roles = Roles::of(&[claim.body().clone()]);
    let casting = roles.casting([&length]);
    let (key, list) = (&removal.args()[0], &removal.args()[1]);
    let before = callee(&length).unwrap().call(vec![list.clone()]);
    assert!(roles.admits(&length.binary(Prim::Le, &before), &casting));
    assert!(!roles.admits(&key.binary(Prim::Le, &length), &casting));
    assert!(!roles.admits(&key.binary(Prim::Lt, &Expr::int(0)), &casting));
}

#[test]
fn a_callers_law_is_offered_only_to_claims_that_reach_the_caller() {
    let of_list = |body| claim("(xs (List Int))", body).1;
    let law = of_list("(== (padded xs) (Cons (len xs) (twice xs)))");
    let is_offered = |body| relevance::select(&of_list(body), [&law].into_iter(), 1) == [0];
    assert!(is_offered("(< 0 (len (padded xs)))"));
    assert!(!is_offered("(<= (len xs) (len (twice xs)))"));
}

#[test]
fn a_list_that_a_loop_only_carries_along_is_not_taken_for_its_events() {
    let (env, claim) = claim("(xs (List Int)) (ys (List Bool))", "(<= 0 (paired xs ys))");
    let call = claim.body().subterms().into_iter().find(|term| callee(term).is_some()).unwrap();
    let (inventions, carried) = (Inventions::new(&env), &call.args()[1]);
    let append = inventions.function(Invention::Append, carried.sort()).unwrap();
    let mut explorer = Explorer::new(&claim, [].into_iter());
    assert!(homomorphism(call, carried, append, &mut explorer.tester, &inventions).is_none());
}

#[test]
fn only_a_loop_that_adds_at_the_end_keeps_its_earlier_entries() {
    let has_law = |looping: &str| {
        let body = format!("(<= (len xs) (entry i ({looping} xs ys)))");
        let (_, claim) = claim("(i Int) (xs (List Int)) (ys (List Int))", &body);
        let [reader, looping] = <[Expr; 2]>::from(nest(&claim)).map(|it| callee(&it).unwrap());
        Explorer::new(&claim, [].into_iter()).over_growth(reader, looping).is_some()
    };
    assert!(has_law("depths"));
    assert!(!has_law("stacked"));
}

#[test]
fn only_a_test_of_every_node_speaks_of_every_listed_key() {
    let has_law = |test: &str| {
        let (env, claim) =
            claim("(top Int) (t Tree)", &format!("(== ({test} top t) (== (keys t) (Nil)))"));
        let [test, listing] = functions(claim.body()).try_into().unwrap();
        let mut explorer = Explorer::new(&claim, [].into_iter());
        explorer.listed_law(test, listing, &Inventions::new(&env)).is_some()
    };
    assert!(has_law("under"));
    assert!(!has_law("left-under"));
}

#[test]
fn a_deadline_is_bounded_by_the_clock_and_the_period_together() {
    let body = "(<= 0 (len (. (day stay {clock 0 ends (Nil)} es) ends)))";
    let (env, claim) = claim("(stay Int) (es (List Event))", body);
    let laws = Explorer::new(&claim, [].into_iter()).member_invariants(&Inventions::new(&env));
    let is_overrun = |term: &&Expr| {
        operands(term, Prim::Sub)
            .is_some_and(|(distance, _)| operands(distance, Prim::Sub).is_some())
    };
    assert_eq!(
        laws.iter().filter(|(law, _)| law.body().subterms().iter().any(is_overrun)).count(),
        1
    );
}
