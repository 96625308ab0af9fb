//! Reads text into words and brackets, whatever is wrong with it.

use std::ops::Range;

/// Brackets deeper than this are passed over, so that no walk of an outline runs out of stack.
const DEEPEST: usize = 2_000;
const FORMS: [&str; 7] = ["defn", "data", "type", "lemma", "proof", "module", "import"];

/// A word, a literal, or what a bracket holds.
#[derive(Debug)]
pub struct Node {
    pub span: Range<usize>,
    pub bracket: Option<char>,
    pub items: Vec<Node>,
}

fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || "()[]{};\"\u{feff}".contains(letter)
}

/// The top-level forms. One that is not closed ends where the next starts a line.
pub fn read(text: &str) -> Vec<Node> {
    let (mut open, mut forms, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(letter) = text[at..].chars().next() {
        let rest = &text[at..];
        let mut end = at + letter.len_utf8();
        match letter {
            ';' => end = at + rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '(' | '[' | '{' => {
                let head = rest[1..].split(ends_word).next().unwrap_or_default();
                while text[..at].ends_with(['\n', '\r'])
                    && FORMS.contains(&head)
                    && !open.is_empty()
                {
                    close(&mut open, &mut forms, at - 1);
                }
                if open.len() < DEEPEST {
                    open.push(Node { span: at..end, bracket: Some(letter), items: Vec::new() });
                }
            }
            ')' | ']' | '}' => close(&mut open, &mut forms, end),
            _ if letter != '"' && ends_word(letter) => {}
            _ => {
                end = at + word_length(rest);
                let word = Node { span: at..end, bracket: None, items: Vec::new() };
                open.last_mut().map_or(&mut forms, |it: &mut Node| &mut it.items).push(word);
            }
        }
        at = end;
    }
    while !open.is_empty() {
        close(&mut open, &mut forms, text.len());
    }
    forms
}

fn close(open: &mut Vec<Node>, forms: &mut Vec<Node>, end: usize) {
    if let Some(mut node) = open.pop() {
        node.span.end = end;
        open.last_mut().map_or(forms, |parent| &mut parent.items).push(node);
    }
}

/// The length of the word, the string or the character with which `text` starts.
fn word_length(text: &str) -> usize {
    let mut letters = text.char_indices();
    match letters.next() {
        Some((_, '"')) => {
            while let Some((at, letter)) = letters.next() {
                match letter {
                    '"' => return at + 1,
                    '\\' => _ = letters.next(),
                    _ => {}
                }
            }
            // A string that is never closed must not hide the rest of the file.
            return text.find(['\n', '\r']).unwrap_or(text.len());
        }
        Some((_, '\'')) => {
            let skipped = usize::from(text[1..].starts_with('\\')) + 1;
            if let Some((at, '\'')) = letters.nth(skipped) {
                return at + 1;
            }
        }
        _ => {}
    }
    text.find(ends_word).unwrap_or(text.len())
}

impl Node {
    /// The innermost node that holds `offset`, or ends there.
    pub fn at(nodes: &[Self], offset: usize) -> Option<&Self> {
        let outer = Self::around(nodes, offset)?;
        Self::at(&outer.items, offset).or(Some(outer))
    }

    /// The one of `nodes` that holds `offset`, or ends there.
    pub fn around(nodes: &[Self], offset: usize) -> Option<&Self> {
        let started = nodes.partition_point(|node| node.span.start <= offset);
        nodes[..started].last().filter(|node| offset <= node.span.end)
    }

    /// Its items from the one at `first` on.
    pub fn after(&self, first: usize) -> &[Self] {
        self.items.get(first..).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unclosed_form_leaves_the_next_one_whole() {
        let text = "(defn f [(x \"a(\n(defn g ')' ; )\n y))";
        let forms = Vec::from_iter(read(text).into_iter().map(|form| &text[form.span]));
        assert_eq!(forms, ["(defn f [(x \"a(", "(defn g ')' ; )\n y)"]);
    }
}
