//! Well-founded orders on a claim's variables. Induction may assume the claim for smaller values.

use super::Refusal;
use crate::lang::Prim;
use crate::logic::{Expr, Fun, Op, Sort};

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

    /// A formula that holds only if `next` is below `current`. Each gives every variable a value.
    pub fn below(&self, next: &[Expr], current: &[Expr]) -> Expr {
        let at = |terms: &[Expr], values| -> Vec<Expr> {
            terms.iter().map(|term| term.substitute(values)).collect()
        };
        match self {
            Self::Structural(positions) => {
                positions.iter().rfold(Expr::bool(false), |later, &at| {
                    let is_same = Expr::bool(next[at] == current[at]);
                    is_proper_part(&next[at], &current[at]).or(&is_same.and(&later))
                })
            }
            Self::Measure(terms) => {
                let pairs = at(terms, next).into_iter().zip(at(terms, current)).rev();
                pairs.fold(Expr::bool(false), |later, (next, current)| {
                    let bounded = Expr::int(0).binary(Prim::Le, &current);
                    let falls = bounded.and(&next.binary(Prim::Lt, &current));
                    falls.or(&next.binary(Prim::Le, &current).and(&later))
                })
            }
            Self::Recursion(fun, args) => {
                let (next, current) = (at(args, next), at(args, current));
                let mut reached = Expr::bool(false);
                for call in fun.definition().calls.iter().filter(|call| !call.in_lambda) {
                    if at(&call.args, &current) == next {
                        reached = reached.or(&Expr::all(at(&call.path, &current)));
                    }
                }
                fun.is_safe_on(&current).and(&reached)
            }
        }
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
