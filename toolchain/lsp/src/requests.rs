//! What the server says about a file: the answers to requests, and its diagnostics.

use std::{ops::Range as Span, path::Path};

use oath_syntax::Source;
use oath_workspace::editing::{Finding, Mark};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    document::{Document, Position, Range},
    navigation::{Index, Place},
    outline::Node,
    project::Project,
};

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": {"openClose": true, "change": 2, "save": true},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "completionProvider": {"triggerCharacters": ["("]},
        "documentFormattingProvider": true,
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "codeLensProvider": {},
    })
}

/// The members of every request's parameters, of which each has some.
#[derive(Deserialize)]
pub struct Asked {
    position: Option<Position>,
    range: Option<Range>,
    #[serde(default)]
    context: Value,
}

/// One file, as a request sees it.
pub struct View<'a> {
    pub project: &'a Project,
    pub file: &'a Path,
    pub document: &'a Document,
    /// The editor's name for a file.
    pub uri: &'a dyn Fn(&Path) -> String,
}

pub type Handler = fn(&View, &Asked) -> Option<Value>;

pub fn handler(method: &str) -> Option<Handler> {
    Some(match method.strip_prefix("textDocument/")? {
        "hover" => hover,
        "definition" => definition,
        "references" => references,
        "completion" => completion,
        "formatting" => formatting,
        "codeAction" => actions,
        "codeLens" => lenses,
        _ => return None,
    })
}

impl View<'_> {
    fn offset(&self, asked: &Asked) -> Option<usize> {
        Some(self.document.offset(asked.position?))
    }

    fn location(&self, (file, span): &Place) -> Value {
        json!({"uri": (self.uri)(file), "range": self.project.documents[*file].range(span)})
    }

    /// The errors, and the verdicts if the file is open.
    pub fn diagnostics(&self) -> Vec<Value> {
        let Self { project, file, document, .. } = self;
        let diagnostic = |span: Span<usize>, severity: u8, message: &str| json!({"range": document.range(&span), "severity": severity, "source": "oath", "message": message});
        let errors = project.reading.errors.iter().filter(|error| Path::new(&error.file) == *file);
        let errors = errors.map(|error| {
            let start = document.place(error.line, error.column);
            let line_end = document.line(error.line.saturating_sub(1)).end;
            let node = Node::at(&document.forms, start).filter(|node| node.span.start == start);
            diagnostic(
                start..node.map_or(line_end, |it| it.span.end.min(line_end)),
                1,
                &error.message,
            )
        });
        let verdicts = project.verdicts(file).filter(|_| project.open.contains(*file));
        let verdicts = verdicts.map(|(span, Finding { mark, standing, .. })| match mark {
            Mark::Refuted => diagnostic(span, 1, standing),
            Mark::Open | Mark::Vacuous => diagnostic(span, 2, standing),
            Mark::Proven => diagnostic(span, 4, standing),
        });
        errors.chain(verdicts).collect()
    }
}

/// `text` as a block of Markdown, which nothing in it can end.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

fn hover(view: &View, asked: &Asked) -> Option<Value> {
    let offset = view.offset(asked)?;
    let mut verdicts = view.project.verdicts(view.file);
    let (span, value) = match verdicts.find(|(span, _)| span.start <= offset && offset <= span.end)
    {
        Some((span, Finding { name, standing, details, lemmas, .. })) => {
            let details = details.as_deref().unwrap_or_default();
            let lemmas = lemmas
                .as_ref()
                .map(|it| format!("\n\nLemmas that might help\n{}", fenced("oath", it)));
            (
                span,
                fenced("text", &format!("{name}  {standing}\n{details}"))
                    + &lemmas.unwrap_or_default(),
            )
        }
        None => {
            let (span, text) = Index::new(view.project).describe(view.file, offset)?;
            (span, fenced("oath", &text))
        }
    };
    Some(
        json!({"contents": {"kind": "markdown", "value": value}, "range": view.document.range(&span)}),
    )
}

fn definition(view: &View, asked: &Asked) -> Option<Value> {
    Some(view.location(&Index::new(view.project).definition(view.file, view.offset(asked)?)?))
}

fn references(view: &View, asked: &Asked) -> Option<Value> {
    let (index, offset) = (Index::new(view.project), view.offset(asked)?);
    let left_out = index
        .definition(view.file, offset)
        .filter(|_| asked.context["includeDeclaration"] == false);
    let places = index.references(view.file, offset)?;
    Some(
        places
            .iter()
            .filter(|it| Some(*it) != left_out.as_ref())
            .map(|it| view.location(it))
            .collect(),
    )
}

fn completion(view: &View, asked: &Asked) -> Option<Value> {
    let (offset, document) = (view.offset(asked)?, view.document);
    // Editors take `-` and `?` for the ends of words, so the part that is replaced is spelled out.
    let word = Node::at(&document.forms, offset).filter(|node| node.bracket.is_none());
    let typed = word.map_or(offset, |word| word.span.start)..offset;
    let (range, start) = (document.range(&typed), &document.text[typed]);
    let mut words = Index::new(view.project).completions(view.file, offset);
    words.retain(|word, _| start.chars().next().is_none_or(|first| word.contains(first)));
    let items = words.into_iter().map(|(word, (kind, detail))| {
        let edit = json!({"range": range, "newText": word});
        let mut item = json!({"label": word, "kind": kind as u8, "textEdit": edit});
        detail.into_iter().for_each(|detail| item["detail"] = json!(detail));
        item
    });
    Some(items.collect())
}

fn formatting(View { document, .. }: &View, _: &Asked) -> Option<Value> {
    let text = Source::new("", &document.text).ok()?.formatted().ok()?;
    let text = document.in_own_line_ends(&text);
    let edit = json!({"range": document.range(&(0..document.text.len())), "newText": text});
    Some(if text == document.text { json!([]) } else { json!([edit]) })
}

fn actions(view: &View, asked: &Asked) -> Option<Value> {
    let (document, range, mut actions) = (view.document, asked.range?, Vec::new());
    let end = document.range(&(document.text.len()..document.text.len()));
    let gap = if document.text.ends_with('\n') { "\n" } else { "\n\n" };
    let is_asked = |span: &Span<usize>| {
        let lines = document.range(span);
        lines.start.line <= range.end.line && range.start.line <= lines.end.line
    };
    for (_, finding) in view.project.verdicts(view.file).filter(|(span, _)| is_asked(span)) {
        let Finding { name, lemmas, skeleton, .. } = finding;
        let is_written = |form: &Node| {
            document.head(form) == "proof"
                && form.items.get(1).is_some_and(|it| name.ends_with(document.word(it)))
        };
        let skeleton = skeleton.as_ref().filter(|_| !document.forms.iter().any(is_written));
        for (what, text) in
            [("the suggested lemmas", lemmas.as_ref()), ("a proof skeleton", skeleton)]
        {
            actions.extend(text.map(|text| {
                let edit = json!({"range": end, "newText": document.in_own_line_ends(&format!("{gap}{text}\n"))});
                let changes = json!({"changes": {(view.uri)(view.file): [edit]}});
                json!({"title": format!("Insert {what} for {name}"), "kind": "quickfix", "edit": changes})
            }));
        }
    }
    Some(actions.into())
}

fn lenses(view: &View, _: &Asked) -> Option<Value> {
    let lens = |(span, finding): (Span<usize>, &Finding)| json!({"range": view.document.range(&span), "command": {"title": finding.standing, "command": ""}});
    Some(view.project.verdicts(view.file).map(lens).collect())
}
