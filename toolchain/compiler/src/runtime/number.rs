//! Numbers as JSON holds them. No digit is lost in either direction.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, Zero};

/// Beyond this JavaScript and `jq` round a number, so a larger Int is written as a string.
pub const MAX_BARE_INT: u64 = (1 << 53) - 1;
/// Reading a number takes quadratic time, and reducing a fraction takes far more of it.
const MAX_INT_DIGITS: usize = 100_000;
const MAX_RAT_DIGITS: usize = 30_000;

/// A number's text, and how JSON held it.
#[derive(Clone, Copy)]
pub enum Written<'a> {
    Bare(&'a str),
    Quoted(&'a str),
}

/// What was expected instead.
pub type Expected = &'static str;

pub const AN_INT: Expected = "an Int";
pub const A_RAT: Expected = r#"a Rat, such as 0.25 or "1/3""#;
pub const A_FLOAT: Expected = r#"a Float: a number, "NaN", "Infinity" or "-Infinity""#;

fn are_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn integer(text: &str) -> Option<BigInt> {
    are_digits(text.strip_prefix('-').unwrap_or(text)).then(|| text.parse().ok())?
}

fn decimal(text: &str) -> Option<BigRational> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, "0"));
    let exponent: i32 = exponent.parse().ok()?;
    if !are_digits(fraction) || exponent.unsigned_abs() as usize > MAX_RAT_DIGITS {
        return None;
    }
    integer(whole)?;
    let scale = BigRational::from(BigInt::from(10)).pow(exponent - fraction.len() as i32);
    Some(scale * integer(&format!("{whole}{fraction}"))?)
}

pub fn int(written: Written) -> Result<BigInt, Expected> {
    let (Written::Bare(text) | Written::Quoted(text)) = written;
    if text.trim_start_matches('-').len() > MAX_INT_DIGITS {
        return Err("an Int of at most 100,000 digits");
    }
    if let Some(n) = integer(text) {
        return Ok(n);
    }
    // Some writers give 2 as 2.0. One that writes a large number like that has rounded it.
    match (written, rat(written)) {
        (Written::Bare(_), Ok(rat)) if rat.is_integer() => Some(rat.to_integer())
            .filter(|n| n.abs() <= MAX_BARE_INT.into())
            .ok_or("an Int with all its digits written out"),
        _ => Err(AN_INT),
    }
}

pub fn rat(
    (Written::Bare(text) | Written::Quoted(text)): Written,
) -> Result<BigRational, Expected> {
    if text.split('/').any(|half| half.len() > MAX_RAT_DIGITS) {
        return Err("a Rat of at most 30,000 digits in each half");
    }
    let Some((above, below)) = text.split_once('/') else { return decimal(text).ok_or(A_RAT) };
    match (integer(above), integer(below).filter(|_| are_digits(below))) {
        (Some(_), Some(below)) if below.is_zero() => Err("a Rat whose denominator is not 0"),
        (Some(above), Some(below)) => Ok(BigRational::new(above, below)),
        _ => Err(A_RAT),
    }
}

pub fn float(written: Written) -> Result<f64, Expected> {
    match written {
        Written::Quoted("NaN") => Ok(f64::NAN),
        Written::Quoted("Infinity") => Ok(f64::INFINITY),
        Written::Quoted("-Infinity") => Ok(f64::NEG_INFINITY),
        Written::Quoted(_) => Err(A_FLOAT),
        Written::Bare(text) => match text.parse::<f64>() {
            Ok(float) if float.is_finite() => Ok(float),
            Ok(_) => Err("a number within the range of a Float"),
            Err(_) => Err(A_FLOAT),
        },
    }
}

/// The string that stands for a Float which JSON has no number for.
pub fn float_name(float: f64) -> Option<&'static str> {
    match float {
        f64::INFINITY => Some("Infinity"),
        f64::NEG_INFINITY => Some("-Infinity"),
        _ => float.is_nan().then_some("NaN"),
    }
}
