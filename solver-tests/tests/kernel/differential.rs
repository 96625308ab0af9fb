//! Generated programs mean the same to Z3, and to evaluation within a goal, as to the evaluator.

use oath_kernel::lang::{Prim, Prop, Term};
use oath_kernel::logic::{Expr, Fun, FunKind, Op};
use oath_kernel::proof::{Certificate, Claim};

use crate::generate::{Sample, sample};
use crate::support::{Program, Solver, certificate, functions, leaf};
use crate::unfold::{Unfolded, unfold, value_at};

/// A proof may need a large budget; the search for a wrong one spends all that it is given.
pub const TO_PROVE: u64 = 20_000_000;
pub const TO_MISLEAD: u64 = 200_000;

/// What the evaluator found of one call of `main`, as formulas over its parameters.
pub struct Run {
    pub program: Program,
    pub context: String,
    /// The arguments of the call.
    pub values: Vec<Expr>,
    /// That the parameters have those values. With the literals in place, the kernel would fold
    /// them before Z3 saw them.
    pub premise: Expr,
    /// That the call is safe and has the evaluator's value, unless it raised.
    pub truth: Option<Expr>,
    /// That it has another value, or that it is safe though it raised.
    pub lie: Expr,
}

impl Run {
    pub fn new(seed: u64, exact: bool) -> Self {
        let Sample { source, call } = sample(seed, exact);
        let (program, context) = (Program::new(&source), format!("seed {seed}: {call}{source}"));
        let (main, (term, value)) = (program.fun("main"), program.run(&call));
        let (params, mut values) = (Expr::vars(0, main.params()), Vec::new());
        let mut lower = |body| {
            program.lower(&Prop { binders: vec![], body }).body().replace(&mut |term| {
                let Op::Call(fun) = *term.op() else { return None };
                (fun == main || Some(fun) == main.definition().safe).then(|| {
                    values = term.args().to_vec();
                    fun.call(params.clone())
                })
            })
        };
        let equals = |other| Term::Prim(Prim::Eq, vec![term.clone(), other]);
        let (truth, lie) = match value {
            Ok(value) => (
                Some(lower(equals(value.clone()))),
                lower(Term::Prim(Prim::Not, vec![equals(value)])),
            ),
            Err(error) => {
                assert!(!error.is_limit(), "{error}\n{context}");
                (None, lower(equals(term.clone())))
            }
        };
        let premise =
            Expr::all(params.iter().zip(&values).map(|(param, value)| param.equals(value)));
        Self { program, context, values, premise, truth, lie }
    }

    /// The definitions that the call reaches.
    pub fn unfolded(&self) -> Unfolded {
        unfold(&[self.premise.clone(), self.lie.clone()], &self.values, 300)
    }
}

/// How many programs a seeded test runs.
pub fn programs(default: u64) -> u64 {
    std::env::var("OATH_TEST_PROGRAMS").map_or(default, |count| count.parse().unwrap())
}

fn check(exact: bool) {
    let (count, solver, mut raised) = (programs(100), Solver::new(), 0);
    for seed in 0..count {
        let run = Run::new(seed, exact);
        let (main, context) = (run.program.fun("main"), &run.context);
        let root = leaf(&run.unfolded().instances);
        let proves = |formula, budget| {
            let claim = Claim::new(main.params().to_vec(), run.premise.implies(formula)).unwrap();
            let is_inlined = |fun: &Fun| {
                let is_stored = matches!(fun.kind(), FunKind::Stored(..));
                seed % 2 == 0 && is_stored && !fun.definition().recursive
            };
            let inline = functions(&claim).into_iter().filter(is_inlined).collect();
            solver.proves(&claim, &Certificate { inline, ..certificate(root.clone()) }, budget)
        };
        let evaluates = |formula| value_at(formula, &run.values).and_then(|value| value.as_bool());
        assert!(!proves(&run.lie, TO_MISLEAD), "a lie is provable\n{context}");
        assert_ne!(evaluates(&run.lie), Some(true), "a lie evaluates to true\n{context}");
        if let Some(truth) = run.truth.as_ref().filter(|_| exact) {
            assert!(proves(truth, TO_PROVE), "unprovable\n{context}");
            assert_eq!(evaluates(truth), Some(true), "it does not evaluate\n{context}");
        }
        raised += u64::from(run.truth.is_none());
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
