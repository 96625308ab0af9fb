//! Elaborates `match`, nested patterns included.

use std::sync::Arc;

use oath_kernel::lang::{Term, Ty};

use super::call::Mention;
use super::resolve::require_distinct;
use super::term::{Body, within_limit};
use crate::Constructor;
use crate::diagnostic::{Result, Span};
use crate::reader::Sexp;

/// A nested pattern, and the position among the locals of the field that it takes apart.
type Nested<'a> = (&'a Sexp, usize);

/// The words that `pattern` binds, nested patterns included, from left to right.
fn variables(pattern: &Sexp) -> Vec<&Sexp> {
    let (mut found, mut pending) = (Vec::new(), vec![pattern]);
    while let Some(next) = pending.pop() {
        match next.parens() {
            Some(items) => pending.extend(items.iter().skip(1).rev()),
            None => found.push(next),
        }
    }
    found
}

impl<'a> Body<'a> {
    #[inline(never)]
    pub fn cases(
        &mut self,
        value: &'a Sexp,
        arms: &'a [Sexp],
        span: Span,
        expected: &Ty,
        depth: usize,
    ) -> Result<Term> {
        let ty = self.unknowns.fresh();
        let value = self.term(value, &ty, depth + 1)?;
        let mut bodies: Vec<Option<Term>> = Vec::new();
        for arm in arms {
            let Some([pattern, body]) = arm.parens() else {
                return Err(arm.error("expected ((Constructor x ...) RESULT)"));
            };
            require_distinct(variables(pattern).into_iter())?;
            let (outer, mut pending) = (self.locals.len(), Vec::new());
            let (ctor, count) = self.pattern(pattern, &ty, &mut pending)?;
            bodies.resize(count, None);
            if bodies[ctor.index as usize].is_some() {
                let name = self.types.scope.names.constructor_name(ctor);
                return Err(pattern.error(format!("there is already an arm for `{name}`")));
            }
            bodies[ctor.index as usize] = Some(self.arm(pending, body, expected, depth + 1)?);
            self.unbind(outer);
        }
        self.exhaustive(value, &ty, bodies, span)
    }

    #[inline(never)]
    fn exhaustive(
        &self,
        value: Term,
        ty: &Ty,
        bodies: Vec<Option<Term>>,
        span: Span,
    ) -> Result<Term> {
        let hash = self.datatype_of(ty).expect("the first pattern fixed the type");
        let missing: Vec<String> = (0..)
            .zip(&bodies)
            .filter(|(_, body)| body.is_none())
            .map(|(index, _)| self.types.scope.names.constructor_name(Constructor { hash, index }))
            .collect();
        if !missing.is_empty() {
            return Err(span.error(format!("this match has no arm for `{}`", missing.join("`, `"))));
        }
        Ok(Term::Match(hash, Arc::new(value), bodies.into_iter().flatten().collect()))
    }

    /// `body` inside one single-armed match for each nested pattern, the leftmost outermost.
    #[inline(never)]
    fn arm(
        &mut self,
        mut pending: Vec<Nested<'a>>,
        body: &'a Sexp,
        ty: &Ty,
        depth: usize,
    ) -> Result<Term> {
        let mut matches = Vec::new();
        while let Some((pattern, position)) = pending.pop() {
            within_limit(depth + matches.len(), pattern.span)?;
            let index = (self.locals.len() - 1 - position) as u32;
            let field = self.locals[position].1.clone();
            let (ctor, count) = self.pattern(pattern, &field, &mut pending)?;
            if count > 1 {
                return Err(pattern.error(
                    "a nested pattern needs a type with one constructor; name this field and match on it",
                ));
            }
            matches.push((ctor.hash, index));
        }
        let body = self.term(body, ty, depth + matches.len())?;
        Ok(matches.into_iter().rfold(body, |body, (hash, index)| {
            Term::Match(hash, Arc::new(Term::Var(index)), vec![body])
        }))
    }

    /// Binds the fields of `pattern`, which takes apart a `ty`, and stacks its nested patterns.
    /// Returns its constructor, and how many the datatype has.
    #[inline(never)]
    fn pattern(
        &mut self,
        pattern: &'a Sexp,
        ty: &Ty,
        pending: &mut Vec<Nested<'a>>,
    ) -> Result<(Constructor, usize)> {
        let Some([head, fields @ ..]) = pattern.parens() else {
            return Err(pattern.error(match pattern.symbol() {
                Some("_" | "else") => "there are no wildcard arms; give each constructor its own",
                _ => "a pattern is a constructor in parentheses, such as (Nil) or (Cons x rest)",
            }));
        };
        let name = head.name("a constructor")?;
        let mention = Mention { name, span: head.span, type_args: &[] };
        let ctor = self.constructor(name, head.span, self.datatype_of(ty))?;
        let (args, tys) = self.instantiate(ctor, mention, fields.len(), ty)?;
        self.agree(ty, &Ty::Data(ctor.hash, args), pattern.span)?;

        let first = self.locals.len();
        for (field, ty) in fields.iter().zip(tys) {
            // No word is empty, so nothing can mention the field behind a nested pattern.
            let name =
                if field.parens().is_some() { "" } else { self.types.variable(field, true)? };
            self.bind(name, ty);
        }
        let nested = fields.iter().enumerate().filter(|(_, field)| field.parens().is_some());
        pending.extend(nested.rev().map(|(index, field)| (field, first + index)));
        self.note_field_names(&self.types.scope.names.constructor_name(ctor), first);
        Ok((ctor, self.declaration(ctor, mention)?.ctors.len()))
    }

    /// Keeps the first real name that each field of `ctor` is given.
    fn note_field_names(&mut self, ctor: &str, first: usize) {
        let given = &self.locals[first..];
        if given.is_empty() {
            return;
        }
        let kept = self.field_names.entry(ctor.to_owned()).or_default();
        kept.resize(given.len(), "_".to_owned());
        for (kept, (name, _)) in kept.iter_mut().zip(given) {
            if kept == "_" && !name.is_empty() {
                *kept = name.to_string();
            }
        }
    }
}
