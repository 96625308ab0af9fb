//! Compares two runs of one loop from states that only look alike.
//!
//! A claim that other clients' events make no difference starts both runs from one state. After an
//! event that only one of them sees, they agree on no more than what that client can observe.

use oath_kernel::logic::Expr;
use oath_lemmas::terms::{callee, changes, replaced, var_index, without_wrappers};

use super::{Context, Statement, Step, Strategy};

pub struct Twins;

impl Strategy for Twins {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        (context.is_dear && goal.is_safe())
            .then(|| apart(goal, context))
            .flatten()
            .into_iter()
            .collect()
    }
}

fn apart(goal: &Statement, context: &mut Context) -> Option<Step> {
    let formula = without_wrappers(&goal.plain);
    let calls = formula.subterms();
    let (call, at) = calls.iter().enumerate().find_map(|(rank, call)| {
        calls[..rank].iter().find_map(|other| shared_state(call, other)).map(|at| (*call, at))
    })?;
    let (own, mut args) = (Expr::vars(0, goal.claim.variables()), call.args().to_vec());
    let (state, twin) = (args[at].clone(), Expr::var(own.len(), args[at].sort()));
    args[at] = twin.clone();
    let general = replaced(&formula, call, &call.with_args(args));
    let views = context.explorer.views(&twin, &own, callee(call)?);
    let mut variants =
        views.iter().map(|view| replaced(view, &twin, &state).equals(view).implies(&general));
    let found = variants.find(|it| context.explorer.tester.holds(it))?;
    Some(Step::from_general("twins", goal, &found, vec![state]))
}

/// The position of a state from which both calls of one loop start, on different inputs.
fn shared_state(call: &Expr, other: &Expr) -> Option<usize> {
    let fun = callee(call).filter(|_| call.op() == other.op())?;
    let is_shared = |at: &usize| {
        let state = &call.args()[*at];
        changes(fun, *at)
            && !fun.definition().descent.contains(at)
            && *state == other.args()[*at]
            && !state.sort().ctors().is_empty()
            && (var_index(state).is_some() || state.scope() == 0)
    };
    (0..call.args().len()).find(is_shared)
}
