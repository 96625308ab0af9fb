//! What terms evaluate to. Values carry no types, and clones share their contents.

use std::sync::Arc;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::ToPrimitive;
use smallvec::SmallVec;

use super::{Float, Hash, Term};

/// A value. Rust's `==` compares representations, functions included; Oath's is `Prim::Eq`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// An integer that fits 64 bits.
    Int(i64),
    /// An integer that does not. Build it with [`Value::int`].
    Big(Arc<BigInt>),
    /// A truth value.
    Bool(bool),
    /// A rational.
    Rat(Arc<BigRational>),
    /// A float.
    Float(Float),
    /// A constructor and its fields.
    Data(Arc<DataValue>),
    /// Fields in strictly increasing byte order.
    Record(Arc<Vec<(String, Value)>>),
    /// A function written in Oath.
    Closure(Arc<Closure>),
    /// A function made as an input for a property.
    Generated(Arc<Generated>),
}

/// A value of a datatype.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct DataValue {
    /// The datatype.
    pub hash: Hash,
    /// The constructor's index.
    pub ctor: u32,
    /// The constructor's fields.
    pub fields: SmallVec<[Value; 2]>,
}

/// A lambda and what it can see.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Closure {
    /// The lambda's body, in which variable 0 is the argument.
    pub body: Arc<Term>,
    /// The variables around the lambda, innermost last.
    pub captured: Vec<Value>,
    /// The function that `SelfRef` means in the body.
    pub this: Option<Hash>,
}

/// The functions that the tester makes.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Generated {
    /// Returns its argument.
    Identity,
    /// `Affine(a, b)` maps the integer `x` to `a*x + b`.
    Affine(i64, i64),
    /// The value of the first key equal to the argument, else the default.
    /// A comparison that meets a function is no match.
    Table(Vec<(Value, Value)>, Value),
}

impl Value {
    /// An integer, in its one representation.
    pub fn int(n: BigInt) -> Self {
        n.to_i64().map_or_else(|| Self::Big(Arc::new(n)), Self::Int)
    }

    /// A rational.
    pub fn rat(rat: BigRational) -> Self {
        Self::Rat(Arc::new(rat))
    }

    /// A float.
    pub fn float(float: f64) -> Self {
        Self::Float(Float::new(float))
    }

    /// Constructor `ctor` of the datatype `hash`.
    pub fn data(hash: Hash, ctor: u32, fields: impl IntoIterator<Item = Value>) -> Self {
        Self::Data(Arc::new(DataValue { hash, ctor, fields: fields.into_iter().collect() }))
    }

    /// A record whose fields are already in order.
    pub fn record(fields: Vec<(String, Value)>) -> Self {
        Self::Record(Arc::new(fields))
    }

    /// A generated function.
    pub fn generated(function: Generated) -> Self {
        Self::Generated(Arc::new(function))
    }

    /// The integer, if this is one.
    pub fn as_int(&self) -> Option<BigInt> {
        match self {
            Self::Int(n) => Some((*n).into()),
            Self::Big(n) => Some(BigInt::clone(n)),
            _ => None,
        }
    }

    /// The rational, if this is one.
    pub fn as_rat(&self) -> Option<&BigRational> {
        if let Self::Rat(rat) = self { Some(rat) } else { None }
    }

    /// The truth value, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(*truth) } else { None }
    }

    /// The size of a number in 64-bit words; 1 for anything else.
    pub(super) fn words(&self) -> u64 {
        1 + match self {
            Self::Big(n) => n.bits() / 64,
            Self::Rat(rat) => (rat.numer().bits() + rat.denom().bits()) / 64,
            _ => 0,
        }
    }
}
