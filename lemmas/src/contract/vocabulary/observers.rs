//! Ways to look at a value that the failing branch did not use: the program's own, and invented.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};

use super::super::bits::Bits;
use super::Study;
use crate::invent::Invention;
use crate::terms::{
    BOUND, claim_of, is_recursive, items, list_shape, parts, replaced, var_index, variables,
};
use crate::testing::Val;
use crate::tuning::TUNING;

impl Study<'_> {
    /// The program's predicates and measures of each of `objects`. Any further parameter takes a
    /// variable of the study.
    pub(super) fn observations(&self, objects: &[Expr], seen: &[Expr]) -> Vec<Expr> {
        let own: Vec<&Expr> = seen.iter().filter(|term| var_index(term).is_some()).collect();
        let mut found = Vec::new();
        for object in objects.iter().filter(|object| !object.sort().ctors().is_empty()) {
            for fun in &self.explorer.signature {
                let is_observer = [Sort::int(), Sort::bool()].contains(&fun.result());
                let Some(at) = fun.params().iter().position(|param| *param == object.sort()) else {
                    continue;
                };
                match fun.params() {
                    [_] if is_observer => found.push(fun.call(vec![object.clone()])),
                    params @ [_, _] if is_observer => {
                        let others = own
                            .iter()
                            .filter(|other| other.sort() == params[1 - at] && **other != object);
                        found.extend(others.take(3).map(|other| {
                            let mut args = vec![(*other).clone(); 2];
                            args[at] = object.clone();
                            fun.call(args)
                        }));
                    }
                    _ => {}
                }
            }
        }
        found
    }

    /// Facts about all the items of an argument that hold wherever the goal makes the call.
    pub(super) fn invented_facts(&mut self) {
        let subject = self.table.subject.clone();
        let mut inputs: Vec<Expr> = variables(&subject).iter().flat_map(parts).collect();
        if self.is_of_run() {
            inputs.extend(parts(&subject));
        }
        let is_bound = |number: &&super::Number| {
            !number.is_about && number.weight == 0 && number.in_model.is_some()
        };
        let bounds: Vec<Expr> = self
            .numbers
            .iter()
            .filter(is_bound)
            .take(4)
            .map(|number| number.term.clone())
            .collect();
        for container in inputs.into_iter().filter(|input| is_recursive(input.sort())) {
            for item in items(container.sort()) {
                for family in self.candidates(&container, item, &bounds) {
                    if let Some(fact) = family.into_iter().find(|fact| self.is_invariant(fact)) {
                        // What holds of any items at all says nothing of these.
                        let any =
                            replaced(&fact, &container, &Expr::var(BOUND - 1, container.sort()));
                        if !self.explorer.tester.passes(&claim_of(&any), TUNING.few_tests / 4) {
                            self.invented_fact(&fact, 16);
                        }
                    }
                }
            }
        }
    }

    pub(super) fn invented_fact(&mut self, fact: &Expr, weight: i32) {
        let column = self.column(fact);
        let holds = Bits::of(column.len(), |row| column[row] == Val::TRUE);
        // The program may have its own word for it.
        let is_named = |(atom, _, [yes, no]): &(Expr, i32, [Bits; 2])| {
            atom != fact && *yes == holds && !no.is_empty()
        };
        if !self.atoms.iter().any(is_named) {
            self.atom(fact, 8);
            self.literals.retain(|literal| literal.formula != fact.negated());
            self.propose_unasked(fact, weight);
        }
    }

    /// Families of facts about the items of `container`, each with its strongest first.
    fn candidates(&self, container: &Expr, item: Sort, bounds: &[Expr]) -> Vec<Vec<Expr>> {
        let invented = |invention| self.setting.inventions.function(invention, container.sort());
        let Some(every) = invented(Invention::Every(item)) else { return Vec::new() };
        let (x, y) = (Expr::var(BOUND, item), Expr::var(BOUND + 1, item));
        let of_each =
            |test: Expr| every.call(vec![test.abstracted(BOUND, item), container.clone()]);
        let mut views = parts(&x);
        views.extend(self.observations(&views.clone(), &[]));
        let mut families = Vec::new();
        for view in &views {
            if view.sort() == Sort::bool() {
                families.push(vec![of_each(view.clone()), of_each(view.negated())]);
            } else if view.sort() == Sort::int() {
                for bound in [&Expr::int(0)].into_iter().chain(bounds) {
                    for (low, high) in [(bound, view), (view, bound)] {
                        families.push(
                            [Prim::Lt, Prim::Le].map(|prim| of_each(low.binary(prim, high))).into(),
                        );
                    }
                }
            } else if (2..=4).contains(&view.sort().ctors().len()) {
                families.extend(
                    (0..view.sort().ctors().len())
                        .map(|ctor| vec![of_each(view.is(ctor).negated())]),
                );
            }
            let pairwise =
                list_shape(container.sort()).and_then(|_| invented(Invention::Pairwise(item)));
            if let Some(pairwise) =
                pairwise.filter(|_| !view.sort().holds_function() && view.sort() != Sort::bool())
            {
                let later = replaced(view, &x, &y);
                let mut relations = Vec::new();
                if view.sort() == Sort::int() {
                    relations.extend(
                        [Prim::Lt, Prim::Le].iter().flat_map(|prim| {
                            [view.binary(*prim, &later), later.binary(*prim, view)]
                        }),
                    );
                }
                // Items with parts are told apart by a key.
                relations
                    .extend(view.sort().ctors().is_empty().then(|| later.equals(view).negated()));
                let related = |relation: Expr| {
                    let relation = relation.abstracted(BOUND + 1, item).abstracted(BOUND, item);
                    pairwise.call(vec![relation, container.clone()])
                };
                families.push(relations.into_iter().map(related).collect());
            }
        }
        families
    }

    pub(super) fn is_invariant(&mut self, fact: &Expr) -> bool {
        let (table, machine) = (&mut *self.table, &mut self.explorer.tester.machine);
        *table.invariants.entry(fact.clone()).or_insert_with(|| {
            let program = machine.compile(fact);
            matches!(fact.op(), Op::Call(_))
                && table.traced.len() >= 20
                && table
                    .traced
                    .rows()
                    .all(|row| machine.run(&program, &table.rows[row]) == Val::TRUE)
        })
    }
}
