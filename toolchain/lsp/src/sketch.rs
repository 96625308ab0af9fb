//! Cuts a project down to what the errors of one edited function depend on, so that they show
//! before the whole is read.

use std::{
    collections::{BTreeMap, HashSet},
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use crate::{document::Document, outline::Node};

pub struct Sketch {
    /// The function, the signatures of those that it names, and every type, each on its own line.
    pub texts: BTreeMap<PathBuf, String>,
    /// The function's lines, from 1. An error anywhere else is the sketch's own.
    pub lines: RangeInclusive<usize>,
}

/// The sketch for the edit that made `file` of `old`, if that lies within one function that has its
/// lines to itself.
pub fn of(documents: &BTreeMap<PathBuf, Document>, file: &Path, old: &str) -> Option<Sketch> {
    let document = documents.get(file)?;
    let (old, new) = (old.as_bytes(), document.text.as_bytes());
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let after = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = new.len() - after.take_while(|(a, b)| a == b).count();
    let edited = Node::around(&document.forms, start)
        .filter(|form| document.head(form) == "defn" && end <= form.span.end)?;
    let lines = document.range(&edited.span);
    let next = document.forms.iter().find(|form| form.span.start > edited.span.start);
    let shares_line = |form: &Node| document.position(form.span.start).line == lines.end.line;
    if lines.start.character > 0 || next.is_some_and(shares_line) {
        return None;
    }
    let mut named = HashSet::new();
    words(document, edited, &mut named);

    let sketch = |document: &Document| {
        let (mut text, mut at) = (String::new(), 0);
        for form in &document.forms {
            let is_named = |name| named.contains(last_part(document.word(name)));
            let (end, rest) = match (document.head(form), &form.items[..]) {
                _ if std::ptr::eq(form, edited) => (form.span.end, ""),
                ("module" | "import" | "data" | "type", _) => (form.span.end, ""),
                // A function whose body is wrong still has its type.
                ("defn", [_, name, _, _, result, ..]) if is_named(name) => {
                    (result.span.end, " ())")
                }
                _ => continue,
            };
            let breaks = document.position(form.span.start).line - document.position(at).line;
            text.extend(std::iter::repeat_n('\n', breaks));
            text.extend([&document.text[form.span.start..end], rest]);
            at = end;
        }
        text
    };
    Some(Sketch {
        texts: documents.iter().map(|(file, it)| (file.clone(), sketch(it))).collect(),
        lines: lines.start.line + 1..=lines.end.line + 1,
    })
}

fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

fn words<'a>(document: &'a Document, node: &Node, found: &mut HashSet<&'a str>) {
    found.insert(last_part(document.word(node)));
    node.items.iter().for_each(|item| words(document, item, found));
}
