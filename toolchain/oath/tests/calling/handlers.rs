//! Handlers, built and interpreted, on a port of the loopback address that the system chooses.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpStream},
    process::{Child, ChildStderr, Command, Stdio},
};

use crate::{
    run,
    sandbox::{OATH, Ran, Sandbox, signal, workspace},
    with,
};

/// Most targets choose a way to fail. Any other is answered with what the handler was given.
const PROBE: &str = r#"(import std/list) (import std/pair) (import std/string)
(data In [] (In Str Str (List (Pair Str Str)) (List Int) Int))
(data Out [] (Out Int (List (Pair Str Str)) (List Int)))
(defn spin [] [(n Int)] Int (if (< n 0) n (spin (+ n 1))))
(defn line [] [(header (Pair Str Str))] Str (join "=" (list (first header) (second header))))
(defn probe [] [(can {emit (-> Str Str) motto Str}) (request In)] Out
  (match request
    ((In method target headers body time)
      (cond
        ((== target "/raise?secret") (Out (/ 1 0) (Nil) (Nil)))
        ((== target "/spin") (Out (spin 0) (Nil) (Nil)))
        ((== target "/status") (Out 99 (Nil) (Nil)))
        ((== target "/byte") (Out 200 (Nil) (list 256)))
        ((== target "/split") (Out 200 (list (Pair "a" "b\nset-cookie: c")) (Nil)))
        ((== target "/name") (Out 200 (list (Pair "a b" "c")) (Nil)))
        ((== target "/emit") (Out 200 (Nil) (to-codes ((. can emit) (from-codes body)))))
        ((== target "/echo")
          (Out 201 (list (Pair "X-A" "1") (Pair "Content-Length" "1") (Pair "x-a" (. can motto))) body))
        (else
          (Out (if (and (< 1700000000 time) (< time 10000000000)) 200 599) (Nil)
            (append (to-codes (join "|" (Cons method (Cons target (map line headers))))) body)))))))"#;

const SETTINGS: [(&str, &str); 5] = [
    ("OATH_EMIT_PATH", "records"),
    ("OATH_VALUE_MOTTO", "hi"),
    ("OATH_VALUE_TOKEN", "sesame"),
    ("OATH_HTTP_ADDR", "127.0.0.1:0"),
    ("OATH_HTTP_MAX_BODY", "100000"),
];

struct Server {
    child: Child,
    log: BufReader<ChildStderr>,
    address: String,
}

impl Server {
    fn start(command: &mut Command) -> Self {
        command.envs(SETTINGS).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let log = BufReader::new(child.stderr.take().unwrap());
        let mut server = Self { child, log, address: String::new() };
        let line = server.logged();
        server.address = line.strip_prefix("listening on http://").expect(&line).to_owned();
        server
    }

    fn logged(&mut self) -> String {
        (&mut self.log).lines().next().unwrap().unwrap()
    }

    /// The response's head and body.
    fn curl(&self, sandbox: &Sandbox, target: &str, flags: &[&str]) -> (String, Vec<u8>) {
        let mut curl = sandbox.command("curl", &["-q", "-sS", "--noproxy", "*", "-D", "head"]);
        let output =
            curl.args(flags).arg(format!("http://{}{target}", self.address)).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        (sandbox.read("head"), output.stdout)
    }

    fn send(&self, request: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(request).unwrap();
        stream
    }

    /// For what curl will not send. Each `|` is a line's end.
    fn raw(&self, request: &str) -> String {
        let stream = self.send(request.replace('|', "\r\n").as_bytes());
        stream.shutdown(Shutdown::Write).unwrap();
        gist(stream)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The status and the body of a connection's last response.
fn gist(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    let (head, body) = text.split_once("\r\n\r\n").expect(&text);
    format!("{} {}", &head[9..12], body.trim_end())
}

fn requests_follow_the_format(server: &Server) {
    let cases = [
        (
            "pOST /a%2F/../b?c=1 HTTP/1.1|X-Ab: 2|Host: h:1|X-A: z, y|X-B:  a\tb |x-a: a|Content-Length: 2||hi",
            "200 pOST|/a%2F/../b?c=1|host=h:1|x-a=z, y|x-a=a|x-ab=2|x-b=a\tbhi",
        ),
        (
            "GET / HTTP/1.1|Host: h|Connection: X-Hop ,host|Connection: b|X-Hop: é|B: 1|TE: trailers|Keep-Alive: 1||",
            "200 GET|/|host=h",
        ),
        (
            "PUT / HTTP/1.1|Host: h|Transfer-Encoding: chunked||1|a|2|bc|0|X-Late: 1||",
            "200 PUT|/|host=habc",
        ),
        ("GET http://u@there:2/x HTTP/1.1|Host: h||", "200 GET|http://u@there:2/x|host=there:2"),
        ("GET / HTTP/1.1|Host:||", "200 GET|/"),
        ("GET / HTTP/1.0||", "200 GET|/"),
        ("GET / HTTP/1.1||", "400 a request has exactly one Host header"),
        ("GET / HTTP/1.1|Host: h|Host: h||", "400 a request has exactly one Host header"),
        ("GET / HTTP/1.1|Host: h|X: é||", "400 the target or a header is not ASCII text"),
        ("GET /é HTTP/1.1|Host: h||", "400 the target or a header is not ASCII text"),
        ("GET / HTTP/1.1|Host: h|X : 1||", "400 "),
        ("PUT / HTTP/1.1|Host: h|Content-Length: 3||a", "400 the body is cut short or malformed"),
        ("PUT / HTTP/1.1|Host: h|Content-Length: 100001||", "413 the body is too large"),
        (
            "PUT / HTTP/1.1|Host: h|Transfer-Encoding: gzip, chunked||0||",
            "501 the only transfer coding is chunked",
        ),
    ];
    for (request, expected) in cases {
        assert_eq!(server.raw(request), expected, "{request}");
    }
}

fn serves(sandbox: &Sandbox, mut command: Command) {
    let mut server = Server::start(&mut command);
    requests_follow_the_format(&server);
    for (target, cause) in [
        ("/raise?secret", "/raise: division by zero"),
        ("/status", "status is not from 200 to 599"),
        ("/byte", "outside 0..255"),
        ("/split", "not one line of ASCII"),
        ("/name", "not an HTTP token"),
        ("/emit", "holds a line break"),
    ] {
        let (head, body) = server.curl(sandbox, target, &["--data-binary", "a\nb"]);
        assert!(head.starts_with("HTTP/1.1 500"), "{target}: {head}");
        assert_eq!(body, b"the handler failed\n");
        let logged = server.logged();
        assert!(logged.contains(cause), "{logged}");
    }

    let bytes = Vec::from_iter((0..=255).cycle().take(100_000));
    sandbox.write("bytes", &bytes);
    let (head, body) = server.curl(sandbox, "/echo", &["--data-binary", "@bytes"]);
    assert!(head.starts_with("HTTP/1.1 201 Created\r\nx-a: 1\r\nx-a: hi\r\n"), "{head}");
    assert!(body == bytes);
    sandbox.write("bytes", [&bytes[..], b"!"].concat());
    let chunked = ["--data-binary", "@bytes", "-H", "Transfer-Encoding: chunked"];
    assert_eq!(server.curl(sandbox, "/echo", &chunked).1, b"the body is too large\n");

    // The interim response shows that the request is in hand before the signal comes.
    let head = "PUT /emit HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\nContent-Length: 4\r\n\r\n";
    let mut stream = server.send(head.as_bytes());
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    signal(&server.child, "-TERM");
    stream.write_all(b"last").unwrap();
    assert_eq!(gist(stream), "200 ok");
    assert!(server.child.wait().unwrap().success());

    let mut server = Server::start(command.env("OATH_HTTP_TIMEOUT", "1"));
    let slow = server.send(b"PUT / HTTP/1.1\r\nHost: h\r\nContent-Length: 2\r\n\r\na");
    let mut silent = server.send(b"GET / HT");
    assert_eq!(server.raw("GET /spin HTTP/1.0||"), "503 the handler ran out of time");
    assert_eq!(server.logged(), "error: GET /spin: out of time");
    assert_eq!(gist(slow), "408 the body took too long to arrive");
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_handler_is_served_alike_when_built_and_when_interpreted() {
    let sandbox = with(PROBE);
    let mut build = sandbox.command(OATH, &["build", "probe", "--json"]);
    build
        .args(["--cache", env!("CARGO_TARGET_TMPDIR")])
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
    let built = Ran::from(build.output().unwrap()).exits(0).json();
    assert_eq!(built["manifest"]["protocol"], "handler");
    serves(&sandbox, sandbox.command(sandbox.path("probe").to_str().unwrap(), &[]));
    serves(&sandbox, sandbox.command(OATH, &["run", "probe"]));
    assert_eq!(sandbox.read("records"), "last\nlast\n");
}

#[test]
fn a_handler_does_not_start_without_what_it_needs() {
    let sandbox = with(PROBE);
    let start = |variable: &str, value: &str| {
        let mut command = sandbox.command(OATH, &["run", "probe"]);
        Ran::from(command.envs(SETTINGS).env(variable, value).output().unwrap()).exits(70)
    };
    start("OATH_VALUE_MOTTO", "").complains("cannot supply `motto`");
    start("OATH_HTTP_ADDR", ":0").complains("is HOST:PORT");
    start("OATH_HTTP_TIMEOUT", "soon").complains("is a number of seconds");
    let server = Server::start(&mut sandbox.command(OATH, &["run", "probe"]));
    start("OATH_HTTP_ADDR", &server.address).complains("cannot listen on");
    run(&sandbox, "run probe -- word").exits(1).complains("takes no arguments");
}

#[test]
fn the_example_records_only_for_those_who_know_the_token() {
    let sandbox =
        with(&std::fs::read_to_string(workspace().join("examples/calling/webhook.oath")).unwrap());
    run(&sandbox, "prove webhook --require-proven").exits(0);
    let server = Server::start(&mut sandbox.command(OATH, &["run", "webhook"]));
    let post = |target, header| server.curl(&sandbox, target, &["-d", "", "-H", header]).1;
    assert_eq!(post("/first", "X-Token: guess"), b"who are you?\n");
    assert_eq!(post("/second", "X-Token: sesame"), b"recorded\n");
    assert_eq!(sandbox.read("records"), "/second\n");
}

#[cfg(feature = "shared")]
#[test]
fn upstreams_handler_runs_as_it_is() {
    let (sandbox, upstream) = (Sandbox::new(), workspace().join("../shared/upstream"));
    let [store, source] = ["codebase", "later/http.oath"].map(|it| upstream.join(it));
    let copy = ["-R", "--no-preserve=mode", store.to_str().unwrap(), "codebase"];
    assert!(sandbox.command("cp", &copy).status().unwrap().success());
    sandbox.oath(&["put", source.to_str().unwrap()]).exits(0);
    let server = Server::start(&mut sandbox.command(OATH, &["run", "echo-handler"]));
    sandbox.write("bytes", [0, 1, 0xfe, 0xff]);
    let (head, body) = server.curl(&sandbox, "/", &["-X", "PATCH", "--data-binary", "@bytes"]);
    assert!(head.contains("x-oath-method: PATCH\r\n"), "{head}");
    assert_eq!(body, [0, 1, 0xfe, 0xff]);
}
