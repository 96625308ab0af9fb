//! How a body uses function values. A capability is a record field that holds a function.

use std::collections::BTreeSet;

use oath_kernel::lang::{Env, Hash, Term, Ty};

/// What one body does with functions, other than to name them.
#[derive(Clone, Debug, Default)]
pub struct Calls {
    /// The capabilities that it takes out of a record.
    pub capabilities: BTreeSet<String>,
    /// The fields that it takes at a type parameter, which a caller may make a capability.
    pub generic_fields: BTreeSet<String>,
    /// Whether it calls a function value that it neither names, builds nor takes out of a record.
    pub indirect: bool,
    /// Whether it mentions itself.
    pub recursive: bool,
    /// The capabilities that it builds.
    pub supplies: Vec<Supply>,
}

/// A function that a body puts into a record.
#[derive(Clone, Debug, Default)]
pub struct Supply {
    /// The field.
    pub capability: String,
    /// The functions that the value mentions.
    pub functions: BTreeSet<Hash>,
    /// The capabilities that the value takes out of other records.
    pub capabilities: BTreeSet<String>,
    /// Whether the value also holds functions of unknown origin.
    pub opaque: bool,
    /// Whether its type is a parameter, so that it need not be a function at all.
    pub generic: bool,
}

/// Calls `visit` on `term` and everything inside it, with the types of the variables in scope.
pub fn each_typed<'t>(
    env: &Env,
    this: Hash,
    term: &'t Term,
    locals: &mut Vec<Ty>,
    visit: &mut dyn FnMut(&'t Term, &[Ty]),
) {
    visit(term, locals);
    let depth = locals.len();
    let arguments = match term {
        Term::Match(_, value, _) => match env.type_of(value, Some(this), locals) {
            Ok(Ty::Data(_, arguments)) => arguments,
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    for (position, child) in term.children().enumerate() {
        match (term, position) {
            (Term::Lam(ty, _), _) | (Term::Let(ty, ..), 1) => locals.push(ty.clone()),
            (Term::Match(data, ..), 1..) => {
                locals.extend(env.ctor_fields(data, position - 1, &arguments).unwrap_or_default())
            }
            _ => {}
        }
        each_typed(env, this, child, locals, visit);
        locals.truncate(depth);
    }
}

impl Calls {
    pub(crate) fn of(env: &Env, this: Hash, body: &Term) -> Self {
        let mut calls = Self::default();
        let mut has_records = false;
        for term in body.subterms() {
            match term {
                Term::SelfRef(_) => calls.recursive = true,
                Term::Field(..) | Term::Record(_) => has_records = true,
                Term::App(..) => calls.indirect |= is_indirect(env, this, term),
                _ => {}
            }
        }
        if has_records {
            each_typed(env, this, body, &mut Vec::new(), &mut |term, locals| {
                calls.capabilities.extend(Self::capability(env, this, term, locals).cloned());
                calls.generic_fields.extend(Self::generic_field(env, this, term, locals).cloned());
                let Term::Record(fields) = term else { return };
                for (name, value) in fields {
                    // A type parameter may stand for a function in some caller.
                    if let Ok(Ty::Fun(..) | Ty::Var(_)) = env.type_of(value, Some(this), locals) {
                        calls.supplies.push(Supply::of(env, this, name, value, locals));
                    }
                }
            });
        }
        calls
    }

    /// The capability that `term` takes out of a record, if it does.
    pub fn capability<'t>(
        env: &Env,
        this: Hash,
        term: &'t Term,
        locals: &[Ty],
    ) -> Option<&'t String> {
        let Term::Field(_, name) = term else { return None };
        matches!(env.type_of(term, Some(this), locals), Ok(Ty::Fun(..))).then_some(name)
    }

    /// The field that `term` takes at a type parameter, if it does.
    pub fn generic_field<'t>(
        env: &Env,
        this: Hash,
        term: &'t Term,
        locals: &[Ty],
    ) -> Option<&'t String> {
        let Term::Field(_, name) = term else { return None };
        matches!(env.type_of(term, Some(this), locals), Ok(Ty::Var(_))).then_some(name)
    }
}

fn lambda_body<'t>(term: &&'t Term) -> Option<&'t Term> {
    if let Term::Lam(_, body) = term { Some(body) } else { None }
}

/// Arguments beyond a function's parameters go to whatever function it returned.
fn is_indirect(env: &Env, this: Hash, call: &Term) -> bool {
    let (mut head, mut given) = (call, 0);
    while let Term::App(function, _) = head {
        (head, given) = (function, given + 1);
    }
    let arity = |hash| env.func(hash).map_or(0, |func| func.arity());
    match head {
        Term::Ref(hash, _) => given > arity(hash),
        Term::SelfRef(_) => given > arity(&this),
        Term::Lam(..) => given > std::iter::successors(Some(head), lambda_body).count() - 1,
        Term::Field(..) => false,
        _ => true,
    }
}

impl Supply {
    fn of(env: &Env, this: Hash, capability: &str, value: &Term, outer: &[Ty]) -> Self {
        let mut supply = Self { capability: capability.to_owned(), ..Self::default() };
        supply.generic = matches!(env.type_of(value, Some(this), outer), Ok(Ty::Var(_)));
        supply.opaque = supply.generic;
        each_typed(env, this, value, &mut outer.to_vec(), &mut |term, locals| {
            supply.capabilities.extend(Calls::capability(env, this, term, locals).cloned());
            match term {
                Term::Ref(hash, _) => drop(supply.functions.insert(*hash)),
                Term::SelfRef(_) => drop(supply.functions.insert(this)),
                Term::Var(index) => {
                    let position = locals.len().checked_sub(*index as usize + 1);
                    let captured = position.and_then(|position| outer.get(position));
                    supply.opaque |= captured.is_some_and(|ty| Self::hides_function(env, ty));
                }
                _ => {}
            }
        });
        supply
    }

    /// Whether a value of type `ty` can yield a function that is not a capability.
    pub fn hides_function(env: &Env, ty: &Ty) -> bool {
        let Ty::Record(fields) = ty else { return env.reaches_arrow(ty) };
        fields.iter().any(|(_, field)| {
            let mut result = field;
            while let Ty::Fun(from, to) = result {
                // A capability that takes a callback may hand it any function.
                if env.reaches_arrow(from) {
                    return true;
                }
                result = to;
            }
            Self::hides_function(env, result)
        })
    }
}
