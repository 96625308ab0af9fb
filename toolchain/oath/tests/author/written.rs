use crate::{
    holding,
    sandbox::{Ran, Sandbox},
    shorthand::{bindings, run},
};

const TREES: &str = "(data Tree [] (Leaf) (Node Tree Int Tree))
(defn size [] [(t Tree)] Int (match t ((Leaf) 0) ((Node l _ r) (+ 1 (size l) (size r)))))
(defn depth [] [(t Tree)] Int
  (match t ((Leaf) 0) ((Node l _ r) (+ 1 (if (< (depth l) (depth r)) (depth r) (depth l)))))
  (prop at-most-size [(t Tree)] (<= (depth t) (size t))))
";

const PROOF: &str = "(lemma size-is-natural [] [(t Tree)] (<= 0 (size t)) (induct t))
(proof depth.at-most-size
  (induct t)
  (case (Node l v r)
    (use hypothesis l)
    (have (<= 0 (size l)) (use size-is-natural l))
    (unfold (depth (Node l v r)))))
";

/// Its measure is no parameter, nor any difference that it tests.
const WALK: &str = "(defn walk [] [(a Int) (b Int)] Int
  (cond ((or (> a 50) (> b 50)) 0) ((== (% a 2) 0) (walk (+ a 7) (- b 4))) (else (walk (- a 3) (+ b 2))))
  (prop ends [(a Int) (b Int)] (== (walk a b) 0)))
";

fn prove(source: &str) -> Ran {
    run(&holding(&[("a.oath", source)]), "prove a.oath --effort quick")
}

fn method(sandbox: &Sandbox, command: &str) -> String {
    run(sandbox, &format!("{command} --json")).exits(0).column("properties", "method").remove(0)
}

#[test]
fn steps_prove_a_property_and_change_no_hash() {
    let sandbox = holding(&[("trees.oath", TREES), ("proof.oath", PROOF)]);
    run(&sandbox, "put trees.oath").exits(0);
    let before = bindings(&sandbox, "codebase");
    run(&sandbox, "put proof.oath").exits(0).prints("depth  its written proofs are updated");
    assert_eq!(bindings(&sandbox, "codebase")["depth"], before["depth"]);
    let proved = run(&sandbox, "prove depth").exits(0);
    assert!(!proved.out.contains("note:"), "{}", proved.out);
    proved.prints("PROVEN (induction on t, using size-is-natural.claim)");
}

#[test]
fn the_first_step_that_fails_is_shown_with_its_case() {
    for (step, message) in [
        ("(have (< 0 (size l)))", "(have (< 0 (size l))) is false"),
        ("(use hypothesis t)", "(use hypothesis t) is not at smaller values"),
        ("(use hypothesis (Node r v l))", "is not at smaller values"),
    ] {
        let proof = PROOF.replace("(use hypothesis l)", &format!("{step} (have false)"));
        prove(&format!("{TREES}{proof}"))
            .exits(0)
            .prints("depth.at-most-size  NO VERDICT (stuck)")
            .prints("a.oath:10:5: ")
            .prints(message)
            .prints("t = (Node l v r)");
    }
}

#[test]
fn no_steps_prove_what_is_not_so() {
    // It is false only where no test or solver looks: it never returns.
    let spin = "(defn spin [] [(n Int)] Int (+ 1 (spin n)))";
    for lemmas in [
        "(lemma a [] [(n Int)] (== (spin n) 0) (induct n) (use hypothesis n))",
        "(lemma a [] [(n Int)] (== (spin n) 0) (induct n) (use hypothesis (- n 1)))",
        "(lemma a [] [(n Int)] (== (spin n) 0) (induct (spin n)) (use hypothesis n))",
        "(lemma a [] [(n Int)] (== (spin n) 0) (unfold (spin n)))",
        "(lemma a [] [(n Int)] (== (spin n) 0) (have (== (spin n) 0)))",
        "(lemma a [] [(n Int)] (== (spin n) 0)) (proof spin (measure n))",
        "(lemma a [] [(n Int)] (== (spin n) 0))
         (lemma b [] [(n Int)] (== 0 (spin n)) (use a n)) (proof a (use b n))",
    ] {
        prove(&format!("{spin} {lemmas}")).exits(0).prints(": 0 proven, 0 refuted");
    }
    prove("(lemma a [] [(n Int)] (!= n 12345) (cases (< n 0)))").exits(2).prints("n = 12345");
}

#[test]
fn a_step_says_which_lemma_is_not_proven() {
    let proof = PROOF.replace("(<= 0 (size t)) (induct t)", "(< 0 (size t))");
    prove(&format!("{TREES}{proof}"))
        .exits(2)
        .prints("(use size-is-natural l) rests on a statement that is not proven");
}

#[test]
fn what_a_proof_does_without_gets_a_note_on_replay_too() {
    let proof = PROOF.replace("(use hypothesis l)", "(have (< v (+ v 1)))");
    let idle = "(lemma idle [] [(n Int)] (< n (+ n 1)))";
    let sandbox = holding(&[("a.oath", &format!("{TREES}{proof}{idle}"))]);
    for _ in 0..2 {
        let proved = run(&sandbox, "prove a.oath").exits(0);
        assert_eq!(proved.out.matches("note:").count(), 2, "{}", proved.out);
        proved
            .prints("note: a.oath:10:5: (have (< v (+ v 1))) is not used by the proof")
            .prints("note: a.oath:13:1: the lemma idle is not used");
    }
}

#[test]
fn a_measure_shows_that_a_function_ends() {
    prove(WALK).exits(0).prints("NO VERDICT (termination)");
    prove(&format!("{WALK}(proof walk (measure (- 400 (* 3 a))))"))
        .exits(0)
        .prints("a.oath:4:1: (proof walk");
    let sandbox = holding(&[(
        "a.oath",
        &format!("{WALK}(proof walk (measure (- 400 (+ (* 3 a) (* 5 b)))))"),
    )]);
    run(&sandbox, "prove a.oath --require-proven").exits(0);
    run(&sandbox, "get walk").exits(0).prints("termination: measure");
}

#[test]
fn keeping_a_spec_counts_what_the_old_body_shows_by_its_steps() {
    let proof = "(proof walk (measure (- 400 (+ (* 3 a) (* 5 b)))))";
    let sandbox = holding(&[("a.oath", &format!("{WALK}{proof}"))]);
    run(&sandbox, "put a.oath").exits(0);
    sandbox.write("b.oath", WALK.replace("(+ a 7)", "(+ a 9)"));
    run(&sandbox, "put b.oath --keep-spec").exits(0);

    let sandbox = holding(&[("a.oath", &format!("{WALK}{proof}"))]);
    run(&sandbox, "put a.oath").exits(0);
    sandbox.write("b.oath", WALK.replace("(- a 3) (+ b 2)", "(- a 7) (+ b 4)"));
    run(&sandbox, "put b.oath --keep-spec").exits(2).prints("was proven");
}

#[test]
fn a_lock_keeps_a_written_proof_and_new_steps_start_a_new_search() {
    let wrong = PROOF.replace("(use hypothesis l)", "(have false)");
    let sandbox = holding(&[("trees.oath", TREES), ("proof.oath", &wrong)]);
    run(&sandbox, "check --update --effort quick --require-proven")
        .exits(2)
        .prints("proof.oath:5:5");
    sandbox.write("proof.oath", PROOF);
    run(&sandbox, "check --update --effort quick --require-proven").exits(0);
    assert!(sandbox.read("oath-proofs.lock").contains(r#""by":"written""#));
    run(&sandbox, "check --frozen --no-cache --require-proven").exits(0);
}

#[test]
fn a_bundle_carries_the_functions_that_only_its_proofs_need() {
    let proof = "(defn nodes [] [(t Tree)] Int (match t ((Leaf) 0) ((Node l _ r) (+ (nodes r) (nodes l) 1))))
        (lemma same [] [(t Tree)] (and (== (nodes t) (size t)) (<= 0 (depth t)) (<= (depth t) (nodes t))))
        (proof depth.at-most-size (use same t))";
    let sandbox = holding(&[("a.oath", &format!("{TREES}{proof}"))]);
    assert_eq!(method(&sandbox, "prove a.oath"), "direct");
    run(&sandbox, "export depth").exits(0);
    run(&sandbox, "import depth.oathpkg --store theirs").exits(0);
    // A search would have needed an induction.
    assert_eq!(method(&sandbox, "prove depth --store theirs --no-cache"), "direct");
}

#[test]
fn steps_outlive_a_new_body_and_go_with_their_file() {
    let sandbox = holding(&[
        ("trees.oath", TREES),
        ("proof.oath", "(proof depth.at-most-size (have false))"),
    ]);
    run(&sandbox, "put trees.oath proof.oath").exits(0);
    sandbox.write("trees.oath", TREES.replace("(< (depth l)", "(<= (depth l)"));
    run(&sandbox, "put trees.oath").exits(0);
    run(&sandbox, "prove depth --effort quick").exits(0).prints("(have false) is false");
    sandbox.write("proof.oath", "(type Unused Int)");
    run(&sandbox, "put proof.oath").exits(0);
    run(&sandbox, "prove depth --require-proven").exits(0);
}

#[test]
fn a_malformed_proof_is_an_error_at_its_place() {
    for (proof, message) in [
        ("(proof depth (induct t))", "name one of its properties, as in `depth.at-most-size`"),
        ("(proof depth.at-most-sise (induct t))", "did you mean `depth.at-most-size`?"),
        ("(proof depth.at-most-size (use hypothesis t))", "there is no hypothesis"),
        ("(proof depth.at-most-size (use depth.at-most-size t))", "cannot prove itself"),
        ("(proof depth.at-most-size (induct t) (use hypothesis))", "takes 1 argument"),
        ("(proof depth.at-most-size (have true) (induct t))", "is the first step"),
        ("(proof depth.at-most-size (case (Leaf)))", "comes right after"),
        ("(proof depth.at-most-size (cases (size t)))", "only a Bool or a datatype"),
        (
            "(proof depth.at-most-size (cases t) (case (Node (Leaf) v r)))",
            "a variable for each field",
        ),
        (
            "(proof depth.at-most-size (cases t) (case (Node l v r)) (have (< v 1)))",
            "unknown name `v`",
        ),
        ("(proof depth.at-most-size (unfold (+ 1 2)))", "a call of a defined function"),
        (
            "(proof depth.at-most-size (induct t)) (proof depth.at-most-size (cases t))",
            "already has steps",
        ),
    ] {
        let sandbox = holding(&[("a.oath", &format!("{TREES}{proof}"))]);
        run(&sandbox, "check --update").exits(1).complains("a.oath:6:").complains(message);
    }
}
