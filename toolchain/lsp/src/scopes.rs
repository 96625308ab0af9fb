//! Says what each word of a form is: a variable and its binder, or the name of a definition.

use std::ops::Range;

use crate::{document::Document, outline::Node};

/// A datatype and its constructor may have one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Type,
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// The variable at this position of [`Scopes::variables`].
    Variable(usize),
    Name(Space),
}

pub struct Variable<'a> {
    pub word: &'a Node,
    pub origin: Origin<'a>,
    /// The text in which it can be used.
    pub scope: Range<usize>,
    space: Space,
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// It is declared with this type.
    Typed(&'a Node),
    /// A `let` gives it this value, and no type.
    Equal(&'a Node),
    /// It is this field, from 0, of the constructor that a pattern names.
    Field(&'a Node, usize),
    Plain,
}

/// The words of one form.
pub struct Scopes<'a> {
    document: &'a Document,
    pub words: Vec<(&'a Node, Meaning)>,
    pub variables: Vec<Variable<'a>>,
}

impl<'a> Scopes<'a> {
    pub fn of(document: &'a Document, form: &'a Node) -> Self {
        let mut scopes = Self { document, words: Vec::new(), variables: Vec::new() };
        scopes.form(form);
        scopes
    }

    /// The variables that can be used at `offset`, the innermost first.
    pub fn visible(&self, offset: usize) -> impl Iterator<Item = (usize, &Variable<'a>)> {
        let holds = move |it: &Variable| it.scope.start <= offset && offset <= it.scope.end;
        self.variables.iter().enumerate().rev().filter(move |(_, variable)| holds(variable))
    }

    fn form(&mut self, form: &'a Node) {
        let (head, end) = (self.document.head(form), form.span.end);
        let space = if matches!(head, "data" | "type") { Space::Type } else { Space::Value };
        self.words.extend(form.items.get(1).map(|name| (name, Meaning::Name(space))));
        let mut parts = form.after(2);
        if let [parameters, rest @ ..] = parts
            && parameters.bracket == Some('[')
        {
            for word in &parameters.items {
                self.bind(word, Space::Type, Origin::Plain, word.span.end..end);
            }
            parts = rest;
        }
        match (head, parts) {
            ("type", _) => parts.iter().for_each(|part| self.ty(part)),
            ("data", _) => {
                for (name, fields) in parts.iter().filter_map(|it| it.items.split_first()) {
                    self.words.push((name, Meaning::Name(Space::Value)));
                    fields.iter().for_each(|field| self.ty(field));
                }
            }
            ("defn", [binders, result, rest @ ..]) => {
                let first = rest.iter().find(|part| self.document.head(part) == "prop");
                self.binders(binders, first.map_or(end, |property| property.span.start));
                self.ty(result);
                self.terms(rest);
            }
            ("defn" | "lemma", [binders, rest @ ..]) => {
                self.binders(binders, end);
                self.terms(rest);
            }
            _ => self.terms(parts),
        }
    }

    fn bind(&mut self, word: &'a Node, space: Space, origin: Origin<'a>, scope: Range<usize>) {
        let text = self.document.word(word);
        let is_literal = text.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit())
            || text.starts_with(['"', '\''])
            || matches!(text, "" | "_" | "true" | "false");
        if !is_literal {
            self.words.push((word, Meaning::Variable(self.variables.len())));
            self.variables.push(Variable { word, origin, scope, space });
        }
    }

    fn binders(&mut self, binders: &'a Node, end: usize) {
        for binder in &binders.items {
            if let [word, ty] = &binder.items[..] {
                self.ty(ty);
                self.bind(word, Space::Value, Origin::Typed(ty), binders.span.end..end);
            }
        }
    }

    fn name(&mut self, word: &'a Node, space: Space) {
        let text = self.document.word(word);
        let is_it = |it: &Variable| it.space == space && self.document.word(it.word) == text;
        let variable = self.visible(word.span.start).find(|(_, variable)| is_it(variable));
        let meaning = variable.map_or(Meaning::Name(space), |(at, _)| Meaning::Variable(at));
        self.words.push((word, meaning));
    }

    fn ty(&mut self, ty: &'a Node) {
        match ty.bracket {
            None => self.name(ty, Space::Type),
            Some('{') => ty.after(1).iter().step_by(2).for_each(|field| self.ty(field)),
            _ => ty.items.iter().for_each(|part| self.ty(part)),
        }
    }

    fn terms(&mut self, terms: &'a [Node]) {
        terms.iter().for_each(|term| self.term(term));
    }

    fn term(&mut self, term: &'a Node) {
        let end = term.span.end;
        match (term.bracket, self.document.head(term), term.after(1)) {
            (None, ..) => self.name(term, Space::Value),
            (Some('['), ..) => self.ty(term),
            (Some('{'), _, values) => values.iter().step_by(2).for_each(|it| self.term(it)),
            (_, "fn", [binders, rest @ ..]) | (_, "prop", [_, binders, rest @ ..]) => {
                self.binders(binders, end);
                self.terms(rest);
            }
            (_, "let", [bindings, rest @ ..]) => {
                let is_several = bindings.bracket == Some('[');
                let all = if is_several { &bindings.items } else { std::slice::from_ref(bindings) };
                all.iter().for_each(|binding| self.binding(binding, end));
                self.terms(rest);
            }
            (_, "match", [value, arms @ ..]) => {
                self.term(value);
                arms.iter().for_each(|arm| self.arm(&arm.items, arm.span.end));
            }
            (_, "case", arm) => self.arm(arm, end),
            (_, ".", [record, ..]) => self.term(record),
            (_, "with", [record, _, value]) => {
                [record, value].into_iter().for_each(|it| self.term(it))
            }
            _ => self.terms(&term.items),
        }
    }

    fn binding(&mut self, binding: &'a Node, end: usize) {
        let (word, origin, value) = match &binding.items[..] {
            [word, ty, value] => {
                self.ty(ty);
                (word, Origin::Typed(ty), value)
            }
            [word, value] => (word, Origin::Equal(value), value),
            _ => return,
        };
        self.term(value);
        self.bind(word, Space::Value, origin, binding.span.end..end);
    }

    fn arm(&mut self, arm: &'a [Node], end: usize) {
        if let Some((pattern, rest)) = arm.split_first() {
            self.pattern(pattern, Origin::Plain, pattern.span.end..end);
            self.terms(rest);
        }
    }

    fn pattern(&mut self, pattern: &'a Node, origin: Origin<'a>, scope: Range<usize>) {
        let Some((constructor, fields)) = pattern.items.split_first() else {
            return self.bind(pattern, Space::Value, origin, scope);
        };
        self.words.push((constructor, Meaning::Name(Space::Value)));
        for (at, field) in fields.iter().enumerate() {
            self.pattern(field, Origin::Field(constructor, at), scope.clone());
        }
    }
}
