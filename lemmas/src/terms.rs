//! Questions about expressions that every part of the search asks.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, FunKind, Op, Sort};
use oath_kernel::proof::Claim;
use rustc_hash::FxHashSet;

/// Variables from here on stand for anything in a pattern; lower ones are constants.
pub const PATTERN: usize = 10_000;

/// The index of `expr`, if it is a variable.
pub fn var_index(expr: &Expr) -> Option<usize> {
    if let Op::Var(index, _) = expr.op() { Some(*index as usize) } else { None }
}

/// The function that `expr` calls, if it is a call.
pub fn callee(expr: &Expr) -> Option<Fun> {
    if let Op::Call(fun) = expr.op() { Some(*fun) } else { None }
}

/// The operands of `expr`, if it is this binary primitive.
pub fn operands(expr: &Expr, prim: Prim) -> Option<(&Expr, &Expr)> {
    (*expr.op() == Op::Prim(prim)).then(|| (&expr.args()[0], &expr.args()[1]))
}

/// What `expr` negates, if it is a negation.
pub fn negation(expr: &Expr) -> Option<&Expr> {
    (*expr.op() == Op::Prim(Prim::Not)).then(|| &expr.args()[0])
}

/// Whether `expr` is a number or a truth value.
pub fn is_literal(expr: &Expr) -> bool {
    matches!(expr.op(), Op::Int(_) | Op::Bool(_) | Op::Rat(_) | Op::Float(_))
}

/// Whether `expr` is built by a constructor.
pub fn is_ctor(expr: &Expr) -> bool {
    matches!(expr.op(), Op::Ctor(..))
}

/// Whether values of `sort` can hold others of it.
pub fn is_recursive(sort: Sort) -> bool {
    sort.parts().iter().any(|part| part.reachable().contains(&sort))
}

/// The variables of `expr`, in order of first occurrence.
pub fn variables(expr: &Expr) -> Vec<Expr> {
    expr.subterms().into_iter().filter(|term| var_index(term).is_some()).cloned().collect()
}

/// Whether `part` occurs in `whole`.
pub fn contains(whole: &Expr, part: &Expr) -> bool {
    match whole.size() {
        size if size <= part.size() && size < u32::MAX => whole == part,
        // Walking a small term as a tree is cheaper than remembering what was seen.
        ..400 => whole.args().iter().any(|arg| contains(arg, part)),
        _ => whole.subterms().contains(&part),
    }
}

/// `expr` with every occurrence of `from` replaced.
pub fn replaced(expr: &Expr, from: &Expr, to: &Expr) -> Expr {
    expr.replace(&mut |term| {
        if term == from {
            Some(to.clone())
        } else {
            (term.size() < from.size()).then(|| term.clone())
        }
    })
}

/// `expr` with each of its variables turned into a pattern variable.
pub fn as_pattern(expr: &Expr) -> Expr {
    expr.replace(&mut |term| var_index(term).map(|index| Expr::var(PATTERN + index, term.sort())))
}

/// The functions and closures that `expr` mentions, in order of first occurrence.
pub fn functions(expr: &Expr) -> Vec<Fun> {
    let mentioned = expr.subterms().into_iter().filter_map(|term| match term.op() {
        Op::Call(fun) | Op::Lambda(fun) => Some(*fun),
        _ => None,
    });
    distinct(mentioned)
}

/// The first of each value, in order.
pub fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

/// At most `limit` of `roots` and the functions that their definitions reach, nearest first.
pub fn reachable(roots: impl IntoIterator<Item = Fun>, limit: usize) -> Vec<Fun> {
    let mut found = distinct(roots);
    let mut next = 0;
    while next < found.len() && found.len() < limit {
        let definition = found[next].definition();
        for formula in definition.body.iter().chain(&definition.fact) {
            for fun in functions(formula) {
                if !found.contains(&fun) {
                    found.push(fun);
                }
            }
        }
        next += 1;
    }
    found
}

/// Whether a program declares `fun`.
pub fn is_stored(fun: Fun) -> bool {
    matches!(fun.kind(), FunKind::Stored(..))
}

/// The claim that `formula` holds, with its variables numbered in order of occurrence.
pub fn claim_of(formula: &Expr) -> Claim {
    let old = variables(formula);
    let body = formula.replace(&mut |term| {
        var_index(term)?;
        Some(Expr::var(old.iter().position(|known| known == term)?, term.sort()))
    });
    Claim::new(old.iter().map(Expr::sort).collect(), body).expect("a formula, renumbered")
}

/// The formula that `conclusion` holds under all of `conditions`.
pub fn implication(conditions: &[Expr], conclusion: &Expr) -> Expr {
    conditions.iter().rfold(conclusion.clone(), |rest, condition| condition.implies(&rest))
}

/// The conditions of a formula and what they imply.
pub fn horn(formula: &Expr) -> (Vec<Expr>, Expr) {
    let (mut conditions, mut rest) = (Vec::new(), formula);
    while let (Op::Ite, [test, yes, no]) = (rest.op(), rest.args()) {
        let (condition, next) = match (yes.as_bool(), no.as_bool()) {
            (_, Some(true)) => (test.clone(), yes),
            (Some(true), _) => (test.negated(), no),
            _ => break,
        };
        conditions.extend(conjuncts(&condition));
        rest = next;
    }
    (conditions, rest.clone())
}

/// The formulas that `formula` joins with `and`.
pub fn conjuncts(formula: &Expr) -> Vec<Expr> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![formula], FxHashSet::default());
    while let Some(next) = pending.pop() {
        match operands(next, Prim::And) {
            _ if !seen.insert(next) => {}
            Some((left, right)) => pending.extend([right, left]),
            None => found.push(next.clone()),
        }
    }
    found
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

/// `formula` with every call taken to be safe.
pub fn without_safety(formula: &Expr) -> Expr {
    formula.replace(&mut |term| {
        matches!(callee(term)?.kind(), FunKind::Safe(_) | FunKind::Bytes).then(|| Expr::bool(true))
    })
}
