//! Makes a counterexample smaller while it remains one.

use oath_kernel::logic::{Shape, Sort};

use super::machine::{Cell, Machine, Val};
use super::program::Program;

const MAX_RUNS: usize = 20_000;

/// Smaller inputs on which `program` is still false.
pub fn shrink(
    machine: &mut Machine,
    program: &Program,
    sorts: &[Sort],
    inputs: &[Val],
) -> Vec<Val> {
    let (mut best, mut runs) = (inputs.to_vec(), 0);
    'improved: while runs < MAX_RUNS {
        for (at, &sort) in sorts.iter().enumerate() {
            for candidate in smaller(machine, best[at], sort, 200) {
                let mut attempt = best.clone();
                attempt[at] = candidate;
                runs += 1;
                if machine.run(program, &attempt) == Val::FALSE {
                    best = attempt;
                    continue 'improved;
                }
            }
        }
        break;
    }
    best
}

/// Values one step simpler than `value`, boldest first, changed at most `depth` levels down.
fn smaller(machine: &mut Machine, value: Val, sort: Sort, depth: usize) -> Vec<Val> {
    let simplest = machine.simplest(sort);
    if value == simplest || depth == 0 {
        return Vec::new();
    }
    let mut found = vec![simplest];
    if let Some(n) = value.as_int() {
        let steps = std::iter::successors(Some(n / 2), |step| (step.abs() > 1).then_some(step / 2));
        let nearer = steps.map(|step| n - step).chain([n.abs()]).filter(|other| *other != n);
        found.extend(nearer.filter_map(Val::int));
    }
    if let (Cell::Data(ctor, fields), Shape::Data(ctors)) =
        (machine.cell(value).clone(), sort.shape())
    {
        let typed = fields.iter().zip(&ctors[ctor]);
        found.extend(typed.filter(|(_, field)| **field == sort).map(|(part, _)| *part));
        for (at, &field) in ctors[ctor].iter().enumerate() {
            for replacement in smaller(machine, fields[at], field, depth - 1) {
                let mut changed = fields.clone();
                changed[at] = replacement;
                found.push(machine.construct(ctor, &changed));
            }
        }
    }
    found
}
