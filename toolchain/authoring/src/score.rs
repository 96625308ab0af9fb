//! Counts the mutants that a function's properties kill.

use std::collections::HashSet;

use oath_kernel::lang::{Def, Env, Hash};
use oath_testing::parallel_map;

use crate::{Mutant, Trial, mutants};

/// How one function's mutants fared.
#[derive(Clone, Debug, Default)]
pub struct Score {
    /// The number of distinct, well-typed mutants.
    pub total: usize,
    /// Those on which no property was false, with their hashes, in the catalogue's order.
    pub survivors: Vec<(Hash, Mutant)>,
}

impl Score {
    /// The number of mutants on which a property was false.
    pub fn killed(&self) -> usize {
        self.total - self.survivors.len()
    }
}

/// Scores each of `functions`, on all cores. One without properties has no mutants.
///
/// `tested` hears the function of each finished mutant, and the number of mutants in all. Once
/// `go_on` has said to stop, and goes on saying so, the result is `None`.
pub fn score(
    env: &Env,
    functions: &[Hash],
    go_on: impl Fn() -> bool + Sync,
    tested: impl Fn(Hash, usize) + Sync,
) -> Option<Vec<Score>> {
    let mut edits = Vec::new();
    for (owner, hash) in functions.iter().enumerate() {
        let Some(func) = env.func(hash).filter(|func| !func.props.is_empty()) else { continue };
        edits.extend(mutants(env, func).map(|mutant| (owner, func, mutant)));
    }
    // Building a mutant twice costs less than keeping every body, or testing the repeats.
    let build = |edit: usize| {
        let (_, func, mutant) = &edits[edit];
        let mut env = go_on().then(|| env.clone())?;
        env.add(Def::Func(mutant.apply(func))).ok().map(|hash| (env, hash))
    };
    let positions: Vec<_> = (0..edits.len()).collect();
    let hashes = parallel_map(&positions, |&edit| Some((edit, build(edit)?.1)));
    let mut seen: HashSet<_> = functions.iter().copied().enumerate().collect();
    let distinct: Vec<_> = hashes
        .into_iter()
        .flatten()
        .filter(|(edit, hash)| seen.insert((edits[*edit].0, *hash)))
        .collect();

    let survived = parallel_map(&distinct, |&(edit, _)| {
        let (env, hash) = build(edit)?;
        let survived = Trial::MUTANT.run(&env, hash, &go_on).is_none();
        tested(functions[edits[edit].0], distinct.len());
        Some(survived)
    });
    let mut scores = vec![Score::default(); functions.len()];
    for (&(edit, hash), survived) in distinct.iter().zip(survived) {
        let (owner, _, mutant) = &edits[edit];
        scores[*owner].total += 1;
        scores[*owner].survivors.extend(survived?.then(|| (hash, mutant.clone())));
    }
    go_on().then_some(scores)
}
