//! Tests, mutation scores and termination. A function's hash decides them, so the cache keeps them.

use std::collections::{BTreeMap, HashSet};

use oath_authoring::{carrier, equivalence};
use oath_check::lock::Plans;
use oath_kernel::lang::{Def, Hash};
use oath_law::{Fact, Facts};
use oath_prover::{Labeller, PropertyId, Request, Termination};
use oath_testing::Outcome;

use crate::{
    error::{Error, Result},
    gate::{Provers, is_cut_short, is_proven},
    operations::mutate,
    program::Program,
    testing,
};

/// Another release may have other mutants, or show more to terminate.
const VERSION: &str = concat!("oath-fact/2 ", env!("CARGO_PKG_VERSION"));

/// The fact of each function in `needs`, with a mutation score where that says `true`.
pub fn facts(program: &Program, needs: &BTreeMap<Hash, bool>, provers: &Provers) -> Result<Facts> {
    let Provers { job, farm } = provers;
    let key =
        |hash: &Hash| Hash::of(&[VERSION.as_bytes(), &hash.0, &[needs[hash].into()]].concat()).0;
    let recall =
        |hash: &Hash| Some((*hash, serde_json::from_slice(&farm.recall(&key(hash))?).ok()?));
    let mut facts: Facts = needs.keys().filter_map(recall).collect();
    let missing: Vec<_> = needs.keys().copied().filter(|hash| !facts.contains_key(hash)).collect();
    if missing.is_empty() {
        return Ok(facts);
    }

    let terminating = terminating(program, &missing, provers)?;
    let tests = testing::test(program, missing.iter().copied(), job);
    let scored = Vec::from_iter(missing.iter().copied().filter(|hash| needs[hash]));
    let scores: BTreeMap<_, _> = scored.iter().zip(mutate::score(program, &scored, job)?).collect();

    for hash in &missing {
        let positions = |wanted: fn(&Outcome) -> bool| {
            (0..tests[hash].len()).filter(|index| wanted(&tests[hash][*index].outcome)).collect()
        };
        let fact = Fact {
            terminates: terminating.contains(hash),
            killed: scores.get(hash).map_or(0, |score| score.killed()),
            mutants: scores.get(hash).map_or(0, |score| score.total),
            falsified: positions(|outcome| matches!(outcome, Outcome::Falsified(_))),
            indeterminate: positions(|outcome| matches!(outcome, Outcome::Indeterminate(_))),
        };
        farm.remember_reported(key(hash), serde_json::to_vec(&fact).expect("plain data"));
        facts.insert(*hash, fact);
    }
    Ok(facts)
}

/// Where the quick analysis fails, a proof that a function equals itself shows that it returns.
fn terminating(program: &Program, functions: &[Hash], provers: &Provers) -> Result<HashSet<Hash>> {
    let (mut labeller, mut env) = (Labeller::default(), program.env.clone());
    let (mut known, doubtful): (HashSet<_>, _) = functions.iter().partition(|hash| {
        labeller.label(&program.env, **hash, &mut || Some(&provers.farm)) != Termination::Unknown
    });
    let probe = |hash: Hash| {
        let prop = equivalence(&env, hash, hash)?;
        Some((
            PropertyId { definition: env.add(Def::Func(carrier(vec![prop]))).ok()?, index: 0 },
            hash,
        ))
    };
    let probes: BTreeMap<_, _> = doubtful.into_iter().filter_map(probe).collect();
    let request = Request::new(&env, probes.keys().copied().collect());
    for (probe, outcome) in provers.ask(request, "termination", &mut Plans::default())? {
        if is_cut_short(&outcome) {
            let name = program.names.name(&probes[&probe]);
            return Err(Error::Refused(format!(
                "the solver failed on whether `{name}` terminates"
            )));
        }
        known.extend(is_proven(&outcome).then_some(probes[&probe]));
    }
    Ok(known)
}
