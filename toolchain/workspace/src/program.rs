//! Definitions with their names and places, in memory. Nothing here knows of a store.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use oath_kernel::lang::{Env, Hash, Prop, Value};
use oath_prover::{Helper, PropertyId, Request};
use oath_syntax::{Diagnostics, Elaborator, Form, Names, Naming, Printer};

use crate::{
    error::{Error, Result},
    library, steps,
};

#[derive(Clone, Default)]
pub struct Program {
    pub env: Env,
    pub names: Names,
    /// Where each name was defined, if that is known.
    pub places: HashMap<String, Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub prop_lines: Vec<usize>,
}

/// A form that passed the gate.
#[derive(Clone, Debug)]
pub struct Admitted {
    pub hash: Hash,
    pub naming: Naming,
    pub place: Place,
}

/// A form that did not.
#[derive(Clone, Debug)]
pub struct Rejected {
    /// Text that could not be read has none.
    pub name: String,
    /// Its errors, and the independent ones of the forms after it.
    pub errors: Diagnostics,
}

impl Program {
    /// Admits `forms` in order, up to the first that is rejected.
    pub fn admit(&mut self, forms: &[Form]) -> (Vec<Admitted>, Option<Rejected>) {
        self.admit_with(&mut Elaborator::new(), forms)
    }

    /// As [`Self::admit`], by the rules of `elaborator`.
    pub fn admit_with(
        &mut self,
        elaborator: &mut Elaborator,
        forms: &[Form],
    ) -> (Vec<Admitted>, Option<Rejected>) {
        let mut admitted = Vec::new();
        steps::forget_files_of(&mut self.names, forms);
        for (at, form) in forms.iter().enumerate() {
            match elaborator.admit(form, &mut self.env, &mut self.names) {
                Ok(None) => {}
                Ok(Some((hash, naming))) => {
                    let file = form.source().name().to_owned();
                    let place = Place { file, line: form.line(), prop_lines: form.prop_lines() };
                    self.places.insert(naming.name.clone(), place.clone());
                    admitted.push(Admitted { hash, naming, place });
                }
                Err(first) => {
                    let (env, names) = (self.env.clone(), self.names.clone());
                    let errors = elaborator.every_error(first, &forms[at..], env, names);
                    return (admitted, Some(Rejected { name: form.name().to_owned(), errors }));
                }
            }
        }
        (admitted, None)
    }

    /// What `name` is bound to.
    pub fn lookup(&self, name: &str) -> Result<(Hash, &Naming)> {
        let known = || self.names.iter().map(|(_, naming)| &naming.name);
        let found = self.names.get(name).ok_or_else(|| self.unknown(name))?;
        match oath_syntax::library::has(name, found.0) && known().all(|bound| bound != name) {
            true => Err(built_in(name)),
            false => Ok(found),
        }
    }

    /// The program's own names are nearer than any of the library's.
    fn unknown(&self, name: &str) -> Error {
        let among = |names: &Names| {
            Error::unknown("definition", name, names.iter().map(|(_, naming)| &naming.name))
        };
        let library = match name.starts_with(oath_syntax::library::PREFIX) {
            true => Some(oath_syntax::library::library()),
            false => self.names.library(),
        };
        match (among(&self.names), library) {
            (Error::Unknown { nearest, .. }, Some(library)) if nearest.is_empty() => {
                match among(library.names()) {
                    // The name is the library's, which this program does not use.
                    Error::Unknown { nearest, .. } if nearest == [name] => built_in(name),
                    error => error,
                }
            }
            (error, _) => error,
        }
    }

    /// The same program, which knows the standard library's names whether or not it imports any.
    pub fn with_library(&self) -> Self {
        let mut program = self.clone();
        oath_syntax::library::library().mount(&mut program.env, &mut program.names);
        program
    }

    /// The latest names of `hash`, or only its short hash for a name if it never had any.
    pub fn naming(&self, hash: Hash) -> Naming {
        let nameless = || Naming { name: self.names.name(&hash), ..Naming::default() };
        self.names.naming(&hash).cloned().unwrap_or_else(nameless)
    }

    /// The program with those of the prover's `helpers` that it lacks, each under a free name.
    pub fn with_helpers(&self, helpers: &[Helper]) -> Cow<'_, Self> {
        let mut program = Cow::Borrowed(self);
        for Helper { name, params, definition } in helpers {
            if program.env.get(&definition.hash()).is_some() {
                continue;
            }
            let Self { env, names, .. } = program.to_mut();
            let mut candidates = std::iter::once(name.to_string())
                .chain((2..).map(|number| format!("{name}-{number}")));
            let name = candidates.find(|name| !is_in_use(names, name)).unwrap_or_default();
            let param_names = params.iter().map(ToString::to_string).collect();
            if let Ok(hash) = env.add(definition.clone()) {
                names.bind(hash, Naming { name, param_names, ..Naming::default() });
            }
        }
        program
    }

    /// `roots` and everything that they depend on.
    pub fn closure(&self, roots: impl IntoIterator<Item = Hash>) -> BTreeSet<Hash> {
        let roots = Vec::from_iter(roots);
        let next = |at: &Option<Hash>| {
            let used =
                |hash| self.env.get(&hash).into_iter().flat_map(|def| def.dependencies()).collect();
            at.map_or_else(|| roots.clone(), used).into_iter().map(Some)
        };
        pathfinding::prelude::bfs_reach(None, next).flatten().collect()
    }

    /// For each hash in the closure of `roots`, the names by which they reach it.
    pub fn reached<'a>(
        &'a self,
        roots: impl IntoIterator<Item = (Hash, &'a Naming)>,
    ) -> BTreeMap<Hash, Vec<&'a Naming>> {
        let (mut reached, mut pending) =
            (BTreeMap::<_, Vec<&Naming>>::new(), Vec::from_iter(roots));
        while let Some((hash, naming)) = pending.pop() {
            let known = reached.entry(hash).or_default();
            if known.iter().any(|other| std::ptr::eq(*other, naming)) {
                continue;
            }
            known.push(naming);
            for used in self.env.get(&hash).into_iter().flat_map(|def| def.dependencies()) {
                let references = naming.references.to(&used).iter();
                let mut namings = Vec::from_iter(references.flat_map(|it| self.names.referent(it)));
                if namings.is_empty() {
                    namings.extend(self.names.aliases(&used).chain(self.names.naming(&used)));
                }
                pending.extend(namings.into_iter().rev().map(|naming| (used, naming)));
            }
        }
        reached
    }

    /// A request for `targets` that offers everything with a name, so that no verdict depends on
    /// which other targets were asked for.
    pub fn request(&self, targets: Vec<PropertyId>) -> Request<'_> {
        let (mut lemmas, mut stated) = (BTreeSet::new(), BTreeSet::from_iter(targets.clone()));
        for (definition, naming) in self.names.iter() {
            let count = self.props(definition).len();
            // Metadata may call anything a lemma.
            lemmas.extend((naming.lemma && count == 1).then_some(definition));
            stated.extend((0..count).map(|index| PropertyId { definition, index }));
        }
        for definition in library::laws(self) {
            lemmas.insert(definition);
            stated.insert(PropertyId { definition, index: 0 });
        }
        let (lemmas, stated) = (Vec::from_iter(lemmas), Vec::from_iter(stated));
        Request {
            lemmas,
            stated,
            scripts: steps::current(self),
            ..Request::new(&self.env, targets)
        }
    }

    /// A property's inputs, as values in the names of their declared types.
    pub fn show_inputs(&self, id: PropertyId, naming: &Naming, inputs: &[Value]) -> Vec<String> {
        let printer = self.printer().inside(&id.definition).named(naming).in_property(id.index);
        inputs
            .iter()
            .zip(printer.binder_types())
            .map(|(it, ty)| printer.value_of(it, &ty))
            .collect()
    }

    /// The properties of `hash`; a datatype has none.
    pub fn props(&self, hash: Hash) -> &[Prop] {
        self.env.func(&hash).map_or(&[], |func| &func.props)
    }

    /// `func` or `data`, as the journal has it.
    pub fn kind(&self, hash: Hash) -> &'static str {
        if self.env.data(&hash).is_some() { "data" } else { "func" }
    }

    pub fn printer(&self) -> Printer<'_> {
        Printer::new(&self.env, &self.names)
    }
}

fn built_in(name: &str) -> Error {
    Error::Refused(format!("`{name}` is in the standard library; `oath get` prints it"))
}

/// Whether any module has `word`. Pasted into a file that imports it, a new one would hide it.
fn is_in_use(names: &Names, word: &str) -> bool {
    let library = names.library().into_iter().flat_map(|library| library.names().iter());
    names.iter().chain(library).any(|(_, naming)| naming.name.rsplit('/').next() == Some(word))
}

/// The author's name for each binder of property `index`, or `x1`, `x2` and so on.
pub fn binder_names(naming: &Naming, index: usize, prop: &Prop) -> Vec<String> {
    let recorded = naming.binder_names.get(index).filter(|names| names.len() == prop.binders.len());
    recorded
        .cloned()
        .unwrap_or_else(|| (1..=prop.binders.len()).map(|number| format!("x{number}")).collect())
}
