//! A real registry on loopback, which ends when it is dropped, and requests made by hand.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    process::{Child, Stdio},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use oath_kernel::lang::{Def, Func, Term, Ty};
use oath_registry::{Publication, SecretKey, Signed, Statement};
use serde_json::{Value, json};

use crate::sandbox::{OATH, Ran, Sandbox};

pub const READ_TOKEN: &str = "a-token-that-reads";
pub const WRITE_TOKEN: &str = "a-token-that-writes";

pub fn key(seed: u8) -> SecretKey {
    SecretKey::read(hex::encode([seed; 32]).as_bytes()).unwrap()
}

/// Writes `N.key` for N up to `listed` + 1, `keys.json` with all but the last, and `tokens.json`.
pub fn with_credentials(listed: u8) -> Sandbox {
    let sandbox = Sandbox::new();
    (1..=listed + 1).for_each(|n| sandbox.write_secret(&format!("{n}.key"), key(n).write()));
    let keys: Vec<_> = (1..=listed).map(|n| key(n).public()).collect();
    sandbox.write("keys.json", json!(keys).to_string());
    let tokens = json!({READ_TOKEN: {"principal": "reader"}, WRITE_TOKEN: {"principal": "writer", "write": true}});
    sandbox.write("tokens.json", tokens.to_string());
    sandbox
}

pub enum Credential {
    None,
    Token(&'static str),
    Key(u8),
    /// A signature over other bytes, beside a token that would do.
    BadSignature,
}

pub struct Server<'a> {
    sandbox: &'a Sandbox,
    pub child: Child,
    pub url: String,
}

impl<'a> Server<'a> {
    /// Serves the store `served`, and logs to `server.log`.
    pub fn start(sandbox: &'a Sandbox, flags: &[&str]) -> Self {
        Self::with_only(
            sandbox,
            &[&["--tokens=tokens.json", "--authorized-keys=keys.json"], flags].concat(),
        )
    }

    /// The same, with no credentials but those in `flags`.
    pub fn with_only(sandbox: &'a Sandbox, flags: &[&str]) -> Self {
        let mut command = sandbox.command(OATH, &["serve", "--json", "--http=127.0.0.1:0"]);
        command.arg("--store").arg(sandbox.path("served")).args(flags);
        command.stdout(Stdio::piped()).stderr(File::create(sandbox.path("server.log")).unwrap());
        let mut child = command.spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
        let line = line.unwrap_or_else(|| panic!("{}", sandbox.read("server.log"))).unwrap();
        let url = serde_json::from_str::<Value>(&line).unwrap()["url"].as_str().unwrap().to_owned();
        Self { sandbox, child, url }
    }

    /// Runs a command line, whose arguments hold no spaces, against this registry.
    pub fn run(&self, line: &str) -> Ran {
        crate::run(self.sandbox, &format!("{line} --remote {}", self.url))
    }

    pub fn agent() -> ureq::Agent {
        ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().new_agent()
    }

    /// The status, and the body or null.
    pub fn post(&self, credential: &Credential, body: &str) -> (u16, Value) {
        let request = Self::agent().post(format!("{}/mcp", self.url));
        let signed = |request: ureq::RequestBuilder<_>, seed, bytes: &[u8]| {
            request
                .header("X-Oath-Pubkey", key(seed).public().to_string())
                .header("X-Oath-Signature", key(seed).sign(bytes))
        };
        let request = match credential {
            Credential::None => request,
            Credential::Token(token) => request.header("Authorization", format!("Bearer {token}")),
            Credential::Key(seed) => signed(request, *seed, body.as_bytes()),
            Credential::BadSignature => signed(request, 1, b"other")
                .header("Authorization", format!("Bearer {WRITE_TOKEN}")),
        };
        let mut response = request.send(body).unwrap();
        let text = response.body_mut().read_to_string().unwrap();
        (response.status().as_u16(), serde_json::from_str(&text).unwrap_or_default())
    }

    pub fn request(&self, credential: &Credential, method: &str, params: Value) -> (u16, Value) {
        self.post(
            credential,
            &json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}).to_string(),
        )
    }

    /// `ok`, or else the status and what was said.
    pub fn call(&self, credential: &Credential, tool: &str, arguments: &Value) -> String {
        match self.request(credential, "tools/call", json!({"name": tool, "arguments": arguments}))
        {
            (200, reply) if reply["result"]["isError"] == false => "ok".to_owned(),
            (status, reply) => format!("{status} {reply}"),
        }
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn signed(statement: Statement, by: u8) -> Value {
    let signed = Signed::new(&statement, &key(by)).unwrap();
    json!({"envelope": signed.envelope(), "signature": signed.signature})
}

pub fn constant(value: i32) -> Def {
    Def::Func(Func {
        type_params: 0,
        ty: Ty::Int,
        body: Term::Int(value.into()),
        props: Vec::new(),
    })
}

/// The arguments of `publish` for a constant, over an earlier one and its revision.
pub fn publication(
    by: u8,
    name: &str,
    value: i32,
    over: Option<(i32, u64)>,
    license: &str,
) -> Value {
    let publication = Publication {
        name: name.to_owned(),
        artifact: constant(value).hash(),
        parent: over.map(|(value, _)| constant(value).hash()),
        parent_rev: over.map_or(0, |(_, revision)| revision).into(),
        author: key(by).public(),
        license: Some(license.to_owned()),
    };
    let mut arguments = signed(Statement::Publish(publication), by);
    arguments["def_b64"] = BASE64_STANDARD.encode(constant(value).encode()).into();
    arguments
}
