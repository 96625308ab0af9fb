//! A run's side: queues a task, answers the worker's questions, and waits for the result.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_nats::Subscriber;
use async_nats::connection::State;
use async_nats::jetstream::publish::PublishAck;
use async_nats::jetstream::response::Response;
use async_nats::jetstream::stream::LastRawMessageErrorKind;
use futures_util::StreamExt;
use oath_scheduler::Error;
use oath_scheduler::workers::{Cancel, Connection, Setback, Task, excerpt};
use tokio::time::{sleep, timeout};

use super::Server;
use super::link::{BEAT, Link, Network, SILENCE};
use super::roster::Roster;
use super::wire::{self, LONGEST_TASK, says};
use crate::lock;

/// One task waits for each that is being searched, so that no worker waits for the run.
const TASKS_PER_SLOT: usize = 2;

/// How often the queue may let go of a task without a result arriving.
const MOST_LOSSES: usize = 10;

/// JetStream's code for a message that it did not store, whether it has that task already or is full.
const NOT_STORED: u64 = 10077;

pub struct Client {
    server: Server,
    link: Link,
    roster: Arc<Roster>,
    /// Starts each of this run's tickets.
    id: String,
    tickets: AtomicU64,
    /// When the queue last took one of this run's tasks, or a worker spoke of one.
    last_progress: Mutex<Instant>,
    network: Network,
}

/// What became of an offer.
enum Offer {
    Taken,
    AlreadyQueued,
    /// With the server's words.
    Full(String),
}

impl Client {
    pub fn connect(server: &Server, version: &str) -> Result<Self, Error> {
        let network = Network::start(server)?;
        let (link, roster) = network.handle.block_on(async {
            let link = Link::open(server, "oath", version).await?;
            let roster = Roster::keep(link.client.clone(), link.edition.clone()).await;
            Ok((link, roster.map_err(|error| server.error(error))?))
        })?;
        let id = wire::last_word(&link.client.new_inbox()).to_owned();
        let (tickets, last_progress) = (AtomicU64::new(0), Mutex::new(Instant::now()));
        Ok(Self { server: server.clone(), link, roster, id, tickets, last_progress, network })
    }

    fn lost(&self, problem: impl ToString) -> Setback {
        Setback::Lost(self.server.error(problem))
    }

    /// Answers the worker that has the task, until it gives its result. `heard` is when it last spoke.
    async fn converse(
        &self,
        task: &Task<'_>,
        mut messages: Subscriber,
        heard: &Mutex<Option<Instant>>,
    ) -> Result<Vec<u8>, Setback> {
        let (client, mut begun) = (&self.link.client, None);
        while let Some(message) = messages.next().await {
            let now = Instant::now();
            (*lock(heard), *lock(&self.last_progress)) = (Some(now), now);
            let reply = match wire::last_word(&message.subject) {
                says::DONE => return Ok(message.payload.into()),
                says::FAILED => {
                    let why = excerpt(&String::from_utf8_lossy(&message.payload));
                    return Err(Setback::Failed(format!("a worker gave no result: {why}")));
                }
                _ if now - *begun.get_or_insert(now) > LONGEST_TASK + SILENCE => {
                    return Err(Setback::Failed("a worker held a task for an hour".into()));
                }
                says::ASKING => (task.answer)(&message.payload, client.max_payload()),
                _ => Vec::new(),
            };
            if let Some(inbox) = message.reply {
                // A worker that gets no reply gives the task up, and it is queued again.
                let _ = client.publish(inbox, reply.into()).await;
            }
        }
        Err(Setback::Lost(self.absence()))
    }

    /// Offers the task again whenever no worker speaks of it, since a restart empties the queue.
    async fn keep_queued(
        &self,
        subject: &str,
        task: &[u8],
        is_patient: bool,
        heard: &Mutex<Option<Instant>>,
    ) -> Result<Infallible, Setback> {
        let (patience, mut losses, mut last_queued) = (self.server.patience, 0, Instant::now());
        loop {
            let is_at_work = lock(heard).is_some_and(|heard| heard.elapsed() < 2 * BEAT);
            let offered =
                if is_at_work { Ok(Offer::AlreadyQueued) } else { self.offer(subject, task).await };
            if !is_at_work && self.roster.is_deserted(patience) {
                return Err(Setback::Lost(self.absence()));
            }
            let is_stuck = last_queued.max(*lock(&self.last_progress)).elapsed() > patience;
            let is_queued = matches!(offered, Ok(Offer::Taken | Offer::AlreadyQueued));
            match offered {
                Ok(Offer::Taken) if losses > MOST_LOSSES => {
                    return Err(self.lost("workers take tasks, but no result arrives"));
                }
                Ok(Offer::Taken) => {
                    losses += 1;
                    *lock(&self.last_progress) = Instant::now();
                }
                Ok(Offer::Full(why)) if is_stuck || !is_patient => {
                    return Err(self.lost(format!("the stream {} is full: {why}", wire::queue())));
                }
                Err(error) if last_queued.elapsed() > patience => {
                    return Err(self.lost(format!("it takes no tasks: {error}")));
                }
                Err(_) => drop(timeout(2 * BEAT, self.link.restore()).await),
                Ok(Offer::AlreadyQueued | Offer::Full(_)) => {}
            }
            if is_queued {
                last_queued = Instant::now();
            }
            sleep(if is_queued { 2 * BEAT } else { BEAT / 5 }).await;
        }
    }

    async fn offer(&self, subject: &str, task: &[u8]) -> Result<Offer, async_nats::Error> {
        let request = self.link.client.request(subject.to_owned(), task.to_vec().into());
        let reply = timeout(2 * BEAT, request).await??;
        let error = match serde_json::from_slice::<Response<PublishAck>>(&reply.payload)? {
            Response::Ok(_) => return Ok(Offer::Taken),
            Response::Err { error } if error.error_code().0 == NOT_STORED => error,
            Response::Err { error } => return Err(error.into()),
        };
        let queue = self.link.jetstream.get_stream_no_info(wire::queue()).await?;
        match queue.get_last_raw_message_by_subject(subject).await {
            Ok(_) => Ok(Offer::AlreadyQueued),
            Err(absent) if absent.kind() == LastRawMessageErrorKind::NoMessageFound => {
                Ok(Offer::Full(excerpt(&error.to_string())))
            }
            Err(other) => Err(other.into()),
        }
    }
}

impl Connection for Client {
    fn capacity(&self) -> usize {
        TASKS_PER_SLOT * self.roster.slots()
    }

    fn absence(&self) -> Error {
        match self.link.client.connection_state() {
            State::Connected => self.server.error(self.roster.absence()),
            _ => self.server.error("the connection was lost"),
        }
    }

    fn exchange(&self, task: &Task, is_patient: bool, cancel: &Cancel) -> Result<Vec<u8>, Setback> {
        let Link { client, edition, .. } = &self.link;
        let (size, most) = (task.bytes.len(), client.max_payload());
        if size > most {
            let why =
                format!("a task has {size} bytes, and the NATS server's max_payload is {most}");
            return Err(Setback::Failed(why));
        }
        let ticket = format!("{}-{}", self.id, self.tickets.fetch_add(1, Ordering::Relaxed));
        let (subject, heard, mut cancel) =
            (edition.task(&ticket), Mutex::new(None), cancel.clone());
        let exchange = async {
            let messages = client.subscribe(wire::to_run(&ticket, "*")).await;
            let messages = messages.map_err(|error| self.lost(error))?;
            tokio::select! {
                biased;
                result = self.converse(task, messages, &heard) => result,
                Err(setback) = self.keep_queued(&subject, &task.bytes, is_patient, &heard) => {
                    Err(setback)
                }
            }
        };
        let left = task.deadline.map(|end| end.saturating_duration_since(Instant::now()));
        self.network.handle.block_on(async {
            tokio::select! {
                biased;
                _ = cancel.wait_for(|cancelled| *cancelled) => Err(Setback::Cancelled),
                result = exchange => result,
                () = sleep(left.unwrap_or(Duration::MAX)) => Err(Setback::Cancelled),
            }
        })
    }
}
