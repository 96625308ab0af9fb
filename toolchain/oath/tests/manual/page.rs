//! Reads a Markdown page: its code blocks, its links and its headings.

use std::{fs, ops::Range};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::sandbox::workspace;

#[derive(Default)]
pub struct Page {
    /// From the top of the repository.
    pub path: String,
    pub text: String,
    pub blocks: Vec<Block>,
    pub links: Vec<String>,
    pub headings: Vec<String>,
}

pub struct Block {
    /// What follows the opening fence: a language, and then any marks.
    pub info: String,
    /// Where the lines between the fences are in the page.
    pub body: Range<usize>,
}

impl Block {
    pub fn has(&self, word: &str) -> bool {
        self.info.split_whitespace().any(|each| each == word)
    }

    /// The rest of the mark that starts with `prefix`, such as the path of `file=`.
    pub fn value(&self, prefix: &str) -> Option<&str> {
        self.info.split_whitespace().find_map(|mark| mark.strip_prefix(prefix))
    }
}

impl Page {
    pub fn all() -> Vec<Self> {
        let files = workspace().join("docs").read_dir().unwrap();
        let names = files.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let docs = names.filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}"));
        let mut paths: Vec<_> = docs.chain(["README.md".into(), "CHANGELOG.md".into()]).collect();
        paths.sort();
        paths.iter().map(|path| Self::read(path)).collect()
    }

    pub fn read(path: &str) -> Self {
        Self::parse(path, &fs::read_to_string(workspace().join(path)).unwrap())
    }

    pub fn parse(path: &str, text: &str) -> Self {
        let mut page = Self { path: path.into(), text: text.into(), ..Self::default() };
        let mut words = String::new();
        for (event, span) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    let fenced = &text[span.clone()];
                    let after = |line_end: Option<usize>| span.start + line_end.unwrap() + 1;
                    let body = after(fenced.find('\n'))..after(fenced.rfind('\n'));
                    page.blocks.push(Block { info: info.into_string(), body });
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::Text(part) | Event::Code(part) => words += &part,
                Event::End(TagEnd::Heading(_)) => page.headings.push(words.clone()),
                _ => {}
            }
        }
        page
    }

    /// `PATH:LINE` for a byte of the page.
    pub fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.path, self.text[..offset].matches('\n').count() + 1)
    }
}
