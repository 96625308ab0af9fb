//! Well-founded orders on a claim's variables. Induction may assume the claim for smaller values.

use super::Refusal;
use crate::lang::Prim;
use crate::logic::{Expr, Fun, Meter, Op, Sort, arithmetic_steps};

/// An order with no infinite descent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// Lexicographic on these variables, where a value's proper parts are below it.
    Structural(Vec<usize>),
    /// Lexicographic on these integers, each of which may only fall from zero or above.
    Measure(Vec<Expr>),
    /// The calls that this function makes of itself, from a safe call on these arguments.
    Recursion(Fun, Vec<Expr>),
}

impl Order {
    /// Refuses an order that is ill sorted, or over other variables than these.
    pub fn check(&self, variables: &[Sort]) -> Result<(), Refusal> {
        let within = |terms: &[Expr]| terms.iter().all(|term| term.is_within(variables));
        let fits = match self {
            Self::Structural(positions) => positions.iter().all(|&at| at < variables.len()),
            Self::Measure(terms) => within(terms) && terms.iter().all(|t| t.sort() == Sort::int()),
            Self::Recursion(fun, args) => {
                within(args) && args.iter().map(Expr::sort).eq(fun.params().iter().copied())
            }
        };
        fits.then_some(()).ok_or(Refusal::BadOrder)
    }

    pub(super) fn terms(&self) -> &[Expr] {
        match self {
            Self::Structural(_) => &[],
            Self::Measure(terms) | Self::Recursion(_, terms) => terms,
        }
    }

    /// A formula that holds only if `next` is below `current`. Each gives every variable a value.
    pub fn below(&self, next: &[Expr], current: &[Expr]) -> Expr {
        Meter::unlimited(|meter| self.compare(next, current, meter))
    }

    pub(super) fn compare(
        &self,
        next: &[Expr],
        current: &[Expr],
        meter: &mut Meter,
    ) -> Option<Expr> {
        let mut below = Expr::bool(false);
        match self {
            Self::Structural(positions) => {
                for (next, current) in positions.iter().rev().map(|&at| (&next[at], &current[at])) {
                    meter.keep([next], 2 * Meter::NODE + u64::from(current.size()))?;
                    let is_same = Expr::bool(next == current);
                    below = is_proper_part(next, current).or(&is_same.and(&below));
                }
            }
            Self::Measure(terms) => {
                let next = meter.substitute_all(terms, next)?;
                for (next, current) in next.iter().zip(meter.substitute_all(terms, current)?).rev()
                {
                    meter.spend(7, Meter::NODE)?;
                    meter.spend(arithmetic_steps([next, &current]), 3 * Meter::STEP)?;
                    let bounded = Expr::int(0).binary(Prim::Le, &current);
                    let falls = bounded.and(&next.binary(Prim::Lt, &current));
                    below = falls.or(&next.binary(Prim::Le, &current).and(&below));
                }
            }
            Self::Recursion(fun, args) => {
                let next = meter.substitute_all(args, next)?;
                let current = meter.substitute_all(args, current)?;
                for call in fun.definition().calls.iter().filter(|call| !call.in_lambda) {
                    if meter.substitute_all(&call.args, &current)? == next {
                        meter.spend(1 + call.path.len(), Meter::NODE)?;
                        below = below.or(&Expr::all(meter.substitute_all(&call.path, &current)?));
                    }
                }
                below = fun.is_safe_on(&current).and(&below);
            }
        }
        Some(below)
    }
}

/// A selector's result is a part only under its constructor's test.
fn is_proper_part(part: &Expr, whole: &Expr) -> Expr {
    match (part.op(), part.args()) {
        _ if is_built_from(whole, part) => Expr::bool(true),
        (Op::Sel(ctor, _), [outer]) if outer == whole => outer.is(*ctor),
        (Op::Sel(ctor, _), [outer]) => is_proper_part(outer, whole).and(&outer.is(*ctor)),
        _ => Expr::bool(false),
    }
}

fn is_built_from(whole: &Expr, part: &Expr) -> bool {
    matches!(whole.op(), Op::Ctor(..))
        && whole.args().iter().any(|field| field == part || is_built_from(field, part))
}
