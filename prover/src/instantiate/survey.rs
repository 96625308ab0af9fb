//! Looks over a model for the instances that it calls for.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::{Arithmetic, Instance, Source};
use oath_lemmas::terms::{PATTERN, callee, is_recursive, operands, owner, var_index};
use oath_lemmas::tuning::TUNING;
use rustc_hash::FxHashSet;

use super::Dialogue;
use super::law::Trigger;
use super::matching::Match;
use super::products::{Basis, Product, arithmetic_laws};
use super::terms::Id;
use super::unfold::{Unfolding, evident};

/// An instance that the solver has not been told.
pub struct Candidate {
    instance: Instance,
    origin: Origin,
    /// The level of its new terms.
    level: u8,
    /// Lower ranks go first.
    rank: u8,
}

enum Origin {
    Definition { adds: u8 },
    Law { offer: usize, found: Box<Match>, is_broken: bool },
    Arithmetic { basis: usize, identity: Expr },
}

/// What one look at the model has found so far.
#[derive(Default)]
struct Survey {
    wanted: Vec<Candidate>,
    active: FxHashSet<usize>,
    rewritten: Vec<Id>,
    /// Facts that have just turned out to bear on this model, each with the term that it defines.
    woken: Vec<(usize, Option<Id>)>,
}

impl Dialogue {
    /// The next instances, none of them above `reach`.
    ///
    /// A fact counts only while the model still calls for it. Otherwise the branches that earlier
    /// models took would go on breeding instances.
    pub(super) fn survey(&mut self, reach: u8) -> Vec<Candidate> {
        let mut survey = Survey::default();
        self.roots.iter().for_each(|root| self.model.assume(*root));
        loop {
            for (fact, defined) in std::mem::take(&mut survey.woken) {
                self.wake(fact, defined);
            }
            self.model.close();
            survey.wanted.clear();
            self.definitions(&mut survey);
            if survey.woken.is_empty() {
                (0..self.offers.len()).for_each(|offer| self.instances(offer, &mut survey));
                self.products(self.model.normal_products(), &mut survey);
            }
            if survey.woken.is_empty() {
                break;
            }
        }
        self.settled.extend(
            survey
                .rewritten
                .iter()
                .filter(|id| self.model.is_relevant(**id))
                .map(|id| self.model.twin(*id)),
        );
        if survey.wanted.iter().all(|candidate| candidate.rank > TUNING.lemma_level) {
            let count = survey.wanted.len();
            self.products(self.model.multiples(), &mut survey);
            if survey.wanted[count..].iter().all(|candidate| candidate.rank > TUNING.wide_level) {
                self.products(self.model.broken_products(), &mut survey);
            }
        }
        let (guesses, firm): (Vec<_>, Vec<_>) = survey.wanted.into_iter().filter(|candidate| candidate.rank <= reach).partition(|candidate| {
            matches!(candidate.origin, Origin::Law { offer, .. } if self.offers[offer].is_guess)
        });
        let lowest = |all: &[Candidate]| all.iter().map(|candidate| candidate.rank).min();
        // A guess must be proven later, so it waits for all that is plainly known.
        let has_plain = lowest(&firm).is_some_and(|rank| rank <= TUNING.guessing_reach);
        let mut chosen = if has_plain || guesses.is_empty() { firm } else { guesses };
        let is_broken_guess = |candidate: &Candidate| {
            !has_plain && matches!(candidate.origin, Origin::Law { is_broken: true, .. })
        };
        if chosen.iter().any(is_broken_guess) {
            chosen.retain(is_broken_guess);
        }
        let cutoff = lowest(&chosen).unwrap_or(0).max(TUNING.lemma_level);
        chosen.retain(|candidate| candidate.rank <= cutoff);
        chosen.sort_by_key(|candidate| candidate.rank);
        chosen.truncate(TUNING.batch);
        chosen
    }

    fn wake(&mut self, fact: usize, defined: Option<Id>) {
        let fact = &self.facts[fact];
        self.model.assume(fact.id);
        // A lambda's equation is about its closure, which the solver reads as the application.
        if let (Source::Equation(fun), Some(defined)) = (fact.instance.source, defined)
            && *self.model.terms[defined].expr.op() == Op::Apply
            && let Some(head) = self.model.terms.find(&fun.call(fact.instance.args.clone()))
        {
            self.model.unite(defined, head);
        }
    }

    /// Whether the solver has been told this. If so, it counts from now on.
    fn recall(
        &self,
        key: &(Option<usize>, Instance),
        defined: Option<Id>,
        survey: &mut Survey,
    ) -> Option<usize> {
        let fact = *self.told.get(key)?;
        if !self.facts[fact].is_withdrawn && survey.active.insert(fact) {
            survey.woken.push((fact, defined));
        }
        Some(fact)
    }

    fn definitions(&mut self, survey: &mut Survey) {
        let model = &self.model;
        for (fact, anchor) in &self.standing {
            let counts = || {
                anchor.as_ref().is_none_or(|term| model.value(term, &Match::empty(0)).id.is_some())
            };
            if !survey.active.contains(fact) && !self.facts[*fact].is_withdrawn && counts() {
                survey.active.insert(*fact);
                survey.woken.push((*fact, None));
            }
        }
        let (mut defined, mut settled, mut open) =
            (FxHashSet::default(), FxHashSet::default(), Vec::new());
        for &id in &model.relevant {
            let term = &model.terms[id];
            if !matches!(term.expr.op(), Op::Call(_) | Op::Apply | Op::Always) {
                continue;
            }
            model.count(6);
            let written = callee(&term.expr).map(|fun| Instance {
                source: Source::Equation(fun),
                args: term.expr.args().to_vec(),
            });
            let mut fact =
                written.and_then(|instance| self.recall(&(None, instance), Some(id), survey));
            if fact.is_none()
                && let Some(unfolding) = model.unfolding(id)
            {
                fact = self.recall(&(None, unfolding.instance.clone()), Some(id), survey);
                open.extend(fact.is_none().then_some((id, unfolding)));
            }
            defined.extend(fact.map(|_| model.twin(id)));
            settled.extend(fact.filter(|fact| self.facts[*fact].adds == 0).map(|_| model.twin(id)));
            for side in model.side_facts(id) {
                if self.recall(&(None, side.instance.clone()), None, survey).is_none() {
                    survey.wanted.push(self.definition(id, side));
                }
            }
        }
        open.sort_by_key(|(id, unfolding)| {
            (unfolding.adds, model.terms[*id].level, evident(&model.terms[*id].expr).is_none())
        });
        for (id, unfolding) in open.into_iter().filter(|(id, _)| defined.insert(model.twin(*id))) {
            survey.wanted.push(self.definition(id, unfolding));
        }
        self.settled = settled;
    }

    fn definition(&self, id: Id, Unfolding { instance, adds }: Unfolding) -> Candidate {
        let term = &self.model.terms[id];
        // However a count of one of the case's own variables arose, it is close to the goal.
        let is_own = matches!(term.expr.args(), [arg] if var_index(arg).is_some())
            && term.expr.sort().ctors().is_empty();
        let level = if is_own { adds } else { term.level.saturating_add(adds) };
        let waits = callee(&term.expr).is_some_and(|fun| self.specified.contains(&fun));
        let makes_data = callee(&term.expr).is_some_and(|fun| fun.definition().recursive)
            && is_recursive(term.expr.sort());
        let is_decided = self.looks_further
            && adds == TUNING.tested_level
            && term
                .expr
                .args()
                .iter()
                .any(|arg| var_index(arg).is_some() && is_recursive(arg.sort()));
        let is_sealed = |fun: Fun| {
            let mut taken_apart = owner(fun).definition().descent.iter();
            taken_apart.any(|at| self.sealed.contains(&term.expr.args()[*at]))
        };
        let rank = if callee(&term.expr)
            .is_some_and(|it| self.folded.contains(&it) || is_sealed(it))
        {
            TUNING.usual_reach
        } else if self.is_modular && adds > 0 && makes_data && id >= self.own_terms && !is_decided {
            level.max(TUNING.plain_reach)
        } else if waits {
            level.max(TUNING.wide_level)
        } else if adds == 0 {
            level.min(1)
        } else {
            level
        };
        Candidate { instance, origin: Origin::Definition { adds }, level, rank }
    }

    fn instances(&self, at: usize, survey: &mut Survey) {
        let offer = &self.offers[at];
        let (law, model) = (&offer.law, &self.model);
        for trigger in &law.triggers {
            let matches = model.matches(&trigger.terms, law.args.len());
            for found in matches.into_iter().flat_map(|found| self.completed(trigger, found)) {
                let args: Vec<Expr> = law.args.iter().map(|arg| found.apply(arg)).collect();
                model.count(4 * args.len());
                let is_forbidden = !offer.forbidden.is_empty()
                    && offer.forbidden.iter().all(|(at, value)| args[*at] == *value);
                let key = (Some(at), Instance { source: law.source, args });
                if is_forbidden {
                    continue;
                } else if let Some(fact) = self.recall(&key, None, survey) {
                    // A nest of calls that a lemma takes apart needs no guess of its own.
                    let left = operands(&self.facts[fact].formula, Prim::Eq).map(|(left, _)| left);
                    let is_nest = |left: &&Expr| {
                        law.source != Source::Hypothesis
                            && !self.facts[fact].is_withdrawn
                            && callee(left).is_some()
                            && operands(&law.formula, Prim::Eq).is_some_and(|(pattern, _)| {
                                pattern.args().iter().any(|arg| callee(arg).is_some())
                            })
                    };
                    survey
                        .rewritten
                        .extend(left.filter(is_nest).and_then(|left| model.terms.find(left)));
                    continue;
                }
                let truth = model.value(&law.formula, &found).number;
                if truth != Some(1) {
                    let is_broken = truth == Some(0) && !found.is_shifted;
                    let shift = TUNING.wide_level * u8::from(found.is_shifted);
                    let level = found.level.saturating_add(trigger.level + shift);
                    // An instance that the model breaks brings in no term, so it cannot run away.
                    let rank = if is_broken { 0 } else { level.saturating_sub(1) };
                    let level = level - u8::from(offer.is_guess && level > 0);
                    survey.wanted.push(Candidate {
                        instance: key.1,
                        origin: Origin::Law { offer: at, found: Box::new(found), is_broken },
                        level,
                        rank,
                    });
                }
            }
        }
    }

    /// `found` with each of the case's own variables for those that its trigger leaves open.
    fn completed(&self, trigger: &Trigger, found: Match) -> Vec<Match> {
        let mut all = vec![found];
        for variable in &trigger.open {
            let index = var_index(variable).expect("a variable") - PATTERN;
            let values = self.variables.iter().filter(|own| own.sort() == variable.sort());
            let with = |(found, value): (&Match, &Expr)| {
                let mut found = found.clone();
                found.bound[index] = Some((value.clone(), self.model.value(value, &found)));
                found
            };
            all = all
                .iter()
                .flat_map(|found| values.clone().map(move |value| (found, value)))
                .take(27)
                .map(with)
                .collect();
        }
        all
    }

    fn products(&self, products: Vec<Product>, survey: &mut Survey) {
        for Product { basis, args, identity, level } in
            products.into_iter().filter(|_| self.arithmetic == Arithmetic::Opaque)
        {
            let key = (None, Instance { source: Source::Lemma(self.bases[basis as usize]), args });
            if self.recall(&key, None, survey).is_none() {
                let rank = if level <= 2 * TUNING.wide_level
                    && !matches!(basis, Basis::Sign | Basis::Multiple)
                {
                    level.min(TUNING.wide_level)
                } else {
                    level
                };
                // Summaries say what the factors are, so they go before any multiplying out.
                let is_waiting = self.is_modular && !matches!(basis, Basis::Division);
                let rank = rank.max(u8::from(is_waiting) * TUNING.wide_level);
                let origin = Origin::Arithmetic { basis: basis as usize, identity };
                survey.wanted.push(Candidate { instance: key.1, origin, level, rank });
            }
        }
    }

    pub(super) fn admit(&mut self, Candidate { instance, origin, level, .. }: Candidate) {
        let law = if let Origin::Law { offer, .. } = origin { Some(offer) } else { None };
        if self.told.contains_key(&(law, instance.clone())) {
            return;
        }
        let fact = match origin {
            Origin::Definition { adds } => return self.define(instance, level, adds),
            Origin::Law { offer, found, .. } => {
                let (formula, is_guess) =
                    (found.apply(&self.offers[offer].law.formula), self.offers[offer].is_guess);
                self.tell(instance.clone(), &formula, None, level, is_guess)
            }
            Origin::Arithmetic { basis, identity } => {
                let formula = arithmetic_laws()[basis].body().substitute(&instance.args);
                self.tell(instance.clone(), &formula, Some(identity), level, false)
            }
        };
        self.told.insert((law, instance), fact);
    }
}
