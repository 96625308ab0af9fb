//! Untrusted proof and counterexample search. Internal to oath, with no stable interface.
//!
//! pub fn prove(request: Request, farm: &Farm, on_event: &mut dyn FnMut(Event)) -> Vec<Outcome>
//!     blocks; returns the targets' outcomes, sorted; stops early once farm.is_cancelled().
//!
//! pub enum Termination { NonRecursive, Structural, Measure, Unknown }
//! #[derive(Default)] pub struct Labeller;   // memoises; keep one for a whole `put`
//! impl Labeller {
//!     pub fn label<'f>(&mut self, env: &Env, function: Hash, farm: &mut dyn FnMut() -> Option<&'f Farm>) -> Termination
//!     // `farm` is called only when a ranking function needs Z3
//! }

mod outcome;
mod request;

pub use outcome::*;
pub use request::*;
