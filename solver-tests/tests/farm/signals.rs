//! No solver outlives its farm, however the farm ends, and finished work is kept.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};

use oath_scheduler::{Answer, Query};

use crate::stand_in::{StandIn, eventually, poison};
use crate::support::*;

/// Set in the copy of this program that is to be killed, to its stand-in.
const VICTIM: &str = "OATH_TEST_VICTIM_SOLVER";

#[test]
fn a_cancel_ends_running_and_waiting_goals_and_keeps_finished_ones() {
    let solver = StandIn::hanging();
    let farm = solver.farm();
    assert_eq!(farm.solve(&contradiction(0)).answer, UNSAT);
    std::thread::scope(|scope| {
        let farm = &farm;
        let stuck = [1, 1, 2, 3, 4].map(|budget| Query { budget, ..poison() });
        let stuck = stuck.map(|goal| scope.spawn(move || farm.solve(&goal).answer));
        solver.wait_until_busy();
        farm.cancel();
        stuck.into_iter().for_each(|goal| assert_eq!(goal.join().unwrap(), Answer::Cancelled));
    });
    solver.assert_all_dead();
    assert_eq!(farm.solve(&contradiction(1)).answer, Answer::Cancelled);
    assert!(solver.farm().solve(&contradiction(0)).cached);
}

#[test]
fn no_solver_survives_a_signal_that_kills_the_farm() {
    if let Some(solver) = std::env::var_os(VICTIM) {
        return solve_until_killed(Path::new(&solver));
    }
    // SIGINT is left out, since a shell has its background jobs ignore it.
    for signal in [15, 9] {
        let solver = StandIn::hanging();
        let mut victim = Command::new(std::env::current_exe().unwrap())
            .arg("no_solver_survives_a_signal_that_kills_the_farm")
            .env(VICTIM, solver.path())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        solver.wait_until_busy();
        let observer = solver.farm();
        eventually("the cache is written", || observer.recall(&[0; 32]).is_some());
        drop(observer);

        let kill =
            Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", victim.id())).status();
        assert!(kill.unwrap().success());
        assert_eq!(victim.wait().unwrap().signal(), Some(signal));
        assert_eq!(solver.groups().len(), 2);
        solver.assert_all_dead();
        let rerun = solver.farm();
        assert!(rerun.solve(&triggered("(assert false)")).cached);
        assert_eq!(rerun.warning(), None);
    }
}

/// Leaves one solver idle and one busy.
fn solve_until_killed(solver: &Path) {
    let farm = cached_farm(solver, &solver.with_file_name("cache"));
    farm.solve(&triggered("(assert false)"));
    farm.remember([0; 32], vec![]);
    farm.solve(&poison());
}
