//! Guesses lemmas for stuck clauses. Every guess has passed tests; none is proven.

mod algebra;
pub(crate) mod bank;
mod frames;
mod fusion;
mod generalise;
mod insertion;
mod itemwise;
mod lengths;
mod patterns;
mod relations;
mod slopes;
mod stages;
mod synonyms;
mod synthesise;

use std::cell::OnceCell;
use std::rc::Rc;

use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::Claim;
use rustc_hash::FxHashMap;

pub use itemwise::ItemLaws;
pub use patterns::patterns;
pub use stages::Staged;

use crate::contract::{Looped, Probes, Samples};
use crate::roles::Roles;
use crate::terms::{contains, distinct, functions, is_stored, parts, reachable};
use crate::testing::Tester;
use crate::tuning::TUNING;

const FEW_TESTS: usize = TUNING.few_tests;

/// A guess, and the call whose recursion proves it.
pub type Law = (Claim, Option<Expr>);

/// Guesses lemmas about the functions around one goal.
pub struct Explorer {
    /// Runs the tests.
    pub tester: Tester,
    /// The functions that guesses may mention.
    pub(crate) signature: Vec<Fun>,
    /// The lengths of what the goal counts its way through. Laws may bring them in.
    pub lengths: Vec<Fun>,
    pub(crate) samples: Samples,
    /// The goal, and other statements about its functions.
    pub(crate) statements: Vec<Expr>,
    avoided: Option<Fun>,
    probes: OnceCell<Probes>,
    roles: OnceCell<Roles>,
    banks: FxHashMap<Vec<Expr>, Rc<bank::Bank>>,
    laws: FxHashMap<Expr, Vec<Claim>>,
    fusions: Option<Vec<Law>>,
    item_laws: FxHashMap<Fun, ItemLaws>,
    listed_laws: FxHashMap<(Fun, Fun), Option<Expr>>,
    pub(crate) loops: FxHashMap<Expr, Option<Looped>>,
    stages: FxHashMap<Expr, Option<Staged>>,
}

impl Explorer {
    /// An explorer for `goal`. Its guesses may also mention the functions of `lemmas`.
    pub fn new<'a>(goal: &'a Claim, lemmas: impl Iterator<Item = &'a Claim>) -> Self {
        let statements: Vec<Expr> =
            [goal].into_iter().chain(lemmas).map(|it| it.body().clone()).collect();
        let others = statements.iter().flat_map(functions);
        let own = reachable(functions(goal.body()), TUNING.horizon);
        let mut signature = distinct(own.into_iter().chain(others));
        signature.retain(|fun| is_stored(*fun) && !fun.params().is_empty() && !is_wrapper(*fun));
        signature.truncate(TUNING.signature);
        // Of equal terms the first found is built upon, and that should be the plainest.
        signature.sort_by_key(|fun| fun.params().len());
        let (avoided, probes, roles, banks, laws, fusions, item_laws, listed_laws, loops, stages) =
            Default::default();
        Self {
            tester: Tester::new(goal.body()),
            signature,
            lengths: Vec::new(),
            samples: Samples::of(goal),
            statements,
            avoided,
            probes,
            roles,
            banks,
            laws,
            fusions,
            item_laws,
            listed_laws,
            loops,
            stages,
        }
    }

    /// Lets summaries use the words of `statements`, and tests their operations.
    pub fn consider(&mut self, statements: &[Claim]) {
        self.statements.extend(statements.iter().map(|claim| claim.body().clone()));
        self.tester.build_with(statements.iter().flat_map(|claim| functions(claim.body())));
    }

    /// What the program observes of `state` with the help of `others`, and without that of `subject`.
    pub fn views(&self, state: &Expr, others: &[Expr], subject: Fun) -> Vec<Expr> {
        let others = others.iter().filter(|other| other.sort() != state.sort());
        let fillers: Vec<_> =
            parts(state).into_iter().chain(others.cloned()).map(|it| (it, 0)).collect();
        let views = self.probes().own(&fillers, subject).into_iter().map(|(view, _)| view);
        parts(state).into_iter().skip(1).chain(views.filter(|view| contains(view, state))).collect()
    }

    /// Lets later summaries use the words of `formula`.
    pub(crate) fn learn_words(&mut self, formula: &Expr) {
        self.statements.insert(1, formula.clone());
        (self.probes, self.roles) = Default::default();
    }

    pub(crate) fn roles(&self) -> &Roles {
        self.roles.get_or_init(|| Roles::of(&self.statements))
    }

    pub(crate) fn probes(&self) -> &Probes {
        self.probes.get_or_init(|| Probes::of(&self.statements, self.avoided))
    }

    /// Keeps its guesses from mentioning `fun`, of which nothing can be proven yet.
    pub fn avoid(&mut self, fun: Fun) {
        let is_apart = |roots: Vec<Fun>| !reachable(roots, TUNING.horizon).contains(&fun);
        self.signature.retain(|other| is_apart(vec![*other]));
        self.avoided = Some(fun);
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
