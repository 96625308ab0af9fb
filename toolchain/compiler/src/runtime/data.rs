//! Lends a caller's typed values to compiled code, and converts its results.
//!
//! Nothing is copied on the way in: the code reads the caller's own structs, as far as it needs to.

use std::marker::PhantomData;

use super::{
    error::{Error, Run},
    stack,
    value::{Value, View},
};

/// A type whose values can be passed to Oath code: any of this crate's, `bool`, `String`, or a
/// `Vec` of one of them.
pub trait Data: Clone + 'static {
    #[doc(hidden)]
    fn to_value(&'static self) -> Value;

    #[doc(hidden)]
    fn from_value(value: &Value) -> Run<Self>;

    #[doc(hidden)]
    #[inline(always)]
    fn put(&'static self, place: &mut Value) {
        fill(place, self.to_value());
    }
}

impl Data for bool {
    fn to_value(&'static self) -> Value {
        Value::Bool(*self)
    }

    fn from_value(value: &Value) -> Run<Self> {
        Ok(value.truth())
    }
}

impl Data for String {
    fn to_value(&'static self) -> Value {
        Value::View(0, self)
    }

    fn from_value(value: &Value) -> Run<Self> {
        value.to_text()
    }
}

impl<T: Data> Data for Vec<T> {
    fn to_value(&'static self) -> Value {
        Value::View(0, self)
    }

    fn from_value(value: &Value) -> Run<Self> {
        value.items().map(|item| T::from_value(&item)).collect()
    }
}

/// For [`View::open`], whose room holds nothing to drop.
#[inline(always)]
pub fn fill(place: &mut Value, value: Value) {
    std::mem::forget(std::mem::replace(place, value));
}

/// The cell of a list or text whose item is in `room` already, and which goes on at the position `next` of `whole`.
#[inline(always)]
fn cell(next: usize, whole: &'static dyn View, room: &mut [Value]) -> (u32, usize) {
    let next = u32::try_from(next).expect("a list or text has at most 2^32 items or bytes");
    fill(&mut room[1], Value::View(next, whole));
    (1, 2)
}

macro_rules! sequences {
    ($($list:ty, $text:ty;)*) => {$(
        impl<T: Data> View for $list {
            fn open(&'static self, start: u32, room: &mut [Value]) -> (u32, usize) {
                let Some(first) = self.get(start as usize) else { return (0, 0) };
                first.put(&mut room[0]);
                cell(start as usize + 1, self, room)
            }
        }

        impl View for $text {
            fn open(&'static self, start: u32, room: &mut [Value]) -> (u32, usize) {
                let Some(first) = self[start as usize..].chars().next() else { return (0, 0) };
                fill(&mut room[0], Value::Int(u32::from(first).into()));
                cell(start as usize + first.len_utf8(), self, room)
            }

            fn text(&self) -> Option<&str> {
                Some(self)
            }
        }
    )*};
}

sequences!(Vec<T>, String; &'static [T], &'static str;);

/// Makes values of what lives for `'a`, which is longer than the call that it is given to.
pub struct Lender<'a>(PhantomData<fn(&'a ()) -> &'a ()>);

#[allow(unsafe_code)]
impl<'a> Lender<'a> {
    /// `B` is `A`, but for its lifetimes.
    ///
    /// # Safety
    ///
    /// The result must not be read after `'a`. A value is read only until [`attempt`] returns:
    /// compiled code keeps none, and a typed result holds copies.
    #[inline(always)]
    unsafe fn lend<A, B>(&self, borrowed: &'a A) -> &'static B {
        // SAFETY: the types have one layout, and the caller answers for the lifetime.
        unsafe { &*std::ptr::from_ref(borrowed).cast() }
    }

    #[inline]
    pub fn value<T: Data>(&self, value: &'a T) -> Value {
        // SAFETY: the reference goes only into a value.
        T::to_value(unsafe { self.lend(value) })
    }

    #[inline]
    pub fn list<T: Data>(&self, items: &'a &[T]) -> Value {
        // SAFETY: the reference goes only into a value.
        Value::View(0, unsafe { self.lend::<_, &'static [T]>(items) })
    }

    #[inline]
    pub fn text(&self, text: &'a &str) -> Value {
        // SAFETY: the reference goes only into a value.
        Value::View(0, unsafe { self.lend::<_, &'static str>(text) })
    }
}

/// For a function that may raise. Only generated code calls it, and lets no value out of `call`.
#[inline]
pub fn attempt<'a, T: Data>(call: impl FnOnce(Lender<'a>) -> Run<Value>) -> Result<T, Error> {
    stack::run(|| T::from_value(&call(Lender(PhantomData))?)).map_err(|error| *error)
}

/// For a function that can fail only for want of memory.
#[inline]
pub fn compute<'a, T: Data>(call: impl FnOnce(Lender<'a>) -> Run<Value>) -> T {
    attempt(call).unwrap_or_else(|error| panic!("{error}"))
}
