//! Serves the tools to one client, on standard input and output.

mod shifts;

use std::{
    io::{self, BufRead, Read},
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    thread,
    time::Duration,
};

use oath_kernel::lang::STACK_BYTES;
use oath_render::note;
use oath_syntax::MAX_SOURCE_BYTES;
use oath_workspace::{Canceller, Error, Event, Job, Progress, Result, Workspace};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest,
        CustomResult, ErrorCode, ListToolsResult, PaginatedRequestParams,
        ProgressNotificationParam, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncWriteExt, DuplexStream},
    runtime::{Builder, Handle},
    sync::{Mutex, oneshot, watch},
};

pub use shifts::supervise;

use crate::{
    check,
    tool::{Access, Answer, Call, Object, Tool, introduction},
    tools::tools,
};

/// The least time between two progress notifications of one call.
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// Room for the largest source, and for its escapes.
const MAX_LINE: u64 = 2 * MAX_SOURCE_BYTES as u64;

/// The method that stands in for a request whose text could not be read.
const UNREADABLE: &str = "oath/unreadable";

struct Server {
    shared: Shared,
    tools: Vec<Arc<Tool>>,
}

struct Shared {
    workspace: Arc<Workspace>,
    author: String,
    /// Heavy calls take turns, in order, so that `-j` bounds the solvers of the whole server.
    turn: Arc<Mutex<()>>,
}

/// Serves until the client closes standard input.
///
/// The workspace is borrowed, since the last owner stops its solvers, and no async task may.
pub fn serve(workspace: &Arc<Workspace>, author: &str) -> Result<()> {
    let turn = Arc::new(Mutex::new(()));
    let shared =
        Shared { workspace: workspace.clone(), author: author.to_owned(), turn: turn.clone() };
    let server = Server {
        shared,
        tools: tools().into_iter().chain([check::tool()]).map(Arc::new).collect(),
    };
    let runtime = Builder::new_current_thread().enable_all().build().map_err(Error::System)?;
    let (requests, input) = tokio::io::duplex(1 << 16);
    let handle = runtime.handle().clone();
    thread::Builder::new().spawn(move || relay(requests, &handle)).map_err(Error::System)?;

    let failed =
        |error: &dyn std::fmt::Display| Error::Refused(format!("the MCP session failed: {error}"));
    let served = runtime.block_on(async {
        match server.serve((input, tokio::io::stdout())).await {
            Ok(session) => session.waiting().await.map(drop).map_err(|error| failed(&error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    });
    // This cancels the calls that remain. One that is saving verdicts holds the turn until it ends.
    drop(runtime);
    drop(turn.blocking_lock());
    served
}

/// Passes standard input on. The SDK drops a line that it cannot read, which would leave the client
/// waiting, so a request with bad text is replaced by one that is refused under the same id.
fn relay(mut requests: DuplexStream, runtime: &Handle) -> io::Result<()> {
    #[derive(Deserialize)]
    struct Request {
        id: Value,
    }
    let mut stdin = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if (&mut stdin).take(MAX_LINE).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.len() as u64 == MAX_LINE {
            note(format_args!("error: a message is over {} MiB", MAX_LINE >> 20));
            return Ok(());
        }
        if serde_json::from_slice::<Value>(&line).is_err()
            && let Ok(Request { id }) = serde_json::from_str(&String::from_utf8_lossy(&line))
        {
            line = json!({"jsonrpc": "2.0", "id": id, "method": UNREADABLE}).to_string().into();
        }
        line.extend((!line.ends_with(b"\n")).then_some(b'\n'));
        runtime.block_on(requests.write_all(&line))?;
    }
}

/// However a call ends, its work ends too.
struct CancelOnDrop(Canceller);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Shared {
    async fn run(
        &self,
        tool: Arc<Tool>,
        arguments: Object,
        job: Job,
    ) -> std::result::Result<Answer, ErrorData> {
        let turn = if tool.is_heavy { Some(self.turn.clone().lock_owned().await) } else { None };
        let (sender, answer) = oneshot::channel();
        let work = move || {
            let call = Call { authenticated: false, signer: None, job: &job };
            let answer = panic::catch_unwind(AssertUnwindSafe(|| tool.call(&call, arguments)));
            job.release_solvers();
            if tool.access != Access::Reads {
                // Whatever is wrong, the next call will say so.
                drop(job.workspace.preload());
            }
            drop((answer.map(|answer| sender.send(answer)), turn));
        };
        if let Err(error) = thread::Builder::new().stack_size(STACK_BYTES).spawn(work) {
            return Ok(Error::System(error).into());
        }
        answer.await.map_err(|_| ErrorData::internal_error("the tool hit a bug in oath", None))
    }
}

/// Sends the latest progress as it changes. A job has stages, and MCP wants one number that only
/// grows, so the number counts notifications and the message has the stage's own figures.
async fn notify(mut messages: watch::Receiver<String>, context: &RequestContext<RoleServer>) {
    if let Some(token) = context.meta.get_progress_token() {
        let mut sent = 0.0;
        while messages.changed().await.is_ok() {
            sent += 1.0;
            let message = messages.borrow_and_update().clone();
            let progress =
                ProgressNotificationParam::new(token.clone(), sent).with_message(message);
            // If the client has gone, the session's end cancels the call.
            let _ = context.peer.notify_progress(progress).await;
            tokio::time::sleep(PROGRESS_EVERY).await;
        }
    }
    std::future::pending().await
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        introduction()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(|tool| tool.listing()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == request.name) else {
            let error =
                Error::unknown("tool", &request.name, self.tools.iter().map(|tool| tool.name));
            return Err(ErrorData::invalid_params(error.to_string(), None));
        };
        let (latest, messages) = watch::channel(String::new());
        let listener = move |event: Event| {
            let Event::Progress(Progress { stage, done, total, subject }) = event else { return };
            let doing = format!("{stage} {subject}");
            latest.send_replace(format!("{}: {done} of {total}", doing.trim_end()));
        };
        let job = Job::new(self.shared.workspace.clone(), &self.shared.author, listener);
        let _cancel = CancelOnDrop(job.canceller());
        let arguments = request.arguments.unwrap_or_default();
        let answer = tokio::select! {
            biased;
            () = context.ct.cancelled() => Error::Interrupted.into(),
            () = notify(messages, &context) => Error::Interrupted.into(),
            answer = self.shared.run(tool.clone(), arguments, job) => answer?,
        };
        let mut result = CallToolResult::success(vec![ContentBlock::text(answer.text)]);
        (result.structured_content, result.is_error) = (answer.structured, Some(answer.is_error));
        Ok(result.into())
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<CustomResult, ErrorData> {
        Err(match &*request.method {
            UNREADABLE => ErrorData::invalid_params(
                "the request has bad UTF-8, a lone surrogate, or values nested too deeply",
                None,
            ),
            method => ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                format!("there is no method {method}"),
                None,
            ),
        })
    }
}
