//! A worker's side: each slot takes one task at a time from the queue, and has it searched.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use async_nats::{RequestErrorKind, Subscriber};
use futures_util::StreamExt;
use futures_util::future::{join_all, try_join_all};
use oath_scheduler::workers::excerpt;
use oath_scheduler::{Config, Error, Farm, Query};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Server;
use super::link::{BEAT, Link, Network, SILENCE};
use super::searcher::{Ending, Said, Searcher};
use super::wire::{self, Presence, says};
use crate::lock;

/// A task names its parts by their hashes, so none that oath sends comes near this many bytes.
const LARGEST_TASK: usize = 1 << 18;

/// What an operator should hear of.
#[derive(Debug)]
pub enum Notice {
    /// The queue is out of reach, for this reason. The worker keeps trying.
    Lost(String),
    /// The queue is back.
    Back,
    /// A task was this, and so was not searched to its end.
    Refused(String),
    /// The solver or the search misbehaved on one task.
    Fault(String),
}

/// What a worker has done.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Tally {
    /// Tasks that were searched to their end, whatever was found.
    pub answered: u64,
    /// Tasks on which the solver or the search misbehaved.
    pub faults: u64,
    /// Messages that were no tasks, and tasks past a limit.
    pub refused: u64,
}

/// Searches the tasks that runs put in a server's queue. It keeps nothing on disk.
pub struct Worker {
    config: Config,
    task_time: Duration,
    stop: CancellationToken,
    link: Arc<Link>,
    consumer: PullConsumer,
    /// One for each slot, until [`Self::serve`] takes them.
    searchers: Mutex<Vec<Searcher>>,
    /// A worker that cannot reach the queue stays out of the roll call, so that no run waits for it.
    is_serving: Arc<AtomicBool>,
    tally: Mutex<Tally>,
    failure: OnceLock<Error>,
    network: Network,
}

impl Worker {
    /// Checks the solver and starts the searchers, and only then joins the workers at `server`.
    pub fn start(mut config: Config, task_time: Duration, server: &Server) -> Result<Self, Error> {
        let jobs = u16::try_from(config.jobs.max(1)).unwrap_or(u16::MAX);
        config.jobs = jobs.into();
        let farm = Farm::start(Config { jobs: 1, ..config.clone() })?;
        // The farm checks each solver that it starts.
        farm.solve(&Query::new("", 1000));
        farm.broken().map_or(Ok(()), Err)?;
        let network = Network::start(server)?;
        let is_serving = Arc::new(AtomicBool::new(true));
        let (link, consumer, searchers) = network.handle.block_on(async {
            let link = Arc::new(Link::open(server, "oath worker", farm.version()).await?);
            let searchers = try_join_all((0..jobs).map(|_| Searcher::start())).await;
            let searchers = searchers.map_err(|error| Error::NoSearcher(error.to_string()))?;
            let calls = link.client.subscribe(wire::roll_call()).await;
            let calls = calls.map_err(|error| server.error(error))?;
            let consumer = link.consumer().await.map_err(|error| server.error(error))?;
            let presence =
                Presence { id: link.client.new_inbox(), edition: link.edition.clone(), jobs };
            tokio::spawn(answer_roll_calls(link.clone(), calls, presence, is_serving.clone()));
            Ok((link, consumer, searchers))
        })?;
        Ok(Self {
            config,
            task_time,
            stop: CancellationToken::new(),
            link,
            consumer,
            searchers: Mutex::new(searchers),
            is_serving,
            tally: Mutex::default(),
            failure: OnceLock::new(),
            network,
        })
    }

    /// Its Z3 and its search, in words. It takes tasks only from the runs that have the same.
    pub fn edition(&self) -> String {
        self.link.edition.to_string()
    }

    /// How many tasks it searches at once.
    pub fn jobs(&self) -> usize {
        self.config.jobs
    }

    /// Kills the searchers, gives their tasks back to the queue, and ends [`serve`](Self::serve).
    /// Says whether that is news.
    pub fn stop(&self) -> bool {
        let is_news = !self.stop.is_cancelled();
        self.stop.cancel();
        is_news
    }

    /// Searches tasks until it is stopped, or the solver fails its canary.
    pub fn serve(&self, notify: &dyn Fn(Notice)) -> Result<Tally, Error> {
        let searchers = std::mem::take(&mut *lock(&self.searchers));
        self.network.handle.block_on(async {
            join_all(searchers.into_iter().map(|searcher| self.work(searcher, notify))).await;
            let _ = timeout(BEAT, self.link.client.flush()).await;
        });
        self.failure.get().cloned().map_or(Ok(*lock(&self.tally)), Err)
    }

    fn fail(&self, error: Error) {
        let _ = self.failure.set(error);
        self.stop();
    }

    async fn work(&self, mut searcher: Searcher, notify: &dyn Fn(Notice)) {
        while let Some(message) = self.stop.run_until_cancelled(self.next(notify)).await {
            let attended =
                self.stop.run_until_cancelled(self.attend(&mut searcher, &message)).await;
            let (ending, is_fit) = match attended {
                Some((Some(Ending::Broken(problem)), _)) => {
                    self.fail(Error::BrokenSolver { path: self.config.solver.clone(), problem });
                    return give_back(&message).await;
                }
                Some(attended) => attended,
                None => return give_back(&message).await,
            };
            // Failures here need no care: the server delivers the task again, or the run does.
            let respond = async {
                if let Some((what, payload)) = ending.map(|ending| self.response(ending, notify)) {
                    let subject = wire::to_run(wire::last_word(&message.subject), what);
                    let _ = self.link.client.publish(subject, payload.into()).await;
                }
                let _ = message.ack().await;
            };
            let _ = timeout(SILENCE, respond).await;
            if !is_fit {
                drop(searcher);
                searcher = match Searcher::start().await {
                    Ok(searcher) => searcher,
                    Err(error) => return self.fail(Error::NoSearcher(error.to_string())),
                };
            }
        }
    }

    /// Waits for a task, through any trouble with the server.
    async fn next(&self, notify: &dyn Fn(Notice)) -> Message {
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
    }

    async fn pull(&self) -> Result<Option<Message>, async_nats::Error> {
        let mut batch = self.consumer.batch().max_messages(1).expires(BEAT).messages().await?;
        timeout(3 * BEAT, batch.next()).await.map_err(|_| "the server is silent")?.transpose()
    }

    /// How the task ended, unless its run is gone, and whether the searcher is ready for another.
    async fn attend(&self, searcher: &mut Searcher, message: &Message) -> (Option<Ending>, bool) {
        let (ticket, size) = (wire::last_word(&message.subject), message.payload.len());
        if size > LARGEST_TASK {
            return (Some(Ending::Refused(format!("a task of {size} bytes"))), true);
        }
        let search = async {
            searcher.tell(&message.payload).await;
            loop {
                match searcher.hear().await {
                    Said::Question(question) => {
                        let subject = wire::to_run(ticket, says::ASKING);
                        let answer = self.link.client.request(subject, question.into()).await;
                        let Ok(answer) = answer else { return (None, false) };
                        searcher.tell(&answer.payload).await;
                    }
                    Said::Ending(ending) => {
                        return (Some(ending), matches!(searcher.hear().await, Said::Ready));
                    }
                    Said::Ready => return (None, false),
                }
            }
        };
        tokio::select! {
            attended = search => attended,
            () = self.report_progress(message, ticket) => (None, false),
            () = sleep(self.task_time) => {
                (Some(Ending::Refused("a task that went past --task-time".into())), false)
            }
        }
    }

    /// Tells the server and the run that the task is in hand. It ends once the run is gone.
    async fn report_progress(&self, message: &Message, ticket: &str) {
        let mut absent = Duration::ZERO;
        while absent < SILENCE {
            let beat = async {
                let _ = message.ack_with(AckKind::Progress).await;
                self.link.client.request(wire::to_run(ticket, says::WORKING), "".into()).await
            };
            sleep(BEAT).await;
            absent = match timeout(BEAT, beat).await {
                Ok(Err(error)) if error.kind() == RequestErrorKind::NoResponders => absent + BEAT,
                _ => Duration::ZERO,
            };
        }
    }

    /// Counts an ending, and gives what to say to the run.
    fn response(&self, ending: Ending, notify: &dyn Fn(Notice)) -> (&'static str, Vec<u8>) {
        let (mut tally, most) = (lock(&self.tally), self.link.client.max_payload());
        let what = match ending {
            Ending::Done(result) if result.len() <= most => {
                tally.answered += 1;
                return (says::DONE, result);
            }
            Ending::Fault(words) | Ending::Broken(words) => {
                tally.faults += 1;
                notify(Notice::Fault(excerpt(&words)));
                return (says::FAILED, excerpt(&words).into_bytes());
            }
            Ending::Done(_) => "to send a result larger than the NATS server's max_payload".into(),
            Ending::Refused(what) => excerpt(&what),
        };
        tally.refused += 1;
        notify(Notice::Refused(what.clone()));
        (says::FAILED, format!("it refused {what}").into_bytes())
    }
}

async fn give_back(message: &Message) {
    let _ = timeout(BEAT, message.ack_with(AckKind::Nak(None))).await;
}

async fn answer_roll_calls(
    link: Arc<Link>,
    mut calls: Subscriber,
    presence: Presence,
    is_serving: Arc<AtomicBool>,
) {
    let presence = serde_json::to_vec(&presence).expect("plain data");
    while let Some(call) = calls.next().await {
        if let Some(inbox) = call.reply.filter(|_| is_serving.load(Ordering::Relaxed)) {
            let _ = link.client.publish(inbox, presence.clone().into()).await;
        }
    }
}
