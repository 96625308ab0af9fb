//! Generated programs mean the same to Z3 as to the evaluator.

use oath_kernel::lang::{Prim, Prop, Term};
use oath_kernel::logic::{Fun, FunKind};
use oath_kernel::proof::Plan;

use crate::generate::{Sample, sample};
use crate::support::{Program, Solver, functions, plan, unfolding};

const FUEL: u8 = 6;
/// A proof may need a large budget; the search for a wrong one spends all that it is given.
const TO_PROVE: u64 = 20_000_000;
const TO_MISLEAD: u64 = 200_000;

fn check(exact: bool) {
    let count = std::env::var("OATH_TEST_PROGRAMS").map_or(100, |count| count.parse().unwrap());
    let (solver, mut raised) = (Solver::new(), 0);
    for seed in 0..count {
        let Sample { source, call } = sample(seed, exact);
        let (program, context) = (Program::new(&source), format!("seed {seed}: {call}{source}"));
        let proves = |body, budget| {
            let claim = program.lower(&Prop { binders: vec![], body });
            // Inlining `main` would let the kernel fold the literals before Z3 sees them.
            let is_inlined = |fun: &Fun| {
                let is_stored = matches!(fun.kind(), FunKind::Stored(..));
                seed % 2 == 0
                    && is_stored
                    && !fun.definition().recursive
                    && *fun != program.fun("main")
            };
            let inline = functions(&claim).into_iter().filter(is_inlined).collect();
            solver.proves(&claim, &Plan { inline, ..plan(unfolding(&claim, FUEL, &[])) }, budget)
        };
        let (term, value) = program.run(&call);
        let equals = |other| Term::Prim(Prim::Eq, vec![term.clone(), other]);
        match value {
            Ok(value) => {
                let differs = Term::Prim(Prim::Not, vec![equals(value.clone())]);
                assert!(!proves(differs, TO_MISLEAD), "another value is provable\n{context}");
                assert!(!exact || proves(equals(value), TO_PROVE), "unprovable\n{context}");
            }
            Err(error) => {
                assert!(!error.is_limit(), "{error}\n{context}");
                assert!(!proves(equals(term.clone()), TO_MISLEAD), "{error}, yet safe\n{context}");
                raised += 1;
            }
        }
    }
    assert!(0 < raised && raised < count / 2, "{raised} of {count} programs raised");
}

#[test]
fn the_evaluators_result_is_provable_and_no_other_is() {
    check(true);
}

#[test]
fn what_the_logic_approximates_gives_no_other_result() {
    check(false);
}
