//! Gives the terms and lemmas of a script their meanings in the logic.

use std::sync::Arc;

use oath_kernel::lang::{Env, Prop, Term, Ty};
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::{Claim, Order};
use oath_lemmas::terms::{callee, var_index};
use oath_steps::{Lemma, Phrase, Subject, instantiated};

use super::Written;

/// A statement that a step names, at the types at which the step needs it.
#[derive(Clone, PartialEq)]
pub struct Cited {
    pub subject: Subject,
    pub types: Vec<Ty>,
    pub claim: Claim,
}

#[derive(Clone, Copy)]
pub struct Lowering<'a> {
    pub env: &'a Env,
    pub written: &'a Written,
}

impl Lowering<'_> {
    fn prop(&self, Phrase { scope, term }: &Phrase) -> Prop {
        at_types(scope, term, &self.written.types)
    }

    /// The body of `prop`, with `values` for its binders.
    fn lowered(&self, prop: &Prop, values: &[Expr]) -> Option<Expr> {
        let claim = Claim::of_property(self.env, self.written.subject.definition, prop).ok()?;
        let values = values.get(..claim.variables().len())?;
        let fits = values.iter().map(Expr::sort).eq(claim.variables().iter().copied());
        fits.then(|| claim.body().substitute(values))
    }

    /// That `phrase` is safe and true, where its variables have the first values of `scope`.
    pub fn formula(&self, phrase: &Phrase, scope: &[Expr]) -> Option<Expr> {
        self.lowered(&self.prop(phrase), scope)
    }

    /// The value of `phrase`. Only claims are lowered, so it is read off one that tests the value.
    pub fn value(&self, phrase: &Phrase, scope: &[Expr]) -> Option<Expr> {
        let Prop { mut binders, body } = self.prop(phrase);
        let ty = self.env.type_of(&body, Some(self.written.subject.definition), &binders).ok()?;
        let body = Term::App(Arc::new(Term::Var(binders.len() as u32)), Arc::new(body));
        binders.insert(0, Ty::Fun(Box::new(ty), Box::new(Ty::Bool)));
        let unused = scope.iter().map(Expr::scope).max().unwrap_or(0) as usize;
        let test = Expr::var(unused, Sort::of(self.env, &binders[0]).ok()?);
        let formula =
            self.lowered(&Prop { binders, body }, &[std::slice::from_ref(&test), scope].concat())?;
        let is_test = |term: &&Expr| *term.op() == Op::Apply && term.args()[0] == test;
        formula.subterms().into_iter().find(is_test).map(|tested| tested.args()[1].clone())
    }

    /// The values of `phrases`, if they are of these sorts.
    pub fn arguments(
        &self,
        phrases: &[Phrase],
        sorts: &[Sort],
        scope: &[Expr],
    ) -> Option<Vec<Expr>> {
        let values = phrases.iter().map(|phrase| self.value(phrase, scope));
        values
            .collect::<Option<Vec<_>>>()
            .filter(|all| all.iter().map(Expr::sort).eq(sorts.iter().copied()))
    }

    pub fn cited(&self, lemma: &Lemma) -> Option<Cited> {
        let subject = lemma.subject(self.written.subject.definition);
        let func = self.env.func(&subject.definition)?;
        let types = Vec::from_iter(lemma.types.iter().map(|ty| ty.substitute(&self.written.types)));
        let prop = if types.is_empty() {
            func.props.get(lemma.property)?.clone()
        } else {
            // A lemma's function is its generic claim, under a lambda for each binder.
            let (mut binders, mut body) = (Vec::new(), &func.body);
            while let Term::Lam(ty, inner) = body {
                binders.push(ty.clone());
                body = inner;
            }
            at_types(&binders, body, &types)
        };
        let claim = Claim::of_property(self.env, subject.definition, &prop).ok()?;
        Some(Cited { subject, types, claim })
    }
}

fn at_types(binders: &[Ty], body: &Term, types: &[Ty]) -> Prop {
    let binders = binders.iter().map(|ty| ty.substitute(types)).collect();
    Prop { binders, body: instantiated(body, types) }
}

/// The lexicographic order on `terms`, in which data counts by its size.
pub fn by_measure(terms: &[Expr]) -> Option<Order> {
    let is_data = |term: &Expr| !term.sort().ctors().is_empty();
    let positions = terms.iter().map(|term| var_index(term).filter(|_| is_data(term)));
    let number = |term: &Expr| match is_data(term) {
        true => Some(Fun::size(term.sort(), false).call(vec![term.clone()])),
        false => (term.sort() == Sort::int()).then(|| term.clone()),
    };
    match positions.collect::<Option<Vec<_>>>() {
        Some(positions) => (!positions.is_empty()).then_some(Order::Structural(positions)),
        None => terms.iter().map(number).collect::<Option<_>>().map(Order::Measure),
    }
}

/// The order in which `call` calls itself. A structural one also allows other hypotheses.
pub fn by_recursion(call: &Expr) -> Option<Order> {
    let fun = callee(call).filter(|fun| fun.definition().recursive)?;
    let positions = fun.definition().descent.iter().map(|at| var_index(&call.args()[*at]));
    Some(match positions.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()) {
        Some(positions) => Order::Structural(positions),
        None => Order::Recursion(fun, call.args().to_vec()),
    })
}
