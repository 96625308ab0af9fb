//! Prints values in upstream's format, which test transcripts fix byte for byte.

use oath_kernel::lang::{Generated, MAX_TYPE_SIZE, Ty, Value};

use super::{Printer, recover::ANY};
use crate::{Constructor, DeclaredType, number::float_text};

/// Shared parts can make a value's text exponentially longer than the work that built it.
const MAX_BYTES: usize = 16 << 20;

enum Piece<'v> {
    Text(&'v str),
    Value(&'v Value, Ty),
}

impl Printer<'_> {
    /// A value whose declared type is not known. Prefer [`Self::value_of`].
    pub fn value(&self, value: &Value) -> String {
        self.value_of(value, &DeclaredType(ANY))
    }

    /// A value as `eval` and test transcripts show it. Past 16 MiB, the text ends in `…`.
    pub fn value_of(&self, value: &Value, ty: &DeclaredType) -> String {
        // With one declaration for each shape, the type adds nothing.
        let ty = if self.names.has_twins() { ty.0.clone() } else { ANY };
        let (mut out, mut pending) = (String::new(), vec![Piece::Value(value, ty)]);
        while let Some(piece) = pending.pop() {
            match piece {
                _ if out.len() > MAX_BYTES => return out + "…",
                Piece::Text(text) => out.push_str(text),
                Piece::Value(value, ty) => {
                    let rest = pending.len();
                    out += &self.start(value, &ty, &mut pending);
                    pending[rest..].reverse();
                }
            }
        }
        out
    }

    /// Returns the start of `value`'s text, and adds what follows to `rest`.
    fn start<'v>(&self, value: &'v Value, ty: &Ty, rest: &mut Vec<Piece<'v>>) -> String {
        use Piece::Text;
        let part =
            |value, index| Piece::Value(value, ty.children().nth(index).cloned().unwrap_or(ANY));
        match value {
            Value::Int(n) => n.to_string(),
            Value::Big(n) => n.to_string(),
            Value::Bool(truth) => truth.to_string(),
            Value::Rat(rat) => rat.to_string(),
            Value::Float(float) => float_text(*float),
            Value::Closure(_) => "<fn>".to_owned(),
            Value::Data(data) => {
                let (hash, args) = match ty {
                    Ty::Data(it, args) if self.names.hash_of(it) == data.hash => (*it, &args[..]),
                    _ => (data.hash, &[][..]),
                };
                let ctor = Constructor { hash: self.usual(&hash), index: data.ctor };
                let name = self.names.constructor_name(ctor);
                if data.fields.is_empty() {
                    return name;
                }
                let declared = self.names.fields(self.env, ctor).filter(|_| self.names.has_twins());
                let mut tys = declared.into_iter().flatten().map(|ty| bounded(ty, args));
                let fields =
                    data.fields.iter().map(|it| Piece::Value(it, tys.next().unwrap_or(ANY)));
                rest.extend(fields.flat_map(|field| [Text(" "), field]));
                rest.push(Text(")"));
                format!("({name}")
            }
            Value::Record(fields) => {
                let fields = fields.iter().enumerate();
                let fields = fields.map(|(index, (name, value))| (Text(name), part(value, index)));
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
                    let entries = entries.iter().map(|(k, v)| (part(k, 0), part(v, 1)));
                    rest.extend(entries.flat_map(|(k, v)| [Text(" "), k, Text("→"), v]).skip(1));
                    rest.extend([Text("} else "), part(default, 1), Text(">")]);
                    "<fn {".to_owned()
                }
            },
        }
    }
}

/// `ty` at `args`. A nested datatype can double its arguments at each level, so that has a limit.
fn bounded(ty: &Ty, args: &[Ty]) -> Ty {
    if ty.size_with(args) > MAX_TYPE_SIZE { ANY } else { ty.substitute(args) }
}
