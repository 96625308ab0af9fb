//! `oath publish`: signs definitions and sends them to a registry.

use std::{collections::HashSet, fmt, path::PathBuf};

use oath_kernel::lang::Hash;
use oath_registry::{Publication, SecretKey, Signed, Statement};
use oath_store::{Store, notes::Verdicts};
use oath_syntax::{Naming, Reference};
use serde::Serialize;
use serde_json::json;

use crate::{
    codebase::Codebase,
    counterexamples::{self, Counterexample},
    declarations,
    error::{Error, Result},
    outdated::refuse_mixture,
    output::{Report, Status, column_width, progress_bar, visible},
    program::Program,
    registry::{
        client::{Registry, RemoteArgs},
        publication::{Parts, Receipt, Request},
        queries::{Head, Object, from_base64, to_base64},
    },
    solver::SolverArgs,
    sources,
};

/// Sign definitions and publish them, to a registry or else to the store
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath publish lists.oath --license MIT --remote https://registry.example.org
  oath publish team/sort --key team.key --remote https://registry.example.org")]
pub struct Args {
    /// A stored name, or a file or folder to publish every definition of
    #[arg(required = true, value_name = "TARGET")]
    pub targets: Vec<PathBuf>,
    /// The terms that you offer them under, as an SPDX identifier [default: none stated]
    #[arg(long, value_name = "SPDX")]
    pub license: Option<String>,
    #[command(flatten)]
    pub remote: RemoteArgs,
    #[command(flatten)]
    pub solver: SolverArgs,
}

#[derive(Debug, Serialize)]
pub struct Published {
    format: &'static str,
    definitions: Vec<Receipt>,
    /// What stopped the run. The definitions before it stand.
    #[serde(skip)]
    failure: Option<Error>,
}

pub fn publish(store: &Store, args: &Args) -> Result<Published> {
    let key = args.remote.key.or_default()?;
    let registry = args.remote.registry(store, Some(key.clone()), &args.solver)?;
    let (program, selected) = select(Codebase::open(store)?, &args.targets)?;
    let license = args.license.clone().filter(|text| text != "-");
    let publisher = Publisher { registry, key, license, verdicts: store.verdicts()? };
    let mut report =
        Published { format: "oath-publish-report/1", definitions: Vec::new(), failure: None };
    let bar = progress_bar("publishing", selected.len());
    for (hash, naming) in bar.wrap_iter(selected.into_iter()) {
        match publisher.send(&program, hash, naming) {
            Ok(receipt) => report.definitions.push(receipt),
            Err(error) => {
                report.failure = Some(error);
                break;
            }
        }
    }
    bar.finish_and_clear();
    Ok(report)
}

/// The definitions that `targets` name, each after those of them that it uses.
fn select(codebase: Codebase, targets: &[PathBuf]) -> Result<(Program, Vec<(Hash, Naming)>)> {
    let is_path = |target: &&PathBuf| {
        !codebase.bindings.contains_key(&*target.to_string_lossy())
            && (target.exists()
                || sources::has_source_extension(target)
                || target.as_os_str() == "-")
    };
    let (paths, names): (Vec<_>, Vec<_>) = targets.iter().partition(is_path);
    let named = |name: &PathBuf| {
        codebase.lookup(&name.to_string_lossy()).map(|(hash, naming)| (hash, naming.clone()))
    };
    let mut selected = names.into_iter().map(named).collect::<Result<Vec<_>>>()?;
    let mut program = codebase.program.clone();
    // A closure is larger than that of anything in it.
    selected.sort_by_cached_key(|(hash, _)| program.closure([*hash]).len());
    let forms = sources::read(&paths.into_iter().cloned().collect::<Vec<_>>())?;
    let read = program.admit(&forms);
    let (admitted, rejected) = refuse_mixture(&codebase, &program, &forms, read);
    if let Some(rejected) = rejected {
        return Err(rejected.diagnostic.into());
    }
    selected.extend(admitted.into_iter().map(|form| (form.hash, form.naming)));
    let mut seen = HashSet::new();
    match selected.iter().find(|(_, naming)| !seen.insert(naming.name.clone())) {
        Some((_, naming)) => {
            Err(Error::Refused(format!("{} is given twice, so nothing was published", naming.name)))
        }
        None => Ok((program, selected)),
    }
}

struct Publisher {
    registry: Registry,
    key: SecretKey,
    license: Option<String>,
    verdicts: Verdicts,
}

impl Publisher {
    /// Whether the registry has a counterexample to the same property.
    fn is_known(&self, program: &Program, sent: &Counterexample) -> Result<bool> {
        let object: Object = self.registry.call("object", &json!({"hash": sent.hash}))?;
        let mut theirs = object.counterexamples.iter();
        Ok(theirs.any(|known| {
            (&known.hash, known.property) == (&sent.hash, sent.property)
                && known.holds(&program.env)
        }))
    }

    /// Whether the registry's name means this declaration. Reordered constructors keep their hash.
    fn is_declared_alike(&self, declared: &Reference) -> Result<bool> {
        let object: Object =
            self.registry.call("object", &json!({"hash": declared.hash.to_string()}))?;
        let meta = serde_json::from_slice(&from_base64(&object.meta_b64)?);
        let theirs =
            |meta| Reference::new(declared.hash, &declarations::naming(&declared.name, &meta));
        Ok(meta.is_ok_and(|meta| theirs(meta).agrees_with(declared)))
    }

    fn send(&self, program: &Program, artifact: Hash, naming: Naming) -> Result<Receipt> {
        let (declared, references) =
            (Reference::new(artifact, &naming), declarations::in_json(&naming.references));
        let Naming { name, tyvar_names, ctor_names, prop_names, param_names, lemma, .. } = naming;
        let head: Head = self.registry.call("head", &json!({"name": name}))?;
        let publication = Publication {
            name: name.clone(),
            artifact,
            parent: head.parent.parse().ok(),
            parent_rev: head.parent_rev.parse()?,
            author: self.key.public(),
            license: self.license.clone(),
        };
        let confirmed = |hash| counterexamples::confirmed(&program.env, &self.verdicts, hash);
        let counterexamples: Vec<_> =
            program.closure([artifact]).into_iter().flat_map(confirmed).collect();
        // So running the same command again finishes an interrupted run, and does no more.
        let (latest, status) = match head.pending {
            Some(_) => (head.pending_envelope_b64, "pending"),
            None => (head.envelope_b64, "unchanged"),
        };
        if let Some(Statement::Publish(latest)) =
            latest.and_then(|text| Some(Signed::decode(&text, "").ok()?.statement))
            && (latest.artifact, latest.author, &latest.license)
                == (artifact, publication.author, &self.license)
            && self.is_declared_alike(&declared)?
            && counterexamples
                .iter()
                .try_fold(true, |all, sent| Ok::<_, Error>(all && self.is_known(program, sent)?))?
        {
            return Ok(Receipt {
                name,
                hash: artifact.to_string(),
                status: status.to_owned(),
                ..Receipt::default()
            });
        }

        let def = program.env.get(&artifact).expect("it was selected from the program");
        let signed = Signed::new(&Statement::Publish(publication), &self.key)?;
        let request = Request {
            def_b64: to_base64(&def.encode()),
            envelope: signed.envelope(),
            signature: signed.signature,
            naming: Parts { tyvar_names, ctor_names, prop_names, param_names, references, lemma },
            counterexamples,
        };
        // The registry knows a dependency that it lacks only by its hash.
        let named =
            |why: String, hash: &Hash| why.replace(&hash.short(), &program.names.name(hash));
        self.registry.call("publish", &request).map_err(|error| match error {
            Error::Refused(why) => Error::Refused(def.dependencies().iter().fold(why, named)),
            other => other,
        })
    }
}

impl Report for Published {
    fn status(&self) -> Status {
        let is_fine = |row: &Receipt| matches!(&*row.status, "accepted" | "pending" | "unchanged");
        let found = if self.definitions.iter().all(is_fine) { Status::Fine } else { Status::Found };
        self.failure.as_ref().map_or(found, Error::status)
    }

    fn complaints(&self) -> Vec<String> {
        self.failure.iter().map(|error| format!("error: {error}")).collect()
    }
}

impl fmt::Display for Published {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = column_width(self.definitions.iter().map(|row| &*row.name));
        for Receipt { name, hash, status, guarantee, error, .. } in &self.definitions {
            let (mark, facts) = match &**status {
                "accepted" if guarantee.is_empty() => ('✓', "published".to_owned()),
                "accepted" => ('✓', format!("published; {guarantee}")),
                "unchanged" => ('✓', "already published".to_owned()),
                "pending" => ('…', super::put::AWAITS_PROOF.to_owned()),
                "falsified" => ('✗', format!("published; {guarantee}")),
                _ => ('✗', format!("BLOCKED: {error}")),
            };
            writeln!(f, "{}", visible(&format!("{mark} {name:width$}  {hash:.12}  {facts}")))?;
        }
        Ok(())
    }
}
