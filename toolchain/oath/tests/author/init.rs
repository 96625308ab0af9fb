use crate::{holding, shorthand::run};

#[test]
fn a_new_project_passes_its_checks_at_once() {
    let sandbox = holding(&[]);
    run(&sandbox, "init shop").exits(0).prints("created shop/oath-proofs.lock").prints("cd shop");
    assert!(sandbox.read("shop/.github/workflows/oath.yml").contains("oath check --base"));
    assert!(!sandbox.path("codebase").exists());
    run(&sandbox, "check --lock shop/oath-proofs.lock --frozen --require-proven").exits(0);
    run(&sandbox, "fmt --check shop").exits(0);
}

#[test]
fn it_overwrites_nothing() {
    let mine = "(defn one [] [] Int 1 (prop is-one [] (== one 1)))";
    let sandbox = holding(&[(".gitignore", "mine\n"), ("src/mine.oath", mine)]);
    run(&sandbox, "init").exits(0).prints("kept .gitignore");
    assert_eq!(sandbox.read(".gitignore"), "mine\n");
    assert!(!sandbox.path("src/cart.oath").exists());

    let lock = sandbox.read("oath-proofs.lock");
    assert!(lock.contains("property one.is-one"));
    sandbox.write("src/mine.oath", mine.replace("is-one", "renamed"));
    assert!(!run(&sandbox, "init").exits(0).out.contains("created"));
    assert_eq!(sandbox.read("oath-proofs.lock"), lock);
}

#[test]
fn it_writes_nothing_without_a_solver() {
    let sandbox = holding(&[]);
    run(&sandbox, "init shop --solver missing").exits(1);
    assert!(!sandbox.path("shop").exists());
}
