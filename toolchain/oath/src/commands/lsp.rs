//! `oath lsp`.

use oath_render::Status;
use oath_workspace::Result;

use crate::{
    call::Call,
    flags::{EffortArg, SolverArgs},
};

/// Serve an editor over the Language Server Protocol, on the standard streams
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath lsp\n  oath lsp --effort quick -j 1")]
pub struct Args {
    /// How long to search before a property is left open
    #[arg(long, value_enum, default_value = "normal")]
    pub effort: EffortArg,
    /// Changes nothing. Some editors pass it to every server
    #[arg(long, hide = true)]
    pub stdio: bool,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let settings = call.solver(args.solver).settings;
    if std::env::var_os(oath_lsp::MARK).is_some() {
        return oath_lsp::answer(settings.solver, args.effort.into()).map(|()| Status::Fine);
    }
    let is_shut_down = oath_lsp::serve(settings.store.as_deref())?;
    Ok(if is_shut_down { Status::Fine } else { Status::Failed })
}
