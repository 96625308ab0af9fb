//! Runs the examples of each page of the manual, and follows its links.
//!
//! `docs/contributing.md` says how a page marks its examples.

mod examples;
mod links;
mod page;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
mod shell;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use page::Page;

fn main() -> ExitCode {
    let mut trials = vec![
        Trial::test("links", || links::all_lead_somewhere(&Page::all())),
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
