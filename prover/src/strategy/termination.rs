//! Induction on a measure, for a claim that says a call ends.

use oath_kernel::logic::{Expr, Fun, FunKind, SelfCall};
use oath_kernel::proof::{Claim, Order};
use oath_lemmas::terms::{
    callee, changes, claim_at, claim_of, conjuncts, contains, distinct, horn, implication,
    var_index,
};
use oath_lemmas::testing::{Tester, Val};

use super::induction::scheme;
use super::{Context, Statement, Step, Strategy, measures};

const MOST_MEASURES: usize = 3;
const TESTS: usize = 200;

pub struct Termination;

impl Strategy for Termination {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        let mut steps = Vec::new();
        for safety in goal.plain.subterms() {
            let Some(&FunKind::Safe(fun)) = callee(safety).map(Fun::kind) else { continue };
            let call = fun.call(safety.args().to_vec());
            let is_on_variables = (0..call.args().len())
                .all(|at| !changes(fun, at) || var_index(&call.args()[at]).is_some());
            if fun.definition().guard.as_bool() == Some(true) || !is_on_variables {
                continue;
            }
            // Where it ends only on some inputs, the claim's premise says which.
            let (is_total, premises) =
                (*goal.claim == Claim::total(fun), premises_of(&goal.plain, safety));
            for (rank, measure) in
                (0..).zip(plausible(fun, call.args(), &premises, &mut context.explorer.tester))
            {
                let order = Order::Measure(
                    measure.iter().map(|term| term.substitute(call.args())).collect(),
                );
                let mut scheme = scheme(goal.claim, order, Some(&call), &[]);
                // That each call descends is a statement of its own, with an induction of its own.
                let falls = descends(fun, &measure, call.args());
                if is_total
                    && falls.scope() as usize <= fun.params().len()
                    && falls.as_bool().is_none()
                {
                    for branch in &mut scheme.branches {
                        branch.given.push(claim_at(&falls, &branch.case.instance));
                    }
                }
                steps.extend(Step::both(
                    "termination",
                    scheme,
                    3 * rank,
                    3 * rank + if is_total { 6 } else { 2 },
                ));
            }
        }
        steps
    }
}

/// The conditions under which `formula` asks for `safety`.
fn premises_of(formula: &Expr, safety: &Expr) -> Vec<Expr> {
    let part = conjuncts(formula).into_iter().find(|part| contains(part, safety));
    part.map(|part| horn(&part).0).unwrap_or_default()
}

/// That each call which `fun` makes of itself on `args` lowers `measure`.
fn descends(fun: Fun, measure: &[Expr], args: &[Expr]) -> Expr {
    Expr::all(distinct(fun.definition().calls.iter().map(|call| lowers(fun, call, measure, args))))
}

fn lowers(fun: Fun, call: &SelfCall, measure: &[Expr], args: &[Expr]) -> Expr {
    let below = Order::Measure(measure.to_vec()).below(&call.args, &Expr::vars(0, fun.params()));
    // A lambda's parameter must not be taken for one of the claim's variables.
    implication(&call.path, &below).replace(&mut |term| {
        let index = var_index(term)?;
        Some(args.get(index).cloned().unwrap_or_else(|| Expr::var(1_000 + index, term.sort())))
    })
}

/// Whether no test finds `formula` false. Its conditions need never be met.
fn may_hold(formula: &Expr, tester: &mut Tester) -> bool {
    let claim = claim_of(formula);
    let (rows, program) =
        (tester.rows(claim.variables(), TESTS), tester.machine.compile(claim.body()));
    rows[..TESTS].iter().all(|row| tester.machine.run(&program, row) != Val::FALSE)
}

/// The first few measures that no test finds a call raising.
fn plausible(fun: Fun, args: &[Expr], premises: &[Expr], tester: &mut Tester) -> Vec<Vec<Expr>> {
    let holds = |measure: &Vec<Expr>| {
        may_hold(&implication(premises, &descends(fun, measure, args)), tester)
    };
    measures::candidates(fun).into_iter().filter(holds).take(MOST_MEASURES).collect()
}

/// Claims of which any one shows that the recursion of `fun` ends.
pub fn descent_claims(fun: Fun, tester: &mut Tester) -> Vec<Claim> {
    let params = Expr::vars(0, fun.params());
    plausible(fun, &params, &[], tester)
        .iter()
        .map(|measure| claim_of(&descends(fun, measure, &params)))
        .collect()
}

/// The calls that tests find rising under the measure that suits the most calls.
pub fn rising_calls(fun: Fun, tester: &mut Tester) -> Vec<&'static SelfCall> {
    let (params, calls) = (Expr::vars(0, fun.params()), &fun.definition().calls);
    let rising = |measure: Vec<Expr>| -> Vec<_> {
        calls
            .iter()
            .filter(|call| !may_hold(&lowers(fun, call, &measure, &params), tester))
            .collect()
    };
    measures::candidates(fun)
        .into_iter()
        .map(rising)
        .min_by_key(Vec::len)
        .unwrap_or_else(|| calls.iter().collect())
}
