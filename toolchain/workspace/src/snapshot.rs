//! The definitions as they were at one moment: a store, and in a project its sources too.

use std::{collections::BTreeMap, sync::OnceLock};

use oath_check::lock::Plans;
use oath_kernel::lang::{Func, Hash, Term};
use oath_prover::RecordText;
use oath_store::{
    Bindings, Findings, Meta, Problem, Store,
    notes::{Book, Source, Verdicts},
};
use oath_syntax::{Naming, library::PREFIX};

use crate::{
    counterexamples,
    declarations::{self, naming, spelling},
    error::{Error, Result},
    program::{Admitted, Place, Program},
    project::overlay::Overlay,
};

type Function<'a> = (Hash, &'a Func, &'a Naming);

/// A name that is bound but cannot be loaded is in `bindings` and not in `program`.
pub struct Snapshot {
    pub store: Store,
    pub program: Program,
    pub bindings: Bindings,
    /// As recorded. For a guarantee or any other label, ask [`crate::codebase::Codebase::standing`].
    pub metas: BTreeMap<Hash, Meta>,
    pub verdicts: Verdicts,

    pub problems: Vec<Problem>,
    /// What a project adds. It is already part of the members above.
    pub overlay: Option<Overlay>,
    /// Whether it has only what a few names need.
    pub is_excerpt: bool,
    plans: OnceLock<Plans>,
}

impl Snapshot {
    /// Loads everything that a name reaches.
    pub fn read(store: &Store) -> Result<Self> {
        Ok(Self::new(store, store.snapshot()?))
    }

    pub fn new(store: &Store, found: Findings) -> Self {
        let Findings { problems, bindings, env, metas, mut sources, steps, verdicts, .. } = found;
        let namings = declarations::all(&env, &metas, &bindings);
        let mut program = Program { env, ..Program::default() };
        let namings =
            namings.into_iter().flat_map(|(hash, all)| all.into_iter().map(move |it| (hash, it)));
        for (hash, mut naming) in namings {
            let name = &naming.name.clone();
            if bindings.get(name) != Some(&hash) {
                program.names.remember(hash, naming);
                continue;
            }
            if let Some(source) =
                sources.remove(name).filter(|source| source.hash.parse() == Ok(hash))
            {
                (naming.binder_names, naming.field_names) =
                    (source.binder_names, source.field_names);
                let place =
                    Place { file: source.file, line: source.line, prop_lines: source.prop_lines };
                // An imported definition has its author's names, but no file here.
                program.places.extend((!place.file.is_empty()).then(|| (name.clone(), place)));
            }
            program.names.bind(hash, naming);
        }
        if program.names.mentions_library() {
            oath_syntax::library::library().mount(&mut program.env, &mut program.names);
        }
        crate::steps::load(&mut program.names, steps);
        Self {
            store: store.clone(),
            program,
            bindings,
            metas,
            verdicts,
            problems,
            overlay: None,
            is_excerpt: false,
            plans: OnceLock::new(),
        }
    }

    /// Marks it as a part of the store, for which `plans` are all that count.
    pub fn into_excerpt(self, plans: Plans) -> Self {
        Self { is_excerpt: true, plans: plans.into(), ..self }
    }

    /// Adds a stored object that no name need reach, and all that it depends on.
    pub fn load(&mut self, root: Hash) -> Result<()> {
        let mut added = Vec::new();
        self.store.load(&mut self.program.env, root, &mut added).map_err(|(_, error)| error)?;
        for hash in added {
            let meta = self.store.meta(hash)?;
            self.program.names.remember(hash, naming(&meta.name, &meta));
            self.metas.insert(hash, meta);
        }
        Ok(())
    }

    /// Whether `name` is bound to something that could not be loaded.
    pub fn is_damaged(&self, name: &str) -> bool {
        self.bindings.contains_key(name) && self.program.names.hash(name).is_none()
    }

    /// Fails if any name could not be loaded.
    pub fn require_whole(&self) -> Result<()> {
        let blocks_loading =
            |problem: &&Problem| matches!(problem, Problem::Object { .. } | Problem::Meta { .. });
        match self.problems.iter().find(blocks_loading) {
            Some(problem) if self.bindings.keys().any(|name| self.is_damaged(name)) => {
                Err(Error::Damaged(problem.to_string()))
            }
            _ => Ok(()),
        }
    }

    /// What `name` is bound to.
    pub fn lookup(&self, name: &str) -> Result<(Hash, &Naming)> {
        if self.is_damaged(name) {
            self.require_whole()?;
        }
        self.program.lookup(name)
    }

    /// The function or lemma that `name` is bound to.
    pub fn function(&self, name: &str) -> Result<Function<'_>> {
        as_function(&self.program, name, self.lookup(name)?)
    }

    /// Like [`Self::function`], for a command that runs or changes the body.
    pub fn callable(&self, name: &str) -> Result<Function<'_>> {
        with_body(name, self.function(name)?)
    }

    /// Like [`Self::callable`], if `name` can only be the standard library's. `mounted` has that.
    pub fn built_in<'a>(&self, mounted: &'a Program, name: &str) -> Option<Result<Function<'a>>> {
        let is_its = name.starts_with(PREFIX) && !self.bindings.contains_key(name);
        let (hash, naming) = mounted.names.get(name).filter(|_| is_its)?;
        Some(as_function(mounted, name, (hash, naming)).and_then(|found| with_body(name, found)))
    }

    /// Like [`Self::function`], for a command that needs properties to work on.
    pub fn specified(&self, name: &str) -> Result<Function<'_>> {
        let found = Some(self.function(name)?).filter(|(_, func, _)| !func.props.is_empty());
        found.ok_or_else(|| Error::Refused(format!("`{name}` has no properties")))
    }

    /// The names of the functions that have properties, sorted.
    pub fn names_with_properties(&self) -> Result<Vec<String>> {
        Ok(self.all_names()?.into_iter().filter(|name| self.specified(name).is_ok()).collect())
    }

    /// A mistyped store must not pass for one in which all is well.
    pub fn require_store(&self) -> Result<()> {
        let root = self.store.root();
        if self.overlay.is_some() || root.exists() {
            Ok(())
        } else {
            Err(Error::NoStore(root.to_owned()))
        }
    }

    /// Every name, sorted.
    pub fn all_names(&self) -> Result<Vec<String>> {
        self.require_store()?;
        self.require_whole()?;
        Ok(self.program.names.iter().map(|(_, naming)| naming.name.clone()).collect())
    }

    /// Whether the store has every definition of the sources.
    pub fn is_stored(&self) -> bool {
        self.overlay.as_ref().is_none_or(|overlay| overlay.unstored.is_empty())
    }

    /// The file in which the project's sources define `name`, if they do.
    pub fn source_of(&self, name: &str) -> Option<&str> {
        self.overlay.as_ref()?.names.get(name)?;
        Some(&self.program.places.get(name)?.file)
    }

    /// The store's plans, the library's and the lock's. The lock's come first, since they fit each other.
    pub fn plans(&self) -> Result<&Plans> {
        if let Some(plans) = self.plans.get() {
            return Ok(plans);
        }
        let mut plans = self.store.notes(Book::Proofs)?.records;
        plans.extend(crate::library::plans(&self.program));
        plans.extend(self.overlay.iter().flat_map(|overlay| overlay.plans.0.clone()));
        Ok(self.plans.get_or_init(|| Plans(plans)))
    }

    /// The plans, as the prover takes them.
    pub fn records(&self) -> Result<Vec<RecordText>> {
        self.plans().map(records)
    }

    /// A recorded counterexample of a property, if one still refutes it.
    pub fn witness(&self, hash: Hash, index: usize) -> Option<Vec<Term>> {
        Some(counterexamples::on_record(&self.program.env, &self.verdicts, hash, index)?.inputs)
    }
}

fn as_function<'a>(
    program: &'a Program,
    name: &str,
    (hash, naming): (Hash, &'a Naming),
) -> Result<Function<'a>> {
    let refused = || Error::Refused(format!("`{name}` is a datatype, not a function"));
    Ok((hash, program.env.func(&hash).ok_or_else(refused)?, naming))
}

fn with_body<'a>(name: &str, function: Function<'a>) -> Result<Function<'a>> {
    let found = Some(function).filter(|(.., naming)| !naming.lemma);
    found.ok_or_else(|| Error::Refused(format!("`{name}` is a lemma, not a function")))
}

/// `plans`, as the prover takes them.
pub fn records(plans: &Plans) -> Vec<RecordText> {
    plans.0.iter().map(|(key, plan)| RecordText { key: key.clone(), json: plan.json() }).collect()
}

/// The note that keeps what metadata has no place for.
pub fn source_note(admitted: &Admitted, Place { file, line, prop_lines }: Place) -> Source {
    Source {
        hash: admitted.hash.to_string(),
        file,
        line,
        prop_lines,
        spelling: spelling(&admitted.naming),
        binder_names: admitted.naming.binder_names.clone(),
        field_names: admitted.naming.field_names.clone(),
    }
}
