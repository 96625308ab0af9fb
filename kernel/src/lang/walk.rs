//! Plain traversals of types, terms and definitions.

use std::collections::BTreeSet;

use super::{Def, Func, Hash, Term, Ty};

impl Ty {
    /// The types directly inside this one, in encoding order.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Ty> {
        let (ends, args, fields): (_, &[Ty], &[(String, Ty)]) = match self {
            Ty::Int | Ty::Bool | Ty::Rat | Ty::Float | Ty::Var(_) => (None, &[], &[]),
            Ty::Fun(from, to) => (Some([&**from, &**to]), &[], &[]),
            Ty::Data(_, args) | Ty::Rec(args) => (None, args, &[]),
            Ty::Record(fields) => (None, &[], fields),
        };
        ends.into_iter().flatten().chain(args).chain(fields.iter().map(|(_, ty)| ty))
    }

    /// Replaces type parameter `i` by `args[i]`. Parameters beyond `args` stay.
    pub fn substitute(&self, args: &[Ty]) -> Ty {
        self.instantiate(args, None)
    }

    /// Substitutes, and turns `Rec` into the datatype `rec`.
    pub(super) fn instantiate(&self, args: &[Ty], rec: Option<&Hash>) -> Ty {
        let one = |ty: &Ty| ty.instantiate(args, rec);
        let all = |tys: &[Ty]| tys.iter().map(one).collect();
        match (self, rec) {
            (Ty::Int | Ty::Bool | Ty::Rat | Ty::Float, _) => self.clone(),
            (Ty::Var(index), _) => args.get(*index as usize).unwrap_or(self).clone(),
            (Ty::Fun(from, to), _) => Ty::Fun(Box::new(one(from)), Box::new(one(to))),
            (Ty::Data(hash, tys), _) | (Ty::Rec(tys), Some(hash)) => Ty::Data(*hash, all(tys)),
            (Ty::Rec(tys), None) => Ty::Rec(all(tys)),
            (Ty::Record(fields), _) => {
                Ty::Record(fields.iter().map(|(name, ty)| (name.clone(), one(ty))).collect())
            }
        }
    }

    /// The number of nodes in `self.substitute(args)`, without building it.
    pub fn size_with(&self, args: &[Ty]) -> usize {
        match self {
            Ty::Var(index) => args.get(*index as usize).map_or(1, |ty| ty.size_with(&[])),
            _ => 1 + self.children().map(|ty| ty.size_with(args)).sum::<usize>(),
        }
    }

    /// Whether an arrow is written in this type. Datatypes' own fields are not looked into.
    pub fn shows_arrow(&self) -> bool {
        matches!(self, Ty::Fun(..)) || self.children().any(Ty::shows_arrow)
    }

    fn collect_hashes(&self, hashes: &mut BTreeSet<Hash>) {
        if let Ty::Data(hash, _) = self {
            hashes.insert(*hash);
        }
        self.children().for_each(|ty| ty.collect_hashes(hashes));
    }
}

impl Term {
    /// The terms directly inside this one, in encoding order.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Term> {
        let (boxed, items, fields): ([Option<&Term>; 3], &[_], &[_]) = match self {
            Term::Var(_) | Term::Int(_) | Term::Bool(_) | Term::Rat(_) | Term::Float(_) => {
                ([None; 3], &[], &[])
            }
            Term::Ref(..) | Term::SelfRef(_) => ([None; 3], &[], &[]),
            Term::Lam(_, a) | Term::Field(a, _) => ([Some(a), None, None], &[], &[]),
            Term::App(a, b) | Term::Let(_, a, b) => ([Some(a), Some(b), None], &[], &[]),
            Term::If(a, b, c) => ([Some(a), Some(b), Some(c)], &[], &[]),
            Term::Prim(_, items) | Term::Ctor(.., items) => ([None; 3], items, &[]),
            Term::Match(_, a, arms) => ([Some(a), None, None], arms, &[]),
            Term::Record(fields) => ([None; 3], &[], fields),
        };
        boxed.into_iter().flatten().chain(items).chain(fields.iter().map(|(_, term)| term))
    }

    /// This term and every term inside it, parents first, in encoding order.
    pub fn subterms(&self) -> impl Iterator<Item = &Term> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let term = pending.pop()?;
            pending.extend(term.children().rev());
            Some(term)
        })
    }

    /// The types written in this node itself.
    pub fn annotations(&self) -> &[Ty] {
        match self {
            Term::Lam(ty, _) | Term::Let(ty, ..) => std::slice::from_ref(ty),
            Term::Ref(_, tys) | Term::SelfRef(tys) | Term::Ctor(_, _, tys, _) => tys,
            _ => &[],
        }
    }

    fn collect_hashes(&self, hashes: &mut BTreeSet<Hash>) {
        for term in self.subterms() {
            if let Term::Ref(hash, _) | Term::Ctor(hash, ..) | Term::Match(hash, ..) = term {
                hashes.insert(*hash);
            }
            term.annotations().iter().for_each(|ty| ty.collect_hashes(hashes));
        }
    }
}

impl Func {
    /// The number of parameters: the body's leading lambdas.
    pub fn arity(&self) -> usize {
        let (mut body, mut count) = (&self.body, 0);
        while let Term::Lam(_, inner) = body {
            (body, count) = (inner, count + 1);
        }
        count
    }
}

impl Def {
    /// Every hash written in the definition, its properties included.
    pub fn dependencies(&self) -> BTreeSet<Hash> {
        let mut hashes = BTreeSet::new();
        match self {
            Def::Data(data) => {
                data.ctors.iter().flatten().for_each(|ty| ty.collect_hashes(&mut hashes));
            }
            Def::Func(func) => {
                func.ty.collect_hashes(&mut hashes);
                func.body.collect_hashes(&mut hashes);
                for prop in &func.props {
                    prop.binders.iter().for_each(|ty| ty.collect_hashes(&mut hashes));
                    prop.body.collect_hashes(&mut hashes);
                }
            }
        }
        hashes
    }
}
