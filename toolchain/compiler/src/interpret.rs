//! Runs a program without compiling it. The kernel's evaluator cannot, since it is pure and has fuel.

use std::{ffi::OsString, rc::Rc};

use num_traits::ToPrimitive;
use oath_kernel::lang::{Env, Prim, Term};

use crate::{
    Entry,
    runtime::{
        digest,
        launch::{Exit, Launch, check_depth},
        prim,
        value::{Value, ill_typed},
    },
};

/// Runs `entry` as its executable would. The program's memory is held until the process ends.
pub fn interpret(env: &Env, entry: &Entry, arguments: Vec<OsString>) -> Exit {
    let env: &'static Env = Box::leak(Box::new(env.clone()));
    let body = &env.func(&entry.hash).expect("an entry is a function").body;
    let fields = entry.fields().iter().map(|(name, kind)| (&*name.clone().leak(), kind.supply));
    let record = entry.record.as_ref().map(|_| fields.collect());
    Launch { record, may_fail: entry.may_fail, arguments }
        .run(move || eval(body, &Scope { env, this: body, locals: None }))
}

#[derive(Clone)]
struct Scope {
    env: &'static Env,
    /// The body of the function being run.
    this: &'static Term,
    locals: Option<Rc<Local>>,
}

struct Local(Value, Option<Rc<Local>>);

impl Scope {
    fn bind(&mut self, value: Value) {
        self.locals = Some(Rc::new(Local(value, self.locals.take())));
    }

    fn get(&self, index: u32) -> Value {
        let mut locals = std::iter::successors(self.locals.as_deref(), |local| local.1.as_deref());
        locals.nth(index as usize).unwrap_or_else(|| ill_typed()).0.clone()
    }
}

/// Whatever is in tail position continues the loop, so a tail call takes no stack.
fn eval(mut term: &'static Term, scope: &Scope) -> Value {
    check_depth();
    let mut scope = scope.clone();
    loop {
        term = match term {
            Term::Var(index) => return scope.get(*index),
            Term::Let(_, value, body) => {
                scope.bind(eval(value, &scope));
                body
            }
            Term::If(test, yes, _) if eval(test, &scope).truth() => yes,
            Term::If(_, _, no) => no,
            Term::Match(_, value, arms) => {
                let value = eval(value, &scope);
                let (ctor, fields) = value.parts();
                fields.iter().for_each(|field| scope.bind(field.clone()));
                &arms[ctor as usize]
            }
            Term::App(function, argument) => match enter(term, &scope) {
                Some((body, inner)) => {
                    scope = inner;
                    body
                }
                None => return eval(function, &scope).apply(&eval(argument, &scope)),
            },
            Term::Ref(..) | Term::SelfRef(_) => {
                let body;
                (body, scope) = enter(term, &scope).unwrap_or_else(|| ill_typed());
                body
            }
            Term::Prim(op, operands) => return operate(*op, operands, &scope),
            Term::Ctor(_, ctor, _, fields) if fields.is_empty() => return Value::Unit(*ctor),
            Term::Ctor(_, ctor, _, fields) => {
                return Value::Data(
                    *ctor,
                    fields.iter().map(|field| eval(field, &scope)).collect(),
                );
            }
            _ => return other(term, &scope),
        }
    }
}

/// For a call of a named function with no more arguments than it has parameters: binds them.
#[inline(never)]
fn enter(call: &'static Term, scope: &Scope) -> Option<(&'static Term, Scope)> {
    let (mut head, mut arguments) = (call, Vec::new());
    while let Term::App(function, argument) = head {
        arguments.push(&**argument);
        head = function;
    }
    let this = match head {
        Term::Ref(hash, _) => &scope.env.func(hash)?.body,
        Term::SelfRef(_) => scope.this,
        _ => return None,
    };
    let body = arguments.iter().try_fold(this, |body, _| match body {
        Term::Lam(_, inner) => Some(&**inner),
        _ => None,
    })?;
    let mut inner = Scope { env: scope.env, this, locals: None };
    arguments.iter().rev().for_each(|argument| inner.bind(eval(argument, scope)));
    Some((body, inner))
}

/// The rarer terms, kept apart so that the frame of `eval` stays small.
#[inline(never)]
fn other(term: &'static Term, scope: &Scope) -> Value {
    match term {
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
        Term::Record(fields) => {
            Value::Record(fields.iter().map(|(name, term)| (&**name, eval(term, scope))).collect())
        }
        Term::Field(record, name) => eval(record, scope).field(name).clone(),
        _ => ill_typed(),
    }
}

enum Operation {
    Unary(fn(&Value) -> Value),
    Binary(fn(&Value, &Value) -> Value),
}

/// The runtime's function for a primitive, and its path for emitted code.
fn operation(op: Prim) -> (Operation, &'static str) {
    macro_rules! table {
        ($($op:ident => $arity:ident($function:path),)*) => {
            match op { $(Prim::$op => (Operation::$arity($function), stringify!($function)),)* }
        };
    }
    table! {
        Add => Binary(prim::add),
        Sub => Binary(prim::sub),
        Mul => Binary(prim::mul),
        Div => Binary(prim::div),
        Rem => Binary(prim::rem),
        Neg => Unary(prim::neg),
        Lt => Binary(prim::lt),
        Le => Binary(prim::le),
        Eq => Binary(prim::eq),
        And => Binary(prim::and),
        Or => Binary(prim::or),
        Not => Unary(prim::not),
        FpEq => Binary(prim::fp_eq),
        ToRat => Unary(prim::to_rat),
        ToFloat => Unary(prim::to_float),
        Floor => Unary(prim::floor),
        HmacSha256 => Binary(digest::hmac_sha256),
        BytesEqCt => Binary(prim::bytes_eq_ct),
    }
}

pub(crate) fn runtime_path(op: Prim) -> &'static str {
    operation(op).1
}

#[inline(never)]
fn operate(op: Prim, operands: &'static [Term], scope: &Scope) -> Value {
    match (operation(op).0, operands) {
        (Operation::Unary(function), [a]) => function(&eval(a, scope)),
        (Operation::Binary(function), [a, b]) => function(&eval(a, scope), &eval(b, scope)),
        _ => ill_typed(),
    }
}
