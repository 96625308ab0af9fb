//! What the primitives compute.

use hmac::{Hmac, Mac};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};
use sha2::Sha256;
use smallvec::{SmallVec, smallvec};

use super::eval::{EvalError, FUEL, Work};
use super::{Prim, Value, list_hash};

type Result<T = Value> = std::result::Result<T, EvalError>;

impl Prim {
    /// Applies the primitive, within the work that [`FUEL`] allows.
    pub fn apply(self, operands: &[Value]) -> Result {
        let work = &mut Work::allowed_by(FUEL);
        match operands {
            [a] => self.unary(a, work),
            [a, b] => self.binary(a, b, work),
            _ => Err(EvalError::IllTyped),
        }
    }

    pub(super) fn unary(self, a: &Value, work: &mut Work) -> Result {
        work.spend(a.words())?;
        let integer = || a.as_int().ok_or(EvalError::IllTyped);
        Ok(match (self, a) {
            (Prim::Not, Value::Bool(a)) => Value::Bool(!a),
            (Prim::Neg, Value::Float(a)) => Value::float(-a.get()),
            (Prim::Neg, Value::Rat(a)) => Value::rat(-&**a),
            (Prim::Neg, Value::Int(a)) if *a != i64::MIN => Value::Int(-a),
            (Prim::Neg, _) => Value::int(-integer()?),
            (Prim::ToRat, Value::Float(a)) => {
                Value::rat(BigRational::from_float(a.get()).ok_or(EvalError::ToRatNotFinite)?)
            }
            (Prim::ToRat, _) => Value::rat(integer()?.into()),
            (Prim::ToFloat, Value::Rat(a)) => nearest_float(a)?,
            (Prim::ToFloat, _) => nearest_float(&integer()?.into())?,
            (Prim::Floor, Value::Rat(rat)) => {
                work.spend(a.words().saturating_pow(2) / 16)?;
                Value::int(rat.floor().to_integer())
            }
            (Prim::Floor, Value::Float(a)) => {
                let exact = BigRational::from_float(a.get()).ok_or(EvalError::FloorNotFinite)?;
                Value::int(exact.floor().to_integer())
            }
            _ => return Err(EvalError::IllTyped),
        })
    }

    #[inline]
    pub(super) fn binary(self, a: &Value, b: &Value, work: &mut Work) -> Result {
        if let (Value::Int(a), Value::Int(b)) = (a, b)
            && let Some(value) = self.on_small_ints(*a, *b)
        {
            return Ok(value);
        }
        self.on_anything(a, b, work)
    }

    /// `None` leaves overflow and errors to the general case.
    #[inline]
    fn on_small_ints(self, a: i64, b: i64) -> Option<Value> {
        match self {
            Prim::Add => a.checked_add(b).map(Value::Int),
            Prim::Sub => a.checked_sub(b).map(Value::Int),
            Prim::Mul => a.checked_mul(b).map(Value::Int),
            Prim::Div => a.checked_div(b).map(Value::Int),
            Prim::Rem => a.checked_rem(b).map(Value::Int),
            Prim::Lt => Some(Value::Bool(a < b)),
            Prim::Le => Some(Value::Bool(a <= b)),
            Prim::Eq => Some(Value::Bool(a == b)),
            _ => None,
        }
    }

    #[inline(never)]
    fn on_anything(self, a: &Value, b: &Value, work: &mut Work) -> Result {
        match (self, a, b) {
            (Prim::And, Value::Bool(a), Value::Bool(b)) => Ok(Value::Bool(a & b)),
            (Prim::Or, Value::Bool(a), Value::Bool(b)) => Ok(Value::Bool(a | b)),
            (Prim::Eq, ..) => equal(a, b, work).map(Value::Bool),
            (Prim::HmacSha256, ..) => hmac_sha256(&bytes(a, work)?, &bytes(b, work)?, work),
            (Prim::BytesEqCt, ..) => {
                let (a, b) = (bytes(a, work)?, bytes(b, work)?);
                let differing = a.iter().zip(&b).fold(0, |bits, (a, b)| bits | (a ^ b));
                Ok(Value::Bool(a.len() == b.len() && differing == 0))
            }
            (_, Value::Float(a), Value::Float(b)) => self.on_floats(a.get(), b.get()),
            (_, Value::Rat(x), Value::Rat(y)) => {
                // Reducing the result takes a pass over it for each of its bits.
                work.spend((a.words() + b.words()).saturating_pow(2))?;
                self.on_rats(x, y)
            }
            _ => {
                let long = matches!(self, Prim::Mul | Prim::Div | Prim::Rem);
                let products = if long { a.words().saturating_mul(b.words()) / 16 } else { 0 };
                work.spend(a.words() + b.words() + products)?;
                let (a, b) = a.as_int().zip(b.as_int()).ok_or(EvalError::IllTyped)?;
                self.on_ints(a, b)
            }
        }
    }

    fn on_ints(self, a: BigInt, b: BigInt) -> Result {
        Ok(match self {
            Prim::Div if b.is_zero() => return Err(EvalError::DivisionByZero),
            Prim::Rem if b.is_zero() => return Err(EvalError::ModuloByZero),
            Prim::Add => Value::int(a + b),
            Prim::Sub => Value::int(a - b),
            Prim::Mul => Value::int(a * b),
            Prim::Div => Value::int(a / b),
            Prim::Rem => Value::int(a % b),
            Prim::Lt => Value::Bool(a < b),
            Prim::Le => Value::Bool(a <= b),
            _ => return Err(EvalError::IllTyped),
        })
    }

    fn on_rats(self, a: &BigRational, b: &BigRational) -> Result {
        Ok(match self {
            Prim::Div if b.is_zero() => return Err(EvalError::DivisionByZero),
            Prim::Add => Value::rat(a + b),
            Prim::Sub => Value::rat(a - b),
            Prim::Mul => Value::rat(a * b),
            Prim::Div => Value::rat(a / b),
            Prim::Lt => Value::Bool(a.numer() * b.denom() < b.numer() * a.denom()),
            Prim::Le => Value::Bool(a.numer() * b.denom() <= b.numer() * a.denom()),
            _ => return Err(EvalError::IllTyped),
        })
    }

    fn on_floats(self, a: f64, b: f64) -> Result {
        Ok(match self {
            Prim::Add => Value::float(a + b),
            Prim::Sub => Value::float(a - b),
            Prim::Mul => Value::float(a * b),
            Prim::Div => Value::float(a / b),
            Prim::Lt => Value::Bool(a < b),
            Prim::Le => Value::Bool(a <= b),
            Prim::FpEq => Value::Bool(a == b),
            _ => return Err(EvalError::IllTyped),
        })
    }
}

fn nearest_float(rat: &BigRational) -> Result {
    rat.to_f64().map(Value::float).ok_or(EvalError::IllTyped)
}

/// Compares left to right and stops at the first difference. Shared parts are compared like
/// any others, because they may hold a function.
pub(super) fn equal(a: &Value, b: &Value, work: &mut Work) -> Result<bool> {
    let mut pending: SmallVec<[_; 8]> = smallvec![(a, b)];
    while let Some(pair) = pending.pop() {
        let waiting = pending.len();
        let same = match pair {
            (Value::Closure(_) | Value::Generated(_), _) => {
                return Err(EvalError::FunctionEquality);
            }
            (Value::Data(a), Value::Data(b)) => {
                pending.extend(a.fields.iter().zip(&b.fields).rev());
                a.ctor == b.ctor
            }
            (Value::Record(a), Value::Record(b)) => {
                pending.extend(a.iter().zip(b.iter()).rev().map(|((_, a), (_, b))| (a, b)));
                true
            }
            (Value::Rat(a), Value::Rat(b)) => a.numer() == b.numer() && a.denom() == b.denom(),
            (a, b) => a == b,
        };
        work.spend(pair.0.words() + (pending.len() - waiting) as u64)?;
        if !same {
            return Ok(false);
        }
    }
    Ok(true)
}

fn bytes(mut list: &Value, work: &mut Work) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        work.spend(1)?;
        let Value::Data(cell) = list else { return Err(EvalError::IllTyped) };
        match &cell.fields[..] {
            [] => return Ok(bytes),
            [Value::Int(byte @ 0..=255), rest] => {
                bytes.push(*byte as u8);
                list = rest;
            }
            _ => return Err(EvalError::NotAByte),
        }
    }
}

fn hmac_sha256(key: &[u8], message: &[u8], work: &mut Work) -> Result {
    // The memory of the 33 cells of the result.
    work.spend(400)?;
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    let digest = mac.chain_update(message).finalize().into_bytes();
    let cons = |rest, byte: &u8| Value::data(list_hash(), 1, [Value::Int((*byte).into()), rest]);
    Ok(digest.iter().rev().fold(Value::data(list_hash(), 0, []), cons))
}
