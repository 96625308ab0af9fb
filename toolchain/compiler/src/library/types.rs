//! Works out the structs and enums that a library's functions need.

use std::collections::{BTreeSet, HashMap};

use oath_kernel::lang::{Env, Hash, Ty};
use oath_syntax::{DeclaredDatatype, Names};

use crate::signature::Form;

/// A type of Rust.
#[derive(Clone, PartialEq)]
pub enum Type {
    Int,
    Bool,
    Rat,
    Float,
    Text,
    Parameter(u32),
    List(Box<Type>),
    /// A datatype inside its own declaration.
    Link(Box<Type>),
    /// A position among the items, and an argument for each parameter that the item uses.
    Item(usize, Vec<Type>),
}

pub enum Body {
    Struct(Vec<(String, Type)>),
    Enum(Vec<(String, Vec<Type>)>),
    /// A further name for a record.
    Alias(Type),
}

pub struct Item {
    pub name: String,
    /// Whether `name` is the author's. A record may have none, and is then named after its place.
    pub is_declared: bool,
    /// Rust refuses a type parameter that no field uses, so only the others are here.
    pub parameters: BTreeSet<u32>,
    pub body: Body,
}

pub struct Types<'a> {
    env: &'a Env,
    names: &'a Names,
    /// The aliases of records, the most general first.
    aliases: Vec<(&'a str, usize, &'a Ty)>,
    /// By a datatype's identity, the type parameters that it uses.
    used: HashMap<Hash, BTreeSet<u32>>,
    /// By its type and the datatype that it is part of, each item's position.
    positions: HashMap<(Ty, Option<Hash>), usize>,
    pub items: Vec<Item>,
}

impl<'a> Types<'a> {
    pub fn new(env: &'a Env, names: &'a Names) -> Self {
        let mut aliases = names.type_aliases();
        aliases.retain(|(.., ty)| matches!(ty, Ty::Record(_)));
        aliases.sort_by_key(|(_, parameters, _)| std::cmp::Reverse(*parameters));
        let (used, positions, items) = Default::default();
        Self { env, names, aliases, used, positions, items }
    }

    fn datatype(&self, identity: &Hash) -> DeclaredDatatype<'a> {
        self.names.declared_datatype(self.env, identity).expect("a signature has no other types")
    }

    fn is(&self, hash: &Hash, identity: Option<Hash>) -> bool {
        self.names.declared_datatype(self.env, hash).is_some_and(|it| Some(it.identity) == identity)
    }

    /// The type parameters that the Rust form of `ty` mentions.
    pub fn parameters(&mut self, ty: &Ty) -> BTreeSet<u32> {
        let parts = match ty {
            Ty::Var(index) => return BTreeSet::from([*index]),
            Ty::Data(identity, arguments) => {
                let used = self.used_by(self.datatype(identity));
                used.into_iter().map(|index| &arguments[index as usize]).collect()
            }
            _ => Vec::from_iter(ty.children()),
        };
        parts.into_iter().flat_map(|part| self.parameters(part)).collect()
    }

    fn used_by(&mut self, datatype: DeclaredDatatype) -> BTreeSet<u32> {
        if let Some(used) = self.used.get(&datatype.identity) {
            return used.clone();
        }
        // What is only handed on to the datatype itself is not used, so this starts from nothing.
        let mut used = BTreeSet::new();
        while self.used.insert(datatype.identity, used.clone()).is_none_or(|old| old != used) {
            let fields = datatype.constructors().flat_map(|(_, fields)| fields);
            used = fields.flat_map(|field| self.parameters(field)).collect();
        }
        used
    }

    /// The Rust form of `ty`, which is at `place` and may be part of the datatype `within`.
    pub fn of(&mut self, ty: &Ty, place: &str, within: Option<Hash>) -> Type {
        match ty {
            Ty::Int => Type::Int,
            Ty::Bool => Type::Bool,
            Ty::Rat => Type::Rat,
            Ty::Float => Type::Float,
            Ty::Var(index) => Type::Parameter(*index),
            Ty::Fun(..) | Ty::Rec(_) => unreachable!("a signature has no such type"),
            Ty::Record(_) => self.record(ty, place, within),
            Ty::Data(identity, arguments) => {
                let datatype = self.datatype(identity);
                match Form::of(&datatype) {
                    Form::Text => Type::Text,
                    Form::List => Type::List(self.of(&arguments[0], place, within).into()),
                    Form::Tagged => {
                        let item = self.enumeration(datatype);
                        let ty = self.applied(item, arguments, place, within);
                        if self.is(identity, within) { Type::Link(ty.into()) } else { ty }
                    }
                }
            }
        }
    }

    fn applied(
        &mut self,
        item: usize,
        arguments: &[Ty],
        place: &str,
        within: Option<Hash>,
    ) -> Type {
        let used = self.items[item].parameters.clone().into_iter();
        let argument = |index| self.of(&Ty::Var(index).substitute(arguments), place, within);
        Type::Item(item, used.map(argument).collect())
    }

    /// The position of the item for `key`. If it is new, `body` makes its body.
    fn item(
        &mut self,
        key: (Ty, Option<Hash>),
        (name, is_declared): (&str, bool),
        body: impl FnOnce(&mut Self) -> Body,
    ) -> usize {
        if let Some(position) = self.positions.get(&key) {
            return *position;
        }
        let (position, parameters) = (self.items.len(), self.parameters(&key.0));
        self.positions.insert(key, position);
        let name = name.to_owned();
        self.items.push(Item { name, is_declared, parameters, body: Body::Enum(Vec::new()) });
        self.items[position].body = body(self);
        position
    }

    fn enumeration(&mut self, datatype: DeclaredDatatype) -> usize {
        let count = self.env.data(&datatype.hash).map_or(0, |data| data.type_params);
        let generic = Ty::Data(datatype.identity, (0..count).map(Ty::Var).collect());
        self.item((generic, None), (&datatype.naming.name, true), |types| {
            let variant = |(name, fields): (String, &[Ty])| {
                let place = format!("{name} fields");
                let fields = fields.iter().map(|it| types.of(it, &place, Some(datatype.identity)));
                (name, fields.collect())
            };
            Body::Enum(datatype.constructors().map(variant).collect())
        })
    }

    fn record(&mut self, ty: &Ty, place: &str, within: Option<Hash>) -> Type {
        let within = within.filter(|_| self.mentions(ty, within));
        let fitting = self.aliases.iter().filter(|(.., pattern)| !self.mentions(pattern, within));
        let mut fitting = fitting.filter_map(|&(name, count, pattern)| {
            Some((name, pattern, self.instance(pattern, count, ty)?))
        });
        let (name, pattern, arguments) = fitting.next().unwrap_or((place, ty, Vec::new()));
        let is_declared = !std::ptr::eq(pattern, ty);
        let others = Vec::from_iter(fitting.filter(|it| it.2.is_empty() && it.0 != name));

        let owner = within.filter(|_| !is_declared);
        let item = self.item((pattern.clone(), owner), (name, is_declared), |types| {
            let Ty::Record(fields) = pattern else { unreachable!("only records are named") };
            let field = |(field, ty): &(String, Ty)| {
                (field.clone(), types.of(ty, &format!("{name} {field}"), owner))
            };
            Body::Struct(fields.iter().map(field).collect())
        });
        let applied = self.applied(item, &arguments, place, within);
        for (name, ..) in others {
            if !self.items.iter().any(|item| item.name == name) {
                let (name, body) = (name.to_owned(), Body::Alias(applied.clone()));
                self.items.push(Item { name, is_declared, parameters: BTreeSet::new(), body });
            }
        }
        applied
    }

    fn mentions(&self, ty: &Ty, datatype: Option<Hash>) -> bool {
        matches!(ty, Ty::Data(hash, _) if self.is(hash, datatype))
            || ty.children().any(|part| self.mentions(part, datatype))
    }

    /// The `count` arguments at which `pattern` is `ty`, if there are such.
    fn instance(&self, pattern: &Ty, count: usize, ty: &Ty) -> Option<Vec<Ty>> {
        let (mut arguments, mut pending) = (vec![None; count], vec![(pattern, ty)]);
        while let Some((pattern, ty)) = pending.pop() {
            let fits = match (pattern, ty) {
                (Ty::Var(index), _) => *arguments[*index as usize].get_or_insert(ty) == ty,
                (Ty::Data(a, _), Ty::Data(b, _)) => self.is(a, Some(self.datatype(b).identity)),
                (Ty::Record(a), Ty::Record(b)) => {
                    a.iter().map(|it| &it.0).eq(b.iter().map(|it| &it.0))
                }
                _ => pattern == ty,
            };
            fits.then_some(())?;
            pending.extend(pattern.children().zip(ty.children()));
        }
        Some(arguments.into_iter().map(|it| it.cloned().unwrap_or(Ty::Bool)).collect())
    }
}
