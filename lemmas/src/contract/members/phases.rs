//! The invariant of a run whose state has a list of members, each in a phase of its own: which
//! phases a member never has together, or beside those of the whole state.

use oath_kernel::logic::Expr;

use rustc_hash::FxHashSet;

use super::super::phases::exclusions;
use super::bounds::kind;
use super::walk::walk;
use crate::conjecture::{Explorer, Law};
use crate::invent::{Invention, Inventions};
use crate::run::Run;
use crate::terms::{
    BOUND, claim_of, contains, implication, is_choice, items, parts, renumbered_like, replaced,
    variables,
};
use crate::testing::Val;
use crate::tuning::TUNING;

/// How often the invariant is widened to let in a state that the first tests missed.
const WIDENINGS: usize = 10;

impl Explorer {
    pub(super) fn member_phases(
        &mut self,
        run: &Run,
        premises: &[Expr],
        list: &Expr,
        inventions: &Inventions,
    ) -> Option<Law> {
        let item = *items(list.sort()).first()?;
        let every = inventions.function(Invention::Every(item), list.sort())?;
        let (state, member) = (Expr::var(0, run.call.sort()), Expr::var(1, item));
        let views = [&member, &state].into_iter().flat_map(parts);
        let views: Vec<Expr> = views.filter(|view| is_choice(view.sort())).collect();
        views.first().filter(|view| contains(view, &member) && views.len() > 1)?;
        let (mut pairs, run) = (self.walked_pairs(run, premises, list, &views), &run.call);
        let law = |test: &Expr| {
            let test = test.substitute(&[run.clone(), Expr::var(BOUND, item)]);
            implication(premises, &every.call(vec![test.abstracted(BOUND, item), list.clone()]))
        };
        let outline = implication(premises, &list.is(0));
        let claim = claim_of(&outline);
        let terms = [run, list, &Expr::all(premises.iter().cloned())];
        let machine = &mut self.tester.machine;
        let programs = terms.map(|it| Some(machine.compile(&renumbered_like(it, &outline)?)));
        let [Some(whole), Some(members), Some(premise)] = programs else { return None };
        let mut rows = self.tester.rows(claim.variables(), TUNING.few_tests).to_vec();
        for _ in 0..WIDENINGS {
            let machine = &mut self.tester.machine;
            rows.retain(|row| machine.run(&premise, row) == Val::TRUE);
            for row in rows.drain(..) {
                let (state, all, mut found) =
                    (machine.run(&whole, &row), machine.run(&members, &row), Vec::new());
                machine.gather(all, list.sort(), item, &mut 60, &mut found);
                pairs.extend(found.into_iter().map(|member| vec![state, member]));
            }
            let mut facts = exclusions(machine, &views, &pairs);
            facts.retain(|fact| contains(fact, &member));
            facts.first()?;
            let formula = law(&Expr::all(facts));
            let (order, claim) = (variables(&formula), claim_of(&formula));
            if self.tester.survives(&claim) {
                return Some((claim, renumbered_like(run, &formula)));
            }
            let found = self.tester.counterexample(&claim)?;
            let value = |variable: &Expr| Some(found[order.iter().position(|it| it == variable)?]);
            rows.push(variables(&outline).iter().map(value).collect::<Option<_>>()?);
        }
        None
    }

    /// A state and one of its members, for each way in which walks can make `views` of them turn out.
    fn walked_pairs(
        &mut self,
        run: &Run,
        premises: &[Expr],
        list: &Expr,
        views: &[Expr],
    ) -> Vec<Vec<Val>> {
        let (at, item) = (run.call.scope() as usize - 1, items(list.sort())[0]);
        let machine = &mut self.tester.machine;
        let members = machine.compile(&replaced(list, &run.call, &Expr::var(at, run.call.sort())));
        let kinds: Vec<_> = views.iter().map(|view| machine.compile(&kind(view))).collect();
        let (mut seen, mut pairs) = (FxHashSet::default(), Vec::new());
        walk(&mut self.tester, run, premises, &mut |machine, row| {
            let (all, mut found, before) = (machine.run(&members, row), Vec::new(), pairs.len());
            machine.gather(all, list.sort(), item, &mut 60, &mut found);
            for pair in found.into_iter().map(|member| vec![row[at], member]) {
                let phase: Vec<Val> = kinds.iter().map(|kind| machine.run(kind, &pair)).collect();
                pairs.extend(seen.insert(phase).then_some(pair));
            }
            pairs.len() > before
        });
        pairs
    }
}
