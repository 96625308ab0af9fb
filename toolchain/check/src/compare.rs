//! Decides whether the sources still promise what a lock's entry did.
//!
//! Being true of today's code is not enough, since the next edit could break it unseen. So today's
//! properties must imply the old one for any code, each read with its own specification functions.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oath_kernel::lang::{Def, Env, Func, Hash, Prim, Prop, PropertyId, Term, Ty};
use oath_syntax::Names;

use crate::{
    Baseline, Definition, Id, Promise, Property, Verdict,
    fingerprint::{meaning, promise},
    implication::{Instances, equality, implication},
    lock::Entry,
    promise::carrier,
    rewrite::{from_outside, functions, with_functions},
};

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

/// An old promise, with today's functions wherever they may stand for the old ones.
struct Reading {
    prop: Prop,
    /// The functions that it is about, as opposed to those that specify them.
    subjects: BTreeSet<Hash>,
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

    /// The promise of an entry of the first format, which has only its words and their hash.
    fn recover(
        &self,
        id: &Id,
        old: &Entry,
        now: Option<&'a Property>,
    ) -> Result<Promise, Comparison> {
        let code = self.baseline.lock.definitions.get(&id.definition).map(|shape| shape.code);
        let was_meant =
            |prop: &Prop| code.is_some_and(|code| meaning(&self.env, code, prop) == old.meaning);
        let owner = self.baseline.definition(&id.definition).map(|(name, _)| name.as_str());
        let words = oath_syntax::property(&old.says, owner, &self.env, self.names);
        let words = words.ok().map(|words| words.prop);
        let is_unchanged = now.is_some_and(|now| was_meant(self.prop(now)));
        let has_same_words = now.is_some_and(|now| now.says == old.says);
        match words {
            _ if is_unchanged && has_same_words => Err(Comparison::Same),
            None if is_unchanged => Err(Comparison::Same),
            Some(words) if is_unchanged && was_meant(&words) => Err(Comparison::Same),
            Some(form) if was_meant(&form) => {
                let mentions = functions(&form.body).map(|hash| (self.names.name(&hash), hash));
                Ok(Promise { mentions: mentions.collect(), datatypes: BTreeMap::new(), form })
            }
            _ => {
                let reordered = now
                    .filter(|now| {
                        is_unchanged || (has_same_words && now.statement != old.statement)
                    })
                    .and_then(|now| {
                        let words = BTreeSet::from_iter(old.says.split([' ', '(', ')']));
                        let mut datatypes = now.promise.datatypes.iter();
                        datatypes
                            .find(|(_, ctors)| ctors.iter().any(|ctor| words.contains(&**ctor)))
                    });
                Err(Comparison::Weaker(match reordered {
                    Some((name, _)) => format!("the constructors of {name} were reordered"),
                    None => self.blame(now),
                }))
            }
        }
    }

    /// Stored values and hashes know a constructor by its position, and readers by its name.
    fn moved_constructors(&self, promised: &Promise) -> Option<String> {
        promised.datatypes.iter().find_map(|(name, old)| {
            let Baseline { survey, lock, .. } = self.baseline;
            let successors = match survey.definitions.get_key_value(name) {
                Some(same) => vec![same],
                None => {
                    let all = survey.definitions.iter();
                    all.filter(|(name, _)| !lock.definitions.contains_key(*name)).collect()
                }
            };
            successors.into_iter().find_map(|(name, new)| {
                let how = constructor_change(old, &new.constructors)?;
                Some(format!("the constructors of {name} {how}"))
            })
        })
    }

    /// A function that lives on under a new name, while other code has taken its old one.
    fn redirected(&self, promised: &Promise, now: &Property) -> Option<String> {
        promised.mentions.iter().find_map(|(name, hash)| {
            let taken = self.baseline.survey.definitions.get(name)?;
            let (other, _) = now.promise.mentions.iter().find(|(_, new)| *new == hash)?;
            let is_other_code = self.baseline.survey.definitions.get(other)?.code != taken.code;
            (is_other_code && !now.promise.mentions.contains_key(name))
                .then(|| format!("it speaks of {other} now, and no longer of {name}"))
        })
    }

    fn read(
        &mut self,
        promised: &Promise,
        owner: Option<&Definition>,
    ) -> Result<Option<Reading>, O::Error> {
        let Baseline { survey, lock, .. } = self.baseline;
        let body = &promised.form.body;
        let (mentioned, mut tested) = (BTreeSet::from_iter(functions(body)), BTreeSet::new());
        functions_under_test(body, &mut tested);
        // Where a statement is about one function alone, that function's body is free to change.
        let is_sole_subject = !mentions_self(body) && mentioned.len() == 1 && mentioned == tested;

        let (mut today, mut subjects) = (HashMap::new(), BTreeSet::new());
        for old in mentioned {
            if !lock.specs.restore(&mut self.env, old) && !survey.specs.restore(&mut self.env, old)
            {
                return Ok(None);
            }
            let names = promised.mentions.iter().filter(|(_, hash)| **hash == old);
            let new = names.filter_map(|(name, _)| self.baseline.definition(name)).next();
            let new = match new.map(|(_, def)| def.hash) {
                Some(new) if is_sole_subject || self.computes_the_same(body, old, new)? => new,
                _ if tested.contains(&old) => return Ok(None),
                _ => old,
            };
            subjects.extend(tested.contains(&old).then_some(new));
            today.insert(old, new);
        }
        if mentions_self(body) {
            let Some(owner) = owner else { return Ok(None) };
            subjects.insert(owner.hash);
        }
        if today.iter().any(|(old, new)| !tested.contains(old) && subjects.contains(new)) {
            return Ok(None);
        }
        // Rewriting needs the datatypes, which this shows to be there.
        let is_typed = |prop: &Prop| self.env.check_prop(prop, None).is_ok();
        let old = owner.map_or(promised.form.clone(), |it| from_outside(&promised.form, it.hash));
        if !is_typed(&old) {
            return Ok(None);
        }
        let body = with_functions(&self.env, body, &mut |hash| today[&hash]);
        let prop = Prop { binders: old.binders, body };
        let prop = owner.map_or(prop.clone(), |owner| from_outside(&prop, owner.hash));
        Ok(is_typed(&prop).then_some(Reading { prop, subjects }))
    }

    /// Whether `new` gives the results of `old`, at each type at which `body` uses that.
    fn computes_the_same(&mut self, body: &Term, old: Hash, new: Hash) -> Result<bool, O::Error> {
        if self.env.code_hash(&old) == self.env.code_hash(&new) {
            return Ok(true);
        }
        for term in body.subterms() {
            if let Term::Ref(hash, types) = term
                && *hash == old
                && !self.are_equal(old, new, types)?
            {
                return Ok(false);
            }
        }
        Ok(true)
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
        let premises = Vec::from_iter(premises);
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

/// What became of the constructors `old`, if one of them has another position among `new`.
pub fn constructor_change(old: &[String], new: &[String]) -> Option<String> {
    let has_moved = |(at, name): (usize, &String)| new.contains(name) && new.get(at) != Some(name);
    let is_permutation = old.len() == new.len() && old.iter().all(|name| new.contains(name));
    let how = if is_permutation { "were reordered" } else { "changed" };
    let change = || format!("{how}, from {} to {}", old.join(" "), new.join(" "));
    old.iter().enumerate().any(has_moved).then(change)
}

fn mentions_self(term: &Term) -> bool {
    term.subterms().any(|term| matches!(term, Term::SelfRef(_)))
}

/// Adds the functions in each conclusion that says nothing of the property's own function. Such a
/// conclusion is about them, so read with their old code it would be true whatever became of them.
fn functions_under_test(term: &Term, found: &mut BTreeSet<Hash>) {
    match term {
        Term::Prim(Prim::And, parts) => {
            parts.iter().for_each(|part| functions_under_test(part, found))
        }
        _ if !mentions_self(term) => found.extend(functions(term)),
        Term::If(head, ..) | Term::Let(_, head, _) | Term::Match(_, head, _)
            if !mentions_self(head) =>
        {
            term.children().skip(1).for_each(|branch| functions_under_test(branch, found))
        }
        _ => {}
    }
}
