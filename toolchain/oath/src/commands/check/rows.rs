//! Runs a check, and turns its outcomes into a report and the next lock.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oath_check::{
    Baseline, Change, FORMAT, Id, Lock, LockState, Outcome, Property, Report, Row, Solvers, Survey,
    Verdict,
    lock::{Entry, Guard, Recorded},
    shard::Part,
};
use oath_kernel::{lang::Hash, proof::Claim};
use oath_prover::{Origin, Proof, PropertyId};
use oath_scheduler::Farm;

use super::{Options, session::Session};
use crate::{
    error::Result,
    project::Project,
    proving::{self, RowVerdict},
    solver::FarmArgs,
    witness,
};

/// In resource units: what a shard pays for any property, and for one that it has to search.
const OVERHEAD: u64 = 5_000;
const SEARCH: u64 = 1_000_000;
/// Below this, a ratio of costs is noise.
const LEAST_COST: u64 = 100;

/// The report, and the lock that describes the properties in it.
pub fn check(
    project: &Project,
    old: &Lock,
    options: &Options,
    solver: &FarmArgs,
    farm: &Farm,
) -> Result<(Report, Lock)> {
    let survey = &project.survey;
    let baseline = Baseline::new(survey, old);
    let mut session = Session {
        project,
        baseline: &baseline,
        options,
        farm,
        plans: old.plans.clone(),
        outcomes: Default::default(),
        searched: Default::default(),
        unchecked: Default::default(),
    };
    let mut properties: Vec<_> = survey.properties().collect();
    let mut rows: Vec<_> =
        baseline.deleted().map(|(id, entry)| deleted(survey, id, entry)).collect();
    let shard = options.shard.map(|shard| Part {
        shard,
        run: run_hash(project, old, options, farm).to_string(),
        rows: properties.len() + rows.len(),
        law: project.law_hash(),
    });
    let solvers =
        Solvers { version: farm.version().to_owned(), locked: old.solver.clone(), remote: false };
    let is_stale = !rows.is_empty()
        || old.solver.as_ref() != Some(&solvers.version)
        || old.definitions != Lock::shapes(survey);
    if let Some(shard) = options.shard {
        properties = shard.select(properties, |property| session.weight(property));
        rows.retain(|_| shard.index == 1);
    }

    session.settle(&properties)?;
    let guards = session.guards(&properties)?;
    let brittle = session.brittle(solver)?;
    let scribe = Scribe { owners: session.owners(), session: &session, solvers: &solvers, guards };
    let mut entries = BTreeMap::new();
    for property in properties {
        let (row, entry) = scribe.describe(property);
        let brittle_seeds = brittle.get(&property.target).cloned().unwrap_or_default();
        rows.push(Row { brittle_seeds, ..row });
        entries.insert(property.id.clone(), entry);
    }
    let is_stale = is_stale
        || rows.iter().any(|row| row.reproven)
        || entries.iter().any(|(id, entry)| old.properties.get(id) != Some(entry));
    let mut report = Report {
        format: FORMAT.to_owned(),
        outcome: Outcome::Passed,
        solver: Solvers { remote: farm.stats().remote > 0, ..solvers },
        lock: if is_stale { LockState::Stale } else { LockState::Current },
        shard,
        properties: rows,
        law: Vec::new(),
    };
    report.settle();
    Ok((report, Lock::new(survey, farm.version(), entries, session.plans)))
}

/// All that the shards of one run must agree on.
fn run_hash(project: &Project, lock: &Lock, options: &Options, farm: &Farm) -> Hash {
    let (survey, law) = (&project.survey, project.law_hash());
    let options = Options { shard: None, ..*options };
    let names: Vec<_> =
        survey.definitions.iter().map(|(name, def)| format!("{name} {}", def.hash)).collect();
    let ids: Vec<_> = survey.properties().map(|property| &property.id).collect();
    Hash::of(format!("{names:?} {ids:?} {options:?} {law:?} {} {lock}", farm.version()).as_bytes())
}

fn deleted(survey: &Survey, id: &Id, entry: &Entry) -> Row {
    let origin = survey.definitions.get(&id.definition).map(|definition| &definition.origin);
    Row {
        definition: id.definition.clone(),
        property: id.property.clone(),
        change: Change::Deleted,
        was: Some(entry.result.verdict()),
        causes: vec![id.definition.clone()],
        details: vec![format!("was: {}", entry.says)],
        file: origin.map(|origin| origin.file.clone()),
        line: origin.map(|origin| origin.line),
        ..Row::default()
    }
}

impl<'a> Session<'a> {
    fn weight(&self, property: &Property) -> u64 {
        let old = self.baseline.entry(&property.id).filter(|old| old.meaning == property.meaning);
        OVERHEAD.saturating_add(match old.map(|old| &old.result) {
            Some(Recorded::Proven { cost, .. }) => *cost,
            Some(Recorded::Refuted(_)) => 0,
            _ if self.stays_open(property) => 0,
            _ => SEARCH,
        })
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

struct Scribe<'a> {
    session: &'a Session<'a>,
    solvers: &'a Solvers,
    owners: HashMap<String, &'a Id>,
    guards: HashMap<PropertyId, Guard>,
}

impl Scribe<'_> {
    fn describe(&self, property: &Property) -> (Row, Entry) {
        let Session { project, baseline, options, .. } = self.session;
        let (id, old) = (&property.id, baseline.entry(&property.id));
        let mut row = Row {
            definition: id.definition.clone(),
            property: id.property.clone(),
            was: old.map(|old| old.result.verdict()),
            causes: baseline.causes(property),
            renamed_from: baseline.renamed_from(id).map(Id::to_string),
            locked_cost: old.and_then(|old| old.result.cost()),
            unusable_hints: self.session.hints(property).filter_map(|hint| hint.err()).collect(),
            file: Some(project.survey.definitions[&id.definition].origin.file.clone()),
            line: Some(property.line),
            ..Row::default()
        };
        if let Some(old) = old.filter(|_| baseline.is_reworded(property)) {
            row.details = vec![format!("was: {}", old.says), format!("now: {}", property.says)];
        }
        let result = match old.filter(|_| self.session.stays_open(property)) {
            Some(old) => old.result.clone(),
            None => self.result(property, &mut row),
        };
        let verdict = result.verdict();
        row.verdict = Some(verdict);
        row.change = baseline.change(property, verdict);
        row.cost = result.cost();
        row.proof_required = options.require_proven && verdict != Verdict::Proven;
        if let Recorded::Open { reason, .. } = &result {
            row.reason = Some(reason.clone());
        }
        if let Some((cost, locked)) = row.cost.zip(row.locked_cost) {
            row.reproven = self.session.searched.contains(&property.target);
            let growth = cost as f64 / locked.max(LEAST_COST) as f64;
            row.too_dear =
                growth > 1.0 && options.max_cost_growth.is_some_and(|most| growth >= most);
        }
        if self.session.unchecked.contains(&property.target) {
            row.change = Change::Unchecked;
        } else if row.was == Some(Verdict::Proven)
            && verdict != Verdict::Proven
            && row.causes.is_empty()
        {
            self.explain_without_edit(&mut row);
        }
        let entry = Entry {
            says: property.says.clone(),
            statement: property.statement,
            meaning: property.meaning,
            hints: self.session.hint_texts(property),
            result,
        };
        (row, entry)
    }

    fn explain_without_edit(&self, row: &mut Row) {
        let cause = match self.solvers.other().filter(|_| row.change == Change::LostProof) {
            Some(locked) => {
                if !self.session.options.update {
                    row.change = Change::Unchecked;
                }
                format!(
                    "its plan is for Z3 {locked}, and does not replay under Z3 {}",
                    self.solvers.version
                )
            }
            None => {
                "no edited definition explains this; the lock's plan does not prove it".to_owned()
            }
        };
        row.details.insert(0, format!("cause: {cause}"));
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
                effort: session.options.effort,
                context: session.context(property),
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
        let guard = self.guards.get(&property.target).copied();
        row.vacuous = guard == Some(Guard::Vacuous);
        let has_plan = proof.method != oath_prover::Method::Evaluation;
        Recorded::Proven {
            plan: has_plan.then(|| proof.key.clone()),
            cost: proof.cost,
            using: using.into_iter().collect(),
            guard,
        }
    }
}
