//! How the rules of `policy.json` combine.

use serde_json::{Value, json};

use crate::{bindings, put, sandbox::Sandbox, server::key, set_rules};

const FALSE: &str = "(defn lib/f [] [(n Int)] Int n (prop more [(n Int)] (< n (lib/f n))))";
const BARE: &str = "(defn lib/f [] [(n Int)] Int (+ n 1))";

fn is_bound(rules: Value, source: &str) -> bool {
    let sandbox = Sandbox::new();
    set_rules(&sandbox, "codebase", rules);
    let ran = put(&sandbox, source);
    let is_bound = bindings(&sandbox, "codebase").contains_key("lib/f");
    assert_eq!(ran.out.contains("BLOCKED: policy"), !is_bound, "{ran:?}");
    is_bound
}

fn rule(pattern: &str, member: &str, value: impl Into<Value>) -> Value {
    json!({"names": [pattern], member: value.into()})
}

#[test]
fn rules_add_up_in_any_order() {
    for pattern in ["*", "lib/*", "lib/f"] {
        let (forbid, total) =
            (rule("*", "forbid_falsified", true), rule(pattern, "require_total", true));
        assert!(!is_bound(json!([forbid, total]), FALSE));
        assert!(!is_bound(json!([total, forbid]), FALSE));
    }
}

#[test]
fn only_a_narrower_rule_turns_a_member_off() {
    let members = [
        ("forbid_falsified", json!(true), json!(false)),
        ("min_mutation_score", json!(0.5), json!(0)),
        ("owner_pubkey", json!(key(1).public()), Value::Null),
    ];
    for (member, on, off) in members {
        let with_off_at = |pattern| {
            let rules =
                json!([rule(pattern, member, off.clone()), rule("lib/*", member, on.clone())]);
            is_bound(rules, FALSE)
        };
        assert_eq!(["*", "lib/*", "lib/f"].map(with_off_at), [false, false, true], "{member}");
    }
}

#[test]
fn a_score_takes_properties_that_hold() {
    let rules = json!([rule("*", "min_mutation_score", 0.1)]);
    assert!(!is_bound(rules.clone(), BARE));
    assert!(!is_bound(rules.clone(), FALSE));
    assert!(is_bound(rules, &FALSE.replace("Int n (prop", "Int (+ n 1) (prop")));
}

#[test]
fn a_rule_that_could_never_apply_is_an_error() {
    let patterns =
        ["*/f", "l*b/f", "lib/**", "lib*", "lib/", "lib/f ", "lib/[fg]", "lib/{f,g}", ""];
    let unmatched =
        patterns.map(|pattern| (json!([rule(pattern, "require_total", true)]), "is not a name"));
    let owner = |seed| rule("*", "owner_pubkey", json!(key(seed).public()));
    let others = [
        (json!([{"names": ["lib/*"]}]), "says nothing"),
        (json!([owner(1), owner(2)]), "different owners"),
    ];
    for (rules, complaint) in unmatched.into_iter().chain(others) {
        let sandbox = Sandbox::new();
        set_rules(&sandbox, "codebase", rules);
        put(&sandbox, BARE).exits(1).complains(complaint);
    }
}
