//! Words for the length of a list or the size of a tree, which not every program has.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Sort};

use super::{Explorer, FEW_TESTS};
use crate::invent::{Invention, Inventions};
use crate::terms::{
    changes, claim_of, distinct, functions, is_one_less, is_one_more, is_recursive, is_stored,
    reachable, variables,
};
use crate::tuning::TUNING;

impl Explorer {
    /// The number of items in `list`, if the program has a word for that, or has been given one.
    pub(crate) fn length(&mut self, list: &Expr) -> Option<Expr> {
        self.measure(&item_count(&Expr::var(0, list.sort())))
            .map(|fun| fun.call(vec![list.clone()]))
    }

    /// The number of cells or nodes in `value`, in the program's word or else in an invented one.
    pub(crate) fn any_length(&mut self, value: &Expr, inventions: &Inventions) -> Option<Expr> {
        let invented = inventions.function(Invention::Length, value.sort())?;
        let own = self.measure(&invented.call(vec![Expr::var(0, value.sort())]));
        Some(own.unwrap_or(invented).call(vec![value.clone()]))
    }

    /// Gives guesses a word for the length of whatever the goal's functions count their way through.
    pub fn invent_lengths(&mut self, inventions: &Inventions) {
        let counts = |fun: &Fun| {
            let steps = |(at, arg): (usize, &Expr)| is_one_less(arg, at) || is_one_more(arg, at);
            fun.definition().calls.iter().any(|call| call.args.iter().enumerate().any(steps))
        };
        let counted = |fun: Fun| {
            let changed = (0..fun.params().len()).filter(move |at| changes(fun, *at));
            changed.map(move |at| fun.params()[at]).filter(|sort| is_recursive(*sort))
        };
        let reached = reachable(functions(&self.statements[0]), TUNING.horizon);
        for sort in distinct(reached.into_iter().filter(counts).flat_map(counted)) {
            let length = self.any_length(&Expr::var(0, sort), inventions);
            self.lengths.extend(length.iter().flat_map(functions));
            if let Some(length) =
                length.filter(|it| functions(it).iter().all(|fun| !self.signature.contains(fun)))
            {
                self.signature.extend(functions(&length));
                self.learn_words(&Expr::int(0).binary(Prim::Le, &length));
            }
        }
    }

    /// The function of a known statement that gives `count`, a number about variable 0.
    fn measure(&mut self, count: &Expr) -> Option<Fun> {
        let own: Vec<Expr> = variables(count);
        let fits = |fun: &Fun| {
            fun.result() == Sort::int()
                && fun.params().iter().copied().eq(own.iter().map(Expr::sort))
        };
        let known = reachable(self.statements.iter().flat_map(functions), 2 * TUNING.horizon);
        let mut measures = known.into_iter().filter(|fun| is_stored(*fun)).filter(fits);
        measures.find(|fun| {
            self.tester.passes(&claim_of(&fun.call(own.clone()).equals(count)), FEW_TESTS / 4)
        })
    }
}

/// The number of items in `list`, by the built-in size.
pub(super) fn item_count(list: &Expr) -> Expr {
    Fun::size(list.sort(), false).call(vec![list.clone()]).binary(Prim::Sub, &Expr::int(1))
}
