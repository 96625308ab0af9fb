//! What a farm asks of workers on other machines, and the parts from which one is built.

use std::fmt::{Debug, Display};

pub use crate::cache::digest;
pub use crate::lane::{Context, Lane, NoSolver};
pub use crate::process::Cancel;
pub use crate::record::{decode, encode};
pub use crate::reply::{Outcome, excerpt};
pub use crate::script::{assertion_names, canary, settings_for};
use crate::{Error, Query};

/// Where workers are found. Its text stands for them in cache keys, and holds no secret.
pub trait Address: Debug + Display + Send + Sync {
    /// Reaches the workers whose Z3 has `version`. With `reads_shared`, earlier answers count too.
    fn connect(&self, version: &str, reads_shared: bool) -> Result<Box<dyn Connection>, Error>;
}

/// A run's line to its workers.
pub trait Connection: Send + Sync {
    /// How many goals keep the present workers busy.
    fn capacity(&self) -> usize;

    /// Whether fewer goals than that are under way.
    fn has_room(&self) -> bool;

    /// Says why there is no capacity.
    fn absence(&self) -> Error;

    /// Waits for a worker to check `query`, and to read the values of `terms` in any model.
    fn solve(
        &self,
        query: &Query,
        seed: u32,
        terms: &[String],
        cancel: &Cancel,
    ) -> Result<Delivery, Setback>;
}

/// What the workers made of a goal.
pub struct Delivery {
    /// The answer.
    pub outcome: Outcome,
    /// Whether they had the answer already.
    pub shared: bool,
}

/// Why the workers gave no outcome.
pub enum Setback {
    /// They cannot take this goal.
    Refused(String),
    /// They, or the server, are out of reach.
    Lost(Error),
    /// The farm was cancelled.
    Cancelled,
}
