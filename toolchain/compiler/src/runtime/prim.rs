//! Arithmetic and comparison. Small integers are handled in line, and the rest out of the way.

use std::{borrow::Cow, cmp::Ordering};

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};

use super::{
    launch::fail,
    value::{Value, ill_typed},
};

fn big(value: &Value) -> Cow<'_, BigInt> {
    match value {
        Value::Int(n) => Cow::Owned((*n).into()),
        Value::Big(n) => Cow::Borrowed(n),
        _ => ill_typed(),
    }
}

macro_rules! arithmetic {
    ($name:ident, $checked:ident, $op:tt $(, $by_zero:literal)?) => {
        #[inline(always)]
        pub fn $name(a: &Value, b: &Value) -> Value {
            #[inline(never)]
            fn general(a: &Value, b: &Value) -> Value {
                $(if is_exact_zero(b) {
                    fail($by_zero);
                })?
                match (a, b) {
                    (Value::Float(a), Value::Float(b)) => Value::float(a $op b),
                    (Value::Rat(a), Value::Rat(b)) => Value::rat(&**a $op &**b),
                    _ => Value::int(&*big(a) $op &*big(b)),
                }
            }
            if let (Value::Int(a), Value::Int(b)) = (a, b) {
                if let Some(small) = a.$checked(*b) {
                    return Value::Int(small);
                }
            }
            general(a, b)
        }
    };
}

arithmetic!(add, checked_add, +);
arithmetic!(sub, checked_sub, -);
arithmetic!(mul, checked_mul, *);
arithmetic!(div, checked_div, /, "division by zero");
arithmetic!(rem, checked_rem, %, "modulo by zero");

fn is_exact_zero(value: &Value) -> bool {
    matches!(value, Value::Int(0)) || matches!(value, Value::Rat(rat) if rat.is_zero())
}

pub fn neg(a: &Value) -> Value {
    match a {
        Value::Float(a) => Value::float(-a),
        Value::Rat(a) => Value::rat(-&**a),
        _ => sub(&Value::Int(0), a),
    }
}

#[inline(always)]
fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    #[inline(never)]
    fn general(a: &Value, b: &Value) -> Option<Ordering> {
        match (a, b) {
            (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
            (Value::Rat(a), Value::Rat(b)) => {
                (a.numer() * b.denom()).partial_cmp(&(b.numer() * a.denom()))
            }
            _ => big(a).partial_cmp(&big(b)),
        }
    }
    if let (Value::Int(a), Value::Int(b)) = (a, b) { Some(a.cmp(b)) } else { general(a, b) }
}

#[inline(always)]
pub fn lt(a: &Value, b: &Value) -> Value {
    Value::Bool(compare(a, b).is_some_and(Ordering::is_lt))
}

#[inline(always)]
pub fn le(a: &Value, b: &Value) -> Value {
    Value::Bool(compare(a, b).is_some_and(Ordering::is_le))
}

pub fn fp_eq(a: &Value, b: &Value) -> Value {
    Value::Bool(compare(a, b).is_some_and(Ordering::is_eq))
}

#[inline(always)]
pub fn eq(a: &Value, b: &Value) -> Value {
    Value::Bool(if let (Value::Int(a), Value::Int(b)) = (a, b) { a == b } else { equal(a, b) })
}

/// Goes left to right and stops at the first difference, so a function beyond it is no error.
fn equal(a: &Value, b: &Value) -> bool {
    let (mut next, mut pending) = (Some((a, b)), Vec::new());
    while let Some(pair) = next {
        let same = match pair {
            (Value::Fun(_), _) => fail("equality is not defined on function values"),
            (Value::Data(a, these), Value::Data(b, those)) => {
                pending.extend(these.iter().zip(those.iter()).rev());
                a == b
            }
            (Value::Record(a), Value::Record(b)) => {
                pending.extend(a.iter().zip(b.iter()).rev().map(|(a, b)| (&a.1, &b.1)));
                true
            }
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
            (Value::Unit(a), Value::Unit(b)) => a == b,
            (Value::Big(a), Value::Big(b)) => a == b,
            (Value::Rat(a), Value::Rat(b)) => a.numer() == b.numer() && a.denom() == b.denom(),
            _ => false,
        };
        if !same {
            return false;
        }
        next = pending.pop();
    }
    true
}

#[inline(always)]
pub fn and(a: &Value, b: &Value) -> Value {
    Value::Bool(a.truth() && b.truth())
}

#[inline(always)]
pub fn or(a: &Value, b: &Value) -> Value {
    Value::Bool(a.truth() || b.truth())
}

#[inline(always)]
pub fn not(a: &Value) -> Value {
    Value::Bool(!a.truth())
}

/// `None` for an infinity or NaN.
fn exact(number: &Value) -> Option<BigRational> {
    match number {
        Value::Float(float) => BigRational::from_float(*float),
        Value::Rat(rat) => Some(BigRational::clone(rat)),
        _ => Some(big(number).into_owned().into()),
    }
}

pub fn to_rat(a: &Value) -> Value {
    Value::rat(exact(a).unwrap_or_else(|| fail("to-rat of non-finite float")))
}

pub fn to_float(a: &Value) -> Value {
    Value::float(exact(a).and_then(|rat| rat.to_f64()).unwrap_or_else(|| ill_typed()))
}

pub fn floor(a: &Value) -> Value {
    Value::int(exact(a).unwrap_or_else(|| fail("floor of non-finite float")).floor().to_integer())
}

pub fn bytes(list: &Value) -> Vec<u8> {
    let byte = |item: &Value| if let Value::Int(n) = item { u8::try_from(*n).ok() } else { None };
    list.items().map(|item| byte(item).unwrap_or_else(|| fail("byte outside 0..255"))).collect()
}

pub fn bytes_eq_ct(a: &Value, b: &Value) -> Value {
    let (a, b) = (bytes(a), bytes(b));
    // Hiding each step keeps the optimiser from stopping at the first difference.
    let differing = a.iter().zip(&b).fold(0, |bits, (a, b)| std::hint::black_box(bits | (a ^ b)));
    Value::Bool(a.len() == b.len() && differing == 0)
}
