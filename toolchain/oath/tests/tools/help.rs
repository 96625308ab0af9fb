//! The help and the completions.

use crate::{
    run,
    sandbox::{Ran, Sandbox},
};

/// The help of each command below `words`, such as `cache` and `cache prune`.
fn helps(sandbox: &Sandbox, words: &str) -> Vec<(String, String)> {
    let help = run(sandbox, format!("{words} --help").trim()).exits(0).out;
    let parts = help.split("\n\n").take_while(|part| !part.starts_with("Options:"));
    // Only the top-level help has groups.
    let lists = parts.filter(|part| words.is_empty() || part.starts_with("Commands:"));
    let rows = lists.filter_map(|part| part.split_once(":\n")).flat_map(|(_, rows)| rows.lines());
    let names = rows.filter_map(|row| row.split_whitespace().next());
    let below = names.filter(|name| *name != "help");
    let mut all: Vec<_> =
        below.flat_map(|name| helps(sandbox, format!("{words} {name}").trim())).collect();
    all.push((words.to_owned(), help));
    all
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let sandbox = Sandbox::new();
    let helps = helps(&sandbox, "");
    assert!(helps.iter().any(|(command, _)| command == "cache prune"));
    let scripts = ["bash", "zsh", "fish"]
        .map(|shell| run(&sandbox, &format!("completions {shell}")).exits(0).out);
    for (command, help) in helps {
        let example = help.split_once("\nExample").map(|(_, examples)| examples);
        assert!(example.is_some_and(|text| text.contains(&format!("oath {command}"))), "{command}");
        let word = command.rsplit(' ').next().unwrap();
        assert!(scripts.iter().all(|script| script.contains(word)), "{command}");
    }

    sandbox.write("oath.bash", &scripts[0]);
    let press_tab = "source oath.bash; COMP_WORDS=(oath mutate --pr); COMP_CWORD=2; _oath oath --pr mutate; echo $COMPREPLY";
    Ran::from(sandbox.command("bash", &["-c", press_tab]).output().unwrap())
        .exits(0)
        .prints("--prove");
}

#[test]
fn the_help_starts_with_the_everyday_commands() {
    let help = run(&Sandbox::new(), "--help").exits(0).out;
    let everyday = help.split("\n\n").nth(2).unwrap();
    assert!(everyday.starts_with("Everyday commands:\n  init "), "{help}");
    assert!(everyday.contains("\n  prove ") && !everyday.contains("keygen"), "{help}");
}
