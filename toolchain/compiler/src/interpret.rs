//! Runs a program without compiling it. The kernel's evaluator cannot, since it is pure and has fuel.

pub mod trial;

use std::{ffi::OsString, rc::Rc};

use num_traits::ToPrimitive;
use oath_kernel::lang::{Env, Hash, Prim, Term};

use crate::{
    Entry,
    entry::Protocol,
    runtime::{
        digest,
        error::Run,
        launch::{Exit, Launch},
        prim,
        serve::serve,
        stack::check,
        value::{Shared, Value, ill_typed},
    },
};

/// Runs `entry` as its executable would.
pub fn interpret(env: &Env, entry: &Entry, arguments: Vec<OsString>) -> Exit {
    let fields = entry.fields().iter().map(|(name, kind)| (&*name.clone().leak(), kind.supply));
    let record = entry.record.as_ref().map(|_| fields.collect());
    let launch = Launch { record, entry: function(env, entry.hash), arguments };
    match entry.protocol {
        Protocol::Command { may_fail } => launch.command(may_fail),
        Protocol::Handler => serve(launch),
    }
}

/// What makes the value of the function `hash`. Its code is held until the process ends.
pub(crate) fn function(env: &Env, hash: Hash) -> Box<dyn Fn() -> Run<Value> + Send + Sync> {
    let env: &'static Env = Box::leak(Box::new(env.clone()));
    let body = &env.func(&hash).expect("only functions are run").body;
    Box::new(move || eval(body, &Scope { env, this: body, locals: None }))
}

#[derive(Clone)]
struct Scope {
    env: &'static Env,
    /// The body of the function being run.
    this: &'static Term,
    locals: Option<Shared<Local>>,
}

struct Local(Value, Option<Shared<Local>>);

impl Scope {
    fn bind(&mut self, value: Value) {
        self.locals = Some(Shared(Rc::new(Local(value, self.locals.take()))));
    }

    fn get(&self, index: u32) -> Value {
        let mut locals = std::iter::successors(self.locals.as_deref(), |local| local.1.as_deref());
        locals.nth(index as usize).unwrap_or_else(|| ill_typed()).0.clone()
    }
}

/// Whatever is in tail position continues the loop, so a tail call takes no stack.
fn eval(mut term: &'static Term, scope: &Scope) -> Run<Value> {
    let mut scope = scope.clone();
    loop {
        check()?;
        term = match term {
            Term::Var(index) => return Ok(scope.get(*index)),
            Term::Let(_, value, body) => {
                scope.bind(eval(value, &scope)?);
                body
            }
            Term::If(test, yes, _) if eval(test, &scope)?.truth() => yes,
            Term::If(_, _, no) => no,
            Term::Match(_, value, arms) => {
                let value = eval(value, &scope)?;
                let (ctor, fields) = value.parts();
                fields.iter().for_each(|field| scope.bind(field.clone()));
                &arms[ctor as usize]
            }
            Term::App(..) | Term::Ref(..) | Term::SelfRef(_) => match enter(term, &mut scope)? {
                Some(body) => body,
                None => return other(term, &scope),
            },
            Term::Prim(op, operands) => return operate(*op, operands, &scope),
            Term::Ctor(_, ctor, _, fields) => return construct(*ctor, fields, &scope),
            _ => return other(term, &scope),
        }
    }
}

/// For a call of a named function with no more arguments than it has parameters: makes `scope` the
/// function's own, and gives what is left of its body.
#[inline(never)]
fn enter(call: &'static Term, scope: &mut Scope) -> Run<Option<&'static Term>> {
    let (mut head, mut arguments) = (call, Vec::new());
    while let Term::App(function, argument) = head {
        arguments.push(&**argument);
        head = function;
    }
    let this = match head {
        Term::Ref(hash, _) => &scope.env.func(hash).unwrap_or_else(|| ill_typed()).body,
        Term::SelfRef(_) => scope.this,
        _ => return Ok(None),
    };
    let body = arguments.iter().try_fold(this, |body, _| match body {
        Term::Lam(_, inner) => Some(&**inner),
        _ => None,
    });
    if body.is_some() {
        let mut inner = Scope { env: scope.env, this, locals: None };
        for argument in arguments.into_iter().rev() {
            inner.bind(eval(argument, scope)?);
        }
        *scope = inner;
    }
    Ok(body)
}

#[inline(never)]
fn construct(ctor: u32, fields: &'static [Term], scope: &Scope) -> Run<Value> {
    if let [item, rest] = fields {
        return Ok(Value::data(ctor, [eval(item, scope)?, eval(rest, scope)?]));
    }
    Ok(Value::construct(ctor, fields.iter().map(|field| eval(field, scope)).collect::<Run<_>>()?))
}

/// The rarer terms, kept apart so that the frame of `eval` stays small.
#[inline(never)]
fn other(term: &'static Term, scope: &Scope) -> Run<Value> {
    Ok(match term {
        Term::Int(n) => n.to_i64().map_or_else(|| Value::int(n.clone()), Value::Int),
        Term::Bool(truth) => Value::Bool(*truth),
        Term::Rat(rat) => Value::rat((**rat).clone()),
        Term::Float(float) => Value::float(float.get()),
        Term::Lam(_, body) => {
            let scope = scope.clone();
            Value::fun(move |argument| {
                let mut scope = scope.clone();
                scope.bind(argument.clone());
                eval(body, &scope)
            })
        }
        Term::App(function, argument) => eval(function, scope)?.apply(&eval(argument, scope)?)?,
        Term::Record(fields) => {
            let fields = fields.iter().map(|(name, term)| Ok((&**name, eval(term, scope)?)));
            Value::Record(fields.collect::<Run<_>>()?)
        }
        Term::Field(record, name) => eval(record, scope)?.field(name),
        _ => ill_typed(),
    })
}

enum Operation {
    Unary(fn(&Value) -> Value),
    Binary(fn(&Value, &Value) -> Value),
    TryUnary(fn(&Value) -> Run<Value>),
    TryBinary(fn(&Value, &Value) -> Run<Value>),
}

/// The runtime's function for a primitive, and its path for emitted code.
fn operation(op: Prim) -> (Operation, &'static str) {
    macro_rules! table {
        ($($op:ident => $form:ident($function:path),)*) => {
            match op { $(Prim::$op => (Operation::$form($function), stringify!($function)),)* }
        };
    }
    table! {
        Add => TryBinary(prim::add),
        Sub => TryBinary(prim::sub),
        Mul => TryBinary(prim::mul),
        Div => TryBinary(prim::div),
        Rem => TryBinary(prim::rem),
        Neg => Unary(prim::neg),
        Lt => Binary(prim::lt),
        Le => Binary(prim::le),
        Eq => TryBinary(prim::eq),
        And => Binary(prim::and),
        Or => Binary(prim::or),
        Not => Unary(prim::not),
        FpEq => Binary(prim::fp_eq),
        ToRat => TryUnary(prim::to_rat),
        ToFloat => Unary(prim::to_float),
        Floor => TryUnary(prim::floor),
        HmacSha256 => TryBinary(digest::hmac_sha256),
        BytesEqCt => TryBinary(prim::bytes_eq_ct),
    }
}

/// The Rust expression that applies `op` to `operands`.
pub(crate) fn runtime_call(op: Prim, operands: &str) -> String {
    match operation(op) {
        (Operation::Unary(_) | Operation::Binary(_), path) => format!("{path}({operands})"),
        (Operation::TryUnary(_) | Operation::TryBinary(_), path) => format!("{path}({operands})?"),
    }
}

#[inline(never)]
fn operate(op: Prim, operands: &'static [Term], scope: &Scope) -> Run<Value> {
    let a = eval(&operands[0], scope)?;
    let b = operands.get(1).map(|b| eval(b, scope)).transpose()?;
    match (operation(op).0, &b) {
        (Operation::Unary(function), None) => Ok(function(&a)),
        (Operation::Binary(function), Some(b)) => Ok(function(&a, b)),
        (Operation::TryUnary(function), None) => function(&a),
        (Operation::TryBinary(function), Some(b)) => function(&a, b),
        _ => ill_typed(),
    }
}
