//! Writes a definition and all that it depends on to one file.

use std::{collections::BTreeSet, path::PathBuf};

use oath_bundle::{Bundle, Label, functions_in, plans_for};
use oath_kernel::lang::Hash;
use oath_syntax::{Naming, Reference, Scripts};
use serde::Serialize;

use crate::{
    codebase::Codebase,
    counterexamples,
    error::{Error, Result},
    files,
    job::Job,
    program::Program,
    sources, steps,
};

#[derive(Debug, Serialize)]
pub struct Exported {
    format: &'static str,
    pub name: String,
    pub hash: String,
    pub file: String,
    pub objects: usize,
    pub plans: usize,
    pub bytes: usize,
}

pub fn export(job: &Job, name: &str, output: Option<PathBuf>) -> Result<Exported> {
    let codebase = &Codebase::current(job)?;
    let program = &codebase.program;
    let (root, root_naming) = codebase.lookup(name)?;
    let steps_of = |hash| {
        let naming = Some(root_naming).filter(|_| hash == root);
        naming
            .or(program.names.aliases(&hash).next())
            .map(|it| fitting(program, hash, it))
            .unwrap_or_default()
    };
    let cited = steps::needed_by(program, root, steps_of);
    let own = program.closure(cited.iter().copied().chain([root]));
    let plans = codebase.plans()?.0.iter();
    let plans = plans.filter_map(|(key, plan)| Some((key.clone(), plan.to_value()?))).collect();
    let plans = plans_for(&program.env, own.iter().copied(), plans);
    let codes = BTreeSet::from_iter(own.iter().map(|hash| program.env.code_hash(hash)));
    let mut helpers = functions_in(&program.env, &plans);
    helpers.retain(|hash| !codes.contains(&program.env.code_hash(hash)));
    helpers.extend(cited);
    let closure = program.closure(helpers.iter().copied().chain([root]));
    let helpers = helpers.into_iter().filter_map(|hash| Some((hash, program.names.naming(&hash)?)));
    let mut reached = program.reached(helpers.chain([(root, root_naming)]));
    let bundle = Bundle {
        root,
        name: name.to_owned(),
        objects: closure
            .iter()
            .filter_map(|hash| Some((*hash, program.env.get(hash)?.encode())))
            .collect(),
        labels: closure
            .iter()
            .map(|&hash| {
                let label = label(codebase, hash, reached.remove(&hash).unwrap_or_default());
                let steps = own.contains(&hash).then(|| steps_of(hash)).into_iter().flatten();
                let text = |script| serde_json::to_string(&script).expect("plain data");
                (hash, Label { steps: steps.map(|(of, it)| (of, text(it))).collect(), ..label })
            })
            .collect(),
        plans,
    };
    let bytes =
        bundle.write().map_err(|why| Error::Refused(format!("cannot bundle `{name}`: {why}")))?;
    // A name may hold slashes, and must not choose the folder.
    let default = || format!("{}.oathpkg", name.replace(['/', '\\'], "-")).into();
    let path = output.unwrap_or_else(default);
    files::write(&path, files::Kind::Bundle, &bytes)?;
    Ok(Exported {
        format: "oath-export/1",
        name: name.to_owned(),
        hash: root.to_string(),
        file: path.display().to_string(),
        objects: bundle.objects.len(),
        plans: bundle.plans.len(),
        bytes: bytes.len(),
    })
}

/// The steps that are for `hash` under `naming`, without the exporter's path.
fn fitting(program: &Program, hash: Hash, naming: &Naming) -> Scripts {
    let mut own = program.names.scripts().get(&naming.name).cloned().unwrap_or_default();
    own.retain(|_, script| script.fits(&program.env, hash));
    steps::with_files(&own, |_| sources::TEXT.to_owned())
}

fn label(codebase: &Codebase, hash: Hash, namings: Vec<&Naming>) -> Label {
    let program = &codebase.program;
    let is_current = |naming: &&Naming| {
        program.names.reference(&naming.name) == Some(&Reference::new(hash, naming))
    };
    let mut current = namings.iter().copied().filter(is_current);
    let first = current.next();
    let naming =
        first.or(namings.first().copied()).cloned().unwrap_or_else(|| program.naming(hash));
    let twins = current.filter(|_| program.env.data(&hash).is_some());
    let props = codebase.program.props(hash).len();
    let refuted = counterexamples::confirmed(&codebase.program.env, &codebase.verdicts, hash);
    Label {
        claimed_guarantee: codebase
            .metas
            .get(&hash)
            .map(|meta| meta.guarantee.describe(props))
            .into(),
        superseded: first.is_none(),
        twins: twins.map(|twin| twin.clone().into()).collect(),
        witnesses: refuted.into_iter().map(|found| (found.property, found.witness)).collect(),
        ..naming.into()
    }
}
