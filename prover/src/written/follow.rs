//! Has the search close each case that an outline leaves, in the order in which they are written.

use std::rc::Rc;
use std::sync::Arc;

use oath_kernel::lang::Ty;
use oath_kernel::logic::Expr;
use oath_kernel::proof::{Arithmetic, Case, Claim, Instance, Rule, Source};
use oath_lemmas::terms::{claim_of, distinct, implication, var_index, variables, without_safety};
use oath_lemmas::testing::{Hunt, Tester, shrink};
use oath_lemmas::tuning::TUNING;
use oath_steps::Place;

use super::lower::{Cited, Lowering};
use super::outline::{Fact, Ground, Outline, Situation, Tree};
use super::{FailedStep, StepFault, WRITTEN, Written};
use crate::certificate::{Certified, leaves};
use crate::refute::Refuter;
use crate::run::{Found, Prover, Task};
use crate::schedule::Search;
use crate::solver::Solver;
use crate::state::{Cause, Report, Stuck};
use crate::strategy::{Branch, Closing, Hypothesis, Scheme, Step};

/// How many lemmas deep a proof goes to get them at other types.
const DEEPEST: usize = 8;

/// The first step that fails, and the case in which it does.
struct Failure {
    step: FailedStep,
    stuck: Option<Stuck>,
}

type Closed = Result<Rule, Box<Failure>>;

impl Prover<'_> {
    /// The attempt on a task that has steps. No other proof is sought, so a wrong step is shown.
    pub(crate) fn follow(&self, task: &Task, written: &Written, solver: &mut Solver) -> Found {
        let outline = Outline::new(Lowering { env: self.world.env, written }, task.claim);
        let mut library = task.library.clone();
        let mut missing = None;
        for (step, cited) in &outline.cited {
            match self.lemma(cited, written, task, &library) {
                Found::Proof(proof) if library.iter().any(|known| known.claim == proof.claim) => {}
                Found::Proof(proof) => library.push(proof),
                found if found.is_cut_short() => return found,
                _ => _ = missing.get_or_insert(*step),
            }
        }
        let mut report = match missing {
            Some(step) => {
                Cause::Step(Box::new(failed(written, step, StepFault::Unproven, &[]))).into()
            }
            None => match self.close_all(task, written, &outline, library, solver) {
                Ok(proof) if proof.check(solver).is_some() => return Found::Proof(proof),
                Ok(_) if solver.limit.is_some() => Cause::Watchdog.into(),
                Ok(_) => Cause::Resources.into(),
                Err(report) => *report,
            },
        };
        if let Some((definition, prop)) = task.refutable {
            let mut refuter = Refuter::new(self.world.env, definition, prop, task.claim);
            let work = task.work * TUNING.refuting_share / 100;
            let tested = refuter.test(work, &|| solver.is_interrupted());
            if let Some(inputs) = tested.or_else(|| refuter.solve(solver, work)) {
                return Found::Counterexample(inputs);
            }
            if let Some((error, inputs)) = refuter.raised.take() {
                report = Report { inputs, ..Cause::MayRaise(error).into() };
            }
            (report.tests, report.depth) = (refuter.tests, refuter.depth);
        }
        Found::Nothing(Arc::new(report))
    }

    /// The proof of a lemma that a step names. One that has no turn of its own is proven here.
    fn lemma(
        &self,
        cited: &Cited,
        user: &Written,
        task: &Task,
        library: &[Arc<Certified>],
    ) -> Found {
        if let Some(known) = library.iter().find(|known| known.claim == cited.claim) {
            return Found::Proof(known.clone());
        }
        let is_as_stated = cited.types.iter().all(|ty| *ty == Ty::Int);
        if (is_as_stated && user.unproven.contains(&cited.subject))
            || cited.claim == *task.claim
            || user.depth == DEEPEST
        {
            return Cause::Stuck.into();
        }
        let written = self.scripts.at(cited.subject, &cited.types);
        let mut own = Task::new(&cited.claim, library.to_vec(), task.work);
        own.library.extend(self.safety(&cited.claim, library, task.work).totals);
        own.suggested.clone_from(&task.suggested);
        own.written = written.map(|written| Written { depth: user.depth + 1, ..written });
        self.attempt_once(&own)
    }

    fn close_all(
        &self,
        task: &Task,
        written: &Written,
        outline: &Outline,
        library: Vec<Arc<Certified>>,
        solver: &mut Solver,
    ) -> Result<Arc<Certified>, Box<Report>> {
        let (claim, work) = (task.claim, task.work);
        let mut search = Search::new(self.world, claim, library, solver);
        if let Some(known) = search.graph.proof(search.root) {
            return Ok(known.clone());
        }
        search.leave_root_to_author();
        for hint in &task.hints {
            let hint = search.state(hint);
            search.prove(hint, work / 2);
        }
        task.suggested.iter().for_each(|claim| _ = search.suggest(claim));
        let scheme = Rc::new(search.author_scheme(outline.order.clone(), outline.call.as_ref()));
        let mut closer = Closer { search, written, claim, scheme, work, haves: Vec::new() };
        let closed = closer.tree(&outline.tree);
        let Closer { search, scheme, .. } = closer;
        match closed {
            Ok(rule) => {
                Ok(search
                    .author_certificate(&Step::new(WRITTEN, 0, &scheme, Closing::Guesses), &rule))
            }
            Err(failure) => {
                let (cause, stuck) = (Cause::Step(Box::new(failure.step)), failure.stuck);
                Err(Box::new(Report { cause, stuck, ..search.report() }))
            }
        }
    }
}

fn failed(written: &Written, place: &Place, fault: StepFault, names: &[String]) -> FailedStep {
    let (file, place) = (written.script.file.clone(), place.clone());
    FailedStep { file, place, fault, variables: names.to_vec() }
}

struct Closer<'c, 's, 'a> {
    search: Search<'s, 'a>,
    written: &'c Written,
    claim: &'c Claim,
    /// The induction as the search would set it up, for the hypotheses that no step names.
    scheme: Rc<Scheme>,
    /// The work for each case.
    work: u64,
    /// The `have`s that the closed cases rest on.
    haves: Vec<Instance>,
}

/// What stands for a `have` among the instances of a case, until it is known whether that needs it.
fn marker(step: &Place) -> Instance {
    Instance { source: Source::Always, args: vec![Expr::int(step.line), Expr::int(step.column)] }
}

impl Closer<'_, '_, '_> {
    fn tree(&mut self, tree: &Tree) -> Closed {
        match tree {
            Tree::Split(value, arms) => {
                let arms = arms.iter().map(|arm| self.tree(arm));
                Ok(Rule::Split(value.clone(), arms.collect::<Result<_, _>>()?))
            }
            Tree::Cut(step, formula, both) => {
                let earlier = self.haves.len();
                let shown = self.tree(&both[0])?;
                let (own, rest) = (earlier..self.haves.len(), self.tree(&both[1])?);
                if self.haves[own.end..].contains(&marker(step)) {
                    return Ok(Rule::Cut(formula.clone(), Box::new([shown, rest])));
                }
                self.haves.drain(own);
                Ok(rest)
            }
            Tree::Open(here) => {
                let (mut rule, markers) =
                    (self.open(here)?, here.facts.iter().map(|it| marker(it.step)));
                let used = leaves(&rule).concat();
                let markers = Vec::from_iter(markers.filter(|marker| used.contains(marker)));
                remove(&mut rule, &markers);
                self.haves.extend(markers);
                Ok(rule)
            }
            Tree::Fault(step, fault, here) => {
                Err(self.failure(here, step, *fault, Vec::new(), None))
            }
        }
    }

    /// What `fact` says in this case, and why. A hypothesis may have become useless on the way.
    fn assumed(
        &mut self,
        Fact { step, ground, args }: &Fact,
        case: &Case,
    ) -> Option<(Instance, Expr)> {
        let (source, formula) = match ground {
            Ground::Have => return Some((marker(step), args[0].clone())),
            Ground::Lemma(claim) => {
                (Source::Lemma(self.search.graph.find(claim)?), claim.body().substitute(args))
            }
            Ground::Hypothesis => (
                Source::Hypothesis,
                self.smaller(args, case)?.implies(&self.claim.body().substitute(args)),
            ),
            Ground::Equation(fun) => {
                let equation = fun
                    .call(args.clone())
                    .equals(&fun.definition().body.as_ref()?.substitute(args));
                (Source::Equation(*fun), fun.definition().guard.substitute(args).implies(&equation))
            }
        };
        Some((Instance { source, args: args.clone() }, formula))
    }

    /// The condition under which `args` are below the values of `case`, unless they never are.
    fn smaller(&self, args: &[Expr], case: &Case) -> Option<Expr> {
        let below = self.scheme.order.as_ref()?.below(args, &case.instance);
        (below.as_bool() != Some(false)).then_some(below)
    }

    /// The scheme's hypotheses, which it words on its own split, at the values of `case`.
    fn hypotheses(&self, case: &Case) -> Vec<Hypothesis> {
        let value = self.scheme.split.as_ref().map(|term| term.substitute(&case.instance));
        let mut found = Vec::new();
        for (ctor, branch) in self.scheme.branches.iter().enumerate() {
            if value.as_ref().is_some_and(|value| value.is(ctor).as_bool() == Some(false)) {
                continue;
            }
            let fields = value.iter().flat_map(|value| value.fields(ctor));
            let values = Vec::from_iter(case.instance.iter().cloned().chain(fields));
            found.extend(branch.hypotheses.iter().filter_map(|hypothesis| {
                let args =
                    Vec::from_iter(hypothesis.args.iter().map(|arg| arg.substitute(&values)));
                Some(Hypothesis { guard: self.smaller(&args, case)?, args, ..hypothesis.clone() })
            }));
        }
        distinct(found)
    }

    fn open(&mut self, here: &Situation) -> Closed {
        let (case, work) = (&here.case, self.work);
        let mut facts =
            Vec::from_iter(here.facts.iter().filter_map(|fact| self.assumed(fact, case)));
        let hypotheses = self.hypotheses(case);
        let stated = Vec::from_iter(hypotheses.iter().map(|Hypothesis { args, guard, .. }| {
            let instance = Instance { source: Source::Hypothesis, args: args.clone() };
            (instance, guard.implies(&self.claim.body().substitute(args)))
        }));
        // The search words a hypothesis on the formula that it is closing, which suits no `have`.
        let (focus, branch, subject) = if here.is_main {
            let branch = Branch { hypotheses, written: facts.clone(), ..Branch::new(case.clone()) };
            (self.claim.body(), branch, self.scheme.subject.clone())
        } else {
            let written = [&facts[..], &stated].concat();
            (&case.conclusion, Branch { written, ..Branch::new(case.clone()) }, None)
        };
        let scheme = Rc::new(Scheme {
            subject,
            split: None,
            branches: vec![branch],
            ..Scheme::clone(&self.scheme)
        });
        let step = |closing, work| Step { work, ..Step::new(WRITTEN, 0, &scheme, closing) };

        self.search.forget_open_cases();
        let plain = step(Closing::Instances(TUNING.plain_reach), work / 2);
        if let Some(rule) = self.search.close_for_author(&plain, focus) {
            return Ok(rule);
        }
        let stuck = self.search.report().stuck;
        let alone = implication(&case.assumptions, &case.conclusion);
        if let Some(values) = counterexample(&mut self.search.explorer.tester, &alone) {
            return Err(self.failure(here, here.within, StepFault::False, values, None));
        }
        facts.extend(stated);
        let further = [
            step(Closing::Instances(TUNING.usual_reach), work / 4),
            step(Closing::Guesses, work / 2),
        ];
        let closed = further.iter().find_map(|step| self.search.close_for_author(step, focus));
        closed.or_else(|| self.as_statement(here, &facts)).ok_or_else(|| {
            let (step, fault) = match self.never_smaller(here) {
                Some(step) => (step, StepFault::NotSmaller),
                None => (here.within, StepFault::Open),
            };
            let know = facts.into_iter().filter(|(instance, _)| {
                stuck.is_none()
                    || instance.source != Source::Hypothesis
                    || here.facts.iter().any(|fact| fact.args == instance.args)
            });
            let know = know.map(|(_, formula)| formula).collect();
            self.failure(here, step, fault, know, stuck)
        })
    }

    /// Proves the case as a statement of its own, for which every strategy is open.
    fn as_statement(&mut self, here: &Situation, facts: &[(Instance, Expr)]) -> Option<Rule> {
        let Case { assumptions, conclusion, .. } = &here.case;
        // Premises only weaken the hypothesis of an induction that a `have` needs.
        let is_alone = !here.is_main && self.search.explorer.tester.survives(&claim_of(conclusion));
        let ways = [is_alone.then_some((&[][..], &[][..])), Some((&assumptions[..], facts))];
        distinct(ways.into_iter().flatten()).into_iter().find_map(|(assumptions, facts)| {
            let premises = assumptions.iter().chain(facts.iter().map(|(_, formula)| formula));
            let formula = implication(&Vec::from_iter(premises.cloned()), conclusion);
            let node = self.search.state(&claim_of(&formula));
            self.search.prove(node, self.work / 2)?;
            let own = Instance { source: Source::Lemma(node), args: variables(&formula) };
            let instances = facts.iter().map(|(instance, _)| instance.clone()).chain([own]);
            Some(Rule::Leaf(Arithmetic::Opaque, instances.collect()))
        })
    }

    /// The first `(use hypothesis ...)` whose values no test finds smaller in this case.
    fn never_smaller<'s>(&mut self, here: &Situation<'s>) -> Option<&'s Place> {
        let mut used = here.facts.iter().filter(|fact| matches!(fact.ground, Ground::Hypothesis));
        let found = used.find(|fact| {
            self.smaller(&fact.args, &here.case).is_none_or(|below| {
                let never = claim_of(&below.negated());
                self.search.explorer.tester.survives(&never)
            })
        });
        found.map(|fact| fact.step)
    }

    /// `stuck` is what the search made of the case, if it got that far.
    fn failure(
        &self,
        here: &Situation,
        step: &Place,
        fault: StepFault,
        know: Vec<Expr>,
        stuck: Option<Stuck>,
    ) -> Box<Failure> {
        let Case { variables, instance, assumptions, conclusion } = &here.case;
        let (more, need) = stuck.map_or((Vec::new(), conclusion.clone()), |it| (it.know, it.need));
        let know = assumptions.iter().chain(&know).chain(&more).map(without_safety);
        // The case's own variables follow the claim's, so that all of them are shown in order.
        let fields = Expr::vars(instance.len(), &variables[instance.len()..]);
        let stuck = Stuck {
            instance: [&instance[..], &fields].concat(),
            know: distinct(know.filter(|formula| formula.as_bool() != Some(true))),
            need: without_safety(&need),
        };
        Box::new(Failure {
            step: failed(self.written, step, fault, &here.names),
            stuck: Some(stuck),
        })
    }
}

fn remove(rule: &mut Rule, unwanted: &[Instance]) {
    match rule {
        Rule::Split(_, arms) => arms.iter_mut().for_each(|arm| remove(arm, unwanted)),
        Rule::Cut(_, both) => both.iter_mut().for_each(|part| remove(part, unwanted)),
        Rule::Leaf(_, instances) => instances.retain(|instance| !unwanted.contains(instance)),
    }
}

/// Equations that give small values on which `formula` is false, if tests find any.
fn counterexample(tester: &mut Tester, formula: &Expr) -> Option<Vec<Expr>> {
    let claim = claim_of(formula);
    let (sorts, program) = (claim.variables(), tester.machine.compile(claim.body()));
    let (mut hunt, rows) =
        (Hunt::new(tester, sorts, claim.body()), tester.rows(sorts, TUNING.few_tests));
    let drawn = rows.iter().take(TUNING.few_tests).find(|row| hunt.offer(tester, row)).cloned();
    let row = drawn.or_else(|| hunt.breed(tester, TUNING.many_tests))?;
    let row = shrink(&mut tester.machine, &program, sorts, &row);
    let mut pairs = Vec::from_iter(variables(formula).into_iter().zip(row));
    pairs.sort_by_key(|(variable, _)| var_index(variable));
    let equation = |(variable, value): (Expr, _)| {
        Some(variable.equals(&tester.machine.expression(value, variable.sort())?))
    };
    Some(pairs.into_iter().filter_map(equation).collect())
}
