//! Seeded values for the kernel's evaluator, and their JSON. None of the compiler's code is used.

use fastrand::Rng;
use num_bigint::BigInt;
use num_rational::BigRational;
use oath_kernel::lang::{Env, Ty, Value};
use oath_syntax::{DeclaredDatatype, Names};
use serde_json::{Value as Json, json};

const EDGES: [&str; 6] = [
    "9007199254740991",
    "-9007199254740992",
    "9223372036854775807",
    "-9223372036854775808",
    "9223372036854775808",
    "-340282366920938463463374607431768211457",
];
const FLOATS: [f64; 8] = [0.0, -0.0, 0.1, -2.5, 5e-324, 1e308, f64::NEG_INFINITY, f64::NAN];
const LETTERS: [char; 10] = ['a', 'b', 'a', '0', ',', '"', '\n', '\0', 'é', '😀'];

/// Type parameters are taken to be `Int`.
pub struct Inputs<'a> {
    pub env: &'a Env,
    pub names: &'a Names,
}

fn is(datatype: &DeclaredDatatype, ctors: [&str; 2]) -> bool {
    datatype.naming.ctor_names == ctors
}

fn integer(rng: &mut Rng) -> BigInt {
    match rng.u8(..12) {
        0 => rng.choice(EDGES).unwrap().parse().unwrap(),
        1..4 => rng.i32(-50..500).into(),
        _ => rng.i32(-1..6).into(),
    }
}

impl Inputs<'_> {
    pub fn value(&self, rng: &mut Rng, ty: &Ty, size: u32) -> Value {
        let (identity, arguments) = match ty {
            Ty::Bool => return Value::Bool(rng.bool()),
            Ty::Rat => return Value::rat(BigRational::new(integer(rng), rng.u8(1..5).into())),
            Ty::Float => return Value::float(rng.choice(FLOATS).unwrap()),
            Ty::Record(fields) => {
                let fields =
                    fields.iter().map(|(name, ty)| (name.clone(), self.value(rng, ty, size)));
                return Value::record(fields.collect());
            }
            Ty::Data(identity, arguments) => (identity, arguments),
            _ => return Value::int(integer(rng)),
        };
        let datatype = self.names.declared_datatype(self.env, identity).unwrap();
        let ctors = Vec::from_iter(datatype.constructors().map(|(_, fields)| fields));
        let weight =
            |ctor: &usize| ctors[*ctor].iter().filter(|it| matches!(it, Ty::Data(..))).count();
        let ctor = match size {
            0 => (0..ctors.len()).min_by_key(weight).unwrap(),
            _ => rng.usize(..ctors.len()).max(if size > 2 { rng.usize(..ctors.len()) } else { 0 }),
        };
        let fields = ctors[ctor].iter().map(|field| match field {
            Ty::Int if is(&datatype, ["SNil", "SCons"]) => {
                Value::Int(rng.choice(LETTERS).unwrap() as i64)
            }
            _ => self.value(rng, &field.substitute(arguments), size.saturating_sub(1)),
        });
        Value::data(datatype.hash, ctor as u32, fields)
    }

    /// There is none for a `Str` that holds a number which is no character.
    pub fn json(&self, value: &Value, ty: &Ty) -> Option<Json> {
        Some(match (value, ty) {
            (Value::Bool(truth), _) => json!(truth),
            (Value::Int(n), _) if n.unsigned_abs() < 1 << 53 => json!(n),
            (Value::Rat(rat), _) => json!(rat.to_string()),
            (Value::Float(float), _) if float.get().is_finite() => json!(float.get()),
            (Value::Float(float), _) => json!(float.get().to_string().replace("inf", "Infinity")),
            (Value::Record(fields), _) => {
                let fields = fields.iter().zip(ty.children());
                let members =
                    fields.map(|((name, it), ty)| Some((name.clone(), self.json(it, ty)?)));
                Json::Object(members.collect::<Option<_>>()?)
            }
            (Value::Data(data), Ty::Data(identity, arguments)) => {
                let datatype = self.names.declared_datatype(self.env, identity).unwrap();
                let (name, types) = datatype.constructors().nth(data.ctor as usize).unwrap();
                let cells = std::iter::successors(Some(data), |cell| match cell.fields.get(1) {
                    Some(Value::Data(next)) => Some(next),
                    _ => None,
                });
                let items = cells.filter_map(|cell| cell.fields.first());
                if is(&datatype, ["SNil", "SCons"]) {
                    let letters = items.map(|it| char::from_u32(it.as_int()?.try_into().ok()?));
                    return letters.collect::<Option<String>>().map(Json::from);
                }
                if is(&datatype, ["Nil", "Cons"]) {
                    return items.map(|item| self.json(item, &arguments[0])).collect();
                }
                let fields = data.fields.iter().zip(types);
                let fields = fields.map(|(it, ty)| self.json(it, &ty.substitute(arguments)));
                match &fields.collect::<Option<Vec<_>>>()?[..] {
                    [] => json!(name),
                    [only] => json!({name: only}),
                    several => json!({name: several}),
                }
            }
            _ => json!(value.as_int().unwrap().to_string()),
        })
    }
}
