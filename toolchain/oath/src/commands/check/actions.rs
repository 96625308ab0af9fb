//! What a step of GitHub Actions expects of a check: paths from the repository, and a shared summary.

use std::{
    env,
    fs::File,
    io::{self, Write},
    path::Path,
};

use oath_render::note;
use oath_workspace::{
    Error, Result,
    paths::{portable, resolve},
};

/// GitHub drops a larger summary whole.
const MAX_SUMMARY: usize = 1 << 20;
const CUT_SHORT: &str = "\nThe rest does not fit here, and is in this step's log.\n";

/// The way to `file` from the top of the repository in which oath runs, or `None` if it is outside.
pub fn in_repository(file: &str) -> Option<String> {
    let here = env::current_dir().ok()?;
    // A runner without git checks out an archive, which has no `.git`.
    let workspace = env::var_os("GITHUB_WORKSPACE").map(|folder| resolve(folder.as_ref()));
    let is_top =
        |folder: &&Path| folder.join(".git").exists() || workspace.as_deref() == Some(folder);
    let Some(top) = here.ancestors().find(is_top) else {
        return Some(portable(file).trim_start_matches("./").to_owned());
    };
    Some(resolve(file.as_ref()).strip_prefix(top).ok()?.display().to_string())
}

/// Whether `path` is the step's summary, which the step's other commands write to as well.
pub fn is_step_summary(path: &Path) -> bool {
    env::var_os("GITHUB_STEP_SUMMARY").is_some_and(|it| resolve(it.as_ref()) == resolve(path))
}

/// Appends as many whole lines of `markdown` as the summary has room for.
pub fn add_to_summary(path: &Path, markdown: &str) -> Result<()> {
    let append = || -> io::Result<()> {
        let mut file = File::options().create(true).append(true).open(path)?;
        let used = file.metadata()?.len() as usize;
        let mut text = format!("{}{markdown}", if used > 0 { "\n\n" } else { "" });
        if used + text.len() > MAX_SUMMARY {
            let Some(room) = MAX_SUMMARY.checked_sub(used + CUT_SHORT.len()) else {
                note("warning: the step's summary is full, so the report was not added to it");
                return Ok(());
            };
            let line_end = text.bytes().take(room).rposition(|byte| byte == b'\n');
            text.replace_range(line_end.map_or(0, |end| end + 1).., CUT_SHORT);
        }
        file.write_all(text.as_bytes())
    };
    append().map_err(|source| Error::Write { path: path.to_owned(), source })
}
