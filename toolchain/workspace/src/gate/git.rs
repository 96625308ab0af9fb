//! Copies a git revision's sources to a folder, and leaves the repository as it is.

use std::{
    ffi::OsStr,
    io::{Seek, Write},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

use crate::error::{Error, Result};

/// How git lists a symbolic link, which may lead to sources under any name.
const LINK_MODE: &[u8] = b"120000";

pub struct Revision {
    pub commit: String,
    /// The top of the work tree.
    top: PathBuf,
    scratch: TempDir,
}

impl Revision {
    /// Copies the `wanted` files of `revision`, from the repository that holds `folder`.
    pub fn copy(folder: &Path, revision: &str, wanted: impl Fn(&Path) -> bool) -> Result<Self> {
        let failed =
            |why: String| Error::Refused(format!("cannot read the base `{revision}`: {why}"));
        let run = |command: &mut Command| {
            let output =
                command.output().map_err(|error| failed(format!("cannot run git: {error}")))?;
            match output.status.success() {
                true => Ok(output.stdout),
                false => Err(failed(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
            }
        };
        let top = run(git(folder).args(["rev-parse", "--show-toplevel"]))?;
        let top = PathBuf::from(OsStr::from_bytes(top.strip_suffix(b"\n").unwrap_or(&top)));
        let name = format!("{revision}^{{commit}}");
        let commit = run(git(&top).args(["rev-parse", "--verify", "--end-of-options", &name]));
        let commit = commit.map_err(|_| {
            failed("git knows no such commit; in a shallow clone, fetch it first".to_owned())
        })?;
        let commit = String::from_utf8_lossy(&commit).trim().to_owned();

        let no_room =
            |error: std::io::Error| failed(format!("cannot make a temporary copy: {error}"));
        let scratch = tempfile::tempdir().map_err(no_room)?;
        let with_index = || {
            let mut command = git(&top);
            command.env("GIT_INDEX_FILE", scratch.path().join("index"));
            command
        };
        run(with_index().args(["read-tree", &commit]))?;
        let listing = run(with_index().args(["ls-files", "--stage", "-z"]))?;
        let files = listing.split_inclusive(|byte| *byte == 0).filter_map(|line| {
            let path = line.splitn(2, |byte| *byte == b'\t').nth(1)?;
            let is_wanted = wanted(Path::new(OsStr::from_bytes(path.strip_suffix(&[0])?)));
            (is_wanted || line.starts_with(LINK_MODE)).then_some(path)
        });
        let mut list = tempfile::tempfile().map_err(no_room)?;
        list.write_all(&Vec::from_iter(files).concat())
            .and_then(|()| list.rewind())
            .map_err(no_room)?;
        let tree = scratch.path().join("tree/");
        run(with_index()
            .args(["checkout-index", "-z", "--stdin", "--prefix"])
            .arg(tree)
            .stdin(list))?;
        Ok(Self { commit, top, scratch })
    }

    /// Where the copy has `path`, which exists in the work tree.
    pub fn path(&self, path: &Path) -> Result<PathBuf> {
        let whole =
            path.canonicalize().map_err(|source| Error::Read { path: path.to_owned(), source })?;
        let within = whole.strip_prefix(&self.top).map_err(|_| {
            Error::Refused(format!(
                "{} is outside the repository, so it has no base",
                path.display()
            ))
        })?;
        Ok(self.scratch.path().join("tree").join(within))
    }

    /// `text`, with the copy's paths as git spells them.
    pub fn respell(&self, text: &str) -> String {
        let tree = format!("{}/", self.scratch.path().join("tree").display());
        text.replace(&tree, &format!("{:.12}:", self.commit))
    }
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args([
        "-c",
        "core.sparseCheckout=false",
        "-c",
        "core.splitIndex=false",
    ]);
    command
}
