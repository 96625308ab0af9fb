//! The texts that a loop works on: a project's sources, or a part of a store.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::Path,
};

use oath_check::promise;
use oath_kernel::lang::Hash;
use oath_syntax::{Elaborator, Source, forms_of};

use super::scope::{Scope, names_of};
use crate::{
    codebase::Codebase,
    editing::Draft,
    error::{Error, Result},
    hints,
    job::Job,
    outdated::Finder,
    program::{Admitted, Program, Rejected},
    project::{self, Inputs, Location, Project, overlay, resolve},
    rules::Rules,
    snapshot::Snapshot,
    sources::{self, TEXT},
};

pub struct Home {
    /// Whether the texts are a project's sources. Otherwise it is the store's names that move.
    pub is_project: bool,
    /// The position of the text that defines the target.
    pub main: usize,
    /// What the texts may use beside their own definitions.
    base: Program,
    pub rules: Rules,
    hints: hints::Kept,
    location: Location,
}

/// Texts, and what they define.
pub struct Loaded {
    pub sources: Vec<Source>,
    pub project: Project,
    pub definitions: Vec<Admitted>,
}

impl Home {
    /// The home of the definition `name`, and its texts as they are now.
    pub fn of(job: &Job, codebase: &Codebase, name: &str, scope: &Scope) -> Result<(Self, Loaded)> {
        let (is_project, location) =
            (codebase.source_of(name).is_some(), job.workspace.location().clone());
        let (base, rules, sources) = if is_project {
            let (inputs, mut stored) = (Inputs::read(&location)?, Snapshot::read(job.store())?);
            // Sources that need no store must go on needing none, or `oath check` would refuse them.
            let needs_store = admit(&Program::default(), &inputs.sources).2.is_some();
            overlay::hide_replaced(&mut stored, &inputs, &inputs.forms());
            let base = if needs_store { stored.program } else { Program::default() };
            (base, location.rules()?, inputs.sources)
        } else {
            (codebase.program.clone(), Rules::default(), stored_texts(codebase, name, scope)?)
        };
        let hints = hints::with_locked(codebase)?;
        let mut home = Self { is_project, main: 0, base, rules, hints, location };
        let loaded = home.read(sources)?;
        let file = loaded.project.program.places.get(name).map(|place| &*place.file);
        let main = loaded.sources.iter().position(|source| Some(source.name()) == file);
        home.main = main.ok_or_else(|| Error::Refused(format!("`{name}` is gone meanwhile")))?;
        Ok((home, loaded))
    }

    pub fn read(&self, sources: Vec<Source>) -> Result<Loaded> {
        let (program, definitions, rejected) = admit(&self.base, &sources);
        if let Some(rejected) = rejected {
            return Err(rejected.errors.into());
        }
        let survey = project::survey(&program, &forms_of(&sources), &definitions, &self.location);
        let (rules, hints) = (self.rules.clone(), self.hints.clone());
        Ok(Loaded { sources, project: Project { program, survey, rules, hints }, definitions })
    }

    /// Refuses a `--write` that would fail, or would change a project behind the back of its rules.
    pub fn require_writable(&self, name: &str, sources: &[Source]) -> Result<()> {
        if !sources::is_file(sources[self.main].name()) {
            return Err(Error::Refused(format!(
                "--write has no file to rewrite: none has `{name}` as it is stored; put its file \
                 again, or leave out --write"
            )));
        }
        for file in sources.iter().map(Source::name).filter(|file| sources::is_file(file)) {
            let path = resolve(Path::new(file));
            if !self.is_project && Draft::around(&path, None)?.root != path {
                return Err(Error::Refused(format!(
                    "{file} belongs to a project, whose rules this store does not follow; run the \
                     loop in that project, with its own store"
                )));
            }
        }
        Ok(())
    }
}

/// `base` with the definitions of `sources`, up to the first that is rejected.
pub fn admit(base: &Program, sources: &[Source]) -> (Program, Vec<Admitted>, Option<Rejected>) {
    let mut program = base.clone();
    let (admitted, rejected) =
        program.admit_with(&mut Elaborator::defining_once(), &forms_of(sources));
    // A stored lemma is printed without its steps, and must not lose them by that.
    for lemma in admitted.iter().filter(|it| it.naming.lemma && it.place.file == TEXT) {
        let name = &lemma.naming.name;
        for (claim, steps) in base.names.scripts().get(name).cloned().unwrap_or_default() {
            program
                .names
                .scripts_mut()
                .entry(name.clone())
                .or_default()
                .entry(claim)
                .or_insert(steps);
        }
    }
    (program, admitted, rejected)
}

/// The stored definitions that `name` uses, and those that must follow a change. They are in the
/// files that they were put from, where those still say the same, and otherwise printed.
fn stored_texts(codebase: &Codebase, name: &str, scope: &Scope) -> Result<Vec<Source>> {
    let (program, mut names) = (&codebase.program, related(codebase, name, scope));
    let places = names.iter().filter_map(|name| Some(&*program.places.get(name)?.file));
    let places = places.filter(|file| sources::is_file(file) && Path::new(file).is_file());
    let paths = BTreeMap::from_iter(places.map(Path::new).map(|path| (resolve(path), path)));
    let files = paths.into_values().flat_map(sources::source);
    let mut files = Vec::from_iter(files.filter(|file| file.forms().is_ok()));
    loop {
        let forms = forms_of(&files);
        let in_files = BTreeSet::from_iter(forms.iter().map(|form| form.name()));
        let print = |name: &String| {
            let (hash, naming) = program.names.get(name).filter(|_| !in_files.contains(&**name))?;
            Some(program.printer().def(program.env.get(&hash)?, naming) + "\n")
        };
        let printed = Vec::from_iter(names.iter().filter_map(print)).join("\n");
        let printed = (!printed.is_empty()).then(|| Source::new(TEXT, printed)).transpose()?;
        let sources = Vec::from_iter(files.iter().cloned().chain(printed));

        let (read, admitted, rejected) = admit(program, &sources);
        let differs = admitted.iter().find(|form| !is_as_stored(program, &read, form));
        let misfit = differs.map(|form| (form.naming.name.clone(), form.place.file.clone()));
        let misfit = misfit.or(rejected.map(|it| (it.name, it.errors.first().file.clone())));
        let count = names.len() + files.len();
        match misfit {
            None => return Ok(sources),
            Some((_, file)) if file != TEXT => files.retain(|source| source.name() != file),
            Some((misfit, _)) => names.retain(|other| *other != misfit || other == name),
        }
        if names.len() + files.len() == count {
            return Err(Error::Refused(match Finder::new(codebase).old_callee(name) {
                Some(old) => format!("`{name}` {old}"),
                None => format!("`{name}` does not read back from the store; put its source again"),
            }));
        }
    }
}

/// Whether `form` has the code and the promises that its name has in `stored`.
fn is_as_stored(stored: &Program, read: &Program, form: &Admitted) -> bool {
    let meaning = |program: &Program, hash: Hash| {
        let promises = program.props(hash).iter().map(|prop| promise(&program.env, prop));
        (program.env.code_hash(&hash).unwrap_or(hash), Vec::from_iter(promises))
    };
    stored.names.get(&form.naming.name).is_some_and(|(hash, naming)| {
        meaning(stored, hash) == meaning(read, form.hash)
            && (&naming.ctor_names, naming.lemma) == (&form.naming.ctor_names, form.naming.lemma)
    })
}

/// What `name` uses, and what uses a function that may change, each after those that it uses.
fn related(codebase: &Codebase, name: &str, scope: &Scope) -> Vec<String> {
    let program = &codebase.program;
    let (mut uses, mut users) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for (hash, naming) in
        program.names.iter().filter(|(_, it)| codebase.source_of(&it.name).is_none())
    {
        let hashes = program.env.get(&hash).into_iter().flat_map(|def| def.dependencies());
        let used = Vec::from_iter(hashes.flat_map(|used| names_of(program, naming, &used)));
        used.iter().for_each(|used| users.entry(used.clone()).or_default().push(&*naming.name));
        uses.insert(&*naming.name, used);
    }
    let mut wanted = BTreeSet::new();
    let mut pending = Vec::from_iter(scope.changeable.iter().map(String::as_str));
    while let Some(next) = pending.pop() {
        if wanted.insert(next) {
            pending.extend(users.get(next).into_iter().flatten());
        }
    }
    let used =
        |name: &&str| Vec::from_iter(uses.get(*name).into_iter().flatten().map(String::as_str));
    wanted.extend(pathfinding::prelude::bfs_reach(name, used));
    wanted.retain(|name| uses.contains_key(name));

    let mut ordered = Vec::new();
    while let Some(first) = wanted.pop_first() {
        let mut path = vec![first];
        while let Some(last) = path.last() {
            match used(last).into_iter().find(|used| wanted.remove(used)) {
                Some(used) => path.push(used),
                None => ordered.extend(path.pop().map(str::to_owned)),
            }
        }
    }
    ordered
}
