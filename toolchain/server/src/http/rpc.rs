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
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    READ_TIME, Server,
    limits::{Account, Lane, Later},
    process::{self, Order},
};
use crate::tool::{Access, INSTRUCTIONS, Object, Tool};

const MAX_BODY: usize = 4 << 20;
/// The first is the default.
const VERSIONS: [&str; 4] = ["2025-06-18", "2025-11-25", "2025-03-26", "2024-11-05"];

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const REFUSED: i32 = -32000;

struct Failure {
    status: StatusCode,
    code: i32,
    message: String,
    retry_after: Option<u64>,
}

fn fail<T>(status: StatusCode, code: i32, message: impl ToString) -> Result<T, Failure> {
    Err(Failure { status, code, message: message.to_string(), retry_after: None })
}

impl From<Later> for Failure {
    fn from(Later(why, wait): Later) -> Self {
        let message = format!("{why}; try again in {wait} s");
        Self {
            status: StatusCode::TOO_MANY_REQUESTS,
            code: REFUSED,
            message,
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
        Err(Failure { status, code, message, retry_after }) => {
            let wait = retry_after.map(|wait| [(header::RETRY_AFTER, wait)]);
            let scheme = (status == StatusCode::UNAUTHORIZED)
                .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
            (status, wait, scheme, reply("error", json!({"code": code, "message": message})))
                .into_response()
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
    let Some(id) = message.get_mut("id") else { return Ok(None) };
    known.id = id.take();
    known.action = ["initialize", "ping", "tools/list"].into_iter().find(|name| *name == method);
    let params = message["params"].take();
    Ok(Some(match &*method {
        "initialize" => json!({
            "protocolVersion": VERSIONS.into_iter().find(|version| params["protocolVersion"] == *version).unwrap_or(VERSIONS[0]),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "oath", "version": env!("CARGO_PKG_VERSION")},
            "instructions": INSTRUCTIONS,
        }),
        "ping" => json!({}),
        "tools/list" => {
            json!({"tools": server.tools.iter().map(Tool::listing).collect::<Vec<_>>()})
        }
        "tools/call" => call(server, caller, &account, params, known).await?,
        _ => {
            return fail(
                StatusCode::OK,
                METHOD_NOT_FOUND,
                format_args!("there is no method {method}"),
            );
        }
    }))
}

async fn call(
    server: &Server,
    caller: Caller,
    account: &Account,
    params: Value,
    known: &mut Known,
) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    struct Params {
        name: String,
        arguments: Option<Object>,
    }
    let Params { name, arguments } =
        serde_json::from_value(params).or_else(|why| fail(StatusCode::OK, INVALID_PARAMS, why))?;
    let Some(tool) = server.tools.iter().find(|tool| tool.name == name) else {
        let unknown = Error::unknown("tool", &name, server.tools.iter().map(|tool| tool.name));
        return fail(StatusCode::OK, INVALID_PARAMS, unknown);
    };
    known.action = Some(tool.name);
    let arguments = arguments.unwrap_or_default();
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
    process::run(&order, &server.limits.settings)
        .await
        .or_else(|why| fail(StatusCode::OK, INVALID_PARAMS, why))
}
