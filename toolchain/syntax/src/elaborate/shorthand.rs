//! Forms that stand for longer ones. Each gives the very term that its longhand gives.

use std::sync::Arc;

use oath_kernel::lang::{Prim, Term, Ty};

use super::term::{Body, within_limit};
use super::ty::fields;
use super::unify::{Failure, is_unknown};
use crate::diagnostic::{Result, Span};
use crate::reader::Sexp;

/// Shorthand repeats terms, and nested repetition would grow exponentially.
const MOST_COPIED: usize = 2_000_000;

impl<'a> Body<'a> {
    /// `word` is one for which [`is_shorthand`](crate::reserved::is_shorthand) holds.
    #[inline(never)]
    pub fn shorthand(
        &mut self,
        word: &str,
        args: &'a [Sexp],
        span: Span,
        expected: &Ty,
        depth: usize,
    ) -> Result<Term> {
        match (word, args) {
            ("cond", [clauses @ .., last]) => self.clauses(clauses, last, expected, depth),
            ("cond", _) => Err(span.error("expected (cond (CONDITION RESULT) ... (else RESULT))")),
            ("with", [record, changes @ ..]) if changes.len() > 1 => {
                self.updated(record, changes, span, expected, depth)
            }
            ("with", _) => Err(span.error("expected (with RECORD field VALUE ...)")),
            ("=>", [premise, conclusion]) => {
                let mut part = |sexp| self.term(sexp, &Ty::Bool, depth + 1).map(Arc::new);
                let term = Term::If(part(premise)?, part(conclusion)?, Arc::new(Term::Bool(true)));
                self.agree(expected, &Ty::Bool, span).map(|()| term)
            }
            ("!=", [_, _]) => {
                let equal = self.operands(Prim::Eq, args, span, expected, depth + 1)?;
                Ok(Term::Prim(Prim::Not, vec![Term::Prim(Prim::Eq, equal)]))
            }
            (_, [_, _]) => {
                let prim = if word == ">" { Prim::Lt } else { Prim::Le };
                let mut operands = self.operands(prim, args, span, expected, depth)?;
                operands.reverse();
                Ok(Term::Prim(prim, operands))
            }
            _ => Err(span.error(format!("`{word}` takes 2 operands, not {}", args.len()))),
        }
    }

    fn clauses(
        &mut self,
        clauses: &'a [Sexp],
        last: &'a Sexp,
        expected: &Ty,
        depth: usize,
    ) -> Result<Term> {
        let mut tested = Vec::new();
        for clause in clauses {
            let Some([test, result]) = clause.parens() else {
                return Err(clause.error("expected (CONDITION RESULT)"));
            };
            if test.symbol() == Some("else") {
                return Err(test.error("`else` comes last; no clause after it would be reached"));
            }
            let depth = depth + tested.len() + 1;
            tested.push((self.term(test, &Ty::Bool, depth)?, self.term(result, expected, depth)?));
        }
        let otherwise = match last.parens() {
            Some([test, result]) if test.symbol() == Some("else") => result,
            _ => return Err(last.error("a `cond` ends in (else RESULT)")),
        };
        let otherwise = self.term(otherwise, expected, depth + tested.len())?;
        Ok(tested.into_iter().rfold(otherwise, |rest, (test, result)| {
            Term::If(Arc::new(test), Arc::new(result), Arc::new(rest))
        }))
    }

    fn updated(
        &mut self,
        record: &'a Sexp,
        changes: &'a [Sexp],
        span: Span,
        expected: &Ty,
        depth: usize,
    ) -> Result<Term> {
        fields(changes)?;
        let old = Arc::new(self.term(record, expected, depth + 2)?);
        let declared = match self.unknowns.head(expected).clone() {
            Ty::Record(declared) => declared,
            ty if is_unknown(&ty) => return Err(self.unsolved(Failure::Unsolved, record.span)),
            ty => return Err(record.error(format!("{} is not a record", self.show(&ty)))),
        };
        let copies = declared.len().saturating_sub(changes.len() / 2 + 1);
        self.copy(old.subterms().count().saturating_mul(copies), span)?;
        let copied =
            |(name, _): &(String, Ty)| (name.clone(), Term::Field(old.clone(), name.clone()));
        let mut terms = Vec::from_iter(declared.iter().map(copied));
        for [field, value] in changes.as_chunks().0 {
            let name = field.name("a field")?;
            let Some(at) = declared.iter().position(|(known, _)| known == name) else {
                return Err(field.error(format!("{} has no field `{name}`", self.show(expected))));
            };
            terms[at].1 = self.term(value, &declared[at].1, depth + 1)?;
        }
        Ok(Term::Record(terms))
    }

    /// Accounts for `size` more of what the longhand would repeat.
    pub fn copy(&mut self, size: usize, span: Span) -> Result<()> {
        self.copied = self.copied.saturating_add(size);
        match self.copied > MOST_COPIED {
            true => Err(span.limit(
                "this is too large once it is written out; give the parts that it repeats a name",
            )),
            false => Ok(()),
        }
    }

    /// `(let (x TYPE VALUE) BODY)`, or several bindings in brackets. A type may be left out.
    #[inline(never)]
    pub fn binding(
        &mut self,
        args: &'a [Sexp],
        span: Span,
        expected: &Ty,
        depth: usize,
    ) -> Result<Term> {
        let shape = || span.error("expected (let [(name VALUE) (name TYPE VALUE) ...] BODY)");
        let [bindings, body] = args else { return Err(shape()) };
        let (outer, mut bound) = (self.locals.len(), Vec::new());
        for binding in bindings.brackets().unwrap_or(std::slice::from_ref(bindings)) {
            let (name, ty, value) = match binding.parens() {
                Some([name, value]) => (name, self.unknowns.fresh(), value),
                Some([name, ty, value]) => (name, self.types.ty(ty)?, value),
                _ => return Err(shape()),
            };
            within_limit(depth + bound.len(), binding.span)?;
            let name = self.types.variable(name, false)?;
            bound.push((ty.clone(), self.term(value, &ty, depth + bound.len() + 1)?));
            self.bind(name, ty);
        }
        let body = self.term(body, expected, depth + bound.len())?;
        self.unbind(outer);
        let around = |body, (ty, value)| Term::Let(ty, Arc::new(value), Arc::new(body));
        Ok(bound.into_iter().rfold(body, around))
    }
}
