//! `oath serve`: offers the commands as MCP tools, to one client or as a registry.

use std::{
    fmt::Display,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::Duration,
};

use oath_registry::Credentials;
use oath_render::{Status, note};
use oath_server::{
    http::{self, LimitSettings},
    stdio,
};
use oath_workspace::{Error, Result, Workspace, files};

use crate::{
    call::Call,
    flags::{Author, SolverArgs, duration, enough_to_start, size},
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
    #[arg(long, hide = true, env = oath_server::MARK)]
    pub is_child: bool,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub solver: SolverArgs,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits, with --http")]
pub struct LimitArgs {
    /// How many requests one caller may make in a minute
    #[arg(long, value_name = "N", default_value_t = 1200, requires = "http", value_parser = clap::value_parser!(u32).range(1..))]
    pub rate: u32,
    /// How long one caller's calls may run in a minute, in all
    #[arg(long, value_name = "DURATION", default_value = "30s", requires = "http", value_parser = within_a_day)]
    pub work: Duration,
    /// How long one call may run
    #[arg(long, value_name = "DURATION", default_value = "60s", requires = "http", value_parser = within_a_day)]
    pub call_time: Duration,
    /// How much memory one call may use, and each of its solvers
    #[arg(long, value_name = "SIZE", default_value = "2G", requires = "http", value_parser = enough_to_start)]
    pub call_memory: u64,
    /// How large the store may grow before calls that write to it are refused
    #[arg(long, value_name = "SIZE", default_value = "1G", requires = "http", value_parser = size)]
    pub max_store: u64,
}

fn within_a_day(text: &str) -> std::result::Result<Duration, &'static str> {
    let allowed = Duration::from_millis(1)..=Duration::from_secs(24 * 60 * 60);
    Some(duration(text)?).filter(|time| allowed.contains(time)).ok_or("expected from 1ms to 24h")
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let LimitArgs { rate, work, call_time, call_memory, max_store } = args.limits;
    let limits = LimitSettings { rate, work, call_time, call_memory, max_store };
    let Call { settings, json, owns_process, .. } = call.solver(args.solver.clone());
    match &args.http {
        None if args.is_child || !owns_process => {
            stdio::serve(&Workspace::open(settings)?, args.author.name())?
        }
        None => match stdio::supervise().map_err(Error::System)? {
            status if status.success() => {}
            // It has said why itself.
            status if status.code().is_some() => return Ok(Status::Failed),
            status => return Err(Error::Refused(format!("the server ended with {status}"))),
        },
        Some(_) if args.is_child => http::answer(settings, &limits)?,
        Some(address) => http::serve(settings, address, credentials(&args)?, &limits, json)?,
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
