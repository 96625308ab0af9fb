//! `oath graph`: the model that zones and claims are judged on.

use std::path::PathBuf;

use crate::{
    error::Result,
    output::{Status, print},
    project::{LockArg, Project},
};

/// Print what may call what, with zones, capabilities and the shape hash
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath graph | dot -Tsvg > graph.svg\n  oath graph --format mermaid"
)]
pub struct Args {
    /// Files, or folders to search for .oath files [default: the project's]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    at: LockArg,
    /// How to write the graph
    #[arg(long, value_enum, default_value = "dot")]
    format: Format,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Dot,
    Mermaid,
    Json,
}

pub fn run(args: &Args, json: bool) -> Result<Status> {
    let project = Project::load(&args.at, &args.paths)?;
    let model = project.law()?.model();
    print(match if json { Format::Json } else { args.format } {
        Format::Dot => model.dot(),
        Format::Mermaid => model.mermaid(),
        Format::Json => serde_json::to_string_pretty(&model).expect("plain data") + "\n",
    })?;
    Ok(Status::Fine)
}
