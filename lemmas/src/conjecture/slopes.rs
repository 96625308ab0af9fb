//! Laws that compare two calls which differ in one number: that the result rises or falls with
//! it, and how steeply at most.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Sort};

use super::{Explorer, Law};
use crate::terms::{
    callee, claim_of, conjuncts, contains, distinct, horn, implication, is_stored, renumbered_like,
    replaced, unfolded, var_index, variables, without_safety,
};
use crate::testing::small_int;

const MOST_SLOPES: usize = 4;

impl Explorer {
    /// The laws for the parameter `at` of `fun`.
    pub fn slopes(&mut self, fun: Fun, at: usize) -> Vec<Law> {
        let own = Expr::vars(0, fun.params());
        if !is_stored(fun) || [fun.result(), own[at].sort()] != [Sort::int(); 2] {
            return Vec::new();
        }
        let (from, to) = (&own[at], Expr::var(own.len(), Sort::int()));
        let before = fun.call(own.clone());
        let after = replaced(&before, from, &to);
        let mut premises = self.premises_of(fun);
        premises.retain(|premise| !contains(premise, from));
        let (order, is_natural) = (from.binary(Prim::Le, &to), Expr::int(0).binary(Prim::Le, from));
        premises.push(is_natural.clone());
        let constants = self.tester.constants.iter().map(small_int).filter(|factor| *factor > 1);
        let mut factors: Vec<i64> = constants.chain([1]).collect();
        factors.sort_unstable();
        let mut law = |condition: &Expr, conclusion: Expr| {
            let formula = self.under_fewest(&premises, &condition.implies(&conclusion))?;
            Some((claim_of(&formula), renumbered_like(&before, &formula)))
        };
        let mut ways = [(&before, &after), (&after, &before)].into_iter();
        let Some((low, high, ordered)) = ways
            .find_map(|(low, high)| Some((low, high, law(&order, low.binary(Prim::Le, high))?)))
        else {
            return Vec::new();
        };
        let (rise, run) = (high.binary(Prim::Sub, low), to.binary(Prim::Sub, from));
        let bounded = factors.into_iter().take(MOST_SLOPES).find_map(|factor| {
            let times = |term: &Expr| Expr::int(factor).binary(Prim::Mul, term);
            let slope = law(&order, rise.binary(Prim::Le, &times(&run)))?;
            // Where one call has stopped and the other goes on, its proof needs the rise from zero.
            Some([Some(slope), law(&is_natural, before.binary(Prim::Le, &times(from)))])
        });
        [ordered].into_iter().chain(bounded.into_iter().flatten().flatten()).collect()
    }

    /// What the goal assumes of the arguments of its first call of `fun`, over the parameters.
    pub(super) fn premises_of(&self, fun: Fun) -> Vec<Expr> {
        let goal = without_safety(&self.statements[0]);
        let goal = unfolded(&goal, &|fun| !fun.definition().recursive);
        let call = goal.subterms().into_iter().find(|term| callee(term) == Some(fun));
        let (args, first) = (call.map_or(&[][..], Expr::args), goal.scope() as usize);
        let over_parameters = |premise: Expr| {
            let moved = premise.replace(&mut |term| {
                let at = args.iter().position(|arg| arg == term && arg.scope() > 0)?;
                Some(Expr::var(first + at, term.sort()))
            });
            let is_own = variables(&moved).iter().all(|it| it.scope() as usize > first);
            let back = |term: &Expr| {
                let at = var_index(term)?;
                Some(Expr::var(at - first, term.sort()))
            };
            is_own.then(|| moved.replace(&mut { back }))
        };
        distinct(horn(&goal).0.iter().flat_map(conjuncts).filter_map(over_parameters))
    }

    /// `conclusion` under as few of the first `premises` as tests allow.
    pub(super) fn under_fewest(&mut self, premises: &[Expr], conclusion: &Expr) -> Option<Expr> {
        let mut firsts =
            (0..=premises.len()).map(|count| implication(&premises[..count], conclusion));
        firsts.find(|formula| self.tester.holds(formula))
    }
}
