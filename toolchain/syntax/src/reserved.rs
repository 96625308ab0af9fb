//! The words that mean something before anything is declared.

use oath_kernel::lang::{Prim, Ty};

/// Put before a built-in form or primitive, it says which is meant where a definition has its name.
pub(crate) const BUILT_IN: &str = "builtin.";

/// Whether `word`, at the head of a call, is a built-in form or a primitive.
pub fn is_operator(word: &str) -> bool {
    matches!(word, "fn" | "let" | "if" | "match" | "list" | ".") || Prim::from_name(word).is_some()
}

/// Whether `word`, at the head of a call, stands for a longer form unless something has its name.
pub(crate) fn is_shorthand(word: &str) -> bool {
    matches!(word, ">" | ">=" | "!=" | "=>" | "cond" | "with")
}

pub(crate) fn is_truth(word: &str) -> bool {
    matches!(word, "true" | "false")
}

pub(crate) fn built_in_type(word: &str) -> Option<Ty> {
    Some(match word {
        "Int" => Ty::Int,
        "Rat" => Ty::Rat,
        "Float" => Ty::Float,
        "Bool" => Ty::Bool,
        _ => return None,
    })
}

pub(crate) fn is_type(word: &str) -> bool {
    word == "->" || built_in_type(word).is_some()
}
