//! A whole request: every definition goes through the rounds, each after its dependencies.
//!
//! A turn sees the theorems of what it reaches from this round or earlier, and its lenders' from
//! earlier rounds. So verdicts depend neither on the number of threads nor on what was replayed.

mod attempt;
mod delegate;
mod graph;
mod lending;
mod library;
mod log;
mod parts;
mod queue;
mod report;
mod review;
mod searcher;
mod totality;
mod turn;
mod written;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crossbeam::channel::{Sender, unbounded};
use oath_kernel::lang::{Hash, Prop, STACK_BYTES, Term};
use oath_kernel::proof::Claim;
use oath_lemmas::invent::Inventions;
use oath_lemmas::tuning::TUNING;
use oath_scheduler::{Farm, SecondSolver};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::certificate::table::World;
use crate::certificate::{Certified, Replayer};
use crate::schedule::refill;
use crate::state::Report;
use crate::written::Scripts;
use crate::{Event, Limit, Outcome, PropertyId, Reason, Request, Verdict};
pub use attempt::{Found, Prover, Task};
use graph::Graph;
pub use graph::nearby;
pub use lending::Lending;
pub use log::{LoggedTurn, TurnLog};
use queue::Queue;
pub use review::{Finished, Review};
pub use searcher::{SEARCH_VERSION, Searcher, Unsearched};

/// What the threads share.
struct Run<'a> {
    prover: Prover<'a>,
    graph: Graph,
    /// The properties of each of the graph's definitions.
    properties: Vec<Mutex<Vec<Property>>>,
    targets: FxHashSet<PropertyId>,
    replayer: Replayer<'a>,
    witnesses: FxHashMap<PropertyId, Vec<Term>>,
    hints: Vec<(PropertyId, Prop)>,
    /// The work for one property in each round.
    rounds: &'static [u64],
    search: bool,
    second_solver: Option<&'a SecondSolver>,
    timeline: Option<&'a crate::Timeline>,
    /// Set once every target has its verdict.
    finished: AtomicBool,
    /// The keys of the records that have been sent.
    recorded: Mutex<FxHashSet<Hash>>,
    events: Sender<Message>,
}

#[derive(Clone, Default)]
struct Property {
    claim: Option<Claim>,
    settled: bool,
    /// Its theorem, and the round from which other turns see it.
    proven: Option<(Arc<Certified>, usize)>,
    /// The attempts that failed: what each was offered, and its work.
    tried: Vec<(Hash, u64)>,
    /// The work of the dearest of them, and its report.
    report: Option<(u64, Arc<Report>)>,
    elapsed: Duration,
}

enum Message {
    Event(Box<Event>),
    /// A definition has had its turn in a round.
    Done(usize),
}

impl Run<'_> {
    fn properties(&self, node: usize) -> MutexGuard<'_, Vec<Property>> {
        self.properties[node].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_settled(&self, node: usize) -> bool {
        self.properties(node).iter().all(|property| property.settled)
    }

    fn send(&self, event: Event) {
        // The receiver outlives the threads.
        self.events.send(Message::Event(event.into())).ok();
    }
}

/// Settles the request's targets, reporting as it goes, and returns their outcomes in order.
pub fn prove(request: Request, farm: &Farm, on_event: &mut dyn FnMut(Event)) -> Vec<Outcome> {
    let keeps_leaves = request.search || request.second_solver.is_some();
    settle(request, farm, keeps_leaves, on_event, |_, _| ())
}

/// As [`prove`], with a look at the run once it has ended.
pub fn prove_then(
    request: Request,
    farm: &Farm,
    on_event: &mut dyn FnMut(Event),
    then: impl FnOnce(&Finished, &[Outcome]),
) -> Vec<Outcome> {
    settle(request, farm, true, on_event, then)
}

fn settle(
    request: Request,
    farm: &Farm,
    keeps_leaves: bool,
    on_event: &mut dyn FnMut(Event),
    then: impl FnOnce(&Finished, &[Outcome]),
) -> Vec<Outcome> {
    let Request {
        env,
        targets,
        lemmas,
        stated,
        effort,
        most_rounds,
        deadline,
        records,
        witnesses,
        hints,
        scripts,
        search,
        second_solver,
        timeline,
        turn_log,
    } = request;
    let stated = stated.iter().map(|id| id.definition).collect();
    let mut graph =
        Graph::new(env, targets.iter().map(|target| target.definition), stated, &lemmas);
    let scripts = Scripts::new(scripts);
    scripts.uses().for_each(|(user, lemma)| graph.add_use(user, lemma));
    let world = World { env, inventions: &Inventions::new(env) };
    let count = |hash: &Hash| env.func(hash).map_or(0, |func| func.props.len());
    let properties = graph
        .hashes
        .iter()
        .map(|hash| Mutex::new(vec![Property::default(); count(hash)]))
        .collect();
    let rounds = &TUNING.rounds[..if search { TUNING.efforts[effort as usize] } else { 1 }];
    let mut replayer = Replayer::new(world, refill, records, &[]);
    replayer.keeps_leaves = keeps_leaves;
    let (events, messages) = unbounded();
    let run = Run {
        prover: Prover::new(world, farm, deadline).with_scripts(scripts),
        graph,
        properties,
        targets: targets
            .into_iter()
            .filter(|target| target.index < count(&target.definition))
            .collect(),
        replayer,
        witnesses: witnesses.into_iter().collect(),
        hints,
        rounds,
        search,
        second_solver,
        timeline,
        finished: AtomicBool::new(false),
        recorded: Mutex::default(),
        events,
    };

    let mut outcomes: FxHashMap<PropertyId, Box<Outcome>> = FxHashMap::default();
    let (turns, waiting) = unbounded::<(usize, usize)>();
    std::thread::scope(|scope| {
        let work = || {
            for (node, round) in &waiting {
                run.turn(node, round);
                run.events.send(Message::Done(node)).ok();
            }
        };
        let (mut threads, mut busy, mut queue) = (0, 0, Queue::new(&run, most_rounds, turn_log));
        loop {
            // Workers come and go, so the number of jobs is read each time.
            while busy < farm.jobs()
                && outcomes.len() < run.targets.len()
                && let Some((node, round)) = queue.pop()
            {
                if run.is_settled(node) {
                    queue.done(node);
                    continue;
                }
                if threads <= busy {
                    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
                    threads += usize::from(thread.spawn_scoped(scope, work).is_ok());
                }
                if threads > 0 {
                    turns.send((node, round)).ok();
                    busy += 1;
                }
            }
            if busy == 0 {
                break;
            }
            match messages.recv() {
                Ok(Message::Event(event)) => {
                    if let Event::Settled(outcome) = &*event
                        && outcome.target
                    {
                        outcomes.insert(outcome.property, outcome.clone().into());
                        run.finished.store(outcomes.len() == run.targets.len(), Ordering::Relaxed);
                    }
                    on_event(*event);
                }
                Ok(Message::Done(node)) => {
                    busy -= 1;
                    queue.done(node);
                }
                Err(_) => break,
            }
        }
        drop(turns);
    });

    let mut targets: Vec<PropertyId> = run.targets.iter().copied().collect();
    targets.sort_unstable();
    let unsettled = |property| {
        let verdict = Verdict::Open(Reason::Budget(Limit::Interrupted));
        let outcome = Outcome { property, target: true, verdict, elapsed: Duration::ZERO };
        on_event(Event::Settled(outcome.clone()));
        outcome
    };
    let mut unsettled = unsettled;
    let outcomes: Vec<_> = targets
        .into_iter()
        .map(|target| outcomes.remove(&target).map_or_else(|| unsettled(target), |it| *it))
        .collect();
    then(&Finished::new(&run), &outcomes);
    outcomes
}
