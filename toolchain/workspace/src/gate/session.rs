//! Settles properties: by replay where the lock allows, and otherwise by search.

use std::{cell::OnceCell, collections::HashSet, sync::Arc};

use oath_check::{
    Baseline, Checked, Oracle, Property,
    lock::{self, Entry, Plans, Recorded},
};
use oath_kernel::lang::{Env, Hash, Prop};
use oath_prover::{Effort, Lending, PropertyId, Request};
use oath_scheduler::SecondSolver;

use super::provers::{Outcomes, Provers, is_aborted, is_cut_short, is_proven, needs_search};
use crate::{
    error::{Error, Result},
    library,
    project::Project,
    snapshot::records,
    witness,
};

pub struct Session<'a> {
    pub request: super::Request<'a>,
    pub project: &'a Project,
    pub baseline: &'a Baseline<'a>,
    pub provers: &'a Provers<'a>,
    /// The lock's plans, and those that replays and searches have added.
    pub plans: Plans,
    /// A property that the lock records as open, and that nothing has touched, has none.
    pub outcomes: Outcomes,
    pub searched: HashSet<PropertyId>,
    /// The properties that the solver failed on.
    pub unchecked: HashSet<PropertyId>,
    /// What confirms each proof as it is replayed.
    pub second_solver: Option<Arc<SecondSolver>>,
    /// Only an open property needs it.
    lending: OnceCell<Lending<'a>>,
    /// What each written proof does.
    steps: Vec<Hash>,
}

impl<'a> Session<'a> {
    pub fn new(
        request: super::Request<'a>,
        baseline: &'a Baseline<'a>,
        provers: &'a Provers<'a>,
    ) -> Self {
        Self {
            request,
            project: request.project,
            baseline,
            provers,
            plans: Plans(
                library::plans(&request.project.program)
                    .into_iter()
                    .chain(request.lock.plans.0.clone())
                    .collect(),
            ),
            outcomes: Outcomes::new(),
            searched: HashSet::new(),
            unchecked: HashSet::new(),
            second_solver: None,
            lending: OnceCell::new(),
            steps: (request.project.program.names.scripts().values().flatten())
                .map(|(_, script)| script.meaning())
                .collect(),
        }
    }

    /// What is so of each of `properties` today.
    pub fn check(&mut self, properties: &[&'a Property]) -> Result<Vec<Checked<'a>>> {
        self.settle(properties)?;
        self.test_open(properties);
        let guards = self.guards(properties)?;
        let brittle = self.brittle()?;
        Ok(self.describe(properties, guards, brittle))
    }

    fn settle(&mut self, properties: &[&Property]) -> Result<()> {
        self.outcomes = self.replay(properties.iter().map(|property| property.target).collect())?;
        self.adopt_found()?;
        let mut targets = Vec::new();
        for property @ Property { target, .. } in properties {
            let Some(outcome) = self.outcomes.get(target) else { continue };
            if is_cut_short(outcome) {
                self.unchecked.insert(*target);
            } else if needs_search(outcome) && self.stays_open(property).is_some() {
                self.outcomes.remove(target);
            } else if needs_search(outcome)
                && !(self.request.options.frozen && self.was_proven(property))
            {
                targets.push(*target);
            }
        }
        if targets.is_empty() {
            return Ok(());
        }
        self.searched.extend(&targets);
        let hints = self.project.survey.properties().flat_map(|property| {
            self.hints(property).flatten().map(|hint| (property.target, hint))
        });
        let request = Request {
            effort: self.request.options.effort,
            hints: hints.collect(),
            ..self.prover_request(targets)
        };
        let found = self.provers.ask(request, "searching", &mut self.plans)?;
        let aborted = found.values().filter(|outcome| is_aborted(outcome));
        self.unchecked.extend(aborted.map(|outcome| outcome.property));

        // What goes into the lock and the report is what the next run will see.
        let proven = found.values().filter(|outcome| is_proven(outcome));
        let replayed = self.replay(proven.map(|outcome| outcome.property).collect())?;
        let failed = replayed.values().filter(|outcome| !is_proven(outcome));
        self.unchecked.extend(failed.map(|outcome| outcome.property));
        self.outcomes.extend(found.into_iter().chain(replayed));
        Ok(())
    }

    /// Replays the proofs that were found elsewhere, where the lock has none that fits.
    fn adopt_found(&mut self) -> Result<()> {
        let open = self.outcomes.values().filter(|outcome| needs_search(outcome));
        let open = Vec::from_iter(open.map(|outcome| outcome.property));
        let Some(found) = self.request.found.filter(|it| !it.0.is_empty() && !open.is_empty())
        else {
            return Ok(());
        };
        // What has just replayed stays as it is, so that no proof in the lock can be displaced.
        let keys = self.outcomes.values().filter_map(|outcome| match &outcome.verdict {
            oath_prover::Verdict::Proven(proof) => Some(&*proof.key),
            _ => None,
        });
        let in_use = self.plans.reach(keys, |_| false);
        let new = found.0.iter().filter(|(key, _)| !in_use.contains(key.as_str()));
        let new = Vec::from_iter(new.map(|(key, plan)| (key.clone(), plan.clone())));
        self.plans.0.extend(new);
        let mut replayed = self.replay(open)?;
        replayed.retain(|_, outcome| is_proven(outcome));
        self.searched.extend(replayed.keys());
        self.outcomes.extend(replayed);
        Ok(())
    }

    fn replay(&mut self, targets: Vec<PropertyId>) -> Result<Outcomes> {
        let second_solver = self.second_solver.as_deref();
        let request = Request { search: false, second_solver, ..self.prover_request(targets) };
        self.provers.ask(request, "replaying", &mut self.plans)
    }

    pub fn prover_request(&self, targets: Vec<PropertyId>) -> Request<'a> {
        let Project { program, survey, .. } = self.project;
        let witnesses = survey.properties().filter_map(|property| {
            let Recorded::Refuted(text) = &self.baseline.entry(&property.id)?.result else {
                return None;
            };
            let this = property.target.definition;
            Some((property.target, witness::decode(&program.env, this, self.prop(property), text)?))
        });
        Request {
            records: records(&self.plans),
            witnesses: witnesses.collect(),
            ..program.request(targets)
        }
    }

    pub fn prop(&self, property: &Property) -> &'a Prop {
        self.project.prop(property)
    }

    fn was_proven(&self, property: &Property) -> bool {
        self.baseline.entry(&property.id).is_some_and(|entry| entry.result.cost().is_some())
    }

    /// The lock's hints, then those that only the store has.
    pub fn hint_texts(&self, property: &Property) -> Vec<String> {
        let id = &property.id;
        let locked = self.baseline.entry(id).map_or(&[][..], |entry| &entry.hints);
        let kept = self.project.hints.get(&id.definition).and_then(|own| own.get(&id.property));
        let new = kept.into_iter().flatten().filter(|text| !locked.contains(text));
        locked.iter().chain(new).cloned().collect()
    }

    /// Each of the hints for `property`, or why it cannot be used.
    pub fn hints(
        &self,
        property: &Property,
    ) -> impl Iterator<Item = std::result::Result<Prop, String>> {
        let program = &self.project.program;
        self.hint_texts(property).into_iter().map(|text| {
            oath_syntax::property(
                &text,
                Some(&property.id.definition),
                &program.env,
                &program.names,
            )
            .map(|hint| hint.prop)
            .map_err(|diagnostic| format!("{text}: {}", diagnostic.message))
        })
    }

    /// A definition's hash covers its properties and those of all that it uses. Hints, stated
    /// lemmas, written proofs and the definitions that lend it theorems are the rest of what is in reach.
    pub fn context(&self, property: &Property) -> Hash {
        let hints = self.hints(property).flatten().map(|hint| Hash::of(&hint.encode()));
        let lemmas = self.project.survey.definitions.values().filter(|definition| definition.lemma);
        let lemmas = lemmas.map(|lemma| lemma.hash);
        let own = [property.target.definition, property.meaning];
        let lending = || Lending::new(&self.project.program.request(Vec::new()));
        let lenders = self.lending.get_or_init(lending).lenders(property.target.definition);
        let parts =
            own.into_iter().chain(hints).chain(lemmas).chain(lenders).chain(self.steps.clone());
        Hash::of(&Vec::from_iter(parts.flat_map(|hash| hash.0)))
    }

    pub fn effort(&self) -> lock::Effort {
        match self.request.options.effort {
            Effort::Quick => lock::Effort::Quick,
            Effort::Normal => lock::Effort::Normal,
            Effort::Deep => lock::Effort::Deep,
        }
    }

    /// The lock's word on `property`, for what no replay can confirm: that a search failed, or what
    /// it said of a guard. Against a base, that word counts only if the base's lock has it too.
    pub fn believed(&self, property: &Property) -> Option<&'a Recorded> {
        let is_current = |entry: &&Entry| entry.meaning == property.meaning;
        let result = &self.baseline.entry(&property.id).filter(is_current)?.result;
        let is_reviewed = self.request.base.is_none_or(|base| {
            let entry = base.lock.properties.get(&property.id).filter(is_current);
            entry.is_some_and(|entry| entry.result == *result)
        });
        is_reviewed.then_some(result)
    }

    /// The lock's record, if a search at least this hard has failed with the same things in reach.
    pub fn stays_open(&self, property: &Property) -> Option<&'a Recorded> {
        let has_inputs = self.baseline.entry(&property.id)?.promise.is_some();
        self.believed(property).filter(|result| {
            // The first format does not say whether an input was found that raises.
            matches!(result, Recorded::Open { effort, context, reason, raises: None }
                if *effort >= self.effort()
                    && *context == self.context(property)
                    && (has_inputs || reason != "may-raise"))
        })
    }
}

impl Oracle for &Session<'_> {
    type Error = Error;

    fn proves(&mut self, env: &Env, target: PropertyId, briefly: bool) -> Result<bool> {
        let effort = if briefly { Effort::Quick } else { self.request.options.effort };
        let request =
            Request { effort, records: records(&self.plans), ..Request::new(env, vec![target]) };
        let outcomes = self.provers.ask(request, "comparing", &mut Plans::default())?;
        match outcomes.values().any(is_aborted) {
            true => {
                Err(Error::Refused("the solver failed while it compared two promises".to_owned()))
            }
            false => Ok(outcomes.get(&target).is_some_and(is_proven)),
        }
    }
}
