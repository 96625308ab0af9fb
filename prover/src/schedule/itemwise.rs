//! Closes a case item by item: follows the witness of each failed test of a list back through the
//! functions that made the list, and tells the solver what each passed test says of it there.

use oath_kernel::logic::Expr;
use oath_kernel::proof::{Instance, Source};
use oath_lemmas::Oracle;
use oath_lemmas::contract::Contract;
use oath_lemmas::invent::Invention;
use oath_lemmas::terms::{callee, claim_at, is_tree, renumbered_like};

use super::Search;
use super::close::Attempt;

/// The most witnesses in the term for one item. Each can lead to another, without end.
const MOST_WITNESSES: usize = 4;

impl Search<'_, '_> {
    pub(super) fn items(&mut self, attempt: &mut Attempt) {
        let inventions = self.world.inventions;
        if self.members.is_none() {
            let before = self.work();
            self.members = Some(self.explorer.member_invariants(inventions));
            self.limit += self.work() - before;
        }
        self.offer_laws(attempt, self.members.clone().unwrap_or_default());
        self.admit_fronts(attempt);

        let (dialogue, calls) = (&attempt.dialogue, attempt.dialogue.open_calls());
        let is = |invention: Invention, term: &Expr| {
            callee(term).and_then(|fun| inventions.origin(fun)).is_some_and(|it| it.0 == invention)
        };
        let is_near = |item: &Expr| {
            item.subterms().iter().filter(|term| is(Invention::Pick, term)).count()
                <= MOST_WITNESSES
        };
        let held =
            calls.iter().filter(|it| is(Invention::Has, it) && dialogue.truth(it) == Some(true));
        let held: Vec<&[Expr]> = held.map(Expr::args).filter(|args| is_near(&args[0])).collect();
        let members = |list: &Expr| -> Vec<Expr> {
            let own = held.iter().filter(|args| dialogue.are_equal(&args[1], list));
            own.map(|args| args[0].clone()).collect()
        };
        let is_listing = |call: &&Expr| {
            matches!(call.args(), [tree] if is_tree(tree.sort())) && !members(call).is_empty()
        };
        let listings: Vec<&Expr> = calls.iter().filter(is_listing).collect();
        let (mut backward, mut forward) = (Vec::new(), Vec::new());
        for (call, fun) in calls.iter().filter_map(|call| Some((call, callee(call)?))) {
            let (laws, args) = (self.explorer.item_laws(fun, inventions), call.args());
            let subject = fun.call(Expr::vars(0, fun.params()));
            let at = |law: &Option<Expr>, item: Option<Expr>| {
                let (law, values) = (law.as_ref()?, [args, item.as_slice()].concat());
                let (claim, instance) = claim_at(law, &values);
                let subject = renumbered_like(&subject, law)?;
                Some(Contract { claim, subject, instance, weight: 0, is_exact: false })
            };
            let is_neutral =
                laws.is_neutral.as_ref().map(|it| dialogue.truth(&it.substitute(args)));
            if is_neutral == Some(Some(true)) {
                let each = members(&args[laws.list]).into_iter();
                backward.extend(each.filter_map(|item| at(&laws.of_each, Some(item))));
            } else {
                backward.extend(at(&laws.witness, None));
            }
            for listing in listings.iter().filter(|_| dialogue.truth(call) == Some(true)) {
                let is_own = args.iter().any(|arg| dialogue.are_equal(arg, &listing.args()[0]));
                let law = callee(listing)
                    .filter(|_| is_own)
                    .and_then(|it| self.explorer.listed_law(fun, it, inventions));
                backward
                    .extend(members(listing).into_iter().filter_map(|item| at(&law, Some(item))));
            }
            backward.extend(members(call).into_iter().filter_map(|it| at(&laws.source, Some(it))));
            let is_used =
                calls.iter().flat_map(Expr::args).any(|arg| dialogue.are_equal(arg, call));
            let lists = args.iter().filter(|arg| is_used && arg.sort() == args[laws.list].sort());
            forward.extend(lists.flat_map(members).filter_map(|item| at(&laws.image, Some(item))));
        }
        for mut found in [backward, forward] {
            found.retain(|law| self.is_news(attempt, law));
            if !found.is_empty() {
                return found.into_iter().for_each(|law| self.assume(attempt, law, 1, false));
            }
        }
    }

    /// Says that the front of a queue is one of its members, which the program never asks.
    fn admit_fronts(&self, attempt: &mut Attempt) {
        for args in attempt.dialogue.fronts() {
            let Some(has) = self.world.inventions.function(Invention::Has, args[1].sort()) else {
                continue;
            };
            let Some(body) = &has.definition().body else { continue };
            let formula = has.call(args.to_vec()).equals(&body.substitute(&args));
            let instance = Instance { source: Source::Equation(has), args: args.into() };
            attempt.dialogue.assume(instance, &formula, (0, false), None);
        }
    }
}
