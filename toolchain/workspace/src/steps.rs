//! Written proofs in a program and in its store.
//!
//! They are kept under the names of what they prove, so that they outlive a new body.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::Arc,
};

use oath_kernel::lang::{Def, Func, Hash, Prop, Term, Ty};
use oath_steps::{Action, Phrase, Script, Subject};
use oath_store::{Transaction, notes::Book};
use oath_syntax::{Form, Names, Scripts};
use serde_json::Value;

use crate::{codebase::Codebase, program::Program, project::resolve, sources::is_file};

/// Every script with what it is for today, and whether it still fits that.
fn all(program: &Program) -> impl Iterator<Item = (Subject, &Arc<Script>, bool)> {
    let library = program.names.library().map(|library| library.names());
    let tiers = library.into_iter().chain([&program.names]);
    let named = tiers.flat_map(|names| {
        names.scripts().iter().filter_map(|(name, own)| Some((names.get(name)?, own)))
    });
    named.flat_map(move |((definition, naming), own)| {
        own.iter().filter_map(move |(name, script)| {
            let property = naming.prop_names.iter().position(|property| property == name);
            let subject = (property.is_some() || name.is_empty())
                .then_some(Subject { definition, property })?;
            Some((subject, script, script.fits(&program.env, definition)))
        })
    })
}

/// The scripts to follow.
pub fn current(program: &Program) -> Vec<(Subject, Arc<Script>)> {
    all(program)
        .filter(|(.., fits)| *fits)
        .map(|(subject, script, _)| (subject, script.clone()))
        .collect()
}

/// The stored scripts that mention what has since been defined again.
pub fn outdated(program: &Program) -> impl Iterator<Item = (Subject, &Arc<Script>)> {
    all(program).filter(|(.., fits)| !fits).map(|(subject, script, _)| (subject, script))
}

/// Takes the scripts of a store's notes. One that cannot be read only loses a proof.
pub fn load(names: &mut Names, notes: BTreeMap<String, Value>) {
    let read = |(name, own)| Some((name, serde_json::from_value(own).ok()?));
    names.scripts_mut().extend(notes.into_iter().filter_map(read));
}

/// Forgets the scripts that came from the files of `forms`, which say afresh what they have.
pub fn forget_files_of(names: &mut Names, forms: &[Form]) {
    if names.scripts().is_empty() {
        return;
    }
    let files = BTreeSet::from_iter(forms.iter().map(|form| form.source().name()));
    let files =
        Vec::from_iter(files.into_iter().filter(|it| is_file(it)).map(|it| resolve(Path::new(it))));
    for own in names.scripts_mut().values_mut() {
        own.retain(|_, script| !files.contains(&resolve(Path::new(&script.file))));
    }
}

/// `scripts`, with another name for each file.
pub fn with_files(scripts: &Scripts, rename: impl Fn(&str) -> String) -> Scripts {
    let moved = |script: &Script| Arc::new(Script { file: rename(&script.file), ..script.clone() });
    scripts.iter().map(|(property, script)| (property.clone(), moved(script))).collect()
}

/// The definitions that `script` cites, or has in its terms.
fn mentions(script: &Script) -> BTreeSet<Hash> {
    let phrases = script.all_steps().flat_map(|step| match &step.action {
        Action::Recursion(one)
        | Action::Cases(one, _)
        | Action::Have(one, _)
        | Action::Unfold(one) => std::slice::from_ref(one),
        Action::Measure(all) | Action::Use(_, all) | Action::Hypothesis(all) => all,
    });
    let stated =
        |Phrase { scope, term }: &Phrase| Prop { binders: scope.clone(), body: term.clone() };
    let types = script.lemmas().flat_map(|lemma| lemma.types.clone()).collect();
    let props = phrases.map(stated).chain([Prop { binders: types, body: Term::Bool(true) }]);
    let holder =
        Func { type_params: 0, ty: Ty::Bool, body: Term::Bool(true), props: props.collect() };
    let lemmas = script.lemmas().filter_map(|lemma| lemma.definition);
    Def::Func(holder).dependencies().into_iter().chain(lemmas).collect()
}

/// What the steps of `root` need, and those of all that it uses, and so on. `steps_of` gives a
/// definition's steps.
pub fn needed_by(
    program: &Program,
    root: Hash,
    steps_of: impl Fn(Hash) -> Scripts,
) -> BTreeSet<Hash> {
    let mut needed = BTreeSet::new();
    loop {
        let all = program.closure(needed.iter().copied().chain([root]));
        let scripts = all.iter().flat_map(|hash| steps_of(*hash).into_values());
        let mut more = BTreeSet::from_iter(scripts.flat_map(|script| mentions(&script)));
        more.retain(|hash| !all.contains(hash));
        if more.is_empty() {
            return needed;
        }
        needed.append(&mut more);
    }
}

/// By name, the scripts that a program has in place of those of a codebase, as a store keeps them.
pub struct Changes(BTreeMap<String, Scripts>);

impl Changes {
    pub fn new(codebase: &Codebase, program: &Program) -> Self {
        let (old, new, none) =
            (codebase.program.names.scripts(), program.names.scripts(), Scripts::new());
        let changed = |name: &String| {
            let (old, new) = (old.get(name).unwrap_or(&none), new.get(name).unwrap_or(&none));
            let stored = with_files(new, |file| codebase.stored_file(file));
            (old != new && *old != stored).then(|| (name.clone(), stored))
        };
        Self(old.keys().chain(new.keys()).filter_map(changed).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Stores those that `is_allowed` accepts by their definition's name, and returns these names.
    pub fn store(
        self,
        transaction: &mut Transaction,
        is_allowed: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        let allowed = self.0.into_iter().filter(|(name, _)| is_allowed(name));
        allowed
            .inspect(|(name, own)| transaction.note(Book::Steps, name, own))
            .map(|(name, _)| name)
            .collect()
    }
}
