//! Settles properties: by replay where the lock allows, and otherwise by search.

use std::collections::{BTreeMap, HashSet};

use oath_check::{
    Baseline, Property,
    lock::{Plans, Recorded},
};
use oath_kernel::lang::{Hash, Prop};
use oath_prover::{Event, Limit, Outcome, PropertyId, Reason, Request, Verdict};
use oath_scheduler::Farm;

use super::Options;
use crate::{
    error::{Error, Result},
    output::progress_bar,
    project::Project,
    witness,
};

pub type Outcomes = BTreeMap<PropertyId, Outcome>;

pub struct Session<'a> {
    pub project: &'a Project,
    pub baseline: &'a Baseline<'a>,
    pub options: &'a Options,
    pub farm: &'a Farm,
    /// The lock's plans, and those that searches have added.
    pub plans: Plans,
    /// A property that the lock records as open, and that nothing has touched, has none.
    pub outcomes: Outcomes,
    pub searched: HashSet<PropertyId>,
    /// The properties that the solver failed on.
    pub unchecked: HashSet<PropertyId>,
}

/// Runs `request`, adding the plans that it finds to `plans`.
pub fn ask(
    request: Request,
    farm: &Farm,
    verb: &'static str,
    plans: &mut Plans,
) -> Result<Outcomes> {
    let bar = progress_bar(verb, request.targets.len());
    let outcomes = oath_prover::prove(request, farm, &mut |event| match event {
        Event::Record(record) => drop(plans.0.insert(record.key, record.value)),
        Event::Settled(outcome) => bar.inc(outcome.target.into()),
        _ => {}
    });
    bar.finish_and_clear();
    match farm.broken() {
        Some(error) => Err(error.into()),
        None if farm.is_cancelled() => Err(Error::Interrupted),
        None => Ok(outcomes.into_iter().map(|outcome| (outcome.property, outcome)).collect()),
    }
}

pub fn needs_search(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Open(Reason::Budget(Limit::NoSearch)))
}

pub fn is_proven(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Proven(_))
}

pub fn is_aborted(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Open(Reason::Aborted(_)))
}

/// Whether a replay was cut short, so that it says nothing about the plan.
pub fn is_cut_short(outcome: &Outcome) -> bool {
    is_aborted(outcome)
        || matches!(outcome.verdict, Verdict::Open(Reason::Budget(Limit::Watchdog | Limit::Memory)))
}

impl Session<'_> {
    pub fn settle(&mut self, properties: &[&Property]) -> Result<()> {
        let due: Vec<_> = properties.iter().filter(|property| !self.stays_open(property)).collect();
        self.outcomes =
            self.replay(due.iter().map(|property| property.target).collect(), self.farm)?;
        let cut_short = self.outcomes.values().filter(|outcome| is_cut_short(outcome));
        self.unchecked.extend(cut_short.map(|outcome| outcome.property));

        let may_search = |property: &Property| !self.options.frozen || !self.was_proven(property);
        let open = due.iter().filter(|property| {
            self.outcomes.get(&property.target).is_some_and(needs_search) && may_search(property)
        });
        let targets: Vec<_> = open.map(|property| property.target).collect();
        if targets.is_empty() {
            return Ok(());
        }
        self.searched.extend(&targets);
        let hints = self.project.survey.properties().flat_map(|property| {
            self.hints(property).flatten().map(|hint| (property.target, hint))
        });
        let request = Request {
            effort: self.options.effort,
            hints: hints.collect(),
            ..self.request(targets)
        };
        let found = ask(request, self.farm, "searching", &mut self.plans)?;
        let aborted = found.values().filter(|outcome| is_aborted(outcome));
        self.unchecked.extend(aborted.map(|outcome| outcome.property));

        // What goes into the lock and the report is what the next run will see.
        let proven = found.values().filter(|outcome| is_proven(outcome));
        let replayed = self.replay(proven.map(|outcome| outcome.property).collect(), self.farm)?;
        let failed = replayed.values().filter(|outcome| !is_proven(outcome));
        self.unchecked.extend(failed.map(|outcome| outcome.property));
        self.outcomes.extend(found.into_iter().chain(replayed));
        Ok(())
    }

    pub fn replay(&self, targets: Vec<PropertyId>, farm: &Farm) -> Result<Outcomes> {
        let request = Request { search: false, ..self.request(targets) };
        ask(request, farm, "replaying", &mut Plans::default())
    }

    fn request<'p>(&self, targets: Vec<PropertyId>) -> Request<'p>
    where
        Self: 'p,
    {
        let Project { program, survey, .. } = self.project;
        let witnesses = survey.properties().filter_map(|property| {
            let Recorded::Refuted(text) = &self.baseline.entry(&property.id)?.result else {
                return None;
            };
            let this = property.target.definition;
            Some((property.target, witness::decode(&program.env, this, self.prop(property), text)?))
        });
        Request {
            records: self.plans.records(),
            witnesses: witnesses.collect(),
            ..Request::new(&program.env, targets)
        }
    }

    pub fn prop(&self, property: &Property) -> &Prop {
        &self.project.program.props(property.target.definition)[property.target.index]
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

    /// A definition's hash covers its properties and those of all that it uses: every lemma in reach.
    pub fn context(&self, property: &Property) -> Hash {
        let hints = self.hints(property).flatten().map(|hint| Hash::of(&hint.encode()));
        let parts = [property.target.definition, property.meaning].into_iter().chain(hints);
        Hash::of(&Vec::from_iter(parts.flat_map(|hash| hash.0)))
    }

    /// Whether a search at least this hard has already failed with the same things in reach.
    pub fn stays_open(&self, property: &Property) -> bool {
        matches!(
            self.baseline.entry(&property.id).map(|entry| &entry.result),
            Some(Recorded::Open { effort, context, .. })
                if *effort >= self.options.effort && *context == self.context(property)
        )
    }
}
