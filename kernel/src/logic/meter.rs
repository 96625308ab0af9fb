//! Substitution with a limit. Applying a lambda copies its body and folding multiplies numbers, so
//! a few lines of a certificate can ask for a term that no memory holds.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Expr, Op};
use crate::lang::MAX_NESTING;

/// Counts work, where looking at one node costs 1. A method gives `None` once a limit is passed.
pub(crate) struct Meter {
    left: u64,
    /// How deep a term, or a walk over one, may be.
    max_depth: usize,
    depth: usize,
}

impl Meter {
    /// What a new node costs. It is dear because it takes memory too.
    pub const NODE: u64 = 40;
    /// What a step of evaluation costs.
    pub const STEP: u64 = 4;

    pub fn new(work: u64) -> Self {
        Self { left: work, max_depth: MAX_NESTING, depth: 0 }
    }

    /// Runs `job` with no limit.
    pub fn unlimited<T>(job: impl FnOnce(&mut Self) -> Option<T>) -> T {
        job(&mut Self { max_depth: usize::MAX, ..Self::new(u64::MAX) }).expect("it has no limit")
    }

    pub fn spend(&mut self, count: usize, price: u64) -> Option<()> {
        self.left = self.left.checked_sub((count as u64).checked_mul(price)?)?;
        Some(())
    }

    /// Runs one level of a walk, at `expr`.
    pub fn visit<T>(&mut self, expr: &Expr, job: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.spend(1 + expr.args().len() / 4, 1).filter(|()| self.depth < self.max_depth)?;
        self.depth += 1;
        let result = job(self);
        self.depth -= 1;
        result
    }

    /// Pays for a check of the variables in `terms`.
    pub fn read<'a>(&mut self, terms: impl IntoIterator<Item = &'a Expr>) -> Option<()> {
        let mut open = terms.into_iter().flat_map(Expr::open_subterms);
        open.try_for_each(|term| self.spend(1 + term.args().len() / 4, 1))
    }

    /// Pays `price` for each distinct node of `terms`, which may then be kept and printed.
    pub fn keep<'a>(
        &mut self,
        terms: impl IntoIterator<Item = &'a Expr>,
        price: u64,
    ) -> Option<()> {
        let (mut pending, mut seen) = (Vec::from_iter(terms), FxHashSet::default());
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                self.spend(1 + term.args().len() / 4, price)?;
                self.spend(arithmetic_steps([term, term]), Self::STEP)?;
                (term.depth() <= self.max_depth).then(|| pending.extend(term.args()))?;
            }
        }
        Some(())
    }

    /// See [`Expr::with_args`].
    pub fn with_args(&mut self, expr: &Expr, args: Vec<Expr>) -> Option<Expr> {
        match (expr.op(), args.as_slice()) {
            _ if args == expr.args() => return Some(expr.clone()),
            (Op::Apply, [function, argument]) => return self.apply(function, argument),
            (Op::Prim(_), _) => self.spend(arithmetic_steps(&args), Self::STEP)?,
            _ => {}
        }
        self.build(expr.op().clone(), args)
    }

    /// `function` on `argument`, whose sorts fit.
    pub fn apply(&mut self, function: &Expr, argument: &Expr) -> Option<Expr> {
        let Op::Lambda(closure) = function.op() else {
            return self.build(Op::Apply, vec![function.clone(), argument.clone()]);
        };
        let body = closure.definition().body.as_ref().expect("a closure has a body");
        let values = [function.args(), std::slice::from_ref(argument)].concat();
        self.visit(function, |meter| meter.substitute(body, &values))
    }

    fn build(&mut self, op: Op, args: Vec<Expr>) -> Option<Expr> {
        let deepest = args.iter().map(Expr::depth).max().unwrap_or(0);
        let built = Expr::new(op, args);
        // What folds away takes no memory.
        let price = if built.depth() > deepest { Self::NODE } else { Self::STEP };
        self.spend(1 + built.args().len() / 8, price)?;
        (built.depth() <= self.max_depth).then_some(built)
    }

    /// See [`Expr::substitute`].
    pub fn substitute(&mut self, expr: &Expr, values: &[Expr]) -> Option<Expr> {
        self.fill(expr, values, &mut FxHashMap::default())
    }

    pub fn substitute_all(&mut self, terms: &[Expr], values: &[Expr]) -> Option<Vec<Expr>> {
        let done = &mut FxHashMap::default();
        self.spend(terms.len(), 1)?;
        terms.iter().map(|term| self.fill(term, values, done)).collect()
    }

    fn fill<'a>(
        &mut self,
        expr: &'a Expr,
        values: &[Expr],
        done: &mut FxHashMap<&'a Expr, Expr>,
    ) -> Option<Expr> {
        match (expr.op(), done.get(expr)) {
            (Op::Var(index, _), _) => Some(values.get(*index as usize).unwrap_or(expr).clone()),
            (_, Some(known)) => Some(known.clone()),
            _ if expr.scope() == 0 => Some(expr.clone()),
            _ => self.visit(expr, |meter| {
                let args = expr.args().iter().map(|arg| meter.fill(arg, values, done));
                let args = args.collect::<Option<_>>()?;
                let result = meter.with_args(expr, args)?;
                done.insert(expr, result.clone());
                Some(result)
            }),
        }
    }
}

/// What a primitive on these operands costs, in steps of evaluation. Short numbers cost nothing.
pub(crate) fn arithmetic_steps<'a>(operands: impl IntoIterator<Item = &'a Expr>) -> usize {
    let (mut sum, mut product, mut is_rational) = (0, 1, false);
    for operand in operands {
        (sum, product) = (sum + operand.words(), operand.words().saturating_mul(product));
        is_rational |= matches!(operand.op(), Op::Rat(_));
    }
    // Reducing a fraction takes a pass over it for each of its bits.
    sum / 2 + if is_rational { sum.saturating_mul(sum) / 8 } else { product / 512 }
}
