//! `oath serve`: offers the commands as MCP tools, to one client or as a registry.

use std::{
    fmt::Display,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use oath_registry::Credentials;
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
    /// A JSON array of the public keys that may read and write
    #[arg(long, value_name = "FILE", requires = "http")]
    pub authorized_keys: Option<PathBuf>,
    /// Let anyone who makes a key read and write
    #[arg(long, requires = "http", conflicts_with = "authorized_keys")]
    pub open_to_any_key: bool,
    /// Let anyone read, with no credential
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
        Some(_) if args.one_call => process::answer(store, &args.solver, &args.limits)?,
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
    credentials.open_to_any_key = args.open_to_any_key;
    if let Some(path) = &args.tokens {
        credentials.read_tokens(&read_list(path)?).map_err(|why| unusable(path, why))?;
    }
    if let Some(path) = &args.authorized_keys {
        credentials.read_authorized_keys(&read_list(path)?).map_err(|why| unusable(path, why))?;
    } else if !args.open_to_any_key {
        note("no key may publish here; list those that may with --authorized-keys");
    }
    Ok(credentials)
}

fn read_list(path: &Path) -> Result<Vec<u8>> {
    if path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o002 != 0) {
        return Err(unusable(path, "any user can write it, and so let themselves in"));
    }
    files::read(path, MAX_CREDENTIALS_BYTES)
}

fn unusable(path: &Path, why: impl Display) -> Error {
    Error::Refused(format!("cannot use {}: {why}", path.display()))
}
