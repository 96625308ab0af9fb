//! Laws that turn what a function makes of a list into facts about single items.
//!
//! A test of every item holds of each one that the list has, and fails only at some witness. Each
//! item of a list that a function makes comes from some item of its argument. What a function makes
//! of one item is read off its code, so these laws need no premise to be guessed.

use oath_kernel::logic::{Expr, Fun, Op, Sort};

use super::{Explorer, FEW_TESTS};
use crate::invent::{Invention, Inventions};
use crate::stuck::Rewriter;
use crate::terms::{
    BOUND, changes, claim_of, distinct, is_ctor, is_stored, parts, prepended, replaced, simplest,
};

/// The laws of one function, over its parameters and then one item.
#[derive(Clone, Default)]
pub struct ItemLaws {
    /// The position of the list that it goes through.
    pub list: usize,
    /// That no item of that list has made a difference to its result.
    pub is_neutral: Option<Expr>,
    /// Then the item makes none, if it is in the list.
    pub of_each: Option<Expr>,
    /// Otherwise some item does.
    pub witness: Option<Expr>,
    /// Where the item comes from, if it is in the result.
    pub source: Option<Expr>,
    /// What it becomes in the result, if it is in an argument.
    pub image: Option<Expr>,
}

/// A list sort, with the invented words for its items.
struct Words {
    list: Sort,
    item: Sort,
    has: Fun,
    pick: Fun,
}

impl Words {
    fn of(list: Sort, inventions: &Inventions) -> Option<Self> {
        let has = inventions.function(Invention::Has, list)?;
        Some(Self {
            list,
            item: has.params()[0],
            has,
            pick: inventions.function(Invention::Pick, list)?,
        })
    }

    fn has(&self, item: &Expr, list: &Expr) -> Expr {
        self.has.call(vec![item.clone(), list.clone()])
    }

    fn any_item(&self) -> Expr {
        Expr::var(BOUND, self.item)
    }

    /// The list of just [`Self::any_item`].
    fn single(&self) -> Option<Expr> {
        prepended(&self.any_item(), &simplest(self.list))
    }

    /// That some item of `list` passes `test`, and such an item.
    fn some(&self, test: &Expr, list: &Expr) -> (Expr, Expr) {
        let args = vec![test.abstracted(BOUND, self.item), simplest(self.item), list.clone()];
        let found = self.pick.call(args);
        (self.has(&found, list).and(&replaced(test, &self.any_item(), &found)), found)
    }
}

impl Explorer {
    /// The laws of `fun` that tests bear out.
    pub fn item_laws(&mut self, fun: Fun, inventions: &Inventions) -> ItemLaws {
        if !self.item_laws.contains_key(&fun) {
            let laws = self.find_item_laws(fun, inventions).unwrap_or_default();
            self.item_laws.insert(fun, laws);
        }
        self.item_laws[&fun].clone()
    }

    fn find_item_laws(&mut self, fun: Fun, inventions: &Inventions) -> Option<ItemLaws> {
        let &[list] = fun.definition().descent.as_slice() else { return None };
        let is_wanted =
            is_stored(fun) && !inventions.is_witness(fun) && fun.result() != Sort::int();
        let words = Words::of(fun.params()[list], inventions).filter(|_| is_wanted)?;
        let (own, mut laws) =
            (Expr::vars(0, fun.params()), ItemLaws { list, ..Default::default() });
        let (call, items) = (fun.call(own.clone()), &own[list]);
        let [on_none, on_one] =
            [simplest(words.list), words.single()?].map(|it| replaced(&call, items, &it));
        let (neutral, item) = (self.simplified(&on_none), Expr::var(own.len(), words.item));
        let is_neutral = |result: &Expr| match neutral.as_bool() {
            Some(true) => result.clone(),
            Some(false) => result.negated(),
            None => result.equals(&neutral),
        };
        let test = self.simplified(&is_neutral(&on_one));
        if neutral.scope() == 0 && test.as_bool().is_none() {
            let (whole, (exists, found)) = (is_neutral(&call), words.some(&test.negated(), items));
            let each = words.has(&item, items).implies(&replaced(&test, &words.any_item(), &item));
            let first = replaced(&self.simplified(&on_one), &words.any_item(), &found);
            let found = [exists.and(&call.equals(&first)), exists];
            laws.of_each = self.first_law([whole.implies(&each)]);
            let found = found.iter().skip(usize::from(call.sort() == Sort::bool()));
            laws.witness = self.first_law(found.map(|it| whole.negated().implies(it)));
            laws.is_neutral = Some(whole);
        }
        if let Some(made) = Words::of(fun.result(), inventions) {
            let result = Expr::var(own.len(), made.item);
            let mut ways = vec![on_one.clone()];
            // A position that is counted off may be before the item, at it or after it.
            for count in
                (0..own.len()).filter(|at| own[*at].sort() == Sort::int() && changes(fun, *at))
            {
                let at = |way: &Expr| [-1, 0, 1].map(|n| replaced(way, &own[count], &Expr::int(n)));
                ways = ways.iter().flat_map(at).take(9).collect();
            }
            let ways = distinct(ways.iter().map(|way| self.simplified(&made.has(&result, way))));
            let from = ways.iter().fold(Expr::bool(false), |any, way| any.or(way));
            let (is_made, is_given) =
                (made.has(&result, &call), self.simplified(&made.has(&result, &neutral)));
            let mut sources = vec![is_made.implies(&is_given.or(&words.some(&from, items).0))];
            let mut images = Vec::new();
            if made.item == words.item {
                let is_kept =
                    words.has(&result, items).and(&replaced(&from, &words.any_item(), &result));
                sources.insert(0, is_made.implies(&is_given.or(&is_kept)));
                // An update may stop at the first item that it changes.
                let is_either = words.has(&result, items).or(&words.some(&from, items).0);
                sources.push(is_made.implies(&is_given.or(&is_either)));
                images.push(is_given.or(&is_kept).implies(&is_made));
            }
            let single = replaced(&self.simplified(&on_one), &words.any_item(), &item);
            let image = single.args().iter().find(|it| is_ctor(&single) && it.sort() == made.item);
            images.splice(
                0..0,
                image.map(|it| words.has(&item, items).implies(&made.has(it, &call))),
            );
            (laws.source, laws.image) = (self.first_law(sources), self.first_law(images));
        }
        Some(laws)
    }

    /// What the tree test `fun` says of each item that `listing` finds in the tree, over its
    /// parameters and then that item.
    pub fn listed_law(&mut self, fun: Fun, listing: Fun, inventions: &Inventions) -> Option<Expr> {
        if !self.listed_laws.contains_key(&(fun, listing)) {
            let law = self.find_listed_law(fun, listing, inventions);
            self.listed_laws.insert((fun, listing), law);
        }
        self.listed_laws[&(fun, listing)].clone()
    }

    fn find_listed_law(&mut self, fun: Fun, listing: Fun, inventions: &Inventions) -> Option<Expr> {
        let (&[at], &[sort]) = (fun.definition().descent.as_slice(), listing.params()) else {
            return None;
        };
        let words = Words::of(listing.result(), inventions).filter(|_| fun.params()[at] == sort)?;
        let own = Expr::vars(0, fun.params());
        let (call, item) = (fun.call(own.clone()), Expr::var(own.len(), words.item));
        let mut tests = Vec::new();
        for (ctor, fields) in sort.ctors().iter().enumerate() {
            // A node with nothing below it lists as one item, whose parts are among its fields.
            let field = |(at, field): (usize, &Sort)| match *field == sort {
                true => simplest(sort),
                false => Expr::var(own.len() + 1 + at, *field),
            };
            let node =
                Expr::new(Op::Ctor(sort, ctor), fields.iter().enumerate().map(field).collect());
            let listed = self.simplified(&listing.call(vec![node.clone()]));
            let Some(held) = listed.args().iter().find(|it| it.sort() == words.item) else {
                continue;
            };
            let names: Vec<(Expr, Expr)> = parts(held).into_iter().zip(parts(&item)).collect();
            let test = self.simplified(&replaced(&call, &own[at], &node));
            tests.push(
                test.replace(&mut |term| Some(names.iter().find(|it| it.0 == *term)?.1.clone())),
            );
        }
        tests.retain(|test| test.as_bool().is_none() && test.scope() as usize <= own.len() + 1);
        let is_listed = words.has(&item, &listing.call(vec![own[at].clone()]));
        self.first_law(tests.iter().map(|test| call.implies(&is_listed.implies(test))))
    }

    pub(super) fn simplified(&mut self, term: &Expr) -> Expr {
        let mut rewriter = Rewriter::new(&[], &[]);
        let simple = rewriter.simplify(term);
        self.charge(rewriter.steps);
        simple
    }

    pub(super) fn first_law(&mut self, laws: impl IntoIterator<Item = Expr>) -> Option<Expr> {
        laws.into_iter().find(|law| self.tester.passes(&claim_of(law), FEW_TESTS))
    }
}
