//! `oath eval`.

use oath_render::Status;
use oath_workspace::{Result, operations::eval::eval};

use crate::call::Call;

/// Evaluate an expression over the project's or the store's definitions
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath eval '(+ 1 2)'\n  oath eval --text '(reverse (list 1 2 3))'    where your sources define or import lists"
)]
pub struct Args {
    /// The expression, quoted so that the shell passes it as one argument
    #[arg(allow_hyphen_values = true)]
    pub expression: String,
    /// Print lists and strings as they are typed, and not by their constructors
    #[arg(long)]
    pub text: bool,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.show(|job| {
        eval(job, &args.expression).map(|it| if args.text { it.as_typed() } else { it })
    })
}
