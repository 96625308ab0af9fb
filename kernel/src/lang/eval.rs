//! The evaluator: call by value, left to right. Only `if` and `match` skip work.

use std::{borrow::Cow, slice, sync::Arc};

use num_traits::ToPrimitive;
use smallvec::SmallVec;

use super::prim::equal;
use super::{Closure, DataValue, Env, Generated, Hash, Prim, Term, Value};

/// The fuel of one test case. Entering a term costs 1, and so does applying a function.
pub const FUEL: u64 = 2_000_000;

/// How many evaluations may be in progress at once, unless a long literal raises the limit.
pub const MAX_DEPTH: u32 = 100_000;

/// The depth that each item of a literal adds to the limit, so that it can be built and walked.
const DEPTH_PER_ITEM: u32 = 4;

/// Why a term has no value. None of these means `false`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[allow(missing_docs)]
pub enum EvalError {
    #[error("out of fuel (it takes too many steps)")]
    OutOfFuel,
    #[error("recursion too deep (likely non-termination)")]
    TooDeep,
    #[error("values too large to compute with")]
    TooLarge,
    #[error("division by zero")]
    DivisionByZero,
    #[error("modulo by zero")]
    ModuloByZero,
    #[error("to-rat of non-finite float")]
    ToRatNotFinite,
    #[error("floor of non-finite float")]
    FloorNotFinite,
    #[error("equality is not defined on function values")]
    FunctionEquality,
    #[error("byte outside 0..255")]
    NotAByte,
    #[error("the term or its inputs are not well typed")]
    IllTyped,
}

impl EvalError {
    /// Whether the evaluator gave up at one of its limits, which says nothing about the program.
    pub fn is_limit(self) -> bool {
        matches!(self, Self::OutOfFuel | Self::TooDeep | Self::TooLarge)
    }
}

type Result<T = Value> = std::result::Result<T, EvalError>;

/// Evaluates a well-typed `term` inside the function `this`. The last of `locals` is variable 0.
pub fn eval(env: &Env, term: &Term, this: Option<Hash>, locals: &[Value], fuel: u64) -> Result {
    let mut machine = Machine { env, fuel, work: Work::allowed_by(fuel), max_depth: MAX_DEPTH };
    machine.eval(term, &Scope { values: locals, outer: None, this: this.as_ref() }, 1)
}

/// Meters, in about machine words, the steps whose cost grows with their operands.
/// It is apart from fuel, whose count the format fixes.
pub(super) struct Work(u64);

impl Work {
    pub fn allowed_by(fuel: u64) -> Self {
        Self(fuel.saturating_add(1000).saturating_mul(16))
    }

    #[inline]
    pub fn spend(&mut self, words: u64) -> Result<()> {
        self.0 = self.0.checked_sub(words).ok_or(EvalError::TooLarge)?;
        Ok(())
    }
}

/// The variables in scope. They are borrowed, so binding copies nothing.
struct Scope<'a> {
    values: &'a [Value],
    outer: Option<&'a Scope<'a>>,
    this: Option<&'a Hash>,
}

impl<'a> Scope<'a> {
    fn with(&'a self, values: &'a [Value]) -> Self {
        // Skipping empty links keeps a look-up no longer than the variable's index.
        let outer = if self.values.is_empty() { self.outer } else { Some(self) };
        Self { values, outer, this: self.this }
    }

    #[inline]
    fn get(&self, mut index: usize) -> Result<&'a Value> {
        let mut scope = self;
        while index >= scope.values.len() {
            index -= scope.values.len();
            scope = scope.outer.ok_or(EvalError::IllTyped)?;
        }
        Ok(&scope.values[scope.values.len() - 1 - index])
    }
}

struct Machine<'a> {
    env: &'a Env,
    fuel: u64,
    work: Work,
    max_depth: u32,
}

impl Machine<'_> {
    #[inline]
    fn burn(&mut self) -> Result<()> {
        self.fuel = self.fuel.checked_sub(1).ok_or(EvalError::OutOfFuel)?;
        Ok(())
    }

    #[inline]
    fn enter(&mut self, depth: u32) -> Result<()> {
        if depth > self.max_depth { Err(EvalError::TooDeep) } else { self.burn() }
    }

    #[inline]
    fn variable<'s>(&mut self, index: u32, scope: &Scope<'s>) -> Result<&'s Value> {
        self.work.spend(u64::from(index / 8))?;
        scope.get(index as usize)
    }

    /// Like `eval`, but lends a variable's value.
    #[inline(always)]
    fn peek<'s>(&mut self, term: &Term, scope: &Scope<'s>, depth: u32) -> Result<Cow<'s, Value>> {
        self.enter(depth)?;
        match term {
            Term::Var(index) => self.variable(*index, scope).map(Cow::Borrowed),
            _ => self.entered(term, scope, depth).map(Cow::Owned),
        }
    }

    #[inline(always)]
    fn eval(&mut self, term: &Term, scope: &Scope, depth: u32) -> Result {
        self.enter(depth)?;
        self.entered(term, scope, depth)
    }

    /// Evaluates a term whose own unit of fuel is paid. The larger cases are kept out of line,
    /// so that this frame stays small.
    fn entered(&mut self, term: &Term, scope: &Scope, depth: u32) -> Result {
        let inner = depth + 1;
        match term {
            Term::Var(index) => self.variable(*index, scope).cloned(),
            Term::Bool(truth) => Ok(Value::Bool(*truth)),
            Term::Float(float) => Ok(Value::Float(*float)),
            Term::Int(n) => {
                n.to_i64().map_or_else(|| self.long_number(term), |n| Ok(Value::Int(n)))
            }
            Term::Rat(_) => self.long_number(term),
            Term::Lam(_, body) => self.close(body, scope),
            Term::App(..) | Term::Ref(..) | Term::SelfRef(_) => self.call(term, scope, depth),
            Term::Let(_, value, body) => {
                let value = self.eval(value, scope, inner)?;
                self.eval(body, &scope.with(slice::from_ref(&value)), inner)
            }
            Term::If(test, yes, no) => {
                let test = self.eval(test, scope, inner)?.as_bool().ok_or(EvalError::IllTyped)?;
                self.eval(if test { yes } else { no }, scope, inner)
            }
            Term::Prim(prim, args) => self.prim(*prim, args, scope, inner),
            Term::Ctor(hash, ctor, _, fields) => {
                self.construct(hash, *ctor, fields, scope, inner, 0)
            }
            Term::Match(_, value, arms) => {
                let value = self.peek(value, scope, inner)?;
                let Value::Data(data) = &*value else { return Err(EvalError::IllTyped) };
                let arm = arms.get(data.ctor as usize).ok_or(EvalError::IllTyped)?;
                self.eval(arm, &scope.with(&data.fields), inner)
            }
            Term::Record(fields) => self.record(fields, scope, inner),
            Term::Field(record, name) => self.field(record, name, scope, inner),
        }
    }

    #[inline(never)]
    fn long_number(&mut self, literal: &Term) -> Result {
        let value = match literal {
            Term::Int(n) => Value::int(n.clone()),
            Term::Rat(rat) => Value::rat((**rat).clone()),
            _ => return Err(EvalError::IllTyped),
        };
        self.work.spend(value.words()).map(|()| value)
    }

    #[inline(never)]
    fn close(&mut self, body: &Arc<Term>, scope: &Scope) -> Result {
        let links = std::iter::successors(Some(scope), |scope| scope.outer);
        let mut captured: Vec<_> =
            links.flat_map(|link| link.values.iter().rev()).cloned().collect();
        captured.reverse();
        self.work.spend(2 * captured.len() as u64)?;
        let closure = Closure { body: body.clone(), captured, this: scope.this.copied() };
        Ok(Value::Closure(Arc::new(closure)))
    }

    #[inline(never)]
    fn prim(&mut self, prim: Prim, args: &[Term], scope: &Scope, depth: u32) -> Result {
        match args {
            [a] => prim.unary(&*self.peek(a, scope, depth)?, &mut self.work),
            [a, b] => {
                let (a, b) = (self.peek(a, scope, depth)?, self.peek(b, scope, depth)?);
                prim.binary(&a, &b, &mut self.work)
            }
            _ => Err(EvalError::IllTyped),
        }
    }

    /// `nested` counts the constructors written directly around this one.
    #[inline(never)]
    fn construct(
        &mut self,
        hash: &Hash,
        ctor: u32,
        args: &[Term],
        scope: &Scope,
        depth: u32,
        nested: u32,
    ) -> Result {
        self.max_depth = self.max_depth.max(MAX_DEPTH + DEPTH_PER_ITEM * nested);
        let mut fields = SmallVec::new();
        for arg in args {
            self.enter(depth)?;
            fields.push(match arg {
                Term::Ctor(hash, ctor, _, args) => {
                    self.construct(hash, *ctor, args, scope, depth + 1, nested + 1)?
                }
                _ => self.entered(arg, scope, depth)?,
            });
        }
        Ok(Value::Data(Arc::new(DataValue { hash: *hash, ctor, fields })))
    }

    #[inline(never)]
    fn record(&mut self, fields: &[(String, Term)], scope: &Scope, depth: u32) -> Result {
        let mut values = Vec::with_capacity(fields.len());
        for (name, term) in fields {
            self.work.spend(name.len() as u64 / 8)?;
            values.push((name.clone(), self.eval(term, scope, depth)?));
        }
        Ok(Value::record(values))
    }

    #[inline(never)]
    fn field(&mut self, record: &Term, name: &str, scope: &Scope, depth: u32) -> Result {
        let record = self.peek(record, scope, depth)?;
        let Value::Record(fields) = &*record else { return Err(EvalError::IllTyped) };
        let index = fields.binary_search_by(|(field, _)| field.as_str().cmp(name));
        Ok(fields[index.map_err(|_| EvalError::IllTyped)?].1.clone())
    }

    /// Evaluates a head and all its arguments. A definition's leading lambdas take theirs
    /// directly, for the same fuel and depth as if each had made a closure.
    #[inline(never)]
    fn call(&mut self, mut head: &Term, scope: &Scope, mut depth: u32) -> Result {
        let mut args: SmallVec<[&Term; 4]> = SmallVec::new();
        while let Term::App(function, arg) = head {
            args.push(arg);
            (head, depth) = (function, depth + 1);
            self.enter(depth)?;
        }
        // From here on, `depth` is that of the next argument, and of the body that receives it.
        let callee = match head {
            Term::Ref(hash, _) => Some(hash),
            Term::SelfRef(_) => Some(scope.this.ok_or(EvalError::IllTyped)?),
            _ => None,
        };
        let mut value = if let Some(hash) = callee {
            let mut body = &self.env.func(hash).ok_or(EvalError::IllTyped)?.body;
            let mut body_depth = depth + 1;
            let mut values: SmallVec<[Value; 4]> = SmallVec::new();
            while let Term::Lam(_, inner) = body
                && let Some(arg) = args.pop()
            {
                self.enter(body_depth)?;
                values.push(self.eval(arg, scope, depth)?);
                self.burn()?;
                (body, body_depth, depth) = (inner, depth, depth - 1);
            }
            self.eval(body, &Scope { values: &values, outer: None, this: callee }, body_depth)?
        } else {
            self.entered(head, scope, depth)?
        };
        while let Some(arg) = args.pop() {
            let arg = self.eval(arg, scope, depth)?;
            value = self.apply(&value, arg, depth)?;
            depth -= 1;
        }
        Ok(value)
    }

    #[inline(never)]
    fn apply(&mut self, function: &Value, arg: Value, depth: u32) -> Result {
        self.burn()?;
        match function {
            Value::Closure(closure) => {
                let this = closure.this.as_ref();
                let scope = Scope { values: &closure.captured, outer: None, this };
                self.eval(&closure.body, &scope.with(slice::from_ref(&arg)), depth)
            }
            Value::Generated(function) => self.apply_generated(function, arg),
            _ => Err(EvalError::IllTyped),
        }
    }

    #[inline(never)]
    fn apply_generated(&mut self, function: &Generated, arg: Value) -> Result {
        match function {
            Generated::Identity => Ok(arg),
            Generated::Affine(a, b) => {
                let product = Prim::Mul.binary(&Value::Int(*a), &arg, &mut self.work)?;
                Prim::Add.binary(&product, &Value::Int(*b), &mut self.work)
            }
            Generated::Table(entries, default) => {
                for (key, value) in entries {
                    match equal(key, &arg, &mut self.work) {
                        Ok(true) => return Ok(value.clone()),
                        Ok(false) | Err(EvalError::FunctionEquality) => {}
                        Err(error) => return Err(error),
                    }
                }
                Ok(default.clone())
            }
        }
    }
}
