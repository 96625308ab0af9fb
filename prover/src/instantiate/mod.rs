//! Closes one case by a dialogue with the solver, guided by its models.
//!
//! The case starts with every call uninterpreted. While the solver finds a model, the terms that
//! decide that model get their definitions and the lemmas that match them, the least far-fetched
//! first. The instances in the final unsat core become a leaf, which the kernel checks afresh.

mod concrete;
mod law;
mod matching;
mod model;
mod outline;
mod polynomial;
mod products;
mod sighting;
mod survey;
mod terms;
mod topic;
mod unfold;

use std::fmt::Write;
use std::rc::Rc;

use oath_kernel::logic::{Expr, Fun};
use oath_kernel::proof::{Arithmetic, Case, Instance, Rule, Source, View, evaluate};
use oath_lemmas::contract::Sighting;
use oath_lemmas::terms::{callee, distinct, functions, is_dear_to_unfold, owner};
use oath_lemmas::tuning::TUNING;
use oath_scheduler::Answer;
use rustc_hash::{FxHashMap, FxHashSet};

pub use law::Law;
pub use products::arithmetic_laws;
pub use sighting::Detail;
pub use topic::{Interest, Kind};

use crate::solver::{Solver, Theory};
use model::Model;
use terms::{Id, Terms};

/// The steps that evaluating one call may take during a search.
const FUEL: u64 = 60_000;
/// How many calls are unfolded ahead of the model, for each instance that it called for.
const AHEAD: usize = 30;

/// How a dialogue ended, or paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Closed,
    /// The model stands, and nothing within reach speaks against it.
    Stuck,
    /// The work or the solver's budget ran out.
    Spent,
    /// The solver gave up or failed.
    Abandoned,
}

/// Something that the solver has been told.
pub struct Fact {
    /// Its justification: an instance, an identity of polynomials, or both.
    pub instance: Instance,
    identity: Option<Expr>,
    pub formula: Expr,
    id: Id,
    adds: u8,
    /// Whether it rests on a lemma that is only a guess.
    pub is_guess: bool,
    pub is_withdrawn: bool,
}

/// A law, and how it may be used here.
struct Offer {
    law: Rc<Law>,
    is_guess: bool,
    /// Positions among its arguments, and values that they may not all have.
    forbidden: Vec<(usize, Expr)>,
}

pub struct Dialogue {
    model: Model,
    view: View,
    arithmetic: Arithmetic,
    /// The positions of the laws of arithmetic among the lemmas.
    bases: [usize; 4],
    variables: Vec<Expr>,
    roots: Vec<Id>,
    pub facts: Vec<Fact>,
    /// The facts by the law and values that gave them. Definitions have no law.
    told: FxHashMap<(Option<usize>, Instance), usize>,
    /// The facts that count wherever their term does, or everywhere.
    standing: Vec<(usize, Option<Expr>)>,
    offers: Vec<Offer>,
    /// The functions without recursion that a lemma speaks of, and that so wait to be unfolded.
    specified: FxHashSet<Fun>,
    /// The recursive functions behind the case that a lemma speaks of. Only a model unfolds them.
    described: FxHashSet<Fun>,
    /// The functions that wait until all guessing is done.
    pub folded: Vec<Fun>,
    /// The lists that are never taken apart on a guess: the earlier events of a run, and all of them.
    pub sealed: Vec<Expr>,
    /// Whether the recursive calls that make data wait to be unfolded, but for the case's own.
    pub is_modular: bool,
    /// Whether the case's variables are known further than its split, so that calls on them do not wait.
    pub looks_further: bool,
    /// How many terms the case itself has.
    own_terms: usize,
    /// The relevant calls that their arguments decide, or that a lemma rewrites.
    settled: FxHashSet<Id>,
    has_model: bool,
    core: Vec<usize>,
    /// An answer after which the solver has forgotten the case, so that it stands for all later ones.
    last_word: Option<Answer>,
    /// The solver's last answer, and the resources that it has spent.
    pub answer: Answer,
    pub cost: u64,
    /// What the last check alone cost.
    pub last_cost: u64,
}

impl Dialogue {
    /// Starts on `case`. It must follow [`Solver::begin`], with no other case between.
    pub fn new(case: &Case, view: &View, theory: Theory, bases: [usize; 4]) -> Self {
        let (roots, facts, told, standing, offers, specified, settled, core) = Default::default();
        let mut dialogue = Self {
            model: Model::new(Terms::new(theory.arithmetic)),
            view: view.clone(),
            arithmetic: theory.arithmetic,
            bases,
            variables: case.instance.iter().flat_map(oath_lemmas::terms::variables).collect(),
            roots,
            facts,
            told,
            standing,
            offers,
            specified,
            described: FxHashSet::default(),
            folded: Vec::new(),
            sealed: Vec::new(),
            is_modular: false,
            looks_further: false,
            own_terms: 0,
            settled,
            has_model: false,
            core,
            last_word: None,
            answer: Answer::Cancelled,
            cost: 0,
            last_cost: 0,
        };
        for formula in case.assumptions.iter().cloned().chain([case.conclusion.negated()]) {
            let id = dialogue.model.terms.intern(&view.apply(&formula), 0);
            let name = dialogue.model.terms.tell(id);
            _ = writeln!(dialogue.model.terms.printer.script.text, "(assert {name})");
            dialogue.roots.push(id);
        }
        dialogue.own_terms = dialogue.model.terms.len();
        dialogue
    }

    /// Lets `law` be instantiated, but not where its arguments are all as in `forbidden`.
    pub fn offer(&mut self, law: Rc<Law>, is_guess: bool, forbidden: Vec<(usize, Expr)>) {
        if law.source != Source::Hypothesis && !is_guess {
            let mentioned =
                law.triggers.iter().flat_map(|trigger| &trigger.terms).flat_map(functions);
            let terms = &self.model.terms;
            let is_own =
                |fun: &Fun| (0..self.own_terms).any(|id| callee(&terms[id].expr) == Some(*fun));
            self.described
                .extend(mentioned.clone().filter(|fun| fun.definition().recursive && !is_own(fun)));
            self.specified.extend(mentioned.filter(|fun| {
                let is_large = |body: &Expr| body.size() > TUNING.transparent_size;
                let definition = fun.definition();
                is_dear_to_unfold(*fun)
                    || (!definition.recursive && definition.body.iter().any(is_large))
            }));
        }
        self.offers.push(Offer { law, is_guess, forbidden });
    }

    /// Assumes `formula`, which `instance` justifies. It counts only where `anchor` does.
    pub fn assume(
        &mut self,
        instance: Instance,
        formula: &Expr,
        (level, is_guess): (u8, bool),
        anchor: Option<Expr>,
    ) {
        if !self.has(&instance) {
            let fact = self.tell(instance, formula, None, level, is_guess);
            self.standing.push((fact, anchor.map(|term| self.view.apply(&term))));
        }
    }

    /// Tells the solver an instance that closed a case like this one, with its formula unless it is
    /// a definition.
    pub fn start_from(&mut self, instance: &Instance, formula: Option<&Expr>) {
        match formula {
            // Several parts of one hypothesis are one instance.
            Some(formula) => {
                let fact = self.tell(instance.clone(), formula, None, 0, false);
                self.standing.push((fact, None));
            }
            None if self.told.contains_key(&(None, instance.clone())) => {}
            None => self.define(instance.clone(), 0, 0),
        }
    }

    /// Whether the solver has been told `instance`.
    pub fn has(&self, instance: &Instance) -> bool {
        self.facts.iter().any(|fact| fact.instance == *instance && !fact.is_withdrawn)
    }

    /// Takes back a guess, and all its instances.
    pub fn withdraw(&mut self, source: Source) {
        self.facts
            .iter_mut()
            .filter(|fact| fact.instance.source == source)
            .for_each(|fact| fact.is_withdrawn = true);
        for offer in self.offers.iter_mut().filter(|offer| offer.law.source == source) {
            Rc::make_mut(&mut offer.law).triggers.clear();
        }
        self.has_model = false;
    }

    fn tell(
        &mut self,
        instance: Instance,
        formula: &Expr,
        identity: Option<Expr>,
        level: u8,
        is_guess: bool,
    ) -> usize {
        let formula = self.view.apply(formula).and(identity.as_ref().unwrap_or(&Expr::bool(true)));
        let (terms, number) = (&mut self.model.terms, self.facts.len());
        let id = terms.intern(&formula, level);
        let name = terms.tell(id);
        _ = writeln!(
            terms.printer.script.text,
            "(declare-const a{number} Bool)(assert (=> a{number} {name}))"
        );
        self.facts.push(Fact {
            instance,
            identity,
            formula,
            id,
            adds: 0,
            is_guess,
            is_withdrawn: false,
        });
        self.has_model = false;
        number
    }

    /// Tells the solver an instance of a definition, or what else the kernel knows by itself.
    fn define(&mut self, instance: Instance, level: u8, adds: u8) {
        let args = &instance.args;
        let formula = match instance.source {
            Source::Equation(fun) => fun.definition().body.as_ref().map(|body| {
                let equation = fun.call(args.clone()).equals(&body.substitute(args));
                fun.definition().guard.substitute(args).implies(&equation)
            }),
            Source::Fact(fun) => fun.definition().fact.as_ref().map(|fact| fact.substitute(args)),
            Source::Always => {
                let always = Expr::new(oath_kernel::logic::Op::Always, args[..1].to_vec());
                Some(always.implies(&Expr::new(oath_kernel::logic::Op::Apply, args.clone())))
            }
            _ => {
                let mut fuel = FUEL;
                let value = evaluate(&args[0], &self.view, &mut fuel);
                self.model.count((FUEL - fuel) as usize * 8);
                value.map(|value| args[0].equals(&value))
            }
        };
        let formula = formula.unwrap_or_else(|| Expr::bool(true));
        let fact = self.tell(instance.clone(), &formula, None, level, false);
        self.facts[fact].adds = adds;
        self.told.insert((None, instance), fact);
    }

    /// Unfolds the calls from term `next` on that their arguments decide, which saves exchanges.
    fn look_ahead(&mut self, mut next: Id, mut room: usize) {
        while next < self.model.terms.len() && room > 0 {
            let term = &self.model.terms[next];
            let waits = callee(&term.expr).is_some_and(|fun| {
                self.specified.contains(&fun)
                    || self.folded.contains(&fun)
                    || self.described.contains(&fun)
            });
            if let Some(instance) = unfold::evident(&term.expr).filter(|_| !waits && term.is_told)
                && !self.told.contains_key(&(None, instance.clone()))
            {
                self.define(instance, term.level, 0);
                room -= 1;
            }
            next += 1;
        }
    }

    /// Adds instances up to level `reach` until the case closes, or the solver's work passes `limit`.
    pub fn run(&mut self, solver: &mut Solver, reach: u8, limit: u64) -> Ending {
        if self.answer == Answer::Cancelled {
            self.look_ahead(0, 2 * AHEAD);
        }
        loop {
            if !self.has_model {
                let all: Vec<usize> =
                    (0..self.facts.len()).filter(|at| !self.facts[*at].is_withdrawn).collect();
                match self.check(solver, &all, true) {
                    Answer::Unsat { .. } => return Ending::Closed,
                    Answer::Sat => {}
                    Answer::OutOfBudget => return Ending::Spent,
                    _ => return Ending::Abandoned,
                }
            }
            let (first, wanted) = (self.model.terms.len(), self.survey(reach));
            solver.work += self.model.steps.take() / 12;
            if wanted.is_empty() {
                return Ending::Stuck;
            } else if solver.work > limit {
                return Ending::Spent;
            }
            wanted.into_iter().for_each(|candidate| self.admit(candidate));
            self.look_ahead(first, AHEAD);
        }
    }

    fn check(&mut self, solver: &mut Solver, facts: &[usize], wants_model: bool) -> Answer {
        if let Some(answer) = &self.last_word {
            return answer.clone();
        }
        let assumed = facts.iter().fold(String::new(), |mut text, fact| {
            _ = write!(text, "a{fact} ");
            text
        });
        let terms = &mut self.model.terms;
        let commands = std::mem::take(&mut terms.printer.script.text);
        let round =
            solver.exchange(&commands, &assumed, if wants_model { &terms.question } else { "" });
        (self.cost, self.last_cost) = (self.cost + round.cost, round.cost);
        match &round.answer {
            Answer::Unsat { core } => {
                self.core = core
                    .iter()
                    .filter_map(|name| name.get(1..)?.parse().ok())
                    .filter(|at| *at < self.facts.len())
                    .collect();
                self.core.sort_unstable();
            }
            Answer::Sat if wants_model => {
                self.model.read(&round.values);
                self.has_model = true;
            }
            Answer::Sat => {}
            answer => self.last_word = Some(answer.clone()),
        }
        if wants_model {
            self.answer = round.answer.clone();
        }
        round.answer
    }

    /// The guesses that a closed case rests on.
    pub fn guesses_used(&self) -> Vec<Source> {
        let used = self.core.iter().map(|at| &self.facts[*at]).filter(|fact| fact.is_guess);
        distinct(used.map(|fact| fact.instance.source))
    }

    /// Does without `guess` if a closed case can, or with one of the plainer guesses in its place.
    pub fn spare(
        &mut self,
        solver: &mut Solver,
        guess: Source,
        is_plainer: &dyn Fn(Source) -> bool,
    ) {
        let (used, core) = (self.guesses_used(), self.core.clone());
        let mut tried = None;
        for may_swap in [false, true].into_iter().filter(|_| used.contains(&guess)) {
            let is_kept = |fact: &Fact| {
                let source = fact.instance.source;
                let is_allowed =
                    source != guess && (used.contains(&source) || (may_swap && is_plainer(source)));
                !fact.is_withdrawn && (!fact.is_guess || is_allowed)
            };
            let others: Vec<usize> =
                (0..self.facts.len()).filter(|at| is_kept(&self.facts[*at])).collect();
            if tried.replace(others.len()) == Some(others.len()) {
                return;
            }
            match self.check(solver, &others, false) {
                Answer::Sat => continue,
                Answer::Unsat { .. } if self.guesses_used().len() > used.len() => self.core = core,
                _ => {}
            }
            return;
        }
    }

    /// The proof of a closed case, with these instances besides.
    pub fn rule(&self, more: &[Instance]) -> Rule {
        let used = self.core.iter().map(|at| &self.facts[*at]);
        let instances =
            distinct(more.iter().cloned().chain(used.clone().map(|fact| fact.instance.clone())));
        let leaf = Rule::Leaf(self.arithmetic, instances);
        match Expr::all(distinct(used.filter_map(|fact| fact.identity.clone()))) {
            identities if identities.as_bool().is_some() => leaf,
            identities => {
                Rule::Cut(identities, Box::new([Rule::Leaf(Arithmetic::Exact, Vec::new()), leaf]))
            }
        }
    }

    /// The calls of recursive functions that the model is free to lie about, those nearest the
    /// goal first, and without `own`.
    pub fn sightings(&self, own: Option<&Expr>, details: &[Detail]) -> Vec<Sighting> {
        let model = &self.model;
        let own = own.and_then(|call| self.value(call).id);
        let is_free = |id: &Id| {
            callee(&model.terms[*id].expr)
                .is_some_and(|fun| fun.definition().recursive && owner(fun) == fun)
                && model.twin(*id) == *id
                && !self.settled.contains(id)
                && own.is_none_or(|own| model.twin(own) != *id)
        };
        let mut calls: Vec<Id> = model.relevant.iter().copied().filter(is_free).collect();
        calls.sort_by_key(|id| {
            model.terms[*id].level + 2 * u8::from(model.terms[*id].expr.sort().ctors().is_empty())
        });
        let describe = |id: Id| {
            let from_start = details
                .contains(&Detail::Start)
                .then(|| model.sighting(id, Detail::Start, &self.settled))
                .flatten();
            let others = details
                .iter()
                .filter(|detail| **detail != Detail::Start)
                .filter_map(move |detail| model.sighting(id, *detail, &self.settled));
            from_start.map_or_else(|| others.collect(), |sighting| vec![sighting])
        };
        calls.into_iter().take(TUNING.subjects).flat_map(describe).collect()
    }
}
