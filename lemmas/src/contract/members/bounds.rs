//! Bounds on the numbers in each member of a list in a run's state, and on their distances from
//! other numbers: for all members, and for those in each stage.
//!
//! A *stage* is a value of a field that has few, such as a status or a count of renewals.

use std::collections::BTreeMap;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};

use super::walk::walk;
use crate::conjecture::{Explorer, Law};
use crate::invent::{Invention, Inventions};
use crate::roles::Roles;
use crate::run::Run;
use crate::terms::{
    claim_of, contains, distinct, implication, is_choice, list_shape, operands, parts,
    renumbered_like, replaced, variables,
};
use crate::testing::{Machine, Program, Val, small_int};

const MOST_MEASURES: usize = 32;
const MOST_STAGES: usize = 6;
const MOST_MEMBERS: usize = 8;
const MOST_LAWS: usize = 24;

/// The least and the greatest value seen.
type Range = (i64, i64);

/// What is seen of the members of one list. Its terms are over a walk's row and then one member.
struct Survey {
    list: Expr,
    member: Expr,
    has: Expr,
    members: Program,
    /// Numbers, and formulas that count as 0 or 1.
    measures: Vec<(Expr, Program)>,
    /// How many of them are near. The rest, distances less a period or from a length, have no stages.
    near: usize,
    /// The fields that may tell stages apart. The first is a constant, whose one stage has all members.
    fields: Vec<(Expr, Program)>,
    /// For each of those, the range of each measure in each stage, until there are too many stages.
    seen: Vec<Option<BTreeMap<Val, Vec<Range>>>>,
    /// A value this far from zero is taken for no bound at all.
    horizon: i64,
}

impl Explorer {
    /// One law for each bound that some walks keep to.
    pub(super) fn member_bounds(
        &mut self,
        run: &Run,
        premises: &[Expr],
        inventions: &Inventions,
    ) -> Vec<Law> {
        let state = Expr::var(run.call.scope() as usize - 1, run.call.sort());
        let (lists, roles) =
            (parts(&state).into_iter(), Roles::with_counts_apart(&self.statements));
        let mut surveys: Vec<Survey> =
            lists.filter_map(|list| self.survey(run, &state, list, &roles, inventions)).collect();
        if surveys.is_empty() {
            return Vec::new();
        }
        walk(&mut self.tester, run, premises, &mut |machine, row| {
            surveys.iter_mut().map(|survey| survey.note(machine, row)).max() == Some(true)
        });
        let named: Vec<i64> = self.tester.constants.iter().map(small_int).collect();
        let mut facts = Vec::new();
        for survey in &surveys {
            let found = survey.facts(&mut self.tester.machine, &named).into_iter();
            facts.extend(found.map(|(rank, fact)| (rank, survey.has.implies(&fact))));
        }
        facts.sort_by_key(|(rank, _)| *rank);
        let law = |(_, fact): (usize, Expr)| {
            let formula = implication(premises, &replaced(&fact, &state, &run.call));
            (claim_of(&formula), renumbered_like(&run.call, &formula))
        };
        facts.into_iter().take(MOST_LAWS).map(law).collect()
    }

    fn survey(
        &mut self,
        run: &Run,
        state: &Expr,
        list: Expr,
        roles: &Roles,
        inventions: &Inventions,
    ) -> Option<Survey> {
        let has = inventions.function(Invention::Has, list.sort())?;
        let (_, cons, tail) = list_shape(list.sort())?;
        let member = Expr::var(state.scope() as usize, has.params()[0]);
        let held = list.fields(cons).swap_remove(1 - tail);
        let mut settings = variables(&run.call);
        settings.retain(|it| it.scope() < state.scope());
        let around: Vec<Expr> = [state].into_iter().chain(&settings).flat_map(parts).collect();
        // A sequence number may count the items of another list.
        let others = around.iter().filter(|it| **it != list && list_shape(it.sort()).is_some());
        let lengths: Vec<Expr> = others.filter_map(|other| self.length(other)).collect();
        let own = parts(&member);
        let is_number = |term: &&Expr| term.sort() == Sort::int();
        let casting = roles.casting([&run.call]);
        let is_apt = |test: &Expr| roles.admits(&replaced(test, &member, &held), &casting);

        let (mut measures, mut fields, mut remote) = (Vec::new(), vec![Expr::int(0)], Vec::new());
        let periods: Vec<Expr> =
            settings.iter().flat_map(parts).filter(|it| is_number(&it)).collect();
        for (at, number) in own.iter().enumerate().filter(|(_, it)| is_number(it)) {
            if is_apt(&Expr::int(0).binary(Prim::Le, number)) {
                measures.push(number.clone());
                fields.extend([number.clone(), Expr::int(0).binary(Prim::Lt, number)]);
            }
            let others = own[..at].iter().chain(&around).filter(is_number);
            let alike = others.filter(|other| is_apt(&number.equals(other)));
            for other in alike {
                let distance = number.binary(Prim::Sub, other);
                // A deadline keeps within some period of the clock, which the caller may set.
                let periods = periods.iter().filter(|_| contains(other, state));
                remote.extend(periods.map(|period| distance.binary(Prim::Sub, period)));
                measures.push(distance);
            }
            let counted = lengths.iter().filter(|length| is_apt(&number.equals(length)));
            remote.extend(counted.map(|length| number.binary(Prim::Sub, length)));
            for other in around.iter().filter(|other| **other != list) {
                let has = inventions.function(Invention::Has, other.sort());
                let is_alike = |cell: Vec<Expr>| {
                    cell.iter().any(|it| is_number(&it) && is_apt(&number.equals(it)))
                };
                let cell = list_shape(other.sort()).map(|(_, cons, _)| other.fields(cons));
                let has =
                    has.filter(|has| has.params()[0] == Sort::int() && cell.is_some_and(is_alike));
                measures.extend(has.map(|has| has.call(vec![number.clone(), other.clone()])));
            }
        }
        fields.extend(own.iter().chain(&around).filter(|it| is_choice(it.sort())).map(kind));
        let near = measures.len();
        measures.extend(remote);
        measures.truncate(MOST_MEASURES);
        measures.first()?;
        let largest = self.tester.constants.iter().map(|it| small_int(it).abs()).max();
        let machine = &mut self.tester.machine;
        let [measures, fields]: [Vec<_>; 2] = [measures, fields]
            .map(|terms| terms.into_iter().map(|it| (it.clone(), machine.compile(&it))).collect());
        Some(Survey {
            has: has.call(vec![member.clone(), list.clone()]),
            members: machine.compile(&list),
            seen: vec![Some(BTreeMap::new()); fields.len()],
            horizon: largest.unwrap_or(0) + MOST_STAGES as i64,
            list,
            member,
            measures,
            near,
            fields,
        })
    }
}

/// A number that tells the values of `choice` apart, but for their fields.
pub(super) fn kind(choice: &Expr) -> Expr {
    match choice.sort().ctors().len() {
        0 => choice.ite(&Expr::int(1), &Expr::int(0)),
        count => choice.cases((0..count).map(Expr::int).collect()),
    }
}

impl Survey {
    /// Takes in the members of one state, and says whether they widened a range.
    fn note(&mut self, machine: &mut Machine, row: &[Val]) -> bool {
        let (all, mut members, mut is_news) = (machine.run(&self.members, row), Vec::new(), false);
        machine.gather(all, self.list.sort(), self.member.sort(), &mut 60, &mut members);
        for member in distinct(members).into_iter().take(MOST_MEMBERS) {
            let row = [row, &[member]].concat();
            let value = |(_, program): &(Expr, Program)| {
                let value = machine.run(program, &row);
                value
                    .as_int()
                    .unwrap_or((value == Val::TRUE).into())
                    .clamp(-self.horizon, self.horizon)
            };
            let values: Vec<i64> = self.measures.iter().map(value).collect();
            for ((_, field), seen) in self.fields.iter().zip(&mut self.seen) {
                let Some(stages) = seen else { continue };
                let ranges = stages.entry(machine.run(field, &row));
                let ranges = ranges.or_insert_with(|| vec![(i64::MAX, i64::MIN); values.len()]);
                for (range, value) in ranges.iter_mut().zip(&values) {
                    let wider = (range.0.min(*value), range.1.max(*value));
                    is_news |= std::mem::replace(range, wider) != wider;
                }
                machine.work += values.len() as u64 / 4;
                seen.take_if(|stages| stages.len() > MOST_STAGES);
            }
        }
        is_news
    }

    /// The bounds, each with a rank that is lowest for the plainest.
    fn facts(&self, machine: &mut Machine, named: &[i64]) -> Vec<(usize, Expr)> {
        let Some(overall) = self.seen[0].iter().flat_map(BTreeMap::values).next() else {
            return Vec::new();
        };
        let is_natural =
            |n: i64| n.abs() <= 1 || named.iter().any(|it| it.abs().abs_diff(n.abs()) <= 1);
        let mut found = Vec::new();
        for (at, (measure, _)) in self.measures.iter().enumerate() {
            for is_upper in [false, true] {
                let end = |ranges: &[Range]| if is_upper { ranges[at].1 } else { ranges[at].0 };
                let whole =
                    bound(measure, is_upper, end(overall)).filter(|_| is_natural(end(overall)));
                if at >= self.near {
                    found.extend(whole.filter(|_| end(overall).abs() <= 1).map(|fact| (2, fact)));
                    continue;
                }
                let is_distance = operands(measure, Prim::Sub).is_some();
                found.extend(whole.clone().map(|fact| (usize::from(is_distance), fact)));
                // A stage refines a bound that all have, or has a small one to itself.
                let is_telling = |own: i64| {
                    own != end(overall)
                        && own.abs() < self.horizon
                        && (whole.is_some() || own.abs() <= 1)
                };
                for ((field, _), stages) in self.fields.iter().zip(&self.seen).skip(1) {
                    let case = |(stage, ranges): (&Val, &Vec<Range>)| {
                        let own = Some(end(ranges)).filter(|own| is_telling(*own))?;
                        let test = field.equals(&machine.expression(*stage, field.sort())?);
                        Some(test.implies(&bound(measure, is_upper, own)?))
                    };
                    let stages = stages.iter().flatten().filter(|_| may_depend(measure, field));
                    let cases: Vec<Expr> = stages.filter_map(case).collect();
                    found.extend((!cases.is_empty()).then(|| (2, Expr::all(cases))));
                }
            }
        }
        found
    }
}

/// Anything may depend on a kind, a distance on a count too, and where else a member is on a sign
/// too. Other pairs go together only by accident.
fn may_depend(measure: &Expr, field: &Expr) -> bool {
    let is_shared = |part: &&Expr| part.sort() == Sort::int() && contains(measure, part);
    let (is_kind, is_count) = (*field.op() == Op::Ite, field.sort() == Sort::int());
    let is_distance = operands(measure, Prim::Sub).is_some();
    !field.subterms().iter().any(is_shared)
        && (is_kind || (is_count && is_distance) || measure.sort() == Sort::bool())
}

/// That `measure` keeps to one side of `end`, unless that says nothing.
fn bound(measure: &Expr, is_upper: bool, end: i64) -> Option<Expr> {
    match (measure.sort() == Sort::bool(), is_upper) {
        (true, true) => (end == 0).then(|| measure.negated()),
        (true, false) => (end == 1).then(|| measure.clone()),
        (false, true) => Some(measure.binary(Prim::Le, &Expr::int(end))),
        (false, false) => Some(Expr::int(end).binary(Prim::Le, measure)),
    }
}
