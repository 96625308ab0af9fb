//! One use of a workspace: who asks, who hears of its progress, and how it is stopped.

use std::{
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak},
    time::{Duration, Instant},
};

use oath_scheduler::{Config, Farm, SecondSolver};
use oath_store::Store;

use crate::{
    error::{Error, Result},
    memory,
    proving::Row,
    solver::LocalFarm,
    workspace::Workspace,
};

/// What an operation says while it runs. Any thread may send one.
pub enum Event<'a> {
    /// A stage has come further.
    Progress(Progress<'a>),
    /// These properties have their verdicts.
    Verdicts(&'a [Row]),
    /// Trouble that changes no answer.
    Warning(&'a str),
    /// From now on, cancelling ends the job promptly and loses nothing. It is sent at most once.
    Cancellable(Canceller),
    /// The process holds more memory than it may, for this reason, and the job is about to be cancelled.
    OutOfMemory(&'a str),
}

/// How far one stage of a job has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
    pub subject: &'a str,
}

/// Every operation runs in one. Its clones share its solvers, and are cancelled with it.
#[derive(Clone)]
pub struct Job {
    pub workspace: Arc<Workspace>,
    /// Who the journal says did it.
    pub author: String,
    pub deadline: Option<Instant>,
    /// When the tests of new definitions are cut short, which leaves those untested.
    pub(crate) tests_end: Option<Instant>,
    listener: Arc<dyn Fn(Event) + Send + Sync>,
    canceller: Canceller,
    solvers: Arc<Mutex<Solvers>>,
}

#[derive(Default)]
struct Solvers {
    local: Option<LocalFarm>,
    with_workers: Option<Arc<Farm>>,
    second: Option<Arc<SecondSolver>>,
}

/// Stops a job, from any thread.
#[derive(Clone, Default)]
pub struct Canceller(Arc<(Mutex<Cancellation>, Condvar)>);

#[derive(Default)]
struct Cancellation {
    is_cancelled: bool,
    is_announced: bool,
    /// Weak, so that each is still dropped, and its cache written, by its owner.
    farms: Vec<Weak<Farm>>,
}

impl Canceller {
    fn state(&self) -> MutexGuard<'_, Cancellation> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says whether this is the first time.
    pub fn cancel(&self) -> bool {
        let mut state = self.state();
        state.farms.iter().filter_map(Weak::upgrade).for_each(|farm| farm.cancel());
        self.0.1.notify_all();
        !std::mem::replace(&mut state.is_cancelled, true)
    }

    fn watch(&self, farm: &Arc<Farm>) -> Result<()> {
        let mut state = self.state();
        state.farms.push(Arc::downgrade(farm));
        if state.is_cancelled { Err(Error::Interrupted) } else { Ok(()) }
    }
}

impl Job {
    /// A job with no deadline.
    pub fn new(
        workspace: Arc<Workspace>,
        author: &str,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Self {
        let (deadline, tests_end, canceller, solvers) = Default::default();
        let (author, listener) = (author.to_owned(), Arc::new(listener));
        let job = Self { workspace, author, deadline, tests_end, listener, canceller, solvers };
        job.watch_memory();
        job
    }

    fn watch_memory(&self) {
        let (listener, canceller) = (Arc::downgrade(&self.listener), self.canceller());
        let alive = listener.clone();
        let stop = move |why: &str| {
            listener.upgrade().iter().for_each(|listener| listener(Event::OutOfMemory(why)));
            canceller.cancel();
        };
        memory::watch(self.workspace.solver().memory_limit, move || alive.strong_count() > 0, stop);
    }

    /// The same job, for another author.
    pub fn by(&self, author: &str) -> Self {
        Self { author: author.to_owned(), ..self.clone() }
    }

    /// What stops this job.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// Gives the solvers back, and warns of any trouble with them. Later work takes them again.
    ///
    /// This blocks, so it must not happen in an async task.
    pub fn release_solvers(&self) {
        let Solvers { local, with_workers, second } = std::mem::take(&mut *self.solvers());
        self.canceller.state().farms.clear();
        let mut farms = with_workers.iter().chain(local.iter().map(|local| &local.farm));
        farms.find_map(|farm| farm.warning()).iter().for_each(|warning| self.warn(warning));
        second.and_then(|second| second.warning()).iter().for_each(|warning| self.warn(warning));
        local.into_iter().for_each(|local| self.workspace.idle_farm.put(local));
    }

    /// Waits up to `time`, and says whether the job is cancelled.
    pub fn wait(&self, time: Duration) -> bool {
        let (state, changed) = (self.canceller.state(), &self.canceller.0.1);
        let woken = changed.wait_timeout_while(state, time, |state| !state.is_cancelled);
        woken.map_or(true, |(state, _)| state.is_cancelled)
    }

    pub(crate) fn store(&self) -> &Store {
        self.workspace.store()
    }

    fn solvers(&self) -> MutexGuard<'_, Solvers> {
        self.solvers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The farm for a search. It is started on first use, so that other work needs no Z3.
    pub(crate) fn farm(&self) -> Result<Arc<Farm>> {
        let farm = match self.workspace.solver().nats {
            Some(_) => self.farm_with_workers()?,
            None => self.local_farm()?,
        };
        self.allow_cancelling();
        Ok(farm)
    }

    fn farm_with_workers(&self) -> Result<Arc<Farm>> {
        let slot = &mut self.solvers().with_workers;
        let start = || {
            let farm = self.start_farm(self.workspace.solver().config()?)?;
            farm.missing_workers().iter().for_each(|absence| self.warn(&absence.to_string()));
            Ok::<_, Error>(farm)
        };
        let farm = slot.take().map_or_else(start, Ok)?;
        Ok(slot.insert(farm).clone())
    }

    /// The farm for what must be established on this machine.
    pub(crate) fn local_farm(&self) -> Result<Arc<Farm>> {
        let slot = &mut self.solvers().local;
        let take = || {
            let local = self.workspace.idle_farm.take(self.workspace.solver())?;
            self.canceller.watch(&local.farm).map(|()| local)
        };
        let local = slot.take().map_or_else(take, Ok)?;
        Ok(slot.insert(local).farm.clone())
    }

    /// The second solver of `farm`, if the settings ask for one or it `is_required`.
    pub(crate) fn second_solver(
        &self,
        farm: &Farm,
        is_required: bool,
    ) -> Result<Option<Arc<SecondSolver>>> {
        let settings = self.workspace.solver();
        if !settings.confirm && !is_required {
            return Ok(None);
        }
        let named = settings.second_solver.as_deref();
        let second = Arc::new(SecondSolver::start(farm, named, settings.cache_folder().ok())?);
        self.solvers().second = Some(second.clone());
        Ok(Some(second))
    }

    /// A farm with settings of its own, which is cancelled with the job.
    pub(crate) fn start_farm(&self, config: Config) -> Result<Arc<Farm>> {
        let farm = Arc::new(Farm::start(config)?);
        self.canceller.watch(&farm).map(|()| farm)
    }

    pub(crate) fn allow_cancelling(&self) {
        if !std::mem::replace(&mut self.canceller.state().is_announced, true) {
            self.emit(Event::Cancellable(self.canceller()));
        }
    }

    /// Whether work should go on: the job is not cancelled, and `deadline` has not passed.
    pub(crate) fn may_run(&self, deadline: Option<Instant>) -> bool {
        !self.canceller.state().is_cancelled && deadline.is_none_or(|end| Instant::now() < end)
    }

    /// The job's deadline, or the end of `limit` from now if that comes first.
    pub(crate) fn within(&self, limit: Option<Duration>) -> Option<Instant> {
        let end = limit.and_then(|limit| Instant::now().checked_add(limit));
        end.into_iter().chain(self.deadline).min()
    }

    pub(crate) fn emit(&self, event: Event) {
        (self.listener)(event);
    }

    pub(crate) fn report(&self, progress: Progress) {
        self.emit(Event::Progress(progress));
    }

    pub(crate) fn warn(&self, warning: &str) {
        self.emit(Event::Warning(warning));
    }
}
