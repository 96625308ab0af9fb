//! What a note can be about, and the hash that anchors it.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
};

use oath_check::promise;
use oath_kernel::lang::{Hash, Ty};
use oath_law::notes::{self, Note, State};
use oath_store::{Store, journal::Entry};
use oath_syntax::Property;

use crate::{
    error::{Error, Result},
    program::Program,
};

const CAPABILITY: &str = "capability:";

/// The subject that stands for the capability `name`.
pub fn capability(name: &str) -> String {
    format!("{CAPABILITY}{name}")
}

/// The notes that no later note replaces.
pub fn by_subject(store: &Store, program: &Program) -> Result<BTreeMap<String, Vec<Note>>> {
    let notes = Subjects::new(program).notes(&store.journal()?.entries)?;
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for note in notes.into_iter().filter(|note| note.state != State::Replaced) {
        grouped.entry(note.subject.clone()).or_default().push(note);
    }
    Ok(grouped)
}

pub struct Subjects<'a> {
    pub program: &'a Program,
    /// The types that each capability has in the signatures of bound names.
    capabilities: OnceCell<BTreeMap<String, BTreeSet<String>>>,
}

impl<'a> Subjects<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, capabilities: OnceCell::new() }
    }

    fn capabilities(&self) -> &BTreeMap<String, BTreeSet<String>> {
        self.capabilities.get_or_init(|| {
            let (env, mut found) = (&self.program.env, BTreeMap::<_, BTreeSet<_>>::new());
            let bound = || self.program.names.iter().map(|(hash, _)| hash);
            let fields = bound()
                .filter_map(|hash| env.data(&hash))
                .flat_map(|data| data.ctors.iter().flatten());
            let mut pending: Vec<_> =
                bound().filter_map(|hash| Some(&env.func(&hash)?.ty)).chain(fields).collect();
            while let Some(ty) = pending.pop() {
                pending.extend(ty.children());
                let Ty::Record(fields) = ty else { continue };
                for (name, ty) in fields.iter().filter(|(_, ty)| matches!(ty, Ty::Fun(..))) {
                    found
                        .entry(capability(name))
                        .or_default()
                        .insert(self.program.printer().ty(ty));
                }
            }
            found
        })
    }

    /// The definition that `subject` is, or is a property of.
    pub fn definition<'s>(&self, subject: &'s str) -> Option<&'s str> {
        let names = &self.program.names;
        let owner = |(dot, _): (usize, _)| {
            let (hash, naming) = names.get(&subject[..dot])?;
            let mut properties =
                (0..self.program.props(hash).len()).map(|index| naming.prop_name(index));
            properties.any(|property| property == subject[dot + 1..]).then_some(&subject[..dot])
        };
        names.hash(subject).map(|_| subject).or_else(|| subject.match_indices('.').find_map(owner))
    }

    /// A definition's or a capability's type.
    pub fn signature(&self, subject: &str) -> Option<String> {
        let Some(name) = self.definition(subject) else {
            return Some(
                Vec::from_iter(self.capabilities().get(subject)?.iter().cloned()).join(" or "),
            );
        };
        let func = self.program.env.func(&self.program.names.hash(name)?);
        Some(func.map_or("a datatype".to_owned(), |func| self.program.printer().ty(&func.ty)))
    }

    pub fn anchor(&self, subject: &str) -> Option<Hash> {
        match self.definition(subject) {
            Some(name) => self.program.names.hash(name),
            None => Some(Hash::of(self.signature(subject)?.as_bytes())),
        }
    }

    pub fn unknown(&self, subject: &str) -> Error {
        let named = self.program.names.iter().flat_map(|(_, naming)| {
            let properties =
                naming.prop_names.iter().map(|property| format!("{}.{property}", naming.name));
            properties.chain([naming.name.clone()])
        });
        Error::unknown(
            "definition, property or capability",
            subject,
            named.chain(self.capabilities().keys().cloned()),
        )
    }

    /// Reads a claim, in which every name stands for a stored definition, and hashes its meaning.
    pub fn claim(&self, text: &str) -> Result<(Property, String)> {
        let Program { env, names, .. } = self.program;
        let claim = oath_syntax::property(text, None, env, names)?;
        let meaning = promise(env, &claim.prop).to_string();
        Ok((claim, meaning))
    }

    pub fn notes(&self, entries: &[Entry]) -> Result<Vec<Note>> {
        let meaning = |claim: &str| Some(self.claim(claim).ok()?.1);
        notes::read(entries, |subject| self.anchor(subject), meaning)
            .map_err(|problem| Error::Refused(problem.0))
    }
}
