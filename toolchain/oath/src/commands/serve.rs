//! `oath serve`: offers the commands as MCP tools.

use oath_store::Store;

use super::Author;
use crate::{error::Result, mcp, output::Status, solver::SolverArgs};

/// Serve the store to an MCP client, on standard input and output
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath serve\n  oath serve --store ../team/codebase --author assistant"
)]
pub struct Args {
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn serve(store: &Store, args: &Args) -> Result<Status> {
    mcp::stdio::serve(store, args.author.name(), &args.solver).map(|()| Status::Fine)
}
