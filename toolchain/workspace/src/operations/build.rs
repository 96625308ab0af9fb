//! `oath build`: compiles a program to a native executable.

use std::{fmt, path::PathBuf};

use oath_compiler::{Entry, Manifest, Project};
use oath_kernel::lang::Hash;
use oath_scheduler::{default_cache_dir, private_folder};
use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    files::{self, Kind},
    output::{Count, Report, progress_bar, visible},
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
    let (program, (hash, func, naming)) = (&codebase.program, codebase.callable(name)?);
    let entry = Entry::new(&program.env, hash).map_err(|why| {
        let ty = program.printer().named(naming).ty(&func.ty);
        Error::Refused(format!("`{name}` has type {ty}: {why}"))
    })?;
    codebase.earn(entry.functions(&program.env));
    for function in entry.functions(&program.env) {
        let naming = if function == hash { naming.clone() } else { program.naming(function) };
        if codebase.standing(function).is_falsified() {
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
    // A name may hold slashes, and must not choose the folder.
    let output = args.output.clone().unwrap_or_else(|| name.replace(['/', '\\'], "-").into());
    files::require_writable(&output, Kind::Executable)?;
    let (entry, (hash, func, naming)) = (entry(codebase, name)?, codebase.callable(name)?);
    let ty = program.printer().named(naming).ty(&func.ty);
    let shown = [name.clone(), ty, codebase.guarantee(hash, naming)];
    let manifest = Manifest::new(&entry, shown, &program.closure([hash]));

    let cache = args.cache.clone().or_else(default_cache_dir).ok_or(Error::NoCacheFolder)?;
    // Whoever can write the compiled dependencies chooses what the program does.
    let workshop = cache.join("build");
    for path in [cache, workshop.clone()] {
        private_folder(&path).map_err(|source| Error::Write { path, source })?;
    }
    let bar = progress_bar("compiling", 1);
    let built = Project::new(&program.env, &entry, &manifest).build(&workshop);
    bar.finish_and_clear();
    let executable = built.map_err(|error| Error::Refused(error.to_string()))?;
    files::write(&output, Kind::Executable, executable)?;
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
        writeln!(f, "wrote {}: {entry} {entry_hash:.12}, {definitions}", visible(&self.file))?;
        writeln!(f, "  guarantee: {guarantee}")?;
        let fields: Vec<_> = requirements.iter().map(|needed| &*needed.field).collect();
        writeln!(
            f,
            "  needs: {}",
            if fields.is_empty() { "nothing".into() } else { fields.join(", ") }
        )
    }
}
