//! Reads a lock strictly: a line that is not understood could hide a property.

use std::{borrow::Cow, str::FromStr};

use oath_kernel::lang::Hash;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Entry, FAMILY, Lock, Recorded, Shape, VERSION};
use crate::{Id, Verdict};

/// No line this short can nest deeply enough to exhaust the stack that terms need anyway.
const MAX_DEEP_LINE: usize = 1 << 19;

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

/// An unindented line, and the indented ones under it.
struct Block<'a> {
    line: usize,
    kind: &'a str,
    name: &'a str,
    fields: Vec<(usize, &'a str, Cow<'a, str>)>,
}

fn marker(line: &str) -> Option<char> {
    let sign = line.chars().next().filter(|sign| "<|=>".contains(*sign))?;
    (line.chars().take_while(|next| *next == sign).count() >= 7).then_some(sign)
}

fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines())
}

impl Lock {
    /// Reads text with LF line ends.
    pub fn parse(text: &str) -> Result<Self> {
        match numbered(text).find(|(_, line)| marker(line).is_some()) {
            Some((number, _)) => Err(Error::Conflict(number)),
            None => Self::from_lines(numbered(text)),
        }
    }

    /// Reads both sides of any merge conflict. Where they differ, a proof wins, and then ours.
    pub fn parse_merging(text: &str) -> Result<Self> {
        let side = |wanted: char| {
            let mut within = '>';
            Self::from_lines(numbered(text).filter(move |(_, line)| {
                within = marker(line).unwrap_or(within);
                marker(line).is_none() && (within == '>' || within == wanted)
            }))
        };
        let (mut ours, theirs) = (side('<')?, side('=')?);
        for (name, shape) in theirs.definitions {
            ours.definitions.entry(name).or_insert(shape);
        }
        for (key, plan) in theirs.plans.0 {
            ours.plans.0.entry(key).or_insert(plan);
        }
        for (id, mut other) in theirs.properties {
            let entry = ours.properties.entry(id).or_insert_with(|| other.clone());
            if entry.result.cost().is_none() && other.result.cost().is_some() {
                std::mem::swap(entry, &mut other);
            }
            other.hints.retain(|hint| !entry.hints.contains(hint));
            entry.hints.append(&mut other.hints);
        }
        Ok(ours)
    }

    fn from_lines<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Result<Self> {
        let mut lines = lines.filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'));
        let format = lines.next().and_then(|(_, line)| line.trim_end().strip_prefix("format "));
        match format.and_then(|format| format.strip_prefix(FAMILY)?.parse::<u32>().ok()) {
            Some(VERSION) => {}
            Some(version) if version > VERSION => {
                return Err(Error::Newer(format!("{FAMILY}{version}")));
            }
            _ => return Err(Error::Foreign),
        }
        let mut blocks = blocks(lines)?;
        blocks
            .pop_if(|last| last.kind == "end" && last.fields.is_empty())
            .ok_or(Error::Truncated)?;
        let (mut lock, mut definition) = (Self::default(), None);
        for mut block in blocks {
            let is_new = match block.kind {
                "solver" => {
                    let version = block.name.strip_prefix("z3 ");
                    let version =
                        version.ok_or_else(|| block.error("expected `solver z3 VERSION`"))?;
                    lock.solver.replace(version.to_owned()).is_none()
                }
                "definition" => {
                    definition = Some(block.name);
                    lock.definitions.insert(block.name.to_owned(), block.shape()?).is_none()
                }
                "property" => {
                    let id = block.id(definition)?;
                    let entry = block.entry()?;
                    if let Some(key) = entry.result.plan() {
                        lock.plans.0.entry(key.clone()).or_insert(block.plan()?);
                    }
                    lock.properties.insert(id, entry).is_none()
                }
                "lemma" => {
                    let key =
                        Hash::from_str(block.name).map_err(|_| block.error("expected a hash"))?;
                    lock.plans.0.entry(key.to_string()).or_insert(block.plan()?);
                    true
                }
                other => return Err(block.error(&format!("`{other:.40}` does not belong here"))),
            };
            if let Some((line, name, _)) = block.fields.first() {
                return Err(Error::Malformed(*line, format!("`{name:.40}` does not belong here")));
            }
            if !is_new {
                return Err(block.error(&format!("`{}` is listed twice", block.name)));
            }
        }
        Ok(lock)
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

    fn id(&self, definition: Option<&str>) -> Result<Id> {
        let id = definition.and_then(|definition| {
            let property = self.name.strip_prefix(definition)?.strip_prefix('.')?;
            Some(Id { definition: definition.to_owned(), property: property.to_owned() })
        });
        id.ok_or_else(|| self.error(&format!("`{}` is not under its definition", self.name)))
    }

    fn shape(&mut self) -> Result<Shape> {
        Ok(Shape {
            signature: self.optional("type", parsed)?,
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
                },
            },
        })
    }

    fn plan(&mut self) -> Result<Value> {
        self.one("plan", |text| {
            let mut reader = serde_json::Deserializer::from_str(text);
            if text.len() <= MAX_DEEP_LINE {
                reader.disable_recursion_limit();
            }
            Value::deserialize(&mut reader).ok().filter(|_| reader.end().is_ok())
        })
    }
}
