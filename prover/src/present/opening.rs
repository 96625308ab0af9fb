//! Unfolds just the calls that a case of an induction is about, and leaves the rest folded.

use oath_kernel::logic::{Expr, Fun};
use oath_lemmas::run::Run;
use oath_lemmas::terms::{
    callee, contains, functions, inlined, is_ctor, is_stored, reachable, unfolded, var_index,
};
use oath_lemmas::tuning::TUNING;
use rustc_hash::FxHashMap;

/// The most calls that are looked into, so that a deep chain of wrappers stays cheap.
const MOST_CALLS: usize = 200;

/// Takes the formulas of one case a single step through the recursion.
pub struct Opener {
    /// The values that the case gives the variables that it splits, and their constructed parts.
    shapes: Vec<Expr>,
    /// The call whose recursion the induction follows, with transparent calls unfolded.
    subject: Option<Expr>,
    /// The functions without recursion that stood in the way.
    wrappers: Vec<Fun>,
    opened: FxHashMap<Expr, Expr>,
}

impl Opener {
    pub fn new(instance: &[Expr], subject: Option<&Expr>) -> Self {
        let split = instance.iter().filter(|value| var_index(value).is_none());
        let parts = split.clone().flat_map(Expr::subterms).filter(|part| is_ctor(part));
        Self {
            shapes: split.chain(parts).cloned().collect(),
            subject: subject.cloned(),
            wrappers: Vec::new(),
            opened: FxHashMap::default(),
        }
    }

    /// `formula` after one step of each recursion on the case's values.
    pub fn open(&mut self, formula: &Expr) -> Expr {
        formula.replace(&mut |term| {
            let fun = callee(term).filter(|fun| is_stored(*fun))?;
            if let Some(known) = self.opened.get(term) {
                return Some(known.clone());
            } else if self.shapes.contains(term) || self.opened.len() >= MOST_CALLS {
                return Some(term.clone());
            }
            self.opened.insert(term.clone(), term.clone());
            let call = fun.call(term.args().iter().map(|arg| self.open(arg)).collect());
            let opened = self.step(fun, &call).unwrap_or(call);
            self.opened.insert(term.clone(), opened.clone());
            Some(opened)
        })
    }

    /// `formula` without the wrappers that [`Self::open`] has looked through.
    pub fn unwrapped(&self, formula: &Expr) -> Expr {
        unfolded(formula, &|fun| self.wrappers.contains(&fun))
    }

    fn step(&mut self, fun: Fun, call: &Expr) -> Option<Expr> {
        let (definition, args) = (fun.definition(), call.args());
        let body = || Some(definition.body.as_ref()?.substitute(args));
        if !definition.recursive {
            let reaches = |subject: &Expr| {
                let inner = reachable([fun], TUNING.horizon);
                self.shapes.is_empty() && functions(subject).iter().all(|it| inner.contains(it))
            };
            let has_shape = self.shapes.iter().any(|shape| contains(call, shape));
            let body = (has_shape || self.subject.iter().any(reaches)).then(body)??;
            let opened = Some(self.open(&body)).filter(|opened| *opened != body)?;
            self.wrappers.push(fun);
            return Some(opened);
        }
        let is_shape = |at: &usize| self.shapes.contains(&args[*at]);
        if definition.descent.iter().any(|at| is_shape(at) && is_ctor(&args[*at])) {
            Some(self.open(&body()?))
        } else if let Some(run) = Run::of(call).filter(|run| is_shape(&run.events)) {
            last_step(fun, &run)
        } else {
            (self.subject.as_ref() == Some(&inlined(call))).then(body)?
        }
    }
}

/// A run over some events and a last one, as one step from the state that the earlier ones reach.
fn last_step(fun: Fun, run: &Run) -> Option<Expr> {
    let mut args = run.call.args().to_vec();
    let [earlier, last] = run.call.args()[run.events].args() else { return None };
    args[run.events] = earlier.clone();
    (args[run.state], args[run.events]) = (fun.call(args.clone()), last.clone());
    let body = fun.definition().body.as_ref()?;
    Some(body.substitute(&args).replace(&mut |call| {
        let is_done = callee(call)? == fun && is_ctor(&call.args()[run.events]);
        is_done.then(|| body.substitute(call.args()))
    }))
}
