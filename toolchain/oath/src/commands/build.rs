//! `oath build`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{Result, operations::build::build};

use crate::call::Call;

/// Compile a program to a native executable
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath build greet && ./greet world\n  oath build greet -o bin/hello"
)]
pub struct Args {
    /// A function of type (-> (List Str) Str), optionally with a record of capabilities first
    pub name: String,
    /// The file to write [default: NAME]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Compiled dependencies are kept in DIR/build [default: OATH_CACHE, else the platform's]
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.cache(args.cache).show(|job| build(job, &args.name, args.output))
}
