//! A second solver, cvc5, which answers again the goals that Z3 has closed.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;
use std::{fmt::Write, fs, io};

use crate::cache::digest;
use crate::dialect::{Dialect, WARM_BUDGET};
use crate::farm::Solvers;
use crate::lane::Context;
use crate::script::{self, ASK_END};
use crate::{Answer, Config, Error, Farm, Query, config, private_folder};

/// cvc5's resource limit for one goal, in its own units.
const BUDGET: u64 = 1_000_000;

/// Its resource count does not bound its time on nonlinear numbers either.
const WATCHDOG: Duration = Duration::from_secs(10);

/// The folder for the transcripts of disputes, within the cache's.
const DISPUTES: &str = "disputes";

/// What the second solver says of a goal to which Z3 answered `unsat`. The worst is the greatest.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opinion {
    /// `unsat` too.
    Agrees,
    /// No answer: it gave up, met a limit or failed.
    Abstains,
    /// `sat`, so one of the two is wrong. The words name both, and their transcripts.
    Disputes(String),
}

/// cvc5's lanes in a farm, whose cache, counts and cancelling they share.
pub struct SecondSolver {
    solvers: Solvers,
    cache_folder: Option<PathBuf>,
    warning: OnceLock<String>,
}

impl SecondSolver {
    /// Finds cvc5 (`named`, else `OATH_CVC5`, else the one on `PATH`), and has it answer the canary.
    /// The transcripts of disputes go under `cache_folder`, whether or not the cache is used.
    pub fn start(
        farm: &Farm,
        named: Option<&Path>,
        cache_folder: Option<PathBuf>,
    ) -> Result<Self, Error> {
        let Context { config, cancel, .. } = &farm.z3.context;
        let config = Config { solver: config::find_second_solver(named)?, ..config.clone() };
        let context = Context { config, dialect: Dialect::Cvc5, cancel: cancel.clone() };
        let solvers = Solvers::start(context)?;
        if let Some(mut lane) = solvers.pool.borrow("", false) {
            let canary = Query { budget: WARM_BUDGET, ..script::canary() };
            let checked = lane.solve(&solvers.context, "", &canary, &[]);
            checked.map_err(|why| farm.excuse(&solvers, why)).ok();
        }
        farm.broken().map_or(Ok(Self { solvers, cache_folder, warning: OnceLock::new() }), Err)
    }

    /// cvc5's version, such as `1.0.3`.
    pub fn version(&self) -> &str {
        &self.solvers.version
    }

    /// Says where the transcripts are, once there has been a dispute.
    pub fn warning(&self) -> Option<String> {
        self.warning.get().cloned()
    }

    /// Its opinion of `closed`, to which the Z3 of `farm` answered `unsat`.
    pub fn opinion(&self, farm: &Farm, closed: &Query) -> Opinion {
        for budget in [WARM_BUDGET, BUDGET] {
            let query = Query {
                watchdog: WATCHDOG,
                deadline: closed.deadline,
                ..Query::new(closed.text.clone(), budget)
            };
            match farm.attempt(&self.solvers, &query, &[]).0.answer {
                Answer::Unsat { .. } => return Opinion::Agrees,
                Answer::Sat => return Opinion::Disputes(self.dispute(farm, closed, &query)),
                _ => {}
            }
        }
        Opinion::Abstains
    }

    fn dispute(&self, farm: &Farm, closed: &Query, query: &Query) -> String {
        let name =
            digest(&[query.text.as_bytes()])[..6].iter().fold(String::new(), |mut name, byte| {
                let _ = write!(name, "{byte:02x}");
                name
            });
        let disagree = format!("Z3 {} and cvc5 {} disagree", farm.version(), self.version());
        let (kept, place) = match self.keep_transcripts(farm, closed, query, &name) {
            Ok(folder) => (
                format!(
                    "the transcripts are {DISPUTES}/{name}.z3.smt2 and {DISPUTES}/{name}.cvc5.smt2 in the cache's folder"
                ),
                format!("their transcripts are in {}", folder.display()),
            ),
            Err(error) => {
                let lost = format!("the transcripts could not be kept: {error}");
                (lost.clone(), lost)
            }
        };
        self.warning.get_or_init(|| format!("{disagree}, so one of them is wrong; {place}"));
        format!("{disagree} on a goal of its proof: Z3 answered `unsat`, and cvc5 `sat`\n{kept}")
    }

    /// Runs each solver afresh, and writes its script with its reply as comments.
    fn keep_transcripts(
        &self,
        farm: &Farm,
        closed: &Query,
        query: &Query,
        name: &str,
    ) -> io::Result<PathBuf> {
        let cache = self.cache_folder.as_ref().ok_or_else(|| io::Error::other("give --cache"))?;
        let folder = cache.join(DISPUTES);
        private_folder(&folder)?;
        let (first, script) = (farm.transcript(closed), Dialect::Cvc5.check(query));
        let mut lane = self.solvers.pool.borrow("", false).ok_or(io::ErrorKind::Interrupted)?;
        let second =
            lane.run_once(&self.solvers.context, &(script.clone() + ASK_END), (WATCHDOG, None))?;
        for (solver, script, said) in [
            ("z3", first.script, first.stdout + &first.stderr),
            ("cvc5", script, second.stdout + &second.stderr),
        ] {
            let reply = said.lines().fold(String::new(), |reply, line| reply + "; " + line + "\n");
            let text = format!("; Run it with `{solver} FILE`.\n{script}; The reply:\n{reply}");
            fs::write(folder.join(format!("{name}.{solver}.smt2")), text)?;
        }
        Ok(folder)
    }
}
