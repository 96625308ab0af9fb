//! A run's side: looks for a shared answer, or else queues the goal and waits for a worker.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use async_nats::connection::State;
use futures_util::StreamExt;
use oath_scheduler::workers::{Cancel, Connection, Delivery, Outcome, Setback};
use oath_scheduler::{Error, Query};
use tokio::time::timeout;

use super::link::{BEAT, Link, Network};
use super::roster::Roster;
use super::wire::{self, Response};
use super::{Job, Server};

/// One goal waits for each that is being solved, so that no worker waits for the run.
const GOALS_PER_SLOT: usize = 2;

/// How often the queue may let go of a goal without an answer arriving.
const MOST_LOSSES: usize = 10;

/// JetStream's code for a message that it did not store: here, because it has that goal already.
const NOT_STORED: u64 = 10077;

pub struct Client {
    session: Arc<Session>,
    waiting: AtomicUsize,
    network: Network,
}

struct Session {
    server: Server,
    link: Link,
    roster: Arc<Roster>,
    reads_shared: bool,
}

impl Client {
    pub fn connect(server: &Server, version: &str, reads_shared: bool) -> Result<Self, Error> {
        let network = Network::start(server)?;
        let session = network.handle.block_on(async {
            let link = Link::open(server, "oath", version).await?;
            let roster = Roster::keep(link.client.clone(), version).await;
            let roster = roster.map_err(|error| server.error(error))?;
            Ok(Arc::new(Session { server: server.clone(), link, roster, reads_shared }))
        })?;
        Ok(Self { session, waiting: AtomicUsize::new(0), network })
    }
}

impl Connection for Client {
    fn capacity(&self) -> usize {
        GOALS_PER_SLOT * self.session.roster.slots()
    }

    fn has_room(&self) -> bool {
        self.waiting.load(Ordering::Relaxed) < self.capacity()
    }

    fn absence(&self) -> Error {
        self.session.absence()
    }

    fn solve(
        &self,
        query: &Query,
        seed: u32,
        terms: &[String],
        cancel: &Cancel,
    ) -> Result<Delivery, Setback> {
        let job = Job::new(query, seed, terms);
        let (session, mut cancel) = (self.session.clone(), cancel.clone());
        // On the network's own thread, the steps of the exchange wake no other.
        let exchange = self.network.handle.spawn(async move {
            tokio::select! {
                result = session.exchange(&job) => result,
                _ = cancel.wait_for(|cancelled| *cancelled) => Err(Setback::Cancelled),
            }
        });
        self.waiting.fetch_add(1, Ordering::Relaxed);
        let result = self.network.handle.block_on(exchange);
        self.waiting.fetch_sub(1, Ordering::Relaxed);
        result.unwrap_or_else(|error| Err(Setback::Lost(self.session.server.error(error))))
    }
}

impl Session {
    fn absence(&self) -> Error {
        match self.link.client.connection_state() {
            State::Connected => self.server.error(self.roster.absence()),
            _ => self.server.error("the connection was lost"),
        }
    }

    fn lost(&self, problem: impl ToString) -> Setback {
        Setback::Lost(self.server.error(problem))
    }

    /// Offers the goal again while it waits, since a restart empties the queue and drops replies.
    async fn exchange(&self, job: &Job) -> Result<Delivery, Setback> {
        let Link { client, names, .. } = &self.link;
        let payload = wire::to_bytes(job);
        if payload.len() > client.max_payload() {
            return Err(Setback::Refused(format!(
                "the goal has {} bytes, and the NATS server's max_payload is {}",
                payload.len(),
                client.max_payload()
            )));
        }
        let ticket = wire::ticket(&payload);
        let responses = client.subscribe(names.response(&ticket)).await;
        let mut responses = responses.map_err(|error| self.lost(error))?;
        let (mut losses, mut last_queued) = (0, Instant::now());
        let mut pause = BEAT;
        loop {
            let offer = async {
                if let Some(outcome) = self.shared(job).await {
                    return Some(Ok(Delivery { outcome, shared: true }));
                }
                let offered = self.offer(&ticket, &payload).await;
                if self.roster.is_deserted(self.server.patience) {
                    return Some(Err(Setback::Lost(self.absence())));
                }
                match offered {
                    Ok(_) if losses > MOST_LOSSES => {
                        return Some(Err(self.lost("workers take goals, but no answer arrives")));
                    }
                    Ok(is_new) => {
                        (losses, last_queued) = (losses + usize::from(is_new), Instant::now())
                    }
                    Err(error) if last_queued.elapsed() > self.server.patience => {
                        return Some(Err(self.lost(format!("it takes no goals: {error}"))));
                    }
                    Err(_) => pause = Duration::from_millis(200),
                }
                tokio::time::sleep(pause).await;
                pause = (2 * pause).min(2 * BEAT);
                None
            };
            tokio::select! {
                biased;
                Some(response) = responses.next() => {
                    let outcome = Response::read(&response.payload, job).map_err(Setback::Refused)?;
                    return Ok(Delivery { outcome, shared: false });
                }
                ended = offer => if let Some(result) = ended {
                    return result;
                }
            }
        }
    }

    async fn shared(&self, job: &Job) -> Option<Outcome> {
        if !self.reads_shared {
            return None;
        }
        let payload = timeout(BEAT, self.link.answers.get(job.goal_hash())).await.ok()?.ok()??;
        Response::read(&payload, job).ok().filter(wire::is_shareable)
    }

    /// Sees that the goal is in the queue, and says whether it was not before.
    async fn offer(&self, ticket: &str, payload: &[u8]) -> Result<bool, async_nats::Error> {
        use async_nats::jetstream::{publish::PublishAck, response::Response as Ack};
        let request =
            self.link.client.request(self.link.names.goal(ticket), payload.to_vec().into());
        let acknowledged = async {
            match serde_json::from_slice::<Ack<PublishAck>>(
                &timeout(2 * BEAT, request).await??.payload,
            )? {
                Ack::Ok(_) => Ok(true),
                Ack::Err { error } if error.error_code().0 == NOT_STORED => Ok(false),
                Ack::Err { error } => Err(async_nats::Error::from(error)),
            }
        };
        let result = acknowledged.await;
        if result.is_err() {
            let _ = timeout(2 * BEAT, self.link.restore()).await;
        }
        result
    }
}
