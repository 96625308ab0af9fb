//! Elaborates `match`: reads its patterns, and builds the tests that [`Decider`] chooses.

use std::sync::Arc;

use oath_kernel::lang::{Prim, Term, Ty};

use super::call::Mention;
use super::decision::{Decider, Decision, Pattern, Subject, Undecided};
use super::resolve::require_distinct;
use super::term::{Body, within_limit};
use crate::Constructor;
use crate::diagnostic::{Result, Span};
use crate::reader::{Node, Sexp, character};

/// The subject of a match that tests it once, and so needs no variable for it.
const UNNAMED: Subject = usize::MAX / 2;

/// The words that `pattern` binds, nested patterns included, from left to right.
pub(super) fn variables(pattern: &Sexp) -> Vec<&Sexp> {
    let (mut found, mut pending) = (Vec::new(), vec![pattern]);
    while let Some(next) = pending.pop() {
        match next.parens() {
            Some(items) => pending.extend(items.iter().skip(1).rev()),
            None if is_literal(next) => {}
            None => found.push(next),
        }
    }
    found
}

fn is_literal(sexp: &Sexp) -> bool {
    match &sexp.node {
        Node::Symbol(word) => word.parse::<bool>().is_ok() || character(word).is_some(),
        node => matches!(node, Node::Number(_) | Node::Text(_)),
    }
}

/// One match, while its terms are built.
struct Arms<'a, 'e> {
    bodies: Vec<&'a Sexp>,
    /// The value, until its one test takes it.
    unnamed: Option<Term>,
    expected: &'e Ty,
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
        let (ty, outer) = (self.unknowns.fresh(), self.locals.len());
        let value = self.term(value, &ty, depth + 1)?;
        let (root, decision, bodies) = self.decide(&value, &ty, arms, span, depth)?;
        let mut arms = Arms { bodies, unnamed: Some(value), expected };
        let term = self.build(decision, &mut arms, depth + self.locals.len() - outer)?;
        self.unbind(outer);
        Ok(match arms.unnamed.filter(|_| root == outer) {
            Some(value) => Term::Let(ty, Arc::new(value), Arc::new(term)),
            None => term,
        })
    }

    /// The subject, its tests and each arm's result. If `value` needs a variable, this binds one.
    #[inline(never)]
    fn decide(
        &mut self,
        value: &Term,
        ty: &Ty,
        arms: &'a [Sexp],
        span: Span,
        depth: usize,
    ) -> Result<(Subject, Decision<'a>, Vec<&'a Sexp>)> {
        let (mut written, mut patterns, mut bodies) = (Vec::new(), Vec::new(), Vec::new());
        for arm in arms {
            let Some([pattern, body]) = arm.parens() else {
                return Err(arm.error("expected (PATTERN RESULT), such as ((Cons x rest) x)"));
            };
            patterns.push(self.whole_pattern(pattern, ty, depth)?);
            written.push(pattern);
            bodies.push(body);
        }
        let tests = || patterns.iter().filter(|pattern| !matches!(pattern, Pattern::Any(..)));
        let root = match (value, tests().count()) {
            (Term::Var(index), _) => self.locals.len() - 1 - *index as usize,
            (_, 1) => UNNAMED,
            (_, 2..) if !tests().any(|pattern| matches!(pattern, Pattern::Literal(..))) => UNNAMED,
            _ => {
                self.bind("", ty.clone());
                self.locals.len() - 1
            }
        };
        let names = self.types.scope.names;
        let mut decider = Decider::new(self.types.env, names, self.types.text, root);
        let decision = decider.decide(&patterns, self.locals.len()).map_err(|why| match why {
            Undecided::Missing(missing) => {
                span.error(format!("this match has no arm for `{}`", missing.join("`, `")))
            }
            Undecided::TooLarge => {
                span.limit("these patterns need too many tests; split the match")
            }
        })?;
        if let Some(idle) = decider.reached.iter().position(|ways| *ways == 0) {
            return Err(written[idle].error(match &patterns[idle] {
                Pattern::Constructor(ctor, fields)
                    if fields.iter().all(|field| matches!(field, Pattern::Any(..))) =>
                {
                    format!("there is already an arm for `{}`", names.constructor_name(*ctor))
                }
                _ => "this arm is never reached, since those above it take all its values".into(),
            }));
        }
        for (body, ways) in bodies.iter().zip(decider.reached) {
            self.copy((body.span.end - body.span.start).saturating_mul(ways - 1), span)?;
        }
        Ok((root, decision, bodies))
    }

    fn build(
        &mut self,
        decision: Decision<'a>,
        arms: &mut Arms<'a, '_>,
        depth: usize,
    ) -> Result<Term> {
        within_limit(depth, arms.bodies[0].span)?;
        match decision {
            Decision::Arm(arm, variables) => {
                for (subject, name, ty) in &variables {
                    self.locals[*subject] = (name, ty.clone());
                    self.positions.entry(name).or_default().push(*subject);
                }
                let body = self.term(arms.bodies[arm], arms.expected, depth);
                for (subject, name, _) in variables {
                    self.locals[subject].0 = "";
                    self.positions.get_mut(name).and_then(Vec::pop);
                }
                body
            }
            Decision::Constructors(subject, branches) => {
                let (value, outer) = (self.subject(subject, arms), self.locals.len());
                let (hash, mut terms) =
                    (branches[0].0.hash, vec![Term::Bool(false); branches.len()]);
                for (ctor, fields, next) in branches {
                    // No word is empty, so nothing can mention a field until an arm names it.
                    (0..fields).for_each(|_| self.bind("", Ty::Bool));
                    terms[ctor.index as usize] = self.build(next, arms, depth + 1)?;
                    self.unbind(outer);
                }
                Ok(Term::Match(hash, Arc::new(value), terms))
            }
            Decision::Test(subject, literal, branches) => {
                let (value, [yes, no]) = (self.subject(subject, arms), *branches);
                let test = match literal {
                    Some(literal) => Term::Prim(Prim::Eq, vec![value, literal]),
                    None => value,
                };
                let mut branch = |next| self.build(next, arms, depth + 1).map(Arc::new);
                Ok(Term::If(Arc::new(test), branch(yes)?, branch(no)?))
            }
        }
    }

    fn subject(&self, subject: Subject, arms: &mut Arms) -> Term {
        let unnamed = arms.unnamed.take_if(|_| subject == UNNAMED);
        unnamed.unwrap_or_else(|| Term::Var((self.locals.len() - 1 - subject) as u32))
    }

    /// The pattern of an arm. A lone word there is more likely a misspelt constructor than a variable.
    pub fn whole_pattern(
        &mut self,
        pattern: &'a Sexp,
        ty: &Ty,
        depth: usize,
    ) -> Result<Pattern<'a>> {
        match pattern.symbol() {
            Some("_") => Ok(Pattern::Any("", ty.clone())),
            Some("else") => {
                Err(pattern.error("the arm for all other values is written (_ RESULT)"))
            }
            Some(_) if !is_literal(pattern) => Err(pattern.error(
                "a pattern is a constructor in parentheses, such as (Nil) or (Cons x rest), a \
                 literal, or `_`",
            )),
            _ => {
                require_distinct(variables(pattern).into_iter())?;
                self.pattern(pattern, ty, depth)
            }
        }
    }

    #[inline(never)]
    fn pattern(&mut self, pattern: &'a Sexp, ty: &Ty, depth: usize) -> Result<Pattern<'a>> {
        within_limit(depth, pattern.span)?;
        if is_literal(pattern) {
            let letter = pattern.symbol().and_then(character);
            let term = match letter {
                Some(letter) => self.number(&Term::Int(u32::from(letter).into()), pattern.span, ty),
                None => self.node(pattern, ty, depth + 1),
            };
            return Ok(match term? {
                Term::Bool(truth) => Pattern::Truth(truth),
                term => Pattern::Literal(term, pattern.span),
            });
        }
        let Some([head, fields @ ..]) = pattern.parens() else {
            return Ok(Pattern::Any(self.types.variable(pattern, true)?, ty.clone()));
        };
        let name = head.name("a constructor")?;
        if name == "list" && !self.types.scope.is_constructor(name) {
            return self.list_pattern(fields, pattern.span, ty, depth);
        }
        let mention = Mention { name, span: head.span, type_args: &[] };
        let ctor = self.constructor(name, head.span, self.datatype_of(ty))?;
        let (args, tys) = self.instantiate(ctor, mention, fields.len(), ty)?;
        self.agree(ty, &Ty::Data(ctor.hash, args), pattern.span)?;
        self.note_field_names(ctor, fields);
        let fields = fields.iter().zip(&tys).map(|(field, ty)| self.pattern(field, ty, depth + 1));
        Ok(Pattern::Constructor(ctor, fields.collect::<Result<_>>()?))
    }

    fn list_pattern(
        &mut self,
        items: &'a [Sexp],
        span: Span,
        ty: &Ty,
        depth: usize,
    ) -> Result<Pattern<'a>> {
        within_limit(depth, span)?;
        let Some((item, rest)) = items.split_first() else {
            return Ok(Pattern::Constructor(
                self.cell(["List", "Nil"], 0, span, ty)?.0,
                Vec::new(),
            ));
        };
        let (ctor, _, tys) = self.cell(["List", "Cons"], 2, span, ty)?;
        let item = self.pattern(item, &tys[0], depth + 1)?;
        Ok(Pattern::Constructor(
            ctor,
            vec![item, self.list_pattern(rest, span, &tys[1], depth + 1)?],
        ))
    }

    /// Keeps the first real name that each field of `ctor` is given.
    fn note_field_names(&mut self, ctor: Constructor, fields: &[Sexp]) {
        if fields.is_empty() {
            return;
        }
        let kept =
            self.field_names.entry(self.types.scope.names.constructor_name(ctor)).or_default();
        kept.resize(fields.len(), "_".to_owned());
        for (kept, field) in kept.iter_mut().zip(fields).filter(|(kept, _)| *kept == "_") {
            if let Some(name) = field.symbol().filter(|_| !is_literal(field)) {
                name.clone_into(kept);
            }
        }
    }
}
