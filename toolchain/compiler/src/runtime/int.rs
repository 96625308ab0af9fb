//! Oath's `Int`, for a library's callers.

use std::{borrow::Cow, cmp::Ordering, fmt, iter::Sum, ops, str::FromStr};

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::{
    data::{Data, fill},
    error::Run,
    number::{self, Written},
    value::{Value, ill_typed},
};

/// An integer of any size. One that fits 64 bits allocates nothing.
///
/// Make one with `From` or `parse`, and read one with `TryFrom`, `Display` or `BigInt::from`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Size);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Size {
    Small(i64),
    /// Never one that is small, so that equal numbers are equal here.
    Big(Box<BigInt>),
}

/// A text or a number that does not fit the type that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberError(pub(super) number::Expected);

impl fmt::Display for NumberError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected {}", self.0)
    }
}

impl std::error::Error for NumberError {}

impl Int {
    fn big(&self) -> Cow<'_, BigInt> {
        match &self.0 {
            Size::Small(n) => Cow::Owned((*n).into()),
            Size::Big(n) => Cow::Borrowed(n),
        }
    }
}

impl Data for Int {
    #[inline]
    fn to_value(&'static self) -> Value {
        match &self.0 {
            Size::Small(n) => Value::Int(*n),
            Size::Big(n) => Value::int(BigInt::clone(n)),
        }
    }

    /// Writing a small number straight to its place is several times faster than moving it there.
    #[inline(always)]
    fn put(&'static self, place: &mut Value) {
        #[cold]
        #[inline(never)]
        fn put_big(n: &'static Int, place: &mut Value) {
            fill(place, n.to_value());
        }
        match self.0 {
            Size::Small(n) => fill(place, Value::Int(n)),
            Size::Big(_) => put_big(self, place),
        }
    }

    #[inline(always)]
    fn from_value(value: &Value) -> Run<Self> {
        #[cold]
        fn boxed(value: &Value) -> Box<BigInt> {
            let Value::Big(n) = value else { ill_typed() };
            BigInt::clone(n).into()
        }
        Ok(Self(if let Value::Int(n) = value { Size::Small(*n) } else { Size::Big(boxed(value)) }))
    }
}

impl Default for Int {
    fn default() -> Self {
        Self(Size::Small(0))
    }
}

impl From<BigInt> for Int {
    fn from(n: BigInt) -> Self {
        Self(n.to_i64().map_or_else(|| Size::Big(n.into()), Size::Small))
    }
}

impl From<&Int> for Int {
    #[inline]
    fn from(n: &Int) -> Self {
        n.clone()
    }
}

impl From<Int> for BigInt {
    fn from(n: Int) -> Self {
        n.big().into_owned()
    }
}

macro_rules! primitives {
    ($($primitive:ident)*) => {$(
        impl From<$primitive> for Int {
            #[inline]
            fn from(n: $primitive) -> Self {
                Self(n.to_i64().map_or_else(|| Size::Big(Box::new(n.into())), Size::Small))
            }
        }

        impl TryFrom<&Int> for $primitive {
            type Error = NumberError;

            fn try_from(n: &Int) -> Result<Self, NumberError> {
                let fitting = match &n.0 {
                    Size::Small(n) => Self::try_from(i128::from(*n)).ok(),
                    Size::Big(n) => Self::try_from(&**n).ok(),
                };
                fitting.ok_or(NumberError(concat!("an Int that fits ", stringify!($primitive))))
            }
        }

        impl TryFrom<Int> for $primitive {
            type Error = NumberError;

            fn try_from(n: Int) -> Result<Self, NumberError> {
                Self::try_from(&n)
            }
        }
    )*};
}

primitives!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! operators {
    ($($operator:ident $method:ident $checked:ident,)*) => {$(
        impl<T: Into<Int>> ops::$operator<T> for &Int {
            type Output = Int;

            fn $method(self, other: T) -> Int {
                let other = other.into();
                match (&self.0, &other.0) {
                    (Size::Small(a), Size::Small(b)) => a.$checked(*b).map(Int::from),
                    _ => None,
                }
                .unwrap_or_else(|| ops::$operator::$method(&*self.big(), &*other.big()).into())
            }
        }

        impl<T: Into<Int>> ops::$operator<T> for Int {
            type Output = Int;

            fn $method(self, other: T) -> Int {
                ops::$operator::$method(&self, other)
            }
        }
    )*};
}

operators!(Add add checked_add, Sub sub checked_sub, Mul mul checked_mul,);

impl ops::Neg for Int {
    type Output = Self;

    fn neg(self) -> Self {
        Self::default() - self
    }
}

impl<T: Into<Int>> Sum<T> for Int {
    fn sum<I: Iterator<Item = T>>(items: I) -> Self {
        items.fold(Self::default(), |sum, item| sum + item)
    }
}

impl Ord for Int {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Size::Small(a), Size::Small(b)) => a.cmp(b),
            _ => self.big().cmp(&other.big()),
        }
    }
}

impl PartialOrd for Int {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq<i64> for Int {
    fn eq(&self, other: &i64) -> bool {
        self.0 == Size::Small(*other)
    }
}

impl PartialOrd<i64> for Int {
    fn partial_cmp(&self, other: &i64) -> Option<Ordering> {
        Some(self.cmp(&Self::from(*other)))
    }
}

impl FromStr for Int {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        number::int(Written::Quoted(text)).map(Self::from).map_err(NumberError)
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Size::Small(n) => n.fmt(f),
            Size::Big(n) => n.fmt(f),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
