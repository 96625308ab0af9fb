//! Recognises the types that a program may have.

use std::collections::{BTreeSet, HashMap};

use oath_kernel::lang::{Data, Def, Env, Hash, Term, Ty, list_hash};

use crate::runtime::{self, launch::Supply};

/// `(data Str [] (SNil) (SCons Int Str))`, under whatever names.
pub fn text_type() -> Ty {
    let ctors = vec![vec![], vec![Ty::Int, Ty::Rec(Vec::new())]];
    Ty::Data(Def::Data(Data { type_params: 0, ctors }).hash(), Vec::new())
}

/// The functions that can run: `roots`, and those that bodies call. Properties do not count.
pub fn reached(env: &Env, roots: impl IntoIterator<Item = Hash>) -> BTreeSet<Hash> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
    while let Some(hash) = pending.pop() {
        if let Some(func) = env.func(&hash).filter(|_| found.insert(hash)) {
            pending.extend(func.body.subterms().filter_map(|term| match term {
                Term::Ref(callee, _) => Some(*callee),
                _ => None,
            }));
        }
    }
    found
}

/// Something that a program can ask its launcher for.
pub(crate) struct Kind {
    /// The runtime's file for it. For a function, this is also the field's name.
    pub module: &'static str,
    /// What the manifest calls it.
    pub label: &'static str,
    pub supply: Supply,
}

macro_rules! kind {
    ($module:ident, $label:literal) => {
        Kind { module: stringify!($module), label: $label, supply: runtime::$module::supply }
    };
}

static FUNCTIONS: [Kind; 4] = [
    kind!(fetch, "http_request"),
    kind!(env, "process_env"),
    kind!(readfile, "file_read"),
    kind!(emit, "record_sink"),
];
static SETTING: Kind = kind!(setting, "required_value");

/// Why a definition is not a program.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum EntryError {
    #[error(
        "a program has type (-> (List Str) Str) or (-> Request Response), optionally with a record \
         of capabilities first; `oath call` and `oath build --lib` take other functions"
    )]
    Type,
    #[error(
        "nothing can supply the field `{0}`; a field is a Str, or is fetch, env, readfile or emit \
         of type (-> Str Str)"
    )]
    Field(String),
    #[error("the fields `{0}` and `{1}` would be read from the same environment variable")]
    Clash(String, String),
}

/// How a program meets the world.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Protocol {
    /// If it `may_fail`, its result is one of two constructors and not bare text.
    Command {
        may_fail: bool,
    },
    Handler,
}

impl Protocol {
    fn of(env: &Env, input: &Ty, result: &Ty) -> Option<Self> {
        let (text, list) = (text_type, |item| Ty::Data(list_hash(), vec![item]));
        let product =
            |type_params, fields| Def::Data(Data { type_params, ctors: vec![fields] }).hash();
        let headers =
            || list(Ty::Data(product(2, vec![Ty::Var(0), Ty::Var(1)]), vec![text(), text()]));
        let request = product(0, vec![text(), text(), headers(), list(Ty::Int), Ty::Int]);
        let response = product(0, vec![Ty::Int, headers(), list(Ty::Int)]);
        if (input, result) == (&Ty::Data(request, Vec::new()), &Ty::Data(response, Vec::new())) {
            return Some(Self::Handler);
        }
        let outcome = [Some(vec![text()]), Some(vec![Ty::Int, text()]), None];
        let may_fail = matches!(result, Ty::Data(data, args)
            if [0, 1, 2].map(|ctor| env.ctor_fields(data, ctor, args)) == outcome);
        (*input == list(text()) && (may_fail || *result == text()))
            .then_some(Self::Command { may_fail })
    }
}

/// A function that can be a program.
pub struct Entry {
    pub(crate) hash: Hash,
    pub(crate) record: Option<Vec<(String, &'static Kind)>>,
    pub(crate) protocol: Protocol,
}

impl Entry {
    /// Checks the type of `hash`.
    pub fn new(env: &Env, hash: Hash) -> Result<Self, EntryError> {
        let func = env.func(&hash).filter(|func| func.type_params == 0).ok_or(EntryError::Type)?;
        let (fields, rest) = match &func.ty {
            Ty::Fun(first, rest) => match &**first {
                Ty::Record(fields) => (Some(fields), &**rest),
                _ => (None, &func.ty),
            },
            _ => return Err(EntryError::Type),
        };
        let Ty::Fun(input, result) = rest else { return Err(EntryError::Type) };
        let protocol = Protocol::of(env, input, result).ok_or(EntryError::Type)?;
        Ok(Self { hash, record: fields.map(|fields| kinds(fields)).transpose()?, protocol })
    }

    /// The functions that can run.
    pub fn functions(&self, env: &Env) -> BTreeSet<Hash> {
        reached(env, [self.hash])
    }

    pub(crate) fn fields(&self) -> &[(String, &'static Kind)] {
        self.record.as_deref().unwrap_or_default()
    }
}

pub(crate) fn kinds(fields: &[(String, Ty)]) -> Result<Vec<(String, &'static Kind)>, EntryError> {
    let function = Ty::Fun(text_type().into(), text_type().into());
    let mut variables = HashMap::new();
    let kind = |(name, ty): &(String, Ty)| {
        if *ty != text_type() {
            let kind = FUNCTIONS.iter().find(|kind| kind.module == name && *ty == function);
            return kind.map(|kind| (name.clone(), kind)).ok_or(EntryError::Field(name.clone()));
        }
        match variables.insert(runtime::setting::variable(name), name.clone()) {
            Some(other) => Err(EntryError::Clash(other, name.clone())),
            None => Ok((name.clone(), &SETTING)),
        }
    };
    fields.iter().map(kind).collect()
}
