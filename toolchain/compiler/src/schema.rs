//! Describes a function's arguments and result in JSON Schema.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::{
    Signature,
    runtime::shape::{Datatype, Member, Shape},
};

const RESULT: &str = "result";

pub fn of(signature: &Signature) -> Value {
    let interface = &signature.interface;
    let mut taken = BTreeSet::from([RESULT.to_owned()]);
    let key = |datatype: &Datatype| {
        // A key is part of a URI and of a JSON Pointer, and this needs escaping in neither.
        let stem = datatype.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        let mut keys = std::iter::once(stem.clone()).chain(numbered);
        keys.find(|key| taken.insert(key.clone())).unwrap_or_default()
    };
    let keys = Keys(interface.datatypes.iter().map(key).collect());

    let mut definitions = Map::from_iter([(RESULT.to_owned(), keys.shape(interface.result))]);
    for (key, datatype) in keys.0.iter().zip(interface.datatypes) {
        let ctors = Vec::from_iter(datatype.ctors.iter().map(|ctor| keys.constructor(ctor)));
        definitions.insert(key.clone(), json!({"title": datatype.name, "oneOf": ctors}));
    }
    let mut schema = Map::new();
    schema.insert("$schema".to_owned(), "https://json-schema.org/draft/2020-12/schema".into());
    schema.insert("title".to_owned(), signature.name.clone().into());
    schema.extend(keys.record(interface.parameters));
    schema.insert("$defs".to_owned(), definitions.into());
    schema.into()
}

fn object(properties: Map<String, Value>) -> Map<String, Value> {
    let required = Value::from_iter(properties.keys().cloned());
    let members = [
        ("type", "object".into()),
        ("properties", properties.into()),
        ("required", required),
        ("additionalProperties", false.into()),
    ];
    members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// The key under `$defs` of each datatype.
struct Keys(Vec<String>);

impl Keys {
    fn shape(&self, shape: Shape) -> Value {
        const FRACTION: &str = r"^-?[0-9]+(/0*[1-9][0-9]*|(\.[0-9]+)?([eE][+-]?[0-9]+)?)$";
        match shape {
            Shape::Int => json!({"type": ["integer", "string"], "pattern": "^-?[0-9]+$"}),
            Shape::Rat => json!({"type": ["number", "string"], "pattern": FRACTION}),
            Shape::Float => json!({"type": ["number", "string"], "pattern": "^(NaN|-?Infinity)$"}),
            Shape::Bool => json!({"type": "boolean"}),
            Shape::Text => json!({"type": "string"}),
            Shape::Any => json!({}),
            Shape::List(item) => json!({"type": "array", "items": self.shape(*item)}),
            Shape::Record(members) => self.record(members).into(),
            Shape::Data(index) => json!({"$ref": format!("#/$defs/{}", self.0[index])}),
        }
    }

    fn record(&self, members: &[Member]) -> Map<String, Value> {
        object(members.iter().map(|(name, it)| ((*name).to_owned(), self.shape(*it))).collect())
    }

    fn constructor(&self, (name, fields): &(&str, &[Shape])) -> Value {
        let fields = match fields {
            [] => return json!({"const": name}),
            [only] => self.shape(*only),
            _ => json!({
                "type": "array",
                "prefixItems": Vec::from_iter(fields.iter().map(|field| self.shape(*field))),
                "minItems": fields.len(),
                "maxItems": fields.len(),
            }),
        };
        object(Map::from_iter([((*name).to_owned(), fields)])).into()
    }
}
