//! Finds what the manual leaves out: an example that is not run, a page or a command not listed.

use libtest_mimic::Failed;

use crate::{
    none_of,
    page::{Block, Page},
    sandbox::Sandbox,
};

fn is_run_or_marked(block: &Block, body: &str) -> bool {
    let prompts = body.starts_with("$ ");
    let is_example = prompts || ["console", "sh", "bash", "lisp"].iter().any(|it| block.has(it));
    let is_saved = block.value("file=").or(block.value("append=")).is_some();
    let has_reason = block.info.contains("not-run: ");
    !is_example || is_saved || has_reason || (block.has("console") && prompts)
}

pub fn examples_are_run_or_marked() -> Result<(), Failed> {
    let mut faults = Vec::new();
    for page in Page::all() {
        for block in &page.blocks {
            if !is_run_or_marked(block, &page.text[block.body.clone()]) {
                let place = page.place(block.body.start);
                faults.push(format!("{place}: run or save this, or mark it `not-run: REASON`"));
            }
        }
    }
    none_of(faults)
}

pub fn the_index_lists_every_page() -> Result<(), Failed> {
    let listed = Page::read("docs/README.md").links;
    let names =
        Page::all().into_iter().filter_map(|it| it.path.strip_prefix("docs/").map(String::from));
    let missing = names.filter(|name| name != "README.md" && !listed.contains(name));
    none_of(missing.map(|name| format!("docs/README.md does not link to {name}")).collect())
}

pub fn every_command_is_listed() -> Result<(), Failed> {
    let help = Sandbox::new().oath(&["--help"]).exits(0).out;
    let rows = help.split_once("\nOptions:").unwrap().0.lines().filter(|it| it.starts_with("  "));
    let commands: Vec<_> = rows.filter_map(|row| row.split_whitespace().next()).collect();
    assert!(commands.contains(&"prove"), "{help}");

    let reference = Page::read("docs/cli.md").text;
    let table = reference.split_once("\n## ").unwrap().0;
    let is_listed =
        |name: &str| ['`', ' '].iter().any(|end| table.contains(&format!("`oath {name}{end}")));
    let missing = commands.into_iter().filter(|name| !is_listed(name));
    none_of(missing.map(|name| format!("docs/cli.md has no row for `oath {name}`")).collect())
}
