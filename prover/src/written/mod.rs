//! Follows the steps that an author wrote.
//!
//! `outline` turns a script into the splits and cuts of a certificate, with no solver. `follow` has
//! the search close each case that they leave. A step is never believed: one that is wrong leaves a
//! case open, or gives a certificate that the kernel refuses.

mod follow;
mod lower;
mod outline;
mod unused;

use std::collections::BTreeMap;
use std::sync::Arc;

use oath_kernel::lang::{Env, Hash, Ty};
use oath_kernel::logic::{Fun, FunKind};
use oath_steps::{Place, Script, Subject};
use serde::{Deserialize, Serialize};

pub use unused::Unused;

/// The strategy under which a written proof is recorded.
pub const WRITTEN: &str = "written";

/// The scripts of one run.
#[derive(Default)]
pub struct Scripts(BTreeMap<Subject, Arc<Script>>);

/// A script, and what it is to be followed with.
#[derive(Clone)]
pub struct Written {
    script: Arc<Script>,
    subject: Subject,
    /// The type arguments of a generic lemma or function.
    types: Vec<Ty>,
    digest: Hash,
    /// The statements that it uses, and that have had their turn and are not proven.
    pub unproven: Vec<Subject>,
    /// How many proofs wait for this one. It ends a circle of lemmas.
    depth: usize,
}

/// The first step of a written proof that fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedStep {
    /// The file that it is in.
    pub file: String,
    /// The step. Where the steps run out, it is the `case`, `have` or proof that they are in.
    pub place: Place,
    /// What is wrong.
    pub fault: StepFault,
    /// What the author calls the variables of the open case. One without a name is empty.
    pub variables: Vec<String>,
}

/// Why a step fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StepFault {
    /// A test found it false. What is known gives the values.
    False,
    /// The search did not close what it leaves.
    Open,
    /// It assumes the claim at values that are not smaller.
    NotSmaller,
    /// The lemma that it uses is not proven.
    Unproven,
    /// The logic has no word for one of its terms, or a term is not of the kind that the step takes.
    Unusable,
    /// It leaves more cases than are followed.
    TooManyCases,
}

impl Scripts {
    pub fn new(scripts: Vec<(Subject, Arc<Script>)>) -> Self {
        Self(scripts.into_iter().collect())
    }

    /// Each definition that has a script, with the definition of each lemma that the script names.
    pub fn uses(&self) -> impl Iterator<Item = (Hash, Hash)> {
        self.0.iter().flat_map(|(&Subject { definition, .. }, script)| {
            script.lemmas().filter_map(move |lemma| Some((definition, lemma.definition?)))
        })
    }

    /// The script for `subject`, at the types at which a lemma is judged.
    pub fn of(&self, env: &Env, subject: Subject) -> Option<Written> {
        self.at(subject, &vec![Ty::Int; env.func(&subject.definition)?.type_params as usize])
    }

    /// The script which shows that the calls of `fun` end.
    pub fn of_totality(&self, env: &Env, fun: Fun) -> Option<Written> {
        let FunKind::Stored(code, types) = fun.kind() else { return None };
        let is_for_it = |subject: &&Subject| {
            subject.property.is_none() && env.code_hash(&subject.definition) == Some(*code)
        };
        self.at(*self.0.keys().find(is_for_it)?, types)
    }

    fn at(&self, subject: Subject, types: &[Ty]) -> Option<Written> {
        let (script, types, digest) =
            (self.0.get(&subject)?.clone(), types.to_vec(), self.digest(subject));
        Some(Written { script, subject, types, digest, unproven: Vec::new(), depth: 0 })
    }

    /// A hash of the script for `subject`, and of those for the lemmas that it rests on.
    fn digest(&self, subject: Subject) -> Hash {
        let (mut reached, mut bytes, mut next) = (vec![subject], Vec::new(), 0);
        while let Some(subject) = reached.get(next).copied() {
            if let Some(script) = self.0.get(&subject) {
                bytes.extend(script.digest().0);
                for used in script.lemmas().map(|lemma| lemma.subject(subject.definition)) {
                    reached.extend((!reached.contains(&used)).then_some(used));
                }
            }
            next += 1;
        }
        Hash::of(&bytes)
    }
}

impl Written {
    /// A hash of all that following it depends on, beside the claim and the library.
    pub fn key(&self) -> Hash {
        Hash::of(format!("{} {:?} {}", self.digest, self.unproven, self.depth).as_bytes())
    }

    /// The statements that it names.
    pub fn lemmas(&self) -> impl Iterator<Item = Subject> {
        self.script.lemmas().map(|lemma| lemma.subject(self.subject.definition))
    }
}
