//! Sources as an editor holds them, saved or not. Nothing here writes to a store.

mod findings;
mod skeleton;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use oath_prover::PropertyId;
use oath_store::Store;
use oath_syntax::{Diagnostic, Naming, Source};
use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result},
    files::folder_of,
    program::Program,
    project::{Inputs, Location, overlay, own_files},
    snapshot::Snapshot,
    sources,
    workspace::STORE,
};

pub use crate::project::resolve;
pub use findings::{Finding, Mark, find};

/// The files that are read together: those of a project, or one on its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    /// The project's folder, or the lone file.
    pub root: PathBuf,
    lock: PathBuf,
    store: PathBuf,
    /// By resolved path.
    pub texts: BTreeMap<PathBuf, String>,
}

/// What a draft defines, up to its first error.
#[derive(Default)]
pub struct Reading {
    pub program: Program,
    pub errors: Vec<Diagnostic>,
    pub properties: Vec<Stated>,
}

/// A property or a lemma of a draft.
pub struct Stated {
    /// The same for as long as what is found about it reads the same.
    pub key: String,
    pub definition: String,
    pub index: usize,
    pub file: PathBuf,
    /// From 1.
    pub line: usize,
}

impl Draft {
    /// The draft that `file` is part of, as it is on disk. `file` itself need not be there.
    pub fn around(file: &Path, store: Option<&Path>) -> Result<Self> {
        let project = file.ancestors().skip(1).map(Location::at).find(Location::exists);
        let Some(project) = project else { return Ok(Self::lone(file, store)) };
        let roots = project.sources(&project.rules()?);
        let files = Vec::from_iter(own_files(&roots)?.iter().map(|file| resolve(file)));
        let is_new = !file.exists() && roots.iter().any(|root| file.starts_with(resolve(root)));
        if !is_new && !files.iter().any(|other| other == file) {
            return Ok(Self::lone(file, store));
        }
        let mut draft = Self::empty(project.folder(), project.folder(), store);
        for file in files {
            let text = sources::source(&file)?.text().to_owned();
            draft.texts.insert(file, text);
        }
        Ok(draft)
    }

    /// A draft that will hold `file` alone.
    pub fn lone(file: &Path, store: Option<&Path>) -> Self {
        Self::empty(file, folder_of(file), store)
    }

    fn empty(root: &Path, folder: &Path, store: Option<&Path>) -> Self {
        let store = store.map_or_else(|| folder.join(STORE), resolve);
        Self {
            root: root.to_owned(),
            lock: Location::at(folder).lock,
            store,
            texts: BTreeMap::new(),
        }
    }

    /// The same draft with other texts.
    pub fn with(&self, texts: BTreeMap<PathBuf, String>) -> Self {
        Self { root: self.root.clone(), lock: self.lock.clone(), store: self.store.clone(), texts }
    }

    fn inputs(&self) -> Result<Inputs> {
        // A file that is still empty defines nothing, and is no error while it is being written.
        let has_forms = |text: &str| {
            text.lines().any(|it| !matches!(it.trim().chars().next(), None | Some(';')))
        };
        let texts = self.texts.iter().filter(|(_, text)| has_forms(text));
        let sources = texts.map(|(file, text)| Ok(Source::new(file.to_string_lossy(), text)?));
        let (location, roots) = (Location { lock: self.lock.clone() }, [self.root.clone()]);
        Ok(Inputs::of(location, &roots, sources.collect::<Result<_>>()?))
    }

    /// The names that only the store has, which the draft may use. It is slow, and seldom changes.
    pub fn stored(&self) -> Result<Program> {
        let (mut stored, inputs) = (Snapshot::read(&Store::open(&self.store)?)?, self.inputs()?);
        overlay::hide_replaced(&mut stored, &inputs, &inputs.forms());
        let has_names = stored.program.names.iter().next().is_some();
        Ok(if has_names { stored.program } else { Program::default() })
    }

    /// Reads every file. `stored` is what [`Self::stored`] gave.
    pub fn read(&self, stored: &Program) -> Result<Reading> {
        let mut program = stored.clone();
        let admitted = self.inputs().and_then(|it| overlay::admit(&mut program, &it.forms()));
        let errors = match admitted {
            Ok(_) => Vec::new(),
            Err(Error::Source(errors)) => errors.iter().cloned().collect(),
            Err(error) => return Err(error),
        };
        let stated = self.stated(&program).map(|(id, naming, file, line)| Stated {
            key: key(id, naming),
            definition: naming.name.clone(),
            index: id.index,
            file: file.to_owned(),
            line,
        });
        Ok(Reading { properties: stated.collect(), program, errors })
    }

    fn stated<'a>(
        &'a self,
        program: &'a Program,
    ) -> impl Iterator<Item = (PropertyId, &'a Naming, &'a Path, usize)> {
        let placed = program.names.iter().filter_map(|(definition, naming)| {
            let place = program.places.get(&naming.name)?;
            self.texts.contains_key(Path::new(&place.file)).then_some((definition, naming, place))
        });
        placed.flat_map(|(definition, naming, place)| {
            let lines = place.prop_lines.iter().take(program.props(definition).len()).enumerate();
            lines.map(move |(index, line)| {
                (PropertyId { definition, index }, naming, Path::new(&place.file), *line)
            })
        })
    }
}

fn key(PropertyId { definition, index }: PropertyId, naming: &Naming) -> String {
    let binders = naming.binder_names.get(index).map(|names| names.join(" ")).unwrap_or_default();
    format!("{definition} {index} {} {} {binders}", naming.name, naming.prop_name(index))
}
