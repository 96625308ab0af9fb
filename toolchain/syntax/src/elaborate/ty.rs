//! Elaborates types.

use std::cell::Cell;

use oath_kernel::lang::{Env, Hash, MAX_TYPE_SIZE, MAX_TYPE_WORK, Ty, TypeError};

use super::recovery::Faults;
use super::resolve::require_distinct;
use super::scope::{Scope, TypeName};
use super::unknown;
use crate::diagnostic::{Problem, Result, Span, counted};
use crate::names::Declaration;
use crate::reader::{Node, Sexp};
use crate::reserved::built_in_type;
use crate::{Form, Source};

pub(super) type Binder<'a> = (&'a str, Ty);

/// What the names in a type can mean.
#[derive(Clone, Copy)]
pub(super) struct Types<'a> {
    pub env: &'a Env,
    pub scope: Scope<'a>,
    pub params: &'a [String],
    /// The datatype whose constructors these are.
    pub declaring: Option<&'a Form>,
    /// The type nodes built for this form so far.
    pub work: &'a Cell<usize>,
    /// The text of the source.
    pub text: &'a str,
    /// Where errors go, if more than the first is wanted.
    pub faults: Option<&'a Faults>,
}

pub(super) fn too_large(span: Span) -> Problem {
    span.limit(TypeError::TypeTooLarge.to_string())
}

/// The fields of a record or of a record type, sorted.
pub(super) fn fields(items: &[Sexp]) -> Result<Vec<(&str, &Sexp)>> {
    let (pairs, odd) = items.as_chunks();
    if let [last] = odd {
        return Err(last.error("a record is written in pairs: {field VALUE field VALUE ...}"));
    }
    let fields = pairs.iter().map(|[name, value]| Ok((name.name("a field")?, name, value)));
    let mut fields = fields.collect::<Result<Vec<_>>>()?;
    fields.sort_by_key(|(name, ..)| *name);
    if let Some([_, (name, at, _)]) = fields.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(at.error(format!("the field `{name}` is given twice")));
    }
    Ok(fields.into_iter().map(|(name, _, value)| (name, value)).collect())
}

impl<'a> Types<'a> {
    pub fn new(env: &'a Env, scope: Scope<'a>, source: &'a Source, work: &'a Cell<usize>) -> Self {
        Self { env, scope, params: &[], declaring: None, work, text: source.text(), faults: None }
    }

    /// Fails with `problem`, unless it can be noted so that other errors are found too.
    pub fn recover(&self, problem: Problem) -> Result<()> {
        match self.faults {
            Some(faults) => faults.note(problem, faults.count()),
            None => Err(problem),
        }
    }

    /// All of `parts`, which do not depend on each other, so that each may have an error of its own.
    pub fn each<T>(&self, parts: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
        let (mut all, mut failed) = (Vec::new(), None);
        for part in parts {
            match part {
                Ok(part) => all.push(part),
                Err(problem) => self.recover(failed.insert(problem).clone())?,
            }
        }
        failed.map_or(Ok(all), Err)
    }

    /// Accounts for `ty` with `args` substituted, before it is built.
    pub fn fits(&self, ty: &Ty, args: &[Ty], span: Span) -> Result<()> {
        let size = ty.size_with(args);
        self.work.update(|work| work + size);
        if size > MAX_TYPE_SIZE || self.work.get() > MAX_TYPE_WORK {
            return Err(too_large(span));
        }
        Ok(())
    }

    /// The datatype that `name` stands for.
    pub fn datatype(&self, name: &str) -> Option<&'a Declaration> {
        self.scope.declared(name).filter(|bound| self.env.data(&bound.hash()).is_some())
    }

    /// `[(x TYPE) ...]`
    pub fn binders<'s>(&self, sexp: &'s Sexp) -> Result<Vec<Binder<'s>>> {
        let binders = sexp.brackets().ok_or_else(|| sexp.error("expected [(name TYPE) ...]"))?;
        if binders.len() > MAX_TYPE_SIZE {
            return Err(sexp.error(format!("more than the limit of {MAX_TYPE_SIZE} variables")));
        }
        let binder = |binder: &'s Sexp| match binder.parens() {
            Some([name, ty]) => Ok((self.variable(name, false)?, self.ty(ty)?)),
            _ => Err(binder.error("expected (name TYPE)")),
        };
        require_distinct(binders.iter().filter_map(|binder| binder.parens()?.first()))?;
        self.each(binders.iter().map(binder))
    }

    pub fn all(&self, sexps: &[Sexp]) -> Result<Vec<Ty>> {
        self.each(sexps.iter().map(|sexp| self.ty(sexp)))
    }

    pub fn ty(&self, sexp: &Sexp) -> Result<Ty> {
        let ty = self.part(sexp, &mut (2 * MAX_TYPE_SIZE))?;
        self.fits(&ty, &[], sexp.span).map(|()| ty)
    }

    /// `room` counts down the nodes built, since each use of an alias can add thousands.
    fn part(&self, sexp: &Sexp, room: &mut usize) -> Result<Ty> {
        let too_large = || too_large(sexp.span);
        *room = room.checked_sub(1).ok_or_else(too_large)?;
        let (head, args) = match &sexp.node {
            Node::Symbol(_) => (sexp, &[][..]),
            Node::Parens(items) if !items.is_empty() => (&items[0], &items[1..]),
            Node::Braces(items) => {
                let field = |(name, ty): (&str, _)| Ok((name.to_owned(), self.part(ty, room)?));
                return fields(items)?
                    .into_iter()
                    .map(field)
                    .collect::<Result<_>>()
                    .map(Ty::Record);
            }
            _ => return Err(sexp.error("expected a type")),
        };
        let name = head.name("a type")?;
        if name == "->" && args.len() < 2 {
            return Err(sexp.error("a function type is written (-> ARGUMENT ... RESULT)"));
        }
        let ty = if name == "->" { None } else { Some(self.named(name, head)?) };
        let mut args = args.iter().map(|arg| self.part(arg, room)).collect::<Result<Vec<_>>>()?;
        args.shrink_to_fit();
        let Some((params, ty)) = ty else {
            let arrow = |to, from| Ty::Fun(Box::new(from), Box::new(to));
            return Ok(args.into_iter().rev().reduce(arrow).expect("at least two types"));
        };
        if args.len() != params {
            let takes = counted(params, "type argument");
            return Err(sexp.error(format!("`{name}` takes {takes}, not {}", args.len())));
        }
        Ok(match ty {
            Named::Plain(ty) => ty,
            Named::Data(hash) => Ty::Data(hash, args),
            Named::Declaring => Ty::Rec(args),
            Named::Alias(ty) => {
                let given: usize = args.iter().map(|arg| arg.size_with(&[])).sum();
                let added = ty.size_with(&args).saturating_sub(given + 1);
                *room = room.checked_sub(added).ok_or_else(too_large)?;
                ty.substitute(&args)
            }
        })
    }

    /// How many arguments the type `name` takes, and what it is.
    fn named(&self, name: &str, at: &Sexp) -> Result<(usize, Named<'a>)> {
        if let Some(ty) = built_in_type(name) {
            Ok((0, Named::Plain(ty)))
        } else if let Some(index) = self.params.iter().position(|param| param == name) {
            Ok((0, Named::Plain(Ty::Var(index as u32))))
        } else if self.declaring.is_some_and(|form| [form.word(), form.name()].contains(&name)) {
            Ok((self.params.len(), Named::Declaring))
        } else if let Some(found) = self.scope.ty(self.env, name, at.span)? {
            Ok(match found {
                TypeName::Alias(alias) => (alias.params, Named::Alias(&alias.ty)),
                TypeName::Declared(declared) => {
                    let params = self.env.data(&declared.hash()).map_or(0, |data| data.type_params);
                    (params as usize, Named::Data(declared.identity))
                }
            })
        } else if name.len() == 1 && name.starts_with(char::is_lowercase) {
            Err(at.error(format!(
                "unknown type `{name}`; a definition declares its type parameters in `[...]`, \
                 and a property uses concrete types, such as Int"
            )))
        } else {
            let stored = self.scope.names.iter().filter(|(hash, _)| self.env.data(hash).is_some());
            let declared = self.params.iter().chain(self.scope.aliases());
            let known = stored.map(|(_, naming)| &naming.name).chain(declared).map(String::as_str);
            Err(at.error(unknown("type", name, known.chain(["Int", "Rat", "Float", "Bool"]))))
        }
    }
}

enum Named<'a> {
    Plain(Ty),
    Data(Hash),
    Declaring,
    Alias(&'a Ty),
}
