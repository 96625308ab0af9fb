//! Loads several sources, and builds a library of their functions with a program that uses it.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use oath_compiler::{Export, Library, Manifest, Signature};
use oath_kernel::lang::Env;
use oath_syntax::{Elaborator, Names, Source};

pub struct Loaded {
    pub env: Env,
    pub names: Names,
    /// Every function that a library can have, by name.
    pub exports: Vec<(String, Export)>,
}

impl Loaded {
    pub fn new(sources: &[String]) -> Self {
        let (mut env, mut names, mut elaborator) = (Env::new(), Names::new(), Elaborator::new());
        for (index, source) in sources.iter().enumerate() {
            for form in Source::new(index.to_string(), source).unwrap().forms().unwrap() {
                elaborator.admit(&form, &mut env, &mut names).unwrap_or_else(|it| panic!("{it}"));
            }
        }
        elaborator.share_aliases(&mut names);
        let functions = names.iter().filter(|(hash, it)| env.func(hash).is_some() && !it.lemma);
        let exports = functions.filter_map(|(hash, naming)| {
            let signature = Signature::new(&env, &names, &naming.name).ok()?;
            let properties = naming.prop_names.iter().map(|it| (it.clone(), "tested".to_owned()));
            let source = oath_syntax::Printer::new(&env, &names).def(env.get(&hash)?, naming);
            let (guarantee, properties) = ("tested".to_owned(), properties.collect());
            Some((naming.name.clone(), Export { signature, guarantee, properties, source }))
        });
        Self { exports: exports.collect(), env, names }
    }
}

/// Writes the crate `name`, which is told that every recursion is shallow, so that its functions
/// give a `Result` only where the code can raise. Gives its folder and its functions' names.
pub fn write(name: &str, env: &Env, names: &Names, exports: &[Export]) -> (PathBuf, Vec<String>) {
    let manifest = &Manifest::of_library(name, Vec::new(), &BTreeSet::new());
    let library = Library { name, exports, manifest, for_c: true, is_shallow: &|_| true };
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libraries").join(name);
    let lock = ("Cargo.lock".to_owned(), include_str!("../../../../Cargo.lock").to_owned());
    for (path, mut text) in library.files(env, names).into_iter().chain([lock]) {
        // The folder is inside this repository, and must not be taken for a part of its workspace.
        text.extend((path == "Cargo.toml").then_some("\n[workspace]\n"));
        fs::create_dir_all(folder.join(&path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text).unwrap();
    }
    (folder, library.function_names())
}

/// Runs Cargo in the one target folder that all libraries share. A warning fails.
pub fn cargo(folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new("cargo");
    command.arg("--quiet").args(arguments).current_dir(folder);
    command.env("CARGO_TARGET_DIR", folder.with_file_name("target")).env("CARGO_INCREMENTAL", "0");
    let output = command.env("CARGO_PROFILE_DEV_DEBUG", "0").output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success() && err.is_empty(), "{err}{out:.2000}");
    out
}
