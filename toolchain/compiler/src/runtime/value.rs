//! Values. They carry no types, so a polymorphic function is compiled once.

use std::rc::Rc;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::ToPrimitive;

use super::launch::fail;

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
    Data(u32, Rc<[Value]>),
    Record(Rc<[(&'static str, Value)]>),
    Fun(Rc<dyn Fn(&Value) -> Value>),
}

#[cold]
pub fn ill_typed() -> ! {
    fail("a value has the wrong type, which is a bug in oath")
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

    pub fn fun(function: impl Fn(&Value) -> Value + 'static) -> Self {
        Self::Fun(Rc::new(function))
    }

    /// A list or text: `items` joined by the two-field constructor `ctor`, ending in `end`.
    pub fn chain(ctor: u32, items: impl DoubleEndedIterator<Item = Value>, end: Value) -> Self {
        items.rfold(end, |rest, item| Self::Data(ctor, Rc::new([item, rest])))
    }

    pub fn text(text: &str) -> Self {
        Self::chain(1, text.chars().map(|c| Self::Int(u32::from(c).into())), Self::Unit(0))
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

    pub fn field(&self, name: &str) -> &Value {
        let Self::Record(fields) = self else { ill_typed() };
        &fields.iter().find(|(field, _)| *field == name).unwrap_or_else(|| ill_typed()).1
    }

    #[inline]
    pub fn apply(&self, argument: &Value) -> Value {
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
    pub fn to_text(&self) -> String {
        let character = |item: &Value| match item {
            Self::Int(n) => char::from_u32(u32::try_from(*n).ok()?),
            _ => None,
        };
        let text: Option<String> = self.items().map(character).collect();
        text.unwrap_or_else(|| fail("a Str holds a number that is not a Unicode scalar value"))
    }
}
