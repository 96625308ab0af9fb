//! Runs the author's command once, and leaves none of its processes behind.

use std::{
    fs,
    io::{self, Read, Seek, Write},
    os::unix::process::CommandExt,
    process::{Child, Command, ExitStatus, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpgid, waitpid};

use crate::job::Job;

const MOST_REPLY_BYTES: usize = 1 << 20;
/// An agent may log a great deal.
const MOST_STDERR_BYTES: usize = 16 << 20;
const STDERR_SHOWN: usize = 2_000;

const POLL: Duration = Duration::from_millis(10);
/// How long the output may stay open once every process that could be found is gone.
const CLOSING: Duration = Duration::from_secs(10);

/// The variable by which the command's processes are known after they have left its group.
const MARK: &str = "OATH_LOOP_MARK";

/// Why there is no reply.
pub struct Failure {
    pub message: String,
    pub stderr: String,
}

/// Gives `task` to the shell command `line`, and returns what it prints within `patience`.
pub fn ask(
    job: &Job,
    line: &str,
    (round, task): (usize, &[u8]),
    patience: Duration,
) -> io::Result<Result<Vec<u8>, Failure>> {
    let mut processes = Processes::new()?;
    let author = processes.start(line, round, task)?;
    let mut reply = Output::read(author.stdout.take(), MOST_REPLY_BYTES)?;
    let mut errors = Output::read(author.stderr.take(), MOST_STDERR_BYTES)?;
    let started = Instant::now();
    let ended: Result<ExitStatus, String> = loop {
        if let Some(status) = author.try_wait()? {
            break Ok(status);
        } else if reply.is_flooded() || errors.is_flooded() {
            break Err(String::new());
        } else if job.wait(POLL) {
            break Err("the loop ended before the command did".to_owned());
        } else if started.elapsed() >= patience {
            let limit = Duration::from_millis(patience.as_millis().div_ceil(100) as u64 * 100);
            break Err(format!("the command ran past {}", humantime::format_duration(limit)));
        }
    };
    drop(processes);
    [&mut reply, &mut errors].into_iter().for_each(|output| output.wait(CLOSING));
    let flood =
        |stream, limit: usize| format!("the command wrote over {} MiB to {stream}", limit >> 20);
    let message = match ended {
        _ if reply.is_flooded() => flood("stdout", MOST_REPLY_BYTES),
        _ if errors.is_flooded() => flood("stderr", MOST_STDERR_BYTES),
        Err(message) => message,
        Ok(status) if !status.success() => format!("the command failed ({status})"),
        Ok(_) => match reply.bytes {
            Some(bytes) => return Ok(Ok(bytes)),
            None => "the command left its output open".to_owned(),
        },
    };
    let errors = errors.bytes.unwrap_or_default();
    let last = String::from_utf8_lossy(&errors[errors.len().saturating_sub(STDERR_SHOWN)..]);
    Ok(Err(Failure { message, stderr: last.trim().to_owned() }))
}

/// One stream, which a thread reads to its end or to just past its limit.
struct Output {
    reader: Receiver<Vec<u8>>,
    bytes: Option<Vec<u8>>,
    limit: usize,
}

impl Output {
    fn read(stream: Option<impl Read + Send + 'static>, limit: usize) -> io::Result<Self> {
        let (stream, (sender, reader)) = (stream.expect("it was piped"), mpsc::channel());
        thread::Builder::new().spawn(move || {
            let mut bytes = Vec::new();
            stream.take(limit as u64 + 1).read_to_end(&mut bytes).map(|_| sender.send(bytes))
        })?;
        Ok(Self { reader, bytes: None, limit })
    }

    fn wait(&mut self, time: Duration) {
        self.bytes = self.bytes.take().or_else(|| self.reader.recv_timeout(time).ok());
    }

    fn is_flooded(&mut self) -> bool {
        self.wait(Duration::ZERO);
        self.bytes.as_ref().is_some_and(|bytes| bytes.len() > self.limit)
    }
}

/// The command and all that it starts. They are killed when this is dropped.
/// If oath is killed first, the group's leader kills them.
struct Processes {
    leader: Child,
    author: Option<Child>,
    mark: String,
    was_adopting: bool,
}

impl Processes {
    fn new() -> io::Result<Self> {
        let leader = oath_scheduler::group_leader("oath-loop-guard")?;
        let mark = leader.id().to_string();
        Ok(Self { leader, author: None, mark, was_adopting: adopt_orphans(true) })
    }

    fn start(&mut self, line: &str, round: usize, task: &[u8]) -> io::Result<&mut Child> {
        // Unlike a pipe, a file holds up nobody if it is not read.
        let mut input = tempfile::tempfile()?;
        input.write_all(task)?;
        input.rewind()?;
        let author = Command::new("/bin/sh")
            .args(["-c", line])
            .env("OATH_ROUND", round.to_string())
            .env(MARK, &self.mark)
            .env_remove("OATH_KEY")
            .env_remove("OATH_TOKEN")
            .stdin(input)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(self.leader.id().cast_signed())
            .spawn()?;
        Ok(self.author.insert(author))
    }

    /// A process of the command's that left the group, and has become a child of oath.
    fn stray(&self) -> Option<Pid> {
        let threads = fs::read_dir("/proc/self/task").ok()?.flatten();
        let children = threads.flat_map(|it| fs::read_to_string(it.path().join("children")));
        let mark = format!("{MARK}={}", self.mark);
        let is_marked = |id: &&str| {
            let variables = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
            variables.split(|byte| *byte == 0).any(|variable| variable == mark.as_bytes())
        };
        let children = Vec::from_iter(children).join(" ");
        Pid::from_raw(children.split_whitespace().find(is_marked)?.parse().ok()?)
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        let group = Pid::from_child(&self.leader);
        // The command may have stopped or killed the leader, whose id is not free before `wait`.
        _ = rustix::process::kill_process_group(group, Signal::KILL);
        for child in self.author.iter_mut().chain([&mut self.leader]) {
            _ = child.kill();
            _ = child.wait();
        }
        while waitpgid(group, WaitOptions::empty()).is_ok() {}
        while let Some(stray) = self.stray().filter(|it| kill_process(*it, Signal::KILL).is_ok()) {
            _ = waitpid(Some(stray), WaitOptions::empty());
        }
        adopt_orphans(self.was_adopting);
    }
}

/// Sets whether a descendant whose parent dies becomes oath's child, and says how it was.
#[cfg(target_os = "linux")]
fn adopt_orphans(adopts: bool) -> bool {
    use rustix::process::{child_subreaper, getpid, set_child_subreaper};
    let before = matches!(child_subreaper(), Ok(Some(_)));
    _ = set_child_subreaper(adopts.then(getpid));
    before
}

#[cfg(not(target_os = "linux"))]
fn adopt_orphans(_: bool) -> bool {
    false
}
