//! Finds the functions that state a property, by its hash.

use std::collections::HashMap;

use oath_authoring::shape;
use oath_kernel::lang::{Def, Func};
use oath_syntax::Naming;
use serde::Serialize;

use crate::{codebase::Codebase, error::Result, job::Job, sources::Input};

#[derive(Debug, Serialize)]
pub struct Found {
    format: &'static str,
    pub query: String,
    pub properties: Vec<Stated>,
}

#[derive(Debug, Serialize)]
pub struct Stated {
    pub name: String,
    pub matches: Vec<Match>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Match {
    pub definition: String,
    pub hash: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub property: String,
    /// What is on record about it there, as in `get`.
    pub status: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub vacuous: bool,
}

pub fn by_example(job: &Job, name: &str) -> Result<Found> {
    let codebase = &Codebase::current(job)?;

    let (_, func, naming) = codebase.specified(name)?;
    codebase.require_whole()?;
    Ok(stating(codebase, func, naming))
}

pub fn by_spec(job: &Job, query: &Input) -> Result<Found> {
    let codebase = &Codebase::current(job)?;

    let (_, func, naming) = super::query(codebase, &query.forms()?)?;
    Ok(stating(codebase, &func, &naming))
}

fn stating(codebase: &Codebase, query: &Func, query_naming: &Naming) -> Found {
    let (program, own) = (&codebase.program, Def::Func(query.clone()).hash());
    let mut matches: HashMap<_, _> =
        query.props.iter().map(|prop| (shape(prop), Vec::new())).collect();
    for (hash, naming) in program.names.iter().filter(|(hash, _)| *hash != own) {
        let Some(func) = program.env.func(&hash) else { continue };
        for (index, prop) in func.props.iter().enumerate() {
            let Some(matches) = matches.get_mut(&shape(prop)) else { continue };
            matches.push(Match {
                definition: naming.name.clone(),
                hash: hash.to_string(),
                ty: program.printer().named(naming).ty(&func.ty),
                property: naming.prop_name(index),
                status: codebase.standing(hash).status(index).name(),
                vacuous: codebase.standing(hash).is_vacuous(index),
            });
        }
    }
    let laws = query.props.iter().enumerate().map(|(index, prop)| Stated {
        name: query_naming.prop_name(index),
        matches: matches[&shape(prop)].clone(),
    });
    Found { format: "oath-find/1", query: query_naming.name.clone(), properties: laws.collect() }
}
