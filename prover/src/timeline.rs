//! Which worker was busy with which property, and when.

use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use crate::PropertyId;

/// A turn this short only found that there was nothing new to try.
const SHORTEST: Duration = Duration::from_micros(200);

/// One turn on one property.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// The property.
    pub property: PropertyId,
    /// The worker, from 0. Each drives one solver at a time.
    pub lane: usize,
    /// When the turn began, counted from the start of the run.
    pub start: Duration,
    /// How long it took.
    pub length: Duration,
}

/// The turns of one run.
pub struct Timeline {
    origin: Instant,
    seen: Mutex<(Vec<ThreadId>, Vec<Span>)>,
}

impl Timeline {
    /// One for a run that began at `origin`.
    pub fn since(origin: Instant) -> Self {
        Self { origin, seen: Mutex::default() }
    }

    /// Notes that this thread has worked on `property` from `started` until now.
    pub(crate) fn record(&self, property: PropertyId, started: Instant) {
        let (length, thread) = (started.elapsed(), thread::current().id());
        if length >= SHORTEST {
            let (lanes, spans) = &mut *self.seen.lock().unwrap_or_else(PoisonError::into_inner);
            if !lanes.contains(&thread) {
                lanes.push(thread);
            }
            let lane = lanes.iter().take_while(|known| **known != thread).count();
            spans.push(Span { property, lane, start: started - self.origin, length });
        }
    }

    /// The turns, in the order in which they ended.
    pub fn into_spans(self) -> Vec<Span> {
        self.seen.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }
}
