//! Writes the prover's events to the store on a thread of its own, so that no solver waits for a disk.
//!
//! Only what differs from the store as the run found it is written. So a warm run writes nothing,
//! and a run that leaves a property open does not undo another's proof of it.

use std::{
    collections::{BTreeMap, BTreeSet},
    iter,
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use oath_kernel::lang::{Hash, STACK_BYTES};
use oath_prover::{
    Event, Limit, Method, Outcome, PropertyId, Reason, Record, Termination, Verdict,
};
use oath_scheduler::Farm;
use oath_store::{
    Level, Meta, Problem, Transaction,
    journal::Entry,
    notes::{self, Book, verdict_key},
};

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    guarantees::{Proven, termination},
    witness,
};

/// How long a change waits for others to share its transaction.
const GATHER: Duration = Duration::from_millis(50);

enum Change {
    Record(Record),
    /// A function's own recursion ends. Whether the function does is settled after the run.
    Descends(Hash),
    /// The store says so already, but the journal may count it only now.
    Confirmed(Proven),
    Verdict(PropertyId, Finding),
}

enum Finding {
    Proven(Proven),
    Refuted { witness: String },
    Open,
}

impl Finding {
    fn note(&self) -> notes::Verdict {
        match self {
            Self::Proven(_) => notes::Verdict::Proven,
            Self::Refuted { witness } => notes::Verdict::Refuted { witness: witness.clone() },
            Self::Open => notes::Verdict::Open,
        }
    }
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
        let save_all = move || {
            Saver::new(codebase, author, farm).save_all(&receiver).inspect_err(|_| farm.cancel())
        };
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
        Event::Terminates(hash) => {
            termination::remember_descent(hash, farm);
            let is_known = termination::is_known(&codebase.metas.get(&hash)?.termination);
            (!is_known).then_some(Change::Descends(hash))
        }
        // A solver that does not work says nothing about the proofs on record.
        Event::Settled(Outcome { verdict: Verdict::Open(_), .. }) if farm.broken().is_some() => {
            None
        }
        Event::Settled(outcome) => {
            let proof = Proven::of(&outcome, farm);
            let new = new_finding(codebase, &outcome, proof);
            new.map(|new| Change::Verdict(outcome.property, new)).or(proof.map(Change::Confirmed))
        }
    }
}

/// Whether a run that reached `outcome` on these solvers would have nothing to write.
pub fn is_saved(codebase: &Codebase, outcome: &Outcome, farm: &Farm) -> bool {
    let proof = Proven::recall(outcome.property, farm);
    let is_backed = match &outcome.verdict {
        Verdict::Proven(it) => {
            proof.is_some()
                && (it.method == Method::Evaluation
                    || codebase.plans().is_ok_and(|plans| plans.0.contains_key(&it.key)))
        }
        _ => true,
    };
    is_backed && new_finding(codebase, outcome, proof).is_none()
}

/// What to record, unless the store already agrees with it.
fn new_finding(codebase: &Codebase, outcome: &Outcome, proof: Option<Proven>) -> Option<Finding> {
    let PropertyId { definition: hash, index } = outcome.property;
    let meta = codebase.metas.get(&hash)?;
    let noted = codebase.verdicts.latest(hash, index);
    let (claimed, listed) = (meta.proven_props.contains(&index), meta.lists_falsified(index));
    let (finding, meta_agrees) = match &outcome.verdict {
        // Metadata lists no proofs while any property is falsified.
        Verdict::Proven(_) => (
            Finding::Proven(proof?),
            claimed || meta.guarantee.level == Level::Falsified && !listed,
        ),
        Verdict::Refuted(inputs) => {
            let witness = witness::encode(codebase.program.props(hash).get(index)?, inputs);
            (Finding::Refuted { witness }, listed)
        }
        Verdict::Open(
            Reason::Aborted(_)
            | Reason::Budget(Limit::Interrupted | Limit::Watchdog | Limit::Memory),
        ) => return None,
        // Only running a counterexample can clear it.
        Verdict::Open(_) if matches!(noted, Some(notes::Verdict::Refuted { .. })) => return None,
        Verdict::Open(_) => (Finding::Open, !claimed),
    };
    let is_false_claim = |problem: &Problem| matches!(problem, Problem::FalseClaim { hash: other, .. } if *other == hash);
    let note_agrees = *noted.unwrap_or(&notes::Verdict::Open) == finding.note();
    (!note_agrees || !meta_agrees || codebase.problems.iter().any(is_false_claim))
        .then_some(finding)
}

struct Saver<'a> {
    codebase: &'a Codebase,
    author: &'a str,
    farm: &'a Farm,
    /// What this run has proven so far.
    proofs: BTreeMap<PropertyId, Proven>,
    descending: BTreeSet<Hash>,
}

impl<'a> Saver<'a> {
    fn new(codebase: &'a Codebase, author: &'a str, farm: &'a Farm) -> Self {
        Self { codebase, author, farm, proofs: BTreeMap::new(), descending: BTreeSet::new() }
    }

    fn save_all(mut self, changes: &Receiver<Change>) -> Result<()> {
        for first in changes {
            let until = Instant::now() + GATHER;
            let more = iter::from_fn(|| {
                changes.recv_timeout(until.saturating_duration_since(Instant::now())).ok()
            });
            self.save(iter::once(first).chain(more))?;
        }
        self.save_termination()
    }

    fn save(&mut self, batch: impl Iterator<Item = Change>) -> Result<()> {
        let (mut records, mut findings) = (Vec::new(), Vec::new());
        for change in batch {
            if let Change::Confirmed(proof) | Change::Verdict(_, Finding::Proven(proof)) = change {
                self.proofs.insert(proof.property(), proof);
            }
            match change {
                Change::Record(record) => records.push(record),
                Change::Descends(hash) => drop(self.descending.insert(hash)),
                Change::Confirmed(_) => {}
                Change::Verdict(property, finding) => findings.push((property, finding)),
            }
        }
        if records.is_empty() && findings.is_empty() {
            return Ok(());
        }

        let mut transaction = self.codebase.store.begin()?;
        records
            .iter()
            .for_each(|record| transaction.note(Book::Proofs, &record.key, &record.value));
        let mut guarantees = BTreeMap::new();
        for (property, finding) in findings {
            let meta = transaction.meta(property.definition)?;
            guarantees.entry(property.definition).or_insert_with(|| meta.guarantee.clone());
            self.apply(property, &finding, &mut transaction)?;
        }
        for (hash, before) in guarantees {
            let meta = transaction.meta(hash)?;
            if meta.guarantee != before {
                let entry = self.entry(hash, meta.clone());
                transaction.journal(entry)?;
            }
        }
        Ok(transaction.commit()?)
    }

    fn apply(
        &self,
        id: PropertyId,
        finding: &Finding,
        transaction: &mut Transaction,
    ) -> Result<()> {
        let PropertyId { definition, index } = id;
        transaction.note(Book::Verdicts, &verdict_key(definition, index), &finding.note());
        let props = self.codebase.program.props(definition).len();
        let meta = transaction.meta(definition)?;
        if !matches!(finding, Finding::Open) {
            meta.set_falsified(index, matches!(finding, Finding::Refuted { .. }), props);
        }
        meta.set_proven(index, matches!(finding, Finding::Proven(_)));
        meta.settle(props);
        Ok(())
    }

    /// The journal counts only proofs that were made here, and leaves out no counterexample.
    fn entry(&self, definition: Hash, mut meta: Meta) -> Entry {
        let props = self.codebase.program.props(definition).len();
        meta.proven_props.retain(|&index| {
            let id = PropertyId { definition, index };
            self.proofs.contains_key(&id) || Proven::recall(id, self.farm).is_some()
        });
        for index in (0..props).filter(|index| self.codebase.witness(definition, *index).is_some())
        {
            meta.set_falsified(index, true, props);
        }
        meta.settle(props);
        let is_falsified = meta.guarantee.level == Level::Falsified;
        Entry {
            author: self.author.to_owned(),
            kind: "prove".to_owned(),
            status: if is_falsified { "falsified" } else { "accepted" }.to_owned(),
            hash: definition.to_string(),
            guarantee: meta.guarantee.describe(props),
            name: meta.name,
            ..Entry::default()
        }
    }

    /// Labels the functions whose recursion was shown to end, if all that they call ends too.
    fn save_termination(&self) -> Result<()> {
        let Self { codebase, farm, descending, .. } = self;
        let hashes = Vec::from_iter(descending.iter().copied());
        let mut descends = |hash| {
            descending.contains(&hash) || termination::recall_descent(hash, farm) == Some(true)
        };
        let mut labels =
            termination::labels(&codebase.program.env, &hashes, &|| Some(farm), &mut descends);
        labels.retain(|_, label| *label != Termination::Unknown);
        if labels.is_empty() {
            return Ok(());
        }
        let mut transaction = codebase.store.begin()?;
        for (hash, label) in labels {
            transaction.meta(hash)?.termination = termination::name(label).to_owned();
        }
        Ok(transaction.commit()?)
    }
}
