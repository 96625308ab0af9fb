//! Finds the functions of which a query's laws can be proven.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use oath_authoring::{Counterexample, Fit, Trial, fit};
use oath_prover::{Effort, PropertyId};
use oath_syntax::Naming;
use oath_testing::parallel_map;
use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::Result,
    job::{Job, Progress},
    proving::RowVerdict,
    sources::Input,
};

pub struct Options {
    /// Whether the text names the candidates that are not proven. The JSON always does.
    pub details: bool,
    pub timeout: Option<Duration>,
    pub effort: Effort,
}

#[derive(Debug, Serialize)]
pub struct Implied {
    format: &'static str,
    pub query: String,
    pub proven: Vec<Candidate>,
    pub refuted: Vec<Candidate>,
    pub no_verdict: Vec<Candidate>,
    /// The functions with a fitting signature, at whose types a law does not type-check.
    pub ill_typed: Vec<String>,
    /// Whether the time ran out with some candidate unsettled.
    pub timed_out: bool,
    #[serde(skip)]
    pub details: bool,
}

#[derive(Debug, Serialize)]
pub struct Candidate {
    pub name: String,
    pub hash: String,
    #[serde(rename = "type")]
    pub ty: String,
    /// Every law, or only the one that a test refuted.
    pub properties: Vec<Law>,
}

#[derive(Debug, Serialize)]
pub struct Law {
    pub property: String,
    /// Whether it is proven only because no input passes its guard.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub vacuous: bool,
    #[serde(flatten)]
    pub verdict: RowVerdict,
}

impl Candidate {
    /// The law that decides its verdict, unless all are proven.
    pub fn obstacle(&self) -> Option<&Law> {
        let laws = || self.properties.iter();
        let refuted = laws().find(|law| matches!(law.verdict, RowVerdict::Refuted { .. }));
        refuted.or_else(|| laws().find(|law| !matches!(law.verdict, RowVerdict::Proven { .. })))
    }
}

pub fn by_proof(job: &Job, query: &Input, options: &Options) -> Result<Implied> {
    let codebase = &Codebase::current(job)?;

    let (program, deadline) = (&codebase.program, job.within(options.timeout));
    let (mut scratch, query, laws) = super::query(codebase, &query.forms()?)?;
    let (mut candidates, mut ill_typed) = (Vec::new(), Vec::new());
    for (hash, naming) in program.names.iter() {
        match fit(&scratch.program.env, &query, hash) {
            Fit::OtherSignature => {}
            Fit::IllTyped => ill_typed.push(naming.name.clone()),
            Fit::Laws(props) => {
                let claim =
                    scratch.claim(props, &Naming { name: naming.name.clone(), ..laws.clone() })?;
                candidates.push((hash, naming, claim));
            }
        }
    }

    let (env, done) = (&scratch.program.env, AtomicUsize::new(0));
    let tested = parallel_map(&candidates, |(_, naming, claim)| {
        let found = Trial::SCREEN.run(env, *claim, || job.may_run(deadline));
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        job.report(Progress {
            stage: "testing",
            done,
            total: candidates.len(),
            subject: &naming.name,
        });
        found
    });
    let passed = candidates.iter().zip(&tested).filter(|(_, found)| found.is_none());
    let claims: Vec<_> = passed.map(|((.., claim), _)| *claim).collect();
    let verdicts = scratch.prove(&claims, options.effort, deadline, job)?;
    let vacuous = scratch.vacuous(&verdicts, job)?;

    let (mut proven, mut refuted, mut no_verdict) = (Vec::new(), Vec::new(), Vec::new());
    for ((hash, naming, claim), found) in candidates.into_iter().zip(tested) {
        let law = |(index, verdict)| Law {
            property: laws.prop_name(index),
            vacuous: vacuous.contains(&PropertyId { definition: claim, index }),
            verdict,
        };
        let properties = match found {
            Some(Counterexample { index, inputs }) => {
                vec![law((index, scratch.refuted(claim, index, &inputs)))]
            }
            None => verdicts.of(claim).cloned().enumerate().map(law).collect(),
        };
        let ty = &program.env.func(&hash).expect("only functions fit").ty;
        let ty = program.printer().named(naming).ty(ty);
        let candidate =
            Candidate { name: naming.name.clone(), hash: hash.to_string(), ty, properties };
        match candidate.obstacle().map(|law| &law.verdict) {
            None => proven.push(candidate),
            Some(RowVerdict::Refuted { .. }) => refuted.push(candidate),
            Some(_) => no_verdict.push(candidate),
        }
    }
    Ok(Implied {
        format: "oath-find-implies/1",
        query: laws.name,
        timed_out: !no_verdict.is_empty() && !job.may_run(deadline),
        proven,
        refuted,
        no_verdict,
        ill_typed,
        details: options.details,
    })
}
