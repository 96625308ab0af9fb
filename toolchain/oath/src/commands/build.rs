//! `oath build`: compiles a program to a native executable.

use std::{fmt, path::PathBuf};

use oath_compiler::{Entry, Manifest, Project};
use oath_kernel::lang::Hash;
use oath_scheduler::default_cache_dir;
use oath_store::Level;
use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    output::{Count, Report, progress_bar},
};

/// Compile a program to a native executable
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath build greet && ./greet world\n  oath build greet -o bin/hello"
)]
pub struct Args {
    /// A function of type (-> (List Str) Str), optionally with a record of capabilities first
    pub name: String,
    /// The file to write [default: NAME]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Compiled dependencies are kept in DIR/build [default: OATH_CACHE, else the platform's]
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
}

#[derive(Debug, Serialize)]
pub struct Built {
    format: &'static str,
    file: String,
    /// The SHA-256 of the manifest's text.
    digest: String,
    manifest: Manifest,
}

/// `name` as a program, unless it or a function that it can call is falsified.
pub fn entry(codebase: &Codebase, name: &str) -> Result<Entry> {
    let (program, (hash, func, naming)) = (&codebase.program, codebase.function(name)?);
    let entry = Entry::new(&program.env, hash).map_err(|why| {
        let ty = program.printer().named(naming).ty(&func.ty);
        Error::Refused(format!("`{name}` has type {ty}: {why}"))
    })?;
    for function in entry.functions(&program.env) {
        let naming = if function == hash { naming.clone() } else { program.naming(function) };
        let Some(meta) = codebase.metas.get(&function) else {
            return Err(Error::Damaged(format!("{} has no metadata", naming.name)));
        };
        if meta.guarantee.level == Level::Falsified {
            let calls = format!("calls `{}`, which ", naming.name);
            let calls = if function == hash { "" } else { &calls };
            let guarantee = codebase.guarantee(function, &naming);
            return Err(Error::Forbidden(format!("`{name}` {calls}is {guarantee}")));
        }
    }
    Ok(entry)
}

pub fn build(codebase: &Codebase, args: &Args) -> Result<Built> {
    let (program, name) = (&codebase.program, &args.name);
    let (entry, (hash, func, naming)) = (entry(codebase, name)?, codebase.function(name)?);
    let ty = program.printer().named(naming).ty(&func.ty);
    let shown = [name.clone(), ty, codebase.guarantee(hash, naming)];
    let manifest = Manifest::new(&entry, shown, &program.closure([hash]));

    // A name may hold slashes, and must not choose the folder.
    let output = args.output.clone().unwrap_or_else(|| name.replace(['/', '\\'], "-").into());
    // The file was not asked for by name, so only an earlier build may make way for it.
    let is_foreign = |bytes: Vec<u8>| Manifest::find(&bytes).is_err();
    if output.exists() && !output.is_file()
        || args.output.is_none() && std::fs::read(&output).is_ok_and(is_foreign)
    {
        let why = format!("{} is in the way; name a file with -o", output.display());
        return Err(Error::Refused(why));
    }
    let cache = args.cache.clone().or_else(default_cache_dir).ok_or(Error::NoCacheFolder)?;
    let bar = progress_bar("compiling", 1);
    let built = Project::new(&program.env, &entry, &manifest).build(&cache.join("build"), &output);
    bar.finish_and_clear();
    built.map_err(|error| Error::Refused(error.to_string()))?;
    Ok(Built {
        format: "oath-build/1",
        file: output.display().to_string(),
        digest: Hash::of(manifest.text().as_bytes()).to_string(),
        manifest,
    })
}

impl Report for Built {}

impl fmt::Display for Built {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Manifest { entry, entry_hash, guarantee, requirements, closure, .. } = &self.manifest;
        let definitions = Count(closure.len(), "definition", "definitions");
        writeln!(f, "wrote {}: {entry} {entry_hash:.12}, {definitions}", self.file)?;
        writeln!(f, "  guarantee: {guarantee}")?;
        let fields: Vec<_> = requirements.iter().map(|needed| &*needed.field).collect();
        writeln!(
            f,
            "  needs: {}",
            if fields.is_empty() { "nothing".into() } else { fields.join(", ") }
        )
    }
}
