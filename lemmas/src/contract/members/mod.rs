//! Invariants of the members of the lists in a run's state.

mod bounds;
mod phases;
mod walk;

use oath_kernel::logic::Expr;

use crate::conjecture::{Explorer, Law};
use crate::invent::Inventions;
use crate::run::Run;
use crate::terms::{horn, list_shape, parts, replaced, unfolded, variables, without_safety};

impl Explorer {
    /// The invariants that tests suggest for each list in the state of the goal's run.
    pub fn member_invariants(&mut self, inventions: &Inventions) -> Vec<Law> {
        let goal = without_safety(&self.statements[0]);
        let goal = unfolded(&goal, &|fun| !fun.definition().recursive);
        let mut runs = goal.subterms().into_iter().filter_map(Run::of);
        let Some(run) = runs.find(|run| run.call.args()[run.state].args().len() > 1) else {
            return Vec::new();
        };
        let events = Expr::var(goal.scope() as usize, run.call.args()[run.events].sort());
        let run = Run { call: replaced(&run.call, &run.call.args()[run.events], &events), ..run };
        let (own, mut premises) = (variables(&run.call), horn(&goal).0);
        premises.retain(|premise| variables(premise).iter().all(|it| own.contains(it)));
        let mut lists = parts(&run.call);
        lists.retain(|part| list_shape(part.sort()).is_some());
        let phases = |list| self.member_phases(&run, &premises, list, inventions);
        let phases: Vec<Law> = lists.iter().filter_map(phases).collect();
        [phases, self.member_bounds(&run, &premises, inventions)].concat()
    }
}
