//! Values. They carry no types, so a polymorphic function is compiled once.

use std::{any::Any, mem::ManuallyDrop, ops::Deref, rc::Rc};

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::ToPrimitive;

use super::{
    error::{Error, Run, raise},
    fields::Fields,
    stack,
};

type Function = dyn Fn(&Value) -> Run<Value>;

// With a wide tag, a value is copied in whole words.
#[derive(Clone)]
#[repr(u32)]
pub enum Value {
    /// An integer that fits 64 bits.
    Int(i64),
    Bool(bool),
    Float(f64),
    /// A constructor without fields.
    Unit(u32),
    /// What a library's caller has lent, and for a list or text the position at which it starts.
    #[allow(dead_code, reason = "only a library makes one")]
    View(u32, &'static dyn View),
    /// An integer that does not fit 64 bits.
    Big(Rc<BigInt>),
    Rat(Rc<BigRational>),
    Data(u32, Fields),
    Record(Rc<[(&'static str, Value)]>),
    Fun(Shared<Function>),
}

/// A struct, enum, list or text of Rust, which compiled code reads in place.
pub trait View: Any {
    /// For a datatype: fills the start of `room` with its fields. Gives its constructor, and how
    /// many they are.
    fn open(&'static self, _start: u32, _room: &mut [Value]) -> (u32, usize) {
        ill_typed()
    }

    /// For a datatype: the most fields that a constructor has.
    fn width(&self) -> usize {
        2
    }

    /// For a record.
    fn field(&'static self, _name: &str) -> Value {
        ill_typed()
    }

    /// The same value, which is no view at its top.
    fn unpack(&'static self, start: u32) -> Value {
        let mut room = vec![Value::Unit(0); self.width()];
        let (ctor, count) = self.open(start, &mut room);
        room.truncate(count);
        Value::construct(ctor, room)
    }

    /// For a text: all of it.
    fn text(&self) -> Option<&str> {
        None
    }
}

/// The fields of a view, while a `match` has it open.
pub struct Room<const N: usize> {
    fields: ManuallyDrop<[Value; N]>,
    used: usize,
}

impl<const N: usize> Room<N> {
    #[inline(always)]
    pub fn new() -> Self {
        const { Self { fields: ManuallyDrop::new([const { Value::Unit(0) }; N]), used: 0 } }
    }
}

impl<const N: usize> Drop for Room<N> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.used > 0 && self.fields.iter().any(Value::owns_memory) {
            self.fields.fill(Value::Unit(0));
        }
    }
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
        Self::Data(ctor, Fields::new(fields))
    }

    /// A constructor with any number of fields.
    pub fn construct(ctor: u32, fields: Vec<Value>) -> Self {
        if fields.is_empty() { Self::Unit(ctor) } else { Self::Data(ctor, fields.into()) }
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
    fn owns_memory(&self) -> bool {
        !matches!(
            self,
            Self::Int(_) | Self::Bool(_) | Self::Float(_) | Self::Unit(_) | Self::View(..)
        )
    }

    /// An assignment that calls nothing where the old value owns nothing, as most do not.
    #[inline(always)]
    pub fn set(&mut self, new: Self) {
        if self.owns_memory() {
            *self = new;
        } else {
            std::mem::forget(std::mem::replace(self, new));
        }
    }

    #[inline(always)]
    pub fn truth(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// As [`Self::truth`], and saves the call that would drop a value which owns nothing.
    #[allow(dead_code, reason = "only emitted code has use for it")]
    #[inline(always)]
    pub fn into_truth(self) -> bool {
        ManuallyDrop::new(self).truth()
    }

    /// The constructor and its fields, for what cannot be a view.
    #[inline(always)]
    pub fn parts(&self) -> (u32, &[Value]) {
        match self {
            Self::Data(ctor, fields) => (*ctor, fields),
            Self::Unit(ctor) => (*ctor, &[]),
            _ => ill_typed(),
        }
    }

    /// As [`Self::parts`], with `room` for the fields of a view.
    #[inline(always)]
    pub fn open<'a, const N: usize>(&'a self, room: &'a mut Room<N>) -> (u32, &'a [Value]) {
        let Self::View(start, view) = self else { return self.parts() };
        let (ctor, count) = view.open(*start, &mut *room.fields);
        room.used = count;
        (ctor, &room.fields[..count])
    }

    /// What this is a view of, if that is a `T`.
    #[allow(dead_code, reason = "only a library has views")]
    #[inline]
    pub fn viewed<T: View>(&self) -> Option<&T> {
        let Self::View(_, view) = self else { return None };
        (*view as &dyn Any).downcast_ref()
    }

    /// The text that this is a view of, if it is one.
    pub fn viewed_text(&self) -> Option<&str> {
        let Self::View(start, view) = self else { return None };
        Some(&view.text()?[*start as usize..])
    }

    #[inline]
    pub fn field(&self, name: &str) -> Value {
        match self {
            Self::Record(fields) => {
                let found = fields.iter().find(|(field, _)| *field == name);
                found.unwrap_or_else(|| ill_typed()).1.clone()
            }
            Self::View(_, view) => view.field(name),
            _ => ill_typed(),
        }
    }

    #[inline]
    pub fn apply(&self, argument: &Value) -> Run<Value> {
        let Self::Fun(function) = self else { ill_typed() };
        function(argument)
    }

    /// The items of a list or text.
    pub fn items(&self) -> impl Iterator<Item = Value> {
        let mut rest = self.clone();
        std::iter::from_fn(move || {
            let item;
            (item, rest) = match rest.open::<2>(&mut Room::new()).1 {
                [item, next] => (item.clone(), next.clone()),
                _ => return None,
            };
            Some(item)
        })
    }

    /// Text that is about to leave the program. A number that is no character is never replaced.
    pub fn to_text(&self) -> Run<String> {
        let character = |item| match item {
            Self::Int(n) => char::from_u32(u32::try_from(n).ok()?),
            _ => None,
        };
        let text = self.viewed_text().map(str::to_owned);
        let text = text.or_else(|| self.items().map(character).collect());
        text.map_or_else(|| raise(Error::NotText), Ok)
    }

    /// The numbers of a list, each of which has to be a byte.
    pub fn to_bytes(&self) -> Run<Vec<u8>> {
        let byte = |item| if let Self::Int(n) = item { u8::try_from(n).ok() } else { None };
        let bytes: Option<Vec<u8>> = self.items().map(byte).collect();
        bytes.map_or_else(|| raise(Error::NotAByte), Ok)
    }
}
