//! The goals that were put to the solver: the leaves of a proof, or the cases of a failed search.

use std::cmp::Reverse;
use std::mem::discriminant;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op};
use oath_kernel::proof::{self, Arithmetic, Instance, Obligation, Rule};
use oath_lemmas::invent::Invention;
use oath_lemmas::terms::{callee, distinct, functions, list_shape, operands, var_index, variables};
use oath_lemmas::tuning::TUNING;
use oath_scheduler::Answer;
use rustc_hash::FxHashSet;

use super::{Attempt, Axiom, Case, Symbol};
use crate::certificate::Certified;
use crate::solver::Theory;
use crate::state::{Ground, Induction, Report, Tried};

impl Case<'_> {
    /// Lists the kernel's goals for `proven`, but for those that hold as they stand.
    pub(super) fn list_leaves(&mut self, proven: &Certified) {
        let Certified { claim, certificate, .. } = proven;
        let Ok(obligation) = Obligation::new(claim, certificate) else { return };
        let leaves = leaves(&certificate.root, proof::Case::of(claim));
        for ((case, instances), goal) in leaves.into_iter().zip(obligation.goals()) {
            let lemma = |at: usize| Ground::Lemma(certificate.lemmas[at].body().clone());
            let grounds = instances.iter().map(|instance| Ground::of(instance, lemma));
            let grounds = case.assumptions.iter().map(|_| Ground::Case).chain(grounds);
            let tried = Tried {
                subject: claim.body().clone(),
                induction: proven.induction(),
                instance: self.instance(&case, &proven.induction()),
                facts: goal.facts.iter().cloned().zip(grounds).collect(),
                conclusion: goal.conclusion.clone(),
                is_exact: goal.arithmetic == Arithmetic::Exact,
                has_model: None,
                cost: 0,
                budget: TUNING.leaf_budget,
            };
            let attempt = (!goal.is_evident()).then(|| self.attempt(&tried, &[], true));
            self.result.attempts.extend(attempt);
        }
    }

    /// The values of the binders in a case. An induction from the last item only assumes its shape.
    fn instance(&self, case: &proof::Case, induction: &Induction) -> Vec<Expr> {
        let shape = || {
            let (_, moved) = operands(case.assumptions.first()?, Prim::Eq)?;
            let (nil, _, tail) = list_shape(moved.sort())?;
            let empty = Expr::new(Op::Ctor(moved.sort(), nil), Vec::new());
            let mut fields = moved.args().to_vec();
            let Some(slot) = fields.get_mut(tail) else { return Some(empty) };
            let earlier = std::mem::replace(slot, empty);
            let inventions = self.review.prover.world.inventions;
            let append = inventions.function(Invention::Append, moved.sort())?;
            Some(append.call(vec![earlier, moved.with_args(fields)]))
        };
        let mut instance = case.instance.clone();
        if let Induction::FromLast(binder) = induction
            && let Some((value, shape)) = instance.get_mut(*binder).zip(shape())
        {
            *value = shape;
        }
        instance
    }

    /// Lists the cases of a search. A goal that it came back to is listed once.
    pub(super) fn list_attempts(&mut self, report: &Report) {
        let mut seen = FxHashSet::default();
        for tried in &report.tried {
            let attempt = self.attempt(tried, &report.proven, false);
            if seen.insert((attempt.query.text.clone(), discriminant(&attempt.answer))) {
                self.result.attempts.push(attempt);
            }
        }
    }

    /// `proven` are the guesses that were proven after all.
    fn attempt(&mut self, tried: &Tried, proven: &[Expr], is_check: bool) -> Attempt {
        let (goal, catalogue) = (tried.goal(), &mut self.catalogue);
        let script = goal.script();
        let query = Theory::of_goal(&goal).query(script.text, tried.budget, is_check);
        let (answer, cost) = match tried.has_model {
            Some(true) => (Answer::Sat, tried.cost),
            Some(false) => (Answer::Unsat { core: Vec::new() }, tried.cost),
            // The cache has a proof's answers, and only the solver can say how it gave up.
            None => {
                let (answer, cost, _) = self.review.prover.solver().solve(query.clone());
                (answer, cost)
            }
        };

        let subject = catalogue.number_of(&tried.subject);
        let (mut instances, mut assumed) = (Vec::<(Axiom, u64)>::new(), Vec::new());
        let axioms = |(_, ground): &(Expr, Ground)| {
            match ground {
                Ground::Case => Vec::new(),
                Ground::Hypothesis => vec![Axiom::Hypothesis],
                // A formula that was evaluated as a whole used the definition of each of its calls.
                Ground::Definition(term) => {
                    let used = callee(term).map_or_else(|| functions(term), |fun| vec![fun]);
                    used.into_iter().map(|fun| Axiom::Definition(catalogue.function(fun))).collect()
                }
                Ground::Lemma(formula) | Ground::Guess(formula) => {
                    let number = catalogue.number_of(formula);
                    let is_open = matches!(ground, Ground::Guess(_)) && !proven.contains(formula);
                    assumed.extend(is_open.then_some(number));
                    vec![Axiom::Lemma(number)]
                }
            }
        };
        for axiom in tried.facts.iter().flat_map(axioms) {
            match instances.iter_mut().find(|(known, _)| *known == axiom) {
                Some((_, count)) => *count += 1,
                None => instances.push((axiom, 1)),
            }
        }
        let offered = instances.iter().filter_map(|(axiom, _)| match axiom {
            Axiom::Lemma(number) => Some(*number),
            _ => None,
        });
        let offered = offered.collect();
        instances.sort_by_key(|(_, count)| Reverse(*count));

        // The binders come first. One that was split has left the goal, and only keeps its place.
        let binders = tried.instance.iter().enumerate().map(|(at, it)| Expr::var(at, it.sort()));
        let others = tried.instance.iter().flat_map(variables).chain(script.constants.clone());
        let scope = distinct(binders.chain(others.filter(|other| var_index(other).is_some())));
        let types = script.sorts.iter().map(|sort| Symbol::Type(sort.ty().clone()));
        let functions =
            script.functions.iter().map(|fun| Symbol::Function(catalogue.function(*fun)));
        let constants = script.constants.iter().map(|constant| {
            Symbol::Variable(scope.iter().take_while(|known| *known != constant).count())
        });
        let legend = numbered('D', types).chain(numbered('f', functions));
        Attempt {
            subject,
            method: catalogue.presenter.method(&tried.induction),
            case: catalogue.case(&scope, &tried.instance),
            nonlinear: tried.is_exact,
            legend: legend.chain(numbered('x', constants)).collect(),
            instances,
            offered,
            assumed: distinct(assumed),
            query,
            answer,
            cost,
        }
    }
}

fn numbered(
    letter: char,
    symbols: impl Iterator<Item = Symbol>,
) -> impl Iterator<Item = (String, Symbol)> {
    symbols.enumerate().map(move |(at, symbol)| (format!("{letter}{at}"), symbol))
}

/// The case and the instances of each leaf of `rule`, in the order of the kernel's goals.
fn leaves(rule: &Rule, case: proof::Case) -> Vec<(proof::Case, &[Instance])> {
    let (rules, cases): (&[Rule], _) = match rule {
        Rule::Leaf(_, instances) => return vec![(case, instances)],
        Rule::Split(term, arms) => (arms, case.split(term)),
        Rule::Cut(formula, both) => (&**both, case.cut(formula).map(Vec::from)),
    };
    rules
        .iter()
        .zip(cases.unwrap_or_default())
        .flat_map(|(rule, case)| leaves(rule, case))
        .collect()
}
