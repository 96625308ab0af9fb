//! A source text as a list of forms that can be edited, with its comments and its layout kept.

use std::collections::HashMap;

use oath_syntax::{Form, FormKind, Source};

use crate::error::Result;

/// One form of a text.
pub struct Piece {
    /// The blank lines and loose comments before it, which stay where they are.
    gap: String,
    /// The comment right above it, which moves with it.
    above: String,
    text: String,
    /// A comment on its last line.
    after: String,
    /// The form as it was read, and the reply's if one has replaced it.
    pub form: Form,
    pub replacement: Option<Form>,
    is_new: bool,
}

pub struct Document {
    source: Source,
    pub pieces: Vec<Piece>,
    tail: String,
    pub is_edited: bool,
}

impl Document {
    pub fn new(source: &Source) -> Result<Self> {
        let (text, mut pieces, mut done) = (source.text(), Vec::new(), 0);
        let is_comment = |line: &str| line.trim_start().starts_with(';');
        for form in source.forms()? {
            let span = form.span();
            let mut lines = text[done..span.start].rsplit('\n');
            let indent = lines.next().unwrap_or_default().len();
            let comments = lines.take_while(|line| is_comment(line)).map(|line| line.len() + 1);
            let start = span.start - indent - comments.sum::<usize>();
            let after = text[span.end..].split('\n').next().filter(|rest| is_comment(rest));
            let end = span.end + after.unwrap_or_default().len();
            let [gap, above, own, after] =
                [done..start, start..span.start, span.clone(), span.end..end]
                    .map(|range| text[range].to_owned());
            pieces.push(Piece {
                gap,
                above,
                text: own,
                after,
                form,
                replacement: None,
                is_new: false,
            });
            done = end;
        }
        Ok(Self { source: source.clone(), pieces, tail: text[done..].to_owned(), is_edited: false })
    }

    pub fn module(&self) -> Option<&str> {
        self.pieces[0].form.module()
    }

    /// Whether it is, or imports, the module that `import` names.
    pub fn sees(&self, import: &Form) -> bool {
        self.pieces.iter().any(|piece| is_heading(piece) && piece.form.name() == import.name())
    }

    /// The parts that `new` leaves as they were keep their text, and so their comments. So does
    /// the part that is `spared`.
    pub fn replace(&mut self, at: usize, new: Form, spared: Option<usize>) {
        let piece = &mut self.pieces[at];
        let (old, parts) = (piece.form.written_parts(), new.written_parts());
        let (old_text, new_text) = (piece.form.source().text(), new.source().text());
        let (mut text, span) = (String::new(), piece.form.span());
        if old.len() == parts.len() && piece.form.kind() == new.kind() {
            let mut done = span.start;
            for at in (2..old.len())
                .filter(|at| Some(*at) != spared && old[*at].words != parts[*at].words)
            {
                let (old, new) = (&old[at], &parts[at]);
                text.extend([&old_text[done..old.span.start], &new_text[new.span.clone()]]);
                done = old.span.end;
            }
            if done == span.start {
                return;
            }
            text += &old_text[done..span.end];
        } else {
            // The reply may have the name in full, and the file without its module.
            let (name, span) = (&parts[1].span, new.span());
            text.extend([&new_text[span.start..name.start], &old[1].words]);
            text += &new_text[name.end..span.end];
        }
        (piece.text, piece.replacement, self.is_edited) = (text, Some(new), true);
    }

    pub fn append(&mut self, piece: Piece) {
        let gap = format!("{}\n\n", std::mem::replace(&mut self.tail, "\n".into()).trim_end());
        self.pieces.push(Piece {
            gap,
            above: piece.above.trim_start().to_owned(),
            is_new: true,
            ..piece
        });
        self.is_edited = true;
    }

    pub fn remove(&mut self, at: usize) {
        let comments = self.pieces.remove(at).gap;
        let next = self.pieces.get_mut(at).map_or(&mut self.tail, |next| &mut next.gap);
        next.insert_str(0, comments.trim_end());
        self.is_edited = true;
    }

    pub fn import(&mut self, form: &Form) {
        if self.sees(form) {
            return;
        }
        let at = self.pieces.iter().take_while(|piece| is_heading(piece)).count();
        let gap = match at {
            0 => std::mem::replace(&mut self.pieces[0].gap, "\n\n".to_owned()),
            _ => "\n".to_owned(),
        };
        let (above, after) = Default::default();
        let (text, form) = (form.text().to_owned(), form.clone());
        self.pieces
            .insert(at, Piece { gap, above, text, after, form, replacement: None, is_new: false });
    }

    /// A form that is used above its place moves to just before its first user.
    pub fn into_source(self) -> Result<Source> {
        if !self.is_edited {
            return Ok(self.source);
        }
        let mut definers = HashMap::new();
        for (at, piece) in self.pieces.iter().enumerate().filter(|(_, piece)| !is_heading(piece)) {
            let prefix = self.module().map(|module| format!("{module}/")).unwrap_or_default();
            let words = piece.form.defines().into_iter();
            definers.extend(words.map(|name| (name.strip_prefix(&prefix).unwrap_or(name), at)));
        }
        let (mut text, mut is_placed) = (String::new(), vec![false; self.pieces.len()]);
        for (at, piece) in self.pieces.iter().enumerate() {
            if is_placed[at] {
                text += piece.gap.trim_end();
                continue;
            }
            // It may have shared its line with a form that has moved, and now follow a comment.
            let is_in_comment = text.rsplit('\n').next().is_some_and(|line| line.contains(';'));
            text += if is_in_comment && !piece.gap.contains('\n') { "\n" } else { &piece.gap };
            let is_free = piece.is_new || piece.replacement.is_some();
            self.place(at, is_free, &definers, &mut is_placed, &mut text);
        }
        let source = Source::new(self.source.name(), text + &self.tail)?;
        // A file that passed `oath fmt --check` still does.
        match self.source.formatted()? == self.source.text() {
            true => Ok(Source::new(source.name(), source.formatted()?)?),
            false => Ok(source),
        }
    }

    /// Writes piece `at` after what it needs. Unless it `is_free`, that can only be new forms.
    fn place(
        &self,
        at: usize,
        is_free: bool,
        definers: &HashMap<&str, usize>,
        is_placed: &mut [bool],
        text: &mut String,
    ) {
        is_placed[at] = true;
        let Piece { above, text: own, after, form, replacement, .. } = &self.pieces[at];
        let uses = replacement.as_ref().unwrap_or(form).uses();
        let mut needed = Vec::from_iter(uses.iter().filter_map(|it| definers.get(it)));
        needed.sort_unstable();
        for &other in needed {
            if !is_placed[other] && (is_free || self.pieces[other].is_new) {
                self.place(other, true, definers, is_placed, text);
                text.push_str("\n\n");
            }
        }
        text.extend([above, own, after].map(String::as_str));
    }
}

fn is_heading(piece: &Piece) -> bool {
    matches!(piece.form.kind(), FormKind::Module | FormKind::Import)
}
