//! The revisions of MCP over HTTP: which one a request is in, and what that one demands of it.

use axum::http::HeaderMap;
use oath_workspace::registry::queries::from_base64;
use rmcp::{
    ErrorData,
    model::{DiscoverResult, ErrorCode},
};
use serde_json::{Value, json};

use crate::tool::introduction;

/// The revisions that begin with `initialize`. The first is the default.
const HANDSHAKES: [&str; 4] = ["2025-06-18", "2025-11-25", "2025-03-26", "2024-11-05"];
const SELF_CONTAINED: &str = "2026-07-28";

const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Revision {
    /// The client introduced itself with `initialize`.
    Handshake,
    /// Each request says what its client is, and repeats in its headers what a gateway routes by.
    SelfContained,
}

fn supported() -> Vec<&'static str> {
    let mut all = [&HANDSHAKES[..], &[SELF_CONTAINED]].concat();
    all.sort_unstable();
    all
}

/// A header that is repeated has its values joined, so that it matches nothing.
fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    let values = headers.get_all(name).iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
    headers.contains_key(name).then(|| Vec::from_iter(values).join(", "))
}

fn require_match(name: &str, sent: Option<String>, in_body: &Value) -> Result<(), ErrorData> {
    if sent.as_deref() == in_body.as_str() {
        return Ok(());
    }
    let why = format!("the header {name} must be {in_body}, as in the message");
    Err(ErrorData::new(ErrorCode::HEADER_MISMATCH, why, None))
}

/// A name that is not plain ASCII travels in base64.
fn decode_name(sent: String) -> Option<String> {
    match sent.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(from_base64(encoded).ok()?).ok(),
        None => Some(sent),
    }
}

impl Revision {
    /// The revision of `message`, or why it is a bad request.
    pub fn of(headers: &HeaderMap, message: &Value) -> Result<Self, ErrorData> {
        let (params, sent) = (&message["params"], header(headers, "mcp-protocol-version"));
        let meta = &params["_meta"];
        let named = [sent.as_deref(), meta[VERSION_KEY].as_str()];
        if let Some(unknown) = named.iter().flatten().find(|it| !supported().contains(it)) {
            return Err(ErrorData::new(
                ErrorCode::UNSUPPORTED_PROTOCOL_VERSION,
                format!("the protocol version must be one of {}", supported().join(", ")),
                Some(json!({"requested": unknown, "supported": supported()})),
            ));
        }
        if !named.contains(&Some(SELF_CONTAINED)) {
            return Ok(Self::Handshake);
        }
        if message.get("id").is_none() {
            return Ok(Self::SelfContained);
        }
        if !(meta[VERSION_KEY].is_string() && meta[CAPABILITIES_KEY].is_object()) {
            let why = format!("`_meta` must hold {VERSION_KEY} and {CAPABILITIES_KEY}");
            return Err(ErrorData::invalid_params(why, None));
        }
        require_match("MCP-Protocol-Version", sent, &meta[VERSION_KEY])?;
        require_match("Mcp-Method", header(headers, "mcp-method"), &message["method"])?;
        if message["method"] == "tools/call" && params["name"].is_string() {
            let name = header(headers, "mcp-name").and_then(decode_name);
            require_match("Mcp-Name", name, &params["name"])?;
        }
        Ok(Self::SelfContained)
    }

    /// Adds what this revision wants in the result of `method`.
    pub fn complete(self, method: &str, mut result: Value) -> Value {
        if self == Self::SelfContained {
            result["resultType"] = json!("complete");
            if method == "tools/list" {
                (result["ttlMs"], result["cacheScope"]) = (json!(0), json!("private"));
            }
        }
        result
    }
}

/// The result of `initialize`.
pub fn initialize(params: &Value) -> Value {
    let agreed = HANDSHAKES.into_iter().find(|version| params["protocolVersion"] == *version);
    let mut result = json!(introduction());
    result["protocolVersion"] = json!(agreed.unwrap_or(HANDSHAKES[0]));
    result
}

/// The result of `server/discover`.
pub fn discover() -> Value {
    let mut result = json!(DiscoverResult::from_server_info(Vec::new(), introduction()));
    result["supportedVersions"] = json!(supported());
    result
}
