//! Labels functions by how they are known to terminate.

use std::collections::HashMap;

use oath_authoring::{carrier, equivalence};
use oath_kernel::lang::{Def, Env, Hash};
use oath_prover::{Event, Labeller, Limit, PropertyId, Reason, Request, Termination, Verdict};
use oath_scheduler::Farm;

use super::{cache::Memo, proven::plans};
use crate::{codebase::Codebase, steps};

/// The label as metadata spells it.
pub fn name(label: Termination) -> &'static str {
    match label {
        Termination::NonRecursive => "nonrecursive",
        Termination::Structural => "structural",
        Termination::Measure => "measure",
        Termination::Unknown => "unknown",
    }
}

/// Whether metadata with this label claims that its function terminates.
pub fn is_known(label: &str) -> bool {
    !label.is_empty() && label != name(Termination::Unknown)
}

/// The label of each function among `hashes`. `descends` is asked where the quick search fails.
pub fn labels<'f>(
    env: &Env,
    hashes: &[Hash],
    farm: &dyn Fn() -> Option<&'f Farm>,
    descends: &mut dyn FnMut(Hash) -> bool,
) -> HashMap<Hash, Termination> {
    let mut labeller = Labeller::default();
    let functions = hashes.iter().copied().filter(|hash| env.func(hash).is_some());
    functions.map(|hash| (hash, labeller.label_with(env, hash, &mut || farm(), descends))).collect()
}

/// Keeps what an [`Event::Terminates`] said, so that [`descends`] need not search for it again.
pub fn remember_descent(function: Hash, farm: &Farm) {
    Memo::Descent(function).remember(farm, &true);
}

/// What an earlier run found, if there was one.
pub fn recall_descent(function: Hash, farm: &Farm) -> Option<bool> {
    Memo::Descent(function).recall(farm)
}

/// Whether the prover shows that the recursion of `function` ends. It is asked to prove that the
/// function equals itself, which takes that and little else.
pub fn descends(codebase: &Codebase, env: &Env, function: Hash, farm: &Farm) -> bool {
    if let Some(known) = recall_descent(function, farm) {
        return known;
    }
    let mut env = env.clone();
    let probe = equivalence(&env, function, function)
        .and_then(|prop| env.add(Def::Func(carrier(vec![prop]))).ok());
    let Some(definition) = probe else { return false };
    let probe = PropertyId { definition, index: 0 };
    let request = Request {
        records: plans(codebase),
        scripts: steps::current(&codebase.program),
        ..Request::new(&env, vec![probe])
    };
    let (mut found, mut is_final) = (false, false);
    oath_prover::prove(request, farm, &mut |event| match event {
        Event::Terminates(hash) => found |= env.code_hash(&hash) == env.code_hash(&function),
        Event::Settled(outcome) if outcome.property == probe => match outcome.verdict {
            Verdict::Proven(_) => found = true,
            Verdict::Open(Reason::Aborted(_) | Reason::Budget(Limit::Watchdog | Limit::Memory)) => {
            }
            _ => is_final = true,
        },
        _ => {}
    });
    if found || is_final {
        Memo::Descent(function).remember(farm, &found);
    }
    found
}
