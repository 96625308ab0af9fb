//! Which workers a run has heard from, and when.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_nats::Subscriber;
use futures_util::StreamExt;
use tokio::time::timeout;

use super::link::{BEAT, SILENCE};
use super::wire::{self, Edition, Presence};
use crate::lock;

/// How long the first roll call waits for one more reply, while no worker fits.
const STRAGGLERS: Duration = Duration::from_millis(30);

pub struct Roster {
    edition: Edition,
    started: Instant,
    /// Counted at each reply and roll call, since a run asks for it at every turn.
    slots: AtomicUsize,
    heard: Mutex<HashMap<String, (Presence, Instant)>>,
}

impl Roster {
    /// Calls the roll once, and goes on calling it for as long as the runtime lives.
    pub async fn keep(
        client: async_nats::Client,
        edition: Edition,
    ) -> Result<Arc<Self>, async_nats::Error> {
        let (started, slots, heard) = (Instant::now(), AtomicUsize::new(0), Mutex::default());
        let roster = Arc::new(Self { edition, started, slots, heard });
        let inbox = client.new_inbox();
        let mut replies = client.subscribe(inbox.clone()).await?;
        client.publish_with_reply(wire::roll_call(), inbox.clone(), "".into()).await?;
        // With no worker, the server itself replies at once.
        if roster.hear(&mut replies, BEAT).await {
            // One worker that fits is enough to start with.
            while roster.slots() == 0 && roster.hear(&mut replies, STRAGGLERS).await {}
        }
        let kept = roster.clone();
        tokio::spawn(async move {
            loop {
                // Without the server this waits or fails, and the workers then count as silent.
                let call = client.publish_with_reply(wire::roll_call(), inbox.clone(), "".into());
                let _ = timeout(BEAT, call).await;
                let listen = async { while kept.hear(&mut replies, BEAT).await {} };
                let _ = tokio::join!(timeout(BEAT, listen), tokio::time::sleep(BEAT));
                kept.count();
            }
        });
        Ok(roster)
    }

    async fn hear(&self, replies: &mut Subscriber, patience: Duration) -> bool {
        let reply = timeout(patience, replies.next()).await.ok().flatten();
        let worker =
            reply.and_then(|reply| serde_json::from_slice::<Presence>(&reply.payload).ok());
        let Some(worker) = worker else { return false };
        lock(&self.heard).insert(worker.id.clone(), (worker, Instant::now()));
        self.count();
        true
    }

    /// How many tasks the live workers of this edition search at once.
    pub fn slots(&self) -> usize {
        self.slots.load(Ordering::Relaxed)
    }

    fn count(&self) {
        let heard = lock(&self.heard);
        let live = heard
            .values()
            .filter(|(worker, at)| worker.edition == self.edition && at.elapsed() < SILENCE);
        self.slots.store(live.map(|(worker, _)| usize::from(worker.jobs)).sum(), Ordering::Relaxed);
    }

    /// Whether to stop hoping. Workers that have been seen get `patience` to come back.
    pub fn is_deserted(&self, patience: Duration) -> bool {
        let heard = lock(&self.heard);
        let ours = heard.values().filter(|(worker, _)| worker.edition == self.edition);
        match ours.map(|(_, at)| at).max() {
            Some(last) => last.elapsed() > patience,
            None => self.started.elapsed() > patience.min(SILENCE),
        }
    }

    /// Says that no worker is there, and which other editions are.
    pub fn absence(&self) -> String {
        let heard = lock(&self.heard);
        let others = heard.values().map(|(worker, _)| &worker.edition);
        let others: BTreeSet<_> =
            others.filter(|other| **other != self.edition).map(Edition::to_string).collect();
        let absence = format!("no worker with {} answers", self.edition);
        match Vec::from_iter(others).join("; ") {
            others if others.is_empty() => absence + " (start one with `oath worker --nats URL`)",
            others => format!("{absence} (there are workers with {others})"),
        }
    }
}
