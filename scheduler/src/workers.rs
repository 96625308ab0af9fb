//! Decides whether a search runs here or on another machine, and hands it over as plain bytes.
//!
//! Workers are not trusted. The caller checks what they return, and no goal ever goes to one.

use std::fmt::{Debug, Display};
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use crate::cache::{Key, digest};
pub use crate::process::Cancel;
pub use crate::reply::excerpt;
use crate::{Error, Farm, lock};

/// The most tasks that one run has under way. Each takes a thread.
const MOST_TASKS: usize = 4096;

/// Where workers are found. Its text stands for them in cache keys, and holds no secret.
pub trait Address: Debug + Display + Send + Sync {
    /// Reaches the workers whose Z3 has `version`.
    fn connect(&self, version: &str) -> Result<Box<dyn Connection>, Error>;
}

/// A run's line to its workers.
pub trait Connection: Send + Sync {
    /// How many tasks keep the present workers busy.
    fn capacity(&self) -> usize;

    /// Says why there is no capacity.
    fn absence(&self) -> Error;

    /// Waits for a worker's result. Unless `is_patient`, it does not wait for room in the queue.
    fn exchange(&self, task: &Task, is_patient: bool, cancel: &Cancel) -> Result<Vec<u8>, Setback>;
}

/// Answers a worker's question about a task, in at most about this many bytes.
pub type Answerer<'a> = dyn Fn(&[u8], usize) -> Vec<u8> + 'a;

/// A search for a worker to make.
pub struct Task<'a> {
    /// What to search for.
    pub bytes: Vec<u8>,
    /// Gives the worker whatever else it needs.
    pub answer: Box<Answerer<'a>>,
    /// When the result is no longer wanted.
    pub deadline: Option<Instant>,
}

/// Why the workers gave no result.
#[derive(Debug)]
pub enum Setback {
    /// This task failed, and others may not.
    Failed(String),
    /// The workers, or the server, are out of reach.
    Lost(Error),
    /// The farm was cancelled, or the deadline passed.
    Cancelled,
}

pub(crate) struct Workers {
    client: Box<dyn Connection>,
    /// Stands for them in cache keys, so that only a run with this server finds what they reported.
    pub fingerprint: Key,
    pub warning: OnceLock<String>,
    /// How many searches are running on this machine.
    here: Mutex<usize>,
    left: Condvar,
}

/// The right to search on this machine, until it is dropped.
pub struct Seat<'a>(Option<&'a Workers>);

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        if let Some(workers) = self.0 {
            *lock(&workers.here) -= 1;
            workers.left.notify_one();
        }
    }
}

impl Workers {
    pub fn connect(server: &dyn Address, version: &str, solver: &Key) -> Result<Self, Error> {
        Ok(Self {
            client: server.connect(version)?,
            fingerprint: digest(&[b"reported", solver, server.to_string().as_bytes()]),
            warning: OnceLock::new(),
            here: Mutex::new(0),
            left: Condvar::new(),
        })
    }

    fn free_seat(&self, seats: usize) -> Option<Seat<'_>> {
        let mut here = lock(&self.here);
        (*here < seats).then(|| {
            *here += 1;
            Seat(Some(self))
        })
    }

    fn wait_for_seat(&self, seats: usize) -> Seat<'_> {
        let here = self.left.wait_while(lock(&self.here), |here| *here >= seats.max(1));
        *here.unwrap_or_else(PoisonError::into_inner) += 1;
        Seat(Some(self))
    }
}

impl Farm {
    /// How many threads it takes to keep this machine and the present workers busy.
    pub fn jobs(&self) -> usize {
        let away = self.workers.as_ref().map_or(0, |workers| workers.client.capacity());
        self.z3.context.config.jobs.saturating_add(away.min(MOST_TASKS)).max(1)
    }

    /// Set while a farm that should have workers has none.
    pub fn missing_workers(&self) -> Option<Error> {
        let client = &self.workers.as_ref()?.client;
        (client.capacity() == 0).then(|| client.absence())
    }

    /// Has a worker do `task`, if this machine is busy, and gives what `check` makes of the result.
    ///
    /// Otherwise, and wherever a worker or `check` fails, it gives a seat for the search here.
    pub fn delegate<'t, T>(
        &self,
        task: impl FnOnce() -> Option<Task<'t>>,
        check: impl FnOnce(&[u8]) -> Result<T, Setback>,
    ) -> Result<T, Seat<'_>> {
        let (Some(workers), false) = (&self.workers, self.has_stopped()) else {
            return Err(Seat(None));
        };
        let seats = self.z3.context.config.jobs;
        if let Some(seat) = workers.free_seat(seats) {
            return Err(seat);
        }
        let is_wanted = seats == 0 || workers.client.capacity() > 0;
        let Some(task) = is_wanted.then(task).flatten() else {
            return Err(workers.wait_for_seat(seats));
        };
        let result = workers.client.exchange(&task, seats == 0, &self.z3.context.cancel);
        let trouble = match result.and_then(|bytes| check(&bytes)) {
            Ok(found) => {
                lock(&self.stats).remote += 1;
                return Ok(found);
            }
            Err(Setback::Cancelled) => return Err(Seat(None)),
            Err(Setback::Lost(error)) if seats == 0 => {
                self.give_up(error);
                return Err(Seat(None));
            }
            Err(Setback::Lost(error)) => error.to_string(),
            Err(Setback::Failed(why)) => why,
        };
        workers.warning.get_or_init(|| format!("{trouble}; the search was made here instead"));
        Err(workers.wait_for_seat(seats))
    }
}
