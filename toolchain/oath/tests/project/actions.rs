//! `oath check` as a step of GitHub Actions.

use crate::{
    FALSE, SHOP, locked,
    sandbox::{OATH, Ran, Sandbox},
};

fn step(sandbox: &Sandbox, folder: &str, args: &[&str]) -> Ran {
    let mut command = sandbox.command(OATH, &[&["check", "--github"], args].concat());
    command.current_dir(sandbox.path(folder)).env("GITHUB_STEP_SUMMARY", sandbox.path("summary"));
    command.env("GITHUB_WORKSPACE", sandbox.path("")).output().unwrap().into()
}

#[test]
fn each_check_adds_to_the_summary_of_its_step() {
    let sandbox = locked(SHOP);
    step(&sandbox, "", &["--markdown=summary"]).exits(0);
    let report = sandbox.read("summary");
    step(&sandbox, "", &["--markdown=summary"]).exits(0);
    step(&sandbox, "", &["--markdown=summary", "--no-such-flag"]).exits(1);
    assert_eq!(sandbox.read("summary"), format!("{report}\n\n{report}"));

    sandbox.write("summary", "The build passed.");
    step(&sandbox, "", &["--markdown=summary"]).exits(0);
    assert_eq!(sandbox.read("summary"), format!("The build passed.\n\n{report}"));
}

#[test]
fn a_summary_never_grows_past_what_github_shows() {
    let sandbox = locked(SHOP);
    sandbox.write("fee.oath", FALSE);
    let earlier = "x".repeat((1 << 20) - 180);
    sandbox.write("summary", &earlier);
    step(&sandbox, "", &["--markdown=summary"]).exits(2);
    let summary = sandbox.read("summary");
    let added = summary.strip_prefix(&earlier).unwrap();
    assert!(added.len() <= 180 && added.starts_with("\n\n## oath "), "{added}");
    assert!(added.ends_with("is in this step's log.\n"), "{added}");

    sandbox.write("summary", "x".repeat(1 << 20));
    step(&sandbox, "", &["--markdown=summary"]).exits(2).complains("summary is full");
    assert_eq!(sandbox.read("summary").len(), 1 << 20);
}

#[test]
fn the_tenth_annotation_counts_those_that_would_be_dropped() {
    let sandbox = locked(SHOP);
    let errors = |count: usize| {
        let wrong = |n| format!("(defn f{n} [] [] Int 1 (prop no [] (== f{n} 2)))\n");
        sandbox.write("wrong.oath", String::from_iter((0..count).map(wrong)));
        let out = step(&sandbox, "", &[]).exits(2).out;
        Vec::from_iter(out.lines().filter(|line| line.starts_with("::error ")).map(str::to_owned))
    };
    let (ten, twelve) = (errors(10), errors(12));
    assert_eq!((ten.len(), twelve.len()), (10, 10));
    assert!(ten[9].starts_with("::error file=wrong.oath,"), "{ten:?}");
    assert_eq!(twelve[9], "::error title=oath check::3 more errors are in this step's log");
}

#[test]
fn paths_lead_from_the_repository_wherever_the_check_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("repo/shop/src/shop.oath", SHOP);
    sandbox.write("repo/shop/oath.toml", "[contract.criteria]\nall = \"proven *\"\n");
    step(&sandbox, "repo/shop", &["--update"]).exits(0);
    sandbox.write("repo/shop/oath.toml", "");
    sandbox.write("repo/shop/fee.oath", FALSE);
    step(&sandbox, "repo/shop", &[]).exits(2).prints("::error file=repo/shop/fee.oath,line=2,");

    assert!(sandbox.command("git", &["init", "--quiet", "repo"]).status().unwrap().success());
    for folder in ["repo/shop", "repo/shop/src"] {
        let ran = step(&sandbox, folder, &[]).exits(2);
        ran.prints("::error file=shop/fee.oath,line=2,").prints("::error file=shop/oath.toml,");
    }
    sandbox.edit("repo/shop/src/shop.oath", "(+ k k)", "(+ k q)");
    step(&sandbox, "repo/shop/src", &[]).exits(1).complains("file=shop/src/shop.oath,line=6,");
}
