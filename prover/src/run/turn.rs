//! One definition's turn in one round: each open property is replayed, tested or searched.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use oath_kernel::lang::{FUEL, Hash, Prim, Prop, Ty};
use oath_kernel::logic::{Expr, Fun, FunKind};
use oath_kernel::proof::{Claim, Theorem};
use oath_lemmas::terms::{functions, operands, owner};
use oath_lemmas::tuning::TUNING;

use super::attempt::{Found, Task};
use super::{Property, Run};
use crate::certificate::Certified;
use crate::present::Presenter;
use crate::refute;
use crate::state::{Cause, Report};
use crate::{Event, Limit, Method, Outcome, Proof, PropertyId, Reason, Verdict};

/// One property in one round.
pub(super) struct Turn<'a> {
    pub run: &'a Run<'a>,
    pub node: usize,
    pub id: PropertyId,
    pub prop: &'a Prop,
    pub round: usize,
    pub state: Property,
}

impl Run<'_> {
    pub(super) fn turn(&self, node: usize, round: usize) {
        let definition = self.graph.hashes[node];
        let props = self.prover.world.env.func(&definition).map_or(&[][..], |func| &func.props);
        for (index, prop) in props.iter().enumerate() {
            let state = self.properties(node)[index].clone();
            if state.settled || self.finished.load(Ordering::Relaxed) {
                continue;
            }
            let (id, started) = (PropertyId { definition, index }, Instant::now());
            let mut turn = Turn { run: self, node, id, prop, round, state };
            // The search is untrusted, so a bug in it costs one property and not the run.
            let verdict = catch_unwind(AssertUnwindSafe(|| turn.take())).unwrap_or_else(|_| {
                Some(Verdict::Open(Reason::Aborted("the search hit a bug in oath".into())))
            });
            let mut state = turn.state;
            state.elapsed += started.elapsed();
            self.timeline.inspect(|timeline| timeline.record(id, started));
            state.settled = verdict.is_some();
            let target = self.targets.contains(&id);
            if let Some(verdict) =
                verdict.filter(|verdict| target || !matches!(verdict, Verdict::Open(_)))
            {
                self.send(Event::Settled(Outcome {
                    property: id,
                    target,
                    verdict,
                    elapsed: state.elapsed,
                }));
            }
            self.properties(node)[index] = state;
        }
    }
}

impl Turn<'_> {
    /// The property's final verdict, if this turn reaches one.
    fn take(&mut self) -> Option<Verdict> {
        if self.run.prover.solver().is_interrupted() {
            return Some(Verdict::Open(Reason::Budget(Limit::Interrupted)));
        }
        if self.round == 0
            && let Some(verdict) = self.without_search()
        {
            return Some(verdict);
        }
        let claim = self.state.claim.clone()?;
        let was_cut_short = self
            .state
            .report
            .as_ref()
            .is_some_and(|(_, report)| matches!(report.cause, Cause::Aborted(_)));
        let found =
            if self.run.search { self.search(&claim) } else { Some(Cause::NoSearch.into()) };
        let work = self.run.rounds[self.round];
        match found {
            Some(Found::Proof(proof)) => {
                return Some(self.proven(Arc::new(proof.under(claim.key())), self.round, false));
            }
            Some(Found::Counterexample(inputs)) => {
                let verdict = self.tried_on(&inputs);
                self.state.report =
                    Some((work, Arc::new(Report { inputs, ..Cause::Stuck.into() })));
                return Some(verdict);
            }
            Some(Found::Nothing(report)) if !report.inputs.is_empty() => {
                let verdict = self.tried_on(&report.inputs);
                self.state.report = Some((work, report));
                return Some(verdict);
            }
            // A cheap round's diagnosis does not replace a dear one's.
            Some(ref found @ Found::Nothing(ref report))
                if found.is_cut_short()
                    || was_cut_short
                    || self.written().is_some()
                    || self.state.report.as_ref().is_none_or(|(spent, _)| *spent <= work) =>
            {
                let merged = self.state.report.as_ref().map(|(_, earlier)| report.after(earlier));
                self.state.report = Some((work, merged.map_or_else(|| report.clone(), Arc::new)));
            }
            _ => {}
        }
        let (_, report) = self.state.report.as_ref()?;
        let is_final = match report.cause {
            Cause::Interrupted => true,
            // A solver that failed once gets one more chance.
            Cause::Aborted(_) => was_cut_short,
            _ => claim.variables().is_empty() && matches!(report.cause, Cause::MayRaise(_)),
        };
        (is_final || self.round + 1 == self.run.rounds.len())
            .then(|| Verdict::Open(self.reason(report, &claim)))
    }

    /// The verdict that inputs give on which the claim fails. Properties that share a claim share
    /// these inputs too, yet one may be false on them where another raises.
    fn tried_on(&self, inputs: &[Expr]) -> Verdict {
        let env = self.run.prover.world.env;
        let Some(inputs) = refute::terms(env, inputs) else {
            return Verdict::Open(Reason::Stuck(None));
        };
        match refute::run(env, self.id.definition, self.prop, &inputs) {
            Ok(false) => Verdict::Refuted(inputs),
            Err(error) if !error.is_limit() => {
                Verdict::Open(Reason::MayRaise { error: error.to_string(), inputs: Some(inputs) })
            }
            _ => Verdict::Open(Reason::Stuck(None)),
        }
    }

    /// Why `claim` has no verdict, by the report of its search.
    pub fn reason(&self, report: &Report, claim: &Claim) -> Reason {
        let presenter = self.presenter().with_helpers(self.run.prover.world.inventions);
        let has_ended =
            matches!(report.cause, Cause::Stuck | Cause::Resources | Cause::MayRaise(_));
        match has_ended.then(|| path_to_function_equality(claim.body(), &mut Vec::new())).flatten()
        {
            Some(path) => Reason::Unsupported {
                construct: "`==` on a type that can hold a function".into(),
                path: path.into_iter().map(|code| presenter.definition(code)).collect(),
            },
            None => presenter.reason(report, claim),
        }
    }

    /// A verdict from a recorded witness, from evaluation, or from a recorded certificate.
    fn without_search(&mut self) -> Option<Verdict> {
        let (env, definition, prop) = (self.run.prover.world.env, self.id.definition, self.prop);
        if let Some(inputs) = self.run.witnesses.get(&self.id)
            && refute::run(env, definition, prop, inputs) == Ok(false)
        {
            return Some(Verdict::Refuted(inputs.clone()));
        }
        let claim = Claim::of_property(env, definition, prop);
        if prop.binders.is_empty() || claim.as_ref().map_or(true, |claim| claim.body().scope() == 0)
        {
            match Theorem::by_evaluation(env, definition, prop, FUEL) {
                Ok(Some(theorem)) => {
                    let key = claim.map_or_else(
                        |_| Hash::of(&[&definition.0[..], &prop.encode()].concat()),
                        |claim| claim.key(),
                    );
                    let proof =
                        Proof::new(env, self.id, &theorem, key.to_string(), Method::Evaluation);
                    return Some(self.confirmed(paired(proof), None));
                }
                _ if !prop.binders.is_empty() => {}
                Ok(None) => return Some(Verdict::Refuted(Vec::new())),
                Err(error) if error.is_limit() => {}
                Err(error) => {
                    return Some(Verdict::Open(Reason::MayRaise {
                        error: error.to_string(),
                        inputs: Some(Vec::new()),
                    }));
                }
            }
        }
        let claim = match claim {
            Ok(claim) => claim,
            Err(why) => {
                let presenter = self.presenter();
                let path = why.path.into_iter().map(|code| presenter.definition(code)).collect();
                return Some(Verdict::Open(Reason::Unsupported {
                    construct: why.construct.into(),
                    path,
                }));
            }
        };
        self.state.claim = Some(claim.clone());
        let mut solver = self.run.prover.solver();
        if let Some((proof, round)) = self.run.replayer.property(&claim, &mut solver) {
            // The two are equal, and one copy is enough.
            self.state.claim = Some(proof.claim.clone());
            return Some(self.proven(proof, round.min(self.run.rounds.len() - 1), true));
        }
        // A replay that the solver did not finish is no evidence that the proof is lost.
        let interrupted = solver.is_interrupted().then_some(Limit::Interrupted);
        solver
            .fault
            .map(Reason::Aborted)
            .or(solver.limit.or(interrupted).map(Reason::Budget))
            .map(Verdict::Open)
    }

    fn proven(&mut self, proof: Arc<Certified>, round: usize, replayed: bool) -> Verdict {
        let verdict = self.confirmed(paired(self.proof(&proof, replayed)), Some(&proof));
        if matches!(verdict, Verdict::Proven(_)) {
            self.record(&proof, round, |record| self.run.send(Event::Record(record)));
            self.state.proven = Some((proof, round));
        }
        verdict
    }

    /// `None` if it has had as much work with these very lemmas.
    fn search(&mut self, claim: &Claim) -> Option<Found> {
        let (prover, work) = (&self.run.prover, self.run.rounds[self.round]);
        let most = self.state.tried.iter().map(|(_, spent)| *spent).max().unwrap_or(0);
        let mut task = self.task(claim, work);
        let offer = task.offer(prover.world);
        if self.state.tried.iter().any(|(known, spent)| *known == offer && *spent >= work) {
            return None;
        }
        let safety = prover.safety(claim, &task.library, work.max(most).max(TUNING.cheap_work));
        for (fun, _) in safety.measured.iter().filter(|(_, ends)| *ends) {
            // At a type with few values, such as Bool, a recursion may end that otherwise does not.
            if let FunKind::Stored(code, types) = fun.kind()
                && types.iter().all(|ty| *ty == Ty::Int)
            {
                self.run.send(Event::Terminates(self.presenter().definition(*code)));
            }
        }
        task.library.extend(safety.totals);
        task.refutable = (work > most).then_some((self.id.definition, self.prop));
        let working = || {
            if self.run.targets.contains(&self.id) {
                self.run.send(Event::Working(self.id));
            }
        };
        let found = safety.trouble.unwrap_or_else(|| prover.attempt(&task, &working));
        self.state.tried.extend((!found.is_cut_short()).then_some((offer, work)));
        let endless = safety.measured.iter().find(|(_, ends)| !ends).map(|(fun, _)| fun.kind());
        Some(match (found, endless) {
            (Found::Nothing(report), Some(FunKind::Stored(code, _)))
                if report.inputs.is_empty()
                    && !matches!(report.cause, Cause::Aborted(_) | Cause::Interrupted) =>
            {
                Found::Nothing(Arc::new(Report {
                    cause: Cause::Termination(code.to_string()),
                    ..Report::clone(&report)
                }))
            }
            (found, _) => found,
        })
    }

    pub fn task<'c>(&self, claim: &'c Claim, work: u64) -> Task<'c> {
        let hints = self.hints();
        let (retyped, suggested) =
            if self.round > 0 { self.analogues(claim) } else { Default::default() };
        let path = if work <= self.run.rounds[self.round.min(5)] {
            self.run.replayer.path(claim)
        } else {
            Vec::new()
        };
        let work = if path.is_empty() { work } else { work.max(TUNING.guessing_work) };
        self.with_steps(Task {
            suggested,
            nearby: if work > TUNING.cheap_work { self.statements(claim) } else { Vec::new() },
            path,
            ..Task {
                library: [self.library(claim, &hints), retyped].concat(),
                hints,
                ..Task::new(claim, Vec::new(), work)
            }
        })
    }

    fn hints(&self) -> Vec<Claim> {
        let own = self.run.hints.iter().filter(|(id, _)| *id == self.id);
        own.filter_map(|(_, hint)| {
            Claim::of_property(self.run.prover.world.env, self.id.definition, hint).ok()
        })
        .collect()
    }

    pub fn presenter(&self) -> Presenter<'_> {
        let nearby: Vec<Hash> =
            self.nearby().into_iter().map(|node| self.run.graph.hashes[node]).collect();
        Presenter::new(self.run.prover.world.env, &nearby)
    }
}

/// The code of the calls that lead to an `==` which might meet a function. The logic takes each
/// such comparison to raise, so no lemma can help.
fn path_to_function_equality(formula: &Expr, seen: &mut Vec<Fun>) -> Option<Vec<Hash>> {
    let compares = |term: &&Expr| {
        operands(term, Prim::Eq).is_some_and(|(left, _)| left.sort().holds_function())
    };
    if formula.subterms().iter().any(compares) {
        return Some(Vec::new());
    }
    functions(formula).into_iter().find_map(|fun| {
        let fun = owner(fun);
        if seen.contains(&fun) || seen.len() >= TUNING.horizon {
            return None;
        }
        seen.push(fun);
        let mut path = path_to_function_equality(fun.definition().body.as_ref()?, seen)?;
        if let FunKind::Stored(code, _) = fun.kind() {
            path.insert(0, *code);
        }
        Some(path)
    })
}

fn paired(proof: Option<Proof>) -> Verdict {
    proof.map_or_else(
        || Verdict::Open(Reason::Aborted("the theorem is not this property".into())),
        Verdict::Proven,
    )
}
