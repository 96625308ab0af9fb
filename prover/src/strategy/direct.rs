//! Proofs with no induction: by evaluation, by unfolding, or from the contracts of the calls.

use std::rc::Rc;

use oath_kernel::logic::{Expr, Sort};
use oath_kernel::proof::Arithmetic;
use oath_lemmas::terms::{code, functions, is_nonlinear, is_recursive, reachable, variables};
use oath_lemmas::tuning::TUNING;

use super::{Closing, Context, Scheme, Statement, Step, Strategy};

/// A closed term this large is a literal that is worth running through.
const LONG_LITERAL: u32 = 100;

/// What it takes to evaluate a short function on each part of such a literal.
const WORK_PER_TERM: u64 = 40;

pub struct Direct;

impl Strategy for Direct {
    fn propose(&self, goal: &Statement, _: &mut Context) -> Vec<Step> {
        let scheme = Rc::new(Scheme::whole(goal.claim));
        let step = |cost, closing| Step::new("direct", cost, &scheme, closing);
        let recurs = reachable(functions(&goal.plain), TUNING.horizon)
            .iter()
            .any(|fun| fun.definition().recursive);
        let parts: Vec<&Expr> = code(&goal.plain).into_iter().flat_map(Expr::subterms).collect();
        let multiplies = parts.iter().copied().any(is_nonlinear);
        let mut steps = Vec::new();
        // The solver decides floats bit by bit. That takes what it takes, and instances only add bits.
        let is_bitwise =
            !recurs && !multiplies && parts.iter().any(|term| term.sort() == Sort::float());
        if is_bitwise {
            steps.push(Step { work: TUNING.bitwise_work, ..step(0, Closing::Evaluation) });
        } else if !multiplies
            && (!recurs || parts.iter().any(|term| term.scope() == 0 && term.size() > LONG_LITERAL))
        {
            // An evaluation that is cut short starts again from nothing.
            let work = TUNING.plain_work.max(WORK_PER_TERM * parts.len() as u64);
            steps.push(Step { work, ..step(0, Closing::Evaluation) });
        }
        let late = if goal.is_stated || !recurs || goal.is_about_builder() { 0 } else { 3 };
        // Z3 can take a NaN inside a datatype for one of many, unless the datatype is taken apart.
        let is_box = |variable: &&Expr| {
            !is_recursive(variable.sort())
                && variable.sort().ctors().concat().contains(&Sort::float())
        };
        if let Some(boxed) = variables(&goal.plain).iter().find(is_box).filter(|_| !recurs) {
            steps.extend(
                Scheme::by_cases(goal.claim, boxed)
                    .map(|scheme| Step::new("direct", 1, &Rc::new(scheme), Closing::Evaluation)),
            );
        }
        let reach = if recurs { TUNING.plain_reach } else { TUNING.deep_reach };
        steps.push(step(late + 4 * u32::from(is_bitwise), Closing::Instances(reach)));
        if recurs {
            steps.push(step(3 + 2 * late, Closing::Guesses));
            let unrolled = step(7 + 2 * late, Closing::Instances(TUNING.deep_reach));
            // A builder has no recursion, so unfolding is all that there is to it.
            steps.push(if goal.is_about_builder() {
                Step { cost: 3, work: TUNING.guessing_work, ..unrolled }
            } else {
                unrolled
            });
        }
        if multiplies {
            let last = if recurs {
                step(12, Closing::Instances(TUNING.guessing_reach))
            } else {
                step(2, Closing::Evaluation)
            };
            steps.push(Step { arithmetic: Arithmetic::Exact, ..last });
        }
        steps
    }
}
