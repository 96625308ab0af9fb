//! Programs, plain plans for them, and a solver.

use std::path::{Path, PathBuf};
use std::time::Duration;

use oath_kernel::lang::{Env, EvalError, FUEL, Hash, Prop, Term, eval};
use oath_kernel::logic::{Expr, Fun, Op, lower_function};
use oath_kernel::proof::{Case, Claim, Encoding, Goal, Obligation, Plan, Source, Use};
use oath_scheduler::{Answer, Config, Farm, Query};
use oath_syntax::{Names, expression, load, property, value_to_term};

const PRELUDE: &str = "
    (data List [a] (Nil) (Cons a (List a)))
    (data Either [a b] (Neither) (Left a) (Right b))
    (data Box [] (Box Int (-> Int Int)))";

/// Variables from here on are beyond any case's, and so are universally quantified.
pub const BOUND: usize = 100;

/// Z3 instantiates only by triggers, and skips its tactics, which hide faults in its core.
const TRIGGERED: &[(&str, &str)] = &[
    ("auto_config", "false"),
    ("smt.mbqi", "false"),
    ("smt.case_split", "3"),
    ("smt.qi.eager_threshold", "100"),
    ("tactic.default_tactic", "smt"),
];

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

/// A case that may use `extra`, and all that is known of each function, `fuel` levels deep.
pub fn unfolding(claim: &Claim, fuel: u8, extra: &[Use]) -> Case {
    let mut uses = extra.to_vec();
    for fun in functions(claim) {
        let (definition, args) = (fun.definition(), Expr::vars(BOUND, fun.params()));
        let triggers = vec![vec![fun.call(args.clone())]];
        let at =
            |source, fuel| Use { source, args: args.clone(), triggers: triggers.clone(), fuel };
        if definition.body.is_some() {
            let lowest = if definition.recursive { 1 } else { fuel };
            uses.extend((lowest..=fuel).map(|level| at(Source::Equation(fun), level)));
        }
        uses.extend(definition.fact.as_ref().map(|_| at(Source::Fact(fun), fuel)));
    }
    Case::Solve(Encoding { fuel, ..Encoding::default() }, uses)
}

pub fn plan(root: Case) -> Plan {
    Plan { lemmas: vec![], order: None, inline: vec![], root }
}

pub struct Solver(Farm);

impl Solver {
    pub fn new() -> Self {
        let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../.tools/bin/z3");
        let path = std::env::var_os("OATH_Z3").map_or(installed, PathBuf::from);
        assert!(path.is_file(), "no Z3 at {}: run `make build`, or set OATH_Z3", path.display());
        Self(Farm::start(Config { jobs: 1, ..Config::new(path) }).unwrap())
    }

    /// Whether the plan, which the kernel must accept, makes a theorem within `budget` a goal.
    pub fn proves(&self, claim: &Claim, plan: &Plan, budget: u64) -> bool {
        let is_unsat = |goal: &Goal| {
            let text = goal.script().text;
            [TRIGGERED, &[]].iter().any(|options| self.refutes(&text, options, budget))
        };
        Obligation::new(claim, plan).unwrap().conclude(vec![], is_unsat).is_ok()
    }

    fn refutes(&self, text: &str, options: &[(&str, &str)], budget: u64) -> bool {
        let options = options.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        // Far above what the budget takes, so that load on the machine changes no answer.
        let watchdog = Duration::from_secs(20) + Duration::from_micros(20 * budget);
        let query = Query { options, watchdog, ..Query::new(text, budget) };
        match self.0.solve(&query).answer {
            Answer::Fault(words) => panic!("{words}\n{text}"),
            answer => matches!(answer, Answer::Unsat { .. }),
        }
    }
}
