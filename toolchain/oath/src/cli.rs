//! Parses the command line, runs one command and prints its result.

use std::{ffi::OsString, path::PathBuf};

use clap::{
    CommandFactory, FromArgMatches, Parser, Subcommand,
    error::{ContextKind, ContextValue},
};
use oath_store::Store;

use crate::{
    codebase::Codebase,
    commands::{audit, keygen, license, namespace, prove_worker, publish},
    commands::{
        clone, completions, context, cross, dependents, doctor, eval, export, find, get, hydrate,
        import, log, ls, mutate, prove, put, resolve, serve, verify, waive,
    },
    error::Result,
    job::Job,
    output::{Status, emit, note, visible},
    sources,
};

/// Proves the properties of Oath programs
#[derive(Debug, Parser)]
#[command(name = "oath", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The store's folder [default: OATH_STORE, else ./codebase]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Every command")]
    store: Option<PathBuf>,
    /// Print one JSON document instead of text
    #[arg(long, global = true, help_heading = "Every command")]
    json: bool,
}

const AFTER_HELP: &str = "\
Examples:
  oath prove lists.oath
  oath eval '(reverse (list 1 2 3))'

Exit status: 0 all is well; 1 the job could not be done; 2 it found something false.";

#[derive(Debug, Subcommand)]
enum Command {
    Prove(prove::Args),
    Why(crate::commands::why::Args),
    Hint(crate::commands::hint::Args),
    Report(crate::commands::report::Args),
    Check(crate::commands::check::Args),
    Zone(crate::commands::zone::Args),
    Graph(crate::commands::graph::Args),
    Ledger(crate::commands::ledger::Args),
    Diff(crate::commands::diff::Args),
    Evidence(crate::commands::evidence::Args),
    Note(crate::commands::note::Args),
    Smt(crate::commands::smt::Args),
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
    Keygen(keygen::Args),
    Publish(publish::Args),
    Reserve(namespace::ReserveArgs),
    Delegate(namespace::DelegateArgs),
    Authority(namespace::AuthorityArgs),
    Audit(audit::Args),
    License(license::Args),
    ProveWorker(prove_worker::Args),
    Build(crate::commands::build::Args),
    Run(crate::commands::run::Args),
    Provenance(crate::commands::provenance::Args),
    Log(log::Args),
    Cache(crate::commands::cache::Args),
    Worker(crate::commands::worker::Args),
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
    let matches = crate::help::with_nested_examples(Cli::command()).try_get_matches_from(&args);
    let reports = crate::commands::check::Outputs::named_in(&args);
    match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => {
            if matches!(cli.command, Command::Check(_)) {
                reports.outdate("the check did not finish");
            }
            cli.run().unwrap_or_else(|error| {
                note(format_args!("error: {error}"));
                error.status()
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
    fn run(self) -> Result<Status> {
        let from_environment =
            || std::env::var_os("OATH_STORE").filter(|path| !path.is_empty()).map(PathBuf::from);
        let store = Store::open(
            self.store.or_else(from_environment).unwrap_or_else(|| "./codebase".into()),
        )?;
        let (open, json) = (|| Codebase::open(&store), self.json);
        match self.command {
            Command::Prove(args) => prove::run(&store, &args, json),
            Command::Why(args) => Job::in_terminal(&args.solver, json, |job| {
                crate::commands::why::run(&open()?, &args, job)
            }),
            Command::Hint(args) => emit(&crate::commands::hint::hint(&open()?, &args)?, json),
            Command::Report(args) => Job::in_terminal(&args.solver, json, |job| {
                crate::commands::report::report(&open()?, &args, job)
            }),
            Command::Check(args) => crate::commands::check::run(&store, &args, json),
            Command::Cache(args) => crate::commands::cache::run(&store, &args, json),
            Command::Zone(args) => crate::commands::zone::run(&store, &args, json),
            Command::Graph(args) => crate::commands::graph::run(&args, json),
            Command::Ledger(args) => emit(&crate::commands::ledger::ledger(&store, &args)?, json),
            Command::Diff(args) => {
                Job::in_terminal(&args.solver, json, |job| crate::commands::diff::diff(&args, job))
            }
            Command::Evidence(args) => crate::commands::evidence::run(&store, &args, json),
            Command::Note(args) => crate::commands::note::run(&store, &args, json),
            Command::Smt(args) => emit(&crate::commands::smt::smt(&open()?, &args.target)?, json),
            Command::Put(args) => {
                let context = args.context.map(|hash| hash.to_string()).unwrap_or_default();
                let options = put::Options {
                    context: &context,
                    ..put::Options::new(args.author.name(), &args.solver)
                };
                let (forms, codebase) = (sources::read(&args.paths)?, open()?);
                if let Some(lock) = &args.lock {
                    resolve::require_locked(&codebase.program, &forms, &resolve::read_lock(lock)?)?;
                }
                if args.keep_spec {
                    return Job::in_terminal(&args.solver, json, |job| {
                        crate::commands::keep_spec::put(&codebase, &forms, &options, job)
                    });
                }
                emit(&put::put(&codebase, &forms, &options)?, json)
            }
            Command::Ls(ls::Args {}) => emit(&ls::ls(&store, &Default::default())?, json),
            Command::Get(args) => emit(&get::get(&open()?, &args.name)?, json),
            Command::Eval(args) => emit(&eval::eval(&open()?, &args.expression)?, json),
            Command::Verify(args) => {
                let codebase = open()?;
                emit(&verify::verify(&codebase, &args.names(&codebase)?)?, json)
            }
            Command::Context(args) => {
                emit(&context::context(&open()?, &args.names, args.budget)?, json)
            }
            Command::Dependents(args) => {
                emit(&dependents::dependents(&open()?, &args.name, args.transitive)?, json)
            }
            Command::Find(args) => find::run(&open()?.with_solver(&args.solver), &args, json),
            Command::Mutate(args) => {
                Job::in_terminal(&args.solver, json, |job| mutate::run(&open()?, &args, job))
            }
            Command::Waive(args) => Job::in_terminal(&Default::default(), json, |job| {
                waive::waive(&open()?, &args, job)
            }),
            Command::Cross(args) => {
                Job::in_terminal(&args.solver, json, |job| cross::run(&open()?, &args, job))
            }
            Command::Export(args) => emit(&export::export(&open()?, &args)?, json),
            Command::Import(args) => emit(&import::import(&open()?, &args)?, json),
            Command::Resolve(args) => emit(&resolve::resolve(&store, &args)?, json),
            Command::Hydrate(args) => emit(&hydrate::run(&store, &args)?, json),
            Command::Clone(args) => emit(&clone::clone(&store, &args)?, json),
            Command::Serve(args) => serve::serve(&store, &args, json),
            Command::Completions(args) => {
                emit(&completions::completions(args.shell, Self::command()), json)
            }
            Command::Keygen(args) => emit(&keygen::keygen(&args)?, json),
            Command::Publish(args) => emit(&publish::publish(&store, &args)?, json),
            Command::Reserve(args) => emit(&namespace::reserve(&store, &args)?, json),
            Command::Delegate(args) => emit(&namespace::delegate(&store, &args)?, json),
            Command::Authority(args) => emit(&namespace::authority(&store, &args)?, json),
            Command::Audit(args) => emit(&audit::audit(&store, &args)?, json),
            Command::License(args) => {
                emit(&license::license(&store, &args.name, args.remote.reader()?.as_ref())?, json)
            }
            Command::ProveWorker(args) => prove_worker::run(&store, &args, json),
            Command::Build(args) => emit(&crate::commands::build::build(&open()?, &args)?, json),
            Command::Run(args) => crate::commands::run::run(&open()?, args, json),
            Command::Provenance(args) => {
                emit(&crate::commands::provenance::provenance(&args.file)?, json)
            }
            Command::Log(args) => emit(&log::log(&store, args.name.as_deref())?, json),
            Command::Worker(args) => emit(&crate::commands::worker::serve(&args)?, json),
            Command::Doctor(args) => emit(&doctor::doctor(&store, &args)?, json),
        }
    }
}
