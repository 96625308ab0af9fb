//! The instances of a function's definition that the solver is given.

use std::sync::{LazyLock, Mutex, PoisonError};

use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::{Source, Use, View};
use oath_lemmas::terms::{PATTERN, callee, is_literal, replaced, var_index};
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_PATTERNS: usize = 24;
const MAX_GROUND_UNFOLDINGS: usize = 120;

/// What defines `fun`: its equation at each level of fuel, and freely on constructor patterns.
pub fn defining(fun: Fun, fuel: u8) -> Vec<Use> {
    type Known = FxHashMap<(Fun, u8), Vec<Use>>;
    static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry((fun, fuel)).or_insert_with(|| instances(fun, fuel)).clone()
}

fn instances(fun: Fun, fuel: u8) -> Vec<Use> {
    let definition = fun.definition();
    let params = Expr::vars(PATTERN, fun.params());
    let at = |source, args: Vec<Expr>, fuel| Use {
        source,
        triggers: vec![vec![fun.call(args.clone())]],
        args,
        fuel,
    };
    let mut uses = Vec::new();
    if definition.fact.is_some() {
        uses.push(at(Source::Fact(fun), params.clone(), 0));
    }
    let Some(body) = &definition.body else { return uses };
    if !definition.recursive {
        uses.push(at(Source::Equation(fun), params, fuel.min(1)));
        return uses;
    }
    uses.extend((1..=fuel).map(|level| at(Source::Equation(fun), params.clone(), level)));
    let mut patterns = Vec::new();
    expand(body, params.clone(), &mut patterns);
    if patterns.len() <= MAX_PATTERNS && patterns != [params] {
        uses.extend(patterns.into_iter().map(|args| at(Source::Equation(fun), args, 0)));
    }
    uses
}

/// Refines `args` into patterns until `body` asks for no constructor of a recursive argument.
fn expand(body: &Expr, args: Vec<Expr>, patterns: &mut Vec<Vec<Expr>>) {
    let instance = body.substitute(&args);
    let is_blocked = |term: &&Expr| {
        matches!(term.op(), Op::Is(_))
            && var_index(&term.args()[0]).is_some()
            && oath_lemmas::terms::is_recursive(term.args()[0].sort())
    };
    let subterms = instance.subterms();
    let Some(test) =
        subterms.into_iter().find(is_blocked).filter(|_| patterns.len() <= MAX_PATTERNS)
    else {
        return patterns.push(args);
    };
    let variable = &test.args()[0];
    let fresh = args.iter().map(Expr::scope).max().unwrap_or(0) as usize;
    for (ctor, fields) in variable.sort().ctors().iter().enumerate() {
        let shape = Expr::new(Op::Ctor(variable.sort(), ctor), Expr::vars(fresh, fields));
        expand(body, args.iter().map(|arg| replaced(arg, variable, &shape)).collect(), patterns);
    }
}

/// Unfoldings of the calls in `formula` that count a literal down, which no pattern matches.
pub fn counted(formula: &Expr, view: &mut View) -> Vec<Use> {
    let (mut uses, mut seen, mut pending) =
        (Vec::new(), FxHashSet::default(), vec![formula.clone()]);
    while let Some(next) = pending.pop() {
        for call in next.subterms() {
            let Some(fun) = callee(call).filter(|fun| fun.definition().recursive) else { continue };
            let has_literal =
                call.args().iter().any(|arg| is_literal(arg) || arg.args().iter().any(is_literal));
            let Some(body) = fun.definition().body.as_ref().filter(|_| has_literal) else {
                continue;
            };
            let is_decided = |path: &[Expr]| {
                path.iter().all(|test| test.substitute(call.args()).as_bool().is_some())
            };
            let decided = fun
                .definition()
                .calls
                .iter()
                .all(|inner| !inner.in_lambda && is_decided(&inner.path));
            let is_counter = fun.definition().guard.as_bool().is_none();
            if is_counter
                && decided
                && uses.len() < MAX_GROUND_UNFOLDINGS
                && seen.insert(call.clone())
            {
                let args = call.args().to_vec();
                pending.push(view.apply(&body.substitute(&args)));
                uses.push(Use {
                    source: Source::Equation(fun),
                    args,
                    triggers: Vec::new(),
                    fuel: 0,
                });
            }
        }
    }
    uses
}
