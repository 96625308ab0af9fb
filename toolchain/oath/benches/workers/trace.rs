//! Records what each turn of a cold run costs the run and its worker, and what it waits for.
//!
//! The worker is the real search on the real messages, in this process and with no server.

use std::{
    collections::HashMap,
    fmt,
    sync::{Arc, Mutex},
    time::Instant,
};

use oath_kernel::lang::Env;
use oath_prover::{PropertyId, Request, Searcher, TurnLog};
use oath_scheduler::{
    Config, Error, Farm,
    workers::{Address, Cancel, Connection, Setback, Task},
};

use crate::sandbox::z3;

pub struct Turn {
    /// The positions of the turns that it waits for.
    pub after: Vec<usize>,
    pub steps: Vec<Step>,
}

pub struct Step {
    /// Whether a worker does it. The run does the rest: choosing lemmas, and checking proofs.
    pub is_search: bool,
    pub seconds: f64,
}

/// When each search began and ended.
#[derive(Clone, Debug, Default)]
struct Searches(Arc<Mutex<Vec<(Instant, Instant)>>>);

struct Worker {
    farm: Farm,
    searcher: Mutex<Searcher>,
    searches: Searches,
}

impl fmt::Display for Searches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("this process")
    }
}

impl Address for Searches {
    fn connect(&self, _: &str) -> Result<Box<dyn Connection>, Error> {
        let farm = Farm::start(Config::new(z3()))?;
        Ok(Box::new(Worker { farm, searcher: Mutex::default(), searches: self.clone() }))
    }
}

impl Connection for Worker {
    fn capacity(&self) -> usize {
        1
    }

    fn absence(&self) -> Error {
        unreachable!("it always has capacity")
    }

    fn exchange(&self, task: &Task, _: bool, _: &Cancel) -> Result<Vec<u8>, Setback> {
        let (started, mut searcher) = (Instant::now(), self.searcher.lock().unwrap());
        let mut ask = |question: &[u8]| Some((task.answer)(question, 1 << 20));
        let result = searcher.search(&self.farm, &task.bytes, &mut ask).unwrap();
        self.searches.0.lock().unwrap().push((started, Instant::now()));
        Ok(result)
    }
}

/// The turns of a run that proves every property of `sources`, one at a time.
pub fn record(sources: &[String]) -> Vec<Turn> {
    let (mut env, mut names, mut targets) = (Env::new(), oath_syntax::Names::new(), Vec::new());
    for source in sources {
        for (definition, naming) in oath_syntax::load(source, &mut env, &mut names).unwrap() {
            targets
                .extend((0..naming.prop_names.len()).map(|index| PropertyId { definition, index }));
        }
    }
    let (searches, log) = (Searches::default(), TurnLog::default());
    let workers = Some(Arc::new(searches.clone()) as _);
    let farm = Farm::start(Config { jobs: 0, workers, ..Config::new(z3()) }).unwrap();
    let request =
        Request { stated: targets.clone(), turn_log: Some(&log), ..Request::new(&env, targets) };
    oath_prover::prove(request, &farm, &mut drop);
    let (end, logged) = (Instant::now(), log.into_turns());
    farm.warning().iter().for_each(|warning| println!("warning: {warning}"));

    let positions: HashMap<_, _> = logged.iter().zip(0..).map(|(turn, at)| (turn.id, at)).collect();
    let ends = logged.iter().skip(1).map(|next| next.start).chain([end]);
    let mut searches = std::mem::take(&mut *searches.0.lock().unwrap()).into_iter().peekable();
    let turns = logged.iter().zip(ends).map(|(turn, end)| {
        let mut marks = vec![turn.start];
        while let Some((began, ended)) = searches.next_if(|(began, _)| *began < end) {
            marks.extend([began, ended]);
        }
        marks.push(end);
        let step = |(at, pair): (usize, &[Instant])| Step {
            is_search: at % 2 == 1,
            seconds: (pair[1] - pair[0]).as_secs_f64(),
        };
        Turn {
            after: turn.after.iter().map(|id| positions[id]).collect(),
            steps: marks.windows(2).enumerate().map(step).collect(),
        }
    });
    turns.collect()
}
