//! Lemma discovery: assume tested conjectures, see which of them a case needs, and prove those.

use oath_kernel::lang::Prim;
use oath_kernel::logic::Expr;
use oath_kernel::proof::Claim;
use oath_lemmas::arithmetic::{self, Kind};
use oath_lemmas::conjecture::{MANY_TESTS, patterns};
use oath_lemmas::relevance;
use oath_lemmas::stuck::{Clause, Rewriter, Rule, stuck_clauses};
use oath_lemmas::terms::{
    Bindings, as_pattern, callee, claim_of, distinct, functions, horn, implication, is_instance,
    operands, without_safety,
};
use oath_lemmas::triggers::unknowns;

use super::level::{BRISK, PATIENT};
use super::{Attempt, Search};
use crate::plan::{CaseTactic, Style, hypotheses};
use crate::proven::Proven;

const MOST_PATTERNS: usize = 24;
const MOST_ANALOGUES: usize = 8;
const MOST_LAWS: usize = 24;
const MOST_SETBACKS: usize = 4;

impl Search<'_> {
    /// Closes the open cases by conjectures, each proven with chains of at most `depth` more.
    /// Those that do not suffice for a case go to `spare`.
    pub(super) fn close_with_conjectures(
        &mut self,
        attempt: &mut Attempt,
        depth: u8,
        spare: &mut Vec<Claim>,
    ) -> Option<Proven> {
        let mut rejected: Vec<Claim> = Vec::new();
        for leaf in attempt.open() {
            let mut setbacks = 0;
            while !self.close_case(attempt, leaf) {
                if setbacks > MOST_SETBACKS || self.is_exhausted() {
                    return None;
                }
                setbacks += 1;

                let groups = self.conjectures(attempt, leaf, &rejected);
                let Some(case) = groups.iter().find_map(|group| self.assume(attempt, leaf, group))
                else {
                    spare.extend(groups.into_iter().flatten());
                    return None;
                };
                let mut needed = case.lemmas.clone();
                needed.sort_by_key(|lemma| lemma.body().size());
                match needed.into_iter().find(|lemma| !self.establish(lemma, depth)) {
                    Some(unproven) => rejected.push(unproven),
                    None => {
                        attempt.closed[leaf] = Some(case);
                        break;
                    }
                }
            }
        }
        self.conclude(attempt)
    }

    /// Tries a failed case again with only the bounds and the lemmas that rewriting uses on it:
    /// with less unfolding if it drowned the solver, and with more if rewriting alone closes it.
    pub(super) fn try_frugally(
        &mut self,
        attempt: &mut Attempt,
        leaf: usize,
        case: &CaseTactic,
    ) -> Option<CaseTactic> {
        let rules: Vec<Vec<Rule>> = case.lemmas.chunks(1).map(rules_of).collect();
        let is_closed = self.stuck(attempt, leaf, &rules.concat()).is_empty();
        let is_needed = |(lemma, rules): &(&Claim, &Vec<Rule>)| {
            let is_bound = operands(&horn(lemma.body()).1, Prim::Le).is_some();
            rules.iter().any(Rule::has_fired)
                || (is_bound && !is_closed)
                || arithmetic::law(lemma).is_some()
        };
        let lemmas: Vec<Claim> = case
            .lemmas
            .iter()
            .zip(&rules)
            .filter(is_needed)
            .map(|(lemma, _)| lemma.clone())
            .collect();
        let drowned = attempt.out_of_budget;
        let sparing = drowned.then_some(Style { fuel: 0, budget: BRISK.budget, ..PATIENT });
        let mut styles = sparing.into_iter().chain(is_closed.then_some(PATIENT));
        let closed = styles.find_map(|style| {
            self.try_case(attempt, leaf, CaseTactic { style, lemmas: lemmas.clone() })
        });
        attempt.out_of_budget = drowned;
        closed
    }

    pub(super) fn assume(
        &mut self,
        attempt: &mut Attempt,
        leaf: usize,
        conjectures: &[Claim],
    ) -> Option<CaseTactic> {
        let laws =
            arithmetic::laws(if attempt.nonlinear { &[Kind::Range, Kind::Shift] } else { &[] });
        let lemmas = self
            .relevant(&attempt.planner.claim)
            .into_iter()
            .chain(laws)
            .chain(conjectures.iter().cloned());
        let case = CaseTactic {
            style: Style {
                fuel: if attempt.planner.scheme.order.is_some() { 1 } else { 2 },
                budget: if attempt.nonlinear { 200_000 } else { 60_000 },
                ..BRISK
            },
            lemmas: distinct(lemmas),
        };
        self.try_case(attempt, leaf, case.clone())
            .or_else(|| self.try_frugally(attempt, leaf, &case))
    }

    /// Proves a conjecture, on a share of what is left so that one dead end cannot take it all.
    fn establish(&mut self, conjecture: &Claim, depth: u8) -> bool {
        if self.library.iter().any(|known| known.claim == *conjecture)
            || arithmetic::law(conjecture).is_some()
        {
            return true;
        }
        if !self.explorer.tester.passes(conjecture, MANY_TESTS) {
            return false;
        }
        let (limit, spent) = (self.limit, self.work());
        self.limit = spent + limit.saturating_sub(spent) * 2 / 3;
        let proven = self.prove(conjecture, depth);
        self.limit = limit;
        proven.is_some()
    }

    /// With no set of conjectures that closes the case, proves the smallest for their own sake.
    pub(super) fn explore(&mut self, conjectures: Vec<Claim>, depth: u8) {
        let mut smallest = distinct(conjectures);
        smallest.sort_by_key(|conjecture| conjecture.body().size());
        for conjecture in smallest.into_iter().take(if self.ancestors.len() == 1 { 6 } else { 2 }) {
            if self.is_new(&conjecture, &[]) {
                self.establish(&conjecture, depth);
            }
        }
    }

    /// Sets of conjectures that might close a case, in the order to try them.
    pub(super) fn conjectures(
        &mut self,
        attempt: &Attempt,
        leaf: usize,
        rejected: &[Claim],
    ) -> Vec<Vec<Claim>> {
        let known = self.relevant(&attempt.planner.claim);
        let mut rules = rules_of(&known);
        let clauses = self.stuck(attempt, leaf, &rules);
        let mut laws = self.laws_of(&clauses, &rules, rejected);
        let mut general: Vec<Vec<Claim>> = Vec::new();
        for clause in clauses.iter().take(8) {
            let variants = self.explorer.fertilised(clause, &rules);
            let mut found = distinct(
                variants.iter().flat_map(|variant| self.explorer.generalisations(variant)),
            );
            found.retain(|conjecture| self.is_new(conjecture, rejected));
            found.sort_by_key(|conjecture| conjecture.body().size());
            general.push(found);
            if self.is_exhausted() {
                return Vec::new();
            }
        }
        // What is stuck once the first laws are applied calls for laws of its own.
        rules.extend(rules_of(&laws));
        let later = self.stuck(attempt, leaf, &rules);
        laws.extend(self.laws_of(&later, &rules, rejected));
        let laws = distinct(laws);

        let rank = |most: usize| {
            distinct(general.iter().flat_map(|found| found.iter().take(most)).cloned())
        };
        let mut analogues = self.analogues.clone();
        analogues.retain(|analogue| self.is_new(analogue, rejected));
        let chosen = relevance::select(&attempt.planner.claim, analogues.iter(), MOST_ANALOGUES);
        let analogues: Vec<Claim> = chosen.into_iter().map(|at| analogues[at].clone()).collect();
        let is_equation = |law: &&Claim| operands(law.body(), Prim::Eq).is_some();
        let equations: Vec<Claim> = laws.iter().filter(is_equation).cloned().collect();
        let mut groups = distinct([
            analogues,
            equations,
            laws.clone(),
            rank(1),
            distinct([rank(3), laws].concat()),
        ]);
        groups.retain(|group| !group.is_empty());
        groups
    }

    fn laws_of(&mut self, clauses: &[Clause], rules: &[Rule], rejected: &[Claim]) -> Vec<Claim> {
        let mut laws: Vec<Claim> = Vec::new();
        let mut rules = rules.to_vec();
        let (mut all_rules, mut tried) = (rules.clone(), 0);
        for pattern in patterns(clauses) {
            if tried == MOST_PATTERNS || laws.len() >= MOST_LAWS || self.is_exhausted() {
                break;
            }
            let mut rewriter = Rewriter::new(&rules, &[]);
            let is_normal = rewriter.simplify(&pattern) == pattern;
            self.explorer.charge(rewriter.steps);
            if is_normal {
                tried += 1;
                for law in self.explorer.laws(&pattern) {
                    if self.is_new(&law, rejected)
                        && !laws.iter().any(|known| follows(&law, known))
                        && !is_rewritten(&law, &all_rules)
                    {
                        all_rules.extend(rules_of(std::slice::from_ref(&law)));
                        // Only a law that takes a compound term apart makes larger patterns idle.
                        if pattern.args().iter().any(|arg| !arg.args().is_empty()) {
                            rules.extend(rules_of(std::slice::from_ref(&law)));
                        }
                        laws.push(law);
                    }
                }
            }
        }
        laws
    }

    fn is_new(&self, conjecture: &Claim, rejected: &[Claim]) -> bool {
        let known = self.library.iter().map(|known| &known.claim);
        let restated = self.ancestors.last().map(|claim| {
            claim_of(&Rewriter::new(&[], &[]).simplify(&without_safety(claim.body())))
        });
        !known.chain(&self.ancestors).chain(&restated).any(|other| follows(conjecture, other))
            && !rejected
                .iter()
                .any(|other| follows(conjecture, other) && follows(other, conjecture))
            && !rejected.iter().any(|other| is_narrower(conjecture, other))
    }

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

/// Whether `special` is an instance of `general`, with its equation read either way.
fn follows(special: &Claim, general: &Claim) -> bool {
    let (conditions, conclusion) = horn(special.body());
    let flipped = operands(&conclusion, Prim::Eq)
        .map(|(left, right)| implication(&conditions, &right.equals(left)));
    special.body().size() >= general.body().size()
        && [special.body().clone()]
            .into_iter()
            .chain(flipped)
            .any(|formula| is_instance(claim_of(&formula).body(), general.body()))
}

/// Whether `special` is about the term that `general` is about, with constructors for variables.
/// Its induction hypothesis is then weaker, so it fails where `general` failed.
fn is_narrower(special: &Claim, general: &Claim) -> bool {
    let subject = |claim: &Claim| {
        let (conditions, conclusion) = horn(claim.body());
        (conditions, operands(&conclusion, Prim::Eq).map_or(&conclusion, |(left, _)| left).clone())
    };
    let ((_, special), (conditions, general)) = (subject(special), subject(general));
    conditions.is_empty()
        && callee(&general).is_some()
        && special.size() > general.size()
        && functions(&special) == functions(&general)
        && is_instance(&special, &general)
}

/// Whether `rules` turn `law` into a truism.
fn is_rewritten(law: &Claim, rules: &[Rule]) -> bool {
    let (conditions, conclusion) = horn(law.body());
    let mut rewriter = Rewriter::new(rules, &[]);
    for condition in &conditions {
        rewriter.assume(&Rewriter::new(&[], &[]).simplify(condition));
    }
    rewriter.simplify(&conclusion).as_bool() == Some(true)
}
