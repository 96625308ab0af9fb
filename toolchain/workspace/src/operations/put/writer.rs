//! Writes each form of a submission to the store and its journal, under the store's lock.

use std::collections::BTreeMap;

use oath_kernel::lang::{Def, Hash};
use oath_registry::Decision;
use oath_store::{
    Transaction,
    journal::Entry,
    notes::{Book, Verdict, Verdicts, verdict_key},
};

use super::{Options, Row, describe_confinement};
use crate::{
    codebase::Codebase,
    declarations::spelling,
    error::Result,
    guarantees::Analysis,
    paths::portable,
    program::{Admitted, Program, Rejected},
    project::NO_AUTHOR,
    registry::admission::{Admission, pending_note_key},
    snapshot::source_note,
    testing::TestRow,
};

pub(super) struct Writer<'a> {
    pub codebase: &'a Codebase,
    pub program: &'a Program,
    pub options: &'a Options<'a>,
    pub gate: Admission<'a>,
    pub analysed: BTreeMap<Hash, Analysis>,
    /// Read under the lock, since a proof run may have added to them during the tests.
    pub verdicts: Verdicts,
    pub transaction: Transaction<'a>,
}

impl Writer<'_> {
    pub fn accept(&mut self, form: &Admitted) -> Result<Row> {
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
                (self.options.author.to_owned(), spec_author, body_author);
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
            if same && !old.is_empty() { old } else { self.options.author }.to_owned()
        };
        (pick(same_spec, spec), pick(same_body, body))
    }

    pub fn reject(&mut self, form: &Rejected) -> Result<Row> {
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
            author: self.options.author.to_owned(),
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

/// Why `form` cannot have its name: the project's sources give that another meaning.
fn shadowed(codebase: &Codebase, Admitted { hash, naming, .. }: &Admitted) -> Option<String> {
    let file = codebase.source_of(&naming.name)?;
    (codebase.program.names.get(&naming.name) != Some((*hash, naming)))
        .then(|| format!("the project defines it in {}; edit that file", portable(file)))
}
