//! Shares lanes among threads, and keeps two threads from solving one goal.

use std::collections::HashSet;
use std::ops::{Deref, DerefMut};
use std::sync::{Condvar, Mutex, PoisonError};

use crate::cache::Key;
use crate::lane::Lane;
use crate::lock;

pub struct Pool {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    idle: Vec<Lane>,
    urgent_waiting: usize,
    closed: bool,
}

/// A lane on loan, which goes back when this is dropped.
pub struct Loan<'a> {
    pool: &'a Pool,
    lane: Lane,
}

impl Pool {
    pub fn new(lanes: usize) -> Self {
        let idle = (0..lanes).rev().map(Lane::new).collect();
        let state = Mutex::new(State { idle, urgent_waiting: 0, closed: false });
        Self { state, changed: Condvar::new() }
    }

    /// Waits for a lane, by preference one that is warm for `settings`. `None` once closed.
    pub fn borrow(&self, settings: &str, urgent: bool) -> Option<Loan<'_>> {
        let mut state = lock(&self.state);
        state.urgent_waiting += usize::from(urgent);
        let must_wait = |state: &mut State| {
            !state.closed && (state.idle.is_empty() || (!urgent && state.urgent_waiting > 0))
        };
        state = self.changed.wait_while(state, must_wait).unwrap_or_else(PoisonError::into_inner);
        if urgent {
            state.urgent_waiting -= 1;
            self.changed.notify_all();
        }
        if state.closed {
            return None;
        }
        let warm = state.idle.iter().rposition(|lane| lane.is_warm_for(settings));
        let position = warm.unwrap_or(state.idle.len() - 1);
        Some(Loan { pool: self, lane: state.idle.remove(position) })
    }

    /// Kills the idle solvers, and lends no more lanes.
    pub fn close(&self) {
        let mut state = lock(&self.state);
        state.closed = true;
        state.idle.iter_mut().for_each(Lane::retire_all);
        self.changed.notify_all();
    }
}

impl Deref for Loan<'_> {
    type Target = Lane;

    fn deref(&self) -> &Lane {
        &self.lane
    }
}

impl DerefMut for Loan<'_> {
    fn deref_mut(&mut self) -> &mut Lane {
        &mut self.lane
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut lane = std::mem::replace(&mut self.lane, Lane::new(0));
        let mut state = lock(&self.pool.state);
        if state.closed {
            lane.retire_all();
        }
        state.idle.push(lane);
        self.pool.changed.notify_all();
    }
}

/// The goals that are being solved now.
#[derive(Default)]
pub struct InFlight {
    keys: Mutex<HashSet<Key>>,
    landed: Condvar,
}

/// The sole right to solve one goal, until this is dropped.
pub struct Claim<'a> {
    flights: &'a InFlight,
    key: Key,
}

impl InFlight {
    /// Waits until no other thread holds `key`.
    pub fn claim(&self, key: Key) -> Claim<'_> {
        let keys = self.landed.wait_while(lock(&self.keys), |keys| keys.contains(&key));
        keys.unwrap_or_else(PoisonError::into_inner).insert(key);
        Claim { flights: self, key }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        lock(&self.flights.keys).remove(&self.key);
        self.flights.landed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replay_takes_a_lane_before_any_search() {
        let (pool, order) = (Pool::new(1), Mutex::new(vec![]));
        let take_turn = |urgent| {
            let _lane = pool.borrow("", urgent);
            lock(&order).push(urgent);
        };
        std::thread::scope(|scope| {
            let _busy = pool.borrow("", false);
            for urgent in [false, false, false, true] {
                scope.spawn(move || take_turn(urgent));
            }
            while lock(&pool.state).urgent_waiting == 0 {
                std::thread::yield_now();
            }
        });
        assert_eq!(*lock(&order), [true, false, false, false]);
    }
}
