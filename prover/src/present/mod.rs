//! Turns the logic's expressions back into Oath terms, for people and for the evaluator.

mod folding;
mod helpers;
mod opening;

use std::cell::RefCell;
use std::sync::Arc;

use oath_kernel::lang::{Env, Hash, Prim, Prop, Term, Ty};
use oath_kernel::logic::{Expr, Fun, FunKind, Op, Shape, Sort};
use oath_kernel::proof::Claim;
use oath_lemmas::invent::Inventions;
use oath_lemmas::terms::{callee, distinct, replaced, var_index, variables};
use rustc_hash::FxHashMap;

use crate::state::{Cause, Induction, Report, Stuck};
use crate::{FailedStep, Helper, Limit, Method, Reason, StuckCase};

pub(crate) use folding::Folder;
pub(crate) use opening::Opener;

const LARGEST_SHOWN: u32 = 200_000;

/// Spells expressions with the definitions that a property can see.
pub struct Presenter<'a> {
    env: &'a Env,
    by_code: FxHashMap<Hash, Hash>,
    /// Set if terms may call functions that the program lacks. Those met so far are the helpers.
    inventions: Option<&'a Inventions>,
    helpers: RefCell<FxHashMap<Hash, Helper>>,
}

impl<'a> Presenter<'a> {
    /// Where several definitions share their code, the first of `nearby` is named.
    pub fn new(env: &'a Env, nearby: &[Hash]) -> Self {
        let codes = nearby.iter().rev().filter_map(|hash| Some((env.code_hash(hash)?, *hash)));
        Self { env, by_code: codes.collect(), inventions: None, helpers: RefCell::default() }
    }

    /// One that also spells calls of invented functions, for a caller that shows their definitions.
    pub(crate) fn with_helpers(self, inventions: &'a Inventions) -> Self {
        Self { inventions: Some(inventions), ..self }
    }

    /// Names code as the definitions that `definition` reaches do.
    pub fn around(env: &'a Env, definition: Hash) -> Self {
        Self::new(env, &crate::run::nearby(env, definition))
    }

    /// The definition that has this code.
    pub fn definition(&self, code: Hash) -> Hash {
        self.by_code.get(&code).copied().or_else(|| self.env.by_code(&code)).unwrap_or(code)
    }

    /// The rule that an induction, or none, is reported as.
    pub(crate) fn method(&self, induction: &Induction) -> Method {
        match induction {
            Induction::None => Method::Direct,
            Induction::Structural(binders) => Method::Induction(binders.clone()),
            Induction::FromLast(binder) => Method::FromLast(*binder),
            Induction::Recursion(code) => code
                .parse()
                .map_or(Method::Measure, |code| Method::Recursion(self.definition(code))),
            Induction::Measure => Method::Measure,
        }
    }

    /// What to call `fun`, if it is an invented function.
    pub(crate) fn invented_name(&self, fun: Fun) -> Option<&'static str> {
        let FunKind::Stored(code, _) = fun.kind() else { return None };
        let inventions = self.inventions.filter(|_| self.env.by_code(code).is_none())?;
        Some(helpers::name(fun, inventions).0)
    }

    /// Why `claim` has no verdict, by the report of its search.
    pub(crate) fn reason(&self, report: &Report, claim: &Claim) -> Reason {
        match &report.cause {
            Cause::Stuck => Reason::Stuck(
                report
                    .stuck
                    .as_ref()
                    .and_then(|stuck| self.case(claim.variables(), stuck))
                    .map(Box::new),
            ),
            Cause::Step(step) => {
                Reason::Stuck(Some(self.failed(step, report.stuck.as_ref()).into()))
            }
            Cause::Resources => Reason::Budget(Limit::Resources),
            Cause::Watchdog => Reason::Budget(Limit::Watchdog),
            Cause::Memory => Reason::Budget(Limit::Memory),
            Cause::Interrupted => Reason::Budget(Limit::Interrupted),
            Cause::NoSearch => Reason::Budget(Limit::NoSearch),
            Cause::Termination(code) => {
                Reason::Termination(self.definition(code.parse().unwrap_or(Hash([0; 32]))))
            }
            Cause::MayRaise(error) => Reason::MayRaise { error: error.clone(), inputs: None },
            Cause::Aborted(words) => Reason::Aborted(words.clone()),
        }
    }

    /// The case in which `step` fails. Its instance has a value for each variable of the case.
    fn failed(&self, step: &FailedStep, stuck: Option<&Stuck>) -> StuckCase {
        let sorts = |stuck: &Stuck| Vec::from_iter(stuck.instance.iter().map(Expr::sort));
        let case = stuck.and_then(|stuck| self.case(&sorts(stuck), stuck)).unwrap_or_else(|| {
            let (variables, case, know, helpers) = Default::default();
            StuckCase { variables, case, know, need: Term::Bool(true), helpers, step: None }
        });
        StuckCase { step: Some(Box::new(step.clone())), ..case }
    }

    /// A case of a claim with these binders.
    pub(crate) fn case(&self, binders: &[Sort], stuck: &Stuck) -> Option<StuckCase> {
        let Stuck { instance, know, need } = stuck;
        let others = instance.iter().chain(know).chain([need]).flat_map(variables);
        self.case_over(&distinct(Expr::vars(0, binders).into_iter().chain(others)), stuck)
    }

    /// A case over `scope`, which starts with its claim's binders.
    pub(crate) fn case_over(
        &self,
        scope: &[Expr],
        Stuck { instance, know, need }: &Stuck,
    ) -> Option<StuckCase> {
        let split = instance.iter().enumerate().filter(|(_, value)| var_index(value).is_none());
        let mut case = StuckCase {
            variables: scope.iter().map(|variable| variable.sort().ty().clone()).collect(),
            case: split.filter_map(|(at, value)| Some((at, self.term(value, scope)?))).collect(),
            know: know.iter().filter_map(|formula| self.term(formula, scope)).collect(),
            need: self.term(need, scope)?,
            helpers: Vec::new(),
            step: None,
        };
        let shapes = case.case.iter().map(|(_, shape)| shape);
        case.helpers = self.helpers_of(shapes.chain(&case.know).chain([&case.need]));
        Some(case)
    }

    /// The claim as a property, if Oath can spell it.
    pub fn prop(&self, claim: &Claim) -> Option<Prop> {
        let binders = claim.variables().iter().map(|sort| sort.ty().clone()).collect();
        let body =
            Some(without_owed_safety(claim.body())).filter(|body| body.as_bool().is_none())?;
        Some(Prop { binders, body: self.term(&body, &Expr::vars(0, claim.variables()))? })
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
                if matches!(expr.args()[0].op(), Op::Prim(Prim::Le | Prim::Lt))
                    && *expr.args()[0].args()[0].sort().ty() == Ty::Int =>
            {
                let [left, right] = expr.args()[0].args() else { return None };
                let is_strict = *expr.args()[0].op() == Op::Prim(Prim::Le);
                let sides = vec![self.term(right, scope)?, self.term(left, scope)?];
                Term::Prim(if is_strict { Prim::Lt } else { Prim::Le }, sides)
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
            Op::Is(ctor)
                if expr.args()[0].sort().ctors()[*ctor].is_empty()
                    && !expr.args()[0].sort().holds_function() =>
            {
                let bare = Expr::new(Op::Ctor(expr.args()[0].sort(), *ctor), Vec::new());
                Term::Prim(Prim::Eq, vec![args()?.pop()?, self.term(&bare, scope)?])
            }
            Op::Is(_) => self.matching(expr, &expr.args()[0], scope)?,
            Op::Call(fun) => match fun.kind() {
                FunKind::Stored(code, types) if self.env.by_code(code).is_some() => {
                    apply(Term::Ref(self.definition(*code), types.clone()), args()?)
                }
                FunKind::Hmac => Term::Prim(Prim::HmacSha256, args()?),
                _ => apply(self.helper(*fun)?, args()?),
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

/// `formula` without the safety that it concludes, which every property says of its calls anyway.
fn without_owed_safety(formula: &Expr) -> Expr {
    let part = without_owed_safety;
    match (formula.op(), formula.args()) {
        _ if formula.size() > LARGEST_SHOWN => formula.clone(),
        (Op::Prim(Prim::And | Prim::Or), parts) => {
            formula.with_args(parts.iter().map(part).collect())
        }
        (Op::Ite, [test, yes, no]) => test.ite(&part(yes), &part(no)),
        _ if callee(formula).is_some_and(|fun| matches!(fun.kind(), FunKind::Safe(_))) => {
            Expr::bool(true)
        }
        _ => formula.clone(),
    }
}

fn unused(scope: &[Expr]) -> usize {
    scope.iter().map(Expr::scope).max().unwrap_or(0) as usize
}
