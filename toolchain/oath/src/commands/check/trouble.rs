//! Looks for trouble ahead in proofs that hold today: guards that nothing passes, and lucky seeds.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use oath_check::{
    Property, guard_never_holds,
    lock::{Guard, Plans, Recorded},
};
use oath_kernel::lang::{Def, Func, Hash, Prop};
use oath_prover::{Effort, PropertyId, Request, Verdict};
use oath_scheduler::{Config, Farm};
use oath_testing::{Outcome, Run, parallel_map};

use super::session::{Session, ask, is_aborted, is_proven};
use crate::{
    error::Result,
    solver::{CancelOnSignal, FarmArgs},
};

/// Enough to pass most guards, and cheap beside a replay.
const GUARD_CASES: usize = 20;
const GUARD_FUEL: u64 = 100_000;

impl Session<'_> {
    fn is_proven(&self, target: &PropertyId) -> bool {
        self.outcomes.get(target).is_some_and(is_proven)
    }

    /// The guards of proven properties that no quick test passes.
    pub fn guards(&mut self, properties: &[&Property]) -> Result<HashMap<PropertyId, Guard>> {
        let env = &self.project.program.env;
        let proven = properties.iter().filter(|property| self.is_proven(&property.target));
        let guarded: Vec<_> = proven
            .filter_map(|&property| Some((property, guard_never_holds(self.prop(property))?)))
            .collect();
        let passable = parallel_map(&guarded, |(property, probe)| {
            let this = property.target.definition;
            let run = Run { seed: property.meaning, this, cases: GUARD_CASES, fuel: GUARD_FUEL };
            matches!(run.test(env, 0, probe).outcome, Outcome::Falsified(_))
        });

        let (mut guards, mut scratch, mut probes) = (HashMap::new(), env.clone(), Vec::new());
        for ((property, probe), _) in
            guarded.into_iter().zip(passable).filter(|(_, passable)| !passable)
        {
            let old =
                self.baseline.entry(&property.id).filter(|old| old.meaning == property.meaning);
            if let Some(Recorded::Proven { guard: Some(guard), .. }) = old.map(|old| &old.result) {
                guards.insert(property.target, *guard);
            } else if let Some(copy) = with_only(env.func(&property.target.definition), probe)
                && let Ok(definition) = scratch.add(copy)
            {
                probes.push((property.target, definition));
            }
        }
        if probes.is_empty() {
            return Ok(guards);
        }
        let probe = |definition: Hash| PropertyId { definition, index: 0 };
        let targets = probes.iter().map(|(_, definition)| probe(*definition)).collect();
        let request = Request { effort: Effort::Quick, ..Request::new(&scratch, targets) };
        let outcomes = ask(request, self.farm, "guards", &mut Plans::default())?;
        for (target, definition) in probes {
            let outcome = &outcomes[&probe(definition)];
            let guard = match outcome.verdict {
                Verdict::Proven(_) => Guard::Vacuous,
                Verdict::Refuted(_) => Guard::Satisfiable,
                Verdict::Open(_) => Guard::Undecided,
            };
            guards.insert(target, guard);
            if is_aborted(outcome) {
                self.unchecked.insert(target);
                self.outcomes
                    .insert(target, oath_prover::Outcome { property: target, ..outcome.clone() });
            }
        }
        Ok(guards)
    }

    /// For each proof that some other seed breaks, those seeds.
    pub fn brittle(&mut self, solver: &FarmArgs) -> Result<BTreeMap<PropertyId, Vec<u32>>> {
        let proven: Vec<_> =
            self.outcomes.keys().copied().filter(|id| self.is_proven(id)).collect();
        let mut brittle: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for seed in 1..=self.options.stability {
            let farm = Arc::new(Farm::start(Config { seed, ..solver.config()? })?);
            let _signals = CancelOnSignal::new(&farm)?;
            for (target, outcome) in self.replay(proven.clone(), &farm)? {
                if is_aborted(&outcome) {
                    self.unchecked.insert(target);
                    self.outcomes.insert(target, outcome);
                } else if !is_proven(&outcome) {
                    brittle.entry(target).or_default().push(seed);
                }
            }
        }
        Ok(brittle)
    }
}

fn with_only(func: Option<&Func>, prop: Prop) -> Option<Def> {
    Some(Def::Func(Func { props: vec![prop], ..func?.clone() }))
}
