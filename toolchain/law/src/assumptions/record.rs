//! The latest result of each assumption. It holds nothing that a capability gave, which may be secret.

use std::{
    fmt,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Error, Result};

/// The file's name. It stands beside `oath.toml`.
pub const FILE: &str = "oath-assumptions.json";
const FORMAT: &str = "oath-assumptions/1";

/// A moment, written to the second in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Time(Duration);

/// One run of one assumption, on all its inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tried {
    /// What the assumption was called then.
    pub name: String,
    /// Of what was tried: the property's code and the inputs.
    pub hash: String,
    /// When the run began.
    pub time: Time,
    /// How many inputs there were.
    pub inputs: usize,
    /// It held if there are none.
    pub failures: Vec<Failure>,
}

/// An input on which a property did not give `true`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Failure {
    /// As [`super::Input::text`].
    pub input: String,
    /// What happened, as a clause.
    pub problem: String,
}

/// The results, sorted by name. No two have one name or one hash.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    results: Vec<Tried>,
}

/// Results, and the moment at which their age is judged.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Observations {
    pub as_of: Time,
    #[serde(flatten)]
    pub record: Record,
}

impl Time {
    /// `time`, without its fraction of a second.
    pub fn of(time: SystemTime) -> Self {
        let elapsed = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self(Duration::from_secs(elapsed.as_secs()))
    }

    /// It is zero if `earlier` is later.
    pub(super) fn since(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + self.0).fmt(f)
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        time.to_string()
    }
}

impl TryFrom<String> for Time {
    type Error = humantime::TimestampError;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        humantime::parse_rfc3339(&text).map(Self::of)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { input, problem } if input.is_empty() => write!(f, "{problem}"),
            Self { input, problem } => write!(f, "with {input}, {problem}"),
        }
    }
}

impl Record {
    /// Reads the file's text.
    pub fn parse(text: &str) -> Result<Self> {
        let damaged = |why: &dyn fmt::Display| {
            Error(format!("{why}; restore it, or delete it and run `oath verify --assumptions`"))
        };
        if text.lines().any(|line| line.starts_with("<<<<<<<")) {
            return Err(Error("it has a merge conflict; keep either side of it".into()));
        }
        let file: Value = serde_json::from_str(text).map_err(|why| damaged(&why))?;
        match file["format"].as_str() {
            Some(FORMAT) => Self::deserialize(&file).map_err(|why| damaged(&why)),
            Some(other) if other.starts_with("oath-assumptions/") => Err(Error::newer(other)),
            _ => Err(damaged(&format_args!("its `format` is not {FORMAT}"))),
        }
    }

    /// Puts `tried` in place of the earlier results under its name, and for its hash.
    pub fn add(&mut self, tried: Tried) {
        self.results.retain(|old| old.name != tried.name && old.hash != tried.hash);
        self.results.push(tried);
        self.results.sort_by(|a, b| a.name.cmp(&b.name));
    }

    /// The hash comes first, so that a new name neither loses a result nor hides a failure.
    pub(super) fn last(&self, name: &str, hash: &str) -> Option<&Tried> {
        let same = self.results.iter().filter(|tried| tried.hash == hash);
        // A merge can leave two.
        let latest = same.max_by_key(|tried| (tried.time, tried.failures.len()));
        latest.or_else(|| self.results.iter().find(|tried| tried.name == name))
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:#}", json!({"format": FORMAT, "results": self.results}))
    }
}
