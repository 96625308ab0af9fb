//! Laws that say which of the program's own functions mean the same as an invented one.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op};

use super::{Explorer, FEW_TESTS, Law};
use crate::invent::{Invention, Inventions};
use crate::terms::{claim_of, renumbered_like, variables};

impl Explorer {
    /// Those that tests bear out for `fun`, if it is an invention.
    pub fn synonyms(&mut self, fun: Fun, inventions: &Inventions) -> Vec<Law> {
        let call = fun.call(Expr::vars(0, fun.params()));
        let meanings = match inventions.origin(fun) {
            Some((Invention::Tally, _)) => vec![Expr::int(0).binary(Prim::Lt, &call), call],
            Some((Invention::PutInOrder, _)) => vec![call],
            Some((Invention::Pairwise(_), _)) => {
                let orders = [Prim::Lt, Prim::Le].into_iter();
                orders.filter_map(|prim| inventions.ordered(prim, &call.args()[1])).collect()
            }
            _ => return Vec::new(),
        };
        let mut laws = Vec::new();
        for meaning in meanings {
            let given = variables(&meaning);
            let orders = [given.iter().rev().cloned().collect(), given];
            let own = |other: &Fun| {
                orders.iter().find_map(|args| Expr::checked(Op::Call(*other), args.clone()))
            };
            let others = self.signature.iter().filter(|other| inventions.origin(**other).is_none());
            for word in others.filter_map(own).filter(|word| word.sort() == meaning.sort()) {
                let law = meaning.equals(&word);
                laws.push((claim_of(&law), renumbered_like(&word, &law)));
            }
        }
        laws.retain(|(claim, _)| self.tester.passes(claim, FEW_TESTS));
        laws
    }
}
