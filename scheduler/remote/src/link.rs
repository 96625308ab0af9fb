//! A connection, and the queue and shared answers that the server keeps for one version of Z3.

use std::time::Duration;

use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::{self, DiscardPolicy, RetentionPolicy, StorageType};
use async_nats::jetstream::{self, kv};
use oath_scheduler::Error;
use tokio::runtime::{Handle, Runtime};

use super::Server;
use super::wire::PROTOCOL;

/// How often a worker says that it is still at work, and a run looks for its workers.
pub const BEAT: Duration = Duration::from_secs(1);

/// How long a worker may be silent before its goal goes to another.
pub const SILENCE: Duration = Duration::from_secs(5);

/// How long the goals of a run that has gone stay in the queue.
const KEEP_GOALS: Duration = Duration::from_secs(2 * 3600);

const KEEP_ANSWERS: Duration = Duration::from_secs(7 * 24 * 3600);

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
    pub answers: kv::Store,
    pub names: Names,
}

/// The names of things on the server. They hold the solver's version, which keeps versions apart.
pub struct Names {
    version: String,
}

impl Names {
    pub fn roll_call() -> String {
        format!("{PROTOCOL}.workers")
    }

    pub fn goal(&self, ticket: &str) -> String {
        format!("{PROTOCOL}.goal.{}.{ticket}", self.version)
    }

    pub fn response(&self, ticket: &str) -> String {
        format!("{PROTOCOL}.answer.{}.{ticket}", self.version)
    }

    fn store(&self, what: &str) -> String {
        format!("{PROTOCOL}-{what}-{}", self.version)
    }
}

impl Link {
    pub async fn open(server: &Server, role: &str, version: &str) -> Result<Self, Error> {
        let client = server.log_in(role).await?;
        let jetstream = jetstream::new(client.clone());
        let names = Names { version: version.replace(|c: char| !c.is_ascii_alphanumeric(), "_") };
        let answers = provide(&jetstream, &names).await.map_err(|error| {
            server.error(format!(
                "{error}; it needs JetStream (`nats-server -js`), and this user needs access to that"
            ))
        })?;
        Ok(Self { client, jetstream, answers, names })
    }

    /// Makes again whatever the server has lost, as it does the queue when it restarts.
    pub async fn restore(&self) -> Result<(), async_nats::Error> {
        provide(&self.jetstream, &self.names).await.map(drop)
    }

    /// The consumer that all workers share.
    pub async fn consumer(&self) -> Result<PullConsumer, async_nats::Error> {
        let name = "workers";
        let config = pull::Config {
            durable_name: Some(name.into()),
            ack_wait: SILENCE,
            max_ack_pending: -1,
            max_waiting: u16::MAX.into(),
            ..Default::default()
        };
        let queue = self.jetstream.get_stream(self.names.store("goals")).await?;
        Ok(queue.get_or_create_consumer(name, config).await?)
    }
}

/// Makes the queue and the bucket of answers, unless an operator or another client has.
async fn provide(
    jetstream: &jetstream::Context,
    names: &Names,
) -> Result<kv::Store, async_nats::Error> {
    let queue = stream::Config {
        name: names.store("goals"),
        subjects: vec![names.goal("*")],
        retention: RetentionPolicy::WorkQueue,
        storage: StorageType::Memory,
        max_age: KEEP_GOALS,
        // A goal is in the queue once, however many runs ask it and however often.
        max_messages_per_subject: 1,
        discard: DiscardPolicy::New,
        discard_new_per_subject: true,
        ..Default::default()
    };
    jetstream.get_or_create_stream(queue).await?;
    let bucket = names.store("answers");
    // `create_key_value` makes this stream too, but cannot read the account of a 2.9 server.
    let answers = stream::Config {
        name: format!("KV_{bucket}"),
        subjects: vec![format!("$KV.{bucket}.>")],
        max_age: KEEP_ANSWERS,
        max_messages_per_subject: 1,
        discard: DiscardPolicy::New,
        allow_direct: true,
        allow_rollup: true,
        deny_delete: true,
        ..Default::default()
    };
    jetstream.get_or_create_stream(answers).await?;
    Ok(jetstream.get_key_value(bucket).await?)
}
