//! Gives a nested command, such as `cache prune`, its share of its parent's examples.

use clap::Command;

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
