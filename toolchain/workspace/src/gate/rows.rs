//! Turns the prover's outcomes into rows of a report and entries of a lock.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oath_check::{
    Change, Checked, Id, Property, Row, Survey, Verdict,
    lock::{Entry, Guard, Recorded},
};
use oath_kernel::proof::Claim;
use oath_prover::{Origin, Proof, PropertyId, Reason};

use super::session::Session;
use crate::{
    project::Project,
    proving::{self, RowVerdict},
    witness,
};

impl<'a> Session<'a> {
    pub fn describe(
        &self,
        properties: &[&'a Property],
        guards: HashMap<PropertyId, Guard>,
        brittle: BTreeMap<PropertyId, Vec<u32>>,
    ) -> Vec<Checked<'a>> {
        let writer = RowWriter { owners: self.owners(), session: self, guards };
        let describe = |&property: &&'a Property| {
            let (row, entry) = writer.describe(property);
            let brittle_seeds = brittle.get(&property.target).cloned().unwrap_or_default();
            Checked { property, row: Row { brittle_seeds, ..row }, entry }
        };
        properties.iter().map(describe).collect()
    }

    /// The first property whose plan would have each key.
    fn owners(&self) -> HashMap<String, &'a Id> {
        let mut owners = HashMap::new();
        for property in self.project.survey.properties() {
            let key = match self.outcomes.get(&property.target).map(|outcome| &outcome.verdict) {
                Some(oath_prover::Verdict::Proven(proof)) => Some(proof.key.clone()),
                _ => Claim::of_property(
                    &self.project.program.env,
                    property.target.definition,
                    self.prop(property),
                )
                .ok()
                .map(|claim| claim.key().to_string()),
            };
            if let Some(key) = key {
                owners.entry(key).or_insert(&property.id);
            }
        }
        owners
    }
}

struct RowWriter<'s, 'a> {
    session: &'s Session<'a>,
    owners: HashMap<String, &'a Id>,
    guards: HashMap<PropertyId, Guard>,
}

impl RowWriter<'_, '_> {
    fn describe(&self, property: &Property) -> (Row, Entry) {
        let session @ Session { project, baseline, .. } = self.session;
        let id = &property.id;
        let mut row = Row {
            definition: id.definition.clone(),
            property: id.property.clone(),
            locked_cost: baseline.entry(id).and_then(|old| old.result.cost()),
            unusable_hints: session.hints(property).filter_map(|hint| hint.err()).collect(),
            file: Some(project.survey.definitions[&id.definition].origin.file.clone()),
            line: Some(property.line),
            ..Row::default()
        };
        let is_untouched = !session.outcomes.contains_key(&property.target);
        let result = match session.stays_open(property).filter(|_| is_untouched) {
            Some(old) => old.clone(),
            None => self.result(property, &mut row),
        };
        let verdict = result.verdict();
        row.verdict = Some(verdict);
        row.cost = result.cost();
        row.proof_required =
            session.request.options.require_proven && (verdict != Verdict::Proven || row.vacuous);
        if let Recorded::Open { reason, raises, .. } = &result {
            (row.reason, row.raises) = (Some(reason.clone()), raises.is_some());
        }
        if let Some((cost, locked)) = row.cost.zip(row.locked_cost) {
            row.reproven = session.searched.contains(&property.target);
            row.too_dear = session.is_too_dear(property, cost, locked);
        }
        if session.unchecked.contains(&property.target) {
            row.change = Change::Unchecked;
        }
        (row, Entry { hints: session.hint_texts(property), ..Entry::new(property, result) })
    }

    fn result(&self, property: &Property, row: &mut Row) -> Recorded {
        let (session, program) = (self.session, &self.session.project.program);
        let outcome = &session.outcomes[&property.target];
        let result = match &outcome.verdict {
            oath_prover::Verdict::Proven(proof) => return self.proven(property, proof, row),
            oath_prover::Verdict::Refuted(inputs) => {
                Recorded::Refuted(witness::encode(session.prop(property), inputs))
            }
            oath_prover::Verdict::Open(reason) => Recorded::Open {
                reason: reason.name().to_owned(),
                effort: session.effort(),
                context: session.context(property),
                raises: match reason {
                    Reason::MayRaise { inputs: Some(inputs), .. } => {
                        Some(witness::encode(session.prop(property), inputs))
                    }
                    _ => None,
                },
            },
        };
        if let Some((_, naming)) = program.names.get(&property.id.definition) {
            let spelt = proving::Row::new(program, naming, outcome);
            let text = spelt.to_string();
            row.details.extend(text.lines().skip(1).map(|line| line.replacen("  ", "", 1)));
            if let RowVerdict::Refuted { witness, .. } = spelt.verdict {
                row.witness = witness;
            }
        }
        result
    }

    fn proven(&self, property: &Property, proof: &Proof, row: &mut Row) -> Recorded {
        let (plans, Project { program, survey, .. }) = (&self.session.plans, self.session.project);
        let (mut lemmas, mut using) = (BTreeSet::new(), BTreeSet::new());
        for lemma in &proof.lemmas {
            let named = |id: &PropertyId| {
                let name = &program.names.naming(&id.definition)?.name;
                Some(&survey.definitions.get(name)?.properties.get(id.index)?.id)
            };
            match &lemma.origin {
                Origin::Property(id) => {
                    lemmas.extend(named(id));
                    using.extend(named(id).map(Id::to_string));
                    continue;
                }
                Origin::Total(hash) => {
                    using.insert(format!("{} is total", program.names.name(hash)));
                }
                Origin::Discovered(prop) => using.extend(prop.iter().map(|prop| {
                    Survey::print(
                        &program.env,
                        &program.names,
                        &property.id.definition,
                        "lemma",
                        prop,
                    )
                })),
            }
            let beneath =
                plans.reach([&*lemma.key].into_iter(), |key| self.owners.contains_key(key));
            lemmas.extend(beneath.into_iter().filter_map(|key| self.owners.get(key).copied()));
        }
        row.lemmas = lemmas.iter().map(|id| (id.definition.clone(), id.property.clone())).collect();
        row.confirmed = proof.confirmed;
        let guard = self.guards.get(&property.target).copied();
        row.vacuous = guard == Some(Guard::Vacuous);
        let has_plan = proof.method != oath_prover::Method::Evaluation;
        Recorded::Proven {
            plan: has_plan.then(|| proof.key.clone()),
            cost: self.session.cost(property, proof),
            using: using.into_iter().collect(),
            guard,
        }
    }
}
