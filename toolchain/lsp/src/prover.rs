//! Proves in a process of its own, which is this program again with the same arguments.
//!
//! The logic keeps every function that it has seen, so only the end of a process gives that memory
//! back. And no proof, however it goes wrong, can hold up or end the server.

use std::{
    collections::BTreeSet,
    io::{self, BufRead, BufReader, Read, Write},
    process::Stdio,
    thread,
    time::Duration,
};

use crossbeam::channel::{Receiver, Sender, bounded};
use oath_prover::Effort;
use oath_scheduler::confined;
use oath_workspace::{
    Error, Job, Result, SolverSettings,
    editing::{Draft, Finding, find},
};
use serde::{Deserialize, Serialize};

/// Tells `oath lsp` that it is such a process.
pub const MARK: &str = "OATH_LSP_PROVER";

/// How long a cancelled process has to stop its solvers and write its cache.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub draft: Draft,
    pub wanted: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub enum News {
    Found(Finding),
    Failed(String),
}

/// News, and the number of the run that it is from.
pub type Letter = (u64, News);

/// A process at work. Dropping this cancels it.
pub struct Running {
    _alive: Sender<()>,
}

impl Running {
    pub fn start(number: u64, order: Order, post: Sender<Letter>) -> io::Result<Self> {
        let (alive, cancelled) = bounded(0);
        thread::Builder::new().spawn(move || {
            if let Err(error) = exchange(&order, cancelled, &|news| _ = post.send((number, news))) {
                _ = post
                    .send((number, News::Failed(format!("the prover did not finish: {error}"))));
            }
        })?;
        Ok(Self { _alive: alive })
    }
}

fn exchange(order: &Order, cancelled: Receiver<()>, send: &dyn Fn(News)) -> io::Result<()> {
    let mut command = confined::this_program(MARK)?;
    let line = serde_json::to_string(order)? + "\n";
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    // The end of its input is what cancels it, so it never outlives the server either.
    let writer = thread::Builder::new().spawn(move || {
        _ = input.write_all(line.as_bytes());
        _ = cancelled.recv();
    });
    for line in BufReader::new(output).lines().map_while(io::Result::ok) {
        serde_json::from_str(&line).into_iter().for_each(send);
    }
    let status = child.wait()?;
    writer?;
    if status.success() { Ok(()) } else { Err(io::Error::other(status.to_string())) }
}

/// Does one order, in the process that the server started for it.
pub fn answer(solver: SolverSettings, effort: Effort) -> Result<()> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line).map_err(Error::System)?;
    let Order { draft, wanted } =
        serde_json::from_str(&line).map_err(|_| Error::Refused(format!("unset {MARK}")))?;
    let follow_server = |job: &Job| {
        let canceller = job.canceller();
        thread::spawn(move || {
            _ = io::stdin().read_to_end(&mut Vec::new());
            canceller.cancel();
            thread::sleep(GRACE);
            std::process::exit(0)
        });
    };
    let send = |news: News| _ = writeln!(io::stdout().lock(), "{}", serde_json::json!(news));
    let found = find(&draft, &wanted, (solver, effort), follow_server, &|it| send(News::Found(it)));
    found.unwrap_or_else(|error| send(News::Failed(error.to_string())));
    Ok(())
}
