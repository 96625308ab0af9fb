//! Every name and what is known about it. It checks the whole store as it reads.

use std::fmt;

use oath_kernel::lang::Hash;
use oath_store::{Level, Meta};
use serde::{Deserialize, Serialize};

use crate::{
    codebase::Codebase,
    error::Result,
    job::Job,
    outdated::{Finder, OldCallee},
    registry::Endpoint,
};

const FORMAT: &str = "oath-ls/1";

#[derive(Debug, Serialize)]
pub struct Listing {
    format: &'static str,
    pub definitions: Vec<Summary>,
    pub problems: Vec<String>,
    /// The registry whose word this is, if it is not the local store's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote: Option<String>,
    #[serde(skip)]
    pub store: String,
}

/// A name. Only `name` and `hash` are known of one whose kind is `damaged`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub name: String,
    pub hash: String,
    pub kind: String,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub guarantee: String,
    /// Whether the store claims proofs that do not replay here, and so do not count.
    pub unchecked: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub termination: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutants: Option<Mutants>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lemma: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_callee: Option<OldCallee>,
}

/// The mutation score on record.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mutants {
    pub killed: usize,
    pub total: usize,
    pub waived: usize,
}

impl Mutants {
    pub fn of(meta: &Meta) -> Option<Self> {
        let (killed, total) = (meta.mutants_killed, meta.mutants_total);
        let waived = meta.waived_mutants.len().min(total.saturating_sub(killed));
        (total > 0).then_some(Self { killed, total, waived })
    }
}

impl fmt::Display for Mutants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{} mutants killed", self.killed, self.total)?;
        if self.waived > 0 { write!(f, ", {} waived", self.waived) } else { Ok(()) }
    }
}

impl Summary {
    pub(super) fn new(codebase: &Codebase, finder: &mut Finder, name: &str, hash: Hash) -> Self {
        let program = &codebase.program;
        let known = Self {
            name: name.to_owned(),
            hash: hash.to_string(),
            kind: "damaged".to_owned(),
            ..Self::default()
        };
        let (Some((_, naming)), Some(meta)) = (program.names.get(name), codebase.metas.get(&hash))
        else {
            return known;
        };
        let standing = codebase.standing(hash);
        Self {
            kind: program.kind(hash).to_owned(),
            ty: program.env.func(&hash).map(|func| program.printer().named(naming).ty(&func.ty)),
            level: Some(standing.level()),
            guarantee: standing.describe(naming),
            unchecked: standing.unchecked() > 0,
            termination: standing.termination().to_owned(),
            mutants: Mutants::of(meta),
            lemma: naming.lemma,
            old_callee: finder.old_callee(name),
            ..known
        }
    }
}

/// What the registry at `endpoint` says that it has, or else [`ls`].
pub fn ls_at(job: &Job, endpoint: &Endpoint) -> Result<Listing> {
    #[derive(Deserialize)]
    struct Listed {
        definitions: Vec<Summary>,
    }
    let Some(registry) = endpoint.reader()? else { return ls(job) };
    let Listed { definitions } = registry.call("ls", &serde_json::Map::new())?;
    let (remote, store) = (endpoint.url.clone(), String::new());
    Ok(Listing { format: FORMAT, definitions, problems: Vec::new(), remote, store })
}

pub fn ls(job: &Job) -> Result<Listing> {
    let store = job.store();
    let codebase = Codebase::new(job, job.workspace.checked_snapshot()?);
    codebase.derive_standings(codebase.program.names.iter().map(|(hash, _)| hash));
    let mut finder = Finder::new(&codebase);
    Ok(Listing {
        format: FORMAT,
        definitions: codebase
            .bindings
            .iter()
            .map(|(name, hash)| Summary::new(&codebase, &mut finder, name, *hash))
            .collect(),
        problems: codebase.problems.iter().map(ToString::to_string).collect(),
        remote: None,
        store: store.root().display().to_string(),
    })
}
