//! A report for people and for CI systems. Every format shows the same [`Notice`]s.

mod github;
mod html;
mod junit;
mod markdown;
mod row;
mod text;

pub use github::{Annotation, Locate, annotations, github};
pub use html::{html, html_rules};
pub use junit::junit;
pub use markdown::markdown;

use crate::{Accepted, Breach, LockState, Outcome, Report, Ruling, Standing, Verdict};

/// One thing that a reader should know.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Notice<'a> {
    pub section: Section,
    pub level: Level,
    pub subject: String,
    pub summary: String,
    pub details: Vec<String>,
    pub file: Option<&'a str>,
    pub line: Option<usize>,
}

/// How much a notice matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Level {
    Error,
    Warning,
    Note,
}

/// The parts of a report, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Section {
    Unchecked,
    Lost,
    Refuted,
    StillRefuted,
    Raises,
    Vacuous,
    Reworded,
    NotLocked,
    Dearer,
    Unproven,
    Law,
    Waived,
    Accepted,
    Brittle,
    Hints,
    Stronger,
    NewProperties,
    NewProofs,
    Moved,
}

impl Section {
    fn title(self) -> &'static str {
        match self {
            Self::Unchecked => "Not checked",
            Self::Lost => "Lost proofs",
            Self::Refuted => "New refutations",
            Self::Reworded => "Deleted or changed properties",
            Self::StillRefuted => "Refuted properties",
            Self::Raises => "Properties that raise an error",
            Self::NotLocked => "Properties that the lock lacks",
            Self::Accepted => "Accepted",
            Self::Stronger => "Changed, and proven at least as strong",
            Self::Dearer => "Dearer proofs",
            Self::Unproven => "Not proven",
            Self::Law => "Broken rules",
            Self::Waived => "Waivers and exceptions",
            Self::Vacuous => "Vacuous properties",
            Self::Brittle => "Brittle proofs",
            Self::Hints => "Unusable hints",
            Self::NewProperties => "New properties",
            Self::NewProofs => "New proofs",
            Self::Moved => "Other changes",
        }
    }
}

impl Notice<'_> {
    pub(crate) fn outcome(&self) -> Outcome {
        match (self.section, self.level) {
            (Section::Unchecked, _) => Outcome::Incomplete,
            (_, Level::Error) => Outcome::Failed,
            _ => Outcome::Passed,
        }
    }

    fn place(&self) -> Option<String> {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        Some(format!("{}{line}", self.file?))
    }

    fn message(&self) -> String {
        [std::slice::from_ref(&self.summary), &self.details].concat().join("\n")
    }
}

/// Control characters as escapes, so that a user's text neither breaks a line nor steers a terminal.
pub fn visible(text: &str) -> String {
    let is_hidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.chars()
        .map(|c| if is_hidden(c) { c.escape_unicode().to_string() } else { c.into() })
        .collect()
}

/// Like [`visible`], for a format in which line breaks are harmless.
fn visible_lines(text: &str) -> String {
    Vec::from_iter(text.split('\n').map(visible)).join("\n")
}

impl Verdict {
    /// The verdict in a sentence.
    pub fn words(self) -> &'static str {
        match self {
            Self::Proven => "proven",
            Self::Refuted => "refuted",
            Self::NoVerdict => "no verdict",
        }
    }
}

impl Ruling {
    /// Whether it fails a check.
    pub fn is_broken(&self) -> bool {
        matches!(self.status, Standing::Violated | Standing::Unresolved)
    }

    /// What a reader should know of it, unless it holds.
    pub fn notice(&self) -> Option<Notice<'_>> {
        let (section, level, prefix) = match self.status {
            Standing::Holds => return None,
            Standing::Waived => (Section::Waived, Level::Warning, "WAIVED: "),
            Standing::Unresolved => (Section::Law, Level::Error, "UNRESOLVED: "),
            Standing::Violated => (Section::Law, Level::Error, ""),
        };
        Some(Notice {
            section,
            level,
            subject: format!("{} {}", self.kind, self.rule),
            summary: format!("{prefix}{}", self.message),
            details: Vec::from_iter((!self.path.is_empty()).then(|| self.path.join(" → "))),
            file: self.file.as_deref(),
            line: self.line,
        })
    }
}

impl Report {
    /// Everything worth a reader's attention, by section.
    pub fn notices(&self) -> Vec<Notice<'_>> {
        let mut notices = Vec::from_iter(self.error_notice());
        notices.extend(self.properties.iter().flat_map(|row| row.notices()));
        notices.extend(self.law.iter().filter_map(Ruling::notice));
        notices.extend(self.accepted.iter().map(Accepted::notice));
        notices.sort_by_key(|notice| notice.section);
        notices
    }

    fn error_notice(&self) -> Option<Notice<'_>> {
        let mut lines = self.error.as_ref()?.lines().map(str::to_owned);
        Some(Notice {
            section: Section::Unchecked,
            level: Level::Error,
            subject: "error".to_owned(),
            summary: lines.next().unwrap_or_default(),
            details: lines.collect(),
            file: None,
            line: None,
        })
    }

    /// What to do about the lock.
    fn advice(&self) -> Vec<String> {
        let mut breaches = self.properties.iter().flat_map(|row| &row.breaches);
        let needs_acceptance = breaches.any(|breach| *breach != Breach::NotLocked)
            || self.law.iter().any(|ruling| ruling.kind == "rule");
        let state = match self.lock {
            _ if self.outcome == Outcome::Incomplete => return Vec::new(),
            LockState::Updated => Some("The lock is updated."),
            _ if self.update_refused => {
                Some("The lock is not updated, since that would forget a promise.")
            }
            LockState::Stale if !needs_acceptance => {
                Some("The lock wants updating: run `oath check --update` and commit it.")
            }
            _ => None,
        };
        let base = self.base.as_ref().map(|commit| format!(" --base {commit}")).unwrap_or_default();
        let accept = needs_acceptance.then(|| {
            format!("Mend this or, if it is meant, run `oath check{base} --update --accept \"REASON\"` and commit the lock.")
        });
        state.map(str::to_owned).into_iter().chain(accept).collect()
    }

    /// What is said of the run as a whole.
    fn remarks(&self) -> Vec<String> {
        let solver = self.solver.other().map(|locked| {
            format!(
                "The lock was written with Z3 {locked}, and this is Z3 {}.",
                self.solver.version
            )
        });
        let base = self.base.iter().map(|commit| format!("Compared with commit {commit}."));
        let remote = self
            .solver
            .remote
            .then_some("Workers made some of the searches, and what they found was checked here.");
        let asked = Vec::from_iter(self.properties.iter().filter_map(|row| row.confirmed));
        let confirmed = (!asked.is_empty()).then(|| {
            let agreed = asked.iter().filter(|confirmed| **confirmed).count();
            format!("cvc5 confirmed {agreed} of the {} proven.", asked.len())
        });
        base.chain(solver)
            .chain(confirmed)
            .chain(remote.map(str::to_owned))
            .chain(self.advice())
            .collect()
    }

    /// The last line.
    fn conclusion(&self) -> String {
        let count =
            |verdict| self.properties.iter().filter(|row| row.verdict == Some(verdict)).count();
        let [proven, refuted, open] =
            [Verdict::Proven, Verdict::Refuted, Verdict::NoVerdict].map(count);
        let outcome = match self.outcome {
            Outcome::Passed => "passed",
            Outcome::Failed => "FAILED",
            Outcome::Incomplete => "INCOMPLETE",
        };
        let subject =
            self.shard.as_ref().map_or("check".into(), |part| format!("shard {}", part.shard));
        let with = |status| self.law.iter().filter(|ruling| ruling.status == status).count();
        let [held, waived] = [Standing::Holds, Standing::Waived].map(with);
        let law = match self.law.len() {
            0 => String::new(),
            all => format!("; rules: {held} hold, {waived} waived, {} broken", all - held - waived),
        };
        format!(
            "{subject} {outcome}: {proven} proven, {refuted} refuted, {open} with no verdict{law}"
        )
    }
}
