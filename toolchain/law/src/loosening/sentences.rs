//! Whether the claims and the criteria still ask all that earlier ones did.

use super::{Earlier, GONE, Loosened, list, of_kind, words};
use crate::{
    Config, Law,
    assumptions::{self, Assumption},
    claims::Claim,
    contract::Criterion,
    groups::{Glob, Groups, Members, matching},
};

impl Earlier<'_> {
    /// Whether the contract still needs a check of all that `pattern` picked then, and picks now.
    /// An assumption that keeps its name and asks less is reported on its own.
    fn is_still_checked(&self, pattern: &str) -> bool {
        let law = self.law;
        let required = law.criteria.values().flat_map(|criterion| match criterion {
            Criterion::Checked(pattern) => law.assumptions_called(pattern).collect(),
            _ => Vec::new(),
        });
        let required: Vec<&Assumption> = required.collect();
        let is_required = |name: &str, asked: Option<assumptions::Earlier>| {
            required.iter().any(|it| it.stated.name == name)
                || asked.is_some_and(|asked| asked.is_kept_by(&required))
        };
        let glob = Glob::new(pattern);
        let mut then =
            of_kind(&self.lock.rules, "assumption").filter(|(name, _)| glob.matches(name));
        then.all(|(name, text)| is_required(name, assumptions::Earlier::parse(text)))
            && law
                .assumptions_called(pattern)
                .all(|it| is_required(&it.stated.name, Some(it.into())))
    }

    /// Patterns that pick today what `pattern` picked then, and what it would pick now.
    fn carried(&self, pattern: &str) -> Vec<String> {
        let graph = &self.law.graph;
        let (sign, pattern) = match pattern.strip_prefix('!') {
            Some(rest) if !self.lock.definitions.contains_key(pattern) => ("!", rest),
            _ => ("", pattern),
        };
        let glob = Glob::new(pattern);
        let renamed = self.renames.iter().filter(|(old, _)| glob.matches(old));
        let patterns = renamed.map(|(_, new)| new.as_str()).chain([pattern]);
        let patterns = patterns.filter(|pattern| matching(graph, pattern).is_ok());
        patterns.map(|pattern| format!("{sign}{pattern}")).collect()
    }

    /// The old groups that still have members. A pattern in a sentence counts as one.
    fn groups(&self) -> Config {
        let rules = &self.lock.rules;
        let sentences = of_kind(rules, "claim").chain(of_kind(rules, "criterion"));
        let patterns =
            sentences.flat_map(|(_, text)| words(text)).filter(|word| word.contains('*'));
        let named = of_kind(rules, "group").map(|(name, text)| (name, list(Some(text))));
        let all = patterns.map(|word| (word, vec![word.to_owned()])).chain(named);
        let carried = all.map(|(name, patterns)| {
            (name.to_owned(), Vec::from_iter(patterns.iter().flat_map(|it| self.carried(it))))
        });
        let is_usable = |group: &(String, Vec<String>)| {
            Groups::new(&Config::of_groups([group.clone()].into()), &self.law.graph).is_ok()
        };
        Config::of_groups(carried.filter(is_usable).collect())
    }

    pub(super) fn sentences(&self) -> Vec<Loosened> {
        let (new, rules, config) = (self.law, &self.lock.rules, self.groups());
        if of_kind(rules, "claim").chain(of_kind(rules, "criterion")).next().is_none() {
            return Vec::new();
        }
        let groups = Groups::new(&config, &new.graph).expect("each group was tried");
        let mut old = Law::without_rules(&config, new.graph.clone(), groups);
        let renamed = |text: &str| {
            let today =
                |word| if config.groups.contains_key(word) { word } else { self.today(word) };
            Vec::from_iter(words(text).map(today)).join(" ")
        };
        let names = self.lock.definitions.keys();
        let known =
            Members::from_iter(names.filter_map(|name| new.graph.function(self.today(name))));
        let (now, mut found) = (new.recorded(), Vec::new());
        let mut lose = |key: String| {
            let message = match now.get(&key) {
                None => GONE.to_owned(),
                Some(text) if rules.get(&key) == Some(text) => {
                    let parts = checked(text).map_or("groups or claims", |_| "assumptions");
                    format!("it may mean less, since its {parts} changed")
                }
                Some(text) => format!("it may mean less, now that it says {text}"),
            };
            found.push(self.loosened(&key, message));
        };
        for (name, text) in of_kind(rules, "claim") {
            let claim = old.claim(&renamed(text)).ok();
            let is_kept = |old: &Claim| new.claims.values().any(|new| implies(new, old, &known));
            if !claim.as_ref().is_some_and(is_kept) {
                lose(format!("claim {name}"));
            }
            old.claims.extend(claim.map(|claim| (name, claim)));
        }
        let any = |test: &dyn Fn(&Criterion) -> bool| new.criteria.values().any(test);
        for (name, text) in of_kind(rules, "criterion") {
            // The assumptions that it named may be gone, and are no functions to be renamed.
            let criterion = match checked(text) {
                Some(pattern) => Ok(Criterion::Checked(pattern.to_owned())),
                None => old.criterion(&renamed(text)),
            };
            let is_kept = criterion.is_ok_and(|criterion| match criterion {
                Criterion::Checked(pattern) => self.is_still_checked(&pattern),
                Criterion::Proven { properties, confirmed: was } => properties.iter().all(|property| {
                    any(&|new| matches!(new, Criterion::Proven { properties, confirmed } if properties.contains(property) && *confirmed >= was))
                }),
                Criterion::Holds(claim) => any(&|criterion| {
                    matches!(criterion, Criterion::Holds(other)
                        if implies(&new.claims[&**other], &old.claims[&*claim], &known))
                }),
                Criterion::Score(members, floor) => members.iter().all(|node| {
                    any(&|new| matches!(new, Criterion::Score(all, least) if all.contains(node) && *least >= floor))
                }),
            });
            if !is_kept {
                lose(format!("criterion {name}"));
            }
        }
        found
    }
}

/// Whether `old` holds wherever `new` does. `known` are the functions that were there before.
fn implies(new: &Claim, old: &Claim, known: &Members) -> bool {
    use Claim::*;
    match (new, old) {
        (Forbid { from, to, avoiding }, Forbid { from: a, to: b, avoiding: gates }) => {
            a.is_subset(from) && b.is_subset(to) && avoiding.is_subset(gates)
        }
        (OnlyEdges { from, to, grants }, OnlyEdges { from: a, to: b, grants: granted }) => {
            a.is_subset(from) && b.is_subset(to) && grants.is_subset(granted)
        }
        (Require { from, to, .. }, Require { from: a, to: b, .. }) => {
            a.is_subset(from) && to.is_subset(b)
        }
        // To put a new function into a group is just what the claim asks for.
        (Cover { all, by }, Cover { all: a, by: groups }) => {
            a.is_subset(all) && (by & known).is_subset(groups)
        }
        (Count { members, allowed }, Count { members: a, allowed: was }) => {
            (*was.end() == usize::MAX || (allowed.end() <= was.end() && a.is_subset(members)))
                && (*was.start() == 0 || (allowed.start() >= was.start() && members.is_subset(a)))
        }
        (Bound { from, capability, most }, Bound { from: a, capability: same, most: was }) => {
            a.is_subset(from) && capability == same && most <= was
        }
        _ => false,
    }
}

/// The pattern of a criterion that says `checked PATTERN`.
fn checked(criterion: &str) -> Option<&str> {
    let mut words = words(criterion);
    words.next().filter(|first| *first == "checked").and(words.next())
}
