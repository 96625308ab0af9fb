//! Elaborates calls, constructors, primitives, and list and string literals.

use std::sync::Arc;

use oath_kernel::lang::{Data, Prim, Term, Ty, byte_list};

use super::resolve::Head;
use super::term::{Body, within_limit};
use super::unify::is_unknown;
use crate::diagnostic::{Result, Span, counted};
use crate::reader::Sexp;
use crate::{Constructor, References};

/// A name in use, and the type arguments written after it.
#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    pub name: &'a str,
    pub span: Span,
    pub type_args: &'a [Sexp],
}

impl<'a> Body<'a> {
    /// `head` applied to `args`, of which there may be none.
    #[inline(never)]
    pub fn call(
        &mut self,
        head: &'a Sexp,
        mut args: &'a [Sexp],
        span: Span,
        expected: &Ty,
        depth: usize,
    ) -> Result<Term> {
        let (function, ty) = if let Some(name) = head.symbol() {
            let type_args = args.first().and_then(Sexp::brackets);
            args = &args[usize::from(type_args.is_some())..];
            let mention =
                Mention { name, span: head.span, type_args: type_args.unwrap_or_default() };
            match self.resolve(mention, expected)? {
                Head::Value(term, ty) => (term, ty),
                Head::Constructor(ctor) => {
                    return self.construct(ctor, mention, args, span, expected, depth);
                }
            }
        } else {
            let ty = self.unknowns.fresh();
            (self.term(head, &ty, depth + args.len())?, ty)
        };
        within_limit(depth + args.len(), span)?;
        let (params, result) = self.parameters(head, ty, args)?;
        // A wrong result is reported last, when the arguments have filled in its type.
        let fitted = self.unknowns.unify(expected, &result);
        let mut term = function;
        for (index, (arg, ty)) in args.iter().zip(&params).enumerate() {
            let arg = self.term(arg, ty, depth + args.len() - index)?;
            term = Term::App(Arc::new(term), Arc::new(arg));
        }
        fitted.or_else(|_| self.agree(expected, &result, span)).map(|()| term)
    }

    /// Splits a function type into one parameter for each of `args`, and the rest.
    #[inline(never)]
    fn parameters(&mut self, head: &Sexp, mut ty: Ty, args: &[Sexp]) -> Result<(Vec<Ty>, Ty)> {
        let mut params = Vec::with_capacity(args.len());
        for arg in args {
            if is_unknown(self.unknowns.head(&ty)) {
                let (from, to) = (self.unknowns.fresh(), self.unknowns.fresh());
                self.agree(&ty, &Ty::Fun(Box::new(from), Box::new(to)), arg.span)?;
            }
            if is_unknown(&ty) {
                ty = self.unknowns.head(&ty).clone();
            }
            let Ty::Fun(from, to) = ty else {
                let name = head.symbol().map_or("this".to_owned(), |name| format!("`{name}`"));
                return Err(head.error(match params.len() {
                    0 => format!("{name} has type {}, so it cannot be called", self.show(&ty)),
                    count => {
                        format!("{name} takes {}, not {}", counted(count, "argument"), args.len())
                    }
                }));
            };
            params.push(*from);
            ty = *to;
        }
        Ok((params, ty))
    }

    /// The written type arguments, or unknowns if there are none.
    pub fn type_args(&mut self, mention: Mention<'a>, count: u32) -> Result<Vec<Ty>> {
        let Mention { name, span, type_args } = mention;
        if type_args.len() == count as usize {
            return self.types.all(type_args);
        }
        if !type_args.is_empty() {
            let takes = counted(count as usize, "type argument");
            return Err(span.error(format!("`{name}` takes {takes}, not {}", type_args.len())));
        }
        let args: Vec<Ty> = (0..count).map(|_| self.unknowns.fresh()).collect();
        self.omitted.push((args.clone(), name, span));
        Ok(args)
    }

    /// Names come from metadata, which may not match the definitions.
    pub fn declaration(&self, ctor: Constructor, mention: Mention) -> Result<&'a Data> {
        let data = self.types.env.data(&self.types.scope.names.hash_of(&ctor.hash));
        data.filter(|data| (ctor.index as usize) < data.ctors.len()).ok_or_else(|| {
            mention.span.error(format!("the datatype of `{}` is missing or damaged", mention.name))
        })
    }

    /// The type arguments and field types of `ctor`, given `fields` fields, where a value of type
    /// `expected` is wanted. The caller checks that it makes one.
    #[inline(never)]
    pub fn instantiate(
        &mut self,
        ctor: Constructor,
        mention: Mention<'a>,
        fields: usize,
        expected: &Ty,
    ) -> Result<(Vec<Ty>, Vec<Ty>)> {
        let data = self.declaration(ctor, mention)?;
        let declared = self.types.scope.names.fields(self.types.env, ctor);
        let declared = declared.expect("the constructor exists, and has a name");
        if declared.len() != fields {
            let (name, has) = (mention.name, counted(declared.len(), "field"));
            return Err(mention.span.error(format!("`{name}` has {has}, not {fields}")));
        }
        let args = match self.unknowns.head(expected) {
            Ty::Data(hash, args) if *hash == ctor.hash && mention.type_args.is_empty() => {
                args.clone()
            }
            _ => self.type_args(mention, data.type_params)?,
        };
        for field in declared {
            self.require_readable(field, mention)?;
            self.types.fits(field, &args, mention.span)?;
        }
        let fields = declared.iter().map(|field| field.substitute(&args)).collect();
        Ok((args, fields))
    }

    #[inline(never)]
    fn construct(
        &mut self,
        ctor: Constructor,
        mention: Mention<'a>,
        args: &'a [Sexp],
        span: Span,
        expected: &Ty,
        depth: usize,
    ) -> Result<Term> {
        let (type_args, tys) = self.instantiate(ctor, mention, args.len(), expected)?;
        self.agree(expected, &Ty::Data(ctor.hash, type_args.clone()), span)?;
        let mut fields = Vec::with_capacity(args.len());
        for (arg, ty) in args.iter().zip(&tys) {
            fields.push(self.term(arg, ty, depth + 1)?);
        }
        Ok(Term::Ctor(ctor.hash, ctor.index, type_args, fields))
    }

    #[inline(never)]
    pub fn list(&mut self, items: &'a [Sexp], span: Span, ty: &Ty, depth: usize) -> Result<Term> {
        within_limit(depth + items.len(), span)?;
        self.chain(
            ["List", "Nil", "Cons"],
            items.iter().enumerate(),
            span,
            ty,
            |body, (index, item), ty| body.term(item, ty, depth + index + 1),
        )
    }

    #[inline(never)]
    pub fn text(&mut self, text: &str, span: Span, ty: &Ty, depth: usize) -> Result<Term> {
        within_limit(depth + text.chars().count(), span)?;
        self.chain(["Str", "SNil", "SCons"], text.chars(), span, ty, |body, c, ty| {
            body.agree(ty, &Ty::Int, span).map(|()| Term::Int(u32::from(c).into()))
        })
    }

    /// `(cons item (cons item ... (nil)))`, built without recursion.
    fn chain<T>(
        &mut self,
        [usual, nil, cons]: [&'static str; 3],
        items: impl Iterator<Item = T>,
        span: Span,
        expected: &Ty,
        elaborate: impl Fn(&mut Self, T, &Ty) -> Result<Term>,
    ) -> Result<Term> {
        let mut expected = expected.clone();
        let mut cells = Vec::new();
        for item in items {
            let (ctor, args, mut fields) = self.cell([usual, cons], 2, span, &expected)?;
            cells.push((ctor, args, elaborate(self, item, &fields[0])?));
            expected = fields.swap_remove(1);
        }
        let (ctor, args, _) = self.cell([usual, nil], 0, span, &expected)?;
        let end = Term::Ctor(ctor.hash, ctor.index, args, Vec::new());
        Ok(cells.into_iter().rfold(end, |rest, (ctor, args, item)| {
            Term::Ctor(ctor.hash, ctor.index, args, vec![item, rest])
        }))
    }

    #[inline(never)]
    pub fn cell(
        &mut self,
        [usual, name]: [&'static str; 2],
        fields: usize,
        span: Span,
        expected: &Ty,
    ) -> Result<(Constructor, Vec<Ty>, Vec<Ty>)> {
        // A literal cannot be qualified, so among several datatypes it means the usual one.
        let ctor = self.constructor(name, span, self.datatype_of(expected)).or_else(|problem| {
            let usual = self.types.datatype(usual).filter(|_| self.types.scope.is_shared(name));
            usual.and_then(|usual| usual.constructor(name)).ok_or(problem)
        })?;
        let mention = Mention { name, span, type_args: &[] };
        let (args, fields) = self.instantiate(ctor, mention, fields, expected)?;
        self.agree(expected, &Ty::Data(ctor.hash, args.clone()), span)?;
        Ok((ctor, args, fields))
    }

    #[inline(never)]
    pub fn prim(
        &mut self,
        prim: Prim,
        args: &'a [Sexp],
        span: Span,
        expected: &Ty,
        depth: usize,
    ) -> Result<Term> {
        let is_chain = matches!(prim, Prim::And | Prim::Or | Prim::Add | Prim::Mul);
        if args.len() != arity(prim) && !(is_chain && args.len() > 2) {
            let (name, takes) = (prim.name(), counted(arity(prim), "operand"));
            let takes = if is_chain { format!("{takes} or more") } else { takes };
            let hint =
                if prim == Prim::Sub && args.len() == 1 { "; negation is `neg`" } else { "" };
            return Err(span.error(format!("`{name}` takes {takes}, not {}{hint}", args.len())));
        }
        let mut operands = self.operands(prim, args, span, expected, depth)?;
        while operands.len() > 2 {
            let last_two = operands.split_off(operands.len() - 2);
            operands.push(Term::Prim(prim, last_two));
        }
        Ok(Term::Prim(prim, operands))
    }

    /// The operands of `prim`, whose result must be an `expected`.
    pub fn operands(
        &mut self,
        prim: Prim,
        args: &'a [Sexp],
        span: Span,
        expected: &Ty,
        depth: usize,
    ) -> Result<Vec<Term>> {
        let (operand, result) = self.signature(prim);
        let mut operands = Vec::with_capacity(args.len());
        let by_second = prim == Prim::Eq && self.awaits_type(&args[0]);
        for index in 0..args.len() {
            let arg = &args[if by_second { 1 - index } else { index }];
            operands.push(self.term(
                arg,
                &operand,
                depth + (index + 1).min(args.len() - 1).max(1),
            )?);
            if index == 0 {
                self.operand(prim, &operand, arg.span)?;
            }
        }
        if by_second {
            operands.reverse();
        }
        self.agree(expected, &result, span)?;
        if prim == Prim::Eq || is_unknown(self.unknowns.head(&operand)) {
            self.postponed.push((prim, operand, span));
        } else {
            self.operand(prim, &operand, span)?;
        }
        Ok(operands)
    }

    /// The type of every operand, and of the result.
    #[inline(never)]
    fn signature(&mut self, prim: Prim) -> (Ty, Ty) {
        use Prim::*;
        let any = self.unknowns.fresh();
        match prim {
            Add | Sub | Mul | Div | Neg => (any.clone(), any),
            Lt | Le | Eq => (any, Ty::Bool),
            Rem => (Ty::Int, Ty::Int),
            And | Or | Not => (Ty::Bool, Ty::Bool),
            FpEq => (Ty::Float, Ty::Bool),
            ToRat => (any, Ty::Rat),
            ToFloat => (any, Ty::Float),
            Floor => (any, Ty::Int),
            HmacSha256 => (byte_list(), byte_list()),
            BytesEqCt => (byte_list(), Ty::Bool),
        }
    }

    /// Refuses an operand type that `prim` does not take, as far as the type is known.
    #[inline(never)]
    pub fn operand(&mut self, prim: Prim, ty: &Ty, span: Span) -> Result<()> {
        let mut known = self.unknowns.head(ty).clone();
        References::erase(&mut known, self.types.scope.names);
        if is_unknown(&known) || prim.result_type(&vec![known; arity(prim)]).is_some() {
            return Ok(());
        }
        let takes = match prim {
            Prim::Eq => "types with no function in them",
            Prim::ToRat => "Int or Float",
            Prim::ToFloat => "Int or Rat",
            Prim::Floor => "Rat or Float",
            _ => "Int, Rat or Float",
        };
        Err(span.error(format!("`{}` takes {takes}, not {}", prim.name(), self.show(ty))))
    }
}

fn arity(prim: Prim) -> usize {
    use Prim::*;
    if matches!(prim, Neg | Not | ToRat | ToFloat | Floor) { 1 } else { 2 }
}
