//! Walks a run towards states that show something new.
//!
//! A card reaches its last box only after dozens of the right events, which no random list has. So
//! each walk goes on from a state that was news to whoever watches.

use oath_kernel::logic::{Expr, Op, Sort};

use crate::run::Run;
use crate::terms::{list_shape, variables};
use crate::testing::{Machine, Rng, Sampler, Tester, Val};
use crate::tuning::TUNING;

const WALKS: usize = 400;
const STEPS: usize = 12;
/// How many of the last states that were news a walk may prefer.
const NEWEST: usize = 4;
/// The most numbers in a state that a walk goes on from.
const LARGEST: usize = 24;
/// Beyond any bound that a program is likely to keep to.
const WILD: i64 = 100_000;

/// Shows `is_news` the states of some walks: values for the run's variables, with the state in place
/// of the events.
pub fn walk(
    tester: &mut Tester,
    run: &Run,
    premises: &[Expr],
    is_news: &mut dyn FnMut(&mut Machine, &[Val]) -> bool,
) -> Option<()> {
    let (call, mut rng) = (&run.call, Rng::new(7));
    let (list, at) = (call.args()[run.events].sort(), call.scope() as usize - 1);
    let (nil, cons, tail) = list_shape(list)?;
    let mut sorts = vec![Sort::bool(); at + 1];
    variables(call).iter().for_each(|it| sorts[it.scope() as usize - 1] = it.sort());
    let (rows, machine) = (tester.rows(&sorts, TUNING.few_tests), &mut tester.machine);
    let premise = machine.compile(&Expr::all(premises.iter().cloned()));
    let programs: Vec<_> = call.args().iter().map(|arg| machine.compile(arg)).collect();
    let mut starts: Vec<Vec<Val>> = rows.iter().take(TUNING.few_tests).cloned().collect();
    starts.retain(|row| machine.run(&premise, row) == Val::TRUE);
    starts.iter_mut().for_each(|row| row[at] = machine.run(&programs[run.state], row));
    let (empty, mut frontier) =
        (machine.operate(&Op::Ctor(list, nil), &[]), Vec::<Vec<Val>>::new());
    for (walk, start) in starts.iter().cycle().take(WALKS).enumerate() {
        let back = rng.below([1, NEWEST, frontier.len().max(1), 1][walk % 4]);
        let mut row =
            frontier.iter().rev().nth(back).filter(|_| walk % 4 > 0).unwrap_or(start).clone();
        let mut args: Vec<Val> = programs.iter().map(|arg| machine.run(arg, &row)).collect();
        let mut style = Rng::new(rng.draw());
        let mut sampler = Sampler::varied(&mut style, &tester.constants);
        // An event does little unless it names something in the state.
        let mut known = numbers(machine, row[at], call.sort());
        known.extend([WILD, -WILD].into_iter().filter(|_| walk % 8 == 7).filter_map(Val::int));
        sampler.favour(&known);
        for _ in 0..STEPS {
            let mut fields: Vec<Val> =
                list.ctors()[cons].iter().map(|sort| sampler.value(machine, *sort, 1)).collect();
            fields[tail] = empty;
            args[run.events] = machine.operate(&Op::Ctor(list, cons), &fields);
            args[run.state] = row[at];
            let next = machine.operate(call.op(), &args);
            if next != Val::UNDEFINED && next != row[at] {
                row[at] = next;
                if is_news(machine, &row) && numbers(machine, next, call.sort()).len() <= LARGEST {
                    frontier.push(row.clone());
                }
            }
        }
    }
    Some(())
}

fn numbers(machine: &Machine, value: Val, sort: Sort) -> Vec<Val> {
    let mut found = Vec::new();
    machine.gather(value, sort, Sort::int(), &mut (4 * LARGEST), &mut found);
    found
}
