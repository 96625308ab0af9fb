//! `oath check` and what is built on it, end to end, with real Z3.

mod actions;
mod assumptions;
mod branches;
mod cache;
mod check;
mod claims;
#[cfg(feature = "cvc5")]
mod confirm;
mod evidence;
mod formats;
mod gate;
mod lock;
mod notes;
mod promises;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
mod solvers;
mod sources;
mod zones;

use sandbox::{Ran, Sandbox};

const LOCK: &str = "oath-proofs.lock";

const SHOP: &str = "\
(data List [a] (Nil) (Cons a (List a)))
(defn clamp [] [(n Int)] Int (if (< n 0) 0 n))
(defn total [] [(prices (List Int))] Int
  (match prices ((Nil) 0) ((Cons price rest) (+ (clamp price) (total rest))))
  (prop non-negative [(prices (List Int))] (<= 0 (total prices))))
(defn double [] [(k Int)] Int (+ k k)
  (prop grows [(k Int)] (if (< 0 k) (< k (double k)) true))
  (prop of-two [] (== (double 2) 4)))
";

/// It raises an error at 0, so no search will ever settle it.
const OPEN: &str = "(defn ratio [] [(n Int)] Int (/ n n) (prop one [(n Int)] (== (ratio n) 1)))";

/// It is true, but the logic knows nothing of `to-float`.
const UNSETTLED: &str = "\
(defn approx [] [(n Int)] Float (to-float n) (prop rises [(n Int)] (<= (approx n) (approx (+ n 1)))))";

const FALSE: &str = "\
(defn fee [] [(amount Int)] Int (if (== amount 1000) -1 1)
  (prop positive [(amount Int)] (< 0 (fee amount))))";

/// A project with `source` in `shop.oath`, and its lock, which accepts [`OPEN`].
fn locked(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("shop.oath", source);
    let accept: &[_] = if source.contains(OPEN) { &["--accept=an example"] } else { &[] };
    sandbox.oath(&[&["check", "--update"], accept].concat()).exits(0);
    sandbox
}

impl Sandbox {
    /// Checks the project under `rules`.
    fn under(&self, rules: &str) -> Ran {
        self.write("oath.toml", rules);
        self.oath(&["check"])
    }

    #[track_caller]
    fn edit(&self, file: &str, from: &str, to: &str) {
        let text = self.read(file);
        assert!(text.contains(from), "no `{from}` in:\n{text}");
        self.write(file, text.replace(from, to));
    }
}

impl Ran {
    /// The JSON row of `definition.property`.
    #[track_caller]
    fn row(&self, name: &str) -> serde_json::Value {
        let (definition, property) = name.split_once('.').unwrap();
        let rows = self.json()["properties"].as_array().unwrap().clone();
        let found = rows
            .into_iter()
            .find(|row| row["definition"] == definition && row["property"] == property);
        found.unwrap_or_else(|| panic!("no row for {name}:\n{}", self.out))
    }

    #[track_caller]
    fn omits(self, text: &str) -> Self {
        assert!(!self.out.contains(text), "`{text}` is on stdout:\n{}", self.out);
        self
    }
}
