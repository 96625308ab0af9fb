//! Proves statements that need each other at smaller values, as one conjunction by one induction.

use std::rc::Rc;
use std::sync::Arc;

use oath_kernel::logic::Expr;
use oath_kernel::proof::{Arithmetic, Claim, Instance, Rule, Source};
use oath_lemmas::terms::simplest;
use oath_lemmas::tuning::TUNING;

use super::Search;
use crate::certificate::{Certified, leaves};
use crate::state::{NodeId, Reduction, Status};
use crate::strategy::{Closing, Scheme, Statement, Step, alignment, scheme_for};

/// The strategies under which the conjunction, and each statement drawn from it, are recorded.
pub const TOGETHER: &str = "together";
pub const PART: &str = "part";

/// A statement, the positions of its variables in the conjunction, and its formula over those.
type Member = (NodeId, Vec<usize>, Expr);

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
            for (member, (.., formula)) in group.iter().zip(&members).rev() {
                let known = self.instances_of(*member, &members, (&scheme, at));
                let own = self.close(whole, &step, branch, formula, &[], &known).ok()?;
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

    /// The instances that closed one member's case alone, as they read in the conjunction's case.
    /// Each comes with its formula, unless it is a definition.
    fn instances_of(
        &self,
        (id, reduction): (NodeId, usize),
        members: &[Member],
        (scheme, at): (&Scheme, usize),
    ) -> Vec<(Instance, Option<Expr>)> {
        let Reduction { step, rule, .. } = &self.graph.nodes[id].reductions[reduction];
        let member = |id: NodeId| members.iter().find(|(own, ..)| *own == id);
        let (branch, alone) = (&scheme.branches[at], step.scheme.branches.get(at));
        let (Some((_, positions, _)), Some(alone)) = (member(id), alone) else { return Vec::new() };
        let fields = &branch.case.variables[branch.case.instance.len()..];
        let own = positions.iter().map(|at| Expr::var(*at, branch.case.variables[*at]));
        let renamed: Vec<Expr> =
            own.chain(Expr::vars(branch.case.instance.len(), fields)).collect();
        if !renamed.iter().map(Expr::sort).eq(alone.case.variables.iter().copied()) {
            return Vec::new();
        }
        let arm = if let Rule::Split(_, arms) = rule { &arms[at] } else { rule };
        let carried = |Instance { source, args }: &Instance| {
            let args: Vec<Expr> = args.iter().map(|arg| arg.substitute(&renamed)).collect();
            let (_, positions, formula) = match *source {
                Source::Hypothesis => member(id)?,
                Source::Lemma(lemma) if member(lemma).is_some() => member(lemma)?,
                Source::Lemma(lemma) => {
                    let formula = self.graph.proof(lemma)?.claim.body().substitute(&args);
                    return Some((Instance { source: *source, args }, Some(formula)));
                }
                source => return Some((Instance { source, args }, None)),
            };
            branch.hypotheses.iter().find_map(|hypothesis| {
                let mut values = hypothesis.args.clone();
                positions.iter().zip(&args).for_each(|(at, arg)| values[*at] = arg.clone());
                let formula = hypothesis.guard.implies(&formula.substitute(&values));
                let is_smaller =
                    hypothesis.fixed.iter().all(|at| values[*at] == hypothesis.args[*at]);
                is_smaller.then_some((
                    Instance { source: Source::Hypothesis, args: values },
                    Some(formula),
                ))
            })
        };
        leaves(arm).into_iter().flatten().filter_map(carried).collect()
    }
}
