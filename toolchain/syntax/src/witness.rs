//! Turns a counterexample into an expression that anyone can evaluate.

use std::sync::Arc;

use oath_kernel::lang::{Env, Generated, Hash, MAX_NESTING, Prim, Term, Ty, Value};

use crate::{Names, Naming, Printer, Reference, References, expression, rewrite};

/// Shared parts can make a value's term exponentially larger than the value.
const MAX_NODES: usize = 1_000_000;

/// A closed expression that evaluates as property `prop` of the function `hash` does on `inputs`.
/// `None` if something in it has no usable name any more, or an input has no term.
pub fn witness(
    env: &Env,
    names: &Names,
    hash: &Hash,
    prop: usize,
    inputs: &[Value],
) -> Option<String> {
    let binders = &env.func(hash)?.props.get(prop)?.binders;
    let terms = inputs.iter().zip(binders).map(|(value, ty)| value_to_term(env, value, ty));
    witness_from_terms(
        env,
        names,
        hash,
        names.naming(hash)?,
        prop,
        &terms.collect::<Option<Vec<_>>>()?,
    )
}

/// As [`witness`], for inputs that are closed terms and the function as `naming` declares it.
pub fn witness_from_terms(
    env: &Env,
    names: &Names,
    hash: &Hash,
    naming: &Naming,
    prop: usize,
    inputs: &[Term],
) -> Option<String> {
    let printer = Printer::new(env, names).inside(hash).named(naming);
    let claim = printer.written_prop(prop).filter(|prop| prop.binders.len() == inputs.len())?;
    let term = claim.binders.iter().zip(inputs).rfold(claim.body, |body, (ty, input)| {
        Term::Let(ty.clone(), Arc::new(input.clone()), Arc::new(body))
    });
    let this = Reference::new(*hash, naming).identity();
    let mut term =
        rewrite::outside(&term, if names.declaration(&this).is_some() { this } else { *hash });
    let text = printer.lets(&term, naming.binder_names.get(prop).map_or(&[], Vec::as_slice));
    References::erase(&mut term, names);
    // A name that now means something else would make this a witness to another claim.
    let (read, _) = expression(&text, env, names).ok()?;
    (read == term).then_some(text)
}

/// A closed term that evaluates to `value`, which has the concrete type `ty`. `None` if it is huge,
/// or holds a closure that uses the variables or type parameters around it, whose types are gone.
pub fn value_to_term(env: &Env, value: &Value, ty: &Ty) -> Option<Term> {
    Quoter { env, room: MAX_NODES }.term(value, ty, 0)
}

struct Quoter<'a> {
    env: &'a Env,
    room: usize,
}

impl Quoter<'_> {
    fn step(&mut self, depth: usize) -> Option<usize> {
        self.room = self.room.checked_sub(1)?;
        (depth < MAX_NESTING).then_some(depth + 1)
    }

    fn term(&mut self, value: &Value, ty: &Ty, depth: usize) -> Option<Term> {
        let depth = self.step(depth)?;
        Some(match (value, ty) {
            (Value::Int(_) | Value::Big(_), Ty::Int) => Term::Int(value.as_int()?),
            (Value::Bool(truth), Ty::Bool) => Term::Bool(*truth),
            (Value::Rat(rat), Ty::Rat) => Term::Rat(Box::new((**rat).clone())),
            (Value::Float(float), Ty::Float) => Term::Float(*float),
            (Value::Data(data), Ty::Data(hash, args)) if data.hash == *hash => {
                let tys = self.env.ctor_fields(hash, data.ctor as usize, args)?;
                let fields =
                    data.fields.iter().zip(&tys).map(|(field, ty)| self.term(field, ty, depth));
                Term::Ctor(*hash, data.ctor, args.clone(), fields.collect::<Option<_>>()?)
            }
            (Value::Record(fields), Ty::Record(_)) => {
                let fields = fields.iter().zip(ty.children());
                let fields = fields
                    .map(|((name, value), ty)| Some((name.clone(), self.term(value, ty, depth)?)));
                Term::Record(fields.collect::<Option<_>>()?)
            }
            (Value::Closure(closure), Ty::Fun(from, _)) => {
                let lambda = Term::Lam((**from).clone(), closure.body.clone());
                let lambda =
                    closure.this.map(|this| rewrite::outside(&lambda, this)).unwrap_or(lambda);
                (self.env.type_of(&lambda, None, &[]).ok()? == *ty).then_some(lambda)?
            }
            (Value::Generated(function), Ty::Fun(from, to)) => {
                Term::Lam((**from).clone(), Arc::new(self.body(function, from, to, depth)?))
            }
            _ => return None,
        })
    }

    fn body(&mut self, function: &Generated, from: &Ty, to: &Ty, depth: usize) -> Option<Term> {
        Some(match function {
            Generated::Identity => Term::Var(0),
            Generated::Affine(a, b) => {
                let product = Term::Prim(Prim::Mul, vec![Term::Int((*a).into()), Term::Var(0)]);
                Term::Prim(Prim::Add, vec![product, Term::Int((*b).into())])
            }
            Generated::Table(entries, default) => {
                let mut body = self.term(default, to, depth + entries.len())?;
                for (index, (key, value)) in entries.iter().enumerate().rev() {
                    let test = self.is_key(Term::Var(0), key, from, depth + index)?;
                    let value = self.term(value, to, depth + index)?;
                    body = Term::If(Arc::new(test), Arc::new(value), Arc::new(body));
                }
                body
            }
        })
    }

    /// Whether `subject` matches a table's `key`. Where `==` could meet a function, and so be
    /// refused or raise, the key is taken apart.
    fn is_key(&mut self, subject: Term, key: &Value, ty: &Ty, depth: usize) -> Option<Term> {
        let depth = self.step(depth)?;
        if !self.env.reaches_arrow(ty) {
            return Some(Term::Prim(Prim::Eq, vec![subject, self.term(key, ty, depth)?]));
        }
        let all = |tests: Option<Vec<Term>>| {
            let both = |a, b| Term::Prim(Prim::And, vec![a, b]);
            Some(tests?.into_iter().reduce(both).unwrap_or(Term::Bool(true)))
        };
        match (key, ty) {
            (Value::Record(fields), Ty::Record(_)) => {
                let subject = Arc::new(subject);
                let tests = fields.iter().zip(ty.children()).map(|((name, key), ty)| {
                    self.is_key(Term::Field(subject.clone(), name.clone()), key, ty, depth)
                });
                all(tests.collect())
            }
            (Value::Data(data), Ty::Data(hash, args)) => {
                let tys = self.env.ctor_fields(hash, data.ctor as usize, args)?;
                let fields = data.fields.iter().zip(&tys).zip((0..tys.len() as u32).rev());
                let tests =
                    fields.map(|((key, ty), index)| self.is_key(Term::Var(index), key, ty, depth));
                let test = all(tests.collect())?;
                let mut arms = vec![Term::Bool(false); self.env.data(hash)?.ctors.len()];
                arms[data.ctor as usize] = test;
                Some(Term::Match(*hash, Arc::new(subject), arms))
            }
            _ => Some(Term::Bool(false)),
        }
    }
}
