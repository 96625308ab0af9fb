//! Laws that have one well-known shape, so that a test says whether a function obeys them.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Sort};
use oath_kernel::proof::Claim;

use super::{Explorer, FEW_TESTS};
use crate::terms::{changes, claim_of, implication, is_join, is_numeral, simplest};

impl Explorer {
    /// That `fun` is associative and has the least value for its unit, where it joins two values of
    /// one datatype so. Each law comes with the call whose recursion proves it.
    pub fn as_join(&mut self, fun: Fun) -> Vec<(Claim, Expr)> {
        let sort = fun.result();
        if !is_join(fun) || is_numeral(sort) {
            return Vec::new();
        }
        let join = |left: &Expr, right: &Expr| fun.call(vec![left.clone(), right.clone()]);
        let [a, b, c] = [0, 1, 2].map(|index| Expr::var(index, sort));
        let (pair, unit) = (join(&a, &b), join(&a, &simplest(sort)));
        let laws =
            [(join(&pair, &c).equals(&join(&a, &join(&b, &c))), pair), (unit.equals(&a), unit)];
        let laws = laws.into_iter().map(|(law, subject)| (claim_of(&law), subject));
        laws.filter(|(claim, _)| self.tester.passes(claim, FEW_TESTS / 4)).collect()
    }

    /// What `fun`, which counts down, makes of the sum of two counts, and the call whose recursion proves it, if tests
    /// find one. The sum is a variable of its own, so that it matches a count however that is written.
    pub fn over_sums(&mut self, fun: Fun) -> Option<(Claim, Expr)> {
        let (own, definition) = (Expr::vars(0, fun.params()), fun.definition());
        let falls = |at: &usize| {
            own[*at].sort() == Sort::int()
                && matches!(&definition.calls[..], [call] if call.args[*at] == own[*at].binary(Prim::Sub, &Expr::int(1)))
        };
        let at = (0..own.len()).find(falls).filter(|_| definition.descent.is_empty())?;
        let [second, sum] = [0, 1].map(|index| Expr::var(own.len() + index, Sort::int()));
        let with = |changes: &[(usize, &Expr)]| {
            let mut args = own.clone();
            changes.iter().for_each(|(at, arg)| args[*at] = (*arg).clone());
            fun.call(args)
        };
        let (first, later) = (with(&[]), with(&[(at, &second)]));
        let is_state = |other: &usize| {
            *other != at && changes(fun, *other) && own[*other].sort() == fun.result()
        };
        let joined = match (0..own.len()).find(is_state) {
            Some(state) => vec![with(&[(at, &second), (state, &first)])],
            None if fun.result() == Sort::int() => {
                [Prim::Mul, Prim::Add].map(|prim| first.binary(prim, &later)).into()
            }
            None => Vec::new(),
        };
        let natural = |count: &Expr| Expr::int(0).binary(Prim::Le, count);
        let premises =
            [natural(&own[at]), natural(&second), sum.equals(&own[at].binary(Prim::Add, &second))];
        let laws = joined
            .iter()
            .map(|joined| implication(&premises, &joined.equals(&with(&[(at, &sum)]))));
        let sorts = [fun.params(), &[Sort::int(); 2]].concat();
        let mut claims = laws.filter_map(|law| Claim::new(sorts.clone(), law));
        Some((claims.find(|claim| self.tester.passes(claim, FEW_TESTS))?, first))
    }
}
