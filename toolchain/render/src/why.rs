//! The results of `why`.

use std::fmt;

use oath_workspace::{explaining::Explained, proving::RowVerdict};

use crate::{Report, Status, Text};

impl Report for Explained {
    fn status(&self) -> Status {
        let mut verdicts = self.properties.iter().map(|why| &why.row.verdict);
        match verdicts.any(|verdict| matches!(verdict, RowVerdict::Refuted { .. })) {
            _ if self.interrupted => Status::Failed,
            true => Status::Found,
            false => Status::Fine,
        }
    }

    fn complaints(&self) -> Vec<String> {
        Vec::from_iter(self.interrupted.then(|| "interrupted; this is what was known".to_owned()))
    }
}

impl Text for Explained {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
