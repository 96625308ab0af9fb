//! `policy.json`: what a definition must be before a name may point at it.

use std::collections::HashMap;

use serde::{Deserialize, Deserializer};

use crate::{
    PublicKey, Refusal, Result,
    namespace::{covers, prefix},
    require,
};

/// The rules. A member that is not known is refused, since a misspelt rule would guard nothing.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    rules: Vec<Rule>,
}

/// One rule as written. A member that it leaves out is left to the other rules.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rule {
    names: Vec<String>,
    forbid_falsified: Option<bool>,
    require_total: Option<bool>,
    require_authorship_separation: Option<bool>,
    min_mutation_score: Option<f64>,
    require_proven: Option<bool>,
    /// `null` turns an owner off.
    #[serde(deserialize_with = "stated")]
    owner_pubkey: Option<Option<PublicKey>>,
}

fn stated<'de, D: Deserializer<'de>>(
    value: D,
) -> std::result::Result<Option<Option<PublicKey>>, D::Error> {
    Deserialize::deserialize(value).map(Some)
}

/// What all the rules together demand of one name.
#[derive(Debug)]
pub struct Demands {
    forbid_falsified: bool,
    require_total: bool,
    require_authorship_separation: bool,
    min_mutation_score: f64,
    require_proven: bool,
    owner: Option<PublicKey>,
}

/// What the rules are asked about. All but the authors is derived for the occasion.
pub struct Candidate<'a> {
    /// How many properties it has, or `None` for a datatype.
    pub props: Option<usize>,
    /// Whether a property has a counterexample.
    pub is_falsified: bool,
    /// Whether it is known to terminate.
    pub terminates: bool,
    /// How many mutants were killed or waived, and of how many, if [`Demands::needs_score`].
    pub mutants: (usize, usize),
    /// Who wrote its properties, and who its body.
    pub authors: (&'a str, &'a str),
    /// The author of its signed publication.
    pub signer: Option<PublicKey>,
}

/// What happens to the name. The object is stored in every case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Decision {
    Bind,
    AwaitProof,
    Block(String),
}

/// Whether `pattern` can match what it seems to.
fn is_pattern(pattern: &str) -> bool {
    let is_foreign = |c: char| c.is_whitespace() || c.is_control() || "*()[]{}\";".contains(c);
    let is_name = !pattern.is_empty() && !pattern.ends_with('/') && !pattern.contains(is_foreign);
    pattern == "*" || is_name || prefix(pattern).is_some_and(|stem| !stem.contains(is_foreign))
}

impl Policy {
    /// Reads the file, and refuses a rule that could never take effect.
    pub fn read(file: &[u8]) -> Result<Self> {
        let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
        let policy: Self =
            serde_json::from_slice(file).map_err(|error| Refusal(error.to_string()))?;
        let mut owners = HashMap::new();
        for rule in &policy.rules {
            require(!rule.names.is_empty(), "a rule has no `names`")?;
            for name in &rule.names {
                require(is_pattern(name), format!("{name:?} is not a name, PREFIX/* or *"))?;
                if let Some(owner) = rule.owner_pubkey.flatten() {
                    let is_sole = *owners.entry(name).or_insert(owner) == owner;
                    require(is_sole, format!("two rules give {name:?} different owners"))?;
                }
            }
            require(
                *rule != Rule { names: rule.names.clone(), ..Rule::default() },
                format!(
                    "the rule for {:?} says nothing; to lift a wider rule, set its members to false",
                    rule.names[0]
                ),
            )?;
            require(
                rule.min_mutation_score.is_none_or(|score| (0.0..=1.0).contains(&score)),
                "min_mutation_score is from 0 to 1",
            )?;
        }
        Ok(policy)
    }

    /// Each member as the narrowest rule that states it has it, and of two such the stricter.
    pub fn demands(&self, name: &str) -> Demands {
        let is_on =
            |member: fn(&Rule) -> Option<bool>| self.narrowest(name, member).contains(&true);
        let scores = self.narrowest(name, |rule| rule.min_mutation_score);
        Demands {
            forbid_falsified: is_on(|rule| rule.forbid_falsified),
            require_total: is_on(|rule| rule.require_total),
            require_authorship_separation: is_on(|rule| rule.require_authorship_separation),
            min_mutation_score: scores.into_iter().fold(0.0, f64::max),
            require_proven: is_on(|rule| rule.require_proven),
            owner: self.narrowest(name, |rule| rule.owner_pubkey).into_iter().flatten().next(),
        }
    }

    /// What the closest matches for `name` say of a member, among the rules that state it.
    fn narrowest<T>(&self, name: &str, member: fn(&Rule) -> Option<T>) -> Vec<T> {
        let closeness = |pattern: &String| match &**pattern {
            "*" => Some(0),
            exact if exact == name => Some(usize::MAX),
            _ => covers(pattern, name).then_some(pattern.len()),
        };
        let stated =
            |rule: &Rule| Some((rule.names.iter().filter_map(closeness).max()?, member(rule)?));
        let stated: Vec<_> = self.rules.iter().filter_map(stated).collect();
        let closest = stated.iter().map(|(closeness, _)| *closeness).max();
        let closest = stated.into_iter().filter(|(closeness, _)| Some(*closeness) == closest);
        closest.map(|(_, value)| value).collect()
    }
}

impl Demands {
    /// Whether mutants have to be counted first.
    pub fn needs_score(&self) -> bool {
        self.min_mutation_score > 0.0
    }

    /// The key whose publications alone move the name.
    pub fn owner(&self) -> Option<PublicKey> {
        self.owner
    }

    /// Applies them. A datatype has no body and no properties, so only the owner matters.
    pub fn decide(&self, candidate: Candidate) -> Decision {
        let Candidate { props, is_falsified, terminates, mutants, authors, signer } = candidate;
        let block = |rule: &str, why: &str| Decision::Block(format!("policy {rule}: {why}"));
        if let Some(owner) = self.owner.filter(|owner| signer != Some(*owner)) {
            return block(
                "owner_pubkey",
                &format!("only a publication by {} moves it", owner.short()),
            );
        }
        let Some(props) = props else { return Decision::Bind };
        let ((caught, total), floor) = (mutants, self.min_mutation_score);
        if self.forbid_falsified && is_falsified {
            block("forbid_falsified", "it is falsified")
        } else if self.require_total && !terminates {
            block("require_total", "it is not known to terminate")
        } else if self.require_authorship_separation && authors.0 == authors.1 {
            let why = format!("{} wrote both its properties and its body", authors.0);
            block("require_authorship_separation", &why)
        } else if self.needs_score() && props == 0 {
            block("min_mutation_score", "it has no properties to kill mutants with")
        } else if self.needs_score() && is_falsified {
            block("min_mutation_score", "it is falsified, and a false property kills any mutant")
        } else if total > 0 && (caught as f64 / total as f64) < floor {
            block(
                "min_mutation_score",
                &format!("{caught} of {total} mutants are killed or waived, below {floor}"),
            )
        } else if !self.require_proven {
            Decision::Bind
        } else if is_falsified {
            block("require_proven", "it is falsified")
        } else if props == 0 {
            block("require_proven", "it has no properties to prove")
        } else {
            Decision::AwaitProof
        }
    }
}
