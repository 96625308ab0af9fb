//! Runs: calls that take a state through a list of events, one after another.

use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::Claim;

use crate::terms::{callee, changes, claim_of, contains, functions, list_shape};

/// A call that takes a state through a list of events.
pub struct Run {
    /// The call.
    pub call: Expr,
    /// The position of the state among its arguments.
    pub state: usize,
    /// That of the events.
    pub events: usize,
}

impl Run {
    /// The run that `call` is, if it is one.
    pub fn of(call: &Expr) -> Option<Self> {
        let (fun, args) = (callee(call)?, call.args());
        let &[events] = fun.definition().descent.as_slice() else { return None };
        let mut states = (0..args.len()).filter(|at| *at != events && changes(fun, *at));
        let state = states
            .next()
            .filter(|at| args[*at].sort() == fun.result() && states.next().is_none())?;
        let is_apart =
            (0..args.len()).all(|at| at == events || !contains(&args[at], &args[events]));
        (list_shape(args[events].sort()).is_some() && is_apart && is_tail_recursive(fun))
            .then(|| Self { call: call.clone(), state, events })
    }

    /// Whether it starts from a state that is written out, rather than from any.
    pub fn is_from_constant(&self) -> bool {
        let start = &self.call.args()[self.state];
        (start.scope() == 0 || matches!(start.op(), Op::Ctor(..)))
            && functions(start).iter().all(|fun| !fun.definition().recursive)
    }

    /// That running two lists is running one after the other.
    pub fn over_append(&self, append: Fun) -> Option<Claim> {
        let fun = callee(&self.call)?;
        let own = Expr::vars(0, fun.params());
        let later = Expr::var(own.len(), own[self.events].sort());
        let with = |changes: &[(usize, Expr)]| {
            let mut args = own.clone();
            changes.iter().for_each(|(at, arg)| args[*at] = arg.clone());
            fun.call(args)
        };
        let whole =
            with(&[(self.events, append.call(vec![own[self.events].clone(), later.clone()]))]);
        Some(claim_of(&whole.equals(&with(&[(self.state, with(&[])), (self.events, later)]))))
    }
}

fn is_tail_recursive(fun: Fun) -> bool {
    fn is_tail(body: &Expr, fun: Fun) -> bool {
        let is_free = |part: &Expr| !functions(part).contains(&fun);
        match (body.op(), body.args()) {
            (Op::Ite, [test, yes, no]) => is_free(test) && is_tail(yes, fun) && is_tail(no, fun),
            (_, args) => args.iter().all(is_free),
        }
    }
    fun.definition().body.as_ref().is_some_and(|body| body.size() < 5_000 && is_tail(body, fun))
}
