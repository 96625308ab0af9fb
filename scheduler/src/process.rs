//! One solver process: starts it under a memory cap, talks to it, and sees that it dies.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::watch;

use crate::lane::Context;

/// The most that one reply may hold.
const MAX_OUTPUT: usize = 16 << 20;

/// How long a solver may be silent and idle before it counts as stalled.
const IDLE_PATIENCE: Duration = Duration::from_secs(5);

const LEAST_EXTENSION: Duration = Duration::from_millis(50);

/// Room for code, stacks and the allocator's reserves, so that Z3 meets its own cap first.
const ADDRESS_SPACE_MARGIN_MB: u64 = 1024;

/// Z3 fills large tables at its start and after each `(reset)`. Huge pages make them quicker to
/// map, and the thresholds keep them mapped from one goal to the next.
const MALLOC_TUNABLES: &str = "glibc.malloc.hugetlb=1:\
    glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=67108864";

/// Turns true when the farm is cancelled.
pub type Cancel = watch::Receiver<bool>;

/// How long a solver may work on one reply, and when whoever asks stops waiting.
pub type Wait = (Duration, Option<std::time::Instant>);

/// Why a reply ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The solver printed the line that ends a reply.
    Finished,
    /// Its time ran out while it worked, or after it had said something.
    Watchdog,
    /// It said nothing, and did not work either.
    Stalled,
    Cancelled,
    Flooded,
    /// The solver is gone, in the way described.
    Died(String),
}

/// What a solver printed in reply to some commands.
#[derive(Clone, Debug)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub stop: Stop,
}

/// Starts the leader of a new process group, which `ps` shows as `name`.
///
/// It is a shell that waits for the end of a pipe that only oath holds, and then kills the group.
/// Unlike a parent-death signal, this also reaches a program behind a wrapper script.
pub fn group_leader(name: &str) -> io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", "trap '' HUP INT TERM; read _; kill -s KILL 0", name])
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
}

/// A process group that is killed when this is dropped, or when oath dies in any way at all.
struct Group {
    leader: Child,
    solver: Option<Child>,
}

impl Group {
    fn new() -> io::Result<Self> {
        Ok(Self { leader: group_leader("oath-solver-guard")?, solver: None })
    }

    /// Kills the group, and says how the solver ended.
    fn end(&mut self) -> String {
        // `wait` closes the pipe first.
        let _ = self.leader.wait();
        let status = self.solver.as_mut().and_then(|solver| {
            let _ = solver.kill();
            solver.wait().ok()
        });
        match status.map(|status| (status.code(), status.signal())) {
            Some((Some(code), _)) => format!("exited with status {code}"),
            Some((_, Some(signal))) => format!("was killed by signal {signal}"),
            _ => "stopped".into(),
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

/// A running solver. It belongs to the runtime in which it was started.
pub struct Process {
    group: Group,
    stdin: ChildStdin,
    stdout: ChildStdout,
    stderr: ChildStderr,
    /// The same pipe, to read what has arrived without waiting for the runtime to notice it.
    stderr_now: File,
    /// The line that ends each reply.
    end: &'static str,
}

impl Process {
    pub fn start(context: &Context, arguments: &[String]) -> io::Result<Self> {
        let (config, mut group) = (&context.config, Group::new()?);
        let cap_kb = config.memory_mb.saturating_add(ADDRESS_SPACE_MARGIN_MB).saturating_mul(1024);
        // The limit is refused where a lower one is in force, or the system has none.
        let solver = Command::new("/bin/sh")
            .arg("-c")
            .arg(format!("ulimit -c 0; ulimit -v {cap_kb} 2>/dev/null; exec \"$0\" \"$@\""))
            .arg(&config.solver)
            .args(arguments)
            .env("GLIBC_TUNABLES", MALLOC_TUNABLES)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(group.leader.id().cast_signed())
            .spawn()?;
        let solver = group.solver.insert(solver);
        let pipes = (solver.stdin.take(), solver.stdout.take(), solver.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        Ok(Self {
            stderr_now: stderr.as_fd().try_clone_to_owned()?.into(),
            stdin: ChildStdin::from_std(stdin)?,
            stdout: ChildStdout::from_std(stdout)?,
            stderr: ChildStderr::from_std(stderr)?,
            end: context.dialect.end(),
            group,
        })
    }

    /// How long the solver has been ready to run with no core free, where the system says.
    fn time_queued(&self) -> Duration {
        let nanoseconds = self.group.solver.as_ref().and_then(|solver| {
            let statistics =
                std::fs::read_to_string(format!("/proc/{}/schedstat", solver.id())).ok()?;
            statistics.split(' ').nth(1)?.parse().ok()
        });
        Duration::from_nanos(nanoseconds.unwrap_or(0))
    }

    /// How long the solver, and any process behind it, has run or been ready to run.
    fn time_busy(&self) -> Option<Duration> {
        let (mut pending, mut total) = (vec![self.group.solver.as_ref()?.id().to_string()], 0);
        while let Some(id) = pending.pop() {
            let read = |file| std::fs::read_to_string(format!("/proc/{id}/task/{id}/{file}")).ok();
            total += read("schedstat")?.split(' ').take(2).flat_map(str::parse::<u64>).sum::<u64>();
            pending.extend(read("children").unwrap_or_default().split_whitespace().map(Into::into));
        }
        Some(Duration::from_nanos(total))
    }

    /// Sends a few bytes to a solver that is waiting for them, and reads no reply.
    pub async fn send(&mut self, commands: &str) -> bool {
        let write = self.stdin.write_all(commands.as_bytes());
        matches!(tokio::time::timeout(Duration::from_secs(1), write).await, Ok(Ok(())))
    }

    /// Sends `commands` and reads to the end of the reply, or until something stops the solver.
    pub async fn ask(&mut self, commands: &str, patience: Duration, cancel: &Cancel) -> Output {
        let mut cancel = cancel.clone();
        let mut unsent = commands.as_bytes();
        let (mut stdout, mut stderr) = (Vec::with_capacity(256), Vec::new());
        let mut stderr_open = true;
        // Most replies come at once, so the system is asked about the solver only after a first wait.
        let started = tokio::time::Instant::now();
        let (mut deadline, mut last_look) = (started + patience, None);
        let watchdog = tokio::time::sleep((patience / 4).min(LEAST_EXTENSION));
        let cancelled = cancel.wait_for(|cancelled| *cancelled);
        tokio::pin!(watchdog, cancelled);
        let stop = loop {
            if stdout.len() + stderr.len() > MAX_OUTPUT {
                break Stop::Flooded;
            }
            // Output comes before the watchdog, so that suspending oath costs no answer.
            tokio::select! {
                biased;
                _ = &mut cancelled => break Stop::Cancelled,
                sent = self.stdin.write(unsent), if !unsent.is_empty() => {
                    unsent = sent.map_or(&[], |count| &unsent[count..]);
                }
                read = self.stdout.read_buf(&mut stdout) => {
                    if !matches!(read, Ok(1..)) {
                        // The pipe closes a moment before the exit status is there to read.
                        tokio::time::sleep(Duration::from_millis(10)).await;
                        break Stop::Died(self.group.end());
                    }
                    if let Some(length) = length_before(self.end, &stdout).filter(|_| unsent.is_empty()) {
                        stdout.truncate(length);
                        break Stop::Finished;
                    }
                }
                read = self.stderr.read_buf(&mut stderr), if stderr_open => {
                    stderr_open = matches!(read, Ok(1..));
                }
                () = &mut watchdog => {
                    let (now, queued, busy) = (tokio::time::Instant::now(), self.time_queued(), self.time_busy());
                    if let Some((then, was_queued, was_busy)) = last_look.replace((now, queued, busy)) {
                        let is_idle = busy.zip(was_busy).is_some_and(|(busy, was)| busy.saturating_sub(was) < (now - then) / 50);
                        if is_idle && stdout.is_empty() {
                            break Stop::Stalled;
                        }
                        // Time spent waiting for a core is given back, so that load costs no answer.
                        deadline += queued.saturating_sub(was_queued);
                        if deadline < now + LEAST_EXTENSION {
                            break Stop::Watchdog;
                        }
                    }
                    watchdog.as_mut().reset(deadline.min(now + IDLE_PATIENCE));
                }
            }
        };
        // This ends in `WouldBlock`, and keeps what it read.
        let _ = (&self.stderr_now).take(MAX_OUTPUT as u64).read_to_end(&mut stderr);
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Output { stdout: text(&stdout), stderr: text(&stderr), stop }
    }

    /// As [`Self::ask`], but the wait is also cancelled at `deadline`.
    pub async fn ask_until(
        &mut self,
        commands: &str,
        (patience, deadline): Wait,
        cancel: &Cancel,
    ) -> Output {
        let asking = self.ask(commands, patience, cancel);
        match deadline {
            Some(deadline) => {
                tokio::time::timeout_at(deadline.into(), asking).await.unwrap_or_else(|_| Output {
                    stdout: String::new(),
                    stderr: String::new(),
                    stop: Stop::Cancelled,
                })
            }
            None => asking.await,
        }
    }
}

fn length_before(end: &str, stdout: &[u8]) -> Option<usize> {
    let before = stdout.strip_suffix(b"\n")?.strip_suffix(end.as_bytes())?;
    matches!(before.last(), None | Some(b'\n')).then_some(before.len())
}
