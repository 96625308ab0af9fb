//! Has an outside author work on some properties, round by round, and judges each reply.
//!
//! A reply is spliced into copies of the texts, which are then read and checked as a project is.
//! The [`Judge`] decides what becomes of it, and only the [`Writer`] writes.

mod command;
mod document;
mod guards;
mod home;
mod judge;
mod losses;
mod promises;
mod report;
mod scope;
mod splice;
mod task;
mod totality;
mod version;
mod writer;

use std::{
    rc::Rc,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use oath_check::Id;
use oath_kernel::lang::Hash;
use oath_prover::Effort;

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    job::{Job, Progress},
    target::Target,
};
use home::Home;
use judge::{Gain, Judge, Judgement};
use scope::Scope;
use task::Briefing;
use version::Version;
use writer::{ReplyId, Writer};

pub use report::*;

#[derive(Clone, Debug)]
pub struct Request {
    /// `NAME` or `NAME.PROPERTY`.
    pub target: String,
    /// A shell command that reads a task and prints a reply.
    pub command: String,
    pub rounds: usize,
    /// For the whole loop.
    pub time_limit: Option<Duration>,
    /// For one run of the command.
    pub reply_time: Duration,
    /// Whether source files may be rewritten.
    pub write: bool,
    pub effort: Effort,
}

/// Calls `show` with each round as it ends.
pub fn run(job: &Job, request: &Request, show: &dyn Fn(&Round)) -> Result<Looped> {
    if request.command.trim().is_empty() {
        return Err(Error::Refused("--with needs a command".to_owned()));
    }
    let deadline = job.within(request.time_limit);
    let mut looped = Looped::new();
    let (running, finished) = mpsc::channel::<()>();
    let watch = move |end: Instant| {
        let left = end.saturating_duration_since(Instant::now());
        if finished.recv_timeout(left) == Err(RecvTimeoutError::Timeout) {
            job.canceller().cancel();
        }
    };
    let result = thread::scope(|threads| {
        let _running = running;
        let watch =
            deadline.map(|end| thread::Builder::new().spawn_scoped(threads, move || watch(end)));
        watch.transpose().map_err(Error::System)?;
        start(job, request, deadline, show, &mut looped)
    });
    looped.ending = match result {
        Err(Error::Interrupted) if deadline.is_some_and(|end| end <= Instant::now()) => {
            Ending::OutOfTime
        }
        Err(Error::Interrupted) => Ending::Interrupted,
        ending => ending?,
    };
    Ok(looped)
}

/// Runs the loop, and leaves in `looped` all that it did, however it ends.
fn start(
    job: &Job,
    request: &Request,
    deadline: Option<Instant>,
    show: &dyn Fn(&Round),
    looped: &mut Looped,
) -> Result<Ending> {
    let codebase = &Codebase::current(job)?;
    // A name that cannot be loaded would pass for a free one.
    codebase.require_whole()?;
    let targets = Target::all(codebase, &request.target)?;
    let (name, scope) = (&targets[0].naming.name, &Scope::new(codebase, &targets));
    let id = |target: &Target| Id { definition: name.clone(), property: target.property() };
    let targets = &Vec::from_iter(targets.iter().map(id));
    let (home, loaded) = Home::of(job, codebase, name, scope)?;
    if request.write {
        home.require_writable(name, &loaded.sources)?;
    }
    let writer = Writer::new(codebase, job, &home, &loaded.sources, request.write);
    let (effort, known) = (request.effort, &codebase.program);
    let started = Instant::now();
    let first = Rc::new(Version::first(job, codebase, (loaded, home.is_project), effort)?);
    let first_check = started.elapsed();
    let (taken, draft, seen) = (first.clone(), first.clone(), Default::default());
    let judge =
        Judge { job, effort, home: &home, scope, known, targets, first, taken, draft, seen };
    let mut state = Loop { request, deadline, first_check, judge, writer, disturbance: None };
    let ending = state.run(codebase, &mut looped.rounds, show);

    let Loop { judge: Judge { first, taken, .. }, writer, disturbance, .. } = state;
    looped.properties = targets.iter().map(|id| taken.verdict(id)).collect();
    looped.diff = writer::diff(&first.loaded.sources, &taken.loaded.sources);
    [looped.moved, looped.pending, looped.written] =
        [writer.moved, writer.pending, writer.written].map(Vec::from_iter);
    (looped.patch, looped.disturbance) = (writer.patch, disturbance);
    looped.is_project = home.is_project;
    match ending {
        // The time ran out, or Ctrl-C came, only after the last reply was taken.
        Err(Error::Interrupted) if targets.iter().all(|id| taken.proves(id)) => Ok(Ending::Proven),
        ending => ending,
    }
}

struct Loop<'a> {
    request: &'a Request,
    deadline: Option<Instant>,
    /// How long the sources took to check as they were, which is a guess at the time to judge a reply.
    first_check: Duration,
    judge: Judge<'a>,
    writer: Writer<'a>,
    disturbance: Option<String>,
}

impl Loop<'_> {
    fn is_done(&self) -> bool {
        self.judge.targets.iter().all(|id| self.judge.taken.proves(id))
    }

    fn run(
        &mut self,
        codebase: &Codebase,
        rounds: &mut Vec<Round>,
        show: &dyn Fn(&Round),
    ) -> Result<Ending> {
        self.writer.record(&self.judge.first, self.request.effort)?;
        if self.is_done() {
            return Ok(Ending::Proven);
        }
        let briefing = Briefing::new(&self.judge, codebase)?;
        while rounds.len() < self.request.rounds {
            let task = briefing.task(&self.judge, rounds, self.request.rounds)?;
            let mut round = Round::new(rounds.len() + 1, self.writer.keep_task(&task)?);
            let played = self.play(&task, &mut round);
            if matches!(played, Err(Error::Interrupted)) && round.outcome == Outcome::Failed {
                round.reasons = vec![Reason::new("ended", "the loop ended before the round did")];
            }
            show(&round);
            let outcome = round.outcome;
            rounds.push(round);
            played?;
            match outcome {
                _ if self.disturbance.is_some() => return Ok(Ending::Disturbed),
                _ if self.is_done() => return Ok(Ending::Proven),
                Outcome::Repeated => return Ok(Ending::Repeated),
                _ => {}
            }
        }
        Ok(Ending::OutOfRounds)
    }

    /// A command may take all of the time that is left, but for what judging its reply should need.
    /// In the last round, stopping it early would save time for nothing.
    fn patience(&self, round: usize) -> Duration {
        let left = self.deadline.map(|end| end.saturating_duration_since(Instant::now()));
        let share = left.filter(|_| round < self.request.rounds);
        let share = share.map(|left| left - self.first_check.clamp(left / 10, left / 4));
        share.map_or(self.request.reply_time, |share| share.min(self.request.reply_time))
    }

    fn play(&mut self, task: &str, round: &mut Round) -> Result<()> {
        let (job, Request { command, rounds: total, .. }) = (self.judge.job, self.request);
        let (number, total) = (round.round, *total);
        let waiting = |done| job.report(Progress { stage: "round", done, total, subject: "" });
        waiting(number - 1);
        let asked = command::ask(job, command, (number, task.as_bytes()), self.patience(number));
        waiting(total);
        self.disturbance = self.writer.disturbance(&self.judge.draft);
        let reply = match asked.map_err(Error::System)? {
            Ok(reply) => reply,
            Err(command::Failure { message, stderr }) => {
                (round.reasons, round.stderr) = (vec![Reason::new("command", message)], stderr);
                return if job.may_run(None) { Ok(()) } else { Err(Error::Interrupted) };
            }
        };
        let id = ReplyId { task: Hash::of(task.as_bytes()), reply: Hash::of(&reply) };
        self.writer.keep_as(&id, "reply", &reply)?;
        round.reply = Some(String::from_utf8_lossy(&reply).into_owned());
        let judgement = self.judge.judge(&reply)?;
        self.carry_out(judgement, &id, round)
    }

    fn carry_out(&mut self, judgement: Judgement, id: &ReplyId, round: &mut Round) -> Result<()> {
        (round.outcome, round.reasons) = match judgement {
            Judgement::Repeated => (Outcome::Repeated, Vec::new()),
            Judgement::Rejected(reasons) => (Outcome::Rejected, reasons),
            Judgement::Proposal(sources, reasons) => {
                let name = &self.judge.targets[0].definition;
                round.proposal = Some(self.writer.propose(id, name, &sources, &reasons)?);
                (Outcome::Proposal, reasons)
            }
            Judgement::Harmless { draft, gain, remarks } => {
                // Judging takes time too, so this is the last look before anything is written.
                self.disturbance = self.writer.disturbance(&draft).or(self.disturbance.take());
                match gain.filter(|_| self.disturbance.is_none()) {
                    Some(gain) => self.take(draft, gain, remarks, id, round)?,
                    None => {
                        self.judge.draft = draft;
                        (Outcome::Held, remarks)
                    }
                }
            }
        };
        match round.outcome {
            Outcome::Taken => self.writer.record(&self.judge.taken, self.request.effort),
            _ => Ok(()),
        }
    }

    fn take(
        &mut self,
        draft: Rc<Version>,
        Gain { version, proven, mended }: Gain,
        remarks: Vec<Reason>,
        id: &ReplyId,
        round: &mut Round,
    ) -> Result<(Outcome, Vec<Reason>)> {
        let refusals = self.writer.take(id, &version)?;
        if !refusals.is_empty() {
            return Ok((Outcome::Rejected, refusals));
        }
        (round.proven, round.mended) = (proven, mended);
        (self.judge.draft, self.judge.taken) = (draft, version);
        Ok((Outcome::Taken, remarks))
    }
}
