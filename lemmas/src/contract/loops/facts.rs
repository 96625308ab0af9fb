//! What might be said of a loop's state, and how its claim might read from any state.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Shape, Sort};

use super::super::summary::Filler;
use super::holds_on;
use super::walk::{Loop, descent, frozen};
use crate::conjecture::Explorer;
use crate::invent::{Invention, Inventions};
use crate::stuck::Rewriter;
use crate::terms::{
    callee, conjuncts, contains, distinct, is_recursive, list_shape, parts, replaced, simplest,
    state_places, var_index, variables,
};
use crate::testing::{Machine, Val};

const MOST_NUMBERS: usize = 12;
const MOST_SUMMED: usize = 8;
const MOST_CLAIMS: usize = 24;
const MOST_PLACES: usize = 8;
const LARGEST_FACT: u32 = 80;

impl Explorer {
    /// The loop's variables, and what the program and the claim's own lambdas make of them.
    pub(super) fn loop_terms(&mut self, it: &Loop, inventions: &Inventions) -> Vec<Filler> {
        let own = variables(&Expr::all(it.conditions.iter().chain([&it.conclusion]).cloned()));
        let weighed = |part: Expr| (part.clone(), i32::from(var_index(&part).is_none()));
        let mut fillers: Vec<Filler> = own.iter().flat_map(parts).map(weighed).collect();
        fillers.sort_by_key(|(part, _)| !it.is_state(part));
        let mut found = callee(&it.call).map_or(Vec::new(), |fun| self.probes().own(&fillers, fun));
        for (list, _) in fillers.iter().filter(|(part, _)| list_shape(part.sort()).is_some()) {
            found.extend(self.any_length(list, inventions).map(|it| (it, 2)));
        }
        for lambda in
            it.conclusion.subterms().into_iter().filter(|it| matches!(it.op(), Op::Lambda(_)))
        {
            let Shape::Arrow(from, _) = *lambda.sort().shape() else { continue };
            for (filler, _) in fillers.iter().filter(|(filler, _)| filler.sort() == from) {
                let applied = Expr::new(Op::Apply, vec![lambda.clone(), filler.clone()]);
                let calls = applied.subterms().into_iter().filter(|part| callee(part).is_some());
                found.extend(calls.chain([&applied]).map(|part| (part.clone(), 2)));
            }
        }
        // What a lookup finds.
        let is_optional =
            |(term, _): &&Filler| term.sort().ctors().len() == 2 && !is_recursive(term.sort());
        let fields = found.iter().filter(is_optional).flat_map(|(term, weight)| {
            (0..2).flat_map(|ctor| term.fields(ctor)).map(move |field| (field, weight + 1))
        });
        let mut all = [fillers, fields.collect(), found].concat();
        all.retain(|(term, _)| term.scope() > 0 && !term.sort().holds_function());
        all.sort_by_key(|(_, weight)| *weight);
        distinct(all)
    }

    /// The candidates for the invariant, each with how far-fetched it is.
    pub(super) fn loop_facts(
        &mut self,
        it: &Loop,
        claim: &Expr,
        terms: &[Filler],
        inventions: &Inventions,
    ) -> Vec<Filler> {
        let mut found = comparisons(terms, &self.tester.constants);
        let fillers: Vec<Filler> =
            terms.iter().filter(|(_, weight)| *weight <= 1).cloned().collect();
        let casting = self.roles().casting([claim]);
        let is_apt = |test: &Expr| self.roles().admits(test, &casting);
        for (term, weight) in terms {
            let kinds = (0..term.sort().ctors().len()).filter(|_| term.sort().ctors().len() > 1);
            let tests = kinds
                .map(|ctor| term.is(ctor))
                .chain((term.sort() == Sort::bool()).then(|| term.clone()));
            found.extend(tests.flat_map(|test| [(test.negated(), weight + 3), (test, weight + 2)]));
            if *weight <= 1 && is_recursive(term.sort()) {
                let each = self.probes().of_each(term, &fillers, inventions, &is_apt);
                found.extend(each.into_iter().map(|(fact, weight)| (fact, weight + 8)));
                found.extend(inventions.orders(term).into_iter().map(|fact| (fact, 12)));
            }
        }
        found.retain(|(fact, _)| it.is_state(fact));
        found.extend(it.conditions.iter().map(|condition| (condition.clone(), 0)));
        // What the claim says where the loop ends, it may have to say at every step.
        let input = descent(&it.call).first().copied();
        let mut rewriter = Rewriter::new(&[], &[]);
        let at_end =
            input.map(|input| rewriter.simplify(&replaced(claim, input, &simplest(input.sort()))));
        self.charge(rewriter.steps);
        let at_end = at_end.iter().flat_map(conjuncts).filter(|fact| fact.size() < LARGEST_FACT);
        found.extend(at_end.map(|fact| (fact, 9)));
        // A loop that closes in on its result has what the claim says of that result at either end.
        let results = claim
            .subterms()
            .into_iter()
            .filter(|term| term.sort() == it.call.sort() && contains(term, &it.call));
        for result in results.take(MOST_PLACES) {
            let ends =
                fillers.iter().filter(|(end, _)| end.sort() == result.sort() && it.is_state(end));
            found.extend(
                ends.flat_map(|(end, _)| conjuncts(&replaced(claim, result, end)))
                    .map(|fact| (fact, 9)),
            );
        }
        found.retain(|(fact, _)| fact.scope() > 0 && !contains(fact, &it.call));
        found
    }
}

impl Loop {
    fn is_state(&self, term: &Expr) -> bool {
        let inputs = descent(&self.call);
        let changes = |it: &Expr| var_index(it).is_some_and(|at| self.changed.contains(&at));
        variables(term).iter().any(|it| changes(it) && !inputs.contains(&it))
    }

    /// The ways to read the conclusion from any state, each of which is the conclusion at the start.
    pub(super) fn claims(
        &self,
        terms: &[Filler],
        first: &[Vec<Val>],
        machine: &mut Machine,
        inventions: &Inventions,
    ) -> Vec<Expr> {
        let terms: Vec<&Expr> =
            terms.iter().map(|(term, _)| term).filter(|term| self.is_state(term)).collect();
        let mut starting_as = |start: &Expr| -> Vec<&Expr> {
            let alike = terms.iter().copied().filter(|term| term.sort() == start.sort());
            alike.filter(|term| holds_on(machine, &term.equals(start), first)).collect()
        };
        // A reader of the loop's result goes on from something that the loop's state shows.
        let mut claims = vec![self.conclusion.clone()];
        let is_reader = |term: &&Expr| contains(term, &self.call) && !state_places(term).is_empty();
        for reader in self.conclusion.subterms().into_iter().filter(is_reader) {
            for at in frozen(reader) {
                let with = |claim: &Expr, view: &Expr| {
                    claim.replace(&mut |term| {
                        let mut args = term.args().to_vec();
                        (term.op() == reader.op() && args[at] == reader.args()[at]).then_some(())?;
                        args[at] = view.clone();
                        Some(term.with_args(args))
                    })
                };
                let views = starting_as(&reader.args()[at]);
                let more: Vec<Expr> = claims
                    .iter()
                    .flat_map(|claim| views.iter().map(|view| with(claim, view)))
                    .collect();
                claims.extend(more);
                claims.truncate(MOST_CLAIMS);
            }
        }
        // What the loop has gathered so far joins what the claim expects of the rest.
        let mut joined = Vec::new();
        for claim in &claims {
            let outside = replaced(claim, &self.call, &simplest(self.call.sort()));
            let is_place = |term: &&Expr| {
                term.scope() > 0
                    && !contains(term, &self.call)
                    && contains(&outside, term)
                    && (term.sort() == Sort::int() || is_recursive(term.sort()))
            };
            for place in claim.subterms().into_iter().rev().filter(is_place).take(MOST_PLACES) {
                let append = inventions.function(Invention::Append, place.sort());
                for gathered in starting_as(&simplest(place.sort())) {
                    let both = match append {
                        Some(append) => append.call(vec![gathered.clone(), place.clone()]),
                        None if place.sort() == Sort::int() => gathered.binary(Prim::Add, place),
                        None => continue,
                    };
                    joined.push(claim.replace(&mut |term| {
                        (*term == self.call)
                            .then(|| term.clone())
                            .or_else(|| (term == place).then(|| both.clone()))
                    }));
                }
            }
        }
        [claims, joined].concat()
    }
}

/// How `terms` compare with each other, with sums of two, and with `constants`.
fn comparisons(terms: &[Filler], constants: &[Expr]) -> Vec<Filler> {
    let mut found = Vec::new();
    let (numbers, data): (Vec<&Filler>, Vec<&Filler>) =
        terms.iter().partition(|it| it.0.sort() == Sort::int());
    let numbers = &numbers[..numbers.len().min(MOST_NUMBERS)];
    let limits =
        distinct([Expr::int(0), Expr::int(1)].into_iter().chain(constants.iter().cloned()));
    for (at, (a, own)) in numbers.iter().enumerate() {
        for limit in limits.iter().filter(|limit| limit.sort() == Sort::int()) {
            let weight = own + if *limit == Expr::int(0) { 3 } else { 7 };
            found.extend(
                [limit.binary(Prim::Le, a), a.binary(Prim::Le, limit)].map(|fact| (fact, weight)),
            );
        }
        for (b, other) in &numbers[at + 1..] {
            let weight = own + other;
            found.push((a.equals(b), weight + 1));
            found.extend(
                [a.binary(Prim::Le, b), b.binary(Prim::Le, a)].map(|fact| (fact, weight + 4)),
            );
            found.extend(
                [a.binary(Prim::Lt, b), b.binary(Prim::Lt, a)].map(|fact| (fact, weight + 5)),
            );
            found.extend(
                [1, -1].map(|gap| (a.equals(&b.binary(Prim::Add, &Expr::int(gap))), weight + 2)),
            );
            let totals =
                numbers.iter().take(MOST_SUMMED).filter(|(total, _)| total != a && total != b);
            found.extend(
                totals.map(|(total, more)| {
                    (total.equals(&a.binary(Prim::Add, b)), weight + more + 4)
                }),
            );
        }
    }
    for (at, (a, own)) in data.iter().enumerate() {
        let alike = data[at + 1..]
            .iter()
            .filter(|(b, _)| b.sort() == a.sort() && (a.sort() != Sort::bool() || *own <= 1));
        found.extend(alike.map(|(b, other)| (a.equals(b), own + other + 2)));
    }
    found
}
