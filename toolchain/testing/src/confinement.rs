//! Whether a function can keep or hand on a capability that it is given.

use std::collections::{HashMap, HashSet};

use oath_kernel::lang::{Env, Func, Hash, Term, Ty};

/// What a function does with one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confinement {
    /// The parameter's type shows no function.
    Plain,
    /// It is only called, or passed to a parameter that is itself confined.
    Confined,
    /// It may outlive the call.
    Escapes,
}

impl Confinement {
    /// The spelling in metadata.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Confined => "confined",
            Self::Escapes => "escapes",
        }
    }
}

/// Remembers the functions analysed so far. Callees are analysed too, not looked up in metadata.
#[derive(Default)]
pub struct ConfinementAnalysis(HashMap<Hash, Vec<Confinement>>);

impl ConfinementAnalysis {
    /// One entry for each parameter of the function `hash`.
    pub fn of(&mut self, env: &Env, hash: Hash) -> &[Confinement] {
        if !self.0.contains_key(&hash) {
            let result = env.func(&hash).map(|func| self.analyse(env, func)).unwrap_or_default();
            self.0.insert(hash, result);
        }
        &self.0[&hash]
    }

    fn analyse(&mut self, env: &Env, func: &Func) -> Vec<Confinement> {
        let (params, body) = under_lambdas(&func.body);
        let arity = params.len();
        let judge = |(position, ty): (usize, &&Ty)| {
            if !ty.shows_arrow() {
                return Confinement::Plain;
            }
            let mut uses = Uses { analysis: self, env, ty, position, arity };
            if uses.are_safe(body, arity - 1 - position) {
                Confinement::Confined
            } else {
                Confinement::Escapes
            }
        };
        params.iter().enumerate().map(judge).collect()
    }
}

/// Judges the uses of one parameter.
struct Uses<'a> {
    analysis: &'a mut ConfinementAnalysis,
    env: &'a Env,
    ty: &'a Ty,
    position: usize,
    arity: usize,
}

impl Uses<'_> {
    /// `var` is the parameter's variable at `term`.
    fn are_safe(&mut self, term: &Term, var: usize) -> bool {
        let (head, args) = spine(term);
        if let Some(ty) = self.projected(head, var) {
            let result = args
                .iter()
                .try_fold(ty, |ty, _| if let Ty::Fun(_, to) = ty { Some(&**to) } else { None });
            return result.is_some_and(|ty| !holds_function(self.env, ty))
                && args.iter().all(|arg| self.are_safe(arg, var));
        }
        if args.is_empty() {
            let in_closure = matches!(term, Term::Lam(..));
            let children = scoped_children(self.env, term);
            return children.into_iter().all(|(child, bound)| match in_closure {
                true => !occurs(self.env, child, var + bound),
                false => self.are_safe(child, var + bound),
            });
        }
        self.are_safe(head, var)
            && args.iter().enumerate().all(|(slot, arg)| {
                match self.is_safe_slot(head, slot, args.len()) {
                    true if is_var(arg, var) => true,
                    true => {
                        let (params, body) = under_lambdas(arg);
                        self.are_safe(body, var + params.len())
                    }
                    false => self.are_safe(arg, var),
                }
            })
    }

    /// The type of `term`, if it is the parameter or a field within it.
    fn projected(&self, term: &Term, var: usize) -> Option<&Ty> {
        let Term::Field(record, name) = term else { return is_var(term, var).then_some(self.ty) };
        let Ty::Record(fields) = self.projected(record, var)? else { return None };
        fields.iter().find(|(field, _)| field == name).map(|(_, ty)| ty)
    }

    /// A call that lacks arguments is a closure over those it has, so none of its slots is safe.
    fn is_safe_slot(&mut self, callee: &Term, slot: usize, given: usize) -> bool {
        match callee {
            // A generic callee hands on what it takes for a plain value.
            Term::SelfRef(types) | Term::Ref(_, types)
                if types.iter().any(|ty| holds_function(self.env, ty)) =>
            {
                false
            }
            Term::SelfRef(_) => slot == self.position && given >= self.arity,
            Term::Ref(hash, _) => {
                let slots = self.analysis.of(self.env, *hash);
                given >= slots.len() && slots.get(slot) == Some(&Confinement::Confined)
            }
            _ => false,
        }
    }
}

/// Whether a value of type `ty` may be or hold a function, in the fields of its datatypes too.
fn holds_function(env: &Env, ty: &Ty) -> bool {
    let (mut pending, mut seen) = (vec![ty], HashSet::new());
    while let Some(ty) = pending.pop() {
        match ty {
            Ty::Fun(..) => return true,
            Ty::Data(hash, _) if seen.insert(*hash) => {
                pending.extend(
                    env.data(hash).into_iter().flat_map(|data| data.ctors.iter().flatten()),
                );
            }
            _ => {}
        }
        pending.extend(ty.children());
    }
    false
}

fn is_var(term: &Term, var: usize) -> bool {
    matches!(term, Term::Var(index) if *index as usize == var)
}

fn occurs(env: &Env, term: &Term, var: usize) -> bool {
    is_var(term, var)
        || scoped_children(env, term)
            .into_iter()
            .any(|(child, bound)| occurs(env, child, var + bound))
}

/// Each child, with the number of variables that `term` binds in it.
fn scoped_children<'t>(env: &Env, term: &'t Term) -> Vec<(&'t Term, usize)> {
    match term {
        Term::Lam(_, body) => vec![(body, 1)],
        Term::Let(_, value, body) => vec![(value, 0), (body, 1)],
        Term::Match(data, scrutinee, arms) => {
            let fields = env.data(data).into_iter().flat_map(|data| &data.ctors).map(Vec::len);
            std::iter::once((&**scrutinee, 0)).chain(arms.iter().zip(fields)).collect()
        }
        _ => term.children().map(|child| (child, 0)).collect(),
    }
}

fn under_lambdas(mut term: &Term) -> (Vec<&Ty>, &Term) {
    let mut params = Vec::new();
    while let Term::Lam(ty, body) = term {
        params.push(ty);
        term = body;
    }
    (params, term)
}

fn spine(mut term: &Term) -> (&Term, Vec<&Term>) {
    let mut args = Vec::new();
    while let Term::App(function, arg) = term {
        args.push(&**arg);
        term = function;
    }
    args.reverse();
    (term, args)
}
