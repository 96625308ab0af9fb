//! Requests through a proxy on loopback, which speaks both CONNECT and SOCKS 5.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::mpsc::{self, Receiver},
    thread,
};

use crate::{
    DOUBLE,
    capabilities::FETCH,
    executables::{TYPES, both, build},
    run,
    sandbox::{OATH, Ran, Sandbox},
    server::Server,
    with,
};

/// It does not count as loopback, and yet a request that goes direct stays on this machine.
const ELSEWHERE: &str = "0.0.0.0";

fn listen(serve: impl Fn(TcpStream) + Clone + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for stream in listener.incoming().map(Result::unwrap) {
            let serve = serve.clone();
            thread::spawn(move || serve(stream));
        }
    });
    port
}

/// The target of the request that `stream` brings.
fn target(stream: &TcpStream) -> String {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    head[0].split(' ').nth(1).unwrap().to_owned()
}

/// The port of a server that gives `body`, but redirects `/to/PLACE` to `PLACE`.
pub fn site(body: Vec<u8>) -> u16 {
    listen(move |mut stream| {
        let (status, body) = match target(&stream).strip_prefix("/to/") {
            Some(place) => (format!("302 Found\r\nLocation: {place}"), &[][..]),
            None => ("200 OK".to_owned(), &body[..]),
        };
        let length = body.len();
        let head =
            format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n");
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
    })
}

struct Proxy {
    address: String,
    protocols: Receiver<&'static str>,
}

impl Proxy {
    /// It joins every client to `port` on loopback, whatever that asks for.
    fn to(port: u16) -> Self {
        let (heard, protocols) = mpsc::channel();
        let own = listen(move |mut client| {
            let mut greeting = [0; 3];
            client.read_exact(&mut greeting).unwrap();
            if greeting[0] == 5 {
                heard.send("socks").unwrap();
                client.write_all(&[5, 0]).unwrap();
                let mut request = [0; 5];
                client.read_exact(&mut request).unwrap();
                let rest_of_host = if request[3] == 1 { 3 } else { request[4].into() };
                client.read_exact(&mut vec![0; rest_of_host + 2]).unwrap();
                client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
            } else {
                heard.send("connect").unwrap();
                assert!(target(&client).starts_with(ELSEWHERE));
                client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            }
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            let pass = |mut from: &TcpStream, mut to: &TcpStream| {
                drop((io::copy(&mut from, &mut to), to.shutdown(Shutdown::Write)));
            };
            thread::scope(|scope| {
                scope.spawn(|| pass(&client, &server));
                pass(&server, &client);
            });
        });
        Self { address: format!("127.0.0.1:{own}"), protocols }
    }

    /// The protocol of each connection since the last call.
    fn heard(&self) -> Vec<&'static str> {
        self.protocols.try_iter().collect()
    }
}

/// `variable`, and every other one about proxies emptied.
fn only<'a>(variable: (&'a str, &'a str)) -> Vec<(&'a str, &'a str)> {
    let all = "all_proxy ALL_PROXY http_proxy HTTP_PROXY https_proxy HTTPS_PROXY no_proxy NO_PROXY";
    all.split(' ').map(|name| (name, "")).chain([variable]).collect()
}

fn oath(sandbox: &Sandbox, variable: (&str, &str), args: &[&str]) -> Ran {
    sandbox.command(OATH, args).envs(only(variable)).output().unwrap().into()
}

#[test]
fn a_download_takes_the_proxy_of_each_address_on_its_way() {
    let sandbox = with(DOUBLE);
    run(&sandbox, "export double -o bundle").exits(0);
    let port = site(std::fs::read(sandbox.path("bundle")).unwrap());
    let (proxy, url) = (Proxy::to(port), format!("http://{ELSEWHERE}:{port}/bundle"));
    let import = |variable, scheme, url: &str| {
        let value = format!("{scheme}://{}", proxy.address);
        oath(&sandbox, (variable, &value), &["import", url, "--store=new"]).exits(0);
        proxy.heard()
    };
    assert_eq!(import("HTTP_PROXY", "http", &url), ["connect"]);
    assert_eq!(import("ALL_PROXY", "socks5", &url), ["socks"]);
    assert_eq!(import("all_proxy", "socks5h", &url), ["socks"]);
    assert_eq!(import("HTTPS_PROXY", "http", &url), [""; 0]);
    let by_way_of_loopback = format!("http://127.0.0.1:{port}/to/{url}");
    assert_eq!(import("HTTP_PROXY", "http", &by_way_of_loopback), ["connect"]);

    let secure = ["import", &url.replace("http:", "https:")];
    oath(&sandbox, ("HTTPS_PROXY", "ftp://ann:secret@127.0.0.1"), &secure)
        .exits(1)
        .complains("HTTPS_PROXY is not a proxy's address");
}

#[test]
fn a_registry_is_reached_through_the_proxy_or_not_at_all() {
    let sandbox = Sandbox::new();
    let server = Server::with_only(&sandbox, &["--public-reads"]);
    let port = server.url.rsplit(':').next().unwrap().parse().unwrap();
    let (proxy, url) = (Proxy::to(port), format!("http://{ELSEWHERE}:{port}"));
    let audit = |value: &str| oath(&sandbox, ("ALL_PROXY", value), &["audit", "--remote", &url]);
    audit(&format!("socks5://{}", proxy.address)).exits(0);
    assert_eq!(proxy.heard(), ["socks"]);
    let refused = audit("socks6://ann:secret@127.0.0.1").exits(1).complains("ALL_PROXY is not");
    assert!(!refused.err.contains("secret"));
}

#[test]
fn a_program_fetches_through_the_proxy_or_not_at_all() {
    let sandbox = with(&format!("{TYPES} {FETCH}"));
    build(&sandbox, "get").exits(0);
    let port = site(b"served".into());
    let (proxy, url) = (Proxy::to(port), format!("http://{ELSEWHERE}:{port}/"));
    let get = |value: &str| both(&sandbox, "get", &[&url], &only(("ALL_PROXY", value)));
    assert_eq!(get(&format!("socks5://{}", proxy.address)).exits(0).out, "served\n");
    assert_eq!(proxy.heard(), ["socks", "socks"]);
    get("socks6://127.0.0.1").exits(70).complains("ALL_PROXY is not");
}
