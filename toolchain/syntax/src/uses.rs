//! Finds the names that a form needs, without knowing what they mean.
//! Malformed parts are passed over: the elaborator reports them.

use std::collections::{BTreeSet, HashMap};

use crate::reader::{Node, Sexp};
use crate::reserved::{self, BUILT_IN};
use crate::{Form, FormKind};

pub(crate) fn free_names(form: &Form) -> BTreeSet<&str> {
    walk(form).free
}

/// Those, and every word whose reading a declaration elsewhere could put in doubt.
pub(crate) fn all_words(form: &Form) -> BTreeSet<&str> {
    let Walk { mut free, bound, operators, .. } = walk(form);
    free.extend(bound.into_keys().chain(operators));
    free
}

fn walk(form: &Form) -> Walk<'_> {
    let parts = form.parts();
    let type_params = parts.first().and_then(Sexp::brackets).unwrap_or_default();
    let mut walk = Walk {
        type_params: type_params.iter().filter_map(Sexp::symbol).collect(),
        ..Walk::default()
    };
    match (form.kind(), parts) {
        (FormKind::Data, [_, ctors @ ..]) => {
            let fields = ctors.iter().filter_map(|ctor| ctor.parens()?.get(1..));
            fields.flatten().for_each(|field| walk.ty(field));
        }
        (FormKind::Alias, [.., ty]) => walk.ty(ty),
        (FormKind::Lemma, [_, binders, claim, steps @ ..]) => {
            walk.lambda(binders, claim);
            walk.steps(steps);
        }
        (FormKind::Proof, steps) => {
            walk.value(form.name());
            walk.steps(steps);
        }
        (FormKind::Import, _) => _ = walk.free.insert(form.name()),
        (FormKind::Func, [_, params, result, body, props @ ..]) => {
            walk.ty(result);
            walk.lambda(params, body);
            walk.type_params.clear();
            for prop in props {
                if let Some([_, _, binders, body]) = prop.parens() {
                    walk.lambda(binders, body);
                }
            }
        }
        _ => {}
    }
    if matches!(form.kind(), FormKind::Data | FormKind::Func | FormKind::Alias) {
        walk.free.remove(form.word());
    }
    walk
}

#[derive(Default)]
struct Walk<'a> {
    type_params: BTreeSet<&'a str>,
    /// How many binders in scope have each name.
    bound: HashMap<&'a str, usize>,
    free: BTreeSet<&'a str>,
    operators: BTreeSet<&'a str>,
}

impl<'a> Walk<'a> {
    fn ty(&mut self, ty: &'a Sexp) {
        match &ty.node {
            Node::Symbol(name) => {
                if !reserved::is_type(name) && !self.type_params.contains(&**name) {
                    self.free.insert(name);
                }
            }
            Node::Parens(tys) | Node::Brackets(tys) => tys.iter().for_each(|ty| self.ty(ty)),
            Node::Braces(fields) => fields.iter().skip(1).step_by(2).for_each(|ty| self.ty(ty)),
            Node::Number(_) | Node::Text(_) => {}
        }
    }

    /// A function or constructor, which needs its datatype if it is written `Type.Constructor`.
    fn value(&mut self, name: &'a str) {
        self.free.insert(name);
        self.free.extend(name.match_indices('.').map(|(dot, _)| &name[..dot]));
    }

    fn under(&mut self, names: Vec<&'a str>, body: &'a Sexp) {
        self.enter(&names);
        self.term(body);
        self.leave(&names);
    }

    fn enter(&mut self, names: &[&'a str]) {
        names.iter().for_each(|name| *self.bound.entry(name).or_default() += 1);
    }

    fn leave(&mut self, names: &[&'a str]) {
        names.iter().for_each(|name| *self.bound.entry(name).or_default() -= 1);
    }

    fn lambda(&mut self, params: &'a Sexp, body: &'a Sexp) {
        let mut names = Vec::new();
        for param in params.brackets().unwrap_or_default() {
            if let Some([name, ty]) = param.parens() {
                names.extend(name.symbol());
                self.ty(ty);
            }
        }
        self.under(names, body);
    }

    /// The variables of the claim that the steps are for pass for names here.
    fn steps(&mut self, steps: &'a [Sexp]) {
        for step in steps {
            let Some([head, args @ ..]) = step.parens() else { continue };
            match (head.symbol(), args) {
                (Some("case"), [pattern, steps @ ..]) => {
                    let mut names = Vec::new();
                    self.pattern(pattern, &mut names);
                    self.enter(&names);
                    self.steps(steps);
                    self.leave(&names);
                }
                (Some("have"), [claim, steps @ ..]) => {
                    self.term(claim);
                    self.steps(steps);
                }
                _ => args.iter().for_each(|arg| self.term(arg)),
            }
        }
    }

    fn pattern(&mut self, pattern: &'a Sexp, names: &mut Vec<&'a str>) {
        names.extend(pattern.symbol());
        if let Node::Text(_) = pattern.node {
            self.term(pattern);
        }
        if let Some([ctor, fields @ ..]) = pattern.parens() {
            ctor.symbol().into_iter().for_each(|name| self.value(name));
            self.free.extend(["Nil", "Cons"].into_iter().filter(|_| ctor.symbol() == Some("list")));
            fields.iter().for_each(|field| self.pattern(field, names));
        }
    }

    fn term(&mut self, term: &'a Sexp) {
        match &term.node {
            Node::Symbol(name) => {
                let bound = self.bound.get(&**name).is_some_and(|count| *count > 0);
                if !bound && !reserved::is_truth(name) {
                    self.value(name);
                }
            }
            Node::Number(_) => {}
            Node::Text(_) => self.free.extend(["SNil", "SCons"]),
            Node::Brackets(_) => self.ty(term),
            Node::Braces(fields) => {
                fields.iter().skip(1).step_by(2).for_each(|term| self.term(term))
            }
            Node::Parens(items) => self.compound(items),
        }
    }

    fn compound(&mut self, items: &'a [Sexp]) {
        let Some((head, args)) = items.split_first() else { return };
        let word = head.symbol().unwrap_or_default();
        self.operators.extend(Some(word).filter(|word| reserved::is_operator(word)));
        match (word.strip_prefix(BUILT_IN).unwrap_or(word), args) {
            ("fn", [params, body]) => self.lambda(params, body),
            ("let", [bindings, body]) => {
                let mut names = Vec::new();
                for binding in bindings.brackets().unwrap_or(std::slice::from_ref(bindings)) {
                    if let Some([name, ty @ .., value]) = binding.parens() {
                        ty.iter().for_each(|ty| self.ty(ty));
                        self.term(value);
                        self.enter(name.symbol().as_slice());
                        names.extend(name.symbol());
                    }
                }
                self.term(body);
                self.leave(&names);
            }
            ("match", [value, arms @ ..]) => {
                self.term(value);
                for arm in arms {
                    if let Some([pattern, body]) = arm.parens() {
                        let mut names = Vec::new();
                        self.pattern(pattern, &mut names);
                        self.under(names, body);
                    }
                }
            }
            (".", [record, ..]) => self.term(record),
            (name, _) => {
                if name == "list" {
                    self.free.extend(["Nil", "Cons"]);
                } else if !reserved::is_operator(name) {
                    self.term(head);
                }
                args.iter().for_each(|arg| self.term(arg));
            }
        }
    }
}
