//! Gives the statements and candidates of one explanation their names.

use std::{collections::BTreeMap, path::Path};

use oath_prover::{
    Origin as From, Verdict,
    explain::{self, Explanation, Remedy},
};
use oath_scheduler::Farm;
use oath_syntax::{FormKind, Naming, Property};

use super::{Options, diagnosis, model::*, sides, transcripts};
use crate::{
    error::Result,
    program::Program,
    proving::{Row, Selection, Speller},
    sources,
};

pub struct Scribe<'a> {
    pub program: &'a Program,
    pub naming: &'a Naming,
    pub explanation: &'a Explanation,
    pub statements: Vec<Statement>,
    /// For each statement, a speller that knows its binders.
    pub spellers: Vec<Speller<'a>>,
    /// For each statement that is a property, what to type to ask for it.
    pub targets: Vec<String>,
    /// The modules whose words a lemma may use, if it is pasted into the property's file.
    in_sight: Vec<String>,
}

impl<'a> Scribe<'a> {
    /// `hints` are those of the request for this property, in order. Where several are explained
    /// together, each one's lemmas get names of their own, so that all can be pasted into one file.
    pub fn new(
        program: &'a Program,
        naming: &'a Naming,
        explanation: &'a Explanation,
        hints: &[&Property],
        is_one_of_many: bool,
    ) -> Self {
        let (statements, spellers, targets) = Default::default();
        let discovers =
            explanation.statements.iter().any(|it| matches!(it.origin, From::Discovered(_)));
        let in_sight =
            discovers.then(|| modules_in_sight(program, naming)).flatten().unwrap_or_default();
        let mut scribe =
            Self { program, naming, explanation, statements, spellers, targets, in_sight };
        let hint_for = |at: usize| {
            let mut pairs = explanation.hints.iter().zip(hints);
            pairs.find(|(listed, _)| listed.statement == at).map(|(_, hint)| *hint)
        };
        let property = naming.prop_name(explanation.outcome.property.index);
        let (module, word) = naming.name.rsplit_once('/').unwrap_or(("", &naming.name));
        let is_free = |name: &String| {
            [name, &format!("{module}/{name}")].iter().all(|it| program.names.hash(it).is_none())
        };
        let free =
            |stem: String| (1..).map(move |number| format!("{stem}-{number}")).filter(is_free);
        let stem = format!("{word}-{property}").replace(['.', '/'], "-");
        let plain = if is_one_of_many { format!("{stem}-lemma") } else { "lemma".to_owned() };
        let (mut own, mut others, mut names) = (free(stem), free(plain), BTreeMap::new());
        let suggested = explanation.suggestions.iter().map(|lemma| (lemma.statement, true));
        let rest = explanation.contracts.iter().copied().chain(0..explanation.statements.len());
        for (at, is_suggested) in suggested.chain(rest.map(|at| (at, false))) {
            let is_discovered = matches!(explanation.statements[at].origin, From::Discovered(_));
            if is_discovered && hint_for(at).is_none() {
                names
                    .entry(at)
                    .or_insert_with(|| if is_suggested { own.next() } else { others.next() });
            }
        }
        for at in 0..explanation.statements.len() {
            scribe.add(at, hint_for(at), names.remove(&at).flatten().unwrap_or_default());
        }
        scribe
    }

    /// `name` is for a statement that the prover discovered.
    fn add(&mut self, at: usize, hint: Option<&Property>, name: String) {
        let (program, statement) = (self.program, &self.explanation.statements[at]);
        let mut speller = Speller::new(program, self.naming, self.explanation.outcome.property);
        let mut target = String::new();
        let (name, origin, says) = match (&statement.origin, hint) {
            (From::Property(id), _) => {
                let is_own = id.definition == self.explanation.outcome.property.definition;
                let naming = program.names.naming(&id.definition).filter(|_| !is_own);
                let naming = naming.unwrap_or(self.naming);
                speller = Speller::new(program, naming, *id);
                let (name, prop) =
                    (naming.prop_name(id.index), &program.props(id.definition)[id.index]);
                let says = speller.printer.prop(&name, prop, &speller.binders);
                target = Selection::spell(program, &naming.name, &name);
                (format!("{}.{name}", naming.name), Origin::Property, Some(says))
            }
            (From::Total(hash), _) => {
                speller.binders = program.naming(*hash).param_names;
                (format!("{} is total", program.names.name(hash)), Origin::Totality, None)
            }
            (From::Discovered(_), Some(hint)) => {
                speller.binders.clone_from(&hint.binder_names);
                let says = speller.printer.prop(&hint.name, &hint.prop, &hint.binder_names);
                (hint.name.clone(), Origin::Hint, Some(says))
            }
            (From::Discovered(prop), None) => {
                speller.binders =
                    prop.as_ref().map(|prop| speller.printer.binders(prop)).unwrap_or_default();
                let printer = speller.printer.seeing(&self.in_sight);
                let says = prop.as_ref().map(|prop| printer.prop(&name, prop, &[]));
                (name, Origin::Discovered, says)
            }
        };
        let proof = statement.proof.as_ref().map(|proof| Derivation {
            method: speller.method(&proof.method),
            cost: proof.cost,
            uses: proof.uses.clone(),
        });
        let hash = match &statement.origin {
            From::Property(id) => Some(id.definition.to_string()),
            _ => None,
        };
        let form = says.as_deref().filter(|_| origin == Origin::Discovered);
        let claim = form.and_then(|form| form.strip_prefix(&format!("(prop {name} ")));
        let lemma = claim.map(|claim| format!("(lemma {name} [] {claim}"));
        let about = statement.about.iter().map(|function| self.function(function)).collect();
        self.statements.push(Statement { name, origin, hash, says, lemma, about, proof });
        self.spellers.push(speller);
        self.targets.push(target);
    }

    pub fn why(self, options: &Options, is_trying: bool, farm: &Farm) -> Result<Why> {
        let Explanation { outcome, hints, suggestions, refutation, .. } = self.explanation;
        let row = Row::new(self.program, self.naming, outcome);
        let mut attempts = self.attempts(options, farm);
        if let Some(folder) = options.transcripts {
            transcripts::write(folder, &row.name(), &mut attempts)?;
        }
        let candidates =
            |listed: &[explain::Candidate]| listed.iter().map(|one| self.candidate(one)).collect();
        Ok(Why {
            diagnosis: diagnosis::of(&self, &row, options, is_trying),
            notes: Vec::new(),
            sides: match &outcome.verdict {
                Verdict::Refuted(inputs) => {
                    sides::of(self.program, outcome.property, &self.spellers[0], inputs)
                }
                _ => Vec::new(),
            },
            trace: self.explanation.trace.as_ref().map(|trace| self.trace(trace)),
            branch: self.explanation.branch.as_ref().map(|branch| self.branch(branch)),
            closest: self.explanation.closest.as_ref().map(|branch| self.branch(branch)),
            contracts: self.explanation.contracts.clone(),
            goals: self.explanation.goals.iter().map(|goal| self.goal(goal)).collect(),
            calls: self.calls(),
            hints: candidates(hints),
            suggestions: candidates(suggestions),
            counterexample_search: refutation
                .map(|reach| Reach { tests: reach.tests, depth: reach.depth }),
            helpers: self.explanation.helpers.iter().map(|helper| self.helper(helper)).collect(),
            attempts,
            statements: self.statements,
            row,
        })
    }

    fn helper(&self, helper: &oath_prover::Helper) -> Helper {
        let naming = self.program.naming(helper.definition.hash());
        Helper { says: self.program.printer().def(&helper.definition, &naming), name: naming.name }
    }

    fn calls(&self) -> Vec<crate::proving::Stuck> {
        let (Some(Remedy::Descent { calls, .. }), Verdict::Open(reason)) =
            (&self.explanation.remedy, &self.explanation.outcome.verdict)
        else {
            return Vec::new();
        };
        let oath_prover::Reason::Termination(function) = reason else { return Vec::new() };
        let mut speller = self.spellers[0].clone();
        speller.binders = self.program.naming(*function).param_names;
        calls.iter().map(|call| speller.stuck(call)).collect()
    }

    fn candidate(&self, candidate: &explain::Candidate) -> Candidate {
        let statement = candidate.statement;
        let standing = match &candidate.standing {
            explain::Standing::Proven => Standing::Proven,
            explain::Standing::Tested => Standing::Tested,
            explain::Standing::Refuted(inputs) => {
                Standing::Refuted { inputs: self.spellers[statement].inputs(inputs) }
            }
            explain::Standing::Unusable(words) => Standing::Unusable { problem: words.clone() },
        };
        let effect = match candidate.effect {
            explain::Effect::Used => Effect::Used,
            explain::Effect::Closes => Effect::Closes,
            explain::Effect::ClosesWithOthers => Effect::ClosesWithOthers,
            explain::Effect::RulesOut => Effect::RulesOut,
            explain::Effect::None => Effect::None,
        };
        Candidate { statement, standing, effect }
    }
}

/// What the file of `naming` is and imports. Where that is not known, full names are always right.
fn modules_in_sight(program: &Program, naming: &Naming) -> Option<Vec<String>> {
    let file = Path::new(&program.places.get(&naming.name)?.file);
    let forms = sources::source(Some(file).filter(|file| file.is_file())?).ok()?.forms().ok()?;
    let headings =
        forms.iter().filter(|it| matches!(it.kind(), FormKind::Module | FormKind::Import));
    Some(headings.map(|form| form.name().trim_end_matches('/').to_owned()).collect())
}
