//! Terms with unknowns, and the values that make them match others.

use oath_kernel::logic::Expr;

use super::{var_index, variables};

/// Variables from here on stand for anything in a pattern; lower ones are constants.
pub const PATTERN: usize = 10_000;

/// `expr` with each of its variables turned into a pattern variable.
pub fn as_pattern(expr: &Expr) -> Expr {
    expr.replace(&mut |term| var_index(term).map(|index| Expr::var(PATTERN + index, term.sort())))
}

/// Values for pattern variables.
#[derive(Clone, Debug, Default)]
pub struct Bindings(Vec<(Expr, Expr)>);

impl Bindings {
    /// Extends the bindings so that `pattern` becomes `term`; they are spoilt if it cannot.
    pub fn unify(&mut self, pattern: &Expr, term: &Expr) -> bool {
        if pattern.scope() as usize <= PATTERN || pattern.sort() != term.sort() {
            return pattern == term;
        }
        if var_index(pattern).is_some() {
            if let Some(bound) = self.get(pattern) {
                return bound == term;
            }
            self.0.push((pattern.clone(), term.clone()));
            return true;
        }
        pattern.op() == term.op()
            && pattern.size() <= term.size()
            && pattern.size() < 1_000
            && pattern.args().iter().zip(term.args()).all(|(inner, arg)| self.unify(inner, arg))
    }

    /// The bindings under which `pattern` is `term`.
    pub fn matching(pattern: &Expr, term: &Expr) -> Option<Self> {
        let mut bindings = Self::default();
        bindings.unify(pattern, term).then_some(bindings)
    }

    /// The value of a pattern variable.
    pub fn get(&self, variable: &Expr) -> Option<&Expr> {
        self.0.iter().find(|(known, _)| known == variable).map(|(_, value)| value)
    }

    /// `pattern` with its bound variables replaced.
    pub fn apply(&self, pattern: &Expr) -> Expr {
        pattern.replace(&mut |term| match term.scope() as usize {
            ..=PATTERN => Some(term.clone()),
            _ => self.get(term).cloned(),
        })
    }
}

/// Whether `special` follows from `general` by substitution alone.
pub fn is_instance(special: &Expr, general: &Expr) -> bool {
    Bindings::matching(&as_pattern(general), special).is_some()
}

/// The pattern variables of `expr`.
pub fn unknowns(expr: &Expr) -> Vec<Expr> {
    let mut all = variables(expr);
    all.retain(|variable| var_index(variable) >= Some(PATTERN));
    all
}
