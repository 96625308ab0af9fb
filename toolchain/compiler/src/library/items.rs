//! Writes a library's structs and enums, and their conversions to and from runtime values.

use std::collections::BTreeSet;

use super::{
    types::{Body, Item, Type},
    words::{Scope, camel, code, comment, distinct, snake},
};
use crate::emit::each;

/// The items, with a name of Rust for each.
pub struct Items {
    items: Vec<Item>,
    names: Vec<String>,
    scope: Scope,
}

pub fn commas(parts: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(parts).join(", ")
}

/// `parts` between `open` and `close`, or nothing if there are none.
fn enclosed(open: char, parts: impl IntoIterator<Item = String>, close: char) -> String {
    Some(commas(parts))
        .filter(|it| !it.is_empty())
        .map_or(String::new(), |it| format!("{open}{it}{close}"))
}

fn renamed(name: &str, identifier: &str) -> String {
    match name == identifier {
        true => String::new(),
        false => format!("    #[serde(rename = {name:?})]\n"),
    }
}

impl Items {
    pub fn new(items: Vec<Item>) -> Self {
        fn word(name: &str) -> &str {
            name.rsplit('/').next().filter(|word| !word.is_empty()).unwrap_or(name)
        }
        let short = |item: &Item| {
            let alike =
                items.iter().filter(|it| it.is_declared && word(&it.name) == word(&item.name));
            item.is_declared && alike.count() == 1
        };
        let mut scope = Scope::reserving(&["Int", "Rat", "Float"]);
        let mut names = vec![String::new(); items.len()];
        // The authors' names come first, and lose their module where that leaves them distinct.
        for is_declared in [true, false] {
            let group =
                Vec::from_iter((0..items.len()).filter(|at| items[*at].is_declared == is_declared));
            let wanted = group.iter().map(|at| &items[*at]);
            let wanted =
                Vec::from_iter(wanted.map(|it| if short(it) { word(&it.name) } else { &it.name }));
            group.iter().zip(scope.assign(&wanted, camel)).for_each(|(at, name)| names[*at] = name);
        }
        Self { items, names, scope }
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.scope.has(name)
    }

    /// The last part of `path`, unless an author's type hides that.
    pub fn outside<'a>(&self, path: &'a str) -> &'a str {
        path.rsplit("::").next().filter(|name| !self.is_taken(name)).unwrap_or(path)
    }

    fn parameter(&self, index: u32) -> String {
        let letter = ('A'..='Z').nth(index as usize).map_or(format!("T{index}"), String::from);
        let mut names = (0..).map(|count| format!("{letter}{}", "_".repeat(count)));
        names.find(|name| !self.is_taken(name)).unwrap_or_default()
    }

    /// `<A, B>`, with `bound` after each.
    pub fn generics(&self, parameters: &BTreeSet<u32>, bound: &str) -> String {
        enclosed('<', parameters.iter().map(|index| self.parameter(*index) + bound), '>')
    }

    pub fn ty(&self, ty: &Type) -> String {
        match ty {
            Type::Int => "Int".to_owned(),
            Type::Bool => "bool".to_owned(),
            Type::Rat => "Rat".to_owned(),
            Type::Float => "Float".to_owned(),
            Type::Text => self.outside("std::string::String").to_owned(),
            Type::Parameter(index) => self.parameter(*index),
            Type::List(item) => format!("{}<{}>", self.outside("std::vec::Vec"), self.ty(item)),
            Type::Link(inner) => format!("{}<{}>", self.outside("oath::Link"), self.ty(inner)),
            Type::Item(at, arguments) => {
                self.names[*at].clone()
                    + &enclosed('<', arguments.iter().map(|it| self.ty(it)), '>')
            }
        }
    }

    pub fn declarations(&self) -> String {
        each(self.items.iter().zip(&self.names), |(item, name)| self.declaration(item, name))
    }

    fn declaration(&self, item: &Item, name: &str) -> String {
        let about = comment(
            "///",
            &match item.is_declared {
                true => format!("Oath's {}.", code(&item.name)),
                false => "A record for which Oath has no name.".to_owned(),
            },
        );
        let derive = |copy| {
            format!(
                "#[derive(Clone, {copy}Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]"
            )
        };
        let part = |name: &str, identifier: &str, rest: String| {
            let about = comment("    ///", &code(name));
            format!("{about}{}    {rest},\n", renamed(name, identifier))
        };
        let generics = self.generics(&item.parameters, "");
        match &item.body {
            Body::Alias(ty) => format!("\n{about}pub type {name} = {};\n", self.ty(ty)),
            Body::Struct(fields) => {
                let fields = fields.iter().zip(distinct(fields.iter().map(|it| &it.0), snake));
                let fields = each(fields, |((name, ty), field)| {
                    part(name, &field, format!("pub {field}: {}", self.ty(ty)))
                });
                let attributes = derive("") + "\n#[serde(deny_unknown_fields)]";
                format!("\n{about}{attributes}\npub struct {name}{generics} {{\n{fields}}}\n")
            }
            Body::Enum(ctors) => {
                let derive =
                    derive(if ctors.iter().all(|it| it.1.is_empty()) { "Copy, " } else { "" });
                let variants = ctors.iter().zip(distinct(ctors.iter().map(|it| &it.0), camel));
                let variants = each(variants, |((name, fields), variant)| {
                    let fields = enclosed('(', fields.iter().map(|ty| self.ty(ty)), ')');
                    part(name, &variant, format!("{variant}{fields}"))
                });
                format!("\n{about}{derive}\npub enum {name}{generics} {{\n{variants}}}\n")
            }
        }
    }

    /// For a module of its own, where no author's name hides another.
    pub fn conversions(&self) -> String {
        each(self.items.iter().zip(&self.names), |(item, name)| {
            let parameters =
                |bound| enclosed('<', item.parameters.iter().map(|n| format!("T{n}{bound}")), '>');
            let ty = format!("crate::{name}{}", parameters(""));
            let ((view, from), standard) = match &item.body {
                Body::Alias(_) => return String::new(),
                Body::Struct(fields) => (record(fields), String::new()),
                Body::Enum(ctors) => (datatype(ctors), standard(&ty, ctors)),
            };
            let generics = parameters(": Data");
            format!(
                "\nimpl{generics} View for {ty} {{\n{view}}}\n\n\
                 impl{generics} Data for {ty} {{\n\
                 #[inline]\nfn to_value(&'static self) -> Value {{ Value::View(0, self) }}\n\
                 #[inline]\nfn from_value(value: &Value) -> Run<Self> {{ Ok({from}) }}\n}}\n{standard}"
            )
        })
    }
}

/// The methods of `View`, and the result of `from_value`.
fn record(fields: &[(String, Type)]) -> (String, String) {
    let names = || fields.iter().map(|(name, _)| name);
    let pairs = || names().zip(distinct(names(), snake));
    let arms =
        each(pairs(), |(name, field)| format!("{name:?} => Data::to_value(&self.{field}),\n"));
    let all = each(names(), |name| format!("({name:?}, View::field(self, {name:?})),\n"));
    let view = format!(
        "fn field(&'static self, name: &str) -> Value {{ match name {{\n{arms}_ => ill_typed() }} }}\n\
         fn unpack(&'static self, _: u32) -> Value {{ Value::record([\n{all}]) }}\n"
    );
    let from = each(pairs(), |(name, field)| {
        format!("{field}: Data::from_value(&value.field({name:?}))?,\n")
    });
    (view, format!("Self {{\n{from}}}"))
}

/// As [`record`].
fn datatype(ctors: &[(String, Vec<Type>)]) -> (String, String) {
    let (mut open, mut from) = (String::new(), String::new());
    let variants = distinct(ctors.iter().map(|(name, _)| name), camel);
    for (ctor, ((_, fields), variant)) in ctors.iter().zip(variants).enumerate() {
        let all = |form: fn(usize) -> String| (0..fields.len()).map(form);
        let binders = || all(|n| format!("v{n}"));
        let (pattern, count) = (enclosed('(', binders(), ')'), fields.len());
        let puts = String::from_iter(all(|n| format!("Data::put(v{n}, &mut room[{n}]); ")));
        open += &format!("Self::{variant}{pattern} => {{ {puts}({ctor}, {count}) }}\n");
        let typed = enclosed('(', all(|n| format!("Data::from_value(v{n})?")), ')');
        from += &format!("({ctor}, [{}]) => Self::{variant}{typed},\n", commas(binders()));
    }
    let width = ctors.iter().map(|(_, fields)| fields.len()).max().unwrap_or(0);
    let view = format!(
        "#[inline]\nfn open(&'static self, _: u32, room: &mut [Value]) -> (u32, usize) {{ match self {{\n{open}}} }}\n\
         fn width(&self) -> usize {{ {width} }}\n"
    );
    (view, format!("match value.open::<{width}>(&mut Room::new()) {{\n{from}_ => ill_typed() }}"))
}

/// `From` in both directions, if `ty` is declared like Rust's own `Option` or `Result`.
fn standard(ty: &str, ctors: &[(String, Vec<Type>)]) -> String {
    use Type::Parameter;
    let ctors = Vec::from_iter(ctors.iter().map(|(name, fields)| (&**name, &fields[..])));
    let (name, generics, cases) = match ctors[..] {
        [("None", []), ("Some", [Parameter(0)])] => ("Option", "<T0>", ["None", "Some(it)"]),
        [("Ok", [Parameter(0)]), ("Err", [Parameter(1)])] => {
            ("Result", "<T0, T1>", ["Ok(it)", "Err(it)"])
        }
        _ => return String::new(),
    };
    let own = ty.split('<').next().unwrap_or(ty);
    each([(own, name), (name, own)], |(from, to)| {
        let arms = commas(cases.map(|case| format!("{from}::{case} => Self::{case}")));
        format!(
            "\nimpl{generics} From<{from}{generics}> for {to}{generics} {{\n    \
             fn from(value: {from}{generics}) -> Self {{\n        match value {{ {arms} }}\n    }}\n}}\n"
        )
    })
}
