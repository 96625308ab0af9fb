//! Gives each thing a readable SMT-LIB symbol of its own.

use std::collections::HashSet;

/// The symbols that are taken.
#[derive(Clone, Default)]
pub struct Symbols(HashSet<String>);

impl Symbols {
    /// Solvers reserve hundreds of ordinary words, each its own; none starts with `$`.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "~!%^&*_-+=<>.?/".contains(c);
        let words: Vec<_> =
            wanted.split(|c| !is_plain(c)).filter(|word| !word.is_empty()).collect();
        let stem = format!("${:.80}", words.join("_"));
        let mut symbol = stem.clone();
        for number in 2.. {
            if self.0.insert(symbol.clone()) {
                break;
            }
            symbol = format!("{stem}~{number}");
        }
        symbol
    }
}
