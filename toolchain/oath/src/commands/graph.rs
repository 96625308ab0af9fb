//! `oath graph`.

use std::path::PathBuf;

use oath_render::{Status, print};
use oath_workspace::{Result, operations::graph::graph};

use crate::{call::Call, flags::LockArg};

/// Print the call graph, for Graphviz or Mermaid or as JSON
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

pub fn run(args: Args, call: Call) -> Result<Status> {
    let format = if call.json { Format::Json } else { args.format };
    let model = call.at(args.at).run(|job| graph(job, &args.paths))?;
    print(match format {
        Format::Dot => model.dot(),
        Format::Mermaid => model.mermaid(),
        Format::Json => serde_json::to_string_pretty(&model).expect("plain data") + "\n",
    })?;
    Ok(Status::Fine)
}
