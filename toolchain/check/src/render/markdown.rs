//! A summary for a pull request. Users' text appears only in code spans.

use super::visible;
use crate::Report;

const MOST_IN_SECTION: usize = 50;
const LONGEST_SPAN: usize = 300;

/// The whole summary.
pub fn markdown(report: &Report) -> String {
    let mut out = format!("## oath {}\n", report.conclusion());
    for remark in report.remarks() {
        // A lock may give anything as its solver's version.
        let is_plain = remark.chars().all(|c| c.is_ascii_alphanumeric() || " .,:-`\"".contains(c));
        out += &format!("\n{}\n", if is_plain { remark } else { code(&remark) });
    }
    for section in report.notices().chunk_by(|a, b| a.section == b.section) {
        out += &format!("\n### {} ({})\n\n", section[0].section.title(), section.len());
        for notice in section.iter().take(MOST_IN_SECTION) {
            let place = notice.place().map(|place| format!(" at {}", code(&place)));
            let (subject, summary) = (code(&notice.subject), code(&notice.summary));
            out += &format!("- **{subject}**{}: {summary}\n", place.unwrap_or_default());
            out.extend(notice.details.iter().map(|line| format!("  - {}\n", code(line.trim()))));
        }
        if section.len() > MOST_IN_SECTION {
            out += &format!("- and {} more\n", section.len() - MOST_IN_SECTION);
        }
    }
    out
}

fn code(text: &str) -> String {
    let mut text = visible(text);
    if let Some((cut, _)) = text.char_indices().nth(LONGEST_SPAN) {
        text.replace_range(cut.., "…");
    }
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}
