//! What each turn of a run cost and waited for, from which a larger farm can be simulated.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

/// A definition's position in the run, and a round.
pub type TurnId = (usize, usize);

/// One definition's turn.
#[derive(Clone, Debug)]
pub struct LoggedTurn {
    /// Which it is.
    pub id: TurnId,
    /// The turns that had to end before it could begin.
    pub after: Vec<TurnId>,
    /// When it was handed out.
    pub start: Instant,
}

/// The turns of one run, in the order in which they began. With one job, each ends as the next begins.
#[derive(Default)]
pub struct TurnLog(Mutex<Vec<LoggedTurn>>);

impl TurnLog {
    pub(super) fn begin(&self, id: TurnId, after: Vec<TurnId>) {
        let turn = LoggedTurn { id, after, start: Instant::now() };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(turn);
    }

    /// The turns.
    pub fn into_turns(self) -> Vec<LoggedTurn> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
