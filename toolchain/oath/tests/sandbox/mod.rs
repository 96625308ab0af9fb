//! Runs the `oath` executable in a folder of its own, with its own store and cache.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;

pub const OATH: &str = env!("CARGO_BIN_EXE_oath");

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

pub fn z3() -> PathBuf {
    let z3 = std::env::var_os("OATH_Z3")
        .map_or_else(|| workspace().join(".tools/bin/z3"), PathBuf::from);
    assert!(z3.is_file(), "these tests need Z3: run `make z3`, or set OATH_Z3");
    z3
}

/// Waits for `condition`. The deadline only turns a hang into a failure.
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting for: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Sends a signal such as `-TERM`.
pub fn signal(child: &Child, signal: &str) {
    let mut kill = Command::new("sh");
    kill.args(["-c", "kill $0 $1", signal, &child.id().to_string()]);
    assert!(kill.status().unwrap().success());
}

pub fn wait(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    /// Writes a file that only its owner may read.
    pub fn write_secret(&self, file: &str, text: impl AsRef<[u8]>) {
        use std::os::unix::fs::PermissionsExt;
        self.write(file, text);
        fs::set_permissions(self.path(file), fs::Permissions::from_mode(0o600)).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(file)).unwrap()).into_owned()
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(self.0.path())
            .env_remove("OATH_STORE")
            .env_remove("OATH_REGISTRY")
            .env_remove("OATH_AUTHOR");
        command.env("OATH_Z3", z3()).env("OATH_CACHE", self.path("cache"));
        command
    }

    pub fn oath(&self, args: &[&str]) -> Ran {
        self.command(OATH, args).output().unwrap().into()
    }

    pub fn spawn(&self, args: &[&str]) -> Child {
        // Tests that run in the background of a shell would otherwise hand down an ignored SIGINT.
        let mut command = self.command("env", &["--default-signal=INT", OATH]);
        command.args(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Runs the `tour.sh` of a folder of `examples/`, which must go as it says.
    #[track_caller]
    pub fn tour(&self, example: &str) -> Ran {
        let folder = Path::new(OATH).parent().unwrap();
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        let tour = workspace().join("examples").join(example).join("tour.sh");
        let mut command = self.command(tour.to_str().unwrap(), &[]);
        Ran::from(command.env("PATH", path).output().unwrap()).exits(0)
    }

    /// Makes an executable shell script.
    pub fn script(&self, file: &str, body: &str) {
        // Another process writes the executable: a fork in this one could hold it open, and busy.
        self.write("script.txt", format!("#!/bin/sh\n{body}\n"));
        assert!(self.command("install", &["script.txt", file]).status().unwrap().success());
    }
}

#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.out.contains(text), "no `{text}` on stdout:\n{}", self.out);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.err.contains(text), "no `{text}` on stderr:\n{}", self.err);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// The text of `member` in each row of the JSON array `list`.
    pub fn column(&self, list: &str, member: &str) -> Vec<String> {
        let document = self.json();
        let rows = if list.is_empty() { &document } else { &document[list] }.as_array().unwrap();
        rows.iter().map(|row| row[member].as_str().unwrap_or_default().to_owned()).collect()
    }
}
