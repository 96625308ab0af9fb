//! Which conjectures are worth assuming for a stuck case.

use oath_kernel::lang::Prim;
use oath_kernel::proof::Claim;
use oath_lemmas::conjecture::patterns;
use oath_lemmas::relevance;
use oath_lemmas::stuck::{Clause, Rewriter, Role, Rule};
use oath_lemmas::terms::{
    callee, claim_of, distinct, functions, horn, implication, is_instance, operands, without_safety,
};

use super::stuck::rules_of;
use super::{Attempt, Search};

const MOST_PATTERNS: usize = 24;
const MOST_ANALOGUES: usize = 8;
const MOST_OBSTACLES: usize = 12;
const MOST_LAWS: usize = 24;

impl Search<'_> {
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
        let mut later = self.stuck(attempt, leaf, &rules);
        later.push(obstacles(&later, &rules));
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

    pub(super) fn is_new(&self, conjecture: &Claim, rejected: &[Claim]) -> bool {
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

/// The conditions that keep `rules` from rewriting the calls in `clauses`.
fn obstacles(clauses: &[Clause], rules: &[Rule]) -> Clause {
    let terms =
        clauses.iter().flat_map(|clause| &clause.0).flat_map(|(_, formula)| formula.subterms());
    let calls = distinct(terms.filter(|term| callee(term).is_some()));
    let conditions =
        calls.into_iter().flat_map(|call| rules.iter().flat_map(|rule| rule.conditions_for(call)));
    Clause(
        distinct(conditions)
            .into_iter()
            .take(MOST_OBSTACLES)
            .map(|condition| (Role::Condition, condition))
            .collect(),
    )
}
