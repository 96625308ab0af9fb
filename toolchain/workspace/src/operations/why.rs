//! `oath why`: says why properties have their verdicts, and tries what a person suggests.

use std::{num::NonZero, path::PathBuf, time::Duration};

use super::{
    Author,
    prove::{self, EffortArg},
};
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    explaining::{self, Explained, Options},
    hints::{self, Hint},
    job::Job,
    output::{Report, Status},
    program::binder_names,
    proving::{RowVerdict, Selection},
    solver::SolverArgs,
    target::Target,
};

/// Say why a property has its verdict, and what to do next
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath why reverse.involution
  oath why reverse.involution --try '(prop unit [(xs (List Int))] (== (append xs (Nil)) xs))'
  oath why reverse --transcripts goals")]
pub struct Args {
    /// NAME or NAME.PROPERTY
    #[arg(required_unless_present = "all", conflicts_with = "all", value_name = "TARGET")]
    pub targets: Vec<String>,
    /// Explain every property in the store
    #[arg(long, conflicts_with = "Steering")]
    pub all: bool,
    #[command(flatten)]
    pub steering: Steering,
    /// Also list and measure the attempts on the prover's own conjectures
    #[arg(long)]
    pub all_attempts: bool,
    /// Write each attempt as an .smt2 file, with the solver's reply beside it
    #[arg(long, value_name = "DIR")]
    pub transcripts: Option<PathBuf>,
    /// How long to search before a property is left open
    #[arg(long, value_enum, default_value = "normal")]
    pub effort: EffortArg,
    /// Explain with what is known after this long, such as 90s or 5m
    #[arg(long, value_name = "DURATION", value_parser = prove::duration)]
    pub time_limit: Option<Duration>,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
}

/// What to try on one property, beyond the usual search.
#[derive(Debug, clap::Args)]
pub struct Steering {
    /// Prove this lemma first and offer it: a (prop ...) form or NAME.PROPERTY. May be repeated
    #[arg(long = "try", value_name = "LEMMA")]
    pub lemmas: Vec<String>,
    /// Try induction on this variable of the property
    #[arg(long, value_name = "VAR")]
    pub induct: Option<String>,
    /// Give each goal that stays open this many of the solver's resource units
    #[arg(long, value_name = "N")]
    pub budget: Option<NonZero<u32>>,
}

pub fn run(codebase: &Codebase, args: &Args, job: &Job) -> Result<Explained> {
    let run = prove::Options {
        effort: args.effort.into(),
        deadline: job.within(args.time_limit),
        author: args.author.name(),
    };
    let options = Options {
        whole_tree: !args.all,
        all_attempts: args.all_attempts,
        transcripts: args.transcripts.as_deref(),
        ..Options::new(run)
    };
    let targets = match args.all {
        true => codebase.names_with_properties()?.iter().map(|name| format!("({name})")).collect(),
        false => args.targets.clone(),
    };
    why(codebase, &targets, &args.steering, options, job)
}

pub fn why(
    codebase: &Codebase,
    targets: &[String],
    steering: &Steering,
    mut options: Options,
    job: &Job,
) -> Result<Explained> {
    let mut selection = Selection::default();
    for target in targets {
        Target::all(codebase, target)?;
        selection.add(&codebase.program, target)?;
    }
    options.budget = steering.budget.map(|budget| budget.get().into());
    if !steering.lemmas.is_empty() || steering.induct.is_some() {
        let [target] = targets else {
            return Err(Error::Refused("--try and --induct are for one property".to_owned()));
        };
        let target = Target::one(codebase, target)?;
        for text in &steering.lemmas {
            let lemmas = hints::lemmas(codebase, target, text)?;
            options.tried.extend(lemmas.into_iter().map(|lemma| Hint { target: target.id, lemma }));
        }
        let binders = binder_names(target.naming, target.id.index, target.prop(&codebase.program));
        let position = |name: &String| {
            binders.iter().rposition(|binder| binder == name).ok_or_else(|| {
                let known = if binders.is_empty() { "none".into() } else { binders.join(", ") };
                Error::Refused(format!("{target} has no variable `{name}`; it has {known}"))
            })
        };
        options.induct = steering.induct.as_ref().map(position).transpose()?;
    }
    explaining::explain(codebase, &selection, options, job)
}

impl Report for Explained {
    fn status(&self) -> Status {
        let mut verdicts = self.properties.iter().map(|why| &why.row.verdict);
        match verdicts.any(|verdict| matches!(verdict, RowVerdict::Refuted { .. })) {
            _ if self.interrupted => Status::Failed,
            true => Status::Found,
            false => Status::Fine,
        }
    }

    fn complaints(&self) -> Vec<String> {
        Vec::from_iter(self.interrupted.then(|| "interrupted; this is what was known".to_owned()))
    }
}
