//! Laws that say where a reader of a list stands once it has read what a writer wrote: a machine
//! after compiled code, a receiver after a frame.
//!
//! The goal gives the reader's first state. Its constructors are kept and the rest becomes
//! variables. Each part of the state afterwards is then found among all small terms.

mod inverse;
mod parts;
mod setting;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Sort};

use self::parts::{Part, column, describe, rebuilt};
use self::setting::{Reader, Setting};
use super::bank::{Bank, ROWS};
use super::{Explorer, FEW_TESTS, Law};
use crate::invent::{Invention, Inventions};
use crate::run::Run;
use crate::terms::{
    callee, claim_of, distinct, functions, guards, implication, is_join, is_recursive, is_stored,
    list_shape, reachable, renumbered_like, replaced, simplest, unfolded, variables,
    without_safety,
};
use crate::testing::Val;
use crate::tuning::TUNING;

const MOST_WRITERS: usize = 3;

impl Explorer {
    /// The laws for the goal's readers and writers.
    pub fn fusions(&mut self, inventions: &Inventions) -> Vec<Law> {
        if self.fusions.is_none() {
            let is_plain = |fun: Fun| !fun.definition().recursive;
            let goal = unfolded(&without_safety(&self.statements[0]), &is_plain);
            let readers = goal.subterms().into_iter().filter_map(Reader::of).take(2);
            let readers: Vec<Reader> = readers.collect();
            let laws = readers.iter().flat_map(|reader| self.laws_of(reader, inventions));
            let laws: Vec<Law> = laws.collect();
            self.fusions = Some(distinct(laws.into_iter().chain(self.inverses())));
        }
        self.fusions.clone().unwrap_or_default()
    }

    fn laws_of(&mut self, reader: &Reader, inventions: &Inventions) -> Vec<Law> {
        let (input, mut laws) = (&reader.call.args()[reader.list], Vec::new());
        let mut involved = reachable(functions(input), TUNING.horizon);
        involved.retain(|fun| is_stored(*fun) && fun.definition().recursive);
        let mut writers = involved.clone();
        writers.retain(|fun| fun.result() == input.sort());
        let join = writers.iter().copied().find(|fun| is_join(*fun) && self.is_append(*fun));
        writers.retain(|fun| Some(*fun) != join);
        involved.retain(|fun| fun.result() == Sort::bool() && fun.params() == [input.sort()]);
        for (at, phase) in reader.phases().iter().enumerate() {
            let written = writers.iter().take(MOST_WRITERS).filter_map(|writer| {
                let call = input.subterms().into_iter().find(|term| callee(term) == Some(*writer));
                Setting::written_by(phase, *writer, call)
            });
            let tested = involved.iter().take(MOST_WRITERS);
            let plain = tested.flat_map(|test| Setting::tested_by(phase, *test));
            for mut setting in written.chain(plain) {
                // A reader need only understand what the goal lets a writer be given.
                if let Some(writer) = callee(&setting.written) {
                    let mut premises = self.premises_of(writer);
                    premises.retain(|it| variables(it).iter().any(|it| is_recursive(it.sort())));
                    setting.guard = Expr::all(premises).substitute(setting.written.args());
                }
                if let Some(timed) = setting.outlasting(phase) {
                    let words = self.words(phase, &writers, &timed, inventions);
                    laws.extend(self.fuse(phase, timed, &words, join));
                }
                let is_own = at == 0 && callee(&setting.written).is_some();
                if is_own || self.stays_in_phase(phase, &setting) {
                    let words = self.words(phase, &writers, &setting, inventions);
                    laws.extend(self.fuse(phase, setting, &words, join));
                }
            }
        }
        let over_join = Run::of(&reader.call)
            .zip(join)
            .and_then(|(run, it)| run.over_append(it, &mut self.tester));
        laws.extend(over_join.filter(|_| !laws.is_empty()).map(|claim| (claim, None)));
        laws
    }

    fn is_append(&mut self, join: Fun) -> bool {
        self.as_join(join).len() == 2
    }

    /// Whether the reader ends in the phase that it starts in, as it does inside a token.
    fn stays_in_phase(&mut self, reader: &Reader, setting: &Setting) -> bool {
        let Some((_, states)) = self.states(reader, setting) else { return false };
        reader.phase().is_none_or(|(part, ctor)| {
            column(&mut self.tester.machine, &part.is(ctor), &states) == [Val::TRUE; ROWS]
        })
    }

    /// The functions in which a state may be described.
    fn words(
        &self,
        reader: &Reader,
        writers: &[Fun],
        setting: &Setting,
        inventions: &Inventions,
    ) -> Vec<Fun> {
        let called = reachable([reader.fun], TUNING.horizon);
        let mut words = self.signature.clone();
        words.retain(|fun| {
            let mut states =
                reader.fun.params().iter().enumerate().filter(|it| reader.is_state(it.0));
            let is_step = called.contains(fun)
                && states.any(|(_, sort)| *sort == fun.result())
                && (fun.params().len() > 1 || !fun.definition().recursive)
                && !is_join(*fun);
            let reads = reachable([*fun], TUNING.horizon).contains(&reader.fun);
            !is_step && !reads && !writers.contains(fun)
        });
        words.extend(callee(&setting.written));
        for sort in &setting.sorts {
            if !words.iter().any(|fun| is_join(*fun) && fun.result() == *sort) {
                words.extend(inventions.function(Invention::Append, *sort));
            }
        }
        words
    }

    fn fuse(
        &mut self,
        reader: &Reader,
        mut setting: Setting,
        words: &[Fun],
        join: Option<Fun>,
    ) -> Vec<Law> {
        let mut after = self.state_after(reader, &setting, words);
        if after.iter().any(|(_, found)| found.is_none()) && self.hold(reader, &mut setting, &after)
        {
            after = self.state_after(reader, &setting, words);
        }
        let reading = |state: &[Expr], list: Expr| {
            let mut args = state.to_vec();
            args[reader.list] = list;
            reader.fun.call(args)
        };
        let whole = reading(&setting.args, setting.written.clone());
        let params = Expr::vars(0, reader.fun.params());
        let moved = |at: usize| match reader.is_state(at) {
            true => rebuilt(&params[at], &after),
            false => Some(setting.args[at].clone()),
        };
        let moved: Option<Vec<Expr>> = (0..params.len()).map(moved).collect();
        let mut extra = None;
        let formula = match (&setting.rest, Run::of(&whole), moved) {
            (Some(rest), _, Some(moved)) => whole.equals(&reading(&moved, rest.clone())),
            (None, Some(run), Some(moved)) => whole.equals(&moved[run.state]),
            (None, run, None) => {
                let Some(state) = run.map(|_| whole.clone()).or_else(|| reader.state_in(&whole))
                else {
                    return Vec::new();
                };
                let known = after.iter().filter_map(|(part, found)| Some((part, found.as_ref()?)));
                let of_result = |part: &Expr| {
                    part.replace(&mut |term| params.contains(term).then(|| state.clone()))
                };
                let equations = Expr::all(known.map(|(part, found)| of_result(part).equals(found)));
                Expr::all(guards(&equations).into_iter().chain([equations]))
            }
            (None, None, Some(moved)) => {
                let Some(join) = join else { return Vec::new() };
                let followed = |rest: Expr| join.call(vec![setting.written.clone(), rest]);
                // The law has nothing to match where nothing follows, so that gets a word too.
                let nothing = simplest(join.result());
                extra = Some(match callee(&setting.written) {
                    Some(_) => setting.written.equals(&followed(nothing)),
                    None => setting.guard.implies(&whole.equals(&reading(&moved, nothing))),
                });
                let rest = Expr::var(setting.sorts.len(), join.result());
                reading(&setting.args, followed(rest.clone())).equals(&reading(&moved, rest))
            }
            _ => return Vec::new(),
        };
        let formula = setting.guard.implies(&formula);
        let counts = setting.constants.iter().filter(|(it, _)| it.sort() == Sort::int());
        let bounds = counts.map(|(count, start)| start.binary(Prim::Le, count)).collect::<Vec<_>>();
        let mut variants = [&[][..], &bounds].into_iter().map(|it| implication(it, &formula));
        let holds = |law: &Expr| self.tester.passes(&claim_of(law), FEW_TESTS);
        let Some(law) = variants.find(holds).filter(|law| law.as_bool().is_none()) else {
            return Vec::new();
        };
        let subject = renumbered_like(&setting.written, &law);
        let own = (claim_of(&law), subject.filter(|call| callee(call).is_some()));
        [own].into_iter().chain(extra.map(|extra| (claim_of(&extra), None))).collect()
    }

    /// Puts back the constants that the reader comes back to, but for those that it merely carries
    /// along. Says whether there are any.
    fn hold(&mut self, reader: &Reader, setting: &mut Setting, after: &[Part]) -> bool {
        let (mut args, mut written) = (setting.args.clone(), setting.written.clone());
        let put = |term: &Expr, constants: &[(Expr, Expr)]| {
            term.replace(&mut |part| {
                constants.iter().find(|it| it.0 == *part).map(|it| it.1.clone())
            })
        };
        args.iter_mut().chain([&mut written]).for_each(|it| *it = put(it, &setting.constants));
        let fixed = Setting { args, written, ..setting.clone() };
        let Some((_, states)) = self.states(reader, &fixed) else { return false };
        let machine = &mut self.tester.machine;
        let mut held = setting.constants.clone();
        held.retain(|(variable, constant)| {
            let own = after.iter().find(|(part, _)| part.substitute(&setting.args) == *variable);
            let value = machine.value_of(constant);
            own.is_some_and(|(part, found)| {
                found.as_ref() != Some(variable) && column(machine, part, &states) == [value; ROWS]
            })
        });
        setting.constants.retain(|constant| !held.contains(constant));
        setting.args.iter_mut().for_each(|arg| *arg = put(arg, &held));
        !held.is_empty()
    }

    /// Some tests, and for each the arguments that the reader has once the list is read.
    fn states(&mut self, reader: &Reader, setting: &Setting) -> Option<Tests> {
        let (rows, machine) =
            (self.tester.rows(&setting.sorts, 8 * ROWS), &mut self.tester.machine);
        let mut args = setting.args.clone();
        args[reader.list] = match &setting.rest {
            Some(rest) => replaced(&setting.written, rest, &simplest(rest.sort())),
            None => setting.written.clone(),
        };
        let mut compile =
            |terms: &[Expr]| -> Vec<_> { terms.iter().map(|term| machine.compile(term)).collect() };
        let (first, guard) = (compile(&args), compile(std::slice::from_ref(&setting.guard)));
        let calls = reader.fun.definition().calls.iter();
        let steps =
            calls.map(|call| compile(&[&call.args[..], &[Expr::all(call.path.clone())]].concat()));
        let steps: Vec<_> = steps.collect();
        let (nil, ..) = list_shape(args[reader.list].sort())?;
        let read = |row: &Vec<Val>| {
            (machine.run(&guard[0], row) == Val::TRUE).then_some(())?;
            let mut state: Vec<Val> = first.iter().map(|arg| machine.run(arg, row)).collect();
            while machine.data(state[reader.list])?.0 != nil {
                let mut steps = steps.iter().filter_map(|step| step.split_last());
                let (_, args) = steps.find(|(path, _)| machine.run(path, &state) == Val::TRUE)?;
                state = args.iter().map(|arg| machine.run(arg, &state)).collect();
            }
            Some((row.clone(), state))
        };
        let tests: Tests = rows.iter().take(8 * ROWS).filter_map(read).take(ROWS).unzip();
        (tests.0.len() == ROWS).then_some(tests)
    }

    fn state_after(&mut self, reader: &Reader, setting: &Setting, words: &[Fun]) -> Vec<Part> {
        let params = Expr::vars(0, reader.fun.params()).into_iter().enumerate();
        let params = params.filter(|(at, _)| reader.is_state(*at)).map(|(_, param)| param);
        let Some((rows, states)) = self.states(reader, setting) else {
            return params.map(|param| (param, None)).collect();
        };
        let mut given = distinct(setting.args.iter().chain([&setting.written]).flat_map(variables));
        given.retain(|variable| Some(variable) != setting.rest.as_ref());
        let machine = &mut self.tester.machine;
        let (bank, mut found) = (Bank::new(machine, words, &given, &rows), Vec::new());
        params.for_each(|param| describe(machine, &bank, &states, (param, 0), &mut found));
        found
    }
}

/// The inputs of each test, and the reader's last arguments in each.
type Tests = (Vec<Vec<Val>>, Vec<Vec<Val>>);
