//! Checks, tests, stores and names definitions.

mod files;

use std::{collections::BTreeMap, path::PathBuf};

use oath_kernel::lang::{Def, Hash};
use oath_registry::{Decision, Signed};
use oath_store::{
    Meta, Transaction,
    journal::Entry,
    notes::{Book, Verdict, Verdicts, verdict_key},
};
use oath_syntax::{Elaborator, Form};
use oath_testing::Confinement;
use serde::Serialize;

use super::resolve;
use crate::{
    codebase::Codebase,
    counterexamples,
    declarations::{self, spelling},
    error::Result,
    excerpt,
    guarantees::Analysis,
    job::Job,
    library::Unstored,
    outdated::refuse_mixture,
    paths::portable,
    program::{Admitted, Program, Rejected},
    project::NO_AUTHOR,
    registry::{
        admission::{Admission, pending_note_key},
        publication::require_fresh,
    },
    snapshot::source_note,
    sources::Input,
    steps,
    testing::TestRow,
};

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
        author: options.author,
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

/// Why `form` cannot have its name: the project's sources give that another meaning.
fn shadowed(codebase: &Codebase, Admitted { hash, naming, .. }: &Admitted) -> Option<String> {
    let file = codebase.source_of(&naming.name)?;
    (codebase.program.names.get(&naming.name) != Some((*hash, naming)))
        .then(|| format!("the project defines it in {}; edit that file", portable(file)))
}

struct Writer<'a> {
    codebase: &'a Codebase,
    program: &'a Program,
    author: &'a str,
    options: &'a Options<'a>,
    gate: Admission<'a>,
    analysed: BTreeMap<Hash, Analysis>,
    /// Read under the lock, since a proof run may have added to them during the tests.
    verdicts: Verdicts,
    transaction: Transaction<'a>,
}

impl Writer<'_> {
    fn accept(&mut self, form: &Admitted) -> Result<Row> {
        let (program, hash, name) = (self.program, form.hash, &form.naming.name);
        let def = program.env.get(&hash).expect("the form was admitted");
        let previous = self.transaction.binding(name)?;
        // Under authorship separation a first author is always blocked, and a second builds on that.
        let earlier = previous.or(self.gate.ledger.history(name).submitted);
        let (spec_author, body_author) = self.authors(def, earlier);
        self.transaction.add_object(def.encode())?;

        let meta = self.transaction.meta_or_fresh(hash)?;
        let (is_new, before) = (meta.name.is_empty(), meta.clone());
        if is_new || meta.author == NO_AUTHOR {
            (meta.author, meta.spec_author, meta.body_author) =
                (self.author.to_owned(), spec_author, body_author);
        }
        meta.rename(name, spelling(&form.naming));
        let analysed = self.analysed.get_mut(&hash).expect("every form was analysed");
        let standing = analysed.record(program, &self.verdicts, meta);
        let results = &analysed.tests;

        let is_func = matches!(def, Def::Func(_));
        let mut row = Row {
            name: name.clone(),
            hash: hash.to_string(),
            kind: program.kind(hash).to_owned(),
            lemma: form.naming.lemma,
            status: if standing.is_falsified() { "falsified" } else { "accepted" }.to_owned(),
            guarantee: if is_func { standing.describe(&form.naming) } else { String::new() },
            termination: standing.termination().to_owned(),
            confinement: describe_confinement(&form.naming.param_names, standing.confinement()),
            prev: previous.map(|hash| hash.to_string()).unwrap_or_default(),
            ctors: program.env.data(&hash).map(|data| data.ctors.len()),
            props: TestRow::all(program, hash, &form.naming, results),
            ..Row::default()
        };
        let signer = self.options.signed.map(|signed| signed.statement.signer());
        let veto = self.options.veto.and_then(|veto| veto(form, previous, meta));
        let decision = match veto.or_else(|| shadowed(self.codebase, form)) {
            Some(reason) => Decision::Block(reason),
            None if previous.is_none() && !self.options.may_create => {
                Decision::Block("here only a signed publication creates a name".to_owned())
            }
            None => self.gate.decide(name, hash, &standing, meta, signer),
        };
        let source = source_note(form, self.codebase.stored_place(&form.place));
        match decision {
            Decision::Block(reason) => {
                // Whoever may not move a name may not rename the parts of its object either.
                if !is_new {
                    *meta = before;
                }
                (row.status, row.error) = ("blocked".to_owned(), reason);
            }
            Decision::AwaitProof if previous != Some(hash) => {
                self.transaction.note(Book::Sources, &pending_note_key(name), &source);
                row.status = "pending".to_owned();
            }
            _ => self.transaction.note(Book::Sources, name, &source),
        }
        // With these on record, a claim that is later edited into the metadata shows as false.
        let is_unnoted = |index: &usize| is_new && self.verdicts.latest(hash, *index).is_none();
        for index in (0..results.len()).filter(is_unnoted) {
            self.transaction.note(Book::Verdicts, &verdict_key(hash, index), &Verdict::Open);
        }
        self.journal(row)
    }

    /// The authors of the properties and of the body: whoever wrote them under this name before,
    /// if they are unchanged, or else the submitter.
    fn authors(&mut self, def: &Def, previous: Option<Hash>) -> (String, String) {
        let old_def = previous.and_then(|hash| {
            self.program.env.get(&hash).cloned().or_else(|| self.codebase.store.object(hash).ok())
        });
        let (same_spec, same_body) = match (def, &old_def) {
            (Def::Func(new), Some(Def::Func(old))) => {
                (new.props == old.props, new.body == old.body)
            }
            (Def::Data(new), Some(Def::Data(old))) => (true, new.ctors == old.ctors),
            _ => (false, false),
        };
        let old = previous.and_then(|hash| self.transaction.meta(hash).ok());
        let (spec, body) = old.map_or(("", ""), |meta| (&*meta.spec_author, &*meta.body_author));
        let pick = |same: bool, old: &str| {
            if same && !old.is_empty() { old } else { self.author }.to_owned()
        };
        (pick(same_spec, spec), pick(same_body, body))
    }

    fn reject(&mut self, form: &Rejected) -> Result<Row> {
        let mut diagnostic = form.errors.first().clone();
        diagnostic.file = portable(&diagnostic.file);
        let error = diagnostic.to_string().lines().next().unwrap_or_default().to_owned();
        self.journal(Row {
            name: form.name.clone(),
            status: "rejected".to_owned(),
            error,
            ..Row::default()
        })
    }

    fn journal(&mut self, row: Row) -> Result<Row> {
        let mut entry = Entry {
            author: self.author.to_owned(),
            name: row.name.clone(),
            kind: row.kind.clone(),
            status: row.status.clone(),
            hash: row.hash.clone(),
            error: row.error.clone(),
            guarantee: row.guarantee.clone(),
            termination: row.termination.clone(),
            context: self.options.context.to_owned(),
            ..Entry::default()
        };
        self.options.signed.iter().for_each(|signed| signed.record_in(&mut entry));
        let receipt = self.transaction.journal(entry)?;
        Ok(Row {
            journal_position: receipt.position,
            journal_entry: receipt.digest.to_string(),
            ..row
        })
    }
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
