//! Runs each call in a process of its own, which is this program again with the same arguments.
//!
//! So a call can be stopped at its time limit whatever it is doing, and one that runs out of memory
//! takes no other with it. The store's transactions are safe to kill.

use std::{
    io::{self, BufRead, Read},
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use indicatif::HumanBytes;
use oath_registry::PublicKey;
use oath_render::print;
use oath_scheduler::confined;
use oath_workspace::{Error, Job, Result, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use signal_hook::{consts::SIGKILL, low_level::raise};
use tokio::{io::AsyncWriteExt, process::Command};

use super::{LimitSettings, quotas};
use crate::{
    MARK,
    tool::{Access, Answer, Call, Object},
};

/// How long past its limit a call has to save its verdicts and answer.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub tool: String,
    pub arguments: Object,
    pub principal: String,
    pub signer: Option<PublicKey>,
}

/// The `result` of `tools/call`.
pub fn result(Answer { text, structured, is_error }: Answer) -> Value {
    let mut result = json!({"content": [{"type": "text", "text": text}], "isError": is_error});
    if let Some(structured) = structured {
        result["structuredContent"] = structured;
    }
    result
}

/// The server's side. Dropping the future kills the process.
pub async fn run(order: &Order, limits: &LimitSettings) -> Value {
    let why = match tokio::time::timeout(limits.call_time + GRACE, exchange(order)).await {
        Ok(Ok(result)) => return result,
        Ok(Err(error)) if error.kind() == io::ErrorKind::OutOfMemory => format!(
            "the call was stopped at this registry's limit of {} of memory",
            HumanBytes(limits.call_memory)
        ),
        Ok(Err(error)) => format!("the call did not finish: {error}"),
        Err(_) => format!(
            "the call was stopped at this registry's limit of {}",
            humantime::format_duration(limits.call_time)
        ),
    };
    result(Error::Refused(why).into())
}

async fn exchange(order: &Order) -> io::Result<Value> {
    // In a group of its own, it finishes when Ctrl-C asks the server to stop.
    let mut command = Command::from(confined::this_program(MARK)?);
    command.kill_on_drop(true);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut input = child.stdin.take().expect("it was piped");
    input.write_all(format!("{}\n", json!(order)).as_bytes()).await?;
    let output = child.wait_with_output().await?;
    if output.status.code() == Some(confined::OUT_OF_MEMORY) {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    serde_json::from_slice(&output.stdout).map_err(|_| io::Error::other(output.status.to_string()))
}

/// Answers one call, in the process that the server started for it.
pub fn answer(mut settings: Settings, limits: &LimitSettings) -> Result<()> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line).map_err(Error::System)?;
    let Order { tool, arguments, principal, signer } =
        serde_json::from_str(&line).map_err(|_| Error::Refused(format!("unset {MARK}")))?;
    // The server keeps the pipe open, so its end means that no one is left to enforce the limit.
    let follow_server = || io::stdin().read_to_end(&mut Vec::new()).and_then(|_| raise(SIGKILL));
    thread::Builder::new().spawn(follow_server).map_err(Error::System)?;

    confined::limit_memory(limits.call_memory).map_err(Error::System)?;

    settings.solver.memory_mb = Some(limits.call_memory >> 20);
    let mut job = Job::new(super::open(settings)?, &principal, |_| {});
    job.deadline = Instant::now().checked_add(limits.call_time);
    let call = Call { authenticated: true, signer, job: &job };
    let found = super::all_tools().into_iter().find(|known| known.name == tool);
    let found = found.ok_or_else(|| Error::Refused(format!("there is no tool {tool}")))?;
    let room = match found.access {
        Access::Reads => Ok(()),
        _ => quotas::require_room(job.workspace.store(), line.len(), limits.max_store),
    };
    let answer = match room {
        Ok(()) => found.call(&call, arguments),
        Err(full) => Answer::from(full).without_paths(&call),
    };
    job.release_solvers();
    print(result(answer))
}
