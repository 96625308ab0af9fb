//! The rules: how a plan's splits and uses become goals.

use super::{Case, Claim, Encoding, Plan, Refusal, Source, Use, View};
use crate::logic::{Expr, Op, Sort};

/// One question for the solver: do the facts entail the conclusion?
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Goal {
    /// The case's variables. Any other variable in a fact is universally quantified there.
    pub variables: Vec<Sort>,
    /// The value of each of the claim's variables in this case.
    pub instance: Vec<Expr>,
    /// What may be assumed, one for each use in the plan.
    pub facts: Vec<Fact>,
    /// What is to be shown.
    pub conclusion: Expr,
    /// How to word it.
    pub encoding: Encoding,
}

/// An assumption of a goal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fact {
    /// Why it holds.
    pub source: Source,
    /// The formula.
    pub formula: Expr,
    /// The call that it defines, if it is an equation.
    pub head: Option<Expr>,
    /// As in [`Use`].
    pub triggers: Vec<Vec<Expr>>,
    /// As in [`Use`].
    pub fuel: u8,
}

/// Goals that together entail `claim`, given the plan's lemmas.
pub(super) fn goals(claim: &Claim, plan: &Plan) -> Result<Vec<Goal>, Refusal> {
    plan.order.iter().try_for_each(|order| order.check(claim.variables()))?;
    let view = View::new(&plan.inline, &plan.lemmas)?;
    let mut rules = Rules { claim, plan, view, goals: Vec::new() };
    rules.case(&plan.root, claim.variables(), &Expr::vars(0, claim.variables()))?;
    Ok(rules.goals)
}

struct Rules<'a> {
    claim: &'a Claim,
    plan: &'a Plan,
    view: View,
    goals: Vec<Goal>,
}

impl Rules<'_> {
    fn case(&mut self, case: &Case, variables: &[Sort], instance: &[Expr]) -> Result<(), Refusal> {
        match case {
            Case::Split(at, arms) => {
                let sort = *variables.get(*at).ok_or(Refusal::BadSplit)?;
                if arms.is_empty() || arms.len() != sort.ctors().len() {
                    return Err(Refusal::BadSplit);
                }
                for (ctor, (fields, arm)) in sort.ctors().iter().zip(arms).enumerate() {
                    let mut values = Expr::vars(0, variables);
                    values[*at] =
                        Expr::new(Op::Ctor(sort, ctor), Expr::vars(variables.len(), fields));
                    let instance: Vec<_> = instance.iter().map(|v| v.substitute(&values)).collect();
                    self.case(arm, &[variables, fields].concat(), &instance)?;
                }
            }
            Case::Solve(encoding, uses) => {
                let facts = uses.iter().map(|used| self.fact(used, instance));
                let facts = facts.collect::<Result<_, _>>()?;
                self.goals.push(Goal {
                    variables: variables.to_vec(),
                    instance: instance.to_vec(),
                    facts,
                    conclusion: self.view.apply(&self.claim.body().substitute(instance)),
                    encoding: *encoding,
                });
            }
        }
        Ok(())
    }

    /// Each formula holds for all values of its other variables, whatever the case's are.
    fn fact(&mut self, used: &Use, instance: &[Expr]) -> Result<Fact, Refusal> {
        let at_args = |sorts: &[Sort], formula: Option<&Expr>| {
            let fits = used.args.iter().map(Expr::sort).eq(sorts.iter().copied());
            let formula = formula.ok_or(Refusal::NoSuchSource)?;
            fits.then(|| formula.substitute(&used.args)).ok_or(Refusal::BadInstance)
        };
        let mut head = None;
        let formula = match used.source {
            Source::Lemma(index) => {
                let lemma = self.plan.lemmas.get(index).ok_or(Refusal::NoSuchSource)?;
                at_args(lemma.variables(), Some(lemma.body()))?
            }
            Source::Hypothesis => {
                let assumed = at_args(self.claim.variables(), Some(self.claim.body()))?;
                let order = self.plan.order.as_ref().ok_or(Refusal::NotSmaller)?;
                let below = order.below(&used.args, instance);
                if below.as_bool() == Some(false) {
                    return Err(Refusal::NotSmaller);
                }
                below.implies(&assumed)
            }
            Source::Equation(fun) => {
                let body = at_args(fun.params(), fun.definition().body.as_ref())?;
                let guard = fun.definition().guard.substitute(&used.args);
                let call = fun.call(used.args.clone());
                head = Some(self.view.apply(&call));
                guard.implies(&call.equals(&body))
            }
            Source::Fact(fun) => at_args(fun.params(), fun.definition().fact.as_ref())?,
        };
        let (formula, triggers) = (self.view.apply(&formula), used.triggers.clone());
        Ok(Fact { source: used.source, formula, head, triggers, fuel: used.fuel })
    }
}
