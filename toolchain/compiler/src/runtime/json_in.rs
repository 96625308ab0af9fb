//! Reads a function's arguments from JSON.
//!
//! serde_json checks the syntax and reads the strings. It would round a long number and refuse a
//! deep value, so the walk over the checked text is here.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;

use super::{
    json_out::quoted,
    number::{self, Expected, Written},
    shape::{Datatype, Interface, Member, Shape},
    stack,
    value::Value,
};

/// How deeply the value of a type parameter may nest, since each level copies what it holds.
const MAX_ANY_DEPTH: usize = 128;

/// What is wrong with the JSON, and where.
pub struct Mismatch {
    /// The steps of the path, innermost first.
    steps: Vec<String>,
    pub message: String,
}

type Result<T> = std::result::Result<T, Box<Mismatch>>;

impl Mismatch {
    /// As JSONPath writes it: `$.order.lines[2]`.
    pub fn path(&self) -> String {
        self.steps.iter().rfold("$".to_owned(), |path, step| path + step)
    }

    fn at_index(mut self: Box<Self>, index: usize) -> Box<Self> {
        self.steps.push(format!("[{index}]"));
        self
    }

    fn at_member(mut self: Box<Self>, name: &str) -> Box<Self> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        self.steps.push(match !name.is_empty() && name.chars().all(is_plain) {
            true => format!(".{name}"),
            false => format!("[{}]", quoted(name)),
        });
        self
    }
}

#[cold]
fn mismatch<T>(message: String) -> Result<T> {
    Err(Box::new(Mismatch { steps: Vec::new(), message }))
}

/// The arguments, in the order of the parameters.
pub fn arguments(interface: &Interface, text: &str) -> Result<Vec<Value>> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
        return mismatch(format!("this is not JSON: {error}"));
    }
    Reader { rest: text, datatypes: interface.datatypes }.members(interface.parameters)
}

/// `text` in a message, where it must not fill the screen.
fn brief(text: &str) -> String {
    text.char_indices().nth(40).map_or(text.to_owned(), |(cut, _)| format!("{}…", &text[..cut]))
}

fn listed<T>(named: &[(&str, T)]) -> String {
    Vec::from_iter(named.iter().map(|(name, _)| quoted(name))).join(", ")
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    /// What is left of a text that is known to be JSON.
    rest: &'a str,
    datatypes: &'static [Datatype],
}

impl<'a> Reader<'a> {
    fn is_at(&mut self, sign: char) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.starts_with(sign)
    }

    fn eat(&mut self, sign: char) -> bool {
        let found = self.is_at(sign);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    /// Whether an array or object that ends in `close` has another item.
    fn goes_on(&mut self, close: char) -> bool {
        self.eat(',') || !self.eat(close)
    }

    /// A number, `true`, `false` or `null`. It is empty before anything else.
    fn word(&mut self) -> &'a str {
        let start = self.rest.trim_ascii_start();
        let is_inside = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.');
        self.rest = start.trim_start_matches(is_inside);
        &start[..start.len() - self.rest.len()]
    }

    fn string(&mut self) -> Result<String> {
        let mut stream = serde_json::Deserializer::from_str(self.rest).into_iter();
        let Some(Ok(text)) = stream.next() else {
            return mismatch("a string holds half of a surrogate pair".to_owned());
        };
        self.rest = &self.rest[stream.byte_offset()..];
        Ok(text)
    }

    fn key(&mut self) -> Result<String> {
        let key = self.string()?;
        self.eat(':');
        Ok(key)
    }

    #[cold]
    fn expected<T>(mut self, what: &str) -> Result<T> {
        let found = match () {
            () if self.is_at('[') => "an array".to_owned(),
            () if self.is_at('{') => "an object".to_owned(),
            () if self.is_at('"') => quoted(&brief(&self.string()?)),
            () => brief(self.word()),
        };
        mismatch(format!("expected {what}, found {found}"))
    }

    fn value(&mut self, shape: Shape) -> Result<Value> {
        if !stack::has_room() {
            return mismatch("this nests too deeply".to_owned());
        }
        match shape {
            Shape::List(item) => self.list(*item),
            Shape::Record(members) => {
                let names = members.iter().map(|(name, _)| *name);
                Ok(Value::Record(names.zip(self.members(members)?).collect()))
            }
            Shape::Data(index) => self.data(&self.datatypes[index]),
            _ => self.leaf(shape),
        }
    }

    #[inline(never)]
    fn leaf(&mut self, shape: Shape) -> Result<Value> {
        let start = *self;
        match shape {
            Shape::Int => self.number(number::int).map(Value::int),
            Shape::Rat => self.number(number::rat).map(Value::rat),
            Shape::Float => self.number(number::float).map(Value::float),
            Shape::Bool => match self.word().parse() {
                Ok(truth) => Ok(Value::Bool(truth)),
                Err(_) => start.expected("true or false"),
            },
            Shape::Text if self.is_at('"') => Ok(Value::text(&self.string()?)),
            Shape::Text => start.expected("a string"),
            _ => Ok(Value::text(&self.any(0)?)),
        }
    }

    fn number<T>(&mut self, read: fn(Written) -> std::result::Result<T, Expected>) -> Result<T> {
        let start = *self;
        let number = match self.is_at('"') {
            true => read(Written::Quoted(&self.string()?)),
            false => read(Written::Bare(self.word())),
        };
        number.or_else(|what| start.expected(what))
    }

    fn list(&mut self, item: Shape) -> Result<Value> {
        if !self.eat('[') {
            return self.expected("an array");
        }
        let mut items = Vec::new();
        while self.goes_on(']') {
            items.push(self.value(item).map_err(|wrong| wrong.at_index(items.len()))?);
        }
        Ok(Value::list(items.into_iter()))
    }

    fn members(&mut self, members: &[Member]) -> Result<Vec<Value>> {
        let wanted = || match members {
            [] => "no members".to_owned(),
            _ => listed(members),
        };
        if !self.eat('{') {
            return self.expected(&format!("an object with {}", wanted()));
        }
        let mut values = vec![None; members.len()];
        while self.goes_on('}') {
            let key = self.key()?;
            let read = match members.iter().position(|(name, _)| *name == key) {
                None => mismatch(format!("there is no such member; expected {}", wanted())),
                Some(at) if values[at].is_some() => mismatch("this is given twice".to_owned()),
                Some(at) => self.value(members[at].1).map(|value| values[at] = Some(value)),
            };
            read.map_err(|wrong| wrong.at_member(&key))?;
        }
        let given = |(value, (name, _)): (Option<Value>, &Member)| match value {
            Some(value) => Ok(value),
            None => mismatch("this is missing".to_owned()).map_err(|wrong| wrong.at_member(name)),
        };
        values.into_iter().zip(members).map(given).collect()
    }

    fn data(&mut self, datatype: &Datatype) -> Result<Value> {
        let start = *self;
        let is_object = self.eat('{');
        let name = if self.is_at('"') { Some(self.key()?) } else { None };
        let ctor = datatype.ctors.iter().position(|(ctor, _)| Some(*ctor) == name.as_deref());
        let found = ctor.filter(|ctor| datatype.ctors[*ctor].1.is_empty() != is_object);
        let Some(ctor) = found else { return start.no_constructor(datatype, name) };
        let (name, shapes) = datatype.ctors[ctor];
        let fields = match shapes {
            [] => return Ok(Value::Unit(ctor as u32)),
            [only] => self.value(*only).map(|field| vec![field]),
            _ => self.fields(shapes),
        };
        let fields = fields.map_err(|wrong| wrong.at_member(name))?;
        match self.eat('}') {
            true => Ok(Value::construct(ctor as u32, fields)),
            false => mismatch(format!("expected no member but the constructor {}", quoted(name))),
        }
    }

    #[cold]
    fn no_constructor<T>(self, datatype: &Datatype, given: Option<String>) -> Result<T> {
        let form = |(name, fields): &(&str, &[Shape])| match fields.len() {
            0 => quoted(name),
            1 => format!("{{{}: _}}", quoted(name)),
            count => format!("{{{}: [{}]}}", quoted(name), vec!["_"; count].join(", ")),
        };
        let forms = Vec::from_iter(datatype.ctors.iter().map(form)).join(", ");
        let what = format!("a value of {} ({forms})", datatype.name);
        match given.filter(|_| { self }.is_at('{')) {
            Some(key) => {
                mismatch(format!("expected {what}, found {{{}: _}}", quoted(&brief(&key))))
            }
            None => self.expected(&what),
        }
    }

    fn fields(&mut self, shapes: &[Shape]) -> Result<Vec<Value>> {
        let wanted = || format!("an array of {} fields", shapes.len());
        if !self.eat('[') {
            return self.expected(&wanted());
        }
        let mut fields = Vec::new();
        while self.goes_on(']') {
            let Some(shape) = shapes.get(fields.len()) else {
                return mismatch(format!("expected {}, found more", wanted()));
            };
            fields.push(self.value(*shape).map_err(|wrong| wrong.at_index(fields.len()))?);
        }
        match fields.len() {
            count if count == shapes.len() => Ok(fields),
            count => mismatch(format!("expected {}, found {count}", wanted())),
        }
    }

    /// Any value, spelled so that blanks, escapes and the order of members make no difference.
    fn any(&mut self, depth: usize) -> Result<String> {
        if depth > MAX_ANY_DEPTH {
            return mismatch(format!("this nests more than {MAX_ANY_DEPTH} levels deep"));
        }
        if self.eat('[') {
            let mut items = Vec::new();
            while self.goes_on(']') {
                items.push(self.any(depth + 1).map_err(|wrong| wrong.at_index(items.len()))?);
            }
            return Ok(format!("[{}]", items.join(",")));
        }
        if self.eat('{') {
            let mut members = BTreeMap::new();
            while self.goes_on('}') {
                let key = self.key()?;
                let value = match members.contains_key(&key) {
                    true => mismatch("this is given twice".to_owned()),
                    false => self.any(depth + 1),
                };
                let value = value.map_err(|wrong| wrong.at_member(&key))?;
                members.insert(key, value);
            }
            let members = members.iter().map(|(key, value)| format!("{}:{value}", quoted(key)));
            return Ok(format!("{{{}}}", Vec::from_iter(members).join(",")));
        }
        Ok(if self.is_at('"') { quoted(&self.string()?) } else { self.word().to_owned() })
    }
}
