//! Proves each file alone, and prints a line for each property that is not proven.
//!
//! Usage: `oath-score [--quick | --deep] [--only NAME.PROPERTY] [--together] FILE...`, with Z3 at
//! `OATH_Z3`. `--together` loads the files into one program, in order.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use oath_kernel::lang::{Env, STACK_BYTES};
use oath_prover::{Effort, PropertyId, Reason, Request, Verdict};
use oath_scheduler::{Config, Farm, find_solver};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

#[derive(Default)]
struct Options {
    effort: Effort,
    only: Option<String>,
    together: bool,
}

/// The counts of properties that are proven, refuted and open.
type Tally = [usize; 3];

fn score(files: &[PathBuf], options: &Options, farm: &Farm, tally: &mut Tally) -> Result {
    let (mut env, mut names, mut properties) = (Env::new(), oath_syntax::Names::new(), Vec::new());
    for file in files {
        let loaded = oath_syntax::load(&std::fs::read_to_string(file)?, &mut env, &mut names);
        for (definition, naming) in
            loaded.map_err(|error| format!("{}: {error}", file.display()))?
        {
            let named =
                naming.prop_names.iter().map(|property| format!("{}.{property}", naming.name));
            properties.extend(
                named.enumerate().map(|(index, name)| (PropertyId { definition, index }, name)),
            );
        }
    }
    let stated: Vec<PropertyId> = properties.iter().map(|(id, _)| *id).collect();
    properties.retain(|(_, name)| options.only.as_ref().is_none_or(|only| name.contains(only)));
    let targets = properties.iter().map(|(id, _)| *id).collect();
    let request = Request { effort: options.effort, stated, ..Request::new(&env, targets) };
    let outcomes = oath_prover::prove(request, farm, &mut drop);
    let file = files.last().and_then(|file| file.file_stem()).unwrap_or_default().display();
    for (id, name) in &properties {
        let Some(outcome) = outcomes.iter().find(|outcome| outcome.property == *id) else {
            continue;
        };
        let (kind, word) = match &outcome.verdict {
            Verdict::Proven(_) => (0, "proven"),
            Verdict::Refuted(_) => (1, "refuted"),
            Verdict::Open(reason) => (2, reason.name()),
        };
        if let Verdict::Open(Reason::Aborted(words)) = &outcome.verdict {
            println!("{words}");
        }
        tally[kind] += 1;
        if kind > 0 || outcome.elapsed > Duration::from_secs(1) {
            println!("{word:12}{:6.1} s  {file}:{name}", outcome.elapsed.as_secs_f32());
        }
    }
    Ok(())
}

fn run() -> Result {
    let (mut options, mut files, mut arguments) =
        (Options::default(), Vec::new(), std::env::args().skip(1));
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--quick" => options.effort = Effort::Quick,
            "--deep" => options.effort = Effort::Deep,
            "--only" => options.only = arguments.next(),
            "--together" => options.together = true,
            _ => files.push(PathBuf::from(argument)),
        }
    }
    let solver = find_solver(std::env::var_os("OATH_Z3").as_deref().map(Path::new))?;
    let (farm, mut tally) = (Farm::start(Config::new(solver))?, Tally::default());
    for group in files.chunks(if options.together { files.len().max(1) } else { 1 }) {
        score(group, &options, &farm, &mut tally)?;
    }
    let ([proven, refuted, open], stats) = (tally, farm.stats());
    println!(
        "{proven} proven, {refuted} refuted, {open} open; {} solver calls in {:.1?}",
        stats.calls, stats.solver_time
    );
    Ok(())
}

fn main() -> Result {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run)?;
    thread.join().map_err(|_| "the scorer panicked")?
}
