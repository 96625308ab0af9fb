//! What rewriting leaves of one case of an induction.

use oath_kernel::logic::Expr;
use oath_kernel::proof::Claim;
use oath_lemmas::stuck::{Clause, Rewriter, Rule, stuck_clauses};
use oath_lemmas::terms::{Bindings, as_pattern, callee, distinct};
use oath_lemmas::triggers::unknowns;

use super::{Attempt, Search};
use crate::plan::hypotheses;

impl Search<'_> {
    /// What is left of a case after rewriting, with its hypotheses used as rules and as facts.
    pub fn stuck(&mut self, attempt: &Attempt, leaf: usize, rules: &[Rule]) -> Vec<Clause> {
        let (goal, assumed, general) = attempt.case(leaf);
        let simple = Rewriter::new(rules, &[]).simplify(&goal);
        let matched = general.iter().flat_map(|hypothesis| instances_in(hypothesis, &simple));
        let assumed = distinct(matched.chain(assumed));
        let goal_rules: Vec<Rule> = general.iter().flat_map(Rule::from_formula).collect();
        let (mut clauses, mut work) = stuck_clauses(Clause::new(&assumed, &goal), rules, &[]);
        if !goal_rules.is_empty() {
            let (more, extra) = stuck_clauses(Clause::new(&assumed, &goal), rules, &goal_rules);
            clauses.splice(0..0, more);
            work += extra;
        }
        self.explorer.charge(work);
        distinct(clauses)
    }
}

impl Attempt {
    /// A case's goal, its ground hypotheses, and its hypotheses over pattern variables.
    pub fn case(&self, leaf: usize) -> (Expr, Vec<Expr>, Vec<Expr>) {
        let (scheme, leaf) = (&self.planner.scheme, &self.planner.leaves[leaf]);
        let formula = |args: Vec<Expr>| {
            let assumed = Rewriter::new(&[], &[]).simplify(&self.body.substitute(&args));
            match &scheme.order {
                // Where the guide reaches the call, the goal's own unfolding has the same condition.
                Some(order) if unknowns(&assumed).is_empty() => {
                    let guard = order.below(&args, &leaf.instance);
                    let is_safety = |part: &Expr| {
                        callee(part).is_some_and(|fun| {
                            !oath_lemmas::terms::is_stored(fun) && part.sort() == guard.sort()
                        })
                    };
                    guard
                        .replace(&mut |part| is_safety(part).then(|| Expr::bool(true)))
                        .implies(&assumed)
                }
                _ => assumed,
            }
        };
        let (ground, general) =
            hypotheses(scheme, leaf).into_iter().map(formula).partition(|f| unknowns(f).is_empty());
        (self.body.substitute(&leaf.instance), ground, general)
    }
}

/// The instances of `hypothesis` that share a call with `goal`.
fn instances_in(hypothesis: &Expr, goal: &Expr) -> Vec<Expr> {
    let count = unknowns(hypothesis).len();
    let is_trigger = |term: &&Expr| callee(term).is_some() && unknowns(term).len() == count;
    let (triggers, terms) = (hypothesis.subterms(), goal.subterms());
    let pairs = triggers
        .into_iter()
        .filter(is_trigger)
        .flat_map(|trigger| terms.iter().map(move |term| (trigger, *term)));
    let matches = pairs.filter_map(|(trigger, term)| Bindings::matching(trigger, term));
    distinct(matches.map(|bindings| bindings.apply(hypothesis))).into_iter().take(3).collect()
}

pub fn rules_of(lemmas: &[Claim]) -> Vec<Rule> {
    lemmas.iter().flat_map(|lemma| Rule::from_formula(&as_pattern(lemma.body()))).collect()
}
