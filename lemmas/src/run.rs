//! Runs: calls that take a state through a list of events, one after another.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::Claim;

use crate::invent::{Invention, Inventions};
use crate::terms::{
    BOUND, callee, changes, claim_of, contains, functions, is_recursive, list_shape, prepended,
    var_index,
};
use crate::testing::Tester;
use crate::tuning::TUNING;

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

    /// The run of the state that `call` takes through its events while it makes something else of
    /// them, such as a list of replies or a count.
    pub fn behind(call: &Expr, inventions: &Inventions) -> Option<Self> {
        let (fun, args) = (callee(call).filter(|_| Self::of(call).is_none())?, call.args());
        let (&[events], calls) = (fun.definition().descent.as_slice(), &fun.definition().calls)
        else {
            return None;
        };
        let (list, (_, cons, tail)) = (args[events].sort(), list_shape(args[events].sort())?);
        let states: Vec<usize> =
            (0..args.len()).filter(|at| *at != events && changes(fun, *at)).collect();
        let (&[state], true) = (states.as_slice(), list.ctors()[cons].len() == 2) else {
            return None;
        };
        let sorts = [args[state].sort(), list.ctors()[cons][1 - tail], list];
        let [before, event, rest] = [0, 1, 2].map(|at| Expr::var(BOUND + at, sorts[at]));
        let mut values = args.to_vec();
        (values[state], values[events]) = (before.clone(), prepended(&event, &rest)?);
        let mut after = before;
        for inner in calls.iter().rev() {
            let is_plain = !inner.in_lambda && inner.args[events].substitute(&values) == rest;
            let path = Expr::all(inner.path.iter().cloned()).substitute(&values);
            after = is_plain.then(|| path.ite(&inner.args[state].substitute(&values), &after))?;
        }
        let fold = inventions
            .function(Invention::Fold(sorts[0]), list)
            .filter(|_| !contains(&after, &rest))?;
        let step = after.abstracted(BOUND + 1, sorts[1]).abstracted(BOUND, sorts[0]);
        Self::of(&fold.call(vec![step, args[state].clone(), args[events].clone()]))
    }

    /// Whether it starts from a state that is written out, built to a given size or from a roster, or
    /// reached from such, rather than from any.
    pub fn is_from_constant(&self) -> bool {
        let start = &self.call.args()[self.state];
        let is_written = |term: &&Expr| {
            let is_roster = |arg: &Expr| var_index(arg).is_some() && arg.sort() != term.sort();
            let is_setting =
                |arg: &Expr| arg.scope() == 0 || !is_recursive(arg.sort()) || is_roster(arg);
            let is_sized = term.args().iter().all(is_setting);
            callee(term).is_none_or(|fun| !fun.definition().recursive || is_sized)
        };
        let is_reached =
            start.op() == self.call.op() && Self::of(start).is_some_and(|it| it.is_from_constant());
        is_reached
            || (start.scope() == 0 || matches!(start.op(), Op::Ctor(..)))
                && start.subterms().iter().all(is_written)
    }

    /// That running two lists is running one after the other, unless it is a run that can stop early
    /// and has done so in the first.
    pub fn over_append(&self, append: Fun, tester: &mut Tester) -> Option<Claim> {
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
        let goes_on = whole.equals(&with(&[(self.state, with(&[])), (self.events, later)]));
        let law = Some(claim_of(&goes_on)).filter(|law| tester.passes(law, TUNING.few_tests));
        law.or_else(|| Some(claim_of(&goes_on.or(&whole.equals(&with(&[]))))))
    }
}

/// That what `call` makes of two lists in a row is the sum, conjunction, disjunction or
/// concatenation of what it makes of each, if tests say so. It comes with that operation. Where the
/// call has a state, it takes up the second list in the state that the first leaves.
pub fn homomorphism(
    call: &Expr,
    events: &Expr,
    append: Fun,
    tester: &mut Tester,
    inventions: &Inventions,
) -> Option<(Claim, Op)> {
    let fun = callee(call).filter(|fun| fun.definition().recursive && Run::of(call).is_none())?;
    let at = call.args().iter().position(|arg| arg == events)?;
    let (mut args, fresh) = (call.args().to_vec(), call.scope() as usize);
    let state = (0..args.len()).find(|own| *own != at && changes(fun, *own));
    state.inspect(|state| args[*state] = Expr::var(fresh + 1, args[*state].sort()));
    let (first, later) = (fun.call(args.clone()), Expr::var(fresh, events.sort()));
    args[at] = append.call(vec![events.clone(), later.clone()]);
    let whole = fun.call(args.clone());
    args[at] = later;
    let behind = Run::behind(&first, inventions).filter(|_| fun.definition().descent == [at]);
    if let Some((state, run)) = state.zip(behind) {
        args[state] = run.call;
    }
    let joins = match call.sort() {
        sort if sort == Sort::int() => vec![Op::Prim(Prim::Add)],
        sort if sort == Sort::bool() => vec![Op::Prim(Prim::And), Op::Prim(Prim::Or)],
        sort => vec![Op::Call(inventions.function(Invention::Append, sort)?)],
    };
    let law = |join: Op| {
        let joined = Expr::new(join.clone(), vec![first.clone(), fun.call(args.clone())]);
        (claim_of(&whole.equals(&joined)), join)
    };
    joins.into_iter().map(law).find(|(law, _)| tester.passes(law, TUNING.few_tests / 4))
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
