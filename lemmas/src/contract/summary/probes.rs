//! The ways in which a program, and what is stated about it, look at values.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};

use crate::invent::{Invention, Inventions};
use crate::terms::{
    BOUND, callee, code, conjuncts, distinct, functions, horn, is_recursive, is_stored, items,
    parts, reachable, replaced, var_index, variables, without_safety,
};
use crate::tuning::TUNING;

const MOST_PROBES: usize = 40;
const MOST_FILLINGS: usize = 8;

/// Terms over variables of their own, which stand for any values of their sorts.
#[derive(Default)]
pub struct Probes {
    /// Each with the functions that it reaches.
    all: Vec<(Expr, Vec<Fun>)>,
    /// The functions that the first statement reaches. Others matter less often.
    reached: Vec<Fun>,
    /// The bodies of the program's lambdas, over what they capture and their parameters.
    lambdas: Vec<Expr>,
}

/// A term that can fill a probe's variable, and how far-fetched that is.
pub type Filler = (Expr, i32);

impl Probes {
    /// The probes in `statements` and in the code that they reach, the first statement's first.
    /// None rests on `avoided`.
    pub fn of(statements: &[Expr], avoided: Option<Fun>) -> Self {
        let (mut all, mut lambdas) = (Vec::new(), Vec::new());
        for statement in statements.iter().map(without_safety) {
            let premises = conjuncts(&statement).into_iter().flat_map(|part| horn(&part).0);
            let is_nest = |premise: &Expr| callee(premise).is_some() && premise.size() < 8;
            all.extend(premises.filter(is_nest).map(|premise| renumbered(&premise)));
            for term in code(&statement).into_iter().flat_map(Expr::subterms) {
                match term.op() {
                    Op::Call(fun) if is_observer(*fun) => all.push(general(term)),
                    Op::Lambda(closure) if closure.result() == Sort::bool() => {
                        lambdas.extend(closure.definition().body.clone());
                    }
                    _ => {}
                }
            }
        }
        let with_reach = |probe: Expr| {
            let reached =
                reachable(callee(&probe).into_iter().chain(functions(&probe)), TUNING.horizon);
            avoided.is_none_or(|fun| !reached.contains(&fun)).then_some((probe, reached))
        };
        let all = distinct(all).into_iter().take(MOST_PROBES).filter_map(with_reach).collect();
        let reached = reachable(statements.iter().take(1).flat_map(functions), TUNING.horizon);
        Self {
            all,
            reached,
            lambdas: distinct(lambdas).into_iter().take(MOST_PROBES / 4).collect(),
        }
    }

    /// The program's observers of `fillers`, but for those that rest on `subject`.
    pub fn own(&self, fillers: &[Filler], subject: Fun) -> Vec<Filler> {
        let usable = self.all.iter().filter(|(_, reached)| !reached.contains(&subject));
        let filled = |(probe, reached): &(Expr, Vec<Fun>)| {
            let extra = 4 * i32::from(!self.reached.contains(&reached[0]));
            fillings(probe, fillers).into_iter().map(move |(term, weight)| (term, weight + extra))
        };
        usable.flat_map(filled).collect()
    }

    /// Whether `term` uses an observer that only other statements do. It may be just the word for
    /// an equation or an invariant, but how it compares with anything else is beside the point.
    pub fn is_foreign(&self, term: &Expr) -> bool {
        let is_probe = |fun: &Fun| self.all.iter().any(|(_, reached)| reached[0] == *fun);
        functions(term).iter().any(|fun| is_probe(fun) && !self.reached.contains(fun))
    }

    /// That each item of `container` passes a test of the program's, or compares so with a filler.
    pub fn of_each(
        &self,
        container: &Expr,
        fillers: &[Filler],
        inventions: &Inventions,
        is_apt: &dyn Fn(&Expr) -> bool,
    ) -> Vec<Filler> {
        let mut found = Vec::new();
        for item in items(container.sort()) {
            let Some(every) = inventions.function(Invention::Every(item), container.sort()) else {
                continue;
            };
            let each = Expr::var(BOUND, item);
            let is_flat = |filler: &&Filler| filler.0.sort() != container.sort();
            let mut fillers: Vec<Filler> = fillers.iter().filter(is_flat).cloned().collect();
            let (mut tests, zero) = (Vec::new(), (Expr::int(0), 1));
            for view in parts(&each).iter().filter(|view| !view.sort().holds_function()) {
                let kinds = Some(view.sort().ctors().len()).filter(|count| (2..=4).contains(count));
                tests.extend((0..kinds.unwrap_or(0)).map(|ctor| (view.is(ctor).negated(), 3)));
                for (other, weight) in
                    fillers.iter().chain([&zero]).filter(|it| it.0.sort() == view.sort())
                {
                    tests.push((view.equals(other).negated(), weight + 2));
                    let orders = [Prim::Lt, Prim::Le].into_iter();
                    for prim in orders.filter(|_| view.sort() == Sort::int()) {
                        let both = [view.binary(prim, other), other.binary(prim, view)];
                        tests.extend(both.map(|test| (test, weight + 2)));
                    }
                }
            }
            fillers.insert(0, (each.clone(), 0));
            let named = self.all.iter().map(|(probe, _)| probe).chain(&self.lambdas);
            for probe in named.filter(|probe| probe.sort() == Sort::bool()) {
                for (test, weight) in fillings(probe, &fillers) {
                    if variables(&test).contains(&each) {
                        tests.extend([(test.negated(), weight + 1), (test, weight)]);
                    }
                }
            }
            // Here the item is a field of the container, which gives it its role.
            let fields =
                (0..container.sort().ctors().len()).flat_map(|ctor| container.fields(ctor));
            let field = fields.into_iter().find(|field| field.sort() == item);
            tests.retain(|(test, _)| {
                field.iter().all(|field| is_apt(&replaced(test, &each, field)))
            });
            tests.sort_by_key(|(_, weight)| *weight);
            found.extend(tests.into_iter().take(MOST_PROBES).map(|(test, weight)| {
                (every.call(vec![test.abstracted(BOUND, item), container.clone()]), weight)
            }));
        }
        found
    }
}

/// Whether `fun` tells something of data, or tests numbers, and makes nothing like its arguments.
fn is_observer(fun: Fun) -> bool {
    let looks = fun.params().iter().any(|param| !param.ctors().is_empty());
    let is_view = || match fun.result().ctors() {
        [] => !fun.result().holds_function(),
        _ => {
            fun.params().len()
                <= 2 + usize::from(fun.definition().recursive && !is_recursive(fun.result()))
                && !fun.params().contains(&fun.result())
        }
    };
    is_stored(fun)
        && (1..=4).contains(&fun.params().len())
        && if looks { is_view() } else { fun.result() == Sort::bool() }
}

/// `call` on variables, but for its lambdas, which capture variables.
fn general(call: &Expr) -> Expr {
    let mut count = 0;
    let mut fresh = |term: &Expr| {
        count += 1;
        Expr::var(count - 1, term.sort())
    };
    let arg = |arg: &Expr| match arg.op() {
        Op::Lambda(_) => arg.with_args(arg.args().iter().map(&mut fresh).collect()),
        _ => fresh(arg),
    };
    call.with_args(call.args().iter().map(arg).collect())
}

fn renumbered(term: &Expr) -> Expr {
    let old = variables(term);
    term.replace(&mut |part| {
        var_index(part)?;
        Some(Expr::var(old.iter().position(|known| known == part)?, part.sort()))
    })
}

/// The plainest ways to give each variable of `probe` a filler of its own.
fn fillings(probe: &Expr, fillers: &[Filler]) -> Vec<Filler> {
    let (own, mut rows) = (variables(probe), vec![(Vec::<Expr>::new(), 0)]);
    for variable in &own {
        let mut longer = Vec::new();
        for (row, weight) in &rows {
            let fits = |it: &&Filler| it.0.sort() == variable.sort() && !row.contains(&it.0);
            longer.extend(fillers.iter().filter(fits).map(|(filler, more)| {
                ([&row[..], std::slice::from_ref(filler)].concat(), weight + more + 1)
            }));
        }
        longer.sort_by_key(|(_, weight)| *weight);
        longer.truncate(MOST_FILLINGS);
        rows = longer;
    }
    let filled = |(row, weight): (Vec<Expr>, i32)| {
        let value = |term: &Expr| Some(row[own.iter().position(|known| known == term)?].clone());
        (probe.replace(&mut |term| var_index(term).and_then(|_| value(term))), weight + 1)
    };
    rows.into_iter().map(filled).collect()
}
