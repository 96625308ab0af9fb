//! Prints values in upstream's format, which test transcripts fix byte for byte.

use oath_kernel::lang::{Generated, Value};

use super::Printer;
use crate::{Constructor, number::float_text};

/// Shared parts can make a value's text exponentially longer than the work that built it.
const MAX_BYTES: usize = 16 << 20;

enum Piece<'v> {
    Text(&'v str),
    Value(&'v Value),
}

impl Printer<'_> {
    /// A value as `eval` and test transcripts show it. Past 16 MiB, the text ends in `…`.
    pub fn value(&self, value: &Value) -> String {
        let mut out = String::new();
        let mut pending = vec![Piece::Value(value)];
        while let Some(piece) = pending.pop() {
            match piece {
                _ if out.len() > MAX_BYTES => return out + "…",
                Piece::Text(text) => out.push_str(text),
                Piece::Value(value) => {
                    let rest = pending.len();
                    out += &self.start(value, &mut pending);
                    pending[rest..].reverse();
                }
            }
        }
        out
    }

    /// Returns the start of `value`'s text, and adds what follows to `rest`.
    fn start<'v>(&self, value: &'v Value, rest: &mut Vec<Piece<'v>>) -> String {
        use Piece::Text;
        match value {
            Value::Int(n) => n.to_string(),
            Value::Big(n) => n.to_string(),
            Value::Bool(truth) => truth.to_string(),
            Value::Rat(rat) => rat.to_string(),
            Value::Float(float) => float_text(*float),
            Value::Closure(_) => "<fn>".to_owned(),
            Value::Data(data) => {
                let naming = self.names.naming(&data.hash);
                let name = naming.and_then(|naming| naming.ctor_names.get(data.ctor as usize));
                let ctor = Constructor { hash: data.hash, index: data.ctor };
                let name = name.cloned().unwrap_or_else(|| self.names.constructor_name(ctor));
                if data.fields.is_empty() {
                    return name;
                }
                rest.extend(data.fields.iter().flat_map(|field| [Text(" "), Piece::Value(field)]));
                rest.push(Text(")"));
                format!("({name}")
            }
            Value::Record(fields) => {
                let fields = fields.iter().map(|(name, value)| (Text(name), Piece::Value(value)));
                rest.extend(
                    fields.flat_map(|(name, value)| [Text(" "), name, Text(" "), value]).skip(1),
                );
                rest.push(Text("}"));
                "{".to_owned()
            }
            Value::Generated(function) => match &**function {
                Generated::Identity => "<fn x. x>".to_owned(),
                Generated::Affine(a, b) => format!("<fn x. {a}*x + {b}>"),
                Generated::Table(entries, default) => {
                    let entries = entries.iter().map(|(k, v)| (Piece::Value(k), Piece::Value(v)));
                    rest.extend(entries.flat_map(|(k, v)| [Text(" "), k, Text("→"), v]).skip(1));
                    rest.extend([Text("} else "), Piece::Value(default), Text(">")]);
                    "<fn {".to_owned()
                }
            },
        }
    }
}
