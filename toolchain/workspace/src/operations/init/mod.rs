//! Makes a folder a project that passes `oath check`.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use oath_check::Report;
use oath_law::config;
use serde::Serialize;

use super::check;
use crate::{
    error::{Error, Result},
    job::Job,
    paths::portable,
    sources,
};

/// The name of a project's lock.
pub use crate::project::LOCK;

const SOURCES: &str = "src";
const SAMPLE: (&str, &str) = ("src/cart.oath", include_str!("cart.oath"));
const OTHERS: [(&str, &str); 3] = [
    (config::FILE, include_str!("rules.toml")),
    (".gitignore", "# The store. Proofs travel in oath-proofs.lock.\n/codebase/\n"),
    (".github/workflows/oath.yml", include_str!("workflow.yml")),
];

#[derive(Debug, Serialize)]
pub struct Initialised {
    format: &'static str,
    pub folder: String,
    pub created: Vec<String>,
    /// The files that were there already, and are as they were.
    pub kept: Vec<String>,
    /// The check that wrote the lock, unless there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<Report>,
}

/// Adds what the job's project lacks. Running it again finishes a run that failed.
pub fn init(job: &Job) -> Result<Initialised> {
    let at = job.workspace.location();
    let (folder, shown) = (at.folder(), |path: &Path| portable(&path.to_string_lossy()));
    // Without a solver there would be no lock, and so half a project.
    job.farm()?;
    let has_sources = at.exists() || sources::are_at(&folder.join(SOURCES));
    let (mut created, mut kept) = (Vec::new(), Vec::new());
    for (file, text) in (!has_sources).then_some(SAMPLE).into_iter().chain(OTHERS) {
        let path = folder.join(file);
        // A project that has only a lock takes its sources from anywhere, and rules would narrow that.
        if file == config::FILE && at.lock.exists() && !path.exists() {
            continue;
        }
        let is_new =
            create(&path, text).map_err(|source| Error::Write { path: path.clone(), source })?;
        if is_new { &mut created } else { &mut kept }.push(shown(&path));
    }
    let options = check::Options { update: true, ..Default::default() };
    let request = check::Request { options, ..Default::default() };
    let check =
        at.lock.symlink_metadata().is_err().then(|| check::check(job, &request)).transpose()?;
    if check.is_some() { &mut created } else { &mut kept }
        .extend(at.lock.exists().then(|| shown(&at.lock)));
    Ok(Initialised { format: "oath-init/1", folder: shown(folder), created, kept, check })
}

/// Writes `path` unless something is there, and says whether it did.
fn create(path: &Path, text: &str) -> io::Result<bool> {
    path.parent().map(fs::create_dir_all).transpose()?;
    match File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        file => file?.write_all(text.as_bytes()).map(|()| true),
    }
}
