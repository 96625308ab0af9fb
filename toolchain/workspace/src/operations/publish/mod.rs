//! Signs definitions and sends them to a registry.

mod forecast;

use std::{collections::HashSet, path::PathBuf};

use oath_kernel::lang::Hash;
use oath_registry::{Publication, SecretKey, Signed, Statement};
use oath_store::notes::Verdicts;
use oath_syntax::{Naming, Reference};
use serde::Serialize;

use crate::{
    codebase::Codebase,
    counterexamples::{self, Counterexample},
    declarations,
    error::{Error, Result},
    job::{Job, Progress},
    outdated::refuse_mixture,
    program::Program,
    registry::{
        client::{Endpoint, Registry},
        publication::{self, Parts, Receipt},
        queries::{from_base64, to_base64},
    },
    sources,
};
use forecast::Forecast;

#[derive(Clone, Debug)]
pub struct Request {
    /// Stored names, or files and folders to publish every definition of.
    pub targets: Vec<PathBuf>,
    /// An SPDX identifier.
    pub license: Option<String>,
    pub remote: Endpoint,
    /// Whether only to say what would happen.
    pub dry_run: bool,
}

#[derive(Debug, Serialize)]
pub struct Published {
    format: &'static str,
    pub dry_run: bool,
    pub definitions: Vec<Receipt>,
    /// What stopped the run. The definitions before it stand.
    #[serde(skip)]
    pub failure: Option<Error>,
}

pub fn publish(job: &Job, request: &Request) -> Result<Published> {
    let key = request.remote.key.or_default()?;
    let registry = request.remote.registry(job, Some(key.clone()))?;
    let codebase = &Codebase::current(job)?;

    let (program, selected) = select(codebase, &request.targets)?;
    let license = request.license.clone().filter(|text| text != "-");
    let (dry_run, hashes) = (request.dry_run, selected.iter().map(|(hash, _)| *hash));
    let forecast =
        dry_run.then(|| Forecast::new(codebase, &program, &registry, hashes)).transpose()?;
    let mut publisher =
        Publisher { registry: &registry, key, license, verdicts: &codebase.verdicts, forecast };
    let mut report = Published {
        format: "oath-publish-report/1",
        dry_run,
        definitions: Vec::new(),
        failure: None,
    };
    let total = selected.len();
    for (done, (hash, naming)) in selected.into_iter().enumerate() {
        job.report(Progress { stage: "publishing", done, total, subject: &naming.name });
        match publisher.send(&program, hash, naming) {
            Ok(receipt) => report.definitions.push(receipt),
            Err(error) => {
                report.failure = Some(error);
                break;
            }
        }
    }

    Ok(report)
}

/// The definitions that `targets` name, each after those of them that it uses.
fn select(codebase: &Codebase, targets: &[PathBuf]) -> Result<(Program, Vec<(Hash, Naming)>)> {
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
    let (admitted, rejected) = refuse_mixture(codebase, &program, &forms, read);
    if let Some(rejected) = rejected {
        return Err(rejected.errors.into());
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

struct Publisher<'a> {
    registry: &'a Registry<'a>,
    key: SecretKey,
    license: Option<String>,
    verdicts: &'a Verdicts,
    /// In a dry run, it answers in the registry's place.
    forecast: Option<Forecast<'a>>,
}

impl Publisher<'_> {
    /// Whether the registry has a counterexample to the same property.
    fn is_known(&self, program: &Program, sent: &Counterexample) -> Result<bool> {
        let object = self.registry.object(sent.hash.parse().expect("it was confirmed"))?;
        let mut theirs = object.counterexamples.iter();
        Ok(theirs.any(|known| {
            (&known.hash, known.property) == (&sent.hash, sent.property)
                && known.holds(&program.env)
        }))
    }

    /// Whether the registry's name means this declaration. Reordered constructors keep their hash.
    fn is_declared_alike(&self, declared: &Reference) -> Result<bool> {
        let object = self.registry.object(declared.hash)?;
        let meta = serde_json::from_slice(&from_base64(&object.meta_b64)?);
        let theirs =
            |meta| Reference::new(declared.hash, &declarations::naming(&declared.name, &meta));
        Ok(meta.is_ok_and(|meta| theirs(meta).agrees_with(declared)))
    }

    fn send(&mut self, program: &Program, artifact: Hash, naming: Naming) -> Result<Receipt> {
        let (declared, references) =
            (Reference::new(artifact, &naming), declarations::in_json(&naming.references));
        let name = naming.name.clone();
        let head = self.registry.head(&name)?;
        let publication = Publication {
            name: name.clone(),
            artifact,
            parent: head.parent.parse().ok(),
            parent_rev: head.parent_rev.parse()?,
            author: self.key.public(),
            license: self.license.clone(),
        };
        let prev = publication.parent.map(|hash| hash.to_string());
        let confirmed = |hash| counterexamples::confirmed(&program.env, self.verdicts, hash);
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
                prev,
                ..Receipt::default()
            });
        }

        let def = program.env.get(&artifact).expect("it was selected from the program");
        let signed = Signed::new(&Statement::Publish(publication.clone()), &self.key)?;
        if let Some(forecast) = &mut self.forecast {
            return Ok(Receipt { prev, ..forecast.receipt(&signed, &publication, &naming)? });
        }
        let Naming { tyvar_names, ctor_names, prop_names, param_names, lemma, .. } = naming;
        let request = publication::Request {
            def_b64: to_base64(&def.encode()),
            envelope: signed.envelope(),
            signature: signed.signature,
            naming: Parts { tyvar_names, ctor_names, prop_names, param_names, references, lemma },
            counterexamples,
        };
        // The registry knows a dependency that it lacks only by its hash.
        let named =
            |why: String, hash: &Hash| why.replace(&hash.short(), &program.names.name(hash));
        let receipt = self.registry.publish(request).map_err(|error| match error {
            Error::Refused(why) => Error::Refused(def.dependencies().iter().fold(why, named)),
            other => other,
        });
        Ok(Receipt { prev, ..receipt? })
    }
}
