//! Oath's `Rat` and `Float`, for a library's callers.

use std::{
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
    str::FromStr,
};

use num_rational::BigRational;

use super::{
    data::Data,
    error::Run,
    int::{Int, NumberError},
    number::{self, Written},
    value::{Value, ill_typed},
};

/// An exact fraction, in lowest terms. It parses from `"1/3"` or `"0.25"`, and dereferences to a
/// `BigRational`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rat(BigRational);

impl Data for Rat {
    fn to_value(&'static self) -> Value {
        Value::rat(self.0.clone())
    }

    fn from_value(value: &Value) -> Run<Self> {
        let Value::Rat(rat) = value else { ill_typed() };
        Ok(Self(BigRational::clone(rat)))
    }
}

impl From<BigRational> for Rat {
    fn from(rat: BigRational) -> Self {
        // `new_raw` makes fractions that are not reduced, and Oath's `==` compares the halves.
        Self(rat.reduced())
    }
}

impl<T: Into<Int>> From<T> for Rat {
    fn from(n: T) -> Self {
        Self(BigRational::from_integer(n.into().into()))
    }
}

impl From<&Rat> for Rat {
    fn from(rat: &Rat) -> Self {
        rat.clone()
    }
}

impl From<Rat> for BigRational {
    fn from(rat: Rat) -> Self {
        rat.0
    }
}

impl Deref for Rat {
    type Target = BigRational;

    fn deref(&self) -> &BigRational {
        &self.0
    }
}

impl FromStr for Rat {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        number::rat(Written::Quoted(text)).map(Self).map_err(NumberError)
    }
}

impl fmt::Display for Rat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Rat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// An `f64` that is compared as Oath's `==` does: NaN equals NaN, and `0.0` differs from `-0.0`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Float(pub f64);

impl Float {
    fn bits(self) -> u64 {
        if self.0.is_nan() { f64::NAN } else { self.0 }.to_bits()
    }
}

impl Data for Float {
    fn to_value(&'static self) -> Value {
        Value::float(self.0)
    }

    fn from_value(value: &Value) -> Run<Self> {
        let Value::Float(float) = value else { ill_typed() };
        Ok(Self(*float))
    }
}

impl From<f64> for Float {
    fn from(float: f64) -> Self {
        Self(float)
    }
}

impl From<Float> for f64 {
    fn from(float: Float) -> Self {
        float.0
    }
}

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for Float {}

impl Hash for Float {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
