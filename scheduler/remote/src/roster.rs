//! Which workers a run has heard from, and when.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_nats::Subscriber;
use futures_util::StreamExt;
use oath_scheduler::workers::excerpt;
use tokio::time::timeout;

use super::link::{BEAT, Names, SILENCE};
use super::wire::Presence;
use crate::lock;

/// How long the first roll call waits for one more reply.
const STRAGGLERS: Duration = Duration::from_millis(30);

pub struct Roster {
    version: String,
    started: Instant,
    heard: Mutex<HashMap<String, (Presence, Instant)>>,
}

impl Roster {
    /// Calls the roll once, and goes on calling it for as long as the runtime lives.
    pub async fn keep(
        client: async_nats::Client,
        version: &str,
    ) -> Result<Arc<Self>, async_nats::Error> {
        let (version, started) = (version.to_owned(), Instant::now());
        let roster = Arc::new(Self { version, started, heard: Mutex::default() });
        let inbox = client.new_inbox();
        let mut replies = client.subscribe(inbox.clone()).await?;
        client.publish_with_reply(Names::roll_call(), inbox.clone(), "".into()).await?;
        // With no worker, the server itself replies at once.
        if roster.hear(&mut replies, BEAT).await {
            while roster.hear(&mut replies, STRAGGLERS).await {}
        }
        let kept = roster.clone();
        tokio::spawn(async move {
            while client
                .publish_with_reply(Names::roll_call(), inbox.clone(), "".into())
                .await
                .is_ok()
            {
                let listen = async { while kept.hear(&mut replies, BEAT).await {} };
                let _ = tokio::join!(timeout(BEAT, listen), tokio::time::sleep(BEAT));
            }
        });
        Ok(roster)
    }

    async fn hear(&self, replies: &mut Subscriber, patience: Duration) -> bool {
        let reply = timeout(patience, replies.next()).await.ok().flatten();
        let worker =
            reply.and_then(|reply| serde_json::from_slice::<Presence>(&reply.payload).ok());
        worker
            .map(|worker| lock(&self.heard).insert(worker.id.clone(), (worker, Instant::now())))
            .is_some()
    }

    /// How many goals the live workers of this version solve at once.
    pub fn slots(&self) -> usize {
        let heard = lock(&self.heard);
        let live = heard
            .values()
            .filter(|(worker, at)| worker.version == self.version && at.elapsed() < SILENCE);
        live.map(|(worker, _)| usize::from(worker.jobs)).sum()
    }

    /// Whether to stop hoping. Workers that have been seen get `patience` to come back.
    pub fn is_deserted(&self, patience: Duration) -> bool {
        let heard = lock(&self.heard);
        let ours = heard.values().filter(|(worker, _)| worker.version == self.version);
        match ours.map(|(_, at)| at).max() {
            Some(last) => last.elapsed() > patience,
            None => self.started.elapsed() > patience.min(SILENCE),
        }
    }

    /// Says that no worker is there, and which other versions are.
    pub fn absence(&self) -> String {
        let heard = lock(&self.heard);
        let others = heard.values().map(|(worker, _)| &worker.version);
        let others: BTreeSet<_> =
            others.filter(|other| **other != self.version).map(|other| excerpt(other)).collect();
        let absence = format!("no worker with Z3 {} answers", self.version);
        match Vec::from_iter(others).join(", ") {
            others if others.is_empty() => absence + " (start one with `oath worker --nats URL`)",
            others => format!("{absence} (there are workers with Z3 {others})"),
        }
    }
}
