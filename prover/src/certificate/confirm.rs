//! Has a second solver answer every leaf of a proof, and of the lemmas under it.

use oath_kernel::proof::Obligation;
use oath_lemmas::tuning::TUNING;
use oath_scheduler::{Opinion, SecondSolver};

use super::Certified;
use crate::solver::{Solver, Theory};

impl Certified {
    /// The worst of the second solver's opinions. It hears every leaf, since any may be disputed.
    pub fn confirm(&self, second: &SecondSolver, solver: &Solver) -> &Opinion {
        self.opinion.get_or_init(|| {
            let Ok(obligation) = Obligation::new(&self.claim, &self.certificate) else {
                return Opinion::Abstains;
            };
            let lemmas = self.lemmas.iter().map(|lemma| lemma.confirm(second, solver).clone());
            let leaves = obligation.goals().iter().filter(|goal| !goal.is_evident()).map(|goal| {
                if solver.is_interrupted() {
                    return Opinion::Abstains;
                }
                let closed =
                    Theory::of_goal(goal).query(goal.script().text, TUNING.leaf_budget, true);
                second.opinion(solver.farm, &solver.in_time(closed))
            });
            lemmas.chain(leaves).max().unwrap_or(Opinion::Agrees)
        })
    }
}
