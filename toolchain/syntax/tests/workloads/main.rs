//! Upstream's corpus and fixtures, and the proof workloads, read in place from `../shared`.

use std::fs;
use std::path::{Path, PathBuf};

use oath_kernel::lang::{Def, Env, Hash, STACK_BYTES};
use oath_syntax::{Elaborator, Form, Names, Printer, Source, load, order};

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(path)
}

fn text(path: &str) -> String {
    fs::read_to_string(shared(path)).unwrap()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty(), "{} is empty", folder.display());
    paths
}

fn forms(path: &Path) -> Vec<Form> {
    let source = Source::new(path.display().to_string(), fs::read(path).unwrap());
    source.and_then(|source| source.forms()).unwrap_or_else(|error| panic!("{error}"))
}

fn deep(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap();
}

/// Admits `forms`, and checks that each definition survives printing and encoding.
fn admit(forms: &[Form], env: &mut Env, names: &mut Names) {
    let mut elaborator = Elaborator::new();
    for form in forms {
        let mut before = names.clone();
        let admitted = elaborator.admit(form, env, names).unwrap_or_else(|error| panic!("{error}"));
        let Some((hash, naming)) = admitted else { continue };
        let def = env.get(&hash).unwrap();
        assert_eq!(&Def::decode(&def.encode()).unwrap(), def);
        let printed = Printer::new(env, &before).def(def, &naming);
        let read =
            load(&printed, env, &mut before).unwrap_or_else(|error| panic!("{error}\n{printed}"));
        assert_eq!(read[0].0, hash, "{printed}");
    }
}

fn corpus() -> (Env, Names) {
    let (mut env, mut names) = (Env::new(), Names::new());
    for file in text("upstream/order.txt").lines() {
        admit(&forms(&shared("upstream/examples").join(file)), &mut env, &mut names);
    }
    (env, names)
}

fn assert_upstream_hashes(names: &Names) {
    let expected = text("upstream/fixtures/hashes.txt");
    assert_eq!(expected.lines().count(), 161);
    for line in expected.lines() {
        let (name, hash) = line.split_once('\t').unwrap();
        assert_eq!(names.hash(name), Some(hash.parse().unwrap()), "{name}");
    }
}

#[test]
fn the_corpus_has_upstreams_hashes() {
    assert_upstream_hashes(&corpus().1);
}

#[test]
fn the_corpus_is_ordered_by_its_names() {
    let mut files: Vec<_> =
        entries(&shared("upstream/examples")).iter().map(|path| forms(path)).collect();
    for _ in 0..2 {
        let (mut env, mut names) = (Env::new(), Names::new());
        admit(&order(files.clone()), &mut env, &mut names);
        assert_upstream_hashes(&names);
        files.reverse();
    }
}

#[test]
fn later_programs_load_on_top_of_the_corpus() {
    let (env, names) = corpus();
    for path in entries(&shared("upstream/later")) {
        admit(&forms(&path), &mut env.clone(), &mut names.clone());
    }
}

#[test]
fn every_suite_loads() {
    deep(|| {
        for suite in entries(&shared("suites")).iter().filter(|path| path.is_dir()) {
            for path in entries(suite) {
                admit(&forms(&path), &mut Env::new(), &mut Names::new());
            }
        }
    });
}

#[test]
fn upstreams_objects_decode_and_pass_the_gate() {
    fn add(hash: Hash, env: &mut Env) {
        if env.get(&hash).is_none() {
            let bytes = fs::read(shared(&format!("upstream/codebase/objects/{hash}.bin"))).unwrap();
            let def = Def::decode(&bytes).unwrap();
            def.dependencies().into_iter().for_each(|dependency| add(dependency, env));
            assert_eq!(env.add(def), Ok(hash));
        }
    }
    let mut env = Env::new();
    for path in entries(&shared("upstream/codebase/objects")) {
        add(path.file_stem().unwrap().to_str().unwrap().parse().unwrap(), &mut env);
    }
}

#[test]
fn the_encoding_fixtures_decode_to_their_hashes() {
    let manifest = text("upstream/fixtures/encoding/manifest.txt");
    let cases: Vec<Vec<&str>> = manifest
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split('\t').collect())
        .collect();
    assert_eq!(cases.len(), 7);
    for case in cases {
        let bytes =
            fs::read(shared(&format!("upstream/fixtures/encoding/{}.bin", case[0]))).unwrap();
        assert_eq!(Def::decode(&bytes).unwrap().hash().to_string(), case[1], "{}", case[0]);
    }
}

#[test]
fn the_gate_fixtures_are_decided_as_upstream_decides_them() {
    let reasons = [
        ("body_type_mismatch", "expected Int, found Bool"),
        ("ctor_arity", "field"),
        ("eq_on_function", "no function in them"),
        ("eq_on_record_with_function", "no function in them"),
        ("negative_datatype", "not strictly positive"),
        ("negative_through_container", "not strictly positive"),
        ("nonexhaustive_match", "no arm for"),
    ];
    assert_eq!(entries(&shared("upstream/fixtures/gate/reject")).len(), reasons.len());
    for (file, reason) in reasons {
        let source = text(&format!("upstream/fixtures/gate/reject/{file}.oath"));
        let error = load(&source, &mut Env::new(), &mut Names::new()).unwrap_err();
        assert!(error.message.contains(reason), "{file}: {error}");
    }
    for path in entries(&shared("upstream/fixtures/gate/accept")) {
        admit(&forms(&path), &mut Env::new(), &mut Names::new());
    }
}

fn sources_under(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            sources_under(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "oath") {
            found.push(path);
        }
    }
}

/// The hashes of a file that loads alone, and otherwise those up to its first error.
fn hashes(source: &Source) -> Vec<Hash> {
    let (mut env, mut names, mut elaborator) = (Env::new(), Names::new(), Elaborator::new());
    let forms = source.forms().unwrap();
    let admitted = forms.iter().map_while(|form| elaborator.admit(form, &mut env, &mut names).ok());
    admitted.flatten().map(|(hash, _)| hash).collect()
}

#[test]
fn formatting_any_file_changes_only_its_spacing_and_only_once() {
    deep(|| {
        let mut paths = Vec::new();
        sources_under(&shared(""), &mut paths);
        assert!(paths.len() > 400);
        for path in paths {
            let name = path.display().to_string();
            let source = Source::new(&name, fs::read(&path).unwrap()).unwrap();
            let once = Source::new(&name, source.formatted().unwrap()).unwrap();
            let dense = |source: &Source| String::from_iter(source.text().split_whitespace());
            assert_eq!(dense(&once), dense(&source), "{name}");
            assert_eq!(hashes(&once), hashes(&source), "{name}");
            assert_eq!(once.formatted().unwrap(), once.text(), "{name}");
        }
    });
}
