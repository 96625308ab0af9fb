//! The properties that a person asked for, and the names that they asked by.

use std::collections::BTreeMap;

use oath_prover::{Outcome, PropertyId};

use super::Row;
use crate::{
    error::{Error, Result},
    program::Program,
    words::shell_word,
};

/// One hash may have several names, and each gets rows of its own.
#[derive(Debug, Default)]
pub struct Selection(BTreeMap<PropertyId, Vec<String>>);

/// A name, and perhaps one of its properties.
type Reading<'a> = (&'a str, Option<&'a str>);

impl Selection {
    /// Adds `NAME` or `NAME.PROPERTY`, and returns how many properties that is. Names may hold
    /// dots, so `(NAME)` and `(NAME).PROPERTY` say where one ends.
    pub fn add(&mut self, program: &Program, target: &str) -> Result<usize> {
        match readings(program, target)[..] {
            [only] => self.add_reading(program, only),
            [a, b, ..] => Err(Error::Refused(format!(
                "`{target}` could be {} or {}; write {} or {}",
                describe(a),
                describe(b),
                shell_word(&exactly(a)),
                shell_word(&exactly(b)),
            ))),
            [] => {
                let is_name = |(name, _): &Reading| program.names.hash(name).is_some();
                let nearest = splits(target).find(is_name).or(splits(target).last());
                self.add_reading(program, nearest.unwrap_or((target, None)))
            }
        }
    }

    /// Adds every property of the definition called `name`, dots and all.
    pub fn add_name(&mut self, program: &Program, name: &str) -> Result<usize> {
        self.add_reading(program, (name, None))
    }

    fn add_reading(&mut self, program: &Program, (name, wanted): Reading) -> Result<usize> {
        let (definition, naming) = program.lookup(name)?;
        let all = 0..program.props(definition).len();
        let indices: Vec<_> = all
            .clone()
            .filter(|&index| wanted.is_none_or(|wanted| wanted == naming.prop_name(index)))
            .collect();
        if let Some(wanted) = wanted.filter(|_| indices.is_empty()) {
            return Err(Error::unknown(
                "property",
                &format!("{name}.{wanted}"),
                all.map(|index| format!("{name}.{}", naming.prop_name(index))),
            ));
        }
        for &index in &indices {
            self.add_property(PropertyId { definition, index }, &naming.name);
        }
        Ok(indices.len())
    }

    /// Adds one property of the definition called `name`.
    pub fn add_property(&mut self, id: PropertyId, name: &str) {
        let names = self.0.entry(id).or_default();
        if names.iter().all(|known| known != name) {
            names.push(name.to_owned());
        }
    }

    /// Whether `target` stands for anything in `program`.
    pub fn reads(program: &Program, target: &str) -> bool {
        !readings(program, target).is_empty()
    }

    /// The plainest target that stands for this property and nothing else.
    pub fn spell(program: &Program, name: &str, property: &str) -> String {
        let plain = format!("{name}.{property}");
        if readings(program, &plain).len() > 1 { exactly((name, Some(property))) } else { plain }
    }

    /// The longest name in `target` that `is_name` accepts.
    pub fn name_in(target: &str, is_name: impl Fn(&str) -> bool) -> Option<&str> {
        splits(target).map(|(name, _)| name).find(|name| is_name(name))
    }

    pub fn targets(&self) -> Vec<PropertyId> {
        self.0.keys().copied().collect()
    }

    /// Each name that was selected, once for each of its properties.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.values().flatten()
    }

    /// The names under which `property` was selected.
    pub fn names_of(&self, property: PropertyId) -> &[String] {
        self.0.get(&property).map_or(&[], Vec::as_slice)
    }

    /// A row for each name under which the property of `outcome` was selected.
    pub fn rows_of(&self, program: &Program, outcome: &Outcome) -> Vec<Row> {
        let namings = self.names_of(outcome.property).iter().filter_map(|it| program.names.get(it));
        namings.map(|(_, naming)| Row::new(program, naming, outcome)).collect()
    }

    /// The number of rows that a run will give.
    pub fn rows(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }
}

/// Every way to read `target`, the longest name first.
fn splits(target: &str) -> impl Iterator<Item = Reading<'_>> {
    let exact = target.strip_prefix('(').and_then(|rest| match rest.split_once(')')? {
        (name, "") => Some((name, None)),
        (name, rest) => Some((name, Some(rest.strip_prefix('.')?))),
    });
    let at_dots =
        target.rmatch_indices('.').map(|(dot, _)| (&target[..dot], Some(&target[dot + 1..])));
    std::iter::once(exact.unwrap_or((target, None))).chain(at_dots.filter(move |_| exact.is_none()))
}

/// Those of the [`splits`] that exist.
fn readings<'a>(program: &Program, target: &'a str) -> Vec<Reading<'a>> {
    let exists = |(name, property): &Reading| {
        program.names.get(name).is_some_and(|(hash, naming)| {
            let mut all = (0..program.props(hash).len()).map(|index| naming.prop_name(index));
            property.is_none_or(|property| all.any(|other| other == property))
        })
    };
    splits(target).filter(exists).collect()
}

fn describe((name, property): Reading) -> String {
    match property {
        Some(property) => format!("the property `{property}` of `{name}`"),
        None => format!("the definition `{name}`"),
    }
}

fn exactly((name, property): Reading) -> String {
    format!("({name}){}", property.map(|property| format!(".{property}")).unwrap_or_default())
}
