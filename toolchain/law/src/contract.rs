//! The criteria for a release. Each needs evidence, or a waiver signed for exactly what it lacks.

use std::cell::LazyCell;

use oath_check::{Row, Ruling, Standing, Verdict};
use oath_kernel::lang::Hash;
use oath_registry::SecretKey;

use crate::{
    Error, Facts, Law, Result,
    assumptions::{Assumed, Assumption, State},
    config::Waiver,
    groups::Members,
    rows_of, ruling,
    sentence::Sentence,
};

pub enum Criterion {
    Proven {
        /// Each as its function and its position.
        properties: Vec<(usize, usize)>,
        /// Whether a second solver must agree.
        confirmed: bool,
    },
    Holds(String),
    Score(Members, usize),
    /// The assumptions whose names match this pattern.
    Checked(String),
}

/// One thing that a criterion lacks.
struct Gap {
    message: String,
    /// Names it and the code that it is about, in words that no release changes.
    subject: String,
    /// The function that lacks it, unless it is the whole graph.
    function: Option<usize>,
}

fn describe(gaps: &[Gap]) -> String {
    Vec::from_iter(gaps.iter().map(|gap| &*gap.message)).join("; ")
}

impl Law<'_> {
    pub(crate) fn criterion(&self, text: &str) -> Result<Criterion> {
        let mut words = Sentence::new(self, text);
        let criterion =
            match words.keyword(&["proven", "confirmed", "holds", "score", "checked"])? {
                word @ ("proven" | "confirmed") => Criterion::Proven {
                    confirmed: word == "confirmed",
                    properties: self.properties(words.word("a group or a property")?)?,
                },
                "holds" => match words.word("a claim")? {
                    claim if self.claims.contains_key(claim) => Criterion::Holds(claim.to_owned()),
                    claim => {
                        return Err(Error::unknown("claim", claim, self.claims.keys().copied()));
                    }
                },
                "checked" => {
                    let pattern = words.word("an assumption")?;
                    self.assumptions(pattern)?;
                    Criterion::Checked(pattern.to_owned())
                }
                _ => match (words.group()?, words.keyword(&[">="])?, words.number()?) {
                    (members, _, floor @ 0..=100) => Criterion::Score(members, floor),
                    _ => return Err(Error("a score is a percentage, from 0 to 100".into())),
                },
            };
        words.end(criterion)
    }

    /// The properties of a group, or the one called `word`.
    fn properties(&self, word: &str) -> Result<Vec<(usize, usize)>> {
        let of = |node: usize| &self.graph.functions[node].1.properties;
        let named = word.match_indices('.').find_map(|(dot, _)| {
            let node = self.graph.function(&word[..dot])?;
            Some((
                node,
                of(node).iter().position(|property| property.id.property == word[dot + 1..])?,
            ))
        });
        let all = match named {
            Some(property) => vec![property],
            None => {
                let members = self.groups.get(&self.graph, word)?.into_iter();
                members
                    .flat_map(|node| (0..of(node).len()).map(move |index| (node, index)))
                    .collect()
            }
        };
        if all.is_empty() { Err(Error(format!("`{word}` has no property"))) } else { Ok(all) }
    }

    pub(crate) fn scored(&self) -> impl Iterator<Item = usize> {
        self.criteria.values().flat_map(|criterion| match criterion {
            Criterion::Score(members, _) => members.clone(),
            _ => Members::new(),
        })
    }

    pub(crate) fn check_waivers(&self) -> Result<()> {
        self.config.waivers.iter().try_for_each(|waiver| {
            self.known_criterion(&waiver.criterion).map_err(|error| error.within("waiver"))
        })
    }

    fn known_criterion(&self, name: &str) -> Result<()> {
        let unknown = || Error::unknown("criterion", name, self.criteria.keys().copied());
        self.criteria.get(name).map(drop).ok_or_else(unknown)
    }

    fn lacks(&self, criterion: &str, rows: &[Row], facts: &Facts) -> Vec<Gap> {
        let functions = &self.graph.functions;
        match &self.criteria[criterion] {
            Criterion::Proven { properties, confirmed } => {
                let gap = |&(node, index): &(usize, usize)| {
                    let property = &functions[node].1.properties[index];
                    let id = &property.id;
                    let row = rows_of(rows, &id.definition).find(|row| row.property == id.property);
                    let verdict = row.and_then(|row| row.verdict).unwrap_or(Verdict::NoVerdict);
                    let is_vacuous = row.is_some_and(|row| row.vacuous);
                    if verdict == Verdict::Proven && !is_vacuous {
                        return (*confirmed && !row.is_some_and(Row::is_confirmed)).then(|| Gap {
                            message: format!("{id} is not confirmed by cvc5"),
                            subject: format!("{id} {} unconfirmed", property.meaning),
                            function: Some(node),
                        });
                    }
                    let how = match verdict {
                        Verdict::Refuted => "false",
                        _ if is_vacuous => "vacuous",
                        _ => "not proven",
                    };
                    Some(Gap {
                        message: format!("{id} is {how}"),
                        subject: format!(
                            "{id} {} {}",
                            property.meaning,
                            verdict == Verdict::Refuted
                        ),
                        function: Some(node),
                    })
                };
                properties.iter().filter_map(gap).collect()
            }
            Criterion::Holds(claim) => {
                let breaches = self
                    .judge_claim(claim)
                    .into_iter()
                    .filter(|ruling| ruling.status != Standing::Holds);
                let (text, groups) = (&self.config.claims[claim], &self.config.groups);
                let whole = LazyCell::new(|| {
                    let whole = serde_json::json!([text, groups, self.graph.shape().to_string()]);
                    Hash::of(whole.to_string().as_bytes())
                });
                let gap = |breach: Ruling| {
                    // The shape does not count uses, so the offender's code is signed for too.
                    let function = breach.path.first().and_then(|name| self.graph.function(name));
                    let code = function.map(|node| functions[node].1.code.to_string());
                    let subject = format!("{} {}", *whole, code.unwrap_or_default());
                    Gap { message: breach.message, subject, function }
                };
                breaches.map(gap).collect()
            }
            Criterion::Score(members, floor) => {
                let gap = |node: &usize| {
                    let (name, def) = functions[*node];
                    let why = facts.get(&def.hash).map_or(Some("has no score".into()), |fact| {
                        fact.under(*floor, def.properties.len())
                    })?;
                    let spec = def.properties.iter().map(|property| property.meaning.to_string());
                    Some(Gap {
                        message: format!("{name} {why}"),
                        subject: format!("{name} {} {}", def.code, String::from_iter(spec)),
                        function: Some(*node),
                    })
                };
                members.iter().filter_map(gap).collect()
            }
            Criterion::Checked(pattern) => {
                let gap = |assumption: &Assumption| {
                    let Assumed { name, hash, state, detail, .. } = self.standing(assumption);
                    let verb = if state == State::Failed { "has" } else { "is" };
                    (state != State::Checked).then(|| Gap {
                        message: format!("assumption {name} {verb} {state}: {detail}"),
                        // To go without a check is not to go on after a failed one.
                        subject: format!("{name} {hash} {}", state == State::Failed),
                        function: Some(assumption.node),
                    })
                };
                self.assumptions_called(pattern).filter_map(gap).collect()
            }
        }
    }

    /// What a waiver's signature covers.
    fn signed_text(&self, criterion: &str, reason: &str, gaps: &[Gap]) -> Vec<u8> {
        let subjects: Vec<_> = gaps.iter().map(|gap| &gap.subject).collect();
        let sentence = &self.config.contract.criteria[criterion];
        serde_json::to_vec(&("oath-waiver/1", criterion, sentence, reason, subjects))
            .expect("plain data")
    }

    fn is_valid(&self, waiver: &Waiver, gaps: &[Gap]) -> bool {
        let text = self.signed_text(&waiver.criterion, &waiver.reason, gaps);
        let key = self.config.contract.signers.get(&waiver.signer);
        key.is_some_and(|key| key.signed(&text, &waiver.signature))
    }

    pub(crate) fn judge_criterion(&self, name: &str, rows: &[Row], facts: &Facts) -> Ruling {
        let gaps = self.lacks(name, rows, facts);
        let lacking = describe(&gaps);
        let waivers = || self.config.waivers.iter().filter(|waiver| waiver.criterion == name);
        let (status, message) = match waivers().find(|waiver| self.is_valid(waiver, &gaps)) {
            _ if gaps.is_empty() => (Standing::Holds, self.config.contract.criteria[name].clone()),
            Some(Waiver { signer, reason, .. }) => {
                (Standing::Waived, format!("{lacking}; signed by {signer}: {reason}"))
            }
            None if waivers().next().is_some() => {
                let why =
                    "its waiver is for other code or other words, or is not by a listed signer";
                (Standing::Violated, format!("{lacking}; {why}"))
            }
            None => (Standing::Violated, lacking),
        };
        ruling("contract", name, status, message)
    }

    /// The `rulings` on `claim`, as waived if a criterion that asks for it is.
    pub(crate) fn excuse(
        &self,
        claim: &str,
        mut rulings: Vec<Ruling>,
        rows: &[Row],
        facts: &Facts,
    ) -> Vec<Ruling> {
        let is_waived = |(name, criterion): &(&&str, &Criterion)| {
            matches!(criterion, Criterion::Holds(asked) if asked == claim)
                && self.judge_criterion(name, rows, facts).status == Standing::Waived
        };
        if let Some((criterion, _)) = self.criteria.iter().find(is_waived) {
            for ruling in &mut rulings {
                ruling.status = Standing::Waived;
                ruling.message += &format!("; see contract {criterion}");
            }
        }
        rulings
    }

    /// The waived criteria that lack something of one of `functions`.
    pub(crate) fn waivers_on(
        &self,
        functions: &Members,
        rows: &[Row],
        facts: &Facts,
    ) -> Vec<Ruling> {
        let touches = |gap: &Gap| gap.function.is_none_or(|node| functions.contains(&node));
        let criteria =
            self.criteria.keys().filter(|name| self.lacks(name, rows, facts).iter().any(touches));
        let rulings = criteria.map(|name| self.judge_criterion(name, rows, facts));
        rulings.filter(|ruling| ruling.status == Standing::Waived).collect()
    }

    /// Signs for what `criterion` lacks now, and says what that is.
    pub fn waive(
        &self,
        criterion: &str,
        reason: &str,
        key: &SecretKey,
        rows: &[Row],
        facts: &Facts,
    ) -> Result<(Waiver, String)> {
        self.known_criterion(criterion)?;
        if reason.trim().is_empty() {
            return Err(Error("a waiver needs a reason".into()));
        }
        let (public, mut signers) = (key.public(), self.config.contract.signers.iter());
        let Some((signer, _)) = signers.find(|(_, listed)| **listed == public) else {
            return Err(Error(format!(
                "[contract.signers] does not list this key, whose public half is {public}"
            )));
        };
        let gaps = self.lacks(criterion, rows, facts);
        if gaps.is_empty() {
            return Err(Error(format!("`{criterion}` is met, so there is nothing to waive")));
        }
        let waiver = Waiver {
            criterion: criterion.to_owned(),
            reason: reason.to_owned(),
            signer: signer.clone(),
            signature: key.sign(&self.signed_text(criterion, reason, &gaps)),
        };
        Ok((waiver, describe(&gaps)))
    }
}
