//! Serves a handler over HTTP/1.1. This file owns the sockets, and the limits on a request.

use std::{
    convert::Infallible,
    io::{self, Write, stderr},
    ops::RangeInclusive,
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::{
    Request, Response, StatusCode,
    body::{Body, Bytes, Incoming},
    header::{CONTENT_TYPE, HeaderValue},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    signal::unix::{SignalKind, signal},
    sync::{Semaphore, watch},
    time::{sleep, timeout},
};

use super::{
    error::Run,
    exchange::{Head, Refusal},
    launch::{Exit, Launch, refuse},
    workers::Workers,
};

const ADDRESS: &str = "127.0.0.1:8080";
/// Each may hold a whole body in memory. Further ones wait in the system's queue.
const MAX_CONNECTIONS: usize = 512;
const MAX_HEAD_BYTES: usize = 64 << 10;

const TOO_LARGE: Refusal = (StatusCode::PAYLOAD_TOO_LARGE, "the body is too large");

struct Server {
    workers: Workers,
    max_body: usize,
    /// For each of a request's head, its body, the handler and the response.
    time: Duration,
}

fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|it| !it.is_empty())
}

fn limit(name: &str, unit: &str, range: RangeInclusive<u32>, default: u32) -> Run<u32> {
    let Some(text) = variable(name) else { return Ok(default) };
    let (least, most) = (range.start(), range.end());
    let wrong = || refuse(&format!("{name} is a number of {unit} from {least} to {most}"));
    text.parse().ok().filter(|number| range.contains(number)).map_or_else(wrong, Ok)
}

/// Serves until SIGINT or SIGTERM, and then finishes the requests in hand, unless a second comes.
pub fn serve(launch: Launch) -> Exit {
    if !launch.arguments.is_empty() {
        let text = "error: a handler takes no arguments; OATH_HTTP_ADDR gives its address";
        return Exit { status: 1, text: text.to_owned() };
    }
    let run = || {
        let max_body = limit("OATH_HTTP_MAX_BODY", "bytes", 0..=1 << 30, 1 << 20)? as usize;
        let time =
            Duration::from_secs(limit("OATH_HTTP_TIMEOUT", "seconds", 1..=86_400, 30)?.into());
        let address = variable("OATH_HTTP_ADDR").unwrap_or_else(|| ADDRESS.to_owned());
        if address.rsplit_once(':').is_none_or(|(host, _)| host.is_empty() || host.contains('/')) {
            return refuse(&format!(
                "OATH_HTTP_ADDR is HOST:PORT, such as {ADDRESS} for this machine alone, or \
                 0.0.0.0:8080 for every network"
            ));
        }
        let server = Arc::new(Server { workers: Workers::start(launch)?, max_body, time });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let served = runtime.and_then(|runtime| runtime.block_on(listen(&address, server)));
        served.or_else(|error| refuse(&format!("cannot listen on {address:?}: {error}")))
    };
    run().unwrap_or_else(Exit::from)
}

async fn listen(address: &str, server: Arc<Server>) -> io::Result<Exit> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut stop =
        async || tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} };
    let listener = TcpListener::bind(address).await?;
    let _ = writeln!(stderr(), "listening on http://{}", listener.local_addr()?);

    let stopping = watch::Sender::new(());
    tokio::select! { () = accept(listener, server, &stopping) => {}, () = stop() => {} }
    stopping.send_replace(());
    let (status, text) = tokio::select! {
        () = stopping.closed() => (0, "stopped"),
        () = stop() => (1, "error: stopped before the requests in hand were answered"),
    };
    Ok(Exit { status, text: text.to_owned() })
}

async fn accept(listener: TcpListener, server: Arc<Server>, stopping: &watch::Sender<()>) {
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = room.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            // Most likely the process is out of descriptors, which ending connections give back.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let (server, stopping) = (server.clone(), stopping.subscribe());
        tokio::spawn(async move {
            server.converse(stream, stopping).await;
            drop(place);
        });
    }
}

impl Server {
    async fn converse(&self, stream: TcpStream, mut stopping: watch::Receiver<()>) {
        let service = service_fn(|request| async {
            let response = self.answer(request).await.unwrap_or_else(|(status, why)| {
                let mut response = Response::new(Bytes::from(format!("{why}\n")));
                *response.status_mut() = status;
                response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain"));
                response
            });
            Ok::<_, Infallible>(response.map(Full::new))
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(self.time);
        http.max_buf_size(MAX_HEAD_BYTES).half_close(true);
        let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
        // A connection has a bounded life, which also ends one whose client reads no answer.
        tokio::select! {
            _ = connection.as_mut() => return,
            _ = stopping.changed() => {}
            () = sleep(10 * self.time) => {}
        }
        connection.as_mut().graceful_shutdown();
        let _ = timeout(4 * self.time, connection).await;
    }

    async fn answer(&self, request: Request<Incoming>) -> Result<Response<Bytes>, Refusal> {
        let (parts, body) = request.into_parts();
        let head = Head::new(&parts)?;
        if body.size_hint().lower() > self.max_body as u64 {
            return Err(TOO_LARGE);
        }
        let body = match timeout(self.time, Limited::new(body, self.max_body).collect()).await {
            Ok(Ok(body)) => body.to_bytes(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => return Err(TOO_LARGE),
            Ok(Err(_)) => {
                return Err((StatusCode::BAD_REQUEST, "the body is cut short or malformed"));
            }
            Err(_) => {
                return Err((StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive"));
            }
        };
        self.workers.answer(head, body, Instant::now() + self.time).await
    }
}
