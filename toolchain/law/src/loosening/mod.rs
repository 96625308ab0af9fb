//! Whether the rules still ask all that an earlier version of them did.
//!
//! Both versions are read against today's functions, so a rename or a new spelling changes nothing.

mod sentences;

use std::collections::{BTreeMap, BTreeSet};

use oath_check::{Baseline, Lock, Survey};
use oath_kernel::lang::Hash;

use crate::{Config, Law, Zone, assumptions, groups::matching, zones};

/// A rule that is gone, or may mean less.
#[derive(Clone, Debug)]
pub struct Loosened {
    /// Its key in a lock.
    pub key: String,
    /// What became of it.
    pub message: String,
    /// What it said.
    pub was: Option<String>,
}

type Recorded = BTreeMap<String, String>;

/// The names and texts of the rules of one kind.
fn of_kind<'a>(rules: &'a Recorded, kind: &'a str) -> impl Iterator<Item = (&'a str, &'a String)> {
    let name = move |key: &'a String| key.strip_prefix(kind)?.strip_prefix(' ');
    rules.iter().filter_map(move |(key, text)| Some((name(key)?, text)))
}

fn list(text: Option<&String>) -> Vec<String> {
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

fn words(sentence: &str) -> impl Iterator<Item = &str> {
    sentence.split(|c: char| c.is_whitespace() || "(),".contains(c)).filter(|word| !word.is_empty())
}

impl Law<'_> {
    /// The rules as a lock records them, with the zone of each function that is no draft.
    pub fn recorded(&self) -> Recorded {
        let (config, mut rules) = (self.config, Recorded::new());
        let mut add = |kind: &str, name: &str, text: &dyn ToString| {
            rules.insert(format!("{kind} {name}").trim_end().to_owned(), text.to_string());
        };
        let json = |list: &[String]| serde_json::Value::from(list);
        if !config.sources.is_empty() {
            add("sources", "", &json(&config.sources));
        }
        config.mutation_floor.iter().for_each(|floor| add("mutation-floor", "", floor));
        config.confirm.iter().for_each(|zone| add("confirm", "", zone));
        config.shape.iter().for_each(|pin| add("shape", "", &pin.to_lowercase()));
        config.zones.iter().for_each(|(pattern, zone)| add("pattern", pattern, zone));
        let zoned = self.zones().filter(|(_, zone)| *zone > Zone::Draft);
        zoned.for_each(|(name, zone)| add("zone", name, &zone));
        for exception in &config.exceptions {
            add("exception", &format!("{} {}", exception.from, exception.to), &exception.reason);
        }
        config.groups.iter().for_each(|(name, patterns)| add("group", name, &json(patterns)));
        config.claims.iter().for_each(|(name, text)| add("claim", name, text));
        for assumption in &self.assumptions {
            add("assumption", &assumption.stated.name, &assumptions::Earlier::from(assumption));
        }
        config.contract.criteria.iter().for_each(|(name, text)| add("criterion", name, text));
        config.contract.signers.iter().for_each(|(name, key)| add("signer", name, key));
        rules
    }

    /// A hash of what the rule `key` says among `rules`, to which an acceptance is tied.
    pub fn state(rules: &Recorded, key: &str) -> Option<Hash> {
        let text = rules.get(key)?;
        let groups = words(text).filter_map(|word| rules.get(&format!("group {word}")));
        Some(Hash::of(
            Vec::from_iter([text].into_iter().chain(groups).cloned()).join("\n").as_bytes(),
        ))
    }

    /// The rules of `lock` that these, which are over `survey`, do not keep.
    pub fn loosened(&self, lock: &Lock, survey: &Survey) -> Vec<Loosened> {
        let baseline = Baseline::new(survey, lock);
        let earlier = Earlier { law: self, lock, renames: baseline.renames() };
        let mut found =
            [earlier.zones(), earlier.permissions(), earlier.assumptions(), earlier.sentences()]
                .concat();
        let now = self.recorded();
        if let Some(pin) = lock.rules.get("shape").filter(|pin| now.get("shape") != Some(pin)) {
            let how = if now.contains_key("shape") { "another shape is pinned" } else { GONE };
            found.push(Loosened {
                key: "shape".into(),
                message: how.into(),
                was: Some(pin.clone()),
            });
        }
        let roots = |rules: &Recorded| list(rules.get("sources"));
        let is_left = |root: &String| !roots(&now).contains(root);
        let is_narrower = now.contains_key("sources")
            && (!lock.rules.contains_key("sources") || roots(&lock.rules).iter().any(is_left));
        if is_narrower
            && !lock.rules.is_empty()
            && let Some(name) =
                lock.definitions.keys().find(|name| baseline.definition(name).is_none())
        {
            found.push(
                earlier.loosened(
                    "sources",
                    format!("they changed, and {name} is no longer among them"),
                ),
            );
        }
        found
    }
}

const GONE: &str = "it is gone from oath.toml";

/// A lock's rules beside today's.
struct Earlier<'a> {
    law: &'a Law<'a>,
    lock: &'a Lock,
    renames: BTreeMap<String, String>,
}

impl Earlier<'_> {
    fn loosened(&self, key: &str, message: String) -> Loosened {
        Loosened { key: key.to_owned(), message, was: self.lock.rules.get(key).cloned() }
    }

    fn today<'n>(&'n self, name: &'n str) -> &'n str {
        self.renames.get(name).map_or(name, String::as_str)
    }

    /// The zone that the old rules give each of today's functions.
    fn old_zones(&self) -> Vec<Zone> {
        let (graph, rules) = (&self.law.graph, &self.lock.rules);
        let patterns = of_kind(rules, "pattern")
            .filter_map(|(pattern, zone)| {
                Some((self.today(pattern).to_owned(), zone.parse().ok()?))
            })
            .filter(|(pattern, _)| matching(graph, pattern).is_ok());
        let config = Config::of_zones(patterns.collect());
        let mut zones = zones::assign(&config, graph)
            .unwrap_or_else(|_| vec![Zone::Draft; graph.functions.len()]);
        // A function that was there keeps its zone, whichever patterns its new name matches.
        for name in self.lock.definitions.keys() {
            if let Some(node) = graph.function(self.today(name)) {
                let zone = rules.get(&format!("zone {name}")).and_then(|zone| zone.parse().ok());
                zones[node] = zone.unwrap_or_default();
            }
        }
        zones
    }

    fn zones(&self) -> Vec<Loosened> {
        let old = self.old_zones();
        let lowered = self.law.zones().zip(&old).filter(|((_, now), was)| now < was);
        let mut found = Vec::from_iter(lowered.map(|((name, now), was)| Loosened {
            key: format!("zone {name}"),
            message: format!("{name} is {now} now"),
            was: Some(was.to_string()),
        }));
        let floor = self.lock.rules.get("mutation-floor").and_then(|floor| floor.parse().ok());
        let (was, now) = (floor.unwrap_or(Config::default().floor()), self.law.config.floor());
        if now < was && old.iter().any(|zone| *zone > Zone::Draft) {
            found.push(self.loosened("mutation-floor", format!("it fell from {was} to {now}")));
        }
        let was = self.lock.rules.get("confirm").and_then(|zone| zone.parse::<Zone>().ok());
        match (was, self.law.config.confirm) {
            (Some(_), None) => found.push(self.loosened("confirm", GONE.into())),
            (Some(was), Some(now)) if now > was => {
                found.push(self.loosened("confirm", format!("it rose from {was} to {now}")))
            }
            _ => {}
        }
        found
    }

    /// New exceptions and signers, each of which lets an old rule be broken.
    fn permissions(&self) -> Vec<Loosened> {
        let (config, rules, zones) = (self.law.config, &self.lock.rules, self.old_zones());
        let pairs = of_kind(rules, "exception").filter_map(|(pair, _)| pair.split_once(' '));
        let known = BTreeSet::from_iter(pairs.map(|(from, to)| (self.today(from), self.today(to))));
        let was_bound =
            |name| self.law.graph.function(name).is_some_and(|node| zones[node] > Zone::Draft);
        let exceptions = config.exceptions.iter();
        let exceptions =
            exceptions.filter(|it| was_bound(&it.from) && !known.contains(&(&it.from, &it.to)));
        let mut found = Vec::from_iter(exceptions.map(|new| {
            let message = format!("it is new, and lets {} rest on a lower zone", new.from);
            self.loosened(&format!("exception {} {}", new.from, new.to), message)
        }));
        let can_be_waived =
            of_kind(rules, "claim").chain(of_kind(rules, "criterion")).next().is_some();
        for (name, key) in config.contract.signers.iter().filter(|_| can_be_waived) {
            if of_kind(rules, "signer").all(|(_, old)| *old != key.to_string()) {
                let message = "this key is new, and may waive any criterion".to_owned();
                found.push(self.loosened(&format!("signer {name}"), message));
            }
        }
        found
    }

    fn assumptions(&self) -> Vec<Loosened> {
        let today = Vec::from_iter(&self.law.assumptions);
        let lost = |(name, text): (&str, &String)| {
            let namesake = today.iter().find(|it| it.stated.name == name);
            let message = match (assumptions::Earlier::parse(text), namesake) {
                (Some(old), _) if old.is_kept_by(&today) => return None,
                (Some(old), Some(new)) => old.shortfall(new),
                (None, Some(_)) => "the lock's record of it cannot be read".to_owned(),
                (_, None) => GONE.to_owned(),
            };
            Some(self.loosened(&format!("assumption {name}"), message))
        };
        of_kind(&self.lock.rules, "assumption").filter_map(lost).collect()
    }
}
