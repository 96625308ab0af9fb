//! Chooses the terms whose appearance makes the solver instantiate a quantified fact.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};
use oath_kernel::proof::Encoding;

use crate::terms::{
    Bindings, PATTERN, callee, contains, horn, is_ctor, is_literal, operands, var_index, variables,
};

/// How readily a fact fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// On its largest terms, and an equation on its left side alone, as a rewrite rule would.
    Forward,
    /// On its largest terms.
    Narrow,
    /// On its smallest terms that mention every variable.
    Wide,
}

/// The pattern variables of `expr`.
pub fn unknowns(expr: &Expr) -> Vec<Expr> {
    let mut all = variables(expr);
    all.retain(|variable| var_index(variable) >= Some(PATTERN));
    all
}

/// Triggers for `formula`, whose pattern variables are quantified; none if some cannot be covered.
pub fn select(formula: &Expr, encoding: Encoding, reach: Reach) -> Vec<Vec<Expr>> {
    let wanted = unknowns(formula);
    [false, true]
        .into_iter()
        .map(|arithmetic| {
            Selection { formula, wanted: &wanted, encoding, reach, arithmetic }.triggers()
        })
        .find(|triggers| !triggers.is_empty())
        .unwrap_or_default()
}

/// The pattern variables of `formula` that no trigger could bind.
pub fn uncovered(formula: &Expr, encoding: Encoding) -> Vec<Expr> {
    let mut wanted = unknowns(formula);
    let selection =
        Selection { formula, wanted: &[], encoding, reach: Reach::Narrow, arithmetic: false };
    let covered: Vec<Expr> = selection.candidates(formula).iter().flat_map(unknowns).collect();
    wanted.retain(|variable| !covered.contains(variable));
    wanted
}

struct Selection<'a> {
    formula: &'a Expr,
    wanted: &'a [Expr],
    encoding: Encoding,
    reach: Reach,
    /// Whether sums may occur in a trigger. The solver matches them only as written.
    arithmetic: bool,
}

impl Selection<'_> {
    fn triggers(&self) -> Vec<Vec<Expr>> {
        let (_, conclusion) = horn(self.formula);
        let covers = |term: &Expr| unknowns(term).len() == self.wanted.len();
        let all = self.candidates(self.formula);
        let mut whole: Vec<Expr> = all.iter().filter(|term| covers(term)).cloned().collect();
        if whole.iter().any(|term| !self.loops(term, &all)) {
            whole.retain(|term| !self.loops(term, &all));
        }
        let extreme = |term: &&Expr| {
            !whole.iter().any(|other| match self.reach {
                _ if other == *term => false,
                Reach::Forward | Reach::Narrow => contains(other, term),
                Reach::Wide => contains(term, other),
            })
        };
        let mut chosen: Vec<Expr> = whole.iter().filter(extreme).cloned().collect();
        if self.reach != Reach::Wide {
            if chosen.iter().any(|term| contains(&conclusion, term)) {
                chosen.retain(|term| {
                    contains(&conclusion, term) || term.size() > 1 + term.args().len() as u32
                });
            }
            // Read both ways, equations feed each other without end.
            if let Some((left, right)) = operands(&conclusion, Prim::Eq)
                && chosen.contains(left)
                && self.reach == Reach::Forward
            {
                chosen.retain(|term| !contains(right, term) || term == left);
            }
        }
        if chosen.is_empty() {
            return self.several(&all, &conclusion);
        }
        chosen.into_iter().take(4).map(|term| vec![term]).collect()
    }

    /// Sets of terms that cover the variables together, each grown from a different start.
    fn several(&self, all: &[Expr], conclusion: &Expr) -> Vec<Vec<Expr>> {
        let mut found: Vec<Vec<Expr>> = Vec::new();
        for prefer_conclusion in [true, false] {
            let (mut missing, mut set) = (self.wanted.to_vec(), Vec::new());
            while !missing.is_empty() {
                let gain =
                    |term: &Expr| unknowns(term).iter().filter(|v| missing.contains(v)).count();
                let size = |term: &Expr| match self.reach {
                    Reach::Forward | Reach::Narrow => i64::from(term.size()),
                    Reach::Wide => -i64::from(term.size()),
                };
                let preferred = |term: &Expr| contains(conclusion, term) == prefer_conclusion;
                let useful = all.iter().rev().filter(|term| gain(term) > 0);
                let Some(best) =
                    useful.max_by_key(|term| (preferred(term), gain(term), size(term)))
                else {
                    return Vec::new();
                };
                missing.retain(|variable| !contains(best, variable));
                set.push(best.clone());
            }
            if !found.iter().any(|known| known.iter().all(|term| set.contains(term))) {
                found.push(set);
            }
        }
        found
    }

    fn candidates(&self, formula: &Expr) -> Vec<Expr> {
        let is_candidate = |term: &&Expr| {
            term.scope() as usize > PATTERN
                && term.size() < 100
                && self.is_head(term)
                && self.is_matchable(term)
        };
        formula.subterms().into_iter().filter(is_candidate).cloned().collect()
    }

    fn is_head(&self, term: &Expr) -> bool {
        match term.op() {
            Op::Call(_) | Op::Apply => true,
            Op::Prim(Prim::Div | Prim::Rem) if term.sort() == Sort::int() => {
                self.encoding.opaque_division && !is_literal(&term.args()[1])
            }
            Op::Prim(Prim::Mul) if term.sort() == Sort::int() => {
                self.encoding.opaque_products && !term.args().iter().any(is_literal)
            }
            _ => false,
        }
    }

    fn is_matchable(&self, term: &Expr) -> bool {
        let is_sum = matches!(term.op(), Op::Prim(Prim::Add | Prim::Sub | Prim::Mul | Prim::Neg));
        let allowed = self.is_head(term)
            || term.args().is_empty()
            || matches!(term.op(), Op::Ctor(..) | Op::Lambda(_) | Op::Sel(..))
            || (is_sum && (self.arithmetic || term.scope() as usize <= PATTERN));
        allowed && term.args().iter().all(|arg| self.is_matchable(arg))
    }

    /// Whether an instance would hold a larger term that matches `trigger` again.
    fn loops(&self, trigger: &Expr, all: &[Expr]) -> bool {
        all.iter().any(|other| {
            other.size() > trigger.size() && Bindings::matching(trigger, other).is_some()
        })
    }
}

/// `args`, where each pattern variable that `formula` equates with a field of some call's result
/// has become that field. No trigger could bind it, and at any other value the formula says nothing.
pub fn determined(formula: &Expr, args: Vec<Expr>, encoding: Encoding) -> Vec<Expr> {
    fn bind(shape: &Expr, value: Expr, loose: &[Expr], bindings: &mut Bindings) {
        if let Op::Ctor(_, ctor) = shape.op() {
            for (part, field) in shape.args().iter().zip(value.fields(*ctor)) {
                bind(part, field, loose, bindings);
            }
        } else if loose.contains(shape) {
            bindings.unify(shape, &value);
        }
    }
    let (loose, mut bindings) = (uncovered(formula, encoding), Bindings::default());
    let parts = formula.subterms().into_iter().filter(|_| !loose.is_empty());
    for (left, right) in parts.filter_map(|part| operands(part, Prim::Eq)) {
        for (call, shape) in [(left, right), (right, left)] {
            if callee(call).is_some() && is_ctor(shape) {
                bind(shape, call.clone(), &loose, &mut bindings);
            }
        }
    }
    args.iter().map(|arg| bindings.apply(arg)).collect()
}
