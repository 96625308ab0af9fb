//! `oath cross`: runs each of two functions' specs against the other's body.

use std::fmt;

use oath_kernel::lang::{Func, Hash};
use oath_prover::Effort;
use oath_store::journal::Entry;
use oath_syntax::Naming;
use oath_testing::{Outcome, Run, parallel_map};
use serde::Serialize;

use super::{Author, prove::EffortArg};
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    job::Job,
    output::{Report, Status},
    proving::RowVerdict,
    scratch::{Scratch, evidence},
    solver::SolverArgs,
};

/// Check that two functions meet each other's properties
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath cross sort merge-sort\n  oath cross sort merge-sort --prove --record"
)]
pub struct Args {
    /// A function
    pub a: String,
    /// Another function of the same type
    pub b: String,
    /// Write the result to the journal
    #[arg(long)]
    pub record: bool,
    /// Also try to prove or refute each property that passes its tests
    #[arg(long)]
    pub prove: bool,
    /// How long to search for each proof
    #[arg(long, value_enum, default_value = "normal", requires = "prove")]
    pub effort: EffortArg,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub struct Options<'a> {
    pub prove: Option<Effort>,
    /// The author of the journal entry, if there is to be one.
    pub record: Option<&'a str>,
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
    #[serde(flatten)]
    pub verdict: Option<RowVerdict>,
}

type Side<'a> = (Hash, &'a Func, &'a Naming);

pub fn run(codebase: &Codebase, args: &Args, job: &Job) -> Result<Crossed> {
    let options = Options {
        prove: args.prove.then(|| args.effort.into()),
        record: args.record.then(|| args.author.name()),
    };
    cross(codebase, [&args.a, &args.b], &options, job)
}

pub fn cross(
    codebase: &Codebase,
    names: [&str; 2],
    options: &Options,
    job: &Job,
) -> Result<Crossed> {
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
                verdict,
            });
        }
    }
    if let Some(effort) = options.prove {
        let verdicts = scratch.prove(&claims, effort, job.deadline, job)?;
        for (row, claim) in properties.iter_mut().filter(|row| row.verdict.is_none()).zip(claims) {
            row.verdict = verdicts.of(claim).next().cloned();
        }
    }

    let agree =
        !properties.iter().any(|row| matches!(row.verdict, Some(RowVerdict::Refuted { .. })));
    let recorded = options.record.map(|author| record(codebase, author, a, b, agree));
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

impl Report for Crossed {
    fn status(&self) -> Status {
        if self.agree { Status::Fine } else { Status::Found }
    }

    fn complaints(&self) -> Vec<String> {
        let is_bare = |name: &&String| self.properties.iter().all(|row| row.spec != **name);
        let bare = [&self.a, &self.b].into_iter().filter(is_bare);
        bare.map(|name| format!("warning: {name} has no properties, so only one way was checked"))
            .collect()
    }
}

impl fmt::Display for Crossed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut unevaluated = 0;
        for Row { spec, property, body, error, verdict, .. } in &self.properties {
            let (mark, result) = match (verdict, error) {
                (Some(RowVerdict::Proven { .. }), _) => ('✓', "PROVEN".to_owned()),
                (Some(RowVerdict::Refuted { .. }), _) => ('✗', "REFUTED".to_owned()),
                (_, Some(error)) => {
                    unevaluated += 1;
                    ('?', format!("INDETERMINATE ({error})"))
                }
                (Some(RowVerdict::NoVerdict { reason, .. }), _) => {
                    ('?', format!("passed its tests; NO VERDICT ({reason})"))
                }
                (None, None) => ('✓', "passed its tests".to_owned()),
            };
            writeln!(f, "{mark} {spec}.{property} on {body}  {result}")?;
            verdict.iter().try_for_each(|verdict| f.write_str(&evidence(verdict)))?;
        }
        write!(f, "{}: {} and {}", if self.agree { "AGREE" } else { "DISAGREE" }, self.a, self.b)?;
        if unevaluated > 0 {
            write!(f, ", with {unevaluated} indeterminate")?;
        }
        self.journal_position
            .iter()
            .try_for_each(|position| write!(f, " (journal entry {position})"))?;
        writeln!(f)
    }
}
