//! Turns a page's code blocks into commands, and compares what they print with what it shows.

use std::{env, fs, ops::Range, sync::LazyLock};

use libtest_mimic::Failed;
use regex::{Captures, Regex};
use wildmatch::WildMatchPattern;

use crate::{
    none_of,
    page::{Block, Page},
    sandbox::workspace,
    shell::{self, Reply},
};

struct Step {
    command: String,
    /// Where the page shows the command's output.
    shown: Range<usize>,
}

/// A prompt, and a command with any lines that a backslash joins to it.
static COMMAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\$ ((?:.*\\\n)*.*)\n").unwrap());

/// Dates, and amounts that depend on the machine or on the search's tuning.
static VARYING: LazyLock<Regex> = LazyLock::new(|| {
    let amount = r"[0-9][0-9.]* (s|ms|solver calls?|cache hits?|units|tests|bytes)\b";
    Regex::new(&format!(r"{amount}|[0-9]{{4}}-[0-9-]{{5}}(T[0-9:.]+Z)?")).unwrap()
});

/// A verdict's line, with the indented lines under it.
static VERDICT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[✓✗?] .*\n(  .*\n)*").unwrap());

fn steps(page: &Page, block: &Block) -> Vec<Step> {
    let body = &page.text[block.body.clone()];
    let saving = |redirect: &str, file: &str| {
        let folder = format!("mkdir -p \"$(dirname {file})\"");
        let command =
            format!("{folder} && cat {redirect} {file} <<'END_OF_FILE'\n{body}END_OF_FILE");
        vec![Step { command, shown: block.body.start..block.body.start }]
    };
    if let Some(file) = block.value("file=") {
        return saving(">", file);
    }
    if let Some(file) = block.value("append=") {
        return saving(">>", file);
    }
    if !block.has("console") || block.has("not-run:") {
        return Vec::new();
    }
    let commands: Vec<_> = COMMAND.captures_iter(body).collect();
    let ends = commands.iter().skip(1).map(|next| next.get_match().start()).chain([body.len()]);
    let start = block.body.start;
    let step = |(found, end): (&Captures<'_>, usize)| Step {
        command: found[1].into(),
        shown: start + found.get_match().end()..start + end,
    };
    commands.iter().zip(ends).map(step).collect()
}

/// `prove` prints verdicts as they arrive, so their order depends on timing.
fn with_verdicts_sorted(text: &str) -> String {
    let mut verdicts: Vec<_> = VERDICT.find_iter(text).map(|found| found.as_str()).collect();
    verdicts.sort();
    VERDICT.replace_all(text, |_: &Captures<'_>| verdicts.remove(0)).into_owned()
}

/// Whether `printed` is `shown`, in which `…` stands for any text.
fn fits(printed: &str, shown: &str) -> bool {
    let steady = |text: &str| VARYING.replace_all(text.trim_end(), "N").into_owned();
    let matches = |printed: &str, shown: &str| {
        WildMatchPattern::<'…', '\0'>::new(&steady(shown)).matches(&steady(printed))
    };
    matches(printed, shown) || matches(&with_verdicts_sorted(printed), &with_verdicts_sorted(shown))
}

/// Runs the page, and gives each step that does not do what the page says.
fn wrong_steps(page: &Page) -> Result<Vec<(Step, Reply)>, Failed> {
    let steps: Vec<_> = page.blocks.iter().flat_map(|block| steps(page, block)).collect();
    let replies = shell::replies(steps.iter().map(|step| step.command.as_str()));
    if let Some(step) = steps.get(replies.len()) {
        return Err(format!("{}: the shell ended here", page.place(step.shown.start)).into());
    }
    let asks_status = |step: &Step| step.command == "echo $?";
    let status_shown: Vec<_> = steps.iter().skip(1).map(asks_status).chain([false]).collect();
    let wrong = |((step, reply), status_shown): ((Step, Reply), bool)| {
        // Otherwise a `…` could hide that a command no longer works.
        let worked = status_shown || matches!(reply.status, 0 | 2);
        (!worked || !fits(&reply.output, &page.text[step.shown.clone()])).then_some((step, reply))
    };
    Ok(steps.into_iter().zip(replies).zip(status_shown).filter_map(wrong).collect())
}

pub fn print_what_they_say(page: &Page) -> Result<(), Failed> {
    let wrong = wrong_steps(page)?;
    if !wrong.is_empty() && env::var_os("OATH_MANUAL_UPDATE").is_some() {
        let mut text = page.text.clone();
        for (step, reply) in wrong.iter().rev() {
            let lines: String = reply.output.lines().flat_map(|line| [line, "\n"]).collect();
            text.replace_range(step.shown.clone(), &lines);
        }
        fs::write(workspace().join(&page.path), text)?;
    }
    let describe = |(step, reply): &(Step, Reply)| {
        let (place, shown) = (page.place(step.shown.start - 1), &page.text[step.shown.clone()]);
        let (command, Reply { output, status }) = (&step.command, reply);
        format!(
            "{place}: $ {command}\n--- shows\n{shown}--- prints, with status {status}\n{output}"
        )
    };
    none_of(wrong.iter().map(describe).collect())
}

pub fn a_wrong_example_fails() -> Result<(), Failed> {
    let wrong = |session: &str| {
        let text = format!("```text file=a/b\none\n```\n\n```console\n$ cd a\n{session}\n```\n");
        wrong_steps(&Page::parse("page.md", &text)).map(|steps| steps.len())
    };
    for right in ["$ cat \\\n  b\no…", "$ echo 0.2 s\n13 s", "$ false\n$ echo $?\n1"] {
        assert_eq!(wrong(right)?, 0, "{right}");
    }
    for session in ["$ cat b\ntwo", "$ cat b", "$ cat c\n…", "$ echo 2 proven\n3 proven"] {
        assert_eq!(wrong(session)?, 1, "{session}");
    }
    assert_eq!(wrong("$ printf '? b\\n  2\\n✓ a\\n'\n✓ a\n? b\n  2")?, 0);
    assert_eq!(wrong("$ printf '? b\\n  2\\n✓ a\\n'\n✓ a\n  2\n? b")?, 1);
    assert!(wrong("$ exit").is_err());
    Ok(())
}
