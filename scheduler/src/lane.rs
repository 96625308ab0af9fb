//! A lane solves one goal at a time, on the caller's thread, with solvers that it keeps warm.

use std::time::Duration;

use tokio::runtime::Runtime;

use crate::dialect::Dialect;
use crate::process::{Cancel, Output, Process, Stop, Wait};
use crate::reply::{self, Outcome};
use crate::script::{self, ASK_CORE, ASK_END};
use crate::{Answer, Config, Query};

/// How many idle processes a lane keeps, each with other options.
const WARM_PROCESSES: usize = 8;

/// How long a solver may take to start.
const START_PATIENCE: Duration = Duration::from_secs(20);

/// How long a solver may take to forget a goal, before a new one takes its place.
const RESET_PATIENCE: Duration = Duration::from_secs(2);

/// Why a goal never reached a solver.
pub enum NoSolver {
    /// The solver failed its canary, so nothing that it says can be believed.
    Broken(String),
    /// This attempt failed, and another may not.
    Unavailable(Answer),
}

/// What a lane needs from its farm.
pub struct Context {
    /// The solver and its limits.
    pub config: Config,
    /// Which solver that is.
    pub dialect: Dialect,
    /// Ends every dialogue.
    pub cancel: Cancel,
}

/// A process that passed its canary, and has been told to forget its last goal.
struct Warm {
    settings: String,
    process: Process,
}

/// Solves one goal at a time, with processes that it keeps warm.
pub struct Lane {
    pub(crate) index: usize,
    /// Least recently used first.
    warm: Vec<Warm>,
    runtime: Option<Runtime>,
}

impl Lane {
    /// A lane with no process yet.
    pub fn new(index: usize) -> Self {
        Self { index, warm: vec![], runtime: None }
    }

    pub(crate) fn is_warm_for(&self, settings: &str) -> bool {
        self.warm.iter().any(|warm| warm.settings == settings)
    }

    pub(crate) fn retire_all(&mut self) {
        self.warm.clear();
    }

    /// Checks `query` under `settings`, and reads the values of `terms` if there is a model.
    pub fn solve(
        &mut self,
        context: &Context,
        settings: &str,
        query: &Query,
        terms: &[String],
    ) -> Result<Outcome, NoSolver> {
        if context.dialect.wants_own_process(query) {
            let commands = context.dialect.check(query) + ASK_END;
            let output = self.run_once(context, &commands, query.wait()).map_err(unavailable)?;
            return Ok(context.dialect.read(&output, query));
        }
        let runtime = runtime(&mut self.runtime).map_err(unavailable)?;
        let warm = &mut self.warm;
        runtime.block_on(async {
            let mut reused = take_warm(warm, settings, context).await;
            loop {
                let was_warm = reused.is_some();
                let mut process = match reused.take() {
                    Some(process) => process,
                    None => start_checked(context, settings).await?,
                };
                let (outcome, healthy) = converse(&mut process, context, query, terms).await;
                if healthy {
                    keep_warm(warm, settings, process).await;
                }
                // Earlier goals may be to blame, and an answer must not depend on them.
                if !(was_warm && matches!(outcome.answer, Answer::Fault(_) | Answer::OutOfMemory)) {
                    return Ok(outcome);
                }
            }
        })
    }

    /// A solver under `settings` that remembers nothing.
    pub(crate) fn lend(&mut self, context: &Context, settings: &str) -> Result<Process, NoSolver> {
        runtime(&mut self.runtime).map_err(unavailable)?.block_on(async {
            match take_warm(&mut self.warm, settings, context).await {
                Some(process) => Ok(process),
                None => start_checked(context, settings).await,
            }
        })
    }

    /// Puts `commands` to a solver that this lane has lent.
    pub(crate) fn ask(
        &self,
        process: &mut Process,
        context: &Context,
        commands: &str,
        wait: Wait,
    ) -> Output {
        let runtime = self.runtime.as_ref().expect("lending a solver starts the runtime");
        runtime.block_on(process.ask_until(commands, wait, &context.cancel))
    }

    /// Takes back a healthy solver.
    pub(crate) fn take_back(&mut self, settings: &str, process: Process) {
        if let Some(runtime) = &self.runtime {
            runtime.block_on(keep_warm(&mut self.warm, settings, process));
        }
    }

    /// Runs `commands` in a process of their own.
    pub(crate) fn run_once(
        &mut self,
        context: &Context,
        commands: &str,
        wait: Wait,
    ) -> std::io::Result<Output> {
        runtime(&mut self.runtime)?.block_on(async {
            Ok(start(context)?.ask_until(commands, wait, &context.cancel).await)
        })
    }

    /// Asks the solver for its version.
    pub fn version(&mut self, context: &Context) -> Result<String, String> {
        let (name, (flag, before)) = (context.dialect.name(), context.dialect.version());
        let output = runtime(&mut self.runtime).and_then(|runtime| {
            runtime.block_on(async {
                let mut process = Process::start(context, &[flag.into()])?;
                Ok(process.ask("", START_PATIENCE, &context.cancel).await)
            })
        });
        let Output { stdout, stderr, .. } = output.map_err(|error| error.to_string())?;
        let line = stdout.lines().find_map(|line| Some(line.split_once(before)?.1));
        let version = line.and_then(|rest| rest.split_whitespace().next());
        version.map(reply::excerpt).ok_or_else(|| match reply::excerpt(&(stdout + &stderr)) {
            said if said.is_empty() => "it printed nothing when asked for its version".into(),
            said => format!("asked for {name}'s version, it printed: {said}"),
        })
    }
}

fn runtime(slot: &mut Option<Runtime>) -> std::io::Result<&Runtime> {
    let runtime = match slot.take() {
        Some(runtime) => runtime,
        None => tokio::runtime::Builder::new_current_thread().enable_all().build()?,
    };
    Ok(slot.insert(runtime))
}

fn unavailable(error: std::io::Error) -> NoSolver {
    NoSolver::Unavailable(Answer::Fault(format!("the solver could not be started: {error}")))
}

fn reset() -> String {
    format!("(reset)\n{ASK_END}")
}

fn is_silent(output: &Output) -> bool {
    output.stop == Stop::Finished && output.stdout.is_empty() && output.stderr.is_empty()
}

async fn keep_warm(warm: &mut Vec<Warm>, settings: &str, mut process: Process) {
    if process.send(&reset()).await {
        if warm.len() == WARM_PROCESSES {
            warm.remove(0);
        }
        warm.push(Warm { settings: settings.to_owned(), process });
    }
}

async fn take_warm(warm: &mut Vec<Warm>, settings: &str, context: &Context) -> Option<Process> {
    let position = warm.iter().position(|warm| warm.settings == settings)?;
    let mut process = warm.remove(position).process;
    is_silent(&process.ask("", RESET_PATIENCE, &context.cancel).await).then_some(process)
}

fn start(context: &Context) -> std::io::Result<Process> {
    Process::start(context, &context.dialect.arguments(&context.config))
}

/// Starts a solver, has it answer the canary, and only then gives it its options.
async fn start_checked(context: &Context, settings: &str) -> Result<Process, NoSolver> {
    let mut process = start(context).map_err(unavailable)?;
    let canary = Query { watchdog: START_PATIENCE, ..script::canary() };
    let problem = match converse(&mut process, context, &canary, &[]).await {
        (Outcome { answer: Answer::Sat, .. }, true) => None,
        (outcome, _) => Some(match outcome.answer {
            Answer::Cancelled => return Err(NoSolver::Unavailable(Answer::Cancelled)),
            Answer::Unsat { .. } => "it answered `unsat` to a goal that has a model".into(),
            Answer::Fault(problem) => format!("on a trivial goal, {problem}"),
            Answer::OutOfMemory => "it ran out of memory on a trivial goal".into(),
            _ => "it did not solve a trivial goal".into(),
        }),
    };
    if let Some(problem) = problem {
        return Err(NoSolver::Broken(problem));
    }
    let commands = format!("(reset)\n{}{settings}{ASK_END}", context.dialect.preamble());
    let output = process.ask(&commands, START_PATIENCE, &context.cancel).await;
    match output.stop {
        _ if is_silent(&output) => Ok(process),
        Stop::Cancelled => Err(NoSolver::Unavailable(Answer::Cancelled)),
        _ => {
            let said = reply::excerpt(&(output.stdout + &output.stderr));
            let fault = Answer::Fault(format!("the solver refused its options: {said}"));
            Err(NoSolver::Unavailable(fault))
        }
    }
}

/// The dialogue about one goal. Also says whether the process is fit for another.
async fn converse(
    process: &mut Process,
    context: &Context,
    query: &Query,
    terms: &[String],
) -> (Outcome, bool) {
    let mut ask = async |commands: String| {
        process.ask_until(&(commands + ASK_END), query.wait(), &context.cancel).await
    };
    let mut output = ask(context.dialect.check(query)).await;
    let mut outcome = context.dialect.read(&output, query);
    match outcome.answer {
        _ if outcome.hung => {}
        Answer::Unsat { .. } if query.core => {
            output = ask(ASK_CORE.into()).await;
            match reply::core(&output, query) {
                Ok(core) => outcome.answer = Answer::Unsat { core },
                Err(Answer::TimedOut) => outcome = Outcome::before_hang(outcome.answer, query),
                Err(answer) => outcome = Outcome::failed(answer, query),
            }
        }
        Answer::Sat | Answer::Incomplete | Answer::OutOfBudget if !terms.is_empty() => {
            output = ask(script::ask_values(terms)).await;
            match reply::values(&output, terms.len()) {
                Ok(values) => outcome.values = values,
                Err(answer) => outcome = Outcome::failed(answer, query),
            }
        }
        _ => {}
    }
    let abnormal = matches!(outcome.answer, Answer::Fault(_) | Answer::OutOfMemory);
    (outcome, output.stop == Stop::Finished && !abnormal)
}
