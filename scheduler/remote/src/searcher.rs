//! The process that makes a worker's searches, one at a time, and the worker's hold on it.
//!
//! A task is untrusted. Whatever it makes a search do, it costs only this process, which the worker
//! replaces. The two exchange frames on its standard streams: a kind, a length and the bytes.

use std::convert::Infallible;
use std::io::{self, Read, Write};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};

use oath_scheduler::confined::{self, OUT_OF_MEMORY};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

/// Tells `oath worker` that it is a searcher.
pub const MARK: &str = "OATH_WORKER_SEARCHER";

/// A searcher keeps what it has read. It retires once that is this part of its memory limit.
const KEPT_SHARE: u64 = 4;

/// How a task ended.
pub enum Ending {
    /// With this result.
    Done(Vec<u8>),
    /// It is no task, or is past a limit.
    Refused(String),
    /// The solver or the search misbehaved.
    Fault(String),
    /// The solver does not work at all, so the worker must stop.
    Broken(String),
}

/// What a searcher says.
pub(crate) enum Said {
    Question(Vec<u8>),
    Ending(Ending),
    /// That it takes a task now.
    Ready,
}

/// The kinds of frame. All that a worker sends is `DATA`: a task, or the answer to a question.
mod kind {
    pub const DATA: u8 = 0;
    pub const READY: u8 = 1;
    pub const QUESTION: u8 = 2;
    pub const REFUSED: u8 = 3;
    pub const FAULT: u8 = 4;
    pub const BROKEN: u8 = 5;
}

fn frame(kind: u8, bytes: &[u8]) -> Vec<u8> {
    [&[kind][..], &(bytes.len() as u64).to_be_bytes(), bytes].concat()
}

/// Puts a question to the run whose task is being searched.
pub type Ask<'a> = dyn FnMut(&[u8]) -> Option<Vec<u8>> + 'a;

/// Is a searcher: gives each task to `search`, within `memory` bytes, and exits when the worker does.
pub fn serve(
    memory: u64,
    mut search: impl FnMut(&[u8], &mut Ask) -> Ending,
) -> io::Result<Infallible> {
    confined::limit_memory(memory)?;
    let incoming = listen()?;
    let say = |kind, bytes: &[u8]| {
        let mut out = io::stdout().lock();
        out.write_all(&frame(kind, bytes)).and_then(|()| out.flush())
    };
    loop {
        say(kind::READY, &[])?;
        let task = incoming.recv().map_err(io::Error::other)?;
        let mut ask = |question: &[u8]| {
            say(kind::QUESTION, question).ok().and_then(|()| incoming.recv().ok())
        };
        match search(&task, &mut ask) {
            Ending::Done(result) => say(kind::DATA, &result),
            Ending::Refused(why) => say(kind::REFUSED, why.as_bytes()),
            Ending::Fault(why) => say(kind::FAULT, why.as_bytes()),
            Ending::Broken(why) => say(kind::BROKEN, why.as_bytes()),
        }?;
        if confined::resident() > memory / KEPT_SHARE {
            signal_hook::low_level::exit(0);
        }
    }
}

/// Reads on a thread of its own, so that the process ends with the worker even in mid-search.
fn listen() -> io::Result<Receiver<Vec<u8>>> {
    let read = || {
        let (mut input, mut head, mut bytes) = (io::stdin().lock(), [0; 9], Vec::new());
        input.read_exact(&mut head).ok()?;
        let [_, length @ ..] = head;
        input.take(u64::from_be_bytes(length)).read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        std::iter::from_fn(read).try_for_each(|bytes| sender.send(bytes)).ok();
        signal_hook::low_level::exit(0)
    })?;
    Ok(receiver)
}

/// A running searcher. Dropping it kills it, and so its solvers.
pub(crate) struct Searcher {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Searcher {
    /// Starts one, and waits until it is ready.
    pub async fn start() -> io::Result<Self> {
        let mut command = Command::from(confined::this_program(MARK)?);
        let mut child =
            command.kill_on_drop(true).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let mut searcher = Self { child, input, output: BufReader::new(output) };
        match searcher.hear().await {
            Said::Ready => Ok(searcher),
            Said::Ending(Ending::Refused(why) | Ending::Fault(why)) => Err(io::Error::other(why)),
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    /// Sends a task, or the answer to a question. A searcher that is gone shows when it is heard.
    pub async fn tell(&mut self, bytes: &[u8]) {
        let _ = self.input.write_all(&frame(kind::DATA, bytes)).await;
    }

    /// Its next frame, or how it died.
    pub async fn hear(&mut self) -> Said {
        let Ok((kind, bytes)) = self.read().await else {
            return Said::Ending(match self.child.wait().await {
                Ok(status) if status.code() == Some(OUT_OF_MEMORY) => {
                    Ending::Refused("a task that went past --task-memory".into())
                }
                Ok(status) => Ending::Fault(format!("the search ended with {status}")),
                Err(error) => Ending::Fault(format!("the search was lost: {error}")),
            });
        };
        let text = || String::from_utf8_lossy(&bytes).into_owned();
        Said::Ending(match kind {
            kind::READY => return Said::Ready,
            kind::QUESTION => return Said::Question(bytes),
            kind::DATA => Ending::Done(bytes),
            kind::REFUSED => Ending::Refused(text()),
            kind::BROKEN => Ending::Broken(text()),
            _ => Ending::Fault(text()),
        })
    }

    async fn read(&mut self) -> io::Result<(u8, Vec<u8>)> {
        let (kind, length) = (self.output.read_u8().await?, self.output.read_u64().await?);
        let mut bytes = Vec::new();
        let read = (&mut self.output).take(length).read_to_end(&mut bytes).await?;
        if read as u64 == length {
            Ok((kind, bytes))
        } else {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }
}
