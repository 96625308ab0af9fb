//! `oath prove`.

use std::{path::PathBuf, time::Duration};

use oath_render::{Status, emit, note};
use oath_workspace::{
    Result,
    operations::prove::{Request, prove},
};

use crate::{
    call::Call,
    flags::{Author, ConfirmArgs, EffortArg, FarmArgs, duration},
    terminal::Live,
};

/// Prove or refute properties
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath prove lists.oath
  oath prove reverse.involution --effort deep
  oath prove --all --time-limit 5m --json")]
pub struct Args {
    /// NAME, NAME.PROPERTY, or a file or folder to put and then prove
    #[arg(required_unless_present = "all", value_name = "TARGET")]
    pub targets: Vec<PathBuf>,
    /// Prove every property of the project or the store
    #[arg(long)]
    pub all: bool,
    /// How long to search before a property is left open
    #[arg(long, value_enum, default_value = "normal")]
    pub effort: EffortArg,
    /// Leave open whatever is unsettled after this long, such as 90s or 5m
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Exit with 2 unless every property is proven, and each name that is given has one
    #[arg(long)]
    pub require_proven: bool,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: FarmArgs,
    #[command(flatten)]
    pub second: ConfirmArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let Args { targets, all, time_limit, .. } = args;
    let request =
        Request { names: Vec::new(), targets, all, effort: args.effort.into(), time_limit };
    let mut call = call.farm(args.solver).confirm(args.second).by(args.author).within(time_limit);
    call.live = if call.json { Live::Heartbeat } else { Live::Verdicts };
    let proved = call.run(|job| prove(job, &request))?;
    let status = emit(&proved, call.json)?;
    let unspecified = &proved.unspecified;
    if !args.require_proven {
        return Ok(status);
    }
    // With nothing to prove, success would read as a proof.
    for name in unspecified {
        note(format_args!("`{name}` has no properties, so nothing about it is proven"));
    }
    if unspecified.is_empty() && proved.properties.is_empty() {
        note(format_args!("the targets have no properties, so nothing is proven"));
    }
    let [proven, _, open] = proved.counts();
    let falls_short = open > 0 || proven == 0 || !unspecified.is_empty();
    Ok(if falls_short { status.max(Status::Found) } else { status })
}
