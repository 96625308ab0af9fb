//! One piece of long work: its solver, its deadline, who hears of its progress, and how it is stopped.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use indicatif::ProgressBar;
use oath_scheduler::Farm;

use crate::{
    error::{Error, Result},
    output::{Report, Status, emit, note, progress_bar},
    solver::{CancelOnSignal, SolverArgs},
};

/// How far one stage of a job has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
    pub subject: &'a str,
}

type Listener = Box<dyn Fn(Progress) + Send + Sync>;

/// The command line and the servers give the same commands a job each. Any thread may cancel it.
pub struct Job {
    pub solver: SolverArgs,
    pub deadline: Option<Instant>,
    listener: Listener,
    owns_signals: bool,
    cancelled: AtomicBool,
    farm: Mutex<Option<(Arc<Farm>, Option<CancelOnSignal>)>>,
}

impl Job {
    pub fn new(
        solver: SolverArgs,
        deadline: Option<Instant>,
        listener: impl Fn(Progress) + Send + Sync + 'static,
    ) -> Self {
        Self {
            solver,
            deadline,
            listener: Box::new(listener),
            owns_signals: false,
            cancelled: AtomicBool::new(false),
            farm: Mutex::default(),
        }
    }

    /// Runs `work` with a progress bar, lets Ctrl-C stop its solvers, and prints its report.
    pub fn in_terminal<R: Report>(
        solver: &SolverArgs,
        json: bool,
        work: impl FnOnce(&Self) -> Result<R>,
    ) -> Result<Status> {
        let bar = progress_bar("", 0);
        let shown = bar.clone();
        let listener = move |progress: Progress| show(&shown, progress);
        let job = Self { owns_signals: true, ..Self::new(solver.clone(), None, listener) };
        let report = work(&job);
        bar.finish_and_clear();
        let status = emit(&report?, json);
        job.warning().iter().for_each(|warning| note(format_args!("warning: {warning}")));
        status
    }

    fn started(&self) -> MutexGuard<'_, Option<(Arc<Farm>, Option<CancelOnSignal>)>> {
        self.farm.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The job's farm, started on first use so that work without proofs needs no Z3.
    pub fn farm(&self) -> Result<Arc<Farm>> {
        let mut started = self.started();
        if let Some((farm, _)) = &*started {
            return Ok(farm.clone());
        }
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Error::Interrupted);
        }
        let farm = Arc::new(self.solver.start()?);
        let signals = self.owns_signals.then(|| CancelOnSignal::new(&farm)).transpose()?;
        *started = Some((farm.clone(), signals));
        Ok(farm)
    }

    pub fn warning(&self) -> Option<String> {
        self.started().as_ref()?.0.warning()
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
        self.started().iter().for_each(|(farm, _)| farm.cancel());
    }

    /// Cancels the job and drops its farm, which blocks and so must not happen in an async task.
    pub fn end(&self) {
        self.cancel();
        let farm = self.started().take();
        drop(farm);
    }

    /// Whether work should go on: the job is not cancelled, and `deadline` has not passed.
    pub fn may_run(&self, deadline: Option<Instant>) -> bool {
        !self.cancelled.load(Ordering::Relaxed)
            && deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    /// The job's deadline, or the end of `limit` from now if that comes first.
    pub fn within(&self, limit: Option<Duration>) -> Option<Instant> {
        let end = limit.and_then(|limit| Instant::now().checked_add(limit));
        end.into_iter().chain(self.deadline).min()
    }

    pub fn report(&self, progress: Progress) {
        (self.listener)(progress);
    }
}

fn show(bar: &ProgressBar, progress: Progress) {
    bar.set_prefix(progress.stage);
    bar.set_length(progress.total as u64);
    bar.set_position(progress.done as u64);
    bar.set_message(progress.subject.to_owned());
}
