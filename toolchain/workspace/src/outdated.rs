//! Finds the definitions that still use what a name stood for before it was defined again.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
    fmt,
};

use oath_kernel::lang::{Def, Func, Hash};
use oath_syntax::{Form, Naming, Reference};
use serde::{Deserialize, Serialize};

use crate::{
    codebase::Codebase,
    program::{Admitted, Program, Rejected},
};

/// An old definition that a current one reaches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OldCallee {
    pub name: String,
    pub hash: String,
    /// The definition that mentions it, and so has to be put again.
    pub used_by: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

impl fmt::Display for OldCallee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, hash, used_by, file } = self;
        write!(f, "uses an old `{name}` ({hash:.12}), until `{used_by}`")?;
        file.iter().try_for_each(|file| write!(f, " in {file}"))?;
        write!(f, " is put again")
    }
}

pub struct Finder<'a> {
    stored: &'a Codebase,
    /// The stored program, or that with a submission's forms.
    program: &'a Program,
    /// What the submission itself defines. Its author sees each of them in its place.
    submitted: HashSet<(&'a str, Hash)>,
    /// Every name and hash that the journal ever bound, or `None` if it cannot be read.
    history: OnceCell<Option<HashSet<(String, String)>>>,
    in_code: HashMap<(Hash, String), Option<OldCallee>>,
}

impl<'a> Finder<'a> {
    pub fn new(stored: &'a Codebase) -> Self {
        let (submitted, history, in_code) = Default::default();
        Self { stored, program: &stored.program, submitted, history, in_code }
    }

    /// An old definition that `name` or its properties reach. The properties of what they call
    /// decide nothing, and do not count.
    pub fn old_callee(&mut self, name: &str) -> Option<OldCallee> {
        let (hash, naming) = self.program.names.get(name)?;
        self.among(self.program.env.get(&hash)?, naming)
    }

    fn in_code(&mut self, hash: Hash, naming: &Naming) -> Option<OldCallee> {
        let key = (hash, naming.name.clone());
        if let Some(known) = self.in_code.get(&key) {
            return known.clone();
        }
        let found = match self.program.env.get(&hash)? {
            Def::Func(Func { type_params, ty, body, .. }) => {
                let (type_params, ty, body) = (*type_params, ty.clone(), body.clone());
                self.among(&Def::Func(Func { type_params, ty, body, props: Vec::new() }), naming)
            }
            data => self.among(data, naming),
        };
        self.in_code.insert(key, found.clone());
        found
    }

    fn among(&mut self, def: &Def, user: &Naming) -> Option<OldCallee> {
        let program = self.program;
        for hash in def.dependencies() {
            let mut references = user.references.to(&hash).to_vec();
            if references.is_empty() {
                references.extend(program.names.naming(&hash).map(|it| Reference::new(hash, it)));
            }
            for used in references {
                if self.is_old(&used, user) {
                    let file = program.places.get(&user.name).map(|place| place.file.clone());
                    let (name, used_by) = (used.name, user.name.clone());
                    return Some(OldCallee { name, hash: hash.to_string(), used_by, file });
                }
                let below = program.names.referent(&used).and_then(|it| self.in_code(hash, it));
                if below.is_some() {
                    return below;
                }
            }
        }
        None
    }

    fn is_old(&self, used: &Reference, user: &Naming) -> bool {
        let Program { env, names, places } = self.program;
        let Some(now) = names.reference(&used.name) else { return false };
        if now.agrees_with(used) {
            return false;
        }
        if now.hash == used.hash {
            // What came without a source may mean its own library's declaration of this name.
            return places.contains_key(&user.name) && !self.is_submitted(&user.name);
        }
        env.code_hash(&now.hash) != env.code_hash(&used.hash)
            && !self.submitted.contains(&(&*used.name, used.hash))
            && (self.stored.source_of(&used.name).is_some() && places.contains_key(&user.name)
                || self.was_bound(used))
    }

    fn is_submitted(&self, name: &str) -> bool {
        self.program.names.hash(name).is_some_and(|hash| self.submitted.contains(&(name, hash)))
    }

    /// An imported helper whose name was already taken is another definition, not an older one.
    fn was_bound(&self, used: &Reference) -> bool {
        let read = || {
            let entries = self.stored.store.journal().ok()?.entries.into_iter();
            let moves = entries.filter(|entry| entry.binds().is_some());
            Some(moves.flat_map(|it| [(it.name.clone(), it.prev), (it.name, it.hash)]).collect())
        };
        let key = (used.name.clone(), used.hash.to_string());
        self.stored.bindings.get(&used.name) == Some(&used.hash)
            || self.history.get_or_init(read).as_ref().is_none_or(|history| history.contains(&key))
    }
}

/// Ends a submission at the first form that would mix old definitions with new ones. `program` is
/// the stored one with `admitted` added, which are the first of `forms`.
pub fn refuse_mixture(
    stored: &Codebase,
    program: &Program,
    forms: &[Form],
    (mut admitted, rejected): (Vec<Admitted>, Option<Rejected>),
) -> (Vec<Admitted>, Option<Rejected>) {
    let submitted = admitted.iter().map(|form| (&*form.naming.name, form.hash)).collect();
    let mut finder = Finder { program, submitted, ..Finder::new(stored) };
    let forms = forms.iter().filter(|form| form.is_definition());
    let first = forms.zip(&admitted).enumerate().find_map(|(index, (form, admitted))| {
        let old = finder.among(program.env.get(&admitted.hash)?, &admitted.naming)?;
        Some((index, form, old))
    });
    // The form that stopped the submission may be the one that would have mended this.
    let Some((index, form, old)) = first.filter(|_| rejected.is_none()) else {
        return (admitted, rejected);
    };
    let (name, OldCallee { name: old, used_by, file, .. }) = (form.name(), old);
    let message = match file {
        _ if used_by == name => {
            format!("`{name}` would use the stored `{old}`, since the new `{old}` needs it first")
        }
        Some(file) => format!(
            "`{name}` would use an old `{old}`, through the stored `{used_by}`; give {file} too, or \
             put it again first"
        ),
        None => format!(
            "`{name}` would use an old `{old}`, through the stored `{used_by}`; put that again \
             first (`oath get` prints its source)"
        ),
    };
    admitted.truncate(index);
    (admitted, Some(Rejected { name: name.to_owned(), errors: form.error(message).into() }))
}
