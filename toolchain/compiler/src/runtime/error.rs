//! Why a function gave no result.

use std::fmt;

/// What a function raised.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// `/` met an Int or Rat divisor of zero.
    DivisionByZero,
    /// `%` met a divisor of zero.
    ModuloByZero,
    /// `to-rat` met an infinity or NaN.
    ToRatNotFinite,
    /// `floor` met an infinity or NaN.
    FloorNotFinite,
    /// `==` met a function inside a value.
    FunctionEquality,
    /// A byte primitive met a number outside 0..255.
    NotAByte,
    /// A `Str` in the result holds a number that is no character.
    NotText,
    /// The recursion used up its stack.
    TooDeep,
    /// The system would not grant a stack.
    NoStack,
    /// The result's JSON is past its limit.
    TooLarge,
    /// Only a handler has a time limit.
    #[doc(hidden)]
    OutOfTime,
    /// Only a program has capabilities.
    #[doc(hidden)]
    Capability(String),
}

/// The box keeps a result as small as a value.
pub type Run<T> = Result<T, Box<Error>>;

#[cold]
#[inline(never)]
pub fn raise<T>(error: Error) -> Run<T> {
    Err(Box::new(error))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DivisionByZero => "division by zero",
            Self::ModuloByZero => "modulo by zero",
            Self::ToRatNotFinite => "to-rat of non-finite float",
            Self::FloorNotFinite => "floor of non-finite float",
            Self::FunctionEquality => "equality is not defined on function values",
            Self::NotAByte => "byte outside 0..255",
            Self::NotText => "a Str holds a number that is not a Unicode scalar value",
            Self::TooDeep => "recursion too deep (likely non-termination)",
            Self::NoStack => "cannot reserve a stack",
            Self::TooLarge => "the result is more than 256 MiB of JSON",
            Self::OutOfTime => "out of time",
            Self::Capability(why) => why,
        })
    }
}

impl std::error::Error for Error {}
