//! JUnit XML: a test case for each property, and one for each ruling.

use super::{Notice, visible};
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
        notices: row.notices(report.is_updated()),
        skipped: (row.verdict != Some(Verdict::Proven)).then(|| row.standing()),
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
    let mut suites = suite("properties", properties.collect(), &report.remarks());
    if !report.law.is_empty() {
        suites += &suite("law", law.collect(), &[]);
    }
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"oath check\">\n{suites}</testsuites>\n"
    )
}

fn suite(name: &str, cases: Vec<Case>, remarks: &[String]) -> String {
    let count = |tag| cases.iter().filter(|case| case.result().is_some_and(|r| r.0 == tag)).count();
    let [failures, errors, skipped] = ["failure", "error", "skipped"].map(count);
    let mut out = format!(
        "  <testsuite name=\"{name}\" tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\">\n",
        cases.len()
    );
    out.extend(cases.iter().map(Case::xml));
    if !remarks.is_empty() {
        out += &format!("    <system-out>{}</system-out>\n", escape(&remarks.join("\n")));
    }
    out + "  </testsuite>\n"
}

impl Case<'_> {
    /// The element that says why it did not pass, and its message.
    fn result(&self) -> Option<(&'static str, String)> {
        let worst = self.notices.iter().rev().max_by_key(|notice| notice.outcome());
        let describe = |notice: &Notice| format!("{}: {}", notice.section.title(), notice.summary);
        match worst.map(|notice| (notice.outcome(), describe(notice))) {
            Some((Outcome::Incomplete, message)) => Some(("error", message)),
            Some((Outcome::Failed, message)) => Some(("failure", message)),
            _ => Some(("skipped", self.skipped.clone()?)),
        }
    }

    fn xml(&self) -> String {
        let mut out = format!(
            "    <testcase classname=\"{}\" name=\"{}\"",
            escape(self.class),
            escape(&self.name)
        );
        out.extend(self.file.map(|file| format!(" file=\"{}\"", escape(file))));
        out.extend(self.line.map(|line| format!(" line=\"{line}\"")));
        let text = escape(&Vec::from_iter(self.notices.iter().map(Notice::message)).join("\n"));
        out + &match self.result() {
            Some((tag, message)) => {
                format!("><{tag} message=\"{}\">{text}</{tag}></testcase>\n", escape(&message))
            }
            None if text.is_empty() => "/>\n".to_owned(),
            None => format!("><system-out>{text}</system-out></testcase>\n"),
        }
    }
}

pub(super) fn escape(text: &str) -> String {
    let lines = text.split('\n').map(|line| {
        let line = visible(line).replace('&', "&amp;").replace('"', "&quot;");
        line.replace('<', "&lt;").replace('>', "&gt;")
    });
    Vec::from_iter(lines).join("&#10;")
}
