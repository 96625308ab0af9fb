//! Finds the functions that state a property, by its hash.

use std::{collections::HashMap, fmt};

use oath_authoring::shape;
use oath_kernel::lang::{Def, Func};
use oath_syntax::{Form, Naming};
use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::Result,
    output::{Report, column_width},
};

#[derive(Debug, Serialize)]
pub struct Found {
    format: &'static str,
    pub query: String,
    pub properties: Vec<Law>,
}

#[derive(Debug, Serialize)]
pub struct Law {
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
}

pub fn by_example(codebase: &Codebase, name: &str) -> Result<Found> {
    let (_, func, naming) = codebase.specified(name)?;
    codebase.require_whole()?;
    Ok(stating(codebase, func, naming))
}

pub fn by_spec(codebase: &Codebase, forms: &[Form]) -> Result<Found> {
    let (_, func, naming) = super::query(codebase, forms)?;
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
            });
        }
    }
    let laws = query.props.iter().enumerate().map(|(index, prop)| Law {
        name: query_naming.prop_name(index),
        matches: matches[&shape(prop)].clone(),
    });
    Found { format: "oath-find/1", query: query_naming.name.clone(), properties: laws.collect() }
}

impl Report for Found {
    fn complaints(&self) -> Vec<String> {
        let advice =
            "only laws written the same way match; `oath find --implies FILE` searches by proof";
        let none = self.properties.iter().all(|law| law.matches.is_empty());
        none.then(|| advice.to_owned()).into_iter().collect()
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Law { name, matches } in &self.properties {
            let result =
                if matches.is_empty() { "no other function states it" } else { "stated by" };
            writeln!(f, "{}.{name}: {result}", self.query)?;
            let names: Vec<_> = matches
                .iter()
                .map(|found| format!("{}.{}", found.definition, found.property))
                .collect();
            let width = column_width(names.iter().map(String::as_str));
            for (name, Match { ty, status, .. }) in names.iter().zip(matches) {
                writeln!(f, "  {name:width$}  {status:9}  {ty}")?;
            }
        }
        Ok(())
    }
}
