//! Derives what a stored definition has earned. Whatever shows a label or applies a rule asks here.
//!
//! A store's files say only what to check: which proofs to replay and which counterexamples to run.
//! Results are remembered in the user's cache, which no copy or edit of a store reaches.

mod cache;
mod proven;
mod standing;
pub mod termination;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use oath_kernel::lang::Hash;
use oath_prover::PropertyId;
use oath_scheduler::Farm;
use oath_store::{
    Meta,
    notes::{Verdict, Verdicts},
};
use oath_syntax::Naming;
use oath_testing::{ConfinementAnalysis, Outcome, Tested};

use crate::{
    codebase::Codebase, counterexamples, error::Error, job::Job, program::Program, testing, vacuity,
};
use cache::Memo;
use standing::Failures;

pub use proven::Proven;
pub use standing::{Standing, Status};

/// Starts Z3 only if something needs it, and keeps what was derived for one [`Codebase`].
pub struct Analyser {
    job: Job,
    farm: OnceLock<Result<Arc<Farm>, String>>,
    standings: Mutex<BTreeMap<Hash, Standing>>,
}

impl Analyser {
    pub fn new(job: &Job) -> Self {
        Self { job: job.clone(), farm: OnceLock::new(), standings: Mutex::default() }
    }

    /// Fails if the job was cancelled, since what was derived may then fall short of the truth.
    pub fn require_finished(&self) -> Result<(), Error> {
        if self.job.may_run(None) { Ok(()) } else { Err(Error::Interrupted) }
    }

    fn farm(&self) -> Option<&Farm> {
        let start = || self.job.local_farm().map_err(|error| error.to_string());
        self.farm.get_or_init(start).as_deref().ok()
    }

    /// Why the solver could not help, if it was needed.
    pub fn warning(&self) -> Option<String> {
        let trouble = match self.farm.get()? {
            Ok(farm) => farm.broken()?.to_string(),
            Err(error) => error.clone(),
        };
        Some(format!("termination by a measure and proofs on record were not checked: {trouble}"))
    }

    /// Tests `hashes` afresh and derives the rest, for a command that is about to write them.
    pub fn analyse(
        &self,
        codebase: &Codebase,
        program: &Program,
        hashes: impl IntoIterator<Item = Hash>,
    ) -> BTreeMap<Hash, Analysis> {
        let mut tests = testing::test(program, hashes, &self.job);
        let standings = self.untested(
            codebase,
            program,
            &Vec::from_iter(tests.keys().copied()),
            &BTreeSet::new(),
        );
        let analysed = |(hash, standing)| {
            let tests = tests.remove(&hash).unwrap_or_default();
            (hash, Analysis { hash, tests, standing, had_solver: self.warning().is_none() })
        };
        standings.into_iter().map(analysed).collect()
    }

    /// All but the results of tests and counterexamples. The properties of `sources` are replayed
    /// though the store claims nothing, since the lock may have their plans.
    fn untested(
        &self,
        codebase: &Codebase,
        program: &Program,
        hashes: &[Hash],
        sources: &BTreeSet<Hash>,
    ) -> BTreeMap<Hash, Standing> {
        // An object that no name reaches has metadata too.
        let recorded = |hash: Hash| {
            let stored = || codebase.store.optional_meta(hash).ok().flatten();
            codebase.metas.get(&hash).cloned().or_else(stored).unwrap_or_default()
        };
        let (mut claims, mut targets) = (BTreeSet::new(), BTreeSet::new());
        for &definition in hashes {
            let listed = recorded(definition).proven_props;
            let is_claimed = |index: &usize| match codebase.verdicts.latest(definition, *index) {
                Some(verdict) => *verdict == Verdict::Proven,
                None => listed.contains(index),
            };
            let all =
                (0..program.props(definition).len()).map(|index| PropertyId { definition, index });
            claims.extend(all.clone().filter(|id| is_claimed(&id.index)));
            targets.extend(all.filter(|id| claims.contains(id) || sources.contains(&definition)));
        }
        let farm = (!targets.is_empty()).then(|| self.farm()).flatten();
        let proven = farm.map(|farm| proven::replay(codebase, &program.env, &targets, farm));
        let proven = proven.unwrap_or_default();
        let labels = termination::labels(&program.env, hashes, &|| self.farm(), &mut |hash| {
            let has_proof = || proven.iter().any(|proof| proof.property().definition == hash);
            (termination::is_known(&recorded(hash).termination)
                || sources.contains(&hash) && has_proof())
                && self
                    .farm()
                    .is_some_and(|farm| termination::descends(codebase, &program.env, hash, farm))
        });

        let mut confinement = ConfinementAnalysis::default();
        let standing = |&hash: &Hash| {
            let uses = confinement.of(&program.env, hash).iter();
            let uses = uses.map(|use_| use_.name().to_owned()).collect();
            (hash, Standing::new(program.props(hash).len(), labels.get(&hash).copied(), uses))
        };
        let mut standings: BTreeMap<_, _> = hashes.iter().map(standing).collect();
        for claim in claims {
            standings.entry(claim.definition).and_modify(|standing| standing.claim(claim.index));
        }
        let ids = Vec::from_iter(proven.iter().map(|proof| proof.property()));
        for id in
            farm.map(|farm| vacuity::among(&program.env, &ids, farm, None)).unwrap_or_default()
        {
            standings.entry(id.definition).and_modify(|known| known.mark_vacuous(id.index));
        }
        for proof in proven {
            standings.entry(proof.property().definition).and_modify(|known| known.raise(proof));
        }
        standings
    }

    /// The results of the tests, which a definition's hash decides.
    fn failures(&self, program: &Program, hashes: Vec<Hash>) -> BTreeMap<Hash, Failures> {
        let recall = |hash: &Hash| Some((*hash, Memo::Tests(*hash).recall(self.farm()?)?));
        let mut failures: BTreeMap<_, _> = hashes.iter().filter_map(recall).collect();
        let missing =
            Vec::from_iter(hashes.into_iter().filter(|hash| !failures.contains_key(hash)));
        for (hash, tests) in testing::test(program, missing, &self.job) {
            let found = Failures::of(&tests);
            self.farm().into_iter().for_each(|farm| Memo::Tests(hash).remember(farm, &found));
            failures.insert(hash, found);
        }
        failures
    }
}

/// A definition whose tests have just been run.
pub struct Analysis {
    hash: Hash,
    pub tests: Vec<Tested>,
    standing: Standing,
    had_solver: bool,
}

impl Analysis {
    /// Runs the counterexamples on record, and writes the result into `meta`. A writer calls this
    /// under the lock, since a proof run may have found one during the tests.
    pub fn record(&mut self, program: &Program, verdicts: &Verdicts, meta: &mut Meta) -> Standing {
        let hash = self.hash;
        for (index, tested) in self.tests.iter_mut().enumerate() {
            if !matches!(tested.outcome, Outcome::Falsified(_))
                && let Some(found) = counterexamples::on_record(&program.env, verdicts, hash, index)
            {
                tested.outcome = Outcome::Falsified(found.values);
            }
        }
        self.standing.lower(Failures::of(&self.tests), meta);
        meta.proven_props.retain(|index| verdicts.allow_claim(hash, *index));
        let claimed = meta.termination.clone();
        self.standing.write(meta);
        // The claim is what makes a later run with a solver look for the measure again.
        if !self.had_solver && !self.standing.terminates() && termination::is_known(&claimed) {
            meta.termination = claimed;
        }
        self.standing.clone()
    }
}

impl Codebase {
    /// Derives the standings of `hashes` together, which is quicker than one at a time.
    pub fn derive_standings(&self, hashes: impl IntoIterator<Item = Hash>) {
        let (analyser, program) = (&self.analyser, &self.program);
        let mut known = analyser.standings.lock().unwrap_or_else(PoisonError::into_inner);
        let is_wanted = |hash: &Hash| !known.contains_key(hash);
        let hashes = Vec::from_iter(hashes.into_iter().filter(is_wanted));
        if hashes.is_empty() {
            return;
        }
        let none = BTreeSet::new();
        let sources = self.overlay.as_ref().map_or(&none, |overlay| &overlay.hashes);
        let mut standings = analyser.untested(self, program, &hashes, sources);
        let open = standings.iter().filter(|(_, standing)| standing.has_open_property());
        let open = open.map(|(hash, _)| *hash).collect();
        for (hash, mut failures) in analyser.failures(program, open) {
            let is_refuted = |index: &usize| self.witness(hash, *index).is_some();
            failures.falsified.extend((0..program.props(hash).len()).filter(is_refuted));
            let meta = self.metas.get(&hash).cloned().unwrap_or_default();
            standings.entry(hash).and_modify(|standing| standing.lower(failures, &meta));
        }
        known.extend(standings);
    }

    /// What `hash` has earned, whatever its metadata says.
    pub fn standing(&self, hash: Hash) -> Standing {
        self.derive_standings([hash]);
        self.analyser.standings.lock().unwrap_or_else(PoisonError::into_inner)[&hash].clone()
    }

    /// The guarantee of a binding, as people see it.
    pub fn guarantee(&self, hash: Hash, naming: &Naming) -> String {
        self.standing(hash).describe(naming)
    }
}
