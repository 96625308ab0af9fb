//! Parses the command line, runs one command and prints its result.

use std::{ffi::OsString, path::PathBuf};

use clap::{
    CommandFactory, FromArgMatches, Parser, Subcommand,
    error::{ContextKind, ContextValue},
};
use oath_render::{Status, emit, note};
use oath_workspace::{Result, words::visible};

use crate::{call::Call, commands::*, help};

/// Proves the properties of Oath programs
#[derive(Debug, Parser)]
#[command(name = "oath", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The store's folder [default: OATH_STORE, else ./codebase or the project's]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Every command")]
    store: Option<PathBuf>,
    /// Print one JSON document instead of text
    #[arg(long, global = true, help_heading = "Every command")]
    json: bool,
}

const AFTER_HELP: &str = "\
Examples:
  oath init shop && cd shop    Start a project, with a small program in it
  oath prove src               Prove or refute its properties
  oath check --update          Record the proofs, so that CI can replay them
  oath help prove              Show a command's flags and examples

Exit status: 0 all is well; 1 the job could not be done; 2 it found something false.";

#[derive(Debug, Subcommand)]
enum Command {
    Init(init::Args),
    Prove(prove::Args),
    Why(why::Args),
    Hint(hint::Args),
    Report(report::Args),
    Lsp(lsp::Args),
    Check(check::Args),
    Zone(zone::Args),
    Graph(graph::Args),
    Ledger(ledger::Args),
    Diff(diff::Args),
    Evidence(evidence::Args),
    Note(note::Args),
    Smt(smt::Args),
    Fmt(fmt::Args),
    Put(put::Args),
    Ls(ls::Args),
    Get(get::Args),
    Eval(eval::Args),
    Verify(verify::Args),
    Context(context::Args),
    Dependents(dependents::Args),
    Find(find::Args),
    Mutate(mutate::Args),
    Waive(waive::Args),
    Cross(cross::Args),
    Export(export::Args),
    Import(import::Args),
    Resolve(resolve::Args),
    Hydrate(hydrate::Args),
    Clone(clone::Args),
    Serve(serve::Args),
    Loop(author_loop::Args),
    Keygen(keygen::Args),
    Publish(publish::Args),
    Reserve(namespace::ReserveArgs),
    Delegate(namespace::DelegateArgs),
    Transfer(transfer::Args),
    Authority(namespace::AuthorityArgs),
    Audit(audit::Args),
    License(license::Args),
    ProveWorker(prove_worker::Args),
    Call(call::Args),
    Build(build::Args),
    Run(run::Args),
    Provenance(provenance::Args),
    Log(log::Args),
    Cache(cache::Args),
    Worker(worker::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
}

pub fn run(args: Vec<OsString>) -> Status {
    // HTTPS needs a provider. A program that embeds oath may have chosen its own already.
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but is a far lighter build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let oath = help::with_grouped_commands(help::with_nested_examples(Cli::command()));
    let matches = oath.try_get_matches_from(&args);
    let reports = check::ReportFiles::named_in(&args);
    match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => {
            if matches!(cli.command, Command::Check(_)) {
                reports.outdate("the check did not finish");
            }
            cli.run(args.into_iter().eq(std::env::args_os())).unwrap_or_else(|error| {
                note(format_args!("error: {error}"));
                Status::from(&error)
            })
        }
        // Left to itself clap exits with 2, which here means that something is false.
        Err(error) if error.use_stderr() => {
            reports.outdate("the command line has an error");
            note(usage_error(error));
            Status::Failed
        }
        Err(help) => {
            let _ = help.print();
            Status::Fine
        }
    }
}

/// clap quotes the argument at fault as it is, line breaks and all.
fn usage_error(mut error: clap::Error) -> String {
    let quoted = error.context().filter_map(|(kind, value)| match value {
        ContextValue::String(text) if visible(text) != *text => Some((kind, visible(text))),
        _ => None,
    });
    for (kind, text) in Vec::from_iter(quoted) {
        error.insert(kind, ContextValue::String(text));
        error.remove(ContextKind::Suggested);
    }
    error.to_string()
}

impl Cli {
    fn run(self, owns_process: bool) -> Result<Status> {
        let mut call = Call::new(self.store, self.json);
        call.owns_process = owns_process;
        match self.command {
            Command::Init(args) => init::run(args, call),
            Command::Prove(args) => prove::run(args, call),
            Command::Why(args) => why::run(args, call),
            Command::Hint(args) => hint::run(args, call),
            Command::Report(args) => report::run(args, call),
            Command::Lsp(args) => lsp::run(args, call),
            Command::Check(args) => check::run(args, call),
            Command::Zone(args) => zone::run(args, call),
            Command::Graph(args) => graph::run(args, call),
            Command::Ledger(args) => ledger::run(args, call),
            Command::Diff(args) => diff::run(args, call),
            Command::Evidence(args) => evidence::run(args, call),
            Command::Note(args) => note::run(args, call),
            Command::Smt(args) => smt::run(args, call),
            Command::Fmt(args) => fmt::run(args, call),
            Command::Put(args) => put::run(args, call),
            Command::Ls(args) => ls::run(args, call),
            Command::Get(args) => get::run(args, call),
            Command::Eval(args) => eval::run(args, call),
            Command::Verify(args) => verify::run(args, call),
            Command::Context(args) => context::run(args, call),
            Command::Dependents(args) => dependents::run(args, call),
            Command::Find(args) => find::run(args, call),
            Command::Mutate(args) => mutate::run(args, call),
            Command::Waive(args) => waive::run(args, call),
            Command::Cross(args) => cross::run(args, call),
            Command::Export(args) => export::run(args, call),
            Command::Import(args) => import::run(args, call),
            Command::Resolve(args) => resolve::run(args, call),
            Command::Hydrate(args) => hydrate::run(args, call),
            Command::Clone(args) => clone::run(args, call),
            Command::Serve(args) => serve::run(args, call),
            Command::Loop(args) => author_loop::run(args, call),
            Command::Keygen(args) => keygen::run(args, call),
            Command::Publish(args) => publish::run(args, call),
            Command::Reserve(args) => namespace::reserve(args, call),
            Command::Delegate(args) => namespace::delegate(args, call),
            Command::Transfer(args) => transfer::run(args, call),
            Command::Authority(args) => namespace::authority(args, call),
            Command::Audit(args) => audit::run(args, call),
            Command::License(args) => license::run(args, call),
            Command::ProveWorker(args) => prove_worker::run(args, call),
            Command::Call(args) => call::run(args, call),
            Command::Build(args) => build::run(args, call),
            Command::Run(args) => run::run(args, call),
            Command::Provenance(args) => provenance::run(args, call),
            Command::Log(args) => log::run(args, call),
            Command::Cache(args) => cache::run(args, call),
            Command::Worker(args) => emit(&worker::serve(&args)?, call.json),
            Command::Doctor(args) => doctor::run(args, call),
            Command::Completions(args) => {
                emit(&completions::completions(args.shell, Self::command()), call.json)
            }
        }
    }
}
