//! Name patterns, and the sets of functions that they pick. Picking nothing is always an error.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Config, Error, Graph, Result};

/// Only `*` is special, since a name may hold `?` or `[`.
pub type Glob = wildmatch::WildMatchPattern<'*', '\0'>;

pub type Members = BTreeSet<usize>;

/// The functions that `pattern` matches. A `*` stands for any text, unless the whole is a name,
/// and picks nothing of the standard library.
pub fn matching(graph: &Graph, pattern: &str) -> Result<Members> {
    if let Some(function) = graph.function(pattern) {
        return Ok([function].into());
    }
    let names = || graph.functions.iter().map(|(name, _)| *name);
    if !pattern.contains('*') {
        return Err(Error::unknown("function", pattern, names()));
    }
    let glob = Glob::new(pattern);
    let own = graph.functions.iter().enumerate().filter(|(_, (_, def))| !def.library);
    let members: Members =
        own.filter(|(_, (name, _))| glob.matches(name)).map(|(node, _)| node).collect();
    match members.is_empty() {
        true => Err(Error(format!("`{pattern}` matches no function"))),
        false => Ok(members),
    }
}

pub struct Groups<'a>(BTreeMap<&'a str, Members>);

impl<'a> Groups<'a> {
    pub fn new(config: &'a Config, graph: &Graph) -> Result<Self> {
        let group = |name: &str, patterns: &[String]| {
            let (mut members, mut excluded) = (Members::new(), Members::new());
            for pattern in patterns {
                match pattern.strip_prefix('!').filter(|_| graph.function(pattern).is_none()) {
                    Some(pattern) => excluded.append(&mut matching(graph, pattern)?),
                    None => members.append(&mut matching(graph, pattern)?),
                }
            }
            members.retain(|node| !excluded.contains(node));
            match graph.function(name) {
                _ if members.is_empty() => Err(Error("it is empty".into())),
                Some(function) if members != [function].into() => {
                    Err(Error("a function has this name too, so a claim could mean either".into()))
                }
                _ => Ok(members),
            }
        };
        let groups = config.groups.iter().map(|(name, patterns)| {
            let members =
                group(name, patterns).map_err(|error| error.within(format!("group `{name}`")));
            Ok((name.as_str(), members?))
        });
        Ok(Self(groups.collect::<Result<_>>()?))
    }

    /// The group called `word`, or the functions that it matches.
    pub fn get(&self, graph: &Graph, word: &str) -> Result<Members> {
        match self.0.get(word) {
            Some(members) => Ok(members.clone()),
            None if word.contains('*') || graph.function(word).is_some() => matching(graph, word),
            None => {
                let known =
                    self.0.keys().copied().chain(graph.functions.iter().map(|(name, _)| *name));
                Err(Error::unknown("group or function", word, known))
            }
        }
    }

    /// The groups that `node` is in.
    pub fn of(&self, node: usize) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(_, members)| members.contains(&node)).map(|(name, _)| *name)
    }
}
