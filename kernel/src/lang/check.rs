//! The type checker. It infers nothing: every type argument is already in the term.

use std::cell::Cell;

use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed};

use super::{Data, Env, Func, Hash, Prim, Prop, Term, Ty, byte_list};
use super::{MAX_NESTING, MAX_RAT_BITS, MAX_TYPE_SIZE, MAX_TYPE_WORK};

/// Why the gate refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TypeError {
    /// No definition of the needed kind has this hash.
    #[error("it needs the definition {}, which is missing or of another kind", .0.short())]
    Unknown(Hash),
    /// The type that was needed, and the type that was found.
    #[error("a term has the wrong type")]
    Mismatch(Box<(Ty, Ty)>),
    /// A primitive does not take operands of that number or those types.
    #[error("`{}` does not take such operands", .0.name())]
    Operands(Prim),
    /// A datatype is not strictly positive.
    #[error("the datatype occurs in a negative position of its own constructors")]
    NotPositive,
    /// A term is nested more deeply than [`MAX_NESTING`].
    #[error("a term is nested more than {MAX_NESTING} deep")]
    TooDeep,
    /// A type is larger than [`MAX_TYPE_SIZE`], or all together than [`MAX_TYPE_WORK`].
    #[error("types are too large: over {MAX_TYPE_SIZE} parts in one, or {MAX_TYPE_WORK} in all")]
    TypeTooLarge,
    /// Any other broken rule.
    #[error("{0}")]
    Malformed(&'static str),
}

use TypeError::Malformed;

type Result<T = ()> = std::result::Result<T, TypeError>;

fn require(holds: bool, error: TypeError) -> Result {
    if holds { Ok(()) } else { Err(error) }
}

fn same(expected: &Ty, found: Ty) -> Result {
    if *expected == found {
        return Ok(());
    }
    Err(TypeError::Mismatch(Box::new((expected.clone(), found))))
}

fn mentions_rec(ty: &Ty) -> bool {
    matches!(ty, Ty::Rec(_)) || ty.children().any(mentions_rec)
}

pub(super) fn is_sorted<T>(fields: &[(String, T)]) -> bool {
    fields.is_sorted_by(|(a, _), (b, _)| a < b)
}

pub(super) fn is_canonical_rat(rat: &BigRational) -> bool {
    let (numer, denom) = (rat.numer(), rat.denom());
    numer.bits().max(denom.bits()) <= MAX_RAT_BITS
        && denom.is_positive()
        && numer.gcd(denom).is_one()
}

impl Prim {
    /// The type of the result for operands of these types, if it takes them.
    pub fn result_type(self, operands: &[Ty]) -> Option<Ty> {
        use Prim::*;
        let numeric = |ty: &Ty| matches!(ty, Ty::Int | Ty::Rat | Ty::Float);
        Some(match (self, operands) {
            (Add | Sub | Mul | Div, [a, b]) if a == b && numeric(a) => a.clone(),
            (Neg, [a]) if numeric(a) => a.clone(),
            (Lt | Le, [a, b]) if a == b && numeric(a) => Ty::Bool,
            (Rem, [Ty::Int, Ty::Int]) => Ty::Int,
            (And | Or, [Ty::Bool, Ty::Bool]) | (Not, [Ty::Bool]) => Ty::Bool,
            (Eq, [a, b]) if a == b && !a.shows_arrow() => Ty::Bool,
            (FpEq, [Ty::Float, Ty::Float]) => Ty::Bool,
            (ToRat, [Ty::Int | Ty::Float]) => Ty::Rat,
            (ToFloat, [Ty::Int | Ty::Rat]) => Ty::Float,
            (Floor, [Ty::Rat | Ty::Float]) => Ty::Int,
            (HmacSha256, [a, b]) if a == b && *a == byte_list() => byte_list(),
            (BytesEqCt, [a, b]) if a == b && *a == byte_list() => Ty::Bool,
            _ => return None,
        })
    }
}

pub(super) struct Checker<'a> {
    env: &'a Env,
    this: Option<&'a Func>,
    type_params: u32,
    /// Whether `Rec` is allowed.
    in_data: bool,
    locals: Vec<Ty>,
    depth: usize,
    type_work: Cell<usize>,
}

impl<'a> Checker<'a> {
    fn new(env: &'a Env, this: Option<&'a Func>, type_params: u32) -> Result<Self> {
        require(type_params as usize <= MAX_TYPE_SIZE, TypeError::TypeTooLarge)?;
        let (locals, type_work) = Default::default();
        Ok(Self { env, this, type_params, in_data: false, locals, depth: 0, type_work })
    }

    pub fn data(env: &'a Env, data: &Data) -> Result {
        require(!data.ctors.is_empty(), Malformed("a datatype needs a constructor"))?;
        let checker = Self { in_data: true, ..Self::new(env, None, data.type_params)? };
        let mut fields = data.ctors.iter().flatten();
        fields.clone().try_for_each(|field| checker.annotation(field))?;
        let holds_arrow = fields.clone().any(|field| env.reaches_arrow(field));
        let positive = fields.all(|field| checker.is_positive(field, true, holds_arrow));
        require(positive, TypeError::NotPositive)
    }

    pub fn func(env: &'a Env, func: &'a Func) -> Result {
        let mut checker = Self::new(env, Some(func), func.type_params)?;
        checker.annotation(&func.ty)?;
        checker.expect(&func.body, &func.ty)?;
        func.props.iter().try_for_each(|prop| Self::prop(env, Some(func), prop))
    }

    pub fn prop(env: &'a Env, this: Option<&'a Func>, prop: &Prop) -> Result {
        same(&Ty::Bool, Self::open_term(env, this, 0, &prop.binders, &prop.body)?)
    }

    pub fn open_term(
        env: &'a Env,
        this: Option<&'a Func>,
        type_params: u32,
        locals: &[Ty],
        term: &Term,
    ) -> Result<Ty> {
        let mut checker = Self::new(env, this, type_params)?;
        locals.iter().try_for_each(|ty| checker.annotation(ty))?;
        checker.under(locals.to_vec(), term)
    }

    /// `holds_arrow` says whether an arrow occurs in the datatype being declared.
    fn is_positive(&self, ty: &Ty, sign: bool, holds_arrow: bool) -> bool {
        let inside = |sign| ty.children().all(|ty| self.is_positive(ty, sign, holds_arrow));
        match ty {
            Ty::Fun(from, to) => {
                self.is_positive(from, !sign, holds_arrow)
                    && self.is_positive(to, sign, holds_arrow)
            }
            // Passed to itself, the datatype may land on either side of one of its arrows.
            Ty::Rec(args) => sign && !(holds_arrow && args.iter().any(mentions_rec)),
            Ty::Data(hash, _) => inside(sign && !self.env.declares_arrow(hash)),
            _ => inside(sign),
        }
    }

    /// Accounts for `ty` with `args` substituted, before it is built.
    fn fits(&self, ty: &Ty, args: &[Ty]) -> Result {
        let size = ty.size_with(args);
        self.type_work.update(|work| work + size);
        let within = size <= MAX_TYPE_SIZE && self.type_work.get() <= MAX_TYPE_WORK;
        require(within, TypeError::TypeTooLarge)
    }

    /// Checks a type that the author wrote.
    fn annotation(&self, ty: &Ty) -> Result {
        self.fits(ty, &[])?;
        self.well_formed(ty)
    }

    fn well_formed(&self, ty: &Ty) -> Result {
        match ty {
            Ty::Int | Ty::Bool | Ty::Rat | Ty::Float | Ty::Fun(..) => {}
            Ty::Var(index) => {
                require(*index < self.type_params, Malformed("a type variable is out of scope"))?;
            }
            Ty::Data(hash, args) => self.datatype(hash, args).map(drop)?,
            Ty::Rec(args) => require(
                self.in_data && args.len() == self.type_params as usize,
                Malformed("a datatype mentions itself out of place, or with the wrong arguments"),
            )?,
            Ty::Record(fields) => require(is_sorted(fields), Malformed("fields are out of order"))?,
        }
        ty.children().try_for_each(|ty| self.well_formed(ty))
    }

    fn datatype(&self, hash: &Hash, args: &[Ty]) -> Result<&'a Data> {
        let data = self.env.data(hash).ok_or(TypeError::Unknown(*hash))?;
        let counted = data.type_params as usize == args.len();
        require(counted, Malformed("a datatype has the wrong number of type arguments"))?;
        Ok(data)
    }

    fn fields(&self, hash: &Hash, index: usize, args: &[Ty]) -> Result<Vec<Ty>> {
        let fields = self.datatype(hash, args)?.ctors.get(index);
        let fields = fields.ok_or(Malformed("the datatype has no such constructor"))?;
        fields
            .iter()
            .map(|ty| self.fits(ty, args).map(|()| ty.instantiate(args, Some(hash))))
            .collect()
    }

    fn instance(&self, func: &Func, args: &[Ty]) -> Result<Ty> {
        let counted = func.type_params as usize == args.len();
        require(counted, Malformed("a function has the wrong number of type arguments"))?;
        self.fits(&func.ty, args)?;
        Ok(func.ty.substitute(args))
    }

    fn expect(&mut self, term: &Term, expected: &Ty) -> Result {
        same(expected, self.term(term)?)
    }

    fn under(&mut self, binders: Vec<Ty>, body: &Term) -> Result<Ty> {
        let outer = self.locals.len();
        self.locals.extend(binders);
        let ty = self.term(body);
        self.locals.truncate(outer);
        ty
    }

    fn term(&mut self, term: &Term) -> Result<Ty> {
        require(self.depth < MAX_NESTING, TypeError::TooDeep)?;
        term.annotations().iter().try_for_each(|ty| self.annotation(ty))?;
        self.depth += 1;
        let ty = self.node(term)?;
        self.depth -= 1;
        self.fits(&ty, &[])?;
        Ok(ty)
    }

    fn node(&mut self, term: &Term) -> Result<Ty> {
        match term {
            Term::Var(index) => {
                let ty = self.locals.iter().rev().nth(*index as usize);
                ty.cloned().ok_or(Malformed("a variable is out of scope"))
            }
            Term::Int(_) => Ok(Ty::Int),
            Term::Bool(_) => Ok(Ty::Bool),
            Term::Float(_) => Ok(Ty::Float),
            Term::Rat(rat) if is_canonical_rat(rat) => Ok(Ty::Rat),
            Term::Rat(_) => Err(Malformed("a rational is too long or not in lowest terms")),
            Term::Lam(ty, body) => {
                let result = self.under(vec![ty.clone()], body)?;
                Ok(Ty::Fun(Box::new(ty.clone()), Box::new(result)))
            }
            Term::App(function, arg) => match self.term(function)? {
                Ty::Fun(from, to) => self.expect(arg, &from).map(|()| *to),
                _ => Err(Malformed("only a function can be applied")),
            },
            Term::Let(ty, value, body) => {
                self.expect(value, ty)?;
                self.under(vec![ty.clone()], body)
            }
            Term::If(test, yes, no) => {
                self.expect(test, &Ty::Bool)?;
                let ty = self.term(yes)?;
                self.expect(no, &ty).map(|()| ty)
            }
            Term::Prim(prim, args) => {
                let tys = args.iter().map(|arg| self.term(arg)).collect::<Result<Vec<_>>>()?;
                prim.result_type(&tys).ok_or(TypeError::Operands(*prim))
            }
            Term::Ref(hash, args) => {
                self.instance(self.env.func(hash).ok_or(TypeError::Unknown(*hash))?, args)
            }
            Term::SelfRef(args) => {
                self.instance(self.this.ok_or(Malformed("there is no function to recur to"))?, args)
            }
            Term::Ctor(hash, index, args, fields) => {
                let tys = self.fields(hash, *index as usize, args)?;
                let counted = tys.len() == fields.len();
                require(counted, Malformed("a constructor has the wrong number of fields"))?;
                fields.iter().zip(&tys).try_for_each(|(field, ty)| self.expect(field, ty))?;
                Ok(Ty::Data(*hash, args.clone()))
            }
            Term::Match(hash, value, arms) => self.arms(hash, value, arms),
            Term::Record(fields) => {
                require(is_sorted(fields), Malformed("fields are out of order"))?;
                let tys = fields.iter().map(|(name, term)| Ok((name.clone(), self.term(term)?)));
                tys.collect::<Result<_>>().map(Ty::Record)
            }
            Term::Field(record, name) => {
                let Ty::Record(fields) = self.term(record)? else {
                    return Err(Malformed("only a record has fields"));
                };
                let field = fields.into_iter().find(|(field, _)| field == name);
                field.map(|(_, ty)| ty).ok_or(Malformed("the record has no such field"))
            }
        }
    }

    fn arms(&mut self, hash: &Hash, value: &Term, arms: &[Term]) -> Result<Ty> {
        let args = match self.term(value)? {
            Ty::Data(found, args) if found == *hash => args,
            _ => return Err(Malformed("a match is on a value of another type")),
        };
        let counted = self.datatype(hash, &args)?.ctors.len() == arms.len();
        require(counted, Malformed("a match needs one arm for each constructor"))?;
        // The gate admits no datatype without a constructor, so there is a first arm.
        let ty = self.under(self.fields(hash, 0, &args)?, &arms[0])?;
        for (index, arm) in arms.iter().enumerate().skip(1) {
            same(&ty, self.under(self.fields(hash, index, &args)?, arm)?)?;
        }
        Ok(ty)
    }
}
