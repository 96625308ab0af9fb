//! Statements that no stored definition makes, in a form that the prover takes.

use std::sync::Arc;

use oath_kernel::lang::{Env, Func, Hash, Prim, Prop, Term, Ty};

use crate::rewrite::edited;

/// A constant whose only purpose is to carry `props`.
pub fn carrier(props: Vec<Prop>) -> Func {
    Func { type_params: 0, ty: Ty::Bool, body: Term::Bool(true), props }
}

/// `prop`, said of `function` in place of the definition that it came from.
pub fn about(prop: &Prop, function: Hash) -> Prop {
    let body = edited(&prop.body, |node| {
        if let Term::SelfRef(tys) = node {
            *node = Term::Ref(function, std::mem::take(tys));
        }
    });
    Prop { binders: prop.binders.clone(), body }
}

/// That two functions of one type agree on every input, with `Int` for each type parameter, since
/// a property cannot have any. `None` if their results hold functions, which `==` cannot compare.
pub fn equivalence(env: &Env, a: Hash, b: Hash) -> Option<Prop> {
    let func = env.func(&a)?;
    let tys = vec![Ty::Int; func.type_params as usize];
    let (mut binders, mut result) = (Vec::new(), func.ty.substitute(&tys));
    while let Ty::Fun(from, to) = result {
        binders.push(*from);
        result = *to;
    }
    let call = |function| {
        (0..binders.len() as u32).rfold(Term::Ref(function, tys.clone()), |call, variable| {
            Term::App(Arc::new(call), Arc::new(Term::Var(variable)))
        })
    };
    let body = Term::Prim(Prim::Eq, vec![call(a), call(b)]);
    (!env.reaches_arrow(&result)).then_some(Prop { binders, body })
}
