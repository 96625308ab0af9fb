//! Elaborates a term against the type that its context expects, which may hold unknowns.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use oath_kernel::lang::{Hash, MAX_NESTING, Prim, Term, Ty};

use super::recovery::Faults;
use super::ty::{Binder, Types, fields, too_large};
use super::unify::{Failure, Unknowns, is_unknown};
use crate::diagnostic::{Cause, Problem, Result, Span};
use crate::names::reorders;
use crate::reader::{Node, Sexp};
use crate::{Form, Printer, reserved, rewrite};

/// The function being declared.
#[derive(Clone, Copy)]
pub(super) struct This<'a> {
    pub name: &'a str,
    pub type_params: u32,
    pub ty: &'a Ty,
}

impl This<'_> {
    /// Whether `word` means it in `form`: it is its name, or that without the form's module.
    pub fn is_called(&self, word: &str, form: Option<&Form>) -> bool {
        let own = form
            .and_then(Form::module)
            .and_then(|it| self.name.strip_prefix(it)?.strip_prefix('/'));
        self.name == word || own == Some(word)
    }
}

/// The state of elaborating one function body, property or expression.
pub(super) struct Body<'a> {
    pub types: Types<'a>,
    pub this: Option<This<'a>>,
    pub unknowns: Unknowns<'a>,
    pub locals: Vec<Binder<'a>>,
    /// For each name, its positions in `locals`.
    pub positions: HashMap<&'a str, Vec<usize>>,
    /// The unknowns made for each generic name that had no type arguments.
    pub omitted: Vec<(Vec<Ty>, &'a str, Span)>,
    /// Primitives whose operand type was not known when they were met.
    pub postponed: Vec<(Prim, Ty, Span)>,
    pub field_names: BTreeMap<String, Vec<String>>,
    /// How much the shorthand so far repeats.
    pub copied: usize,
    /// How many errors had been noted before this body.
    earlier_faults: usize,
}

pub(super) fn arrows(params: &[Binder], result: Ty) -> Ty {
    params.iter().rfold(result, |to, (_, from)| Ty::Fun(Box::new(from.clone()), Box::new(to)))
}

pub(super) fn lambdas(params: &[Binder], body: Term) -> Term {
    params.iter().rfold(body, |body, (_, ty)| Term::Lam(ty.clone(), Arc::new(body)))
}

/// `depth` counts the nodes above a term, which sugar makes more than the brackets around it.
pub(super) fn within_limit(depth: usize, span: Span) -> Result<()> {
    if depth >= MAX_NESTING {
        return Err(span.limit(format!(
            "nested deeper than the limit of {MAX_NESTING}; each item of a list or string is a level"
        )));
    }
    Ok(())
}

impl<'a> Body<'a> {
    pub fn new(types: Types<'a>, this: Option<This<'a>>) -> Self {
        Self {
            types,
            this,
            unknowns: Unknowns::new(types.scope.names),
            locals: Vec::new(),
            positions: HashMap::new(),
            omitted: Vec::new(),
            postponed: Vec::new(),
            field_names: BTreeMap::new(),
            copied: 0,
            earlier_faults: types.faults.map_or(0, Faults::count),
        }
    }

    /// Elaborates `sexp` under `binders`, and writes in every type argument.
    pub fn whole(&mut self, binders: &[Binder<'a>], sexp: &'a Sexp, ty: &Ty) -> Result<Term> {
        let mut term = self.under(binders, sexp, ty, 0)?;
        self.finish(&mut term, sexp.span).or_else(|problem| self.recover(problem))?;
        Ok(term)
    }

    /// Writes in what has been inferred, and makes the checks that waited for it.
    pub fn finish(&mut self, term: &mut Term, span: Span) -> Result<()> {
        let solved = rewrite::each_node(term, |node| {
            for ty in rewrite::annotations(node) {
                *ty = self.unknowns.solved(ty)?;
            }
            Ok(())
        });
        solved.map_err(|failure| self.unsolved(failure, span))?;
        for (prim, ty, span) in std::mem::take(&mut self.postponed) {
            let ty = self.unknowns.solved(&ty).map_err(|failure| self.unsolved(failure, span))?;
            self.operand(prim, &ty, span)?;
        }
        Ok(())
    }

    pub fn recover(&self, problem: Problem) -> Result<()> {
        match self.types.faults {
            Some(faults) => faults.note(problem, self.earlier_faults),
            None => Err(problem),
        }
    }

    pub fn unsolved(&mut self, failure: Failure, span: Span) -> Problem {
        if failure == Failure::TooLarge {
            return too_large(span);
        }
        let open = self.omitted.iter().find(|(args, ..)| {
            args.iter().any(|arg| self.unknowns.solved(arg) == Err(Failure::Unsolved))
        });
        match open {
            Some((args, name, span)) => span.error(format!(
                "cannot infer the type arguments of `{name}`; write them, as in ({name} [{}])",
                vec!["Int"; args.len()].join(" ")
            )),
            None => span.error("cannot infer the type of this; give it one with `let`"),
        }
        .caused_by(Cause::UnknownType)
    }

    pub fn bind(&mut self, name: &'a str, ty: Ty) {
        self.positions.entry(name).or_default().push(self.locals.len());
        self.locals.push((name, ty));
    }

    /// Drops all but the first `count` locals.
    pub fn unbind(&mut self, count: usize) {
        for (name, _) in self.locals.drain(count..) {
            self.positions.get_mut(name).and_then(Vec::pop);
        }
    }

    fn under(
        &mut self,
        binders: &[Binder<'a>],
        body: &'a Sexp,
        ty: &Ty,
        depth: usize,
    ) -> Result<Term> {
        let outer = self.locals.len();
        binders.iter().for_each(|(name, ty)| self.bind(name, ty.clone()));
        let body = self.term(body, ty, depth + binders.len())?;
        self.unbind(outer);
        Ok(body)
    }

    /// `ty` for a message, with `_` for what is not known yet.
    pub fn show(&mut self, ty: &Ty) -> String {
        let printer =
            Printer::new(self.types.env, self.types.scope.names).type_params(self.types.params);
        self.unknowns
            .so_far(ty)
            .map_or_else(|_| "a very large type".into(), |ty| printer.brief(&ty))
    }

    /// The datatype that `ty` is known to be.
    pub fn datatype_of(&self, ty: &Ty) -> Option<Hash> {
        if let Ty::Data(hash, _) = self.unknowns.head(ty) { Some(*hash) } else { None }
    }

    #[inline(never)]
    pub fn agree(&mut self, expected: &Ty, found: &Ty, span: Span) -> Result<()> {
        match self.unknowns.unify(expected, found) {
            Ok(()) => Ok(()),
            Err(Failure::Clash) => {
                let hint = match (self.unknowns.head(expected), self.unknowns.head(found)) {
                    (Ty::Rat, Ty::Int) => "; write a Rat as `1.0` or `1/2`, or use `to-rat`",
                    (Ty::Float, Ty::Int | Ty::Rat) => {
                        "; write a Float as `1.5f`, or use `to-float`"
                    }
                    (Ty::Data(a, _), Ty::Data(b, _)) => self.likeness(a, b),
                    (Ty::Fun(..), _) | (Ty::Var(_), _) => "",
                    (_, Ty::Fun(..)) => "; is an argument missing?",
                    _ => "",
                };
                let (expected, found) = (self.show(expected), self.show(found));
                let which = if expected == found { ", another type of the same name" } else { "" };
                Err(span.error(format!("expected {expected}, found {found}{which}{hint}")))
            }
            Err(failure) => Err(self.unsolved(failure, span)),
        }
    }

    /// Why two datatypes that look alike are not one.
    fn likeness(&self, a: &Hash, b: &Hash) -> &'static str {
        let names = self.types.scope.names;
        match (names.declaration(a), names.declaration(b)) {
            (Some(a), Some(b)) if a.hash() != b.hash() || a.identity == b.identity => "",
            (Some(a), Some(b)) if reorders(a, b) => {
                "; the two order the same constructors differently"
            }
            (Some(_), Some(_)) => "; datatypes of one shape are still distinct",
            _ => "",
        }
    }

    pub fn term(&mut self, sexp: &'a Sexp, expected: &Ty, depth: usize) -> Result<Term> {
        let outer = self.locals.len();
        self.node(sexp, expected, depth).or_else(|problem| {
            self.unbind(outer);
            self.recover(problem).map(|()| Term::Bool(false))
        })
    }

    /// As [`Self::term`], but an error at its root is never passed over.
    pub fn node(&mut self, sexp: &'a Sexp, expected: &Ty, depth: usize) -> Result<Term> {
        within_limit(depth, sexp.span)?;
        let (head, args) = match &sexp.node {
            Node::Number(number) => return self.number(number, sexp.span, expected),
            Node::Text(text) => return self.text(text, sexp.span, expected, depth),
            Node::Braces(items) => return self.record(items, sexp.span, expected, depth),
            Node::Symbol(_) => return self.call(sexp, &[], sexp.span, expected, depth),
            Node::Brackets(_) => {
                return Err(
                    sexp.error("`[...]` holds type arguments; a list is written (list ...)")
                );
            }
            Node::Parens(items) => {
                items.split_first().ok_or_else(|| sexp.error("`()` is not a term"))?
            }
        };
        let span = sexp.span;
        match (self.operator(head, args)?, args) {
            ("fn", [params, body]) => self.lambda(params, body, span, expected, depth),
            ("fn", _) => Err(span.error("expected (fn [(x TYPE) ...] BODY)")),
            ("let", _) => self.binding(args, span, expected, depth),
            ("if", [test, yes, no]) => self.branch([test, yes, no], expected, depth),
            ("if", _) => Err(span.error("expected (if CONDITION THEN ELSE)")),
            ("match", [value, arms @ ..]) if !arms.is_empty() => {
                self.cases(value, arms, span, expected, depth)
            }
            ("match", _) => {
                Err(span.error("expected (match VALUE ((Constructor x ...) RESULT) ...)"))
            }
            ("list", _) => self.list(args, span, expected, depth),
            (".", [record, path @ ..]) if !path.is_empty() => {
                self.field(record, path, span, expected, depth)
            }
            (".", _) => Err(span.error("expected (. RECORD field ...)")),
            (word, _) if reserved::is_shorthand(word) => {
                self.shorthand(word, args, span, expected, depth)
            }
            (name, _) => match Prim::from_name(name) {
                Some(prim) => self.prim(prim, args, span, expected, depth),
                None => self.call(head, args, span, expected, depth),
            },
        }
    }

    #[inline(never)]
    pub fn number(&mut self, number: &Term, span: Span, expected: &Ty) -> Result<Term> {
        let ty = match number {
            Term::Int(_) => Ty::Int,
            Term::Rat(_) => Ty::Rat,
            _ => Ty::Float,
        };
        self.agree(expected, &ty, span).map(|()| number.clone())
    }

    #[inline(never)]
    fn branch(&mut self, [test, yes, no]: [&'a Sexp; 3], ty: &Ty, depth: usize) -> Result<Term> {
        let by_second = self.awaits_type(yes) && self.datatype_of(ty).is_none();
        let mut part = |sexp, ty: &Ty| self.term(sexp, ty, depth + 1).map(Arc::new);
        if by_second {
            let (test, no) = (part(test, &Ty::Bool)?, part(no, ty)?);
            return Ok(Term::If(test, part(yes, ty)?, no));
        }
        Ok(Term::If(part(test, &Ty::Bool)?, part(yes, ty)?, part(no, ty)?))
    }

    #[inline(never)]
    fn lambda(
        &mut self,
        params: &'a Sexp,
        body: &'a Sexp,
        span: Span,
        expected: &Ty,
        depth: usize,
    ) -> Result<Term> {
        let params = self.types.binders(params)?;
        let result = self.unknowns.fresh();
        self.agree(expected, &arrows(&params, result.clone()), span)?;
        Ok(lambdas(&params, self.under(&params, body, &result, depth)?))
    }

    #[inline(never)]
    fn record(
        &mut self,
        items: &'a [Sexp],
        span: Span,
        expected: &Ty,
        depth: usize,
    ) -> Result<Term> {
        let fields = fields(items)?;
        let tys = fields.iter().map(|(name, _)| (name.to_string(), self.unknowns.fresh()));
        let ty = Ty::Record(tys.collect());
        self.agree(expected, &ty, span)?;
        let mut terms = Vec::with_capacity(fields.len());
        for ((name, value), ty) in fields.into_iter().zip(ty.children()) {
            terms.push((name.to_owned(), self.term(value, ty, depth + 1)?));
        }
        Ok(Term::Record(terms))
    }

    #[inline(never)]
    fn field(
        &mut self,
        record: &'a Sexp,
        path: &[Sexp],
        span: Span,
        expected: &Ty,
        depth: usize,
    ) -> Result<Term> {
        let mut ty = self.unknowns.fresh();
        let mut term = self.term(record, &ty, depth + path.len())?;
        for field in path {
            let name = field.name("a field")?;
            let found = match self.unknowns.head(&ty) {
                Ty::Record(fields) => fields.iter().find(|(field, _)| field == name),
                ty if is_unknown(ty) => return Err(self.unsolved(Failure::Unsolved, record.span)),
                _ => None,
            };
            let Some((_, found)) = found.cloned() else {
                return Err(field.error(format!("{} has no field `{name}`", self.show(&ty))));
            };
            (term, ty) = (Term::Field(Arc::new(term), name.to_owned()), found);
        }
        self.agree(expected, &ty, span).map(|()| term)
    }
}
