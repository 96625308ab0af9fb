//! Loads a program on top of `lists.oath` and proves its last property.

use std::path::{Path, PathBuf};

use oath_kernel::lang::{Env, STACK_BYTES};
use oath_prover::{Event, Origin, Proof, PropertyId, Reason, Record, Request, Verdict};
use oath_scheduler::{Config, Farm, find_solver};

pub struct Run {
    pub verdict: Verdict,
    pub records: Vec<Record>,
}

pub fn z3() -> PathBuf {
    let built = Path::new(env!("CARGO_MANIFEST_DIR")).join("../.tools/bin/z3");
    find_solver(Some(&std::env::var_os("OATH_Z3").map_or(built, PathBuf::from))).unwrap()
}

pub fn run(source: &str, adjust: impl FnOnce(&mut Request) + Send) -> Run {
    run_on(&Farm::start(Config::new(z3())).unwrap(), source, adjust)
}

pub fn run_on(farm: &Farm, source: &str, adjust: impl FnOnce(&mut Request) + Send) -> Run {
    let work = || {
        let (mut env, mut names) = (Env::default(), oath_syntax::Names::new());
        let source = format!("{}{source}", include_str!("lists.oath"));
        let (definition, naming) =
            oath_syntax::load(&source, &mut env, &mut names).unwrap().pop().unwrap();
        let target = PropertyId { definition, index: naming.prop_names.len() - 1 };
        let mut request = Request::new(&env, vec![target]);
        adjust(&mut request);
        let mut records = Vec::new();
        let mut outcomes = oath_prover::prove(request, farm, &mut |event| {
            if let Event::Record(record) = event {
                records.push(record);
            }
        });
        Run { verdict: outcomes.remove(0).verdict, records }
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

/// A definition that carries one property.
pub fn claim(binders: &str, body: &str) -> String {
    format!("(defn claim [] [] Bool true (prop holds [{binders}] {body}))")
}

fn verdict(program: &str, binders: &str, body: &str) -> Verdict {
    run(&format!("{program} {}", claim(binders, body)), |_| {}).verdict
}

#[track_caller]
pub fn proven(program: &str, binders: &str, body: &str) -> Proof {
    match verdict(program, binders, body) {
        Verdict::Proven(proof) => proof,
        other => panic!("{body} is not proven: {other:?}"),
    }
}

#[track_caller]
pub fn proven_by_discovery(program: &str, binders: &str, body: &str) {
    let lemmas = proven(program, binders, body).lemmas;
    assert!(lemmas.iter().any(|lemma| matches!(lemma.origin, Origin::Discovered(_))), "{lemmas:?}");
}

/// The counterexample's inputs, as `Debug` shows them.
#[track_caller]
pub fn refuted(program: &str, binders: &str, body: &str) -> String {
    match verdict(program, binders, body) {
        Verdict::Refuted(inputs) => format!("{inputs:?}"),
        other => panic!("{body} is not refuted: {other:?}"),
    }
}

#[track_caller]
pub fn open(program: &str, binders: &str, body: &str) -> Reason {
    let source = format!("{program} {}", claim(binders, body));
    match run(&source, |request| request.effort = oath_prover::Effort::Quick).verdict {
        Verdict::Open(reason) => reason,
        other => panic!("{body} has a verdict: {other:?}"),
    }
}
