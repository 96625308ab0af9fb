//! `policy.json`: what a definition must be before a name may point at it.

use oath_store::{Level, Meta};
use serde::Deserialize;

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

/// The demands on some names.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    names: Vec<String>,
    forbid_falsified: bool,
    require_total: bool,
    require_authorship_separation: bool,
    min_mutation_score: f64,
    require_proven: bool,
    owner_pubkey: Option<PublicKey>,
}

/// What a rule is asked about.
pub struct Candidate<'a> {
    /// Its tests, analyses and authors.
    pub meta: &'a Meta,
    /// How many properties it has, or `None` for a datatype.
    pub props: Option<usize>,
    /// How many mutants were killed or waived, and of how many, if [`Rule::needs_score`].
    pub mutants: (usize, usize),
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

impl Policy {
    /// Reads the file.
    pub fn read(file: &[u8]) -> Result<Self> {
        let policy: Self =
            serde_json::from_slice(file).map_err(|error| Refusal(error.to_string()))?;
        for rule in &policy.rules {
            require(!rule.names.is_empty(), "a rule has no `names`")?;
            for name in &rule.names {
                let is_sound = name == "*" || !name.ends_with('*') || prefix(name).is_some();
                require(is_sound, format!("{name:?} is not a name, PREFIX/* or *"))?;
            }
            require(
                (0.0..=1.0).contains(&rule.min_mutation_score),
                "min_mutation_score is from 0 to 1",
            )?;
        }
        Ok(policy)
    }

    /// The one rule for `name`: the closest match, and of two the earlier.
    pub fn rule(&self, name: &str) -> Option<&Rule> {
        let closeness = |pattern: &String| match &**pattern {
            "*" => Some(0),
            exact if exact == name => Some(usize::MAX),
            _ => covers(pattern, name).then_some(pattern.len()),
        };
        let matches = self
            .rules
            .iter()
            .filter_map(|rule| Some((rule.names.iter().filter_map(closeness).max()?, rule)));
        matches.rev().max_by_key(|(closeness, _)| *closeness).map(|(_, rule)| rule)
    }
}

impl Rule {
    /// Whether mutants have to be counted first.
    pub fn needs_score(&self) -> bool {
        self.min_mutation_score > 0.0
    }

    /// The key whose publications alone move these names.
    pub fn owner(&self) -> Option<PublicKey> {
        self.owner_pubkey
    }

    /// Applies the rule. A datatype has no body and no properties, so only the owner matters.
    pub fn decide(
        &self,
        Candidate { meta, props, mutants: (caught, total), signer }: Candidate,
    ) -> Decision {
        let block = |rule: &str, why: &str| Decision::Block(format!("policy {rule}: {why}"));
        if let Some(owner) = self.owner_pubkey.filter(|owner| signer != Some(*owner)) {
            return block(
                "owner_pubkey",
                &format!("only a publication by {} moves it", owner.short()),
            );
        }
        let Some(props) = props else { return Decision::Bind };
        let is_falsified = meta.guarantee.level == Level::Falsified;
        let floor = self.min_mutation_score;
        if self.forbid_falsified && is_falsified {
            block("forbid_falsified", "it is falsified")
        } else if self.require_total && matches!(&*meta.termination, "" | "unknown") {
            block("require_total", "it is not known to terminate")
        } else if self.require_authorship_separation && meta.spec_author == meta.body_author {
            let why = format!("{} wrote both its properties and its body", meta.spec_author);
            block("require_authorship_separation", &why)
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
