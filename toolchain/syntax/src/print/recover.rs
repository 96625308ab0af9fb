//! Works out which declaration each hash in a term stands for, where no author wrote the term.
//!
//! The term is well typed, so this only spreads identities from where they are known, such as a
//! binder's type or a function's signature, to the hashes that the typing rules tie to them.

use std::sync::Arc;

use oath_kernel::lang::{Env, Hash, Prim, Term, Ty};

use crate::rewrite::parts;
use crate::{Constructor, Names, References};

/// Stands for a type that holds no datatype, or of which nothing is known.
pub(super) const ANY: Ty = Ty::Bool;

pub(super) struct Recovery<'a> {
    pub env: &'a Env,
    pub names: &'a Names,
    /// Decides between functions that fit equally well.
    pub context: Option<&'a References>,
    /// The type of `SelfRef`.
    pub this: Option<Ty>,
    pub locals: Vec<Ty>,
}

impl Recovery<'_> {
    /// Puts identities into `term`, and returns its type.
    pub fn run(&mut self, term: &mut Term, expected: &Ty) -> Ty {
        // The second pass takes to the left what the first one learnt on the right.
        let ty = self.term(term, expected);
        self.term(term, &ty)
    }

    /// Gives each bare hash in `ty` the identity that `other` has in its place.
    fn refine(&self, ty: &mut Ty, other: &Ty) {
        if let (Ty::Data(hash, _), Ty::Data(other, _)) = (&mut *ty, other)
            && *hash == self.names.hash_of(other)
        {
            *hash = *other;
        }
        parts(ty).into_iter().zip(other.children()).for_each(|(ty, other)| self.refine(ty, other));
    }

    fn refined(&self, mut ty: Ty, other: &Ty) -> Ty {
        self.refine(&mut ty, other);
        ty
    }

    /// Refines the type arguments `args`, given that `generic` at them is `found`.
    fn learn(&self, generic: &Ty, found: &Ty, args: &mut [Ty]) {
        if let Ty::Var(index) = generic {
            args.get_mut(*index as usize).into_iter().for_each(|arg| self.refine(arg, found));
        }
        generic.children().zip(found.children()).for_each(|(a, b)| self.learn(a, b, args));
    }

    fn clashes(&self, a: &Ty, b: &Ty) -> bool {
        matches!((a, b), (Ty::Data(a, _), Ty::Data(b, _)) if !self.names.same_datatype(a, b))
            || a.children().zip(b.children()).any(|(a, b)| self.clashes(a, b))
    }

    fn term(&mut self, term: &mut Term, expected: &Ty) -> Ty {
        match term {
            Term::Int(_) | Term::Bool(_) | Term::Rat(_) | Term::Float(_) => ANY,
            Term::Var(index) => self.variable(*index, expected),
            Term::Lam(ty, body) => self.lambda(ty, Arc::make_mut(body), expected),
            Term::Let(ty, value, body) => {
                self.binding(ty, Arc::make_mut(value), Arc::make_mut(body), expected)
            }
            Term::If(test, yes, no) => {
                self.term(Arc::make_mut(test), &ANY);
                self.pair(Arc::make_mut(yes), Arc::make_mut(no), expected)
            }
            Term::Prim(prim, operands) => self.primitive(*prim, operands),
            Term::App(..) | Term::Ref(..) | Term::SelfRef(_) => self.call(term, expected),
            Term::Ctor(hash, index, args, fields) => {
                self.construct(hash, *index, args, fields, expected)
            }
            Term::Match(hash, value, arms) => {
                self.cases(hash, Arc::make_mut(value), arms, expected)
            }
            Term::Record(fields) => self.record(fields, expected),
            Term::Field(record, name) => self.field(Arc::make_mut(record), name),
        }
    }

    #[inline(never)]
    fn variable(&mut self, index: u32, expected: &Ty) -> Ty {
        let Some(position) = self.locals.len().checked_sub(index as usize + 1) else {
            return expected.clone();
        };
        self.locals[position] = match self.locals[position].clone() {
            unknown if unknown == ANY => expected.clone(),
            known => self.refined(known, expected),
        };
        self.locals[position].clone()
    }

    /// `body` with a variable of type `ty`, which learns from the variable's uses.
    fn under(&mut self, ty: &mut Ty, body: &mut Term, expected: &Ty) -> Ty {
        self.locals.push(ty.clone());
        let result = self.term(body, expected);
        self.locals.pop().iter().for_each(|used| self.refine(ty, used));
        result
    }

    #[inline(never)]
    fn lambda(&mut self, ty: &mut Ty, body: &mut Term, expected: &Ty) -> Ty {
        let (from, to) =
            if let Ty::Fun(from, to) = expected { (&**from, &**to) } else { (&ANY, &ANY) };
        self.refine(ty, from);
        let result = self.under(ty, body, to);
        Ty::Fun(Box::new(ty.clone()), Box::new(result))
    }

    #[inline(never)]
    fn binding(&mut self, ty: &mut Ty, value: &mut Term, body: &mut Term, expected: &Ty) -> Ty {
        let found = self.term(value, ty);
        self.refine(ty, &found);
        self.under(ty, body, expected)
    }

    /// Two terms of one type. A constructor knows least about it, so it goes second.
    #[inline(never)]
    fn pair(&mut self, a: &mut Term, b: &mut Term, expected: &Ty) -> Ty {
        let doubt = |term: &Term| match term {
            Term::Ctor(..) => 2,
            Term::Var(_) => 1,
            _ => 0,
        };
        let (a, b) = if doubt(a) > doubt(b) { (b, a) } else { (a, b) };
        let first = self.term(a, expected);
        self.term(b, &first)
    }

    #[inline(never)]
    fn primitive(&mut self, prim: Prim, operands: &mut [Term]) -> Ty {
        match (prim, operands) {
            (Prim::Eq, [a, b]) => drop(self.pair(a, b, &ANY)),
            (_, operands) => operands.iter_mut().for_each(|operand| drop(self.term(operand, &ANY))),
        }
        ANY
    }

    #[inline(never)]
    fn construct(
        &mut self,
        hash: &mut Hash,
        index: u32,
        args: &mut Vec<Ty>,
        fields: &mut [Term],
        expected: &Ty,
    ) -> Ty {
        if let Ty::Data(known, known_args) = self.refined(Ty::Data(*hash, args.clone()), expected) {
            (*hash, *args) = (known, known_args);
        }
        let declared = self.fields(Constructor { hash: *hash, index });
        for (at, field) in fields.iter_mut().enumerate() {
            let generic = declared.get(at).unwrap_or(&ANY);
            let found = self.term(field, &generic.substitute(args));
            self.learn(generic, &found, args);
        }
        Ty::Data(*hash, args.clone())
    }

    /// With bare hashes while the datatype is undecided, since a guess would spread.
    fn fields(&self, ctor: Constructor) -> Vec<Ty> {
        let declared = self.names.declaration(&ctor.hash).and(self.names.fields(self.env, ctor));
        let bare = || {
            let data = self.env.data(&ctor.hash)?;
            let params: Vec<_> = (0..data.type_params).map(Ty::Var).collect();
            self.env.ctor_fields(&ctor.hash, ctor.index as usize, &params)
        };
        declared.map(<[Ty]>::to_vec).or_else(bare).unwrap_or_default()
    }

    #[inline(never)]
    fn cases(&mut self, hash: &mut Hash, value: &mut Term, arms: &mut [Term], expected: &Ty) -> Ty {
        let (mut args, mut result) = (Vec::new(), expected.clone());
        if let Ty::Data(found, found_args) = self.term(value, &ANY)
            && self.names.same_datatype(hash, &found)
        {
            args = found_args;
            if *hash == self.names.hash_of(hash) {
                *hash = found;
            }
        }
        for (index, arm) in (0..).zip(arms) {
            let (outer, fields) =
                (self.locals.len(), self.fields(Constructor { hash: *hash, index }));
            self.locals.extend(fields.iter().map(|field| field.substitute(&args)));
            result = self.term(arm, &result);
            self.locals.truncate(outer);
        }
        result
    }

    #[inline(never)]
    fn record(&mut self, fields: &mut [(String, Term)], expected: &Ty) -> Ty {
        let mut expected = expected.children();
        let field = |(name, term): &mut (String, Term)| {
            (name.clone(), self.term(term, expected.next().unwrap_or(&ANY)))
        };
        Ty::Record(fields.iter_mut().map(field).collect())
    }

    #[inline(never)]
    fn field(&mut self, record: &mut Term, name: &str) -> Ty {
        let Ty::Record(fields) = self.term(record, &ANY) else { return ANY };
        fields.into_iter().find(|(field, _)| field == name).map_or(ANY, |(_, ty)| ty)
    }

    #[inline(never)]
    fn call(&mut self, mut head: &mut Term, expected: &Ty) -> Ty {
        let mut operands = Vec::new();
        while let Term::App(function, operand) = head {
            operands.push(Arc::make_mut(operand));
            head = Arc::make_mut(function);
        }
        let mut none = Vec::new();
        let (mut function, generic, args) = match head {
            Term::Ref(hash, args) => {
                let generic = self.signature(hash);
                (Some(hash), generic, args)
            }
            Term::SelfRef(args) => (None, self.this.clone().unwrap_or(ANY), args),
            other => (None, self.term(other, &ANY), &mut none),
        };
        let (mut rest, mut found) = (&generic, Vec::new());
        for operand in operands.into_iter().rev() {
            let (from, to) =
                if let Ty::Fun(from, to) = rest { (&**from, &**to) } else { (&ANY, &ANY) };
            let ty = self.term(operand, &from.substitute(args));
            self.learn(from, &ty, args);
            found.push(ty);
            rest = to;
        }
        self.learn(rest, expected, args);
        let result = self.refined(rest.substitute(args), expected);
        if let Some(hash) = function.as_mut().filter(|it| self.names.declaration(it).is_none()) {
            let arrow = |to, from| Ty::Fun(Box::new(from), Box::new(to));
            let used = found.into_iter().rfold(result.clone(), arrow);
            **hash = self.choose(hash, &used).unwrap_or(**hash);
        }
        result
    }

    /// The type of a function, with no identity in it that depends on which name is meant.
    fn signature(&self, function: &Hash) -> Ty {
        let is_decided = self.names.declaration(function).is_some()
            || self.names.bound_to(function).nth(1).is_none();
        let declared = self.names.signature(self.env, function).filter(|_| is_decided);
        declared.or(self.env.func(function).map(|func| &func.ty)).cloned().unwrap_or(ANY)
    }

    /// The identity of a name for `function` whose type fits how it is `used`.
    fn choose(&self, function: &Hash, used: &Ty) -> Option<Hash> {
        let written =
            self.context.into_iter().flat_map(|it| it.to(function)).map(|it| it.identity());
        let mut candidates = written.chain(self.names.bound_to(function).map(|it| it.identity));
        candidates
            .find(|it| self.names.signature(self.env, it).is_some_and(|ty| !self.clashes(ty, used)))
    }
}
