//! The farm: a cache in front of a pool of lanes.

use std::path::Path;
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

use oath_receipt::{Issuer, Unsat};
use sha2::{Digest, Sha256};
use tokio::sync::watch;

use crate::cache::{Cache, Entry, Key, digest};
use crate::config::cores;
use crate::dialect::Dialect;
use crate::lane::{Context, Lane, NoSolver};
use crate::pool::{InFlight, Pool};
use crate::process::{Output, Stop};
use crate::record::Slot;
use crate::reply::Outcome;
use crate::workers::Workers;
use crate::{Answer, Config, Error, Query, Reply, Sexp, Transcript, lock, script, transcript};

/// Changes whenever the commands around a goal do, since they decide its cost.
const DIALOGUE: &[u8] = b"oath-farm/1";
const SECOND_DIALOGUE: &[u8] = b"oath-farm-cvc5/1";

static ISSUER: LazyLock<Option<Issuer>> = LazyLock::new(Issuer::take);

/// What a farm has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Queries that reached a solver.
    pub calls: u64,
    /// Queries that the cache answered.
    pub cache_hits: u64,
    /// Searches that a worker made, and whose results passed their check.
    pub remote: u64,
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
    pub(crate) z3: Solvers,
    cancel: watch::Sender<bool>,
    cache: Cache,
    /// Lanes of their own, so that a search can put a goal in the middle of a dialogue.
    pub(crate) dialogues: Pool,
    in_flight: InFlight,
    pub(crate) stats: Mutex<Stats>,
    broken: OnceLock<Error>,
    pub(crate) workers: Option<Workers>,
}

/// One executable, and the lanes that run it.
pub(crate) struct Solvers {
    pub context: Context,
    pub version: String,
    /// Stands for it in every cache key.
    fingerprint: Key,
    pub pool: Pool,
}

impl Solvers {
    pub fn start(context: Context) -> Result<Self, Error> {
        let config = &context.config;
        let (version, executable) = identify(&context)
            .map_err(|problem| Error::BrokenSolver { path: config.solver.clone(), problem })?;
        let dialogue = if context.dialect == Dialect::Z3 { DIALOGUE } else { SECOND_DIALOGUE };
        let fingerprint =
            digest(&[dialogue, version.as_bytes(), &executable, &config.seed.to_le_bytes()]);
        // With no jobs a run still checks every proof of its workers, which one lane would hold up.
        let pool = Pool::new(if config.jobs == 0 { cores() } else { config.jobs });
        Ok(Self { context, version, fingerprint, pool })
    }
}

impl Farm {
    /// Asks the solver for its version and opens the cache. No solver runs until one is needed.
    pub fn start(mut config: Config) -> Result<Self, Error> {
        assert!(ISSUER.is_some(), "only the farm may take the issuer of receipts");
        config.jobs = config.jobs.max(config.workers.is_none().into());
        config.solver = crate::find_solver(Some(&config.solver))?;
        let (cancel, cancelled) = watch::channel(false);
        let z3 = Solvers::start(Context { config, dialect: Dialect::Z3, cancel: cancelled })?;
        let config = &z3.context.config;
        let workers = config.workers.as_deref();
        let workers = workers.map(|server| Workers::connect(server, &z3.version, &z3.fingerprint));
        Ok(Self {
            workers: workers.transpose()?,
            cache: config.cache.as_deref().map_or_else(|| Ok(Cache::in_memory()), Cache::open)?,
            dialogues: Pool::new(config.jobs.max(1)),
            in_flight: InFlight::default(),
            stats: Mutex::default(),
            broken: OnceLock::new(),
            cancel,
            z3,
        })
    }

    /// Z3's version, such as `4.16.0`.
    pub fn version(&self) -> &str {
        &self.z3.version
    }

    /// The solver's version and seed, which decide its answers.
    pub fn identity(&self) -> String {
        format!("z3 {} seed {}", self.z3.version, self.z3.context.config.seed)
    }

    /// What the farm has done so far.
    pub fn stats(&self) -> Stats {
        *lock(&self.stats)
    }

    /// Ends one use of a farm that is kept for another: writes the cache, and takes the counts.
    pub fn settle(&self) -> Stats {
        self.cache.flush();
        std::mem::take(&mut *lock(&self.stats))
    }

    /// Set once a solver has failed its canary, or a farm with no jobs has lost its workers.
    /// Every query not in the cache is then a fault.
    pub fn broken(&self) -> Option<Error> {
        self.broken.get().cloned()
    }

    /// Whether it is cancelled or broken, so that no search can get any further.
    pub fn has_stopped(&self) -> bool {
        self.is_cancelled() || self.broken.get().is_some()
    }

    /// Trouble with the cache or the workers, which changes no answer but the user should hear of.
    pub fn warning(&self) -> Option<String> {
        self.cache.warning().or_else(|| self.workers.as_ref()?.warning.get().cloned())
    }

    /// Writes the cache, kills the solvers, and ends every present and later call as cancelled.
    pub fn cancel(&self) {
        self.cancel.send_replace(true);
        self.z3.pool.close();
        self.dialogues.close();
        self.cache.flush();
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        *self.cancel.borrow()
    }

    /// Answers a query.
    pub fn solve(&self, query: &Query) -> Reply {
        self.attempt(&self.z3, query, &[]).0
    }

    /// Answers a query, with the receipt that the kernel asks for if the answer is `unsat`.
    pub fn certify(&self, query: Query) -> (Reply, Option<Unsat>) {
        let reply = self.solve(&query);
        let issuer = ISSUER.as_ref().filter(|_| matches!(reply.answer, Answer::Unsat { .. }));
        (reply, issuer.map(|issuer| issuer.unsat(query.text)))
    }

    /// The values of `terms` in the model, or candidate model, that the solver has for `query`.
    pub fn values(&self, query: &Query, terms: &[String]) -> Option<Vec<Sexp>> {
        let (reply, values) = self.attempt(&self.z3, query, terms);
        let has_model = matches!(reply.answer, Answer::Sat | Answer::Incomplete);
        values.or_else(|| (terms.is_empty() && has_model).then(Vec::new))
    }

    /// What was last remembered under `key` with this solver and seed, or reported by these workers.
    pub fn recall(&self, key: &[u8; 32]) -> Option<Vec<u8>> {
        let mut sources = [&self.z3.fingerprint].into_iter().chain(self.reporter());
        sources.find_map(|source| self.cache.get(&memo_key(source, key), 0))
    }

    /// Stores bytes in the cache, unless the farm is cancelled or broken: they may rest on that.
    pub fn remember(&self, key: [u8; 32], value: Vec<u8>) {
        self.store(memo_key(&self.z3.fingerprint, &key), value);
    }

    /// As [`remember`](Self::remember), for what may rest on a worker's word that it found nothing.
    /// Only a farm with the same server recalls it.
    pub fn remember_reported(&self, key: [u8; 32], value: Vec<u8>) {
        self.store(memo_key(self.reporter().unwrap_or(&self.z3.fingerprint), &key), value);
    }

    /// The text of a file that gives the same answer under bare `z3 FILE`.
    pub fn script(&self, query: &Query) -> String {
        script::settings(query, self.z3.context.config.seed) + &script::check(query)
    }

    /// Runs a query afresh and keeps all that the solver prints.
    pub fn transcript(&self, query: &Query) -> Transcript {
        let script = self.script(query);
        let commands = transcript::commands(&script);
        let stopped = |stop| Output { stdout: String::new(), stderr: String::new(), stop };
        let lane = self.z3.pool.borrow("", query.replay);
        let started = Instant::now();
        let output = match lane {
            Some(mut lane) => lane
                .run_once(&self.z3.context, &commands, query.wait())
                .unwrap_or_else(|error| stopped(Stop::Died(format!("did not start: {error}")))),
            None => stopped(Stop::Cancelled),
        };
        Transcript::read(script, query, output, started.elapsed())
    }

    fn reporter(&self) -> Option<&Key> {
        self.workers.as_ref().map(|workers| &workers.fingerprint)
    }

    fn store(&self, key: Key, value: Vec<u8>) {
        if !self.has_stopped() {
            self.cache.put(key, Entry { budgets: 0..=0, value });
        }
    }

    pub(crate) fn attempt(&self, solvers: &Solvers, query: &Query, terms: &[String]) -> Attempt {
        if self.is_cancelled() {
            return refusal(Answer::Cancelled, query);
        }
        let config = &solvers.context.config;
        let settings = script::settings_for(query, config.seed, terms);
        let slot = Slot::new(&solvers.fingerprint, config.memory_mb, &settings, query, terms);
        let _claim = self.in_flight.claim(slot.attempt);
        if let Some(outcome) = slot.load(&self.cache) {
            lock(&self.stats).cache_hits += 1;
            let (reply, values) = attempt(outcome);
            return (Reply { cached: true, ..reply }, values);
        }
        let Some(mut lane) = solvers.pool.borrow(&settings, query.replay) else {
            return refusal(Answer::Cancelled, query);
        };
        if let Some(error) = self.broken() {
            return refusal(Answer::Fault(error.to_string()), query);
        }
        let started = Instant::now();
        let outcome = lane
            .solve(&solvers.context, &settings, query, terms)
            .unwrap_or_else(|why| Outcome::failed(self.excuse(solvers, why), query));
        let elapsed = started.elapsed();
        slot.save(&self.cache, &outcome);
        self.count(&outcome, elapsed);
        let (reply, values) = attempt(outcome);
        (Reply { elapsed, lane: Some(lane.index), ..reply }, values)
    }

    pub(crate) fn excuse(&self, solvers: &Solvers, why: NoSolver) -> Answer {
        match why {
            NoSolver::Unavailable(answer) => answer,
            NoSolver::Broken(problem) => {
                let path = solvers.context.config.solver.clone();
                self.give_up(Error::BrokenSolver { path, problem })
            }
        }
    }

    pub(crate) fn give_up(&self, error: Error) -> Answer {
        Answer::Fault(self.broken.get_or_init(|| error).to_string())
    }

    pub(crate) fn count(&self, outcome: &Outcome, elapsed: Duration) {
        let mut stats = lock(&self.stats);
        stats.calls += 1;
        stats.faults += u64::from(matches!(outcome.answer, Answer::Fault(_)));
        stats.timeouts += u64::from(outcome.answer == Answer::TimedOut);
        stats.cost = stats.cost.saturating_add(outcome.cost);
        stats.solver_time += elapsed;
    }
}

/// The solver's version, and the hash of its executable if answers outlast the farm.
///
/// No stamp stands in for the hash, since another file could share it. Hashing takes about as long
/// as the solver does to print its version, so the two run side by side.
fn identify(context: &Context) -> Result<(String, Key), String> {
    let Config { solver, cache, .. } = &context.config;
    let unreadable = |error| format!("it cannot be read: {error}");
    std::thread::scope(|scope| {
        let hash = || if cache.is_some() { hash_of(solver) } else { Ok(Key::default()) };
        let hashing = std::thread::Builder::new().spawn_scoped(scope, hash).map_err(unreadable)?;
        let version = Lane::new(0).version(context)?;
        Ok((version, hashing.join().expect("hashing does not panic").map_err(unreadable)?))
    })
}

fn hash_of(path: &Path) -> std::io::Result<Key> {
    let mut hasher = Sha256::new();
    let mut file = std::io::BufReader::with_capacity(1 << 18, std::fs::File::open(path)?);
    std::io::copy(&mut file, &mut hasher)?;
    Ok(hasher.finalize().into())
}

fn memo_key(source: &Key, key: &Key) -> Key {
    digest(&[b"memo", source, key])
}

/// A reply, and the values that were asked for.
pub(crate) type Attempt = (Reply, Option<Vec<Sexp>>);

fn attempt(Outcome { answer, cost, values, .. }: Outcome) -> Attempt {
    let elapsed = Duration::ZERO;
    (Reply { answer, cost, cached: false, elapsed, lane: None }, values)
}

fn refusal(answer: Answer, query: &Query) -> Attempt {
    attempt(Outcome::failed(answer, query))
}
