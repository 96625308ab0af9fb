//! Mutation scores on upstream's corpus, against its fixtures.

use std::{fs, path::Path, thread};

use oath_authoring::{Mutant, score};
use oath_kernel::lang::{Def, Env, Hash, STACK_BYTES, eval};
use oath_syntax::Names;
use oath_testing::inputs;
use serde_json::Value;

/// Whether the older rule, under which an error was a kill, would have killed a survivor.
fn meets_an_error(env: &Env, original: Hash, mutant: &Mutant) -> bool {
    let (mut env, func) = (env.clone(), mutant.apply(env.func(&original).unwrap()));
    let hash = env.add(Def::Func(func.clone())).unwrap();
    (0..60).any(|case| {
        func.props.iter().enumerate().any(|(index, prop)| {
            let inputs = inputs(&env, hash, index, case, &prop.binders);
            !inputs.is_ok_and(|inputs| eval(&env, &prop.body, Some(hash), &inputs, 500_000).is_ok())
        })
    })
}

fn compare() {
    let upstream = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/upstream");
    let text = |path: &Path| fs::read_to_string(upstream.join(path)).unwrap();
    let (mut env, mut names) = (Env::new(), Names::new());
    for file in text("order.txt".as_ref()).lines() {
        oath_syntax::load(&text(&Path::new("examples").join(file)), &mut env, &mut names).unwrap();
    }
    let fixtures = upstream.join("fixtures/analyses").read_dir().unwrap();
    let fixtures = fixtures.map(|file| serde_json::from_str(&text(&file.unwrap().path())).unwrap());
    // A function whose fixture has no score must have no mutants.
    let scored: Vec<Value> = fixtures.filter(|fixture: &Value| fixture["kind"] == "func").collect();
    assert!(scored.len() > 140);

    let hashes: Vec<Hash> =
        scored.iter().map(|fixture| fixture["hash"].as_str().unwrap().parse().unwrap()).collect();
    let scores = score(&env, &hashes, || true, |_, _| {}).unwrap();
    let (mut differences, mut sums) = (Vec::new(), [0; 3]);
    for ((fixture, hash), score) in scored.iter().zip(hashes).zip(scores) {
        let count = |member: &str| fixture[member].as_u64().unwrap_or(0) as usize;
        let errors =
            score.survivors.iter().filter(|(_, mutant)| meets_an_error(&env, hash, mutant)).count();
        let found = (score.killed() + errors, score.total);
        let expected = (count("mutants_killed"), count("mutants_total"));
        differences.extend((found != expected).then_some((&fixture["name"], found, expected)));
        sums = [sums[0] + score.total, sums[1] + score.killed(), sums[2] + errors];
    }
    println!(
        "{} functions: mutants, kills, and survivors that meet an error: {sums:?}",
        scored.len()
    );
    assert_eq!(differences, []);
}

#[test]
fn scores_are_upstreams_but_for_kills_by_errors() {
    thread::Builder::new().stack_size(STACK_BYTES).spawn(compare).unwrap().join().unwrap();
}
