//! One definition as source, with what is known about it in comments.

use std::collections::BTreeSet;

use oath_prover::PropertyId;
use oath_syntax::{FormKind, library, witness_from_terms};
use serde::Serialize;

use super::{ls::Summary, put::describe_confinement};
use crate::{
    codebase::Codebase, error::Result, excerpt::Needs, guarantees::Status, job::Job,
    outdated::Finder, vacuity,
};

#[derive(Debug, Default, Serialize)]
pub struct Definition {
    format: &'static str,
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub confinement: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub author: String,
    /// The other names that are bound to the same hash.
    pub aliases: Vec<String>,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub properties: Vec<Property>,
    pub source: String,
}

#[derive(Debug, Serialize)]
pub struct Property {
    pub name: String,
    /// `proven`, `claimed`, `falsified`, `indeterminate` or `tested`.
    pub status: &'static str,
    /// Whether it is proven only because no input passes its guard.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub vacuous: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<String>,
}

pub fn get(job: &Job, name: &str) -> Result<Definition> {
    let codebase = &Codebase::around(job, name, Needs::Proofs, |part| part.lookup(name).is_ok())?;
    let program = &codebase.program;
    if let Some(built_in) = from_library(name).filter(|_| !codebase.bindings.contains_key(name)) {
        return Ok(built_in);
    }
    let (hash, naming) = codebase.lookup(name)?;
    let (def, meta) =
        (program.env.get(&hash).expect("a name is loaded with its object"), &codebase.metas[&hash]);
    let standing = codebase.standing(hash);
    let id = |index| PropertyId { definition: hash, index };
    let proven = (0..program.props(hash).len()).filter(|at| standing.status(*at) == Status::Proven);
    let suspect = |id| Some((id, vacuity::suspicion(&program.env, id, hash)?));
    let suspicions = Vec::from_iter(proven.map(id).filter_map(suspect));
    let vacuous = match suspicions.is_empty() {
        true => BTreeSet::new(),
        false => vacuity::confirmed(&program.env, suspicions, &*job.local_farm()?, job.deadline),
    };
    let property = |index| Property {
        vacuous: vacuous.contains(&id(index)),
        name: naming.prop_name(index),
        status: standing.status(index).name(),
        witness: codebase.witness(hash, index).and_then(|inputs| {
            witness_from_terms(&program.env, &program.names, &hash, naming, index, &inputs)
        }),
    };
    let place = program.places.get(name);
    Ok(Definition {
        format: "oath-get/1",
        summary: Summary::new(codebase, &mut Finder::new(codebase), name, hash),
        confinement: describe_confinement(&naming.param_names, standing.confinement()),
        author: meta.author.clone(),
        aliases: program
            .names
            .aliases(&hash)
            .map(|other| other.name.clone())
            .filter(|other| other != name)
            .collect(),
        file: place.map(|place| crate::paths::portable(&place.file)),
        line: place.map(|place| place.line),
        properties: (0..program.props(hash).len()).map(property).collect(),
        source: program.printer().def(def, naming),
    })
}

/// A module of the standard library, or one of its definitions, as it is written there.
fn from_library(name: &str) -> Option<Definition> {
    let (kind, source, hash) = match library::MODULES.iter().find(|(module, _)| *module == name) {
        Some((_, text)) => ("module", text.trim_end(), String::new()),
        None => {
            let form = name.starts_with(library::PREFIX).then(|| library::form(name))??;
            let kind = if form.kind() == FormKind::Data { "data" } else { "func" };
            (kind, form.text(), library::library().names().hash(name)?.to_string())
        }
    };
    let guarantee = "in the standard library".to_owned();
    let summary =
        Summary { name: name.to_owned(), hash, kind: kind.into(), guarantee, ..Summary::default() };
    Some(Definition {
        format: "oath-get/1",
        summary,
        source: source.to_owned(),
        ..Default::default()
    })
}
