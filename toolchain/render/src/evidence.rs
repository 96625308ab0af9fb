//! The results of `evidence`.

use std::fmt;

use oath_law::{config, evidence::Fault};
use oath_workspace::{
    operations::evidence::{Exported, Signed, Verified},
    words::{Count, visible},
};

use crate::{Report, Status, Text};

impl Report for Exported {
    fn status(&self) -> Status {
        self.check.status()
    }
}

impl Text for Exported {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.check)?;
        if !self.assumptions.is_empty() {
            writeln!(f, "assumptions: {}", self.assumptions.len())?;
        }
        self.assumptions.iter().try_for_each(|assumed| assumed.write(f))?;
        match &self.file {
            Some(file) => writeln!(f, "wrote {}", visible(file)),
            None => writeln!(f, "no evidence was written"),
        }
    }
}

impl Report for Verified {
    fn status(&self) -> Status {
        if self.verified { Status::Fine } else { Status::Found }
    }
}

impl Text for Verified {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rulings = || self.check.iter().flat_map(|check| &check.law);
        let with = |status| {
            rulings().filter(move |ruling| ruling.kind == "contract" && ruling.status == status)
        };
        for met in with(oath_check::Standing::Holds) {
            writeln!(f, "✓ {}", visible(&format!("contract {}  {}", met.rule, met.message)))?;
        }
        self.check.iter().try_for_each(|check| write!(f, "{check}"))?;
        if !self.assumptions.is_empty() {
            let when =
                self.assumptions_as_of.map(|time| format!(" as of {time}")).unwrap_or_default();
            writeln!(f, "assumptions, on the exporter's word{when}:")?;
        }
        self.assumptions.iter().try_for_each(|assumed| assumed.write(f))?;
        for (name, key) in &self.signers {
            writeln!(f, "signer {} is {key}", visible(name))?;
        }
        match &self.fault {
            Some(Fault { part, problem }) => {
                writeln!(f, "NOT VERIFIED: {part}: {}", visible(problem))
            }
            None => {
                let [met, waived] = [oath_check::Standing::Holds, oath_check::Standing::Waived]
                    .map(|status| with(status).count());
                writeln!(
                    f,
                    "verified: {} met by evidence, {waived} WAIVED",
                    Count(met, "criterion", "criteria")
                )
            }
        }
    }
}

impl Report for Signed {}

impl Text for Signed {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let config::Waiver { criterion, signer, .. } = &self.waiver;
        writeln!(
            f,
            "{}",
            visible(&format!("{signer} waived {criterion}, for this code only: {}", self.lacks))
        )
    }
}
