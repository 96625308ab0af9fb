//! Solvers that misbehave: shell scripts around the real Z3.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use oath_scheduler::{Farm, Query};
use tempfile::TempDir;

use crate::support::{cached_farm, query, z3};

/// A script, with a folder of its own for the cache and for a list of its process groups.
pub struct StandIn(TempDir);

/// An unsatisfiable goal, on which a stand-in misbehaves.
pub fn poison() -> Query {
    query("(assert (! false :named poison))")
}

impl StandIn {
    /// Tells Z3's version when asked for it, and otherwise runs `body`, with Z3 in `$z3`.
    pub fn new(body: &str) -> Self {
        let stand_in = Self(tempfile::tempdir().unwrap());
        let script = format!(
            "#!/bin/sh\nz3='{}'\ncd '{}'\n\
             [ \"$1\" = -version ] && exec \"$z3\" -version\n\
             cut -d ' ' -f 5 /proc/$$/stat >> groups\n{body}\n",
            z3().display(),
            stand_in.folder().display(),
        );
        // Another process writes the executable: a fork in this one could hold it open, and busy.
        let source = stand_in.folder().join("source");
        fs::write(&source, script).unwrap();
        let install = Command::new("install").arg(source).arg(stand_in.path()).status();
        assert!(install.unwrap().success());
        stand_in
    }

    /// Passes everything to Z3, but once it has seen [`poison`], runs `action` before it passes
    /// on the first line that holds `command`.
    pub fn before(command: &str, action: &str) -> Self {
        Self::new(&format!(
            r#"exec 3>&1
            while IFS= read -r line; do
                case $line in *poison*) poisoned=yes;; esac
                case $poisoned$line in yes*'{command}'*) poisoned=; {{ {action}; }} >&3;; esac
                printf '%s\n' "$line"
            done | "$z3" "$@""#
        ))
    }

    /// Takes [`poison`], makes the file `busy`, and never answers or reads again.
    pub fn hanging() -> Self {
        Self::before("check-sat", "trap '' HUP INT TERM; touch busy; sleep 600")
    }

    /// Takes [`poison`], and works on it for ever.
    pub fn toiling() -> Self {
        Self::before("check-sat", "while :; do :; done")
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self) -> PathBuf {
        self.folder().join("solver")
    }

    pub fn farm(&self) -> Farm {
        cached_farm(&self.path(), &self.folder().join("cache"))
    }

    /// The process group of each time that it was started to solve.
    pub fn groups(&self) -> Vec<String> {
        let groups = fs::read_to_string(self.folder().join("groups")).unwrap_or_default();
        groups.lines().map(String::from).collect()
    }

    pub fn wait_until_busy(&self) {
        eventually("the stand-in gets its goal", || self.folder().join("busy").exists());
    }

    pub fn assert_all_dead(&self) {
        let groups = self.groups();
        assert!(!groups.is_empty(), "the stand-in never ran");
        eventually("every solver process ends", || !groups.iter().any(|group| is_alive(group)));
    }
}

fn is_alive(group: &str) -> bool {
    fs::read_dir("/proc").unwrap().flatten().any(|process| {
        let stat = fs::read_to_string(process.path().join("stat")).unwrap_or_default();
        let fields: Vec<_> = stat.rsplit(')').next().unwrap().split_whitespace().collect();
        matches!(fields[..], [state, _, its_group, ..] if its_group == group && state != "Z")
    })
}

/// Waits for `condition`. The deadline only turns a hang into a failure.
pub fn eventually(what: &str, condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
