//! Proves statements that need each other at smaller values, as one conjunction by one induction.

use std::rc::Rc;
use std::sync::Arc;

use oath_kernel::logic::Expr;
use oath_kernel::proof::{Arithmetic, Claim, Instance, Rule, Source};
use oath_lemmas::terms::simplest;
use oath_lemmas::tuning::TUNING;

use super::Search;
use crate::certificate::Certified;
use crate::state::{NodeId, Status};
use crate::strategy::{Closing, Statement, Step, alignment, scheme_for};

/// The strategies under which the conjunction, and each statement drawn from it, are recorded.
pub const TOGETHER: &str = "together";
pub const PART: &str = "part";

impl Search<'_, '_> {
    /// `group` is the statements, each with the reduction by which it needs the others.
    pub(super) fn together(&mut self, group: &[(NodeId, usize)], end: u64) -> Option<()> {
        let step_of = |(id, at): &(NodeId, usize)| &self.graph.nodes[*id].reductions[*at].step;
        let lead = group.iter().find(|member| step_of(member).scheme.subject.is_some())?;
        let (lead, model) = (lead.0, step_of(lead).clone());
        let subject = model.scheme.subject.as_ref()?;
        // They share the subject's variables. Any other is each one's own.
        let (mut variables, mut members) =
            (self.graph.nodes[lead].claim.variables().to_vec(), Vec::new());
        for member @ &(id, _) in group {
            let (claim, theirs) = (&self.graph.nodes[id].claim, &step_of(member).scheme.subject);
            let pairs = alignment(subject, theirs.as_ref()?)?;
            let position =
                |(at, sort): (usize, &_)| match pairs.iter().find(|(_, theirs)| *theirs == at) {
                    _ if id == lead => at,
                    Some((own, _)) => *own,
                    None => {
                        variables.push(*sort);
                        variables.len() - 1
                    }
                };
            let positions: Vec<usize> =
                claim.variables().iter().enumerate().map(position).collect();
            let values: Vec<Expr> = positions
                .iter()
                .zip(claim.variables())
                .map(|(at, sort)| Expr::var(*at, *sort))
                .collect();
            members.push((id, positions, claim.body().substitute(&values)));
        }
        let claim =
            Claim::new(variables, Expr::all(members.iter().map(|(.., formula)| formula.clone())))?;
        let whole = self.graph.node(&claim, Some(subject.clone()));

        let proposed = self.propose(whole).into_iter().find(|step| {
            step.scheme.order == model.scheme.order && step.strategy == model.strategy
        });
        let goal = Statement {
            claim: &claim,
            plain: self.plain(whole),
            subject: Some(subject),
            is_stated: false,
        };
        let scheme = proposed
            .map(|step| step.scheme)
            .or_else(|| scheme_for(&goal, model.scheme.order.clone()?).map(Rc::new))?;
        let step = Step::new(TOGETHER, 0, &scheme, Closing::Instances(TUNING.usual_reach));
        self.graph.nodes[whole].agenda = Some(Vec::new());
        self.limit =
            (self.work() + TUNING.guessing_work * group.len() as u64).min(end + TUNING.plain_work);
        let mut rules = Vec::new();
        for (at, branch) in scheme.branches.iter().enumerate() {
            let mut rule = None;
            for (.., formula) in members.iter().rev() {
                let own = self.close(whole, &step, at, formula, &[]).ok()?;
                let shown = formula.substitute(&branch.case.instance);
                rule =
                    Some(rule.map_or(own.clone(), |rest| Rule::Cut(shown, Box::new([own, rest]))));
            }
            rules.push(rule?);
        }
        let rule = scheme.join(rules);
        self.lemmas_in(&rule).iter().try_for_each(|lemma| self.graph.proof(*lemma).map(drop))?;

        let proof = self.certified(&claim, &step, &rule);
        for (id, positions, _) in members {
            let own = &self.graph.nodes[id].claim;
            let value = |(at, sort): (usize, &_)| {
                positions
                    .iter()
                    .position(|known| *known == at)
                    .map_or_else(|| simplest(*sort), |at| Expr::var(at, *sort))
            };
            let instance = Instance {
                source: Source::Lemma(0),
                args: claim.variables().iter().enumerate().map(value).collect(),
            };
            let part = Certified::direct(
                own,
                Rule::Leaf(Arithmetic::Opaque, vec![instance]),
                vec![proof.clone()],
                PART,
            );
            self.graph.nodes[id].status = Status::Proven(Arc::new(part));
        }
        Some(())
    }
}
