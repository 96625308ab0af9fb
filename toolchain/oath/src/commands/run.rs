//! `oath run`.

use std::ffi::OsString;

use oath_render::{Status, print};
use oath_workspace::{Result, operations::run};
use serde_json::json;

use crate::call::Call;

/// Run a program without compiling it
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath run greet -- world\n  OATH_HTTP_ADDR=127.0.0.1:3000 oath run webhook"
)]
pub struct Args {
    /// A function of type (-> (List Str) Str) or (-> Request Response), optionally with a record of
    /// capabilities first
    pub name: String,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<OsString>,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let exit = call.run(|job| run::run(job, &args.name, args.arguments))?;
    if !call.json {
        return Ok(Status::Program(exit.print()));
    }
    let report = json!({"format": "oath-run/1", "status": exit.status, "output": exit.text});
    print(format_args!("{report:#}\n")).map(|()| Status::Program(exit.status))
}
