//! Finds what is wrong with the value of an unknown: a few plain facts that hold of it, and that
//! never hold together of what its call really gives.

use std::cmp::Reverse;

use num_traits::ToPrimitive;
use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Shape, Sort};
use oath_kernel::proof::Claim;
use oath_lemmas::run::Run;
use oath_lemmas::terms::{
    callee, claim_of, contains, distinct, implication, inlined, is_ctor, is_recursive, negation,
    replaced, unfolded, var_index, variables,
};
use oath_lemmas::testing::{Rng, Tester, Val};
use oath_lemmas::tuning::TUNING;
use rustc_hash::FxHashSet;

use super::path::Path;
use super::step::Unknown;
use super::values::Values;

const TESTS: usize = 5_000;
/// Fewer tests than this show nothing.
const FEWEST_TESTS: usize = 100;
const TESTING_WORK: u64 = 60_000;
/// The most numbers, and the most truths, that are read off a value.
const MOST_OBSERVERS: usize = 16;
/// How many of the plainest facts are tried in threes.
const MOST_IN_THREES: usize = 50;
/// How many sets of facts that no test met get the harder tests of a conjecture.
const MOST_TRIED: usize = 24;

#[derive(Clone)]
pub struct Oddity {
    pub unknown: Unknown,
    /// Over the unknown's variable.
    pub facts: Vec<Expr>,
    /// That they never hold together of the call.
    pub lemma: Claim,
    pub tests: usize,
}

/// Something true of the value, and the tests of which it is true too.
struct Fact {
    formula: Expr,
    weight: u32,
    rows: Vec<u64>,
}

/// `functions` are the program's, as ways to look at a value. A lemma must pass `withstands`.
pub fn find(
    unknown: &Unknown,
    path: &Path,
    functions: &[Fun],
    withstands: &dyn Fn(&Claim) -> bool,
    tester: &mut Tester,
) -> Option<Oddity> {
    let values = path.values.as_ref()?;
    let formulas = || path.conditions.iter().chain(&path.know).chain([&path.need]);
    let mut spares = distinct(formulas().chain([&unknown.call]).flat_map(variables));
    spares.retain(|spare| *spare != unknown.variable && !is_recursive(spare.sort()));
    let deciding = laid_open(&Expr::all(formulas().cloned()));
    let weigh = |term: &Expr| {
        let is_deciding =
            |term: &Expr| contains(&deciding, term) || contains(&deciding, &inlined(term));
        term.size() + 6 * u32::from(!is_deciding(term))
    };

    // What the goal itself asks of the value, such as a test with a lambda, is asked of the inputs too.
    let asks = |term: &&Expr| {
        callee(term).is_some()
            && term.args().contains(&unknown.variable)
            && variables(term).iter().all(|it| *it == unknown.variable || spares.contains(it))
    };
    let asked: Vec<&Expr> = deciding.subterms().into_iter().filter(asks).collect();
    let read = |subject: &Expr| {
        let alike = asked.iter().filter(|_| subject.sort() == unknown.variable.sort());
        let alike = alike.map(|term| replaced(term, &unknown.variable, subject));
        alike.chain(observers(subject, &spares, functions, true)).collect::<Vec<_>>()
    };
    // What is odd about a state must not depend on which events are said to lead to it.
    let events = Run::of(&unknown.call).map(|run| unknown.call.args()[run.events].clone());
    let inputs =
        unknown.call.args().iter().filter(|arg| arg.scope() > 0 && Some(*arg) != events.as_ref());
    let inputs = inputs.chain(&spares);
    let mut observed = Vec::new();
    for (mut all, most) in [
        (distinct(read(&unknown.variable)), MOST_OBSERVERS),
        (distinct(inputs.flat_map(read)), MOST_OBSERVERS / 2),
    ] {
        // Comparing the unknown with its own call would give a lemma that says nothing.
        all.retain(|observer| !contains(observer, &unknown.call));
        all.sort_by_cached_key(weigh);
        let mut meanings = FxHashSet::default();
        all.retain(|observer| meanings.insert(inlined(observer)));
        for sort in [Sort::bool(), Sort::int(), Sort::rat()] {
            let seen = |it: &Expr| Some((number(&values.of(it, tester)?)?, it.clone()));
            observed.extend(all.iter().filter(|it| it.sort() == sort).filter_map(seen).take(most));
        }
    }
    let columns = sample(unknown, observed.iter().map(|(_, observer)| observer), tester);
    let tests = Some(columns.first()?.len()).filter(|tests| *tests >= FEWEST_TESTS)?;
    let mut facts = facts(&observed, &columns, &weigh);
    facts.sort_by_key(|fact| fact.weight);

    let is_about_it =
        |set: &Vec<usize>| set.iter().any(|at| contains(&facts[*at].formula, &unknown.variable));
    unmet(&facts).into_iter().filter(is_about_it).take(MOST_TRIED).find_map(|set| {
        let mut facts: Vec<Expr> = set.iter().map(|at| facts[*at].formula.clone()).collect();
        // The last is denied, and a lemma reads best with no `not` in its conclusion.
        facts.sort_by_key(|fact| negation(fact).is_some());
        let (last, others) = facts.split_last()?;
        let denial = implication(others, &opposite(last));
        let denial = replaced(&denial, &unknown.variable, &unknown.call);
        let lemmas = [&[], &unknown.premises[..]].map(|it| claim_of(&implication(it, &denial)));
        let lemma = lemmas.into_iter().find(|lemma| tester.survives(lemma) && withstands(lemma))?;
        Some(Oddity { unknown: unknown.clone(), facts, lemma, tests })
    })
}

impl Oddity {
    /// The numbers that its facts compare, each with its value.
    pub fn numbers(&self, values: &Values, tester: &mut Tester) -> Vec<(Expr, Expr)> {
        let compared = self.facts.iter().filter(|fact| matches!(fact.op(), Op::Prim(_)));
        let mut sides = distinct(compared.flat_map(Expr::args).cloned());
        sides.retain(|side| is_number(side.sort()) && side.scope() > 0);
        sides
            .into_iter()
            .filter_map(|side| Some((side.clone(), values.of(&side, tester)?)))
            .collect()
    }
}

/// `formula` with what it asks of each part of a constructed value in view.
fn laid_open(formula: &Expr) -> Expr {
    let plain = |formula: &Expr| unfolded(formula, &|fun| !fun.definition().recursive);
    let opened = plain(formula).replace(&mut |call| {
        let definition = callee(call)?.definition();
        let is_decided = definition.descent.iter().any(|at| is_ctor(&call.args()[*at]));
        definition.body.as_ref().filter(|_| is_decided).map(|body| body.substitute(call.args()))
    });
    formula.and(&plain(&opened))
}

fn opposite(fact: &Expr) -> Expr {
    match (fact.op(), fact.args()) {
        (Op::Prim(Prim::Lt), [less, more]) => more.binary(Prim::Le, less),
        (Op::Prim(Prim::Le), [less, more]) => more.binary(Prim::Lt, less),
        _ => fact.negated(),
    }
}

fn is_number(sort: Sort) -> bool {
    sort == Sort::int() || sort == Sort::rat()
}

/// Rounding only ever loses a fact here, since each lemma is tested again exactly.
fn number(value: &Expr) -> Option<f64> {
    match value.op() {
        Op::Int(n) => n.to_f64(),
        Op::Rat(q) => q.to_f64(),
        _ => value.as_bool().map(f64::from),
    }
}

/// The numbers and truths that can be read off `term`. `may_convert` allows one call that gives neither.
fn observers(term: &Expr, spares: &[Expr], functions: &[Fun], may_convert: bool) -> Vec<Expr> {
    let sort = term.sort();
    let spares_of = |sort: Sort| spares.iter().filter(move |spare| spare.sort() == sort).cloned();
    let mut parts = Vec::new();
    match sort.shape() {
        Shape::Arrow(from, _) => {
            parts.extend(spares_of(*from).map(|it| Expr::new(Op::Apply, vec![term.clone(), it])))
        }
        Shape::Data(ctors) if ctors.len() == 1 && !is_recursive(sort) => parts = term.fields(0),
        Shape::Data(ctors) => {
            for (ctor, fields) in ctors.iter().enumerate() {
                let is = |args| term.equals(&Expr::new(Op::Ctor(sort, ctor), args));
                match fields[..] {
                    _ if sort.holds_function() => {}
                    [] => parts.push(is(Vec::new())),
                    [only] => parts.extend(spares_of(only).map(|spare| is(vec![spare]))),
                    _ => {}
                }
            }
        }
        _ => return vec![term.clone()],
    }
    let mut found: Vec<Expr> =
        parts.iter().flat_map(|part| observers(part, spares, functions, may_convert)).collect();
    for fun in functions {
        let is_scalar = is_number(fun.result()) || fun.result() == Sort::bool();
        let calls: Vec<Vec<Expr>> = match *fun.params() {
            _ if fun.result() == sort || !(is_scalar || may_convert) => Vec::new(),
            [only] if only == sort => vec![vec![term.clone()]],
            [own, other] if own == sort => {
                spares_of(other).map(|it| vec![term.clone(), it]).collect()
            }
            [other, own] if own == sort => {
                spares_of(other).map(|it| vec![it, term.clone()]).collect()
            }
            _ => Vec::new(),
        };
        for args in calls {
            found.extend(observers(&fun.call(args), spares, functions, false));
        }
    }
    found
}

/// For each observer, its value in each test of the real call whose inputs meet the premises.
fn sample<'a>(
    unknown: &Unknown,
    observers: impl Iterator<Item = &'a Expr>,
    tester: &mut Tester,
) -> Vec<Vec<Option<f64>>> {
    let mut terms = vec![Expr::all(unknown.premises.iter().cloned()), unknown.call.clone()];
    terms.extend(observers.cloned());
    let mut scope = distinct(terms.iter().flat_map(variables));
    scope.retain(|variable| *variable != unknown.variable);
    let sorts: Vec<Sort> = scope.iter().map(Expr::sort).collect();
    scope.push(unknown.variable.clone());
    let compile = |term: &Expr| {
        tester.machine.compile(&term.replace(&mut |part| {
            Some(Expr::var(scope.iter().position(|variable| variable == part)?, part.sort()))
        }))
    };
    let programs: Vec<_> = terms.iter().map(compile).collect();
    let (mut columns, mut rng) = (vec![Vec::new(); programs.len() - 2], Rng::new(2));
    let end = tester.machine.work + TESTING_WORK * TUNING.steps_per_work;
    while columns.first().is_some_and(|first| first.len() < TESTS) && tester.machine.work < end {
        let size = 1 + rng.below(7);
        let mut row = tester.draw(&mut rng, &sorts, size);
        let machine = &mut tester.machine;
        machine.work += 10;
        if machine.run(&programs[0], &row) == Val::TRUE {
            row.push(machine.run(&programs[1], &row));
        }
        if row.get(sorts.len()).is_some_and(|result| *result != Val::UNDEFINED) {
            for (column, (program, term)) in
                columns.iter_mut().zip(programs.iter().zip(&terms).skip(2))
            {
                column.push(match machine.run(program, &row) {
                    Val::TRUE => Some(1.0),
                    Val::FALSE => Some(0.0),
                    Val::UNDEFINED => None,
                    value => value
                        .as_int()
                        .map(|n| n as f64)
                        .or_else(|| number(&machine.expression(value, term.sort())?)),
                });
            }
        }
    }
    columns
}

/// What holds of the observers' values.
fn facts(
    observed: &[(f64, Expr)],
    columns: &[Vec<Option<f64>>],
    weigh: &dyn Fn(&Expr) -> u32,
) -> Vec<Fact> {
    let zeros = vec![Some(0.0); columns[0].len()];
    let zero = [Expr::int(0), Expr::new(Op::Rat(Box::default()), Vec::new())].map(|it| (0.0, it));
    let all: Vec<_> =
        observed.iter().zip(columns).chain(zero.iter().map(|it| (it, &zeros))).collect();
    let weights: Vec<u32> = observed.iter().map(|(_, it)| weigh(it)).chain([0, 0]).collect();
    let mut facts = Vec::new();
    for (at, ((value, term), column)) in all.iter().enumerate() {
        // A test in which an observer has no value is taken to meet the fact.
        let mut add = |formula, weight, other: &[Option<f64>], holds: fn(f64, f64) -> bool| {
            let mut rows = vec![0; column.len().div_ceil(64)];
            for (row, (a, b)) in column.iter().zip(other).enumerate() {
                rows[row / 64] |=
                    u64::from(a.zip(*b).is_none_or(|(a, b)| holds(a, b))) << (row % 64);
            }
            facts.push(Fact { formula, weight, rows });
        };
        if term.sort() == Sort::bool() {
            match *value == 0.0 {
                true => add(term.negated(), weights[at], &zeros, |a, zero| a == zero),
                false => add(term.clone(), weights[at], &zeros, |a, zero| a != zero),
            }
            continue;
        }
        for (((theirs, other), column), weight) in all.iter().zip(&weights).skip(at + 1) {
            if other.sort() != term.sort() {
                continue;
            }
            // A bare number is as often a name as an amount, and then its order means nothing.
            let weight = weights[at] + weight + if var_index(other).is_some() { 5 } else { 1 };
            if value == theirs {
                add(term.equals(other), weight + 2, column, |a, b| a == b);
                add(term.binary(Prim::Le, other), weight + 1, column, |a, b| a <= b);
                add(other.binary(Prim::Le, term), weight + 1, column, |a, b| a >= b);
                continue;
            }
            // An inequality is the weaker fact, so denying it says more.
            add(term.equals(other).negated(), weight, column, |a, b| a != b);
            match value < theirs {
                true => add(term.binary(Prim::Lt, other), weight + 1, column, |a, b| a < b),
                false => add(other.binary(Prim::Lt, term), weight + 1, column, |a, b| a > b),
            }
        }
    }
    facts
}

/// The sets of up to three facts that no test meets together and that have none to spare, the
/// plainest first. Within a set, the fact that fewest tests meet comes last.
fn unmet(facts: &[Fact]) -> Vec<Vec<usize>> {
    let is_unmet = |set: &[usize]| {
        let words = 0..facts[set[0]].rows.len();
        words
            .map(|word| set.iter().fold(!0, |all, at| all & facts[*at].rows[word]))
            .all(|it| it == 0)
    };
    let (alone, met): (Vec<usize>, Vec<usize>) = (0..facts.len()).partition(|at| is_unmet(&[*at]));
    let mut sets: Vec<Vec<usize>> = alone.into_iter().map(|at| vec![at]).collect();
    for (rank, &a) in met.iter().enumerate() {
        for (lower, &b) in met[..rank].iter().enumerate() {
            if is_unmet(&[a, b]) {
                sets.push(vec![a, b]);
            } else if rank < MOST_IN_THREES {
                let completes =
                    |&&c: &&usize| is_unmet(&[a, b, c]) && !is_unmet(&[a, c]) && !is_unmet(&[b, c]);
                sets.extend(met[..lower].iter().filter(completes).map(|c| vec![a, b, *c]));
            }
        }
    }
    let count = |at: &usize| facts[*at].rows.iter().map(|word| word.count_ones()).sum::<u32>();
    sets.iter_mut().for_each(|set| set.sort_by_cached_key(|at| Reverse(count(at))));
    sets.sort_by_key(|set| set.iter().map(|at| facts[*at].weight + 2).sum::<u32>());
    sets
}
