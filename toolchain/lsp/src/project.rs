//! One project, or one lone file: its texts, what they define, and what is known of their properties.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
    path::{Path, PathBuf},
};

use oath_workspace::{
    Program, Result,
    editing::{Draft, Finding, Mark, Reading},
};

use crate::{
    document::Document,
    outline::Node,
    prover::{Order, Running},
    sketch::{self, Sketch},
};

/// Sources of more bytes than this take long enough to read that an error should not wait for it.
const LARGE: usize = 30_000;

pub struct Project {
    /// Its texts are those of `documents` as of the last [`Self::read`].
    draft: Draft,
    stored: Program,
    pub documents: BTreeMap<PathBuf, Document>,
    /// The files that the editor has open. Only their properties are proven.
    pub open: BTreeSet<PathBuf>,
    pub reading: Reading,
    /// Whether a document has changed since it was read.
    pub is_edited: bool,
    /// Whether `reading` has only the errors of the function that was edited last.
    is_partial: bool,
    words: Words,
    /// By key, each with the words that it was found for.
    findings: HashMap<String, (Words, Finding)>,
    pub run: Option<Run>,
}

/// Digests of the words of the sources, which comments and layout do not enter.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Words {
    all: u64,
    /// Of the lemmas and the written proofs alone.
    proofs: u64,
}

/// The latest order to a prover, whether or not that is still at work.
pub struct Run {
    pub number: u64,
    wanted: BTreeSet<String>,
    _process: Running,
}

impl Project {
    pub fn new(draft: Draft) -> Self {
        let (stored, documents, open, reading, findings) = Default::default();
        Self {
            draft,
            stored,
            documents,
            open,
            reading,
            is_edited: true,
            is_partial: false,
            words: Words::default(),
            findings,
            run: None,
        }
    }

    /// Takes the files that are not open from `draft`, and reads the store again.
    pub fn refresh(&mut self, mut draft: Draft) -> Result<()> {
        self.documents.retain(|file, _| self.open.contains(file));
        for (file, text) in std::mem::take(&mut draft.texts) {
            self.documents.entry(file).or_insert_with(|| Document::new(text));
        }
        (self.draft, self.is_edited) = (draft, true);
        self.copy_texts();
        self.stored = self.draft.stored()?;
        Ok(())
    }

    fn copy_texts(&mut self) {
        let texts = self.documents.iter().map(|(file, it)| (file.clone(), it.text.clone()));
        self.draft.texts = texts.collect();
    }

    /// Reads the documents, and cancels a prover whose work they have outdated.
    pub fn read(&mut self) -> Result<()> {
        self.is_edited = false;
        let is_changed = |(file, old): &(&PathBuf, &String)| {
            self.documents.get(*file).is_some_and(|it| it.text != **old)
        };
        let size: usize = self.draft.texts.values().map(String::len).sum();
        let sketch = match Vec::from_iter(self.draft.texts.iter().filter(is_changed))[..] {
            [(file, old)] if size > LARGE => {
                sketch::of(&self.documents, file, old).map(|it| (file.clone(), it))
            }
            _ => None,
        };
        self.copy_texts();
        let [mut all, mut proofs] = [(); 2].map(|()| DefaultHasher::new());
        for document in self.documents.values() {
            for form in &document.forms {
                let is_proof = matches!(document.head(form), "lemma" | "proof");
                digest(document, form, if is_proof { &mut proofs } else { &mut all });
            }
        }
        proofs.finish().hash(&mut all);
        let words = Words { all: all.finish(), proofs: proofs.finish() };
        if std::mem::replace(&mut self.words, words) != words {
            self.run = None;
        }
        let is_wrong = sketch.is_some_and(|(file, sketch)| self.take_errors(&file, sketch));
        self.is_partial = true;
        if is_wrong { Ok(()) } else { self.read_whole() }
    }

    /// Puts the errors of a sketch, if it has any, in place of all that `file` had from there on.
    fn take_errors(&mut self, file: &Path, Sketch { texts, lines }: Sketch) -> bool {
        let mut errors = self.draft.with(texts).read(&self.stored).unwrap_or_default().errors;
        errors.retain(|error| Path::new(&error.file) == file && lines.contains(&error.line));
        if errors.is_empty() {
            return false;
        }
        let stays = |other: &Path, line: usize| other != file || line < *lines.start();
        self.reading.properties.retain(|it| it.file == file && stays(file, it.line));
        self.reading.errors.retain(|error| stays(Path::new(&error.file), error.line));
        self.reading.errors.extend(errors);
        true
    }

    /// Finishes what [`Self::read`] has put off.
    pub fn read_whole(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.is_partial) {
            return Ok(());
        }
        self.reading = Reading::default();
        self.reading = self.draft.read(&self.stored)?;
        // An error hides what follows it only until it is mended.
        if self.reading.errors.is_empty() {
            let present =
                HashSet::<&str>::from_iter(self.reading.properties.iter().map(|it| &*it.key));
            self.findings.retain(|key, _| present.contains(&**key));
        }
        Ok(())
    }

    pub fn learn(&mut self, mut finding: Finding) {
        // What explained it before an edit elsewhere stays until it is explained again.
        let old = self.findings.remove(&finding.key).filter(|_| finding.details.is_none());
        let mut words = self.words;
        if let Some((earlier, old)) =
            old.filter(|(_, old)| old.details.is_some() && old.standing == finding.standing)
        {
            (words, finding) = (earlier, old);
        }
        self.findings.insert(finding.key.clone(), (words, finding));
    }

    /// What a prover should do now, unless one has been asked to do all of that.
    pub fn order(&self) -> Option<Order> {
        // Any edit may settle an open property, and a proof may be lost with a lemma or a step.
        let is_final = |(words, finding): &(Words, Finding)| match finding.mark {
            Mark::Proven | Mark::Vacuous => words.proofs == self.words.proofs,
            Mark::Refuted => finding.details.is_some(),
            Mark::Open => finding.details.is_some() && *words == self.words,
        };
        let shown = self.reading.properties.iter().filter(|it| self.open.contains(&it.file));
        let unknown = shown.filter(|it| !self.findings.get(&it.key).is_some_and(is_final));
        let wanted = BTreeSet::from_iter(unknown.map(|stated| stated.key.clone()));
        let is_asked = self.run.as_ref().is_some_and(|run| wanted.is_subset(&run.wanted));
        (self.reading.errors.is_empty() && !wanted.is_empty() && !is_asked)
            .then(|| Order { draft: self.draft.clone(), wanted })
    }

    pub fn started(&mut self, number: u64, wanted: BTreeSet<String>, process: Running) {
        self.run = Some(Run { number, wanted, _process: process });
    }

    /// Each verdict in `file`, with the start of its property's form up to the name.
    pub fn verdicts<'a>(
        &'a self,
        file: &'a Path,
    ) -> impl Iterator<Item = (Range<usize>, &'a Finding)> {
        let own = self.reading.properties.iter().filter(move |stated| stated.file == file);
        own.filter_map(move |stated| {
            let (document, (_, finding)) =
                (self.documents.get(file)?, self.findings.get(&stated.key)?);
            let line = document.line(stated.line - 1);
            let started = document.forms.partition_point(|form| form.span.end <= line.start);
            let forms = document.forms[started..].iter().take_while(|it| it.span.start <= line.end);
            // Several may share a line.
            let head = |form: &Node| {
                let name = document.word(form.items.get(1)?);
                let mut properties = form.items.iter().filter(|it| document.head(it) == "prop");
                let claim = match document.head(form) {
                    _ if !stated.definition.ends_with(name) => return None,
                    "lemma" => form,
                    _ => properties.nth(stated.index)?,
                };
                Some(claim.span.start..claim.items.get(1)?.span.end)
            };
            Some((forms.filter_map(head).next().unwrap_or(line.clone()), finding))
        })
    }

    /// A definition that only the store has, as source.
    pub fn printed(&self, name: &str) -> Option<String> {
        let program = &self.reading.program;
        let (hash, naming) = program.names.get(name)?;
        Some(program.printer().def(program.env.get(&hash)?, naming))
    }
}

fn digest(document: &Document, node: &Node, hasher: &mut DefaultHasher) {
    (node.bracket, document.word(node), node.items.len()).hash(hasher);
    node.items.iter().for_each(|item| digest(document, item, hasher));
}
