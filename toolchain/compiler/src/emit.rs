//! Writes functions as Rust. Rust evaluates operands left to right, as Oath does.
//!
//! Every variable is a `&Value` called `v<level>`, so passing or matching a value copies nothing.

use std::collections::BTreeSet;

use num_traits::ToPrimitive;
use oath_kernel::lang::{Env, Hash, Term};

use crate::interpret::runtime_call;

/// What emitted code needs in scope, beside the runtime's modules.
pub const IMPORTS: &str = "use error::Run;\nuse stack::check;\nuse value::{Value, ill_typed};\n";

/// What the code is part of.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Program,
    /// Any value of a datatype may be a view, so each `match` keeps room for its fields.
    Library,
}

/// The Rust function for `hash`.
pub fn function(env: &Env, hash: Hash, target: Target) -> String {
    let func = env.func(&hash).expect("only functions are emitted");
    let (arity, mut body) = (func.arity(), &func.body);
    while let Term::Lam(_, inner) = body {
        body = inner;
    }
    let mut emitter = Emitter { env, target, this: hash, used: BTreeSet::new(), loops: false };
    let mut body = emitter.owned(body, arity, Position::Tail);
    if emitter.loops {
        let own = each(0..arity, |n| format!("let mut p{n} = v{n}.clone();"));
        let lend = each(0..arity, |n| format!("let v{n} = &p{n};"));
        body = format!("{own} loop {{ {lend} check()?; return Ok({body}); }}");
    } else {
        body = format!("check()?;\nOk({body})");
    }
    let parameters = each(0..arity, |n| format!("v{n}: &Value,"));
    format!("fn {}({parameters}) -> Run<Value> {{\n{body}\n}}\n", symbol(hash))
}

/// An expression for the function `hash` as a value, inside a function that returns a `Run`.
pub fn reference(env: &Env, hash: Hash) -> String {
    let arity = env.func(&hash).map_or(0, |func| func.arity());
    let call = format!("{}({})?", symbol(hash), each(0..arity, |n| format!("v{n},")));
    (0..arity).rfold(call, |body, level| closure(level, 0..level, &body))
}

/// The name of the Rust function for `hash`. It takes as many arguments as it has lambdas.
pub fn symbol(hash: Hash) -> String {
    format!("f{hash}")
}

pub fn each<T>(items: impl IntoIterator<Item = T>, text: impl FnMut(T) -> String) -> String {
    items.into_iter().map(text).collect()
}

fn closure(level: usize, captured: impl Iterator<Item = usize> + Clone, body: &str) -> String {
    let own = each(captured.clone(), |n| format!("let v{n} = v{n}.clone();"));
    let lend = each(captured, |n| format!("let v{n} = &v{n};"));
    format!("{{ {own} Value::fun(move |v{level}| {{ check()?; {lend} Ok({body}) }}) }}")
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// The value is the function's result, so a call of the function itself can loop.
    Tail,
    Inner,
}

struct Emitter<'a> {
    env: &'a Env,
    target: Target,
    this: Hash,
    /// The levels of the variables that the innermost lambda has used so far.
    used: BTreeSet<usize>,
    loops: bool,
}

impl Emitter<'_> {
    /// An expression of type `&Value`, with `depth` variables in scope.
    fn lent(&mut self, term: &Term, depth: usize) -> String {
        match term {
            Term::Var(index) => {
                let level = depth - 1 - *index as usize;
                self.used.insert(level);
                format!("v{level}")
            }
            _ => format!("(&{})", self.inner(term, depth)),
        }
    }

    fn inner(&mut self, term: &Term, depth: usize) -> String {
        self.owned(term, depth, Position::Inner)
    }

    /// An expression of type `Value`.
    fn owned(&mut self, term: &Term, depth: usize, position: Position) -> String {
        match term {
            Term::Var(_) => format!("{}.clone()", self.lent(term, depth)),
            Term::Int(n) if n.to_i64().is_some() => format!("Value::Int({n})"),
            Term::Int(n) => format!("Value::int(\"{n}\".parse().unwrap())"),
            Term::Bool(truth) => format!("Value::Bool({truth})"),
            Term::Rat(rat) => format!("Value::rat(\"{rat}\".parse().unwrap())"),
            Term::Float(float) => {
                format!("Value::float(f64::from_bits({}))", float.get().to_bits())
            }
            Term::Lam(_, body) => {
                let outer = std::mem::take(&mut self.used);
                let body = self.inner(body, depth + 1);
                self.used.split_off(&depth);
                let closure = closure(depth, self.used.iter().copied(), &body);
                self.used.extend(outer);
                format!("({closure})")
            }
            Term::App(..) | Term::Ref(..) | Term::SelfRef(_) => self.call(term, depth, position),
            Term::Let(_, value, body) => {
                let (value, body) =
                    (self.lent(value, depth), self.owned(body, depth + 1, position));
                format!("({{ let v{depth}: &Value = {value};\n{body} }})")
            }
            Term::If(test, yes, no) => {
                let test = self.inner(test, depth);
                let [yes, no] = [yes, no].map(|branch| self.owned(branch, depth, position));
                format!("(if {test}.into_truth() {{\n{yes} }} else {{\n{no} }})")
            }
            Term::Prim(op, operands) => {
                runtime_call(*op, &each(operands, |operand| self.lent(operand, depth) + ","))
            }
            Term::Ctor(_, ctor, _, fields) => self.construct(*ctor, fields, depth),
            Term::Match(data, value, arms) => {
                let value = self.lent(value, depth);
                let ctors = &self.env.data(data).expect("the gate saw the datatype").ctors;
                let arms = each(arms.iter().zip(ctors).enumerate(), |(ctor, (arm, fields))| {
                    let inside = depth + fields.len();
                    let binders = each(depth..inside, |n| format!("v{n},"));
                    format!("({ctor}, [{binders}]) => {},\n", self.owned(arm, inside, position))
                });
                let width = ctors.iter().map(Vec::len).max().unwrap_or(0);
                let parts = match self.target {
                    Target::Program => "parts()".to_owned(),
                    Target::Library => format!("open::<{width}>(&mut value::Room::new())"),
                };
                format!("(match {value}.{parts} {{\n{arms}_ => ill_typed() }})")
            }
            Term::Record(fields) => {
                let fields = each(fields, |(name, term)| {
                    format!("({name:?}, {}),", self.inner(term, depth))
                });
                format!("Value::record([{fields}])")
            }
            Term::Field(record, name) => {
                format!("{}.field({name:?})", self.lent(record, depth))
            }
        }
    }

    /// A literal list or text is written flat, since rustc cannot nest as deeply as it does.
    fn construct(&mut self, ctor: u32, fields: &[Term], depth: usize) -> String {
        let (mut items, mut end, mut link) = (Vec::new(), None, fields);
        while let [item, rest] = link {
            items.push(item);
            end = Some(rest);
            link = match rest {
                Term::Ctor(_, next, _, fields) if *next == ctor => fields,
                _ => &[],
            };
        }
        let Some(end) = end.filter(|_| items.len() > 2) else {
            return match fields {
                [] => format!("Value::Unit({ctor})"),
                _ => {
                    let fields = each(fields, |field| self.inner(field, depth) + ",");
                    format!("Value::data({ctor}, [{fields}])")
                }
            };
        };
        let small = |item: &&Term| if let Term::Int(n) = item { n.to_i64() } else { None };
        let items = match items.iter().map(small).collect::<Option<Vec<_>>>() {
            Some(numbers) => format!("(&{numbers:?}).iter().map(|n: &i64| Value::Int(*n))"),
            None => format!("[{}].into_iter()", each(items, |item| self.inner(item, depth) + ",")),
        };
        format!("Value::chain({ctor}, {items}, {})", self.inner(end, depth))
    }

    fn call(&mut self, mut head: &Term, depth: usize, position: Position) -> String {
        let mut arguments = Vec::new();
        while let Term::App(function, argument) = head {
            arguments.push(&**argument);
            head = function;
        }
        arguments.reverse();
        let callee = match head {
            Term::Ref(hash, _) => Some(*hash),
            Term::SelfRef(_) => Some(self.this),
            _ => None,
        };
        let arity = callee.and_then(|hash| self.env.func(&hash)).map_or(0, |func| func.arity());
        let (function, rest) = match (callee, arguments.split_at_checked(arity)) {
            (None, _) => (self.lent(head, depth), &arguments[..]),
            (Some(hash), None) => (format!("({})", reference(self.env, hash)), &arguments[..]),
            (Some(hash), Some((all, []))) if hash == self.this && position == Position::Tail => {
                self.loops = true;
                // A parameter that is passed on as it is stays where it is.
                let stays = |n: usize| matches!(all[n], Term::Var(index) if *index as usize == depth - 1 - n);
                let changed = || (0..arity).filter(|n| !stays(*n));
                let values = each(changed(), |n| self.inner(all[n], depth) + ",");
                let moves = each(changed().enumerate(), |(at, n)| format!("p{n}.set(next.{at});"));
                return format!("({{ let next = ({values}); {moves} continue }})");
            }
            (Some(hash), Some((direct, rest))) => {
                let direct = each(direct, |argument| self.lent(argument, depth) + ",");
                (format!("{}({direct})?", symbol(hash)), rest)
            }
        };
        function + &each(rest, |argument| format!(".apply({})?", self.lent(argument, depth)))
    }
}
