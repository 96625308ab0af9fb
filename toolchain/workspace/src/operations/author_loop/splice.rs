//! Puts a reply's forms into source texts, and leaves all other text as it is.
//!
//! Nothing here is trusted: what comes out is read again, and judged by what it means.

use std::collections::{BTreeSet, HashMap};

use oath_syntax::{Form, FormKind, Source};

use crate::{
    error::{Error, Result},
    program::Program,
    proving::Selection,
};

/// Where the body of a `defn` is. Its signature is before it, and its properties after it.
pub const BODY: usize = 5;

/// One form of a text.
struct Piece {
    /// The blank lines and loose comments before it, which stay where they are.
    gap: String,
    /// The comment right above it, which moves with it.
    above: String,
    text: String,
    /// A comment on its last line.
    after: String,
    /// The form as it was read, and the reply's if one has replaced it.
    form: Form,
    replacement: Option<Form>,
    is_new: bool,
}

struct Document {
    source: Source,
    pieces: Vec<Piece>,
    tail: String,
    is_edited: bool,
}

/// `sources` with the forms of `reply`. Each replaces the form of its name, or else is added to
/// `sources[main]` or to the file of the reply's module. `program` is what `sources` define.
pub fn splice(
    sources: &[Source],
    main: usize,
    reply: &Source,
    program: &Program,
) -> Result<Vec<Source>> {
    let mut documents = sources.iter().map(Document::new).collect::<Result<Vec<_>>>()?;
    let pieces = Document::new(reply)?.pieces;
    let main = match pieces[0].form.module().filter(|it| documents[main].module() != Some(it)) {
        Some(module) => {
            documents.iter().position(|it| it.module() == Some(module)).ok_or_else(|| {
                Error::Refused(format!(
                    "no file is the module `{module}`, and a reply adds no file"
                ))
            })?
        }
        None => main,
    };
    let context = documents[main].pieces[0].form.clone();
    let (mut imports, mut added) = (Vec::new(), Vec::new());
    for piece in pieces {
        match piece.form.kind() {
            FormKind::Module => {}
            FormKind::Import if documents[main].sees(&piece.form) => {}
            FormKind::Import => imports.push(piece.form),
            _ => match earlier(&documents, &piece.form, &context, program) {
                Some((file, at)) => documents[file].replace(at, piece.form, None),
                None => added.push(Piece { is_new: true, ..piece }),
            },
        }
    }
    for (file, piece) in homes(&documents, main, &added).into_iter().zip(added) {
        documents[file].append(piece);
    }
    documents[main].is_edited |= !documents.iter().any(|document| document.is_edited);
    for document in documents.iter_mut().filter(|document| document.is_edited) {
        imports.iter().for_each(|import| document.import(import));
    }
    documents.into_iter().map(Document::into_source).collect()
}

/// `sources`, with each form that `is_undone` as it is in `before`, or else gone.
pub fn undo(
    sources: &[Source],
    before: &[Source],
    is_undone: impl Fn(&Form) -> bool,
) -> Result<Vec<Source>> {
    revise(sources, before, |document, at, old| match old {
        _ if !is_undone(&document.pieces[at].form) => {}
        Some(old) => document.replace(at, old.clone(), None),
        None => document.remove(at),
    })
}

/// `sources`, with the datatypes and functions of `before` as they are written there, but for the
/// bodies of those that are `changeable`.
pub fn restore(
    sources: &[Source],
    before: &[Source],
    changeable: &BTreeSet<String>,
) -> Result<Vec<Source>> {
    revise(sources, before, |document, at, old| {
        if let Some(old) = old.filter(|old| matches!(old.kind(), FormKind::Data | FormKind::Func)) {
            document.replace(at, old.clone(), changeable.contains(old.name()).then_some(BODY));
        }
    })
}

/// Calls `edit` on each form of each text that differs from `before`, with what it was there.
fn revise(
    sources: &[Source],
    before: &[Source],
    edit: impl Fn(&mut Document, usize, Option<&Form>),
) -> Result<Vec<Source>> {
    let revise = |(source, before): (&Source, &Source)| {
        let (mut document, old) = (Document::new(source)?, before.forms()?);
        let count = if source.text() == before.text() { 0 } else { document.pieces.len() };
        for at in (0..count).rev() {
            let form = &document.pieces[at].form;
            let old = old.iter().find(|old| (old.kind(), old.name()) == (form.kind(), form.name()));
            edit(&mut document, at, old);
        }
        document.into_source()
    };
    sources.iter().zip(before).map(revise).collect()
}

/// The full name of the property or lemma that the word `target` means in the file of `context`.
pub fn proof_target(target: &str, context: &Form, program: &Program) -> Option<String> {
    readings(target, context).find(|name| Selection::reads(program, name))
}

/// The names that `word` may have in the file of `context`, the file's own first.
fn readings(word: &str, context: &Form) -> impl Iterator<Item = String> {
    let own = context.module().map(|module| format!("{module}/{word}"));
    own.into_iter().chain([word.to_owned()]).chain(context.readings(word))
}

/// Where the form is that `new` stands for, if it is read in the file of `context`.
fn earlier(
    documents: &[Document],
    new: &Form,
    context: &Form,
    program: &Program,
) -> Option<(usize, usize)> {
    let find = |is_it: &dyn Fn(&Form) -> bool| {
        documents.iter().enumerate().find_map(|(file, document)| {
            Some((file, document.pieces.iter().position(|piece| is_it(&piece.form))?))
        })
    };
    if new.kind() == FormKind::Proof {
        let target = Some(proof_target(new.name(), context, program)?);
        return find(&|old| {
            old.kind() == FormKind::Proof && proof_target(old.name(), old, program) == target
        });
    }
    let declares = |old: &Form| old.is_definition() || old.kind() == FormKind::Alias;
    readings(&new.words()[1], context)
        .find_map(|name| find(&|it| declares(it) && it.name() == name))
}

/// The file for each of `added`: that of a form of the reply which uses it, or else `main`.
fn homes(documents: &[Document], main: usize, added: &[Piece]) -> Vec<usize> {
    let mut wanted = HashMap::new();
    for (file, document) in documents.iter().enumerate().filter(|(file, _)| *file != main) {
        let replacements = document.pieces.iter().flat_map(|piece| &piece.replacement);
        wanted.extend(replacements.flat_map(Form::uses).map(|word| (word, file)));
    }
    let mut homes = vec![main; added.len()];
    for (home, piece) in homes.iter_mut().zip(added).rev() {
        if let Some(&file) = piece.form.defines().iter().find_map(|name| wanted.get(name)) {
            wanted.extend(piece.form.uses().into_iter().map(|word| (word, file)));
            *home = file;
        }
    }
    homes
}

impl Document {
    fn new(source: &Source) -> Result<Self> {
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

    fn module(&self) -> Option<&str> {
        self.pieces[0].form.module()
    }

    /// Whether it is, or imports, the module that `import` names.
    fn sees(&self, import: &Form) -> bool {
        self.pieces.iter().any(|piece| is_heading(piece) && piece.form.name() == import.name())
    }

    /// The parts that `new` leaves as they were keep their text, and so their comments. So does
    /// the part that is `spared`.
    fn replace(&mut self, at: usize, new: Form, spared: Option<usize>) {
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

    fn append(&mut self, piece: Piece) {
        let gap = format!("{}\n\n", std::mem::replace(&mut self.tail, "\n".into()).trim_end());
        self.pieces.push(Piece { gap, above: piece.above.trim_start().to_owned(), ..piece });
        self.is_edited = true;
    }

    fn remove(&mut self, at: usize) {
        let comments = self.pieces.remove(at).gap;
        let next = self.pieces.get_mut(at).map_or(&mut self.tail, |next| &mut next.gap);
        next.insert_str(0, comments.trim_end());
        self.is_edited = true;
    }

    fn import(&mut self, form: &Form) {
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
    fn into_source(self) -> Result<Source> {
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
