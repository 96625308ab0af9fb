//! Each form of claim, broken and kept, and the graph that they are about.

use crate::{Ran, locked, sandbox::Sandbox};

const SERVICE: &str = "\
(type Bank {debit (-> Int Int) log (-> Int Int)})
(defn charge [] [(bank Bank) (n Int)] Int ((. bank debit) n))
(defn gate [] [(bank Bank) (n Int)] Int (if (< 0 n) (charge bank n) 0))
(defn helper [] [(bank Bank)] Int (charge bank 1))
(defn api-pay [] [(bank Bank) (n Int)] Int (if (< n 9) (gate bank n) (gate bank 9)))
(defn api-tip [] [(bank Bank)] Int (+ (gate bank 1) (helper bank)))
(defn api-ping [] [(bank Bank)] Int ((. bank log) 0))
(defn repeat [] [(bank Bank) (n Int)] Int (if (<= n 0) 0 (+ (gate bank 1) (repeat bank (- n 1)))))
";

/// Ways to reach a capability without naming it in a plain call.
const ROUNDABOUT: &str = "\
(defn apply [] [(f (-> Int Int))] Int (f 1))
(defn id [a] [(x a)] a x)
(defn through-id [] [(f (-> Int Int))] Int ((id f) 1))
(defn closed [] [] Int (apply (fn [(n Int)] n)))
(defn passes [] [(bank Bank)] Int (apply (. bank debit)))
(defn take [a] [(r {debit a log a})] a (. r debit))
(defn generic [] [(bank Bank)] Int ((take bank) 1))
(defn ring [] [(bell {ring (-> Int Int)})] Int ((. bell ring) 1))
(defn rewire [] [(bank Bank)] {ring (-> Int Int)} {ring (. bank debit)})
(defn leaky [] [(bank Bank)] {run (-> Int Int)} {run (charge bank)})
(defn runs [] [(bank Bank)] Int ((. (leaky bank) run) 1))
(data Thunk [] (Thunk (-> Int Int)))
(defn lender [] [(bank Bank)] Thunk (Thunk (charge bank)))
(defn borrows [] [(bank Bank)] Int (match (lender bank) ((Thunk f) (f 1))))
";

impl Sandbox {
    fn claim(&self, text: &str) -> Ran {
        self.under(&format!(
            "groups.api = ['api-*']\ngroups.safe = ['api-*', '!api-tip']\nclaims.c = '{text}'"
        ))
    }
}

#[test]
fn forbid_shows_the_shortest_path() {
    let sandbox = locked(SERVICE);
    sandbox.claim("forbid reaches(api-ping, charge)").exits(0).prints("1 hold");
    let ran = sandbox.claim("forbid reaches(api, helper)").exits(2);
    ran.prints("✗ claim c  api-tip reaches helper  shop.oath:6\n    api-tip → helper\n");
    sandbox.claim("forbid reaches(*, charge)").exits(2).prints("\n    gate → charge\n");
}

#[test]
fn forbid_may_avoid_a_gate() {
    let sandbox = locked(SERVICE);
    sandbox.claim("forbid reaches(safe, charge) avoiding gate").exits(0);
    sandbox
        .claim("forbid reaches(api, charge) avoiding gate")
        .exits(2)
        .prints("api-tip → helper → charge");
}

#[test]
fn forbid_may_name_a_capability() {
    let sandbox = locked(SERVICE);
    sandbox.claim("forbid reaches(api-pay, capability log)").exits(0);
    let ran = sandbox.claim("forbid reaches(api-pay, capability debit)").exits(2);
    ran.prints("api-pay → gate → charge → capability debit");
}

#[test]
fn only_granted_edges_are_allowed() {
    let sandbox = locked(SERVICE);
    sandbox.claim("only edges * -> charge granting gate -> charge, helper -> charge").exits(0);
    let ran = sandbox.claim("only edges * -> charge granting gate -> charge").exits(2);
    ran.prints("Broken rules (1)\n✗ claim c  helper calls charge with no grant");
}

#[test]
fn require_cover_and_count() {
    let sandbox = locked(SERVICE);
    sandbox.claim("require reaches(api-pay, charge)").exits(0);
    sandbox
        .claim("require reaches(api, gate)")
        .exits(2)
        .prints("(1)\n✗ claim c  api-ping does not reach gate");
    sandbox.claim("cover api by safe, api-tip").exits(0);
    sandbox.claim("cover api by safe").exits(2).prints("api-tip is in none of the groups");
    for (kept, broken) in [("<= 3", "<= 2"), ("== 3", "== 4"), (">= 3", ">= 4")] {
        sandbox.claim(&format!("count api {kept}")).exits(0);
        sandbox.claim(&format!("count api {broken}")).exits(2).prints("size is 3");
    }
}

#[test]
fn a_bound_adds_calls_takes_the_worst_branch_and_never_counts_recursion() {
    let sandbox = locked(SERVICE);
    sandbox.claim("bound uses(safe, capability debit) <= 1").exits(0);
    sandbox.claim("bound uses(api, capability debit) <= 2").exits(0);
    sandbox
        .claim("bound uses(api, capability debit) <= 1")
        .exits(2)
        .prints("api-tip may use capability debit 2 times");
    sandbox.claim("bound uses(repeat, capability log) <= 0").exits(0);
    sandbox
        .claim("bound uses(repeat, capability debit) <= 1000")
        .exits(2)
        .prints("without bound: repeat is recursive");
}

#[test]
fn a_function_value_is_never_assumed_harmless() {
    let sandbox = locked(&[SERVICE, ROUNDABOUT].concat());
    let forbid = |from: &str| sandbox.claim(&format!("forbid reaches({from}, capability debit)"));
    forbid("closed").exits(0);
    for unknown in ["apply", "through-id"] {
        forbid(unknown).exits(2).prints("UNRESOLVED: ").prints("calls a function value");
    }
    sandbox.claim("only edges apply -> charge").exits(2).prints("UNRESOLVED");
    sandbox.claim("bound uses(apply, capability debit) <= 9").exits(2).prints("UNRESOLVED");
    forbid("ring").exits(2).prints("ring → capability ring → capability debit");
    for from in ["passes", "generic", "ring"] {
        forbid(from).exits(2).prints("reaches capability debit");
        sandbox
            .claim(&format!("bound uses({from}, capability debit) <= 9"))
            .exits(2)
            .prints("without bound");
    }
    sandbox
        .claim("forbid reaches(runs, charge) avoiding leaky")
        .exits(2)
        .prints("capability run → charge");
    sandbox
        .claim("forbid reaches(borrows, charge) avoiding lender")
        .exits(2)
        .prints("can hand out a function");
}

#[test]
fn a_claim_about_nothing_is_an_error() {
    let sandbox = locked(SERVICE);
    for (claim, message) in [
        ("forbid reaches(apo, charge)", "did you mean `api`"),
        ("forbid reaches(web-*, charge)", "matches no function"),
        ("forbid reaches(api, capability debet)", "did you mean `debit`"),
        ("forbid reaches(api, charge) avoiding *", "cannot fail"),
        ("forbid reaches(api, charge) avoidng gate", "did not expect `avoidng`"),
        ("only edges api -> charge granting gat -> charge", "did you mean `gate`"),
        ("count api <= many", "expected a whole number"),
        ("", "it ends where"),
    ] {
        sandbox.claim(claim).exits(1).complains("claim `c`").complains(message);
    }
    sandbox.under("groups.g = []").exits(1).complains("group `g`: it is empty");
    sandbox.under("groups.g = ['gate', '!g*']").exits(1).complains("it is empty");
}

#[test]
fn the_shape_follows_calls_and_nothing_else() {
    let sandbox = locked(SERVICE);
    let model = sandbox.oath(&["graph", "--json"]).exits(0).json();
    let shape = model["shape"].as_str().unwrap();
    assert_eq!(model["nodes"][2]["calls"], serde_json::json!(["gate", "helper"]));
    sandbox
        .oath(&["graph"])
        .exits(0)
        .prints(shape)
        .prints("n3 [label=\"charge\"")
        .prints("n3 -> n7");
    sandbox
        .oath(&["graph", "--format=mermaid"])
        .exits(0)
        .prints(shape)
        .prints("n7([\"capability debit\"])");

    let pin = format!("shape = '{shape}'");
    sandbox.edit("shop.oath", "(< 0 n)", "(< 5 n)");
    sandbox.under(&pin).exits(0).prints("1 hold");
    sandbox.edit("shop.oath", "(gate bank 9)", "(charge bank 9)");
    sandbox.under(&pin).exits(2).prints("✗ shape pin");
}

#[test]
fn names_stay_text_in_a_drawing() {
    let sandbox = locked("(defn <b>&\\ [] [] Int 1)");
    sandbox.oath(&["graph"]).exits(0).prints(r#"label="<b>&amp;\\""#);
    sandbox.oath(&["graph", "--format=mermaid"]).exits(0).prints(r##"["#60;b#62;#38;#92;"]"##);
}
