//! An open case, with a variable in place of each call that the induction only assumes things of.

use oath_kernel::logic::{Expr, Fun, Sort};
use oath_kernel::proof::Claim;
use oath_lemmas::terms::{
    Bindings, PATTERN, as_pattern, callee, contains, distinct, functions, guards, horn,
    implication, inlined, is_recursive, is_stored, reachable, replaced, unknowns, variables,
    without_safety,
};
use oath_lemmas::tuning::TUNING;

use crate::present::{Folder, Opener};
use crate::state::OpenCase;

/// The most instances of one law.
const MOST_INSTANCES: usize = 64;

/// A call whose value the proof cannot work out.
#[derive(Clone)]
pub struct Unknown {
    pub variable: Expr,
    pub call: Expr,
    /// The call as the author wrote it.
    pub written: Expr,
    /// What the hypothesis on it asks of its arguments.
    pub premises: Vec<Expr>,
}

pub struct Step {
    pub instance: Vec<Expr>,
    /// The case's conditions, and the statement's own.
    pub premises: Vec<Expr>,
    /// Each hypothesis, after the condition under which it applies.
    pub hypotheses: Vec<(Expr, Expr)>,
    pub goal: Expr,
    pub unknowns: Vec<Unknown>,
    /// The hypotheses again, with pattern variables for whatever may be anything.
    general: Vec<Expr>,
    opener: Opener,
}

/// Which calls become unknowns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// Those that the hypotheses speak of.
    Assumed,
    /// Any other that leads to a recursion too, since the proof has to be told what that does.
    All,
}

impl Step {
    pub fn new(claim: &Claim, case: &OpenCase, doubt: Doubt, folder: &Folder) -> Self {
        let formula = folder.fold(&without_safety(claim.body()));
        let mut opener = Opener::new(&case.instance, case.subject.as_ref());
        let (mut written, goal) = horn(&formula.substitute(&case.instance));
        let goal = opener.open(&goal);
        written.extend(case.assumptions.iter().map(without_safety));
        let opened: Vec<Expr> = written.iter().map(|premise| opener.open(premise)).collect();
        let as_written: Vec<Expr> =
            case.hypotheses.iter().map(|it| formula.substitute(&it.args)).collect();
        let assumed: Vec<Expr> = as_written.iter().map(|it| opener.unwrapped(it)).collect();

        let needed = implication(&opened, &goal);
        let parts = assumed.iter().chain(&case.instance).chain([&needed]);
        let unused = parts.map(Expr::scope).max().unwrap_or(0) as usize;
        let calls = opaque_calls(&needed, &assumed, &case.instance, doubt);
        let unknown = |(at, call): (usize, &Expr)| {
            let mut forms = as_written.iter().flat_map(Expr::subterms);
            let written = forms.find(|term| opener.unwrapped(term) == *call).unwrap_or(call);
            let hypothesis = assumed.iter().find(|hypothesis| contains(hypothesis, call));
            let mut premises = hypothesis.map_or(opened.clone(), |hypothesis| horn(hypothesis).0);
            premises.retain(|premise| calls.iter().all(|call| !contains(premise, call)));
            let variable = Expr::var(unused + at, call.sort());
            Unknown { variable, call: call.clone(), written: written.clone(), premises }
        };
        let unknowns: Vec<Unknown> = calls.iter().enumerate().map(unknown).collect();

        // A formula that holds no unknown reads best as the author wrote it.
        let named = |(written, opened): (&Expr, &Expr)| {
            let named = unknowns.iter().fold(opened.clone(), |formula, unknown| {
                replaced(&formula, &unknown.call, &unknown.variable)
            });
            if named == *opened { written.clone() } else { named }
        };
        let guards = case.hypotheses.iter().map(|it| folder.fold(&without_safety(&it.guard)));
        let general = case.hypotheses.iter().map(|hypothesis| {
            let arg = |(at, arg): (usize, &Expr)| match hypothesis.fixed.contains(&at) {
                true => arg.clone(),
                false => Expr::var(PATTERN + at, arg.sort()),
            };
            let args: Vec<Expr> = hypothesis.args.iter().enumerate().map(arg).collect();
            without_safety(&hypothesis.guard).implies(&formula.substitute(&args))
        });
        Self {
            instance: case.instance.clone(),
            premises: written.iter().zip(&opened).map(named).collect(),
            hypotheses: guards.zip(as_written.iter().zip(&assumed).map(named)).collect(),
            goal: named((&goal, &goal)),
            general: general.collect(),
            unknowns,
            opener,
        }
    }

    /// That the case holds whatever the unknowns are.
    pub fn formula(&self) -> Expr {
        let hypotheses = self.hypotheses.iter().map(|(guard, formula)| guard.implies(formula));
        implication(&hypotheses.chain(self.premises.clone()).collect::<Vec<_>>(), &self.goal)
    }

    /// What the hypotheses say of the unknowns at other values than the case's own.
    pub fn further_hypotheses(&self) -> Vec<Expr> {
        self.general.iter().flat_map(|law| self.instances(law)).collect()
    }

    /// What `lemma` says of the unknowns.
    pub fn consequences(&self, lemma: &Claim) -> Vec<Expr> {
        self.instances(&as_pattern(&without_safety(lemma.body())))
    }

    fn instances(&self, law: &Expr) -> Vec<Expr> {
        let law = inlined(&self.opener.unwrapped(law));
        let calls: Vec<Expr> = self.unknowns.iter().map(|it| inlined(&it.call)).collect();
        let mut found = Vec::new();
        for part in law.subterms().into_iter().filter(|part| callee(part).is_some()) {
            for bindings in calls.iter().filter_map(|call| Bindings::matching(part, call)) {
                let named = calls
                    .iter()
                    .zip(&self.unknowns)
                    .fold(bindings.apply(&law), |formula, (call, unknown)| {
                        replaced(&formula, call, &unknown.variable)
                    });
                found.extend(self.at_own_values(named));
            }
        }
        // Another call of an unknown's function would be run, and so tell what the proof cannot know.
        let doubted = Vec::from_iter(calls.iter().filter_map(callee));
        found.retain(|fact| functions(fact).iter().all(|fun| !doubted.contains(fun)));
        distinct(found)
    }

    /// `law` with the case's variables, and the fields of its events, for its pattern variables.
    fn at_own_values(&self, law: Expr) -> Vec<Expr> {
        let own = distinct(self.instance.iter().flat_map(variables));
        let flat = own.iter().filter(|variable| !is_recursive(variable.sort()));
        let fields = flat.flat_map(|it| (0..it.sort().ctors().len()).flat_map(|at| it.fields(at)));
        let values: Vec<Expr> = own.iter().cloned().chain(fields).collect();
        let mut all = vec![law.clone()];
        for spare in unknowns(&law) {
            let fitting = || values.iter().filter(|value| value.sort() == spare.sort());
            let pairs = all.iter().flat_map(|law| fitting().map(move |value| (law, value)));
            let with = |(law, value): (&Expr, &Expr)| {
                implication(&guards(value), &replaced(law, &spare, value))
            };
            all = pairs.take(MOST_INSTANCES).map(with).collect();
        }
        all
    }
}

/// The innermost calls in `needed` that are in doubt.
fn opaque_calls(needed: &Expr, assumed: &[Expr], instance: &[Expr], doubt: Doubt) -> Vec<Expr> {
    let is_doubted = |call: &&Expr| {
        let Some(fun) = callee(call).filter(|fun| is_stored(*fun)) else { return false };
        let recurs = |fun: &Fun| fun.definition().recursive;
        call.sort() != Sort::bool()
            && call.scope() > 0
            && instance.iter().all(|value| !contains(value, call))
            && match doubt {
                Doubt::Assumed => recurs(&fun) && assumed.iter().any(|it| contains(it, call)),
                Doubt::All => reachable([fun], TUNING.horizon).iter().any(recurs),
            }
    };
    let mut calls: Vec<&Expr> = needed.subterms().into_iter().filter(is_doubted).collect();
    // A number that is only counted off the inputs is better known than any that is built.
    if calls.iter().any(|call| !call.sort().ctors().is_empty()) {
        calls.retain(|call| !call.sort().ctors().is_empty());
    }
    let is_innermost =
        |call: &&&Expr| calls.iter().all(|other| other == *call || !contains(call, other));
    calls.iter().filter(is_innermost).map(|call| (*call).clone()).collect()
}
