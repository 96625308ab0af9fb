//! One property, under the name that a person asked for it by.

use std::fmt;

use oath_kernel::lang::Prop;
use oath_prover::PropertyId;
use oath_syntax::Naming;

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    program::Program,
    proving::Selection,
};

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub id: PropertyId,
    pub naming: &'a Naming,
}

impl<'a> Target<'a> {
    /// The properties that `NAME` or `NAME.PROPERTY` stands for, of which there is at least one.
    pub fn all(codebase: &'a Codebase, text: &str) -> Result<Vec<Self>> {
        codebase.require_store()?;
        if let Some(name) = Selection::name_in(text, |name| codebase.bindings.contains_key(name)) {
            codebase.lookup(name)?;
        }
        let mut selection = Selection::default();
        selection.add(&codebase.program, text)?;
        let none = || Error::Refused(format!("`{text}` has no properties"));
        let (_, naming) = codebase.lookup(selection.names().next().ok_or_else(none)?)?;
        Ok(selection.targets().into_iter().map(|id| Self { id, naming }).collect())
    }

    /// The property that `text` stands for. A name alone will do if it has only one.
    pub fn one(codebase: &'a Codebase, text: &str) -> Result<Self> {
        match Self::all(codebase, text)?[..] {
            [only] => Ok(only),
            ref several => {
                let names: Vec<_> = several.iter().map(Self::to_string).collect();
                Err(Error::Refused(format!("name one property: {}", names.join(", "))))
            }
        }
    }

    pub fn prop(&self, program: &'a Program) -> &'a Prop {
        &program.props(self.id.definition)[self.id.index]
    }

    pub fn property(&self) -> String {
        self.naming.prop_name(self.id.index)
    }
}

impl fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.naming.name, self.property())
    }
}
