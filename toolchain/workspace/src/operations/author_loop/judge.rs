//! Decides what becomes of a reply. It writes nothing.

use std::{collections::HashSet, rc::Rc};

use oath_check::Id;
use oath_kernel::lang::Hash;
use oath_prover::Effort;
use oath_syntax::{Form, FormKind, Source, forms_of};

use super::{
    guards,
    home::{Home, Loaded},
    losses, promises,
    report::Reason,
    scope::Scope,
    splice, totality,
    version::{Standing, Version},
};
use crate::{
    error::{Error, Result},
    job::Job,
    program::Program,
    proving::Selection,
};

pub struct Judge<'a> {
    pub job: &'a Job,
    pub effort: Effort,
    pub home: &'a Home,
    pub scope: &'a Scope,
    /// Every name that was taken at the start.
    pub known: &'a Program,
    pub targets: &'a [Id],
    /// The texts as a person left them, which say what is promised.
    pub first: Rc<Version>,
    /// The texts with all that was taken.
    pub taken: Rc<Version>,
    /// Those, with all that is held. The next reply is to them.
    pub draft: Rc<Version>,
    /// What earlier replies came to.
    pub seen: HashSet<Hash>,
}

pub enum Judgement {
    Repeated,
    Rejected(Vec<Reason>),
    Proposal(Vec<Source>, Vec<Reason>),
    /// It may become the draft. With a `gain`, that much of it may be taken.
    Harmless {
        draft: Rc<Version>,
        gain: Option<Gain>,
        remarks: Vec<Reason>,
    },
}

pub struct Gain {
    pub version: Rc<Version>,
    pub proven: Vec<String>,
    pub mended: Vec<String>,
}

impl Judge<'_> {
    pub fn judge(&mut self, reply: &[u8]) -> Result<Judgement> {
        let sources = self.spliced(reply);
        let words = |sources| Vec::from_iter(forms_of(sources).iter().map(Form::words));
        // Replies that differ only in their layout or comments are the same.
        let essence = match &sources {
            Ok(sources) => Hash::of(format!("{:?}", words(sources)).as_bytes()),
            Err(_) => Hash::of(reply.trim_ascii()),
        };
        if !self.seen.insert(essence) {
            return Ok(Judgement::Repeated);
        }
        match sources {
            Ok(sources) if words(&sources) == words(&self.draft.loaded.sources) => {
                Ok(Judgement::Rejected(vec![Reason::new("no-change", "it changes nothing")]))
            }
            Ok(sources) => match self.weigh(sources) {
                // The texts passed these checks before, so it is the reply that defeats the solver.
                Err(Error::Refused(why)) => {
                    Ok(Judgement::Rejected(vec![Reason::new("unchecked", why)]))
                }
                judgement => judgement,
            },
            Err(error) => Ok(Judgement::Rejected(errors(error))),
        }
    }

    fn spliced(&self, reply: &[u8]) -> Result<Vec<Source>> {
        let reply = Source::new("<reply>", reply)?;
        // In a comment or a string, these could make a file show a reviewer what it does not say.
        let misleads = |c: &char| {
            c.is_control() && !matches!(c, '\n' | '\t')
                || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        if let Some(c) = reply.text().chars().find(misleads) {
            let code = u32::from(c);
            return Err(Error::Refused(format!("it holds the control character U+{code:04X}")));
        }
        splice::splice(&self.draft.loaded.sources, self.home.main, &reply, self.draft.program())
    }

    fn weigh(&self, sources: Vec<Source>) -> Result<Judgement> {
        let Self { job, effort, first, draft, .. } = self;
        let loaded = match self.home.read(sources.clone()) {
            Ok(loaded) => loaded,
            // A changed promise often breaks its users, and is no less a proposal for that.
            Err(error) => {
                let changed = promises::in_words(&first.loaded.sources, &sources, |_| true);
                return Ok(match changed.is_empty() {
                    true => Judgement::Rejected(errors(error)),
                    false => Judgement::Proposal(sources, [changed, errors(error)].concat()),
                });
            }
        };
        let changed = promises::changed(&first.loaded, &loaded, self.scope, self.known);
        if !changed.is_empty() {
            return Ok(Judgement::Proposal(sources, changed));
        }
        if let Err(error) = loaded.project.law() {
            return Ok(Judgement::Rejected(vec![Reason::new("rule", error.to_string())]));
        }
        // A promise keeps its very words, even where the reply has others that mean the same.
        let restored = splice::restore(&sources, &first.loaded.sources, &self.scope.changeable)?;
        let loaded = self.read_if_lawful(restored).unwrap_or(loaded);
        let new = draft.next(job, loaded, *effort)?;
        let mut lost = losses::between(draft, &new);
        if lost.is_empty() {
            lost = totality::lost(job, [first, draft, &new], *effort)?;
        }
        if !lost.is_empty() {
            return Ok(Judgement::Rejected(lost));
        }
        match guards::narrowed(job, first, &new)? {
            narrowed if narrowed.is_empty() => self.settle(Rc::new(new)),
            narrowed => Ok(Judgement::Proposal(sources, narrowed)),
        }
    }

    /// What `sources` define, if they load, change no promise, and have a meaning for every rule.
    fn read_if_lawful(&self, sources: Vec<Source>) -> Option<Loaded> {
        self.home.read(sources).ok().filter(|loaded| {
            promises::changed(&self.first.loaded, loaded, self.scope, self.known).is_empty()
                && loaded.project.law().is_ok()
        })
    }

    /// Finds what a harmless `draft` gains once its unproven lemmas and steps are left out.
    fn settle(&self, draft: Rc<Version>) -> Result<Judgement> {
        let mut remarks = Vec::from_iter(self.unproven_additions(&draft).map(|id| {
            Reason::new("unproven", format!("{id} is not proven, and stays in the draft"))
        }));
        let version = self.proven_part(&draft)?;
        let is_sound = |version: &Rc<Version>| {
            self.unproven_additions(version).next().is_none()
                && losses::between(&self.taken, version).is_empty()
        };
        let gain = version.filter(is_sound).and_then(|version| self.gain(version));
        if gain.is_none() {
            let open = self.targets.iter().filter(|id| !draft.proves(id));
            remarks.extend(open.map(|id| {
                let how =
                    if draft.standing(id) == Standing::Refuted { "false" } else { "not proven" };
                Reason::new("no-gain", format!("{id} is still {how}")).with(&draft.evidence(id))
            }));
        }
        Ok(Judgement::Harmless { draft, gain, remarks })
    }

    /// The lemmas and properties that the author has added to `version`, and not proven.
    pub fn unproven_additions<'v>(&'v self, version: &'v Version) -> impl Iterator<Item = &'v Id> {
        let own = version.survey().definitions.values().filter(|definition| !definition.library);
        let ids = own.flat_map(|definition| &definition.properties).map(|property| &property.id);
        ids.filter(|id| self.first.survey().property(id).is_none() && !version.proves(id))
    }

    fn proven_part(&self, draft: &Rc<Version>) -> Result<Option<Rc<Version>>> {
        let (program, sources) = (draft.program(), &draft.loaded.sources);
        let open = draft.survey().properties().map(|it| &it.id).filter(|id| !draft.proves(id));
        let names = |id: &Id| {
            let lemma = draft.survey().is_lemma(id).then(|| id.definition.clone());
            lemma.into_iter().chain([Selection::spell(program, &id.definition, &id.property)])
        };
        let open = HashSet::<_>::from_iter(open.flat_map(names));
        let is_open = |form: &Form| match form.kind() {
            FormKind::Lemma => open.contains(form.name()),
            FormKind::Proof => splice::proof_target(form.name(), form, program)
                .is_some_and(|it| open.contains(&it)),
            _ => false,
        };
        let part = splice::undo(sources, &self.taken.loaded.sources, is_open)?;
        if part.iter().map(Source::text).eq(sources.iter().map(Source::text)) {
            return Ok(Some(draft.clone()));
        }
        let loaded = self.read_if_lawful(part);
        loaded.map(|it| draft.next(self.job, it, self.effort).map(Rc::new)).transpose()
    }

    fn gain(&self, version: Rc<Version>) -> Option<Gain> {
        let (mut proven, mut mended, mut is_promised) = (Vec::new(), Vec::new(), false);
        let own = version.survey().definitions.values().filter(|definition| !definition.library);
        for property in own.flat_map(|definition| &definition.properties) {
            let list = match (self.taken.standing_of(property), version.standing(&property.id)) {
                (Some(Standing::Proven), _) => continue,
                (_, Standing::Proven) => &mut proven,
                (Some(Standing::Refuted | Standing::Raises), Standing::Open) => &mut mended,
                _ => continue,
            };
            list.push(property.id.to_string());
            is_promised |= self.first.survey().property(&property.id).is_some();
        }
        // Anyone can prove a lemma of their own, so that alone earns no change to the code.
        let keeps_code =
            self.first.survey().definitions.iter().filter(|(_, it)| !it.lemma).all(|(name, _)| {
                let code =
                    |version: &Version| version.survey().definitions.get(name).map(|it| it.code);
                code(&version) == code(&self.taken)
            });
        (is_promised || keeps_code && !proven.is_empty()).then_some(Gain {
            version,
            proven,
            mended,
        })
    }
}

fn errors(error: Error) -> Vec<Reason> {
    let Error::Source(errors) = error else { return vec![Reason::new("error", error.to_string())] };
    let reason = |error: &oath_syntax::Diagnostic| {
        let text = error.to_string();
        let mut lines = text.lines().map(str::to_owned);
        Reason::new("error", lines.next().unwrap_or_default()).with(&Vec::from_iter(lines))
    };
    errors.iter().map(reason).collect()
}
