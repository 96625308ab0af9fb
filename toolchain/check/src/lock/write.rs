//! A lock as text: one fact a line, and a blank line between blocks so that git merges them apart.

use std::{
    collections::BTreeSet,
    fmt::{self, Display, Formatter},
};

use serde::Serialize;

use super::{Entry, FAMILY, Lock, Recorded, VERSION};
use crate::Id;

impl Display for Lock {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Written by oath. Plans are replayed, never believed.")?;
        writeln!(f, "format {FAMILY}{VERSION}")?;
        self.solver.iter().try_for_each(|version| writeln!(f, "solver z3 {version}"))?;
        for (name, shape) in &self.definitions {
            writeln!(f, "\ndefinition {name}")?;
            shape.signature.iter().try_for_each(|ty| field(f, "type", ty))?;
            shape.capabilities.iter().try_for_each(|name| field(f, "capability", name))?;
            field(f, "body", shape.body)?;
            field(f, "code", shape.code)?;
            let first = Id { definition: name.clone(), property: String::new() };
            for (id, entry) in
                self.properties.range(first..).take_while(|(id, _)| id.definition == *name)
            {
                writeln!(f, "\nproperty {id}")?;
                self.write_entry(f, entry)?;
            }
        }
        let written: BTreeSet<_> =
            self.properties.values().filter_map(|entry| entry.result.plan()).collect();
        for (key, plan) in self.plans.0.iter().filter(|(key, _)| !written.contains(key)) {
            writeln!(f, "\nlemma {key}")?;
            field(f, "plan", plan)?;
        }
        writeln!(f, "\nend")
    }
}

impl Lock {
    fn write_entry(&self, f: &mut Formatter<'_>, entry: &Entry) -> fmt::Result {
        field(f, "says", &entry.says)?;
        field(f, "statement", entry.statement)?;
        field(f, "meaning", entry.meaning)?;
        entry.hints.iter().try_for_each(|hint| field(f, "hint", hint))?;
        field(f, "verdict", word(&entry.result.verdict()))?;
        match &entry.result {
            Recorded::Proven { plan, cost, using, guard } => {
                field(f, "cost", cost)?;
                using.iter().try_for_each(|lemma| field(f, "using", lemma))?;
                guard.iter().try_for_each(|guard| field(f, "guard", word(guard)))?;
                let Some((key, plan)) =
                    plan.as_ref().and_then(|key| self.plans.0.get_key_value(key))
                else {
                    return Ok(());
                };
                field(f, "key", key)?;
                field(f, "plan", plan)
            }
            Recorded::Refuted(witness) => field(f, "witness", witness),
            Recorded::Open { reason, effort, context } => {
                field(f, "reason", reason)?;
                field(f, "effort", word(effort))?;
                field(f, "context", context)
            }
        }
    }
}

/// A value that a line cannot hold as it stands is written as a JSON string.
fn field(f: &mut Formatter<'_>, name: &str, value: impl Display) -> fmt::Result {
    let value = value.to_string();
    if value.contains(['\n', '\r']) || value.starts_with('"') || value.trim() != value {
        writeln!(f, "  {name} {}", serde_json::Value::String(value))
    } else {
        writeln!(f, "  {name} {value}")
    }
}

fn word(variant: &impl Serialize) -> String {
    let value = serde_json::to_value(variant).unwrap_or_default();
    value.as_str().unwrap_or_default().to_owned()
}
