//! A dialogue keeps its assertions between checks, and survives whatever ends one.

use std::time::Duration;

use oath_scheduler::{Answer, Dialogue, Farm, Query};

use crate::stand_in::StandIn;
use crate::support::*;

const SIGNS: &str = "(declare-const x Int) (declare-const low Bool) (declare-const high Bool)
    (declare-const spare Bool) (assert (=> low (= x (- 7)))) (assert (=> high (> x 0)))\n";

fn open(farm: &Farm) -> Dialogue<'_> {
    let mut dialogue = farm.dialogue(Query { watchdog: Duration::from_secs(2), ..query("") });
    dialogue.begin(100_000);
    dialogue
}

/// Twelve pigeons in eleven holes, which takes far more than any budget here.
fn pigeons() -> String {
    let all = |form: fn(usize) -> String| (0..12).map(form).collect::<String>();
    let (pigeons, housed) =
        (all(|at| format!(" (hole {at})")), all(|at| format!(" (<= 1 (hole {at}) 11)")));
    format!("(declare-fun hole (Int) Int) (assert (and (distinct{pigeons}){housed}))\n")
}

#[track_caller]
fn assert_starts_afresh(dialogue: &mut Dialogue) {
    dialogue.begin(100_000);
    assert_eq!(dialogue.check(SIGNS, "low", "x").values, [Some(-7)]);
}

#[test]
fn a_model_gives_values_and_a_contradiction_gives_its_core() {
    let farm = farm(1);
    let mut dialogue = open(&farm);
    let round = dialogue.check(SIGNS, "low", "x low high");
    assert_eq!((round.answer, round.values), (Answer::Sat, vec![Some(-7), Some(1), Some(0)]));
    let core = vec!["high".into(), "low".into()];
    assert_eq!(dialogue.check("", "spare low high", "x").answer, Answer::Unsat { core });
    assert_eq!(
        dialogue.check("(assert (< x 0))", "high", "").answer,
        Answer::Unsat { core: vec!["high".into()] }
    );
}

#[test]
fn a_new_case_forgets_the_last_and_no_answer_is_cached() {
    let farm = farm(1);
    let mut dialogue = open(&farm);
    assert_eq!(dialogue.check(&format!("{SIGNS}(assert false)"), "", "").answer, UNSAT);
    assert_starts_afresh(&mut dialogue);
    assert_starts_afresh(&mut dialogue);
    assert_eq!((farm.stats().calls, farm.stats().cache_hits), (3, 0));
}

#[test]
fn the_same_commands_cost_the_same_whatever_went_before() {
    let farm = farm(1);
    let costs = || {
        let mut dialogue = open(&farm);
        [dialogue.check(SIGNS, "high", "x").cost, dialogue.check("", "low high", "").cost]
    };
    let first = costs();
    assert_eq!(open(&farm).check(&pigeons(), "", "").answer, Answer::OutOfBudget);
    assert!(first.iter().all(|cost| *cost > 0));
    assert_eq!(costs(), first);
}

#[test]
fn a_case_that_runs_out_of_budget_leaves_the_next_its_own() {
    let farm = farm(1);
    let mut dialogue = open(&farm);
    let round = dialogue.check(&pigeons(), "", "");
    assert_eq!((round.answer, round.cost), (Answer::OutOfBudget, 100_000));
    assert_starts_afresh(&mut dialogue);
}

#[test]
fn a_goal_can_be_put_in_the_middle_of_a_dialogue_on_one_lane() {
    let farm = farm(1);
    let mut dialogue = open(&farm);
    assert_eq!(dialogue.check(SIGNS, "high", "").answer, Answer::Sat);
    assert_eq!(farm.solve(&contradiction(0)).answer, UNSAT);
    assert_eq!(dialogue.check("", "low", "x").values, [Some(-7)]);
}

#[test]
fn a_solver_that_stalls_toils_or_dies_is_replaced() {
    let answer_of = |solver: StandIn| {
        let farm = solver.farm();
        let mut dialogue = open(&farm);
        let answer = dialogue.check("(declare-const poison Bool)\n", "", "").answer;
        solver.assert_all_dead();
        assert_starts_afresh(&mut dialogue);
        answer
    };
    let is_fault = |answer, words| matches!(answer, Answer::Fault(why) if why.contains(words));
    assert!(is_fault(answer_of(StandIn::hanging()), "stalled"));
    assert!(is_fault(answer_of(StandIn::before("check-sat", "kill -s KILL 0")), "signal 9"));
    assert_eq!(answer_of(StandIn::toiling()), Answer::TimedOut);
}

#[test]
fn cancelling_ends_a_check_that_hangs() {
    let solver = StandIn::hanging();
    let farm = solver.farm();
    std::thread::scope(|scope| {
        let stuck = scope.spawn(|| {
            let mut dialogue = farm.dialogue(query(""));
            dialogue.begin(100_000);
            dialogue.check("(declare-const poison Bool)\n", "", "").answer
        });
        solver.wait_until_busy();
        farm.cancel();
        assert_eq!(stuck.join().unwrap(), Answer::Cancelled);
    });
}
