//! Closes one case of a step: sets up its dialogue with hypotheses and lemmas, and runs it.

use std::rc::Rc;

use oath_kernel::logic::{Expr, Fun};
use oath_kernel::proof::{Case, Instance, Rule, Source};
use oath_lemmas::run::Run;
use oath_lemmas::terms::{
    PATTERN, callee, contains, functions, looks_two_deep, reachable, simplest,
};
use oath_lemmas::tuning::{Manner, TUNING};

use super::Search;
use crate::instantiate::{Dialogue, Ending, Law};
use crate::solver::Theory;
use crate::state::NodeId;
use crate::strategy::{Branch, Closing, Lemma, Step, alignment};

/// One case being closed.
pub(super) struct Attempt<'a> {
    pub id: NodeId,
    pub step: &'a Step,
    pub branch: &'a Branch,
    /// The part of the node's formula that is to be shown, and its instance in this case.
    pub focus: &'a Expr,
    pub case: Case,
    pub dialogue: Dialogue,
    /// The statements that may not be assumed here.
    pub banned: Vec<NodeId>,
    pub offered: Vec<NodeId>,
    /// The functions that the focus reaches.
    pub reached: Vec<Fun>,
}

impl Search<'_, '_> {
    /// The proof of `focus` in one branch of `step`. Its lemmas are nodes, and may be open. It starts
    /// from the `known` instances, each with its formula unless it is a definition.
    pub(super) fn close(
        &mut self,
        id: NodeId,
        step: &Step,
        branch: &Branch,
        focus: &Expr,
        banned: &[NodeId],
        known: &[(Instance, Option<Expr>)],
    ) -> Result<Rule, Ending> {
        let case =
            Case { conclusion: focus.substitute(&branch.case.instance), ..branch.case.clone() };
        let left = self.limit.saturating_sub(self.work()).min(self.most_checking);
        let budget = left.max(TUNING.plain_work / 2) * TUNING.units_per_work;
        if step.closing == Closing::Evaluation {
            return self.by_evaluation(id, step, branch, &case, budget);
        } else if let Some(rule) = self.at_first_sight(id, step, branch, &case) {
            return Ok(rule);
        }
        let theory = Theory::around(focus, step.arithmetic);
        self.solver.begin(theory, budget);
        let mut dialogue = Dialogue::new(&case, &self.view, theory, self.bases);
        dialogue.folded.clone_from(&step.scheme.folded);
        // A run is taken from its last event, so its first is beside the point.
        for (hypothesis, _) in branch.hypotheses.iter().zip(&branch.size) {
            let lists =
                hypothesis.fixed.first().map(|at| [&hypothesis.args[*at], &case.instance[*at]]);
            dialogue.sealed.extend(lists.into_iter().flatten().cloned());
        }
        let above = self.graph.above(id);
        let mut attempt = Attempt {
            id,
            step,
            branch,
            focus,
            case,
            dialogue,
            banned: [banned, &above, &self.graph.nodes[id].restatements].concat(),
            offered: Vec::new(),
            reached: reachable(
                [functions(focus), branch.words(), self.explorer.lengths.clone()].concat(),
                TUNING.horizon,
            ),
        };
        attempt.dialogue.looks_further =
            step.scheme.subject.as_ref().and_then(callee).is_some_and(looks_two_deep);
        let node = |Lemma { claim, subject }: &Lemma| self.graph.node(claim, subject.clone());
        let lemmas: Vec<NodeId> = step.scheme.lemmas.iter().map(node).collect();
        let mut given = self.hypotheses(&mut attempt);
        attempt.dialogue.is_modular = self.manner.is_modular();
        known.iter().for_each(|(instance, formula)| {
            attempt.dialogue.start_from(instance, formula.as_ref())
        });
        for lemma in (0..self.graph.nodes.len())
            .filter(|lemma| {
                !self.bases.contains(lemma) && (self.manner != Manner::Bare || *lemma > self.root)
            })
            .collect::<Vec<_>>()
        {
            if self.graph.proof(lemma).is_some_and(|proof| proof.total().is_none()) {
                self.offer(&mut attempt, lemma);
            }
        }
        for lemma in lemmas {
            self.graph.nodes[lemma].is_challenged = true;
            self.offer(&mut attempt, lemma);
        }
        let ending = match step.closing {
            Closing::Instances(reach) => self.converse(&mut attempt, reach),
            _ => {
                above[1..].iter().for_each(|peer| self.offer_as_hypothesis(&mut attempt, *peer));
                self.guess(&mut attempt)
            }
        };
        self.note(&attempt, ending, budget);
        if ending != Ending::Closed {
            return Err(ending);
        }
        // A case of a reversed run is worded on the list taken apart, which these instances justify.
        given.retain(|_| branch.size.is_some());
        Ok(attempt.dialogue.rule(&given))
    }

    pub(super) fn converse(&mut self, attempt: &mut Attempt, reach: u8) -> Ending {
        let limit = self.solver.work + self.limit.saturating_sub(self.work());
        attempt.dialogue.run(self.solver, reach, limit)
    }

    /// Assumes what the scheme gives this case. Returns the instances that the scheme rests on.
    fn hypotheses(&mut self, attempt: &mut Attempt) -> Vec<Instance> {
        let Attempt { step, branch, focus, dialogue, .. } = attempt;
        let claim = self.graph.nodes[attempt.id].claim.clone();
        // A hypothesis about a call that this branch never makes would only distract.
        let subject =
            step.scheme.subject.as_ref().filter(|call| {
                branch.hypotheses.len() > 1 && contains(&self.plain(attempt.id), call)
            });
        for hypothesis in &branch.hypotheses {
            let (args, source) = (hypothesis.args.clone(), Source::Hypothesis);
            let anchor =
                subject.filter(|_| hypothesis.follows_subject).map(|call| call.substitute(&args));
            let formula = hypothesis.guard.implies(&focus.substitute(&args));
            let is_fixed =
                |at: usize| hypothesis.fixed.contains(&at) || args[at].sort().holds_function();
            let open: Vec<Expr> = (0..args.len())
                .map(|at| {
                    if is_fixed(at) {
                        args[at].clone()
                    } else {
                        Expr::var(PATTERN + at, args[at].sort())
                    }
                })
                .collect();
            if open != args || *focus != claim.body() {
                let formula =
                    self.view.apply(&hypothesis.guard.implies(&claim.body().substitute(&open)));
                Law::all(source, &open, &args, &formula)
                    .into_iter()
                    .for_each(|law| dialogue.offer(Rc::new(law), false, Vec::new()));
            }
            // Where the subject skips a part, what holds of that part is seldom needed.
            let is_skipped = !hypothesis.follows_subject && dialogue.looks_further;
            let level = if is_skipped { TUNING.wide_level } else { 0 };
            dialogue.assume(Instance { source, args }, &formula, (level, false), anchor);
        }
        for (instance, formula) in &branch.written {
            dialogue.assume(instance.clone(), formula, (0, false), None);
        }
        let mut given = Vec::new();
        for (lemma, args) in &branch.given {
            // What a scheme says of a run is an invariant, and no consequence of one.
            let mut runs = lemma.body().subterms().into_iter().filter_map(Run::of);
            self.graph.node(lemma, runs.find(Run::is_from_constant).map(|run| run.call));
            let instance =
                Instance { source: Source::Lemma(self.state(lemma)), args: args.clone() };
            if branch.size.is_none() {
                dialogue.assume(instance.clone(), &lemma.body().substitute(args), (0, false), None);
            }
            given.push(instance);
        }
        let sizes = branch.size.iter().filter_map(|size| {
            Some(Instance { source: Source::Fact(callee(size)?), args: size.args().to_vec() })
        });
        given.into_iter().chain(sizes).collect()
    }

    /// Offers a statement as a lemma. An open one is a guess, and may not restate the case itself.
    pub(super) fn offer(&mut self, attempt: &mut Attempt, lemma: NodeId) {
        // A law of a witness would find one for every list, so it is only ever assumed where asked for.
        // An invariant of a run's members speaks only of the lists in its state.
        let has_witness = || {
            let claim = &self.graph.nodes[lemma].claim;
            self.world.inventions.has_witness(claim.body())
                && self.members.iter().flatten().all(|(invariant, _)| invariant != claim)
        };
        if attempt.offered.contains(&lemma) || has_witness() {
            return;
        }
        attempt.offered.push(lemma);
        let is_guess = self.graph.is_open(lemma);
        let forbidden = if is_guess { self.own_instance(attempt, lemma) } else { Vec::new() };
        let (view, node) = (&self.view, &mut self.graph.nodes[lemma]);
        let laws = node.laws.get_or_insert_with(|| {
            let args = Expr::vars(PATTERN, node.claim.variables());
            let defaults: Vec<Expr> =
                node.claim.variables().iter().copied().map(simplest).collect();
            let formula = view.apply(&node.claim.body().substitute(&args));
            self.solver.work += 100;
            Law::all(Source::Lemma(lemma), &args, &defaults, &formula)
                .into_iter()
                .map(Rc::new)
                .collect()
        });
        for law in laws {
            let law = match self.manner {
                Manner::Modular | Manner::Itemwise => law.confined_to(&attempt.reached),
                _ => law.clone(),
            };
            attempt.dialogue.offer(law, is_guess, forbidden.clone());
        }
    }

    /// The values at which `lemma` would speak of the very call that this induction is about.
    pub(super) fn own_instance(&self, attempt: &Attempt, lemma: NodeId) -> Vec<(usize, Expr)> {
        let pairs = attempt
            .step
            .scheme
            .subject
            .as_ref()
            .and_then(|call| alignment(call, &self.plain(lemma)));
        pairs
            .into_iter()
            .flatten()
            .map(|(own, theirs)| (theirs, attempt.case.instance[own].clone()))
            .collect()
    }

    /// A statement that waits for this one may be assumed at smaller values, if its own induction
    /// is on the same call. The two are then proven together.
    fn offer_as_hypothesis(&mut self, attempt: &mut Attempt, peer: NodeId) {
        let (Some(subject), node) = (&attempt.step.scheme.subject, &self.graph.nodes[peer]) else {
            return;
        };
        let mut subjects =
            node.reductions.iter().filter_map(|reduction| reduction.step.scheme.subject.as_ref());
        let Some(pairs) = subjects.find_map(|theirs| alignment(subject, theirs)) else { return };
        for hypothesis in &attempt.branch.hypotheses {
            let mut args = Expr::vars(PATTERN, node.claim.variables());
            for (own, theirs) in pairs.iter().filter(|(own, _)| hypothesis.fixed.contains(own)) {
                args[*theirs] = hypothesis.args[*own].clone();
            }
            if pairs.len() == args.len() {
                let mut values = args.clone();
                pairs
                    .iter()
                    .for_each(|(own, theirs)| values[*theirs] = hypothesis.args[*own].clone());
                let formula = hypothesis.guard.implies(&node.claim.body().substitute(&values));
                let instance = Instance { source: Source::Lemma(peer), args: values };
                let anchor = subject.substitute(&hypothesis.args);
                attempt.dialogue.assume(instance, &formula, (1, true), Some(anchor));
            }
            let defaults: Vec<Expr> =
                node.claim.variables().iter().copied().map(simplest).collect();
            let formula =
                self.view.apply(&hypothesis.guard.implies(&node.claim.body().substitute(&args)));
            for law in Law::all(Source::Lemma(peer), &args, &defaults, &formula) {
                attempt.dialogue.offer(Rc::new(law), true, Vec::new());
            }
        }
    }
}
