//! The tutorial, the help and the completions.

use std::{fs, path::Path};

use crate::{
    run,
    sandbox::{OATH, Ran, Sandbox, workspace},
};

/// Whether `text` is `pattern`, in which `…` stands for anything.
fn fits(text: &str, pattern: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('…') else { return text == pattern };
    let Some(text) = text.strip_prefix(head) else { return false };
    (0..=text.len()).any(|at| text.get(at..).is_some_and(|text| fits(text, rest)))
}

/// A `lisp` block is a file, named in its first line. A `console` block is commands and their output.
#[test]
fn the_tutorial_prints_what_it_says() {
    let sandbox = Sandbox::new();
    let page = fs::read_to_string(workspace().join("docs/tutorial.md")).unwrap();
    let path = format!(
        "{}:{}",
        Path::new(OATH).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut commands = 0;
    for block in page.split("```").skip(1).step_by(2) {
        if let Some(source) = block.strip_prefix("lisp\n") {
            sandbox.write(source.lines().next().unwrap().trim_start_matches("; "), source);
            continue;
        }
        for step in block.strip_prefix("console").unwrap().trim_end().split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let ran: Ran =
                sandbox.command("sh", &["-c", command]).env("PATH", &path).output().unwrap().into();
            assert_ne!(ran.status, Some(1), "$ {command}\n{}", ran.err);
            assert!(fits(ran.out.trim_end(), expected), "$ {command}\n{}", ran.out);
            commands += 1;
        }
    }
    assert!(commands >= 10);
}

/// The help of each command below `words`, such as `cache` and `cache prune`.
fn helps(sandbox: &Sandbox, words: &str) -> Vec<(String, String)> {
    let help = run(sandbox, format!("{words} --help").trim()).exits(0).out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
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
