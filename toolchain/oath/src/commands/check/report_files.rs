//! The report files of a check. Every exit writes them, so that no green one outlives an error.

use std::{
    ffi::OsString,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
};

use oath_check::{Report, render};
use oath_workspace::{
    Error, Result,
    files::{self, Kind},
    paths,
};

use super::actions;

type Render = fn(&Report) -> String;

/// Each format's flag, in the order in which [`ReportFiles::new`] takes their files.
const FORMATS: [(&str, Kind, Render); 3] = [
    ("--junit", Kind::Junit, render::junit),
    ("--markdown", Kind::Markdown, render::markdown),
    ("--html", Kind::CheckPage, render::html),
];

/// Whether the report is added to what `path` holds, and replaces nothing.
fn is_appended(path: &Path, kind: Kind) -> bool {
    kind == Kind::Markdown && actions::is_step_summary(path)
}

pub struct ReportFiles(Vec<(PathBuf, Kind, Render)>);

impl ReportFiles {
    pub fn new(paths: [Option<PathBuf>; 3]) -> Self {
        let asked = paths.into_iter().zip(FORMATS);
        Self(asked.filter_map(|(path, (_, kind, render))| Some((path?, kind, render))).collect())
    }

    /// Those of a command line that may not parse.
    pub fn named_in(words: &[OsString]) -> Self {
        let words = &words[words.iter().take_while(|word| *word != "check").count()..];
        Self::new(FORMATS.map(|(flag, ..)| {
            let apart = words.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1].clone());
            let joined = words.iter().find_map(|word| {
                let path = word.as_bytes().strip_prefix(flag.as_bytes())?.strip_prefix(b"=")?;
                Some(OsString::from_vec(path.to_vec()))
            });
            apart.or(joined).map(PathBuf::from)
        }))
    }

    pub fn require_writable(&self) -> Result<()> {
        let mut replaced = self.0.iter().filter(|(path, kind, _)| !is_appended(path, *kind));
        replaced.try_for_each(|(path, kind, _)| files::require_writable(path, *kind))
    }

    /// Writes all that it can, and gives the first error.
    pub fn write(&self, report: &Report) -> Result<()> {
        let written = self.0.iter().map(|(path, kind, render)| match is_appended(path, *kind) {
            true => actions::add_to_summary(path, &render(report)),
            false => files::write(path, *kind, render(report)),
        });
        Vec::from_iter(written).into_iter().collect()
    }

    /// Writes reports that hold only `error`.
    pub fn stop(&self, error: &Error) -> Result<()> {
        let here = Vec::from_iter(std::env::current_dir());
        self.write(&Report::stopped(paths::conceal(&error.to_string(), &here)))
    }

    /// Replaces the reports of an earlier run by `why` there is none yet. Other files stay.
    pub fn outdate(&self, why: &str) {
        let is_earlier_report = |path: &Path| {
            path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
        };
        let earlier = self
            .0
            .iter()
            .filter(|(path, kind, _)| is_earlier_report(path) && !is_appended(path, *kind));
        drop(Self(earlier.cloned().collect()).write(&Report::stopped(why.to_owned())));
    }
}
