//! Finds the proven properties whose guard no input passes.

use std::{collections::BTreeSet, time::Instant};

use oath_check::guard_never_holds;
use oath_kernel::lang::{Def, Env, Func, Hash, Prop};
use oath_prover::{Effort, PropertyId, Request, Verdict};
use oath_scheduler::Farm;
use oath_testing::{Outcome, Run, parallel_map};

/// Enough to pass most guards, and cheap beside a replay.
const CASES: usize = 20;
const CASE_FUEL: u64 = 100_000;

/// That no input passes the guard of property `id`, unless it has none or a quick test passes it.
pub fn suspicion(env: &Env, id: PropertyId, seed: Hash) -> Option<Prop> {
    let probe = guard_never_holds(env, env.func(&id.definition)?.props.get(id.index)?)?;
    let run = Run { seed, this: id.definition, cases: CASES, fuel: CASE_FUEL };
    (!matches!(run.test(env, 0, &probe).outcome, Outcome::Falsified(_))).then_some(probe)
}

/// Adds a copy of the definition of `id` whose one property is `suspicion`, and returns that.
pub fn state(env: &mut Env, id: PropertyId, suspicion: Prop) -> Option<PropertyId> {
    let copy = Func { props: vec![suspicion], ..env.func(&id.definition)?.clone() };
    Some(PropertyId { definition: env.add(Def::Func(copy)).ok()?, index: 0 })
}

/// The properties of which the prover proves the suspicion.
pub fn confirmed(
    env: &Env,
    suspicions: Vec<(PropertyId, Prop)>,
    farm: &Farm,
    deadline: Option<Instant>,
) -> BTreeSet<PropertyId> {
    if suspicions.is_empty() {
        return BTreeSet::new();
    }
    let mut env = env.clone();
    let stated = |(id, suspicion)| Some((id, state(&mut env, id, suspicion)?));
    let probes: Vec<_> = suspicions.into_iter().filter_map(stated).collect();
    let targets = probes.iter().map(|(_, probe)| *probe).collect();
    let request = Request { effort: Effort::Quick, deadline, ..Request::new(&env, targets) };
    let outcomes = oath_prover::prove(request, farm, &mut |_| ());
    let proven = outcomes.iter().filter(|outcome| matches!(outcome.verdict, Verdict::Proven(_)));
    let proven = BTreeSet::from_iter(proven.map(|outcome| outcome.property));
    probes.into_iter().filter(|(_, probe)| proven.contains(probe)).map(|(id, _)| id).collect()
}

/// The vacuous ones among the `proven` properties.
pub fn among(
    env: &Env,
    proven: &[PropertyId],
    farm: &Farm,
    deadline: Option<Instant>,
) -> BTreeSet<PropertyId> {
    let suspicions = parallel_map(proven, |id| Some((*id, suspicion(env, *id, id.definition)?)));
    confirmed(env, suspicions.into_iter().flatten().collect(), farm, deadline)
}

/// The suspicion against a property that `outcome` proves.
pub fn suspect(env: &Env, outcome: &oath_prover::Outcome) -> Option<(PropertyId, Prop)> {
    let id = matches!(outcome.verdict, Verdict::Proven(_)).then_some(outcome.property)?;
    Some((id, suspicion(env, id, id.definition)?))
}
