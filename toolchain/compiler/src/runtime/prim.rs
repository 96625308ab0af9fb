//! Arithmetic and comparison. Small integers are handled in line, and the rest out of the way.

use std::{borrow::Cow, cmp::Ordering};

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};

use super::{
    error::{Error, Run, raise},
    stack,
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
    ($name:ident, $checked:ident, $op:tt $(, $by_zero:ident)?) => {
        #[inline(always)]
        pub fn $name(a: &Value, b: &Value) -> Run<Value> {
            #[inline(never)]
            fn general(a: &Value, b: &Value) -> Run<Value> {
                $(if is_exact_zero(b) {
                    return raise(Error::$by_zero);
                })?
                // A few steps on numbers that double in length can outlast any time limit.
                stack::check_time()?;
                Ok(match (a, b) {
                    (Value::Rat(a), Value::Rat(b)) => Value::rat(&**a $op &**b),
                    _ => Value::int(&*big(a) $op &*big(b)),
                })
            }
            match (a, b) {
                (Value::Int(x), Value::Int(y)) => match x.$checked(*y) {
                    Some(small) => Ok(Value::Int(small)),
                    None => general(a, b),
                },
                (Value::Float(a), Value::Float(b)) => Ok(Value::float(a $op b)),
                _ => general(a, b),
            }
        }
    };
}

arithmetic!(add, checked_add, +);
arithmetic!(sub, checked_sub, -);
arithmetic!(mul, checked_mul, *);
arithmetic!(div, checked_div, /, DivisionByZero);
arithmetic!(rem, checked_rem, %, ModuloByZero);

fn is_exact_zero(value: &Value) -> bool {
    matches!(value, Value::Int(0)) || matches!(value, Value::Rat(rat) if rat.is_zero())
}

pub fn neg(a: &Value) -> Value {
    match a {
        Value::Int(a) if *a != i64::MIN => Value::Int(-a),
        Value::Float(a) => Value::float(-a),
        Value::Rat(a) => Value::rat(-&**a),
        _ => Value::int(-&*big(a)),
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
pub fn eq(a: &Value, b: &Value) -> Run<Value> {
    Ok(Value::Bool(match (a, b) {
        (Value::Int(a), Value::Int(b)) => a == b,
        _ => equal(a, b)?,
    }))
}

/// Goes left to right and stops at the first difference, so a function beyond it is no error.
fn equal(a: &Value, b: &Value) -> Run<bool> {
    let (mut next, mut pending) = (Some((a.clone(), b.clone())), Vec::new());
    while let Some((a, b)) = next {
        let same = match (&a, &b) {
            (Value::Fun(_), _) => return raise(Error::FunctionEquality),
            (Value::View(..), _) | (_, Value::View(..)) => {
                match a.viewed_text().zip(b.viewed_text()) {
                    Some((a, b)) => a == b,
                    None => {
                        let plain = |it| {
                            if let Value::View(start, view) = it { view.unpack(start) } else { it }
                        };
                        next = Some((plain(a), plain(b)));
                        continue;
                    }
                }
            }
            (Value::Data(a, these), Value::Data(b, those)) => {
                // Shared parts can make a value exponentially larger than the work that built it.
                stack::check()?;
                pending.extend(these.iter().cloned().zip(those.iter().cloned()).rev());
                a == b
            }
            (Value::Record(a), Value::Record(b)) => {
                pending
                    .extend(a.iter().zip(b.iter()).rev().map(|(a, b)| (a.1.clone(), b.1.clone())));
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
            return Ok(false);
        }
        next = pending.pop();
    }
    Ok(true)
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

pub fn to_rat(a: &Value) -> Run<Value> {
    exact(a).map_or_else(|| raise(Error::ToRatNotFinite), |rat| Ok(Value::rat(rat)))
}

pub fn to_float(a: &Value) -> Value {
    Value::float(exact(a).and_then(|rat| rat.to_f64()).unwrap_or_else(|| ill_typed()))
}

pub fn floor(a: &Value) -> Run<Value> {
    let Some(rat) = exact(a) else { return raise(Error::FloorNotFinite) };
    Ok(Value::int(rat.floor().to_integer()))
}

pub fn bytes_eq_ct(a: &Value, b: &Value) -> Run<Value> {
    let (a, b) = (a.to_bytes()?, b.to_bytes()?);
    // Hiding each step keeps the optimiser from stopping at the first difference.
    let differing = a.iter().zip(&b).fold(0, |bits, (a, b)| std::hint::black_box(bits | (a ^ b)));
    Ok(Value::Bool(a.len() == b.len() && differing == 0))
}
