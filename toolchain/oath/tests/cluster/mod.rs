//! A real NATS server and real workers on loopback, which end when they are dropped.

use std::{
    fs::{self, File},
    path::Path,
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicUsize, Ordering},
};

use serde_json::Value;

use crate::sandbox::{OATH, Sandbox, eventually};

pub struct Daemon {
    pub child: Child,
    /// The file in the sandbox that gets its stderr.
    pub log: String,
}

impl Daemon {
    /// Starts `command`, and waits until it prints `ready` on stderr.
    fn start(sandbox: &Sandbox, command: &mut Command, ready: &str) -> Self {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let log = format!("{}.log", STARTED.fetch_add(1, Ordering::Relaxed));
        command.stdout(Stdio::piped()).stderr(File::create(sandbox.path(&log)).unwrap());
        let child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let mut daemon = Self { child, log };
        eventually(ready, || {
            let said = sandbox.read(&daemon.log);
            assert!(daemon.child.try_wait().unwrap().is_none(), "{command:?} ended:\n{said}");
            said.contains(ready)
        });
        daemon
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
    }
}

pub struct Nats<'a> {
    sandbox: &'a Sandbox,
    pub server: Daemon,
    pub port: String,
}

impl<'a> Nats<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        Self::with_config(sandbox, "jetstream { store_dir: jetstream }")
    }

    pub fn with_config(sandbox: &'a Sandbox, config: &str) -> Self {
        sandbox.write("nats.conf", config);
        Self::listen(sandbox, "-1")
    }

    fn listen(sandbox: &'a Sandbox, port: &str) -> Self {
        // Debian's is not on an ordinary user's PATH.
        let debian = Some("/usr/sbin/nats-server").filter(|path| Path::new(path).exists());
        let args = ["-c", "nats.conf", "-a", "127.0.0.1", "-p", port, "--ports_file_dir", "."];
        let mut command = sandbox.command(debian.unwrap_or("nats-server"), &args);
        let server = Daemon::start(sandbox, &mut command, "Server is ready");
        let ports = sandbox.path(&format!("nats-server_{}.ports", server.child.id()));
        let read = || serde_json::from_slice::<Value>(&fs::read(&ports).ok()?).ok();
        eventually("the server names its port", || read().is_some());
        let port = read().unwrap()["nats"][0].as_str().unwrap().rsplit(':').next().unwrap().into();
        Self { sandbox, server, port }
    }

    /// Kills the server, and starts another on the same port and folder.
    pub fn restart(&mut self) {
        self.server.kill();
        *self = Self::listen(self.sandbox, &self.port.clone());
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    pub fn worker(&self, args: &[&str]) -> Daemon {
        self.worker_with(&[], args)
    }

    pub fn worker_with(&self, variables: &[(&str, &str)], args: &[&str]) -> Daemon {
        let mut command = self.sandbox.command(OATH, &["worker", "--json", "--nats", &self.url()]);
        Daemon::start(self.sandbox, command.args(args).envs(variables.iter().copied()), "ready")
    }
}
