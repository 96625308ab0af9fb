//! Carries a caller's typed values into compiled code, and its results back.

use super::{
    error::{Error, Run},
    stack,
    value::Value,
};

/// A type whose values can be passed to Oath code: any of this crate's, `bool`, `String`, or a
/// `Vec` of one of them.
pub trait Data: Sized {
    #[doc(hidden)]
    fn to_value(&self) -> Value;

    #[doc(hidden)]
    fn from_value(value: &Value) -> Run<Self>;
}

impl Data for bool {
    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }

    fn from_value(value: &Value) -> Run<Self> {
        Ok(value.truth())
    }
}

impl Data for String {
    fn to_value(&self) -> Value {
        Value::text(self)
    }

    fn from_value(value: &Value) -> Run<Self> {
        value.to_text()
    }
}

impl<T: Data> Data for Vec<T> {
    fn to_value(&self) -> Value {
        list(self)
    }

    fn from_value(value: &Value) -> Run<Self> {
        value.items().map(T::from_value).collect()
    }
}

pub fn text(text: &str) -> Value {
    Value::text(text)
}

pub fn list<T: Data>(items: &[T]) -> Value {
    Value::list(items.iter().map(T::to_value))
}

#[inline]
pub fn value<T: Data>(value: &T) -> Value {
    value.to_value()
}

#[inline]
pub fn number<T: Data>(number: impl Into<T>) -> Value {
    number.into().to_value()
}

/// For a function that may raise.
#[inline]
pub fn attempt<T: Data>(call: impl FnOnce() -> Run<Value>) -> Result<T, Error> {
    stack::run(|| T::from_value(&call()?)).map_err(|error| *error)
}

/// For a function that cannot raise.
#[inline]
pub fn compute<T: Data>(call: impl FnOnce() -> Run<Value>) -> T {
    surely(stack::run(|| T::from_value(&call()?)))
}

/// For work that can fail only for want of memory.
#[inline]
pub fn surely<T>(outcome: Run<T>) -> T {
    outcome.unwrap_or_else(|error| panic!("{error}"))
}
