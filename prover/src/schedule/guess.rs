//! Closes a case with guesses: wherever its model stands, conjectures that speak against it are
//! assumed. Only those that the proof ends up using become statements to prove.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Sort};
use oath_kernel::proof::{Claim, Instance, Source};
use oath_lemmas::Oracle;
use oath_lemmas::conjecture::patterns;
use oath_lemmas::contract::{Contract, Setting};
use oath_lemmas::stuck::{Clause, Rewriter, Rule, stuck_clauses};
use oath_lemmas::terms::{
    as_pattern, callee, claim_of, conjuncts, contains, distinct, functions, horn, is_ctor, is_tree,
    operands, without_safety,
};
use oath_lemmas::tuning::TUNING;

use super::Search;
use super::close::Attempt;
use super::restating::{follows, restates};
use crate::instantiate::{Detail, Ending};
use crate::refute::is_false_guess;
use crate::state::{NodeId, Status};

/// The ways to guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Recipe {
    /// Facts about each call, in the words of the failing branch.
    Contracts,
    /// Equations for the shapes of the calls that rewriting leaves.
    Laws,
    /// What rewriting leaves of the case, with detail hidden.
    Generalisations,
    /// Contracts that say what a call equals, found among all small terms.
    Synthesis,
}

/// The calls that get contracts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subjects {
    /// The runs from a fixed start.
    Runs,
    All,
    /// All, and each is also compared with every small term.
    Defined,
}

impl Search<'_, '_> {
    pub(super) fn guess(&mut self, attempt: &mut Attempt) -> Ending {
        let needed = self.graph.below(self.root);
        let suggested: Vec<NodeId> = attempt
            .step
            .scheme
            .suggested
            .iter()
            .map(|claim| self.graph.node(claim, None))
            .collect();
        for lemma in [suggested, self.suggested.clone(), needed].concat() {
            if self.graph.is_open(lemma) && !attempt.banned.contains(&lemma) {
                self.offer(attempt, lemma);
            }
        }
        if self.manner.is_modular() {
            return self.summarise(attempt);
        }
        let recipes = recipes(&self.plain(attempt.id), attempt.branch.size.is_some());
        let (mut reach, mut guesses, mut idle) = (TUNING.guessing_reach, 0, 0);
        let (mut facts, mut turn) = (usize::MAX, attempt.step.tries as usize);
        loop {
            if let Some(ending) = self.ending(attempt, reach) {
                return ending;
            }
            idle = if facts == attempt.dialogue.facts.len() { idle + 1 } else { 0 };
            guesses += usize::from(idle == 0);
            facts = attempt.dialogue.facts.len();
            if idle < recipes.len() && guesses <= TUNING.guesses && self.may_guess {
                // A way of guessing that keeps finding facts may keep finding the wrong ones.
                let heaviest = TUNING.first_weight + TUNING.contract_slack * (turn as i32 / 2);
                self.conjecture(attempt, recipes[turn % recipes.len()], heaviest);
                turn += 1;
                reach =
                    reach.max(TUNING.guessing_reach + u8::from(guesses > 6) * TUNING.lemma_level);
            } else if reach < TUNING.usual_reach {
                reach = TUNING.usual_reach;
            } else {
                return Ending::Stuck;
            }
        }
    }

    /// Works the case up to `reach`. `None` if it is stuck, and is worth another guess.
    pub(super) fn ending(&mut self, attempt: &mut Attempt, reach: u8) -> Option<Ending> {
        loop {
            return match self.converse(attempt, reach) {
                Ending::Closed if !self.accept(attempt) => continue,
                Ending::Stuck if self.work() >= self.limit => Some(Ending::Spent),
                Ending::Stuck => self.is_exposed(attempt).then_some(Ending::Abandoned),
                ending => Some(ending),
            };
        }
    }

    /// Whether a guess that is about to need guesses of its own turns out to be false.
    fn is_exposed(&mut self, attempt: &Attempt) -> bool {
        if self.stated.contains(&attempt.id) {
            return false;
        }
        let (node, tester) = (&mut self.graph.nodes[attempt.id], &mut self.explorer.tester);
        let inputs = attempt.case.instance.iter().map(|term| attempt.dialogue.concrete(term));
        let is_false = tester.is_false_near(&node.claim, &inputs.collect::<Vec<_>>())
            || (!std::mem::replace(&mut node.is_challenged, true)
                && is_false_guess(&node.claim, TUNING.first_challenge, tester, self.solver));
        if is_false {
            node.status = Status::False;
        }
        is_false
    }

    /// Looks deeper for a counterexample to a guess that has resisted, if it assumes something of a
    /// tree. Few large trees meet such a premise, so tests say least about these.
    pub(super) fn challenge_again(&mut self, id: NodeId) {
        let is_selective = horn(&self.plain(id))
            .0
            .iter()
            .any(|it| callee(it).is_some() && it.args().iter().any(|arg| is_tree(arg.sort())));
        let (node, tester) = (&mut self.graph.nodes[id], &mut self.explorer.tester);
        if is_selective
            && !self.stated.contains(&id)
            && is_false_guess(&node.claim, TUNING.second_challenge, tester, self.solver)
        {
            node.status = Status::False;
        }
    }

    /// Spares what guesses a closed case can, and tests the rest hard. One that fails is
    /// withdrawn, and so is one that only restates the statement.
    fn accept(&mut self, attempt: &mut Attempt) -> bool {
        let nodes = |attempt: &Attempt| -> Vec<NodeId> {
            let used = attempt.dialogue.guesses_used().into_iter();
            used.filter_map(|source| if let Source::Lemma(id) = source { Some(id) } else { None })
                .collect()
        };
        let mut used = nodes(attempt);
        // One that is needed anyway costs nothing more.
        let needed = self.graph.below(self.root);
        used.sort_by_key(|id| {
            (needed.contains(id), u32::MAX - self.graph.nodes[*id].claim.body().size())
        });
        let size = |id: NodeId| self.graph.nodes[id].claim.body().size();
        // Where the solver finds the case hard, asking again costs more than an idle guess does.
        let allowance = self.solver.work + TUNING.sparing_work;
        for guess in used {
            if self.solver.work + attempt.dialogue.last_cost / TUNING.units_per_work > allowance {
                break;
            }
            let is_plainer = |other| matches!(other, Source::Lemma(id) if size(id) < size(guess) && !needed.contains(&guess));
            attempt.dialogue.spare(self.solver, Source::Lemma(guess), &is_plainer);
        }
        let is_false = |id: &NodeId| {
            !needed.contains(id) && !self.explorer.tester.survives(&self.graph.nodes[*id].claim)
        };
        let id = match nodes(attempt).into_iter().find(is_false) {
            Some(id) => {
                self.graph.nodes[id].status = Status::False;
                id
            }
            None => {
                let mut guessed = nodes(attempt);
                guessed.retain(|id| !attempt.banned.contains(id));
                let weaker = guessed.into_iter().find(|id| self.is_weaker(*id, attempt.id));
                let Some(id) = weaker else { return true };
                attempt.banned.push(id);
                self.graph.nodes[attempt.id].restatements.push(id);
                id
            }
        };
        attempt.dialogue.withdraw(Source::Lemma(id));
        false
    }

    fn conjecture(&mut self, attempt: &mut Attempt, recipe: Recipe, heaviest: i32) {
        let claims = match recipe {
            Recipe::Contracts => return self.contracts(attempt, Subjects::All, heaviest),
            Recipe::Synthesis => return self.contracts(attempt, Subjects::Defined, heaviest),
            Recipe::Laws => self.laws(attempt),
            Recipe::Generalisations => self.generalisations(attempt),
        };
        for claim in claims {
            let lemma = self.graph.node(&claim, None);
            self.offer(attempt, lemma);
        }
    }

    pub(super) fn contracts(&mut self, attempt: &mut Attempt, subjects: Subjects, heaviest: i32) {
        let own = attempt
            .step
            .scheme
            .subject
            .as_ref()
            .map(|call| call.substitute(&attempt.case.instance));
        let all = [Detail::Start, Detail::General, Detail::Shaped];
        let details = if subjects == Subjects::Runs { &all[..1] } else { &all };
        let (mut found, deepest) = (Vec::new(), self.deepest_allowed(attempt));
        let restated = claim_of(&without_safety(&self.plain(attempt.id)));
        for sighting in attempt.dialogue.sightings(own.as_ref(), details) {
            let is_wanted = |claim: &Claim| {
                nesting(claim) <= deepest
                    && !self.world.inventions.has_witness(claim.body())
                    && !restates(&claim_of(&self.view.apply(claim.body())), &restated)
                    && self.graph.find(claim).is_none_or(|id| {
                        !attempt.banned.contains(&id)
                            && !matches!(self.graph.nodes[id].status, Status::False)
                    })
            };
            let is_dear = subjects == Subjects::Defined && sighting.subject.sort() != Sort::bool();
            let setting = Setting {
                oracle: &attempt.dialogue,
                inventions: self.world.inventions,
                is_wanted: &is_wanted,
                synthesise: is_dear,
                heaviest,
            };
            found.extend(self.explorer.contracts(&sighting, setting));
            if self.work() >= self.limit || self.solver.has_stopped() {
                break;
            }
        }
        found.sort_by_key(|contract| contract.weight);
        let plainest = found.first().map_or(0, |contract| contract.weight);
        let mut seen = rustc_hash::FxHashSet::default();
        found.retain(|contract| {
            seen.insert(contract.claim.clone());
            contract.weight <= plainest + 2 * TUNING.contract_slack
                && seen.len() <= TUNING.contracts_per_guess
        });
        for (rank, contract) in found.into_iter().enumerate() {
            // The others are guessed again wherever a model breaks them.
            self.assume(attempt, contract, 1, rank < TUNING.contracts_as_laws);
        }
    }

    /// Assumes the instance for which `contract` was guessed, and with `is_law` any other too.
    pub(super) fn assume(
        &mut self,
        attempt: &mut Attempt,
        contract: Contract,
        level: u8,
        is_law: bool,
    ) {
        let Contract { claim, subject, instance: args, .. } = contract;
        let anchor = Some(subject.substitute(&args));
        let lemma = self.graph.node(&claim, Some(subject));
        let (is_guess, own) = (self.graph.is_open(lemma), self.own_instance(attempt, lemma));
        if !is_guess || own.is_empty() || own.iter().any(|(at, value)| args[*at] != *value) {
            let formula = claim.body().substitute(&args);
            let instance = Instance { source: Source::Lemma(lemma), args };
            attempt.dialogue.assume(instance, &formula, (level, is_guess), anchor);
            if is_law {
                self.offer(attempt, lemma);
            }
        }
    }

    /// What rewriting leaves of the case on the model's branch, and the rules that it used.
    pub(super) fn clauses(
        &mut self,
        attempt: &Attempt,
        with_guesses: bool,
    ) -> (Vec<Clause>, Vec<Rule>) {
        let usable = attempt.offered.iter().filter(|id| {
            self.graph.proof(**id).is_some() || (with_guesses && self.graph.is_open(**id))
        });
        let rules: Vec<Rule> =
            usable.flat_map(|id| self.rules_of(&self.graph.nodes[*id].claim)).collect();
        let oracle = &attempt.dialogue;
        let applying = attempt
            .branch
            .hypotheses
            .iter()
            .filter(|hypothesis| oracle.truth(&hypothesis.guard) != Some(false));
        let assumed: Vec<Expr> = applying
            .take(8)
            .map(|hypothesis| without_safety(&attempt.focus.substitute(&hypothesis.args)))
            .collect();
        let (clauses, steps) = stuck_clauses(
            Clause::new(&assumed, &without_safety(&attempt.case.conclusion)),
            &rules,
            oracle,
        );
        self.explorer.charge(steps);
        (clauses, rules)
    }

    fn rules_of(&self, claim: &Claim) -> Vec<Rule> {
        let simple = |part: &Expr| Rule::from_formula(&as_pattern(&self.view.apply(part)));
        conjuncts(&without_safety(claim.body())).iter().flat_map(simple).collect()
    }

    fn laws(&mut self, attempt: &Attempt) -> Vec<Claim> {
        let (clauses, mut rules) = self.clauses(attempt, true);
        let (mut laws, mut tried): (Vec<Claim>, _) = (Vec::new(), 0);
        for pattern in patterns(&clauses) {
            if tried == 3 * TUNING.subjects
                || laws.len() >= TUNING.subjects
                || self.work() >= self.limit
            {
                break;
            }
            let mut rewriter = Rewriter::new(&rules, &[]);
            let is_normal = rewriter.simplify(&pattern) == pattern;
            self.explorer.charge(rewriter.steps);
            tried += usize::from(is_normal);
            for law in if is_normal { self.explorer.laws(&pattern) } else { Vec::new() } {
                if self.is_new(attempt, &law)
                    && !is_padded(&law)
                    && !laws.iter().any(|known| follows(&law, known))
                    && !is_rewritten(&law, &rules)
                {
                    // Only a law that takes a compound term apart makes larger patterns idle.
                    if pattern.args().iter().any(|arg| !arg.args().is_empty()) {
                        rules.extend(self.rules_of(&law));
                    }
                    laws.push(law);
                }
            }
        }
        laws
    }

    pub(super) fn generalisations(&mut self, attempt: &Attempt) -> Vec<Claim> {
        let (clauses, rules) = self.clauses(attempt, false);
        let mut all = Vec::new();
        for clause in clauses.iter().take(3) {
            let variants = self.explorer.fertilised(clause, &rules);
            let mut found = distinct(
                variants.iter().flat_map(|variant| self.explorer.generalisations(variant)),
            );
            // The case itself, without its hypotheses, is no easier than the claim.
            let own = functions(&self.plain(attempt.id));
            let is_case = |claim: &Claim| {
                attempt.step.scheme.order.is_some()
                    && own.iter().all(|fun| functions(claim.body()).contains(fun))
                    && own.len() > 2
            };
            found.retain(|claim| self.is_new(attempt, claim) && !is_case(claim));
            found.sort_by_key(|claim| claim.body().size());
            all.extend(found.into_iter().take(2));
        }
        distinct(all)
    }

    /// Whether `claim` says more than what is proven, what waits for it, or what was given up on.
    fn is_new(&self, attempt: &Attempt, claim: &Claim) -> bool {
        let known = |id: &NodeId| &self.graph.nodes[*id].claim;
        let restated =
            claim_of(&Rewriter::new(&[], &[]).simplify(&without_safety(known(&attempt.id).body())));
        let is_false = self
            .graph
            .find(claim)
            .is_some_and(|id| matches!(self.graph.nodes[id].status, Status::False));
        let mut others =
            attempt.offered.iter().chain(&attempt.banned).map(known).chain([&restated]);
        // The same calls in another order are as hard as the statement itself.
        let outline =
            |claim: &Claim| (claim.body().size(), claim.variables().len(), functions(claim.body()));
        let is_shuffled =
            outline(claim) == outline(known(&attempt.id)) && functions(claim.body()).len() == 1;
        !is_false
            && !is_shuffled
            && nesting(claim) <= self.deepest_allowed(attempt)
            && !others.any(|other| follows(claim, other))
    }

    /// How deeply the guesses for a statement may nest constructors in a call. A guess with one more
    /// than the guess that it serves is only its next step, whose proof would ask for the one after.
    fn deepest_allowed(&self, attempt: &Attempt) -> usize {
        match nesting(&self.graph.nodes[attempt.id].claim) {
            own if own > 0 && !self.stated.contains(&attempt.id) => own,
            _ => usize::MAX,
        }
    }
}

/// The most constructors of one sort that lie within each other in an argument of a call.
fn nesting(claim: &Claim) -> usize {
    fn depth(term: &Expr) -> usize {
        let inner = term.args().iter().filter(|arg| arg.sort() == term.sort()).map(depth);
        inner.max().filter(|_| is_ctor(term)).map_or(0, |inner| inner + 1)
    }
    let calls = claim.body().subterms().into_iter().filter(|term| callee(term).is_some());
    calls.flat_map(Expr::args).map(depth).max().unwrap_or(0)
}

/// Equations between data call for rewriting. Anything else calls for contracts.
fn recipes(formula: &Expr, is_of_run: bool) -> [Recipe; 6] {
    use Recipe::*;
    let (conditions, conclusion) = horn(formula);
    match operands(&conclusion, Prim::Eq)
        .is_some_and(|(left, _)| oath_lemmas::terms::is_recursive(left.sort()))
    {
        true if is_of_run => [Contracts, Laws, Contracts, Synthesis, Contracts, Contracts],
        false if is_of_run => [Contracts, Contracts, Contracts, Laws, Contracts, Synthesis],
        true if conditions.is_empty() => {
            [Laws, Generalisations, Contracts, Laws, Synthesis, Contracts]
        }
        true => [Laws, Contracts, Generalisations, Contracts, Synthesis, Contracts],
        false => [Contracts, Laws, Contracts, Generalisations, Contracts, Synthesis],
    }
}

/// Whether `law` only equates a nest of calls with a larger one that leaves its parts as they are.
fn is_padded(law: &Claim) -> bool {
    let (_, conclusion) = horn(law.body());
    operands(&conclusion, Prim::Eq).is_some_and(|(left, right)| {
        let mut parts = left.args().iter().filter(|arg| callee(arg).is_some()).peekable();
        left.op() == right.op()
            && right.size() > left.size()
            && parts.peek().is_some()
            && parts.all(|part| contains(right, part))
    })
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
