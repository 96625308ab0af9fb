//! What a reader should know of one property.

use super::{Level, Notice, Section};
use crate::{Accepted, Breach, Change, Row, Verdict};

impl Row {
    /// The verdict in capitals, with its reason.
    pub fn standing(&self) -> String {
        let reason = self.reason.as_deref().or(self.vacuous.then_some("vacuous"));
        let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
        self.verdict.map_or("deleted".to_owned(), |now| now.words().to_uppercase() + &reason)
    }

    pub(super) fn notices(&self) -> Vec<Notice<'_>> {
        let mut notices = Vec::from_iter(self.main_notice());
        let mut add = |section, level, summary: &str, details: &[String]| {
            notices.push(self.notice(section, level, summary.to_owned(), details.to_vec()))
        };
        if let Some(old) = &self.renamed_from {
            add(Section::Moved, Level::Note, &format!("renamed from {old}"), &[]);
        }
        if let Some((cost, locked)) = self.cost.zip(self.locked_cost).filter(|_| self.too_dear) {
            add(
                Section::Dearer,
                Level::Error,
                &format!("costs {cost}, was {locked}"),
                &self.cause(),
            );
        }
        let fails_anyway = self.change == Change::Unchecked
            || self.breaches.iter().any(|it| it.is_fault() || *it == Breach::LostProof);
        if self.proof_required && !fails_anyway {
            add(Section::Unproven, Level::Error, &self.standing(), &[]);
        }
        if self.breaches.contains(&Breach::Vacuous) {
            let since = if self.newly_vacuous { " any more" } else { "" };
            let summary = format!("no input satisfies its guard{since}");
            let cause = if self.newly_vacuous { self.cause() } else { Vec::new() };
            add(Section::Vacuous, Level::Error, &summary, &cause);
        }
        if self.breaches.contains(&Breach::NotLocked)
            && !matches!(self.change, Change::NewProperty | Change::NewRefutation)
        {
            add(Section::NotLocked, Level::Error, &self.standing(), &[]);
        }
        if !self.brittle_seeds.is_empty() {
            let seeds: Vec<_> = self.brittle_seeds.iter().map(u32::to_string).collect();
            let summary = format!("does not replay under seed {}", seeds.join(", "));
            add(Section::Brittle, Level::Warning, &summary, &[]);
        }
        if !self.unusable_hints.is_empty() {
            let summary = "a hint no longer fits the sources";
            add(Section::Hints, Level::Warning, summary, &self.unusable_hints);
        }
        notices
    }

    /// The one notice about its verdict and its statement.
    fn main_notice(&self) -> Option<Notice<'_>> {
        let has = |breach| self.breaches.contains(&breach);
        let was = self.was.map(|was| format!(", was {}", was.words())).unwrap_or_default();
        let (now, moved) = (self.standing(), self.standing() + &was);
        let (section, summary) = match self.change {
            Change::Unchecked => (Section::Unchecked, now),
            Change::LostProof => (Section::Lost, moved),
            Change::NewRefutation => (Section::Refuted, moved),
            _ if has(Breach::Refuted) => (Section::StillRefuted, now),
            _ if has(Breach::Raises) => (Section::Raises, now),
            Change::Deleted => (Section::Reworded, moved),
            _ if self.weakened.is_some() => {
                let how = if self.reworded { "statement changed" } else { "may mean less" };
                (Section::Reworded, format!("{how}; {moved}"))
            }
            Change::StatementChanged => (Section::Stronger, moved),
            Change::NewProperty if has(Breach::NotLocked) => (Section::NotLocked, now),
            Change::NewProperty => (Section::NewProperties, now),
            Change::NewProof => (Section::NewProofs, moved),
            Change::NoLongerRefuted => (Section::Moved, moved),
            Change::None if self.reproven => {
                (Section::Moved, "proven again by a new search".into())
            }
            Change::None => return None,
        };
        let level = match section {
            Section::Unchecked | Section::NotLocked => Level::Error,
            Section::Stronger | Section::NewProperties | Section::NewProofs | Section::Moved => {
                Level::Note
            }
            _ if self.breaches.is_empty() => Level::Warning,
            _ => Level::Error,
        };
        let is_explained = self.was.is_some() || section == Section::Refuted;
        let cause =
            self.cause().into_iter().filter(|_| is_explained && self.change != Change::Unchecked);
        let weakened = self.weakened.iter().map(|why| format!("it may mean less, since {why}"));
        let details = cause.chain(weakened).chain(self.details.iter().cloned());
        Some(self.notice(section, level, summary, details.collect()))
    }

    fn cause(&self) -> Vec<String> {
        let causes = (!self.causes.is_empty()).then(|| self.causes.join(", "));
        Vec::from_iter(causes.map(|causes| format!("cause: {causes} changed")))
    }

    fn notice(
        &self,
        section: Section,
        level: Level,
        summary: String,
        details: Vec<String>,
    ) -> Notice<'_> {
        let (subject, file, line) = (self.name(), self.file.as_deref(), self.line);
        Notice { section, level, subject, summary, details, file, line }
    }
}

impl Accepted {
    pub(super) fn notice(&self) -> Notice<'_> {
        let what = match self.change {
            Breach::Refuted => Verdict::Refuted.words(),
            Breach::Raises => "raising an error",
            Breach::Vacuous => "vacuous",
            Breach::LostProof => "no longer proven",
            Breach::Weakened | Breach::Rule => "meaning less",
            Breach::Dropped => "dropped",
            Breach::NotLocked => "not in the lock",
        };
        Notice {
            section: Section::Accepted,
            level: Level::Warning,
            subject: self.subject.clone(),
            summary: format!("accepted as {what}: {}", self.reason),
            details: Vec::from_iter(self.was.iter().map(|was| format!("was: {was}"))),
            file: None,
            line: None,
        }
    }
}
