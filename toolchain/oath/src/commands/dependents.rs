//! `oath dependents`.

use oath_render::Status;
use oath_workspace::{Result, operations::dependents::dependents};

use crate::call::Call;

/// List the definitions that use one, in their types, bodies or properties
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath dependents append\n  oath dependents List --transitive")]
pub struct Args {
    /// The name of a function or datatype
    pub name: String,
    /// Also list those that use it through others
    #[arg(long)]
    pub transitive: bool,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.show(|job| dependents(job, &args.name, args.transitive))
}
