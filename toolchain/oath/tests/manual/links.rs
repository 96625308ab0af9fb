//! Follows each link to a file of the repository, and to a heading in it.

use std::path::{Path, PathBuf};

use libtest_mimic::Failed;

use crate::{none_of, page::Page, sandbox::workspace};

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

fn existing(path: impl AsRef<Path>) -> Option<PathBuf> {
    workspace().join(path).canonicalize().ok()
}

fn leads_somewhere(link: &str, from: &Page, pages: &[Page]) -> bool {
    let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => existing(&from.path),
        _ => existing(Path::new(&from.path).with_file_name(file)),
    };
    let linked = pages.iter().filter(|page| existing(&page.path) == target);
    let mut anchors = linked.flat_map(|page| &page.headings).map(|heading| anchor(heading));
    target.is_some() && (wanted.is_empty() || anchors.any(|anchor| anchor == wanted))
}

pub fn all_lead_somewhere(pages: &[Page]) -> Result<(), Failed> {
    let mut dead = Vec::new();
    for page in pages {
        for link in &page.links {
            if !link.starts_with("https://") && !leads_somewhere(link, page, pages) {
                dead.push(format!("{}: {link} leads nowhere", page.path));
            }
        }
    }
    none_of(dead)
}

pub fn a_dead_link_fails() -> Result<(), Failed> {
    let follow = |link: &str| {
        all_lead_somewhere(&[Page::parse("README.md", &format!("# The `oath.toml`\n[a]({link})"))])
    };
    for dead in ["docs/nothing.md", "#the-lock", "README.md#the-lock"] {
        assert!(follow(dead).is_err(), "{dead}");
    }
    ["LICENSE", "#the-oathtoml", "docs/../README.md#the-oathtoml"].into_iter().try_for_each(follow)
}
