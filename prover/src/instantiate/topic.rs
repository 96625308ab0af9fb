//! Picks out of a failing branch what to ask for summaries of: an observer with the call that it
//! looks at, or two observers of one value.

use oath_kernel::logic::{Expr, Fun, FunKind, Op, Sort};
use oath_lemmas::contract::Sighting;
use oath_lemmas::run::Run;
use oath_lemmas::terms::{
    callee, distinct, is_numeral, is_recursive, is_stored, list_shape, parts, replaced, simplest,
    var_index, variables, without_selectors,
};
use oath_lemmas::tuning::TUNING;
use rustc_hash::FxHashSet;

use super::Dialogue;
use super::outline::{Outliner, accumulator};
use super::terms::Id;

/// The most terms from an observer down to the call that it looks at.
const LONGEST_CHAIN: usize = 5;
/// How many equal terms of each kind a chain may go on through.
const MOST_NAMES: usize = 6;

/// The kinds of topic, from those whose summaries are likeliest to be needed and to be provable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An observer of a call's result, or a result that is a number.
    Near,
    /// A premise of the statement, as said of a call's result.
    Kept,
    /// Two observers of one value.
    Pairs,
    /// An observer through a view, or of a call with a constructor or another call in it.
    Far,
    /// A result that is data, by itself, or an observer that has been unfolded.
    Whole,
}

/// What a case is about.
pub struct Interest {
    /// The call that its induction is on.
    pub own: Option<Expr>,
    /// The functions that its statement calls itself, rather than through a recursion.
    pub named: Vec<Fun>,
    /// Its statement's premises about one variable.
    pub invariants: Vec<Expr>,
    /// Whether its induction is on the last event of a run.
    pub is_of_run: bool,
}

impl Dialogue {
    /// The topics of this kind, each with its level, lowest first.
    pub fn topics(&self, kind: Kind, interest: &Interest) -> Vec<(Sighting, u8)> {
        let own = interest.own.as_ref();
        let (model, own) = (&self.model, own.and_then(|call| self.value(call).id));
        let is_own = |id: Id| own.is_some_and(|own| model.twin(own) == id);
        let terms = model.relevant.iter().copied().filter(|id| model.twin(*id) == *id);
        let mut terms: Vec<Id> =
            terms.filter(|id| model.terms[*id].level <= TUNING.topic_level).collect();
        terms.sort_by_key(|id| model.terms[*id].level);
        model.count(4 * terms.len());
        let mut found = Vec::new();
        if kind == Kind::Kept {
            let calls = terms.iter().filter(|id| self.is_opaque(**id) && !is_own(**id));
            return calls.flat_map(|id| self.kept(*id, &interest.invariants)).collect();
        } else if kind == Kind::Pairs {
            terms.retain(|id| !is_own(*id) && self.is_observer(*id));
            for (at, &later) in terms.iter().enumerate() {
                let level = model.terms[later].level;
                found.extend(
                    terms[..at].iter().filter_map(|it| Some((self.pair(*it, later)?, level))),
                );
            }
            found.extend(self.siblings(&terms, interest));
            return found;
        }
        let compared = self.compared();
        for &id in &terms {
            let (mut chains, level) = (Vec::new(), model.terms[id].level);
            self.chains(&mut vec![id], interest, &mut chains);
            // What a list or a tree equals matters only to an equation between such.
            let is_asked =
                !is_recursive(model.terms[id].expr.sort()) || compared.contains(&model.class(id));
            for chain in chains.into_iter().filter(|chain| !is_own(chain[chain.len() - 1])) {
                // Unfolding has already said what such an observer finds, in this branch at least.
                let is_unfolded = chain[..chain.len() - 1].iter().any(|id| {
                    let recurs = |fun: Fun| fun.definition().recursive;
                    self.settled.contains(id) && callee(&model.terms[*id].expr).is_some_and(recurs)
                });
                let own_kind = match self.kind(&chain, interest) {
                    Some(Kind::Near) if is_unfolded && is_asked => Some(Kind::Whole),
                    Some(Kind::Whole)
                        if chain.len() == 1 && is_accumulating(&model.terms[id].expr) =>
                    {
                        Some(Kind::Near)
                    }
                    own => own.filter(|_| is_asked),
                };
                let detailed_kind =
                    own_kind.map(|own| if own == Kind::Whole { own } else { Kind::Far });
                if own_kind == Some(kind) || detailed_kind == Some(kind) {
                    let [plain, detailed] = [false, true].map(|it| self.topic(&chain, it));
                    let is_more = detailed_kind == Some(kind) && detailed.terms != plain.terms;
                    found.extend((own_kind == Some(kind)).then_some((plain, level)));
                    found.extend(is_more.then_some((detailed, level)));
                }
            }
        }
        found
    }

    /// The calls near the goal of which the model may say what it likes.
    pub fn open_calls(&self) -> Vec<Expr> {
        let model = &self.model;
        let is_open = |id: &&Id| {
            model.twin(**id) == **id
                && model.terms[**id].level <= TUNING.topic_level
                && self.is_opaque(**id)
        };
        model.count(model.relevant.len());
        model.relevant.iter().filter(is_open).map(|id| model.terms[*id].expr.clone()).collect()
    }

    /// The first items that this branch takes from the lists in a run's state, each with its list.
    pub fn fronts(&self) -> Vec<[Expr; 2]> {
        let front = |id: &Id| {
            let item = &self.model.terms[*id].expr;
            let (Op::Sel(..), [list]) = (item.op(), item.args()) else { return None };
            let is_front = list_shape(list.sort()).is_some() && item.sort() != list.sort();
            (is_front && Run::of(without_selectors(list)).is_some())
                .then(|| [item.clone(), list.clone()])
        };
        self.model.relevant.iter().filter_map(front).collect()
    }

    /// Whether this branch makes two terms equal.
    pub fn are_equal(&self, a: &Expr, b: &Expr) -> bool {
        let class = |term| self.model.terms.find(term).map(|id| self.model.class(id));
        class(a).is_some_and(|own| Some(own) == class(b))
    }

    /// How many calls of `fun` bear on the model.
    pub fn calls_of(&self, fun: Fun) -> usize {
        self.model.with_head(&Op::Call(fun)).len()
    }

    /// Whether the model has two calls of `fun` that are equal, though their first arguments are not.
    pub fn has_equal_calls(&self, fun: Fun) -> bool {
        let model = &self.model;
        let classes =
            |id: &Id| Some((model.class(*id), model.class(*model.terms[*id].args.first()?)));
        let pairs = distinct(model.with_head(&Op::Call(fun)).iter().filter_map(classes));
        distinct(pairs.iter().map(|(result, _)| *result)).len() < pairs.len()
    }

    /// The recursive functions of which the model has two calls that differ in one number, with
    /// its position. One step of a recursion is no such pair.
    pub fn compared_calls(&self) -> Vec<(Fun, usize)> {
        let (model, mut found) = (&self.model, Vec::new());
        let is_near = |id: &Id| {
            let term = &model.terms[*id];
            term.level <= TUNING.tested_level
                && term.expr.sort() == Sort::int()
                && self.is_opaque(*id)
        };
        let calls: Vec<Id> = model.relevant.iter().copied().filter(is_near).collect();
        for (rank, one) in calls.iter().map(|id| &model.terms[*id]).enumerate() {
            for other in calls[..rank].iter().map(|id| &model.terms[*id]) {
                let differs =
                    |at: &usize| model.class(one.args[*at]) != model.class(other.args[*at]);
                let differing =
                    (0..one.args.len()).filter(|_| one.head == other.head).filter(differs);
                if let (&[at], Some(fun)) =
                    (differing.collect::<Vec<_>>().as_slice(), callee(&one.expr))
                {
                    let [a, b] = [one, other].map(|call| &call.expr.args()[at]);
                    let is_step = a.args().contains(b) || b.args().contains(a);
                    found.extend((a.sort() == Sort::int() && !is_step).then_some((fun, at)));
                }
            }
        }
        model.count(calls.len().pow(2));
        distinct(found)
    }

    /// The functions whose results the model passes to `fun`.
    pub fn passed_to(&self, fun: Fun) -> Vec<Fun> {
        let model = &self.model;
        let args = model.with_head(&Op::Call(fun)).iter().flat_map(|id| &model.terms[*id].args);
        let values = args.flat_map(|arg| model.members(*arg));
        distinct(values.filter_map(|id| callee(&model.terms[*id].expr)))
    }

    /// The classes of the data that make up the sides of the equations which the model denies.
    fn compared(&self) -> FxHashSet<Id> {
        let (model, mut found) = (&self.model, FxHashSet::default());
        let mut pending: Vec<Id> = model.unequal.iter().flat_map(|(a, b)| [*a, *b]).collect();
        while let Some(id) = pending.pop() {
            if !model.terms[id].expr.sort().ctors().is_empty() && found.insert(model.class(id)) {
                pending.extend(model.members(id).iter().flat_map(|id| &model.terms[*id].args));
            }
        }
        found
    }

    /// Whether the model may say what it likes of the call `id`.
    fn is_opaque(&self, id: Id) -> bool {
        callee(&self.model.terms[id].expr).is_some_and(|fun| {
            is_stored(fun) && fun.definition().recursive && !self.settled.contains(&id)
        })
    }

    fn is_observer(&self, id: Id) -> bool {
        let expr = &self.model.terms[id].expr;
        callee(expr).is_some_and(is_view) && expr.sort().ctors().is_empty()
    }

    /// Extends `chain` by an argument of its last term, until that is an opaque call.
    fn chains(&self, chain: &mut Vec<Id>, interest: &Interest, found: &mut Vec<Vec<Id>>) {
        let (model, last) = (&self.model, chain[chain.len() - 1]);
        let term = &model.terms[last];
        // A run from a fixed start has invariants instead.
        if Run::of(&term.expr).is_some_and(|run| {
            run.is_from_constant()
                && !is_measure(&run)
                && (interest.is_of_run || var_index(&run.call.args()[run.events]).is_some())
        }) {
            return;
        }
        found.extend(self.is_opaque(last).then(|| chain.clone()));
        let is_repeated =
            chain[..chain.len() - 1].iter().any(|id| model.terms[*id].head == term.head);
        let looks = match term.expr.op() {
            Op::Sel(..) => !is_recursive(term.expr.args()[0].sort()),
            Op::Is(_) => {
                let sort = term.expr.args()[0].sort();
                let is_empty =
                    model.ctor(term.args[0]).is_some_and(|(ctor, _)| sort.ctors()[ctor].is_empty());
                chain.len() == 1 && (!is_recursive(sort) || (sort.ctors().len() == 2 && is_empty))
            }
            Op::Call(fun) if !is_view(*fun) || is_repeated => false,
            // A run whose events are known is only a name for the state that unfolding gives.
            Op::Call(_) if self.settled.contains(&last) && Run::of(&term.expr).is_some() => false,
            Op::Call(_) if term.expr.sort() == Sort::int() && is_accumulating(&term.expr) => false,
            Op::Call(fun) if chain.len() == 1 => {
                let is_plain = fun.result().ctors().is_empty()
                    || !is_recursive(fun.result())
                        && (fun.result().ctors().len() > 1
                            || fun.definition().recursive && !fun.params().contains(&fun.result()));
                is_plain || is_recursive(fun.result()) || interest.named.contains(fun)
            }
            Op::Call(fun) => changes_kind(*fun) && interest.named.contains(fun),
            _ => false,
        };
        let data =
            term.args.iter().filter(|arg| !model.terms[**arg].expr.sort().ctors().is_empty());
        for arg in data.filter(|_| looks && chain.len() < LONGEST_CHAIN).collect::<Vec<_>>() {
            // A field of a run's state has many names, and the call that made it comes last.
            let members = model.members(*arg).iter().copied();
            let (calls, others): (Vec<Id>, Vec<Id>) =
                members.partition(|id| callee(&model.terms[*id].expr).is_some());
            for member in
                calls.into_iter().take(MOST_NAMES).chain(others.into_iter().take(MOST_NAMES))
            {
                if !chain.contains(&member) {
                    model.count(2);
                    chain.push(member);
                    self.chains(chain, interest, found);
                    chain.pop();
                }
            }
        }
    }

    fn kind(&self, chain: &[Id], interest: &Interest) -> Option<Kind> {
        let exprs = || chain.iter().map(|id| &self.model.terms[*id].expr);
        let (outer, call) = (exprs().next()?, exprs().next_back()?);
        // A field of what a lookup finds is summarised where it is put to use.
        if matches!(outer.op(), Op::Sel(..)) && chain.len() > 2 && call.sort().ctors().len() > 1 {
            return None;
        }
        let observers: Vec<Fun> = exprs().take(chain.len() - 1).filter_map(callee).collect();
        let is_data = |term: &Expr| !term.sort().ctors().is_empty();
        Some(match observers.as_slice() {
            // A numeral is summarised by its number.
            _ if outer.sort().holds_function() || is_numeral(outer.sort()) => return None,
            // One that walks down into a state gives more than is asked of it.
            [only]
                if matches!(outer.op(), Op::Sel(..))
                    && only.params().contains(&only.result())
                    && only.result().ctors().len() == 1 =>
            {
                Kind::Far
            }
            // A field of what an observer finds is summarised with the rest of it.
            [_, ..] if matches!(outer.op(), Op::Sel(..)) => return None,
            [] if is_data(outer) => Kind::Whole,
            [] if matches!(outer.op(), Op::Is(_)) && is_recursive(outer.args()[0].sort()) => {
                Kind::Far
            }
            [] if call.sort() == Sort::bool() => {
                return call.args().iter().all(|arg| is_numeral(arg.sort())).then_some(Kind::Near);
            }
            [] => Kind::Near,
            [only] if is_data(outer) && !changes_kind(*only) => Kind::Whole,
            [_] => Kind::Near,
            _ if is_recursive(outer.sort()) => return None,
            // What the outer observers make of this view is for its own summaries to say.
            _ if callee(call)
                .is_some_and(|fun| is_only_view(fun) && interest.named.contains(&fun)) =>
            {
                return None;
            }
            _ => Kind::Far,
        })
    }

    fn topic(&self, chain: &[Id], is_detailed: bool) -> Sighting {
        let (model, mut outliner) = (&self.model, Outliner::new(&self.model, is_detailed));
        let (subject, target) = outliner.along(chain);
        let terms = vec![signed(target, model.number(chain[0]) != Some(1))];
        Sighting { subject, actuals: outliner.actuals, terms }
    }

    /// The topics of `invariants` on the call `id`, where it takes and gives what they are about.
    fn kept(&self, id: Id, invariants: &[Expr]) -> Vec<(Sighting, u8)> {
        let mut outliner = Outliner::new(&self.model, false);
        let (subject, level) = (outliner.around(id, None), self.model.terms[id].level);
        let of_result = |(invariant, part): (&Expr, Expr)| {
            let own = variables(invariant).pop().filter(|own| own.sort() == part.sort())?;
            let terms = vec![replaced(invariant, &own, &part)];
            let topic =
                Sighting { subject: subject.clone(), actuals: outliner.actuals.clone(), terms };
            is_recursive(own.sort()).then_some((topic, level))
        };
        let pairs = invariants
            .iter()
            .flat_map(|it| parts(&subject).into_iter().map(move |part| (it, part)));
        pairs.filter_map(of_result).collect()
    }

    /// The topic of two observers, if they look at one value.
    fn pair(&self, a: Id, b: Id) -> Option<Sighting> {
        let model = &self.model;
        let rank = |id: &Id| {
            let expr = &model.terms[*id].expr;
            (self.is_opaque(*id), expr.sort() != Sort::bool(), model.number(*id) == Some(0))
        };
        let (main, other) = if rank(&a) >= rank(&b) { (a, b) } else { (b, a) };
        let is_shared = |arg: &Id| {
            is_recursive(model.terms[*arg].expr.sort())
                && model.terms[other].args.iter().any(|own| model.class(*own) == model.class(*arg))
        };
        model.count(2);
        model.terms[main].args.iter().find(|arg| is_shared(arg) && self.is_opaque(main))?;
        let mut outliner = Outliner::new(model, false).sharing_numbers();
        let (subject, companion) = (outliner.around(main, None), outliner.around(other, None));
        let terms = vec![
            signed(subject.clone(), model.number(main) != Some(1)),
            signed(companion.clone(), model.number(other) == Some(1)),
        ];
        (companion != subject).then_some(Sighting { subject, actuals: outliner.actuals, terms })
    }

    /// The topics of one measure of two calls that share their data, as two halves of a list do.
    fn siblings(&self, observers: &[Id], interest: &Interest) -> Vec<(Sighting, u8)> {
        let (model, mut chains, mut found) = (&self.model, Vec::new(), Vec::new());
        observers.iter().for_each(|id| self.chains(&mut vec![*id], interest, &mut chains));
        chains.retain(|chain| chain.len() > 1 && model.terms[chain[0]].expr.sort() == Sort::int());
        chains.retain(|chain| Run::of(&model.terms[chain[chain.len() - 1]].expr).is_none());
        for (at, own) in chains.iter().enumerate() {
            for other in chains[..at].iter().filter(|other| other.len() == own.len()) {
                let last = own.len() - 1;
                let [a, b] = [own, other].map(|chain| &model.terms[chain[last]]);
                let is_shared = |arg: &Id| {
                    is_recursive(model.terms[*arg].expr.sort())
                        && b.args.iter().any(|own| model.class(*own) == model.class(*arg))
                };
                let is_alike = |at: usize| model.terms[own[at]].head == model.terms[other[at]].head;
                if (0..last).all(is_alike)
                    && own[last] != other[last]
                    && a.args.iter().any(is_shared)
                {
                    let mut outliner = Outliner::new(model, false).sharing_numbers();
                    let (subject, target) = outliner.along(own);
                    let terms = vec![target, outliner.along(other).1];
                    let level = model.terms[own[0]].level;
                    found.push((Sighting { subject, actuals: outliner.actuals, terms }, level));
                }
            }
        }
        found
    }

    /// The two sides of each equation that the model denies, or their fields, and their level.
    pub fn denied_equations(&self) -> Vec<(Expr, Expr, u8)> {
        let (model, terms, mut pairs) =
            (&self.model, &self.model.terms, self.model.unequal.clone());
        for &(a, b) in &model.unequal {
            if let Some(((left, a), (right, b))) = model.ctor(a).zip(model.ctor(b))
                && left == right
            {
                let fields = terms[a].args.iter().copied().zip(terms[b].args.iter().copied());
                pairs.extend(fields.filter(|(x, y)| {
                    model.class(*x) != model.class(*y)
                        && terms[*x].expr.sort() != terms[a].expr.sort()
                }));
            }
        }
        let sides = |(a, b): (Id, Id)| {
            (terms[a].expr.clone(), terms[b].expr.clone(), terms[a].level.max(terms[b].level))
        };
        pairs.into_iter().map(sides).collect()
    }
}

/// Whether `run` only works out a number.
fn is_measure(run: &Run) -> bool {
    run.call.sort().ctors().is_empty()
}

/// Whether `call` starts from anything but the least accumulator.
fn is_accumulating(call: &Expr) -> bool {
    callee(call).and_then(accumulator).is_some_and(|at| {
        let start = &call.args()[at];
        start.scope() > 0 || *start != simplest(start.sort())
    })
}

/// Whether `fun` goes through a list with a function that it is given, as `map` and `filter` do.
fn is_only_view(fun: Fun) -> bool {
    fun.params().iter().any(|param| param.holds_function()) && accumulator(fun).is_none()
}

fn signed(term: Expr, holds: bool) -> Expr {
    if term.sort() == Sort::bool() && !holds { term.negated() } else { term }
}

/// Whether `fun` looks at data, and is no step of the program that unfolding will explain.
fn is_view(fun: Fun) -> bool {
    let looks = fun.params().iter().any(|param| !param.ctors().is_empty());
    let is_own = is_stored(fun) || matches!(fun.kind(), FunKind::Size { .. });
    is_own
        && looks
        && (fun.definition().recursive
            || fun.result().ctors().is_empty()
            || fun.params().len() == 1)
}

/// Whether `fun` makes something else of its data, or works through a function that it is given.
fn changes_kind(fun: Fun) -> bool {
    let recurs_on = fun.definition().descent.first().map(|at| fun.params()[*at]);
    recurs_on.map_or(!fun.definition().recursive, |sort| sort != fun.result())
        || fun.params().iter().any(|param| param.holds_function())
}
