//! Expressions as a list of entries, each referring to earlier ones by position.

use oath_kernel::lang::{Data, Def, Env, Float, Prim, Ty};
use oath_kernel::logic::{Expr, Fun, FunKind, Op, Sort, lower_function};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Everything that a record's positions refer to.
#[derive(Default, Serialize, Deserialize)]
pub struct Table {
    /// The O1 bytes, in hex, of a datatype whose one constructor has all the types as fields.
    types: String,
    entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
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

/// Builds a table.
#[derive(Default)]
pub struct Writer {
    types: Vec<Ty>,
    entries: Vec<Entry>,
    exprs: FxHashMap<Expr, usize>,
    funs: FxHashMap<Fun, usize>,
}

impl Writer {
    pub fn finish(self) -> Table {
        let types = Def::Data(Data { type_params: 0, ctors: vec![self.types] });
        Table { types: hex::encode(types.encode()), entries: self.entries }
    }

    fn ty(&mut self, ty: &Ty) -> usize {
        self.types.iter().position(|known| known == ty).unwrap_or_else(|| {
            self.types.push(ty.clone());
            self.types.len() - 1
        })
    }

    pub fn sorts(&mut self, sorts: &[Sort]) -> Vec<usize> {
        sorts.iter().map(|sort| self.ty(sort.ty())).collect()
    }

    pub fn exprs(&mut self, exprs: &[Expr]) -> Vec<usize> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub fn fun(&mut self, fun: Fun) -> usize {
        if let Some(known) = self.funs.get(&fun) {
            return *known;
        }
        let entry = match fun.kind() {
            FunKind::Stored(code, types) => {
                Entry::Stored(code.to_string(), types.iter().map(|ty| self.ty(ty)).collect())
            }
            FunKind::Safe(owner) => Entry::Safe(self.fun(*owner)),
            FunKind::Closure => {
                let body = fun.definition().body.as_ref().expect("a closure has a body");
                Entry::Closure(self.sorts(fun.params()), self.expr(body))
            }
            FunKind::Size { deep } => Entry::Size(self.ty(fun.params()[0].ty()), *deep),
            FunKind::Bytes => Entry::Bytes(self.ty(fun.params()[0].ty())),
            FunKind::Hmac => Entry::Hmac(self.ty(fun.result().ty())),
        };
        self.entries.push(entry);
        *self.funs.entry(fun).or_insert(self.entries.len() - 1)
    }

    pub fn expr(&mut self, expr: &Expr) -> usize {
        if let Some(known) = self.exprs.get(expr) {
            return *known;
        }
        let args = self.exprs(expr.args());
        let entry = match expr.op() {
            Op::Var(index, sort) => Entry::Var(*index, self.ty(sort.ty())),
            Op::Int(n) => Entry::Int(n.to_string()),
            Op::Bool(truth) => Entry::Bool(*truth),
            Op::Rat(q) => Entry::Rat(q.to_string()),
            Op::Float(x) => Entry::Float(format!("{:x}", x.get().to_bits())),
            Op::Prim(prim) => Entry::Prim(prim.name().into(), args),
            Op::Finite => Entry::Finite(args),
            Op::Ite => Entry::Ite(args),
            Op::Ctor(sort, ctor) => Entry::Ctor(self.ty(sort.ty()), *ctor, args),
            Op::Is(ctor) => Entry::Is(*ctor, args),
            Op::Sel(ctor, field) => Entry::Sel(*ctor, *field, args),
            Op::Call(fun) => Entry::Call(self.fun(*fun), args),
            Op::Lambda(fun) => Entry::Lambda(self.fun(*fun), args),
            Op::Apply => Entry::Apply(args),
            Op::Always => Entry::Always(args),
        };
        self.entries.push(entry);
        *self.exprs.entry(expr.clone()).or_insert(self.entries.len() - 1)
    }
}

enum Item {
    Fun(Fun),
    Expr(Expr),
}

/// A table read against today's definitions. Anything that no longer fits reads as `None`.
pub struct Reader<'a> {
    env: &'a Env,
    types: Vec<Ty>,
    items: Vec<Item>,
}

impl<'a> Reader<'a> {
    pub fn new(env: &'a Env, table: &Table) -> Option<Self> {
        let Def::Data(mut data) = Def::decode(&hex::decode(&table.types).ok()?).ok()? else {
            return None;
        };
        let mut reader = Self { env, types: data.ctors.pop()?, items: Vec::new() };
        for entry in &table.entries {
            let item = reader
                .function(entry)
                .map(Item::Fun)
                .or_else(|| reader.expression(entry).map(Item::Expr))?;
            reader.items.push(item);
        }
        Some(reader)
    }

    fn sort(&self, at: usize) -> Option<Sort> {
        Sort::of(self.env, self.types.get(at)?).ok()
    }

    pub fn sorts(&self, positions: &[usize]) -> Option<Vec<Sort>> {
        positions.iter().map(|at| self.sort(*at)).collect()
    }

    pub fn fun(&self, at: usize) -> Option<Fun> {
        if let Item::Fun(fun) = self.items.get(at)? { Some(*fun) } else { None }
    }

    pub fn expr(&self, at: usize) -> Option<Expr> {
        if let Item::Expr(expr) = self.items.get(at)? { Some(expr.clone()) } else { None }
    }

    pub fn exprs(&self, positions: &[usize]) -> Option<Vec<Expr>> {
        positions.iter().map(|at| self.expr(*at)).collect()
    }

    fn function(&self, entry: &Entry) -> Option<Fun> {
        match entry {
            Entry::Stored(code, types) => {
                let types: Vec<Ty> =
                    types.iter().map(|at| self.types.get(*at).cloned()).collect::<Option<_>>()?;
                lower_function(self.env, self.env.by_code(&code.parse().ok()?)?, &types).ok()
            }
            Entry::Safe(owner) => self.fun(*owner)?.definition().safe,
            Entry::Closure(params, body) => Fun::closure(self.sorts(params)?, self.expr(*body)?),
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
