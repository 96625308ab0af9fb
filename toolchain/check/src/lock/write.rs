//! A lock as text: one fact a line, laid out so that git can merge two of them.
//!
//! Git cannot merge two insertions at one place, and in a sorted file neighbouring names make just
//! that. So each name has a numbered slot, and every slot's heading is always there.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::{self, Display, Formatter},
};

use oath_kernel::lang::Hash;
use serde::Serialize;

use super::{Acceptance, Entry, FAMILY, Lock, Recorded, Shape, VERSION};
use crate::{Breach, Id, promise::carrier};

/// A prime, so that ASCII names that differ in one character never share a slot.
const SLOTS: usize = 509;

fn slot(name: &str) -> usize {
    name.bytes().fold(0, |sum, byte| (sum + usize::from(byte)) * 131 % SLOTS)
}

enum Block<'a> {
    Definition(&'a str, &'a Shape),
    Property(&'a Id, &'a Entry),
    Rule(&'a str, &'a str),
    Accepted(&'a str, Breach, &'a Acceptance),
}

/// Lemmas and specification functions follow the first property that needs them.
struct Writer<'a, 'f> {
    lock: &'a Lock,
    out: &'a mut Formatter<'f>,
    plans: BTreeSet<&'a str>,
    specs: BTreeSet<Hash>,
}

impl Display for Lock {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Written by oath. Plans are replayed, never believed.")?;
        writeln!(f, "format {FAMILY}{VERSION}")?;
        self.solver.iter().try_for_each(|version| writeln!(f, "solver z3 {version}"))?;
        writeln!(f)?;
        let plans = self.properties.values().filter_map(|entry| Some(&**entry.result.plan()?));
        let mut writer =
            Writer { lock: self, out: f, plans: plans.collect(), specs: BTreeSet::new() };
        // An export of plans is never merged.
        if self.solver.is_some() || !self.definitions.is_empty() {
            writeln!(writer.out, "# Numbered slots keep names apart, so that branches merge.")?;
            let mut slots = self.slots();
            for number in 0..SLOTS {
                writeln!(writer.out, "#{number}")?;
                slots.remove(&number).iter().flatten().try_for_each(|block| writer.block(block))?;
            }
        }
        self.plans.0.keys().try_for_each(|key| writer.lemma(key))?;
        writeln!(f, "end")
    }
}

impl Lock {
    fn slots(&self) -> BTreeMap<usize, Vec<Block<'_>>> {
        let mut slots: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, shape) in &self.definitions {
            let blocks = slots.entry(slot(name)).or_default();
            blocks.push(Block::Definition(name, shape));
            blocks.extend(self.entries_of(name).map(|(id, entry)| Block::Property(id, entry)));
        }
        let last_word = |key: &str| slot(key.rsplit(' ').next().unwrap_or_default());
        for (key, says) in &self.rules {
            slots.entry(last_word(key)).or_default().push(Block::Rule(key, says));
        }
        for ((subject, breach), acceptance) in &self.accepted {
            let name = subject.rsplit_once('.').map_or(&**subject, |(definition, _)| definition);
            let block = Block::Accepted(subject, *breach, acceptance);
            slots.entry(last_word(name)).or_default().push(block);
        }
        slots
    }
}

impl<'a> Writer<'a, '_> {
    fn block(&mut self, block: &Block<'a>) -> fmt::Result {
        match *block {
            Block::Definition(name, shape) => {
                writeln!(self.out, "definition {name}")?;
                self.fields("kind", shape.lemma.then_some("lemma"))?;
                self.fields("type", &shape.signature)?;
                self.fields("capability", &shape.capabilities)?;
                self.field("body", shape.body)?;
                self.field("code", shape.code)?;
            }
            Block::Property(id, entry) => {
                writeln!(self.out, "property {id}")?;
                self.entry(entry)?;
                writeln!(self.out)?;
                return self.needs(entry);
            }
            Block::Rule(key, says) => {
                writeln!(self.out, "rule {}", quoted(key))?;
                self.field("says", says)?;
            }
            Block::Accepted(subject, breach, Acceptance { reason, state, was }) => {
                writeln!(self.out, "accepted {}", quoted(subject))?;
                self.field("change", word(&breach))?;
                self.field("reason", reason)?;
                self.fields("was", was)?;
                self.fields("state", state)?;
            }
        }
        writeln!(self.out)
    }

    fn entry(&mut self, entry: &Entry) -> fmt::Result {
        self.field("says", &entry.says)?;
        self.field("statement", entry.statement)?;
        self.field("meaning", entry.meaning)?;
        if let Some(promise) = &entry.promise {
            self.field("form", hex::encode(carrier(promise.form.clone()).encode()))?;
            let mentions = promise.mentions.iter();
            self.fields("mentions", mentions.map(|(name, hash)| format!("{name} {hash}")))?;
            let datatypes = promise.datatypes.iter();
            self.fields(
                "data",
                datatypes
                    .map(|(name, ctors)| [std::slice::from_ref(name), ctors].concat().join(" ")),
            )?;
        }
        self.fields("hint", &entry.hints)?;
        self.field("verdict", word(&entry.result.verdict()))?;
        match &entry.result {
            Recorded::Proven { plan, cost, using, guard } => {
                self.field("cost", cost)?;
                self.fields("using", using)?;
                self.fields("guard", guard.iter().map(word))?;
                let plan = plan.as_ref().and_then(|key| self.lock.plans.0.get_key_value(key));
                self.fields("key", plan.map(|(key, _)| key))?;
                self.fields("plan", plan.map(|(_, plan)| plan))
            }
            Recorded::Refuted(witness) => self.field("witness", witness),
            Recorded::Open { reason, effort, context, raises } => {
                self.field("reason", reason)?;
                self.field("effort", word(effort))?;
                self.field("context", context)?;
                self.fields("raises", raises)
            }
        }
    }

    fn needs(&mut self, entry: &'a Entry) -> fmt::Result {
        let lock = self.lock;
        let direct = entry.result.plan().into_iter().flat_map(|key| lock.plans.lemmas(key));
        let lemmas = lock.plans.reach(direct, |key| self.plans.contains(key));
        lemmas.into_iter().try_for_each(|key| self.lemma(key))?;
        let mentioned = entry.promise.iter().flat_map(|promise| promise.mentions.values().copied());
        for hash in lock.specs.reach(mentioned.collect(), |hash| self.specs.contains(hash)) {
            self.specs.insert(hash);
            writeln!(self.out, "specification {hash}")?;
            self.field("object", hex::encode(lock.specs.0[&hash].encode()))?;
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn lemma(&mut self, key: &'a str) -> fmt::Result {
        let Some(plan) = self.lock.plans.0.get(key).filter(|_| self.plans.insert(key)) else {
            return Ok(());
        };
        writeln!(self.out, "lemma {key}")?;
        self.field("plan", plan)?;
        writeln!(self.out)
    }

    fn field(&mut self, name: &str, value: impl Display) -> fmt::Result {
        writeln!(self.out, "  {name} {}", quoted(value))
    }

    fn fields(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = impl Display>,
    ) -> fmt::Result {
        values.into_iter().try_for_each(|value| self.field(name, value))
    }
}

/// A value that a line cannot hold as it stands is written as a JSON string.
fn quoted(value: impl Display) -> String {
    let value = value.to_string();
    match value.contains(char::is_control) || value.starts_with('"') || value.trim() != value {
        true => serde_json::Value::String(value).to_string(),
        false => value,
    }
}

fn word(variant: &impl Serialize) -> String {
    let value = serde_json::to_value(variant).unwrap_or_default();
    value.as_str().unwrap_or_default().to_owned()
}
