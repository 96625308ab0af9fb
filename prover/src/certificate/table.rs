//! Terms as short text, in postfix order.
//!
//! A word pops its arguments and pushes a term. `#n` pushes the n-th compound term again, so a
//! record spells each term once. Types and functions are positions in the record's [`Table`].

use oath_kernel::lang::{Data, Def, Env, Float, Hash, Prim, Ty};
use oath_kernel::logic::{Expr, Fun, FunKind, Op, Sort, lower_function};
use oath_lemmas::invent::Inventions;
use oath_lemmas::terms::functions;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// What the positions in a record refer to.
#[derive(Default, Serialize, Deserialize)]
pub struct Table {
    /// The O1 bytes, in hex, of a datatype whose one constructor has all the types as fields.
    types: String,
    functions: Vec<String>,
}

impl Table {
    /// The code hashes of the author's functions in it.
    pub fn codes(&self) -> impl Iterator<Item = Hash> {
        self.functions
            .iter()
            .filter_map(|entry| entry.strip_prefix("stored ")?.split(' ').next()?.parse().ok())
    }

    /// The definitions of the invented functions in it.
    pub fn inventions(&self) -> impl Iterator<Item = Def> {
        self.functions.iter().filter_map(|entry| decode(entry.strip_prefix("invented ")?))
    }

    /// The definitions of `env` that a reader of it needs, with their own dependencies left out.
    pub fn definitions(&self, env: &Env) -> Vec<Hash> {
        let spelt = decode(&self.types).into_iter().chain(self.inventions());
        let used = spelt.flat_map(|def| def.dependencies()).filter(|hash| env.get(hash).is_some());
        used.chain(self.codes().filter_map(|code| env.by_code(&code))).collect()
    }
}

/// Where the functions of a record come from.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub env: &'a Env,
    pub inventions: &'a Inventions,
}

/// Names the function that has taken the place of one with this code hash and outline, if any has.
pub type Successor<'a> = dyn FnMut(Hash, &str) -> Option<Fun> + 'a;

/// A short hash of a function's sorts, by which its successor is known after an edit.
pub fn outline(fun: Fun) -> String {
    let sorts = fun.params().iter().copied().chain([fun.result()]);
    hex::encode(&Hash::of(&sorts.flat_map(|sort| sort.digest().0).collect::<Vec<u8>>()).0[..2])
}

pub struct Writer<'a> {
    inventions: &'a Inventions,
    types: Vec<Ty>,
    functions: Vec<String>,
    positions: FxHashMap<Fun, usize>,
    shared: FxHashMap<Expr, usize>,
}

impl<'a> Writer<'a> {
    pub fn new(inventions: &'a Inventions) -> Self {
        let (types, functions, positions, shared) = Default::default();
        Self { inventions, types, functions, positions, shared }
    }

    pub fn finish(self) -> Table {
        let types = Def::Data(Data { type_params: 0, ctors: vec![self.types] });
        Table { types: hex::encode(types.encode()), functions: self.functions }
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

    pub fn function(&mut self, fun: Fun) -> usize {
        if let Some(known) = self.positions.get(&fun) {
            return *known;
        }
        let numbers = |all: Vec<usize>| all.iter().map(|at| format!(" {at}")).collect::<String>();
        let entry = match (fun.kind(), self.inventions.definition(fun)) {
            (_, Some(definition)) => {
                let callees =
                    fun.definition().body.iter().flat_map(functions).filter(|other| *other != fun);
                callees.for_each(|other| _ = self.function(other));
                format!("invented {}", hex::encode(definition.encode()))
            }
            (FunKind::Stored(code, types), _) => {
                format!(
                    "stored {code} {}{}",
                    outline(fun),
                    numbers(types.iter().map(|ty| self.ty(ty)).collect())
                )
            }
            (FunKind::Safe(owner), _) => format!("safe {}", self.function(*owner)),
            (FunKind::Closure, _) => {
                let outer = std::mem::take(&mut self.shared);
                let body = self.terms(fun.definition().body.as_slice());
                self.shared = outer;
                format!("lambda{} : {body}", numbers(self.sorts(fun.params())))
            }
            (FunKind::Size { deep: true }, _) => {
                format!("deep-size {}", self.ty(fun.params()[0].ty()))
            }
            (FunKind::Size { .. }, _) => format!("size {}", self.ty(fun.params()[0].ty())),
            (FunKind::Bytes, _) => format!("bytes {}", self.ty(fun.params()[0].ty())),
            (FunKind::Hmac, _) => format!("hmac {}", self.ty(fun.result().ty())),
            (FunKind::Exception, _) => format!("exception {}", self.ty(fun.result().ty())),
        };
        self.functions.push(entry);
        *self.positions.entry(fun).or_insert(self.functions.len() - 1)
    }

    /// Texts must be read in the order in which they are written.
    pub fn terms(&mut self, terms: &[Expr]) -> String {
        let mut text = String::new();
        terms.iter().for_each(|term| self.term(term, &mut text));
        text.pop();
        text
    }

    fn term(&mut self, term: &Expr, text: &mut String) {
        if let Some(known) = self.shared.get(term) {
            return text.push_str(&format!("#{known} "));
        }
        term.args().iter().for_each(|arg| self.term(arg, text));
        let word = match term.op() {
            Op::Var(index, sort) => format!("x{index}:{}", self.ty(sort.ty())),
            Op::Int(n) => n.to_string(),
            Op::Bool(truth) => truth.to_string(),
            Op::Rat(q) => format!("q{q}"),
            Op::Float(x) => format!("d{:x}", x.get().to_bits()),
            Op::Prim(prim) => prim.name().into(),
            Op::Finite => "finite".into(),
            Op::Ite => "if".into(),
            Op::Ctor(sort, ctor) => format!("c{ctor}:{}", self.ty(sort.ty())),
            Op::Is(ctor) => format!("?{ctor}"),
            Op::Sel(ctor, field) => format!(".{ctor}:{field}"),
            Op::Call(fun) => format!("@{}", self.function(*fun)),
            Op::Lambda(fun) => format!("&{}", self.function(*fun)),
            Op::Apply => "apply".into(),
            Op::Always => "always".into(),
        };
        text.extend([&word, " "]);
        if !term.args().is_empty() {
            self.shared.insert(term.clone(), self.shared.len());
        }
    }
}

/// A table read against today's definitions. Anything that no longer fits reads as `None`.
pub struct Reader<'a> {
    env: &'a Env,
    types: Vec<Ty>,
    functions: Vec<Option<Fun>>,
    shared: Vec<Expr>,
}

fn decode(hex: &str) -> Option<Def> {
    Def::decode(&hex::decode(hex).ok()?).ok()
}

/// The types that `hex` lists.
pub(super) fn types(hex: &str) -> Option<Vec<Ty>> {
    let Def::Data(mut data) = decode(hex)? else { return None };
    data.ctors.pop()
}

impl<'a> Reader<'a> {
    pub fn new(world: World<'a>, table: &Table) -> Option<Self> {
        Self::with_successors(world, table, &mut |_, _| None)
    }

    pub fn with_successors(
        world: World<'a>,
        table: &Table,
        successor: &mut Successor,
    ) -> Option<Self> {
        let mut reader = Self {
            env: world.env,
            types: types(&table.types)?,
            functions: Vec::new(),
            shared: Vec::new(),
        };
        for entry in &table.functions {
            let fun = reader.entry(entry, world.inventions, successor);
            reader.shared.clear();
            reader.functions.push(fun);
        }
        Some(reader)
    }

    fn entry(
        &mut self,
        entry: &str,
        inventions: &Inventions,
        successor: &mut Successor,
    ) -> Option<Fun> {
        let (head, body) = entry.split_once(" : ").unwrap_or((entry, ""));
        let words: Vec<&str> = head.split(' ').collect();
        let numbers = |words: &[&str]| {
            words.iter().map(|word| word.parse().ok()).collect::<Option<Vec<usize>>>()
        };
        let sort = |word: &str| self.sort(word.parse().ok()?);
        match words.as_slice() {
            ["stored", code, outline, types @ ..] => {
                let types: Vec<Ty> = numbers(types)?
                    .iter()
                    .map(|at| self.types.get(*at).cloned())
                    .collect::<Option<_>>()?;
                let code = code.parse().ok()?;
                successor(code, outline)
                    .or_else(|| lower_function(self.env, self.env.by_code(&code)?, &types).ok())
            }
            ["invented", bytes] => inventions.add(decode(bytes)?),
            ["safe", owner] => self.function(owner.parse().ok()?)?.definition().safe,
            ["lambda", params @ ..] => {
                Fun::closure(self.sorts(&numbers(params)?)?, self.term(body)?)
            }
            [kind @ ("size" | "deep-size"), of] => Some(Fun::size(sort(of)?, *kind == "deep-size")),
            ["bytes", of] => Some(Fun::bytes(sort(of)?)),
            ["hmac", of] => Some(Fun::hmac(sort(of)?)),
            ["exception", of] => Some(Fun::exception(sort(of)?)),
            _ => None,
        }
    }

    fn sort(&self, at: usize) -> Option<Sort> {
        Sort::of(self.env, self.types.get(at)?).ok()
    }

    pub fn sorts(&self, positions: &[usize]) -> Option<Vec<Sort>> {
        positions.iter().map(|at| self.sort(*at)).collect()
    }

    pub fn function(&self, at: usize) -> Option<Fun> {
        *self.functions.get(at)?
    }

    pub fn term(&mut self, text: &str) -> Option<Expr> {
        <[Expr; 1]>::try_from(self.terms(text)?).ok().map(|[term]| term)
    }

    pub fn terms(&mut self, text: &str) -> Option<Vec<Expr>> {
        let mut stack: Vec<Expr> = Vec::new();
        for word in text.split_whitespace() {
            if let Some(number) = word.strip_prefix('#') {
                stack.push(self.shared.get(number.parse::<usize>().ok()?)?.clone());
                continue;
            }
            let (op, count) = self.operator(word)?;
            let args = stack.split_off(stack.len().checked_sub(count)?);
            // A record holds no term that folds, and folding can make one of any size.
            if op == Op::Apply && matches!(args.first()?.op(), Op::Lambda(_)) {
                return None;
            }
            stack.push(Expr::checked(op, args.clone()).filter(|term| term.args() == args)?);
            self.shared.extend(stack.last().filter(|_| count > 0).cloned());
        }
        Some(stack)
    }

    /// The operator that `word` spells, and how many arguments it takes.
    fn operator(&self, word: &str) -> Option<(Op, usize)> {
        if let Some(prim) = Prim::from_name(word) {
            let is_unary =
                matches!(prim, Prim::Neg | Prim::Not | Prim::ToRat | Prim::ToFloat | Prim::Floor);
            return Some((Op::Prim(prim), 2 - usize::from(is_unary)));
        }
        let (mark, rest) = word.split_at_checked(1)?;
        let pair = || {
            rest.split_once(':')
                .and_then(|(a, b)| a.parse::<usize>().ok().zip(b.parse::<usize>().ok()))
        };
        Some(match (word, mark) {
            ("true" | "false", _) => (Op::Bool(word == "true"), 0),
            ("finite", _) => (Op::Finite, 1),
            ("if", _) => (Op::Ite, 3),
            ("apply", _) => (Op::Apply, 2),
            ("always", _) => (Op::Always, 1),
            (_, "x") => (Op::Var(pair()?.0.try_into().ok()?, self.sort(pair()?.1)?), 0),
            (_, "q") => (Op::Rat(Box::new(rest.parse().ok()?)), 0),
            (_, "d") => {
                (Op::Float(Float::new(f64::from_bits(u64::from_str_radix(rest, 16).ok()?))), 0)
            }
            (_, "c") => {
                let (ctor, sort) = (pair()?.0, self.sort(pair()?.1)?);
                (Op::Ctor(sort, ctor), sort.ctors().get(ctor)?.len())
            }
            (_, "?") => (Op::Is(rest.parse().ok()?), 1),
            (_, ".") => (Op::Sel(pair()?.0, pair()?.1), 1),
            (_, "@" | "&") => {
                let fun = self.function(rest.parse().ok()?)?;
                let count = fun.params().len();
                if mark == "@" {
                    (Op::Call(fun), count)
                } else {
                    (Op::Lambda(fun), count.checked_sub(1)?)
                }
            }
            _ => (Op::Int(word.parse().ok()?), 0),
        })
    }
}
