//! Counterexamples as the store keeps them.

use std::sync::Arc;

use oath_kernel::lang::{Def, Env, FUEL, Func, Hash, Prop, Term, Ty, Value, eval};

/// The closed term that binds each of `prop`'s binders to its input, around `body`.
pub fn bind(prop: &Prop, inputs: &[Term], body: Term) -> Term {
    let bindings = prop.binders.iter().zip(inputs).rev();
    bindings.fold(body, |body, (ty, input)| {
        Term::Let(ty.clone(), Arc::new(input.clone()), Arc::new(body))
    })
}

/// The inputs in the hex of O1 bytes: a constant that binds each one, around `false`.
pub fn encode(prop: &Prop, inputs: &[Term]) -> String {
    let body = bind(prop, inputs, Term::Bool(false));
    hex::encode(Def::Func(Func { type_params: 0, ty: Ty::Bool, body, props: Vec::new() }).encode())
}

/// The inputs, if `text` holds a closed term of the right type for each binder of `prop`.
pub fn decode(env: &Env, this: Hash, prop: &Prop, text: &str) -> Option<Vec<Term>> {
    let Def::Func(func) = Def::decode(&hex::decode(text).ok()?).ok()? else { return None };
    let mut rest = &func.body;
    let next = |ty: &Ty| {
        let Term::Let(_, input, body) = rest else { return None };
        rest = body;
        (env.type_of(input, Some(this), &[]).ok()? == *ty).then(|| Term::clone(input))
    };
    prop.binders.iter().map(next).collect()
}

/// The inputs' values, if the property is false on them.
pub fn refutes(env: &Env, this: Hash, prop: &Prop, inputs: &[Term]) -> Option<Vec<Value>> {
    let values = inputs
        .iter()
        .map(|input| eval(env, input, Some(this), &[], FUEL).ok())
        .collect::<Option<Vec<_>>>()?;
    (eval(env, &prop.body, Some(this), &values, FUEL) == Ok(Value::Bool(false))).then_some(values)
}
