//! How a certificate becomes goals, and what each instance in a leaf says.

use super::{
    Arithmetic, Case, Certificate, Claim, EVALUATION_FUEL, Instance, Refusal, Rule, Source, View,
    evaluate,
};
use crate::logic::{Expr, Op, Sort};

/// One question for the solver, with no quantifier: do the facts entail the conclusion?
#[derive(Clone, Debug)]
pub struct Goal {
    /// The case's assumptions, then one formula for each instance of its leaf.
    pub facts: Vec<Expr>,
    /// What is to be shown.
    pub conclusion: Expr,
    /// How to word it.
    pub arithmetic: Arithmetic,
}

impl Goal {
    /// Whether it holds as it stands, so that no solver need see it.
    pub fn is_evident(&self) -> bool {
        self.conclusion.as_bool() == Some(true) || self.facts.contains(&self.conclusion)
    }
}

/// Goals that together entail `claim`, given the certificate's lemmas.
pub(super) fn goals(claim: &Claim, certificate: &Certificate) -> Result<Vec<Goal>, Refusal> {
    certificate.order.iter().try_for_each(|order| order.check(claim.variables()))?;
    let view = View::new(&certificate.inline, &certificate.lemmas)?;
    let mut checker = Checker { claim, certificate, view, goals: Vec::new() };
    checker.rule(&certificate.root, &Case::of(claim))?;
    Ok(checker.goals)
}

struct Checker<'a> {
    claim: &'a Claim,
    certificate: &'a Certificate,
    view: View,
    goals: Vec<Goal>,
}

impl Checker<'_> {
    fn rule(&mut self, rule: &Rule, case: &Case) -> Result<(), Refusal> {
        let (cases, rules): (Vec<Case>, &[Rule]) = match rule {
            Rule::Split(term, arms) => (case.split(term)?, arms),
            Rule::Cut(formula, both) => (case.cut(formula)?.into(), &**both),
            Rule::Leaf(arithmetic, instances) => return self.leaf(*arithmetic, instances, case),
        };
        if cases.len() != rules.len() {
            return Err(Refusal::BadSplit);
        }
        rules.iter().zip(&cases).try_for_each(|(rule, case)| self.rule(rule, case))
    }

    fn leaf(
        &mut self,
        arithmetic: Arithmetic,
        uses: &[Instance],
        case: &Case,
    ) -> Result<(), Refusal> {
        let mut facts = case.assumptions.clone();
        for instance in uses {
            facts.push(self.fact(instance, case)?);
        }
        let facts = facts.iter().map(|fact| self.view.apply(fact)).collect();
        let conclusion = self.view.apply(&case.conclusion);
        self.goals.push(Goal { facts, conclusion, arithmetic });
        Ok(())
    }

    fn fact(&self, Instance { source, args }: &Instance, case: &Case) -> Result<Expr, Refusal> {
        if !args.iter().all(|arg| arg.is_within(&case.variables)) {
            return Err(Refusal::BadInstance);
        }
        let at_args = |sorts: &[Sort], formula: Option<&Expr>| {
            let fits = args.iter().map(Expr::sort).eq(sorts.iter().copied());
            let formula = formula.ok_or(Refusal::NoSuchSource)?;
            fits.then(|| formula.substitute(args)).ok_or(Refusal::BadInstance)
        };
        match *source {
            Source::Lemma(index) => {
                let lemma = self.certificate.lemmas.get(index).ok_or(Refusal::NoSuchSource)?;
                at_args(lemma.variables(), Some(lemma.body()))
            }
            Source::Hypothesis => {
                let assumed = at_args(self.claim.variables(), Some(self.claim.body()))?;
                let order = self.certificate.order.as_ref().ok_or(Refusal::NotSmaller)?;
                let below = order.below(args, &case.instance);
                let is_never = below.as_bool() == Some(false);
                (!is_never).then(|| below.implies(&assumed)).ok_or(Refusal::NotSmaller)
            }
            Source::Equation(fun) => {
                let body = at_args(fun.params(), fun.definition().body.as_ref())?;
                let guard = fun.definition().guard.substitute(args);
                Ok(guard.implies(&fun.call(args.clone()).equals(&body)))
            }
            Source::Fact(fun) => at_args(fun.params(), fun.definition().fact.as_ref()),
            Source::Evaluation => {
                let [term] = args.as_slice() else { return Err(Refusal::BadInstance) };
                let value = evaluate(term, &self.view, &mut { EVALUATION_FUEL });
                Ok(term.equals(value.as_ref().unwrap_or(term)))
            }
            Source::Always => {
                let holds = Expr::checked(Op::Apply, args.clone()).ok_or(Refusal::BadInstance)?;
                let always = Expr::checked(Op::Always, args[..1].to_vec());
                Ok(always.ok_or(Refusal::BadInstance)?.implies(&holds))
            }
        }
    }
}
