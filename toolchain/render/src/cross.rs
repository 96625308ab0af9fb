//! The results of `cross`.

use std::fmt;

use oath_workspace::{
    operations::cross::{Crossed, Row},
    proving::RowVerdict,
};

use crate::{Report, Status, Text, verdict::evidence};

impl Report for Crossed {
    fn status(&self) -> Status {
        if self.agree { Status::Fine } else { Status::Found }
    }

    fn complaints(&self) -> Vec<String> {
        let is_bare = |name: &&String| self.properties.iter().all(|row| row.spec != **name);
        let bare = [&self.a, &self.b].into_iter().filter(is_bare);
        bare.map(|name| format!("warning: {name} has no properties, so only one way was checked"))
            .collect()
    }
}

impl Text for Crossed {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut unevaluated = 0;
        for Row { spec, property, body, error, vacuous, verdict, .. } in &self.properties {
            let (mark, result) = match (verdict, error) {
                _ if *vacuous => ('!', "PROVEN (vacuous: no input passes its guard)".to_owned()),
                (Some(RowVerdict::Proven { .. }), _) => ('✓', "PROVEN".to_owned()),
                (Some(RowVerdict::Refuted { .. }), _) => ('✗', "REFUTED".to_owned()),
                (_, Some(error)) => {
                    unevaluated += 1;
                    ('?', format!("INDETERMINATE ({error})"))
                }
                (Some(RowVerdict::NoVerdict { reason, .. }), _) => {
                    ('?', format!("passed its tests; NO VERDICT ({reason})"))
                }
                (None, None) => ('✓', "passed its tests".to_owned()),
            };
            writeln!(f, "{mark} {spec}.{property} on {body}  {result}")?;
            verdict.iter().try_for_each(|verdict| f.write_str(&evidence(verdict)))?;
        }
        write!(f, "{}: {} and {}", if self.agree { "AGREE" } else { "DISAGREE" }, self.a, self.b)?;
        if unevaluated > 0 {
            write!(f, ", with {unevaluated} indeterminate")?;
        }
        self.journal_position
            .iter()
            .try_for_each(|position| write!(f, " (journal entry {position})"))?;
        writeln!(f)
    }
}
