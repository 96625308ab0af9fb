//! Tells a guess that only puts a statement in other words. It closes any case of that statement,
//! and is no easier to prove.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};
use oath_kernel::proof::{Arithmetic, Claim, Goal, evaluate};
use oath_lemmas::terms::{
    Bindings, as_pattern, callee, claim_of, conjuncts, distinct, horn, implication, operands,
    unknowns, var_index, without_safety,
};
use oath_lemmas::tuning::TUNING;
use oath_scheduler::Answer;

use super::Search;
use crate::solver::Theory;
use crate::state::NodeId;

/// The work for writing a statement out, and again for the solver's comparison.
const WORK: u64 = 10_000;

impl Search<'_, '_> {
    /// Whether `guess` is about the very calls of the statement `id`, and follows from it by logic
    /// and arithmetic alone. The parts of a conjunction do not count, since each may be easier.
    pub(super) fn is_weaker(&mut self, guess: NodeId, id: NodeId) -> bool {
        let [Some(guess), Some(statement)] = [guess, id].map(|id| {
            let (formula, mut fuel) = (without_safety(self.graph.nodes[id].claim.body()), WORK);
            let written_out = evaluate(&formula, &self.totals, &mut fuel);
            self.solver.work += (WORK - fuel) / 4;
            written_out.map(|it| without_safety(&it))
        }) else {
            return false;
        };
        let is_whole = conjuncts(&horn(&statement).1).len() == 1;
        aligned(&guess, &statement).filter(|_| is_whole).is_some_and(|conclusion| {
            let goal = Goal { facts: vec![statement], conclusion, arithmetic: Arithmetic::Opaque };
            let query = Theory::of_goal(&goal).query(
                goal.script().text,
                WORK * TUNING.units_per_work,
                false,
            );
            matches!(self.solver.solve(query).0, Answer::Unsat { .. })
        })
    }
}

/// `guess` over the variables of `statement`, if their calls differ only in the names of those.
fn aligned(guess: &Expr, statement: &Expr) -> Option<Expr> {
    let (pattern, mut bindings) = (as_pattern(guess), Bindings::default());
    let calls =
        |formula| Expr::subterms(formula).into_iter().rev().filter(|it| callee(it).is_some());
    for call in calls(&pattern) {
        bindings = calls(statement).find_map(|theirs| {
            let mut extended = bindings.clone();
            extended.unify(call, theirs).then_some(extended)
        })?;
    }
    let own = unknowns(&pattern);
    // A variable that no call takes stays one of its own.
    for (at, variable) in own.iter().enumerate() {
        if bindings.get(variable).is_none() {
            bindings.unify(variable, &Expr::var(statement.scope() as usize + at, variable.sort()));
        }
    }
    let names: Vec<usize> =
        own.iter().map(|it| var_index(bindings.get(it)?)).collect::<Option<_>>()?;
    (distinct(names).len() == own.len()).then(|| bindings.apply(&pattern))
}

/// Whether `special` is an instance of `general`, with its equations read either way, and with any
/// more conditions in any order.
pub(super) fn follows(special: &Claim, general: &Claim) -> bool {
    fn is_met(wanted: &[Expr], given: &[Expr], bindings: &Bindings) -> bool {
        let Some((first, rest)) = wanted.split_first() else { return true };
        given.iter().flat_map(readings).any(|condition| {
            let mut bindings = bindings.clone();
            bindings.unify(first, &condition) && is_met(rest, given, &bindings)
        })
    }
    if special.body().size() + 8 < general.body().size() {
        return false;
    }
    let ((given, shown), (wanted, pattern)) =
        (horn(special.body()), horn(&as_pattern(general.body())));
    let mut matches =
        readings(&shown).into_iter().filter_map(|it| Bindings::matching(&pattern, &it));
    wanted.len() <= 8 && matches.any(|bindings| is_met(&wanted, &given, &bindings))
}

/// `formula`, and its other wordings if it affirms or denies an equation or a constructor.
fn readings(formula: &Expr) -> Vec<Expr> {
    let mut found = vec![formula.clone()];
    match (formula.op(), formula.args()) {
        (Op::Prim(Prim::Not), [inner]) => {
            let other = match (inner.op(), inner.args()) {
                (Op::Is(ctor), [value]) if value.sort().ctors().len() == 2 => {
                    Some(value.is(1 - ctor))
                }
                _ => None,
            };
            return readings(inner).iter().map(Expr::negated).chain(other).collect();
        }
        (Op::Prim(Prim::Eq), [left, right]) => {
            found.push(right.equals(left));
            found.extend(match (right.op(), right.args()) {
                (Op::Ctor(_, ctor), []) => Some(left.is(*ctor)),
                _ => None,
            });
        }
        (Op::Is(ctor), [value]) if value.sort().ctors()[*ctor].is_empty() => {
            found.push(value.equals(&Expr::new(Op::Ctor(value.sort(), *ctor), Vec::new())));
        }
        _ => {}
    }
    found
}

/// Whether `claim` is `goal` again, or `goal` as one half of an equivalence.
pub(super) fn restates(claim: &Claim, goal: &Claim) -> bool {
    let claim = &pinned(claim);
    let (conditions, conclusion) = horn(claim.body());
    let sides = operands(&conclusion, Prim::Eq).filter(|(left, _)| left.sort() == Sort::bool());
    let halves =
        sides.into_iter().flat_map(|(left, right)| [left.implies(right), right.implies(left)]);
    // So is one side of the goal's equation of two numbers.
    let bounded = operands(&conclusion, Prim::Le)
        .map(|(low, high)| implication(&conditions, &low.equals(high)));
    follows(claim, goal) || halves.chain(bounded).any(|half| follows(&claim_of(&half), goal))
}

/// `claim` with each variable replaced that a condition gives just one value.
fn pinned(claim: &Claim) -> Claim {
    let mut values = Expr::vars(0, claim.variables());
    for condition in horn(claim.body()).0.iter().flat_map(readings) {
        if let Some((left, right)) = operands(&condition, Prim::Eq)
            && let Some(at) = var_index(left).filter(|_| right.scope() == 0)
        {
            values[at] = right.clone();
        }
    }
    claim_of(&claim.body().substitute(&values))
}
