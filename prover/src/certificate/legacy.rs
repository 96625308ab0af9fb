//! Reads a record of `oath-plan/1`: its claim, its induction and its lemmas. It has no leaves, so
//! instantiation fills them again.

use oath_kernel::lang::{Env, Float, Prim, Ty};
use oath_kernel::logic::{Expr, Fun, Op, Sort, lower_function};
use oath_kernel::proof::{Claim, Order};
use serde::Deserialize;

pub const FORMAT: &str = "oath-plan/1";

/// Numbers are positions among the table's entries, or its types.
#[derive(Deserialize)]
pub struct Legacy {
    variables: Vec<usize>,
    claim: usize,
    order: Option<StoredOrder>,
    pub lemmas: Vec<String>,
    table: Table,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredOrder {
    Structural(Vec<usize>),
    Measure(Vec<usize>),
    Recursion(usize, Vec<usize>),
}

#[derive(Deserialize)]
struct Table {
    types: String,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Entry {
    Stored(String, Vec<usize>),
    Safe(usize),
    Closure(Vec<usize>, usize),
    Size(usize, bool),
    Bytes(usize),
    Hmac(usize),
    Var(u32, usize),
    Int(String),
    Bool(bool),
    Rat(String),
    Float(String),
    Prim(String, Vec<usize>),
    Finite(Vec<usize>),
    Ite(Vec<usize>),
    Ctor(usize, usize, Vec<usize>),
    Is(usize, Vec<usize>),
    Sel(usize, usize, Vec<usize>),
    Call(usize, Vec<usize>),
    Lambda(usize, Vec<usize>),
    Apply(Vec<usize>),
    Always(Vec<usize>),
}

impl Legacy {
    pub fn statement(&self, env: &Env) -> Option<(Claim, Option<Order>)> {
        let types = super::table::types(&self.table.types)?;
        let mut items = Items { env, types, all: Vec::new() };
        for entry in &self.table.entries {
            items.all.push((items.function(entry), items.expression(entry)));
        }
        let order = self.order.as_ref().and_then(|order| match order {
            StoredOrder::Structural(positions) => Some(Order::Structural(positions.clone())),
            StoredOrder::Measure(terms) => Some(Order::Measure(items.exprs(terms)?)),
            StoredOrder::Recursion(fun, args) => {
                Some(Order::Recursion(items.fun(*fun)?, items.exprs(args)?))
            }
        });
        Some((
            Claim::new(items.sorts(&self.variables)?, items.exprs(&[self.claim])?.pop()?)?,
            order,
        ))
    }
}

struct Items<'a> {
    env: &'a Env,
    types: Vec<Ty>,
    all: Vec<(Option<Fun>, Option<Expr>)>,
}

impl Items<'_> {
    fn sort(&self, at: usize) -> Option<Sort> {
        Sort::of(self.env, self.types.get(at)?).ok()
    }

    fn sorts(&self, positions: &[usize]) -> Option<Vec<Sort>> {
        positions.iter().map(|at| self.sort(*at)).collect()
    }

    fn fun(&self, at: usize) -> Option<Fun> {
        self.all.get(at)?.0
    }

    fn exprs(&self, positions: &[usize]) -> Option<Vec<Expr>> {
        positions.iter().map(|at| self.all.get(*at)?.1.clone()).collect()
    }

    fn function(&self, entry: &Entry) -> Option<Fun> {
        match entry {
            Entry::Stored(code, types) => {
                let types: Vec<Ty> =
                    types.iter().map(|at| self.types.get(*at).cloned()).collect::<Option<_>>()?;
                lower_function(self.env, self.env.by_code(&code.parse().ok()?)?, &types).ok()
            }
            Entry::Safe(owner) => self.fun(*owner)?.definition().safe,
            Entry::Closure(params, body) => {
                Fun::closure(self.sorts(params)?, self.exprs(&[*body])?.pop()?)
            }
            Entry::Size(sort, deep) => Some(Fun::size(self.sort(*sort)?, *deep)),
            Entry::Bytes(sort) => Some(Fun::bytes(self.sort(*sort)?)),
            Entry::Hmac(sort) => Some(Fun::hmac(self.sort(*sort)?)),
            _ => None,
        }
    }

    fn expression(&self, entry: &Entry) -> Option<Expr> {
        let (op, args): (Op, &[usize]) = match entry {
            Entry::Var(index, sort) => (Op::Var(*index, self.sort(*sort)?), &[]),
            Entry::Int(digits) => (Op::Int(digits.parse().ok()?), &[]),
            Entry::Bool(truth) => (Op::Bool(*truth), &[]),
            Entry::Rat(digits) => (Op::Rat(Box::new(digits.parse().ok()?)), &[]),
            Entry::Float(bits) => {
                (Op::Float(Float::new(f64::from_bits(u64::from_str_radix(bits, 16).ok()?))), &[])
            }
            Entry::Prim(name, args) => (Op::Prim(Prim::from_name(name)?), args),
            Entry::Finite(args) => (Op::Finite, args),
            Entry::Ite(args) => (Op::Ite, args),
            Entry::Ctor(sort, ctor, args) => (Op::Ctor(self.sort(*sort)?, *ctor), args),
            Entry::Is(ctor, args) => (Op::Is(*ctor), args),
            Entry::Sel(ctor, field, args) => (Op::Sel(*ctor, *field), args),
            Entry::Call(fun, args) => (Op::Call(self.fun(*fun)?), args),
            Entry::Lambda(fun, args) => (Op::Lambda(self.fun(*fun)?), args),
            Entry::Apply(args) => (Op::Apply, args),
            Entry::Always(args) => (Op::Always, args),
            _ => return None,
        };
        Expr::checked(op, self.exprs(args)?)
    }
}
