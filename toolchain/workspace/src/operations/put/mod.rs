//! Checks, tests, stores and names definitions.

mod files;
mod writer;

use std::{collections::BTreeMap, path::PathBuf};

use oath_kernel::lang::Hash;
use oath_registry::Signed;
use oath_store::Meta;
use oath_syntax::{Elaborator, Form};
use oath_testing::Confinement;
use serde::Serialize;

use super::resolve;
use crate::{
    codebase::Codebase,
    counterexamples, declarations,
    error::Result,
    excerpt,
    job::Job,
    library::Unstored,
    outdated::refuse_mixture,
    program::{Admitted, Program, Rejected},
    registry::{admission::Admission, publication::require_fresh},
    sources::Input,
    steps,
    testing::TestRow,
};
use writer::Writer;

pub(super) use files::put_paths;

#[derive(Clone, Debug)]
pub struct Request {
    pub input: Input,
    /// The hash of the context that the source was written against, or nothing.
    pub context: String,
    /// Store nothing unless the names that the source uses are bound as this lock says.
    pub lock: Option<PathBuf>,
    /// Whether a name that is not yet bound may be.
    pub may_create: bool,
}

impl Request {
    /// The definitions to build on, and the forms to add to them.
    pub(super) fn read(&self, job: &Job) -> Result<(Codebase, Vec<Form>)> {
        let forms = self.input.forms()?;
        let codebase = match &self.input {
            // The sources cannot be their own earlier version.
            Input::Paths(paths) if !files::split(job, paths)?.0.is_empty() => {
                Codebase::stored(job, job.store())?
            }
            _ => Codebase::to_update(job)?,
        };
        if let Some(lock) = &self.lock {
            resolve::require_locked(&codebase.program, &forms, &resolve::read_lock(lock)?)?;
        }
        Ok((codebase, forms))
    }

    pub(super) fn options<'a>(&'a self, job: &'a Job) -> Options<'a> {
        Options { context: &self.context, may_create: self.may_create, ..Options::new(&job.author) }
    }
}

pub(crate) struct Options<'a> {
    pub author: &'a str,
    /// Whether to pass over a form that is already stored exactly as it stands.
    pub skip_unchanged: bool,
    /// Whether a file may define a name twice, the later form replacing the earlier.
    pub may_redefine: bool,
    /// What the journal says the submission was written against, or came from.
    pub context: &'a str,
    /// Asked under the lock about each form, with its name's binding and its new metadata.
    pub veto: Option<&'a Veto<'a>>,
    /// Whether a name that is not yet bound may be.
    pub may_create: bool,
    /// Whether nothing is stored or journaled if any form is blocked.
    pub all_or_nothing: bool,
    /// The verified publication of the one form.
    pub signed: Option<&'a Signed>,
}

/// Gives the reason, if there is one, to store a form and leave its name alone.
pub(crate) type Veto<'a> = dyn Fn(&Admitted, Option<Hash>, &Meta) -> Option<String> + 'a;

impl<'a> Options<'a> {
    pub fn new(author: &'a str) -> Self {
        Self {
            author,
            skip_unchanged: false,
            may_redefine: true,
            context: "",
            veto: None,
            may_create: true,
            all_or_nothing: false,
            signed: None,
        }
    }
}

/// As JSON, this is upstream's array.
#[derive(Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Put {
    pub rows: Vec<Row>,
    /// The form that ended the run.
    #[serde(skip)]
    pub rejected: Option<Rejected>,
    /// Every name that the forms define, skipped ones included.
    #[serde(skip)]
    pub names: Vec<String>,
    /// The names whose written proofs changed.
    #[serde(skip)]
    pub steps: Vec<String>,
    #[serde(skip)]
    pub warning: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Row {
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hash: String,
    pub kind: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lemma: bool,
    pub status: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub guarantee: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub termination: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub confinement: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub prev: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ctors: Option<usize>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub error: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub props: Vec<TestRow>,
    pub journal_position: u64,
    pub journal_entry: String,
}

impl Row {
    /// Why the name did not move, if the object was stored and it did not.
    pub fn held_back(&self) -> Option<String> {
        match &*self.status {
            "blocked" => Some(format!("BLOCKED: {}", self.error)),
            "pending" => Some(AWAITS_PROOF.to_owned()),
            _ => None,
        }
    }
}

pub const AWAITS_PROOF: &str = "PENDING: the name moves once `oath prove-worker` has proven it";

pub fn put(job: &Job, request: &Request) -> Result<Put> {
    if let (Input::Paths(paths), None) = (&request.input, &request.lock) {
        // Where a project's files do not load together, each may still be put on its own.
        if job.workspace.project().is_none() || job.workspace.snapshot().is_ok() {
            return put_paths(job, paths, &request.options(job));
        }
    }
    let (codebase, forms) = request.read(job)?;
    put_forms(&codebase, &forms, &request.options(job))
}

/// Stores `forms` up to the first that is rejected. Afterwards `codebase` is out of date.
pub(super) fn put_forms(codebase: &Codebase, forms: &[Form], options: &Options) -> Result<Put> {
    let mut program = codebase.program.clone();
    let mut elaborator =
        if options.may_redefine { Elaborator::new() } else { Elaborator::defining_once() };
    let read = program.admit_with(&mut elaborator, forms);
    let (mut admitted, rejected) = refuse_mixture(codebase, &program, forms, read);
    if rejected.is_some() {
        // The form may be right, and only use a name that could not be loaded.
        codebase.require_whole()?;
    }
    let names = admitted.iter().map(|form| form.naming.name.clone()).collect();
    if options.skip_unchanged {
        drop_unchanged(&mut admitted, codebase);
    }
    Ok(Put { names, ..submit(codebase, &program, &admitted, rejected, options)? })
}

/// Tests, stores, names and journals definitions that `program` has admitted.
pub(crate) fn submit(
    codebase: &Codebase,
    program: &Program,
    admitted: &[Admitted],
    rejected: Option<Rejected>,
    options: &Options,
) -> Result<Put> {
    let steps = steps::Changes::new(codebase, program);
    if admitted.is_empty() && rejected.is_none() && steps.is_empty() {
        return Ok(Put::default());
    }
    if let Some(unreadable) = rejected.as_ref().filter(|form| form.name.is_empty()) {
        return Err(unreadable.errors.clone().into());
    }

    // The slow work comes before the lock, so that other writers do not wait for it.
    let analyser = &codebase.analyser;
    let analysed = analyser.analyse(codebase, program, admitted.iter().map(|form| form.hash));
    let arriving = admitted.iter().map(|it| (it.hash, &it.naming));
    let library = Unstored::new(codebase, program, arriving.clone());
    analyser.require_finished()?;
    counterexamples::inherit(codebase, &program.env, admitted)?;
    let named = admitted.iter().map(|form| (&*form.naming.name, form.hash));
    let mut gate = Admission::prepare(&codebase.store, &program.env, named)?;

    let mut transaction = codebase.store.begin()?;
    gate.lock(&transaction, options.signed.is_some())?;
    if let Some(signed) = options.signed {
        transaction = require_fresh(transaction, &gate.ledger, signed)?;
    }
    declarations::pin(&mut transaction, codebase, arriving.chain(library.arriving()))?;
    library.store(&mut transaction)?;
    let mut writer = Writer {
        codebase,
        program,
        options,
        gate,
        analysed,
        verdicts: transaction.verdicts()?,
        transaction,
    };
    let mut rows = admitted.iter().map(|form| writer.accept(form)).collect::<Result<Vec<_>>>()?;
    rows.extend(rejected.as_ref().map(|form| writer.reject(form)).transpose()?);
    if options.all_or_nothing && rows.iter().any(|row| row.status == "blocked") {
        return Ok(Put { rows, ..Put::default() });
    }
    // Wrong steps can keep a property open, so whoever may not move a name may not give it any.
    let is_allowed = |name: &str| match rows.iter().rfind(|row| row.name == name) {
        Some(row) => !matches!(&*row.status, "blocked" | "rejected"),
        None => options.may_create && rejected.is_none(),
    };
    let steps = steps.store(&mut writer.transaction, is_allowed);
    writer.transaction.commit()?;
    excerpt::refresh_index(&codebase.store);
    Ok(Put { rows, rejected, steps, names: Vec::new(), warning: analyser.warning() })
}

/// Drops the forms of each name that already stands as they would leave it.
fn drop_unchanged(admitted: &mut Vec<Admitted>, codebase: &Codebase) {
    let stored = &codebase.program;
    let mut unchanged = BTreeMap::new();
    for Admitted { hash, naming, place } in admitted.iter() {
        let name = &naming.name;
        let stands = stored.names.get(name) == Some((*hash, naming))
            && stored
                .places
                .get(name)
                .is_some_and(|old| old == place || *old == codebase.stored_place(place));
        // A superseded form still has to be stored, since later ones may call it.
        let (all_stored, last_stands) = unchanged.entry(name.clone()).or_insert((true, true));
        *all_stored &= stored.env.get(hash).is_some();
        *last_stands = stands;
    }
    admitted.retain(|form| unchanged[&form.naming.name] != (true, true));
}

/// `f: confined, net: ESCAPES`, for the parameters that hold functions.
pub(super) fn describe_confinement(params: &[String], confinement: &[String]) -> String {
    let described =
        params.iter().zip(confinement).filter(|(_, use_)| !use_.is_empty()).map(|(param, use_)| {
            format!(
                "{param}: {}",
                if use_ == Confinement::Confined.name() { "confined" } else { "ESCAPES" }
            )
        });
    described.collect::<Vec<_>>().join(", ")
}
