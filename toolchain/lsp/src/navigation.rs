//! Definitions, references, types and completions, from the outlines of a project's files.

use std::{collections::BTreeMap, ops::Range, path::Path, sync::LazyLock};

use oath_syntax::library::MODULES;

use crate::{
    document::Document,
    outline::Node,
    project::Project,
    scopes::{Meaning, Origin, Scopes, Space, Variable},
};

const KEYWORDS: &str = "defn data type lemma prop proof module import fn let if match cond else with \
    list and or not true false induct cases case have use unfold hypothesis Int Bool Rat Float";

static LIBRARY: LazyLock<[Document; MODULES.len()]> =
    LazyLock::new(|| MODULES.map(|(_, text)| Document::new(text.to_owned())));

/// The protocol's numbers for what a completion is.
#[derive(Clone, Copy)]
pub enum Kind {
    Function = 3,
    Constructor = 4,
    Variable = 6,
    Type = 7,
    Keyword = 14,
}

/// A name that a file declares.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    /// The standard library has none.
    file: Option<&'a Path>,
    document: &'a Document,
    form: &'a Node,
    word: &'a Node,
    /// The part of a `data` form that declares it, if it is a constructor.
    constructor: Option<&'a Node>,
}

pub type Place<'a> = (&'a Path, Range<usize>);

impl<'a> Declared<'a> {
    fn name(&self) -> &'a str {
        self.document.word(self.word)
    }

    fn place(&self) -> Option<Place<'a>> {
        Some((self.file?, self.word.span.clone()))
    }

    fn kind(&self) -> Kind {
        match self.document.head(self.form) {
            _ if self.constructor.is_some() => Kind::Constructor,
            "data" | "type" => Kind::Type,
            _ => Kind::Function,
        }
    }

    fn space(&self) -> Space {
        if matches!(self.kind(), Kind::Type) { Space::Type } else { Space::Value }
    }

    /// Its form, short of a function's body and properties.
    fn signature(&self) -> String {
        let Self { document, form, .. } = self;
        match form.items.get(4).filter(|_| document.head(form) == "defn") {
            Some(result) => format!("{} …)", &document.text[form.span.start..result.span.end]),
            None => document.text[form.span.clone()].to_owned(),
        }
    }

    /// The lines of comment right above its form.
    fn comment(&self) -> String {
        let above = self.document.text[..self.form.span.start].lines().rev();
        let mut lines: Vec<&str> = above.take_while(|line| line.starts_with(';')).collect();
        lines.reverse();
        lines.iter().flat_map(|line| [line, "\n"]).collect()
    }
}

/// The names that the files of a project declare.
pub struct Index<'a> {
    project: &'a Project,
    declared: BTreeMap<&'a str, Vec<Declared<'a>>>,
}

/// The names that a file's `module` or `import` forms give.
fn named_by<'a>(document: &'a Document, head: &str) -> Vec<&'a str> {
    let forms = document.forms.iter().filter(|form| document.head(form) == head);
    forms.flat_map(|form| form.after(1)).map(|word| document.word(word)).collect()
}

impl<'a> Index<'a> {
    pub fn new(project: &'a Project) -> Self {
        let mut declared: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let own = project.documents.iter().map(|(file, document)| (Some(&**file), document));
        for (file, document) in own.chain(LIBRARY.iter().map(|document| (None, document))) {
            for form in &document.forms {
                let head = document.head(form);
                let own = form
                    .items
                    .get(1)
                    .filter(|_| matches!(head, "defn" | "lemma" | "data" | "type"));
                let constructors =
                    form.after(2).iter().filter(|it| head == "data" && it.bracket == Some('('));
                let constructors =
                    constructors.filter_map(|it| Some((it.items.first()?, Some(it))));
                for (word, constructor) in
                    own.map(|word| (word, None)).into_iter().chain(constructors)
                {
                    let found = Declared { file, document, form, word, constructor };
                    declared.entry(found.name()).or_default().push(found);
                }
            }
        }
        Self { project, declared }
    }

    /// What `name` means in `file`: its own declaration, or else one that the file can see.
    fn lookup(&self, file: &Path, name: &str, space: Space) -> Option<Declared<'a>> {
        let called = |name: &str| {
            let all = self.declared.get(name).into_iter().flatten().copied();
            all.filter(move |declared| declared.space() == space)
        };
        let is_of =
            |declared: &Declared, module: &str| named_by(declared.document, "module") == [module];
        let is_seen = |declared: &Declared| match named_by(declared.document, "module")[..] {
            [] => true,
            [module, ..] => self.project.documents.get(file).is_some_and(|document| {
                ["import", "module"].iter().any(|head| named_by(document, head).contains(&module))
            }),
        };
        let qualified = || {
            let (module, name) = name.rsplit_once('/')?;
            called(name).find(|declared| is_of(declared, module))
        };
        // `NAME.PROPERTY` leads to its function.
        let owner = || self.lookup(file, name.rsplit_once('.')?.0, space);
        let own = called(name).find(|declared| declared.file == Some(file));
        own.or_else(|| called(name).find(is_seen)).or_else(qualified).or_else(owner)
    }

    /// The word at `offset` and what it is, among the words of its form.
    fn word_at(&self, file: &Path, offset: usize) -> Option<(Scopes<'a>, &'a Node, Meaning)> {
        let document = self.project.documents.get(file)?;
        let scopes = Scopes::of(document, Node::around(&document.forms, offset)?);
        let is_here = |word: &Node| word.span.start <= offset && offset <= word.span.end;
        let (word, meaning) = *scopes.words.iter().find(|(word, _)| is_here(word))?;
        Some((scopes, word, meaning))
    }

    pub fn definition(&self, file: &'a Path, offset: usize) -> Option<Place<'a>> {
        let (scopes, word, meaning) = self.word_at(file, offset)?;
        match meaning {
            Meaning::Variable(at) => Some((file, scopes.variables[at].word.span.clone())),
            Meaning::Name(space) => {
                self.lookup(file, self.project.documents[file].word(word), space)?.place()
            }
        }
    }

    /// Every word that means what the one at `offset` does, its declaration too.
    pub fn references(&self, file: &'a Path, offset: usize) -> Option<Vec<Place<'a>>> {
        let (scopes, word, meaning) = self.word_at(file, offset)?;
        let Meaning::Name(space) = meaning else {
            let same = scopes.words.iter().filter(|(_, other)| *other == meaning);
            return Some(same.map(|(word, _)| (file, word.span.clone())).collect());
        };
        let target = self.lookup(file, self.project.documents[file].word(word), space)?;
        let mut found = Vec::new();
        for (file, document) in &self.project.documents {
            let mentions =
                |span: &Range<usize>| document.text[span.clone()].contains(target.name());
            for form in document.forms.iter().filter(|form| mentions(&form.span)) {
                for (word, other) in Scopes::of(document, form).words {
                    let meant = || self.lookup(file, document.word(word), space);
                    if other == meaning
                        && mentions(&word.span)
                        && meant().is_some_and(|it| std::ptr::eq(it.word, target.word))
                    {
                        found.push((&**file, word.span.clone()));
                    }
                }
            }
        }
        Some(found)
    }

    /// The type or the declaration of the word at `offset`, as source.
    pub fn describe(&self, file: &Path, offset: usize) -> Option<(Range<usize>, String)> {
        let (scopes, word, meaning) = self.word_at(file, offset)?;
        let name = self.project.documents[file].word(word);
        let text = match meaning {
            Meaning::Variable(at) => {
                format!("{name} {}", self.type_of(file, &scopes.variables[at])?)
            }
            Meaning::Name(space) => match self.lookup(file, name, space) {
                Some(declared) => declared.comment() + &declared.signature(),
                None => self.project.printed(name)?,
            },
        };
        Some((word.span.clone(), text))
    }

    fn type_of(&self, file: &Path, variable: &Variable) -> Option<String> {
        let document = &self.project.documents[file];
        let text = |document: &Document, node: &Node| document.text[node.span.clone()].to_owned();
        match variable.origin {
            Origin::Typed(ty) => Some(format!(": {}", text(document, ty))),
            Origin::Equal(value) => Some(format!("= {}", text(document, value))),
            Origin::Field(constructor, at) => {
                let declared = self.lookup(file, document.word(constructor), Space::Value)?;
                let ty = declared.constructor?.items.get(at + 1)?;
                Some(format!(": {}", text(declared.document, ty)))
            }
            Origin::Plain => None,
        }
    }

    /// The words that may be written at `offset`, each with its type if it has one.
    pub fn completions(
        &self,
        file: &Path,
        offset: usize,
    ) -> BTreeMap<&'a str, (Kind, Option<String>)> {
        let mut all =
            BTreeMap::from_iter(KEYWORDS.split_whitespace().map(|it| (it, (Kind::Keyword, None))));
        for (_, naming) in self.project.reading.program.names.iter() {
            let kind = if naming.ctor_names.is_empty() { Kind::Function } else { Kind::Type };
            all.insert(&*naming.name, (kind, None));
            all.extend(naming.ctor_names.iter().map(|name| (&**name, (Kind::Constructor, None))));
        }
        for name in self.declared.keys() {
            let declared =
                [Space::Value, Space::Type].into_iter().find_map(|it| self.lookup(file, name, it));
            all.extend(declared.map(|it| (*name, (it.kind(), Some(it.signature())))));
        }
        if let Some(document) = self.project.documents.get(file)
            && let Some(form) = Node::around(&document.forms, offset)
        {
            let scopes = Scopes::of(document, form);
            for (_, variable) in Vec::from_iter(scopes.visible(offset)).into_iter().rev() {
                all.insert(
                    document.word(variable.word),
                    (Kind::Variable, self.type_of(file, variable)),
                );
            }
        }
        all.remove("");
        all
    }
}
