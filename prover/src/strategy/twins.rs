//! Compares two runs of one loop from states that only look alike.
//!
//! A claim that other clients' events make no difference starts both runs from one state. After an
//! event that only one of them sees, they agree on no more than what that client can observe.

use oath_kernel::logic::Expr;
use oath_lemmas::terms::{callee, replaced, state_places, without_wrappers};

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
    let (twins, at) = calls.iter().enumerate().find_map(|(rank, call)| {
        calls[..rank].iter().find_map(|other| Some(([*other, *call], shared_state(call, other)?)))
    })?;
    let (own, sort) = (Expr::vars(0, goal.claim.variables()), twins[0].args()[at].sort());
    let [one, other] = [0, 1].map(|index| Expr::var(own.len() + index, sort));
    let general = formula.replace(&mut |term| {
        let state = [&one, &other][twins.iter().position(|twin| *twin == term)?];
        let mut args = term.args().to_vec();
        args[at] = state.clone();
        Some(term.with_args(args))
    });
    let views = context.explorer.views(&other, &own, callee(twins[0])?);
    let mut variants =
        views.iter().map(|view| replaced(view, &other, &one).equals(view).implies(&general));
    let found = variants.find(|it| context.explorer.tester.holds(it))?;
    Some(Step::from_general("twins", goal, &found, vec![twins[0].args()[at].clone(); 2]))
}

/// The position of a state from which both calls of one loop start, if it is given or written out.
fn shared_state(call: &Expr, other: &Expr) -> Option<usize> {
    let is_shared = |at: &usize| {
        let state = &call.args()[*at];
        *state == other.args()[*at] && !state.sort().ctors().is_empty() && callee(state).is_none()
    };
    (call.op() == other.op()).then(|| state_places(call).into_iter().find(is_shared))?
}
