//! The functions that no program declares: closures, sizes and the byte primitives' helpers.

use super::{Definition, Expr, Fun, FunKind, Op, Sort};
use crate::lang::Prim;

impl Fun {
    /// The size function of `sort`, a measure for induction.
    pub fn size(sort: Sort, deep: bool) -> Self {
        Self::intern(FunKind::Size { deep }, &[], vec![sort], Sort::int())
    }

    /// Whether every Int along a list of this sort is a byte.
    pub fn bytes(list: Sort) -> Self {
        Self::intern(FunKind::Bytes, &[], vec![list], Sort::bool())
    }

    /// The primitive `hmac-sha256` over lists of this sort.
    pub fn hmac(list: Sort) -> Self {
        Self::intern(FunKind::Hmac, &[], vec![list, list], list)
    }

    /// The choice of an exception to a predicate over this sort. It stands for a fresh constant.
    pub fn exception(sort: Sort) -> Self {
        Self::intern(FunKind::Exception, &[], vec![Sort::arrow(sort, Sort::bool())], sort)
    }

    /// The closure with this body over these parameters, unless the body has other variables.
    pub fn closure(params: Vec<Sort>, body: Expr) -> Option<Self> {
        body.is_within(&params).then(|| {
            let closure = Self::intern(FunKind::Closure, &body.digest().0, params, body.sort());
            closure.slot().get_or_init(|| Ok(Definition::equation(Some(body), false)));
            closure
        })
    }
}

impl Expr {
    /// The function from variable `index` to this expression, in which no variable is higher.
    ///
    /// It captures the largest parts that lack the parameter, so that lambdas which differ only
    /// in those parts share one closure.
    pub fn abstracted(&self, index: usize, sort: Sort) -> Self {
        let is_capture = |expr: &Self| (1..=index).contains(&(expr.scope() as usize));
        let mut captures: Vec<Self> = Vec::new();
        self.replace(&mut |expr| {
            if is_capture(expr) && !captures.contains(expr) {
                captures.push(expr.clone());
            }
            is_capture(expr).then(|| expr.clone())
        });
        let parameter = Self::var(index, sort);
        let outer = [captures.as_slice(), &[parameter]].concat();
        let body = self.replace(&mut |expr| {
            outer.iter().position(|known| known == expr).map(|at| Self::var(at, expr.sort()))
        });
        let closure = Fun::closure(outer.iter().map(Self::sort).collect(), body);
        Self::new(Op::Lambda(closure.expect("no variable is above the parameter")), captures)
    }
}

pub(super) fn define(fun: Fun) -> Definition {
    let params = Expr::vars(0, fun.params());
    let by_fields = |arm: &dyn Fn(Vec<Expr>) -> Expr| {
        let ctors = 0..params[0].sort().ctors().len();
        let arms: Vec<Expr> = ctors.map(|ctor| arm(params[0].fields(ctor))).collect();
        (!arms.is_empty()).then(|| params[0].cases(arms))
    };
    match fun.kind() {
        FunKind::Size { deep } => {
            let counts = |field: &Expr| {
                let recurs = field.sort().reachable().contains(&params[0].sort());
                !field.sort().ctors().is_empty() && (*deep || recurs)
            };
            let body = by_fields(&|fields| {
                let sizes = fields.into_iter().filter(counts);
                let sizes = sizes.map(|field| Fun::size(field.sort(), *deep).call(vec![field]));
                sizes.fold(Expr::int(1), |sum, size| sum.binary(Prim::Add, &size))
            });
            let positive = Expr::int(1).binary(Prim::Le, &fun.call(params.clone()));
            Definition { fact: Some(positive), ..Definition::equation(body, true) }
        }
        FunKind::Bytes => {
            let is_bytes = |field: Expr| match field.sort() {
                sort if sort == params[0].sort() => fun.call(vec![field]),
                sort if sort == Sort::int() => {
                    let at_most = field.binary(Prim::Le, &Expr::int(255));
                    Expr::int(0).binary(Prim::Le, &field).and(&at_most)
                }
                _ => Expr::bool(true),
            };
            let body = by_fields(&|fields| Expr::all(fields.into_iter().map(is_bytes)));
            Definition::equation(body, true)
        }
        FunKind::Hmac => {
            let yields_bytes = Fun::bytes(fun.result()).call(vec![fun.call(params.clone())]);
            Definition { fact: Some(yields_bytes), ..Definition::equation(None, false) }
        }
        FunKind::Exception => {
            let holds = Expr::new(Op::Apply, vec![params[0].clone(), fun.call(params.clone())]);
            let fact = holds.implies(&Expr::new(Op::Always, params));
            Definition { fact: Some(fact), ..Definition::equation(None, false) }
        }
        FunKind::Stored(..) | FunKind::Safe(_) | FunKind::Closure => {
            unreachable!("these are defined before they leave the lowering")
        }
    }
}
