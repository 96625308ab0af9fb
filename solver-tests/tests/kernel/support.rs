//! Programs, plain certificates for them, and a solver.

use std::path::{Path, PathBuf};
use std::time::Duration;

use oath_kernel::lang::{Env, EvalError, FUEL, Hash, Prop, STACK_BYTES, Term, eval};
use oath_kernel::logic::{Expr, Fun, Op, lower_function};
use oath_kernel::proof::{
    Arithmetic, Certificate, Claim, Instance, Obligation, Refusal, Rule, Source,
};
use oath_scheduler::{Answer, Config, Farm, Query};
use oath_syntax::{Names, expression, load, property, value_to_term};

const PRELUDE: &str = "
    (data List [a] (Nil) (Cons a (List a)))
    (data Either [a b] (Neither) (Left a) (Right b))
    (data Box [] (Box Int (-> Int Int)))";

/// Z3 skips its tactics, which hide faults in its core.
const CORE: &[(&str, &str)] = &[("tactic.default_tactic", "smt")];

pub struct Program {
    env: Env,
    names: Names,
}

impl Program {
    /// The prelude and `source`.
    pub fn new(source: &str) -> Self {
        let (mut env, mut names) = (Env::new(), Names::new());
        let source = format!("{PRELUDE}\n{source}");
        load(&source, &mut env, &mut names).unwrap_or_else(|e| panic!("{e}\n{source}"));
        Self { env, names }
    }

    /// `text` is a property's binders and body.
    pub fn prop(&self, text: &str) -> Prop {
        let parsed = property(&format!("(prop p {text})"), None, &self.env, &self.names);
        parsed.unwrap_or_else(|e| panic!("{e}\n{text}")).prop
    }

    pub fn lower(&self, prop: &Prop) -> Claim {
        self.env.check_prop(prop, None).unwrap();
        Claim::of_property(&self.env, Hash([0; 32]), prop).unwrap()
    }

    pub fn claim(&self, text: &str) -> Claim {
        self.lower(&self.prop(text))
    }

    pub fn fun(&self, name: &str) -> Fun {
        lower_function(&self.env, self.names.hash(name).unwrap(), &[]).unwrap()
    }

    /// A closed expression, and the evaluator's value for it as a literal.
    pub fn run(&self, text: &str) -> (Term, Result<Term, EvalError>) {
        let (term, ty) = expression(text, &self.env, &self.names).unwrap_or_else(|e| panic!("{e}"));
        let value = eval(&self.env, &term, None, &[], FUEL);
        (term, value.map(|value| value_to_term(&self.env, &value, &ty).unwrap()))
    }
}

/// Every function that `claim` mentions, or that their definitions do.
pub fn functions(claim: &Claim) -> Vec<Fun> {
    let (mut found, mut pending) = (Vec::new(), vec![claim.body()]);
    while let Some(formula) = pending.pop() {
        for expr in formula.subterms() {
            if let Op::Call(fun) | Op::Lambda(fun) = *expr.op()
                && !found.contains(&fun)
            {
                found.push(fun);
                let definition = fun.definition();
                pending.extend(definition.body.iter().chain(&definition.fact));
                pending.push(&definition.guard);
            }
        }
    }
    found
}

pub fn certificate(root: Rule) -> Certificate {
    Certificate { lemmas: vec![], order: None, inline: vec![], root }
}

pub fn leaf(instances: &[Instance]) -> Rule {
    Rule::Leaf(Arithmetic::Exact, instances.to_vec())
}

pub fn instance(source: Source, args: &[&Expr]) -> Instance {
    Instance { source, args: args.iter().copied().cloned().collect() }
}

/// The evaluation of a call that never returns goes deeper than a test's own stack.
pub fn on_large_stack<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, job).unwrap().join().unwrap())
}

pub struct Solver(Farm);

impl Solver {
    pub fn new() -> Self {
        let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../.tools/bin/z3");
        let path = std::env::var_os("OATH_Z3").map_or(installed, PathBuf::from);
        assert!(path.is_file(), "no Z3 at {}: run `make build`, or set OATH_Z3", path.display());
        Self(Farm::start(Config { jobs: 1, ..Config::new(path) }).unwrap())
    }

    /// Whether the certificate, which the kernel must accept, makes a theorem.
    pub fn proves(&self, claim: &Claim, certificate: &Certificate, budget: u64) -> bool {
        let outcome = self.check(claim, certificate, budget);
        assert!(matches!(outcome, Ok(()) | Err(Refusal::OpenGoal)), "{outcome:?}");
        outcome.is_ok()
    }

    /// Asks for a theorem, with no lemmas and within `budget` a goal.
    pub fn check(
        &self,
        claim: &Claim,
        certificate: &Certificate,
        budget: u64,
    ) -> Result<(), Refusal> {
        let certify = |text: &str, options: &[(&str, &str)]| {
            let options =
                options.iter().map(|&(name, value)| (name.into(), value.into())).collect();
            // Far above what the budget takes, so that load on the machine changes no answer.
            let watchdog = Duration::from_secs(20) + Duration::from_micros(20 * budget);
            let (reply, unsat) =
                self.0.certify(Query { options, watchdog, ..Query::new(text, budget) });
            assert!(!matches!(reply.answer, Answer::Fault(_)), "{:?}\n{text}", reply.answer);
            unsat
        };
        let obligation = on_large_stack(|| Obligation::new(claim, certificate))?;
        obligation
            .conclude(vec![], |_, text| certify(text, &[]).or_else(|| certify(text, CORE)))
            .map(drop)
    }
}
