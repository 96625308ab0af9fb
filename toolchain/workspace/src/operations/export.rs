//! `oath export`: writes a definition and all that it depends on to one file.

use std::{fmt, path::PathBuf};

use oath_bundle::{Bundle, Label, plans_for};
use oath_kernel::lang::Hash;
use oath_store::notes::Book;
use oath_syntax::{Naming, Reference};
use serde::Serialize;

use crate::{
    codebase::Codebase,
    counterexamples,
    error::{Error, Result},
    files,
    output::{Count, Report, visible},
};

/// Write a definition, its dependencies and their proof plans to a bundle
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath export sort\n  oath export sort -o dist/sort.oathpkg")]
pub struct Args {
    /// The definition
    pub name: String,
    /// The file to write [default: NAME.oathpkg]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Debug, Serialize)]
pub struct Exported {
    format: &'static str,
    pub name: String,
    pub hash: String,
    pub file: String,
    pub objects: usize,
    pub plans: usize,
    pub bytes: usize,
}

pub fn export(codebase: &Codebase, args: &Args) -> Result<Exported> {
    let (program, name) = (&codebase.program, &args.name);
    let (root, root_naming) = codebase.lookup(name)?;
    let closure = program.closure([root]);
    let mut reached = program.reached([(root, root_naming)]);
    let plans = codebase.store.notes(Book::Proofs)?.records;
    let bundle = Bundle {
        root,
        name: name.clone(),
        objects: closure
            .iter()
            .filter_map(|hash| Some((*hash, program.env.get(hash)?.encode())))
            .collect(),
        labels: closure
            .iter()
            .map(|&hash| (hash, label(codebase, hash, reached.remove(&hash).unwrap_or_default())))
            .collect(),
        plans: plans_for(&program.env, closure.iter().copied(), plans),
    };
    let bytes =
        bundle.write().map_err(|why| Error::Refused(format!("cannot bundle `{name}`: {why}")))?;
    // A name may hold slashes, and must not choose the folder.
    let default = || format!("{}.oathpkg", name.replace(['/', '\\'], "-")).into();
    let path = args.output.clone().unwrap_or_else(default);
    files::write(&path, files::Kind::Bundle, &bytes)?;
    Ok(Exported {
        format: "oath-export/1",
        name: name.clone(),
        hash: root.to_string(),
        file: path.display().to_string(),
        objects: bundle.objects.len(),
        plans: bundle.plans.len(),
        bytes: bytes.len(),
    })
}

fn label(codebase: &Codebase, hash: Hash, namings: Vec<&Naming>) -> Label {
    let program = &codebase.program;
    let is_current = |naming: &&Naming| {
        program.names.reference(&naming.name) == Some(&Reference::new(hash, naming))
    };
    let mut current = namings.iter().copied().filter(is_current);
    let first = current.next();
    let naming =
        first.or(namings.first().copied()).cloned().unwrap_or_else(|| program.naming(hash));
    let twins = current.filter(|_| program.env.data(&hash).is_some());
    let props = codebase.program.props(hash).len();
    let refuted = counterexamples::confirmed(&codebase.program.env, &codebase.verdicts, hash);
    Label {
        claimed_guarantee: codebase
            .metas
            .get(&hash)
            .map(|meta| meta.guarantee.describe(props))
            .into(),
        superseded: first.is_none(),
        twins: twins.map(|twin| twin.clone().into()).collect(),
        witnesses: refuted.into_iter().map(|found| (found.property, found.witness)).collect(),
        ..naming.into()
    }
}

impl Report for Exported {}

impl fmt::Display for Exported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { name, hash, bytes, .. }, file) = (self, visible(&self.file));
        let objects = Count(self.objects, "definition", "definitions");
        let plans = Count(self.plans, "proof plan", "proof plans");
        writeln!(f, "wrote {file}: {name} {hash:.12}, {objects}, {plans}, {bytes} bytes")
    }
}
