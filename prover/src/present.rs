//! Turns the logic's expressions back into Oath terms, for people and for the evaluator.

use std::sync::Arc;

use oath_kernel::lang::{Env, Hash, Prim, Prop, Term, Ty};
use oath_kernel::logic::{Expr, FunKind, Op, Shape, Sort};
use oath_kernel::proof::{Claim, Order};
use oath_lemmas::terms::{distinct, replaced, var_index, variables};
use rustc_hash::FxHashMap;

use crate::state::{Cause, Report, Stuck};
use crate::{Limit, Method, Reason, StuckCase};

const LARGEST_SHOWN: u32 = 200_000;

/// Spells expressions with the definitions that a property can see.
pub struct Presenter<'a> {
    env: &'a Env,
    by_code: FxHashMap<Hash, Hash>,
}

impl<'a> Presenter<'a> {
    /// Where several definitions share their code, the first of `nearby` is named.
    pub fn new(env: &'a Env, nearby: &[Hash]) -> Self {
        let codes = nearby.iter().rev().filter_map(|hash| Some((env.code_hash(hash)?, *hash)));
        Self { env, by_code: codes.collect() }
    }

    /// Names code as the definitions that `definition` reaches do.
    pub fn around(env: &'a Env, definition: Hash) -> Self {
        Self::new(env, &crate::run::nearby(env, definition))
    }

    /// The definition that has this code.
    pub fn definition(&self, code: Hash) -> Hash {
        self.by_code.get(&code).copied().or_else(|| self.env.by_code(&code)).unwrap_or(code)
    }

    /// The rule that an induction in this order, or none, is reported as.
    pub fn method(&self, order: &Option<Order>) -> Method {
        match order {
            None => Method::Direct,
            Some(Order::Structural(binders)) => Method::Induction(binders.clone()),
            Some(Order::Recursion(fun, _)) => match fun.kind() {
                FunKind::Stored(code, _) => Method::Recursion(self.definition(*code)),
                _ => Method::Measure,
            },
            Some(Order::Measure(_)) => Method::Measure,
        }
    }

    /// Why `claim` has no verdict, by the report of its search.
    pub(crate) fn reason(&self, report: &Report, claim: &Claim) -> Reason {
        match &report.cause {
            Cause::Stuck => Reason::Stuck(
                report.stuck.as_ref().and_then(|stuck| self.case(claim.variables(), stuck)),
            ),
            Cause::Resources => Reason::Budget(Limit::Resources),
            Cause::Watchdog => Reason::Budget(Limit::Watchdog),
            Cause::Memory => Reason::Budget(Limit::Memory),
            Cause::Interrupted => Reason::Budget(Limit::Interrupted),
            Cause::NoSearch => Reason::Budget(Limit::NoSearch),
            Cause::Termination(code) => {
                Reason::Termination(self.definition(code.parse().unwrap_or(Hash([0; 32]))))
            }
            Cause::MayRaise(error) => {
                let inputs = report
                    .inputs
                    .iter()
                    .map(|input| self.term(input, &[]))
                    .collect::<Option<Vec<_>>>();
                Reason::MayRaise {
                    error: error.clone(),
                    inputs: inputs.filter(|found| found.len() == claim.variables().len()),
                }
            }
            Cause::Aborted(words) => Reason::Aborted(words.clone()),
        }
    }

    /// A case of a claim with these binders.
    pub(crate) fn case(
        &self,
        binders: &[Sort],
        Stuck { instance, know, need }: &Stuck,
    ) -> Option<StuckCase> {
        let others = instance.iter().chain(know).chain([need]).flat_map(variables);
        let scope = distinct(Expr::vars(0, binders).into_iter().chain(others));
        let split = instance.iter().enumerate().filter(|(_, value)| var_index(value).is_none());
        Some(StuckCase {
            variables: scope.iter().map(|variable| variable.sort().ty().clone()).collect(),
            case: split.filter_map(|(at, value)| Some((at, self.term(value, &scope)?))).collect(),
            know: know.iter().filter_map(|formula| self.term(formula, &scope)).collect(),
            need: self.term(need, &scope)?,
        })
    }

    /// The claim as a property, if Oath can spell it.
    pub fn prop(&self, claim: &Claim) -> Option<Prop> {
        let binders = claim.variables().iter().map(|sort| sort.ty().clone()).collect();
        Some(Prop { binders, body: self.term(claim.body(), &Expr::vars(0, claim.variables()))? })
    }

    /// The term for `expr` under binders for `scope`, if Oath can spell it.
    pub fn term(&self, expr: &Expr, scope: &[Expr]) -> Option<Term> {
        if expr.size() > LARGEST_SHOWN {
            return None;
        }
        let args =
            || expr.args().iter().map(|arg| self.term(arg, scope)).collect::<Option<Vec<_>>>();
        let apply = |head: Term, args: Vec<Term>| {
            args.into_iter().fold(head, |f, a| Term::App(f.into(), a.into()))
        };
        Some(match expr.op() {
            Op::Var(..) => Term::Var(scope.iter().rev().position(|bound| bound == expr)? as u32),
            Op::Int(n) => Term::Int(n.clone()),
            Op::Bool(truth) => Term::Bool(*truth),
            Op::Rat(q) => Term::Rat(q.clone()),
            Op::Float(x) => Term::Float(*x),
            Op::Prim(Prim::Not)
                if *expr.args()[0].op() == Op::Prim(Prim::Le)
                    && *expr.args()[0].args()[0].sort().ty() == Ty::Int =>
            {
                let [left, right] = expr.args()[0].args() else { return None };
                self.term(&right.binary(Prim::Lt, left), scope)?
            }
            Op::Prim(prim) => Term::Prim(*prim, args()?),
            Op::Ite if matches!(expr.args()[0].op(), Op::Is(_)) => {
                self.matching(expr, &expr.args()[0].args()[0], scope)?
            }
            Op::Ite => {
                let [test, yes, no] = <[Term; 3]>::try_from(args()?).ok()?.map(Arc::new);
                Term::If(test, yes, no)
            }
            Op::Ctor(sort, ctor) => match sort.ty() {
                Ty::Data(hash, types) => Term::Ctor(*hash, *ctor as u32, types.clone(), args()?),
                Ty::Record(fields) => {
                    Term::Record(fields.iter().map(|(name, _)| name.clone()).zip(args()?).collect())
                }
                _ => return None,
            },
            Op::Sel(_, field) => match expr.args()[0].sort() {
                sort if sort.ctors().len() > 1 => return None,
                sort => match sort.ty() {
                    Ty::Record(fields) => {
                        Term::Field(args()?.pop()?.into(), fields[*field].0.clone())
                    }
                    _ => self.matching(expr, &expr.args()[0], scope)?,
                },
            },
            Op::Is(_) => self.matching(expr, &expr.args()[0], scope)?,
            Op::Call(fun) => match fun.kind() {
                // An invented function has no name.
                FunKind::Stored(code, types) if self.env.by_code(code).is_some() => {
                    apply(Term::Ref(self.definition(*code), types.clone()), args()?)
                }
                FunKind::Hmac => Term::Prim(Prim::HmacSha256, args()?),
                _ => return None,
            },
            Op::Apply => {
                let mut args = args()?;
                apply(args.remove(0), args)
            }
            Op::Lambda(_) => {
                let Shape::Arrow(from, _) = *expr.sort().shape() else { return None };
                let param = Expr::var(unused(scope), from);
                let body = Expr::new(Op::Apply, vec![expr.clone(), param.clone()]);
                Term::Lam(from.ty().clone(), self.term(&body, &[scope, &[param]].concat())?.into())
            }
            Op::Finite | Op::Always => return None,
        })
    }

    /// `expr` as a match on `value`, which decides every test and field of it.
    fn matching(&self, expr: &Expr, value: &Expr, scope: &[Expr]) -> Option<Term> {
        let Ty::Data(hash, _) = value.sort().ty() else { return None };
        let arm = |(ctor, sorts): (usize, &Vec<_>)| {
            let fields = Expr::vars(unused(scope), sorts);
            let shape = Expr::new(Op::Ctor(value.sort(), ctor), fields.clone());
            self.term(&replaced(expr, value, &shape), &[scope, &fields].concat())
        };
        let arms = value.sort().ctors().iter().enumerate().map(arm).collect::<Option<_>>()?;
        Some(Term::Match(*hash, self.term(value, scope)?.into(), arms))
    }
}

fn unused(scope: &[Expr]) -> usize {
    scope.iter().map(Expr::scope).max().unwrap_or(0) as usize
}
