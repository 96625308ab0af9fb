//! Runs the examples of each page of the manual, and follows its links.
//!
//! `docs/contributing.md` says how a page marks its examples.

mod completeness;
mod examples;
mod links;
mod page;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
mod shell;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use page::Page;

fn main() -> ExitCode {
    let mut trials = vec![
        Trial::test("links", || links::all_lead_somewhere(&Page::all())),
        Trial::test("every_example_is_run_or_marked", completeness::examples_are_run_or_marked),
        Trial::test("the_index_lists_every_page", completeness::the_index_lists_every_page),
        Trial::test("the_reference_lists_every_command", completeness::every_command_is_listed),
        Trial::test("a_dead_link_fails", links::a_dead_link_fails),
        Trial::test("a_wrong_example_fails", examples::a_wrong_example_fails),
    ];
    for page in Page::all() {
        let lacks_cvc5 =
            page.blocks.iter().any(|block| block.has("needs-cvc5")) && !cfg!(feature = "cvc5");
        let trial = Trial::test(page.path.clone(), move || examples::print_what_they_say(&page));
        trials.push(trial.with_ignored_flag(lacks_cvc5));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Fails with every fault, so that one run shows them all.
fn none_of(faults: Vec<String>) -> Result<(), Failed> {
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}
