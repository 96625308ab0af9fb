//! The SMT-LIB commands that the farm puts around a query's text.

use std::fmt::Write;

use crate::Query;

/// Asks for the line that ends each reply, so that silence is never mistaken for the end.
pub const ASK_END: &str = "(echo \"oath-end\")\n";

/// Asks what a check cost and why it gave up.
pub const ASK_DETAILS: &str = "(get-info :rlimit)\n(get-info :reason-unknown)\n";

/// Asks for the unsat core.
pub const ASK_CORE: &str = "(get-unsat-core)\n";

/// Prints model values as plain trees, with no `let`.
pub const PLAIN_VALUES: &str =
    "(set-option :pp.min_alias_size 4294967295)\n(set-option :pp.max_depth 4294967295)\n";

/// Keeps the model at which Z3 gave up, which it would otherwise drop.
const CANDIDATE_MODELS: &str = "(set-option :smt.candidate_models true)\n";

/// The options that a process takes once. They survive `(reset)`, so it serves no others.
pub fn settings(query: &Query, seed: u32) -> String {
    let mut text = String::new();
    let mut set = |name: &str, value: &str| {
        let _ = writeln!(text, "(set-option :{name} {value})");
    };
    if seed != 0 {
        for name in ["smt.random_seed", "sat.random_seed", "nlsat.seed"] {
            set(name, &seed.to_string());
        }
    }
    if query.core {
        set("produce-unsat-cores", "true");
    }
    for (name, value) in &query.options {
        set(name.trim_start_matches(':'), value);
    }
    text
}

/// The options of a process that must also give the values of `terms`.
pub fn settings_for(query: &Query, seed: u32, terms: &[String]) -> String {
    settings(query, seed) + if terms.is_empty() { "" } else { CANDIDATE_MODELS }
}

/// The goal itself, up to its `check-sat`.
pub fn check(query: &Query) -> String {
    format!("(set-option :rlimit {})\n{}\n(check-sat)\n", query.limit(), query.text.trim_end())
}

/// Asks for the values of `terms` in the model.
pub fn ask_values(terms: &[String]) -> String {
    build(|smt| {
        let terms = smt.list(terms.iter().map(|term| smt.atom(term.as_str())).collect());
        vec![smt.list(vec![smt.atoms().get_value, terms])]
    })
}

/// A goal that has a model, so a solver that answers anything but `sat` is not to be believed.
pub fn canary() -> Query {
    let text = build(|smt| {
        let x = smt.atom("canary");
        let between = smt.and(smt.lt(smt.numeral(1), x), smt.lt(x, smt.numeral(3)));
        vec![
            smt.list(vec![smt.atoms().declare_const, x, smt.int_sort()]),
            smt.list(vec![smt.atoms().assert, between]),
        ]
    });
    Query::new(text, 1_000_000)
}

fn build(commands: impl FnOnce(&easy_smt::Context) -> Vec<easy_smt::SExpr>) -> String {
    let smt = easy_smt::ContextBuilder::new().build().expect("only starting a solver can fail");
    commands(&smt).into_iter().map(|command| format!("{}\n", smt.display(command))).collect()
}

/// Every name that `text` gives to an assertion: a core that needs no solver.
pub fn assertion_names(text: &str) -> Vec<String> {
    let name = |rest: &str| {
        let rest = rest.trim_start();
        let end = match rest.strip_prefix('|') {
            Some(quoted) => quoted.find('|').map(|at| at + 2),
            None => rest.find(|c: char| c == ')' || c.is_whitespace()),
        };
        rest[..end.unwrap_or(rest.len())].to_owned()
    };
    let mut names: Vec<String> = text.split(":named").skip(1).map(name).collect();
    names.sort();
    names
}
