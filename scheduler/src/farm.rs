//! The farm: a cache in front of a pool of lanes.

use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use crate::cache::{Cache, Entry, Key, digest};
use crate::lane::{Context, Lane, NoSolver};
use crate::pool::{InFlight, Pool};
use crate::process::{Output, Stop};
use crate::record::Slot;
use crate::reply::Outcome;
use crate::{Answer, Config, Error, Query, Reply, Sexp, Transcript, lock, script, transcript};

/// Changes whenever the commands around a goal do, since they decide its cost.
const DIALOGUE: &[u8] = b"oath-farm/1";

/// What a farm has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Queries that reached a solver.
    pub calls: u64,
    /// Queries that the cache answered.
    pub cache_hits: u64,
    /// Calls that ended in a fault.
    pub faults: u64,
    /// Calls that hit the watchdog.
    pub timeouts: u64,
    /// The resource count of all calls.
    pub cost: u64,
    /// The wall-clock time of all calls.
    pub solver_time: Duration,
}

/// Answers queries from any number of threads. Its methods block, so keep them out of async code.
///
/// Dropping it writes the cache and kills its solvers.
pub struct Farm {
    context: Context,
    cancel: watch::Sender<bool>,
    version: String,
    /// Stands for the solver in every cache key.
    fingerprint: Key,
    cache: Cache,
    pool: Pool,
    in_flight: InFlight,
    stats: Mutex<Stats>,
    broken: OnceLock<String>,
}

impl Farm {
    /// Asks the solver for its version and opens the cache. No solver runs until one is needed.
    pub fn start(mut config: Config) -> Result<Self, Error> {
        config.jobs = config.jobs.max(1);
        config.solver = crate::find_solver(Some(&config.solver))?;
        let (cancel, cancelled) = watch::channel(false);
        let context = Context { config, cancel: cancelled };
        let config = &context.config;
        let version = Lane::new(0)
            .version(&context)
            .map_err(|problem| Error::BrokenSolver { path: config.solver.clone(), problem })?;
        // The size tells builds and wrappers of one version apart, and is the same on any machine.
        let size = config.solver.metadata().map_or(0, |metadata| metadata.len()).to_le_bytes();
        Ok(Self {
            fingerprint: digest(&[DIALOGUE, version.as_bytes(), &size, &config.seed.to_le_bytes()]),
            cache: config.cache.as_deref().map_or_else(|| Ok(Cache::in_memory()), Cache::open)?,
            pool: Pool::new(config.jobs),
            in_flight: InFlight::default(),
            stats: Mutex::default(),
            broken: OnceLock::new(),
            version,
            cancel,
            context,
        })
    }

    /// How many goals can be solved at once.
    pub fn jobs(&self) -> usize {
        self.context.config.jobs
    }

    /// Z3's version, such as `4.16.0`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The solver's version and seed, which decide its answers.
    pub fn identity(&self) -> String {
        format!("z3 {} seed {}", self.version, self.context.config.seed)
    }

    /// What the farm has done so far.
    pub fn stats(&self) -> Stats {
        *lock(&self.stats)
    }

    /// Set once a solver has failed its canary. Every query not in the cache is then a fault.
    pub fn broken(&self) -> Option<Error> {
        let path = self.context.config.solver.clone();
        Some(Error::BrokenSolver { path, problem: self.broken.get()?.clone() })
    }

    /// Trouble with the cache's file, which the user should hear of but which changes no answer.
    pub fn warning(&self) -> Option<String> {
        self.cache.warning()
    }

    /// Writes the cache, kills the solvers, and ends every present and later call as cancelled.
    pub fn cancel(&self) {
        self.cancel.send_replace(true);
        self.pool.close();
        self.cache.flush();
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        *self.cancel.borrow()
    }

    /// Answers a query.
    pub fn solve(&self, query: &Query) -> Reply {
        self.attempt(query, &[]).0
    }

    /// The values of `terms` in the model, or candidate model, that the solver has for `query`.
    pub fn values(&self, query: &Query, terms: &[String]) -> Option<Vec<Sexp>> {
        let (reply, values) = self.attempt(query, terms);
        let has_model = matches!(reply.answer, Answer::Sat | Answer::Incomplete);
        values.or_else(|| (terms.is_empty() && has_model).then(Vec::new))
    }

    /// What [`remember`](Self::remember) last stored under `key` with this solver and seed.
    pub fn recall(&self, key: &[u8; 32]) -> Option<Vec<u8>> {
        self.cache.get(&self.memo_key(key), 0)
    }

    /// Stores bytes in the cache, unless the farm is cancelled or broken: they may rest on that.
    pub fn remember(&self, key: [u8; 32], value: Vec<u8>) {
        if !self.is_cancelled() && self.broken.get().is_none() {
            self.cache.put(self.memo_key(&key), Entry { budgets: 0..=0, value });
        }
    }

    /// The text of a file that gives the same answer under bare `z3 FILE`.
    pub fn script(&self, query: &Query) -> String {
        script::settings(query, self.context.config.seed) + &script::check(query)
    }

    /// Runs a query afresh and keeps all that the solver prints; with `profile`, also how often
    /// it instantiated each quantifier.
    pub fn transcript(&self, query: &Query, profile: bool) -> Transcript {
        let script = self.script(query);
        let commands = transcript::commands(&script, profile);
        let stopped = |stop| Output { stdout: String::new(), stderr: String::new(), stop };
        let lane = self.pool.borrow("", query.replay);
        let started = Instant::now();
        let output = match lane {
            Some(mut lane) => lane
                .run_once(&self.context, &commands, query.watchdog)
                .unwrap_or_else(|error| stopped(Stop::Died(format!("did not start: {error}")))),
            None => stopped(Stop::Cancelled),
        };
        Transcript::read(script, query, output, started.elapsed())
    }

    fn memo_key(&self, key: &Key) -> Key {
        digest(&[b"memo", &self.fingerprint, key])
    }

    fn attempt(&self, query: &Query, terms: &[String]) -> (Reply, Option<Vec<Sexp>>) {
        let reply = |outcome: Outcome, cached, elapsed, lane| {
            let Outcome { answer, cost, values, .. } = outcome;
            (Reply { answer, cost, cached, elapsed, lane }, values)
        };
        let refuse = |answer| reply(Outcome::failed(answer, query), false, Duration::ZERO, None);
        if self.is_cancelled() {
            return refuse(Answer::Cancelled);
        }
        let config = &self.context.config;
        let models = if terms.is_empty() { "" } else { script::CANDIDATE_MODELS };
        let settings = script::settings(query, config.seed) + models;
        let slot = Slot::new(&self.fingerprint, config.memory_mb, &settings, query, terms);
        let _claim = self.in_flight.claim(slot.attempt);
        if let Some(outcome) = slot.load(&self.cache) {
            lock(&self.stats).cache_hits += 1;
            return reply(outcome, true, Duration::ZERO, None);
        }
        let Some(mut lane) = self.pool.borrow(&settings, query.replay) else {
            return refuse(Answer::Cancelled);
        };
        if let Some(error) = self.broken() {
            return refuse(Answer::Fault(error.to_string()));
        }
        let started = Instant::now();
        let outcome = lane
            .solve(&self.context, &settings, query, terms)
            .unwrap_or_else(|why| Outcome::failed(self.excuse(why), query));
        let elapsed = started.elapsed();
        slot.save(&self.cache, &outcome);
        self.count(&outcome, elapsed);
        reply(outcome, false, elapsed, Some(lane.index))
    }

    fn excuse(&self, why: NoSolver) -> Answer {
        match why {
            NoSolver::Unavailable(answer) => answer,
            NoSolver::Broken(problem) => {
                let _ = self.broken.set(problem);
                Answer::Fault(self.broken().map(|error| error.to_string()).unwrap_or_default())
            }
        }
    }

    fn count(&self, outcome: &Outcome, elapsed: Duration) {
        let mut stats = lock(&self.stats);
        stats.calls += 1;
        stats.faults += u64::from(matches!(outcome.answer, Answer::Fault(_)));
        stats.timeouts += u64::from(outcome.answer == Answer::TimedOut);
        stats.cost = stats.cost.saturating_add(outcome.cost);
        stats.solver_time += elapsed;
    }
}
