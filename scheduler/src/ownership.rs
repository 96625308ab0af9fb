//! Whether only this user can write the cache. Whoever can write it can forge an `unsat`.

use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::Path;

use crate::database::Database;

const ROOT: u32 = 0;

/// Makes `folder` for this user alone, or refuses it if it exists and another user could change it.
pub fn private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    refuse_if_shared(folder)
}

/// Makes the folder of the database at `path`, and refuses one that another user could change.
pub fn secure(path: &Path) -> io::Result<()> {
    // SQLite follows a link, and keeps its logs beside the file that it finds.
    for path in [std::path::absolute(path), path.canonicalize()].iter().flatten() {
        path.parent().map_or(Ok(()), private_folder)?;
        Database::files(path).try_for_each(|file| refuse_if_shared(&file))?;
    }
    Ok(())
}

fn refuse_if_shared(path: &Path) -> io::Result<()> {
    let metadata = match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        metadata => metadata?,
    };
    let user = rustix::process::geteuid().as_raw();
    match exposure(metadata.uid(), metadata.mode(), user) {
        Some(problem) => Err(io::Error::other(format!("{} {problem}", path.display()))),
        None => Ok(()),
    }
}

fn exposure(owner: u32, mode: u32, user: u32) -> Option<String> {
    if ![user, ROOT].contains(&owner) {
        return Some("belongs to another user, who could forge what it holds".to_owned());
    }
    (mode & 0o022 != 0)
        .then(|| format!("has mode {:o}, so other users can write it", mode & 0o7777))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_user_and_root_may_own_a_cache() {
        assert_eq!(exposure(1000, 0o755, 1000), None);
        assert_eq!(exposure(ROOT, 0o644, 1000), None);
        assert!(exposure(1001, 0o600, 1000).is_some());
        assert!(exposure(1001, 0o600, ROOT).is_some());
    }
}
