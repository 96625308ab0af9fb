//! Which instance of its definition a relevant term calls for, and how far-fetched that is.

use oath_kernel::logic::{Expr, Fun, FunKind, Op, SelfCall, Shape, Sort, original};
use oath_kernel::proof::{Instance, Source};
use oath_lemmas::terms::{callee, is_ctor, is_long_count, is_transparent, owner, var_index};
use oath_lemmas::tuning::TUNING;

use super::model::Model;
use super::terms::{Id, Term};

/// An argument this large is a literal, which is better run through than unfolded item by item.
const LONG_LITERAL: u32 = 24;

/// How many values a fact about every value is stated at.
const MOST_VALUES: usize = 8;

/// An instance, and the level that it adds.
pub struct Unfolding {
    pub instance: Instance,
    pub adds: u8,
}

fn unfolding(source: Source, args: Vec<Expr>, adds: u8) -> Unfolding {
    Unfolding { instance: Instance { source, args }, adds }
}

/// The instance for a call whose arguments decide it as they are written.
pub fn evident(call: &Expr) -> Option<Instance> {
    let (&Op::Call(fun), args) = (call.op(), call.args()) else { return None };
    let body = fun.definition().body.as_ref()?;
    let at = |source, args| Some(Instance { source, args });
    if args.iter().all(|arg| arg.scope() == 0 && !arg.sort().holds_function())
        && !is_transparent(fun)
    {
        return at(Source::Evaluation, vec![call.clone()]);
    }
    match deciding(fun, args).map(|at| &args[at]) {
        _ if !fun.definition().recursive => {
            let is_open = matched(body).is_some_and(|at| !is_ctor(&args[at]));
            at(Source::Equation(fun), args.to_vec()).filter(|_| !is_open)
        }
        // Its step would put the next part together again, and so on for ever.
        Some(built) if is_rebuilt(built) => None,
        Some(built) if is_long(built) => at(Source::Evaluation, vec![call.clone()]),
        Some(built) if is_ctor(built) => at(Source::Equation(fun), args.to_vec()),
        _ => {
            let is_counted =
                first_test(body)?.substitute(args).as_bool().is_some() && !args.iter().any(is_ctor);
            at(Source::Equation(fun), args.to_vec()).filter(|_| is_counted && !counts_far(call))
        }
    }
}

/// The argument whose constructor decides the next step of a structural call. Where a call can keep
/// one argument and shrink a later one, as a merge does, that is the later one.
fn deciding(fun: Fun, args: &[Expr]) -> Option<usize> {
    let definition = owner(fun).definition();
    let is_kept = |at: usize| {
        let is_taken = |test: &Expr| test.substitute(args).as_bool() != Some(false);
        let keeps = |call: &&SelfCall| {
            let arg = original(&call.args[at], &call.path);
            !call.in_lambda && (var_index(&arg) == Some(at) || arg.substitute(args) == args[at])
        };
        definition.calls.iter().filter(keeps).any(|call| call.path.iter().all(is_taken))
    };
    let (last, earlier) = definition.descent.split_last()?;
    Some(earlier.iter().copied().find(|at| !is_ctor(&args[*at]) || !is_kept(*at)).unwrap_or(*last))
}

/// Whether `value` is made of another's own fields, as a nested pattern passes on what it has matched.
fn is_rebuilt(value: &Expr) -> bool {
    fn source(value: &Expr) -> Option<Expr> {
        let (&Op::Ctor(_, ctor), ..1_000) = (value.op(), value.size()) else { return None };
        let fields =
            value.args().iter().map(|field| source(field).unwrap_or_else(|| field.clone()));
        let fields: Vec<Expr> = fields.collect();
        let [whole] = fields.first()?.args() else { return None };
        (whole.sort() == value.sort() && whole.fields(ctor) == fields).then(|| whole.clone())
    }
    source(value).is_some()
}

/// Whether `call` has a count that is too long to unroll.
fn counts_far(call: &Expr) -> bool {
    (0..call.args().len()).any(|at| is_long_count(call, at))
}

fn is_long(value: &Expr) -> bool {
    let spine =
        std::iter::successors(Some(value), |part| part.args().iter().rfind(|arg| is_ctor(arg)));
    value.size() >= LONG_LITERAL && is_ctor(value) && spine.take(12).count() == 12
}

/// The parameter on whose constructor a body first branches.
fn matched(body: &Expr) -> Option<usize> {
    first_test(body)
        .filter(|test| matches!(test.op(), Op::Is(_)))
        .and_then(|test| var_index(&test.args()[0]))
}

/// The test on which a body first branches.
fn first_test(body: &Expr) -> Option<&Expr> {
    match body.op() {
        Op::Ite => Some(&body.args()[0]),
        _ if body.size() > 2_000 => None,
        _ => body.args().iter().find_map(first_test),
    }
}

impl Model {
    /// What defines the relevant term `id`, in this branch.
    pub fn unfolding(&self, id: Id) -> Option<Unfolding> {
        let term = &self.terms[id];
        match *term.expr.op() {
            Op::Call(fun) => match evident(&term.expr) {
                Some(instance) => Some(Unfolding { instance, adds: 0 }),
                None => self.by_shape(fun, id),
            },
            Op::Apply => self.members(term.args[0]).iter().find_map(|member| {
                let lambda = &self.terms[*member].expr;
                let &Op::Lambda(closure) = lambda.op() else { return None };
                Some(unfolding(
                    Source::Equation(closure),
                    [lambda.args(), &term.expr.args()[1..]].concat(),
                    0,
                ))
            }),
            Op::Always if self.number(id) == Some(0) => {
                let &Shape::Arrow(from, _) = term.expr.args()[0].sort().shape() else {
                    return None;
                };
                Some(unfolding(Source::Fact(Fun::exception(from)), term.expr.args().to_vec(), 0))
            }
            _ => None,
        }
    }

    fn by_shape(&self, fun: Fun, id: Id) -> Option<Unfolding> {
        let (term, body) = (&self.terms[id], fun.definition().body.as_ref()?);
        let (mut args, test) = (term.expr.args().to_vec(), first_test(body));
        let descent = deciding(fun, &args);
        let tested = matched(body).map(|at| descent.filter(|_| is_ctor(&args[at])).unwrap_or(at));
        let shape = |at: Option<usize>| Some((at?, self.ctor(term.args[at?])?.1));
        let is_small = body.size() <= TUNING.transparent_size;
        let adds = match shape(descent).or(shape(tested)) {
            // One instance of a large function serves every branch.
            _ if !fun.definition().recursive && !is_small => 0,
            Some((at, built)) if self.terms[built].is_told => {
                args[at] = self.terms[built].expr.clone();
                if let Some(instance) = evident(&fun.call(args.clone())) {
                    return Some(Unfolding { instance, adds: 0 });
                }
                TUNING.tested_level
            }
            Some(_) if !fun.definition().recursive => 0,
            None if !fun.definition().recursive => TUNING.counting_level,
            // The test may be more far-fetched than the call.
            Some((_, built)) => {
                TUNING.tested_level + self.terms[built].level.saturating_sub(term.level)
            }
            None if counts_far(&term.expr) => TUNING.speculative_level,
            // A count of nothing suggests that there is nothing to count.
            None if tested.is_some()
                && args.len() == 1
                && fun.result() == Sort::int()
                && self.number(id) == Some(0) =>
            {
                TUNING.guessing_reach
            }
            // The first argument has decided that the step is taken.
            None if tested != matched(body) => TUNING.counting_level,
            None if tested.is_some() => TUNING.speculative_level,
            None => {
                let known = test.and_then(|test| self.terms.find(&test.substitute(&args)));
                match (known.is_some_and(|test| self.is_relevant(test)), descent) {
                    (true, None) => TUNING.tested_level,
                    (false, None) => TUNING.counting_level,
                    (true, Some(_)) => TUNING.counting_level,
                    (false, Some(_)) => TUNING.speculative_level - 1,
                }
            }
        };
        Some(unfolding(Source::Equation(fun), args, adds))
    }

    /// What else is known of `id`: a built-in function's fact, or a predicate's holding of each
    /// nearby term.
    pub fn side_facts(&self, id: Id) -> Vec<Unfolding> {
        let expr = &self.terms[id].expr;
        match (expr.op(), expr.args()) {
            (&Op::Call(fun), args) if fun.definition().fact.is_some() => {
                vec![unfolding(Source::Fact(fun), args.to_vec(), 0)]
            }
            (Op::Always, [predicate]) if self.number(id) == Some(1) => {
                let sort = predicate.sort().parts()[0];
                let is_near = |term: &&Term| {
                    let is_exception = |fun: Fun| matches!(fun.kind(), FunKind::Exception);
                    let is_own = term.level == 0 || callee(&term.expr).is_some_and(is_exception);
                    term.is_told && is_own && term.expr.sort() == sort
                };
                let near = self.relevant.iter().map(|id| &self.terms[*id]).filter(is_near);
                let near: Vec<&Expr> = near.map(|term| &term.expr).take(4 * MOST_VALUES).collect();
                // A value that the branch already passes to one of the predicate's calls is the likeliest.
                let is_passed = |value: &&Expr| {
                    let instance = Expr::new(Op::Apply, vec![predicate.clone(), (*value).clone()]);
                    self.count(instance.size().min(200) as usize);
                    instance.subterms().into_iter().any(|call| {
                        let is_asked =
                            || self.terms.find(call).is_some_and(|id| self.is_relevant(id));
                        callee(call).is_some() && call.args().contains(value) && is_asked()
                    })
                };
                let passed: Vec<&Expr> = near.iter().copied().filter(is_passed).collect();
                let fitting = if passed.is_empty() { near } else { passed };
                let at = |value: &Expr| {
                    unfolding(
                        Source::Always,
                        vec![predicate.clone(), value.clone()],
                        TUNING.wide_level,
                    )
                };
                fitting.into_iter().take(MOST_VALUES).map(at).collect()
            }
            _ => Vec::new(),
        }
    }
}
