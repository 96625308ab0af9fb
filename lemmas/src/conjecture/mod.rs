//! Guesses lemmas for stuck clauses. Every guess has passed tests; none is proven.

pub(crate) mod bank;
mod generalise;
mod patterns;
mod relations;
mod synthesise;

use std::rc::Rc;

use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::Claim;
use rustc_hash::FxHashMap;

pub use patterns::patterns;

use crate::contract::Samples;
use crate::terms::{distinct, functions, is_stored, reachable};
use crate::testing::Tester;
use crate::tuning::TUNING;

const FEW_TESTS: usize = TUNING.few_tests;

/// Guesses lemmas about the functions around one goal.
pub struct Explorer {
    /// Runs the tests.
    pub tester: Tester,
    /// The functions that guesses may mention.
    pub(crate) signature: Vec<Fun>,
    pub(crate) samples: Samples,
    banks: FxHashMap<Vec<Expr>, Rc<bank::Bank>>,
    laws: FxHashMap<Expr, Vec<Claim>>,
}

impl Explorer {
    /// An explorer for `goal`. Its guesses may also mention `others`.
    pub fn new(goal: &Claim, others: impl IntoIterator<Item = Fun>) -> Self {
        let own = reachable(functions(goal.body()), TUNING.horizon);
        let mut signature = distinct(own.into_iter().chain(others));
        signature.retain(|fun| is_stored(*fun) && !fun.params().is_empty() && !is_wrapper(*fun));
        signature.truncate(TUNING.signature);
        // Of equal terms the first found is built upon, and that should be the plainest.
        signature.sort_by_key(|fun| fun.params().len());
        let (banks, laws) = Default::default();
        Self {
            tester: Tester::new(goal.body()),
            signature,
            samples: Samples::of(goal),
            banks,
            laws,
        }
    }

    /// Keeps its guesses from mentioning `fun`, of which nothing can be proven yet.
    pub fn avoid(&mut self, fun: Fun) {
        self.signature.retain(|other| !reachable([*other], TUNING.horizon).contains(&fun));
    }

    /// Counts symbolic steps, each worth many of the evaluator's, towards the work done.
    pub fn charge(&mut self, steps: usize) {
        self.tester.machine.work += 30 * steps as u64;
    }
}

/// Whether `fun` only puts other functions together, so that it adds no new terms.
fn is_wrapper(fun: Fun) -> bool {
    let definition = fun.definition();
    let only_joins = |body: &Expr| {
        body.subterms().iter().all(|term| *term.op() != Op::Ite)
            && functions(body).iter().any(|inner| inner.definition().recursive)
            && body.size() < 6
    };
    !definition.recursive && definition.body.as_ref().is_some_and(only_joins)
}
