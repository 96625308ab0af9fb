//! `oath prove-worker`.

use std::time::Duration;

use oath_render::{Status, Text, print};
use oath_scheduler::confined;
use oath_workspace::{
    Error, Result,
    operations::prove_worker::{Request, Worker},
};
use serde_json::json;

use crate::{
    call::Call,
    flags::{EffortArg, FarmArgs, KeyArg, duration},
};

/// The logic keeps every function that it has seen, so a worker starts again after this many.
const SUBMISSIONS_PER_LIFE: usize = 100;

/// Prove the submissions that await proof, sign the verdicts and move their names
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath prove-worker --once
  oath prove-worker --store /srv/oath --key worker.key --nats nats://farm.example.org")]
pub struct Args {
    /// Go through the queue once, and exit
    #[arg(long)]
    pub once: bool,
    /// How long to wait between looks at the queue
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = duration, conflicts_with = "once")]
    pub interval: Duration,
    /// How long to search before a property is left open
    #[arg(long, value_enum, default_value = "normal")]
    pub effort: EffortArg,
    /// Block a submission that is not proven in this long
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration)]
    pub time_limit: Duration,
    #[command(flatten)]
    pub key: KeyArg,
    #[command(flatten)]
    pub farm: FarmArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let request =
        Request { effort: args.effort.into(), time_limit: args.time_limit, key: args.key.into() };
    let call = call.farm(args.farm);
    if args.once {
        return call.show(|job| Worker::new(job, &request)?.round());
    }
    let is_stopped = call.run(|job| {
        let (worker, mut done) = (Worker::new(job, &request)?, 0);
        while done < SUBMISSIONS_PER_LIFE || !call.owns_process {
            let round = worker.round()?;
            done += round.submissions.len();
            match (&round.submissions[..], call.json) {
                ([], _) => {}
                (_, true) => print(format_args!("{}\n", json!(round)))?,
                (_, false) => print(round.text())?,
            }
            if job.wait(args.interval) {
                return Ok(true);
            }
        }
        Ok(false)
    })?;
    if is_stopped { Ok(Status::Fine) } else { Err(Error::System(confined::start_again())) }
}
