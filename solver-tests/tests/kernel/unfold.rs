//! Ground instances of the definitions that some formulas lead to.

use std::collections::{HashSet, VecDeque};

use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::{Instance, Source, View, evaluate};

use crate::support::on_large_stack;

/// What a walk through the formulas and the definitions met.
#[derive(Default)]
pub struct Unfolded {
    pub instances: Vec<Instance>,
    pub terms: Vec<Expr>,
}

/// The value of `term` where the variables have these values, as far as they decide it.
pub fn value_at(term: &Expr, values: &[Expr]) -> Option<Expr> {
    on_large_stack(|| evaluate(&term.substitute(values), &View::default(), &mut 5_000))
}

/// About `limit` instances at most, nearest first. It skips the branches that `values` rule out.
pub fn unfold(formulas: &[Expr], values: &[Expr], limit: usize) -> Unfolded {
    on_large_stack(|| {
        let mut walk = Walk { values, pending: formulas.to_vec().into(), ..Walk::default() };
        while let Some(term) = walk.pending.pop_front() {
            if walk.found.instances.len() < limit && walk.seen.insert(term.clone()) {
                walk.visit(&term);
                walk.found.terms.push(term);
            }
        }
        walk.found
    })
}

#[derive(Default)]
struct Walk<'a> {
    values: &'a [Expr],
    pending: VecDeque<Expr>,
    seen: HashSet<Expr>,
    /// Each lambda and each application so far, beside the value of its function.
    lambdas: Vec<(Option<Expr>, Expr)>,
    applications: Vec<(Option<Expr>, Expr)>,
    found: Unfolded,
}

impl Walk<'_> {
    fn visit(&mut self, term: &Expr) {
        let args = term.args();
        match *term.op() {
            Op::Ite => {
                if let Some(truth) = value_at(&args[0], self.values).and_then(|test| test.as_bool())
                {
                    return self
                        .pending
                        .extend([&args[0], &args[2 - usize::from(truth)]].map(Expr::clone));
                }
            }
            Op::Call(fun) => self.define(fun, args),
            Op::Always => {
                let exception = Fun::exception(args[0].sort().parts()[0]);
                self.pending.push_back(exception.call(args.to_vec()));
            }
            Op::Lambda(_) => {
                let lambda = (value_at(term, self.values), term.clone());
                self.pending.extend(self.applications.iter().filter_map(|at| call(&lambda, at)));
                self.lambdas.push(lambda);
            }
            Op::Apply => {
                let at = (value_at(&args[0], self.values), term.clone());
                self.pending.extend(self.lambdas.iter().filter_map(|lambda| call(lambda, &at)));
                self.applications.push(at);
            }
            _ => {}
        }
        self.pending.extend(args.iter().cloned());
    }

    fn define(&mut self, fun: Fun, args: &[Expr]) {
        let definition = fun.definition();
        let known =
            [(Source::Equation(fun), &definition.body), (Source::Fact(fun), &definition.fact)];
        for (source, formula) in known {
            if let Some(formula) = formula {
                self.found.instances.push(Instance { source, args: args.to_vec() });
                self.pending.extend([formula, &definition.guard].map(|part| part.substitute(args)));
            }
        }
    }
}

/// The call of the lambda's closure that the application comes to, if it applies that lambda.
fn call(lambda: &(Option<Expr>, Expr), application: &(Option<Expr>, Expr)) -> Option<Expr> {
    let Op::Lambda(closure) = lambda.1.op() else { return None };
    let args = [lambda.1.args(), &application.1.args()[1..]].concat();
    (lambda.0.is_some() && lambda.0 == application.0).then(|| closure.call(args))
}
