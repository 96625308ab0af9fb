//! Contracts, signed waivers and evidence files, and the worked example.

use oath_kernel::lang::Hash;
use serde_json::{Value, json};

use crate::{OPEN, Ran, SHOP, locked, sandbox::Sandbox};

/// The first test key of RFC 8032.
const SEED: &str = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60";
const PUBLIC: &str = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";

fn contract(criterion: &str) -> String {
    format!(
        "[claims]\nfew = 'count * <= 9'\nalone = 'forbid reaches(ratio, clamp)'\n\
         [contract.signers]\nann = '{PUBLIC}'\n[contract.criteria]\nsums = 'proven total'\nc = '{criterion}'\n"
    )
}

fn waive(sandbox: &Sandbox) -> Ran {
    sandbox.write_secret("ann.key", format!("{SEED}{PUBLIC}\n"));
    sandbox.oath(&["evidence", "waive", "c", "--reason=never 0", "--key=ann.key"])
}

#[test]
fn a_criterion_needs_current_evidence() {
    let sandbox = locked(&[SHOP, OPEN].concat());
    for met in ["proven double.grows", "holds few", "score double >= 50"] {
        sandbox.under(&contract(met)).exits(0).prints("4 hold");
    }
    sandbox.under(&contract("proven *")).exits(2).prints("✗ contract c  ratio.one is not proven");
    sandbox.under(&contract("score total >= 100")).exits(2).prints("✗ contract c  total kills");
    sandbox.under(&contract("holds few").replace("<= 9", "<= 1")).exits(2).prints("✗ contract c");
    sandbox.oath(&["evidence", "export", "-o", "out"]).exits(2).prints("no evidence was written");
    assert!(!sandbox.path("out").exists());
    sandbox.under(&contract("proven clamp")).exits(1).complains("`clamp` has no property");
    sandbox.under(&contract("holds fev")).exits(1).complains("did you mean `few`");
}

#[test]
fn a_waiver_covers_only_what_was_signed() {
    let sandbox = locked(&[SHOP, OPEN].concat());
    sandbox.write("oath.toml", contract("holds few"));
    waive(&sandbox).exits(1).complains("nothing to waive");
    sandbox.write("oath.toml", contract("proven *").replace(&format!("ann = '{PUBLIC}'"), ""));
    waive(&sandbox).exits(1).complains("does not list this key");
    sandbox.oath(&["keygen", "--out=bob"]).exits(0);
    sandbox
        .write("oath.toml", contract("proven *").replace(PUBLIC, sandbox.read("bob.pub").trim()));
    sandbox.oath(&["evidence", "waive", "c", "--reason=x", "--key=bob.key"]).exits(0);
    sandbox.oath(&["check"]).exits(0);
    sandbox
        .under(&sandbox.read("oath.toml").replace(sandbox.read("bob.pub").trim(), PUBLIC))
        .exits(2);
    sandbox.write("oath.toml", contract("proven *"));
    waive(&sandbox).exits(0);
    let waived = "WAIVED: ratio.one is not proven; signed by ann: never 0";
    sandbox.oath(&["check", "--junit=out.xml"]).exits(0).prints(waived).prints("1 waived");
    assert!(sandbox.read("out.xml").contains(waived));
    sandbox.oath(&["ledger", "ratio"]).exits(2).prints(waived);
    sandbox.oath(&["ledger", "total"]).exits(0).prints("waivers: none");

    let signed = sandbox.read("oath.toml");
    sandbox.under(&signed.replace("never 0", "fine")).exits(2).prints("its waiver is for other");
    sandbox.under(&signed.replace("ann = ", "bob = ")).exits(2);
    sandbox.edit("shop.oath", "(/ n n)", "(/ (neg n) (neg n))");
    sandbox.under(&signed).exits(2).prints("its waiver is for other");
}

#[test]
fn a_waived_claim_is_shown_as_waived() {
    let sandbox = locked(&[SHOP, OPEN].concat());
    sandbox.under(&contract("holds few").replace("<= 9", "<= 1")).exits(2);
    waive(&sandbox).exits(0);
    sandbox.oath(&["check"]).exits(0).prints("! claim few  WAIVED").prints("! contract c  WAIVED");
    sandbox.write("more.oath", "(defn more [] [] Int 1)");
    sandbox.oath(&["check"]).exits(2);
}

/// An evidence file, and an empty folder to verify it in.
fn exported() -> (Value, Sandbox) {
    let aliases = "(data Seq [a] (End) (More a (Seq a))) (data List [a] (Nil) (Cons a (List a)))";
    let sandbox = locked(&[SHOP, OPEN, aliases].concat());
    sandbox.write("oath.toml", contract("proven *"));
    sandbox.oath(&["put", "shop.oath"]).exits(0);
    waive(&sandbox).exits(0);
    sandbox.oath(&["evidence", "export", "-o", "shop.oath"]).exits(1).complains("a source file");
    sandbox.oath(&["evidence", "export", "-o", "out"]).exits(0);
    (serde_json::from_str(&sandbox.read("out")).unwrap(), Sandbox::new())
}

fn verify(reader: &Sandbox, file: &Value) -> Ran {
    reader.write("evidence", file.to_string());
    reader.oath(&["evidence", "verify", "evidence"])
}

fn altered(file: &Value, part: &str, from: &str, to: &str) -> Value {
    let (mut file, text) = (file.clone(), file[part].to_string());
    assert!(text.contains(from), "no `{from}` in {text}");
    file[part] = serde_json::from_str(&text.replacen(from, to, 1)).unwrap();
    file
}

#[test]
fn any_altered_or_missing_part_is_named() {
    let (file, reader) = exported();
    verify(&reader, &file)
        .exits(0)
        .prints("verified: 1 criterion met by evidence, 1 WAIVED")
        .prints(PUBLIC);
    assert_eq!(reader.path("").read_dir().unwrap().count(), 1, "it made a store or a cache");
    for (part, from, to) in [
        ("objects", "total", "sum"),
        ("plans", "cost ", "cost 1"),
        ("law", "<= 9", "<= 8"),
        ("waivers", "never 0", "fine"),
        ("journal", "\"", "\"{}\\n"),
    ] {
        let named = format!("NOT VERIFIED: {part}: ");
        verify(&reader, &altered(&file, part, from, to)).exits(2).prints(&named);
        let mut without = file.clone();
        without.as_object_mut().unwrap().remove(part);
        verify(&reader, &without).exits(2).prints(&(named + "it is missing"));
    }
    verify(&reader, &altered(&file, "digests", "plans", "x"))
        .exits(2)
        .prints("NOT VERIFIED: digests");
    verify(&reader, &altered(&file, "format", "/1", "/99")).exits(1).complains("is newer");
    verify(&reader, &json!([])).exits(1).complains("`format`");
}

#[test]
fn an_author_who_recomputes_the_digests_gains_nothing() {
    let (file, reader) = exported();
    let resealed = |mut file: Value, part: &str| {
        file["digests"][part] = Hash::of(file[part].to_string().as_bytes()).to_string().into();
        verify(&reader, &file)
    };
    let plans = file["plans"].as_str().unwrap();
    let open = plans[plans.find("verdict no-verdict").unwrap()..].split("\n\n").next().unwrap();
    for (part, from, to, said) in [
        ("objects", "\"hash\":\"", "\"hash\":\"0", "do not match its hash"),
        (
            "plans",
            &*open.replace('\n', "\\n"),
            "verdict proven\\n  cost 1",
            "ratio.one is recorded as proven",
        ),
        ("plans", "(<= 0 (total", "(<= 1 (total", "not about these objects"),
        ("law", "<= 9", "<= 1", "claim few is broken"),
        ("waivers", "never 0", "fine", "no valid waiver covers c"),
        ("journal", "\"", "\"{}\\n", "line 1"),
    ] {
        resealed(altered(&file, part, from, to), part)
            .exits(2)
            .prints(&format!("NOT VERIFIED: {part}: "))
            .prints(said);
    }
    let mut fewer = file.clone();
    fewer["objects"].as_array_mut().unwrap().retain(|object| object["name"] != "ratio");
    resealed(fewer, "objects").exits(2).prints("objects: `ratio` is missing");
    let mut unsigned = file.clone();
    unsigned["waivers"] = json!([]);
    resealed(unsigned, "waivers").exits(2).prints("c has neither evidence nor a waiver");

    // Easier rules verify as what they are, and not as the reader's own.
    resealed(altered(&file, "law", "proven *", "proven double"), "law")
        .exits(0)
        .prints("✓ contract c  proven double");
    let by_own_rules = |rules: String| {
        reader.write("own.toml", rules);
        reader.oath(&["evidence", "verify", "evidence", "--law=own.toml"])
    };
    by_own_rules(contract("proven *")).exits(0).prints("1 WAIVED");
    by_own_rules(contract("proven *").replace("ann", "bob"))
        .exits(2)
        .prints("NOT VERIFIED: waivers");
}

#[test]
fn the_payments_tour_goes_as_it_says() {
    let ran = Sandbox::new().tour("payments");
    ran.prints("fee  spec: WEAKER").prints("api/tip → charge → capability debit");
}
