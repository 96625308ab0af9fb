//! Laws that have one well-known shape, so that a test says whether a function obeys them.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Sort};
use oath_kernel::proof::Claim;

use super::lengths::item_count;
use super::{Explorer, FEW_TESTS, Law};
use crate::run::Run;
use crate::terms::{
    callee, changes, claim_of, counts_down, implication, is_join, is_numeral, is_one_less,
    is_one_more, renumbered_like, simplest,
};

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

    /// That `fun`, which makes one value from another like it, never makes the same of two, with the
    /// call whose recursion proves that.
    pub fn one_to_one(&mut self, fun: Fun) -> Option<(Claim, Expr)> {
        (fun.params() == [fun.result()] && fun.definition().recursive).then_some(())?;
        let [a, b] = [0, 1].map(|index| Expr::var(index, fun.result()));
        let [of_a, of_b] = [&a, &b].map(|it| fun.call(vec![it.clone()]));
        // Tests seldom meet two equal results, so they try whether it undoes itself.
        let undoes =
            self.tester.passes(&claim_of(&fun.call(vec![of_a.clone()]).equals(&a)), FEW_TESTS / 4);
        undoes.then(|| (claim_of(&of_a.equals(&of_b).implies(&a.equals(&b))), of_a))
    }

    /// What `fun` makes of two lists in a row, and the call whose recursion proves it, if `fun` is a
    /// run or counts along its list.
    pub fn over_joins(&mut self, fun: Fun, join: Fun) -> Option<(Claim, Option<Expr>)> {
        is_join(join).then_some(())?;
        let Some(run) = Run::of(&fun.call(Expr::vars(0, fun.params()))) else {
            if let Some(law) = self.partial_over(fun, join) {
                return Some((law, None));
            }
            let law = self.index_over(fun, join).or_else(|| self.position_over(fun, join));
            return law.map(|(law, subject)| (law, Some(subject)));
        };
        let law = (fun.params()[run.events] == join.result())
            .then(|| run.over_append(join, &mut self.tester))??;
        self.tester.passes(&law, FEW_TESTS / 4).then_some((law, None))
    }

    /// A run that can fail goes on in the second list from the state that the first gives, if any.
    fn partial_over(&mut self, fun: Fun, join: Fun) -> Option<Claim> {
        let (own, results) = (Expr::vars(0, fun.params()), fun.result().ctors());
        let &[list] = fun.definition().descent.as_slice() else { return None };
        let state = (0..own.len()).find(|at| *at != list && changes(fun, *at))?;
        let success = results.iter().position(|fields| *fields == [own[state].sort()])?;
        (results.len() > 1 && own[list].sort() == join.result()).then_some(())?;
        let (back, mut args) = (Expr::var(own.len(), join.result()), own.clone());
        args[list] = join.call(vec![own[list].clone(), back.clone()]);
        let (first, whole) = (fun.call(own), fun.call(args.clone()));
        (args[list], args[state]) = (back, first.fields(success).pop()?);
        let law = claim_of(&whole.equals(&first.is(success).ite(&fun.call(args), &first)));
        self.tester.passes(&law, FEW_TESTS).then_some(law)
    }

    /// A function that numbers the items goes on in the second list from where it left the first.
    fn position_over(&mut self, fun: Fun, join: Fun) -> Option<(Claim, Expr)> {
        let (own, definition) = (Expr::vars(0, fun.params()), fun.definition());
        let &[list] = definition.descent.as_slice() else { return None };
        let is_position =
            |at: &usize| definition.calls.iter().any(|it| is_one_more(&it.args[*at], *at));
        let position =
            (0..own.len()).find(is_position).filter(|_| join.result() == own[list].sort())?;
        let (back, mut args) = (Expr::var(own.len(), join.result()), own.clone());
        args[list] = join.call(vec![own[list].clone(), back.clone()]);
        let (first, whole) = (fun.call(own.clone()), fun.call(args.clone()));
        (args[list], args[position]) =
            (back, own[position].binary(Prim::Add, &self.length(&own[list])?));
        let later = fun.call(args);
        let both = match fun.result() {
            sort if sort == Sort::bool() => first.and(&later),
            sort if sort == Sort::int() => first.binary(Prim::Add, &later),
            sort => (sort == join.result()).then(|| join.call(vec![first.clone(), later]))?,
        };
        let law = Claim::new([fun.params(), &[join.result()]].concat(), whole.equals(&both))?;
        self.tester.passes(&law, FEW_TESTS).then_some((law, first))
    }

    /// A loop that only adds to the end of its list leaves each earlier position as `fun` finds it.
    pub fn over_growth(&mut self, fun: Fun, looping: Fun) -> Option<Law> {
        let (own, sort) = (Expr::vars(0, looping.params()), looping.result());
        let calls = Some(&looping.definition().calls).filter(|calls| !calls.is_empty())?;
        let grows = |at: &usize| {
            let adds = |arg: &Expr| callee(arg).is_some() && arg.args().first() == Some(&own[*at]);
            own[*at].sort() == sort && calls.iter().all(|call| adds(&call.args[*at]))
        };
        let (front, (list, index)) = (&own[(0..own.len()).find(grows)?], counted_list(fun)?);
        let mut args =
            Some(Expr::vars(own.len(), fun.params())).filter(|it| it[list].sort() == sort)?;
        let (position, length) = (args[index].clone(), self.length(front)?);
        let subject = looping.call(own.clone());
        let [after, before] = [&subject, front].map(|items| {
            args[list] = items.clone();
            fun.call(args.clone())
        });
        let laws = [Prim::Le, Prim::Lt]
            .map(|prim| position.binary(prim, &length).implies(&after.equals(&before)));
        let law = self.first_law(laws)?;
        Some((claim_of(&law), renumbered_like(&subject, &law)))
    }

    fn index_over(&mut self, fun: Fun, join: Fun) -> Option<(Claim, Expr)> {
        let (own, (list, index)) = (Expr::vars(0, fun.params()), counted_list(fun)?);
        (join.result() == own[list].sort()).then_some(())?;
        let (front, back) = (&own[list], Expr::var(own.len(), join.result()));
        let joined = |left: &Expr, right: &Expr| join.call(vec![left.clone(), right.clone()]);
        let length = self.length(front).unwrap_or_else(|| item_count(front));
        let at = |position: Expr, items: &Expr| {
            let mut args = own.clone();
            (args[index], args[list]) = (position, items.clone());
            fun.call(args)
        };
        let whole = at(own[index].clone(), &joined(front, &back));
        let (first, later) =
            (fun.call(own.clone()), at(own[index].binary(Prim::Sub, &length), &back));
        let is_in_front = own[index].binary(Prim::Lt, &length);
        // On either side of the seam, the other list is dropped or is kept as it is.
        let (mut nears, mut fars) = (vec![first.clone()], vec![later.clone()]);
        if fun.result() == join.result() {
            nears.push(joined(&first, &back));
            fars.push(joined(front, &later));
        }
        let ways = nears.iter().flat_map(|near| fars.iter().map(|far| is_in_front.ite(near, far)));
        let ways: Vec<Expr> = ways.collect();
        let guards = [Expr::bool(true), Expr::int(0).binary(Prim::Le, &own[index])];
        let laws = guards
            .iter()
            .flat_map(|guard| ways.iter().map(|way| guard.implies(&whole.equals(way))));
        // A machine that counts off the instructions of a jump only ever passes the front by.
        let laws = laws.chain([is_in_front.negated().implies(&whole.equals(&later))]);
        let mut claims =
            laws.filter_map(|law| Claim::new([fun.params(), &[back.sort()]].concat(), law));
        Some((claims.find(|claim| self.tester.passes(claim, FEW_TESTS))?, first))
    }

    /// What `fun`, which counts down, makes of the sum of two counts, and the call whose recursion proves it, if tests
    /// find one. The sum is a variable of its own, so that it matches a count however that is written.
    pub fn over_sums(&mut self, fun: Fun) -> Option<(Claim, Expr)> {
        let (own, definition) = (Expr::vars(0, fun.params()), fun.definition());
        let is_loop = definition.descent.is_empty() && definition.calls.len() == 1;
        let at = (0..own.len()).find(|at| is_loop && counts_down(fun, *at))?;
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

/// The positions of the list that `fun` goes along, and of the index that it counts off as it does.
fn counted_list(fun: Fun) -> Option<(usize, usize)> {
    let definition = fun.definition();
    let &[list] = definition.descent.as_slice() else { return None };
    let is_index = |at: &usize| definition.calls.iter().any(|it| is_one_less(&it.args[*at], *at));
    Some((list, (0..fun.params().len()).find(is_index)?))
}
