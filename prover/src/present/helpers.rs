//! Names the functions that a proof uses and the program lacks.

use oath_kernel::lang::{Def, Func, Hash, Prim, Term, Ty};
use oath_kernel::logic::{Expr, Fun, FunKind, Sort, lower_function};
use oath_lemmas::invent::{Invention, Inventions};
use oath_lemmas::terms::{callee, functions};

use super::Presenter;
use crate::Helper;

impl Presenter<'_> {
    /// A term for `fun`, which no program declares.
    pub(super) fn helper(&self, fun: Fun) -> Option<Term> {
        let definition = self.inventions?.plain_definition(fun).or_else(|| size(fun))?;
        self.authors_version(fun).or_else(|| self.define(fun, definition))
    }

    /// Makes `fun` a helper, with those that its definition calls, whatever the author has like them.
    fn define(&self, fun: Fun, definition: Def) -> Option<Term> {
        let (inventions, hash) = (self.inventions?, definition.hash());
        let callees = fun.definition().body.iter().flat_map(functions);
        for other in callees.filter(|other| *other != fun) {
            inventions
                .plain_definition(other)
                .and_then(|definition| self.define(other, definition));
        }
        let (name, params) = name(fun, inventions);
        self.helpers.borrow_mut().insert(hash, Helper { name, params, definition });
        Some(Term::Ref(hash, Vec::new()))
    }

    /// A function nearby that is `fun`, as it stands or at the type arguments of its last parameter.
    fn authors_version(&self, fun: Fun) -> Option<Term> {
        let Ty::Data(_, types) = fun.params().last()?.ty() else { return None };
        let is_same = |other: Fun| {
            let renamed = |body: &Expr| {
                body.replace(&mut |term| {
                    (callee(term)? == other).then(|| fun.call(term.args().to_vec()))
                })
            };
            (other.params(), other.result()) == (fun.params(), fun.result())
                && other.definition().body.as_ref().map(renamed) == fun.definition().body
        };
        [types.as_slice(), &[]].into_iter().find_map(|types| {
            let fits = |hash: &&Hash| lower_function(self.env, **hash, types).is_ok_and(is_same);
            Some(Term::Ref(*self.by_code.values().filter(fits).min()?, types.to_vec()))
        })
    }

    /// The helpers that `terms` call, each after those that it calls itself.
    pub(crate) fn helpers_of<'t>(&self, terms: impl IntoIterator<Item = &'t Term>) -> Vec<Helper> {
        let (known, mut found) = (self.helpers.borrow(), Vec::new());
        for term in terms.into_iter().flat_map(Term::subterms) {
            let Term::Ref(hash, _) = term else { continue };
            let Some(helper) = known.get(hash) else { continue };
            let Def::Func(func) = &helper.definition else { continue };
            for helper in self.helpers_of([&func.body]).into_iter().chain([helper.clone()]) {
                if !found.contains(&helper) {
                    found.push(helper);
                }
            }
        }
        found
    }
}

/// What to call `fun` and its parameters.
pub fn name(fun: Fun, inventions: &Inventions) -> (&'static str, &'static [&'static str]) {
    match inventions.origin(fun).map(|(invention, _)| invention) {
        Some(Invention::Every(_)) => ("every", &["test", "items"]),
        Some(Invention::Sum(_)) => ("sum-of", &["measure", "items"]),
        Some(Invention::Pairwise(_)) => ("pairwise", &["related", "items"]),
        Some(Invention::Fold(_)) => ("fold", &["step", "state", "items"]),
        Some(Invention::Append) => ("append", &["xs", "ys"]),
        Some(Invention::LastFirst) => ("last-first", &["xs"]),
        Some(Invention::Tally) => ("tally", &["item", "items"]),
        Some(Invention::OddOne) => ("odd-one", &["otherwise", "xs", "ys", "among"]),
        Some(Invention::Repeated) => ("repeated", &["otherwise", "items"]),
        Some(Invention::Has) => ("has", &["item", "items"]),
        Some(Invention::Pick) => ("pick", &["test", "otherwise", "items"]),
        Some(Invention::PutInOrder) => ("put-in-order", &["item", "items"]),
        Some(Invention::FirstGap) => ("first-gap", &["xs", "ys"]),
        Some(Invention::Length) => ("length", &["items"]),
        Some(Invention::Number) => ("number", &["numeral"]),
        None if matches!(fun.kind(), FunKind::Size { .. }) => ("size", &["value"]),
        None => ("helper", &[]),
    }
}

/// The built-in size as a definition, unless it counts inside another datatype too.
fn size(fun: Fun) -> Option<Def> {
    let (FunKind::Size { .. }, &[sort]) = (fun.kind(), fun.params()) else { return None };
    let Ty::Data(data, _) = sort.ty() else { return None };
    let arm = |fields: &Vec<Sort>| {
        let own = (0..fields.len()).filter(|at| fields[*at] == sort);
        own.fold(Term::Int(1.into()), |sum, at| {
            let field = Term::Var((fields.len() - 1 - at) as u32);
            let size = Term::App(Term::SelfRef(Vec::new()).into(), field.into());
            Term::Prim(Prim::Add, vec![sum, size])
        })
    };
    let body = Term::Match(*data, Term::Var(0).into(), sort.ctors().iter().map(arm).collect());
    let is_alone = functions(fun.definition().body.as_ref()?).iter().all(|other| *other == fun);
    is_alone.then(|| {
        Def::Func(Func {
            type_params: 0,
            ty: Ty::Fun(sort.ty().clone().into(), Ty::Int.into()),
            body: Term::Lam(sort.ty().clone(), body.into()),
            props: Vec::new(),
        })
    })
}
