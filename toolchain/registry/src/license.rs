//! What a closure permits, by a model of the licences that its publishers signed.

use std::collections::{BTreeMap, BTreeSet};

use oath_kernel::lang::Hash;
use serde::{Deserialize, Serialize};

use crate::{Ledger, PublicKey, Published, Result, require};

/// Every digest covers these bytes, so a change to them needs a new `model` name.
const MODEL: &str = include_str!("license-model.json");
const ENGINE: &str = "oath-license/1";
const POLICY: &str = "composition";
const CAVEAT: &str = "Derived from what publishers signed, by a model that may be wrong. It is not a \
                      proof, and not legal advice. UNSTATED is not permission.";

/// Not knowing lies between the two answers, so it spreads whichever way they combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[allow(missing_docs)]
pub enum Grant {
    No,
    #[default]
    Unstated,
    Yes,
}

/// Four permissions and an obligation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Terms {
    #[serde(rename(deserialize = "commercial"))]
    pub commercial_use: Grant,
    #[serde(rename(deserialize = "redistribute"))]
    pub redistribution: Grant,
    #[serde(rename(deserialize = "modify"))]
    pub modification: Grant,
    pub patent_grant: Grant,
    #[serde(rename(deserialize = "share_alike"))]
    pub share_alike_obligation: Grant,
}

impl Terms {
    /// A permission needs every part to give it. An obligation needs only one to impose it.
    fn with(self, other: Self) -> Self {
        Self {
            commercial_use: self.commercial_use.min(other.commercial_use),
            redistribution: self.redistribution.min(other.redistribution),
            modification: self.modification.min(other.modification),
            patent_grant: self.patent_grant.min(other.patent_grant),
            share_alike_obligation: self.share_alike_obligation.max(other.share_alike_obligation),
        }
    }
}

#[derive(Deserialize)]
struct Model {
    model: String,
    licenses: BTreeMap<String, Terms>,
}

/// One member of the closure. Each text but `artifact` is `-` where there is none.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Input {
    pub artifact: String,
    /// The digest of the journal entry whose licence counts.
    pub publication: String,
    pub license: String,
    /// For people: the digest does not cover it.
    pub name: String,
    pub publisher: Option<PublicKey>,
}

/// A verdict, with all that is needed to derive it again.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Evaluation {
    pub name: String,
    pub subject: String,
    pub engine: &'static str,
    pub model: String,
    pub model_digest: String,
    pub policy: &'static str,
    pub evaluation_digest: String,
    #[serde(flatten)]
    pub terms: Terms,
    /// How many inputs have no licence that the model knows.
    pub unmodelled_inputs: usize,
    pub inputs: Vec<Input>,
    pub caveat: &'static str,
}

/// The publication whose terms count for `artifact`: the latest under `name`, or else the latest by
/// the key that first published it, so that nobody relicenses a dependency by publishing a copy.
fn asserted<'a>(ledger: &'a Ledger, artifact: Hash, name: Option<&str>) -> Option<&'a Published> {
    let all = || ledger.published.iter().filter(|found| found.publication.artifact == artifact);
    let first = all().next()?.publication.author;
    let named = all().rfind(|found| Some(&*found.publication.name) == name);
    named.or_else(|| all().rfind(|found| found.publication.author == first))
}

/// Evaluates `subject`, which is bound to `name`. `closure` includes it. `origin` gives a
/// member's name, and its licence if it came with oath, which no publication of a copy changes.
pub fn evaluate(
    ledger: &Ledger,
    (name, subject): (&str, Hash),
    closure: &BTreeSet<Hash>,
    origin: impl Fn(&Hash) -> (String, Option<&'static str>),
) -> Result<Evaluation> {
    let Model { model, licenses } = serde_json::from_str(MODEL).expect("the model is well formed");
    let input = |artifact: &Hash| {
        let (own_name, built_in) = origin(artifact);
        let found = asserted(ledger, *artifact, (*artifact == subject).then_some(name));
        let found = found.filter(|_| built_in.is_none());
        let publication = found.map(|found| &found.publication);
        let (name, license) = match publication {
            Some(signed) => (signed.name.clone(), signed.license.as_deref()),
            None => (own_name, built_in),
        };
        Input {
            artifact: artifact.to_string(),
            publication: found
                .map_or("-".into(), |found| Hash::of(found.entry.encode().as_bytes()).to_string()),
            license: license.unwrap_or("-").to_owned(),
            name,
            publisher: publication.map(|signed| signed.author),
        }
    };
    let inputs: Vec<_> = closure.iter().map(input).collect();

    let model_digest = Hash::of(MODEL.as_bytes()).to_string();
    let mut text = format!(
        "oath-license-eval/1\nengine={ENGINE}\nmodel={model}\nmodel-digest={model_digest}\n\
         policy={POLICY}\nsubject={subject}\n"
    );
    for Input { artifact, publication, license, name, .. } in &inputs {
        require(
            !license.contains(['\u{2028}', '\u{2029}']),
            format!("the licence of {name} holds a line break"),
        )?;
        text += &format!(
            "input-artifact={artifact}\ninput-publication={publication}\ninput-license={license}\n"
        );
    }
    let rows = || inputs.iter().map(|input| licenses.get(&input.license).copied());
    Ok(Evaluation {
        name: name.to_owned(),
        subject: subject.to_string(),
        engine: ENGINE,
        model,
        model_digest,
        policy: POLICY,
        evaluation_digest: Hash::of(text.as_bytes()).to_string(),
        terms: rows().map(Option::unwrap_or_default).reduce(Terms::with).unwrap_or_default(),
        unmodelled_inputs: rows().filter(Option::is_none).count(),
        inputs,
        caveat: CAVEAT,
    })
}
