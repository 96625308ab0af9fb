//! One file with all that is needed to judge a project again.
//!
//! Digests only say which part was damaged, since whoever edits a part can compute its digest.
//! What the file shows rests on hashing the objects, replaying the plans and checking signatures.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use oath_check::{Lock, Origin, Survey};
use oath_kernel::lang::{Def, Env, Hash};
use oath_store::journal::Journal;
use oath_syntax::{Names, Naming, References};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{Config, Error, assumptions::Observations, config};

const FORMAT: &str = "oath-evidence/1";
/// The same with the part `assumptions`. A project with none keeps the format that more readers know.
const WITH_ASSUMPTIONS: &str = "oath-evidence/2";

/// What is wrong with one part.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Fault {
    pub part: &'static str,
    pub problem: String,
}

/// One named definition.
#[derive(Serialize, Deserialize)]
struct Object {
    name: String,
    hash: String,
    /// In the hex of O1 bytes.
    bytes: String,
    constructors: Vec<String>,
    properties: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parameters: Vec<String>,
    file: String,
    line: usize,
    spells: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "References::is_empty")]
    references: References,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    lemma: bool,
}

/// A file whose parts are whole. Nothing in it is proven yet.
#[allow(missing_docs)]
pub struct Evidence {
    pub env: Env,
    pub names: Names,
    pub survey: Survey,
    pub lock: Lock,
    pub config: Config,
    /// The exporter's word, which nothing can replay.
    pub observations: Observations,
    pub journal_entries: usize,
}

fn digest(part: &Value) -> String {
    Hash::of(part.to_string().as_bytes()).to_string()
}

/// The file's text. `law` is that of `oath.toml`.
pub fn write(
    env: &Env,
    names: &Names,
    survey: &Survey,
    lock: &Lock,
    law: &str,
    observations: Option<Observations>,
) -> crate::Result<String> {
    let objects = survey.definitions.iter().filter_map(|(name, definition)| {
        let (hash, naming) = names.get(name)?;
        Some(Object {
            name: name.clone(),
            hash: hash.to_string(),
            bytes: hex::encode(env.get(&hash)?.encode()),
            constructors: naming.ctor_names.clone(),
            properties: naming.prop_names.clone(),
            parameters: naming.param_names.clone(),
            file: definition.origin.file.clone(),
            line: definition.origin.line,
            spells: definition.origin.spells.clone(),
            references: naming.references.clone(),
            lemma: naming.lemma,
        })
    });
    let mut objects: Vec<_> = objects.collect();
    // Printers prefer the name that was bound last.
    let depths = depths(env, survey);
    objects.sort_by_cached_key(|object| {
        let hash = survey.definitions[&object.name].hash;
        let age = names.aliases(&hash).position(|naming| naming.name == object.name);
        (depths[&hash], hash, Reverse(age))
    });
    let mut parts = vec![
        ("objects", json!(objects)),
        ("plans", json!(lock.to_string())),
        ("law", json!(config::without_waivers(law)?)),
        ("waivers", json!(Config::parse(law)?.waivers)),
        // The format has room for a journal. No rule rests on one, and it holds private notes.
        ("journal", json!("")),
    ];
    let format = if observations.is_some() { WITH_ASSUMPTIONS } else { FORMAT };
    parts.extend(observations.map(|it| ("assumptions", json!(it))));
    let digests: BTreeMap<_, _> = parts.iter().map(|(name, part)| (*name, digest(part))).collect();
    let mut file = json!({"format": format, "digests": digests});
    parts.into_iter().for_each(|(name, part)| file[name] = part);
    Ok(format!("{file:#}\n"))
}

/// For each definition, a number above those of its dependencies.
fn depths(env: &Env, survey: &Survey) -> HashMap<Hash, usize> {
    let mut depths = HashMap::new();
    let mut pending: Vec<_> =
        survey.definitions.values().map(|definition| definition.hash).collect();
    while let Some(&hash) = pending.last() {
        let below = env.get(&hash).map(Def::dependencies).unwrap_or_default();
        let before = pending.len();
        pending.extend(below.iter().filter(|other| !depths.contains_key(*other)));
        if pending.len() == before {
            let depth = below.iter().map(|other| depths[other] + 1).max().unwrap_or(0);
            depths.insert(hash, depth);
            pending.pop();
        }
    }
    depths
}

/// The outer error says that `text` is no evidence file that this release reads.
pub fn read(text: &str) -> crate::Result<Result<Evidence, Fault>> {
    let file: Value =
        serde_json::from_str(text).map_err(|error| Error(format!("it is not JSON: {error}")))?;
    match file["format"].as_str() {
        Some(FORMAT | WITH_ASSUMPTIONS) => Ok(open(&file)),
        Some(other) if other.starts_with("oath-evidence/") => Err(Error::newer(other)),
        _ => Err(Error(format!("its `format` is not {FORMAT}"))),
    }
}

/// Blames `part`.
pub fn fault(part: &'static str, problem: impl ToString) -> Fault {
    Fault { part, problem: problem.to_string() }
}

fn part<T: DeserializeOwned>(file: &Value, name: &'static str) -> Result<T, Fault> {
    let value = file.get(name).ok_or_else(|| fault(name, "it is missing"))?;
    match file["digests"][name].as_str() {
        None => Err(fault("digests", format!("the digest of {name} is missing"))),
        Some(recorded) if recorded != digest(value) => {
            Err(fault(name, "it does not match its digest"))
        }
        Some(_) => T::deserialize(value).map_err(|error| fault(name, error)),
    }
}

fn open(file: &Value) -> Result<Evidence, Fault> {
    let (env, names, survey) = load(part(file, "objects")?).map_err(|why| fault("objects", why))?;
    let lock = Lock::parse(&part::<String>(file, "plans")?).map_err(|why| fault("plans", why))?;
    if let Some(name) = lock.definitions.keys().find(|name| !survey.definitions.contains_key(*name))
    {
        return Err(fault("objects", format!("`{name}` is missing")));
    }
    let is_stated = |property: &oath_check::Property| {
        let entry = lock.properties.get(&property.id);
        // The first format spelt a constructor that several datatypes have in another way.
        let words =
            |entry: &oath_check::lock::Entry| lock.is_first_format || entry.says == property.says;
        entry.is_some_and(|entry| entry.meaning == property.meaning && words(entry))
    };
    if lock.definitions != Lock::shapes(&survey)
        || lock.properties.len() != survey.properties().count()
        || !survey.properties().all(is_stated)
    {
        return Err(fault("plans", "they are not about these objects"));
    }
    let mut config =
        Config::parse(&part::<String>(file, "law")?).map_err(|why| fault("law", why))?;
    config.waivers = part(file, "waivers")?;
    let observations = match file["format"] == WITH_ASSUMPTIONS {
        true => part(file, "assumptions")?,
        false => Observations::default(),
    };
    let journal = Journal::parse(part::<String>(file, "journal")?.as_bytes());
    match journal.broken {
        Some((line, why)) => Err(fault("journal", format!("line {line} {why}"))),
        None if journal.torn => Err(fault("journal", "its last line is cut short")),
        None => Ok(Evidence {
            env,
            names,
            survey,
            lock,
            config,
            observations,
            journal_entries: journal.entries.len(),
        }),
    }
}

/// Each object passes the gate, so none can refer to one that is not named here.
fn load(objects: Vec<Object>) -> Result<(Env, Names, Survey), String> {
    let (mut env, mut names, mut origins) = (Env::new(), Names::new(), Vec::new());
    for Object {
        name,
        hash,
        bytes,
        constructors,
        properties,
        parameters,
        file,
        line,
        spells,
        references,
        lemma,
    } in objects
    {
        let refuse = |why: &dyn std::fmt::Display| format!("`{name}`: {why}");
        let def = Def::decode(&hex::decode(bytes).map_err(|why| refuse(&why))?)
            .map_err(|why| refuse(&why))?;
        let actual = env.add(def).map_err(|why| refuse(&why))?;
        if actual.to_string() != hash {
            return Err(refuse(&"its bytes do not match its hash"));
        }
        let naming = Naming {
            name: name.clone(),
            ctor_names: constructors,
            prop_names: properties,
            param_names: parameters,
            references,
            lemma,
            ..Naming::default()
        };
        let count = env.func(&actual).map_or(0, |func| func.props.len());
        let distinct: BTreeSet<_> = (0..count).map(|index| naming.prop_name(index)).collect();
        if distinct.len() != count || names.bind(actual, naming).is_some() {
            return Err(refuse(&"a name is used twice"));
        }
        origins.push((name, Origin { file, line, prop_lines: Vec::new(), spells }));
    }
    let survey = Survey::new(&env, &names, origins);
    Ok((env, names, survey))
}
