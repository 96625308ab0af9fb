//! Functions that a program lacks but a proof needs.
//!
//! Each is an ordinary definition. It passes the same gate as the author's, and travels with the
//! certificates that use it. Its code has a mark that changes no value, so that it is never the
//! same function as one of the author's, which the search and the records treat differently.

mod code;

use std::sync::{Mutex, MutexGuard, PoisonError};

use oath_kernel::lang::{Def, Env, Hash, Prim};
use oath_kernel::logic::{Expr, Fun, FunKind, Shape, Sort, lower_function};
use rustc_hash::FxHashMap;

use crate::terms::{BOUND, functions, items, parts};
use code::Reader;

/// What can be invented for a datatype. Its *items* are its fields of one other sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Invention {
    /// `(every p xs)`: whether each item satisfies `p`.
    Every(Sort),
    /// `(sum-of f xs)`: the sum of what `f` makes of each item.
    Sum(Sort),
    /// `(pairwise r xs)`: whether each item of a list stands in the relation to each later one.
    Pairwise(Sort),
    /// `(fold step state xs)`: the state, of this sort, once `step` has taken it through a list.
    Fold(Sort),
    /// `(append xs ys)` of two lists.
    Append,
    /// `(last-first xs)`: a list with its last item moved to the front.
    LastFirst,
    /// `(number n)`: the Int that a numeral stands for. A numeral's constructors hold nothing but
    /// another numeral: one such counts in unary, and several are digits.
    Number,
    /// `(length xs)`: how many cells a list has, or how many nodes a tree.
    Length,
    /// `(tally x xs)`: how often a list of single items holds `x`.
    Tally,
    /// `(odd-one otherwise xs ys among)`: the first item of `among` whose tallies in `xs` and `ys` differ.
    OddOne,
    /// `(repeated otherwise xs)`: the first item of such a list that occurs again.
    Repeated,
    /// `(has x xs)`: whether a list of single items holds `x`.
    Has,
    /// `(pick test otherwise xs)`: the first item of such a list that passes `test`.
    Pick,
    /// `(put-in-order x xs)`: a rising list of Ints with `x` in its place, unless it is there already.
    PutInOrder,
    /// `(first-gap xs ys)`: the smaller of the first Ints in which two lists differ.
    FirstGap,
}

impl Invention {
    /// The sort of the first argument of the function that it takes, if it takes one.
    pub fn item(self) -> Option<Sort> {
        match self {
            Self::Every(item) | Self::Sum(item) | Self::Pairwise(item) | Self::Fold(item) => {
                Some(item)
            }
            _ => None,
        }
    }

    /// The same for items of another sort.
    pub fn of_item(self, item: Option<Sort>) -> Self {
        match (self, item) {
            (Self::Every(_), Some(item)) => Self::Every(item),
            (Self::Sum(_), Some(item)) => Self::Sum(item),
            (Self::Pairwise(_), Some(item)) => Self::Pairwise(item),
            (Self::Fold(_), Some(state)) => Self::Fold(state),
            _ => self,
        }
    }
}

/// The definitions that one run has invented or read, beside the author's.
pub struct Inventions(Mutex<Known>);

struct Known {
    env: Env,
    by_code: FxHashMap<Hash, Hash>,
    made: FxHashMap<(Invention, Sort), Option<Fun>>,
}

impl Inventions {
    /// None yet. `env` has the datatypes.
    pub fn new(env: &Env) -> Self {
        let (by_code, made) = Default::default();
        Self(Mutex::new(Known { env: env.clone(), by_code, made }))
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The function for `sort`, if it has the shape for one.
    pub fn function(&self, invention: Invention, sort: Sort) -> Option<Fun> {
        if let Some(known) = self.known().made.get(&(invention, sort)) {
            return *known;
        }
        let fun =
            self.write(invention, sort, Reader::Kernel).and_then(|func| self.add(Def::Func(func)));
        self.known().made.insert((invention, sort), fun);
        fun
    }

    /// That each Int of `list` stands in the order `prim` to each later one.
    pub fn ordered(&self, prim: Prim, list: &Expr) -> Option<Expr> {
        let int = Some(Sort::int()).filter(|int| items(list.sort()) == [*int])?;
        let [low, high] = [BOUND, BOUND + 1].map(|index| Expr::var(index, int));
        let order = low.binary(prim, &high).abstracted(BOUND + 1, int).abstracted(BOUND, int);
        Some(self.function(Invention::Pairwise(int), list.sort())?.call(vec![order, list.clone()]))
    }

    /// That a number in the items of `list` never repeats, or never falls.
    pub fn orders(&self, list: &Expr) -> Vec<Expr> {
        let mut found = Vec::new();
        for item in items(list.sort()) {
            let Some(pairwise) = self.function(Invention::Pairwise(item), list.sort()) else {
                continue;
            };
            let [earlier, later] = [BOUND, BOUND + 1].map(|index| parts(&Expr::var(index, item)));
            for (a, b) in earlier.iter().zip(&later).filter(|(key, _)| key.sort() == Sort::int()) {
                for relation in
                    [b.equals(a).negated(), a.binary(Prim::Le, b), b.binary(Prim::Le, a)]
                {
                    let relation = relation.abstracted(BOUND + 1, item).abstracted(BOUND, item);
                    found.push(pairwise.call(vec![relation, list.clone()]));
                }
            }
        }
        found
    }

    /// What `fun` is, and of which datatype, if it is an invention.
    pub fn origin(&self, fun: Fun) -> Option<(Invention, Sort)> {
        self.definition(fun)?;
        let (first, sort) = (fun.params().first()?, *fun.params().last()?);
        let kinds = match *first.shape() {
            Shape::Arrow(item, _) => {
                let each = [Invention::Every, Invention::Sum, Invention::Pairwise, Invention::Fold];
                each.map(|it| it(item)).into_iter().chain([Invention::Pick]).collect()
            }
            _ if *first != sort => {
                use Invention::{Has, OddOne, PutInOrder, Repeated, Tally};
                vec![Tally, OddOne, Repeated, Has, PutInOrder]
            }
            _ => vec![
                Invention::Append,
                Invention::LastFirst,
                Invention::Number,
                Invention::Length,
                Invention::FirstGap,
            ],
        };
        kinds
            .into_iter()
            .find(|kind| self.function(*kind, sort) == Some(fun))
            .map(|kind| (kind, sort))
    }

    /// Whether `fun` picks a witness, which stands for any item, or says where one is.
    pub fn is_witness(&self, fun: Fun) -> bool {
        use Invention::{FirstGap, Has, OddOne, Pick, Repeated};
        matches!(self.origin(fun), Some((OddOne | Repeated | FirstGap | Pick | Has, _)))
    }

    /// Whether `formula` mentions such a function.
    pub fn has_witness(&self, formula: &Expr) -> bool {
        functions(formula).into_iter().any(|fun| self.is_witness(fun))
    }

    /// Admits a definition, if it passes the gate.
    pub fn add(&self, definition: Def) -> Option<Fun> {
        let mut known = self.known();
        let hash = known.env.add(definition).ok()?;
        let code = known.env.code_hash(&hash)?;
        known.by_code.insert(code, hash);
        lower_function(&known.env, hash, &[]).ok()
    }

    /// The definition of `fun`, if it is one of these.
    pub fn definition(&self, fun: Fun) -> Option<Def> {
        let (FunKind::Stored(code, _), known) = (fun.kind(), self.known()) else { return None };
        known.env.get(known.by_code.get(code)?).cloned()
    }

    /// The same without its mark, to be shown.
    pub fn plain_definition(&self, fun: Fun) -> Option<Def> {
        match self.origin(fun) {
            Some((invention, sort)) => self.write(invention, sort, Reader::Author).map(Def::Func),
            None => self.definition(fun),
        }
    }
}
