//! Reads a promise back from a lock of the first format.

use std::collections::BTreeSet;

use oath_kernel::lang::Prop;

use super::{Comparer, Comparison, Oracle};
use crate::{Id, Promise, Property, fingerprint::meaning, lock::Entry, rewrite::functions};

impl<'a, O: Oracle> Comparer<'a, O> {
    /// The promise of an entry of the first format, which has only its words and their hash.
    pub(super) fn recover(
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
                Ok(Promise::new(form.clone(), mentions, []))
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
}
