//! Recovers from source files what a store does not keep: type aliases, and the author's own text.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use oath_kernel::lang::Hash;
use oath_syntax::{Elaborator, FormKind, Names};

use crate::{codebase::Codebase, sources};

pub struct Authored {
    /// The program's names, with the aliases that records are called by. An alias that no longer
    /// fits a record names nothing.
    pub names: Names,
    /// The text of each export whose file still defines it as it is built.
    pub texts: BTreeMap<String, String>,
}

impl Authored {
    /// Reads the files that `closure` came from, where those remain.
    pub fn read(codebase: &Codebase, exports: &BTreeSet<String>, closure: &BTreeSet<Hash>) -> Self {
        let program = &codebase.program;
        let namings = closure.iter().flat_map(|hash| program.names.aliases(hash));
        let files = namings.flat_map(|naming| program.places.get(&naming.name)).map(|it| &it.file);
        let files = BTreeSet::from_iter(files.map(Path::new).filter(|path| path.is_file()));
        let sources = Vec::from_iter(files.into_iter().flat_map(sources::source));

        let (mut env, mut scratch) = (program.env.clone(), program.names.clone());
        let (mut elaborator, mut texts) = (Elaborator::new(), BTreeMap::new());
        for form in oath_syntax::forms_of(&sources) {
            let is_wanted = match form.kind() {
                FormKind::Func => exports.contains(form.name()),
                FormKind::Lemma | FormKind::Proof => false,
                _ => true,
            };
            if is_wanted
                && let Ok(Some((hash, naming))) = elaborator.admit(&form, &mut env, &mut scratch)
                && program.names.get(&naming.name) == Some((hash, &naming))
            {
                texts.insert(naming.name, form.text().to_owned());
            }
        }
        let mut names = program.names.clone();
        // A project has the aliases of all its files already.
        if codebase.overlay.is_none() {
            elaborator.share_aliases(&mut names);
        }
        Self { names, texts }
    }
}
