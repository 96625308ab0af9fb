//! Closes one case by evaluating it, and one question to the solver.

use oath_kernel::lang::Hash;
use oath_kernel::logic::Expr;
use oath_kernel::proof::{Case, EVALUATION_FUEL, Goal, Instance, Rule, Source, evaluate};
use oath_kernel::smt::WIDE;
use oath_lemmas::tuning::TUNING;
use oath_scheduler::Answer;

use super::Search;
use crate::instantiate::Ending;
use crate::solver::Theory;
use crate::state::NodeId;
use crate::strategy::{Branch, Step};

/// What it takes to test for a constructor and pass on to the next.
const WORK_PER_ARM: u64 = 16;

impl Search<'_, '_> {
    /// The proof of `case` by evaluation, if its step asks for that first and it comes easily. A try
    /// that fails is short, and is not held against the dialogue that follows.
    pub(super) fn at_first_sight(
        &mut self,
        id: NodeId,
        step: &Step,
        branch: &Branch,
        case: &Case,
    ) -> Option<Rule> {
        let before = self.solver.work;
        // To find its own arm, a case passes those of the others.
        let work = TUNING.first_sight_work + WORK_PER_ARM * step.scheme.branches.len() as u64;
        let budget = step.evaluates_first.then_some(work * TUNING.units_per_work)?;
        self.by_evaluation(id, step, branch, case, budget)
            .inspect_err(|_| self.solver.work = before)
            .ok()
    }

    /// The proof of `case` from its own value and those of its hypotheses.
    pub(super) fn by_evaluation(
        &mut self,
        id: NodeId,
        step: &Step,
        branch: &Branch,
        case: &Case,
        budget: u64,
    ) -> Result<Rule, Ending> {
        // Long work that a round cuts short would start again from nothing in the next.
        let is_long = !step.evaluates_first && step.work > TUNING.plain_work;
        let fuel = if is_long { step.work } else { budget / TUNING.units_per_work };
        let (goal, rule) = self.evaluated_goal(id, step, branch, case, fuel)?;
        if goal.is_evident() {
            return Ok(rule);
        }
        let (theory, text) = (Theory::of_goal(&goal), goal.script().text);
        let question = Hash::of(text.as_bytes());
        if self.answered.contains(&question) {
            return Ok(rule);
        }
        let is_bitwise = theory.has_floats && !step.evaluates_first;
        let budget = if is_bitwise { step.work * TUNING.units_per_work } else { budget };
        // This is the kernel's own goal, so its check will find the answer in the cache.
        let (answer, cost, _) = self.solver.solve(theory.query(text, budget, false));
        if !step.evaluates_first {
            self.note_evaluation(id, case, &goal, (&answer, cost, budget));
        }
        match answer {
            Answer::Unsat { .. } => {
                self.answered.insert(question);
                Ok(rule)
            }
            Answer::OutOfBudget => Err(Ending::Spent),
            _ => Err(Ending::Abandoned),
        }
    }

    /// What is left of `case` once it is evaluated, and the rule that draws the case from that.
    fn evaluated_goal(
        &mut self,
        id: NodeId,
        step: &Step,
        branch: &Branch,
        case: &Case,
        fuel: u64,
    ) -> Result<(Goal, Rule), Ending> {
        let (value, evaluation) = self.evaluated(&case.conclusion, fuel)?;
        let (mut facts, mut instances) = (Vec::new(), Vec::new());
        for hypothesis in &branch.hypotheses {
            let (source, args) = (Source::Hypothesis, hypothesis.args.clone());
            let assumed = self.graph.nodes[id].claim.body().substitute(&args);
            facts.push(hypothesis.guard.implies(&assumed));
            instances.push(Instance { source, args });
            if let (value, Some(evaluation)) = self.evaluated(&assumed, fuel)? {
                facts.push(assumed.equals(&value));
                instances.push(evaluation);
            }
        }
        let view = if step.evaluates_first { &self.view } else { &self.totals };
        let goal = |facts: &[Expr], conclusion: &Expr| Goal {
            facts: facts.iter().map(|fact| view.apply(fact)).collect(),
            conclusion: view.apply(conclusion),
            arithmetic: step.arithmetic,
        };
        let equation = evaluation.as_ref().map(|_| case.conclusion.equals(&value));
        let whole = goal(&[&facts[..], equation.as_slice()].concat(), &case.conclusion);
        // Asked about the value alone, the solver reads no constructor of a wide datatype. And Z3 is
        // far quicker on floats where no call stands beside them.
        let is_apart = step.scheme.branches.len() >= WIDE || Theory::of_goal(&whole).has_floats;
        let leaf = |instances: Vec<Instance>| Rule::Leaf(step.arithmetic, instances);
        Ok(match evaluation {
            Some(it) if is_apart && !whole.is_evident() => {
                let both = Box::new([leaf(instances), leaf(vec![it])]);
                (goal(&facts, &value), Rule::Cut(value, both))
            }
            _ => (whole, leaf(instances.into_iter().chain(evaluation).collect())),
        })
    }

    /// The value of `formula`, and the instance that says so unless it is the formula itself.
    fn evaluated(&mut self, formula: &Expr, fuel: u64) -> Result<(Expr, Option<Instance>), Ending> {
        if self.solver.has_stopped() {
            return Err(Ending::Abandoned);
        }
        let allowed = fuel.min(EVALUATION_FUEL);
        let mut left = allowed;
        let value = evaluate(formula, &self.totals, &mut left);
        self.solver.work += allowed - left;
        let ending = if allowed < EVALUATION_FUEL { Ending::Spent } else { Ending::Abandoned };
        let value = value.ok_or(ending)?;
        let instance = Instance { source: Source::Evaluation, args: vec![formula.clone()] };
        Ok((value.clone(), (value != *formula).then_some(instance)))
    }
}
