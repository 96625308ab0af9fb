//! Constant folding. Each rule replaces a well-sorted node by an equal one.

use super::{Expr, Meter, Op};
use crate::lang::{Prim, Value};

pub(super) fn fold(op: &Op, args: &[Expr]) -> Option<Expr> {
    match (op, args) {
        (Op::Ite, [_, yes, no]) if yes == no => Some(yes.clone()),
        (Op::Ite, [test, yes, no]) => Some(if test.as_bool()? { yes } else { no }.clone()),
        (Op::Prim(prim @ (Prim::And | Prim::Or)), [left, right]) => {
            let neutral = *prim == Prim::And;
            match (left.as_bool(), right.as_bool()) {
                (Some(truth), _) => Some(if truth == neutral { right } else { left }.clone()),
                (_, Some(truth)) => Some(if truth == neutral { left } else { right }.clone()),
                _ => (left == right).then(|| left.clone()),
            }
        }
        (Op::Prim(Prim::Not), [inner]) if *inner.op() == Op::Prim(Prim::Not) => {
            Some(inner.args()[0].clone())
        }
        (Op::Prim(Prim::Eq), [left, right]) if left == right => Some(Expr::bool(true)),
        (Op::Prim(Prim::Eq), [left, right]) if ctor(left).is_some() => {
            (ctor(left)? != ctor(right)?).then(|| Expr::bool(false))
        }
        (Op::Prim(prim), _) => {
            let operands: Vec<Value> = args.iter().map(literal).collect::<Option<_>>()?;
            expression(&prim.apply(&operands).ok()?)
        }
        (Op::Finite, [x]) => match x.op() {
            Op::Float(x) => Some(Expr::bool(x.get().is_finite())),
            _ => None,
        },
        (Op::Is(_), [value]) if value.sort().ctors().len() == 1 => Some(Expr::bool(true)),
        (Op::Is(wanted), [value]) => Some(Expr::bool(ctor(value)? == *wanted)),
        (Op::Sel(wanted, field), [value]) => {
            (ctor(value)? == *wanted).then(|| value.args()[*field].clone())
        }
        (Op::Apply, [function, argument]) if matches!(function.op(), Op::Lambda(_)) => {
            Some(Meter::unlimited(|meter| meter.apply(function, argument)))
        }
        _ => None,
    }
}

fn ctor(expr: &Expr) -> Option<usize> {
    if let Op::Ctor(_, ctor) = expr.op() { Some(*ctor) } else { None }
}

fn literal(expr: &Expr) -> Option<Value> {
    match expr.op() {
        Op::Int(n) => Some(Value::int(n.clone())),
        Op::Bool(truth) => Some(Value::Bool(*truth)),
        Op::Rat(q) => Some(Value::rat((**q).clone())),
        Op::Float(x) => Some(Value::Float(*x)),
        _ => None,
    }
}

fn expression(value: &Value) -> Option<Expr> {
    let op = match value {
        Value::Bool(truth) => Op::Bool(*truth),
        Value::Float(x) => Op::Float(*x),
        _ => match value.as_int() {
            Some(n) => Op::Int(n.to_owned()),
            None => Op::Rat(Box::new(value.as_rat()?.to_owned())),
        },
    };
    Some(Expr::new(op, Vec::new()))
}
