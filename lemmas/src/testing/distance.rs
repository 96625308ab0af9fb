//! How far inputs are from giving a formula a wanted value, so that a search can close in.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};

use super::{Machine, Program, Val};
use crate::terms::unfolded;

/// The distance of a condition that is simply not met.
const UNMET: u32 = 1 << 16;
const MOST_NODES: usize = 80;

pub(super) enum Distance {
    All(Box<[Distance; 2]>),
    Any(Box<[Distance; 2]>),
    Truth(Program, Val),
    /// An Int that should lie between two bounds.
    Within(Program, i64, i64),
}

impl Distance {
    pub fn new(machine: &mut Machine, formula: &Expr, wanted: bool) -> Self {
        let is_test = |fun: oath_kernel::logic::Fun| {
            fun.result() == Sort::bool() && !fun.definition().recursive
        };
        Self::build(machine, &unfolded(formula, &is_test), wanted, &mut { MOST_NODES })
    }

    fn build(machine: &mut Machine, formula: &Expr, wanted: bool, room: &mut usize) -> Self {
        *room = room.saturating_sub(1);
        let has_room = *room > 0;
        let mut part = |formula: &Expr, wanted| Self::build(machine, formula, wanted, room);
        match (formula.op(), formula.args()) {
            (Op::Prim(Prim::Not), [inner]) => part(inner, !wanted),
            (Op::Prim(prim @ (Prim::And | Prim::Or)), [left, right]) if has_room => {
                let both = Box::new([part(left, wanted), part(right, wanted)]);
                if (*prim == Prim::And) == wanted { Self::All(both) } else { Self::Any(both) }
            }
            (Op::Ite, [test, yes, no]) if has_room => {
                let possible = [(true, yes), (false, no)].into_iter();
                let possible = possible.filter(|(_, arm)| arm.as_bool() != Some(!wanted));
                let arms = possible.map(|(truth, arm)| {
                    Self::All(Box::new([part(test, truth), part(arm, wanted)]))
                });
                let either = arms.reduce(|first, second| Self::Any(Box::new([first, second])));
                either.expect("the arms of a conditional differ")
            }
            (Op::Prim(prim @ (Prim::Lt | Prim::Le | Prim::Eq)), [left, right])
                if left.sort() == Sort::int() && (wanted || *prim != Prim::Eq) =>
            {
                let (low, high) = match (prim, wanted) {
                    (Prim::Eq, _) => (0, 0),
                    (_, true) => (i64::from(*prim == Prim::Lt), i64::MAX),
                    (_, false) => (i64::MIN, -i64::from(*prim == Prim::Le)),
                };
                Self::Within(machine.compile(&right.binary(Prim::Sub, left)), low, high)
            }
            _ => Self::Truth(machine.compile(formula), if wanted { Val::TRUE } else { Val::FALSE }),
        }
    }

    /// Zero where the formula has the wanted value.
    pub fn measure(&self, machine: &mut Machine, inputs: &[Val]) -> u32 {
        match self {
            Self::All(both) => both.iter().map(|part| part.measure(machine, inputs)).sum(),
            Self::Any(both) => {
                both.iter().map(|part| part.measure(machine, inputs)).min().unwrap_or(0)
            }
            Self::Truth(program, wanted) => {
                u32::from(machine.run(program, inputs) != *wanted) * UNMET
            }
            Self::Within(program, low, high) => {
                let gap =
                    machine.run(program, inputs).as_int().map(|n| n.abs_diff(n.clamp(*low, *high)));
                // Logarithmic, so that one wide gap does not hide progress on the others.
                gap.map_or(UNMET, |gap| match gap {
                    0 => 0,
                    _ => (UNMET / 4 + (3_000.0 * (gap as f64).ln()) as u32).min(UNMET * 2),
                })
            }
        }
    }
}
