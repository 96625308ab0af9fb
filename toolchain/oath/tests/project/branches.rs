//! `check --base`, and locks that git has merged.

use crate::{LOCK, OPEN, Ran, SHOP, gate::PAY, locked, sandbox::Sandbox};

impl Sandbox {
    fn git(&self, args: &[&str]) -> Ran {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        let mut git = self.command("git", &[&identity, args].concat());
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap().into()
    }

    fn commit(&self) {
        self.write(".gitignore", "cache\n");
        self.git(&["init", "--quiet"]).exits(0);
        self.git(&["add", "--all"]).exits(0);
        self.git(&["commit", "--quiet", "--message=change"]).exits(0);
    }

    fn regenerate(&self) {
        std::fs::remove_file(self.path(LOCK)).unwrap();
        self.oath(&["check", "--update"]);
    }

    fn against_head(&self, flags: &[&str]) -> Ran {
        self.oath(&[&["check", "--base=HEAD"], flags].concat())
    }
}

#[test]
fn a_regenerated_lock_hides_nothing() {
    let sandbox = locked(PAY);
    sandbox.write("oath.toml", "claims.few = 'count * <= 9'");
    sandbox.commit();
    for (file, from, to, said) in [
        ("shop.oath", "(<= n limit)", "true", "since in-limit changed"),
        ("shop.oath", "(in-limit (pay n))", "(<= (pay n) 101)", "statement changed"),
        ("shop.oath", "(prop small [] (in-limit 1))", "", "in-limit.small  deleted"),
        ("oath.toml", "claims.few", "# ", "rule claim few"),
    ] {
        sandbox.edit(file, from, to);
        sandbox.regenerate();
        sandbox.oath(&["check"]).exits(0);
        sandbox.against_head(&[]).exits(2).prints(said);
        sandbox.against_head(&["--update", "--accept=agreed"]).exits(0);
        sandbox.against_head(&["--markdown=summary.md"]).exits(0);
        assert!(sandbox.read("summary.md").contains("agreed"));
        sandbox.git(&["reset", "--hard"]).exits(0);
    }
}

#[test]
fn an_edited_lock_hides_no_vacuous_property() {
    let sandbox = locked(PAY);
    sandbox.commit();
    sandbox.write("new.oath", "(defn f [] [] Int 1 (prop p [(n Int)] (if (< n n) (== f 2) true)))");
    sandbox.oath(&["check", "--update"]).exits(2);
    sandbox.edit(LOCK, "guard vacuous", "guard satisfiable");
    sandbox.against_head(&[]).exits(2).prints("no input satisfies its guard");
}

#[test]
fn a_refactoring_and_a_stronger_property_pass_against_the_base() {
    let sandbox = locked(PAY);
    sandbox.commit();
    sandbox.edit("shop.oath", "(<= n limit)", "(< n (+ limit 1))");
    sandbox.edit("shop.oath", "(in-limit (pay n))", "(and (in-limit (pay n)) (<= (pay n) n))");
    sandbox.write("more.oath", SHOP);
    sandbox.regenerate();
    let ran = sandbox.against_head(&[]).exits(0).prints("at least as strong (1)\n· pay.capped");
    ran.prints("New properties (3)");
}

#[test]
fn an_acceptance_holds_against_the_base_and_is_then_past() {
    let sandbox = locked(&[PAY, OPEN].concat());
    sandbox.commit();
    sandbox.edit("shop.oath", "Int 100", "Int 200");
    sandbox.oath(&["check", "--update", "--accept=higher limit"]).exits(0);
    sandbox.against_head(&[]).exits(0).prints("accepted as meaning less: higher limit");
    sandbox.commit();
    sandbox.against_head(&[]).exits(0).omits("higher limit").prints("ratio.one  accepted");
}

#[test]
fn a_base_may_lack_the_project_or_its_lock() {
    let sandbox = Sandbox::new();
    sandbox.commit();
    sandbox.write("app/pay.oath", PAY);
    let check = |flags: &[&str]| sandbox.against_head(&[&["--lock=app/proofs"], flags].concat());
    check(&["--update"]).exits(0);
    std::fs::remove_file(sandbox.path("app/proofs")).unwrap();
    sandbox.commit();
    sandbox.edit("app/pay.oath", "Int 100", "Int 200");
    check(&["--update"]).exits(2).prints("since limit changed");
    sandbox.oath(&["check", "--update", "--base=elsewhere"]).exits(1).complains("no such commit");
}

/// The lock as the first format had it.
fn first_format(lock: &str) -> String {
    let is_newer = |line: &&str| {
        ["#", "  form ", "  mentions ", "  data ", "specification ", "  object "]
            .iter()
            .any(|start| line.starts_with(start))
    };
    Vec::from_iter(lock.lines().filter(|line| !is_newer(line)))
        .join("\n")
        .replace("lock/2", "lock/1")
}

#[test]
fn a_lock_of_the_first_format_is_current_and_guards_its_promises() {
    let source = format!(
        "{PAY}(data Door [] (Open) (Shut)) (defn door [] [] Door (Shut) (prop is [] (== door (Shut))))"
    );
    let sandbox = locked(&source);
    sandbox.write(LOCK, first_format(&sandbox.read(LOCK)));
    sandbox.oath(&["check", "--frozen"]).exits(0).omits("lock");
    let check = |source: String| {
        sandbox.write("shop.oath", source);
        sandbox.oath(&["check"])
    };
    check(source.replace("n 50", "n 60")).exits(0);
    check(source.replace("(in-limit (pay n))", "(<= (pay n) 50)")).exits(0);
    check(source.replace("(<= n limit)", "true")).exits(2).prints("since in-limit changed");
    let reordered = source.replace("(Open) (Shut)", "(Shut) (Open)");
    check(reordered.clone()).exits(2).prints("Door were reordered");
    check(reordered.replace("Door (Shut)", "Door (Open)").replace("door (Shut)", "door (Open)"))
        .exits(2)
        .prints("Door were reordered");
}

/// A seeded sequence, so that a failure repeats.
struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % sides
    }
}

/// Locks `sources`, starting from the lock `base`, and keeps the result as `branch`.
fn branch(sandbox: &Sandbox, branch: &str, sources: &str) {
    sandbox.write("shop.oath", sources);
    sandbox.write(LOCK, sandbox.read("base"));
    sandbox.oath(&["check", "--update", "--accept=a branch"]).exits(0);
    sandbox.write(branch, sandbox.read(LOCK));
}

fn merge(sandbox: &Sandbox, style: &str) -> Ran {
    let merged = sandbox.git(&["merge-file", "-p", style, "ours", "base", "theirs"]);
    sandbox.write(LOCK, &merged.out);
    merged
}

const POSITIVE: &str = "(defn positive [] [(n Int)] Bool (< 0 n))\n";

fn function(letter: usize, value: usize) -> String {
    let name = format!("fee-{}", char::from(b'a' + letter as u8));
    format!("(defn {name} [] [] Int {value} (prop p [] (positive {name})))\n")
}

#[test]
fn branches_that_add_neighbouring_names_merge_cleanly() {
    let mut dice = Dice(1);
    for _ in 0..12 {
        let mut sources = [POSITIVE.to_owned(), String::new(), String::new()];
        for letter in 0..10 {
            sources[dice.roll(3)] += &function(letter, 1 + dice.roll(2));
        }
        let sandbox = locked(&sources[0]);
        sandbox.write("base", sandbox.read(LOCK));
        branch(&sandbox, "ours", &[&*sources[0], &sources[1]].concat());
        branch(&sandbox, "theirs", &[&*sources[0], &sources[2]].concat());
        merge(&sandbox, "--diff3").exits(0);
        sandbox.write("shop.oath", sources.concat());
        sandbox.oath(&["check", "--frozen"]).exits(0).omits("lock");
    }
}

#[test]
fn update_reads_whatever_git_makes_of_two_locks() {
    let (mut dice, mut conflicts) = (Dice(2), 0);
    for _ in 0..6 {
        // Each side keeps, edits or deletes each function, and ours wins in the sources.
        let [base, ours, theirs] = [0; 3].map(|_| [0; 5].map(|_| dice.roll(4)));
        let text = |values: [usize; 5]| {
            let present = values.into_iter().enumerate().filter(|(_, value)| *value > 0);
            POSITIVE.to_owned() + &String::from_iter(present.map(|(at, value)| function(at, value)))
        };
        let sandbox = locked(&text(base));
        sandbox.write("base", sandbox.read(LOCK));
        branch(&sandbox, "ours", &text(ours));
        branch(&sandbox, "theirs", &text(theirs));
        let merged =
            [0, 1, 2, 3, 4].map(|at| if ours[at] == base[at] { theirs[at] } else { ours[at] });
        sandbox.write("shop.oath", text(merged));
        for style in ["--marker-size=7", "--diff3", "--union"] {
            conflicts += usize::from(merge(&sandbox, style).status != Some(0));
            // A union has no markers, so what it brings back looks like any other promise.
            let accept: &[_] = if style == "--union" { &["--accept=merged"] } else { &[] };
            sandbox.oath(&[&["check", "--update"], accept].concat()).exits(0);
            sandbox.oath(&["check", "--frozen"]).exits(0).omits("wants updating");
        }
    }
    assert!(conflicts > 0);
}

#[test]
fn a_property_whose_definition_a_branch_deleted_is_read() {
    let sandbox = locked(&[POSITIVE, &function(0, 1)].concat());
    let lock = sandbox.read(LOCK);
    let block =
        |start| lock.split("\n\n").find_map(|block| Some(&block[block.find(start)?..])).unwrap();
    let property = block("property fee-a.p");
    let conflict = format!("<<<<<<< ours\n{property}\n=======\n>>>>>>> theirs");
    sandbox.write(LOCK, lock.replace(block("definition fee-a"), "").replace(property, &conflict));
    sandbox.write("shop.oath", POSITIVE);
    sandbox.oath(&["check", "--update"]).exits(0);
    sandbox.oath(&["check"]).exits(0).omits("lock");
}
