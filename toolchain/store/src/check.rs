//! Finds damage. Checking changes nothing.

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use oath_kernel::lang::{Env, Hash};

use crate::{
    Bindings, Error, Level, Meta, Result, Store,
    disk::{list, read},
    journal::Journal,
    notes::{Book, Notes, Source, Verdicts},
    repair::mended_journal,
    store::JOURNAL,
};

/// One thing wrong with a store. A `name` is the best one known for the object, bound or not.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Problem {
    #[error("names.json {0}")]
    Names(String),
    #[error("log.jsonl {fault}")]
    Journal { fault: String, mendable: bool },
    #[error("{name}: the journal binds it, but names.json does not follow")]
    NameBehind { name: String, hash: Hash },
    #[error("{name}: names.json binds it, but the journal has no such entry")]
    Unjournaled { name: String, hash: Hash },
    #[error("{name}: objects/{hash}.bin {fault}")]
    Object { name: String, hash: Hash, fault: String, needed: bool },
    #[error("{name}: meta/{hash}.json {fault}")]
    Meta { name: String, hash: Hash, fault: String },
    #[error("{name}: its metadata claims a proof that was not made here")]
    FalseClaim { name: String, hash: Hash },
    #[error("{} has lines that cannot be read", .0.file())]
    Notes(Book),
}

impl Problem {
    /// Whether [`Store::repair`] can derive what is wrong from the rest of the store.
    pub fn is_repairable(&self) -> bool {
        !matches!(self, Self::Journal { mendable: false, .. } | Self::Object { needed: true, .. })
    }

    /// The kind of problem, as one word.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Names(_) | Self::NameBehind { .. } => "names",
            Self::Journal { .. } | Self::Unjournaled { .. } => "journal",
            Self::Object { .. } => "object",
            Self::Meta { .. } => "metadata",
            Self::FalseClaim { .. } => "claim",
            Self::Notes(_) => "notes",
        }
    }
}

/// Everything that a check read, and what was wrong with it.
#[derive(Default)]
pub struct Findings {
    /// The damage.
    pub problems: Vec<Problem>,
    /// The names; the journal's, if `names.json` cannot be read.
    pub bindings: Bindings,
    /// Every object that is sound and whose dependencies are.
    pub env: Env,
    /// All readable metadata of the objects in `env`.
    pub metas: BTreeMap<Hash, Meta>,
    /// Where each name was defined.
    pub sources: BTreeMap<String, Source>,
    /// The written proofs of each name.
    pub steps: BTreeMap<String, serde_json::Value>,
    /// The journal.
    pub journal: Journal,
    /// What proof runs reported.
    pub verdicts: Verdicts,
}

/// The fault, if the error is damage. Any other error ends the check.
fn fault(error: Error) -> Result<String> {
    match error {
        Error::Damaged { fault, .. } => Ok(fault),
        other => Err(other),
    }
}

impl Store {
    /// Reads the whole store and says what is wrong with it.
    pub fn check(&self) -> Result<Findings> {
        let _lock = self.lock_shared()?;
        self.check_locked()
    }

    /// Reads only what the names need. The journal, the proof records and objects that no name
    /// reaches are neither read nor checked.
    pub fn snapshot(&self) -> Result<Findings> {
        let _lock = self.lock_shared()?;
        let mut found = Findings { bindings: self.read_bindings()?, ..Findings::default() };
        found.sources = self.check_book(Book::Sources, &mut found.problems)?;
        found.steps = self.check_book(Book::Steps, &mut found.problems)?;
        found.verdicts = self.check_verdicts(&mut found.problems)?;
        self.check_objects(&mut found, &[])?;
        Ok(found)
    }

    pub(crate) fn check_locked(&self) -> Result<Findings> {
        let mut found = Findings { journal: self.read_journal()?, ..Findings::default() };
        found.sources = self.check_book(Book::Sources, &mut found.problems)?;
        found.steps = self.check_book(Book::Steps, &mut found.problems)?;
        found.verdicts = self.check_verdicts(&mut found.problems)?;
        self.check_book::<serde::de::IgnoredAny>(Book::Proofs, &mut found.problems)?;
        self.check_book::<crate::notes::Hints>(Book::Hints, &mut found.problems)?;
        self.check_journal(&mut found)?;
        match self.read_bindings() {
            Ok(bindings) => found.bindings = bindings,
            Err(error) => {
                found.problems.push(Problem::Names(fault(error)?));
                found.bindings = found.journal.bindings.clone();
            }
        }
        found.compare_names_with_journal();
        self.check_objects(&mut found, &list(&self.root.join("objects"))?)?;
        Ok(found)
    }

    fn check_book<T>(&self, book: Book, problems: &mut Vec<Problem>) -> Result<BTreeMap<String, T>>
    where
        T: serde::de::DeserializeOwned,
    {
        let notes = Notes::read(&self.root, book)?;
        problems.extend(self.damage(book, &notes)?);
        Ok(notes.records)
    }

    fn check_verdicts(&self, problems: &mut Vec<Problem>) -> Result<Verdicts> {
        let (verdicts, notes) = Verdicts::read(&self.root)?;
        problems.extend(self.damage(Book::Verdicts, &notes)?);
        Ok(verdicts)
    }

    fn damage<T>(&self, book: Book, notes: &Notes<T>) -> Result<Option<Problem>> {
        let is_damaged = notes.unreadable > 0 || notes.torn && self.interrupted_at()?.is_none();
        Ok(is_damaged.then_some(Problem::Notes(book)))
    }

    fn check_journal(&self, found: &mut Findings) -> Result<()> {
        if found.journal.broken.is_none() && !found.journal.torn {
            return Ok(());
        }
        let mended = mended_journal(&read(&self.root.join(JOURNAL))?.unwrap_or_default());
        if let Some((line, fault)) = &found.journal.broken {
            let mendable = Journal::parse(&mended).broken.is_none();
            found
                .problems
                .push(Problem::Journal { fault: format!("line {line} {fault}"), mendable });
        }
        if found.journal.torn {
            found.problems.push(Problem::Journal {
                fault: "ends in the middle of a line".to_owned(),
                mendable: true,
            });
        }
        Ok(())
    }

    /// Loads what the names reach, and then the object files in `others`.
    fn check_objects(&self, found: &mut Findings, others: &[PathBuf]) -> Result<()> {
        let mut names = BTreeMap::new();
        for entry in &found.journal.entries {
            names.extend(entry.binds().map(|hash| (hash, entry.name.clone())));
        }
        names.extend(found.bindings.iter().map(|(name, hash)| (*hash, name.clone())));
        let name_of = |hash: Hash| {
            let in_meta = || self.meta(hash).ok().map(|meta| meta.name);
            names
                .get(&hash)
                .cloned()
                .or_else(in_meta)
                .unwrap_or_else(|| "an object with no name".to_owned())
        };

        let (mut loaded, mut damaged) = (Vec::new(), BTreeMap::new());
        let mut load = |root: Hash, needed: bool, loaded: &mut Vec<Hash>| -> Result<()> {
            if let Err((hash, error)) = self.load(&mut found.env, root, loaded) {
                damaged.entry(hash).or_insert((fault(error)?, false)).1 |= needed || hash != root;
            }
            Ok(())
        };
        found.bindings.values().try_for_each(|hash| load(*hash, true, &mut loaded))?;
        let reachable = loaded.len();
        for path in others {
            let hash =
                path.file_name().and_then(|name| name.to_str()?.strip_suffix(".bin")?.parse().ok());
            hash.map_or(Ok(()), |hash| load(hash, false, &mut loaded))?;
        }
        for (hash, (fault, needed)) in damaged {
            found.problems.push(Problem::Object { name: name_of(hash), hash, fault, needed });
        }

        for (position, hash) in loaded.into_iter().enumerate() {
            match self.meta(hash) {
                Ok(meta) => found.check_claims(hash, meta),
                // A crash can leave an object that nothing refers to, with no metadata yet.
                Err(_) if position >= reachable && !self.meta_path(hash).exists() => {}
                Err(error) => found.problems.push(Problem::Meta {
                    name: name_of(hash),
                    hash,
                    fault: fault(error)?,
                }),
            }
        }
        Ok(())
    }
}

impl Findings {
    /// The number of properties of an object in [`Self::env`].
    pub fn props(&self, hash: Hash) -> usize {
        self.env.func(&hash).map_or(0, |func| func.props.len())
    }

    fn compare_names_with_journal(&mut self) {
        let journal = &self.journal;
        let whole = journal.broken.is_none() && !journal.torn;
        let history: HashSet<_> = journal
            .entries
            .iter()
            .filter_map(|entry| Some((&entry.name, entry.binds()?)))
            .collect();
        for (name, &hash) in &journal.bindings {
            let name = name.clone();
            match self.bindings.get(&name) {
                Some(&bound) if bound == hash => {}
                Some(&bound) if !(whole && history.contains(&(&name, bound))) => {
                    self.problems.push(Problem::Unjournaled { name, hash: bound });
                }
                _ => self.problems.push(Problem::NameBehind { name, hash }),
            }
        }
        // Fetching a dependency binds it without an entry, so only a name that was put needs one.
        for (name, &hash) in &self.bindings {
            if !journal.bindings.contains_key(name) && self.sources.contains_key(name) {
                self.problems.push(Problem::Unjournaled { name: name.clone(), hash });
            }
        }
    }

    /// Keeps `meta`, less any claim that the verdicts reached here contradict.
    pub(crate) fn check_claims(&mut self, hash: Hash, mut meta: Meta) {
        let claimed = (meta.guarantee.level == Level::Proven, meta.guarantee.proven);
        meta.proven_props.retain(|index| self.verdicts.allow_claim(hash, *index));
        let mut earned = meta.clone();
        earned.settle(self.props(hash));
        if claimed.0 && earned.guarantee.level != Level::Proven
            || claimed.1 > earned.guarantee.proven
        {
            self.problems.push(Problem::FalseClaim { name: meta.name.clone(), hash });
            meta = earned;
        }
        self.metas.insert(hash, meta);
    }
}
