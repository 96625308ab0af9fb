//! A function's type as its author wrote it, for a caller in another language.
//!
//! Datatypes of one shape share a hash, so the types here hold each declaration's identity instead.

use std::collections::{BTreeSet, HashMap};

use oath_kernel::lang::{Env, Hash, Ty, list_hash};
use oath_syntax::{DeclaredDatatype, Names};

use crate::{
    runtime::shape::{Datatype, Interface, Member, Shape},
    text_type,
};

/// A datatype that recurs at ever larger arguments has no end of instances, and passes these.
const MAX_INSTANCES: usize = 10_000;
const MAX_INSTANCE_SIZE: usize = 500;

/// Why a function cannot be called from outside.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum SignatureError {
    #[error(
        "{0} holds a function, which no caller can send or receive; define a function over plain \
         data that calls this one"
    )]
    Function(String),
    #[error("{0} uses `{1}` at too many different types, as a datatype does that nests in itself")]
    Unbounded(String, String),
    #[error(
        "{0} has a datatype that was stored without its names, and two declarations order its \
         constructors differently; put the source again"
    )]
    Ambiguous(String),
}

/// How the values of a datatype are written outside Oath.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    List,
    Text,
    Tagged,
}

impl Form {
    /// The shape alone does not decide: `(data Bits [] (End) (Bit Int Bits))` is no text.
    pub fn of(datatype: &DeclaredDatatype) -> Self {
        let naming = datatype.naming;
        let is_called = |word: &str, ctors: [&str; 2]| {
            naming.ctor_names == ctors || naming.name.rsplit('/').next() == Some(word)
        };
        match datatype.hash {
            hash if hash == list_hash() && is_called("List", ["Nil", "Cons"]) => Self::List,
            hash if Ty::Data(hash, Vec::new()) == text_type()
                && is_called("Str", ["SNil", "SCons"]) =>
            {
                Self::Text
            }
            _ => Self::Tagged,
        }
    }
}

/// A function that takes and gives plain data.
pub struct Signature {
    pub(crate) name: String,
    pub(crate) hash: Hash,
    pub(crate) parameters: Vec<(String, Ty)>,
    pub(crate) result: Ty,
    /// It is held until the process ends.
    pub(crate) interface: Interface,
}

impl Signature {
    /// That of the function which `name` is bound to.
    pub fn new(env: &Env, names: &Names, name: &str) -> Result<Self, SignatureError> {
        let (hash, naming) = names.get(name).expect("the caller has looked the name up");
        let mut result = names.declared_type(env, name).expect("the caller has found a function");
        // What was stored without its names takes an argument for each arrow.
        let count = Some(naming.param_names.len()).filter(|count| *count > 0).unwrap_or(usize::MAX);
        let (mut parameters, mut taken) = (Vec::new(), BTreeSet::new());
        while let (true, Ty::Fun(from, to)) = (parameters.len() < count, result) {
            let position = parameters.len() + 1;
            let written = naming.param_names.get(position - 1).filter(|name| !name.is_empty());
            let mut name = written.cloned().unwrap_or_else(|| format!("x{position}"));
            // Only a name that starts with `_` can be there twice.
            while !taken.insert(name.clone()) {
                name += &position.to_string();
            }
            parameters.push((name, (**from).clone()));
            result = to;
        }

        let mut shapes = Shapes { env, names, found: HashMap::new(), datatypes: Vec::new() };
        let mut member = |(name, ty): &(String, Ty)| {
            Ok((leak(name), shapes.of(ty, &format!("the parameter `{name}`"))?))
        };
        let members: Vec<Member> = parameters.iter().map(&mut member).collect::<Result<_, _>>()?;
        let interface = Interface {
            parameters: members.leak(),
            result: shapes.of(result, "the result")?,
            datatypes: shapes.datatypes.leak(),
        };
        Ok(Self { name: name.to_owned(), hash, parameters, result: result.clone(), interface })
    }
}

fn leak(text: &str) -> &'static str {
    text.to_owned().leak()
}

struct Shapes<'a> {
    env: &'a Env,
    names: &'a Names,
    /// The position of each instance among `datatypes`.
    found: HashMap<Ty, usize>,
    datatypes: Vec<Datatype>,
}

impl Shapes<'_> {
    /// `place` says where `ty` is, for an error.
    fn of(&mut self, ty: &Ty, place: &str) -> Result<Shape, SignatureError> {
        Ok(match ty {
            Ty::Int => Shape::Int,
            Ty::Bool => Shape::Bool,
            Ty::Rat => Shape::Rat,
            Ty::Float => Shape::Float,
            Ty::Var(_) => Shape::Any,
            Ty::Fun(..) => return Err(SignatureError::Function(place.to_owned())),
            Ty::Rec(_) => unreachable!("a declared type names its datatypes"),
            Ty::Record(fields) => {
                let members = fields.iter().map(|(name, ty)| Ok((leak(name), self.of(ty, place)?)));
                Shape::Record(members.collect::<Result<Vec<_>, _>>()?.leak())
            }
            Ty::Data(identity, arguments) => {
                let datatype = self.names.declared_datatype(self.env, identity);
                let datatype =
                    datatype.ok_or_else(|| SignatureError::Ambiguous(place.to_owned()))?;
                match Form::of(&datatype) {
                    Form::Text => Shape::Text,
                    Form::List => Shape::List(Box::leak(Box::new(self.of(&arguments[0], place)?))),
                    Form::Tagged => Shape::Data(self.instance(&datatype, arguments, place)?),
                }
            }
        })
    }

    fn instance(
        &mut self,
        datatype: &DeclaredDatatype,
        arguments: &[Ty],
        place: &str,
    ) -> Result<usize, SignatureError> {
        let (ty, name) = (Ty::Data(datatype.identity, arguments.to_vec()), &datatype.naming.name);
        if let Some(index) = self.found.get(&ty) {
            return Ok(*index);
        }
        let index = self.datatypes.len();
        if index == MAX_INSTANCES || ty.size_with(&[]) > MAX_INSTANCE_SIZE {
            return Err(SignatureError::Unbounded(place.to_owned(), name.clone()));
        }
        self.found.insert(ty, index);
        self.datatypes.push(Datatype { name: leak(name), ctors: &[] });
        // An argument that no field uses is still part of the type that a library names.
        arguments.iter().try_for_each(|argument| self.of(argument, place).map(drop))?;
        let mut ctors = Vec::new();
        for (name, fields) in datatype.constructors() {
            let shapes = fields.iter().map(|field| self.of(&field.substitute(arguments), place));
            ctors.push((leak(&name), &*shapes.collect::<Result<Vec<_>, _>>()?.leak()));
        }
        self.datatypes[index].ctors = ctors.leak();
        Ok(index)
    }
}
