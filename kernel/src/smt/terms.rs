//! One formula as an SMT-LIB term, with what it shares bound by `let`.

use num_bigint::BigInt;
use num_traits::Signed;
use rustc_hash::FxHashMap;
use smtlib_lowlevel::ast::{Index, SortedVar};

use super::symbols::Symbols;
use super::syntax::{Syntax, Term};
use crate::lang::{Float, Prim, Ty};
use crate::logic::{Expr, Fun, FunKind, Op, Shape, Sort};
use crate::proof::{Fact, Goal};

/// Smaller terms read better repeated than bound.
const SMALLEST_SHARED: u32 = 8;
/// A trigger cannot use `let`, so a larger one is dropped.
const LARGEST_TRIGGER: u32 = 200;

pub(super) struct Formula<'a, 'st> {
    symbols: &'a mut Symbols<'st>,
    goal: &'a Goal,
    fact: &'a Fact,
    bound: Vec<Expr>,
}

impl<'a, 'st> Formula<'a, 'st> {
    pub fn new(symbols: &'a mut Symbols<'st>, goal: &'a Goal, fact: &'a Fact) -> Self {
        Self { symbols, goal, fact, bound: Vec::new() }
    }

    /// The formula, for all values of the variables that are not the case's.
    pub fn quantified(mut self, id: &str) -> Term<'st> {
        let (syntax, fact) = (self.symbols.syntax, self.fact);
        let mut body = self.shared(&fact.formula);
        let mut triggers = Vec::new();
        if !self.bound.is_empty() {
            // An equation fires at its own level of fuel; anything else fires at every level.
            let fuel = if fact.head.is_some() { fact.fuel } else { 0 };
            for trigger in &fact.triggers {
                if trigger.iter().all(|term| term.size() <= LARGEST_TRIGGER) {
                    triggers.push(trigger.iter().map(|term| self.unshared(term, fuel)).collect());
                }
            }
            let variable = |(number, bound): (usize, &Expr)| {
                SortedVar(syntax.symbol(&format!("y{number}")), self.symbols.sort(bound.sort()))
            };
            let variables: Vec<_> = self.bound.iter().enumerate().map(variable).collect();
            body = syntax.forall(id, &variables, &triggers, body);
        }
        body
    }

    fn shared(&mut self, root: &Expr) -> Term<'st> {
        let syntax = self.symbols.syntax;
        let subterms = root.subterms();
        let mut uses: FxHashMap<&Expr, usize> = FxHashMap::default();
        subterms
            .iter()
            .flat_map(|expr| expr.args())
            .for_each(|arg| *uses.entry(arg).or_default() += 1);
        let (mut terms, mut bindings) = (FxHashMap::<&Expr, Term<'st>>::default(), Vec::new());
        for expr in subterms {
            let args: Vec<Term> = expr.args().iter().map(|arg| terms[arg]).collect();
            let mut term = self.node(expr, &args, self.fuel_of(expr));
            if expr.size() >= SMALLEST_SHARED && uses.get(expr).is_some_and(|count| *count > 1) {
                let name = format!("s{}", bindings.len());
                bindings.push((name.clone(), term));
                term = syntax.apply(&name, &[]);
            }
            terms.insert(expr, term);
        }
        bindings.iter().rfold(terms[root], |body, (name, value)| syntax.bind(name, value, body))
    }

    fn unshared(&mut self, expr: &Expr, fuel: u8) -> Term<'st> {
        let args: Vec<Term> = expr.args().iter().map(|arg| self.unshared(arg, 0)).collect();
        self.node(expr, &args, fuel)
    }

    /// Unfolding an equation costs its recursive calls one level.
    fn fuel_of(&self, expr: &Expr) -> u8 {
        let recurs = self.fact.head.as_ref().is_some_and(|head| match (head.op(), expr.op()) {
            (Op::Call(defined), Op::Call(called)) => head != expr && defined.recurs_with(*called),
            _ => false,
        });
        self.fact.fuel.saturating_sub(u8::from(recurs))
    }

    fn node(&mut self, expr: &Expr, args: &[Term<'st>], fuel: u8) -> Term<'st> {
        let syntax = self.symbols.syntax;
        let mut datatype = || self.symbols.datatype(expr.args()[0].sort());
        match expr.op() {
            Op::Is(ctor) => {
                let ctor = syntax.symbol(&format!("{}c{ctor}", datatype()));
                syntax.indexed("is", &[Index::Symbol(ctor)], args)
            }
            Op::Sel(ctor, field) => syntax.apply(&format!("{}c{ctor}f{field}", datatype()), args),
            Op::Ctor(sort, ctor) => {
                syntax.apply(&format!("{}c{ctor}", self.symbols.datatype(*sort)), args)
            }
            Op::Var(index, _) => syntax.apply(&self.variable(expr, *index), &[]),
            Op::Int(n) => signed(syntax, n, syntax.numeral(&n.magnitude().to_string())),
            Op::Bool(truth) => syntax.apply(if *truth { "true" } else { "false" }, &[]),
            Op::Rat(q) => {
                let parts =
                    [q.numer(), q.denom()].map(|n| syntax.decimal(&n.magnitude().to_string()));
                signed(syntax, q.numer(), syntax.apply("/", &parts))
            }
            Op::Float(x) => float(syntax, *x),
            Op::Prim(prim) => self.primitive(*prim, expr.args(), args),
            Op::Finite => {
                let tests = ["fp.isNaN", "fp.isInfinite"].map(|test| syntax.apply(test, args));
                syntax.apply("not", &[syntax.apply("or", &tests)])
            }
            Op::Ite if expr.args()[2].as_bool() == Some(true) => syntax.apply("=>", &args[..2]),
            Op::Ite => syntax.apply("ite", args),
            Op::Call(fun) => self.call(*fun, args, fuel),
            Op::Lambda(closure) => syntax.apply(&self.symbols.function(*closure, 0), args),
            Op::Apply => syntax.apply("select", args),
            Op::Always => {
                let Shape::Arrow(from, _) = *expr.args()[0].sort().shape() else { unreachable!() };
                let each = [SortedVar(syntax.symbol("each"), self.symbols.sort(from))];
                let holds = syntax.apply("select", &[args[0], syntax.apply("each", &[])]);
                syntax.forall("always", &each, &[], holds)
            }
        }
    }

    fn variable(&mut self, variable: &Expr, index: u32) -> String {
        if (index as usize) < self.goal.variables.len() {
            return self.symbols.constant(variable);
        }
        if !self.bound.contains(variable) {
            self.bound.push(variable.clone());
        }
        format!("y{}", self.bound.iter().take_while(|known| *known != variable).count())
    }

    /// A closure's call is its function value applied to the last argument.
    fn call(&mut self, fun: Fun, args: &[Term<'st>], fuel: u8) -> Term<'st> {
        let (syntax, name) = (self.symbols.syntax, self.symbols.function(fun, fuel));
        match (fun.kind(), args.split_last()) {
            (FunKind::Closure, Some((last, captures))) => {
                syntax.apply("select", &[syntax.apply(&name, captures), last])
            }
            _ => syntax.apply(&name, args),
        }
    }

    fn primitive(&mut self, prim: Prim, operands: &[Expr], args: &[Term<'st>]) -> Term<'st> {
        let (syntax, encoding, sort) =
            (self.symbols.syntax, self.goal.encoding, operands[0].sort());
        let is_literal = |operand: &Expr| matches!(operand.op(), Op::Int(_));
        let opaque_division = encoding.opaque_division && !operands.last().is_some_and(is_literal);
        let opaque_product = encoding.opaque_products && !operands.iter().any(is_literal);
        let rounded = |name| syntax.apply(name, &[syntax.apply("RNE", &[]), args[0], args[1]]);
        let mut opaque = |name| self.symbols.uninterpreted(name, &[sort; 2], sort);
        let name = match (prim, sort.ty()) {
            (Prim::Div, Ty::Int) if opaque_division => opaque("opaque_tquo"),
            (Prim::Rem, _) if opaque_division => opaque("opaque_trem"),
            (Prim::Mul, Ty::Int) if opaque_product => opaque("opaque_product"),
            (Prim::Div, Ty::Int) => self.symbols.truncating("oath_tquo", "div"),
            (Prim::Rem, _) => self.symbols.truncating("oath_trem", "mod"),
            (Prim::Add, Ty::Float) => return rounded("fp.add"),
            (Prim::Sub, Ty::Float) => return rounded("fp.sub"),
            (Prim::Mul, Ty::Float) => return rounded("fp.mul"),
            (Prim::Div, Ty::Float) => return rounded("fp.div"),
            (Prim::Neg, Ty::Float) => "fp.neg",
            (Prim::Lt, Ty::Float) => "fp.lt",
            (Prim::Le, Ty::Float) => "fp.leq",
            (Prim::FpEq, _) => "fp.eq",
            // Z3 4.16.0's `fp.to_real` is wrong below 1: it denies that any float's value is 1/4.
            (Prim::ToRat | Prim::Floor, Ty::Float) => {
                let name = self.symbols.uninterpreted("float_to_rat", &[sort], Sort::rat());
                let exact = syntax.apply(name, args);
                return if prim == Prim::Floor { syntax.apply("to_int", &[exact]) } else { exact };
            }
            (Prim::ToRat, _) => "to_real",
            (Prim::Floor, _) => "to_int",
            // Z3 4.16.0 wrongly denies that some real rounds to infinity, so rounding stays opaque.
            (Prim::ToFloat, Ty::Int) => {
                self.symbols.uninterpreted("int_to_float", &[sort], Sort::float())
            }
            (Prim::ToFloat, _) => {
                self.symbols.uninterpreted("rat_to_float", &[sort], Sort::float())
            }
            (Prim::Neg, _) => "-",
            // SMT-LIB has one NaN and two zeros, so its equality on floats is equality of bits too.
            (Prim::Eq, _) => "=",
            (Prim::Add | Prim::Sub | Prim::Mul | Prim::Div | Prim::Lt | Prim::Le, _)
            | (Prim::And | Prim::Or | Prim::Not, _) => prim.name(),
            (Prim::HmacSha256 | Prim::BytesEqCt, _) => unreachable!("these have no sort"),
        };
        syntax.apply(name, args)
    }
}

fn signed<'st>(syntax: Syntax<'st>, sign: &BigInt, magnitude: Term<'st>) -> Term<'st> {
    if sign.is_negative() { syntax.apply("-", &[magnitude]) } else { magnitude }
}

fn float(syntax: Syntax<'_>, value: Float) -> Term<'_> {
    let bits = format!("{:064b}", value.get().to_bits());
    syntax.apply("fp", &[&bits[..1], &bits[1..12], &bits[12..]].map(|part| syntax.binary(part)))
}
