//! Rebuilds damaged files from the rest of the store. What it replaces is kept in `damaged/`.

use std::{fs, path::Path};

use oath_kernel::lang::Hash;

use crate::{
    Findings, Meta, Problem, Result, Spelling, Store, Transaction,
    disk::read,
    error::Doing,
    journal::{Entry, Journal},
    store::{JOURNAL, NAMES},
};

/// The journal with LF line ends, and without whatever follows its last entry.
pub(crate) fn mended_journal(bytes: &[u8]) -> Vec<u8> {
    let mut lines: Vec<_> = bytes
        .split(|&byte| byte == b'\n')
        .map(|line| line.strip_suffix(b"\r").unwrap_or(line))
        .collect();
    while lines.last().is_some_and(|line| serde_json::from_slice::<Entry>(line).is_err()) {
        lines.pop();
    }
    lines.into_iter().flat_map(|line| [line, b"\n"]).flatten().copied().collect()
}

impl Store {
    /// Repairs what can be derived, and lists it. Rebuilt metadata holds no tests or proofs yet.
    pub fn repair(&self, author: &str) -> Result<Vec<Problem>> {
        let mut transaction = self.begin()?;
        let mut found = self.check_locked()?;
        let mut repaired = Vec::new();

        // The other repairs read the journal and append to it.
        let mendable =
            |problem: &&Problem| matches!(problem, Problem::Journal { mendable: true, .. });
        repaired.extend(found.problems.iter().filter(mendable).cloned());
        if !repaired.is_empty() {
            let path = self.root.join(JOURNAL);
            let mended = mended_journal(&self.keep_copy(&path)?);
            found.journal = Journal::parse(&mended);
            self.replace(path, mended)?;
        }

        transaction.bindings = Some(found.bindings.clone());
        for problem in
            found.problems.iter().filter(|problem| !matches!(problem, Problem::Journal { .. }))
        {
            if problem.is_repairable() {
                self.mend(problem, &found, author, &mut transaction)?;
                repaired.push(problem.clone());
            }
        }
        transaction.commit()?;
        Ok(repaired)
    }

    fn mend(
        &self,
        problem: &Problem,
        found: &Findings,
        author: &str,
        transaction: &mut Transaction,
    ) -> Result<()> {
        match problem {
            Problem::Names(_) => {
                self.keep_copy(&self.root.join(NAMES))?;
                transaction.bindings = Some(found.journal.bindings.clone());
                transaction.names_moved = true;
            }
            Problem::NameBehind { name, hash } => {
                transaction.bindings.get_or_insert_default().insert(name.clone(), *hash);
                transaction.names_moved = true;
            }
            Problem::Unjournaled { name, hash }
                if found.journal.bindings.get(name) != Some(hash) =>
            {
                transaction.journal(Entry {
                    author: author.to_owned(),
                    name: name.clone(),
                    kind: "put".to_owned(),
                    status: "accepted".to_owned(),
                    hash: hash.to_string(),
                    context: "repair".to_owned(),
                    ..Entry::default()
                })?;
            }
            Problem::Object { hash, .. } => {
                let path = self.object_path(*hash);
                self.keep_copy(&path)?;
                self.disk.remove(&path).doing("remove", &path)?;
            }
            Problem::Meta { name, hash, .. } => {
                self.keep_copy(&self.meta_path(*hash))?;
                *transaction.meta_or_fresh(*hash)? = rebuilt_meta(found, name, *hash);
            }
            Problem::FalseClaim { hash, .. } => {
                *transaction.meta(*hash)? = found.metas[hash].clone()
            }
            Problem::Notes(book) => {
                self.keep_copy(&self.root.join(book.file()))?;
                transaction.compact(*book)?;
            }
            Problem::Journal { .. } | Problem::Unjournaled { .. } => {}
        }
        Ok(())
    }

    /// Copies a file into `damaged/`, under a name that no different contents share.
    fn keep_copy(&self, path: &Path) -> Result<Vec<u8>> {
        let bytes = read(path)?.unwrap_or_default();
        if !bytes.is_empty() {
            let folder = self.root.join("damaged");
            fs::create_dir_all(&folder).doing("create", &folder)?;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            self.replace(
                folder.join(format!("{name}.{}", Hash::of(&bytes).short())),
                bytes.clone(),
            )?;
        }
        Ok(bytes)
    }
}

fn rebuilt_meta(found: &Findings, name: &str, hash: Hash) -> Meta {
    let hex = hash.to_string();
    let mut meta = Meta::default();
    let sources = found.sources.iter().filter(|(_, source)| source.hash == hex);
    let (own, aliases): (Vec<_>, Vec<_>) = sources.partition(|(other, _)| *other == name);
    for (name, source) in aliases.into_iter().chain(own) {
        meta.rename(name, source.spelling.clone());
    }
    if meta.name.is_empty() {
        meta.rename(name, Spelling::default());
    }
    if let Some(entry) = found.journal.entries.iter().rfind(|entry| entry.binds() == Some(hash)) {
        meta.author.clone_from(&entry.author);
        meta.termination.clone_from(&entry.termination);
    }
    meta
}
