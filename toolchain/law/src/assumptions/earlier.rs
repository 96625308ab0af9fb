//! An assumption as a lock records it, and whether today's assumptions still ask as much.

use std::{collections::BTreeSet, fmt, time::Duration};

use serde_json::{Value, json};

use super::Assumption;

/// All that an assumption asked. Its owner may change freely, and so is left out.
pub struct Earlier {
    code: String,
    arguments: BTreeSet<String>,
    max_age: Duration,
}

impl From<&Assumption<'_>> for Earlier {
    fn from(it: &Assumption) -> Self {
        Self { code: it.code.to_string(), arguments: it.arguments(), max_age: it.max_age }
    }
}

/// The text in a lock, which [`Earlier::parse`] reads.
impl fmt::Display for Earlier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = self.arguments.iter().map(|it| it.parse::<Value>().unwrap_or_default());
        let max_age = humantime::format_duration(self.max_age).to_string();
        json!({"inputs": Value::from_iter(inputs), "max-age": max_age, "code": self.code}).fmt(f)
    }
}

impl Earlier {
    pub fn parse(text: &str) -> Option<Self> {
        let rule: Value = text.parse().ok()?;
        Some(Self {
            code: rule["code"].as_str()?.to_owned(),
            arguments: rule["inputs"].as_array()?.iter().map(Value::to_string).collect(),
            max_age: humantime::parse_duration(rule["max-age"].as_str()?).ok()?,
        })
    }

    /// Whether `today`, between them, try the same code on each of its inputs at least as often.
    pub fn is_kept_by(&self, today: &[&Assumption]) -> bool {
        let as_strict = today
            .iter()
            .filter(|it| it.code.to_string() == self.code && it.max_age <= self.max_age);
        self.arguments.is_subset(&as_strict.flat_map(|it| it.arguments()).collect())
    }

    /// How `today`, which has its name and does not keep it, falls short.
    pub fn shortfall(&self, today: &Assumption) -> String {
        if today.code.to_string() != self.code {
            let property = &today.stated.property;
            return format!(
                "it may mean less, since the code of {property} or its callees changed"
            );
        }
        match self.arguments.difference(&today.arguments()).next() {
            Some(lost) => format!("it is no longer tried on {lost}"),
            None => format!("its max-age rose to {}", today.max_age_text()),
        }
    }
}
