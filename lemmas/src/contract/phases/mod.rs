//! A goal about runs over one list of events, as a transition system.
//!
//! The states of the runs, and the counts that the goal takes of the events, become its variables.

mod candidates;

pub(super) use candidates::exclusions;

use oath_kernel::logic::{Expr, Op, Sort};
use oath_kernel::proof::{Claim, EVALUATION_FUEL, View, evaluate};
use rustc_hash::FxHashSet;

use crate::invent::{Invention, Inventions};
use crate::run::{Run, homomorphism};
use crate::terms::{
    callee, contains, distinct, functions, horn, implication, is_choice, is_recursive, list_shape,
    parts, replaced, unfolded, var_index, without_safety,
};
use crate::testing::{Rng, Sampler, Tester, Val};
use crate::tuning::TUNING;

const WALKS: usize = 240;
const STEPS: usize = 16;
/// How many of the last states to show something new a walk may go on from.
const NEWEST: usize = 4;
/// Branches are followed as in a tree, however much they share.
const LARGEST_BRANCHED: u32 = 20_000;

/// A goal about runs, as a transition system.
pub struct System {
    /// The goal's own variables, then one for each tracked call, then the fields of one event.
    sorts: Vec<Sort>,
    /// The goal's variables, then the tracked calls: what the first variables stand for.
    pub meaning: Vec<Expr>,
    /// The same variables before any event, and after one more.
    pub first: Vec<Expr>,
    /// See [`Self::first`].
    pub next: Vec<Expr>,
    /// The goal's conditions that no event changes.
    pub premises: Vec<Expr>,
    /// The rest of the goal.
    pub goal: Expr,
    /// The first of the runs.
    pub run: Expr,
}

impl System {
    /// The system for `claim`, if that is about runs from a fixed start and counts of their events.
    pub fn of(claim: &Claim, tester: &mut Tester, inventions: &Inventions) -> Option<Self> {
        let formula = unfolded(&without_safety(claim.body()), &|fun| !fun.definition().recursive);
        let behind = |call: &Expr| Run::behind(call, inventions);
        let mut runs = formula.subterms().into_iter().filter_map(|it| Run::of(it).or(behind(it)));
        let run = runs.find(Run::is_from_constant)?;
        let (events, own) = (run.call.args()[run.events].clone(), claim.variables().len());
        let (list, (nil, cons, tail)) = (events.sort(), list_shape(events.sort())?);
        let mut tracked = tracked(&formula, &events);
        let hidden = tracked.iter().filter_map(|term| Some(behind(reader(term, &events)?)?.call));
        tracked = distinct(hidden.collect::<Vec<_>>().into_iter().chain(tracked));
        let mut sorts = claim.variables().to_vec();
        sorts.extend(tracked.iter().map(|call| call.sort()));
        let (held, empty) = (Expr::vars(0, &sorts), Expr::new(Op::Ctor(list, nil), Vec::new()));
        let mut fields = Expr::vars(sorts.len(), &list.ctors()[cons]);
        fields[tail] = empty.clone();
        let single = Expr::new(Op::Ctor(list, cons), fields);
        sorts.extend(&list.ctors()[cons]);

        let abstracted = formula.replace(&mut |term| {
            tracked.iter().position(|call| call == term).map(|at| held[own + at].clone())
        });
        let recurs = |term: &Expr| functions(term).iter().any(|fun| fun.definition().recursive);
        var_index(&events).filter(|_| !contains(&abstracted, &events) && !recurs(&abstracted))?;
        let (mut first, mut next) = (held[..own].to_vec(), held[..own].to_vec());
        for (call, variable) in tracked.iter().zip(&held[own..]) {
            let mut last = replaced(call, &events, &single);
            if let Some(run) = Run::of(call) {
                let mut args = last.args().to_vec();
                args[run.state] = variable.clone();
                last = last.with_args(args);
            } else {
                let inner = reader(call, &events)?;
                if let Some(run) = behind(inner) {
                    // The last event meets the state that the others leave.
                    let state = &held[own + tracked.iter().position(|it| *it == run.call)?];
                    let mut args = inner.args().to_vec();
                    *args.iter_mut().find(|arg| **arg == run.call.args()[run.state])? =
                        state.clone();
                    last =
                        replaced(&replaced(call, inner, &inner.with_args(args)), &events, &single);
                }
                let list = if inner == call { &events } else { inner };
                let append = inventions.function(Invention::Append, list.sort())?;
                let any = Expr::var(sorts.len(), list.sort());
                let observer = replaced(call, list, &any);
                let (_, Op::Prim(join)) =
                    homomorphism(&observer, &any, append, tester, inventions)?
                else {
                    return None;
                };
                last = variable.binary(join, &last);
            }
            first.push(worked_out(&replaced(call, &events, &empty))?);
            next.push(worked_out(&last)?);
        }
        let (conditions, conclusion) = horn(&abstracted);
        let (premises, changing): (Vec<_>, Vec<_>) =
            conditions.into_iter().partition(|condition| condition.scope() as usize <= own);
        let goal = implication(&changing, &conclusion);
        let meaning = held[..own].iter().chain(&tracked).cloned().collect();
        Some(Self { sorts, meaning, first, next, premises, goal, run: run.call })
    }

    /// Every state on the way of some walks whose parameters meet the premises.
    fn walk(&self, tester: &mut Tester) -> Vec<Vec<Val>> {
        let (rows, count) = (tester.rows(&self.sorts, TUNING.few_tests), self.next.len());
        let (machine, mut rng, mut states) = (&mut tester.machine, Rng::new(6), Vec::new());
        let premise = machine.compile(&Expr::all(self.premises.iter().cloned()));
        let [first, next] = [&self.first, &self.next]
            .map(|terms| terms.iter().map(|term| machine.compile(term)).collect::<Vec<_>>());
        let starts = rows.iter().filter(|row| machine.run(&premise, row) == Val::TRUE);
        let starts: Vec<&Vec<Val>> = starts.take(WALKS).collect();
        let moving = Expr::vars(0, &self.sorts[..count]).iter().flat_map(parts).collect::<Vec<_>>();
        let choices = moving.iter().filter(|part| is_choice(part.sort()));
        let choices: Vec<_> = choices.map(|part| machine.compile(part)).collect();
        // Going on from states that showed something new gets past a countdown or a handshake.
        let (mut seen, mut frontier) = (FxHashSet::default(), Vec::<Vec<Val>>::new());
        for (walk, row) in starts.iter().cycle().take(WALKS).enumerate() {
            let back = rng.below([1, NEWEST, frontier.len().max(1)][walk % 3]);
            let newest = frontier.iter().rev().nth(back).filter(|_| walk % 3 > 0);
            let start = || first.iter().map(|term| machine.run(term, row)).collect();
            let mut state: Vec<Val> = newest.cloned().unwrap_or_else(start);
            let mut sampler = Sampler::varied(&mut rng, &tester.constants);
            for _ in 0..STEPS {
                let phase: Vec<Val> = choices.iter().map(|it| machine.run(it, &state)).collect();
                frontier.extend(seen.insert(phase).then(|| state.clone()));
                states.push(state.clone());
                state.extend(
                    self.sorts[count..].iter().map(|sort| sampler.value(machine, *sort, 1)),
                );
                state = next.iter().map(|term| machine.run(term, &state)).collect();
            }
        }
        states.retain(|state| !state.contains(&Val::UNDEFINED));
        distinct(states)
    }
}

/// `term` with its calls unfolded, in each branch where they are given one list or another.
fn worked_out(term: &Expr) -> Option<Expr> {
    fn branched(call: &Expr) -> Option<Expr> {
        let at = *callee(call)?.definition().descent.first()?;
        let (Op::Ite, [test, yes, no]) = (call.args()[at].op(), call.args()[at].args()) else {
            return None;
        };
        let [yes, no] = [yes, no].map(|list| {
            let call = replaced(call, &call.args()[at], list);
            branched(&call).unwrap_or(call)
        });
        Some(test.ite(&yes, &no))
    }
    let evaluated = |term: &Expr| evaluate(term, &View::default(), &mut (EVALUATION_FUEL / 50));
    let once = evaluated(term)?;
    evaluated(&once.replace(&mut |call| (call.size() < LARGEST_BRANCHED).then(|| branched(call))?))
}

/// The calls on `events` in `formula`. Where one makes a list of replies, it is the counts of those.
fn tracked(formula: &Expr, events: &Expr) -> Vec<Expr> {
    let is_tracked = |term: &&Expr| {
        reader(term, events).is_some() && (Run::of(term).is_some() || !is_recursive(term.sort()))
    };
    formula.subterms().into_iter().filter(is_tracked).cloned().collect()
}

/// The call on `events` that `term` is, or whose replies it counts.
fn reader<'a>(term: &'a Expr, events: &Expr) -> Option<&'a Expr> {
    let reads = |call: &&Expr| callee(call).is_some() && call.args().contains(events);
    let replies =
        term.args().iter().filter(|arg| is_recursive(arg.sort()) && Run::of(arg).is_none());
    callee(term).and([term].into_iter().chain(replies).find(reads))
}
