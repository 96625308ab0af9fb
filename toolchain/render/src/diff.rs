//! The results of `diff`.

use std::fmt;

use oath_law::diff::Change;
use oath_workspace::{
    operations::diff::Diff,
    words::{Count, visible},
};

use crate::{Report, Status, Text};

impl Report for Diff {
    fn status(&self) -> Status {
        if self.regressed { Status::Found } else { Status::Fine }
    }

    fn complaints(&self) -> Vec<String> {
        Vec::from_iter(self.warning.clone())
    }
}

fn lines(change: &Change) -> Vec<String> {
    let pair =
        |head: String, from, to| vec![head, format!("  was: {from}"), format!("  now: {to}")];
    vec![match change {
        Change::Added => "added".to_owned(),
        Change::Removed => "removed".to_owned(),
        Change::Renamed { from } => format!("renamed from {from}"),
        Change::Constructors => "its constructors changed".to_owned(),
        Change::Signature { from, to } => {
            return pair("its signature changed".to_owned(), from, to);
        }
        Change::CapabilityGained { capability } => format!("gains capability {capability}"),
        Change::CapabilityLost { capability } => format!("loses capability {capability}"),
        Change::PropertyAdded { property, says, verdict } => {
            format!("+ {property} ({}): {says}", verdict.words())
        }
        Change::PropertyDropped { property, says } => format!("- {property}: {says}"),
        Change::PropertyChanged { property, from, to } => {
            return pair(format!("~ {property}"), from, to);
        }
        Change::TermsChanged { property, definitions } => {
            format!("~ {property} speaks of {}, whose code changed", definitions.join(", "))
        }
        Change::ConstructorsMoved { property, datatype, how } => {
            format!("~ {property} speaks of {datatype}, whose constructors {how}")
        }
        Change::Vacuous { property } => format!("{property} is vacuous: no input passes its guard"),
        Change::VerdictMoved { property, from, to } => {
            format!("{property}: {}, was {}", to.words().to_uppercase(), from.words())
        }
    }]
}

impl Text for Diff {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for changed in &self.definitions {
            let mark = if changed.is_regression() { '✗' } else { '·' };
            let spec =
                changed.spec.map(|spec| format!("  spec: {}", format!("{spec:?}").to_uppercase()));
            writeln!(f, "{mark} {}{}", visible(&changed.definition), spec.unwrap_or_default())?;
            changed
                .changes
                .iter()
                .flat_map(lines)
                .try_for_each(|line| writeln!(f, "    {}", visible(&line)))?;
        }
        let regressed = self.definitions.iter().filter(|changed| changed.is_regression()).count();
        match self.definitions.len() {
            0 => writeln!(f, "no promise changed"),
            count => writeln!(
                f,
                "{} changed; {regressed} may promise less",
                Count(count, "definition", "definitions")
            ),
        }
    }
}
