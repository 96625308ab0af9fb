//! The spelling of numbers, read and written.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Pow, Zero};
use oath_kernel::lang::{Float, MAX_RAT_BITS, Term};

/// Decimal conversion takes quadratic time.
const MAX_DIGITS: usize = 100_000;

/// The literal that `word` spells, or `None` if it is a name.
pub(crate) fn parse(word: &str) -> Result<Option<Term>, String> {
    let unsigned = without_sign(word);
    let float = unsigned.strip_suffix('f');
    let special = float.is_some_and(|name| {
        ["inf", "infinity", "nan"].iter().any(|special| name.eq_ignore_ascii_case(special))
    });
    let fraction = unsigned.split_once('/').filter(|(n, d)| is_digits(n) && is_digits(d));
    let decimal = Decimal::parse(float.unwrap_or(unsigned));
    if !special && fraction.is_none() && decimal.is_none() {
        return Ok(None);
    }
    if unsigned.len() > MAX_DIGITS {
        return Err(format!("this number is longer than the limit of {MAX_DIGITS} digits"));
    }
    let signed = |digits: &str| {
        let n: BigInt = digits.parse().expect("only digits");
        if word.starts_with('-') { -n } else { n }
    };
    if float.is_some() {
        let value: f64 = word[..word.len() - 1].parse().expect("the shape of a float");
        if value.is_infinite() && !special {
            return Err("this number is too large for a Float; infinity is written `inff`".into());
        }
        return Ok(Some(Term::Float(Float::new(value))));
    }
    if is_digits(unsigned) {
        return Ok(Some(Term::Int(signed(unsigned))));
    }
    let too_long = || format!("this rational needs more than the limit of {MAX_RAT_BITS} bits");
    let (numer, denom) = match (fraction, decimal) {
        (Some((numer, denom)), _) => (signed(numer), denom.parse().expect("only digits")),
        (None, Some(Decimal { whole, fraction, exponent })) => {
            let exponent: i32 = exponent.parse().map_err(|_| too_long())?;
            let shift = i64::from(exponent) - fraction.len() as i64;
            if shift.unsigned_abs() > MAX_RAT_BITS / 3 {
                return Err(too_long());
            }
            let digits = signed(&format!("{whole}{fraction}"));
            let scale: BigInt = BigInt::from(10).pow(shift.unsigned_abs());
            if shift < 0 { (digits, scale) } else { (digits * scale, 1.into()) }
        }
        (None, None) => return Ok(None),
    };
    if numer.bits().max(denom.bits()) > MAX_RAT_BITS {
        return Err(too_long());
    }
    Ok((!denom.is_zero()).then(|| Term::Rat(Box::new(BigRational::new(numer, denom)))))
}

fn without_sign(word: &str) -> &str {
    word.strip_prefix(['+', '-']).unwrap_or(word)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

struct Decimal<'a> {
    whole: &'a str,
    fraction: &'a str,
    exponent: &'a str,
}

impl<'a> Decimal<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = match (whole, fraction) {
            ("", only) | (only, "") => is_digits(only),
            _ => is_digits(whole) && is_digits(fraction),
        };
        (digits && is_digits(without_sign(exponent))).then_some(Self { whole, fraction, exponent })
    }
}

/// The shortest digits that read back as `float`, laid out as upstream lays them out.
pub(crate) fn float_text(float: Float) -> String {
    let value = float.get();
    let scientific = format!("{value:e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return format!("{}f", scientific.to_lowercase());
    };
    match exponent.parse::<i32>().expect("Rust prints a decimal exponent") {
        -4..6 => format!("{value}f"),
        exponent => format!("{digits}e{exponent:+03}f"),
    }
}
