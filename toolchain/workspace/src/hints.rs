//! Lemmas that an author wants a property's search to prove first and then offer.
//!
//! They are kept as source text under names, so that they outlive an edit to the definition.

use std::collections::BTreeMap;

use oath_kernel::lang::{Hash, Prop};
use oath_prover::PropertyId;
use oath_store::{
    Store,
    notes::{self, Book},
};
use oath_syntax::{Naming, Property, outside};

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    program::{Program, binder_names},
    target::Target,
};

/// The texts of the hints, by the names of the definition and the property.
pub type Kept = BTreeMap<String, notes::Hints>;

/// A hint that fits the store as it is now.
pub struct Hint {
    pub target: PropertyId,
    pub lemma: Property,
}

pub fn kept(store: &Store) -> Result<Kept> {
    Ok(store.notes(Book::Hints)?.records)
}

/// The hints of the project's lock, and then those that only the store has.
pub fn with_locked(codebase: &Codebase) -> Result<Kept> {
    let mut all = codebase.overlay.as_ref().map(|it| it.hints.clone()).unwrap_or_default();
    for (name, own) in kept(&codebase.store)? {
        for (property, mut texts) in own {
            let known = all.entry(name.clone()).or_default().entry(property).or_default();
            texts.retain(|text| !known.contains(text));
            known.extend(texts);
        }
    }
    Ok(all)
}

/// Every usable hint: ours, then those that upstream left in the metadata.
pub fn all(codebase: &Codebase) -> Result<Vec<Hint>> {
    fitting(codebase, &codebase.program)
}

/// As [`all`], read against `program`, which may have newer definitions than `codebase`.
pub fn fitting(codebase: &Codebase, program: &Program) -> Result<Vec<Hint>> {
    let (kept, mut hints) = (with_locked(codebase)?, Vec::new());
    for (definition, naming) in program.names.iter() {
        for index in 0..program.props(definition).len() {
            let target = PropertyId { definition, index };
            let texts = kept.get(&naming.name).and_then(|own| own.get(&naming.prop_name(index)));
            let ours =
                texts.into_iter().flatten().filter_map(|text| read(program, naming, text).ok());
            hints.extend(
                ours.chain(inherited(codebase, target)).map(|lemma| Hint { target, lemma }),
            );
        }
    }
    Ok(hints)
}

pub fn for_prover(hints: &[Hint]) -> Vec<(PropertyId, Prop)> {
    hints.iter().map(|hint| (hint.target, hint.lemma.prop.clone())).collect()
}

/// A `(prop ...)` form, as it would read inside the function called `naming.name`.
pub fn read(program: &Program, naming: &Naming, text: &str) -> Result<Property> {
    Ok(oath_syntax::property(text, Some(&naming.name), &program.env, &program.names)?)
}

/// The lemmas that a person means by `text`: a `(prop ...)` form, `NAME.PROPERTY` or `NAME`.
pub fn lemmas(codebase: &Codebase, target: Target, text: &str) -> Result<Vec<Property>> {
    if text.contains('(') {
        return Ok(vec![read(&codebase.program, target.naming, text)?]);
    }
    let others = Target::all(codebase, text)?.into_iter().filter(|other| other.id != target.id);
    let lemmas: Vec<_> =
        others.map(|other| borrowed(&codebase.program, other.naming, other.id)).collect();
    match lemmas.is_empty() {
        true => Err(Error::Refused(format!("{target} cannot be a lemma for itself"))),
        false => Ok(lemmas),
    }
}

/// The properties that upstream's metadata offers to `target`.
pub fn inherited(codebase: &Codebase, target: PropertyId) -> Vec<Property> {
    let program = &codebase.program;
    let listed = codebase.metas.get(&target.definition).filter(|meta| !meta.hints.is_empty());
    let listed = listed.and_then(|meta| meta.hints.get(&target.index.to_string())?.as_array());
    let lemma = |entry: &serde_json::Value| {
        let definition: Hash = entry.get("def")?.as_str()?.parse().ok()?;
        let index = usize::try_from(entry.get("prop")?.as_u64()?).ok()?;
        (index < program.props(definition).len()).then(|| {
            borrowed(program, &program.naming(definition), PropertyId { definition, index })
        })
    };
    listed.into_iter().flatten().filter_map(lemma).collect()
}

/// A stored property as it reads from any other function.
fn borrowed(program: &Program, naming: &Naming, id: PropertyId) -> Property {
    let prop = &program.props(id.definition)[id.index];
    Property {
        references: Default::default(),
        name: naming.prop_name(id.index),
        binder_names: binder_names(naming, id.index, prop),
        prop: Prop { binders: prop.binders.clone(), body: outside(&prop.body, id.definition) },
    }
}
