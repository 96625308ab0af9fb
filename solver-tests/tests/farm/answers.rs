//! What real Z3 answers through the farm.

use std::process::Command;

use oath_scheduler::{Answer, Config, Farm, Query};

use crate::support::*;

const STEP: &str = "(assert (= (length (append t y)) (+ (length t) (length y))))
    (assert (not (= (length (append (cons h t) y)) (+ (length (cons h t)) (length y)))))";

fn with_core() -> Query {
    let text = "(declare-const x Int) (assert (! (> x 5) :named big))
        (assert (! (> x 0) :named idle)) (assert (! (< x 3) :named |a small|))";
    Query { core: true, ..query(text) }
}

fn capped_loop(n: usize) -> Query {
    let mut goal = matching_loop(100_000);
    goal.text += &format!("(assert (< (f u) {n}0))");
    goal.options.push(("smt.qi.max_instances".into(), "10".into()));
    goal
}

/// Goals of every kind of answer, over several theories and sets of options.
fn varied_goals() -> Vec<Query> {
    let mut goals = vec![lists(STEP), with_core()];
    for n in 1..5 {
        goals.extend([
            contradiction(n),
            capped_loop(n),
            matching_loop(3_000 * n as u64),
            lists(&format!("(assert (= (length (append (cons h t) y)) {n}))")),
            query(&format!(
                "(declare-const a Int) (declare-const b Int)
                 (assert (= (+ (* 7 a) (* 11 b)) {n})) (assert (> (mod a 5) 2))"
            )),
            query(&format!(
                "(declare-const a Real) (declare-const b Real)
                 (assert (= (* a b) {n}.0)) (assert (< (+ (* a a) (* b b)) 5.0))"
            )),
            query(&format!("(declare-const a (_ BitVec 8)) (assert (= (bvmul a a) (_ bv{n} 8)))")),
        ]);
    }
    goals
}

#[test]
fn each_kind_of_answer_is_told_apart() {
    let farm = farm(1);
    assert_eq!(farm.solve(&lists(STEP)).answer, UNSAT);
    assert_eq!(farm.solve(&query("(declare-const x Int) (assert (> x 0))")).answer, Answer::Sat);
    assert_eq!(farm.solve(&lists("(assert (< (length t) 0))")).answer, Answer::Incomplete);
    assert_eq!(farm.solve(&capped_loop(1)).answer, Answer::Incomplete);
    assert_eq!(farm.solve(&matching_loop(5_000)).answer, Answer::OutOfBudget);
}

#[test]
fn a_budget_of_zero_is_not_unlimited() {
    assert_eq!(farm(1).solve(&matching_loop(0)).answer, Answer::OutOfBudget);
}

#[test]
fn a_budget_beyond_32_bits_does_not_wrap() {
    assert_eq!(farm(1).solve(&Query { budget: (1 << 32) + 1, ..lists(STEP) }).answer, UNSAT);
}

#[test]
fn a_core_names_only_what_was_needed() {
    let core = vec!["big".into(), "|a small|".into()];
    assert_eq!(farm(1).solve(&with_core()).answer, Answer::Unsat { core });
}

#[test]
fn an_error_voids_the_unsat_that_follows_it() {
    let farm = farm(1);
    let answer = farm.solve(&query("(assert undeclared) (assert false)")).answer;
    assert!(matches!(&answer, Answer::Fault(why) if why.contains("undeclared")), "{answer:?}");
    assert_eq!(farm.solve(&contradiction(0)).answer, UNSAT);
}

#[test]
fn an_unknown_option_is_a_fault_of_that_query_alone() {
    let farm = farm(1);
    let odd = Query { options: vec![("smt.no_such".into(), "1".into())], ..contradiction(0) };
    assert!(matches!(farm.solve(&odd).answer, Answer::Fault(why) if why.contains("no_such")));
    assert_eq!(farm.solve(&contradiction(0)).answer, UNSAT);
}

#[test]
fn answers_and_costs_depend_on_neither_history_nor_jobs() {
    let goals = varied_goals();
    let result = |farm: &Farm, goal: &Query| {
        let reply = farm.solve(goal);
        (reply.answer, reply.cost)
    };
    let alone: Vec<_> = goals.iter().map(|goal| result(&farm(1), goal)).collect();
    for jobs in [1, 3] {
        let farm = farm(jobs);
        std::thread::scope(|scope| {
            for first in 0..jobs {
                let (farm, goals, alone) = (&farm, &goals, &alone);
                scope.spawn(move || {
                    for index in (first..goals.len()).step_by(jobs).rev() {
                        assert_eq!(result(farm, &goals[index]), alone[index], "goal {index}");
                    }
                });
            }
        });
    }
}

#[test]
fn scripts_and_transcripts_give_the_same_answer_and_cost() {
    let farm = Farm::start(Config { seed: 7, ..Config::new(z3()) }).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    for goal in &varied_goals()[..9] {
        let (reply, transcript) = (farm.solve(goal), farm.transcript(goal));
        let word = match reply.answer {
            Answer::Unsat { .. } => "unsat\n",
            Answer::Sat => "sat\n",
            _ => "unknown\n",
        };
        std::fs::write(&file, farm.script(goal)).unwrap();
        let bare = Command::new(z3()).arg(file.path()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&bare.stdout), word);
        assert!(transcript.stdout.starts_with(word), "{transcript:?}");
        assert_eq!(transcript.cost, reply.cost);
    }
}

#[test]
fn a_transcript_keeps_the_statistics_of_a_goal_that_ran_out() {
    let transcript = farm(1).transcript(&matching_loop(20_000));
    assert_eq!(transcript.answer, Answer::OutOfBudget);
    assert!(transcript.statistics.contains(":quant-instantiations"));
}

#[test]
fn values_of_every_sort_are_read() {
    let goal = query(
        "(declare-datatypes ((L 0)) (((nil) (cons (head Int) (tail L)))))
         (declare-const xs L) (declare-const r Real) (declare-const a (Array Int Int))
         (declare-const x Float64)
         (assert (= xs (cons (- 1) (cons 2 (cons 3 (cons 4 (cons 5 (cons 6 (cons 7 nil)))))))))
         (assert (= (* 3 r) 1)) (assert (= a ((as const (Array Int Int)) 4))) (assert (fp.isNaN x))",
    );
    let terms = ["xs", "r", "a", "x", "(head (tail xs))"].map(String::from);
    let values = farm(1).values(&Query { budget: 1_000_000, ..goal }, &terms).unwrap();
    assert_eq!(
        values.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "(cons (- 1) (cons 2 (cons 3 (cons 4 (cons 5 (cons 6 (cons 7 nil)))))))",
            "(/ 1.0 3.0)",
            "((as const (Array Int Int)) 4)",
            "(_ NaN 11 53)",
            "2"
        ]
    );
}

#[test]
fn a_candidate_model_has_values_and_unsat_has_none() {
    let farm = farm(1);
    let values = farm.values(&lists("(assert (= h 9))"), &["h".into()]).unwrap();
    assert_eq!(values[0].as_atom(), Some("9"));
    assert_eq!(farm.values(&contradiction(0), &["x".into()]), None);
}
