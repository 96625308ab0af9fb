//! The last release, built from this repository's history, for benchmarks to run beside.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

pub const RELEASE: &str = "386b008";

/// `OATH_RELEASED`, or else a release build under `target/tmp`, which is made once.
pub fn executable() -> PathBuf {
    if let Some(named) = env::var_os("OATH_RELEASED") {
        return std::path::absolute(named).unwrap();
    }
    let run = |command: &mut Command| assert!(command.status().unwrap().success(), "{command:?}");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(RELEASE);
    let (repository, archive) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), folder.join("source.tar"));
    fs::create_dir_all(&folder).unwrap();
    // The files get the commit's time, so cargo finds a second build fresh.
    run(Command::new("git").args(["archive", RELEASE, "-o"]).arg(&archive).current_dir(repository));
    run(Command::new("tar").arg("-xf").arg(&archive).current_dir(&folder));
    let build = ["build", "--release", "--locked", "-p", "oath", "--target-dir", "target"];
    run(Command::new(env!("CARGO")).args(build).current_dir(&folder));
    folder.join("target/release/oath")
}
