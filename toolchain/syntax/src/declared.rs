//! Types as their authors declared them, for code that shows them to another language.
//!
//! In these types the identity of a declaration stands in place of each datatype's hash.

use oath_kernel::lang::{Env, Hash, Ty};

use crate::{Names, Naming};

/// One declaration of a datatype.
#[derive(Clone, Copy)]
pub struct DeclaredDatatype<'a> {
    /// What tells it from the other declarations of its shape.
    pub identity: Hash,
    /// The hash of its shape.
    pub hash: Hash,
    /// Its names.
    pub naming: &'a Naming,
    ctors: &'a [Vec<Ty>],
}

impl<'a> DeclaredDatatype<'a> {
    /// Each constructor's name and field types. No [`Ty::Rec`] is among them.
    pub fn constructors(&self) -> impl Iterator<Item = (String, &'a [Ty])> + use<'a> {
        let naming = self.naming;
        self.ctors.iter().enumerate().map(move |(index, fields)| {
            let made_up = || format!("{}.{index}", naming.name);
            (naming.ctor_names.get(index).cloned().unwrap_or_else(made_up), &fields[..])
        })
    }
}

impl Names {
    /// The type of the function that `name` is bound to.
    pub fn declared_type(&self, env: &Env, name: &str) -> Option<&Ty> {
        self.signature(env, &self.bound(name)?.identity)
    }

    /// The datatype that `identity` stands for. A bare hash stands for its usual declaration, and
    /// for none if two of them order the same constructors differently.
    pub fn declared_datatype(&self, env: &Env, identity: &Hash) -> Option<DeclaredDatatype<'_>> {
        let declared = self.best(identity).filter(|_| self.rivals(identity).is_none())?;
        let (identity, hash, naming) = (declared.identity, declared.hash(), &declared.naming);
        env.data(&hash)?;
        Some(DeclaredDatatype { identity, hash, naming, ctors: self.types(env, &identity)? })
    }

    /// The name, the number of type parameters and the type of each shared type alias, by name.
    pub fn type_aliases(&self) -> Vec<(&str, usize, &Ty)> {
        let each = self.type_aliases.iter().flat_map(|(name, aliases)| {
            aliases.iter().map(move |alias| (&**name, alias.params, &alias.ty))
        });
        let mut all = Vec::from_iter(each);
        all.sort_by_key(|(name, ..)| *name);
        all
    }
}
