//! Expressions: well sorted by construction, shared, and compared by content hash.

use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::fold::fold;
use super::{Meter, Op, Sort};
use crate::lang::{Hash, Prim};

/// An expression of the logic. Equal expressions have equal digests.
#[derive(Clone)]
pub struct Expr(Arc<Node>);

struct Node {
    op: Op,
    args: Vec<Expr>,
    sort: Sort,
    digest: Hash,
    scope: u32,
    size: u32,
    depth: u32,
}

impl Expr {
    /// `op` over `args`, with constants folded, or `None` if that is ill sorted.
    pub fn checked(op: Op, args: Vec<Self>) -> Option<Self> {
        let sort = op.sort(&args)?;
        if let Some(folded) = fold(&op, &args) {
            return Some(folded);
        }
        let mut bytes = Vec::with_capacity(48 + 32 * args.len());
        op.encode(&mut bytes);
        args.iter().for_each(|arg| bytes.extend_from_slice(&arg.0.digest.0));
        let own_scope = if let Op::Var(index, _) = op { index + 1 } else { 0 };
        let scope = args.iter().map(Self::scope).fold(own_scope, u32::max);
        let size = args.iter().map(Self::size).fold(1, u32::saturating_add);
        let depth = args.iter().map(|arg| arg.0.depth).fold(0, u32::max).saturating_add(1);
        Some(Self(Arc::new(Node { op, args, sort, digest: Hash::of(&bytes), scope, size, depth })))
    }

    /// As [`Self::checked`], for callers that know the sorts to fit.
    ///
    /// # Panics
    /// If they do not.
    pub fn new(op: Op, args: Vec<Self>) -> Self {
        Self::checked(op, args).expect("an operator's arguments have its sorts")
    }

    /// The head.
    pub fn op(&self) -> &Op {
        &self.0.op
    }

    /// The arguments.
    pub fn args(&self) -> &[Self] {
        &self.0.args
    }

    /// The sort.
    pub fn sort(&self) -> Sort {
        self.0.sort
    }

    /// The content hash.
    pub fn digest(&self) -> Hash {
        self.0.digest
    }

    /// One more than the highest variable's index; 0 when there is no variable.
    pub fn scope(&self) -> u32 {
        self.0.scope
    }

    /// The number of nodes if nothing were shared, saturating.
    pub fn size(&self) -> u32 {
        self.0.size
    }

    /// The number of nodes on its longest branch.
    pub(crate) fn depth(&self) -> usize {
        self.0.depth as usize
    }

    /// How many whole machine words it fills, if it is a number.
    pub(crate) fn words(&self) -> usize {
        match self.op() {
            Op::Int(n) => n.bits() as usize / 64,
            Op::Rat(q) => (q.numer().bits() + q.denom().bits()) as usize / 64,
            _ => 0,
        }
    }

    /// The distinct subexpressions, each after its arguments, so this one is last.
    pub fn subterms(&self) -> Vec<&Self> {
        fn visit<'a>(expr: &'a Expr, seen: &mut FxHashSet<&'a Expr>, out: &mut Vec<&'a Expr>) {
            if seen.insert(expr) {
                expr.args().iter().for_each(|arg| visit(arg, seen, out));
                out.push(expr);
            }
        }
        let room = self.size().min(56) as usize;
        let mut out = Vec::with_capacity(room);
        visit(self, &mut FxHashSet::with_capacity_and_hasher(room, FxBuildHasher), &mut out);
        out
    }

    /// The distinct subexpressions that hold a variable. It needs no stack, however deep they lie.
    pub(super) fn open_subterms(&self) -> FxHashSet<&Self> {
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        while let Some(expr) = pending.pop() {
            if expr.scope() > 0 && seen.insert(expr) {
                pending.extend(expr.args());
            }
        }
        seen
    }

    /// Whether variable `i` is always one of sort `sorts[i]`.
    pub fn is_within(&self, sorts: &[Sort]) -> bool {
        self.open_subterms().iter().all(|expr| match *expr.op() {
            Op::Var(index, sort) => sorts.get(index as usize) == Some(&sort),
            _ => true,
        })
    }

    /// The same head over other arguments, of the same sorts.
    pub fn with_args(&self, args: Vec<Self>) -> Self {
        if args == self.args() { self.clone() } else { Self::new(self.op().clone(), args) }
    }

    /// Replaces the outermost subexpressions for which `rule` has a replacement of the same sort.
    pub fn replace(&self, rule: &mut dyn FnMut(&Self) -> Option<Self>) -> Self {
        type Rule<'a> = dyn FnMut(&Expr) -> Option<Expr> + 'a;
        fn visit<'a>(
            expr: &'a Expr,
            rule: &mut Rule,
            done: &mut FxHashMap<&'a Expr, Expr>,
        ) -> Expr {
            if let Some(known) = done.get(expr) {
                return known.clone();
            }
            let result = rule(expr).unwrap_or_else(|| {
                expr.with_args(expr.args().iter().map(|arg| visit(arg, rule, done)).collect())
            });
            if !expr.args().is_empty() {
                done.insert(expr, result.clone());
            }
            result
        }
        visit(self, rule, &mut FxHashMap::default())
    }

    /// Replaces each variable `i` by `values[i]`, all at once; later variables stay.
    pub fn substitute(&self, values: &[Self]) -> Self {
        Meter::unlimited(|meter| meter.substitute(self, values))
    }
}

/// Shorthands for [`Expr::new`].
#[allow(missing_docs)]
impl Expr {
    pub fn var(index: usize, sort: Sort) -> Self {
        Self::new(Op::Var(u32::try_from(index).unwrap_or(u32::MAX), sort), Vec::new())
    }

    /// Variables of these sorts, numbered from `first`.
    pub fn vars(first: usize, sorts: &[Sort]) -> Vec<Self> {
        sorts.iter().enumerate().map(|(offset, &sort)| Self::var(first + offset, sort)).collect()
    }

    pub fn int(value: impl Into<BigInt>) -> Self {
        Self::new(Op::Int(value.into()), Vec::new())
    }

    pub fn bool(truth: bool) -> Self {
        // Most tests fold to one of these, and hashing it again would cost more than the test.
        thread_local!(static BOTH: [Expr; 2] = [false, true].map(|it| Expr::new(Op::Bool(it), vec![])));
        BOTH.with(|both| both[usize::from(truth)].clone())
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Op::Bool(truth) = self.op() { Some(*truth) } else { None }
    }

    pub fn binary(&self, prim: Prim, right: &Self) -> Self {
        Self::new(Op::Prim(prim), vec![self.clone(), right.clone()])
    }

    pub fn equals(&self, other: &Self) -> Self {
        self.binary(Prim::Eq, other)
    }

    pub fn and(&self, other: &Self) -> Self {
        self.binary(Prim::And, other)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.binary(Prim::Or, other)
    }

    pub fn negated(&self) -> Self {
        Self::new(Op::Prim(Prim::Not), vec![self.clone()])
    }

    pub fn implies(&self, conclusion: &Self) -> Self {
        self.ite(conclusion, &Self::bool(true))
    }

    pub fn all(conjuncts: impl IntoIterator<Item = Self>) -> Self {
        conjuncts.into_iter().fold(Self::bool(true), |all, next| all.and(&next))
    }

    pub fn ite(&self, yes: &Self, no: &Self) -> Self {
        Self::new(Op::Ite, vec![self.clone(), yes.clone(), no.clone()])
    }

    pub fn is(&self, ctor: usize) -> Self {
        Self::new(Op::Is(ctor), vec![self.clone()])
    }

    /// The fields that this value has if its constructor is `ctor`.
    pub fn fields(&self, ctor: usize) -> Vec<Self> {
        let count = self.sort().ctors()[ctor].len();
        (0..count).map(|field| Self::new(Op::Sel(ctor, field), vec![self.clone()])).collect()
    }

    /// The arm for this value's constructor, given one arm for each.
    pub fn cases(&self, arms: Vec<Self>) -> Self {
        let arms = arms.into_iter().enumerate().rev();
        let chain = arms.reduce(|(_, rest), (ctor, arm)| (ctor, self.is(ctor).ite(&arm, &rest)));
        chain.expect("a datatype has a constructor").1
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.0.digest == other.0.digest
    }
}

impl Eq for Expr {}

impl std::hash::Hash for Expr {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write(&self.0.digest.0[..8]);
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}{:?}", self.op(), self.args())
    }
}
