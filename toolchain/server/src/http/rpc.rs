//! `POST /mcp`: one JSON-RPC message, from a caller who is identified by that request alone.

use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Instant, SystemTime},
};

use axum::{
    Extension,
    body::to_bytes,
    extract::{Request, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use oath_registry::{Caller, Presented};
use oath_render::note;
use oath_workspace::Error;
use rmcp::{ErrorData, model::ErrorCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    READ_TIME, Server,
    limits::{Account, Lane, Later},
    process::{self, Order},
    revision::{self, Revision},
};
use crate::tool::{Access, Object, Tool};

const MAX_BODY: usize = 4 << 20;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const REFUSED: i32 = -32000;

struct Failure {
    status: StatusCode,
    error: Box<ErrorData>,
    retry_after: Option<u64>,
}

fn fail<T>(status: StatusCode, code: i32, message: impl ToString) -> Result<T, Failure> {
    let error = ErrorData::new(ErrorCode(code), message.to_string(), None).into();
    Err(Failure { status, error, retry_after: None })
}

impl From<Later> for Failure {
    fn from(Later(why, wait): Later) -> Self {
        let message = format!("{why}; try again in {wait} s");
        Self {
            status: StatusCode::TOO_MANY_REQUESTS,
            error: ErrorData::new(ErrorCode(REFUSED), message, None).into(),
            retry_after: Some(wait),
        }
    }
}

/// What is known of a request. Only these reach the log: never a header, and never an argument.
#[derive(Default)]
struct Known {
    id: Value,
    principal: Option<String>,
    action: Option<&'static str>,
}

pub async fn handle(
    State(server): State<Arc<Server>>,
    Extension(peer): Extension<SocketAddr>,
    request: Request,
) -> Response {
    let (started, mut known) = (Instant::now(), Known::default());
    let outcome = respond(&server, peer, request, &mut known).await;
    let is_error = outcome
        .as_ref()
        .map_or(true, |result| result.iter().any(|result| result["isError"] == true));
    let reply = |member: &str, value| {
        (
            [(header::CONTENT_TYPE, "application/json")],
            json!({"jsonrpc": "2.0", "id": known.id, member: value}).to_string(),
        )
    };
    let response = match outcome {
        Ok(None) => StatusCode::ACCEPTED.into_response(),
        Ok(Some(result)) => reply("result", result).into_response(),
        Err(Failure { status, error, retry_after }) => {
            let wait = retry_after.map(|wait| [(header::RETRY_AFTER, wait)]);
            let scheme = (status == StatusCode::UNAUTHORIZED)
                .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
            (status, wait, scheme, reply("error", json!(error))).into_response()
        }
    };
    note(format_args!(
        "{} {} {} {} {} {} {}ms",
        humantime::format_rfc3339_seconds(SystemTime::now()),
        peer.ip(),
        known.principal.as_deref().unwrap_or("-"),
        known.action.unwrap_or("-"),
        response.status().as_u16(),
        if is_error { "error" } else { "ok" },
        started.elapsed().as_millis(),
    ));
    response
}

/// A header that is not text still counts as sent, and fails its check.
fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// The result, or `None` for a notification.
async fn respond(
    server: &Server,
    peer: SocketAddr,
    request: Request,
    known: &mut Known,
) -> Result<Option<Value>, Failure> {
    let (head, body) = request.into_parts();
    // Otherwise any web page could use a registry that only its reader's machine can reach.
    if head.headers.contains_key(header::ORIGIN) {
        return fail(StatusCode::FORBIDDEN, REFUSED, "requests from web pages are refused");
    }
    let body = match tokio::time::timeout(READ_TIME, to_bytes(body, MAX_BODY)).await {
        Ok(Ok(body)) => body,
        Ok(Err(_)) => {
            return fail(
                StatusCode::PAYLOAD_TOO_LARGE,
                REFUSED,
                "send one whole message of at most 4 MiB",
            );
        }
        Err(_) => {
            return fail(
                StatusCode::REQUEST_TIMEOUT,
                REFUSED,
                "the message took too long to arrive",
            );
        }
    };
    let [pubkey, signature, authorization] = ["x-oath-pubkey", "x-oath-signature", "authorization"]
        .map(|name| text(&head.headers, name));
    let caller = server.credentials.identify(Presented { pubkey, signature, authorization }, &body);
    known.principal = caller.as_ref().ok().map(|caller| caller.principal.clone());
    let account = server.limits.admit(caller.as_ref().ok(), peer.ip())?;
    let caller = caller.or_else(|why| fail(StatusCode::UNAUTHORIZED, REFUSED, why))?;

    let mut message: Value = serde_json::from_slice(&body).or_else(|why| {
        fail(StatusCode::BAD_REQUEST, PARSE_ERROR, format_args!("the message is not JSON: {why}"))
    })?;
    let Some(method) =
        message["method"].as_str().filter(|_| message["jsonrpc"] == "2.0").map(str::to_owned)
    else {
        return fail(StatusCode::BAD_REQUEST, INVALID_REQUEST, "expected one JSON-RPC 2.0 request");
    };
    known.id = message["id"].clone();
    let revision = Revision::of(&head.headers, &message).map_err(|error| Failure {
        status: StatusCode::BAD_REQUEST,
        error: error.into(),
        retry_after: None,
    })?;
    if message.get("id").is_none() {
        return Ok(None);
    }
    let actions = ["initialize", "ping", "server/discover", "tools/list"];
    known.action = actions.into_iter().find(|name| *name == method);
    // In the older revisions, 404 would tell the client that its session has ended.
    let (bad_call, no_method) = match revision {
        Revision::Handshake => (StatusCode::OK, StatusCode::OK),
        Revision::SelfContained => (StatusCode::BAD_REQUEST, StatusCode::NOT_FOUND),
    };
    let params = message["params"].take();
    let result = match (&*method, revision) {
        ("initialize", Revision::Handshake) => revision::initialize(&params),
        ("ping", Revision::Handshake) => json!({}),
        ("server/discover", Revision::SelfContained) => revision::discover(),
        ("tools/list", _) => {
            json!({"tools": server.tools.iter().map(Tool::listing).collect::<Vec<_>>()})
        }
        ("tools/call", _) => {
            let (tool, arguments) =
                asked_for(server, params).or_else(|why| fail(bad_call, INVALID_PARAMS, why))?;
            known.action = Some(tool.name);
            call(server, caller, &account, tool, arguments).await?
        }
        _ => return fail(no_method, METHOD_NOT_FOUND, format_args!("there is no method {method}")),
    };
    Ok(Some(revision.complete(&method, result)))
}

/// The tool that the parameters of `tools/call` name, and its arguments.
fn asked_for(server: &Server, params: Value) -> Result<(&Tool, Object), String> {
    #[derive(Deserialize)]
    struct Params {
        name: String,
        arguments: Option<Object>,
    }
    let Params { name, arguments } =
        serde_json::from_value(params).map_err(|why| why.to_string())?;
    let tool = server.tools.iter().find(|tool| tool.name == name).ok_or_else(|| {
        Error::unknown("tool", &name, server.tools.iter().map(|tool| tool.name)).to_string()
    })?;
    Ok((tool, arguments.unwrap_or_default()))
}

async fn call(
    server: &Server,
    caller: Caller,
    account: &Account,
    tool: &Tool,
    arguments: Object,
) -> Result<Value, Failure> {
    let name = tool.name.to_owned();
    let only_compares = name == "cross" && arguments.get("record") != Some(&Value::Bool(true));
    let writes = tool.access == Access::Writes && !only_compares;
    if writes && !caller.may_write {
        let why =
            format!("{name} needs write permission, which {} does not have", caller.principal);
        return Ok(process::result(Error::Forbidden(why).into()));
    }
    let lane = match tool.is_heavy {
        _ if writes => Lane::Write,
        true => Lane::Search,
        false => Lane::Read,
    };
    let _turn = server.limits.turn(account, lane).await?;
    let Caller { principal, signer, .. } = caller;
    let order = Order { tool: name, arguments, principal, signer };
    Ok(process::run(&order, &server.limits.settings).await)
}
