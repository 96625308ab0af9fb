//! Writes functions as a Rust crate.

mod authored;

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use oath_compiler::{Export, Exported, Library, Manifest};
use oath_kernel::lang::Hash;
use oath_prover::Termination;
use serde::Serialize;
use walkdir::WalkDir;

use super::{
    call::signature,
    get::{Property, get},
};
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    files::{self, Kind},
    guarantees::termination,
    job::Job,
    project::resolve,
    words::visible,
};
use authored::Authored;

pub struct Request {
    pub names: Vec<String>,
    pub folder: PathBuf,
    /// The default is the folder's name.
    pub crate_name: Option<String>,
    pub for_c: bool,
}

#[derive(Debug, Serialize)]
pub struct Written {
    format: &'static str,
    pub folder: String,
    /// The name in Rust of each of the manifest's exports.
    pub functions: Vec<String>,
    pub files: Vec<String>,
    /// The SHA-256 of the manifest's text.
    pub digest: String,
    pub manifest: Manifest,
}

pub fn library(job: &Job, request: Request) -> Result<Written> {
    let Request { names, folder, crate_name, for_c } = request;
    let of_folder = || Some(resolve(&folder).file_name()?.to_string_lossy().into_owned());
    let name = &crate_name.or_else(of_folder).unwrap_or_default();
    if !Library::is_name(name) {
        return Err(Error::Refused(format!(
            "a crate cannot be called `{}`; give --crate-name a word of ASCII letters, digits, `-` \
             and `_` that Rust and the crate's dependencies do not use",
            visible(name)
        )));
    }
    let codebase = &Codebase::current(job)?;
    let program = &codebase.program;
    // Sorted, so that the order on the command line changes no file.
    let names = BTreeSet::from_iter(names);
    let closure = program.closure(names.iter().flat_map(|name| program.names.hash(name)));
    let authored = Authored::read(codebase, &names, &closure);
    let exports = names.iter().map(|name| export(job, codebase, name, authored.texts.get(name)));
    let (exports, exported): (Vec<_>, Vec<_>) = exports.collect::<Result<_>>()?;
    let manifest = Manifest::of_library(name, exported, &closure);

    // No solver has a part in these labels, so a function's type in Rust depends on its code alone.
    let shallow = [Termination::NonRecursive, Termination::Structural].map(termination::name);
    let is_shallow = &|hash| shallow.contains(&codebase.standing(hash).termination());
    let library = Library { name, exports: &exports, manifest: &manifest, for_c, is_shallow };
    let files = library.files(&program.env, &authored.names);

    let paths = Vec::from_iter(files.keys().map(|path| folder.join(path)));
    paths.iter().try_for_each(|path| files::require_writable(path, Kind::Library))?;
    for (path, text) in paths.iter().zip(files.values()) {
        files::write(path, Kind::Library, text)?;
    }
    remove_leftovers(&folder, &paths)?;
    Ok(Written {
        format: "oath-build-lib/1",
        folder: folder.display().to_string(),
        functions: library.function_names(),
        files: files.into_keys().collect(),
        digest: Hash::of(manifest.text().as_bytes()).to_string(),
        manifest,
    })
}

fn export(
    job: &Job,
    codebase: &Codebase,
    name: &str,
    text: Option<&String>,
) -> Result<(Export, Exported)> {
    let (signature, (hash, func, naming)) = (signature(codebase, name)?, codebase.callable(name)?);
    let (found, guarantee) = (get(job, name)?, codebase.guarantee(hash, naming));
    if found.summary.hash != hash.to_string() {
        return Err(Error::Refused(format!("`{name}` changed while it was read; try again")));
    }
    let exported = Exported {
        entry: name.to_owned(),
        entry_hash: hash.to_string(),
        entry_type: codebase.program.printer().named(naming).ty(&func.ty),
        guarantee: guarantee.clone(),
    };
    let verdict = |Property { name, status, vacuous, .. }| {
        let verdict = match status {
            "proven" if vacuous => "PROVEN, but only because no input passes its guard".to_owned(),
            "proven" => "PROVEN".to_owned(),
            other => format!("not proven ({other})"),
        };
        (name, verdict)
    };
    let properties = found.properties.into_iter().map(verdict).collect();
    let source = text.cloned().unwrap_or(found.source);
    Ok((Export { signature, guarantee, properties, source }, exported))
}

/// Removes what an earlier run wrote and this one did not, such as a header without `--c`.
fn remove_leftovers(folder: &Path, written: &[PathBuf]) -> Result<()> {
    let found = ["include", "src/oath"].map(|part| WalkDir::new(folder.join(part)).max_depth(1));
    for entry in found.into_iter().flatten().flatten().filter(|it| it.file_type().is_file()) {
        let path = entry.into_path();
        if !written.contains(&path) && files::holds(&path, Kind::Library) {
            fs::remove_file(&path).map_err(|source| Error::Write { path, source })?;
        }
    }
    Ok(())
}
