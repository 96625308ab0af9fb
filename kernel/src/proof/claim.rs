//! Claims: formulas said to hold for all values of their variables.

use crate::lang::{Env, Hash, Prop};
use crate::logic::{Expr, Fun, Sort, Unsupported, lower_property};

/// A statement, proven or not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    variables: Vec<Sort>,
    body: Expr,
}

impl Claim {
    /// The claim that `body` is true, if it is a formula over these variables.
    pub fn new(variables: Vec<Sort>, body: Expr) -> Option<Self> {
        let is_formula = body.sort() == Sort::bool() && body.is_within(&variables);
        is_formula.then_some(Self { variables, body })
    }

    /// The claim that `prop`, whose `SelfRef` is `definition`, is safe and true for every input.
    pub fn of_property(env: &Env, definition: Hash, prop: &Prop) -> Result<Self, Unsupported> {
        let (variables, body) = lower_property(env, definition, prop)?;
        Ok(Self { variables, body })
    }

    /// The claim that every call of `fun` on safe arguments is safe.
    pub fn total(fun: Fun) -> Self {
        Self {
            variables: fun.params().to_vec(),
            body: fun.is_safe_on(&Expr::vars(0, fun.params())),
        }
    }

    /// The sort of each variable.
    pub fn variables(&self) -> &[Sort] {
        &self.variables
    }

    /// The formula.
    pub fn body(&self) -> &Expr {
        &self.body
    }

    /// Its content hash, which no name enters, nor any other property.
    pub fn key(&self) -> Hash {
        let digests = self.variables.iter().map(|sort| sort.digest()).chain([self.body.digest()]);
        Hash::of(&digests.flat_map(|digest| digest.0).collect::<Vec<u8>>())
    }
}
