//! Laws of a function that puts an item in its place in an ordered list.
//!
//! The order is read off the test by which the item passes another, so the program need have no word
//! for it.

use oath_kernel::logic::{Expr, Fun};

use super::{Explorer, FEW_TESTS, Law};
use crate::invent::{Invention, Inventions};
use crate::terms::{
    BOUND, changes, claim_of, implication, list_shape, prepended, renumbered_like, replaced,
    simplest,
};

/// A general call of such a function.
struct Insertion {
    call: Expr,
    item: Expr,
    list: Expr,
    /// That the variable [`BOUND`] would go past the variable after it.
    passes: Expr,
}

impl Insertion {
    fn of(fun: Fun) -> Option<Self> {
        let (own, definition) = (Expr::vars(0, fun.params()), fun.definition());
        let (&[at], [inner]) = (definition.descent.as_slice(), definition.calls.as_slice()) else {
            return None;
        };
        let list = Some(own[at].clone()).filter(|list| list.sort() == fun.result())?;
        let (_, cons, tail) = list_shape(list.sort())?;
        let &[_, _] = list.sort().ctors()[cons].as_slice() else { return None };
        let sort = list.sort().ctors()[cons][1 - tail];
        let item = (0..own.len()).rfind(|it| own[*it].sort() == sort && !changes(fun, *it))?;
        let mut values = own.clone();
        values[item] = Expr::var(BOUND, sort);
        values[at] = prepended(&Expr::var(BOUND + 1, sort), &simplest(list.sort()))?;
        let passes = Expr::all(inner.path.iter().cloned()).substitute(&values);
        let item = own[item].clone();
        passes.as_bool().is_none().then(|| Self { call: fun.call(own), item, list, passes })
    }

    fn passes(&self, item: &Expr, other: &Expr) -> Expr {
        let bound = [BOUND, BOUND + 1].map(|index| Expr::var(index, self.item.sort()));
        self.passes.replace(&mut |term| {
            bound.iter().position(|it| it == term).map(|at| [item, other][at].clone())
        })
    }

    /// That `earlier` may stand before `later`, whether an item goes before its equals or after.
    fn precedes(&self, earlier: &Expr, later: &Expr) -> Expr {
        self.passes(earlier, later).negated().or(&self.passes(later, earlier))
    }

    fn is_ordered(&self, list: &Expr, inventions: &Inventions) -> Option<Expr> {
        let sort = self.item.sort();
        let [a, b] = [BOUND, BOUND + 1].map(|index| Expr::var(index, sort));
        let order = self.precedes(&a, &b).abstracted(BOUND + 1, sort).abstracted(BOUND, sort);
        let pairwise = inventions.function(Invention::Pairwise(sort), list.sort())?;
        Some(pairwise.call(vec![order, list.clone()]))
    }

    fn put_into(&self, list: &Expr) -> Expr {
        replaced(&self.call, &self.list, list)
    }
}

impl Explorer {
    /// If `inner` is an insertion and `fun` a filter: that the two can change places on an ordered
    /// list, and that the insertion and the sorts made of it give such lists.
    pub fn over_insertions(
        &mut self,
        fun: Fun,
        inner: Fun,
        inventions: &Inventions,
    ) -> Option<Vec<Law>> {
        let insertion =
            Insertion::of(inner).filter(|it| fun != inner && it.list.sort() == fun.result())?;
        let Insertion { call, item, list, .. } = &insertion;
        let &[at] = fun.definition().descent.as_slice() else { return None };
        let mut args = Expr::vars(inner.params().len(), fun.params());
        let other = Expr::var(inner.params().len() + args.len(), item.sort());
        (args[at].sort() == list.sort()).then(|| args[at] = list.clone())?;
        let kept = fun.call(args);
        let alone = replaced(&kept, list, &prepended(item, &simplest(list.sort()))?);
        let is_dropped = self.simplified(&alone.equals(&simplest(list.sort())));
        let is_ordered = insertion.is_ordered(list, inventions)?;
        let swapped = is_dropped.ite(&kept, &insertion.put_into(&kept));
        let swap = is_ordered.implies(&replaced(&kept, list, call).equals(&swapped));
        self.tester.passes(&claim_of(&swap), FEW_TESTS).then_some(())?;

        // An item that stops before the first of the list stops before whichever is kept first.
        let follows = insertion.precedes(&other, &Expr::var(BOUND, item.sort()));
        let every = inventions.function(Invention::Every(item.sort()), list.sort())?;
        let all_follow = every.call(vec![follows.abstracted(BOUND, item.sort()), list.clone()]);
        let stops = implication(
            &[all_follow, insertion.passes(item, &other).negated()],
            &insertion.put_into(&kept).equals(&prepended(item, &kept)?),
        );
        let keeps_order = is_ordered.implies(&insertion.is_ordered(call, inventions)?);
        let mut laws = vec![(swap, call.clone()), (stops, kept), (keeps_order, call.clone())];
        for sort in self.signature.iter().filter(|it| it.definition().recursive && **it != inner) {
            // Its settings, such as the column to sort by, are those that it passes on.
            let own = Expr::vars(0, sort.params());
            let body = sort.definition().body.iter().flat_map(Expr::subterms);
            for used in body.filter(|term| term.op() == call.op() && sort.result() == list.sort()) {
                let general = Expr::var(own.len(), list.sort());
                let values = used.args().iter().zip(call.args());
                let values =
                    values.map(|(arg, it)| if it == list { &general } else { arg }.clone());
                let law = is_ordered.substitute(&values.collect::<Vec<_>>());
                let sorted = sort.call(own.clone());
                laws.push((replaced(&law, &general, &sorted), sorted));
            }
        }
        let laws = laws.iter().map(|(law, subject)| (claim_of(law), renumbered_like(subject, law)));
        Some(laws.filter(|(claim, _)| self.tester.passes(claim, FEW_TESTS)).collect())
    }
}
