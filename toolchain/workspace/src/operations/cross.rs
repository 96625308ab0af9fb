//! Runs each of two functions' specs against the other's body.

use oath_kernel::lang::{Func, Hash};
use oath_prover::Effort;
use oath_store::journal::Entry;
use oath_syntax::Naming;
use oath_testing::{Outcome, Run, parallel_map};
use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    job::Job,
    proving::RowVerdict,
    scratch::Scratch,
};

#[derive(Clone, Debug)]
pub struct Options {
    /// How hard to try to prove each property that passes its tests, if at all.
    pub prove: Option<Effort>,
    /// Whether the result goes into the journal.
    pub record: bool,
}

#[derive(Debug, Serialize)]
pub struct Crossed {
    format: &'static str,
    pub a: String,
    pub b: String,
    pub agree: bool,
    pub properties: Vec<Row>,
    pub journal_position: Option<u64>,
}

/// One property of `spec`, said of `body`.
#[derive(Debug, Serialize)]
pub struct Row {
    pub spec: String,
    pub property: String,
    pub body: String,
    /// What the tests found: `passed`, `falsified` or `indeterminate`.
    pub outcome: &'static str,
    /// Why a case could not be evaluated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Whether it is proven only because no input passes its guard.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub vacuous: bool,
    #[serde(flatten)]
    pub verdict: Option<RowVerdict>,
}

type Side<'a> = (Hash, &'a Func, &'a Naming);

pub fn cross(job: &Job, names: [&str; 2], options: &Options) -> Result<Crossed> {
    let codebase = &Codebase::current(job)?;
    let (a, b) = (codebase.callable(names[0])?, codebase.callable(names[1])?);
    comparable(codebase, a, b).map_err(Error::Refused)?;
    let mut scratch = Scratch::new(codebase);
    let (mut properties, mut claims) = (Vec::new(), Vec::new());
    for ((seed, spec, naming), (this, _, other)) in [(a, b), (b, a)] {
        let run = Run { this, ..Run::standard(seed) };
        let props: Vec<_> = spec.props.iter().enumerate().collect();
        let tested = parallel_map(&props, |(index, prop)| {
            job.may_run(job.deadline).then(|| run.test(&codebase.program.env, *index, prop))
        });
        for ((index, prop), tested) in props.into_iter().zip(tested) {
            let binder_names = naming.binder_names.get(index).cloned().into_iter().collect();
            let claim = scratch.claim(
                vec![oath_authoring::about(prop, this)],
                &Naming { name: other.name.clone(), binder_names, ..Naming::default() },
            )?;
            let (outcome, error, verdict) = match tested.ok_or(Error::Interrupted)?.outcome {
                Outcome::Passed => ("passed", None, None),
                Outcome::Indeterminate(why) => ("indeterminate", Some(why.to_string()), None),
                Outcome::Falsified(values) => {
                    ("falsified", None, Some(scratch.refuted(claim, 0, &values)))
                }
            };
            claims.extend(verdict.is_none().then_some(claim));
            let (spec, body) = (naming.name.clone(), other.name.clone());
            properties.push(Row {
                spec,
                property: naming.prop_name(index),
                body,
                outcome,
                error,
                vacuous: false,
                verdict,
            });
        }
    }
    if let Some(effort) = options.prove {
        let verdicts = scratch.prove(&claims, effort, job.deadline, job)?;
        let vacuous = scratch.vacuous(&verdicts, job)?;
        for (row, claim) in properties.iter_mut().filter(|row| row.verdict.is_none()).zip(claims) {
            row.verdict = verdicts.of(claim).next().cloned();
            row.vacuous = vacuous.iter().any(|id| id.definition == claim);
        }
    }

    let agree =
        !properties.iter().any(|row| matches!(row.verdict, Some(RowVerdict::Refuted { .. })));
    let recorded = options.record.then(|| record(codebase, &job.author, a, b, agree));
    let [a, b] = names.map(str::to_owned);
    Ok(Crossed {
        format: "oath-cross/1",
        a,
        b,
        agree,
        properties,
        journal_position: recorded.transpose()?,
    })
}

fn comparable(codebase: &Codebase, a: Side, b: Side) -> std::result::Result<(), String> {
    let both = format!("`{}` and `{}`", a.2.name, b.2.name);
    let ty = |(_, func, naming): Side| codebase.program.printer().named(naming).ty(&func.ty);
    if a.0 == b.0 {
        Err(format!("{both} are one definition, so they cannot disagree"))
    } else if a.1.ty != b.1.ty {
        Err(format!("{both} have different types: {} and {}", ty(a), ty(b)))
    } else if a.1.type_params != b.1.type_params {
        Err(format!("{both} have different numbers of type parameters"))
    } else if a.1.props.is_empty() && b.1.props.is_empty() {
        Err(format!("{both} have no properties to compare"))
    } else {
        Ok(())
    }
}

fn record(codebase: &Codebase, author: &str, a: Side, b: Side, agree: bool) -> Result<u64> {
    let mut transaction = codebase.store.begin()?;
    let receipt = transaction.journal(Entry {
        author: author.to_owned(),
        name: format!("{} ×cross× {}", a.2.name, b.2.name),
        kind: "cross".to_owned(),
        status: if agree { "accepted" } else { "falsified" }.to_owned(),
        hash: a.0.to_string(),
        prev: b.0.to_string(),
        ..Entry::default()
    })?;
    transaction.commit()?;
    Ok(receipt.position)
}
