//! Hashes the search's own code, so that a remembered failure is forgotten when that code changes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

fn visit(path: &Path, hasher: &mut DefaultHasher) -> std::io::Result<()> {
    if !path.is_dir() {
        return std::fs::read(path).map(|bytes| bytes.hash(hasher));
    }
    let mut entries =
        path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| visit(entry, hasher))
}

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in ["src", "../lemmas/src", "../kernel/src"] {
        println!("cargo::rerun-if-changed={folder}");
        visit(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=OATH_SEARCH_VERSION={:016x}", hasher.finish());
    Ok(())
}
