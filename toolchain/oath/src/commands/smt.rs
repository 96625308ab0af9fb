//! `oath smt`.

use oath_render::Status;
use oath_workspace::{Result, operations::smt::smt};

use crate::call::Call;

/// Print a property as plain SMT-LIB, for any solver
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  oath smt reverse.involution | cvc5 --quant-ind")]
pub struct Args {
    /// The property
    #[arg(value_name = "NAME.PROPERTY")]
    pub target: String,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.show(|job| smt(job, &args.target))
}
