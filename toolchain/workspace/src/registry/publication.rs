//! Takes in a signed publication: one object, under the name that its author signed.

use oath_bundle::{Label, is_name};
use oath_kernel::lang::{Def, Hash};
use oath_registry::{Ledger, PublicKey, Publication, Signed, Statement};
use oath_store::{Transaction, journal::Entry};
use oath_syntax::{Naming, library};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::queries::from_base64;
use crate::{
    codebase::Codebase,
    counterexamples::{self, Counterexample},
    error::{Error, Result},
    job::Job,
    operations::put,
    program::{Admitted, Place},
    snapshot::Snapshot,
};

/// A statement stays in the journal for ever, even when it is refused.
const MAX_ENVELOPE: usize = 4096;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// The object's O1 bytes, in base64. The registry must have all that it depends on.
    pub def_b64: String,
    /// An oath-publish statement, in base64.
    pub envelope: String,
    /// The author's signature over the statement, in hex.
    pub signature: String,
    /// What the object's parts are called.
    #[serde(default)]
    pub naming: Parts,
    /// Counterexamples to the object or to what it uses. The registry runs them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counterexamples: Vec<Counterexample>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Parts {
    pub tyvar_names: Vec<String>,
    pub ctor_names: Vec<String>,
    pub prop_names: Vec<String>,
    pub param_names: Vec<String>,
    /// Which declaration each hash in it was written as, as in a store's metadata.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lemma: bool,
}

/// What became of one publication.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    pub name: String,
    pub hash: String,
    /// As in the journal; or `unchanged`, if there was nothing to send.
    pub status: String,
    pub guarantee: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub error: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub journal_position: Option<u64>,
    /// What the name was bound to, which the client fills in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prev: Option<String>,
}

/// The statement, if the key that it names has signed it.
pub(super) fn verified(envelope: &str, signature: &str) -> Result<Signed> {
    if envelope.len() > MAX_ENVELOPE {
        return Err(Error::Refused(format!(
            "a statement is at most {MAX_ENVELOPE} bytes in base64"
        )));
    }
    let signed = Signed::decode(envelope, signature)?;
    signed.verify()?;
    Ok(signed)
}

/// The statement, if `caller` signed it. Nobody may relay another's.
pub fn authenticate(envelope: &str, signature: &str, caller: Option<PublicKey>) -> Result<Signed> {
    let signed = verified(envelope, signature)?;
    if caller != Some(signed.statement.signer()) {
        return Err(Error::Refused(
            "the request must be signed by the key that signed the statement".into(),
        ));
    }
    Ok(signed)
}

pub fn receive(job: &Job, request: Request, caller: Option<PublicKey>) -> Result<Receipt> {
    let store = job.store();

    let refused = |why: String| Error::Refused(format!("the publication is refused: {why}"));
    let signed = authenticate(&request.envelope, &request.signature, caller)?;
    let Statement::Publish(publication @ Publication { name, artifact, .. }) = &signed.statement
    else {
        return Err(refused("the statement is not a publication".into()));
    };
    if !is_name(name) {
        return Err(refused(format!("{name:?} cannot be a name")));
    }
    if publication.license.iter().any(|text| text.contains(['\u{2028}', '\u{2029}'])) {
        return Err(refused("its licence holds a line break".into()));
    }
    let bytes = from_base64(&request.def_b64)?;
    if Hash::of(&bytes) != *artifact {
        return Err(refused("the object is not the one that was signed".into()));
    }
    let def = Def::decode(&bytes)
        .map_err(|why| refused(format!("the object is not a definition: {why}")))?;
    let Parts { tyvar_names, ctor_names, prop_names, param_names, references, lemma } =
        request.naming;
    let references = serde_json::from_value(references.into())
        .map_err(|why| refused(format!("its references cannot be read: {why}")))?;
    let label = Label {
        name: name.clone(),
        tyvar_names,
        ctor_names,
        prop_names,
        param_names,
        references,
        lemma,
        ..Label::default()
    };
    let naming = label.naming(*artifact, &def).map_err(|why| refused(why.to_string()))?;

    let mut stored = Snapshot::read(store)?;
    for dependency in def.dependencies() {
        if is_built_in(&naming, &dependency) {
            library::library().mount(&mut stored.program.env, &mut stored.program.names);
            continue;
        }
        if store.optional_meta(dependency)?.is_none() {
            return Err(refused(format!(
                "{name} uses {}, which has to be published first",
                dependency.short()
            )));
        }
        stored.load(dependency)?;
    }
    let mut program = stored.program.clone();
    program.env.add(def).map_err(|why| refused(format!("the object is ill-typed: {why}")))?;
    program.names.remember(*artifact, naming.clone());

    counterexamples::adopt(store, &program.env, &request.counterexamples)?;

    let author = publication.author.to_string();
    let options = put::Options { signed: Some(&signed), ..put::Options::new(&author) };
    let place = Place { file: String::new(), line: 0, prop_lines: Vec::new() };
    let put = put::submit(
        &Codebase::new(job, stored),
        &program,
        &[Admitted { hash: *artifact, naming, place }],
        None,
        &options,
    )?;
    let put::Row { name, hash, status, guarantee, error, journal_position, .. } =
        put.rows.into_iter().next().expect("one form was submitted");
    Ok(Receipt {
        name,
        hash,
        status,
        guarantee,
        error,
        journal_position: Some(journal_position),
        prev: None,
    })
}

/// Whether `naming` takes `hash` from the standard library, which every registry has.
pub(crate) fn is_built_in(naming: &Naming, hash: &Hash) -> bool {
    naming.references.to(hash).iter().any(|it| library::has(&it.name, *hash))
}

/// Gives the transaction back if the publication is neither a replay nor stale.
pub(crate) fn require_fresh<'a>(
    mut transaction: Transaction<'a>,
    ledger: &Ledger,
    signed: &Signed,
) -> Result<Transaction<'a>> {
    let Statement::Publish(publication @ Publication { name, .. }) = &signed.statement else {
        return Ok(transaction);
    };
    if transaction.binding(name)? != ledger.history(name).binding {
        return Err(Error::Refused(format!(
            "{name} was bound without a journal entry, so it has no revision to publish against"
        )));
    }
    match ledger.require_unspent(signed).and_then(|()| ledger.require_current(publication)) {
        Ok(()) => Ok(transaction),
        Err(why) => {
            let author = publication.author.to_string();
            let entry = Entry { name: name.clone(), author, ..Entry::default() };
            reject(transaction, ledger, signed, entry, why.to_string())?;
            Err(Error::Forbidden(format!("the publication is refused: {why}")))
        }
    }
}

/// Journals a refusal, once, so that sending a statement again cannot make the journal grow.
pub(super) fn reject(
    mut transaction: Transaction,
    ledger: &Ledger,
    signed: &Signed,
    about: Entry,
    error: String,
) -> Result<()> {
    if !ledger.has_seen(signed) {
        let mut entry = Entry { status: "rejected".to_owned(), error, ..about };
        signed.record_in(&mut entry);
        transaction.journal(entry)?;
    }
    Ok(transaction.commit()?)
}
