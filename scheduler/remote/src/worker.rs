//! A worker's side: each lane takes one goal at a time from the queue, and answers it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use async_nats::Subscriber;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use oath_scheduler::workers::{Context, Lane, NoSolver, Outcome, canary, settings_for};
use oath_scheduler::{Answer, Config, Error, find_solver};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::task::TaskTracker;

use super::link::{BEAT, Link, Names, Network, SILENCE};
use super::wire::{self, Presence, Response};
use super::{Job, Server, admit};
use crate::lock;

/// What an operator should hear of.
#[derive(Debug)]
pub enum Notice {
    /// The queue is out of reach, for this reason. The worker keeps trying.
    Lost(String),
    /// The queue is back.
    Back,
    /// A goal held this, which oath never sends.
    Refused(String),
    /// The solver misbehaved on one goal.
    Fault(String),
}

/// What a worker has done.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Tally {
    /// Goals that the solver answered, or on which it met a limit.
    pub answered: u64,
    /// Goals on which the solver misbehaved.
    pub faults: u64,
    /// Goals that were kept from the solver.
    pub refused: u64,
}

/// Answers the goals that runs put in a server's queue. It keeps no cache.
pub struct Worker {
    context: Context,
    stop: watch::Sender<bool>,
    version: String,
    link: Arc<Link>,
    consumer: PullConsumer,
    /// A worker that cannot reach the queue stays out of the roll call, so that no run waits for it.
    is_serving: Arc<AtomicBool>,
    tally: Mutex<Tally>,
    failure: OnceLock<Error>,
    /// Responses on their way to the server.
    sending: TaskTracker,
    network: Network,
}

impl Worker {
    /// Checks the solver, and only then joins the workers at `server`.
    pub fn start(mut config: Config, server: &Server) -> Result<Self, Error> {
        config.solver = find_solver(Some(&config.solver))?;
        let jobs = u16::try_from(config.jobs.max(1)).unwrap_or(u16::MAX);
        config.jobs = jobs.into();
        let (stop, cancel) = watch::channel(false);
        let context = Context { config, cancel };
        let broken = |problem| Error::BrokenSolver { path: context.config.solver.clone(), problem };
        let mut lane = Lane::new(0);
        let version = lane.version(&context).map_err(broken)?;
        if let Err(NoSolver::Broken(problem)) = lane.solve(&context, "", &canary(), &[]) {
            return Err(broken(problem));
        }
        let network = Network::start(server)?;
        let is_serving = Arc::new(AtomicBool::new(true));
        let (link, consumer) = network.handle.block_on(async {
            let link = Arc::new(Link::open(server, "oath worker", &version).await?);
            let calls = link.client.subscribe(Names::roll_call()).await;
            let calls = calls.map_err(|error| server.error(error))?;
            let consumer = link.consumer().await.map_err(|error| server.error(error))?;
            let presence = Presence { id: link.client.new_inbox(), version: version.clone(), jobs };
            tokio::spawn(answer_roll_calls(link.clone(), calls, presence, is_serving.clone()));
            Ok((link, consumer))
        })?;
        let (tally, failure, sending) = Default::default();
        Ok(Self {
            context,
            stop,
            version,
            link,
            consumer,
            is_serving,
            tally,
            failure,
            sending,
            network,
        })
    }

    /// Z3's version, which is the only one whose goals this takes.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// How many goals it solves at once.
    pub fn jobs(&self) -> usize {
        self.context.config.jobs
    }

    /// Kills the solvers, gives their goals back to the queue, and ends [`serve`](Self::serve).
    /// Says whether that is news.
    pub fn stop(&self) -> bool {
        !self.stop.send_replace(true)
    }

    /// Answers goals until it is stopped, or the solver fails its canary.
    pub fn serve(&self, notify: &(dyn Fn(Notice) + Sync)) -> Result<Tally, Error> {
        std::thread::scope(|scope| {
            for index in 0..self.jobs() {
                let work = move || self.work(Lane::new(index), notify);
                if let Err(error) = std::thread::Builder::new().spawn_scoped(scope, work) {
                    self.fail(format!("{} of them cannot run at once: {error}", self.jobs()));
                    break;
                }
            }
        });
        self.sending.close();
        self.network.handle.block_on(async {
            let _ = timeout(BEAT, self.sending.wait()).await;
            let _ = timeout(BEAT, self.link.client.flush()).await;
        });
        self.failure.get().cloned().map_or(Ok(*lock(&self.tally)), Err)
    }

    fn fail(&self, problem: String) {
        let _ = self
            .failure
            .set(Error::BrokenSolver { path: self.context.config.solver.clone(), problem });
        self.stop();
    }

    fn work(&self, mut lane: Lane, notify: &(dyn Fn(Notice) + Sync)) {
        let network = &self.network.handle;
        while let Some(message) = network.block_on(self.next(notify)) {
            let progress = network.spawn(report_progress(message.clone()));
            let result = self.answer(&mut lane, &message.payload, notify);
            progress.abort();
            self.sending.spawn_on(respond(self.link.clone(), message, result), network);
        }
    }

    /// Waits for a goal, through any trouble with the server. `None` once stopped.
    async fn next(&self, notify: &(dyn Fn(Notice) + Sync)) -> Option<Message> {
        let wait = async {
            loop {
                let pulled = self.pull().await;
                let was_serving = self.is_serving.swap(pulled.is_ok(), Ordering::Relaxed);
                match &pulled {
                    Ok(_) if !was_serving => notify(Notice::Back),
                    Err(error) if was_serving => notify(Notice::Lost(error.to_string())),
                    _ => {}
                }
                match pulled {
                    Ok(Some(message)) => return message,
                    Ok(None) => {}
                    Err(_) => {
                        sleep(BEAT / 5).await;
                        let _ = timeout(SILENCE, self.link.restore()).await;
                        let _ = timeout(SILENCE, self.link.consumer()).await;
                    }
                }
            }
        };
        let mut stop = self.context.cancel.clone();
        tokio::select! {
            biased;
            _ = stop.wait_for(|stopped| *stopped) => None,
            message = wait => Some(message),
        }
    }

    async fn pull(&self) -> Result<Option<Message>, async_nats::Error> {
        let mut batch = self.consumer.batch().max_messages(1).expires(BEAT).messages().await?;
        timeout(3 * BEAT, batch.next()).await.map_err(|_| "the server is silent")?.transpose()
    }

    /// The response, and the key under which to share it. `None` leaves the goal to another worker.
    fn answer(&self, lane: &mut Lane, payload: &[u8], notify: &dyn Fn(Notice)) -> Option<Answered> {
        let job =
            serde_json::from_slice(payload).map_err(|_| "a message that is no goal".to_owned());
        let job: Job = match job.and_then(|job| admit::check(&job).map(|()| job)) {
            Ok(job) => job,
            Err(what) => {
                lock(&self.tally).refused += 1;
                notify(Notice::Refused(what.clone()));
                return Some((Response::Refused(what), None));
            }
        };
        let query = job.query();
        let settings = settings_for(&query, job.seed, &job.terms);
        let outcome = match lane.solve(&self.context, &settings, &query, &job.terms) {
            Ok(outcome) => outcome,
            Err(NoSolver::Unavailable(answer)) => Outcome::failed(answer, &query),
            Err(NoSolver::Broken(problem)) => {
                self.fail(problem);
                return None;
            }
        };
        match &outcome.answer {
            Answer::Cancelled => return None,
            Answer::Fault(words) => {
                lock(&self.tally).faults += 1;
                notify(Notice::Fault(words.clone()));
            }
            _ => lock(&self.tally).answered += 1,
        }
        Some((Response::new(&outcome), wire::is_shareable(&outcome).then(|| job.goal_hash())))
    }
}

type Answered = (Response, Option<String>);

async fn answer_roll_calls(
    link: Arc<Link>,
    mut calls: Subscriber,
    presence: Presence,
    is_serving: Arc<AtomicBool>,
) {
    while let Some(call) = calls.next().await {
        if let Some(inbox) = call.reply.filter(|_| is_serving.load(Ordering::Relaxed)) {
            let _ = link.client.publish(inbox, wire::to_bytes(&presence).into()).await;
        }
    }
}

async fn report_progress(message: Message) {
    loop {
        sleep(BEAT).await;
        let _ = message.ack_with(AckKind::Progress).await;
    }
}

/// Failures here need no care: the server delivers the goal again, or the run asks again.
async fn respond(link: Arc<Link>, message: Message, answered: Option<Answered>) {
    let Some((response, mut key)) = answered else {
        let _ = message.ack_with(AckKind::Nak(None)).await;
        return;
    };
    let mut payload = wire::to_bytes(&response);
    if payload.len() > link.client.max_payload() {
        let refusal = "to send an answer larger than the NATS server's max_payload";
        (payload, key) = (wire::to_bytes(&Response::Refused(refusal.into())), None);
    }
    // The ticket comes from the goal itself, so no sender can have it taken for another's.
    let subject = link.names.response(&wire::ticket(&message.payload));
    let _ = link.client.publish(subject, payload.clone().into()).await;
    if let Some(key) = key {
        let _ = timeout(BEAT, link.answers.put(key, payload.into())).await;
    }
    let _ = message.ack().await;
}
