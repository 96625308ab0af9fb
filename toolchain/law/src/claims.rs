//! Sentences about the graph, and whether they hold.

use std::{collections::BTreeSet, ops::RangeInclusive};

use oath_check::{Ruling, Standing};

use crate::{
    Error, Law, Result,
    bound::{Counter, Uses},
    groups::Members,
    ruling,
    sentence::Sentence,
};

pub enum Claim {
    Forbid { from: Members, to: Members, avoiding: Members },
    OnlyEdges { from: Members, to: Members, grants: BTreeSet<(usize, usize)> },
    Require { from: Members, to: Members, target: String },
    Cover { all: Members, by: Members },
    Count { members: Members, allowed: RangeInclusive<usize> },
    Bound { from: Members, capability: usize, most: u64 },
}

/// One way in which a claim fails, with the path that shows it.
struct Breach(Standing, String, Vec<usize>);

impl Law<'_> {
    pub(crate) fn claim(&self, text: &str) -> Result<Claim> {
        let mut words = Sentence::new(self, text);
        let claim = match words
            .keyword(&["forbid", "only", "require", "cover", "count", "bound"])?
        {
            "forbid" => {
                words.keyword(&["reaches"])?;
                let (from, to) = (words.group()?, words.target()?);
                let avoiding = if words.eat("avoiding") { words.group()? } else { Members::new() };
                if from.is_subset(&avoiding) || to.is_subset(&avoiding) {
                    return Err(Error("it avoids one of its own ends, so it cannot fail".into()));
                }
                Claim::Forbid { from, to, avoiding }
            }
            "only" => {
                words.keyword(&["edges"])?;
                let (from, _, to) = (words.group()?, words.keyword(&["->"])?, words.target()?);
                let mut grants = BTreeSet::new();
                let has_grants = words.eat("granting");
                while has_grants && (grants.is_empty() || !words.is_over()) {
                    let (caller, _) = (words.function()?, words.keyword(&["->"])?);
                    let callee =
                        if words.eat("capability") { words.capability() } else { words.function() };
                    grants.insert((caller, callee?));
                }
                Claim::OnlyEdges { from, to, grants }
            }
            "require" => {
                words.keyword(&["reaches"])?;
                let (from, target) = (words.group()?, words.rest());
                Claim::Require { from, to: words.target()?, target }
            }
            "cover" => {
                let (all, _, mut by) = (words.group()?, words.keyword(&["by"])?, words.group()?);
                while !words.is_over() {
                    by.append(&mut words.group()?);
                }
                Claim::Cover { all, by }
            }
            "count" => {
                let members = words.group()?;
                let allowed = match (words.keyword(&["<=", "==", ">="])?, words.number()?) {
                    ("<=", limit) => 0..=limit,
                    ("==", limit) => limit..=limit,
                    (_, limit) => limit..=usize::MAX,
                };
                Claim::Count { members, allowed }
            }
            _ => {
                words.keyword(&["uses"])?;
                let (from, _) = (words.group()?, words.keyword(&["capability"])?);
                let (capability, _) = (words.capability()?, words.keyword(&["<="])?);
                Claim::Bound { from, capability, most: words.number()? }
            }
        };
        words.end(claim)
    }

    /// Each claim, with each function that satisfies it by being on a path: a gate, or what must
    /// be reached. The claim takes such a function to do its job.
    pub fn trusted(&self) -> BTreeSet<(&str, String)> {
        let mut found = BTreeSet::new();
        for (name, claim) in &self.claims {
            if let Claim::Forbid { avoiding: members, .. } | Claim::Require { to: members, .. } =
                claim
            {
                let functions = members.iter().filter(|node| self.graph.is_function(**node));
                found.extend(functions.map(|node| (*name, self.graph.name(*node))));
            }
        }
        found
    }

    pub(crate) fn judge_claim(&self, name: &str) -> Vec<Ruling> {
        let breaches = self.breaches(&self.claims[name]);
        if breaches.is_empty() {
            return vec![ruling("claim", name, Standing::Holds, self.config.claims[name].clone())];
        }
        let judge = |Breach(status, message, path)| {
            self.along(&path, ruling("claim", name, status, message))
        };
        breaches.into_iter().map(judge).collect()
    }

    fn breaches(&self, claim: &Claim) -> Vec<Breach> {
        let graph = &self.graph;
        let each = |nodes: &mut dyn Iterator<Item = &usize>, what: &str| {
            let breach = |node: &usize| {
                Breach(Standing::Violated, format!("{} {what}", graph.name(*node)), vec![*node])
            };
            nodes.map(breach).collect()
        };
        match claim {
            Claim::Forbid { from, to, avoiding } => {
                let is_open = |node| !avoiding.contains(&node);
                let path = graph.shortest(from.iter().copied(), |node| to.contains(&node), is_open);
                let breach = path.map(|path| self.violated(path, "reaches", ""));
                let breach =
                    breach.or_else(|| Some(self.unknown(graph.unresolved(from, is_open)?)));
                Vec::from_iter(breach.or_else(|| self.leak(from, to, avoiding)))
            }
            Claim::OnlyEdges { from, to, grants } => {
                from.iter().filter_map(|&caller| self.ungranted(caller, to, grants)).collect()
            }
            Claim::Require { from, to, target } => {
                // What a capability may hold is a guess from above, which cannot meet a requirement.
                let is_sure = |node| graph.is_function(node) || to.contains(&node);
                let reaches =
                    |node: usize| graph.shortest([node], |node| to.contains(&node), is_sure);
                each(
                    &mut from.iter().filter(|node| reaches(**node).is_none()),
                    &format!("does not reach {target}"),
                )
            }
            Claim::Cover { all, by } => each(&mut all.difference(by), "is in none of the groups"),
            Claim::Count { members, allowed } if allowed.contains(&members.len()) => Vec::new(),
            Claim::Count { members, .. } => {
                let size = members.len();
                vec![Breach(Standing::Violated, format!("the group's size is {size}"), Vec::new())]
            }
            Claim::Bound { from, capability, most } => {
                let mut counter = Counter::new(graph, *capability);
                let mut excess = |node: usize| {
                    let how = match counter.uses(graph.functions[node].1.hash) {
                        Uses::Times(count) if count <= *most => return None,
                        Uses::Times(count) => format!(" {count} times in one call"),
                        Uses::Unbounded(why) => format!(" without bound: {why}"),
                    };
                    let path = graph.shortest([node], |node| node == *capability, |_| true);
                    Some(self.violated(path.unwrap_or(vec![node, *capability]), "may use", &how))
                };
                let breaches = from.iter().filter_map(|node| excess(*node));
                breaches
                    .chain(graph.unresolved(from, |_| true).map(|path| self.unknown(path)))
                    .collect()
            }
        }
    }

    /// A gate that can hand out a function, which may then be called with no gate in between.
    fn leak(&self, from: &Members, to: &Members, gates: &Members) -> Option<Breach> {
        let graph = &self.graph;
        let guards_target =
            |gate| graph.shortest([gate], |node| to.contains(&node), |_| true).is_some();
        let leaks = gates
            .iter()
            .copied()
            .filter(|gate| graph.gives_functions(*gate) && guards_target(*gate));
        let leaks: Members = leaks.collect();
        leaks.first()?;
        let is_open = |node| !gates.contains(&node) || leaks.contains(&node);
        let path = graph.shortest(
            from.difference(gates).copied(),
            |node| leaks.contains(&node),
            is_open,
        )?;
        let gate = graph.name(*path.last()?);
        Some(Breach(
            Standing::Unresolved,
            format!("{gate} can hand out a function, which may be called outside it"),
            path,
        ))
    }

    /// A call from `caller` into `to`, directly or through capabilities, that no grant allows.
    fn ungranted(
        &self,
        caller: usize,
        to: &Members,
        grants: &BTreeSet<(usize, usize)>,
    ) -> Option<Breach> {
        let graph = &self.graph;
        let is_target = |node| to.contains(&node) && !grants.contains(&(caller, node));
        let is_near = |node| node == caller || !graph.is_function(node);
        match graph.shortest([caller], is_target, |node| is_near(node) || is_target(node)) {
            Some(path) => Some(self.violated(path, "calls", " with no grant")),
            None => Some(self.unknown(graph.unresolved(&[caller].into(), is_near)?)),
        }
    }

    /// The nearest call from `function` that could go anywhere, in words.
    pub(crate) fn unresolved_from(&self, function: usize) -> Option<String> {
        Some(self.unknown(self.graph.unresolved(&[function].into(), |_| true)?).1)
    }

    fn violated(&self, path: Vec<usize>, verb: &str, how: &str) -> Breach {
        let (first, last) = (self.graph.name(path[0]), self.graph.name(path[path.len() - 1]));
        Breach(Standing::Violated, format!("{first} {verb} {last}{how}"), path)
    }

    fn unknown(&self, path: Vec<usize>) -> Breach {
        let (first, last) = (self.graph.name(path[0]), path[path.len() - 1]);
        let message = match self.graph.is_function(last) {
            true => format!(
                "{} calls a function value, and {first} can be handed any",
                self.graph.name(last)
            ),
            false => format!("{} is given a function of unknown origin", self.graph.name(last)),
        };
        Breach(Standing::Unresolved, message, path)
    }
}
