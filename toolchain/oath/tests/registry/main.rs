//! The registry, licences and executables, end to end.

mod access;
mod capabilities;
mod closed;
#[cfg(feature = "nats")]
#[allow(dead_code)]
#[path = "../cluster/mod.rs"]
mod cluster;
mod executables;
mod policy;
mod proxies;
mod publishing;
mod remotes;
mod revisions;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
mod server;
#[path = "../shorthand/mod.rs"]
mod shorthand;
mod transfers;

use shorthand::{bindings, put, run, with};

const DOUBLE: &str = "(defn double [] [(n Int)] Int (+ n n)
  (prop grows [(n Int)] (== (double (+ n 1)) (+ (double n) 2))))";
