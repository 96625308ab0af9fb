//! Guesses lemmas for stuck clauses. Every guess has passed tests; none is proven.

mod bank;
mod generalise;
mod patterns;
mod relations;
mod synthesise;

use oath_kernel::logic::{Expr, Fun};
use oath_kernel::proof::Claim;
use rustc_hash::FxHashMap;

use crate::testing::Tester;

/// How many tests sift a guess, and how many more it must pass to be worth a proof.
pub const FEW_TESTS: usize = 400;
/// See [`FEW_TESTS`].
pub const MANY_TESTS: usize = 3_000;

/// Guesses lemmas about one set of functions.
pub struct Explorer {
    /// Runs the tests.
    pub tester: Tester,
    /// The functions that guesses may mention.
    signature: Vec<Fun>,
    banks: FxHashMap<Vec<Expr>, std::rc::Rc<bank::Bank>>,
    laws: FxHashMap<Expr, Vec<Claim>>,
}

impl Explorer {
    /// An explorer over these functions, whose tests use these literals among others.
    pub fn new(mut signature: Vec<Fun>, constants: Vec<Expr>) -> Self {
        // Of equal terms the first found is built upon, and that should be the plainest.
        signature.sort_by_key(|fun| fun.params().len());
        let (banks, laws) = Default::default();
        Self { tester: Tester::new(constants), signature, banks, laws }
    }

    /// Hands the tester to an explorer of the functions that `keep` accepts, and returns this one.
    pub fn narrow(&mut self, keep: impl Fn(Fun) -> bool) -> Self {
        let signature = self.signature.iter().copied().filter(|fun| keep(*fun)).collect();
        let mut narrow = Self::new(signature, Vec::new());
        std::mem::swap(&mut narrow.tester, &mut self.tester);
        std::mem::replace(self, narrow)
    }

    /// Undoes [`Self::narrow`].
    pub fn widen(&mut self, wide: Self) {
        self.tester = std::mem::replace(self, wide).tester;
    }

    /// Counts symbolic steps, each worth many of the evaluator's, towards the work done.
    pub fn charge(&mut self, steps: usize) {
        self.tester.machine.work += 30 * steps as u64;
    }
}

pub use patterns::patterns;
