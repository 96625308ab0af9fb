//! Candidates for the invariant of a state machine: bounds on its numbers in each of its phases,
//! and the phases that never meet. A *phase* is the constructors of one part of the state.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use rustc_hash::FxHashMap;

use super::System;
use crate::terms::{
    distinct, functions, horn, is_choice, is_nonlinear, is_recursive, is_stored, parts, reachable,
    unfolded, var_index, variables,
};
use crate::testing::{Machine, Tester, Val, small_int};
use crate::tuning::TUNING;

const MOST_NUMBERS: usize = 10;
const MOST_PHASES: usize = 48;
const MOST_STAGES: usize = 5;
const MOST_KINDS: usize = 24;
/// A bound further from zero is an accident of the tests, unless the program names it.
const LARGEST_BOUND: i64 = 12;

/// The tests that say which phase it is, and the numbers that exist only in it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Phase {
    tests: Vec<Expr>,
    numbers: Vec<Expr>,
}

impl System {
    /// Facts that hold all along some random walks, the plainest first.
    pub fn candidates(&self, tester: &mut Tester) -> Vec<Expr> {
        let (mut states, words) = (self.walk(tester), self.words(tester));
        let machine = &mut tester.machine;
        let mut found = self.facts(machine, &words, &states);
        // What the goal assumes of the events may keep the machine out of some states.
        let assumed = Expr::all(horn(&self.goal).0);
        let (program, all) = (machine.compile(&assumed), states.len());
        states.retain(|state| machine.run(&program, state) == Val::TRUE);
        if (1..all).contains(&states.len()) {
            let new = self
                .facts(machine, &words, &states)
                .into_iter()
                .filter(|fact| !found.contains(fact));
            let new: Vec<Expr> = new.take(TUNING.phase_facts / 2).collect();
            found.extend(new.iter().map(|fact| assumed.implies(fact)));
        }
        found
    }

    fn words(&self, tester: &Tester) -> Words {
        let mut tests = reachable(self.meaning.iter().flat_map(functions), TUNING.horizon);
        tests.retain(|fun| {
            let is_plain = is_stored(*fun) && fun.definition().safe.is_none();
            is_plain && fun.params() == [Sort::int()] && fun.result() == Sort::bool()
        });
        tests.retain(|fun| {
            reachable([*fun], TUNING.horizon).iter().all(|it| !it.definition().recursive)
        });
        Words { limits: limits(&tester.constants), tests }
    }

    fn facts(&self, machine: &mut Machine, words: &Words, states: &[Vec<Val>]) -> Vec<Expr> {
        let own = |at: &usize| self.next[*at] == Expr::var(*at, self.sorts[*at]);
        let (fixed, moving): (Vec<usize>, Vec<usize>) = (0..self.next.len()).partition(own);
        let mentioned = self.next.iter().skip(fixed.len()).chain([&self.goal]).flat_map(variables);
        let mentioned = distinct(mentioned);
        let [fixed, moving] = [fixed, moving].map(|positions| -> Vec<Expr> {
            let held = positions.into_iter().map(|at| Expr::var(at, self.sorts[at]));
            held.filter(|it| mentioned.contains(it)).flat_map(|it| parts(&it)).collect()
        });
        let products = self.goal.subterms().into_iter().filter(|term| is_nonlinear(term));
        let numbers =
            moving.iter().chain(products).chain(&fixed).filter(|it| it.sort() == Sort::int());
        let numbers: Vec<Expr> = numbers.take(MOST_NUMBERS).cloned().collect();

        let everywhere =
            self.bounds(machine, words, &numbers, &[], &states.iter().collect::<Vec<_>>());
        let mut found: Vec<(usize, Expr)> =
            everywhere.iter().map(|bound| (bound.rank, bound.formula())).collect();
        for part in moving.iter().filter(|part| is_choice(part.sort())) {
            let mut phases: Vec<(Phase, Vec<&Vec<Val>>)> = Vec::new();
            let choices = fixed.iter().filter(|part| is_choice(part.sort())).chain([part]);
            let choices: Vec<_> = choices.map(|choice| (choice, machine.compile(choice))).collect();
            let counts = short_counts(machine, part, states);
            let mut known: FxHashMap<Vec<Val>, usize> = FxHashMap::default();
            for state in states {
                let values: Vec<Val> = choices.iter().map(|it| machine.run(&it.1, state)).collect();
                let at = *known.entry(values).or_insert_with_key(|values| {
                    let mut phase = Phase::default();
                    choices
                        .iter()
                        .zip(values)
                        .for_each(|(it, value)| phase.add(machine, it.0, *value, &counts));
                    phases.iter().position(|(known, _)| *known == phase).unwrap_or_else(|| {
                        phases.push((phase, Vec::new()));
                        phases.len() - 1
                    })
                });
                phases[at].1.push(state);
            }
            if phases.len() > MOST_PHASES {
                continue;
            }
            let tests = |phase: &Phase| Expr::all(phase.tests.iter().cloned());
            found.push((0, phases.iter().fold(Expr::bool(false), |any, it| any.or(&tests(&it.0)))));
            for (phase, states) in &phases {
                let mut own = self.bounds(machine, words, &numbers, &phase.numbers, states);
                own.retain(|bound| bound.rank == 0 || !everywhere.contains(bound));
                found.extend(own.iter().map(|it| (it.rank, tests(phase).implies(&it.formula()))));
                let passed = words.passed(machine, &phase.numbers, states).into_iter();
                found.extend(passed.map(|test| (1, tests(phase).implies(&test))));
            }
        }
        found.extend(exclusions(machine, &moving, states).into_iter().map(|fact| (1, fact)));
        found.sort_by_key(|(rank, _)| *rank);
        distinct(found.into_iter().map(|(_, fact)| fact))
            .into_iter()
            .take(TUNING.phase_facts)
            .collect()
    }

    /// The least that each number, each difference of two, and the margin of each comparison in
    /// the goal with a number taken off, comes to in `states`.
    fn bounds(
        &self,
        machine: &mut Machine,
        words: &Words,
        numbers: &[Expr],
        own: &[Expr],
        states: &[&Vec<Val>],
    ) -> Vec<Bound> {
        let mut column = |term: &Expr| -> Option<Column> {
            let program = machine.compile(term);
            let values = states.iter().map(|state| machine.run(&program, state).as_int());
            Some(Column { term: term.clone(), values: values.collect::<Option<_>>()? })
        };
        let numbers: Vec<Column> = own.iter().chain(numbers).filter_map(&mut column).collect();
        let compares = |term: &&Expr| {
            matches!(term.op(), Op::Prim(Prim::Le | Prim::Lt | Prim::Eq))
                && term.args()[0].sort() == Sort::int()
        };
        let margins = self.goal.subterms().into_iter().filter(compares).take(MOST_NUMBERS / 2);
        let margins = margins.map(|term| term.args()[1].binary(Prim::Sub, &term.args()[0]));
        let margins: Vec<Column> = margins.filter_map(|term| column(&term)).collect();
        let zero = Column { term: Expr::int(0), values: vec![0; states.len()] };

        let mut found = Vec::new();
        let mut bound = |high: &Column, low: &Column, rank: usize| {
            let gaps = || high.values.iter().zip(&low.values).map(|(a, b)| a.saturating_sub(*b));
            let is_single = high.term == zero.term || low.term == zero.term;
            let named =
                |least: i64| words.limits.iter().copied().rfind(|it| *it <= least && is_single);
            let least = match gaps().min()? {
                least if least.abs() <= LARGEST_BOUND || rank == 0 => least,
                least => named(least)?,
            };
            let (floor, ceiling) = (high.values.iter().min()?, low.values.iter().max()?);
            let is_implied = !is_single && floor.saturating_sub(*ceiling) == least;
            let moves = [high, low].iter().any(|it| self.moves(&it.term));
            let (high, low) = (high.term.clone(), low.term.clone());
            found.extend((moves && !is_implied).then_some(Bound { high, low, least, rank }));
            Some(())
        };
        for (rank, column) in
            margins.iter().map(|it| (0, it)).chain(numbers.iter().map(|it| (1, it)))
        {
            bound(column, &zero, rank);
            bound(&zero, column, rank);
            for other in numbers.iter().filter(|other| other.term != column.term) {
                bound(column, other, 2 + rank);
                if rank == 0 {
                    bound(other, column, 2);
                }
            }
        }
        // What one number has used up of a margin may be given back later, as at the end of a day.
        for (margin, used) in
            margins.iter().flat_map(|it| numbers.iter().map(move |used| (it, used)))
        {
            let sums = margin.values.iter().zip(&used.values).map(|(a, b)| a.saturating_add(*b));
            let least =
                sums.min().filter(|least| *least > LARGEST_BOUND && words.limits.contains(least));
            let (high, low) = (margin.term.binary(Prim::Add, &used.term), zero.term.clone());
            found.extend(least.map(|least| Bound { high, low, least, rank: 1 }));
        }
        // Few walks reach some phases, so a margin there may be far wider than it need be.
        for margin in &margins {
            let least = margin.values.iter().min().copied().unwrap_or(0);
            found.extend((0..least.min(2)).map(|least| Bound {
                high: margin.term.clone(),
                low: zero.term.clone(),
                least,
                rank: 0,
            }));
        }
        machine.work += (states.len() * numbers.len().pow(2)) as u64 / 8;
        found
    }

    fn moves(&self, term: &Expr) -> bool {
        variables(term).iter().any(|it| var_index(it).is_some_and(|at| self.next[at] != *it))
    }
}

/// What the program says of numbers.
struct Words {
    limits: Vec<i64>,
    tests: Vec<Fun>,
}

impl Words {
    /// The tests that each of `numbers` passes in all `states`.
    fn passed(&self, machine: &mut Machine, numbers: &[Expr], states: &[&Vec<Val>]) -> Vec<Expr> {
        let on = |number: &Expr| -> Vec<Expr> {
            self.tests
                .iter()
                .map(|test| unfolded(&test.call(vec![number.clone()]), &|_| true))
                .collect()
        };
        let holds = |test: &Expr| {
            let program = machine.compile(test);
            states.iter().all(|state| machine.run(&program, state) == Val::TRUE)
        };
        numbers.iter().flat_map(on).filter(holds).collect()
    }
}

/// The numbers in the phases of `part` that have so few values that each is a phase of its own.
fn short_counts(machine: &mut Machine, part: &Expr, states: &[Vec<Val>]) -> Vec<Expr> {
    let fields = (0..part.sort().ctors().len())
        .flat_map(|ctor| part.fields(ctor).into_iter().map(move |it| (ctor, it)));
    let is_short = |(ctor, field): &(usize, Expr)| {
        let program = machine.compile(&part.is(*ctor).ite(field, &Expr::int(0)));
        distinct(states.iter().map(|state| machine.run(&program, state))).len() <= MOST_STAGES
    };
    fields.filter(|(_, it)| it.sort() == Sort::int()).filter(is_short).map(|(_, it)| it).collect()
}

/// The lower bounds that `constants` suggest for a number or its negation, in rising order.
fn limits(constants: &[Expr]) -> Vec<i64> {
    let mut all = distinct(constants.iter().map(small_int).flat_map(|n| [n, -n, 1 - n]));
    all.sort_unstable();
    all
}

struct Column {
    term: Expr,
    values: Vec<i64>,
}

/// That `high` is at least `least` above `low`.
#[derive(PartialEq)]
struct Bound {
    high: Expr,
    low: Expr,
    least: i64,
    rank: usize,
}

impl Bound {
    fn formula(&self) -> Expr {
        let low = match self.least {
            0 => self.low.clone(),
            least => self.low.binary(Prim::Add, &Expr::int(least)),
        };
        low.binary(Prim::Le, &self.high)
    }
}

impl Phase {
    /// Notes the constructors of `value`, which `part` has, and its values for `counts`.
    fn add(&mut self, machine: &Machine, part: &Expr, value: Val, counts: &[Expr]) {
        match machine.data(value).filter(|_| !is_recursive(part.sort())) {
            Some((ctor, values)) => {
                self.tests.push(part.is(ctor));
                let fields = part.fields(ctor).into_iter().zip(values);
                fields.for_each(|(field, value)| self.add(machine, &field, *value, counts));
            }
            None if part.sort() == Sort::bool() => {
                self.tests.push(if value == Val::TRUE { part.clone() } else { part.negated() });
            }
            None if part.sort() == Sort::int() => {
                self.numbers.push(part.clone());
                let stage = value.as_int().filter(|_| counts.contains(part));
                self.tests.extend(stage.map(|stage| part.equals(&Expr::int(stage))));
            }
            None => {}
        }
    }
}

/// The least sets of up to three kinds that `parts` never have together in `states`.
pub fn exclusions(machine: &mut Machine, parts: &[Expr], states: &[Vec<Val>]) -> Vec<Expr> {
    let tests = |part: &Expr| match part.sort().ctors().len() {
        0 => vec![part.clone(), part.negated()],
        count => (0..count).map(|ctor| part.is(ctor)).collect(),
    };
    let choices = parts.iter().filter(|part| is_choice(part.sort()));
    let kinds = choices.flat_map(|part| tests(part).into_iter().map(move |test| (part, test)));
    let kinds: Vec<(&Expr, Expr)> = kinds.take(MOST_KINDS).collect();
    let programs: Vec<_> = kinds.iter().map(|(_, test)| machine.compile(test)).collect();
    let seen: Vec<Vec<bool>> = distinct(states.iter().map(|state| {
        programs.iter().map(|test| machine.run(test, state) == Val::TRUE).collect::<Vec<_>>()
    }));
    let meet = |set: &[usize]| seen.iter().any(|state| set.iter().all(|kind| state[*kind]));
    let (mut sets, mut found) = (vec![Vec::<usize>::new()], Vec::new());
    for _ in 0..3 {
        let larger = sets.iter().flat_map(|set| {
            let later = set.last().map_or(0, |last| last + 1)..kinds.len();
            let others = later.filter(|kind| set.iter().all(|own| kinds[*own].0 != kinds[*kind].0));
            others.map(|kind| [&set[..], &[kind]].concat())
        });
        let (met, unmet): (Vec<_>, Vec<_>) = larger.partition(|set| meet(set));
        let is_least = |set: &Vec<usize>| {
            (0..set.len()).all(|at| meet(&[&set[..at], &set[at + 1..]].concat()))
        };
        found.extend(unmet.into_iter().filter(is_least));
        sets = met;
    }
    let never = |set: Vec<usize>| Expr::all(set.iter().map(|at| kinds[*at].1.clone())).negated();
    found.into_iter().map(never).collect()
}
