//! Gives a library's numbers, under serde, the JSON that `oath call` has.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, MapAccess, Unexpected, Visitor},
};

use super::{
    int::{Int, NumberError},
    number::{self, Expected, MAX_BARE_INT, Written},
    real::{Float, Rat},
};

/// Asked for a struct of this name, serde_json gives a number's own text, which it would otherwise
/// round. Every other format takes the name for that of a plain wrapper.
const RAW: &str = "$serde_json::private::RawValue";

impl Serialize for Int {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match i64::try_from(self) {
            Ok(n) if n.unsigned_abs() <= MAX_BARE_INT && serializer.is_human_readable() => {
                serializer.serialize_i64(n)
            }
            _ => serializer.collect_str(self),
        }
    }
}

impl Serialize for Rat {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Float {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match number::float_name(self.0).filter(|_| serializer.is_human_readable()) {
            Some(name) => serializer.serialize_str(name),
            None => serializer.serialize_f64(self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Int {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Number::exact(number::int, number::AN_INT).read(deserializer).map(Self::from)
    }
}

impl<'de> Deserialize<'de> for Rat {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Number::exact(number::rat, number::A_RAT).read(deserializer).map(Self::from)
    }
}

impl<'de> Deserialize<'de> for Float {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return f64::deserialize(deserializer).map(Self);
        }
        let number = Number { parse: number::float, expected: number::A_FLOAT, rounded: Some };
        number.read(deserializer).map(Self)
    }
}

struct Number<T> {
    parse: fn(Written) -> Result<T, Expected>,
    expected: Expected,
    /// Takes a number that the format has already rounded, if that does no harm.
    rounded: fn(f64) -> Option<T>,
}

impl<T> Number<T> {
    fn exact(parse: fn(Written) -> Result<T, Expected>, expected: Expected) -> Self {
        Self { parse, expected, rounded: |_| None }
    }

    fn read<'de, D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        match deserializer.is_human_readable() {
            true => deserializer.deserialize_newtype_struct(RAW, self),
            false => deserializer.deserialize_str(self),
        }
    }

    fn written<E: Error>(self, written: Written) -> Result<T, E> {
        (self.parse)(written).map_err(|expected| E::custom(NumberError(expected)))
    }
}

impl<'de, T> Visitor<'de> for Number<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<T, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<T, M::Error> {
        if map.next_key::<String>()?.is_none_or(|key| !key.starts_with("$serde_json::")) {
            return Err(Error::invalid_type(Unexpected::Map, &self));
        }
        let text: String = map.next_value()?;
        match serde_json::from_str::<String>(&text) {
            Ok(quoted) => self.written(Written::Quoted(&quoted)),
            Err(_) => self.written(Written::Bare(&text)),
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        self.written(Written::Quoted(text))
    }

    fn visit_i64<E: Error>(self, n: i64) -> Result<T, E> {
        self.visit_i128(n.into())
    }

    fn visit_u64<E: Error>(self, n: u64) -> Result<T, E> {
        self.visit_i128(n.into())
    }

    fn visit_i128<E: Error>(self, n: i128) -> Result<T, E> {
        self.written(Written::Bare(&n.to_string()))
    }

    fn visit_f64<E: Error>(self, float: f64) -> Result<T, E> {
        let rounded = || E::custom("this number has been rounded on its way; write it as a string");
        (self.rounded)(float).ok_or_else(rounded)
    }
}
