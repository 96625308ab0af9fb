//! Laws that say which parts of its state a run keeps, and which it ignores
//! as far as one part of its result goes.

use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::Claim;

use super::{Explorer, FEW_TESTS};
use crate::run::Run;
use crate::terms::{
    callee, claim_of, distinct, implication, parts, renumbered_like, replaced, unfolded,
};

impl Explorer {
    /// That a run of `fun` keeps each field of its state that no event changes, with that run.
    pub fn fixtures(&mut self, fun: Fun) -> Vec<(Claim, Expr)> {
        let Some(run) = Run::of(&fun.call(Expr::vars(0, fun.params()))) else { return Vec::new() };
        let fields = parts(&run.call).into_iter().zip(parts(&run.call.args()[run.state])).skip(1);
        let law = |(after, before): (Expr, Expr)| {
            let law = Some(after.equals(&before)).filter(|_| is_leaf(&after))?;
            let claim = Some(claim_of(&law)).filter(|it| self.tester.passes(it, FEW_TESTS))?;
            Some((claim, renumbered_like(&run.call, &law)?))
        };
        fields.filter_map(law).collect()
    }

    /// For each field that the goal reads off a run of `fun`: that two runs give it the same value
    /// if they start alike in the fields that bear on it. Each law comes with its first run.
    pub fn frames(&mut self, fun: Fun) -> Vec<(Claim, Expr)> {
        let own = Expr::vars(0, fun.params());
        let Some(run) = Run::of(&fun.call(own.clone())) else { return Vec::new() };
        let (state, other) = (&own[run.state], Expr::var(own.len(), fun.result()));
        let goal = unfolded(&self.statements[0], &|fun| !fun.definition().recursive);
        let reads = goal.subterms().into_iter().filter_map(|term| {
            let call = whole(term).filter(|call| callee(call) == Some(fun))?;
            is_leaf(term).then(|| replaced(term, call, &run.call))
        });
        let fields: Vec<Expr> = parts(state).into_iter().filter(is_leaf).collect();
        let mut laws = Vec::new();
        for read in distinct(reads) {
            let mut bearing = fields.clone();
            bearing.retain(|field| {
                let changed = with(field, Expr::var(own.len(), field.sort()));
                let is_same = read.equals(&replaced(&read, state, &changed));
                !self.tester.passes(&claim_of(&is_same), FEW_TESTS / 2)
            });
            let agrees = |term: &Expr| term.equals(&replaced(term, state, &other));
            let law = implication(&bearing.iter().map(agrees).collect::<Vec<_>>(), &agrees(&read));
            let subject = renumbered_like(&run.call, &law).filter(|_| bearing.len() < fields.len());
            laws.extend(subject.map(|subject| (claim_of(&law), subject)));
        }
        laws
    }
}

/// The value that `term` is a field of, or a field of a field.
fn whole(term: &Expr) -> Option<&Expr> {
    let (Op::Sel(..), [outer]) = (term.op(), term.args()) else { return None };
    whole(outer).or(Some(outer))
}

fn is_leaf(term: &Expr) -> bool {
    parts(term).len() == 1
}

/// The value that `field` is part of, with `value` in its place.
fn with(field: &Expr, value: Expr) -> Expr {
    let (&Op::Sel(ctor, at), [outer]) = (field.op(), field.args()) else { return value };
    let mut fields = outer.fields(ctor);
    fields[at] = value;
    with(outer, Expr::new(Op::Ctor(outer.sort(), ctor), fields))
}
