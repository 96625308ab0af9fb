//! `oath prove-worker`: proves the submissions that `require_proven` holds back, and signs each verdict.
//!
//! The queue is the journal: a `pending` entry is a job until a later entry settles or replaces it.

mod stopper;

use std::{
    fmt,
    fs::{self, File, TryLockError},
    sync::Arc,
    time::{Duration, Instant},
};

use oath_kernel::lang::Hash;
use oath_registry::{Decision, SecretKey, sign_entry, statement_in};
use oath_scheduler::Farm;
use oath_store::{
    Store,
    journal::Entry,
    notes::{Book, Source},
};
use serde::Serialize;

use super::prove::{self, EffortArg, duration};
use crate::{
    codebase::Codebase,
    declarations::naming,
    earned::Examiner,
    error::{Error, Result},
    output::{Report, Status, emit, note, print},
    proving::{Row, RowVerdict, Selection},
    registry::{
        gate::{Gate, pending_note_key},
        keys::KeyArg,
        ledger,
    },
    solver::{CancelOnSignal, FarmArgs, SolverArgs},
};
use stopper::Stopper;

/// Prove the submissions that await proof, sign the verdicts and move their names
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath prove-worker --once
  oath prove-worker --store /srv/oath --key worker.key --nats nats://farm.example.org")]
pub struct Args {
    /// Go through the queue once, and exit
    #[arg(long)]
    pub once: bool,
    /// How long to wait between looks at the queue
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = duration, conflicts_with = "once")]
    pub interval: Duration,
    /// How long to search before a property is left open
    #[arg(long, value_enum, default_value = "normal")]
    pub effort: EffortArg,
    /// Block a submission that is not proven in this long
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration)]
    pub time_limit: Duration,
    #[command(flatten)]
    pub key: KeyArg,
    #[command(flatten)]
    pub farm: FarmArgs,
}

/// What became of one job.
#[derive(Debug, Serialize)]
struct Settled {
    name: String,
    hash: String,
    /// `accepted`, `blocked`, `superseded`, or still `pending`.
    status: &'static str,
    detail: String,
}

#[derive(Debug, Serialize)]
struct Round {
    format: &'static str,
    submissions: Vec<Settled>,
}

pub fn run(store: &Store, args: &Args, json: bool) -> Result<Status> {
    if !store.root().exists() {
        return Err(Error::NoStore(store.root().to_owned()));
    }
    let worker = Worker { store, args, key: args.key.or_default()?, stopper: Arc::default() };
    // A missing solver should show now, and not when the first submission comes.
    args.farm.config()?;
    let stopper = worker.stopper.clone();
    let _signals = CancelOnSignal::with(move || stopper.stop())?;
    loop {
        let round = worker.round()?;
        if args.once {
            return emit(&round, json);
        }
        match (&round.submissions[..], json) {
            ([], _) => {}
            (_, true) => print(format_args!("{}\n", serde_json::json!(round)))?,
            (_, false) => print(round)?,
        }
        if worker.stopper.wait(args.interval) {
            return Ok(Status::Fine);
        }
    }
}

struct Worker<'a> {
    store: &'a Store,
    args: &'a Args,
    key: SecretKey,
    stopper: Arc<Stopper>,
}

impl Worker<'_> {
    fn round(&self) -> Result<Round> {
        let mut submissions = Vec::new();
        for pending in ledger(&self.store.journal()?)?.pending() {
            if self.stopper.wait(Duration::ZERO) {
                break;
            }
            // One job's trouble must not hold up those behind it.
            let outcome =
                self.claim(pending).unwrap_or_else(|error| Some(("pending", error.to_string())));
            let (name, hash) = (pending.name.clone(), pending.hash.clone());
            submissions.extend(outcome.map(|(status, detail)| Settled {
                name,
                hash,
                status,
                detail,
            }));
        }
        Ok(Round { format: "oath-prove-worker/1", submissions })
    }

    /// Does the job, unless another worker has it or has done it. The system frees a dead one's lock.
    fn claim(&self, pending: &Entry) -> Result<Option<(&'static str, String)>> {
        let folder = self.store.root().join("proofq");
        let path = folder.join(format!("{}.lock", pending.seq));
        let unwritable = |source| Error::Write { path: path.clone(), source };
        let lease =
            fs::create_dir_all(&folder).and_then(|()| File::create(&path)).map_err(unwritable)?;
        match lease.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            locked => locked.map_err(|error| unwritable(error.into()))?,
        }
        let is_open = ledger(&self.store.journal()?)?.history(&pending.name).pending.as_ref()
            == Some(pending);
        let outcome = is_open.then(|| self.work(pending)).transpose();
        let _ = fs::remove_file(&path);
        outcome
    }

    fn work(&self, pending: &Entry) -> Result<(&'static str, String)> {
        let name = &*pending.name;
        let hash: Hash = pending.hash.parse().expect("the ledger queues only hashes");
        let mut codebase = self.open_with(name, hash)?;
        let mut farm = Arc::new(self.args.farm.start()?);
        let mut shortfall = self.prove(&codebase, name, &farm)?;
        // Other machines may do the searching, but the key signs only what was replayed here.
        if self.args.farm.nats.is_some() {
            let local = &self.args.farm.local;
            let local = SolverArgs { jobs: local.jobs.filter(|jobs| *jobs > 0), ..local.clone() };
            let was_helped = farm.stats().remote > 0;
            farm = Arc::new(local.start()?);
            if shortfall.is_none() && was_helped {
                shortfall = self.prove(&self.open_with(name, hash)?, name, &farm)?;
            }
        }
        codebase = self.open_with(name, hash)?;
        codebase.examiner = Examiner::with_farm(farm);
        let standing = codebase.standing(hash);

        let mut gate =
            Gate::prepare(self.store, &codebase.program.env, [(name, hash)].into_iter())?;
        let mut transaction = self.store.begin()?;
        gate.lock(&transaction, true)?;
        let history = gate.ledger.history(name);
        if history.pending.as_ref() != Some(pending) {
            return Ok(("superseded", "a later submission took its place".to_owned()));
        }
        // The policy or the namespace may have changed while it waited.
        let (signed, meta) = (statement_in(pending)?, transaction.meta(hash)?);
        signed.iter().try_for_each(|signed| signed.verify())?;
        let decision = gate.decide(
            name,
            hash,
            &standing,
            meta,
            signed.as_ref().map(|signed| signed.statement.signer()),
        );
        let error =
            shortfall.or(if let Decision::Block(why) = decision { Some(why) } else { None });
        let status = if error.is_none() { "accepted" } else { "blocked" };
        let mut entry = Entry {
            author: pending.author.clone(),
            name: name.to_owned(),
            kind: "put".to_owned(),
            status: status.to_owned(),
            hash: pending.hash.clone(),
            error: error.clone().unwrap_or_default(),
            guarantee: standing.describe(codebase.lookup(name)?.1),
            termination: standing.termination().to_owned(),
            context: pending.context.clone(),
            name_transition: "none".to_owned(),
            ..Entry::default()
        };
        if error.is_none() {
            entry.prev =
                transaction.binding(name)?.map(|hash| hash.to_string()).unwrap_or_default();
            entry.name_transition =
                if history.binding == Some(hash) { "unchanged" } else { "applied" }.to_owned();
            let source =
                transaction.notes::<Source>(Book::Sources)?.records.remove(&pending_note_key(name));
            source.iter().for_each(|source| transaction.note(Book::Sources, name, source));
        }
        signed.iter().for_each(|signed| signed.record_in(&mut entry));
        sign_entry(&mut entry, &self.key);
        let detail = error.unwrap_or_else(|| entry.guarantee.clone());
        transaction.journal(entry)?;
        transaction.commit()?;
        Ok((status, detail))
    }

    /// The store as it would be if `name` had moved.
    fn open_with(&self, name: &str, hash: Hash) -> Result<Codebase> {
        let mut codebase = Codebase::open(self.store)?;
        codebase.load(hash)?;
        codebase.program.names.bind(hash, naming(name, &codebase.metas[&hash]));
        Ok(codebase)
    }

    /// Why `name` is not proven, if it is not. A run that says nothing about it is an error.
    fn prove(&self, codebase: &Codebase, name: &str, farm: &Arc<Farm>) -> Result<Option<String>> {
        let mut selection = Selection::default();
        selection.add_name(&codebase.program, name)?;
        self.stopper.watch(farm);
        let options = prove::Options {
            effort: self.args.effort.into(),
            deadline: Instant::now().checked_add(self.args.time_limit),
            author: &self.key.public().to_string(),
        };
        let proved = prove::prove(codebase, &selection, &options, farm, &mut |_, _| {})?;
        farm.warning().iter().for_each(|warning| note(format_args!("warning: {warning}")));
        if proved.interrupted || proved.properties.len() != selection.rows() {
            return Err(Error::Interrupted);
        }
        let mut unproven = Vec::new();
        for Row { property, verdict, .. } in &proved.properties {
            match verdict {
                RowVerdict::Proven { .. } => {}
                RowVerdict::Refuted { .. } => unproven.push(format!("{property} is REFUTED")),
                RowVerdict::NoVerdict { reason: "aborted", detail, .. } => {
                    return Err(Error::Refused(format!("the solver failed: {detail}")));
                }
                RowVerdict::NoVerdict { reason, .. } => {
                    unproven.push(format!("{property} has NO VERDICT ({reason})"))
                }
            }
        }
        unproven
            .extend((selection.rows() == 0).then(|| "it has no properties to prove".to_owned()));
        Ok((!unproven.is_empty())
            .then(|| format!("policy require_proven: {}", unproven.join(", "))))
    }
}

impl Report for Round {
    fn status(&self) -> Status {
        let status = |job: &Settled| match job.status {
            "pending" => Status::Failed,
            "blocked" => Status::Found,
            _ => Status::Fine,
        };
        self.submissions.iter().map(status).max().unwrap_or(Status::Fine)
    }
}

impl fmt::Display for Round {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Settled { name, hash, status, detail } in &self.submissions {
            let (mark, result) = match *status {
                "accepted" => ('✓', "bound"),
                "blocked" => ('✗', "BLOCKED"),
                "pending" => ('…', "still PENDING"),
                other => ('-', other),
            };
            writeln!(f, "{mark} {name}  {hash:.12}  {result}: {detail}")?;
        }
        if self.submissions.is_empty() {
            writeln!(f, "no submission awaits a worker")
        } else {
            Ok(())
        }
    }
}
