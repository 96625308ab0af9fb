//! Calls the tools of a registry over HTTP.

use std::{cell::OnceCell, collections::HashSet, thread, time::Duration};

use oath_compiler::http;
use oath_kernel::lang::Hash;
use oath_registry::{Ledger, SecretKey};
use oath_store::{Bindings, Meta, journal::Journal};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use ureq::http::{Response, Uri};

use super::{
    FORBIDDEN,
    queries::{Object, Page, from_base64},
};
use crate::{
    counterexamples::Counterexample,
    error::{Error, Result},
    files::without_secrets,
    origin::Origin,
    program::Program,
    words::visible,
};

/// Beyond any call that a server lets run by default, and its wait for a turn.
const CALL_TIME: Duration = Duration::from_secs(300);
const MAX_ANSWER: u64 = 64 << 20;
const MAX_JOURNAL: usize = 1 << 30;
/// How often, and for how long each time, a client waits when it is told to.
const RETRIES: usize = 5;
const LONGEST_WAIT: u64 = 10;

/// The JSON of a tool's `result`, whose text is `text`, or its error.
fn result_of<T: DeserializeOwned>(result: &Value, text: &str) -> Result<T> {
    if result["isError"] != true {
        let strange = |why| {
            Error::Refused(visible(&format!("the registry's answer is not understood: {why}")))
        };
        // The protocol's own tools give JSON as their text, and need give no structured content.
        let structured = result.get("structuredContent");
        return structured
            .map_or_else(|| serde_json::from_str(text), T::deserialize)
            .map_err(strange);
    }
    let message = visible(text.strip_prefix("error: ").unwrap_or(text));
    Err(match message.strip_prefix(FORBIDDEN) {
        Some(message) => Error::Forbidden(message.to_owned()),
        None => Error::Refused(message),
    })
}

enum Credential {
    None,
    Token(String),
    Key(SecretKey),
}

/// A registry elsewhere. Nothing that it says is trusted.
pub struct Remote {
    endpoint: String,
    agent: ureq::Agent,
    credential: Credential,
    audited: OnceCell<(Journal, Ledger)>,
}

impl Remote {
    pub(super) fn new(url: &str, key: Option<SecretKey>) -> Result<Self> {
        let endpoint = format!("{}/mcp", url.trim_end_matches('/').trim_end_matches("/mcp"));
        let refused =
            |why: &str| Error::Refused(format!("cannot use {}: {why}", without_secrets(url)));
        let uri = endpoint
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.filter(|_| without_secrets(url) == url);
        let uri = uri.ok_or_else(|| {
            refused("expected http://HOST or https://HOST, with no password or query")
        })?;
        let is_local = http::is_loopback(&uri);
        let credential =
            match (key, std::env::var("OATH_TOKEN").ok().filter(|token| !token.is_empty())) {
                (Some(key), _) => Credential::Key(key),
                (None, Some(_)) if !is_local && uri.scheme_str() == Some("http") => {
                    return Err(refused("OATH_TOKEN would travel in the clear; use https"));
                }
                (None, token) => token
                    .map_or(Credential::None, |token| Credential::Token(token.trim().to_owned())),
            };
        // A redirect would take the credential to a host that nobody named.
        let config = ureq::Agent::config_builder().max_redirects(0).http_status_as_error(false);
        let config = config.proxy(http::proxy_for(&uri).map_err(|why| refused(&why.to_string()))?);
        let agent = config.timeout_global(Some(CALL_TIME)).build().new_agent();
        Ok(Self { endpoint, agent, credential, audited: OnceCell::new() })
    }

    fn failed(&self, why: impl std::fmt::Display) -> Error {
        Error::Refused(visible(&format!("{}: {why}", self.endpoint)))
    }

    fn post(&self, body: &str) -> Result<Response<ureq::Body>> {
        let request = self.agent.post(&self.endpoint).content_type("application/json");
        let request = match &self.credential {
            Credential::None => request,
            Credential::Token(token) => request.header("Authorization", format!("Bearer {token}")),
            Credential::Key(key) => request
                .header("X-Oath-Pubkey", key.public().to_string())
                .header("X-Oath-Signature", key.sign(body.as_bytes())),
        };
        request.send(body).map_err(|why| self.failed(why))
    }

    pub fn call<T: DeserializeOwned>(&self, tool: &str, arguments: &impl Serialize) -> Result<T> {
        let params = json!({"name": tool, "arguments": arguments});
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
            .to_string();
        let mut response = self.post(&body)?;
        for _ in 0..RETRIES {
            let asked = response
                .headers()
                .get("retry-after")
                .and_then(|wait| wait.to_str().ok()?.parse().ok());
            let Some(wait) = asked.filter(|wait| *wait <= LONGEST_WAIT && response.status() == 429)
            else {
                break;
            };
            thread::sleep(Duration::from_secs(wait));
            response = self.post(&body)?;
        }
        let bytes = response.body_mut().with_config().limit(MAX_ANSWER).read_to_vec();
        let reply: Value =
            serde_json::from_slice(&bytes.map_err(|why| self.failed(why))?).unwrap_or_default();
        let (result, status) = (&reply["result"], response.status());
        match (result["content"][0]["text"].as_str(), reply["error"]["message"].as_str()) {
            (Some(text), _) if status.is_success() => result_of(result, text),
            (_, Some(message)) => Err(self.failed(message)),
            _ => Err(self.failed(format_args!("the answer ({status}) is not a registry's"))),
        }
    }

    /// The whole journal, with its chain checked.
    pub fn journal(&self) -> Result<Journal> {
        let mut bytes = Vec::new();
        loop {
            let Page { lines_b64, next } = self.call("journal", &json!({"offset": bytes.len()}))?;
            bytes.extend(from_base64(&lines_b64)?);
            match next {
                None => return Ok(Journal::parse(&bytes)),
                Some(_) if lines_b64.is_empty() || bytes.len() > MAX_JOURNAL => {
                    return Err(self.failed("its journal does not end"));
                }
                Some(_) => {}
            }
        }
    }

    /// The journal and its ledger, if they pass an audit here.
    pub fn audited(&self) -> Result<&(Journal, Ledger)> {
        if let Some(audited) = self.audited.get() {
            return Ok(audited);
        }
        let journal = self.journal()?;
        let ledger = crate::operations::audit::require_sound(&journal)?;
        Ok(self.audited.get_or_init(|| (journal, ledger)))
    }
}

/// Names come from the audited journal, and not from the registry's word for them.
impl Origin for Remote {
    fn bindings(&self) -> Result<Bindings> {
        Ok(self.audited()?.0.bindings.clone())
    }

    fn datatypes(&self) -> Result<Vec<String>> {
        let Journal { entries, bindings, .. } = &self.audited()?.0;
        let datatypes = entries.iter().filter(|entry| entry.kind == "data");
        let datatypes: HashSet<Hash> =
            datatypes.filter_map(|entry| entry.hash.parse().ok()).collect();
        Ok(bindings
            .iter()
            .filter(|(_, hash)| datatypes.contains(hash))
            .map(|(name, _)| name.clone())
            .collect())
    }

    fn counterexamples(&self, program: &Program, hashes: &[Hash]) -> Result<Vec<Counterexample>> {
        let mut found = Vec::new();
        for hash in hashes.iter().filter(|hash| !program.props(**hash).is_empty()) {
            let object: Object = self.call("object", &json!({"hash": hash.to_string()}))?;
            found.extend(object.counterexamples);
        }
        Ok(found)
    }

    fn object(&self, hash: Hash) -> Result<(Vec<u8>, Meta)> {
        let Object { def_b64, meta_b64, .. } =
            self.call("object", &json!({"hash": hash.to_string()}))?;
        let meta = serde_json::from_slice(&from_base64(&meta_b64)?);
        let meta = meta
            .map_err(|why| self.failed(format_args!("bad metadata for {}: {why}", hash.short())))?;
        Ok((from_base64(&def_b64)?, meta))
    }
}
