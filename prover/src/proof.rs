//! Pairs a theorem with a property. Nothing else can make a proven verdict.

use oath_kernel::lang::Env;
use oath_kernel::proof::Theorem;

use crate::{Lemma, Method, PropertyId, Unused};

/// The kernel's theorem for one property, and how it was proven.
#[derive(Clone, Debug)]
pub struct Proof {
    property: PropertyId,
    theorem: Theorem,
    /// The key of its [`Record`](crate::Record): the statement's hash, which names and other
    /// properties leave alone.
    pub key: String,
    /// The outermost rule.
    pub method: Method,
    /// The theorems that it uses directly.
    pub lemmas: Vec<Lemma>,
    /// The solver's resource count for its own goals.
    pub cost: u64,
    /// Whether a recorded certificate still fitted, so that no search was needed.
    pub replayed: bool,
    /// The steps that its author wrote, and that it does without.
    pub unused: Vec<Unused>,
    /// Whether the second solver closed every goal under it too, if the request has one.
    pub confirmed: Option<bool>,
}

impl Proof {
    /// The proof of `property`, if `theorem` says exactly what that means.
    pub(crate) fn new(
        env: &Env,
        property: PropertyId,
        theorem: &Theorem,
        key: String,
        method: Method,
    ) -> Option<Self> {
        let prop = env.func(&property.definition)?.props.get(property.index)?;
        let (theorem, lemmas) = (theorem.clone(), Vec::new());
        theorem.establishes(env, property.definition, prop).then_some(Self {
            property,
            theorem,
            key,
            method,
            lemmas,
            cost: 0,
            replayed: false,
            unused: Vec::new(),
            confirmed: None,
        })
    }

    /// The property that it proves.
    pub fn property(&self) -> PropertyId {
        self.property
    }

    /// The kernel's theorem.
    pub fn theorem(&self) -> &Theorem {
        &self.theorem
    }
}
