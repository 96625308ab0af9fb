//! Labels functions by how they are known to terminate. Z3 starts only if one of them needs it.

use std::{cell::OnceCell, collections::HashMap};

use oath_kernel::lang::Hash;
use oath_prover::{Labeller, Termination};

use crate::{program::Program, solver::SolverArgs};

pub const UNKNOWN: &str = "unknown";
pub const MEASURE: &str = "measure";

#[derive(Default)]
pub struct Labels {
    /// The label of each function, as metadata spells it.
    pub labels: HashMap<Hash, &'static str>,
    /// Why the solver could not help, if it was needed.
    pub warning: Option<String>,
}

pub fn label(program: &Program, hashes: impl Iterator<Item = Hash>, solver: &SolverArgs) -> Labels {
    let farm = OnceCell::new();
    let mut labeller = Labeller::default();
    let mut label = |hash| match labeller
        .label(&program.env, hash, &mut || farm.get_or_init(|| solver.start()).as_ref().ok())
    {
        Termination::NonRecursive => "nonrecursive",
        Termination::Structural => "structural",
        Termination::Measure => MEASURE,
        Termination::Unknown => UNKNOWN,
    };
    let labels = hashes
        .filter(|hash| program.env.func(hash).is_some())
        .map(|hash| (hash, label(hash)))
        .collect();
    let trouble = farm.get().and_then(|farm| match farm {
        Ok(farm) => farm.broken().map(|error| error.to_string()),
        Err(error) => Some(error.to_string()),
    });
    Labels {
        labels,
        warning: trouble
            .map(|trouble| format!("termination by a measure was not checked: {trouble}")),
    }
}
