//! A solver that misbehaves gives no answer, is killed, and holds up no other goal.

use std::path::Path;
use std::time::{Duration, Instant};

use oath_scheduler::{Answer, Config, Error, Farm, Query, find_solver};

use crate::stand_in::{StandIn, poison};
use crate::support::*;

const DETAILS: &str = r#"echo '(:rlimit 1)'; echo '(:reason-unknown "")'"#;

fn impatient() -> Query {
    Query { watchdog: Duration::from_secs(2), ..poison() }
}

/// The answer to `goal`, after which the solver must be dead and the farm must still work.
fn answer_of(solver: &StandIn, goal: &Query) -> Answer {
    let farm = solver.farm();
    let answer = farm.solve(goal).answer;
    solver.assert_all_dead();
    assert_eq!(farm.solve(&contradiction(0)).answer, UNSAT);
    answer
}

#[track_caller]
fn assert_fault(solver: &StandIn, goal: &Query, words: &str) {
    let answer = answer_of(solver, goal);
    assert!(matches!(&answer, Answer::Fault(why) if why.contains(words)), "{answer:?}");
    assert!(!solver.farm().solve(goal).cached, "a fault was remembered");
}

#[track_caller]
fn assert_fault_before(command: &str, action: &str, words: &str) {
    assert_fault(&StandIn::before(command, action), &poison(), words);
}

#[test]
fn garbage_is_no_answer() {
    assert_fault_before("check-sat", r"printf '\377\033[2J)(\n'", "not an answer");
    assert_fault_before("check-sat", "echo unsatisfiable; continue", "unsatisfiable");
}

#[test]
fn silence_is_no_answer() {
    assert_fault_before("check-sat", "continue", "not an answer");
    assert_fault_before("check-sat", "exit", "exited with status 0");
}

#[test]
fn two_answers_are_no_answer() {
    assert_fault_before("check-sat", "echo sat", "not an answer");
}

#[test]
fn an_error_before_or_after_unsat_voids_it() {
    for command in ["check-sat", "get-info", "echo"] {
        assert_fault_before(command, r#"line="(assert oops) $line""#, "oops");
    }
}

#[test]
fn a_report_of_the_resource_limit_is_no_fault_and_no_unsat() {
    let solver = StandIn::before("check-sat", r#"echo '(error "max. resource limit exceeded")'"#);
    assert_eq!(solver.farm().solve(&poison()).answer, Answer::OutOfBudget);
}

#[test]
fn words_on_stderr_are_no_answer_and_void_one() {
    for action in ["echo unsatisfied dependency >&2", "echo unsatisfied dependency >&2; exit"] {
        assert_fault_before("check-sat", action, "unsatisfied dependency");
    }
}

#[test]
fn a_warning_voids_nothing() {
    let solver = StandIn::before("check-sat", "echo WARNING: pattern ignored >&2");
    assert_eq!(solver.farm().solve(&poison()).answer, UNSAT);
}

#[test]
fn endless_output_is_cut_off() {
    assert_fault_before("check-sat", "yes unsat", "without end");
    assert_fault_before("check-sat", "yes >&2", "without end");
}

#[test]
fn a_solver_that_is_killed_gives_no_answer() {
    assert_fault_before("check-sat", "kill -s KILL 0", "signal 9");
    assert_fault_before("check-sat", "echo unsat; kill -s KILL 0", "signal 9");
}

#[test]
fn a_core_of_unknown_names_voids_unsat() {
    let solver = StandIn::before("get-unsat-core", "echo '(stranger)'; continue");
    assert_fault(&solver, &Query { core: true, ..poison() }, "stranger");
}

#[test]
fn a_crash_in_a_warm_process_is_not_blamed_on_the_goal() {
    let solver = StandIn::before("check-sat", "mkdir once 2>/dev/null && kill -s KILL 0");
    let farm = solver.farm();
    assert_eq!(farm.solve(&contradiction(0)).answer, UNSAT);
    assert_eq!(farm.solve(&poison()).answer, UNSAT);
    assert_eq!(solver.groups().len(), 2);
}

#[test]
fn a_solver_that_ignores_its_limit_times_out_and_only_a_search_remembers() {
    let solver = StandIn::toiling();
    assert_eq!(answer_of(&solver, &impatient()), Answer::TimedOut);
    let farm = solver.farm();
    let again = |goal: Query| {
        let reply = farm.solve(&goal);
        (reply.answer, reply.cached)
    };
    assert_eq!(again(impatient()), (Answer::TimedOut, true));
    assert_eq!(again(Query { replay: true, ..impatient() }), (Answer::TimedOut, false));
    let watchdog = Duration::from_millis(100);
    assert_eq!(again(Query { watchdog, ..poison() }), (Answer::TimedOut, false));
}

#[test]
fn a_solver_that_sleeps_has_stalled_and_is_not_remembered() {
    assert_fault(&StandIn::hanging(), &impatient(), "stalled");
}

#[test]
fn a_solver_that_stops_reading_a_large_goal_has_stalled() {
    let solver = StandIn::before("poison", "sleep 600");
    let text = poison().text + &"\n(assert true)".repeat(100_000);
    assert_fault(&solver, &Query { text, ..impatient() }, "stalled");
}

#[test]
fn other_goals_finish_while_one_hangs() {
    let solver = StandIn::hanging();
    let farm = solver.farm();
    std::thread::scope(|scope| {
        let stuck = scope.spawn(|| farm.solve(&poison()).answer);
        solver.wait_until_busy();
        (0..5).for_each(|n| assert_eq!(farm.solve(&contradiction(n)).answer, UNSAT));
        farm.cancel();
        assert_eq!(stuck.join().unwrap(), Answer::Cancelled);
    });
}

#[test]
fn a_clean_answer_followed_by_a_hang_counts() {
    for action in ["echo unsat; sleep 600".into(), format!("echo unsat; {DETAILS}; sleep 600")] {
        assert_eq!(answer_of(&StandIn::before("check-sat", &action), &impatient()), UNSAT);
    }
}

#[test]
fn endless_work_on_the_core_leaves_the_whole_query_as_the_core_and_a_stall_leaves_none() {
    let goal = Query { core: true, ..impatient() };
    let toiling = StandIn::before("get-unsat-core", "while :; do :; done");
    assert_eq!(answer_of(&toiling, &goal), Answer::Unsat { core: vec!["poison".into()] });
    assert_fault(&StandIn::before("get-unsat-core", "sleep 600"), &goal, "stalled");
}

#[test]
fn an_unclean_answer_followed_by_a_hang_does_not_count() {
    let solver = StandIn::before("check-sat", r#"echo unsat; echo '(error "late")'; sleep 600"#);
    assert_fault(&solver, &impatient(), "late");
}

#[test]
fn a_hang_or_stray_words_between_goals_cost_the_next_goal_nothing() {
    for action in ["sleep 600", "echo unsat"] {
        let solver = StandIn::before("reset", action);
        let farm = solver.farm();
        assert_eq!(farm.solve(&poison()).answer, UNSAT);
        assert_eq!(farm.solve(&query("(assert true)")).answer, Answer::Sat);
        assert_eq!(solver.groups().len(), 2);
    }
}

#[test]
fn z3_is_stopped_at_its_memory_cap() {
    let farm = Farm::start(Config { memory_mb: 64, ..Config::new(z3()) }).unwrap();
    let text = "(declare-const a (_ BitVec 2048)) (declare-const b (_ BitVec 2048))
        (assert (= (bvmul a a b) (bvadd (bvudiv a b) (_ bv7 2048))))";
    assert_eq!(farm.solve(&Query::new(text, u64::MAX)).answer, Answer::OutOfMemory);
    assert_eq!(farm.solve(&contradiction(0)).answer, UNSAT);
}

#[test]
fn a_solver_that_ignores_its_memory_cap_is_refused_the_memory() {
    let grab = "dd if=/dev/null bs=8G count=1 2>/dev/null || echo std::bad_alloc >&2";
    assert_eq!(answer_of(&StandIn::before("check-sat", grab), &poison()), Answer::OutOfMemory);
}

#[test]
fn a_solver_that_says_unsat_to_everything_is_caught_and_leaves_nothing_behind() {
    let solver = StandIn::new(r#""$z3" "$@" | sed -u 's/^sat$/unsat/'"#);
    let farm = solver.farm();
    for goal in [query("(assert true)"), contradiction(0)] {
        assert!(matches!(farm.solve(&goal).answer, Answer::Fault(why) if why.contains("a model")));
    }
    assert!(matches!(farm.broken(), Some(Error::BrokenSolver { .. })));
    assert_eq!(solver.groups().len(), 1);
    solver.assert_all_dead();
    farm.remember([0; 32], vec![1]);
    drop(farm);
    let later = solver.farm();
    assert_eq!(later.recall(&[0; 32]), None);
    assert!(!later.solve(&query("(assert true)")).cached);
}

#[test]
fn a_wrapper_serves_many_goals_and_is_not_started_for_cached_ones() {
    let solver = StandIn::new(r#""$z3" "$@"; exit"#);
    for _ in 0..2 {
        let farm = solver.farm();
        assert_eq!(farm.solve(&triggered("(assert false)")).answer, UNSAT);
        assert_eq!(farm.solve(&matching_loop(2_000)).answer, Answer::OutOfBudget);
        assert_eq!(farm.solve(&triggered("(assert true)")).answer, Answer::Sat);
    }
    assert_eq!(solver.groups().len(), 1);
    solver.assert_all_dead();
}

#[test]
fn a_missing_solver_or_another_program_is_refused_at_the_start() {
    let missing = find_solver(Some(Path::new("/no/such/z3"))).unwrap_err().to_string();
    assert!(missing.contains("/no/such/z3") && missing.contains("pip install"), "{missing}");
    assert!(matches!(Farm::start(Config::new("true")), Err(Error::BrokenSolver { .. })));
}

#[test]
fn a_deadline_ends_the_wait_for_a_busy_solver_and_leaves_no_mark() {
    let solver = StandIn::toiling();
    let hurried =
        || Query { deadline: Some(Instant::now() + Duration::from_millis(300)), ..poison() };
    assert_eq!(answer_of(&solver, &hurried()), Answer::Cancelled);
    assert!(!solver.farm().solve(&hurried()).cached);

    let farm = solver.farm();
    let mut dialogue = farm.dialogue(hurried());
    dialogue.begin(1_000_000);
    assert_eq!(dialogue.check(&poison().text, "", "").answer, Answer::Cancelled);
}
