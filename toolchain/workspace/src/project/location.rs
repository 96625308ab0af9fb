//! Where a project is, and which paths belong to it.

use std::path::{Component, Path, PathBuf};

use oath_law::config;

use crate::{error::Result, rules::Rules};

pub const LOCK: &str = "oath-proofs.lock";

/// A project's place, as seen from the current folder.
#[derive(Clone, Debug)]
pub struct Location {
    /// The proof lock. Its folder is the project's.
    pub lock: PathBuf,
}

impl Location {
    /// The project that the current folder is, or would be.
    pub fn here() -> Self {
        Self { lock: LOCK.into() }
    }

    /// The project that `folder` is, or would be.
    pub fn at(folder: &Path) -> Self {
        Self { lock: folder.join(LOCK) }
    }

    /// The nearest folder, upward, with rules or a lock.
    pub fn nearest() -> Option<Self> {
        let depth = std::env::current_dir().ok()?.ancestors().count();
        let above = |steps| PathBuf::from_iter(std::iter::repeat_n(Component::ParentDir, steps));
        (0..depth).map(|steps| Self { lock: above(steps).join(LOCK) }).find(Self::exists)
    }

    pub fn exists(&self) -> bool {
        self.lock.is_file() || self.folder().join(config::FILE).is_file()
    }

    /// The project's folder, which is empty for the current one.
    pub fn folder(&self) -> &Path {
        self.lock.parent().unwrap_or(Path::new(""))
    }

    /// The way to `path` from the project's folder, if it is inside. It need not exist.
    pub fn within(&self, path: &Path) -> Option<PathBuf> {
        Some(resolve(path).strip_prefix(resolve(self.folder())).ok()?.to_owned())
    }

    /// The files and folders that `oath.toml` lists as sources, or else the project's folder.
    pub fn sources(&self, rules: &Rules) -> Vec<PathBuf> {
        let folder = Path::new(".").join(self.folder());
        match &rules.config.sources[..] {
            [] => vec![folder],
            listed => listed.iter().map(|source| folder.join(source)).collect(),
        }
    }

    pub fn rules(&self) -> Result<Rules> {
        Rules::read(self.folder().join(config::FILE))
    }
}

/// One absolute path for a file however it is reached, even if the end of the path is missing.
pub fn resolve(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let found = path
        .ancestors()
        .find_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
    // Joining nothing leaves a slash at the end, with which a file is not found.
    found.unwrap_or(path).components().collect()
}
