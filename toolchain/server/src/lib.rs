//! The workspace's operations as MCP tools. Internal to oath, with no stable interface.
//!
//! A tool knows no transport: it takes JSON and gives an answer. [`stdio`] serves one client from
//! an open workspace, and [`http`] is a registry for many.

mod arguments;
mod check;
pub mod http;
mod notes;
mod registry;
pub mod stdio;
mod tool;
mod tools;

/// Tells `oath serve` that another has started it, for one call or for one shift of a session.
pub const MARK: &str = "OATH_SERVE_CHILD";
