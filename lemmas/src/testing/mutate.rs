//! Small changes to test inputs, some of them made by the program's own operations.

use oath_kernel::logic::{Op, Sort};

use super::machine::Vals;
use super::{Rng, Sampler, Tester, Val, small_int};

impl Tester {
    /// `row` with a change to one of the variables at `positions`.
    pub fn mutated(
        &mut self,
        rng: &mut Rng,
        sorts: &[Sort],
        positions: &[usize],
        row: &[Val],
    ) -> Vec<Val> {
        let (mut ints, mut row) = (Vec::new(), row.to_vec());
        for &at in positions {
            self.machine.gather(row[at], sorts[at], Sort::int(), &mut 24, &mut ints);
        }
        let at = positions[rng.below(positions.len())];
        // A rate shows only on large amounts, and scaling keeps how those compare.
        if let Some(factor) = self.divisor.filter(|_| rng.below(16) == 0) {
            positions.iter().for_each(|at| row[*at] = self.scaled(row[*at], factor, &mut 200));
            return row;
        }
        let built = (rng.below(5) == 0)
            .then(|| self.built_upon(rng.draw() as usize, rng, row[at], sorts[at]))
            .flatten();
        // A key that is data seldom equals another by chance.
        let mut keys = Vec::new();
        if !sorts[at].ctors().is_empty() && rng.below(6) == 0 {
            for &other in positions.iter().filter(|other| **other != at) {
                self.machine.gather(row[other], sorts[other], sorts[at], &mut 24, &mut keys);
            }
        }
        let copied = (!keys.is_empty()).then(|| keys[rng.below(keys.len())]);
        row[at] = copied.or(built).unwrap_or_else(|| self.changed(rng, row[at], sorts[at], &ints));
        row
    }

    /// What one of the program's operations makes of `value`.
    pub(super) fn built_upon(
        &mut self,
        choice: usize,
        rng: &mut Rng,
        value: Val,
        sort: Sort,
    ) -> Option<Val> {
        let fitting: Vec<_> = self.builders.iter().filter(|fun| fun.result() == sort).collect();
        let fun = **fitting.get(choice % fitting.len().max(1))?;
        let mut args =
            Sampler::varied(rng, &self.constants).values(&mut self.machine, fun.params(), 2);
        for (arg, _) in args.iter_mut().zip(fun.params()).filter(|(_, param)| **param == sort) {
            *arg = value;
        }
        Some(self.machine.operate(&Op::Call(fun), &args)).filter(|built| *built != Val::UNDEFINED)
    }

    /// `value` with its numbers multiplied, as far as `room` goes.
    pub(super) fn scaled(&mut self, value: Val, factor: i64, room: &mut usize) -> Val {
        if let Some(n) = value.as_int() {
            return n
                .checked_mul(factor)
                .filter(|_| n.abs() < factor)
                .and_then(Val::int)
                .unwrap_or(value);
        }
        self.machine.work += 2;
        let Some((ctor, fields)) = self.machine.data(value).filter(|_| *room > 0) else {
            return value;
        };
        *room -= 1;
        let fields: Vals =
            Vals::from(fields).into_iter().map(|field| self.scaled(field, factor, room)).collect();
        self.machine.construct(ctor, &fields)
    }

    fn fresh(&mut self, rng: &mut Rng, sort: Sort, size: usize, ints: &[Val]) -> Val {
        let mut sampler = Sampler::varied(rng, &self.constants);
        sampler.favour(ints);
        sampler.value(&mut self.machine, sort, size)
    }

    fn changed(&mut self, rng: &mut Rng, value: Val, sort: Sort, ints: &[Val]) -> Val {
        self.machine.work += 6;
        if let Some(n) = value.as_int() {
            let anchor = match rng.below(6) {
                0 | 1 if !ints.is_empty() => ints[rng.below(ints.len())].as_int(),
                2 if !self.constants.is_empty() => {
                    Some(small_int(&self.constants[rng.below(self.constants.len())]))
                }
                3 => Some([0, n / 2, n.saturating_mul(2), -n][rng.below(4)]),
                _ => None,
            };
            let moved = match anchor {
                Some(anchor) => anchor.saturating_add([0, 0, 0, 1, -1][rng.below(5)]),
                None => n + [1, -1, 1, -1, 2, -2, 5, -5][rng.below(8)],
            };
            return Val::int(moved).unwrap_or(value);
        }
        // A place along the value's own recursion: any, but often the last, which extends a run.
        let (layout, mut path) = (self.machine.layout(sort), Vec::new());
        let mut here = value;
        while let Some((ctor, fields)) = self.machine.data(here) {
            let own: Vec<usize> =
                (0..fields.len()).filter(|at| sort.ctors()[ctor][*at] == sort).collect();
            let Some(&at) = own.get(rng.below(own.len().max(1))) else { break };
            path.push((here, at));
            here = fields[at];
        }
        let depth = if rng.below(3) == 0 { path.len() } else { rng.below(path.len() + 1) };
        let (old, below) =
            path.get(depth).map_or((here, None), |(old, _)| (*old, path.get(depth + 1)));
        let parts = self.machine.data(old).map(|(ctor, fields)| (ctor, Vals::from(fields)));
        let mut new = match (parts, rng.below(8)) {
            (Some(_), 0) if depth < path.len() => below.map_or(here, |(inner, _)| *inner),
            (Some(_), 1) if !path.is_empty() => {
                let (model, at) = path[rng.below(path.len())];
                self.with_field(model, at, old)
            }
            (Some((_, fields)), choice)
                if !layout.growing.is_empty() && (choice < 5 || fields.is_empty()) =>
            {
                let grown = self.fresh(rng, sort, 1, ints);
                let own = self.machine.data(grown).and_then(|(ctor, _)| {
                    let own: Vec<_> = sort.ctors()[ctor]
                        .iter()
                        .enumerate()
                        .filter(|(_, f)| **f == sort)
                        .collect();
                    own.get(rng.below(own.len().max(1))).map(|(at, _)| *at)
                });
                own.map_or(grown, |at| self.with_field(grown, at, old))
            }
            (Some((ctor, fields)), choice)
                if !fields.is_empty() && (choice > 2 || sort.ctors().len() == 1) =>
            {
                let at = rng.below(fields.len());
                let field = self.changed(rng, fields[at], sort.ctors()[ctor][at], ints);
                self.with_field(old, at, field)
            }
            _ => self.fresh(rng, sort, 2, ints),
        };
        for &(outer, at) in path[..depth].iter().rev() {
            new = self.with_field(outer, at, new);
        }
        new
    }

    fn with_field(&mut self, value: Val, at: usize, field: Val) -> Val {
        let Some((ctor, fields)) = self.machine.data(value) else { return value };
        let mut fields = Vals::from(fields);
        fields[at] = field;
        self.machine.work += 2;
        self.machine.construct(ctor, &fields)
    }
}
