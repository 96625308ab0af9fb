//! `NAME.oathpkg`: upstream's objects, names and root, then our plans and a seal over them all.

use std::collections::BTreeMap;

use oath_kernel::{
    lang::{Env, Hash},
    proof::Claim,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Label, Refusal, Result, archive, refuse, require_format};

const NAMING: &str = "naming.json";
const ROOT: &str = "root.json";
const PLANS: &str = "plans.jsonl";
const SEAL: &str = "seal.json";

const KERNEL: &str = "oath-kernel/0.7";
const FORMAT: &str = "oath-bundle/1";

/// A plan may nest deeper than the parser's default allows, but no line this short can nest deeply
/// enough to exhaust the stack.
const MAX_DEEP_LINE: usize = 1 << 19;

/// The prover's records, by key.
pub type Plans = BTreeMap<String, Value>;

/// A definition and all that it depends on. The objects have yet to pass [`crate::admit`].
#[derive(Clone, Debug, PartialEq)]
pub struct Bundle {
    /// The exported definition.
    pub root: Hash,
    /// What the exporter called it.
    pub name: String,
    /// O1 bytes, by the hash that they claim.
    pub objects: BTreeMap<Hash, Vec<u8>>,
    /// The objects' names.
    pub labels: BTreeMap<Hash, Label>,
    /// Hints for the prover.
    pub plans: Plans,
}

#[derive(Serialize, Deserialize)]
struct Root {
    root: String,
    name: String,
    #[serde(default)]
    kernel: String,
}

#[derive(Serialize, Deserialize)]
struct Plan {
    key: String,
    value: Value,
}

/// Finds damage to the members that no hash names. It is no signature: anyone can make one.
#[derive(Serialize, Deserialize)]
struct Seal {
    format: String,
    sha256: BTreeMap<String, String>,
}

impl Seal {
    fn over<'a>(members: impl Iterator<Item = (&'a String, &'a [u8])>) -> Self {
        let unhashed = members.filter(|(path, _)| [NAMING, ROOT, PLANS].contains(&&***path));
        let sha256 = unhashed.map(|(path, bytes)| (path.clone(), Hash::of(bytes).to_string()));
        Self { format: FORMAT.to_owned(), sha256: sha256.collect() }
    }
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("maps have string keys")
}

fn parse<T: DeserializeOwned>(path: &str, bytes: Option<&[u8]>) -> Result<T> {
    let bytes = bytes.ok_or_else(|| Refusal(format!("it has no {path}")))?;
    let mut reader = serde_json::Deserializer::from_slice(bytes);
    if path == PLANS && bytes.len() <= MAX_DEEP_LINE {
        reader.disable_recursion_limit();
    }
    T::deserialize(&mut reader)
        .and_then(|value| reader.end().map(|()| value))
        .map_err(|error| Refusal(format!("{path} cannot be read: {error}")))
}

fn hash_in(path: &str, text: &str) -> Result<Hash> {
    text.parse().map_err(|_| Refusal(format!("{text:?}, in {path}, is not a hash")))
}

impl Bundle {
    /// The archive. The same bundle always gives the same bytes.
    pub fn write(&self) -> Result<Vec<u8>> {
        let objects =
            self.objects.iter().map(|(hash, bytes)| (format!("objects/{hash}.bin"), bytes.clone()));
        let mut members: Vec<_> = objects.collect();
        let labels: BTreeMap<_, _> =
            self.labels.iter().map(|(hash, label)| (hash.to_string(), label)).collect();
        let root = Root {
            root: self.root.to_string(),
            name: self.name.clone(),
            kernel: KERNEL.to_owned(),
        };
        members.extend([(NAMING.to_owned(), json(&labels)), (ROOT.to_owned(), json(&root))]);
        if !self.plans.is_empty() {
            let lines =
                self.plans.clone().into_iter().map(|(key, value)| json(&Plan { key, value }));
            members.push((
                PLANS.to_owned(),
                lines.flat_map(|line| [line, vec![b'\n']]).flatten().collect(),
            ));
        }
        let seal = Seal::over(members.iter().map(|(path, bytes)| (path, &bytes[..])));
        members.push((SEAL.to_owned(), json(&seal)));
        archive::write(&members)
    }

    /// Reads an archive of ours or of upstream's.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut members = archive::read(bytes)?;
        if let Some(seal) = members.remove(SEAL) {
            require_format(seal, FORMAT)?;
            let found = Seal::over(members.iter().map(|(path, bytes)| (path, *bytes))).sha256;
            let sealed = parse::<Seal>(SEAL, Some(seal))?.sha256;
            let mut paths = found.keys().chain(sealed.keys());
            if let Some(path) = paths.find(|path| found.get(*path) != sealed.get(*path)) {
                return refuse(format!("{path:?} does not match its hash in {SEAL}"));
            }
        }
        let Root { root, name, .. } = parse(ROOT, members.remove(ROOT))?;
        let labels: BTreeMap<String, Label> = parse(NAMING, members.remove(NAMING))?;
        let labels = labels.into_iter().map(|(hash, label)| Ok((hash_in(NAMING, &hash)?, label)));
        let lines = members.remove(PLANS).unwrap_or_default().split(|byte| *byte == b'\n');
        let plans = lines
            .filter(|line| !line.is_empty())
            .map(|line| parse(PLANS, Some(line)).map(|Plan { key, value }| (key, value)));
        let objects = members.into_iter().map(|(path, bytes)| {
            let hash = path
                .strip_prefix("objects/")
                .and_then(|file| file.strip_suffix(".bin")?.parse().ok());
            let hash =
                hash.ok_or_else(|| Refusal(format!("{path:?} does not belong in a bundle")))?;
            Ok((hash, bytes.to_vec()))
        });
        let bundle = Self {
            root: hash_in(ROOT, &root)?,
            name,
            objects: objects.collect::<Result<_>>()?,
            labels: labels.collect::<Result<_>>()?,
            plans: plans.collect::<Result<_>>()?,
        };
        if !bundle.objects.contains_key(&bundle.root) {
            return refuse(format!(
                "it is incomplete: its root {} is missing",
                bundle.root.short()
            ));
        }
        Ok(bundle)
    }
}

/// The functions that `plans` speak of. A lemma may need some that no property mentions.
pub fn functions_in(env: &Env, plans: &Plans) -> Vec<Hash> {
    let entries = plans.values().flat_map(|plan| plan["table"]["functions"].as_array()).flatten();
    let code =
        |entry: &Value| entry.as_str()?.strip_prefix("stored ")?.split(' ').next()?.parse().ok();
    entries.filter_map(|entry| env.by_code(&code(entry)?)).collect()
}

/// Those of `plans` that prove a property of `definitions`, or a lemma on the way to one.
pub fn plans_for(
    env: &Env,
    definitions: impl IntoIterator<Item = Hash>,
    mut plans: Plans,
) -> Plans {
    let mut pending = Vec::new();
    for hash in definitions.into_iter().filter(|_| !plans.is_empty()) {
        let props = env.func(&hash).into_iter().flat_map(|func| &func.props);
        let claims = props.filter_map(|prop| Claim::of_property(env, hash, prop).ok());
        pending.extend(claims.map(|claim| claim.key().to_string()));
    }
    let mut needed = Plans::new();
    while let Some(key) = pending.pop() {
        let Some(plan) = plans.remove(&key) else { continue };
        let lemmas = plan["lemmas"].as_array().into_iter().flatten();
        pending.extend(lemmas.filter_map(|lemma| lemma.as_str().map(str::to_owned)));
        needed.insert(key, plan);
    }
    needed
}
