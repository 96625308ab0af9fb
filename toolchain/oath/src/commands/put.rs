//! `oath put`.

use std::path::PathBuf;

use oath_kernel::lang::Hash;
use oath_render::Status;
use oath_workspace::{
    Input, Result,
    operations::{
        keep_spec,
        put::{Request, put},
    },
};

use crate::{
    call::Call,
    flags::{Author, SolverArgs},
};

/// Check, test and store the definitions in source files
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath put lists.oath\n  oath put --author ann --json src/")]
pub struct Args {
    /// Files, folders to search for .oath files, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Journal the hash of the `oath context` that the source was written against
    #[arg(long, value_name = "HASH")]
    pub context: Option<Hash>,
    /// Store nothing unless the names that the source uses are bound as this lock says
    #[arg(long, value_name = "LOCK")]
    pub lock: Option<PathBuf>,
    /// Take new bodies only: refuse a changed signature or property, and a body that breaks one
    #[arg(long)]
    pub keep_spec: bool,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let request = Request {
        input: Input::Paths(args.paths),
        context: args.context.map(|hash| hash.to_string()).unwrap_or_default(),
        lock: args.lock,
        may_create: true,
    };
    let call = call.solver(args.solver).by(args.author);
    match args.keep_spec {
        true => call.show(|job| keep_spec::put(job, &request)),
        false => call.show(|job| put(job, &request)),
    }
}
