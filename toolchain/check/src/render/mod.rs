//! A report for people and for CI systems. Every format shows the same [`Notice`]s.

mod github;
mod html;
mod junit;
mod markdown;
mod text;

pub use github::{annotation, github};
pub use html::{html, html_rules};
pub use junit::junit;
pub use markdown::markdown;

use crate::{Change, LockState, Outcome, Report, Row, Ruling, Standing, Verdict};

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
    Reworded,
    Dearer,
    Unproven,
    Law,
    Waived,
    Vacuous,
    Brittle,
    Hints,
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

impl Row {
    /// The verdict in capitals, with its reason.
    pub fn standing(&self) -> String {
        let reason = self.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        self.verdict.map_or("deleted".to_owned(), |now| now.words().to_uppercase() + &reason)
    }

    /// `accepted` says that the lock was updated, which is how deliberate edits are approved.
    fn notices(&self, accepted: bool) -> Vec<Notice<'_>> {
        let now = self.standing();
        let was = self.was.map(|was| format!(", was {}", was.words())).unwrap_or_default();
        let deliberate = if accepted { Level::Warning } else { Level::Error };
        let cause = match &self.causes[..] {
            [] => Vec::new(),
            causes => vec![format!("cause: {} changed", causes.join(", "))],
        };
        let explained = || [&cause[..], &self.details].concat();
        let mut notices = Vec::new();
        let mut add = |section, level, summary: String, details: Vec<String>| {
            let (subject, file, line) = (self.name(), self.file.as_deref(), self.line);
            notices.push(Notice { section, level, subject, summary, details, file, line })
        };
        match self.change {
            Change::Unchecked => {
                add(Section::Unchecked, Level::Error, now.clone(), self.details.clone())
            }
            Change::LostProof => {
                add(Section::Lost, Level::Error, format!("{now}{was}"), explained())
            }
            Change::NewRefutation => {
                add(Section::Refuted, Level::Error, format!("{now}{was}"), explained())
            }
            Change::Deleted => {
                add(Section::Reworded, deliberate, format!("{now}{was}"), explained())
            }
            Change::StatementChanged => add(
                Section::Reworded,
                deliberate,
                format!("statement changed; {now}{was}"),
                explained(),
            ),
            Change::NewProperty => {
                add(Section::NewProperties, Level::Note, now.clone(), self.details.clone())
            }
            Change::NewProof => {
                add(Section::NewProofs, Level::Note, format!("{now}{was}"), Vec::new())
            }
            Change::NoLongerRefuted => {
                add(Section::Moved, Level::Note, format!("{now}{was}"), explained())
            }
            Change::None if self.reproven => {
                add(Section::Moved, Level::Note, "proven again by a new search".into(), explained())
            }
            Change::None => {}
        }
        if let Some(old) = &self.renamed_from {
            add(Section::Moved, Level::Note, format!("renamed from {old}"), Vec::new());
        }
        if let Some((cost, locked)) = self.cost.zip(self.locked_cost).filter(|_| self.too_dear) {
            add(
                Section::Dearer,
                Level::Error,
                format!("costs {cost}, was {locked}"),
                cause.clone(),
            );
        }
        let fails_anyway =
            matches!(self.change, Change::Unchecked | Change::LostProof | Change::NewRefutation);
        if self.proof_required && !fails_anyway {
            add(Section::Unproven, Level::Error, now, Vec::new());
        }
        if self.vacuous {
            add(
                Section::Vacuous,
                Level::Warning,
                "no input satisfies its guard".into(),
                Vec::new(),
            );
        }
        if !self.brittle_seeds.is_empty() {
            let seeds: Vec<_> = self.brittle_seeds.iter().map(u32::to_string).collect();
            let summary = format!("does not replay under seed {}", seeds.join(", "));
            add(Section::Brittle, Level::Warning, summary, Vec::new());
        }
        if !self.unusable_hints.is_empty() {
            let summary = "a hint no longer fits the sources".into();
            add(Section::Hints, Level::Warning, summary, self.unusable_hints.clone());
        }
        notices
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
        let rows = self.properties.iter().flat_map(|row| row.notices(self.is_updated()));
        let mut notices: Vec<_> = rows.chain(self.law.iter().filter_map(Ruling::notice)).collect();
        notices.sort_by_key(|notice| notice.section);
        notices
    }

    fn is_updated(&self) -> bool {
        self.lock == LockState::Updated
    }

    /// What is said of the run as a whole.
    fn remarks(&self) -> Vec<String> {
        let solver = self.solver.other().map(|locked| {
            format!(
                "The lock was written with Z3 {locked}, and this is Z3 {}.",
                self.solver.version
            )
        });
        let lock = match self.lock {
            LockState::Stale if self.outcome != Outcome::Incomplete => {
                Some("The lock wants updating: run `oath check --update` and commit it.")
            }
            LockState::Updated => Some("The lock is updated."),
            _ => None,
        };
        let remote =
            self.solver.remote.then_some("Some of the solver's answers came from workers.");
        solver.into_iter().chain(remote.into_iter().chain(lock).map(str::to_owned)).collect()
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
