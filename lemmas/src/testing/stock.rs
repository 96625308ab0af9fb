//! Lists of events that get somewhere.
//!
//! Most random events are refused by the state that they meet. So each list is grown one event at a
//! time, keeping the events that change the state, and above all those that lead to a new kind.

use oath_kernel::logic::{Expr, Op, Sort};
use rustc_hash::FxHashSet;

use super::hunt::outline;
use super::{Rng, Sampler, Tester, Val};
use crate::run::Run;
use crate::terms::{inlined, list_shape, variables};

const LISTS: usize = 40;
const LONGEST: usize = 18;
const LONGEST_STREAKS: usize = 150;
const TRIES: usize = 6;

impl Tester {
    pub(super) fn stock_runs(&mut self, formula: &Expr) {
        let plain = inlined(formula);
        for run in
            plain.subterms().into_iter().filter_map(Run::of).filter(Run::is_from_constant).take(2)
        {
            // Plain numbers make a run like any other list.
            let items = run.call.args()[run.events].sort().parts();
            if items.iter().filter(|item| !item.ctors().is_empty()).count() > 1 {
                self.stock_run(&run);
            }
        }
    }

    /// The first few of `events`, each many times over. Any other value stays as it is.
    pub(super) fn in_streaks(&mut self, events: Val, sort: Sort, times: usize) -> Val {
        let Some((nil, cons, tail)) = list_shape(sort).filter(|_| self.stock.contains_key(&sort))
        else {
            return events;
        };
        let (mut cells, mut rest) = (Vec::new(), events);
        while let Some((_, fields)) = self
            .machine
            .data(rest)
            .filter(|it| it.0 == cons && cells.len() < LONGEST_STREAKS / times)
        {
            cells.push(fields.to_vec());
            rest = fields[tail];
        }
        let empty = self.machine.construct(nil, &[]);
        cells.iter().flat_map(|cell| std::iter::repeat_n(cell, times)).rfold(empty, |rest, cell| {
            let mut fields = cell.clone();
            fields[tail] = rest;
            self.machine.construct(cons, &fields)
        })
    }

    fn stock_run(&mut self, run: &Run) -> Option<()> {
        let (call, mut rng, mut kinds) = (&run.call, Rng::new(4), FxHashSet::default());
        let (list, state_sort) = (call.args()[run.events].sort(), call.sort());
        let (nil, cons, tail) = list_shape(list)?;
        let mut sorts = vec![list; call.scope() as usize];
        variables(call)
            .iter()
            .for_each(|variable| sorts[variable.scope() as usize - 1] = variable.sort());
        let programs: Vec<_> = call.args().iter().map(|arg| self.machine.compile(arg)).collect();
        let (op, empty): (&Op, _) = (call.op(), self.machine.construct(nil, &[]));
        for _ in 0..LISTS {
            let row =
                Sampler::varied(&mut rng, &self.constants).values(&mut self.machine, &sorts, 2);
            let mut args: Vec<Val> =
                programs.iter().map(|program| self.machine.run(program, &row)).collect();
            let (mut style, mut events) = (Rng::new(rng.draw()), Vec::new());
            let mut sampler = Sampler::varied(&mut style, &self.constants);
            for _ in 0..2 + rng.below(LONGEST) {
                let mut best: Option<(usize, Val, Val)> = None;
                // An event that is refused belongs in a run too.
                for _ in 0..if rng.below(6) == 0 { 1 } else { TRIES } {
                    args[run.events] = sampler.value(&mut self.machine, list, 1);
                    let is_single = self
                        .machine
                        .data(args[run.events])
                        .is_some_and(|(ctor, fields)| ctor == cons && fields[tail] == empty);
                    let next =
                        if is_single { self.machine.operate(op, &args) } else { Val::UNDEFINED };
                    let is_new = !kinds.contains(&outline(&self.machine, next, 4, &mut None, 0));
                    let merit = usize::from(next != args[run.state]) * (2 + rng.below(4))
                        + 3 * usize::from(is_new);
                    if next != Val::UNDEFINED && best.is_none_or(|(most, ..)| merit > most) {
                        best = Some((merit, args[run.events], next));
                    }
                }
                let Some((_, event, next)) = best else { break };
                kinds.insert(outline(&self.machine, next, 4, &mut None, 0));
                events.push(event);
                args[run.state] = next;
                if rng.below(3) == 0 {
                    let whole = events.iter().rfold(empty, |rest, event| {
                        let mut fields = self
                            .machine
                            .data(*event)
                            .map_or(Vec::new(), |(_, fields)| fields.to_vec());
                        fields[tail] = rest;
                        self.machine.construct(cons, &fields)
                    });
                    self.stock.entry(list).or_default().push(whole);
                    self.stock.entry(state_sort).or_default().push(next);
                }
            }
        }
        Some(())
    }
}
