//! Writes the prover's events to the store on a thread of its own, so that no solver waits for a disk.
//!
//! Only what differs from the store as the run found it is written. So a warm run writes nothing,
//! and a run that leaves a property open does not undo another's proof of it.

use std::{
    collections::BTreeMap,
    iter,
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use oath_kernel::lang::{Hash, STACK_BYTES};
use oath_prover::{Event, Limit, Outcome, PropertyId, Reason, Record, Verdict};
use oath_scheduler::Farm;
use oath_store::{
    Level, Problem, Transaction,
    journal::Entry,
    notes::{self, Book, verdict_key},
};

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    termination, witness,
};

/// How long a change waits for others to share its transaction.
const GATHER: Duration = Duration::from_millis(50);

enum Change {
    Record(Record),
    Terminates(Hash),
    Verdict(PropertyId, notes::Verdict),
}

/// Gives `work` a function that saves an event, and returns once all are saved. If saving fails,
/// the farm is cancelled, since further verdicts would be lost.
pub fn in_background<T>(
    codebase: &Codebase,
    author: &str,
    farm: &Farm,
    work: impl FnOnce(&dyn Fn(Event)) -> T,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        let save_all = move || save_all(codebase, author, &receiver).inspect_err(|_| farm.cancel());
        let saver = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, save_all)
            .map_err(Error::System)?;
        let result = work(&move |event| {
            // The receiver is gone only after an error, which joining reports.
            change(codebase, farm, event).into_iter().for_each(|change| drop(sender.send(change)));
        });
        saver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(|()| result)
    })
}

fn change(codebase: &Codebase, farm: &Farm, event: Event) -> Option<Change> {
    match event {
        Event::Working(_) => None,
        Event::Record(record) => Some(Change::Record(record)),
        // Commands that trust no worker read the store. Plans are rechecked, and witnesses are run.
        Event::Terminates(_)
        | Event::Settled(Outcome { verdict: Verdict::Proven(_) | Verdict::Open(_), .. })
            if farm.stats().remote > 0 =>
        {
            None
        }
        Event::Terminates(hash) => {
            let label = &*codebase.metas.get(&hash)?.termination;
            matches!(label, "" | termination::UNKNOWN).then_some(Change::Terminates(hash))
        }
        // A solver that does not work says nothing about the proofs on record.
        Event::Settled(Outcome { verdict: Verdict::Open(_), .. }) if farm.broken().is_some() => {
            None
        }
        Event::Settled(outcome) => {
            Some(Change::Verdict(outcome.property, new_verdict(codebase, &outcome)?))
        }
    }
}

/// The verdict to record, unless the store already agrees with it.
fn new_verdict(codebase: &Codebase, outcome: &Outcome) -> Option<notes::Verdict> {
    let PropertyId { definition: hash, index } = outcome.property;
    let meta = codebase.metas.get(&hash)?;
    let noted = codebase.verdicts.get(&verdict_key(hash, index));
    let (claimed, listed) = (
        meta.proven_props.contains(&index),
        meta.guarantee.falsified.contains(&meta.prop_name(index)),
    );
    let (verdict, meta_agrees) = match &outcome.verdict {
        // Metadata lists no proofs while any property is falsified.
        Verdict::Proven(_) => {
            (notes::Verdict::Proven, claimed || meta.guarantee.level == Level::Falsified && !listed)
        }
        Verdict::Refuted(inputs) => {
            let witness = witness::encode(codebase.program.props(hash).get(index)?, inputs);
            (notes::Verdict::Refuted { witness }, listed)
        }
        Verdict::Open(
            Reason::Aborted(_)
            | Reason::Budget(Limit::Interrupted | Limit::Watchdog | Limit::Memory),
        ) => return None,
        // Only running a counterexample can clear it.
        Verdict::Open(_) if matches!(noted, Some(notes::Verdict::Refuted { .. })) => return None,
        Verdict::Open(_) => (notes::Verdict::Open, !claimed),
    };
    let is_false_claim = |problem: &Problem| matches!(problem, Problem::FalseClaim { hash: other, .. } if *other == hash);
    let note_agrees = *noted.unwrap_or(&notes::Verdict::Open) == verdict;
    (!note_agrees || !meta_agrees || codebase.problems.iter().any(is_false_claim))
        .then_some(verdict)
}

fn save_all(codebase: &Codebase, author: &str, changes: &Receiver<Change>) -> Result<()> {
    for first in changes {
        let until = Instant::now() + GATHER;
        let more = iter::from_fn(|| {
            changes.recv_timeout(until.saturating_duration_since(Instant::now())).ok()
        });
        let batch: Vec<_> = iter::once(first).chain(more).collect();

        let mut transaction = codebase.store.begin()?;
        let mut guarantees = BTreeMap::new();
        for change in batch {
            if let Change::Verdict(PropertyId { definition, .. }, _) = change {
                let meta = transaction.meta(definition)?;
                guarantees.entry(definition).or_insert_with(|| meta.guarantee.clone());
            }
            apply(codebase, change, &mut transaction)?;
        }
        for (hash, before) in guarantees {
            let meta = transaction.meta(hash)?;
            if meta.guarantee != before {
                let entry = Entry {
                    author: author.to_owned(),
                    name: meta.name.clone(),
                    kind: "prove".to_owned(),
                    status: if meta.guarantee.level == Level::Falsified {
                        "falsified"
                    } else {
                        "accepted"
                    }
                    .to_owned(),
                    hash: hash.to_string(),
                    guarantee: meta.guarantee.describe(codebase.program.props(hash).len()),
                    termination: meta.termination.clone(),
                    ..Entry::default()
                };
                transaction.journal(entry)?;
            }
        }
        transaction.commit()?;
    }
    Ok(())
}

fn apply(codebase: &Codebase, change: Change, transaction: &mut Transaction) -> Result<()> {
    match change {
        Change::Record(record) => transaction.note(Book::Proofs, &record.key, &record.value),
        Change::Terminates(hash) => {
            transaction.meta(hash)?.termination = termination::MEASURE.to_owned()
        }
        Change::Verdict(PropertyId { definition, index }, verdict) => {
            transaction.note(Book::Verdicts, &verdict_key(definition, index), &verdict);
            let props = codebase.program.props(definition).len();
            let meta = transaction.meta(definition)?;
            let is_falsified = |other: &usize| match verdict {
                notes::Verdict::Proven if *other == index => false,
                notes::Verdict::Refuted { .. } if *other == index => true,
                _ => meta.guarantee.falsified.contains(&meta.prop_name(*other)),
            };
            meta.guarantee.falsified =
                (0..props).filter(is_falsified).map(|other| meta.prop_name(other)).collect();
            meta.set_proven(index, verdict == notes::Verdict::Proven);
            meta.settle(props);
        }
    }
    Ok(())
}
