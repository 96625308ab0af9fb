//! How a certificate becomes goals, and what each instance in a leaf says.

use rustc_hash::FxHashMap;

use super::{
    Arithmetic, Case, Certificate, Claim, EVALUATION_FUEL, Instance, Refusal, Rule, Source, View,
    evaluate,
};
use crate::lang::Prim;
use crate::logic::{Expr, Meter, Op, Sort};

/// The work of one certificate, which is enough to build two million nodes.
const MAX_WORK: u64 = 2_000_000 * Meter::NODE;

/// A goal that is too large to build stays open.
const TOO_LARGE: Refusal = Refusal::OpenGoal;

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
        let is_known =
            |formula: &Expr| formula.as_bool() == Some(true) || self.facts.contains(formula);
        let restates = |fact: &Expr| match (fact.op(), fact.args()) {
            (Op::Prim(Prim::Eq), [left, right]) => *left == self.conclusion && is_known(right),
            _ => false,
        };
        is_known(&self.conclusion) || self.facts.iter().any(restates)
    }
}

/// Goals that together entail `claim`, given the certificate's lemmas.
pub(super) fn goals(claim: &Claim, certificate: &Certificate) -> Result<Vec<Goal>, Refusal> {
    let mut meter = Meter::new(MAX_WORK);
    if let Some(order) = &certificate.order {
        meter.read(order.terms()).ok_or(TOO_LARGE)?;
        order.check(claim.variables())?;
    }
    let view = View::new(&certificate.inline, &certificate.lemmas)?;
    let (viewed, goals) = Default::default();
    let mut checker = Checker { claim, certificate, view, viewed, meter, goals };
    checker.rule(&certificate.root, &Case::of(claim))?;
    Ok(checker.goals)
}

struct Checker<'a> {
    claim: &'a Claim,
    certificate: &'a Certificate,
    view: View,
    viewed: FxHashMap<Expr, Expr>,
    meter: Meter,
    goals: Vec<Goal>,
}

impl Checker<'_> {
    fn rule(&mut self, rule: &Rule, case: &Case) -> Result<(), Refusal> {
        self.meter.spend(1 + case.width(), Meter::NODE).ok_or(TOO_LARGE)?;
        if let Rule::Split(term, _) | Rule::Cut(term, _) = rule {
            self.meter.read([term]).ok_or(TOO_LARGE)?;
        }
        let (cases, rules): (Vec<Case>, &[Rule]) = match rule {
            Rule::Split(term, arms) => {
                case.check_split(term)?;
                (case.arms(term, &mut self.meter).ok_or(TOO_LARGE)?, arms)
            }
            Rule::Cut(formula, both) => (case.cut(formula)?.into(), &**both),
            Rule::Leaf(arithmetic, instances) => {
                let facts = instances.iter().map(|instance| self.fact(instance, case));
                let facts = facts.collect::<Result<_, _>>()?;
                return self.leaf(*arithmetic, facts, case).ok_or(TOO_LARGE);
            }
        };
        if cases.len() != rules.len() {
            return Err(Refusal::BadSplit);
        }
        rules.iter().zip(&cases).try_for_each(|(rule, case)| self.rule(rule, case))
    }

    fn leaf(&mut self, arithmetic: Arithmetic, facts: Vec<Expr>, case: &Case) -> Option<()> {
        let mut view = |formula| self.view.rewrite(formula, &mut self.viewed, &mut self.meter);
        let conclusion = view(&case.conclusion)?;
        let facts = case.assumptions.iter().chain(&facts).map(view).collect::<Option<Vec<_>>>()?;
        self.meter.keep(facts.iter().chain([&conclusion]), Meter::STEP)?;
        self.goals.push(Goal { facts, conclusion, arithmetic });
        Some(())
    }

    fn fact(&mut self, Instance { source, args }: &Instance, case: &Case) -> Result<Expr, Refusal> {
        self.meter.read(args).ok_or(TOO_LARGE)?;
        if !args.iter().all(|arg| arg.is_within(&case.variables)) {
            return Err(Refusal::BadInstance);
        }
        let mut at_args = |sorts: &[Sort], formula: Option<&Expr>| {
            let formula = formula.ok_or(Refusal::NoSuchSource)?;
            if !args.iter().map(Expr::sort).eq(sorts.iter().copied()) {
                return Err(Refusal::BadInstance);
            }
            self.meter.substitute(formula, args).ok_or(TOO_LARGE)
        };
        match *source {
            Source::Lemma(index) => {
                let lemma = self.certificate.lemmas.get(index).ok_or(Refusal::NoSuchSource)?;
                at_args(lemma.variables(), Some(lemma.body()))
            }
            Source::Hypothesis => {
                let assumed = at_args(self.claim.variables(), Some(self.claim.body()))?;
                let order = self.certificate.order.as_ref().ok_or(Refusal::NotSmaller)?;
                let below =
                    order.compare(args, &case.instance, &mut self.meter).ok_or(TOO_LARGE)?;
                let is_never = below.as_bool() == Some(false);
                (!is_never).then(|| below.implies(&assumed)).ok_or(Refusal::NotSmaller)
            }
            Source::Equation(fun) => {
                let body = at_args(fun.params(), fun.definition().body.as_ref())?;
                let guard = at_args(fun.params(), Some(&fun.definition().guard))?;
                Ok(guard.implies(&fun.call(args.clone()).equals(&body)))
            }
            Source::Fact(fun) => at_args(fun.params(), fun.definition().fact.as_ref()),
            Source::Evaluation => {
                let [term] = args.as_slice() else { return Err(Refusal::BadInstance) };
                let mut fuel = EVALUATION_FUEL;
                let value = evaluate(term, &self.view, &mut fuel);
                self.meter
                    .spend((EVALUATION_FUEL - fuel) as usize, Meter::STEP)
                    .ok_or(TOO_LARGE)?;
                self.meter.keep(&value, Meter::NODE).ok_or(TOO_LARGE)?;
                Ok(term.equals(value.as_ref().unwrap_or(term)))
            }
            Source::Always => {
                let [predicate, value] = args.as_slice() else { return Err(Refusal::BadInstance) };
                if predicate.sort().parts() != [value.sort(), Sort::bool()] {
                    return Err(Refusal::BadInstance);
                }
                let always = Expr::checked(Op::Always, vec![predicate.clone()]);
                let always = always.ok_or(Refusal::BadInstance)?;
                Ok(always.implies(&self.meter.apply(predicate, value).ok_or(TOO_LARGE)?))
            }
        }
    }
}
