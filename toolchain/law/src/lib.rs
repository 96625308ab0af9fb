//! Zones, claims, assumptions, contracts, evidence and notes. Internal to oath, with no stable interface.
//!
//! A [`Config`] is `oath.toml` as written, and a [`Law`] is the same with every name looked up.
//! Given a check's rows and some [`Facts`], a law gives rulings. Nothing here runs a solver or
//! touches a file.

pub mod assumptions;
mod bound;
mod claims;
pub mod config;
mod contract;
pub mod diff;
pub mod evidence;
mod graph;
mod groups;
pub mod ledger;
mod loosening;
pub mod model;
pub mod notes;
mod sentence;
mod zones;

use std::collections::BTreeMap;

use oath_check::{Row, Ruling, Standing, Survey};
use oath_kernel::lang::{Env, Hash};
use oath_syntax::Names;

pub use config::{Config, Zone};
use graph::Graph;
pub use loosening::Loosened;
pub use zones::{Fact, Facts};

/// Why `oath.toml` makes no sense.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

/// The result of reading or applying a law.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn within(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }

    fn newer(format: impl std::fmt::Display) -> Self {
        Self(format!("its format, {format}, is newer than this oath reads; upgrade oath"))
    }

    fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let nearest = known.map(|known| (strsim::osa_distance(name, known), known)).min();
        let guess = nearest.filter(|(distance, _)| *distance <= name.len().div_ceil(4));
        let guess = guess.map(|(_, name)| format!("; did you mean `{name}`?")).unwrap_or_default();
        Self(format!("there is no {what} called `{name}`{guess}"))
    }
}

/// A project's rules, with every name in them found in its sources.
pub struct Law<'a> {
    config: &'a Config,
    graph: Graph<'a>,
    groups: groups::Groups<'a>,
    /// The zone of each of the graph's functions.
    zones: Vec<Zone>,
    claims: BTreeMap<&'a str, claims::Claim>,
    criteria: BTreeMap<&'a str, contract::Criterion>,
    assumptions: Vec<assumptions::Assumption<'a>>,
    observations: assumptions::Observations,
}

impl<'a> Law<'a> {
    /// Fails if a sentence does not parse, or a name or pattern in `config` matches nothing.
    pub fn new(
        config: &'a Config,
        env: &'a Env,
        names: &Names,
        survey: &'a Survey,
    ) -> Result<Self> {
        let graph = Graph::new(env, survey);
        let groups = groups::Groups::new(config, &graph)?;
        let zones = zones::assign(config, &graph)?;
        let mut law = Self { zones, ..Self::without_rules(config, graph, groups) };
        law.assumptions = law.read_assumptions(names)?;
        for (name, text) in &config.claims {
            let claim = law.claim(text).map_err(|error| error.within(format!("claim `{name}`")))?;
            law.claims.insert(name, claim);
        }
        for (name, text) in &config.contract.criteria {
            let place = format!("criterion `{name}`");
            law.criteria.insert(name, law.criterion(text).map_err(|error| error.within(place))?);
        }
        if config.shape.as_ref().is_some_and(|pin| pin.to_lowercase().parse::<Hash>().is_err()) {
            return Err(Error("shape: expected the 64 digits that `oath graph` prints".into()));
        }
        law.check_waivers()?;
        Ok(law)
    }

    fn without_rules(config: &'a Config, graph: Graph<'a>, groups: groups::Groups<'a>) -> Self {
        let (zones, claims, criteria, assumptions, observations) = Default::default();
        Self { config, graph, groups, zones, claims, criteria, assumptions, observations }
    }

    /// What every rule says, given the rows of a whole check and the facts that [`Self::needs`].
    pub fn judge(&self, rows: &[Row], facts: &Facts) -> Vec<Ruling> {
        let mut rulings = self.judge_zones(rows, facts);
        for name in self.claims.keys() {
            rulings.extend(self.excuse(name, self.judge_claim(name), rows, facts));
        }
        rulings.extend(self.config.shape.iter().map(|pinned| self.judge_shape(pinned)));
        rulings.extend(self.criteria.keys().map(|name| self.judge_criterion(name, rows, facts)));
        rulings
    }

    /// Whether any rule asks for proofs that a second solver has confirmed.
    pub fn needs_confirmation(&self) -> bool {
        let asks = |it: &_| matches!(it, contract::Criterion::Proven { confirmed: true, .. });
        self.config.confirm.is_some() || self.criteria.values().any(asks)
    }

    fn judge_shape(&self, pinned: &str) -> Ruling {
        let shape = self.graph.shape().to_string();
        match shape.eq_ignore_ascii_case(pinned) {
            true => {
                ruling("shape", "pin", Standing::Holds, format!("the graph's shape is {shape}"))
            }
            false => {
                let message = format!("the graph's shape is {shape}, and oath.toml pins {pinned}");
                ruling("shape", "pin", Standing::Violated, message)
            }
        }
    }

    /// `ruling`, placed at the first function of `path`, and showing the path if it has steps.
    fn along(&self, path: &[usize], ruling: Ruling) -> Ruling {
        let first = path.first().and_then(|node| self.graph.functions.get(*node));
        let origin = first.map(|(_, definition)| &definition.origin);
        let steps = path.iter().filter(|_| path.len() > 1);
        Ruling {
            path: steps.map(|node| self.graph.name(*node)).collect(),
            file: origin.map(|origin| origin.file.clone()),
            line: origin.map(|origin| origin.line),
            ..ruling
        }
    }
}

fn ruling(kind: &str, rule: &str, status: Standing, message: String) -> Ruling {
    let (kind, rule) = (kind.to_owned(), rule.to_owned());
    Ruling { kind, rule, status, message, path: Vec::new(), file: None, line: None }
}

/// The rows of `definition`'s present properties, from sorted `rows`.
fn rows_of<'r>(rows: &'r [Row], definition: &'r str) -> impl Iterator<Item = &'r Row> {
    let rest = &rows[rows.partition_point(|row| *row.definition < *definition)..];
    rest.iter()
        .take_while(move |row| row.definition == definition)
        .filter(|row| row.verdict.is_some())
}
