//! Writes a function's result as JSON, on one line.

use super::{
    error::{Error, Run, raise},
    number::{MAX_BARE_INT, float_name},
    shape::{Datatype, Interface, Shape},
    stack,
    value::{Value, ill_typed},
};

/// Shared parts can make a value's text exponentially longer than the work that built it.
const MAX_BYTES: usize = 256 << 20;

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn result(interface: &Interface, value: &Value) -> Run<String> {
    let mut writer = Writer { out: String::new(), datatypes: interface.datatypes };
    writer.value(value, interface.result)?;
    Ok(writer.out)
}

struct Writer {
    out: String,
    datatypes: &'static [Datatype],
}

impl Writer {
    fn value(&mut self, value: &Value, shape: Shape) -> Run<()> {
        stack::check()?;
        if self.out.len() > MAX_BYTES {
            return raise(Error::TooLarge);
        }
        match shape {
            Shape::List(item) => self.array(value.items().map(|value| (value, *item)))?,
            Shape::Record(members) => {
                self.object(members.iter().map(|(name, shape)| (*name, value.field(name), *shape)))?
            }
            Shape::Data(index) => {
                let (ctor, fields) = value.parts();
                let (name, shapes) = self.datatypes[index].ctors[ctor as usize];
                match fields {
                    [] => self.out += &quoted(name),
                    [only] => self.object([(name, only.clone(), shapes[0])].into_iter())?,
                    _ => {
                        self.out += &format!("{{{}:", quoted(name));
                        self.array(fields.iter().cloned().zip(shapes.iter().copied()))?;
                        self.out.push('}');
                    }
                }
            }
            _ => self.out += &leaf(value, shape)?,
        }
        Ok(())
    }

    fn array(&mut self, items: impl Iterator<Item = (Value, Shape)>) -> Run<()> {
        self.out.push('[');
        for (index, (value, shape)) in items.enumerate() {
            self.out.extend((index > 0).then_some(','));
            self.value(&value, shape)?;
        }
        self.out.push(']');
        Ok(())
    }

    fn object<'v>(&mut self, members: impl Iterator<Item = (&'v str, Value, Shape)>) -> Run<()> {
        self.out.push('{');
        for (index, (name, value, shape)) in members.enumerate() {
            self.out.extend((index > 0).then_some(','));
            self.out += &(quoted(name) + ":");
            self.value(&value, shape)?;
        }
        self.out.push('}');
        Ok(())
    }
}

#[inline(never)]
fn leaf(value: &Value, shape: Shape) -> Run<String> {
    Ok(match (shape, value) {
        (Shape::Text, _) => quoted(&value.to_text()?),
        (Shape::Any, _) => value.to_text()?,
        (_, Value::Bool(truth)) => truth.to_string(),
        (_, Value::Int(n)) if n.unsigned_abs() <= MAX_BARE_INT => n.to_string(),
        (_, Value::Int(n)) => format!("\"{n}\""),
        (_, Value::Big(n)) => format!("\"{n}\""),
        (_, Value::Rat(rat)) => format!("\"{rat}\""),
        (_, Value::Float(float)) => {
            float_name(*float).map_or_else(|| serde_json::Value::from(*float).to_string(), quoted)
        }
        _ => ill_typed(),
    })
}
