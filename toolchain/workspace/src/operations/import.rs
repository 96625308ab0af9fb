//! Checks a bundle, and submits its definitions as `put` would.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use oath_bundle::{Bundle, Label, MAX_BUNDLE_BYTES, functions_in, is_name, plans_for};
use oath_kernel::lang::Hash;
use oath_steps::Script;
use oath_store::{Level, Meta, notes::Book};
use oath_syntax::{Naming, Reference, References, Scripts, library};
use serde::Serialize;

use super::put;
use crate::{
    codebase::Codebase,
    counterexamples::{self, Counterexample},
    error::{Error, Result},
    files,
    job::Job,
    program::{Admitted, Place, Program},
    sources, steps,
};

/// Why a definition was stored and not named, if its name stands for another.
pub const TAKEN: &str = "the name is taken";

#[derive(Debug, Serialize)]
pub struct Imported {
    format: &'static str,
    pub name: String,
    pub hash: String,
    /// Whether `name` now stands for the bundle's root.
    pub bound: bool,
    /// The definitions that were submitted, dependencies first.
    pub definitions: Vec<put::Row>,
    /// The names of those that the store already had.
    pub known: Vec<String>,
    /// How many proof plans were new to the store.
    pub plans: usize,
    #[serde(skip)]
    pub warning: Option<String>,
}

/// `from` is a file or an address. Without `name`, the bundle's root keeps the exporter's.
pub fn import(job: &Job, from: &Path, name: Option<String>) -> Result<Imported> {
    let codebase = &Codebase::stored(job, job.store())?;
    if let Some(name) = name.as_ref().filter(|name| !is_name(name)) {
        return Err(Error::Refused(format!("{name:?} cannot be a name")));
    }
    let text = from.to_string_lossy();
    let (source, bytes) = match text.starts_with("http://") || text.starts_with("https://") {
        true => (files::without_secrets(&text), files::download(&text, MAX_BUNDLE_BYTES)?),
        false => (text.to_string(), files::read(from, MAX_BUNDLE_BYTES)?),
    };
    let refused = |why: String| {
        Error::Refused(crate::words::visible(&format!("the bundle {source} is refused: {why}")))
    };
    let mut bundle = Bundle::read(&bytes).map_err(|why| refused(why.to_string()))?;
    let (root, name) = (bundle.root, name.unwrap_or_else(|| bundle.name.clone()));
    let label = bundle.labels.entry(root).or_default();
    (label.name, label.superseded) = (name.clone(), false);
    let mut program = codebase.program.clone();
    let forms = admit(&mut program, &bundle).map_err(refused)?;

    let offered = counterexamples_in(&bundle);
    let is_refuted = |hash: &Hash| {
        offered.iter().any(|offer| offer.hash == hash.to_string() && offer.holds(&program.env))
    };
    let stored = &codebase.program;
    // In a project, a name is free or taken as the sources have it.
    let project = job.workspace.project().and_then(|_| job.workspace.snapshot().ok());
    let seen = project.as_deref().unwrap_or(codebase);
    let is_deleted =
        |name: &str| codebase.bindings.contains_key(name) && !seen.bindings.contains_key(name);
    // One hash is not enough: the same constructors in another order have it too.
    let stands = |hash: Hash, naming: &Naming| {
        let here = seen.program.names.reference(&naming.name);
        here.map(|here| here.agrees_with(&Reference::new(hash, naming)))
    };
    let (known, new): (Vec<_>, Vec<_>) =
        forms.into_iter().partition(|Admitted { hash, naming, .. }| {
            let needs_name = match *hash == root {
                true => stands(root, naming) != Some(true),
                false => {
                    (stored.env.data(hash).is_some()
                        || seen.program.names.aliases(hash).next().is_none())
                        && !seen.bindings.contains_key(&naming.name)
                }
            };
            stored.env.get(hash).is_some()
                && !(needs_name && is_current(&bundle, *hash))
                && !is_refuted(hash)
        });
    for Admitted { hash, naming, .. } in known.iter().chain(&new) {
        // Steps go by name, so they must not land on another definition or replace one's own.
        let steps = steps_in(&bundle, &program, *hash);
        let is_named = stands(*hash, naming).unwrap_or(new.iter().any(|form| form.hash == *hash));
        for (property, script) in steps.into_iter().filter(|_| is_named) {
            let own = program.names.scripts_mut().entry(naming.name.clone()).or_default();
            own.entry(property).or_insert(script);
        }
    }
    let plans = keep_plans(codebase, &program, &bundle)?;
    counterexamples::adopt(&codebase.store, &program.env, &offered)?;
    let veto = |form: &Admitted, bound: Option<Hash>, meta: &Meta| {
        let reason = if meta.guarantee.level == Level::Falsified {
            "it is falsified"
        } else if !is_current(&bundle, form.hash) || form.hash != root && form.naming.name == name {
            "it was superseded where it came from"
        } else if bound.is_some_and(|bound| bound != form.hash && !is_deleted(&form.naming.name))
            || stands(form.hash, &form.naming) == Some(false)
        {
            TAKEN
        } else {
            return None;
        };
        Some(reason.to_owned())
    };
    let context = format!("import:{}", crate::paths::portable(&source));
    let options =
        put::Options { context: &context, veto: Some(&veto), ..put::Options::new(&job.author) };
    let put = put::submit(codebase, &program, &new, None, &options)?;
    Ok(Imported {
        format: "oath-import/1",
        hash: root.to_string(),
        bound: codebase.store.bindings()?.get(&name) == Some(&root)
            && !put
                .rows
                .iter()
                .any(|row| row.name == name && row.hash == root.to_string() && row.error == TAKEN),
        name,
        definitions: put.rows,
        known: known.into_iter().map(|form| form.naming.name).collect(),
        plans,
        warning: put.warning,
    })
}

/// Whether the exporter still had a name for `hash`.
fn is_current(bundle: &Bundle, hash: Hash) -> bool {
    bundle.labels.get(&hash).is_some_and(|label| !label.superseded && !label.name.is_empty())
}

/// Checks every object and name, and adds them to `program`.
fn admit(program: &mut Program, bundle: &Bundle) -> std::result::Result<Vec<Admitted>, String> {
    let order =
        oath_bundle::admit(&mut program.env, &bundle.objects).map_err(|why| why.to_string())?;
    let helpers = functions_in(&program.env, &bundle.plans).into_iter();
    let codes = BTreeSet::from_iter(helpers.map(|hash| program.env.code_hash(&hash)));
    let helpers = order.iter().filter(|hash| codes.contains(&program.env.code_hash(hash)));
    let cited = steps::needed_by(program, bundle.root, |hash| steps_in(bundle, program, hash));
    let needed = program.closure(helpers.copied().chain(cited).chain([bundle.root]));
    if let Some(stray) = order.iter().find(|hash| !needed.contains(hash)) {
        return Err(format!("it holds {}, which its root does not use", stray.short()));
    }
    let mut namings = BTreeMap::new();
    for &hash in &order {
        let def = program.env.get(&hash).expect("the object was admitted");
        let label = bundle.labels.get(&hash).cloned().unwrap_or_default();
        let twins =
            label.twins.iter().filter(|_| hash != bundle.root && program.env.data(&hash).is_some());
        let all = twins.chain([&label]).map(|label| label.naming(hash, def));
        namings.insert(
            hash,
            all.collect::<std::result::Result<Vec<_>, _>>().map_err(|why| why.to_string())?,
        );
    }
    References::infer(&program.env, &mut namings);
    let mut forms = Vec::new();
    for hash in order {
        for naming in namings.remove(&hash).unwrap_or_default() {
            if hash != bundle.root && library::has(&naming.name, hash) {
                library::library().mount(&mut program.env, &mut program.names);
                continue;
            }
            program.names.remember(hash, naming.clone());
            let place = Place { file: String::new(), line: 0, prop_lines: Vec::new() };
            forms.push(Admitted { hash, naming, place });
        }
    }
    Ok(forms)
}

/// The written proofs of `hash`. One that is unreadable or ill-typed only loses a proof.
fn steps_in(bundle: &Bundle, program: &Program, hash: Hash) -> Scripts {
    let texts = bundle.labels.get(&hash).into_iter().flat_map(|label| &label.steps);
    let read = |(property, text): (&String, &String)| {
        let script = serde_json::from_str::<Script>(text).ok()?;
        let script = Script { file: sources::TEXT.to_owned(), ..script };
        script.fits(&program.env, hash).then(|| (property.clone(), script.into()))
    };
    texts.filter_map(read).collect()
}

fn counterexamples_in(bundle: &Bundle) -> Vec<Counterexample> {
    let of = |(hash, label): (&Hash, &Label)| {
        let (hash, witnesses) = (hash.to_string(), label.witnesses.clone().into_iter());
        witnesses.map(move |(property, witness)| Counterexample {
            hash: hash.clone(),
            property,
            witness,
        })
    };
    bundle.labels.iter().flat_map(of).collect()
}

/// Saves the plans that the store lacks. A plan is only ever replayed, so a false one costs time;
/// it may not displace one that was made here.
fn keep_plans(codebase: &Codebase, program: &Program, bundle: &Bundle) -> Result<usize> {
    let mut transaction = codebase.store.begin()?;
    transaction.check_journal()?;
    let stored = transaction.notes::<serde::de::IgnoredAny>(Book::Proofs)?.records;
    let mut plans = plans_for(&program.env, bundle.objects.keys().copied(), bundle.plans.clone());
    plans.retain(|key, _| !stored.contains_key(key));
    plans.iter().for_each(|(key, plan)| transaction.note(Book::Proofs, key, plan));
    transaction.commit()?;
    Ok(plans.len())
}
