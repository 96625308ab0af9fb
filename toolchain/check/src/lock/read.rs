//! Reads a lock strictly: a line that is not understood could hide a property.

use std::{borrow::Cow, str::FromStr};

use oath_kernel::lang::{Def, Hash};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Acceptance, Entry, FAMILY, Lock, Plan, Recorded, Shape, VERSION};
use crate::{Id, Promise, Survey, Verdict};

/// The lines that a block has once, and that a merge can give it twice.
const FIELDS: [&str; 22] = [
    "kind",
    "type",
    "body",
    "code",
    "says",
    "statement",
    "meaning",
    "form",
    "verdict",
    "cost",
    "guard",
    "key",
    "plan",
    "witness",
    "reason",
    "effort",
    "context",
    "raises",
    "object",
    "change",
    "state",
    "was",
];

/// Why a lock cannot be read. Lines count from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("line {0} is a merge-conflict marker; `oath check --update` merges the two sides")]
    Conflict(usize),
    #[error(
        "its format, {0}, is newer than the {FAMILY}{VERSION} that this oath reads; upgrade oath"
    )]
    Newer(String),
    #[error("it is not a proof lock: it does not start with `format {FAMILY}{VERSION}`")]
    Foreign,
    #[error("line {0}: {1}")]
    Malformed(usize, String),
    #[error("it is cut short: its last line is not `end`")]
    Truncated,
}

type Result<T> = std::result::Result<T, Error>;

/// How much disorder to put down to git.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Strictness {
    /// As oath wrote it.
    Written,
    /// A merge may repeat a block or a line, and leave a property without its definition.
    Merged,
    /// One side of a conflict may also have blocks that are made of two others.
    Conflicted,
}

/// An unindented line, and the indented ones under it.
struct Block<'a> {
    line: usize,
    kind: &'a str,
    name: &'a str,
    fields: Vec<(usize, &'a str, Cow<'a, str>)>,
}

pub(super) fn marker(line: &str) -> Option<char> {
    let sign = line.chars().next().filter(|sign| "<|=>".contains(*sign))?;
    (line.chars().take_while(|next| *next == sign).count() >= 7).then_some(sign)
}

pub(super) fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines())
}

impl Lock {
    /// Reads text with LF line ends.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_beside(text, &Survey::default())
    }

    /// The same, with no second copy of a promise that `survey` has. They are much of a lock.
    pub fn parse_beside(text: &str, survey: &Survey) -> Result<Self> {
        match numbered(text).find(|(_, line)| marker(line).is_some()) {
            Some((number, _)) => Err(Error::Conflict(number)),
            None => Self::from_lines(numbered(text), Strictness::Written, survey),
        }
    }

    pub(super) fn from_lines<'a>(
        lines: impl Iterator<Item = (usize, &'a str)>,
        strictness: Strictness,
        survey: &Survey,
    ) -> Result<Self> {
        let mut lines = lines.filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'));
        let format = lines.next().and_then(|(_, line)| line.trim_end().strip_prefix("format "));
        let version = format.and_then(|format| format.strip_prefix(FAMILY)?.parse::<u32>().ok());
        match version {
            Some(1..=VERSION) => {}
            Some(version) if version > VERSION => {
                return Err(Error::Newer(format!("{FAMILY}{version}")));
            }
            _ => return Err(Error::Foreign),
        }
        let mut blocks = blocks(lines)?;
        let is_end = |block: &mut Block| block.kind == "end" && block.fields.is_empty();
        blocks.pop_if(is_end).ok_or(Error::Truncated)?;
        if strictness > Strictness::Written {
            blocks.retain_mut(|block| !is_end(block) && block.kind != "format");
        }
        let mut lock = Self { is_first_format: version == Some(1), ..Self::default() };
        let mut definition = None;
        for mut block in blocks {
            definition = if block.kind == "definition" { Some(block.name) } else { definition };
            match lock.add(&mut block, definition, strictness, survey) {
                Err(_) if strictness == Strictness::Conflicted => {}
                Ok(false) if strictness == Strictness::Written => {
                    return Err(block.error(&format!("`{}` is listed twice", block.name)));
                }
                added => drop(added?),
            }
        }
        Ok(lock)
    }

    /// Whether `block`, which comes after that of `definition`, is the first of its name.
    fn add(
        &mut self,
        block: &mut Block,
        definition: Option<&str>,
        strictness: Strictness,
        survey: &Survey,
    ) -> Result<bool> {
        let is_new = match block.kind {
            "solver" => {
                let version = block.name.strip_prefix("z3 ");
                let version = version.ok_or_else(|| block.error("expected `solver z3 VERSION`"))?;
                self.solver.replace(version.to_owned()).is_none()
            }
            "definition" => {
                self.definitions.insert(block.name.to_owned(), block.shape()?).is_none()
            }
            "property" => {
                let mut entry = block.entry()?;
                if let Some(key) = entry.result.plan() {
                    self.plans.0.entry(key.clone()).or_insert(block.plan()?);
                }
                let earlier = || self.definitions.keys().rev().find_map(|name| block.id(name));
                match definition.and_then(|name| block.id(name)) {
                    Some(id) => {
                        let today = survey.property(&id).map(|today| today.promise.clone());
                        if today == entry.promise {
                            entry.promise = today;
                        }
                        self.properties.insert(id, entry).is_none()
                    }
                    None if strictness == Strictness::Written => {
                        return Err(
                            block.error(&format!("`{}` is not under its definition", block.name))
                        );
                    }
                    // With no definition at all, it is what is left of one that a branch deleted.
                    None => earlier().is_none_or(|id| self.properties.insert(id, entry).is_none()),
                }
            }
            "lemma" => {
                let key = Hash::from_str(block.name).map_err(|_| block.error("expected a hash"))?;
                self.plans.0.entry(key.to_string()).or_insert(block.plan()?);
                true
            }
            "specification" => {
                let def = block.one("object", object)?;
                self.specs.0.insert(def.hash(), def);
                true
            }
            "rule" => self.rules.insert(block.text()?, block.one("says", parsed)?).is_none(),
            "accepted" => {
                let acceptance = Acceptance {
                    reason: block
                        .one("reason", |text| parsed(text).filter(|_| !text.trim().is_empty()))?,
                    state: block.optional("state", parsed)?,
                    was: block.optional("was", parsed)?,
                };
                self.accepted
                    .insert((block.text()?, block.one("change", word)?), acceptance)
                    .is_none()
            }
            other => return Err(block.error(&format!("`{other:.40}` does not belong here"))),
        };
        let is_leftover = |name: &str| strictness > Strictness::Written && FIELDS.contains(&name);
        match block.fields.iter().find(|(_, name, _)| !is_leftover(name)) {
            Some((line, name, _)) => {
                Err(Error::Malformed(*line, format!("`{name:.40}` does not belong here")))
            }
            None => Ok(is_new),
        }
    }
}

fn blocks<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Result<Vec<Block<'a>>> {
    let mut blocks: Vec<Block> = Vec::new();
    for (line, text) in lines {
        let (name, value) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        match blocks.last_mut().filter(|_| text.starts_with([' ', '\t'])) {
            Some(block) if value.starts_with('"') => {
                let value = serde_json::from_str::<String>(value);
                let value = value.map_err(|_| Error::Malformed(line, "a broken string".into()))?;
                block.fields.push((line, name, value.into()));
            }
            Some(block) => block.fields.push((line, name, value.into())),
            None => blocks.push(Block { line, kind: name, name: value, fields: Vec::new() }),
        }
    }
    Ok(blocks)
}

fn word<T: DeserializeOwned>(text: &str) -> Option<T> {
    T::deserialize(Value::String(text.to_owned())).ok()
}

fn parsed<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

fn object(text: &str) -> Option<Def> {
    Def::decode(&hex::decode(text).ok()?).ok()
}

impl Block<'_> {
    fn error(&self, message: &str) -> Error {
        Error::Malformed(self.line, message.to_owned())
    }

    fn optional<T>(&mut self, wanted: &str, read: fn(&str) -> Option<T>) -> Result<Option<T>> {
        let Some(at) = self.fields.iter().position(|(_, name, _)| *name == wanted) else {
            return Ok(None);
        };
        let (line, _, value) = self.fields.remove(at);
        let unreadable = || Error::Malformed(line, format!("this `{wanted}` cannot be read"));
        read(&value).map(Some).ok_or_else(unreadable)
    }

    fn one<T>(&mut self, wanted: &str, read: fn(&str) -> Option<T>) -> Result<T> {
        let value = self.optional(wanted, read)?;
        value.ok_or_else(|| self.error(&format!("`{}` has no `{wanted}`", self.name)))
    }

    fn all<T: FromIterator<String>>(&mut self, wanted: &str) -> T {
        let fields = self.fields.extract_if(.., |(_, name, _)| *name == wanted);
        fields.map(|(.., value)| value.into_owned()).collect()
    }

    fn id(&self, definition: &str) -> Option<Id> {
        let property = self.name.strip_prefix(definition)?.strip_prefix('.')?;
        Some(Id { definition: definition.to_owned(), property: property.to_owned() })
    }

    /// Its name, which may be a JSON string.
    fn text(&self) -> Result<String> {
        match self.name.starts_with('"') {
            true => serde_json::from_str(self.name).map_err(|_| self.error("a broken string")),
            false => Ok(self.name.to_owned()),
        }
    }

    fn promise(&mut self) -> Result<Option<Promise>> {
        let form = self.optional("form", |text| match object(text)? {
            Def::Func(mut carrier) => carrier.props.pop(),
            Def::Data(_) => None,
        })?;
        let Some(form) = form else { return Ok(None) };
        let mention = |text: &str| {
            let (name, hash) = text.split_once(' ')?;
            Some((name.to_owned(), parsed(hash)?))
        };
        let mut mentions = Vec::new();
        while let Some(found) = self.optional("mentions", mention)? {
            mentions.push(found);
        }
        let datatypes = self.all::<Vec<_>>("data").into_iter().map(|line| {
            let mut words = line.split(' ').map(str::to_owned);
            (words.next().unwrap_or_default(), words.collect())
        });
        Ok(Some(Promise::new(form, mentions, datatypes)))
    }

    fn shape(&mut self) -> Result<Shape> {
        Ok(Shape {
            signature: self.optional("type", parsed)?,
            lemma: self.optional("kind", |kind| (kind == "lemma").then_some(()))?.is_some(),
            capabilities: self.all("capability"),
            body: self.one("body", parsed)?,
            code: self.one("code", parsed)?,
        })
    }

    fn entry(&mut self) -> Result<Entry> {
        Ok(Entry {
            says: self.one("says", parsed)?,
            statement: self.one("statement", parsed)?,
            meaning: self.one("meaning", parsed)?,
            promise: self.promise()?.map(Into::into),
            hints: self.all("hint"),
            result: match self.one("verdict", word)? {
                Verdict::Proven => Recorded::Proven {
                    plan: self.optional("key", parsed::<Hash>)?.map(|key| key.to_string()),
                    cost: self.one("cost", parsed)?,
                    using: self.all("using"),
                    guard: self.optional("guard", word)?,
                },
                Verdict::Refuted => Recorded::Refuted(self.one("witness", parsed)?),
                Verdict::NoVerdict => Recorded::Open {
                    reason: self.one("reason", parsed)?,
                    effort: self.one("effort", word)?,
                    context: self.one("context", parsed)?,
                    raises: self.optional("raises", parsed)?,
                },
            },
        })
    }

    fn plan(&mut self) -> Result<Plan> {
        self.one("plan", Plan::parse)
    }
}
