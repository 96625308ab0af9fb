//! `oath serve`: offers the commands as MCP tools, to one client or as a registry.

use std::path::{Path, PathBuf};

use oath_registry::{Credentials, Refusal};
use oath_store::Store;

use super::Author;
use crate::{
    error::{Error, Result},
    files,
    mcp::{
        http::{self, LimitArgs, process},
        stdio,
    },
    output::{Status, note},
    registry::gate::policy,
    solver::SolverArgs,
};

const MAX_CREDENTIALS_BYTES: usize = 16 << 20;

/// Serve the store to an MCP client on standard input and output, or as a registry over HTTP
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath serve
  oath serve --store ../team/codebase --author assistant
  oath serve --http 127.0.0.1:8080 --authorized-keys keys.json --public-reads")]
pub struct Args {
    /// Be a registry at this address, such as 127.0.0.1:8080
    #[arg(long, value_name = "ADDR")]
    pub http: Option<String>,
    /// Bearer tokens, as {"TOKEN": {"principal": "ann", "write": true}}
    #[arg(long, value_name = "FILE", requires = "http")]
    pub tokens: Option<PathBuf>,
    /// A JSON array of the public keys that may write [default: any key may]
    #[arg(long, value_name = "FILE", requires = "http")]
    pub authorized_keys: Option<PathBuf>,
    /// Let requests with no credential read
    #[arg(long, requires = "http")]
    pub public_reads: bool,
    #[arg(long, hide = true, env = process::MARK)]
    pub one_call: bool,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn serve(store: &Store, args: &Args, json: bool) -> Result<Status> {
    match &args.http {
        None => stdio::serve(store, args.author.name(), &args.solver)?,
        Some(_) if args.one_call => process::answer(store, &args.solver)?,
        Some(address) => {
            let credentials = credentials(args)?;
            policy(store)?;
            std::fs::create_dir_all(store.root())
                .map_err(|source| Error::Write { path: store.root().to_owned(), source })?;
            http::serve(address, credentials, &args.limits, json)?;
        }
    }
    Ok(Status::Fine)
}

fn credentials(args: &Args) -> Result<Credentials> {
    let mut credentials = Credentials::default();
    credentials.public_reads = args.public_reads;
    let read = |path| files::read(path, MAX_CREDENTIALS_BYTES);
    let unusable =
        |path: &Path, why: Refusal| Error::Refused(format!("cannot use {}: {why}", path.display()));
    if let Some(path) = &args.tokens {
        credentials.read_tokens(&read(path)?).map_err(|why| unusable(path, why))?;
    }
    match &args.authorized_keys {
        Some(path) => {
            credentials.read_authorized_keys(&read(path)?).map_err(|why| unusable(path, why))?
        }
        None => note("warning: without --authorized-keys, anyone who makes a key may write"),
    }
    Ok(credentials)
}
