//! The revisions of MCP that a registry serves.

use serde_json::{Value, json};

use crate::{sandbox::Sandbox, server::Server};

const NEW: (&str, &str) = ("MCP-Protocol-Version", "2026-07-28");

fn post(server: &Server, headers: &[(&str, &str)], method: &str, params: Value) -> (u16, Value) {
    let request = Server::agent().post(format!("{}/mcp", server.url));
    let request = headers.iter().fold(request, |request, it| request.header(it.0, it.1));
    let message = json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params});
    let mut response = request.send(message.to_string()).unwrap();
    let reply: Value = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
    assert_eq!(reply["id"], 7);
    (response.status().as_u16(), reply)
}

#[test]
fn an_unknown_version_is_refused_with_those_that_are_known() {
    let sandbox = Sandbox::new();
    let server = Server::with_only(&sandbox, &["--public-reads"]);
    let ping = |version| post(&server, &[(NEW.0, version)], "ping", json!({}));
    assert_eq!(ping("2025-11-25"), (200, json!({"jsonrpc": "2.0", "id": 7, "result": {}})));
    for version in ["1900-01-01", "newest"] {
        let (status, reply) = ping(version);
        assert_eq!((status, &reply["error"]["code"]), (400, &json!(-32022)));
        assert_eq!(reply["error"]["data"]["requested"], version);
        assert_eq!(reply["error"]["data"]["supported"][4], NEW.1);
    }
}

#[test]
fn a_self_contained_request_must_agree_with_its_headers() {
    let sandbox = Sandbox::new();
    let server = Server::with_only(&sandbox, &["--public-reads"]);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": NEW.1,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let ask =
        |method| post(&server, &[NEW, ("Mcp-Method", method)], method, json!({"_meta": meta}));
    assert_eq!(ask("server/discover").1["result"]["supportedVersions"][4], NEW.1);
    assert_eq!(ask("tools/list").1["result"]["cacheScope"], "private");
    assert_eq!(["ping", "tools/call"].map(|method| ask(method).0), [404, 400]);

    let call = |headers: &[(&str, &str)], meta: &Value| {
        let params = json!({"name": "ls", "_meta": meta});
        match post(&server, headers, "tools/call", params) {
            (200, reply) => reply["result"]["resultType"].to_string(),
            (status, reply) => format!("{status} {}", reply["error"]["code"]),
        }
    };
    let (method, name) = (("Mcp-Method", "tools/call"), ("Mcp-Name", "ls"));
    assert_eq!(call(&[NEW, method, name], &meta), r#""complete""#);
    assert_eq!(call(&[NEW, method, (name.0, "=?base64?bHM=?=")], &meta), r#""complete""#);
    assert_eq!(call(&[NEW, method, name], &json!({})), "400 -32602");
    for headers in [
        &[method, name][..],
        &[(NEW.0, "2025-11-25"), method, name],
        &[NEW, name],
        &[NEW, method],
        &[NEW, method, (name.0, "put")],
        &[NEW, method, name, (name.0, "put")],
    ] {
        assert_eq!(call(headers, &meta), "400 -32020", "{headers:?}");
    }
}
