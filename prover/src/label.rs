//! The termination label that `put` shows. It informs; proofs establish totality for themselves.

use oath_kernel::lang::{Env, Hash, Term, Ty};
use oath_kernel::logic::lower_function;
use oath_kernel::proof::Claim;
use oath_scheduler::Farm;
use rustc_hash::FxHashMap;

use crate::search::{LEVELS, Search};
use crate::solver::Solver;

/// Why a function is known to terminate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// It does not call itself, and its callees terminate.
    NonRecursive,
    /// Its calls are on smaller parts of its arguments.
    Structural,
    /// Its calls lower an integer measure, as the solver checked.
    Measure,
    /// It is not.
    Unknown,
}

/// Labels functions, each once.
#[derive(Default)]
pub struct Labeller {
    labels: FxHashMap<Hash, Termination>,
}

impl Labeller {
    /// The label of `function`. `farm` is called only if a measure has to be checked.
    pub fn label<'f>(
        &mut self,
        env: &Env,
        function: Hash,
        farm: &mut dyn FnMut() -> Option<&'f Farm>,
    ) -> Termination {
        if let Some(known) = self.labels.get(&function) {
            return *known;
        }
        let label = self.work_out(env, function, farm).unwrap_or(Termination::Unknown);
        self.labels.insert(function, label);
        label
    }

    fn work_out<'f>(
        &mut self,
        env: &Env,
        function: Hash,
        farm: &mut dyn FnMut() -> Option<&'f Farm>,
    ) -> Option<Termination> {
        let func = env.func(&function)?;
        let mut recursive = false;
        for term in func.body.subterms() {
            match term {
                Term::Ref(callee, _) if self.label(env, *callee, farm) == Termination::Unknown => {
                    return None;
                }
                Term::SelfRef(_) => recursive = true,
                _ => {}
            }
        }
        // Recursion is the same at every type, so one instance stands for all.
        let fun = match lower_function(env, function, &vec![Ty::Int; func.type_params as usize]) {
            Ok(fun) => fun,
            Err(why) => {
                return (!recursive && !why.construct.contains("recurs"))
                    .then_some(Termination::NonRecursive);
            }
        };
        if fun.definition().guard.as_bool() == Some(true) {
            return Some(if recursive {
                Termination::Structural
            } else {
                Termination::NonRecursive
            });
        }
        let mut search = Search::new(
            &Claim::total(fun),
            Vec::new(),
            &LEVELS[0],
            Solver::new(farm()?, None, false),
        );
        search.descent(fun, 0).map(|_| Termination::Measure)
    }
}
