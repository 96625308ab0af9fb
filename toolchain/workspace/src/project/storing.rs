//! Stores the sources' definitions without naming them, so that verdicts and scores have a place.

use std::collections::BTreeSet;

use oath_kernel::lang::Hash;
use oath_store::notes::{Book, Verdict, verdict_key};

use crate::{
    codebase::Codebase,
    counterexamples,
    declarations::{self, spelling},
    error::Result,
    library::Unstored,
    snapshot::Snapshot,
};

/// The author of what is stored here. Whoever puts it later is its real one.
pub const NO_AUTHOR: &str = "the project's sources";

/// Tests and stores what the store lacks, and says whether there was any. The definitions in
/// `about_to_be_put` get no metadata, so that they are not tested twice.
pub fn store_definitions(codebase: &Codebase, about_to_be_put: &BTreeSet<Hash>) -> Result<bool> {
    let Some(overlay) = codebase.overlay.as_ref().filter(|it| !it.unstored.is_empty()) else {
        return Ok(false);
    };
    let (store, program) = (&codebase.store, &codebase.program);
    let hashes = overlay.unstored.difference(about_to_be_put).copied();
    let mut analysed = codebase.analyser.analyse(codebase, program, hashes);
    codebase.analyser.require_finished()?;
    let refuted = |hash: &Hash| counterexamples::confirmed(&program.env, &codebase.verdicts, *hash);
    let refuted = Vec::from_iter(overlay.unstored.iter().flat_map(refuted));
    counterexamples::adopt(store, &program.env, &refuted)?;

    let new = overlay.definitions.iter().filter(|form| overlay.unstored.contains(&form.hash));
    let arriving = new.clone().map(|it| (it.hash, &it.naming));
    let library = Unstored::new(codebase, program, arriving.clone());
    let (stored, mut transaction) = (Snapshot::read(store)?, store.begin()?);
    declarations::pin(&mut transaction, &stored, arriving.chain(library.arriving()))?;
    library.store(&mut transaction)?;
    let verdicts = transaction.verdicts()?;
    for form in new {
        let hash =
            transaction.add_object(program.env.get(&form.hash).expect("admitted").encode())?;
        let Some(analysis) = analysed.get_mut(&hash) else { continue };
        let meta = transaction.meta_or_fresh(hash)?;
        let is_new = meta.name.is_empty();
        if is_new {
            meta.author = NO_AUTHOR.to_owned();
        }
        meta.rename(&form.naming.name, spelling(&form.naming));
        analysis.record(program, &verdicts, meta);
        // With these on record, a claim that is later edited into the metadata shows as false.
        let is_unnoted = |index: &usize| is_new && verdicts.latest(hash, *index).is_none();
        for index in (0..program.props(hash).len()).filter(is_unnoted) {
            transaction.note(Book::Verdicts, &verdict_key(hash, index), &Verdict::Open);
        }
    }
    transaction.commit()?;
    Ok(true)
}
