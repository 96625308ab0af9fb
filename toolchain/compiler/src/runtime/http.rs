//! HTTP through the proxy that the environment names. `oath` and the programs that it builds share it.
//!
//! ureq's own choice of a proxy ignores the scheme, and goes direct if it cannot read a variable.

use std::{
    fmt,
    net::IpAddr,
    time::{Duration, Instant},
};

use ureq::{
    Agent, Body, Proxy,
    http::{Response, Uri, header::LOCATION},
};

const MOST_REDIRECTS: usize = 10;

/// Why a request has no response.
#[derive(Debug)]
pub enum Failure {
    /// The variable names no proxy that can be used. Its value may hold a password.
    BadProxy(&'static str),
    /// The address, or one that it redirects to, is not valid.
    BadAddress,
    /// The proxy or the server could not be reached, or answered with an error.
    Request(ureq::Error),
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BadProxy(variable) => write!(
                out,
                "{variable} is not a proxy's address, such as http://HOST:PORT or socks5h://HOST:PORT"
            ),
            Self::BadAddress => out.write_str("it is not a valid address"),
            Self::Request(error) => error.fmt(out),
        }
    }
}

/// Gets `url` within `time`. Each redirect is sent through the proxy for its own address.
pub fn get(agent: &Agent, url: &str, time: Duration) -> Result<Response<Body>, Failure> {
    let (started, mut url) = (Instant::now(), url.to_owned());
    for _ in 0..=MOST_REDIRECTS {
        let uri: Uri = url.parse().map_err(|_| Failure::BadAddress)?;
        let request = agent.get(&uri).config().proxy(proxy_for(&uri)?).max_redirects(0);
        let request = request.timeout_global(Some(time.saturating_sub(started.elapsed()))).build();
        let response = request.call().map_err(|error| match error {
            ureq::Error::BadUri(_) => Failure::BadAddress,
            error => Failure::Request(error),
        })?;
        if !response.status().is_redirection() {
            return Ok(response);
        }
        let location = response.headers().get(LOCATION).and_then(|value| value.to_str().ok());
        url = follow(&uri, location.ok_or(Failure::Request(ureq::Error::RedirectFailed))?);
    }
    Err(Failure::Request(ureq::Error::TooManyRedirects))
}

/// Where `location` leads from `base`.
fn follow(base: &Uri, location: &str) -> String {
    let scheme = base.scheme_str().unwrap_or_default();
    let (path, rest) = location.split_at(location.find(['?', '#']).unwrap_or(location.len()));
    if path.split('/').next().is_some_and(|first| first.contains(':')) {
        return location.to_owned();
    }
    if path.starts_with("//") {
        return format!("{scheme}:{location}");
    }
    let path = match base.path().rsplit_once('/') {
        _ if path.is_empty() => base.path().to_owned(),
        Some((folder, _)) if !path.starts_with('/') => format!("{folder}/{path}"),
        _ => path.to_owned(),
    };
    let mut segments = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.extend((path.ends_with("/.") || path.ends_with("/..")).then_some(""));
    let authority = base.authority().map_or("", |authority| authority.as_str());
    format!("{scheme}://{authority}/{}{rest}", segments.join("/"))
}

/// Whether `uri` names this machine, which no proxy could reach for us.
pub fn is_loopback(uri: &Uri) -> bool {
    let host = host(uri);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn host(uri: &Uri) -> String {
    uri.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase()
}

/// The proxy for `uri`, or `None` to connect directly.
pub fn proxy_for(uri: &Uri) -> Result<Option<Proxy>, Failure> {
    choose(uri, |name| Some(std::env::var_os(name)?.to_string_lossy().into_owned()))
}

fn choose(uri: &Uri, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Proxy>, Failure> {
    let first_of = |names: &[&'static str]| {
        let values = names.iter().filter_map(|name| Some((*name, variable(name)?)));
        values.map(|(name, value)| (name, value.trim().to_owned())).find(|it| !it.1.is_empty())
    };
    let (_, exempt) = first_of(&["no_proxy", "NO_PROXY"]).unwrap_or_default();
    if is_loopback(uri) || exempt.split([',', ' ']).any(|entry| exempts(entry, uri)) {
        return Ok(None);
    }
    let for_scheme = match uri.scheme_str() {
        Some("https") => first_of(&["https_proxy", "HTTPS_PROXY"]),
        // Under CGI, any caller can set HTTP_PROXY with a `Proxy` header.
        Some("http") if variable("REQUEST_METHOD").is_some() => first_of(&["http_proxy"]),
        Some("http") => first_of(&["http_proxy", "HTTP_PROXY"]),
        _ => return Err(Failure::BadAddress),
    };
    let chosen = for_scheme.or_else(|| first_of(&["all_proxy", "ALL_PROXY"]));
    chosen.map(|(name, value)| Proxy::new(&value).map_err(|_| Failure::BadProxy(name))).transpose()
}

/// Whether an entry of `NO_PROXY` covers `uri`.
fn exempts(entry: &str, uri: &Uri) -> bool {
    let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 });
    let (host, entry) = (host(uri), entry.to_ascii_lowercase());
    let is_bare_address = entry.parse::<IpAddr>().is_ok();
    let name = entry.strip_suffix(&format!(":{port}")).filter(|_| !is_bare_address);
    let name = name.unwrap_or(&entry).trim_matches(['*', '.', '[', ']']);
    match host.parse() {
        _ if entry == "*" => true,
        Ok(address) => is_in_network(address, name).unwrap_or(false),
        Err(_) => !name.is_empty() && (host == name || host.ends_with(&format!(".{name}"))),
    }
}

/// `network` is an address, with or without `/BITS`. It is `None` if that cannot be compared.
fn is_in_network(address: IpAddr, network: &str) -> Option<bool> {
    let (first, bits) = network.split_once('/').unwrap_or((network, ""));
    let (shared, all) = match (address, first.parse().ok()?) {
        (IpAddr::V4(a), IpAddr::V4(b)) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 32),
        (IpAddr::V6(a), IpAddr::V6(b)) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 128),
        _ => return None,
    };
    Some(shared >= if bits.is_empty() { all } else { bits.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The host of the proxy that `variables` choose for `url`. Nothing is sent.
    fn route(url: &str, variables: &[(&str, &str)]) -> String {
        let variable = |name: &str| Some(variables.iter().find(|it| it.0 == name)?.1.to_owned());
        match choose(&url.parse().unwrap(), variable) {
            Ok(proxy) => proxy.map_or("direct".to_owned(), |proxy| proxy.host().to_owned()),
            Err(failure) => failure.to_string(),
        }
    }

    #[test]
    fn the_scheme_chooses_the_proxy() {
        let routes = |set: &[_]| ["http://a.test", "https://a.test"].map(|url| route(url, set));
        let (secure, all) = (("HTTPS_PROXY", "secure:1"), ("ALL_PROXY", "socks5://all:1"));
        let plain = ("HTTP_PROXY", "http://plain:1");
        assert_eq!(routes(&[secure]), ["direct", "secure"]);
        assert_eq!(routes(&[secure, all]), ["all", "secure"]);
        assert_eq!(routes(&[plain, ("https_proxy", ""), all]), ["plain", "all"]);
        assert_eq!(routes(&[plain, ("http_proxy", " lower:1 ")]), ["lower", "direct"]);
        assert_eq!(routes(&[plain, ("REQUEST_METHOD", "GET")]), ["direct", "direct"]);
    }

    #[test]
    fn no_proxy_and_loopback_go_direct() {
        let exempt = "a.test, .b.test,*.c.test,d.test:8080,10.0.0.0/8,192.0.2.1,fd00::80,";
        let route = |host, exempt| {
            route(&format!("http://{host}"), &[("ALL_PROXY", "proxy:1"), ("NO_PROXY", exempt)])
        };
        let direct = "A.test x.a.test b.test x.c.test d.test:8080 10.2.3.4 192.0.2.1 [fd00::80] localhost [::1]";
        direct.split(' ').for_each(|host| assert_eq!(route(host, exempt), "direct", "{host}"));
        let proxied = "aa.test a.test.x d.test e.test. 11.0.0.1 192.0.2.11 [fd00::81]";
        proxied.split(' ').for_each(|host| assert_eq!(route(host, exempt), "proxy", "{host}"));
        assert_eq!(route("any.test", "*"), "direct");
    }

    #[test]
    fn a_redirect_is_read_against_its_address() {
        for (location, expected) in [
            ("http://b.test/x", "http://b.test/x"),
            ("//b.test/x", "https://b.test/x"),
            ("/x?to=http://b", "https://a.test:1/x?to=http://b"),
            ("x/", "https://a.test:1/p/q/x/"),
            ("./../x", "https://a.test:1/p/x"),
            ("..", "https://a.test:1/p/"),
            ("?new", "https://a.test:1/p/q/r?new"),
        ] {
            assert_eq!(follow(&"https://a.test:1/p/q/r?old".parse().unwrap(), location), expected);
        }
    }
}
