//! The set of known definitions. Each is well typed, and its dependencies are present.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::check::{Checker, TypeError};
use super::{Data, Def, Func, Hash, Prop, Term, Ty, encode};

/// The hash of `(data List [a] (Nil) (Cons a (List a)))`.
pub fn list_hash() -> Hash {
    static HASH: LazyLock<Hash> = LazyLock::new(|| {
        let cons = vec![Ty::Var(0), Ty::Rec(vec![Ty::Var(0)])];
        Def::Data(Data { type_params: 1, ctors: vec![vec![], cons] }).hash()
    });
    *HASH
}

/// `(List Int)`, the type that the byte primitives work on.
pub fn byte_list() -> Ty {
    Ty::Data(list_hash(), vec![Ty::Int])
}

/// Type-checked definitions by hash. Clones are cheap and independent.
#[derive(Clone, Debug, Default)]
pub struct Env {
    entries: Table<Arc<Entry>>,
    by_code: Table<Hash>,
}

#[derive(Debug)]
struct Entry {
    def: Def,
    code_hash: Hash,
    /// For a datatype: an arrow occurs in it, or in a datatype that it reaches.
    reaches_arrow: bool,
}

/// A map in shared parts, so that adding to a clone copies only one of them.
#[derive(Clone, Debug)]
struct Table<T>([Arc<FxHashMap<Hash, T>>; PARTS]);

const PARTS: usize = 32;

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T: Clone> Table<T> {
    fn get(&self, hash: &Hash) -> Option<&T> {
        self.0[usize::from(hash.0[0]) % PARTS].get(hash)
    }

    fn insert_new(&mut self, hash: Hash, value: T) {
        Arc::make_mut(&mut self.0[usize::from(hash.0[0]) % PARTS]).entry(hash).or_insert(value);
    }
}

impl Env {
    /// No definitions.
    pub fn new() -> Self {
        Self::default()
    }

    /// The gate: type-checks `def` and, if it passes, makes it known.
    pub fn add(&mut self, def: Def) -> Result<Hash, TypeError> {
        match &def {
            Def::Data(data) => Checker::data(self, data)?,
            Def::Func(func) => Checker::func(self, func)?,
        }
        let hash = def.hash();
        let (code_hash, reaches_arrow) = match &def {
            Def::Data(data) => (hash, data.ctors.iter().flatten().any(|ty| self.reaches_arrow(ty))),
            Def::Func(func) => {
                let callee = |hash: &Hash| self.code_hash(hash).expect("the gate saw each callee");
                (encode::code_hash(func, &callee), false)
            }
        };
        self.entries.insert_new(hash, Arc::new(Entry { def, code_hash, reaches_arrow }));
        self.by_code.insert_new(code_hash, hash);
        Ok(hash)
    }

    /// The definition with this hash.
    pub fn get(&self, hash: &Hash) -> Option<&Def> {
        self.entries.get(hash).map(|entry| &entry.def)
    }

    /// The function with this hash.
    pub fn func(&self, hash: &Hash) -> Option<&Func> {
        if let Def::Func(func) = self.get(hash)? { Some(func) } else { None }
    }

    /// The datatype with this hash.
    pub fn data(&self, hash: &Hash) -> Option<&Data> {
        if let Def::Data(data) = self.get(hash)? { Some(data) } else { None }
    }

    /// The field types of constructor `index` of the datatype `hash` applied to `args`.
    pub fn ctor_fields(&self, hash: &Hash, index: usize, args: &[Ty]) -> Option<Vec<Ty>> {
        let data = self.data(hash).filter(|data| data.type_params as usize == args.len())?;
        Some(data.ctors.get(index)?.iter().map(|ty| ty.instantiate(args, Some(hash))).collect())
    }

    /// Whether an arrow occurs in `ty` or in any datatype that it reaches.
    pub fn reaches_arrow(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Fun(..) => true,
            Ty::Data(hash, _) if self.declares_arrow(hash) => true,
            _ => ty.children().any(|ty| self.reaches_arrow(ty)),
        }
    }

    pub(super) fn declares_arrow(&self, data: &Hash) -> bool {
        self.entries.get(data).is_none_or(|entry| entry.reaches_arrow)
    }

    /// A hash that ignores properties, a function's own and those of everything it calls.
    /// A datatype's is its own hash.
    pub fn code_hash(&self, hash: &Hash) -> Option<Hash> {
        self.entries.get(hash).map(|entry| entry.code_hash)
    }

    /// The first definition added with this code hash.
    pub fn by_code(&self, code_hash: &Hash) -> Option<Hash> {
        self.by_code.get(code_hash).copied()
    }

    /// Type-checks `term` inside the function `this`, whose type parameters are in scope.
    /// The last of `locals` is variable 0.
    pub fn type_of(&self, term: &Term, this: Option<Hash>, locals: &[Ty]) -> Result<Ty, TypeError> {
        let this = self.this(this)?;
        Checker::open_term(self, this, this.map_or(0, |func| func.type_params), locals, term)
    }

    /// Checks `prop` as the gate would if it were a property of `this`.
    pub fn check_prop(&self, prop: &Prop, this: Option<Hash>) -> Result<(), TypeError> {
        Checker::prop(self, self.this(this)?, prop)
    }

    fn this(&self, this: Option<Hash>) -> Result<Option<&Func>, TypeError> {
        this.map(|hash| self.func(&hash).ok_or(TypeError::Unknown(hash))).transpose()
    }
}
