//! Which definitions lend their theorems.

use oath_kernel::lang::Env;
use oath_prover::{Lending, PropertyId, Request};

#[test]
fn a_lemma_still_lends_where_hundreds_speak_of_one_function() {
    let speaker = |n| {
        format!("(defn f{n} [] [(x Int)] Int (+ x {n}) (prop p [(x Int)] (<= x (f{n} (same x)))))")
    };
    let speakers = String::from_iter((0..600).map(speaker));
    let source = format!(
        "(defn same [] [(x Int)] Int x) {speakers} (lemma law [] [(x Int)] (== (same x) x))"
    );
    let (mut env, mut names) = (Env::new(), oath_syntax::Names::new());
    let loaded = oath_syntax::load(&source, &mut env, &mut names).unwrap();
    let stated = loaded[1..].iter().map(|&(definition, _)| PropertyId { definition, index: 0 });
    let law = names.hash("law").unwrap();
    let request =
        Request { stated: stated.collect(), lemmas: vec![law], ..Request::new(&env, Vec::new()) };
    let lenders = Lending::new(&request).lenders(names.hash("same").unwrap());
    assert!(lenders.contains(&law) && (2..100).contains(&lenders.len()));
}
