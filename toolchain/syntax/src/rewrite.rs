//! Edits terms and types in place.

use std::{convert::Infallible, sync::Arc};

use oath_kernel::lang::{Data, Def, Func, Hash, Prop, Term, Ty};

/// Calls `edit` on `term` and on every term inside it, parents first, in encoding order.
pub(crate) fn each_node<E>(
    term: &mut Term,
    mut edit: impl FnMut(&mut Term) -> Result<(), E>,
) -> Result<(), E> {
    let mut pending = vec![term];
    while let Some(term) = pending.pop() {
        edit(term)?;
        let siblings = pending.len();
        match term {
            Term::Var(_) | Term::Int(_) | Term::Bool(_) | Term::Rat(_) | Term::Float(_) => {}
            Term::Ref(..) | Term::SelfRef(_) => {}
            Term::Lam(_, a) | Term::Field(a, _) => pending.push(Arc::make_mut(a)),
            Term::App(a, b) | Term::Let(_, a, b) => pending.extend([a, b].map(Arc::make_mut)),
            Term::If(a, b, c) => pending.extend([a, b, c].map(Arc::make_mut)),
            Term::Prim(_, items) | Term::Ctor(.., items) => pending.extend(items),
            Term::Match(_, value, arms) => {
                pending.push(Arc::make_mut(value));
                pending.extend(arms);
            }
            Term::Record(fields) => pending.extend(fields.iter_mut().map(|(_, term)| term)),
        }
        pending[siblings..].reverse();
    }
    Ok(())
}

fn edit_nodes(term: &mut Term, mut edit: impl FnMut(&mut Term)) {
    let Ok(()) = each_node::<Infallible>(term, |node| {
        edit(node);
        Ok(())
    });
}

/// `term` as it reads from outside the function `this`.
pub fn outside(term: &Term, this: Hash) -> Term {
    let mut term = term.clone();
    edit_nodes(&mut term, |node| {
        if let Term::SelfRef(tys) = node {
            *node = Term::Ref(this, std::mem::take(tys));
        }
    });
    term
}

pub(crate) fn annotations(term: &mut Term) -> &mut [Ty] {
    match term {
        Term::Lam(ty, _) | Term::Let(ty, ..) => std::slice::from_mut(ty),
        Term::Ref(_, tys) | Term::SelfRef(tys) | Term::Ctor(_, _, tys, _) => tys,
        _ => &mut [],
    }
}

/// The types directly inside `ty`, in encoding order.
pub(crate) fn parts(ty: &mut Ty) -> Vec<&mut Ty> {
    match ty {
        Ty::Int | Ty::Bool | Ty::Rat | Ty::Float | Ty::Var(_) => Vec::new(),
        Ty::Fun(from, to) => vec![from, to],
        Ty::Data(_, args) | Ty::Rec(args) => args.iter_mut().collect(),
        Ty::Record(fields) => fields.iter_mut().map(|(_, ty)| ty).collect(),
    }
}

/// Writes the datatype `this` for each mention that a field's type makes of its own datatype.
pub(crate) fn unroll(ty: &mut Ty, this: Hash) {
    if let Ty::Rec(args) = ty {
        *ty = Ty::Data(this, std::mem::take(args));
    }
    parts(ty).into_iter().for_each(|part| unroll(part, this));
}

/// Something that mentions definitions.
pub(crate) trait Hashes {
    /// Calls `edit` on each hash, in encoding order. Stored references count on that order.
    fn each_hash(&mut self, edit: &mut dyn FnMut(&mut Hash));
}

impl Hashes for Ty {
    fn each_hash(&mut self, edit: &mut dyn FnMut(&mut Hash)) {
        if let Ty::Data(hash, _) = self {
            edit(hash);
        }
        parts(self).into_iter().for_each(|part| part.each_hash(edit));
    }
}

impl Hashes for Term {
    fn each_hash(&mut self, edit: &mut dyn FnMut(&mut Hash)) {
        edit_nodes(self, |node| {
            if let Term::Ref(hash, _) | Term::Ctor(hash, ..) | Term::Match(hash, ..) = node {
                edit(hash);
            }
            annotations(node).iter_mut().for_each(|ty| ty.each_hash(edit));
        });
    }
}

impl Hashes for Prop {
    fn each_hash(&mut self, edit: &mut dyn FnMut(&mut Hash)) {
        self.binders.iter_mut().for_each(|ty| ty.each_hash(edit));
        self.body.each_hash(edit);
    }
}

impl Hashes for Data {
    fn each_hash(&mut self, edit: &mut dyn FnMut(&mut Hash)) {
        self.ctors.iter_mut().flatten().for_each(|ty| ty.each_hash(edit));
    }
}

impl Hashes for Func {
    fn each_hash(&mut self, edit: &mut dyn FnMut(&mut Hash)) {
        self.ty.each_hash(edit);
        self.body.each_hash(edit);
        self.props.iter_mut().for_each(|prop| prop.each_hash(edit));
    }
}

impl Hashes for Def {
    fn each_hash(&mut self, edit: &mut dyn FnMut(&mut Hash)) {
        match self {
            Def::Data(data) => data.each_hash(edit),
            Def::Func(func) => func.each_hash(edit),
        }
    }
}
