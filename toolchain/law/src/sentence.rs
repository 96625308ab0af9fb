//! Reads the words of a claim or a criterion. Parentheses and commas only separate them.

use std::{iter::Peekable, str::FromStr, vec};

use crate::{Error, Law, Result, groups::Members};

pub struct Sentence<'s> {
    law: &'s Law<'s>,
    words: Peekable<vec::IntoIter<&'s str>>,
}

impl<'s> Sentence<'s> {
    pub fn new(law: &'s Law<'s>, text: &'s str) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || "(),".contains(c));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        Self { law, words: words.into_iter().peekable() }
    }

    pub fn word(&mut self, what: &str) -> Result<&'s str> {
        self.words.next().ok_or_else(|| Error(format!("it ends where {what} should follow")))
    }

    pub fn eat(&mut self, keyword: &str) -> bool {
        self.words.next_if_eq(&keyword).is_some()
    }

    /// Whichever of `keywords` comes next.
    pub fn keyword(&mut self, keywords: &[&str]) -> Result<&'s str> {
        let expected = format!("`{}`", keywords.join("` or `"));
        match self.word(&expected)? {
            word if keywords.contains(&word) => Ok(word),
            word => Err(Error(format!("expected {expected}, found `{word}`"))),
        }
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        let word = self.word("a number")?;
        word.parse().map_err(|_| Error(format!("expected a whole number, found `{word}`")))
    }

    pub fn group(&mut self) -> Result<Members> {
        self.law.groups.get(&self.law.graph, self.word("a group")?)
    }

    pub fn function(&mut self) -> Result<usize> {
        self.law.function(self.word("a function")?)
    }

    pub fn capability(&mut self) -> Result<usize> {
        let (name, graph) = (self.word("a capability")?, &self.law.graph);
        let known = graph.capabilities.iter().copied();
        graph.capability(name).ok_or_else(|| Error::unknown("capability", name, known))
    }

    /// A group, or `capability NAME`.
    pub fn target(&mut self) -> Result<Members> {
        if self.eat("capability") { Ok([self.capability()?].into()) } else { self.group() }
    }

    /// The words still to be read.
    pub fn rest(&self) -> String {
        Vec::from_iter(self.words.clone()).join(" ")
    }

    pub fn is_over(&mut self) -> bool {
        self.words.peek().is_none()
    }

    pub fn end<T>(mut self, meaning: T) -> Result<T> {
        let extra = self.words.next();
        extra.map_or(Ok(meaning), |word| Err(Error(format!("did not expect `{word}`"))))
    }
}

impl Law<'_> {
    pub(crate) fn function(&self, name: &str) -> Result<usize> {
        let known = self.graph.functions.iter().map(|(name, _)| *name);
        self.graph.function(name).ok_or_else(|| Error::unknown("function", name, known))
    }
}
