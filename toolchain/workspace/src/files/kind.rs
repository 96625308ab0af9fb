//! The kinds of output file, and how an earlier one of each is known.

use std::{io, path::Path};

use oath_bundle::{Bundle, MAX_BUNDLE_BYTES};
use oath_compiler::{MARK, Manifest};

/// Enough of a text to hold its heading.
const HEAD_BYTES: usize = 4096;
/// Far more than any built program or export of plans.
const MAX_BYTES: usize = 512 << 20;
/// How executables start: ELF, and 64-bit Mach-O.
const EXECUTABLE_MAGIC: [&[u8]; 2] = [b"\x7fELF", b"\xcf\xfa\xed\xfe"];

/// What an output file holds. It may replace only a file of the same kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Junit,
    Markdown,
    /// The page of `check --html`.
    CheckPage,
    /// The page of `oath report`.
    ReportPage,
    ProofLock,
    /// Plans with no definitions, from `cache export`.
    Plans,
    /// The lock of `oath resolve`.
    DependencyLock,
    Bundle,
    Evidence,
    Executable,
    /// One file of a crate, from `oath build --lib`.
    Library,
    /// One attempt, from `why --transcripts`.
    Goal,
    /// What the solver said to it.
    Reply,
    /// `oath.toml`, as edited by a command that has read it.
    Rules,
    AssumptionResults,
    /// The holder's half of a transfer.
    Offer,
    SecretKey,
    PublicKey,
}

impl Kind {
    /// Why a file that is there may not be replaced.
    pub(super) fn objection(self) -> String {
        let expected = match self {
            Self::Junit => "a JUnit report of `oath check`",
            Self::Markdown => "a Markdown summary of `oath check`",
            Self::CheckPage => "an HTML page of `oath check`",
            Self::ReportPage => "a page of `oath report`",
            Self::ProofLock => "a proof lock",
            Self::Plans => "an export of plans",
            Self::DependencyLock => "a lock of `oath resolve`",
            Self::Bundle => "a bundle",
            Self::Evidence => "an evidence file",
            Self::Executable => "a program that `oath build` made",
            Self::Library => "a file that `oath build --lib` wrote",
            Self::Goal | Self::Reply => "a transcript of `oath why`",
            Self::AssumptionResults => "a record of `oath verify --assumptions`",
            Self::Offer => "an offer of `oath transfer`",
            Self::Rules => "a project's rules",
            Self::SecretKey | Self::PublicKey => {
                return "it exists, and a key is never replaced; choose another --out".to_owned();
            }
        };
        format!("it exists, and is not {expected}; name another file, or delete it first")
    }

    /// The permissions of a new file, before the umask.
    pub(super) fn mode(self) -> u32 {
        match self {
            Self::SecretKey => 0o600,
            Self::Executable => 0o777,
            _ => 0o666,
        }
    }

    /// Whether the file at `path` is empty, or an earlier output of this kind.
    pub(super) fn may_replace(self, path: &Path) -> io::Result<bool> {
        let limit = match self {
            // A lost key loses its namespaces for good.
            Self::SecretKey | Self::PublicKey => return Ok(false),
            Self::Bundle => MAX_BUNDLE_BYTES,
            Self::Executable | Self::Library | Self::Plans | Self::Rules => MAX_BYTES,
            _ => HEAD_BYTES,
        };
        let bytes = super::read_at_most(path, limit)?;
        Ok(bytes.is_empty() || self.describes(&bytes))
    }

    pub(super) fn describes(self, bytes: &[u8]) -> bool {
        let text = || ascii(bytes);
        let is_json_of = |format: &str| {
            let dense: String = text().split_whitespace().collect();
            dense.starts_with(&format!(r#"{{"format":"{format}/"#))
        };
        let is_page_with = |mark| text().starts_with("<!doctype html>") && text().contains(mark);
        let has_line = |start| text().lines().any(|line| line.starts_with(start));
        match self {
            Self::Junit => {
                text().starts_with("<?xml") && has_line(r#"<testsuites name="oath check""#)
            }
            Self::Markdown => text()
                .lines()
                .next()
                .is_some_and(|line| line.starts_with("## oath ") && line.contains(" proven, ")),
            Self::CheckPage => is_page_with("<title>oath check</title>"),
            Self::ReportPage => is_page_with(r#"<meta name="generator" content="oath-report/"#),
            Self::ProofLock => has_line("format oath-proofs-lock/"),
            Self::Plans => Self::ProofLock.describes(bytes) && !has_line("definition "),
            Self::DependencyLock => is_json_of("oath-lock"),
            Self::Evidence => is_json_of("oath-evidence"),
            Self::AssumptionResults => is_json_of("oath-assumptions"),
            Self::Offer => is_json_of("oath-transfer-offer"),
            Self::Goal => text().starts_with("; oath-transcript/"),
            Self::Reply => {
                ["; stdout\n", "; interrupted\n"].iter().any(|it| text().starts_with(it))
            }
            Self::Bundle => Bundle::read(bytes).is_ok(),
            Self::Executable => {
                EXECUTABLE_MAGIC.iter().any(|magic| bytes.starts_with(magic))
                    && Manifest::find(bytes).is_ok()
            }
            Self::Library if bytes.starts_with(b"{") => Manifest::find(bytes).is_ok(),
            Self::Library => text().lines().next().is_some_and(|line| line.contains(MARK)),
            Self::Rules => oath_syntax::Source::new("", bytes)
                .is_ok_and(|source| oath_law::Config::parse(source.text()).is_ok()),
            Self::SecretKey | Self::PublicKey => true,
        }
    }
}

/// Every heading is ASCII, so this finds one in whatever encoding an editor saved the file.
fn ascii(bytes: &[u8]) -> String {
    let kept = bytes.iter().filter(|byte| matches!(byte, 1..=127));
    kept.map(|&byte| if byte == b'\r' { '\n' } else { byte.into() }).collect()
}
