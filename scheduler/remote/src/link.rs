//! A connection, and the queue that the server keeps.

use std::time::Duration;

use async_nats::jetstream;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::{self, DiscardPolicy, RetentionPolicy, StorageType};
use oath_scheduler::Error;
use tokio::runtime::{Handle, Runtime};

use super::Server;
use super::wire::{self, Edition};

/// How often a worker says that it is still at work, and a run looks for its workers.
pub const BEAT: Duration = Duration::from_secs(1);

/// How long a worker may be silent before its task goes to another.
pub const SILENCE: Duration = Duration::from_secs(5);

/// How long the tasks of a run that has gone stay in the queue.
const KEEP_TASKS: Duration = Duration::from_secs(2 * 3600);

/// The thread that talks to the server.
pub struct Network {
    pub handle: Handle,
    runtime: Option<Runtime>,
}

impl Network {
    pub fn start(server: &Server) -> Result<Self, Error> {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder.worker_threads(1).thread_name("oath-nats").enable_all().build();
        let runtime = runtime.map_err(|error| server.error(error))?;
        Ok(Self { handle: runtime.handle().clone(), runtime: Some(runtime) })
    }
}

impl Drop for Network {
    /// Does not wait for a name lookup that is still under way.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

pub struct Link {
    pub client: async_nats::Client,
    pub jetstream: jetstream::Context,
    pub edition: Edition,
}

impl Link {
    pub async fn open(server: &Server, role: &str, version: &str) -> Result<Self, Error> {
        let client = server.log_in(role).await?;
        let edition = Edition { solver: version.to_owned(), search: server.search.to_owned() };
        let link = Self { jetstream: jetstream::new(client.clone()), client, edition };
        link.restore().await.map_err(|error| {
            server.error(format!(
                "{error}; it needs JetStream (`nats-server -js`), and this user needs access to that"
            ))
        })?;
        Ok(link)
    }

    /// Makes the queue, unless an operator or another client has. A server that restarts loses it.
    pub async fn restore(&self) -> Result<(), async_nats::Error> {
        let queue = stream::Config {
            name: wire::queue(),
            subjects: vec![wire::all_tasks()],
            retention: RetentionPolicy::WorkQueue,
            storage: StorageType::Memory,
            max_age: KEEP_TASKS,
            // A task is in the queue once, however often its run offers it.
            max_messages_per_subject: 1,
            discard: DiscardPolicy::New,
            discard_new_per_subject: true,
            ..Default::default()
        };
        Ok(self.jetstream.get_or_create_stream(queue).await.map(drop)?)
    }

    /// The consumer that all workers of this edition share.
    pub async fn consumer(&self) -> Result<PullConsumer, async_nats::Error> {
        let name = self.edition.name();
        let config = pull::Config {
            durable_name: Some(name.clone()),
            filter_subject: self.edition.task("*"),
            ack_wait: SILENCE,
            max_ack_pending: -1,
            max_waiting: u16::MAX.into(),
            ..Default::default()
        };
        let queue = self.jetstream.get_stream(wire::queue()).await?;
        Ok(queue.get_or_create_consumer(&name, config).await?)
    }
}
