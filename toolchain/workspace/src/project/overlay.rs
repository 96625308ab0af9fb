//! Lays a project's sources and lock over its store, in memory.
//!
//! The sources decide what each of their names means. A stored name that came from them and is no
//! longer there is hidden, and all else in the store stays. No name in the store moves.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use oath_check::{
    Baseline, Id, Lock,
    lock::{Entry, Plans, Recorded},
};
use oath_kernel::lang::Hash;
use oath_store::Meta;
use oath_syntax::{Elaborator, Form};

use super::{Inputs, read_merged_lock, survey};
use crate::{
    counterexamples::Counterexample,
    declarations::spelling,
    error::Result,
    hints, library,
    program::{Admitted, Program},
    snapshot::Snapshot,
    sources, steps,
};

/// What a project adds to its store.
#[derive(Default)]
pub struct Overlay {
    /// The sources' definitions, each after those that it uses.
    pub definitions: Vec<Admitted>,
    pub names: BTreeSet<String>,
    pub hashes: BTreeSet<Hash>,
    /// The definitions that the store lacks, or has only under other names.
    pub unstored: BTreeSet<Hash>,
    /// The lock's plans.
    pub plans: Plans,
    /// The lock's hints.
    pub hints: hints::Kept,
}

/// `stored`, as the project in `inputs` sees it.
pub fn apply(mut stored: Snapshot, inputs: &Inputs) -> Result<Snapshot> {
    let (forms, lock) = (inputs.forms(), read_merged_lock(&inputs.location.lock)?);
    hide_replaced(&mut stored, inputs, &forms);
    let definitions = admit(&mut stored.program, &forms)?;
    let mut overlay = Overlay::default();
    for Admitted { hash, naming, .. } in &definitions {
        stored.bindings.insert(naming.name.clone(), *hash);
        overlay.names.insert(naming.name.clone());
        overlay.hashes.insert(*hash);
        let meta = stored.metas.entry(*hash).or_insert_with(|| {
            let meta = stored.store.object(*hash).and_then(|_| stored.store.meta(*hash));
            meta.unwrap_or_else(|_| Meta::default())
        });
        if meta.name.is_empty() || meta.names().all(|name| *name != naming.name) {
            meta.rename(&naming.name, spelling(naming));
            overlay.unstored.insert(*hash);
        }
    }
    for (hash, naming) in
        library::needed(&stored.program, definitions.iter().map(|it| (it.hash, &it.naming)))
    {
        stored.metas.entry(*hash).or_insert_with(|| library::described(naming, Meta::default()));
    }
    let mut witnesses = earlier_witnesses(&stored, &overlay);
    for (id, entry) in by_present_name(&lock, &stored.program, &forms, &definitions, inputs) {
        if let Recorded::Refuted(witness) = &entry.result {
            witnesses.entry(id.definition.clone()).or_default().insert(witness.clone());
        }
        if !entry.hints.is_empty() {
            let own = overlay.hints.entry(id.definition).or_default();
            own.insert(id.property, entry.hints.clone());
        }
    }
    offer(&mut stored, witnesses);
    stored.overlay = Some(Overlay { definitions, plans: lock.plans, ..overlay });
    Ok(stored)
}

/// Unbinds the stored names that `forms` define, and those that the sources once did.
pub fn hide_replaced(stored: &mut Snapshot, inputs: &Inputs, forms: &[Form]) {
    let Program { names, places, .. } = &mut stored.program;
    let from_here = |file: &str| match sources::is_file(file) {
        true => inputs.location.folder().join(file).to_string_lossy().into_owned(),
        false => file.to_owned(),
    };
    places.values_mut().for_each(|place| place.file = from_here(&place.file));
    for scripts in names.scripts_mut().values_mut() {
        *scripts = steps::with_files(scripts, from_here);
        scripts.retain(|_, script| inputs.own([&*script.file].into_iter()).is_empty());
    }
    let own = inputs.own(places.values().map(|place| &*place.file));
    let former = places.iter().filter(|(_, place)| own.contains(&*place.file));
    let present = forms.iter().filter(|form| form.is_definition()).map(Form::name);
    for name in Vec::from_iter(former.map(|(name, _)| &**name).chain(present).map(str::to_owned)) {
        names.unbind(&name);
        places.remove(&name);
        stored.bindings.remove(&name);
    }
}

/// Adds `forms` to `program`. They are read on their own, as a check reads them, so that nothing
/// in a store changes their meaning. Only sources that need a stored name are given the store's.
pub fn admit(program: &mut Program, forms: &[Form]) -> Result<Vec<Admitted>> {
    let mut alone = Program { env: mem::take(&mut program.env), ..Program::default() };
    let mut elaborator = Elaborator::defining_once();
    let mut read = alone.admit_with(&mut elaborator, forms);
    program.env = alone.env;
    if read.1.is_some() && program.names.iter().next().is_some() {
        elaborator = Elaborator::defining_once();
        read = program.admit_with(&mut elaborator, forms);
    } else {
        program.places.extend(alone.places);
        alone.names.library().iter().for_each(|it| it.mount(&mut program.env, &mut program.names));
        for (name, scripts) in mem::take(alone.names.scripts_mut()) {
            program.names.scripts_mut().entry(name).or_default().extend(scripts);
        }
        for Admitted { hash, naming, .. } in &read.0 {
            program.names.bind(*hash, naming.clone());
        }
    }
    elaborator.share_aliases(&mut program.names);
    read.1.map_or(Ok(read.0), |rejected| Err(rejected.errors.into()))
}

/// The lock's entries that hold a hint or a counterexample, under the names that they have today.
fn by_present_name<'a>(
    lock: &'a Lock,
    program: &Program,
    forms: &[Form],
    definitions: &[Admitted],
    inputs: &Inputs,
) -> Vec<(Id, &'a Entry)> {
    let is_of_use =
        |entry: &Entry| !entry.hints.is_empty() || matches!(entry.result, Recorded::Refuted(_));
    let is_present = |id: &Id| {
        let found = program.names.get(&id.definition);
        found.is_some_and(|(_, naming)| naming.prop_names.contains(&id.property))
    };
    let entries = lock.properties.iter().filter(|(_, entry)| is_of_use(entry));
    if entries.clone().all(|(id, _)| is_present(id)) {
        return entries.map(|(id, entry)| (id.clone(), entry)).collect();
    }
    // Following renames takes a survey, which is slow.
    let survey = survey(program, forms, definitions, &inputs.location);
    let baseline = Baseline::new(&survey, lock);
    let old = |id: &Id| lock.properties.get(baseline.renamed_from(id).unwrap_or(id));
    let found = survey.properties().filter_map(|it| Some((it.id.clone(), old(&it.id)?)));
    found.filter(|(_, entry)| is_of_use(entry)).collect()
}

/// By name, counterexamples that have yet to be run.
type Witnesses = BTreeMap<String, BTreeSet<String>>;

/// What refuted earlier versions of the sources' names. Any edit changes a hash, even one that
/// leaves the fault alone.
fn earlier_witnesses(stored: &Snapshot, overlay: &Overlay) -> Witnesses {
    let mut found = Witnesses::new();
    for (hash, witnesses) in stored.verdicts.refuted() {
        let Ok(meta) = stored.store.meta(hash) else { continue };
        for name in meta.names().filter(|name| overlay.names.contains(*name)) {
            found.entry(name.clone()).or_default().extend(witnesses.iter().cloned());
        }
    }
    found
}

/// Adds those of `witnesses` that refute a property of their name.
fn offer(stored: &mut Snapshot, witnesses: Witnesses) {
    for (name, witnesses) in witnesses {
        let Some(hash) = stored.program.names.hash(&name) else { continue };
        for property in 0..stored.program.props(hash).len() {
            if stored.witness(hash, property).is_some() {
                continue;
            }
            let mut offered = witnesses.iter().cloned().map(|witness| Counterexample {
                hash: hash.to_string(),
                property,
                witness,
            });
            if let Some(found) = offered.find(|it| it.holds(&stored.program.env)) {
                stored.verdicts.add_witness(hash, property, found.witness);
            }
        }
    }
}
