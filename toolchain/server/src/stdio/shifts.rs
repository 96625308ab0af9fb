//! Keeps a long session small, by serving it in shifts.
//!
//! The logic keeps every function that it has seen, so only the end of a process gives that memory
//! back. This process only passes lines between the client and a server, which is this program
//! again. After many calls, and at a moment when none is open, a new server takes over.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, ExitStatus, Stdio},
    sync::mpsc::{Sender, channel},
    thread,
};

use oath_scheduler::confined;
use serde::Deserialize;
use serde_json::Value;

use super::MAX_LINE;
use crate::MARK;

/// Each proof leaves some memory behind, but a new server has to read the store again.
const CALLS_PER_SHIFT: usize = 250;

enum News {
    Request(Vec<u8>),
    ClientLeft,
    Answered(Value),
    /// The server of this shift has closed its output.
    ServerLeft(usize),
}

/// The members that say what a message asks or answers.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    jsonrpc: Option<String>,
    id: Option<Value>,
    method: Option<String>,
    params: Option<Subject>,
}

#[derive(Deserialize)]
struct Subject {
    #[serde(rename = "requestId")]
    request: Option<Value>,
}

fn head(line: &[u8]) -> Head {
    serde_json::from_str(&String::from_utf8_lossy(line)).unwrap_or_default()
}

/// Serves until the client closes standard input or a server fails, and gives that server's status.
pub fn supervise() -> io::Result<ExitStatus> {
    let (post, news) = channel();
    let client = post.clone();
    thread::Builder::new().spawn(move || listen(&client))?;
    let (mut shift, mut calls, mut greeting, mut open) = (0, 0, Vec::new(), Vec::new());
    let mut server = start(shift, &[], &post)?;
    for news in news {
        match news {
            News::Request(line) => {
                let Head { jsonrpc, id, method, params } = head(&line);
                match method.as_deref() {
                    Some("initialize" | "notifications/initialized") if calls == 0 => {
                        greeting.push(line.clone());
                    }
                    Some("notifications/cancelled") => {
                        let cancelled = params.and_then(|params| params.request);
                        open.retain(|id| Some(id) != cancelled.as_ref());
                    }
                    Some("tools/call") if calls >= CALLS_PER_SHIFT && open.is_empty() => {
                        server.wait()?;
                        (shift, calls) = (shift + 1, 1);
                        server = start(shift, &greeting, &post)?;
                    }
                    Some("tools/call") => calls += 1,
                    _ => {}
                }
                // The server refuses any other request without naming it.
                let is_request = jsonrpc.as_deref() == Some("2.0") && method.is_some();
                open.extend(id.filter(|id| is_request && (id.is_string() || id.is_i64())));
                tell(&server, &line);
            }
            News::Answered(id) => open.retain(|own| *own != id),
            News::ClientLeft => drop(server.stdin.take()),
            News::ServerLeft(own) if own == shift => break,
            News::ServerLeft(_) => {}
        }
    }
    server.wait()
}

/// Posts the client's lines. One that is too long is cut, and the server refuses it.
fn listen(post: &Sender<News>) {
    let (mut stdin, mut line) = (io::stdin().lock(), Vec::new());
    while (&mut stdin).take(MAX_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        _ = post.send(News::Request(std::mem::take(&mut line)));
    }
    _ = post.send(News::ClientLeft);
}

/// Starts a server, greets it as the client did, and passes on what else it says.
fn start(shift: usize, greeting: &[Vec<u8>], post: &Sender<News>) -> io::Result<Child> {
    let mut command = confined::this_program(MARK)?;
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (output, post) = (server.stdout.take().expect("it was piped"), post.clone());
    let answered = greeting.iter().filter(|line| head(line).id.is_some()).count();
    thread::Builder::new().spawn(move || {
        let lines = BufReader::new(output).split(b'\n').skip(answered);
        for mut line in lines.map_while(io::Result::ok) {
            // This goes first, so that it is heard before the client's next request.
            if let Head { id: Some(id), method: None, .. } = head(&line) {
                _ = post.send(News::Answered(id));
            }
            line.push(b'\n');
            if io::stdout().write_all(&line).is_err() {
                break;
            }
        }
        _ = post.send(News::ServerLeft(shift));
    })?;
    tell(&server, &greeting.concat());
    Ok(server)
}

/// A server that no longer listens is about to be heard leaving.
fn tell(server: &Child, lines: &[u8]) {
    _ = server.stdin.as_ref().map(|mut input| input.write_all(lines));
}
