//! `oath get`: one definition as source, with what is known about it in comments.

use std::fmt;

use oath_syntax::witness_from_terms;
use serde::Serialize;

use super::{ls::Summary, put::describe_confinement};
use crate::{codebase::Codebase, error::Result, outdated::Finder, output::Report};

/// Print a definition as source, with what is known about it
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath get reverse\n  oath get List --json")]
pub struct Args {
    /// The name of a function or datatype
    pub name: String,
}

#[derive(Debug, Serialize)]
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<String>,
}

pub fn get(codebase: &Codebase, name: &str) -> Result<Definition> {
    let program = &codebase.program;
    let (hash, naming) = codebase.lookup(name)?;
    let (def, meta) =
        (program.env.get(&hash).expect("a name is loaded with its object"), &codebase.metas[&hash]);
    let standing = codebase.standing(hash);
    let property = |index| Property {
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

impl Report for Definition {}

impl fmt::Display for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.source)?;
        let mut fact = |label: &str, text: &str| match text {
            "" => Ok(()),
            // A line end in a file's or an author's name must not leave the comment.
            _ => writeln!(f, "; {label}: {}", text.replace(['\n', '\r'], " ")),
        };
        fact("hash", &self.summary.hash)?;
        fact("also named", &self.aliases.join(", "))?;
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            fact("from", &format!("{file}:{line}"))?;
        }
        fact("author", &self.author)?;
        fact("termination", &self.summary.termination)?;
        fact("confinement", &self.confinement)?;
        fact("guarantee", if self.summary.kind == "func" { &self.summary.guarantee } else { "" })?;
        let old_callee = self.summary.old_callee.as_ref().map(ToString::to_string);
        fact("outdated", &old_callee.unwrap_or_default())?;
        for Property { name, status, witness } in &self.properties {
            let witness =
                witness.as_ref().map(|witness| format!(" by {witness}")).unwrap_or_default();
            fact(&format!("prop {name}"), &format!("{status}{witness}"))?;
        }
        Ok(())
    }
}
