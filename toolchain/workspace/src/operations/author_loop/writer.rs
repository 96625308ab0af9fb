//! All that a loop writes: its records, the store's names and proofs, and source files.

use std::{
    collections::BTreeSet,
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use oath_check::{Id, Property};
use oath_kernel::lang::Hash;
use oath_law::notes::{Tier, Told};
use oath_prover::Effort;
use oath_store::{Bindings, notes::Book};
use oath_syntax::Source;
use similar::TextDiff;

use super::{
    home::{Home, admit},
    report::{Proposal, Reason},
    version::{Standing, Version},
};
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    files,
    job::Job,
    operations::{fmt::saved_like, prove, put},
    paths::portable,
    program::Admitted,
    project::Inputs,
    proving::Selection,
    sources,
    words::visible,
};

/// The store's folder for tasks, replies and diffs. None ends in `.oath`, or a project would read it.
const FOLDER: &str = "loop";

pub struct Writer<'a> {
    job: &'a Job,
    home: &'a Home,
    may_write: bool,
    /// The texts as they are outside the loop.
    outside: Vec<Source>,
    /// What the stored names stood for when the loop last looked.
    bindings: Bindings,
    policy: Option<Vec<u8>>,
    pub moved: BTreeSet<String>,
    pub pending: BTreeSet<String>,
    pub written: BTreeSet<String>,
    /// The file with what was taken and the source files lack.
    pub patch: Option<String>,
}

/// The hashes of a reply and of its task, which name the round's files.
pub struct ReplyId {
    pub task: Hash,
    pub reply: Hash,
}

impl<'a> Writer<'a> {
    pub fn new(
        codebase: &Codebase,
        job: &'a Job,
        home: &'a Home,
        sources: &[Source],
        may_write: bool,
    ) -> Self {
        let (moved, pending, written, patch) = Default::default();
        let (outside, bindings) = (sources.to_vec(), codebase.bindings.clone());
        let policy = policy(job);
        Self { job, home, may_write, outside, bindings, policy, moved, pending, written, patch }
    }

    fn keep(&self, name: &str, contents: &[u8]) -> Result<String> {
        let folder = self.job.store().root().join(FOLDER);
        let path = folder.join(name);
        let write = || {
            fs::create_dir_all(&folder)?;
            let mut staged =
                tempfile::Builder::new().make_in(&folder, |it| fs::File::create_new(it))?;
            staged.write_all(contents)?;
            staged.persist(&path).map_err(|error| error.error)
        };
        write().map_err(|source| Error::Write { path: path.clone(), source })?;
        Ok(portable(&path.strip_prefix(".").unwrap_or(&path).to_string_lossy()))
    }

    pub fn keep_task(&self, task: &str) -> Result<Hash> {
        let hash = Hash::of(task.as_bytes());
        self.keep(&format!("{}.json", hash.short()), task.as_bytes()).map(|_| hash)
    }

    /// Keeps a file about one reply.
    pub fn keep_as(&self, reply: &ReplyId, extension: &str, contents: &[u8]) -> Result<String> {
        self.keep(&format!("{}-{}.{extension}", reply.task.short(), reply.reply.short()), contents)
    }

    /// Keeps the diff to `sources`, and notes on `target` where it is.
    pub fn propose(
        &self,
        reply: &ReplyId,
        target: &str,
        sources: &[Source],
        reasons: &[Reason],
    ) -> Result<Proposal> {
        let diff = diff(&self.outside, sources);
        let heading = reasons.iter().map(|reason| format!("# {}\n", visible(&reason.message)));
        let file = self.keep_as(reply, "patch", (String::from_iter(heading) + &diff).as_bytes())?;
        let name = Path::new(&file).file_name().unwrap_or_default().to_string_lossy();
        let told = Told {
            text: format!(
                "A proposal waits for a person: {}. Its diff is {FOLDER}/{name} in the store.",
                reasons[0].message
            ),
            tier: Tier::Asserted,
            topic: None,
            claim: None,
            meaning: None,
            replaces: Vec::new(),
        };
        let anchor =
            Codebase::current(self.job).ok().and_then(|now| now.bindings.get(target).copied());
        let anchor = anchor.unwrap_or(self.bindings[target]);
        let mut transaction = self.job.store().begin()?;
        transaction.journal(told.entry(target, anchor, &self.job.author))?;
        transaction.commit()?;
        Ok(Proposal { diff, file })
    }

    /// What has changed of all that `version` was judged against, whoever changed it.
    pub fn disturbance(&self, version: &Version) -> Option<String> {
        let at = self.job.workspace.location();
        let is_changed = |old: &&Source| {
            sources::is_file(old.name())
                && !sources::source(old.name().as_ref()).is_ok_and(|now| now.text() == old.text())
        };
        if let Some(file) = self.outside.iter().find(is_changed) {
            return Some(portable(file.name()));
        }
        if self.home.is_project {
            if !at.rules().is_ok_and(|rules| rules.text == self.home.rules.text) {
                return Some(oath_law::config::FILE.to_owned());
            }
            let is_same = Inputs::read(at).is_ok_and(|it| it.sources.len() == self.outside.len());
            return (!is_same).then(|| "the project's list of files".to_owned());
        }
        if policy(self.job) != self.policy {
            return Some("the store's policy.json".to_owned());
        }
        let bindings = self.job.store().bindings().unwrap_or_default();
        let mut names = version.loaded.definitions.iter().map(|form| &form.naming.name);
        let moved = names.find(|name| bindings.get(*name) != self.bindings.get(*name));
        moved.map(|name| format!("the stored `{name}`"))
    }

    /// Moves names and rewrites files to `version`. If the store refuses any, nothing changes.
    pub fn take(&mut self, reply: &ReplyId, version: &Version) -> Result<Vec<Reason>> {
        let sources = &version.loaded.sources;
        if !self.home.is_project {
            let refusals = self.move_names(reply, version)?;
            if !refusals.is_empty() {
                return Ok(refusals);
            }
        }
        // The patch comes first, so that a file which cannot be written loses nothing.
        let files =
            Vec::from_iter(sources.iter().filter(|it| sources::is_file(it.name())).cloned());
        let patch = diff(&self.outside, &files);
        if !patch.is_empty() {
            self.patch = Some(self.keep_as(reply, "patch", patch.as_bytes())?);
        }
        for (old, new) in self.outside.iter_mut().zip(sources) {
            if !sources::is_file(new.name()) {
                *old = new.clone();
            } else if self.may_write && old.text() != new.text() {
                let path = PathBuf::from(new.name());
                files::rewrite_source(&path, &saved_like(&sources::bytes(&path)?.1, new.text()))?;
                self.written.insert(portable(new.name()));
                *old = new.clone();
            }
        }
        self.patch.take_if(|_| self.may_write);
        Ok(Vec::new())
    }

    fn move_names(&mut self, reply: &ReplyId, version: &Version) -> Result<Vec<Reason>> {
        let codebase = Codebase::to_update(self.job)?;
        let (program, mut admitted, rejected) = admit(&codebase.program, &version.loaded.sources);
        let hashes = |forms: &[Admitted]| Vec::from_iter(forms.iter().map(|form| form.hash));
        if rejected.is_some() || hashes(&admitted) != hashes(&version.loaded.definitions) {
            let message = "what the store's names mean has changed since it was judged";
            return Ok(vec![Reason::new("policy", message)]);
        }
        admitted.retain(|form| codebase.bindings.get(&form.naming.name) != Some(&form.hash));
        let veto = |form: &Admitted, previous: Option<Hash>, _: &_| {
            let is_expected = previous == self.bindings.get(&form.naming.name).copied();
            (!is_expected).then(|| "its name moved meanwhile".to_owned())
        };
        let context = reply.task.to_string();
        let options = put::Options {
            context: &context,
            veto: Some(&veto),
            all_or_nothing: true,
            ..put::Options::new(&self.job.author)
        };
        let rows = put::submit(&codebase, &program, &admitted, None, &options)?.rows;
        let blocked = rows.iter().filter(|row| row.status == "blocked");
        let refusal = |row: &put::Row| {
            Reason::new("policy", format!("the store refuses {}: {}", row.name, row.error))
        };
        let refusals = Vec::from_iter(blocked.map(refusal));
        for (row, form) in rows.into_iter().zip(admitted).filter(|_| refusals.is_empty()) {
            if row.status == "pending" {
                self.pending.insert(row.name);
            } else {
                self.bindings.insert(row.name.clone(), form.hash);
                self.moved.insert(row.name);
            }
        }
        Ok(refusals)
    }

    /// Gives the store the proofs of `version`, and its verdicts if it is the store's.
    pub fn record(&self, version: &Version, effort: Effort) -> Result<()> {
        let codebase = Codebase::current(self.job)?;
        let (known, mut transaction) = (codebase.plans()?, self.job.store().begin()?);
        for (key, plan) in &version.lock.plans.0 {
            if let Some(value) = plan.to_value().filter(|_| known.0.get(key) != Some(plan)) {
                transaction.note(Book::Proofs, key, &value);
            }
        }
        transaction.commit()?;
        if self.home.is_project {
            return Ok(());
        }
        let is_unrecorded = |property: &&Property| {
            let (hash, index) = (property.target.definition, property.target.index);
            codebase.bindings.get(&property.id.definition) == Some(&hash)
                && match version.standing(&property.id) {
                    Standing::Proven => !codebase.metas[&hash].proven_props.contains(&index),
                    Standing::Refuted => codebase.witness(hash, index).is_none(),
                    _ => false,
                }
        };
        let ids = version.survey().properties().filter(is_unrecorded).map(|property| &property.id);
        let spell = |id: &Id| Selection::spell(&codebase.program, &id.definition, &id.property);
        let names = Vec::from_iter(ids.map(spell));
        if !names.is_empty() {
            prove::prove(self.job, &prove::Request { names, effort, ..Default::default() })?;
        }
        Ok(())
    }
}

fn policy(job: &Job) -> Option<Vec<u8>> {
    fs::read(job.store().root().join("policy.json")).ok()
}

/// How each of `new` differs from the text of its name in `old`, as `git apply` reads it.
pub fn diff(old: &[Source], new: &[Source]) -> String {
    let one = |new: &Source| {
        let old = old.iter().find(|old| old.name() == new.name() && old.text() != new.text())?;
        let [a, b] = ["a", "b"].map(|side| format!("{side}/{}", portable(new.name())));
        let lines = TextDiff::from_lines(old.text(), new.text());
        Some(lines.unified_diff().header(&a, &b).to_string())
    };
    new.iter().filter_map(one).collect()
}
