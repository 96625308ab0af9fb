//! Serves the tools to many callers over HTTP. This file owns the sockets.

mod limits;
mod process;
mod quotas;
mod revision;
mod rpc;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use axum::{
    Extension, Router,
    routing::{get, post},
};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
    service::TowerToHyperService,
};
use oath_registry::Credentials;
use oath_render::{note, print};
use oath_workspace::{Error, Result, Settings, Workspace, registry::policy};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
    sync::Semaphore,
};

use crate::{registry::registry_tools, tool::Tool, tools::tools};

pub use limits::LimitSettings;
pub use process::answer;

/// Each may hold a whole body in memory. Further ones wait in the system's queue.
const MAX_CONNECTIONS: usize = 512;
/// For a request's headers, and again for its body. It also ends a connection that is idle.
const READ_TIME: Duration = Duration::from_secs(30);
/// Ends a connection whose client does not read its answers.
const UNACKNOWLEDGED_TIME: Duration = Duration::from_secs(60);

struct Server {
    credentials: Credentials,
    limits: limits::Limits,
    tools: Vec<Tool>,
}

/// A registry serves what was published to it, and never the sources that lie around its store.
fn open(settings: Settings) -> Result<Arc<Workspace>> {
    Workspace::open(Settings { store_only: true, ..settings })
}

fn all_tools() -> Vec<Tool> {
    tools().into_iter().chain(registry_tools()).collect()
}

/// Serves until SIGINT or SIGTERM, and then finishes the requests in hand, unless a second comes.
pub fn serve(
    settings: Settings,
    address: &str,
    credentials: Credentials,
    limits: &LimitSettings,
    json: bool,
) -> Result<()> {
    let workspace = open(settings)?;
    let store = workspace.store();
    policy(store)?;
    std::fs::create_dir_all(store.root())
        .map_err(|source| Error::Write { path: store.root().to_owned(), source })?;
    let server = Server { credentials, limits: limits::Limits::new(limits), tools: all_tools() };
    let routes = Router::new()
        .route(
            "/",
            get(concat!("oath registry ", env!("CARGO_PKG_VERSION"), ": MCP is at POST /mcp\n")),
        )
        .route("/health", get("ok\n"))
        .route("/mcp", post(rpc::handle))
        .with_state(Arc::new(server));
    tokio::runtime::Runtime::new().map_err(Error::System)?.block_on(async {
        let [interrupt, terminate] = [SignalKind::interrupt(), SignalKind::terminate()].map(signal);
        let (mut interrupt, mut terminate) = (interrupt.map_err(Error::System)?, terminate.map_err(Error::System)?);
        let mut stop = async || tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} };

        let failed = |error| Error::Refused(format!("cannot listen on {address}: {error}"));
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        let url = format!("http://{}", listener.local_addr().map_err(failed)?);
        match json {
            true => print(format_args!("{}\n", serde_json::json!({"format": "oath-serve/1", "url": url})))?,
            false => print(format_args!("listening on {url}\n"))?,
        }
        let connections = GracefulShutdown::new();
        tokio::select! { () = accept(listener, routes, &connections) => {}, () = stop() => {} }
        note("stopping: finishing the requests in hand");
        tokio::select! { () = connections.shutdown() => Ok(()), () = stop() => Err(Error::Interrupted) }
    })
}

async fn accept(listener: TcpListener, routes: Router, connections: &GracefulShutdown) {
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = room.clone().acquire_owned().await {
        let Ok((stream, peer)) = listener.accept().await else {
            // Most likely the process is out of descriptors, which ending connections give back.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        #[cfg(target_os = "linux")]
        let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(UNACKNOWLEDGED_TIME));
        let service = TowerToHyperService::new(routes.clone().layer(Extension::<SocketAddr>(peer)));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(READ_TIME);
        let connection = connections.watch(http.serve_connection(TokioIo::new(stream), service));
        tokio::spawn(async move { drop((connection.await, place)) });
    }
}
