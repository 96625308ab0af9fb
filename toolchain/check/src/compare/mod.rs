//! Decides whether the sources still promise what a lock's entry did.
//!
//! Being true of today's code is not enough, since the next edit could break it unseen. So today's
//! properties must imply the old one for any code, each read with its own specification functions.

mod first_format;
mod names;
mod reading;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oath_kernel::lang::{Def, Env, Func, Hash, Prop, PropertyId, Term, Ty};
use oath_syntax::Names;

use crate::{
    Baseline, Definition, Id, Property, Verdict,
    fingerprint::promise,
    implication::{Instances, equality, implication},
    lock::Entry,
    promise::carrier,
    rewrite::{from_outside, functions},
};
pub use names::constructor_change;
use reading::Reading;
pub(crate) use reading::under_test;

/// Whoever can prove a statement that a comparison makes up.
pub trait Oracle {
    /// Why no answer came.
    type Error;

    /// Whether `target` is proven. If `briefly`, another question follows a failure.
    fn proves(&mut self, env: &Env, target: PropertyId, briefly: bool)
    -> Result<bool, Self::Error>;
}

/// How today's sources stand to one old promise.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Comparison {
    Same,
    /// They say something else, which is proven to imply it.
    Implied,
    /// They may mean less, since this is so.
    Weaker(String),
}

pub(crate) struct Comparer<'a, O> {
    /// Today's definitions, and those that the questions add.
    env: Env,
    names: &'a Names,
    baseline: &'a Baseline<'a>,
    oracle: &'a mut O,
    /// For each property that was checked, its verdict, or `None` if it is false, raises or is vacuous.
    verdicts: &'a BTreeMap<&'a Id, Option<Verdict>>,
    answers: HashMap<Hash, bool>,
}

impl<'a, O: Oracle> Comparer<'a, O> {
    pub fn new(
        env: &Env,
        names: &'a Names,
        baseline: &'a Baseline<'a>,
        verdicts: &'a BTreeMap<&'a Id, Option<Verdict>>,
        oracle: &'a mut O,
    ) -> Self {
        Self { env: env.clone(), names, baseline, oracle, verdicts, answers: HashMap::new() }
    }

    /// Compares the entry `id` with the sources, where it has become `now` or is gone.
    pub fn compare(
        &mut self,
        id: &Id,
        old: &Entry,
        now: Option<&'a Property>,
    ) -> Result<Comparison, O::Error> {
        let promised = match &old.promise {
            Some(promise) => promise,
            None => match self.recover(id, old, now) {
                Ok(promise) => &{ promise },
                Err(comparison) => return Ok(comparison),
            },
        };
        if let Some(now) = now {
            let renamed = self.moved_constructors(promised).or(self.redirected(promised, now));
            if let Some(why) = renamed {
                return Ok(Comparison::Weaker(why));
            }
            if promised.form == now.promise.form {
                return Ok(Comparison::Same);
            }
        }
        let owner = self.baseline.definition(&id.definition).map(|(_, owner)| owner);
        if let Some(reading) = self.read(promised, owner)? {
            let says = |prop: &Prop| promise(&self.env, prop);
            if now.is_some_and(|now| says(&self.stated(now)) == says(&reading.prop)) {
                return Ok(Comparison::Same);
            }
            let was_proven = old.result.verdict() == Verdict::Proven;
            if self.is_implied(&reading, owner, now.is_none(), was_proven)?
                && (!was_proven || self.is_defined(&reading, owner)?)
            {
                return Ok(Comparison::Implied);
            }
        }
        Ok(Comparison::Weaker(self.blame(now)))
    }

    fn prop(&self, property: &Property) -> &Prop {
        let PropertyId { definition, index } = &property.target;
        &self.env.func(definition).expect("only functions have properties").props[*index]
    }

    fn stated(&self, property: &Property) -> Prop {
        from_outside(self.prop(property), property.target.definition)
    }

    fn blame(&self, now: Option<&'a Property>) -> String {
        let reached = now.map(|now| self.baseline.survey.closure(now.uses.iter()));
        let edited = reached.into_iter().flatten().filter(|name| self.baseline.is_edited(name));
        match &Vec::from_iter(edited.map(String::as_str))[..] {
            [] => "the new statement is not shown to imply the old".to_owned(),
            edited => format!("{} changed", edited.join(", ")),
        }
    }

    fn are_equal(&mut self, a: Hash, b: Hash, types: &[Ty]) -> Result<bool, O::Error> {
        let [a, b] = [a, b].map(|hash| Term::Ref(hash, types.to_vec()));
        let Ok(ty) = self.env.type_of(&a, None, &[]) else { return Ok(false) };
        let question = self.env.add(carrier(equality(a, b, ty))).ok();
        self.ask(question, false)
    }

    fn is_implied(
        &mut self,
        old: &Reading,
        owner: Option<&'a Definition>,
        is_deleted: bool,
        was_proven: bool,
    ) -> Result<bool, O::Error> {
        let is_fresh = |property: &Property| {
            !self.baseline.entry(&property.id).is_some_and(|old| old.says_what(property))
        };
        let is_sound = |property: &Property| match self.verdicts.get(&property.id) {
            // It is outside this part of the check, and fails its own part if it is false.
            None => true,
            Some(verdict) => verdict.is_some_and(|it| it == Verdict::Proven || !was_proven),
        };
        let is_relevant = |property: &Property| {
            functions(&self.stated(property).body).any(|hash| old.subjects.contains(&hash))
        };
        let is_own = |property: &Property| {
            owner.is_some_and(|owner| owner.properties.iter().any(|own| own.id == property.id))
        };
        let premises = self.baseline.survey.properties().filter(|property| {
            (is_own(property) || is_fresh(property)) && is_sound(property) && is_relevant(property)
        });
        // A lemma may be dropped at will, so it cannot take over a promise.
        let premises = Vec::from_iter(premises.filter(|it| !self.baseline.survey.is_lemma(&it.id)));
        // A deleted property is replaced by something, or it is dropped.
        if premises.is_empty() || (is_deleted && !premises.iter().any(|premise| is_fresh(premise)))
        {
            return Ok(false);
        }
        // A premise's own function may change later too, so its body is no evidence.
        let foreign = premises.iter().filter(|premise| !is_own(premise));
        let owners = foreign.map(|premise| premise.target.definition);
        let subjects = old.subjects.iter().copied().chain(owners).chain(owner.map(|it| it.hash));
        let subjects = BTreeSet::from_iter(subjects);
        let premises = Vec::from_iter(premises.into_iter().map(|premise| self.stated(premise)));
        let says = |prop: &Prop| Hash::of(&prop.encode());
        if premises.iter().any(|premise| says(premise) == says(&old.prop)) {
            return Ok(true);
        }
        for instances in [Instances::Variables, Instances::Arguments] {
            let question = implication(&mut self.env, &subjects, &premises, &old.prop, instances);
            if self.ask(question, instances == Instances::Variables)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// An implication assumes that the code never raises, which the old proof also showed.
    fn is_defined(&mut self, old: &Reading, owner: Option<&Definition>) -> Result<bool, O::Error> {
        let with_lemmas = owner.and_then(|owner| self.env.func(&owner.hash)).map(|func| {
            let props = [&func.props[..], std::slice::from_ref(&old.prop)].concat();
            Def::Func(Func { props, ..func.clone() })
        });
        let question = self.env.add(with_lemmas.unwrap_or_else(|| carrier(old.prop.clone()))).ok();
        if self.ask(question, false)? {
            return Ok(true);
        }
        for term in old.prop.body.subterms() {
            if let Term::Ref(hash, types) = term
                && old.subjects.contains(hash)
                && !self.are_equal(*hash, *hash, types)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the last property of `question` is proven.
    fn ask(&mut self, question: Option<Hash>, briefly: bool) -> Result<bool, O::Error> {
        let Some(definition) = question else { return Ok(false) };
        if let Some(answer) = self.answers.get(&definition) {
            return Ok(*answer);
        }
        let index = self.env.func(&definition).map_or(0, |func| func.props.len() - 1);
        let answer = self.oracle.proves(&self.env, PropertyId { definition, index }, briefly)?;
        if answer || !briefly {
            self.answers.insert(definition, answer);
        }
        Ok(answer)
    }
}
