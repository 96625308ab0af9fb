//! Looks for what a verdict does not show: inputs that a search missed, guards that nothing passes,
//! and lucky seeds.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use oath_check::{
    Property,
    lock::{Guard, Plans, Recorded},
};
use oath_kernel::lang::{FUEL, Term, Value, eval};
use oath_prover::{Effort, PropertyId, Reason, Request, Verdict};
use oath_syntax::value_to_term;
use oath_testing::{CASES, inputs, parallel_map};

use super::{
    provers::{is_aborted, is_proven, needs_search},
    session::Session,
};
use crate::{error::Result, vacuity, witness};

const CASE_FUEL: u64 = 100_000;

impl Session<'_> {
    fn is_proven(&self, target: &PropertyId) -> bool {
        self.outcomes.get(target).is_some_and(is_proven)
    }

    /// Runs each property that has no verdict, so that no lock or cache can excuse a false one.
    pub fn test_open(&mut self, properties: &[&Property]) {
        let env = &self.project.program.env;
        let mut open = Vec::new();
        for &property in properties.iter().filter(|it| !self.unchecked.contains(&it.target)) {
            let (this, prop) = (property.target.definition, self.prop(property));
            let outcome = self.outcomes.get(&property.target);
            let reported = match outcome.map(|outcome| &outcome.verdict) {
                Some(Verdict::Proven(_) | Verdict::Refuted(_)) => continue,
                _ if outcome.is_some_and(needs_search) => continue,
                Some(Verdict::Open(Reason::MayRaise { inputs, .. })) => inputs.clone(),
                _ => None,
            };
            let recorded = match self.baseline.entry(&property.id).map(|entry| &entry.result) {
                Some(Recorded::Open { raises: Some(text), .. }) => {
                    witness::decode(env, this, prop, text)
                }
                _ => None,
            };
            open.push((property, prop, Vec::from_iter(recorded.into_iter().chain(reported))));
        }
        let faults = parallel_map(&open, |(property, prop, known)| {
            let this = property.target.definition;
            let run = |terms: Vec<Term>, fuel| {
                let values = terms.iter().map(|term| eval(env, term, Some(this), &[], FUEL).ok());
                match eval(env, &prop.body, Some(this), &values.collect::<Option<Vec<_>>>()?, fuel)
                {
                    Ok(Value::Bool(false)) => Some(Verdict::Refuted(terms)),
                    Err(error) if !error.is_limit() => {
                        let (error, inputs) = (error.to_string(), Some(terms));
                        Some(Verdict::Open(Reason::MayRaise { error, inputs }))
                    }
                    _ => None,
                }
            };
            let drawn = (0..if prop.binders.is_empty() { 1 } else { CASES }).filter_map(|case| {
                let values = inputs(env, property.meaning, 0, case, &prop.binders).ok()?;
                let terms =
                    values.iter().zip(&prop.binders).map(|(it, ty)| value_to_term(env, it, ty));
                run(terms.collect::<Option<_>>()?, CASE_FUEL)
            });
            let known = known.iter().filter_map(|terms| run(terms.clone(), FUEL));
            known.chain(drawn).min_by_key(|verdict| !matches!(verdict, Verdict::Refuted(_)))
        });
        for ((Property { target, .. }, ..), verdict) in open.into_iter().zip(faults) {
            if let Some(verdict) = verdict {
                let (property, elapsed) = (*target, Duration::ZERO);
                let outcome = oath_prover::Outcome { property, target: true, verdict, elapsed };
                self.outcomes.insert(property, outcome);
            }
        }
    }

    /// The guards of proven properties that no quick test passes.
    pub fn guards(&mut self, properties: &[&Property]) -> Result<HashMap<PropertyId, Guard>> {
        let env = &self.project.program.env;
        let proven = properties.iter().filter(|property| self.is_proven(&property.target));
        let proven: Vec<_> = proven.collect();
        let suspicions = parallel_map(&proven, |it| vacuity::suspicion(env, it.target, it.meaning));

        let (mut guards, mut scratch, mut probes) = (HashMap::new(), env.clone(), Vec::new());
        for (property, suspicion) in proven.into_iter().zip(suspicions) {
            let Some(suspicion) = suspicion else { continue };
            if let Some(Recorded::Proven { guard: Some(guard), .. }) = self.believed(property) {
                guards.insert(property.target, *guard);
            } else if let Some(probe) = vacuity::state(&mut scratch, property.target, suspicion) {
                probes.push((property.target, probe));
            }
        }
        if probes.is_empty() {
            return Ok(guards);
        }
        let targets = probes.iter().map(|(_, probe)| *probe).collect();
        let request = Request { effort: Effort::Quick, ..Request::new(&scratch, targets) };
        let outcomes = self.provers.ask(request, "guards", &mut Plans::default())?;
        for (target, probe) in probes {
            let outcome = &outcomes[&probe];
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
    pub fn brittle(&mut self) -> Result<BTreeMap<PropertyId, Vec<u32>>> {
        let proven: Vec<_> =
            self.outcomes.keys().copied().filter(|id| self.is_proven(id)).collect();
        let mut brittle: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for seed in 1..=self.request.options.stability {
            let request = Request { search: false, ..self.prover_request(proven.clone()) };
            for (target, outcome) in self.provers.ask_with_seed(request, seed)? {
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
