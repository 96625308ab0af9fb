//! Unfolds every call to a fixed depth, giving a formula whose models are real inputs.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::Claim;
use oath_lemmas::terms::owner;
use rustc_hash::{FxHashMap, FxHashSet};

/// The steps that unrolling may always take, and the most that it ever does.
const STEPS: (u64, u64) = (4_000, 60_000);

/// Copying a body with more nodes than this costs more than the step that asks for it.
const LARGE_BODY: u32 = 500;

pub struct Unrolled {
    /// That the original holds on every input whose evaluation stays within the depth.
    pub claim: Claim,
    /// Whether every input stays within it.
    pub is_exact: bool,
    pub work: u64,
}

/// `None` if the formula would be too large.
pub fn unroll(claim: &Claim, depth: usize, work: u64) -> Option<Unrolled> {
    let most = (work / 4).clamp(STEPS.0, STEPS.1) as usize;
    let mut unroller = Unroller {
        depth,
        done: FxHashMap::default(),
        settled: FxHashSet::default(),
        steps: 0,
        most,
    };
    let (value, within) = unroller.expand(claim.body(), None)?;
    let claim = Claim::new(claim.variables().to_vec(), within.implies(&value))?;
    Some(Unrolled {
        claim,
        is_exact: within.as_bool() == Some(true),
        work: 4 * unroller.steps as u64,
    })
}

/// The function being unfolded, and how much deeper it may go.
type Context = Option<(Fun, usize)>;

struct Unroller {
    depth: usize,
    done: FxHashMap<(Expr, Context), (Expr, Expr)>,
    /// Expansions, which need none themselves when they come back as arguments.
    settled: FxHashSet<Expr>,
    steps: usize,
    most: usize,
}

impl Unroller {
    /// The value of `expr`, and the condition under which that value is right.
    fn expand(&mut self, expr: &Expr, context: Context) -> Option<(Expr, Expr)> {
        if self.settled.contains(expr) {
            return Some((expr.clone(), Expr::bool(true)));
        }
        if let Some(known) = self.done.get(&(expr.clone(), context)) {
            return Some(known.clone());
        }
        self.steps += 1;
        if self.steps > self.most {
            return None;
        }
        let (value, within) = self.node(expr, context)?;
        if within.as_bool() != Some(false) {
            self.settled.insert(value.clone());
        }
        self.done.insert((expr.clone(), context), (value.clone(), within.clone()));
        Some((value, within))
    }

    fn node(&mut self, expr: &Expr, context: Context) -> Option<(Expr, Expr)> {
        if let (Op::Ite, [test, yes, no]) = (expr.op(), expr.args()) {
            let (test, decided) = self.expand(test, context)?;
            if let Some(truth) = test.as_bool() {
                let (value, within) = self.expand(if truth { yes } else { no }, context)?;
                return Some((value, decided.and(&within)));
            }
            let (yes, no) = (self.expand(yes, context)?, self.expand(no, context)?);
            let value = match (yes.1.as_bool(), no.1.as_bool()) {
                (Some(false), _) => no.0,
                (_, Some(false)) => yes.0,
                _ => merged(&test, &yes.0, &no.0),
            };
            return Some((value, decided.and(&test.ite(&yes.1, &no.1))));
        }
        let parts: Vec<(Expr, Expr)> =
            expr.args().iter().map(|arg| self.expand(arg, context)).collect::<Option<_>>()?;
        let within = Expr::all(parts.iter().map(|(_, within)| within.clone()));
        let node = expr.with_args(parts.into_iter().map(|(value, _)| value).collect());
        let (value, inner) = match (expr.op(), node.op()) {
            _ if within.as_bool() == Some(false) => (node, within.clone()),
            (Op::Call(fun), _) => self.call(*fun, node, context)?,
            (Op::Apply, op) if *op != Op::Apply => self.expand(&node, context)?,
            // The solver knows a lambda only by what it gives where it is applied itself.
            (Op::Apply, _) if *node.args()[0].op() == Op::Ite => {
                let (choice, arg) = (node.args()[0].args(), &node.args()[1]);
                let [yes, no] =
                    [1, 2].map(|at| node.with_args(vec![choice[at].clone(), arg.clone()]));
                self.expand(&choice[0].ite(&yes, &no), context)?
            }
            (_, Op::Is(_) | Op::Sel(..)) => (self.through_branches(&node), Expr::bool(true)),
            _ => (node, Expr::bool(true)),
        };
        Some((value, within.binary(Prim::And, &inner)))
    }

    fn call(&mut self, fun: Fun, call: Expr, context: Context) -> Option<(Expr, Expr)> {
        let Some(body) = &fun.definition().body else { return Some((call, Expr::bool(true))) };
        // A call that is too deep is dropped after this, so the copy of a large body must count.
        if body.size() > LARGE_BODY {
            self.steps += body.subterms().len() / 8;
        }
        let body = body.substitute(call.args());
        let left = match context {
            Some((running, left)) if owner(running) == owner(fun) => left,
            _ => self.depth + 1,
        };
        // An unfolding that the arguments decide makes no choice, so it is free.
        let is_choice = fun.definition().recursive && *body.op() == Op::Ite && call.scope() > 0;
        match left.checked_sub(usize::from(is_choice)) {
            Some(left) => self.expand(&body, Some((fun, left))),
            None => Some((call, Expr::bool(false))),
        }
    }

    /// A test or a field of a conditional, taken in each branch, where constructors decide it.
    fn through_branches(&mut self, node: &Expr) -> Expr {
        let value = &node.args()[0];
        let (Op::Is(_) | Op::Sel(..), Op::Ite, [test, yes, no]) =
            (node.op(), value.op(), value.args())
        else {
            return node.clone();
        };
        if let Some((known, _)) = self.done.get(&(node.clone(), None)) {
            return known.clone();
        }
        self.steps += 1;
        let lacks = |branch: &Expr| matches!((node.op(), branch.op()), (Op::Sel(wanted, _), Op::Ctor(_, ctor)) if wanted != ctor);
        let mut inside = |branch: &Expr| match node.with_args(vec![branch.clone()]) {
            inner if inner.args().first() == Some(branch) && inner.op() == node.op() => {
                self.through_branches(&inner)
            }
            folded => folded,
        };
        let result = match (lacks(yes), lacks(no)) {
            (true, _) => inside(no),
            (_, true) => inside(yes),
            _ => merged(test, &inside(yes), &inside(no)),
        };
        self.done.insert((node.clone(), None), (result.clone(), Expr::bool(true)));
        result
    }
}

/// The conditional, with a constructor that both branches share kept outside it.
fn merged(test: &Expr, yes: &Expr, no: &Expr) -> Expr {
    if matches!(yes.op(), Op::Ctor(..)) && yes.op() == no.op() && yes != no {
        return yes
            .with_args(yes.args().iter().zip(no.args()).map(|(a, b)| test.ite(a, b)).collect());
    }
    test.ite(yes, no)
}
