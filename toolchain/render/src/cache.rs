//! The results of `cache`.

use std::fmt;

use oath_workspace::{
    operations::cache::{Done, Figures},
    words::Count,
};

use crate::{Report, Text};

impl Report for Done {}

impl Text for Done {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (answers, plans) = (|n| Count(n, "answer", "answers"), |n| Count(n, "plan", "plans"));
        match &self.result {
            Figures::Stats { path, entries, bytes } => {
                writeln!(f, "{path}: {} in {}", answers(*entries), indicatif::HumanBytes(*bytes))
            }
            Figures::Pruned { removed, entries, bytes } => {
                let size = indicatif::HumanBytes(*bytes);
                writeln!(f, "removed {}; {entries} left in {size}", answers(*removed))
            }
            Figures::Exported { exported } => writeln!(f, "exported {}", plans(*exported)),
            Figures::Imported { imported, already_present } => writeln!(
                f,
                "imported {}, and had {already_present} already; `oath prove` replays them",
                plans(*imported)
            ),
        }
    }
}
