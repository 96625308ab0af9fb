//! Types, terms and definitions: exactly what is hashed, and no names but record fields.

use std::sync::Arc;

use num_bigint::BigInt;
use num_rational::BigRational;

use super::Hash;

/// A type. Two types are equal when their trees are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// Unbounded integers.
    Int,
    /// Truth values.
    Bool,
    /// Exact rationals.
    Rat,
    /// IEEE binary64.
    Float,
    /// A type parameter, counted from the left.
    Var(u32),
    /// A function of one argument.
    Fun(Box<Ty>, Box<Ty>),
    /// A stored datatype and its arguments.
    Data(Hash, Vec<Ty>),
    /// The datatype being declared, inside its own constructors. The arguments need not be its
    /// parameters, so one datatype can reach infinitely many instances of itself.
    Rec(Vec<Ty>),
    /// Fields in strictly increasing byte order.
    Record(Vec<(String, Ty)>),
}

/// A binary64 value with a single NaN, so that equality is equality of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Float(u64);

impl Float {
    /// Wraps `value`, replacing any NaN by the canonical one.
    pub fn new(value: f64) -> Self {
        Self(if value.is_nan() { 0x7FF8_0000_0000_0000 } else { value.to_bits() })
    }

    /// The number.
    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

/// A primitive operator; [`Prim::name`] gives its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Prim {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Neg,
    Lt,
    Le,
    Eq,
    And,
    Or,
    Not,
    FpEq,
    ToRat,
    ToFloat,
    Floor,
    HmacSha256,
    BytesEqCt,
}

impl Prim {
    /// In declaration order, so that a primitive's discriminant finds its spelling.
    const SPELLINGS: [(Self, &'static str); 18] = [
        (Self::Add, "+"),
        (Self::Sub, "-"),
        (Self::Mul, "*"),
        (Self::Div, "/"),
        (Self::Rem, "%"),
        (Self::Neg, "neg"),
        (Self::Lt, "<"),
        (Self::Le, "<="),
        (Self::Eq, "=="),
        (Self::And, "and"),
        (Self::Or, "or"),
        (Self::Not, "not"),
        (Self::FpEq, "fp-eq"),
        (Self::ToRat, "to-rat"),
        (Self::ToFloat, "to-float"),
        (Self::Floor, "floor"),
        (Self::HmacSha256, "hmac-sha256"),
        (Self::BytesEqCt, "bytes-eq-ct"),
    ];

    /// The spelling in source text and in O1 bytes.
    pub fn name(self) -> &'static str {
        Self::SPELLINGS[self as usize].1
    }

    /// The primitive spelled `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::SPELLINGS.iter().find(|(_, spelling)| *spelling == name).map(|(prim, _)| *prim)
    }
}

/// A term, with every type argument written out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// A bound variable, counted outwards from 0.
    Var(u32),
    /// An integer.
    Int(BigInt),
    /// A truth value.
    Bool(bool),
    /// A rational.
    Rat(Box<BigRational>),
    /// A float.
    Float(Float),
    /// The parameter's type and the body.
    Lam(Ty, Arc<Term>),
    /// A function and its argument.
    App(Arc<Term>, Arc<Term>),
    /// The bound value's type, the value and the body.
    Let(Ty, Arc<Term>, Arc<Term>),
    /// The condition and both branches.
    If(Arc<Term>, Arc<Term>, Arc<Term>),
    /// A primitive and all its operands.
    Prim(Prim, Vec<Term>),
    /// A stored function and its type arguments.
    Ref(Hash, Vec<Ty>),
    /// The function being declared and its type arguments.
    SelfRef(Vec<Ty>),
    /// The datatype, the constructor's index, the type arguments and the fields.
    Ctor(Hash, u32, Vec<Ty>, Vec<Term>),
    /// The datatype, the scrutinee and one arm for each constructor, which binds its fields.
    Match(Hash, Arc<Term>, Vec<Term>),
    /// Fields in strictly increasing byte order.
    Record(Vec<(String, Term)>),
    /// A record and the name of one of its fields.
    Field(Arc<Term>, String),
}

/// A property: the body is `true` for all values of the binders.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prop {
    /// The binders' types; the last is variable 0.
    pub binders: Vec<Ty>,
    /// A term of type `Bool`.
    pub body: Term,
}

/// A datatype.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Data {
    /// The number of type parameters.
    pub type_params: u32,
    /// The field types of each constructor.
    pub ctors: Vec<Vec<Ty>>,
}

/// A function, or a constant, with its properties.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Func {
    /// The number of type parameters.
    pub type_params: u32,
    /// The whole curried type.
    pub ty: Ty,
    /// The body, whose leading lambdas are the parameters.
    pub body: Term,
    /// The properties, in order.
    pub props: Vec<Prop>,
}

/// What a hash names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Def {
    /// A datatype.
    Data(Data),
    /// A function.
    Func(Func),
}

/// One property of one definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PropertyId {
    /// The function that carries the property.
    pub definition: Hash,
    /// The property's position among the function's.
    pub index: usize,
}
