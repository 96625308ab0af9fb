//! Values. They carry no types, so a polymorphic function is compiled once.

use std::{ops::Deref, rc::Rc};

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::ToPrimitive;

use super::{
    error::{Error, Run, raise},
    stack,
};

type Function = dyn Fn(&Value) -> Run<Value>;

#[derive(Clone)]
pub enum Value {
    /// An integer that fits 64 bits.
    Int(i64),
    Bool(bool),
    Float(f64),
    /// A constructor without fields.
    Unit(u32),
    /// An integer that does not fit 64 bits.
    Big(Rc<BigInt>),
    Rat(Rc<BigRational>),
    Data(u32, Shared<[Value]>),
    Record(Rc<[(&'static str, Value)]>),
    Fun(Shared<Function>),
}

/// A part that may head a chain of any length, which dropping must not follow past the stack's end.
pub struct Shared<T: ?Sized + 'static>(pub Rc<T>);

impl<T: ?Sized> Clone for Shared<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> Deref for Shared<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized> Drop for Shared<T> {
    #[inline(always)]
    fn drop(&mut self) {
        if Rc::strong_count(&self.0) == 1 && !stack::has_room() {
            stack::postpone(Box::new(self.0.clone()));
        }
    }
}

#[cold]
pub fn ill_typed() -> ! {
    unreachable!("a value has the wrong type, which is a bug in oath")
}

impl Value {
    pub fn int(n: BigInt) -> Self {
        n.to_i64().map_or_else(|| Self::Big(Rc::new(n)), Self::Int)
    }

    pub fn rat(rat: BigRational) -> Self {
        Self::Rat(Rc::new(rat))
    }

    /// There is one NaN, so that equality can compare bits.
    pub fn float(float: f64) -> Self {
        Self::Float(if float.is_nan() { f64::NAN } else { float })
    }

    pub fn fun(function: impl Fn(&Value) -> Run<Value> + 'static) -> Self {
        Self::Fun(Shared(Rc::new(function)))
    }

    /// A constructor with at least one field.
    #[inline(always)]
    pub fn data<const N: usize>(ctor: u32, fields: [Value; N]) -> Self {
        Self::Data(ctor, Shared(Rc::new(fields)))
    }

    /// A constructor with any number of fields.
    pub fn construct(ctor: u32, fields: Vec<Value>) -> Self {
        if fields.is_empty() { Self::Unit(ctor) } else { Self::Data(ctor, Shared(fields.into())) }
    }

    /// The fields are in the order of their names.
    #[allow(dead_code, reason = "only emitted code has use for it")]
    #[inline(always)]
    pub fn record<const N: usize>(fields: [(&'static str, Value); N]) -> Self {
        Self::Record(Rc::new(fields))
    }

    /// A list or text: `items` joined by the two-field constructor `ctor`, ending in `end`.
    pub fn chain(ctor: u32, items: impl DoubleEndedIterator<Item = Value>, end: Value) -> Self {
        items.rfold(end, |rest, item| Self::data(ctor, [item, rest]))
    }

    pub fn list(items: impl DoubleEndedIterator<Item = Value>) -> Self {
        Self::chain(1, items, Self::Unit(0))
    }

    pub fn text(text: &str) -> Self {
        Self::list(text.chars().map(|c| Self::Int(u32::from(c).into())))
    }

    pub fn bytes(bytes: &[u8]) -> Self {
        Self::list(bytes.iter().map(|byte| Self::Int((*byte).into())))
    }

    #[inline(always)]
    pub fn truth(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// The constructor and its fields.
    #[inline(always)]
    pub fn parts(&self) -> (u32, &[Value]) {
        match self {
            Self::Data(ctor, fields) => (*ctor, fields),
            Self::Unit(ctor) => (*ctor, &[]),
            _ => ill_typed(),
        }
    }

    #[inline]
    pub fn field(&self, name: &str) -> &Value {
        let Self::Record(fields) = self else { ill_typed() };
        &fields.iter().find(|(field, _)| *field == name).unwrap_or_else(|| ill_typed()).1
    }

    #[inline]
    pub fn apply(&self, argument: &Value) -> Run<Value> {
        let Self::Fun(function) = self else { ill_typed() };
        function(argument)
    }

    /// The items of a list or text.
    pub fn items(&self) -> impl Iterator<Item = &Value> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let [item, next] = rest.parts().1 else { return None };
            rest = next;
            Some(item)
        })
    }

    /// Text that is about to leave the program. A number that is no character is never replaced.
    pub fn to_text(&self) -> Run<String> {
        let character = |item: &Value| match item {
            Self::Int(n) => char::from_u32(u32::try_from(*n).ok()?),
            _ => None,
        };
        let text: Option<String> = self.items().map(character).collect();
        text.map_or_else(|| raise(Error::NotText), Ok)
    }

    /// The numbers of a list, each of which has to be a byte.
    pub fn to_bytes(&self) -> Run<Vec<u8>> {
        let byte =
            |item: &Value| if let Self::Int(n) = item { u8::try_from(*n).ok() } else { None };
        let bytes: Option<Vec<u8>> = self.items().map(byte).collect();
        bytes.map_or_else(|| raise(Error::NotAByte), Ok)
    }
}
