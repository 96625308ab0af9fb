//! A report as HTML with no script. Users' text appears only escaped.

use super::{Level, visible_lines};
use crate::{Accepted, Report, Row, Ruling, Standing, Verdict};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>oath check</title>
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.3rem }
h2 { font-size: 1.1rem; margin-top: 2rem }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .3rem 1rem .3rem 0; border-bottom: 1px solid #8884 }
td { white-space: pre-wrap; overflow-wrap: break-word }
.proven { color: light-dark(#176b34, #6fd391) }
.refuted { color: light-dark(#b3261e, #ff938a) }
.no-verdict { color: light-dark(#855a00, #e9c05d) }
</style>
"#;

/// A whole page: what needs attention, every rule, and every property.
pub fn html(report: &Report) -> String {
    let mut out = format!("{HEAD}<h1>oath {}</h1>\n", escape(&report.conclusion()));
    out.extend(report.remarks().iter().map(|remark| format!("<p>{}</p>\n", escape(remark))));
    let mut notices: Vec<_> = report.properties.iter().flat_map(|row| row.notices()).collect();
    notices.extend(report.accepted.iter().map(Accepted::notice).chain(report.error_notice()));
    notices.sort_by_key(|notice| notice.section);
    if !notices.is_empty() {
        let rows = notices.iter().map(|notice| {
            let class = match notice.level {
                Level::Error => "refuted",
                Level::Warning => "no-verdict",
                Level::Note => "",
            };
            let title = notice.section.title().to_owned();
            (
                class,
                [title, notice.subject.clone(), notice.message(), place(notice.file, notice.line)],
            )
        });
        out += &format!(
            "<h2>Findings</h2>\n{}",
            table(["Finding", "Property", "Details", "Source"], rows)
        );
    }
    if !report.law.is_empty() {
        out += &format!("<h2>Rules</h2>\n{}", html_rules(&report.law));
    }
    let property = |row: &Row| {
        let class = match row.verdict {
            Some(Verdict::Proven) => "proven",
            Some(Verdict::Refuted) => "refuted",
            _ => "no-verdict",
        };
        (class, [row.standing(), row.name(), place(row.file.as_deref(), row.line)])
    };
    let properties =
        table(["Verdict", "Property", "Source"], report.properties.iter().map(property));
    format!("{out}<h2>Properties</h2>\n{properties}</html>\n")
}

/// A table of `rulings`, the broken ones first, for any page that styles the verdicts' classes.
pub fn html_rules(rulings: &[Ruling]) -> String {
    let mut sorted = Vec::from_iter(rulings);
    sorted.sort_by_key(|ruling| (!ruling.is_broken(), ruling.status == Standing::Holds));
    let rows = sorted.into_iter().map(|ruling| {
        let (class, status) = match ruling.status {
            Standing::Holds => ("proven", "holds"),
            Standing::Waived => ("no-verdict", "WAIVED"),
            Standing::Unresolved => ("refuted", "UNRESOLVED"),
            Standing::Violated => ("refuted", "VIOLATED"),
        };
        let details =
            format!("{}\n{}", ruling.message, ruling.path.join(" → ")).trim_end().to_owned();
        let rule = format!("{} {}", ruling.kind, ruling.rule);
        (class, [status.to_owned(), rule, details, place(ruling.file.as_deref(), ruling.line)])
    });
    table(["Status", "Rule", "Details", "Source"], rows)
}

fn escape(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(&visible_lines(text)).into_owned()
}

fn place(file: Option<&str>, line: Option<usize>) -> String {
    file.zip(line).map(|(file, line)| format!("{file}:{line}")).unwrap_or_default()
}

/// Each row is the class of its first cell, and its cells.
fn table<const N: usize>(
    titles: [&str; N],
    rows: impl Iterator<Item = (&'static str, [String; N])>,
) -> String {
    let titles = titles.map(|title| format!("<th scope=\"col\">{title}</th>")).concat();
    let rows = rows.map(|(class, cells)| {
        let cells = cells.map(|cell| escape(&cell)).join("</td><td>");
        format!("<tr><td class=\"{class}\">{cells}</td></tr>\n")
    });
    format!(
        "<table>\n<thead><tr>{titles}</tr></thead>\n<tbody>\n{}</tbody>\n</table>\n",
        String::from_iter(rows)
    )
}
