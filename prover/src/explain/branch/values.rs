//! Small values on which a formula is false.

use oath_kernel::logic::{Expr, Op, Shape, Sort};
use oath_lemmas::terms::{
    claim_of, distinct, implication, is_recursive, replaced, simplest, var_index, variables,
};
use oath_lemmas::testing::{Hunt, Rng, Tester, Val, shrink};
use oath_lemmas::tuning::TUNING;

use crate::refute::small_inputs;
use crate::solver::Solver;

/// How many inputs are drawn, and how many bred from them, before the solver is asked.
const DRAWN: usize = 1_500;
const BRED: usize = 3_000;
/// How often values that break a known fact are sought again with that fact.
const RETRIES: usize = 8;
/// At how many arguments a function may differ from its usual result.
const ENTRIES: usize = 2;

/// A closed expression for each variable. One that is not listed has its simplest value.
#[derive(Clone, Default)]
pub struct Values(pub Vec<(Expr, Expr)>);

impl Values {
    /// The value of `term`, unless it raises or takes too long.
    pub fn of(&self, term: &Expr, tester: &mut Tester) -> Option<Expr> {
        let closed = term.replace(&mut |part| {
            var_index(part)?;
            let known = self.0.iter().find(|(variable, _)| variable == part);
            Some(known.map_or_else(|| simplest(part.sort()), |(_, value)| value.clone()))
        });
        let value = Some(run(&closed, tester)).filter(|it| *it != Val::UNDEFINED)?;
        tester.machine.expression(value, term.sort())
    }

    pub fn truth(&self, formula: &Expr, tester: &mut Tester) -> Option<bool> {
        self.of(formula, tester)?.as_bool()
    }
}

fn run(closed: &Expr, tester: &mut Tester) -> Val {
    let program = tester.machine.compile(closed);
    tester.machine.run(&program, &[])
}

/// Values on which `formula` is false though none of `facts` is.
///
/// There may be many facts and few that matter, so each counts only once some values break it.
pub fn against(
    formula: &Expr,
    facts: &[Expr],
    tester: &mut Tester,
    solver: &mut Solver,
) -> Option<Values> {
    let unused = facts.iter().chain([formula]).map(Expr::scope).max().unwrap_or(0) as usize;
    let whole = distinct(facts.iter().chain([formula]).flat_map(variables));
    let in_parts = |part: &mut dyn FnMut(Expr) -> Expr| {
        let mut unused = unused;
        Vec::from_iter(whole.iter().map(|it| (it.clone(), built(it.sort(), &mut unused, part))))
    };
    let (templates, mut formula) = (in_parts(&mut |part| part), formula.clone());
    let mut parts = Values::default();
    for _ in 0..RETRIES {
        parts = falsifying(&after(&templates, &formula), &parts, tester, solver)?;
        let values = Values(in_parts(&mut |part| parts.of(&part, tester).unwrap_or(part)));
        let is_broken = |fact: &&Expr| values.truth(fact, tester) == Some(false);
        let broken: Vec<Expr> = facts.iter().filter(is_broken).take(4).cloned().collect();
        if broken.is_empty() {
            return Some(values);
        }
        formula = implication(&broken, &formula);
    }
    None
}

/// A value of `sort`, made of what `part` gives for new variables: one for each field of a record,
/// and for each entry of a function's table. Tests and the solver both do far better on those.
fn built(sort: Sort, unused: &mut usize, part: &mut dyn FnMut(Expr) -> Expr) -> Expr {
    let variable =
        |sort, unused: &mut usize| Expr::var(std::mem::replace(unused, *unused + 1), sort);
    match sort.shape() {
        Shape::Data(ctors) if ctors.len() == 1 && !is_recursive(sort) => {
            let fields = ctors[0].iter().map(|field| built(*field, unused, part));
            Expr::new(Op::Ctor(sort, 0), fields.collect())
        }
        &Shape::Arrow(from, to) if !from.holds_function() && !to.holds_function() => {
            let otherwise = built(to, unused, part);
            let (mut table, mut keys) = (otherwise.clone(), Vec::new());
            for _ in 0..ENTRIES {
                let (key, result) = (built(from, unused, part), built(to, unused, part));
                // An entry hides any before it with its key.
                keys.retain(|(known, _)| *known != key);
                keys.push((key, result));
            }
            let argument = variable(from, unused);
            for (key, result) in keys.iter().filter(|(_, result)| *result != otherwise) {
                table = argument.equals(key).ite(result, &table);
            }
            table.abstracted(argument.scope() as usize - 1, from)
        }
        _ => part(variable(sort, unused)),
    }
}

/// `near` are values that nearly do, and so are worth changing a little.
fn falsifying(
    formula: &Expr,
    near: &Values,
    tester: &mut Tester,
    solver: &mut Solver,
) -> Option<Values> {
    let (claim, mut rng) = (claim_of(formula), Rng::new(1));
    let (sorts, program) = (claim.variables(), tester.machine.compile(claim.body()));
    let mut hunt = Hunt::new(tester, sorts, claim.body());
    let known = |variable: &Expr| near.0.iter().find(|(known, _)| known == variable);
    let old = Vec::from_iter(variables(formula).iter().map(|it| Some(run(&known(it)?.1, tester))));
    let drawn = (0..DRAWN).find_map(|at| {
        let mut row = tester.draw(&mut rng, sorts, 1 + at % 4);
        for (value, old) in row.iter_mut().zip(&old).filter(|_| at % 3 > 0) {
            *value = old.filter(|_| rng.below(5) > 0).unwrap_or(*value);
        }
        Some(row).filter(|row| hunt.offer(tester, row))
    });
    let row = drawn.or_else(|| hunt.breed(tester, BRED)).or_else(|| {
        let inputs = small_inputs(&claim, TUNING.first_challenge, solver)?;
        Some(inputs.iter().map(|input| run(input, tester)).collect())
    })?;
    let smallest = shrink(&mut tester.machine, &program, sorts, &row);
    tester.machine.forget_calls();
    tester.machine.run(&program, &smallest);
    let pair = |(variable, value): (Expr, &Val)| {
        let value = tester.machine.expression(*value, variable.sort())?;
        Some((variable, value))
    };
    let pairs = variables(formula).into_iter().zip(&smallest).map(pair);
    let values = Values(pairs.collect::<Option<_>>()?);
    (values.truth(formula, tester) == Some(false))
        .then(|| with_small_numbers(values, formula, tester))
}

/// Shrinking changes one number at a time, so it leaves a large one that several values share.
fn with_small_numbers(mut values: Values, formula: &Expr, tester: &mut Tester) -> Values {
    let small = Vec::from_iter((0..10).map(Expr::int));
    let parts = values.0.iter().flat_map(|(_, value)| value.subterms());
    let is_large = |part: &&Expr| matches!(part.op(), Op::Int(_)) && !small.contains(part);
    for large in distinct(parts.filter(is_large).cloned()) {
        let with = |number: &Expr| {
            let change = |(variable, value): &(Expr, Expr)| {
                (variable.clone(), replaced(value, &large, number))
            };
            Values(values.0.iter().map(change).collect())
        };
        let smaller = small.iter().map(with).find(|it| it.truth(formula, tester) == Some(false));
        values = smaller.unwrap_or(values);
    }
    values
}

/// `term` after each of the replacements, in order.
pub fn after(replacements: &[(Expr, Expr)], term: &Expr) -> Expr {
    replacements.iter().fold(term.clone(), |term, (from, to)| replaced(&term, from, to))
}
