//! Each rule of a zone, broken and kept; moves between zones; and rules in every format.

use crate::{FALSE, OPEN, SHOP, UNSETTLED, locked, sandbox::Sandbox};

const DOUBLE: &str =
    "(defn double [] [(k Int)] Int (+ k k) (prop twice [(k Int)] (== (double k) (* 2 k))))";

fn zone(name: &str, zone: &str) -> String {
    format!("mutation-floor = 0\n[zones]\n\"{name}\" = \"{zone}\"\n")
}

#[test]
fn hardened_code_terminates() {
    let sandbox = locked(
        "(defn spin [] [(n Int)] Int (if (== n 0) 0 (spin (- n 1))))
         (defn down [] [(n Int)] Int (if (<= n 0) 0 (down (- n 1))))",
    );
    sandbox.under(&zone("down", "hardened")).exits(0).prints("1 hold");
    sandbox.under(&zone("spin", "draft")).exits(0);
    let ran = sandbox.under(&zone("spin", "hardened")).exits(2);
    ran.prints("✗ zone hardened  spin is not known to terminate  shop.oath:1");
}

#[test]
fn hardened_code_has_no_false_or_indeterminate_property() {
    let sandbox = Sandbox::new();
    sandbox.write("shop.oath", [FALSE, OPEN, DOUBLE].concat());
    sandbox.oath(&["check", "--update", "--accept=examples"]).exits(0);
    sandbox.under(&zone("double", "hardened")).exits(0);
    sandbox.under(&zone("fee", "hardened")).exits(2).prints("fee.positive is false");
    sandbox.under(&zone("ratio", "hardened")).exits(2).prints("ratio.one is indeterminate");
}

#[test]
fn hardened_code_kills_its_mutants() {
    let weak = "(defn half [] [(k Int)] Int (/ k 2) (prop same [(k Int)] (== (half k) (half k))))";
    let sandbox = locked(&[DOUBLE, weak, "(defn bare [] [] Int 1)"].concat());
    sandbox.under("zones.double = 'hardened'").exits(0);
    sandbox.under("zones.half = 'hardened'").exits(2).prints("half kills 0 of").prints("under 80%");
    sandbox.under("zones.bare = 'hardened'").exits(2).prints("bare has no property");
    sandbox.under(&zone("half", "hardened")).exits(0);
}

#[test]
fn critical_code_is_proven() {
    let sandbox = locked(&[DOUBLE, UNSETTLED].concat());
    sandbox.under(&zone("double", "critical")).exits(0);
    sandbox.under(&zone("approx", "hardened")).exits(0);
    sandbox.under(&zone("approx", "critical")).exits(2).prints("approx.rises is not proven");
}

#[test]
fn nothing_calls_a_lower_zone_without_an_exception() {
    let sandbox = locked(SHOP);
    let rules = zone("total", "hardened");
    sandbox
        .under(&rules)
        .exits(2)
        .prints("total calls clamp, which is draft")
        .prints("total → clamp");
    sandbox.under(&format!("{rules}clamp = 'hardened'")).exits(0).omits("WAIVED");
    let exception =
        format!("{rules}[[exception]]\nfrom = 'total'\nto = 'clamp'\nreason = 'trivial'");
    sandbox.under(&exception).exits(0).prints("WAIVED: total calls clamp, which is draft: trivial");
    sandbox.under(&exception.replace("'clamp'", "'double'")).exits(2);
    sandbox.under(&exception.replace("trivial", " ")).exits(1).complains("needs a reason");
}

#[test]
fn no_proof_rests_on_a_lower_zone() {
    // `same` never calls `total`, and its property is an instance of the one that `total` has.
    let same = "(defn same [] [(xs (List Int))] (List Int) xs
                  (prop counts [(xs (List Int)) (n Int)] (< -1 (total (same (Cons n xs))))))";
    let sandbox = locked(&[SHOP, same].concat());
    let rules = zone("same", "critical");
    sandbox
        .under(&rules)
        .exits(2)
        .prints("a proof of same uses total.non-negative, which is draft");
    sandbox
        .oath(&["ledger", "same"])
        .exits(0)
        .prints("total  draft; terminates; only lends a lemma");
    let exception = "[[exception]]\nfrom = 'same'\nto = 'total'\nreason = 'proven'";
    sandbox.under(&format!("{rules}{exception}")).exits(0).prints("WAIVED: a proof of same");
}

#[test]
fn rules_that_make_no_sense_are_errors() {
    let sandbox = locked(SHOP);
    for (rules, message) in [
        ("zones.totl = 'draft'", "did you mean `total`"),
        ("zones.'x*' = 'draft'", "`x*` matches no function"),
        ("zones.total = 'hard'", "unknown variant `hard`"),
        ("zone.total = 'draft'", "unknown field `zone`"),
        ("[zones]\n't*' = 'draft'\n'*l' = 'critical'", "disagree about `total`"),
        ("format = 2\nnovelty = 1", "is newer"),
        ("mutation-floor = 101", "a percentage"),
        ("sources = ['absent']", "cannot read"),
        ("[zones", "cannot use oath.toml"),
    ] {
        sandbox.under(rules).exits(1).complains(message);
    }
}

#[test]
fn sources_are_those_that_the_file_lists() {
    let sandbox = locked(SHOP);
    sandbox.write("attic/old.oath", FALSE);
    sandbox.under("").exits(2);
    sandbox.under("sources = ['shop.oath']").exits(0);
}

#[test]
fn a_promotion_is_earned_and_every_move_is_journaled() {
    let sandbox = locked(&[DOUBLE, "(defn quad [] [(k Int)] Int (double (double k)) (prop p [(k Int)] (== (quad k) (* 4 k))))"].concat());
    let rules = "# Reviewed.\r\n[zones]\r\ndouble = \"draft\" # for now\r\n";
    sandbox.write("oath.toml", rules);
    sandbox
        .oath(&["zone", "promote", "quad"])
        .exits(2)
        .prints("quad calls double")
        .prints("not promoted");
    assert_eq!(sandbox.read("oath.toml"), rules);
    assert!(!sandbox.path("codebase").exists());

    sandbox.oath(&["zone", "promote", "double", "--author=ann"]).exits(0);
    assert_eq!(sandbox.read("oath.toml"), rules.replace("draft", "hardened"));
    sandbox.oath(&["zone", "promote", "q*"]).exits(0).prints("quad is now hardened");
    sandbox.oath(&["check"]).exits(0);
    sandbox.oath(&["zone", "promote", "quad", "--to=draft"]).exits(1).complains("would demote");
    sandbox.oath(&["zone", "promote", "quad", "--to=hardened"]).exits(1).complains("already");
    sandbox
        .oath(&["zone", "demote", "double", "--reason=rework"])
        .exits(0)
        .prints("check` will fail");
    sandbox.oath(&["check"]).exits(2);
    sandbox.oath(&["zone", "list"]).exits(0).prints("draft     double\nhardened  quad\n");
    let log = sandbox.oath(&["log", "--json"]).exits(0);
    assert_eq!(log.column("entries", "status"), ["promoted", "promoted", "demoted"]);
    assert_eq!(log.column("entries", "author")[0], "ann");
    assert_eq!(log.column("entries", "guarantee")[2], "from hardened to draft: rework");
    sandbox.oath(&["doctor"]).exits(0);
}

#[test]
fn rulings_are_in_every_format_whatever_the_cache_or_the_shards() {
    let sandbox = locked(SHOP);
    sandbox.write(
        "oath.toml",
        "zones.total = 'hardened'\nmutation-floor = 1\nclaims.'<few>' = 'count * <= 3'",
    );
    let whole = sandbox.oath(&["check", "--json", "--junit=out.xml", "--html=out.html"]).exits(2);
    assert_eq!(whole.column("law", "status"), ["violated", "holds"]);
    assert_eq!(whole.json()["law"][0]["path"], serde_json::json!(["total", "clamp"]));
    let page = sandbox.read("out.html");
    assert!(page.contains("VIOLATED</td><td>zone hardened") && page.contains("claim &lt;few&gt;"));
    let xml = sandbox.read("out.xml");
    roxmltree::Document::parse(&xml).unwrap();
    assert!(xml.contains(r#"name="law" tests="2" disabled="0" errors="0" failures="1""#), "{xml}");

    assert_eq!(sandbox.oath(&["check", "--json"]).out, whole.out);
    assert_eq!(sandbox.oath(&["check", "--json", "--no-cache"]).out, whole.out);
    for (which, file) in [("1/2", "1"), ("2/2", "2")] {
        sandbox.write(file, sandbox.oath(&["check", "--json", "--shard", which]).exits(0).out);
    }
    let merge = ["check", "--json", "--merge", "1", "2"];
    assert_eq!(sandbox.oath(&merge).exits(2).out, whole.out);
    std::fs::remove_file(sandbox.path("oath.toml")).unwrap();
    sandbox.oath(&merge).exits(1).complains("another oath.toml");
}

#[test]
fn the_stores_report_shows_the_projects_rules() {
    let sandbox = locked(DOUBLE);
    sandbox.oath(&["put", "shop.oath"]).exits(0);
    sandbox.oath(&["report"]).exits(0);
    assert!(sandbox.read("oath-report.html").contains(r#"id="view-rules" hidden></section>"#));
    sandbox.write("oath.toml", "claims.'<script>' = 'count * == 2'");
    sandbox.oath(&["report"]).exits(2).prints("1 broken rule");
    assert!(sandbox.read("oath-report.html").contains("VIOLATED</td><td>claim &lt;script&gt;"));
}
