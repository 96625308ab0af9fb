//! Sorts: the closed types that the solver's own sorts describe faithfully.

use std::fmt;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::{Env, Hash, Ty};

/// Types can double at each call or field, so their size and number are capped.
const MAX_TYPE_NODES: usize = 2_000;
const MAX_REACHABLE_TYPES: usize = 500;

/// A closed, inhabited type whose values are finite trees. Interned, so it is cheap to compare.
#[derive(Clone, Copy)]
pub struct Sort(&'static Node);

struct Node {
    ty: Ty,
    digest: Hash,
    shape: OnceLock<Shape>,
}

/// What a sort's values look like.
#[derive(Debug)]
pub enum Shape {
    /// Int, Bool, Rat or Float.
    Scalar,
    /// A function.
    Arrow(Sort, Sort),
    /// The fields of each constructor. A record has one constructor.
    Data(Vec<Vec<Sort>>),
}

/// A type's hash fixes its declaration, so one table serves every environment.
static SORTS: LazyLock<Mutex<FxHashMap<Ty, Sort>>> = LazyLock::new(Mutex::default);
static SCALARS: LazyLock<[Sort; 4]> = LazyLock::new(|| {
    [Ty::Int, Ty::Bool, Ty::Rat, Ty::Float].map(|ty| Sort::intern(&ty, vec![(ty.clone(), vec![])]))
});

/// A type and its parts: the fields of each constructor, or an arrow's two sides as one row.
type Parts = (Ty, Vec<Vec<Ty>>);

#[allow(missing_docs)]
impl Sort {
    pub fn int() -> Self {
        SCALARS[0]
    }

    pub fn bool() -> Self {
        SCALARS[1]
    }

    pub fn rat() -> Self {
        SCALARS[2]
    }

    pub fn float() -> Self {
        SCALARS[3]
    }
}

impl Sort {
    /// The sort of a closed type, or the construct that keeps it from having one.
    pub fn of(env: &Env, ty: &Ty) -> Result<Self, &'static str> {
        if let Some(&known) = SORTS.lock().unwrap_or_else(PoisonError::into_inner).get(ty) {
            return Ok(known);
        }
        let types = reachable_types(env, ty)?;
        refuse_empty(&types)?;
        refuse_recursion_through_arrows(&types)?;
        Ok(Self::intern(ty, types))
    }

    /// The sort of functions from `from` to `to`.
    pub fn arrow(from: Self, to: Self) -> Self {
        let sides = vec![from.ty().clone(), to.ty().clone()];
        let ty = Ty::Fun(Box::new(from.ty().clone()), Box::new(to.ty().clone()));
        Self::intern(&ty, vec![(ty.clone(), vec![sides])])
    }

    /// The sort of records with these fields, which are in order.
    pub(super) fn record(fields: Vec<(String, Self)>) -> Self {
        let row = fields.iter().map(|(_, sort)| sort.ty().clone()).collect();
        let ty = Ty::Record(fields.into_iter().map(|(n, sort)| (n, sort.ty().clone())).collect());
        Self::intern(&ty, vec![(ty.clone(), vec![row])])
    }

    /// Every part that `types` mentions is among them or interned already.
    fn intern(root: &Ty, types: Vec<Parts>) -> Self {
        let mut table = SORTS.lock().unwrap_or_else(PoisonError::into_inner);
        for (ty, _) in &types {
            table.entry(ty.clone()).or_insert_with(|| {
                let (ty, digest) = (ty.clone(), Hash::of(&ty.encode()));
                Self(Box::leak(Box::new(Node { ty, digest, shape: OnceLock::new() })))
            });
        }
        for (ty, rows) in &types {
            let sorts = |row: &Vec<Ty>| row.iter().map(|part| table[part]).collect();
            table[ty].0.shape.get_or_init(|| match ty {
                Ty::Fun(from, to) => Shape::Arrow(table[from], table[to]),
                Ty::Data(..) | Ty::Record(_) => Shape::Data(rows.iter().map(sorts).collect()),
                _ => Shape::Scalar,
            });
        }
        table[root]
    }

    /// The type.
    pub fn ty(self) -> &'static Ty {
        &self.0.ty
    }

    /// The hash of the type's bytes.
    pub fn digest(self) -> Hash {
        self.0.digest
    }

    /// What its values look like.
    pub fn shape(self) -> &'static Shape {
        self.0.shape.get().expect("a sort has its shape before the table is unlocked")
    }

    /// The fields of each constructor; none for a scalar or a function.
    pub fn ctors(self) -> &'static [Vec<Sort>] {
        if let Shape::Data(ctors) = self.shape() { ctors } else { &[] }
    }

    /// The sorts that a value directly holds, takes or returns.
    pub fn parts(self) -> Vec<Self> {
        if let Shape::Arrow(from, to) = *self.shape() {
            vec![from, to]
        } else {
            self.ctors().concat()
        }
    }

    /// This sort and the parts of each, transitively, in a fixed order.
    pub fn reachable(self) -> Vec<Self> {
        let mut found = vec![self];
        let mut next = 0;
        while let Some(sort) = found.get(next).copied() {
            for part in sort.parts() {
                if !found.contains(&part) {
                    found.push(part);
                }
            }
            next += 1;
        }
        found
    }

    /// Whether a value may be or hold a function.
    pub fn holds_function(self) -> bool {
        self.reachable().iter().any(|sort| matches!(sort.shape(), Shape::Arrow(..)))
    }
}

pub(super) fn is_too_large(ty: &Ty) -> bool {
    fn nodes(ty: &Ty) -> usize {
        1 + match ty {
            Ty::Fun(from, to) => nodes(from) + nodes(to),
            Ty::Data(_, args) | Ty::Rec(args) => args.iter().map(nodes).sum(),
            Ty::Record(fields) => fields.iter().map(|(_, field)| nodes(field)).sum(),
            _ => 0,
        }
    }
    nodes(ty) > MAX_TYPE_NODES
}

fn reachable_types(env: &Env, root: &Ty) -> Result<Vec<Parts>, &'static str> {
    const OPEN: &str = "a type that is not closed and well formed";
    let (mut types, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![root.clone()]);
    while let Some(ty) = pending.pop() {
        if is_too_large(&ty) || types.len() > MAX_REACHABLE_TYPES {
            return Err("a type that is very large, or that grows as it recurs");
        }
        if !seen.insert(ty.clone()) {
            continue;
        }
        let rows = match &ty {
            Ty::Int | Ty::Bool | Ty::Rat | Ty::Float => Vec::new(),
            Ty::Var(_) | Ty::Rec(_) => return Err(OPEN),
            Ty::Fun(from, to) => vec![vec![(**from).clone(), (**to).clone()]],
            Ty::Record(fields) => vec![fields.iter().map(|(_, field)| field.clone()).collect()],
            Ty::Data(hash, args) => {
                let data = env.data(hash).filter(|data| data.type_params as usize == args.len());
                let ctors = 0..data.ok_or(OPEN)?.ctors.len();
                ctors
                    .map(|ctor| env.ctor_fields(hash, ctor, args).ok_or(OPEN))
                    .collect::<Result<_, _>>()?
            }
        };
        pending.extend(rows.concat());
        types.push((ty, rows));
    }
    Ok(types)
}

/// The solver's sorts are never empty, so it would reason about values that do not exist.
fn refuse_empty(types: &[Parts]) -> Result<(), &'static str> {
    let mut inhabited = FxHashSet::default();
    while inhabited.len() < types.len() {
        let before = inhabited.len();
        for (ty, rows) in types {
            if rows.is_empty() || rows.iter().any(|row| row.iter().all(|t| inhabited.contains(t))) {
                inhabited.insert(ty);
            }
        }
        if inhabited.len() == before {
            return Err("a datatype with no values");
        }
    }
    Ok(())
}

/// Such values can be cyclic or infinite, and code over them can diverge without recursion.
fn refuse_recursion_through_arrows(types: &[Parts]) -> Result<(), &'static str> {
    let parts: FxHashMap<&Ty, _> = types.iter().map(|(ty, rows)| (ty, rows)).collect();
    for (arrow, sides) in types.iter().filter(|(ty, _)| matches!(ty, Ty::Fun(..))) {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<&Ty> = sides.iter().flatten().collect();
        while let Some(ty) = pending.pop() {
            if ty == arrow {
                return Err("a datatype that recurs through a function");
            }
            if seen.insert(ty) {
                pending.extend(parts[ty].iter().flatten());
            }
        }
    }
    Ok(())
}

impl PartialEq for Sort {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Sort {}

impl std::hash::Hash for Sort {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write(&self.0.digest.0[..8]);
    }
}

impl fmt::Debug for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.ty.fmt(f)
    }
}
