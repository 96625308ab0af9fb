//! Puts a reply's forms into source texts, and leaves all other text as it is.
//!
//! Nothing here is trusted: what comes out is read again, and judged by what it means.

use std::collections::{BTreeSet, HashMap};

use oath_syntax::{Form, FormKind, Source};

use super::document::{Document, Piece};
use crate::{
    error::{Error, Result},
    program::Program,
    proving::Selection,
};

/// Where the body of a `defn` is. Its signature is before it, and its properties after it.
pub const BODY: usize = 5;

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
                None => added.push(piece),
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
