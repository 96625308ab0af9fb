//! Which zone each function is in, and what it lacks to be there.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oath_check::{Row, Ruling, Standing, Verdict};
use oath_kernel::lang::Hash;
use serde::{Deserialize, Serialize};

use crate::{Config, Error, Graph, Law, Result, Zone, groups::matching, rows_of, ruling};

/// What the rules need to know of a function, beyond its verdicts. Its hash decides all of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Fact {
    pub terminates: bool,
    pub killed: usize,
    pub mutants: usize,
    /// The properties that a test case makes false, by position.
    pub falsified: Vec<usize>,
    /// Those with a test case that gives no value.
    pub indeterminate: Vec<usize>,
}

/// By the function's hash.
pub type Facts = HashMap<Hash, Fact>;

impl Fact {
    /// Why the score is under `floor` percent, if it is.
    pub(crate) fn under(&self, floor: usize, properties: usize) -> Option<String> {
        let Self { killed, mutants, .. } = self;
        match properties {
            0 if floor > 0 => Some("has no property".to_owned()),
            _ => (killed * 100 < floor * mutants).then(|| {
                format!("kills {killed} of its {mutants} mutants, which is under {floor}%")
            }),
        }
    }
}

/// A name wins over any pattern, and a longer pattern over a shorter.
pub fn assign(config: &Config, graph: &Graph) -> Result<Vec<Zone>> {
    let length = |pattern: &str| match graph.function(pattern) {
        Some(_) => usize::MAX,
        None => pattern.chars().filter(|c| *c != '*').count(),
    };
    let mut patterns: Vec<_> =
        config.zones.iter().map(|(text, zone)| (length(text), text, *zone)).collect();
    patterns.sort_by(|a, b| b.cmp(a));
    let mut winners = vec![None; graph.functions.len()];
    for (length, pattern, zone) in patterns {
        for node in matching(graph, pattern).map_err(|error| error.within("zones"))? {
            let (best, other, its_zone) = *winners[node].get_or_insert((length, pattern, zone));
            if best == length && its_zone != zone {
                let name = graph.name(node);
                return Err(Error(format!(
                    "zones: `{pattern}` and `{other}` disagree about `{name}`; list it by name"
                )));
            }
        }
    }
    for exception in &config.exceptions {
        let place = format!("the exception from `{}` to `{}`", exception.from, exception.to);
        let known = || graph.functions.iter().map(|(name, _)| *name);
        if let Some(name) =
            [&exception.from, &exception.to].iter().find(|name| graph.function(name).is_none())
        {
            return Err(Error::unknown("function", name, known()).within(place));
        }
        if exception.reason.trim().is_empty() {
            return Err(Error("it needs a reason".into()).within(place));
        }
    }
    Ok(winners.into_iter().map(|winner| winner.map_or(Zone::Draft, |(.., zone)| zone)).collect())
}

impl Law<'_> {
    /// Each function and its zone.
    pub fn zones(&self) -> impl Iterator<Item = (&str, Zone)> {
        self.graph.functions.iter().zip(&self.zones).map(|((name, _), zone)| (*name, *zone))
    }

    /// The zone of the function `name`.
    pub fn zone(&self, name: &str) -> Zone {
        self.graph.function(name).map_or(Zone::Draft, |node| self.zones[node])
    }

    /// The functions that `pattern` matches.
    pub fn matching(&self, pattern: &str) -> Result<Vec<&str>> {
        Ok(matching(&self.graph, pattern)?
            .into_iter()
            .map(|node| self.graph.functions[node].0)
            .collect())
    }

    /// The functions whose [`Fact`]s the rules ask for, and whether with a score.
    pub fn needs(&self) -> BTreeMap<Hash, bool> {
        let zoned = (0..self.zones.len()).filter(|node| self.zones[*node] > Zone::Draft);
        let zoned = zoned.map(|node| (node, self.config.floor() > 0));
        let all = zoned.chain(self.scored().map(|node| (node, true)));
        all.map(|(node, scored)| (self.graph.functions[node].1.hash, scored)).collect()
    }

    pub(crate) fn judge_zones(&self, rows: &[Row], facts: &Facts) -> Vec<Ruling> {
        let mut rulings = Vec::new();
        for zone in [Zone::Critical, Zone::Hardened] {
            let members: Vec<_> = self.zones().filter(|(_, its)| *its == zone).collect();
            let found: Vec<_> = members
                .iter()
                .flat_map(|(name, _)| self.judge_function(name, rows, facts))
                .collect();
            if !members.is_empty() && found.iter().all(|ruling| ruling.status == Standing::Waived) {
                let message =
                    format!("its rules are met by every function in it ({})", members.len());
                rulings.push(ruling("zone", &zone.to_string(), Standing::Holds, message));
            }
            rulings.extend(found);
        }
        rulings
    }

    /// What the function `name` lacks for its zone, and the exceptions that it relies on.
    pub fn judge_function(&self, name: &str, rows: &[Row], facts: &Facts) -> Vec<Ruling> {
        let Some(node) = self.graph.function(name).filter(|node| self.zones[*node] > Zone::Draft)
        else {
            return Vec::new();
        };
        let gaps = self.gaps(node, rows, facts).into_iter();
        let gaps = gaps.map(|gap| self.zone_ruling(&[node], Standing::Violated, gap));
        gaps.chain(self.judge_footing(name, rows)).collect()
    }

    fn zone_ruling(&self, path: &[usize], status: Standing, message: String) -> Ruling {
        self.along(path, ruling("zone", &self.zones[path[0]].to_string(), status, message))
    }

    /// Where the function `name` rests on a lower zone, with or without an exception.
    pub fn judge_footing(&self, name: &str, rows: &[Row]) -> Vec<Ruling> {
        let Some(node) = self.graph.function(name) else { return Vec::new() };
        let (zone, mut rulings) = (self.zones[node], Vec::new());
        let at = |path: &[usize], status, message| self.zone_ruling(path, status, message);
        let callees = self.graph.edges[node].iter().map(|callee| (*callee, None));
        let lemmas = rows_of(rows, name).flat_map(|row| &row.lemmas);
        let lemmas =
            lemmas.filter_map(|(owner, lemma)| Some((self.graph.function(owner)?, Some(lemma))));
        let mut seen = BTreeSet::new();
        let is_own =
            |node: usize| self.graph.functions.get(node).is_none_or(|(_, def)| !def.library);
        for (other, lemma) in callees.chain(lemmas).filter(|(other, _)| is_own(*other)) {
            let Some(lower) =
                self.zones.get(other).filter(|its| **its < zone && seen.insert(other))
            else {
                continue;
            };
            let to = self.graph.name(other);
            let rests = match lemma {
                None => format!("{name} calls {to}, which is {lower}"),
                Some(lemma) => format!("a proof of {name} uses {to}.{lemma}, which is {lower}"),
            };
            let mut exceptions = self.config.exceptions.iter();
            rulings.push(
                match exceptions.find(|exception| exception.from == name && exception.to == to) {
                    Some(exception) => {
                        at(&[node], Standing::Waived, format!("{rests}: {}", exception.reason))
                    }
                    None => at(&[node, other], Standing::Violated, rests),
                },
            );
        }
        rulings
    }

    fn gaps(&self, node: usize, rows: &[Row], facts: &Facts) -> Vec<String> {
        let ((name, def), is_critical) =
            (self.graph.functions[node], self.zones[node] == Zone::Critical);
        let must_confirm = self.config.confirm.is_some_and(|lowest| lowest <= self.zones[node]);
        let fact = facts.get(&def.hash).cloned().unwrap_or_default();
        let mut gaps =
            Vec::from_iter((!fact.terminates).then(|| format!("{name} is not known to terminate")));
        for (index, property) in def.properties.iter().enumerate() {
            let row = rows_of(rows, name).find(|row| row.property == property.id.property);
            let gap = match row.and_then(|row| row.verdict) {
                _ if row.is_some_and(|row| row.vacuous) => "is vacuous",
                Some(Verdict::Proven) if must_confirm && !row.is_some_and(Row::is_confirmed) => {
                    "is not confirmed by cvc5"
                }
                Some(Verdict::Proven) => continue,
                Some(Verdict::Refuted) => "is false",
                _ if fact.falsified.contains(&index) => "is false",
                _ if fact.indeterminate.contains(&index) => {
                    "is indeterminate: a test case gives no value"
                }
                _ if row.is_some_and(|row| row.raises) => "raises an error",
                _ if is_critical => "is not proven",
                _ => continue,
            };
            gaps.push(format!("{} {gap}", property.id));
        }
        let floor = self.config.floor().max(usize::from(is_critical && def.properties.is_empty()));
        gaps.extend(fact.under(floor, def.properties.len()).map(|why| format!("{name} {why}")));
        gaps
    }
}
