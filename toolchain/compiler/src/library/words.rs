//! Turns authors' names into identifiers, and their text into comments. Neither can become code.

use std::collections::BTreeSet;

use unicode_ident::{is_xid_continue, is_xid_start};
use unicode_normalization::UnicodeNormalization;

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub \
    ref return static struct trait true try type typeof unsafe unsized use virtual where while yield";
/// Even `r#` makes no identifier of these.
const PATH_KEYWORDS: [&str; 4] = ["Self", "crate", "self", "super"];
const SIGNS: [(char, &str); 8] = [
    ('+', "plus"),
    ('-', "minus"),
    ('*', "times"),
    ('/', "over"),
    ('<', "less"),
    ('>', "greater"),
    ('=', "equal"),
    ('!', "not"),
];

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').chain(PATH_KEYWORDS).any(|keyword| keyword == word)
}

/// The runs of letters and digits in `name`, or else words for its signs. There is at least one.
fn words(name: &str) -> Vec<String> {
    let spaced = name.replace("->", " to ");
    let runs = spaced.split(|c: char| c == '_' || !is_xid_continue(c));
    let runs = Vec::from_iter(runs.filter(|run| !run.is_empty()).map(str::to_owned));
    let signs = name.chars().flat_map(|c| SIGNS.iter().find(|(sign, _)| *sign == c));
    let signs = signs.map(|(_, word)| (*word).to_owned()).collect();
    [runs, signs].into_iter().find(|words| !words.is_empty()).unwrap_or(vec!["unnamed".to_owned()])
}

fn identifier(text: &str) -> String {
    // rustc takes two names with one normal form for the same.
    let text = String::from_iter(text.nfc());
    match text {
        _ if PATH_KEYWORDS.contains(&&*text) => text + "_",
        _ if text.starts_with(is_xid_start) => text,
        _ => format!("_{text}"),
    }
}

/// `unitPrice` and `unit-price` give `unit_price`.
pub fn snake(name: &str) -> String {
    let (mut text, mut follows_lowercase) = (String::new(), false);
    for c in words(name).join("_").chars() {
        text.extend((follows_lowercase && c.is_uppercase()).then_some('_'));
        text.extend(c.to_lowercase());
        follows_lowercase = c.is_lowercase();
    }
    identifier(&text)
}

/// `line-item` gives `LineItem`.
pub fn camel(name: &str) -> String {
    let mut text = String::new();
    for word in words(name) {
        let mut letters = word.chars();
        text.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    identifier(&text)
}

/// As [`snake`], in the ASCII that a linker takes.
pub fn ascii(name: &str) -> String {
    let spell = |c: char| if c.is_ascii() { c.to_string() } else { format!("u{:x}", u32::from(c)) };
    snake(name).chars().map(spell).collect()
}

/// The identifiers that are taken in one place.
pub struct Scope(BTreeSet<String>);

impl Scope {
    pub fn reserving(words: &[&str]) -> Self {
        Self(words.iter().map(|word| (*word).to_owned()).collect())
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    /// A different identifier for each of `names`. A name that is one already keeps it, and no
    /// name loses its own to another's number.
    pub fn assign(&mut self, names: &[&str], style: fn(&str) -> String) -> Vec<String> {
        let wanted = Vec::from_iter(names.iter().map(|name| style(name)));
        let mut order = Vec::from_iter(0..names.len());
        order.sort_by_key(|at| (wanted[*at] != names[*at], names[*at]));
        order.retain(|at| !self.0.insert(wanted[*at].clone()));
        let mut assigned = wanted;
        for at in order {
            let mut numbered = (2..).map(|number| format!("{}_{number}", assigned[at]));
            assigned[at] = numbered.find(|it| self.0.insert(it.clone())).unwrap_or_default();
        }
        assigned
    }
}

/// Identifiers for the parts of one thing, such as a struct's fields, as Rust source has them.
pub fn distinct<'a>(
    names: impl Iterator<Item = &'a String>,
    style: fn(&str) -> String,
) -> Vec<String> {
    let names = Vec::from_iter(names.map(String::as_str));
    let raw = |word: String| if is_keyword(&word) { format!("r#{word}") } else { word };
    Scope::reserving(&[]).assign(&names, style).into_iter().map(raw).collect()
}

/// `line` with whatever could end a comment or reorder what it shows escaped.
pub fn printable(line: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    line.chars()
        .map(|c| if steers(c) { c.escape_unicode().to_string() } else { c.into() })
        .collect()
}

/// More backticks than `text` has in a row, and at least `least`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// `text` as Markdown's inline code.
pub fn code(text: &str) -> String {
    let (fence, blank) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{blank}{}{blank}{fence}", printable(text))
}

/// `text` as a block of Markdown that rustdoc does not run.
pub fn block(text: &str) -> String {
    format!("{0}text\n{text}\n{0}", fence(text, 3))
}

/// `text` with `marker` before each line.
pub fn comment(marker: &str, text: &str) -> String {
    let line = |line| format!("{marker} {}", printable(line)).trim_end().to_owned() + "\n";
    text.trim_end().split('\n').map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_an_identifier() {
        let names = ["unitPrice", "int->str", "ok?", "2nd", "<=", "self", "größe", "🙂", "_"];
        let snakes = "unit_price int_to_str ok _2nd less_equal self_ größe unnamed unnamed";
        assert_eq!(names.map(snake).join(" "), snakes);
        let camels = "UnitPrice IntToStr Ok _2nd LessEqual Self_ Größe Unnamed Unnamed";
        assert_eq!(names.map(camel).join(" "), camels);
    }

    #[test]
    fn a_name_that_is_an_identifier_keeps_it() {
        let names = ["a-b", "a_b", "a-b-2", "type", "é", "e\u{301}"].map(str::to_owned);
        assert_eq!(distinct(names.iter(), snake), ["a_b_3", "a_b", "a_b_2", "r#type", "é", "é_2"]);
    }
}
