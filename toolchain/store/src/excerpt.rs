//! Reads of a large store only what some names need, in a time that does not grow with the store.

use std::collections::{BTreeMap, BTreeSet};

use oath_kernel::lang::{Def, Hash};
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::{
    Bindings, Findings, Meta, Store,
    disk::whole_lines,
    index::Indexed,
    lock::Lock,
    notes::{Book, Notes, Record, Verdicts, verdict_key},
    store::NAMES,
};

/// A store with a shorter `names.json`, of some 400 names, is as quick to read whole.
const LEAST_INDEXED: u64 = 32 << 10;

/// The key of the names that every excerpt has. No name holds a space.
const ALWAYS: &str = " always";

/// What, beside a datatype, changes how a source that does not name it is read or printed.
#[derive(Clone, Copy)]
pub struct Pervasive {
    /// Whether a name is also that of a built-in form.
    pub is_built_in: fn(&str) -> bool,
    /// Starts the names of the standard library, which is in scope once any definition uses it.
    pub library_prefix: &'static str,
}

/// The indexed files of a store, which no writer changes while this exists.
pub struct Index<'a> {
    store: &'a Store,
    names: Indexed,
    sources: Indexed,
    steps: Indexed,
    verdicts: Indexed,
    proofs: Indexed,
    _lock: Lock,
}

/// The binding on one line of `names.json`, if it has one. `None` if it is any other line.
fn member(line: &[u8]) -> Option<Option<(String, Hash)>> {
    let text = str::from_utf8(line).ok()?.trim();
    if matches!(text, "{" | "}" | "") {
        return Some(None);
    }
    let object = format!("{{{}}}", text.strip_suffix(',').unwrap_or(text));
    let mut members: BTreeMap<String, String> = serde_json::from_str(&object).ok()?;
    let (name, hash) = members.pop_first().filter(|_| members.is_empty())?;
    Some(Some((name, hash.parse().ok()?)))
}

fn hash_key(hash: Hash) -> String {
    format!(" {hash}")
}

/// `name`, and the word after its module, by which it may be written too.
fn with_word(name: String) -> impl Iterator<Item = String> {
    name.rsplit_once('/').map(|(_, word)| word.to_owned()).into_iter().chain([name])
}

impl Store {
    /// The index, brought up to date. `None` if the store is small, or is not as oath writes one:
    /// it must then be read whole, which also says what is wrong with it.
    pub fn index(&self, pervasive: Pervasive) -> Option<Index<'_>> {
        let _lock = self.lock_shared().ok()?;
        self.root.join(NAMES).metadata().ok().filter(|names| names.len() >= LEAST_INDEXED)?;
        self.interrupted_at().ok()?.is_none().then_some(())?;
        let book = |book: Book| {
            let mut key = |line: &[u8]| {
                let record = serde_json::from_slice::<Record<String, IgnoredAny>>(line);
                Some(Vec::from_iter(record.map(|record| record.key)))
            };
            Indexed::open(&self.root, book.file(), &mut key).ok()?
        };
        Some(Index {
            store: self,
            names: self.index_names(pervasive)?,
            sources: book(Book::Sources)?,
            steps: book(Book::Steps)?,
            verdicts: book(Book::Verdicts)?,
            proofs: book(Book::Proofs)?,
            _lock,
        })
    }

    fn index_names(&self, pervasive: Pervasive) -> Option<Indexed> {
        if !Indexed::is_current(&self.root, NAMES) {
            // Line by line it must say just what it says as a whole.
            let bytes = std::fs::read(self.root.join(NAMES)).ok()?;
            let members: Vec<_> = whole_lines(&bytes).map(member).collect::<Option<_>>()?;
            let mut members = Vec::from_iter(members.into_iter().flatten());
            members.sort_unstable();
            self.read_bindings().ok()?.into_iter().eq(members).then_some(())?;
        }
        let uses_library = |hash| {
            let is_its = |name: String| name.starts_with(pervasive.library_prefix);
            self.meta(hash).is_ok_and(|meta| mentioned(&meta).any(is_its))
        };
        let mut has_user = false;
        let mut keys = |line: &[u8]| {
            let Some((name, hash)) = member(line)? else { return Some(Vec::new()) };
            let is_first_user = !has_user && uses_library(hash);
            has_user |= is_first_user;
            let is_pervasive = is_first_user
                || (pervasive.is_built_in)(&name)
                || !matches!(self.object(hash), Ok(Def::Func(_)));
            let always = is_pervasive.then(|| ALWAYS.into());
            Some(with_word(name).chain([hash_key(hash)]).chain(always).collect())
        };
        Indexed::open(&self.root, NAMES, &mut keys).ok()?
    }
}

impl Index<'_> {
    /// What [`Store::snapshot`] would find about those of `words` that are names, every datatype, and
    /// all that these use or are also called. `None` if any of that is damaged.
    pub fn excerpt(&self, words: impl IntoIterator<Item = String>) -> Option<Findings> {
        let (mut found, mut metas) = (Findings::default(), Vec::new());
        let (mut pending, mut seen) = (Vec::from_iter(words), BTreeSet::new());
        pending.push(ALWAYS.into());
        while let Some(key) = pending.pop() {
            if !seen.insert(key.clone()) {
                continue;
            }
            let mut loaded = Vec::new();
            for (name, hash) in self.bindings(&key)? {
                self.store.load(&mut found.env, hash, &mut loaded).ok()?;
                found.bindings.insert(name, hash);
            }
            for hash in loaded {
                let meta = self.store.meta(hash).ok()?;
                pending.extend(mentioned(&meta).chain([hash_key(hash)]));
                metas.push((hash, meta));
            }
        }
        let sources = lines(&self.sources, found.bindings.keys().cloned())?;
        found.sources = self.records(Book::Sources, &sources)?;
        found.steps =
            self.records(Book::Steps, &lines(&self.steps, found.bindings.keys().cloned())?)?;
        let properties = metas
            .iter()
            .flat_map(|(hash, _)| (0..found.props(*hash)).map(|at| verdict_key(*hash, at)));
        found.verdicts =
            Verdicts::parse(&self.store.root, &lines(&self.verdicts, properties)?).ok()?.0;
        metas.into_iter().for_each(|(hash, meta)| found.check_claims(hash, meta));
        Some(found)
    }

    /// The prover's record under `key`, if there is one. `None` if the file cannot be read.
    pub fn plan<T: DeserializeOwned>(&self, key: &str) -> Option<Option<T>> {
        Some(self.records(Book::Proofs, &self.proofs.lines(key).ok()?)?.remove(key))
    }

    fn bindings(&self, key: &str) -> Option<Bindings> {
        whole_lines(&self.names.lines(key).ok()?).map(|line| member(line)?).collect()
    }

    fn records<T: DeserializeOwned>(
        &self,
        book: Book,
        lines: &[u8],
    ) -> Option<BTreeMap<String, T>> {
        Some(Notes::parse(&self.store.root, book, lines, |_, _| {}).ok()?.records)
    }
}

fn lines(file: &Indexed, keys: impl Iterator<Item = String>) -> Option<Vec<u8>> {
    Some(keys.map(|key| file.lines(&key)).collect::<Result<Vec<_>, _>>().ok()?.concat())
}

/// The names of an object and of its constructors, and those by which its author wrote others.
fn mentioned(meta: &Meta) -> impl Iterator<Item = String> {
    meta.names().flat_map(|name| {
        let spelling = meta.spelling(name);
        let used =
            spelling.references.into_iter().filter_map(|it| Some(it["name"].as_str()?.to_owned()));
        used.chain(spelling.ctor_names).chain([name.clone()]).flat_map(with_word)
    })
}
