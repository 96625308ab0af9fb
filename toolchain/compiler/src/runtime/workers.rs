//! The threads that run a handler. A value stays on its thread, so each has its own capabilities.

use std::{
    io::{Write, stderr},
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Instant,
};

use hyper::{Response, StatusCode, body::Bytes};
use tokio::sync::oneshot;

use super::{
    error::{Error, Run},
    exchange::{self, Head, Refusal},
    launch::{Launch, refuse},
    stack,
    value::Value,
};

/// More than most machines have cores, since a handler may wait for `fetch`.
const WORKERS: usize = 16;

/// The client learns nothing of the cause, which goes to stderr.
const FAILED: Refusal = (StatusCode::INTERNAL_SERVER_ERROR, "the handler failed");
const LATE: Refusal = (StatusCode::SERVICE_UNAVAILABLE, "the handler ran out of time");

type Answer = Result<Response<Bytes>, Refusal>;

struct Job {
    head: Head,
    body: Bytes,
    deadline: Instant,
    reply: oneshot::Sender<Answer>,
}

pub struct Workers(mpsc::Sender<Job>);

impl Workers {
    /// Returns once every worker has its capabilities.
    pub fn start(launch: Launch) -> Run<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let (launch, queue) = (Arc::new(launch), Arc::new(Mutex::new(queue)));
        for _ in 0..WORKERS {
            let (launch, queue, (ready, outcome)) =
                (launch.clone(), queue.clone(), mpsc::channel());
            let work = move || {
                let record = match stack::run(|| launch.supply()) {
                    Ok(record) => record,
                    Err(error) => return drop(ready.send(Err(error))),
                };
                let _ = ready.send(Ok(()));
                let next = || queue.lock().ok()?.recv().ok();
                while let Some(job) = next() {
                    let answer = handle(&launch, record.as_ref(), &job);
                    let _ = job.reply.send(answer);
                }
                // The process is ending, and a long setting is too deep to drop on this stack.
                std::mem::forget(record);
            };
            let _ = thread::Builder::new().spawn(work);
            outcome.recv().unwrap_or_else(|_| refuse("cannot start a thread"))?;
        }
        Ok(Self(jobs))
    }

    /// The wait for a free worker counts towards `deadline`.
    pub async fn answer(&self, head: Head, body: Bytes, deadline: Instant) -> Answer {
        let (reply, answer) = oneshot::channel();
        self.0.send(Job { head, body, deadline, reply }).map_err(|_| FAILED)?;
        let answer = tokio::time::timeout_at(deadline.into(), answer).await;
        answer.map_err(|_| LATE)?.map_err(|_| FAILED)?
    }
}

fn handle(launch: &Launch, record: Option<&Value>, job: &Job) -> Answer {
    stack::set_deadline(job.deadline);
    let outcome = stack::run(|| {
        stack::check_time()?;
        Ok(exchange::response(&launch.enter(record, &job.head.request(&job.body))?))
    });
    let (refusal, cause) = match outcome {
        Ok(Ok(response)) => return Ok(response),
        Ok(Err(fault)) => (FAILED, fault.to_owned()),
        Err(error) => (if *error == Error::OutOfTime { LATE } else { FAILED }, error.to_string()),
    };
    // A query may hold a secret.
    let path = job.head.target.split('?').next().unwrap_or_default();
    let _ = writeln!(stderr(), "error: {} {path}: {cause}", job.head.method);
    Err(refusal)
}
