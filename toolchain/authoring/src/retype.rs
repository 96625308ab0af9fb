//! Carries a law from one signature to another.

use std::{collections::HashMap, mem::discriminant, ops::ControlFlow};

use num_rational::BigRational;
use num_traits::ToPrimitive;
use oath_kernel::lang::{Env, Float, Func, Hash, Prop, Term, Ty};

use crate::rewrite::each_node;

fn is_builtin(ty: &Ty) -> bool {
    matches!(ty, Ty::Int | Ty::Rat | Ty::Float | Ty::Bool)
}

/// `ty` with each builtin replaced, in encoding order.
fn map_builtins(ty: &Ty, replace: &mut impl FnMut(&Ty) -> Ty) -> Ty {
    let mut inner = |ty: &Ty| map_builtins(ty, replace);
    match ty {
        Ty::Var(_) => ty.clone(),
        Ty::Fun(from, to) => Ty::Fun(Box::new(inner(from)), Box::new(inner(to))),
        Ty::Data(hash, args) => Ty::Data(*hash, args.iter().map(inner).collect()),
        Ty::Rec(args) => Ty::Rec(args.iter().map(inner).collect()),
        Ty::Record(fields) => {
            Ty::Record(fields.iter().map(|(name, ty)| (name.clone(), inner(ty))).collect())
        }
        Ty::Int | Ty::Rat | Ty::Float | Ty::Bool => replace(ty),
    }
}

/// A property's hash, up to the builtin types of its binders.
pub fn shape(prop: &Prop) -> Hash {
    let mut numbers = HashMap::new();
    let mut number = |ty: &Ty| {
        let next = numbers.len() as u32;
        Ty::Var(*numbers.entry(ty.clone()).or_insert(next))
    };
    let binders = prop.binders.iter().map(|ty| map_builtins(ty, &mut number)).collect();
    Hash::of(&Prop { binders, body: prop.body.clone() }.encode())
}

/// Whether a query's laws can be said of a candidate.
#[derive(Clone, Debug, PartialEq)]
pub enum Fit {
    /// The signatures differ in more than builtin types and type arguments.
    OtherSignature,
    /// The signatures correspond, but a law means nothing at the candidate's types.
    IllTyped,
    /// The laws at the candidate's types, calling it by its hash.
    Laws(Vec<Prop>),
}

/// Says the properties of `query` of the function `candidate`.
pub fn fit(env: &Env, query: &Func, candidate: Hash) -> Fit {
    let Some(func) = env.func(&candidate) else { return Fit::OtherSignature };
    let mut builtins = HashMap::new();
    let correspond = zip(&query.ty, &func.ty, &mut |from, to| match (from, to) {
        (Ty::Var(_), _) | (_, Ty::Var(_)) => true,
        _ if is_builtin(from) && is_builtin(to) => {
            builtins.entry(from.clone()).or_insert_with(|| to.clone()) == to
        }
        _ => false,
    });
    if !correspond {
        return Fit::OtherSignature;
    }
    let retyper = Retyper { query, candidate, func, builtins };
    let mut laws = Vec::new();
    for prop in &query.props {
        // A literal may be an operand, which changes type, or a count or character, which does not.
        let tries = [true, false].map(|literals| retyper.prop(prop, literals));
        if tries.iter().all(Option::is_none) {
            return Fit::OtherSignature;
        }
        match tries.into_iter().flatten().find(|law| env.check_prop(law, None).is_ok()) {
            Some(law) => laws.push(law),
            None => return Fit::IllTyped,
        }
    }
    Fit::Laws(laws)
}

/// Walks two types together, and asks `leaves` about each pair that cannot be taken apart.
fn zip(a: &Ty, b: &Ty, leaves: &mut impl FnMut(&Ty, &Ty) -> bool) -> bool {
    let alike = match (a, b) {
        (Ty::Fun(..), Ty::Fun(..)) => true,
        (Ty::Data(a, _), Ty::Data(b, _)) => a == b,
        (Ty::Record(a), Ty::Record(b)) => {
            a.iter().map(|(name, _)| name).eq(b.iter().map(|(name, _)| name))
        }
        _ => return leaves(a, b),
    };
    alike && a.children().zip(b.children()).all(|(a, b)| zip(a, b, leaves))
}

struct Retyper<'a> {
    query: &'a Func,
    candidate: Hash,
    func: &'a Func,
    /// What each builtin in the query's signature is in the candidate's.
    builtins: HashMap<Ty, Ty>,
}

impl Retyper<'_> {
    fn ty(&self, ty: &Ty) -> Ty {
        map_builtins(ty, &mut |builtin| self.builtins.get(builtin).unwrap_or(builtin).clone())
    }

    /// `None` if no instance of the candidate has the type at which `prop` calls the query.
    fn prop(&self, prop: &Prop, literals: bool) -> Option<Prop> {
        let mut body = prop.body.clone();
        let retyped = each_node(&mut body, |node| {
            match node {
                Term::Lam(ty, _) | Term::Let(ty, ..) => *ty = self.ty(ty),
                Term::Ref(_, tys) | Term::Ctor(_, _, tys, _) => {
                    tys.iter_mut().for_each(|ty| *ty = self.ty(ty));
                }
                Term::SelfRef(tys) => match self.instance(tys) {
                    Some(tys) => *node = Term::Ref(self.candidate, tys),
                    None => return ControlFlow::Break(()),
                },
                _ => {
                    if let Some(literal) = self.literal(node).filter(|_| literals) {
                        *node = literal;
                    }
                }
            }
            ControlFlow::Continue(())
        });
        let binders = prop.binders.iter().map(|ty| self.ty(ty)).collect();
        retyped.is_continue().then_some(Prop { binders, body })
    }

    /// The candidate's type arguments for a call of the query with `tys`.
    fn instance(&self, tys: &[Ty]) -> Option<Vec<Ty>> {
        let mut solved = vec![None; self.func.type_params as usize];
        let wanted = self.ty(&self.query.ty.substitute(tys));
        let matches = zip(&self.func.ty, &wanted, &mut |declared, wanted| match declared {
            Ty::Var(index) => solved[*index as usize].get_or_insert(wanted.clone()) == wanted,
            _ => discriminant(declared) == discriminant(wanted),
        });
        matches.then(|| solved.into_iter().map(|ty| ty.unwrap_or(Ty::Int)).collect())
    }

    /// The same number at its new type, if that type has it exactly.
    fn literal(&self, term: &Term) -> Option<Term> {
        let (ty, value) = match term {
            Term::Int(value) => (Ty::Int, BigRational::from(value.clone())),
            Term::Rat(value) => (Ty::Rat, (**value).clone()),
            Term::Float(value) => (Ty::Float, BigRational::from_float(value.get())?),
            _ => return None,
        };
        match self.builtins.get(&ty).filter(|new| **new != ty)? {
            Ty::Int => value.is_integer().then(|| Term::Int(value.to_integer())),
            Ty::Rat => Some(Term::Rat(Box::new(value))),
            Ty::Float => {
                let float = value.to_f64()?;
                (BigRational::from_float(float)? == value).then(|| Term::Float(Float::new(float)))
            }
            _ => None,
        }
    }
}
