//! The one scheduler. It takes the cheapest step in the goal graph until the work is spent.

mod authored;
mod close;
mod diagnose;
mod evaluation;
mod guess;
mod itemwise;
mod manner;
mod paths;
mod restating;
mod strengthen;
mod summarise;
mod together;

use std::rc::Rc;
use std::sync::Arc;

use oath_kernel::lang::Hash;
use oath_kernel::logic::Expr;
use oath_kernel::proof::{Arithmetic, Certificate, Claim, Order, Rule, Source, View};
use oath_lemmas::conjecture::{Explorer, Law};
use oath_lemmas::terms::{distinct, functions, is_dear_to_unfold, reachable, to_inline};
use oath_lemmas::tuning::{Manner, TUNING};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::certificate::table::World;
use crate::certificate::{Certified, PathStep, divisions, leaves, with_sources};
use crate::instantiate::{Ending, arithmetic_laws};
use crate::solver::Solver;
use crate::state::{Graph, NodeId, Reduction, Status, Stuck, Tried};
use crate::strategy::{Closing, Context, STRATEGIES, Statement, Step, scheme_for};

pub use together::{PART, TOGETHER};

/// A node, the order and the split of a scheme for it, and the position of a branch.
type CaseId = (NodeId, Option<Order>, Option<Expr>, usize);

/// The search for one claim, and for whatever it turns out to need.
pub struct Search<'s, 'a> {
    pub solver: &'s mut Solver<'a>,
    world: World<'s>,
    pub graph: Graph,
    pub root: NodeId,
    pub explorer: Explorer,
    view: View,
    /// The same with nothing inlined, as evaluation needs nothing to be.
    totals: View,
    /// The nodes of the laws of arithmetic.
    bases: [NodeId; 4],
    /// Statements that were asked for, as the root was.
    stated: Vec<NodeId>,
    /// Conjectures that every step with guesses is offered first.
    suggested: Vec<NodeId>,
    /// The invariants of the members of the root's run, once they have been looked for.
    members: Option<Vec<Law>>,
    /// Whether it may make conjectures of its own.
    pub may_guess: bool,
    /// Whether it has work enough for several manners.
    pub is_dear: bool,
    manner: Manner,
    /// The cases that have closed with no guess.
    closed: FxHashMap<CaseId, Rule>,
    /// The hashes of the evaluated cases that the solver has closed, so that a like case is free.
    answered: FxHashSet<Hash>,
    /// The work at which the step in hand must stop.
    limit: u64,
    /// The most of that which the solver's checks may take in the case in hand.
    most_checking: u64,
    /// The most telling of the root's open cases, and how telling.
    stuck: Option<(u8, Stuck)>,
    tried: Vec<Tried>,
    failures: Vec<diagnose::Failure>,
    /// Whether one of the root's own steps ran out of work or budget.
    was_starved: bool,
}

/// Gives the leaves of an older record again, by its own induction if that still serves.
pub fn refill(
    world: World,
    step: &PathStep,
    lemmas: Vec<Arc<Certified>>,
    solver: &mut Solver,
) -> Option<Arc<Certified>> {
    let mut search = Search::new(world, &step.claim, lemmas, solver);
    search.follow(std::slice::from_ref(step));
    let proof = search.prove(search.root, TUNING.rounds[TUNING.efforts[0]]);
    solver.hang_up();
    proof
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(
        world: World<'s>,
        claim: &Claim,
        library: Vec<Arc<Certified>>,
        solver: &'s mut Solver<'a>,
    ) -> Self {
        let mut graph = Graph::default();
        let mut know = |proof: Arc<Certified>| {
            let id = graph.node(&proof.claim, None);
            graph.nodes[id].status = Status::Proven(proof);
            id
        };
        let by_solver = |law| {
            Certified::direct(
                &law,
                Rule::Leaf(Arithmetic::Exact, Vec::new()),
                Vec::new(),
                "arithmetic",
            )
        };
        let bases = arithmetic_laws().map(|law| know(Arc::new(by_solver(law))));
        let mut explorer = Explorer::new(claim, library.iter().map(|lemma| &lemma.claim));
        if let Some(oath_kernel::logic::FunKind::Safe(fun)) =
            oath_lemmas::terms::callee(claim.body()).map(|safe| safe.kind())
        {
            explorer.avoid(*fun);
        }
        let claims = || library.iter().map(|lemma| &lemma.claim);
        let mut inline = to_inline([claim].into_iter().chain(claims()).map(Claim::body));
        let spoken: Vec<_> = claims().flat_map(|lemma| functions(lemma.body())).collect();
        inline.retain(|fun| !spoken.contains(fun) || !is_dear_to_unfold(*fun));
        let view = View::new(&inline, claims()).expect("no transparent function recurs");
        let totals = View::new(&[], claims()).unwrap_or_default();
        library.into_iter().for_each(|lemma| _ = know(lemma));
        let root = graph.node(claim, None);
        Self {
            solver,
            world,
            graph,
            root,
            explorer,
            view,
            totals,
            bases,
            stated: vec![root],
            suggested: Vec::new(),
            members: None,
            may_guess: true,
            is_dear: false,
            manner: Manner::Direct,
            closed: FxHashMap::default(),
            answered: FxHashSet::default(),
            limit: 0,
            most_checking: u64::MAX,
            stuck: None,
            tried: Vec::new(),
            failures: Vec::new(),
            was_starved: false,
        }
    }

    /// Enters a statement that someone asked for.
    pub fn state(&mut self, claim: &Claim) -> NodeId {
        let id = self.graph.node(claim, None);
        self.stated.push(id);
        id
    }

    /// Offers a conjecture to every step that guesses.
    pub fn suggest(&mut self, claim: &Claim) -> NodeId {
        let id = self.graph.node(claim, None);
        self.suggested.push(id);
        id
    }

    /// Puts first the inductions by which these statements were once proven, and returns their nodes.
    pub fn follow(&mut self, path: &[PathStep]) -> Vec<NodeId> {
        let follow = |step: &PathStep| {
            let id = self.state(&step.claim);
            let goal = Statement {
                claim: &step.claim,
                plain: self.plain(id),
                subject: None,
                is_stated: true,
            };
            let mut steps = self.propose(id);
            steps.iter_mut().for_each(|step| step.cost += 2);
            let known = steps
                .iter()
                .find(|own| own.scheme.order == step.order)
                .map(|own| (own.strategy, own.scheme.clone()));
            let scheme = known
                .or_else(|| Some(("induction", Rc::new(scheme_for(&goal, step.order.clone()?)?))));
            steps.extend(scheme.map(|(name, scheme)| Step {
                work: TUNING.guessing_work,
                ..Step::new(name, 0, &scheme, Closing::Instances(TUNING.usual_reach))
            }));
            self.graph.nodes[id].agenda = Some(steps);
            id
        };
        path.iter().map(follow).collect()
    }

    /// Leaves the root only its steps without induction and those on this variable, if one is given,
    /// and gives each this much work, if that is.
    pub fn steer(&mut self, variable: Option<usize>, work: Option<u64>) {
        let (claim, mut steps) =
            (self.graph.nodes[self.root].claim.clone(), self.propose(self.root));
        if let Some(at) = variable {
            let (sort, goal) = (
                claim.variables()[at],
                Statement {
                    claim: &claim,
                    plain: self.plain(self.root),
                    subject: None,
                    is_stated: true,
                },
            );
            let order = if sort.ctors().is_empty() {
                Order::Measure(vec![Expr::var(at, sort)])
            } else {
                Order::Structural(vec![at])
            };
            steps = scheme_for(&goal, order)
                .into_iter()
                .flat_map(|scheme| Step::both("induction", scheme, 0, 1))
                .collect();
        }
        steps.iter_mut().for_each(|step| step.work = work.unwrap_or(step.work));
        self.graph.nodes[self.root].agenda = Some(steps);
    }

    pub fn work(&self) -> u64 {
        self.solver.work + self.explorer.tester.machine.work / TUNING.steps_per_work
    }

    /// Works on `id` until it is proven, or `work` more is spent. It can be taken up again.
    pub fn prove(&mut self, id: NodeId, work: u64) -> Option<Arc<Certified>> {
        self.prove_within(id, work, work)
    }

    /// The same, but it pauses after the step in which `pause` is spent, so that none is cut short.
    pub fn prove_within(&mut self, id: NodeId, pause: u64, work: u64) -> Option<Arc<Certified>> {
        let (pause, end) = (self.work() + pause.min(work), self.work() + work);
        while self.work() < pause && !self.solver.has_stopped() {
            let Some(task) = self.graph.next(id) else { break };
            let mut agenda = self.graph.nodes[task.node]
                .agenda
                .take()
                .unwrap_or_else(|| self.propose(task.node));
            let cheapest = (0..agenda.len()).min_by_key(|at| agenda[*at].cost);
            let step = cheapest.map(|at| agenda.remove(at));
            self.graph.nodes[task.node].agenda = Some(agenda);
            step.into_iter().for_each(|step| self.take(task.node, step, end));
            self.settle(end);
        }
        self.graph.proof(id).cloned()
    }

    /// Goes on with the root for up to `work` more, while it has a reduction that is going well.
    pub fn finish(&mut self, work: u64) -> Option<Arc<Certified>> {
        let (root, end) = (self.root, self.work() + work);
        while self.work() < end
            && !self.solver.has_stopped()
            && self.graph.next(root).is_some_and(|task| task.is_promising && task.node != root)
        {
            self.prove_within(root, 1, end - self.work());
        }
        self.graph.proof(root).cloned()
    }

    /// The formula of a node, with proven safety dropped and transparent calls unfolded.
    fn plain(&self, id: NodeId) -> Expr {
        self.view.apply(self.graph.nodes[id].claim.body())
    }

    fn propose(&mut self, id: NodeId) -> Vec<Step> {
        let node = &self.graph.nodes[id];
        let goal = Statement {
            claim: &node.claim,
            plain: self.plain(id),
            subject: node.subject.as_ref(),
            is_stated: self.stated.contains(&id),
        };
        let mut context = Context {
            manner: self.manner,
            is_dear: self.is_dear && id == self.root,
            view: &self.view,
            inventions: self.world.inventions,
            explorer: &mut self.explorer,
        };
        self.solver.work += 200;
        let strategies = STRATEGIES.iter().take_while(|_| !self.solver.is_interrupted());
        let steps = strategies.flat_map(|strategy| strategy.propose(&goal, &mut context));
        manner::suited(steps.collect(), self.manner, &goal)
    }

    fn take(&mut self, id: NodeId, step: Step, end: u64) {
        self.limit = end.min(self.work() + step.work);
        let banned = self.given_up(id, &step);
        let mut rules = Vec::new();
        let ending = (0..step.scheme.branches.len()).find_map(|at| {
            let key = (id, step.scheme.order.clone(), step.scheme.split.clone(), at);
            let rule = match self.closed.get(&key) {
                Some(rule) => rule.clone(),
                None => match self.close_paths(id, &step, &step.scheme.branches[at], &banned) {
                    Ok(rule) => rule,
                    Err(ending) => return Some(ending),
                },
            };
            if self.lemmas_in(&rule).iter().all(|need| !self.graph.is_open(*need)) {
                self.closed.insert(key, rule.clone());
            }
            rules.push(rule);
            None
        });
        let again =
            Step { cost: step.cost + TUNING.retry_cost, tries: step.tries + 1, ..step.clone() };
        let is_guessing = step.closing == Closing::Guesses && self.may_guess;
        let again = match ending {
            // It is the round that ran out, and not the step.
            Some(Ending::Spent) if self.work() >= end => Some(step.clone()),
            // The case was still yielding, which is a better sign than being stuck.
            Some(Ending::Spent) => {
                Some(Step { work: step.work * 4, cost: step.cost + 3 + 2 * step.tries, ..again })
            }
            Some(_) => Some(Step { cost: again.cost + 2, ..again })
                .filter(|_| is_guessing && step.tries < 2),
            None => Some(again).filter(|_| is_guessing),
        };
        let is_spared = self.manner.is_modular() && self.stated.contains(&id);
        let again = again.map(|step| match is_spared && step.scheme.order.is_none() {
            true => Step { cost: step.cost + TUNING.detour_cost, ..step },
            false => step,
        });
        let again = again.filter(|step| !is_spared || step.cost <= TUNING.dearest_modular_step);
        self.was_starved |= id == self.root && ending == Some(Ending::Spent) && !is_guessing;
        let has_resisted = ending.is_some() && is_guessing && step.scheme.order.is_some();
        if ending.is_none() {
            let rule = step.scheme.join(rules);
            let needs = self.lemmas_in(&rule);
            self.graph.nodes[id].reductions.push(Reduction { step, rule, needs });
        }
        if has_resisted && !self.graph.nodes[id].has_resisted && self.graph.is_open(id) {
            self.challenge_again(id);
        }
        let node = &mut self.graph.nodes[id];
        node.tries += 1;
        node.has_resisted |= has_resisted;
        node.agenda.get_or_insert_default().extend(again);
    }

    /// The guesses that `step` must do without: those that have held up its earlier reductions, and
    /// those that would close any step, since the statement follows from them with no induction.
    fn given_up(&self, id: NodeId, step: &Step) -> Vec<NodeId> {
        let hardest = |reduction: &Reduction| {
            let open = reduction.needs.iter().filter(|need| self.graph.is_open(**need));
            let effort = |need: &&NodeId| {
                self.graph.below(**need).iter().map(|id| self.graph.nodes[*id].tries).sum::<u32>()
            };
            let is_own = step.tries > 0 && Rc::ptr_eq(&reduction.step.scheme, &step.scheme);
            let is_direct = reduction.step.scheme.order.is_none();
            open.max_by_key(effort)
                .copied()
                .filter(|need| is_own || is_direct && self.graph.nodes[*need].tries > 0)
        };
        self.graph.nodes[id].reductions.iter().filter_map(hardest).collect()
    }

    fn lemmas_in(&self, rule: &Rule) -> Vec<NodeId> {
        let instances = leaves(rule).into_iter().flatten();
        distinct(instances.filter_map(|instance| {
            if let Source::Lemma(id) = instance.source { Some(id) } else { None }
        }))
    }

    /// Proves each node whose needs are met, and each circle of nodes that need only each other.
    fn settle(&mut self, end: u64) {
        while let Some(group) = self.graph.ready() {
            match group.as_slice() {
                &[(id, at)] if !self.graph.nodes[id].reductions[at].needs.contains(&id) => {
                    let Reduction { step, rule, .. } = &self.graph.nodes[id].reductions[at];
                    let proof = self.certified(&self.graph.nodes[id].claim, step, rule);
                    self.graph.nodes[id].status = Status::Proven(proof);
                }
                _ if self.together(&group, end).is_some() => {}
                _ => {
                    let (id, at) = *group.iter().max().expect("a group has members");
                    self.graph.nodes[id].reductions.remove(at);
                }
            }
        }
    }

    /// The certificate for a rule whose lemmas are all proven.
    fn certified(&self, claim: &Claim, step: &Step, rule: &Rule) -> Arc<Certified> {
        let used = self.lemmas_in(rule);
        let formulas =
            used.iter().map(|id| self.graph.nodes[*id].claim.body()).chain([claim.body()]);
        let instances = || leaves(rule).into_iter().flatten();
        let defined = instances().filter_map(|instance| {
            if let Source::Equation(fun) = instance.source { Some(fun) } else { None }
        });
        let formulas = formulas.chain(instances().flat_map(|instance| &instance.args));
        let formulas = formulas.chain(divisions(rule));
        let reached = reachable(formulas.flat_map(functions).chain(defined), 8 * TUNING.horizon);
        let is_needed = |id: &NodeId| {
            self.graph.proof(*id).and_then(|proof| proof.total()).is_some_and(|fun| {
                let safe = fun.definition().safe.filter(|safe| self.view.holds(*safe));
                safe.is_some_and(|safe| reached.contains(&fun) || reached.contains(&safe))
            })
        };
        let ids: Vec<NodeId> = distinct((0..self.graph.nodes.len()).filter(is_needed).chain(used));
        let root = with_sources(rule, &mut |source| match source {
            Source::Lemma(id) => {
                Source::Lemma(ids.iter().take_while(|known| **known != id).count())
            }
            other => other,
        });
        let lemmas: Vec<Arc<Certified>> =
            ids.iter().filter_map(|id| self.graph.proof(*id).cloned()).collect();
        let is_inductive = instances().any(|instance| instance.source == Source::Hypothesis);
        let order = step.scheme.order.clone().filter(|_| is_inductive);
        let inline = reached
            .into_iter()
            .filter(|fun| self.view.inlines(*fun) && step.closing != Closing::Evaluation)
            .collect();
        let certificate = Certificate {
            lemmas: lemmas.iter().map(|lemma| lemma.claim.clone()).collect(),
            order,
            inline,
            root,
        };
        Arc::new(Certified::new(claim, certificate, lemmas, step.strategy))
    }
}
