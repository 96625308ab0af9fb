//! Which numbers of a program are of one kind.
//!
//! A key, a size and a price are all Ints, but a fact that compares a key with a size is an accident
//! of the tests. Two places share a *role* if the program ever passes, adds or compares the number
//! in one to the other. Whatever is stepped by a constant is a count, and all counts share a role.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::terms::{functions, inlined, is_literal, is_transparent, reachable};
use crate::tuning::TUNING;

/// Somewhere that holds a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Place {
    /// A variable of the formula in hand.
    Variable(u32),
    /// A variable of the statement at this position.
    Stated(usize, u32),
    Parameter(Fun, usize),
    Result(Fun),
    Field(Sort, usize, usize),
    /// The argument and the result of any function value of this sort.
    From(Sort),
    To(Sort),
    Count,
}

/// What a term does with a place.
#[derive(Clone, Copy)]
enum Use {
    Joins(Place, Place),
    Orders(Place),
    /// Computes with it, or lets it meet a constant.
    Reckons(Place),
}

/// The roles of the numbers in some statements and the code that they reach.
#[derive(Default)]
pub struct Roles {
    parents: FxHashMap<Place, Place>,
    ordered: FxHashSet<Place>,
    reckoned: FxHashSet<Place>,
}

/// The roles of the variables of some terms.
#[derive(Clone, Default)]
pub struct Casting(FxHashMap<u32, Place>);

impl Roles {
    /// The roles in `statements`.
    pub fn of(statements: &[Expr]) -> Self {
        Self::from_uses(statements, |_| true)
    }

    /// The same, but that two counts share a role only if the program lets them meet.
    pub fn with_counts_apart(statements: &[Expr]) -> Self {
        Self::from_uses(statements, |used| !matches!(used, Use::Joins(_, Place::Count)))
    }

    fn from_uses(statements: &[Expr], is_heeded: fn(&Use) -> bool) -> Self {
        let mut all = Vec::new();
        for (at, statement) in statements.iter().enumerate() {
            all.extend(uses(&inlined(statement), &|index| Place::Stated(at, index)));
        }
        let reached = reachable(statements.iter().flat_map(functions), 2 * TUNING.horizon);
        for fun in reached.into_iter().filter(|fun| !is_transparent(*fun)) {
            let Some(body) = fun.definition().body.as_ref().map(inlined) else { continue };
            let own = |index| Place::Parameter(fun, index as usize);
            all.extend(uses(&body, &own));
            all.extend(given(Place::Result(fun), &body, &own));
        }
        all.retain(is_heeded);
        let mut roles = Self::default();
        for used in &all {
            if let Use::Joins(a, b) = *used {
                let [a, b] = [a, b].map(|place| roles.role(place).unwrap_or(place));
                roles.parents.extend([(a, a), (b, a)]);
            }
        }
        for used in all.into_iter().chain([Use::Orders(Place::Count)]) {
            match used {
                Use::Joins(..) => {}
                Use::Orders(place) => roles.ordered.extend(roles.role(place)),
                Use::Reckons(place) => {
                    roles.reckoned.extend(roles.role(place));
                    roles.ordered.extend(roles.role(place));
                }
            }
        }
        roles
    }

    /// `None` for a place that the program does not have, which may then hold anything.
    fn role(&self, mut place: Place) -> Option<Place> {
        loop {
            match *self.parents.get(&place)? {
                parent if parent == place => return Some(place),
                parent => place = parent,
            }
        }
    }

    fn cast(&self, place: Place, casting: &Casting) -> Option<Place> {
        match place {
            Place::Variable(index) => casting.0.get(&index).copied(),
            _ => self.role(place),
        }
    }

    /// Gives each variable of `terms` the role of the first place that it is put in.
    pub fn casting<'a>(&self, terms: impl IntoIterator<Item = &'a Expr>) -> Casting {
        let mut casting = Casting::default();
        for used in terms.into_iter().flat_map(|term| uses(&inlined(term), &Place::Variable)) {
            if let Use::Joins(other, Place::Variable(index))
            | Use::Joins(Place::Variable(index), other) = used
                && let Some(role) = self.cast(other, &casting)
            {
                casting.0.entry(index).or_insert(role);
            }
        }
        casting
    }

    /// Whether `term` uses each number as the program does.
    pub fn admits(&self, term: &Expr, casting: &Casting) -> bool {
        let role = |place| self.cast(place, casting);
        uses(&inlined(term), &Place::Variable).into_iter().all(|used| match used {
            Use::Joins(_, Place::Count) => true,
            Use::Joins(a, b) => role(a).zip(role(b)).is_none_or(|(a, b)| a == b),
            Use::Orders(place) => role(place).is_none_or(|role| self.ordered.contains(&role)),
            Use::Reckons(place) => role(place).is_none_or(|role| self.reckoned.contains(&role)),
        })
    }
}

/// Where the number `term` comes from.
fn place(term: &Expr, variable: &dyn Fn(u32) -> Place) -> Option<Place> {
    let first = |args: &[Expr]| args.iter().find_map(|arg| place(arg, variable));
    match (term.op(), term.args()) {
        _ if ![Sort::int(), Sort::rat()].contains(&term.sort()) || term.scope() == 0 => None,
        (Op::Var(index, _), _) => Some(variable(*index)),
        (Op::Call(fun), _) => Some(Place::Result(*fun)),
        (Op::Sel(ctor, field), [value]) => Some(Place::Field(value.sort(), *ctor, *field)),
        (Op::Apply, [function, _]) => Some(Place::To(function.sort())),
        // A price times a count is neither.
        (Op::Prim(Prim::Mul | Prim::Div), args) if !args.iter().any(is_literal) => None,
        (Op::Ite | Op::Prim(_), args) if term.size() < 10_000 => first(args),
        _ => None,
    }
}

/// What putting `term` in `target` does.
fn given(target: Place, term: &Expr, variable: &dyn Fn(u32) -> Place) -> Vec<Use> {
    match place(term, variable) {
        Some(source) => vec![Use::Joins(target, source)],
        None if is_literal(term) && term.as_bool().is_none() => {
            vec![Use::Joins(target, target), Use::Reckons(target)]
        }
        None => Vec::new(),
    }
}

fn uses(formula: &Expr, variable: &dyn Fn(u32) -> Place) -> Vec<Use> {
    let mut found = Vec::new();
    for term in formula.subterms() {
        let mut pass = |target: &dyn Fn(usize) -> Place, args: &[Expr]| {
            let each = args.iter().enumerate();
            found.extend(each.flat_map(|(at, arg)| given(target(at), arg, variable)));
        };
        match (term.op(), term.args()) {
            (Op::Call(fun), args) => pass(&|at| Place::Parameter(*fun, at), args),
            (Op::Ctor(sort, ctor), args) => pass(&|at| Place::Field(*sort, *ctor, at), args),
            (Op::Apply, args) => pass(&|_| Place::From(args[0].sort()), &args[1..]),
            (Op::Lambda(closure), args) => {
                pass(&|at| Place::Parameter(*closure, at), args);
                found.push(Use::Joins(
                    Place::From(term.sort()),
                    Place::Parameter(*closure, args.len()),
                ));
                found.push(Use::Joins(Place::To(term.sort()), Place::Result(*closure)));
            }
            (Op::Prim(Prim::Mul | Prim::Div | Prim::Rem), args) => {
                found.extend(args.iter().filter_map(|arg| place(arg, variable)).map(Use::Reckons));
            }
            (op @ (Op::Ite | Op::Prim(_)), args) => {
                let Some(own) = args.iter().find_map(|arg| place(arg, variable)) else { continue };
                pass(&|_| own, args);
                let is_step = args.iter().any(|arg| place(arg, variable).is_none());
                match op {
                    Op::Prim(Prim::Lt | Prim::Le) => found.push(Use::Orders(own)),
                    Op::Prim(Prim::Add | Prim::Sub) => {
                        found.push(Use::Reckons(own));
                        found.extend(is_step.then_some(Use::Joins(own, Place::Count)));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    found
}
