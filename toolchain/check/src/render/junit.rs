//! JUnit XML: a test case for each property, and one for each ruling.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Notice, visible_lines};
use crate::{Outcome, Report, Standing, Verdict};

struct Case<'a> {
    class: &'a str,
    name: String,
    file: Option<&'a str>,
    line: Option<usize>,
    notices: Vec<Notice<'a>>,
    /// Why it is neither a pass nor a failure.
    skipped: Option<String>,
}

/// The whole document.
pub fn junit(report: &Report) -> String {
    let properties = report.properties.iter().map(|row| Case {
        class: &row.definition,
        name: row.property.clone(),
        file: row.file.as_deref(),
        line: row.line,
        notices: row.notices(),
        skipped: (row.verdict != Some(Verdict::Proven) || row.vacuous).then(|| row.standing()),
    });
    let stopped = report.error_notice().map(|notice| Case {
        class: "oath",
        name: "check".to_owned(),
        file: None,
        line: None,
        notices: vec![notice],
        skipped: None,
    });
    let law = report.law.iter().map(|ruling| Case {
        class: &ruling.kind,
        name: match ruling.status {
            Standing::Holds => ruling.rule.clone(),
            _ => format!("{}: {}", ruling.rule, ruling.message),
        },
        file: ruling.file.as_deref(),
        line: ruling.line,
        notices: Vec::from_iter(ruling.notice()),
        skipped: (ruling.status == Standing::Waived).then(|| format!("WAIVED: {}", ruling.message)),
    });

    let accepted = report.accepted.iter().map(|accepted| accepted.notice());
    let accepted = accepted.map(|notice| format!("{} {}", notice.subject, notice.summary));
    let remarks = Vec::from_iter(report.remarks().into_iter().chain(accepted));
    let mut first = suite("properties", properties.chain(stopped));
    if !remarks.is_empty() {
        first.set_system_out(visible_lines(&remarks.join("\n")));
    }
    let mut document = quick_junit::Report::new("oath check");
    document.add_test_suite(first);
    document.add_test_suites((!report.law.is_empty()).then(|| suite("law", law)));
    document.to_string().expect("a string takes any text")
}

fn suite<'a>(name: &str, cases: impl Iterator<Item = Case<'a>>) -> TestSuite {
    let mut suite = TestSuite::new(name);
    suite.add_test_cases(cases.map(|case| case.build()));
    // The crate calls these `disabled`, which most readers of JUnit ignore.
    suite.extra.insert("skipped".into(), suite.disabled.to_string().into());
    suite
}

impl Case<'_> {
    /// How it did not pass, and the message for that.
    fn result(&self) -> Option<(TestCaseStatus, String)> {
        let worst = self.notices.iter().rev().max_by_key(|notice| notice.outcome());
        let describe = |notice: &Notice| format!("{}: {}", notice.section.title(), notice.summary);
        let failed = TestCaseStatus::non_success;
        match worst.map(|notice| (notice.outcome(), describe(notice))) {
            Some((Outcome::Incomplete, message)) => Some((failed(NonSuccessKind::Error), message)),
            Some((Outcome::Failed, message)) => Some((failed(NonSuccessKind::Failure), message)),
            _ => Some((TestCaseStatus::skipped(), self.skipped.clone()?)),
        }
    }

    fn build(&self) -> TestCase {
        let text = Vec::from_iter(self.notices.iter().map(Notice::message)).join("\n");
        let mut case = TestCase::new(visible_lines(&self.name), TestCaseStatus::success());
        case.set_classname(visible_lines(self.class));
        case.extra.extend(self.file.map(|file| ("file".into(), visible_lines(file).into())));
        case.extra.extend(self.line.map(|line| ("line".into(), line.to_string().into())));
        if let Some((status, message)) = self.result() {
            case.status = status;
            case.status.set_message(visible_lines(&message)).set_description(visible_lines(&text));
        } else if !text.is_empty() {
            case.set_system_out(visible_lines(&text));
        }
        case
    }
}
