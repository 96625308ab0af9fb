//! Compiles a program to a native executable.

use std::path::PathBuf;

use oath_compiler::{Entry, Manifest, Project, reached};
use oath_kernel::lang::Hash;
use oath_scheduler::private_folder;
use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    files::{self, Kind},
    job::{Job, Progress},
};

#[derive(Debug, Serialize)]
pub struct Built {
    format: &'static str,
    pub file: String,
    /// The SHA-256 of the manifest's text.
    pub digest: String,
    pub manifest: Manifest,
}

/// `name` as a program, unless it or a function that it can call is falsified.
pub(super) fn entry(codebase: &Codebase, name: &str) -> Result<Entry> {
    let (program, (hash, func, naming)) = (&codebase.program, codebase.callable(name)?);
    let entry = Entry::new(&program.env, hash).map_err(|why| {
        let ty = program.printer().named(naming).ty(&func.ty);
        Error::Refused(format!("`{name}` has type {ty}: {why}"))
    })?;
    refuse_falsified(codebase, name).map(|()| entry)
}

/// Refuses `name` if it, or a function that it can call, is falsified.
pub(super) fn refuse_falsified(codebase: &Codebase, name: &str) -> Result<()> {
    let (program, (hash, naming)) = (&codebase.program, codebase.lookup(name)?);
    let functions = reached(&program.env, [hash]);
    codebase.derive_standings(functions.iter().copied());
    for function in functions {
        let naming = if function == hash { naming.clone() } else { program.naming(function) };
        if codebase.standing(function).is_falsified() {
            let calls = format!("calls `{}`, which ", naming.name);
            let calls = if function == hash { "" } else { &calls };
            let guarantee = codebase.guarantee(function, &naming);
            return Err(Error::Forbidden(format!("`{name}` {calls}is {guarantee}")));
        }
    }
    Ok(())
}

pub fn build(job: &Job, name: &str, output: Option<PathBuf>) -> Result<Built> {
    let codebase = &Codebase::current(job)?;
    let program = &codebase.program;
    // A name may hold slashes, and must not choose the folder.
    let output = output.unwrap_or_else(|| name.replace(['/', '\\'], "-").into());
    files::require_writable(&output, Kind::Executable)?;
    let (entry, (hash, func, naming)) = (entry(codebase, name)?, codebase.callable(name)?);
    let ty = program.printer().named(naming).ty(&func.ty);
    let shown = [name.to_owned(), ty, codebase.guarantee(hash, naming)];
    let manifest = Manifest::new(&entry, shown, &program.closure([hash]));

    let cache = job.workspace.solver().cache_folder()?;
    // Whoever can write the compiled dependencies chooses what the program does.
    let workshop = cache.join("build");
    for path in [cache, workshop.clone()] {
        private_folder(&path).map_err(|source| Error::Write { path, source })?;
    }
    job.report(Progress { stage: "compiling", done: 0, total: 1, subject: name });
    let built = Project::new(&program.env, &entry, &manifest).build(&workshop);

    let executable = built.map_err(|error| Error::Refused(error.to_string()))?;
    files::write(&output, Kind::Executable, executable)?;
    Ok(Built {
        format: "oath-build/1",
        file: output.display().to_string(),
        digest: Hash::of(manifest.text().as_bytes()).to_string(),
        manifest,
    })
}
