//! The properties that a person asked for, and the names that they asked by.

use std::collections::BTreeMap;

use oath_prover::PropertyId;

use crate::{
    error::{Error, Result},
    program::Program,
};

/// One hash may have several names, and each gets rows of its own.
#[derive(Debug, Default)]
pub struct Selection(BTreeMap<PropertyId, Vec<String>>);

impl Selection {
    /// Adds `NAME` or `NAME.PROPERTY`. Names may hold dots, so a whole name is tried first.
    pub fn add(&mut self, program: &Program, target: &str) -> Result<()> {
        let (name, wanted) = split(target, |name| program.names.hash(name).is_some())
            .unwrap_or_else(|| (target.split_once('.').map_or(target, |(name, _)| name), None));
        let (definition, naming) = program.lookup(name)?;
        let all = 0..program.props(definition).len();
        let indices: Vec<_> = all
            .clone()
            .filter(|&index| wanted.is_none_or(|wanted| wanted == naming.prop_name(index)))
            .collect();
        if wanted.is_some() && indices.is_empty() {
            return Err(Error::unknown(
                "property",
                target,
                all.map(|index| format!("{name}.{}", naming.prop_name(index))),
            ));
        }
        for index in indices {
            let names = self.0.entry(PropertyId { definition, index }).or_default();
            if !names.contains(&naming.name) {
                names.push(naming.name.clone());
            }
        }
        Ok(())
    }

    /// The name in `target`, if `is_name` accepts one.
    pub fn name_in(target: &str, is_name: impl Fn(&str) -> bool) -> Option<&str> {
        split(target, is_name).map(|(name, _)| name)
    }

    pub fn targets(&self) -> Vec<PropertyId> {
        self.0.keys().copied().collect()
    }

    /// The names under which `property` was selected.
    pub fn names_of(&self, property: PropertyId) -> &[String] {
        self.0.get(&property).map_or(&[], Vec::as_slice)
    }

    /// The number of rows that a run will give.
    pub fn rows(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }
}

fn split(target: &str, is_name: impl Fn(&str) -> bool) -> Option<(&str, Option<&str>)> {
    let at_dots =
        target.rmatch_indices('.').map(|(dot, _)| (&target[..dot], Some(&target[dot + 1..])));
    std::iter::once((target, None)).chain(at_dots).find(|(name, _)| is_name(name))
}
