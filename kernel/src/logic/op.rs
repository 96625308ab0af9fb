//! The logic's operators, their sorts and their bytes.

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed};

use super::{Expr, Fun, FunKind, Shape, Sort};
use crate::lang::{Float, Prim, Term};

/// The head of an expression. None binds a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A free variable.
    Var(u32, Sort),
    /// An integer.
    Int(BigInt),
    /// A truth value.
    Bool(bool),
    /// A rational in lowest terms.
    Rat(Box<BigRational>),
    /// A float.
    Float(Float),
    /// A primitive, made total. The byte primitives are functions instead.
    Prim(Prim),
    /// Whether a float is neither infinite nor NaN.
    Finite,
    /// If, then, else.
    Ite,
    /// A constructor of the sort.
    Ctor(Sort, usize),
    /// Whether a value has this constructor.
    Is(usize),
    /// A constructor's field.
    Sel(usize, usize),
    /// A function with all its arguments.
    Call(Fun),
    /// The function value that takes a closure's last parameter, given the others.
    Lambda(Fun),
    /// A function value and its argument.
    Apply,
    /// Whether a function value to Bool is true everywhere.
    Always,
}

impl Op {
    /// The sort of this operator over `args`, if they fit it.
    pub(super) fn sort(&self, args: &[Expr]) -> Option<Sort> {
        let takes = |sorts: &[Sort]| args.iter().map(Expr::sort).eq(sorts.iter().copied());
        let first = || args.first().map(Expr::sort);
        match self {
            Self::Var(index, sort) => (takes(&[]) && *index < u32::MAX).then_some(*sort),
            Self::Int(_) => takes(&[]).then(Sort::int),
            Self::Bool(_) => takes(&[]).then(Sort::bool),
            // Folding and printing read any other form of a rational differently.
            Self::Rat(q) => (takes(&[]) && is_reduced(q)).then(Sort::rat),
            Self::Float(_) => takes(&[]).then(Sort::float),
            Self::Prim(prim) => {
                let (count, result) = prim_signature(*prim, first()?)?;
                takes(&[first()?; 2][..count]).then_some(result)
            }
            Self::Finite => takes(&[Sort::float()]).then(Sort::bool),
            Self::Ite => args.get(1).map(Expr::sort).filter(|&s| takes(&[Sort::bool(), s, s])),
            Self::Ctor(sort, ctor) => takes(sort.ctors().get(*ctor)?).then_some(*sort),
            Self::Is(ctor) => (args.len() == 1 && *ctor < first()?.ctors().len()).then(Sort::bool),
            Self::Sel(ctor, field) => {
                first()?.ctors().get(*ctor)?.get(*field).copied().filter(|_| args.len() == 1)
            }
            Self::Call(fun) => takes(fun.params()).then(|| fun.result()),
            Self::Lambda(fun) => {
                let (last, captures) = fun.params().split_last()?;
                let fits = matches!(fun.kind(), FunKind::Closure) && takes(captures);
                fits.then(|| Sort::arrow(*last, fun.result()))
            }
            Self::Apply => match *first()?.shape() {
                Shape::Arrow(from, to) => takes(&[first()?, from]).then_some(to),
                _ => None,
            },
            Self::Always => match *first()?.shape() {
                Shape::Arrow(_, to) if to == Sort::bool() && args.len() == 1 => Some(to),
                _ => None,
            },
        }
    }

    /// Appends bytes that tell this operator from every other, and that end unambiguously.
    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        let mut put = |tag: u8, parts: &[&[u8]]| {
            out.push(tag);
            parts.iter().for_each(|part| out.extend_from_slice(part));
        };
        let number = |n: &usize| (*n as u64).to_be_bytes();
        match self {
            Self::Var(index, sort) => put(0, &[&index.to_be_bytes(), &sort.digest().0]),
            Self::Int(n) => put(1, &[&Term::Int(n.clone()).encode()]),
            Self::Bool(truth) => put(2, &[&[u8::from(*truth)]]),
            Self::Rat(q) => put(3, &[&Term::Rat(q.clone()).encode()]),
            Self::Float(x) => put(4, &[&x.get().to_be_bytes()]),
            Self::Prim(prim) => put(5, &[&[*prim as u8]]),
            Self::Finite => put(6, &[]),
            Self::Ite => put(7, &[]),
            Self::Ctor(sort, ctor) => put(8, &[&sort.digest().0, &number(ctor)]),
            Self::Is(ctor) => put(9, &[&number(ctor)]),
            Self::Sel(ctor, field) => put(10, &[&number(ctor), &number(field)]),
            Self::Call(fun) => put(11, &[&fun.digest().0]),
            Self::Lambda(fun) => put(12, &[&fun.digest().0]),
            Self::Apply => put(13, &[]),
            Self::Always => put(14, &[]),
        }
    }
}

fn is_reduced(q: &BigRational) -> bool {
    q.denom().is_positive() && q.numer().gcd(q.denom()).is_one()
}

/// How many operands of sort `operand` the primitive takes, and its result.
fn prim_signature(prim: Prim, operand: Sort) -> Option<(usize, Sort)> {
    let (int, bool, rat, float) = (Sort::int(), Sort::bool(), Sort::rat(), Sort::float());
    let (operands, count, result): (&[Sort], _, _) = match prim {
        Prim::Add | Prim::Sub | Prim::Mul | Prim::Div => (&[int, rat, float], 2, operand),
        Prim::Rem => (&[int], 2, int),
        Prim::Neg => (&[int, rat, float], 1, operand),
        Prim::Lt | Prim::Le => (&[int, rat, float], 2, bool),
        Prim::Eq => (&[operand], 2, bool),
        Prim::And | Prim::Or => (&[bool], 2, bool),
        Prim::Not => (&[bool], 1, bool),
        Prim::FpEq => (&[float], 2, bool),
        Prim::ToRat => (&[int, float], 1, rat),
        Prim::ToFloat => (&[int, rat], 1, float),
        Prim::Floor => (&[rat, float], 1, int),
        Prim::HmacSha256 | Prim::BytesEqCt => return None,
    };
    operands.contains(&operand).then_some((count, result))
}
