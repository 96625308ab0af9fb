//! The termination label. It covers a function's own recursion, all that it calls or passes on, and
//! the datatypes that it handles. Proofs do not read it: they establish totality for themselves.

use oath_kernel::lang::{Env, Func, Hash, Term, Ty};
use oath_kernel::logic::lower_function;
use oath_lemmas::invent::Inventions;
use oath_lemmas::tuning::TUNING;
use oath_scheduler::Farm;
use rustc_hash::FxHashMap;

use crate::certificate::table::World;
use crate::knots::Knots;
use crate::run::Prover;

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
    knots: Knots,
}

impl Labeller {
    /// The label of `function`. `farm` is called only if a measure has to be checked.
    pub fn label<'f>(
        &mut self,
        env: &Env,
        function: Hash,
        farm: &mut dyn FnMut() -> Option<&'f Farm>,
    ) -> Termination {
        self.label_with(env, function, farm, &mut |_| false)
    }

    /// Like [`Self::label`]. Where all else is in order and the quick search finds no measure,
    /// `descends` says whether a proof run gave [`crate::Event::Terminates`] for that function.
    pub fn label_with<'f>(
        &mut self,
        env: &Env,
        function: Hash,
        farm: &mut dyn FnMut() -> Option<&'f Farm>,
        descends: &mut dyn FnMut(Hash) -> bool,
    ) -> Termination {
        if let Some(known) = self.labels.get(&function) {
            return *known;
        }
        let label = self.work_out(env, function, farm, descends).unwrap_or(Termination::Unknown);
        self.labels.insert(function, label);
        label
    }

    fn work_out<'f>(
        &mut self,
        env: &Env,
        function: Hash,
        farm: &mut dyn FnMut() -> Option<&'f Farm>,
        descends: &mut dyn FnMut(Hash) -> bool,
    ) -> Option<Termination> {
        let func = env.func(&function).filter(|func| !self.handles_knot(env, func))?;
        let mut recursive = false;
        for term in func.body.subterms() {
            match term {
                Term::Ref(callee, _)
                    if self.label_with(env, *callee, farm, descends) == Termination::Unknown =>
                {
                    return None;
                }
                Term::SelfRef(_) => recursive = true,
                _ => {}
            }
        }
        if !recursive {
            return Some(Termination::NonRecursive);
        }
        // No type has more values than Int to tell apart, so this instance stands for all.
        let fun = lower_function(env, function, &vec![Ty::Int; func.type_params as usize]).ok()?;
        if fun.definition().guard.as_bool() == Some(true) {
            return Some(Termination::Structural);
        }
        let world = World { env, inventions: &Inventions::new(env) };
        let prover = Prover::new(world, farm()?, None);
        (prover.descends(fun, &[], TUNING.cheap_work) || descends(function))
            .then_some(Termination::Measure)
    }

    fn handles_knot(&mut self, env: &Env, func: &Func) -> bool {
        self.knots.in_type(env, &func.ty)
            || func.body.subterms().any(|term| match term {
                Term::Ctor(data, ..) | Term::Match(data, ..) if self.knots.is_knot(env, *data) => {
                    true
                }
                _ => term.annotations().iter().any(|ty| self.knots.in_type(env, ty)),
            })
    }
}
