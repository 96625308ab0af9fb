//! Finds the functions that compute what a given one does.

use oath_authoring::{carrier, equivalence};
use oath_check::lock::Plans;
use oath_kernel::lang::{Def, EvalError, FUEL, Func, Hash, Prop, Term, Ty, Value, eval};
use oath_prover::{Outcome, PropertyId, Reason, Request, Verdict};
use oath_syntax::{Naming, library::library};
use oath_testing::{CASES, inputs, parallel_map};
use serde::Serialize;

use super::Options;
use crate::{
    codebase::Codebase,
    error::Result,
    gate::Provers,
    job::Job,
    program::Program,
    proving::{Input, Row, RowVerdict},
    snapshot::records,
};

/// How many test cases may run out of fuel before the rest are passed over.
const PATIENCE: usize = 3;

#[derive(Debug, Serialize)]
pub struct Equivalents {
    format: &'static str,
    pub query: String,
    /// Whether it is generic, so that proofs and tests have `Int` for each type parameter.
    pub at_int: bool,
    /// Every function of its type, the proven ones first.
    pub functions: Vec<Compared>,
    pub timed_out: bool,
    #[serde(skip)]
    pub details: bool,
}

#[derive(Debug, Serialize)]
pub struct Compared {
    pub name: String,
    pub hash: String,
    #[serde(flatten)]
    pub likeness: Likeness,
}

#[derive(Debug, Serialize)]
#[serde(tag = "equivalence", rename_all = "lowercase")]
pub enum Likeness {
    Proven {
        method: String,
    },
    /// Both gave the same value in `cases` tests, and the prover has no verdict.
    Tested {
        cases: usize,
        reason: &'static str,
        detail: String,
    },
    /// No test gave values to compare.
    Unknown {
        reason: &'static str,
        detail: String,
    },
    Different {
        arguments: Vec<Input>,
        /// What the query gives there, and what this function gives.
        results: [String; 2],
    },
}

pub fn by_behaviour(job: &Job, name: &str, options: &Options) -> Result<Equivalents> {
    let (codebase, deadline) = (&Codebase::current(job)?, job.within(options.timeout));
    let mut program = codebase.program.with_library();
    let (own, func, naming) =
        codebase.built_in(&program, name).unwrap_or_else(|| codebase.callable(name))?;
    let (func, naming) = (&func.clone(), &naming.clone());
    codebase.require_whole()?;
    let built_in =
        library().names().iter().filter(|it| !codebase.bindings.contains_key(&it.1.name));
    let mut others = Vec::from_iter(codebase.program.names.iter().chain(built_in));
    others.retain(|(hash, other)| {
        let same_type = |it: &Func| (it.type_params, &it.ty) == (func.type_params, &func.ty);
        other.name != naming.name
            && !other.lemma
            && program.env.func(hash).is_some_and(same_type)
            && means_the_same_types(&func.ty, naming, other)
    });

    let claim = |(hash, _): &(Hash, _)| {
        let claim = carrier(vec![equivalence(&program.env, own, *hash)?]);
        Some(PropertyId { definition: program.env.add(Def::Func(claim)).ok()?, index: 0 })
    };
    let claims = Vec::from_iter(others.iter().map(claim));
    let pair = |claim: &PropertyId| Pair { program: &program, naming, claim: *claim };
    let is_same_code = |hash: &Hash| program.env.code_hash(hash) == program.env.code_hash(&own);
    let questions =
        others.iter().zip(claims).map(|((hash, _), claim)| claim.filter(|_| !is_same_code(hash)));
    let questions = Vec::from_iter(questions);
    let tests =
        parallel_map(&questions, |it| it.map(|it| pair(&it).test(own, || job.may_run(deadline))));

    let passed = questions.iter().zip(&tests).filter(|(_, test)| matches!(test, Some(Ok(_))));
    let mut targets = Vec::from_iter(passed.filter_map(|(claim, _)| *claim));
    targets.sort_unstable();
    targets.dedup();
    let mut outcomes = Default::default();
    if !targets.is_empty() {
        let mut plans = Plans(crate::library::plans(&program));
        plans.0.extend(codebase.plans()?.0.clone());
        let (effort, records) = (options.effort, records(&plans));
        let request = Request { effort, deadline, records, ..program.request(targets) };
        outcomes = Provers::new(job)?.ask(request, "proving", &mut plans)?;
    }

    let compare = |(at, test): (usize, _)| {
        let (hash, other) = &others[at];
        let likeness = match questions[at].zip(test) {
            Some((claim, Ok(cases))) => pair(&claim).likeness(&outcomes[&claim], cases),
            Some((_, Err(different))) => different,
            None if is_same_code(hash) => Likeness::Proven { method: "the same code".to_owned() },
            None => Likeness::Unknown {
                reason: "unsupported",
                detail: "the result holds a function".to_owned(),
            },
        };
        Compared { name: other.name.clone(), hash: hash.to_string(), likeness }
    };
    let mut functions = Vec::from_iter(tests.into_iter().enumerate().map(compare));
    functions.sort_by_key(|function| function.likeness.rank());
    let is_open = |it: &Compared| (1..3).contains(&it.likeness.rank());
    Ok(Equivalents {
        format: "oath-find-equiv/1",
        query: naming.name.clone(),
        at_int: func.type_params > 0,
        timed_out: !job.may_run(deadline) && functions.iter().any(is_open),
        functions,
        details: options.details,
    })
}

/// Datatypes of one shape share a hash. Two copies of `List` are alike, and `Color` and `Light` not.
fn means_the_same_types(ty: &Ty, a: &Naming, b: &Naming) -> bool {
    let is_alike = match ty {
        Ty::Data(hash, _) => {
            let [a, b] = [a, b].map(|naming| naming.references.to(hash).first());
            a.zip(b).is_none_or(|(a, b)| a.constructors == b.constructors)
        }
        _ => true,
    };
    is_alike && ty.children().all(|part| means_the_same_types(part, a, b))
}

impl Likeness {
    /// Its place in the order in which they are listed, from 0.
    pub fn rank(&self) -> usize {
        match self {
            Self::Proven { .. } => 0,
            Self::Tested { .. } => 1,
            Self::Unknown { .. } => 2,
            Self::Different { .. } => 3,
        }
    }
}

/// The claim that the query, which has `naming`, and another function agree.
struct Pair<'a> {
    program: &'a Program,
    naming: &'a Naming,
    claim: PropertyId,
}

type Results = [std::result::Result<Value, EvalError>; 2];

impl Pair<'_> {
    fn prop(&self) -> &Prop {
        &self.program.props(self.claim.definition)[0]
    }

    fn run(&self, arguments: &[Value]) -> Results {
        let calls = Vec::from_iter(self.prop().body.children());
        [0, 1].map(|side| eval(&self.program.env, calls[side], None, arguments, FUEL))
    }

    /// An error differs from a value, and running out of fuel from nothing.
    fn difference(&self, arguments: &[Value], results: &Results) -> Option<Likeness> {
        match results {
            [Ok(a), Ok(b)] if a != b => {}
            [Ok(_), Err(error)] | [Err(error), Ok(_)] if !error.is_limit() => {}
            _ => return None,
        }
        let printer = self.program.printer().named(self.naming);
        let input = |(at, value)| Input {
            name: self.naming.param_names.get(at).cloned().unwrap_or(format!("x{}", at + 1)),
            value: printer.value(value),
        };
        let results = results.each_ref().map(|result| match result {
            Ok(value) => printer.value(value),
            Err(error) => format!("an error: {error}"),
        });
        let arguments = arguments.iter().enumerate().map(input).collect();
        Some(Likeness::Different { arguments, results })
    }

    /// The number of cases in which both gave the same value, unless one tells them apart.
    fn test(&self, seed: Hash, go_on: impl Fn() -> bool) -> std::result::Result<usize, Likeness> {
        let (binders, mut agreed, mut exhausted) = (&self.prop().binders, 0, 0);
        for case in 0..if binders.is_empty() { 1 } else { CASES } {
            if exhausted >= PATIENCE || !go_on() {
                break;
            }
            let Ok(arguments) = inputs(&self.program.env, seed, 0, case, binders) else { continue };
            let results = self.run(&arguments);
            self.difference(&arguments, &results).map_or(Ok(()), Err)?;
            agreed += usize::from(results.iter().all(|result| result.is_ok()));
            exhausted += usize::from(
                results.iter().any(|it| it.as_ref().is_err_and(|error| error.is_limit())),
            );
        }
        Ok(agreed)
    }

    fn likeness(&self, outcome: &Outcome, cases: usize) -> Likeness {
        let value = |term: &Term| eval(&self.program.env, term, None, &[], FUEL).ok();
        if let Verdict::Refuted(terms) | Verdict::Open(Reason::MayRaise { inputs: Some(terms), .. }) =
            &outcome.verdict
            && let Some(arguments) = terms.iter().map(value).collect::<Option<Vec<_>>>()
            && let Some(different) = self.difference(&arguments, &self.run(&arguments))
        {
            return different;
        }
        let naming =
            Naming { binder_names: vec![self.naming.param_names.clone()], ..Naming::default() };
        match Row::new(self.program, &naming, outcome).verdict {
            RowVerdict::Proven { method, .. } => Likeness::Proven { method },
            RowVerdict::NoVerdict { reason, detail, .. } if cases > 0 => {
                Likeness::Tested { cases, reason, detail }
            }
            RowVerdict::NoVerdict { reason, detail, .. } => Likeness::Unknown { reason, detail },
            RowVerdict::Refuted { inputs, .. } => {
                let results = ["one value", "another"].map(str::to_owned);
                Likeness::Different { arguments: inputs, results }
            }
        }
    }
}
