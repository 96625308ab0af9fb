//! One file for each command: its flags, a function that does its work, and the typed result.

pub mod audit;
pub mod build;
pub mod cache;
pub mod check;
pub mod clone;
pub mod completions;
pub mod context;
pub mod cross;
pub mod dependents;
pub mod diff;
pub mod doctor;
pub mod eval;
pub mod evidence;
pub mod export;
pub mod find;
pub mod get;
pub mod graph;
pub mod hint;
pub mod hydrate;
pub mod import;
pub mod keep_spec;
pub mod keygen;
pub mod ledger;
pub mod license;
pub mod log;
pub mod ls;
pub mod mutate;
pub mod namespace;
pub mod note;
pub mod prove;
pub mod prove_worker;
pub mod provenance;
pub mod publish;
pub mod put;
pub mod report;
pub mod resolve;
pub mod run;
pub mod serve;
pub mod smt;
pub mod verify;
pub mod waive;
pub mod why;
pub mod worker;
pub mod zone;

/// The flag of every command that writes to the journal.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Author {
    /// Who the journal says did this [default: unattributed]
    #[arg(long, env = "OATH_AUTHOR", value_name = "NAME")]
    pub author: Option<String>,
}

impl Author {
    pub fn name(&self) -> &str {
        self.author.as_deref().filter(|name| !name.is_empty()).unwrap_or("unattributed")
    }
}
