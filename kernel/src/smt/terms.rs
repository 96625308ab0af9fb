//! An expression as an SMT-LIB term.

use num_bigint::BigInt;
use num_traits::Signed;
use smtlib_lowlevel::ast::Index;

use super::symbols::Printer;
use super::syntax::{Syntax, Term};
use crate::lang::{Float, Prim, Ty};
use crate::logic::{Expr, FunKind, Op, Sort};
use crate::proof::Arithmetic;

impl Printer {
    pub(super) fn term<'st>(&mut self, syntax: Syntax<'st>, expr: &Expr) -> Term<'st> {
        if let Some(name) = self.names.get(expr) {
            return syntax.apply(name, &[]);
        }
        let args: Vec<Term> = expr.args().iter().map(|arg| self.term(syntax, arg)).collect();
        let sorts: Vec<Sort> = expr.args().iter().map(Expr::sort).collect();
        let name = match expr.op() {
            Op::Var(..) => self.constant(expr),
            Op::Int(n) => return signed(syntax, n, syntax.numeral(&n.magnitude().to_string())),
            Op::Bool(truth) => truth.to_string(),
            Op::Rat(q) => {
                let parts =
                    [q.numer(), q.denom()].map(|n| syntax.decimal(&n.magnitude().to_string()));
                return signed(syntax, q.numer(), syntax.apply("/", &parts));
            }
            Op::Float(x) => return float(syntax, *x),
            Op::Prim(prim) => return self.primitive(syntax, *prim, expr.args(), &args),
            Op::Finite => {
                let tests = ["fp.isNaN", "fp.isInfinite"].map(|test| syntax.apply(test, &args));
                return syntax.apply("not", &[syntax.apply("or", &tests)]);
            }
            Op::Ite if expr.args()[2].as_bool() == Some(true) => {
                return syntax.apply("=>", &args[..2]);
            }
            Op::Ite => "ite".into(),
            Op::Ctor(sort, ctor) => format!("{}c{ctor}", self.sort(*sort)),
            Op::Is(ctor) => {
                let ctor = syntax.symbol(&format!("{}c{ctor}", self.sort(sorts[0])));
                return syntax.indexed("is", &[Index::Symbol(ctor)], &args);
            }
            Op::Sel(ctor, field) => format!("{}c{ctor}f{field}", self.sort(sorts[0])),
            // A closure's call is its function value applied to the last argument.
            Op::Call(fun) if matches!(fun.kind(), FunKind::Closure) && !args.is_empty() => {
                let (last, result) = (args.len() - 1, fun.result());
                let value = syntax.apply(&self.function(*fun), &args[..last]);
                let params = [Sort::arrow(sorts[last], result), sorts[last]];
                let apply = self.uninterpreted("apply", &params, result);
                return syntax.apply(&apply, &[value, args[last]]);
            }
            Op::Call(fun) | Op::Lambda(fun) => self.function(*fun),
            Op::Apply => self.uninterpreted("apply", &sorts, expr.sort()),
            Op::Always => self.uninterpreted("always", &sorts, expr.sort()),
        };
        syntax.apply(&name, &args)
    }

    fn primitive<'st>(
        &mut self,
        syntax: Syntax<'st>,
        prim: Prim,
        operands: &[Expr],
        args: &[Term<'st>],
    ) -> Term<'st> {
        let (sort, is_opaque) = (operands[0].sort(), self.arithmetic == Arithmetic::Opaque);
        let is_literal = |operand: &Expr| matches!(operand.op(), Op::Int(_));
        let opaque_division = is_opaque && !operands.last().is_some_and(is_literal);
        let opaque_product = is_opaque && !operands.iter().any(is_literal);
        let rounded = |name| syntax.apply(name, &[syntax.apply("RNE", &[]), args[0], args[1]]);
        let mut opaque = |job| self.uninterpreted(job, &[sort; 2], sort);
        let name: String = match (prim, sort.ty()) {
            (Prim::Div, Ty::Int) if opaque_division => opaque("quotient"),
            (Prim::Rem, _) if opaque_division => opaque("remainder"),
            (Prim::Mul, Ty::Int) if opaque_product => opaque("product"),
            (Prim::Div, Ty::Int) => self.truncating("oath_tquo", "div"),
            (Prim::Rem, _) => self.truncating("oath_trem", "mod"),
            (Prim::Add, Ty::Float) => return rounded("fp.add"),
            (Prim::Sub, Ty::Float) => return rounded("fp.sub"),
            (Prim::Mul, Ty::Float) => return rounded("fp.mul"),
            (Prim::Div, Ty::Float) => return rounded("fp.div"),
            (Prim::Neg, Ty::Float) => "fp.neg".into(),
            (Prim::Lt, Ty::Float) => "fp.lt".into(),
            (Prim::Le, Ty::Float) => "fp.leq".into(),
            (Prim::FpEq, _) => "fp.eq".into(),
            // Z3 4.16.0's `fp.to_real` is wrong below 1: it denies that any float's value is 1/4.
            (Prim::ToRat | Prim::Floor, Ty::Float) => {
                let exact = syntax.apply(&self.uninterpreted("exact", &[sort], Sort::rat()), args);
                return if prim == Prim::Floor { syntax.apply("to_int", &[exact]) } else { exact };
            }
            (Prim::ToRat, _) => "to_real".into(),
            (Prim::Floor, _) => "to_int".into(),
            // Z3 4.16.0 wrongly denies that some real rounds to infinity, so rounding stays opaque.
            (Prim::ToFloat, _) => self.uninterpreted("round", &[sort], Sort::float()),
            (Prim::Neg, _) => "-".into(),
            // SMT-LIB has one NaN and two zeros, so its equality on floats is equality of bits too.
            (Prim::Eq, _) => "=".into(),
            (Prim::Add | Prim::Sub | Prim::Mul | Prim::Div | Prim::Lt | Prim::Le, _)
            | (Prim::And | Prim::Or | Prim::Not, _) => prim.name().into(),
            (Prim::HmacSha256 | Prim::BytesEqCt, _) => unreachable!("these have no sort"),
        };
        syntax.apply(&name, args)
    }
}

fn signed<'st>(syntax: Syntax<'st>, sign: &BigInt, magnitude: Term<'st>) -> Term<'st> {
    if sign.is_negative() { syntax.apply("-", &[magnitude]) } else { magnitude }
}

fn float(syntax: Syntax<'_>, value: Float) -> Term<'_> {
    let bits = format!("{:064b}", value.get().to_bits());
    syntax.apply("fp", &[&bits[..1], &bits[1..12], &bits[12..]].map(|part| syntax.binary(part)))
}
