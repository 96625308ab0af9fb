//! Paths as reports and replies give them. Those travel, and must not describe this machine.

use std::path::{Component, Path, PathBuf};

pub use crate::project::resolve;

/// `file` as seen from the current folder.
pub fn portable(file: &str) -> String {
    portable_in(Path::new(""), file)
}

/// Like [`portable`], but a file that is far from here is seen from `project` if it can be.
pub fn portable_in(project: &Path, file: &str) -> String {
    let path = Path::new(file);
    if path.is_relative() {
        return file.to_owned();
    }
    let here = std::env::current_dir().unwrap_or_default();
    let seen = seen_from(&here, path).or_else(|| seen_from(&here.join(project), path));
    seen.unwrap_or_else(|| path.file_name().unwrap_or_default().into()).display().to_string()
}

/// The way from `folder` to `path`, unless it leads through the root and so spells all of `path`.
fn seen_from(folder: &Path, path: &Path) -> Option<PathBuf> {
    let mut ancestors = folder.ancestors().filter(|above| above.parent().is_some()).enumerate();
    ancestors.find_map(|(steps, above)| {
        let below = path.strip_prefix(above).ok()?.components();
        Some(std::iter::repeat_n(Component::ParentDir, steps).chain(below).collect())
    })
}

/// `text` with each absolute path among `places` cut down to its last name.
pub fn conceal(text: &str, places: &[PathBuf]) -> String {
    places.iter().filter(|place| place.is_absolute()).fold(text.to_owned(), |text, place| {
        let (place, name) = (place.to_string_lossy(), place.file_name().unwrap_or_default());
        match place.trim_end_matches('/') {
            "" => text,
            place => text.replace(place, &name.to_string_lossy()),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_to_a_file_never_leads_through_the_root() {
        let way = |folder, path| seen_from(Path::new(folder), Path::new(path));
        assert_eq!(way("/a/b", "/a/b/src/x.oath"), Some("src/x.oath".into()));
        assert_eq!(way("/a/b", "/a/c/x.oath"), Some("../c/x.oath".into()));
        assert_eq!(way("/a/b", "/d/x.oath"), None);
        assert_eq!(way("/", "/d/x.oath"), None);
    }
}
