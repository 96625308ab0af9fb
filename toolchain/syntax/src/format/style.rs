//! How each kind of form is broken when it does not go on one line.

use super::tree::Item;

/// Under a longer name, operands that line up would lose too many columns.
const LONGEST_ALIGNED: usize = 8;

pub(super) struct Style {
    /// How many items belong on the first line.
    pub heading: usize,
    /// How far the others are indented from the opening bracket.
    pub indent: usize,
    pub rest: Rest,
}

/// How the items after the heading are set.
#[derive(Clone, Copy)]
pub(super) enum Rest {
    /// One on each line.
    Stacked,
    /// Two on each line: a field and its value.
    Paired,
    /// As many on each line as fit.
    Filled,
}

/// Whether a form with these items is broken even where it would fit.
pub(super) fn is_always_tall(items: &[Item]) -> bool {
    let longest_flat = match items.first().and_then(Item::word) {
        Some("defn") => 5,
        Some("lemma") => 4,
        Some("prop" | "match") => 3,
        Some("cond" | "proof") => 2,
        Some("case" | "have") => 3,
        _ => return false,
    };
    items.len() > longest_flat
}

impl Style {
    /// For a group that has `room` columns from its opening bracket on.
    pub fn of(open: &str, items: &[Item], room: usize) -> Self {
        let code = || items.iter().filter(|item| !item.is_comment());
        let style = |heading, indent, rest| Self { heading, indent, rest };
        let Some(head) = code().next() else { return style(0, 1, Rest::Stacked) };
        match (open, head.word()) {
            ("{", _) => style(0, 1, Rest::Paired),
            ("[", _) if code().all(is_binder) => style(0, 1, Rest::Filled),
            ("[", _) => style(0, 1, Rest::Stacked),
            // An arm or a clause.
            (_, None | Some("_" | "else")) => style(1, 2, Rest::Stacked),
            (_, Some("defn")) => style(5, 2, Rest::Stacked),
            (_, Some("lemma")) => style(4, 2, Rest::Stacked),
            (_, Some("prop" | "data")) => style(3, 2, Rest::Stacked),
            (_, Some("type")) => style(code().count().saturating_sub(1), 2, Rest::Stacked),
            (_, Some("match" | "let" | "fn" | "proof" | "case" | "have")) => {
                style(2, 2, Rest::Stacked)
            }
            (_, Some("cond")) => style(1, 2, Rest::Stacked),
            (_, Some("with")) => style(2, 2, Rest::Paired),
            (_, Some(_)) => {
                let aligned = head.width.saturating_add(2);
                let all_fit = code().all(|item| item.width.saturating_add(aligned) < room);
                let rest = if code().any(Item::is_group) { Rest::Stacked } else { Rest::Filled };
                match all_fit || (head.width <= LONGEST_ALIGNED && 4 * aligned < room) {
                    true => style(2, aligned, rest),
                    false => style(1, 2, rest),
                }
            }
        }
    }
}

/// A type parameter, or a variable with a type, and so no binding of a `let`.
fn is_binder(item: &Item) -> bool {
    let is_type_name = |word: &str| word == "->" || word.starts_with(char::is_uppercase);
    match item.parts() {
        [] => true,
        [_, ty] => ty.parts().first().is_none_or(|head| head.word().is_some_and(is_type_name)),
        _ => false,
    }
}
