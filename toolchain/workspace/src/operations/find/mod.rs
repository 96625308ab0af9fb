//! Finds functions by what they promise, or by what they compute.

mod equivalent;
mod implies;
mod stated;

use oath_kernel::lang::Func;
use oath_syntax::{Form, Naming};

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    scratch::Scratch,
};

pub use equivalent::{Compared, Equivalents, Likeness, by_behaviour};
pub use implies::{Candidate, Implied, Law, Options, by_proof};
pub use stated::{Found, Match, Stated, by_example, by_spec};

/// The last of `forms`, and a program that has it and the helpers before it.
fn query<'a>(codebase: &'a Codebase, forms: &[Form]) -> Result<(Scratch<'a>, Func, Naming)> {
    codebase.all_names()?;
    let mut scratch = Scratch::new(codebase);
    let (admitted, rejected) = scratch.program.admit(forms);
    if let Some(rejected) = rejected {
        return Err(rejected.errors.into());
    }
    // The query may have the name of a stored function, which must keep it.
    scratch.program.names = codebase.program.names.clone();
    for form in &admitted {
        if scratch.program.names.naming(&form.hash).is_none() {
            scratch.program.names.remember(form.hash, form.naming.clone());
        }
    }
    let query = admitted.last().and_then(|form| {
        let func = scratch.program.env.func(&form.hash).filter(|func| !func.props.is_empty())?;
        Some((func.clone(), form.naming.clone()))
    });
    let expected =
        || Error::Refused("a query must end in a defn with at least one property".to_owned());
    let (func, naming) = query.ok_or_else(expected)?;
    Ok((scratch, func, naming))
}
