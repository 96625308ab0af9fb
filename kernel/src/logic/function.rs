//! Function symbols and what defines them.

use std::fmt;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::{Expr, Op, Sort, Unsupported, builtin};
use crate::lang::{Hash, Ty};

/// A function symbol. Its identity is a hash of code and types: no name or property enters it.
#[derive(Clone, Copy)]
pub struct Fun(&'static Node);

struct Node {
    kind: FunKind,
    digest: Hash,
    params: Vec<Sort>,
    result: Sort,
    definition: OnceLock<Result<Definition, Unsupported>>,
}

/// Where a function symbol comes from.
#[derive(Clone, Debug)]
pub enum FunKind {
    /// A stored function, by code hash, at these type arguments.
    Stored(Hash, Vec<Ty>),
    /// Whether a call of this stored function is safe.
    Safe(Fun),
    /// A lambda's body, over what it captures and then its parameter.
    Closure,
    /// The number of constructors in a value: all of them, or only those on its own recursion.
    Size {
        /// Whether the constructors of other datatypes inside it count.
        deep: bool,
    },
    /// Whether every element of a list is in 0..=255.
    Bytes,
    /// The primitive `hmac-sha256`.
    Hmac,
    /// An argument on which a predicate fails, if there is one.
    Exception,
}

/// What is known of a function, over variables 0, 1, ... for its parameters.
#[derive(Debug)]
pub struct Definition {
    /// The function equals this, where `guard` holds.
    pub body: Option<Expr>,
    /// True unless the recursion might not end.
    pub guard: Expr,
    /// Something that holds for all arguments.
    pub fact: Option<Expr>,
    /// Its safety predicate, unless every call is evidently safe.
    pub safe: Option<Fun>,
    /// Whether unfolding it can go on for ever.
    pub recursive: bool,
    /// The calls that a stored function makes of itself.
    pub calls: Vec<SelfCall>,
    /// If those calls are structural, the parameters that they shrink, in lexicographic order.
    pub descent: Vec<usize>,
}

/// A recursive call.
#[derive(Clone, Debug)]
pub struct SelfCall {
    /// The conditions under which evaluation reaches it.
    pub path: Vec<Expr>,
    /// Its arguments.
    pub args: Vec<Expr>,
    /// Whether it is inside a lambda, whose parameters may then occur in `path` and `args`.
    pub in_lambda: bool,
    /// Those of the parameters that only get proper parts of some value, each with that value.
    pub visited: Vec<(Expr, Expr)>,
}

/// A digest fixes a function's definition, so one table serves every environment.
static FUNCTIONS: LazyLock<Mutex<FxHashMap<Hash, Fun>>> = LazyLock::new(Mutex::default);

impl Definition {
    pub(super) fn equation(body: Option<Expr>, recursive: bool) -> Self {
        let (guard, calls, descent) = (Expr::bool(true), Vec::new(), Vec::new());
        Self { body, guard, fact: None, safe: None, recursive, calls, descent }
    }
}

impl Fun {
    /// `content` and the sorts must determine the definition.
    pub(super) fn intern(kind: FunKind, content: &[u8], params: Vec<Sort>, result: Sort) -> Self {
        let tag = match kind {
            FunKind::Stored(..) => 0,
            FunKind::Safe(_) => 1,
            FunKind::Closure => 2,
            FunKind::Size { deep } => 3 + u8::from(deep),
            FunKind::Bytes => 5,
            FunKind::Hmac => 6,
            FunKind::Exception => 7,
        };
        let mut bytes = vec![tag];
        bytes.extend_from_slice(&Hash::of(content).0);
        params.iter().chain([&result]).for_each(|sort| bytes.extend_from_slice(&sort.digest().0));
        let digest = Hash::of(&bytes);
        let mut table = FUNCTIONS.lock().unwrap_or_else(PoisonError::into_inner);
        *table.entry(digest).or_insert_with(|| {
            let node = Node { kind, digest, params, result, definition: OnceLock::new() };
            Self(Box::leak(Box::new(node)))
        })
    }

    pub(super) fn slot(self) -> &'static OnceLock<Result<Definition, Unsupported>> {
        &self.0.definition
    }

    /// What is known of it.
    pub fn definition(self) -> &'static Definition {
        let definition = self.slot().get_or_init(|| Ok(builtin::define(self)));
        definition.as_ref().expect("an unsupported function never leaves the lowering")
    }

    /// Where it comes from.
    pub fn kind(self) -> &'static FunKind {
        &self.0.kind
    }

    /// Its identity.
    pub fn digest(self) -> Hash {
        self.0.digest
    }

    /// The sorts of its parameters.
    pub fn params(self) -> &'static [Sort] {
        &self.0.params
    }

    /// The sort of its result.
    pub fn result(self) -> Sort {
        self.0.result
    }

    /// Its call on `args`.
    pub fn call(self, args: Vec<Expr>) -> Expr {
        Expr::new(Op::Call(self), args)
    }

    /// Whether its call on `args` is safe.
    pub fn is_safe_on(self, args: &[Expr]) -> Expr {
        self.definition().safe.map_or_else(|| Expr::bool(true), |safe| safe.call(args.to_vec()))
    }
}

impl PartialEq for Fun {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Fun {}

impl std::hash::Hash for Fun {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write(&self.0.digest.0[..8]);
    }
}

impl fmt::Debug for Fun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.kind())
    }
}
