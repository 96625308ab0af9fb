//! Proves statements that no stored definition makes. Nothing about them is saved but solver answers.

use std::{
    collections::{BTreeSet, HashMap},
    time::{Duration, Instant},
};

use oath_kernel::lang::{Def, Func, Hash, Prop, Value};
use oath_prover::{Effort, Event, Limit, Outcome, PropertyId, Reason, Request, Verdict};
use oath_syntax::{Naming, value_to_term};

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    hints,
    job::{Job, Progress},
    program::Program,
    proving::{Row, RowVerdict},
    steps, vacuity,
};

/// A copy of a store's program, with definitions that exist for one command only.
pub struct Scratch<'a> {
    codebase: &'a Codebase,
    pub program: Program,
}

/// The verdict on each property that was asked about.
pub struct Verdicts(HashMap<PropertyId, RowVerdict>);

impl Verdicts {
    /// The verdicts on the properties of `definition`, in order.
    pub fn of(&self, definition: Hash) -> impl Iterator<Item = &RowVerdict> {
        (0..).map_while(move |index| self.0.get(&PropertyId { definition, index }))
    }
}

impl<'a> Scratch<'a> {
    pub fn new(codebase: &'a Codebase) -> Self {
        Self { codebase, program: codebase.program.clone() }
    }

    /// Adds `func` without binding its name, so that witnesses use only what `oath eval` knows.
    pub fn add(&mut self, func: Func, naming: Naming) -> Result<Hash> {
        let refused = |error| Error::Refused(format!("`{}` is refused: {error}", naming.name));
        let hash = self.program.env.add(Def::Func(func)).map_err(refused)?;
        if self.program.names.naming(&hash).is_none() {
            self.program.names.remember(hash, naming);
        }
        Ok(hash)
    }

    /// Adds a definition that only carries `props`, which take their names from `naming`.
    pub fn claim(&mut self, props: Vec<Prop>, naming: &Naming) -> Result<Hash> {
        self.add(oath_authoring::carrier(props), naming.clone())
    }

    fn spell(&self, property: PropertyId, verdict: Verdict) -> RowVerdict {
        let naming = self.program.names.naming(&property.definition).expect("adding names it");
        let outcome = Outcome { property, target: true, verdict, elapsed: Duration::ZERO };
        Row::new(&self.program, naming, &outcome).verdict
    }

    /// The verdict on a property that the evaluator found false on `values`.
    pub fn refuted(&self, definition: Hash, index: usize, values: &[Value]) -> RowVerdict {
        let binders = &self.program.props(definition)[index].binders;
        let terms = values
            .iter()
            .zip(binders)
            .map(|(value, ty)| value_to_term(&self.program.env, value, ty));
        match terms.collect() {
            Some(terms) => self.spell(PropertyId { definition, index }, Verdict::Refuted(terms)),
            None => RowVerdict::Refuted { witness: None, inputs: Vec::new() },
        }
    }

    /// The proven properties among `verdicts` whose guard no input passes.
    pub fn vacuous(&self, verdicts: &Verdicts, job: &Job) -> Result<BTreeSet<PropertyId>> {
        let proven = verdicts.0.iter().filter(|(_, it)| matches!(it, RowVerdict::Proven { .. }));
        Ok(match &Vec::from_iter(proven.map(|(id, _)| *id))[..] {
            [] => BTreeSet::new(),
            ids => vacuity::among(&self.program.env, ids, &*job.farm()?, job.deadline),
        })
    }

    /// Settles every property of `definitions` in one run, with the store's plans as a start.
    pub fn prove(
        &self,
        definitions: &[Hash],
        effort: Effort,
        deadline: Option<Instant>,
        job: &Job,
    ) -> Result<Verdicts> {
        self.settle(definitions, None, effort, deadline, job)
    }

    /// As `oath prove` would in `context`, whose lemmas, laws and hints are offered to the search.
    pub fn prove_in(&self, context: &Program, definitions: &[Hash], job: &Job) -> Result<Verdicts> {
        self.settle(definitions, Some(context), Effort::Normal, job.deadline, job)
    }

    fn settle(
        &self,
        definitions: &[Hash],
        context: Option<&Program>,
        effort: Effort,
        deadline: Option<Instant>,
        job: &Job,
    ) -> Result<Verdicts> {
        let properties = |&definition: &Hash| {
            (0..self.program.props(definition).len())
                .map(move |index| PropertyId { definition, index })
        };
        let mut targets: Vec<_> = definitions.iter().flat_map(properties).collect();
        targets.sort_unstable();
        targets.dedup();
        if targets.is_empty() || !job.may_run(deadline) {
            let late = |id| (id, self.spell(id, Verdict::Open(Reason::Budget(Limit::Interrupted))));
            return Ok(Verdicts(targets.into_iter().map(late).collect()));
        }

        let (farm, total, mut done) = (job.farm()?, targets.len(), 0);

        let mut request = Request {
            effort,
            deadline,
            records: self.codebase.records()?,
            // What a name meant before is proven with the steps that it had then.
            scripts: [&self.codebase.program, &self.program].map(steps::current).concat(),
            ..Request::new(&self.program.env, targets)
        };
        if let Some(context) = context {
            let Request { lemmas, stated, .. } = context.request(request.targets.clone());
            let hints = hints::for_prover(&hints::fitting(self.codebase, context)?);
            request = Request { lemmas, stated, hints, ..request };
        }
        let outcomes = oath_prover::prove(request, &farm, &mut |event| {
            if let Event::Settled(Outcome { property, target: true, .. }) = event {
                done += 1;
                let subject = &self.program.names.name(&property.definition);
                job.report(Progress { stage: "proving", done, total, subject });
            }
        });
        if let Some(error) = farm.broken() {
            return Err(error.into());
        }
        if farm.is_cancelled() {
            return Err(Error::Interrupted);
        }
        let spell = |Outcome { property, verdict, .. }| (property, self.spell(property, verdict));
        Ok(Verdicts(outcomes.into_iter().map(spell).collect()))
    }
}
