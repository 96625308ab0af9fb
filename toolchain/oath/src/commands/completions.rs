//! `oath completions`: a script that completes commands and flags in a shell.

use std::fmt;

use clap_complete::Shell;
use oath_render::{Report, Text};
use serde::Serialize;

/// Print a script that completes oath's commands and flags in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  source <(oath completions bash)
  oath completions fish > ~/.config/fish/completions/oath.fish")]
pub struct Args {
    /// The shell
    pub shell: Shell,
}

#[derive(Debug, Serialize)]
pub struct Completions {
    format: &'static str,
    pub script: String,
}

pub fn completions(shell: Shell, mut command: clap::Command) -> Completions {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "oath", &mut script);
    Completions {
        format: "oath-completions/1",
        script: String::from_utf8_lossy(&script).into_owned(),
    }
}

impl Report for Completions {}

impl Text for Completions {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.script)
    }
}
