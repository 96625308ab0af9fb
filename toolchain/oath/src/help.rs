//! Shapes the help: the commands in groups, and an example for each nested command.

use clap::Command;

/// The headings of `oath --help`, and the commands under each. A new command needs a place here.
const GROUPS: &[(&str, &[&str])] = &[
    ("Everyday commands", &["init", "prove", "why", "check", "eval", "fmt", "ls", "get"]),
    ("Use proven code", &["call", "run", "build", "provenance"]),
    (
        "Work on proofs and properties",
        &["report", "hint", "mutate", "waive", "cross", "find", "context", "dependents", "smt"],
    ),
    ("Work with an editor or an AI author", &["lsp", "serve", "loop", "note"]),
    ("Review a project", &["diff", "ledger", "graph", "zone", "evidence"]),
    (
        "Store and share definitions",
        &["put", "verify", "log", "export", "import", "resolve", "hydrate", "clone"],
    ),
    (
        "Publish to a registry",
        &[
            "keygen",
            "publish",
            "reserve",
            "delegate",
            "transfer",
            "authority",
            "audit",
            "license",
            "prove-worker",
        ],
    ),
    ("Set up and maintain", &["doctor", "cache", "worker", "completions"]),
];

/// Lists the commands under the headings of [`GROUPS`], since clap has only one list for them.
pub fn with_grouped_commands(oath: Command) -> Command {
    let width = oath.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or(0);
    let (bold, heading_style) = (oath.get_styles().get_literal(), oath.get_styles().get_header());
    let heading = |text: &str| format!("\n{heading_style}{text}:{heading_style:#}\n");
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        template += &heading(title);
        for command in names.iter().filter_map(|name| oath.find_subcommand(name)) {
            let about = command.get_about().unwrap_or_default();
            template += &format!("  {bold}{:width$}{bold:#}  {about}\n", command.get_name());
        }
    }
    template += &heading("Options");
    oath.help_template(template + "{options}{after-help}")
}

/// Gives a nested command, such as `cache prune`, its share of its parent's examples.
pub fn with_nested_examples(oath: Command) -> Command {
    oath.mut_subcommands(|parent| {
        let examples = parent.get_after_help().map(ToString::to_string).unwrap_or_default();
        let parent_name = parent.get_name().to_owned();
        parent.mut_subcommands(|nested| {
            let words = ["oath", &parent_name, nested.get_name()];
            let own: Vec<_> =
                examples.lines().filter(|line| line.split_whitespace().take(3).eq(words)).collect();
            match own.len() {
                0 => nested,
                1 => nested.after_help(format!("Example:\n{}", own[0])),
                _ => nested.after_help(format!("Examples:\n{}", own.join("\n"))),
            }
        })
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::GROUPS;
    use crate::cli::Cli;

    #[test]
    fn every_command_is_in_one_group() {
        for name in Cli::command().get_subcommands().map(clap::Command::get_name) {
            let places = GROUPS.iter().flat_map(|(_, names)| *names).filter(|each| **each == name);
            assert_eq!(places.count(), 1, "`{name}` needs one place in GROUPS");
        }
    }
}
