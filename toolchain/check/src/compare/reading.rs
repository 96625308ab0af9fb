//! Restates an old promise so that it is about today's code, and keeps its old specification.

use std::collections::{BTreeSet, HashMap};

use oath_kernel::lang::{Hash, Prim, Prop, Term, Ty};

use super::{Comparer, Oracle};
use crate::{
    Baseline, Definition, Promise,
    rewrite::{from_outside, functions, with_functions},
};

/// An old promise, with today's functions wherever they may stand for the old ones.
pub(super) struct Reading {
    pub prop: Prop,
    /// The functions that it is about, as opposed to those that specify them.
    pub subjects: BTreeSet<Hash>,
}

impl<'a, O: Oracle> Comparer<'a, O> {
    pub(super) fn read(
        &mut self,
        promised: &Promise,
        owner: Option<&Definition>,
    ) -> Result<Option<Reading>, O::Error> {
        let Baseline { survey, lock, .. } = self.baseline;
        let body = &promised.form.body;
        let (mentioned, tested) = (BTreeSet::from_iter(functions(body)), under_test(body));
        // Where a statement is about one function alone, that function's body is free to change.
        // A predicate is not, since it may be the whole specification.
        let is_sole_subject = !mentions_self(body) && mentioned.len() == 1 && mentioned == tested;

        let (mut today, mut subjects) = (HashMap::new(), BTreeSet::new());
        for old in mentioned {
            if !lock.specs.restore(&mut self.env, old) && !survey.specs.restore(&mut self.env, old)
            {
                return Ok(None);
            }
            let names = promised.mentions.iter().filter(|(_, hash)| **hash == old);
            let new = names.filter_map(|(name, _)| self.baseline.definition(name)).next();
            let stands_for_it = match new {
                None => false,
                Some((name, new)) if tested.contains(&old) && self.is_predicate(old) => {
                    self.env.code_hash(&old) == Some(new.code) || self.has_same_parts(name)?
                }
                Some((_, new)) => is_sole_subject || self.computes_the_same(body, old, new.hash)?,
            };
            let new = match new {
                Some((_, new)) if stands_for_it => new.hash,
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

    fn is_predicate(&self, function: Hash) -> bool {
        let mut result = self.env.func(&function).map(|func| &func.ty);
        while let Some(Ty::Fun(_, rest)) = result {
            result = Some(rest);
        }
        result == Some(&Ty::Bool)
    }

    /// Whether each edited function that `name` reaches gives its old results. That shows nothing of
    /// a predicate over other functions: if it always held of them, it equals `true`.
    fn has_same_parts(&mut self, name: &'a String) -> Result<bool, O::Error> {
        let baseline = self.baseline;
        let reached = baseline.survey.closure([name].into_iter());
        let edited = Vec::from_iter(reached.into_iter().filter(|name| baseline.is_edited(name)));
        for &name in &edited {
            let old = self.env.by_code(&baseline.lock.definitions[name].code);
            let Some((old, func)) = old.and_then(|old| Some((old, self.env.func(&old)?))) else {
                return Ok(false);
            };
            let types = vec![Ty::Int; func.type_params as usize];
            if (self.is_predicate(old) && functions(&func.body).next().is_some())
                || !self.are_equal(old, baseline.survey.definitions[name].hash, &types)?
            {
                return Ok(false);
            }
        }
        Ok(!edited.is_empty())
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
}

fn mentions_self(term: &Term) -> bool {
    term.subterms().any(|term| matches!(term, Term::SelfRef(_)))
}

/// The functions in each conclusion that says nothing of the property's own function. Such a
/// conclusion is about them, so read with their old code it would be true whatever became of them.
pub(crate) fn under_test(term: &Term) -> BTreeSet<Hash> {
    match term {
        Term::Prim(Prim::And, parts) => parts.iter().flat_map(under_test).collect(),
        _ if !mentions_self(term) => functions(term).collect(),
        Term::If(head, ..) | Term::Let(_, head, _) | Term::Match(_, head, _)
            if !mentions_self(head) =>
        {
            term.children().skip(1).flat_map(under_test).collect()
        }
        _ => BTreeSet::new(),
    }
}
