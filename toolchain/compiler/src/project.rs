//! A program as a Cargo project, and building it.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use oath_kernel::lang::Env;

use crate::{
    Entry, Manifest, emit,
    entry::{Kind, Protocol},
    modules::Modules,
};

/// Our own lock file pins each dependency of a program to the version that is tested here.
const LOCK: &str = include_str!("../../../Cargo.lock");

const PACKAGE: &str = r#"[package]
name = "program"
version = "0.0.0"
edition = "2024"

[workspace]

[profile.release]
panic = "abort"
strip = true

[dependencies]
"#;

/// Why no executable came out.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum BuildError {
    #[error(
        "building needs a Rust toolchain, and {0}\n  install one from https://rustup.rs, or use \
         `oath run`, which needs none"
    )]
    NoToolchain(String),
    #[error("cargo could not build the program:\n{0}")]
    Cargo(String),
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
}

fn writing(path: &Path) -> impl FnOnce(io::Error) -> BuildError {
    |source| BuildError::Write { path: path.to_owned(), source }
}

/// The files of a project, by their paths in it.
pub struct Project(BTreeMap<String, String>);

impl Project {
    /// The project holds no code for a capability that `entry` does not declare.
    pub fn new(env: &Env, entry: &Entry, manifest: &Manifest) -> Self {
        let functions = entry.functions(env);
        let mut modules = Modules::for_functions(env, &functions);
        modules.add(&["launch"]);
        for (_, kind) in entry.fields() {
            modules.add(&[kind.module]);
            modules.add(if kind.module == "fetch" { &["http"] } else { &[] });
        }

        let start = match entry.protocol {
            Protocol::Command { may_fail } => format!("launch.command({may_fail})"),
            Protocol::Handler => {
                modules.add(&["exchange", "serve", "workers"]);
                "serve::serve(launch)".to_owned()
            }
        };

        let declarations = emit::each(modules.files(), |(name, _)| format!("mod {name};\n"));
        let field =
            |(name, kind): &(String, &Kind)| format!("({name:?}, {}::supply),", kind.module);
        let record = entry.record.as_ref().map(|fields| emit::each(fields, field));
        let mut main = format!(
            "#![allow(warnings)]\n{declarations}{imports}\
             static MANIFEST: &[u8] = b\"{manifest}\";\n\
             fn main() {{\n\
             std::hint::black_box(MANIFEST);\n\
             let arguments = std::env::args_os().skip(1).collect();\n\
             let entry = Box::new(|| -> Run<Value> {{ Ok({value}) }});\n\
             let launch = launch::Launch {{ record: {record}, entry, arguments }};\n\
             std::process::exit({start}.print().into())\n}}\n",
            imports = emit::IMPORTS,
            manifest = manifest.embedded().escape_ascii(),
            record = record.map_or("None".to_owned(), |fields| format!("Some(vec![{fields}])")),
            value = emit::reference(env, entry.hash),
        );
        main.extend(functions.iter().map(|hash| emit::function(env, *hash, emit::Target::Program)));

        let package = format!("{PACKAGE}{}", modules.dependencies());
        let modules = modules.files().map(|(name, text)| (format!("src/{name}.rs"), text.into()));
        let files = [("Cargo.toml", package), ("Cargo.lock", LOCK.into()), ("src/main.rs", main)];
        Self(modules.chain(files.map(|(path, text)| (path.to_owned(), text))).collect())
    }

    /// Builds in `workshop`, where compiled dependencies stay for the next build, and gives the
    /// executable's bytes. Builds in one workshop take turns.
    pub fn build(&self, workshop: &Path) -> Result<Vec<u8>, BuildError> {
        let sources = workshop.join("src");
        fs::create_dir_all(&sources).map_err(writing(workshop))?;
        let lock = File::create(workshop.join(".lock")).map_err(writing(workshop))?;
        lock.lock().map_err(writing(workshop))?;
        let version = cargo(workshop, &["--version"])?;
        if !version.status.success() {
            return Err(BuildError::NoToolchain(format!("cargo fails: {}", complaint(&version))));
        }
        for (path, text) in &self.0 {
            let path = workshop.join(path);
            fs::write(&path, text).map_err(writing(&path))?;
        }

        let build = [
            "build",
            "--release",
            "--target-dir=target",
            "--message-format=json-render-diagnostics",
        ];
        let mut built = cargo(workshop, &[&build[..], &["--offline"]].concat())?;
        // No message on stdout means that nothing was compiled, so a crate has yet to be downloaded.
        if !built.status.success() && built.stdout.is_empty() {
            built = cargo(workshop, &build)?;
        }
        let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter();
        let executable = messages
            .map_while(Result::ok)
            .find_map(|message: serde_json::Value| {
                message["executable"].as_str().map(PathBuf::from)
            })
            .filter(|_| built.status.success())
            .ok_or_else(|| BuildError::Cargo(complaint(&built)))?;
        fs::read(&executable).map_err(writing(&executable))
    }
}

fn cargo(workshop: &Path, arguments: &[&str]) -> Result<Output, BuildError> {
    let mut command = Command::new("cargo");
    command.arg("--quiet").args(arguments).current_dir(workshop).stdin(Stdio::null());
    // rustc recurses as deeply as the program's terms nest.
    command.env("RUST_MIN_STACK", (512u32 << 20).to_string());
    command.output().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            BuildError::NoToolchain("there is no `cargo` on PATH".to_owned())
        }
        _ => BuildError::NoToolchain(format!("`cargo` cannot be started: {error}")),
    })
}

fn complaint(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).trim().chars().take(4000).collect()
}
