//! A whole request: every definition climbs the stages, each after its dependencies.
//!
//! An attempt sees the theorems of its own dependency closure from this stage or earlier, and
//! nothing else. So verdicts depend neither on the number of workers nor on what was replayed.

mod failure;
mod graph;
mod queue;
mod report;
mod review;
mod turn;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crossbeam::channel::{Sender, unbounded};
use oath_kernel::lang::{Env, Prop, STACK_BYTES, Term};
use oath_kernel::proof::Claim;
use oath_scheduler::Farm;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::proven::Proven;
use crate::record::Replayer;
use crate::{Effort, Event, Limit, Outcome, PropertyId, Reason, Request, Verdict};
pub use failure::Failure;
use graph::Graph;
pub use graph::nearby;
use queue::Queue;
pub use review::{Finished, Review};
pub use turn::Found;

/// The level of each stage. A cheap stage follows each dear one, to pass its lemmas on.
const STAGES: [usize; 13] = [0, 0, 0, 1, 0, 0, 2, 0, 1, 0, 3, 0, 2];

/// What the workers share.
struct Run<'a> {
    env: &'a Env,
    farm: &'a Farm,
    graph: Graph,
    /// The properties of each of the graph's definitions.
    properties: Vec<Mutex<Vec<Property>>>,
    targets: FxHashSet<PropertyId>,
    replayer: Replayer<'a>,
    witnesses: FxHashMap<PropertyId, Vec<Term>>,
    hints: Vec<(PropertyId, Prop)>,
    stages: &'static [usize],
    deadline: Option<Instant>,
    search: bool,
    timeline: Option<&'a crate::Timeline>,
    /// Set once every target has its verdict.
    finished: AtomicBool,
    /// The keys of the records that have been sent.
    recorded: Mutex<FxHashSet<oath_kernel::lang::Hash>>,
    events: Sender<Message>,
}

#[derive(Clone, Default)]
struct Property {
    claim: Option<Claim>,
    settled: bool,
    /// Its theorem, and the stage from which other attempts see it.
    proven: Option<(Arc<Proven>, usize)>,
    /// The attempts that failed, by what they were offered.
    tried: Vec<oath_kernel::lang::Hash>,
    failure: Option<failure::Failure>,
    elapsed: Duration,
}

enum Message {
    Event(Box<Event>),
    /// A definition has had its turn at a stage.
    Done(usize),
}

impl Run<'_> {
    fn properties(&self, node: usize) -> MutexGuard<'_, Vec<Property>> {
        self.properties[node].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send(&self, event: Event) {
        // The receiver outlives the workers.
        self.events.send(Message::Event(event.into())).ok();
    }
}

/// Settles the request's targets, reporting as it goes, and returns their outcomes in order.
pub fn prove(request: Request, farm: &Farm, on_event: &mut dyn FnMut(Event)) -> Vec<Outcome> {
    prove_then(request, farm, on_event, |_, _| ())
}

/// As [`prove`], with a look at the run once it has ended.
pub fn prove_then(
    request: Request,
    farm: &Farm,
    on_event: &mut dyn FnMut(Event),
    then: impl FnOnce(&Finished, &[Outcome]),
) -> Vec<Outcome> {
    let Request {
        env, targets, effort, deadline, records, witnesses, hints, search, timeline, ..
    } = request;
    let graph = Graph::new(env, targets.iter().map(|target| target.definition));
    let count = |hash: &oath_kernel::lang::Hash| env.func(hash).map_or(0, |func| func.props.len());
    let properties = graph
        .hashes
        .iter()
        .map(|hash| Mutex::new(vec![Property::default(); count(hash)]))
        .collect();
    let stages = match effort {
        _ if !search => &STAGES[..1],
        Effort::Quick => &STAGES[..6],
        Effort::Normal => &STAGES[..10],
        Effort::Deep => &STAGES[..],
    };
    let (events, messages) = unbounded();
    let run = Run {
        env,
        farm,
        graph,
        properties,
        targets: targets
            .into_iter()
            .filter(|target| target.index < count(&target.definition))
            .collect(),
        replayer: Replayer::new(env, records),
        witnesses: witnesses.into_iter().collect(),
        hints,
        stages,
        deadline,
        search,
        timeline,
        finished: AtomicBool::new(false),
        recorded: Mutex::default(),
        events,
    };

    let mut outcomes: FxHashMap<PropertyId, Outcome> = FxHashMap::default();
    let (turns, waiting) = unbounded::<(usize, usize)>();
    std::thread::scope(|scope| {
        let mut idle = 0;
        for _ in 0..farm.jobs() {
            let work = || {
                for (node, stage) in &waiting {
                    run.turn(node, stage);
                    run.events.send(Message::Done(node)).ok();
                }
            };
            idle += usize::from(
                std::thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, work)
                    .is_ok(),
            );
        }
        let (workers, mut queue) = (idle, Queue::new(&run.graph, stages.len()));
        loop {
            while idle > 0
                && outcomes.len() < run.targets.len()
                && let Some((node, stage)) = queue.pop()
            {
                if run.properties(node).iter().all(|property| property.settled) {
                    queue.done(node);
                } else {
                    turns.send((node, stage)).ok();
                    idle -= 1;
                }
            }
            if idle == workers {
                break;
            }
            match messages.recv() {
                Ok(Message::Event(event)) => {
                    if let Event::Settled(outcome) = &*event
                        && outcome.target
                    {
                        outcomes.insert(outcome.property, outcome.clone());
                        run.finished.store(outcomes.len() == run.targets.len(), Ordering::Relaxed);
                    }
                    on_event(*event);
                }
                Ok(Message::Done(node)) => {
                    idle += 1;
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
        .map(|target| outcomes.remove(&target).unwrap_or_else(|| unsettled(target)))
        .collect();
    then(&Finished::new(&run), &outcomes);
    outcomes
}
