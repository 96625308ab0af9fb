//! The pointer through which a library's datatypes hold themselves.

use std::{
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
    sync::Arc,
};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    data::Data,
    error::Run,
    stack,
    value::{Value, View},
};

/// Where a datatype holds a value of its own type. It is like a `Box`, but a clone shares the value,
/// and no depth of links overflows the stack when they are dropped, compared, hashed or printed.
pub struct Link<T>(Option<Arc<T>>);

fn deep<T>(work: impl FnOnce() -> T) -> T {
    stack::run(|| Ok(work())).unwrap_or_else(|error| panic!("{error}"))
}

impl<T> Link<T> {
    /// Wraps `value`. So does `value.into()`.
    pub fn new(value: T) -> Self {
        Self(Some(Arc::new(value)))
    }
}

impl<T> From<T> for Link<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T> Deref for Link<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("only dropping empties a link")
    }
}

impl<T> Clone for Link<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Drop for Link<T> {
    #[inline(always)]
    fn drop(&mut self) {
        // A value that is missed here takes one level of this stack: its own links look again.
        if self.0.as_ref().is_some_and(|value| Arc::strong_count(value) == 1) {
            let _ = stack::run(|| Ok(self.0.take().map(drop)));
        }
    }
}

impl<T: View> View for Link<T> {
    fn open(&'static self, start: u32, room: &mut [Value]) -> (u32, usize) {
        T::open(self, start, room)
    }

    fn width(&self) -> usize {
        T::width(self)
    }
}

impl<T: Data> Link<T> {
    /// Out of line, so that sharing a link costs no more than a test.
    #[inline(never)]
    fn build(value: &Value) -> Run<Self> {
        stack::run(|| Ok(Self::new(T::from_value(value)?)))
    }
}

impl<T: Data + View> Data for Link<T> {
    #[inline]
    fn to_value(&'static self) -> Value {
        Value::View(0, self)
    }

    /// A result shares with the arguments every part that the code left alone.
    #[inline(always)]
    fn from_value(value: &Value) -> Run<Self> {
        match value.viewed::<Self>() {
            Some(link) => Ok(link.clone()),
            None => Self::build(value),
        }
    }
}

impl<T: PartialEq> PartialEq for Link<T> {
    fn eq(&self, other: &Self) -> bool {
        deep(|| T::eq(self, other))
    }
}

impl<T: Eq> Eq for Link<T> {}

impl<T: Hash> Hash for Link<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        deep(|| T::hash(self, state));
    }
}

impl<T: fmt::Debug> fmt::Debug for Link<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        deep(|| T::fmt(self, f))
    }
}

impl<T: Serialize> Serialize for Link<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        deep(|| T::serialize(self, serializer))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Link<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deep(|| T::deserialize(deserializer)).map(Self::new)
    }
}
