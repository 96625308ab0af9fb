//! The standard library's part in a program: the definitions that it needs, the laws about those,
//! and the proofs that ship with them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use oath_check::lock::Plan;
use oath_kernel::lang::{Hash, Term};
use oath_prover::Record;
use oath_store::{Meta, Transaction};
use oath_syntax::Naming;

use crate::{
    codebase::Codebase, declarations::spelling, error::Result, guarantees::Analysis,
    program::Program, project::NO_AUTHOR,
};

/// Like any others, these plans are replayed and never believed. `make lock-library` writes them.
static PLANS: LazyLock<BTreeMap<String, Plan>> = LazyLock::new(|| {
    let records = include_str!("library-plans.jsonl").lines().flat_map(serde_json::from_str);
    let from_the_start = |Record { key, mut value }| {
        // A law is offered at once, however late its own search ended.
        value.get_mut("round").into_iter().for_each(|round| *round = 0.into());
        (key, value.into())
    };
    records.map(from_the_start).collect()
});

/// The library's plans, if `program` uses it.
pub fn plans(program: &Program) -> BTreeMap<String, Plan> {
    program.names.library().map(|_| PLANS.clone()).unwrap_or_default()
}

/// The library's definitions that `roots` reach, each after those that it uses.
pub fn needed<'a>(
    program: &'a Program,
    roots: impl IntoIterator<Item = (Hash, &'a Naming)>,
) -> Vec<&'static (Hash, Naming)> {
    let Some(library) = program.names.library() else { return Vec::new() };
    let roots = Vec::from_iter(roots);
    let (own, reached) =
        (BTreeSet::from_iter(roots.iter().map(|(_, it)| &it.name)), program.reached(roots.clone()));
    let is_needed = |(hash, naming): &&(Hash, Naming)| {
        let mut namings = reached.get(hash).into_iter().flatten();
        namings.any(|reached| reached.name == naming.name) && !own.contains(&naming.name)
    };
    library.definitions().iter().filter(is_needed).collect()
}

/// The laws that speak only of functions which `program` uses, and those that its proofs name.
/// Any other would take the place of one that could help.
pub fn laws(program: &Program) -> Vec<Hash> {
    let Some(library) = program.names.library() else { return Vec::new() };
    let scripts = program.names.scripts().values().flatten();
    let named = scripts.flat_map(|(_, script)| script.lemmas()).filter_map(|it| it.definition);
    let used = program.closure(program.names.iter().map(|(hash, _)| hash).chain(named));
    let used = BTreeSet::from_iter(used.iter().filter_map(|hash| program.env.code_hash(hash)));
    let is_used = |term: &Term| match term {
        Term::Ref(hash, _) => program.env.code_hash(hash).is_some_and(|code| used.contains(&code)),
        _ => true,
    };
    let laws = library.definitions().iter().filter(|(_, naming)| naming.lemma).map(|(law, _)| *law);
    laws.filter(|law| program.props(*law).iter().flat_map(|it| it.body.subterms()).all(is_used))
        .collect()
}

/// The definitions of the library that others need, and that a store lacks. It keeps them as it
/// keeps any callee, so that it is whole on its own, and binds no name to them.
pub struct Unstored<'a> {
    program: &'a Program,
    definitions: Vec<&'static (Hash, Naming)>,
    analysed: BTreeMap<Hash, Analysis>,
}

impl<'a> Unstored<'a> {
    pub fn new(
        codebase: &Codebase,
        program: &'a Program,
        roots: impl IntoIterator<Item = (Hash, &'a Naming)>,
    ) -> Self {
        let mut definitions = needed(program, roots);
        definitions.retain(|(hash, _)| matches!(codebase.store.optional_meta(*hash), Ok(None)));
        let hashes = definitions.iter().map(|(hash, _)| *hash);
        Self {
            program,
            analysed: codebase.analyser.analyse(codebase, program, hashes),
            definitions,
        }
    }

    pub fn arriving(&self) -> impl Iterator<Item = (Hash, &'a Naming)> {
        self.definitions.iter().map(|(hash, naming)| (*hash, naming))
    }

    pub fn store(mut self, transaction: &mut Transaction) -> Result<()> {
        for (hash, naming) in self.definitions {
            transaction.add_object(self.program.env.get(hash).expect("it is mounted").encode())?;
            let meta = transaction.meta_or_fresh(*hash)?;
            if let Some(analysis) = self.analysed.get_mut(hash).filter(|_| meta.name.is_empty()) {
                *meta = described(naming, meta.clone());
                analysis.record(self.program, &Default::default(), meta);
            }
        }
        Ok(())
    }
}

/// `meta`, for a definition of the library that is new to a store.
pub fn described(naming: &Naming, mut meta: Meta) -> Meta {
    meta.author = NO_AUTHOR.to_owned();
    meta.rename(&naming.name, spelling(naming));
    meta
}
