//! A program as a Cargo project, and building it.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use oath_kernel::lang::{Env, Prim, Term};

use crate::{Entry, Manifest, emit};

/// Our own lock file pins each dependency of a program to the version that is tested here.
const LOCK: &str = include_str!("../../../Cargo.lock");

const CORE: [(&str, &str); 3] = [
    ("launch", include_str!("runtime/launch.rs")),
    ("prim", include_str!("runtime/prim.rs")),
    ("value", include_str!("runtime/value.rs")),
];

const PACKAGE: &str = r#"[package]
name = "program"
version = "0.0.0"
edition = "2021"

[workspace]

[profile.release]
panic = "abort"
strip = true

[dependencies]
num-bigint = "0.4"
num-rational = "0.4"
num-traits = "0.2"
"#;

const HTTP_CLIENT: &str = r#"rustls = { version = "0.23", default-features = false, features = ["ring", "std", "tls12"] }
ureq = { version = "3", default-features = false, features = ["rustls-no-provider", "rustls-webpki-roots", "socks-proxy"] }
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
        let mut modules = BTreeMap::from(CORE);
        modules.extend(entry.fields().iter().map(|(_, kind)| (kind.module, kind.source)));
        let mut package = PACKAGE.to_owned();
        let mut terms =
            functions.iter().flat_map(|hash| env.func(hash)).flat_map(|f| f.body.subterms());
        if terms.any(|term| matches!(term, Term::Prim(Prim::HmacSha256, _))) {
            modules.insert("digest", include_str!("runtime/digest.rs"));
            package += "hmac = \"0.12\"\nsha2 = \"0.10\"\n";
        }
        if modules.contains_key("fetch") {
            modules.insert("http", include_str!("runtime/http.rs"));
            package += HTTP_CLIENT;
        }

        let declarations: String = modules.keys().map(|name| format!("mod {name};\n")).collect();
        let fields = entry.fields().iter();
        let fields: String =
            fields.map(|(name, kind)| format!("({name:?}, {}::supply),", kind.module)).collect();
        let record =
            entry.record.as_ref().map_or("None".to_owned(), |_| format!("Some(vec![{fields}])"));
        let mut main = format!(
            "#![allow(warnings)]\n{declarations}\
             use launch::check_depth;\nuse std::rc::Rc;\nuse value::{{Value, ill_typed}};\n\
             static MANIFEST: &[u8] = b\"{manifest}\";\n\
             fn main() {{\n\
             std::hint::black_box(MANIFEST);\n\
             let arguments = std::env::args_os().skip(1).collect();\n\
             let launch = launch::Launch {{ record: {record}, may_fail: {may_fail}, arguments }};\n\
             std::process::exit(launch.run(|| {value}).print().into())\n}}\n",
            manifest = manifest.embedded().escape_ascii(),
            may_fail = entry.may_fail,
            value = emit::reference(env, entry.hash),
        );
        main.extend(functions.iter().map(|hash| emit::function(env, *hash)));

        let modules = modules.iter().map(|(name, text)| (format!("src/{name}.rs"), (*text).into()));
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
