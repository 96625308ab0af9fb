//! Turns an HTTP request into a handler's `Request`, and its `Response` into HTTP.

use std::time::{SystemTime, UNIX_EPOCH};

use hyper::{
    HeaderMap, Response, StatusCode, Version,
    body::Bytes,
    header::{CONNECTION, HOST, HeaderName, HeaderValue, TRANSFER_ENCODING},
    http::request::Parts,
};

use super::value::{Value, ill_typed};

/// These describe one hop's transmission, and belong to the server in both directions.
const FRAMING: [&str; 9] = [
    "connection",
    "content-length",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// An answer that the server gives in the handler's place.
pub type Refusal = (StatusCode, &'static str);

/// All of a request but its body.
pub struct Head {
    pub method: String,
    pub target: String,
    headers: Vec<(String, String)>,
    received_at: i64,
}

/// `bytes` as text, if they are printable ASCII or tabs. Any other byte has no agreed meaning.
fn ascii(bytes: &[u8]) -> Option<String> {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~' | b'\t');
    bytes.iter().all(is_plain).then(|| bytes.iter().copied().map(char::from).collect())
}

/// The items of a header that holds a list, over all its lines.
fn listed(headers: &HeaderMap, name: HeaderName) -> Vec<Vec<u8>> {
    let lines = headers.get_all(name).into_iter();
    let items = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b','));
    items.map(|item| item.trim_ascii().to_ascii_lowercase()).collect()
}

impl Head {
    pub fn new(parts: &Parts) -> Result<Self, Refusal> {
        let bad = |why| (StatusCode::BAD_REQUEST, why);
        let text =
            |bytes: &[u8]| ascii(bytes).ok_or(bad("the target or a header is not ASCII text"));
        if listed(&parts.headers, TRANSFER_ENCODING).iter().any(|coding| coding != b"chunked") {
            return Err((StatusCode::NOT_IMPLEMENTED, "the only transfer coding is chunked"));
        }
        let host = match Vec::from_iter(parts.headers.get_all(HOST))[..] {
            [] if parts.version == Version::HTTP_10 => &[][..],
            [only] => only.as_bytes(),
            _ => return Err(bad("a request has exactly one Host header")),
        };
        let in_target = parts.uri.scheme().and(parts.uri.authority());
        let in_target = in_target.and_then(|authority| authority.as_str().rsplit('@').next());
        let host = text(in_target.map_or(host, str::as_bytes))?;

        let nominated = listed(&parts.headers, CONNECTION);
        let mut headers = Vec::from_iter((!host.is_empty()).then(|| (HOST.to_string(), host)));
        for (name, value) in &parts.headers {
            let is_nominated = nominated.iter().any(|it| it == name.as_str().as_bytes());
            if name != HOST && !is_nominated && !FRAMING.contains(&name.as_str()) {
                headers.push((name.to_string(), text(value.as_bytes())?));
            }
        }
        // The sort is stable, so the lines of one name stay in the order of their arrival.
        headers.sort_by(|a, b| a.0.cmp(&b.0));
        let (target, now) = (parts.uri.to_string(), SystemTime::now().duration_since(UNIX_EPOCH));
        Ok(Self {
            method: parts.method.to_string(),
            target: text(target.as_bytes())?,
            headers,
            received_at: now.map_or(0, |since| since.as_secs() as i64),
        })
    }

    pub fn request(&self, body: &[u8]) -> Value {
        let pair = |(name, value): &(String, String)| {
            Value::data(0, [name, value].map(|it| Value::text(it)))
        };
        let [method, target] = [&self.method, &self.target].map(|it| Value::text(it));
        let headers = Value::list(self.headers.iter().map(pair));
        Value::data(0, [method, target, headers, Value::bytes(body), Value::Int(self.received_at)])
    }
}

/// Nothing is repaired: what HTTP cannot carry as it is gives the reason instead.
pub fn response(value: &Value) -> Result<Response<Bytes>, &'static str> {
    let (_, [status, headers, body]) = value.parts() else { ill_typed() };
    let body = body.to_bytes().map_err(|_| "the response's body holds a number outside 0..255")?;
    let mut response = Response::new(Bytes::from(body));
    let status = match status {
        Value::Int(code @ 200..=599) => StatusCode::from_u16(*code as u16).ok(),
        _ => None,
    };
    *response.status_mut() = status.ok_or("the response's status is not from 200 to 599")?;
    let text = |text: &Value| ascii(&text.to_bytes().ok()?);
    for header in headers.items() {
        let (_, [name, value]) = header.parts() else { ill_typed() };
        let name = text(name).and_then(|name| HeaderName::try_from(name).ok());
        let name = name.ok_or("the name of a response's header is not an HTTP token")?;
        let value = text(value).and_then(|value| HeaderValue::try_from(value).ok());
        let value = value.ok_or("the value of a response's header is not one line of ASCII")?;
        if !FRAMING.contains(&name.as_str()) {
            let added = response.headers_mut().try_append(name, value);
            added.map_err(|_| "the response has too many headers")?;
        }
    }
    Ok(response)
}
