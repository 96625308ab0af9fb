//! Loads and builds a program whose entry is `main`.

use std::{path::Path, process::Command};

use oath_compiler::{Entry, Exit, Manifest, Project};
use oath_kernel::lang::{Env, Hash, STACK_BYTES};
use oath_syntax::{Elaborator, Names, Source};

pub const PRELUDE: &str = "
(data List [a] (Nil) (Cons a (List a)))
(data Str [] (SNil) (SCons Int Str))
(defn digits [] [(n Int) (rest Str)] Str
  (let (s Str (SCons (+ 48 (% n 10)) rest)) (if (< n 10) s (digits (/ n 10) s))))
(defn show [] [(n Int)] Str (if (< n 0) (SCons 45 (digits (neg n) (SNil))) (digits n (SNil))))
";

pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.unwrap().join().unwrap()
    })
}

pub struct Program {
    pub env: Env,
    pub main: Hash,
}

impl Program {
    pub fn new(source: &str) -> Self {
        let (mut env, mut names, mut elaborator) = (Env::new(), Names::new(), Elaborator::new());
        for form in Source::new("test", format!("{PRELUDE}{source}")).unwrap().forms().unwrap() {
            elaborator.admit(&form, &mut env, &mut names).unwrap_or_else(|error| panic!("{error}"));
        }
        Self { env, main: names.hash("main").unwrap() }
    }

    pub fn build(&self) -> Built {
        let entry = Entry::new(&self.env, self.main).unwrap();
        let manifest = Manifest::new(&entry, Default::default(), &entry.functions(&self.env));
        let built = Built(tempfile::tempdir().unwrap());
        let bytes = Project::new(&self.env, &entry, &manifest)
            .build(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("build"))
            .unwrap_or_else(|error| panic!("{error}"));
        // Another process writes the executable: a fork in this one could hold it open, and busy.
        std::fs::write(built.0.path().join("bytes"), bytes).unwrap();
        let mut install = Command::new("install");
        assert!(
            install.args(["bytes", "a"]).current_dir(built.0.path()).status().unwrap().success()
        );
        built
    }
}

pub struct Built(tempfile::TempDir);

impl Built {
    pub fn run(&self, arguments: &[&str]) -> Exit {
        let output = Command::new(self.0.path().join("a")).args(arguments).output().unwrap();
        let text = if output.status.success() { output.stdout } else { output.stderr };
        let text = String::from_utf8(text).unwrap().strip_suffix('\n').unwrap().to_owned();
        Exit { status: output.status.code().unwrap() as u8, text }
    }
}
