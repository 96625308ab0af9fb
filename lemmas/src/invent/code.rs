//! The code of each invention, written for one datatype.

use std::sync::Arc;

use oath_kernel::lang::{Def, Func, Hash, Prim, Term, Ty};
use oath_kernel::logic::Sort;

use super::{Invention, Inventions};
use crate::terms::{is_numeral, list_shape};

/// Who a definition is written for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reader {
    Kernel,
    Author,
}

impl Inventions {
    pub(super) fn write(&self, invention: Invention, sort: Sort, reader: Reader) -> Option<Func> {
        let callee = |other: Invention| {
            self.function(other, sort)?;
            Some(Def::Func(self.write(other, sort, reader)?).hash())
        };
        let Ty::Data(data, type_args) = sort.ty() else { return None };
        let (own, writer) = (sort.ty().clone(), Writer { sort, data: *data, type_args });
        let test = |item: Sort, result| arrow(item.ty().clone(), result);
        let (params, result, body) = match invention {
            Invention::Every(item) => {
                let body = writer.fold(item, Prim::And, Term::Bool(true));
                (vec![test(item, Ty::Bool), own], Ty::Bool, body)
            }
            Invention::Sum(item) => {
                let body = writer.fold(item, Prim::Add, Term::Int(0.into()));
                (vec![test(item, Ty::Int), own], Ty::Int, body)
            }
            Invention::Pairwise(item) => {
                let every = callee(Invention::Every(item))?;
                (
                    vec![test(item, test(item, Ty::Bool)), own],
                    Ty::Bool,
                    writer.pairwise(item, every)?,
                )
            }
            Invention::Fold(state) => {
                let step = test(state, arrow(writer.item()?, state.ty().clone()));
                (vec![step, state.ty().clone(), own], state.ty().clone(), writer.run()?)
            }
            Invention::Append => (vec![own.clone(), own.clone()], own, writer.append()?),
            Invention::Tally => (vec![writer.item()?, own], Ty::Int, writer.tally()?),
            Invention::OddOne => {
                let tally = callee(Invention::Tally)?;
                let params = vec![writer.item()?, own.clone(), own.clone(), own];
                (params, writer.item()?, writer.odd_one(tally)?)
            }
            Invention::Repeated => {
                let tally = callee(Invention::Tally)?;
                (vec![writer.item()?, own], writer.item()?, writer.repeated(tally)?)
            }
            Invention::Has => (vec![writer.item()?, own], Ty::Bool, writer.has()?),
            Invention::Pick => {
                let params = vec![arrow(writer.item()?, Ty::Bool), writer.item()?, own];
                (params, writer.item()?, writer.pick()?)
            }
            Invention::PutInOrder => (vec![Ty::Int, own.clone()], own, writer.put_in_order()?),
            Invention::FirstGap => (vec![own.clone(), own], Ty::Int, writer.first_gap()?),
            Invention::Number => (vec![own], Ty::Int, writer.number()?),
            Invention::Length => (vec![own], Ty::Int, writer.length()?),
            Invention::LastFirst => (vec![own.clone()], own, writer.last_first()?),
        };
        let body = if reader == Reader::Kernel { marked(body) } else { body };
        let body = params.iter().rfold(body, |body, param| Term::Lam(param.clone(), body.into()));
        let ty = params.into_iter().rfold(result, |result, param| arrow(param, result));
        Some(Func { type_params: 0, ty, body, props: Vec::new() })
    }
}

fn marked(body: Term) -> Term {
    const MARK: &str = "invented";
    Term::Field(Term::Record(vec![(MARK.into(), body)]).into(), MARK.into())
}

fn arrow(from: Ty, to: Ty) -> Ty {
    Ty::Fun(from.into(), to.into())
}

fn apply<const N: usize>(function: Term, args: [Term; N]) -> Term {
    args.into_iter().fold(function, |function, arg| Term::App(function.into(), arg.into()))
}

fn choose(test: Term, yes: Term, no: Term) -> Term {
    Term::If(test.into(), yes.into(), no.into())
}

fn recur<const N: usize>(args: [Term; N]) -> Term {
    apply(Term::SelfRef(Vec::new()), args)
}

/// The variable for field `at` of `count`, with `inner` more variables bound since.
fn field(at: usize, count: usize, inner: usize) -> Term {
    Term::Var((count - 1 - at + inner) as u32)
}

/// Writes bodies over one datatype.
struct Writer<'a> {
    sort: Sort,
    data: Hash,
    type_args: &'a [Ty],
}

impl Writer<'_> {
    fn matching(&self, value: Term, arm: impl Fn(usize, &[Sort]) -> Term) -> Term {
        let arms = self.sort.ctors().iter().enumerate().map(|(ctor, fields)| arm(ctor, fields));
        Term::Match(self.data, Arc::new(value), arms.collect())
    }

    fn built(&self, ctor: usize, fields: Vec<Term>) -> Term {
        Term::Ctor(self.data, ctor as u32, self.type_args.to_vec(), fields)
    }

    /// A list cell with the items that were bound `inner` variables ago, and this tail.
    fn cell(&self, (_, cons, tail): (usize, usize, usize), inner: usize, rest: Term) -> Term {
        let count = self.sort.ctors()[cons].len();
        let mut fields: Vec<Term> = (0..count).map(|at| field(at, count, inner)).collect();
        fields[tail] = rest;
        self.built(cons, fields)
    }

    /// Joins what a function makes of each item.
    fn fold(&self, item: Sort, join: Prim, neutral: Term) -> Term {
        self.matching(Term::Var(0), |_, fields| {
            let function = || Term::Var(fields.len() as u32 + 1);
            let parts = fields.iter().enumerate().filter_map(|(at, sort)| {
                let value = field(at, fields.len(), 0);
                match *sort {
                    sort if sort == self.sort => Some(recur([function(), value])),
                    sort => (sort == item).then(|| apply(function(), [value])),
                }
            });
            parts.reduce(|all, part| Term::Prim(join, vec![all, part])).unwrap_or(neutral.clone())
        })
    }

    fn pairwise(&self, item: Sort, every: Hash) -> Option<Term> {
        let (nil, cons, tail) = list_shape(self.sort)?;
        let head = self.sort.ctors()[cons].iter().position(|sort| *sort == item)?;
        Some(self.matching(Term::Var(0), |ctor, fields| {
            if ctor == nil {
                return Term::Bool(true);
            }
            let [head, rest] = [head, tail].map(|at| field(at, fields.len(), 0));
            let relation = Term::Var(fields.len() as u32 + 1);
            let later = apply(
                Term::Ref(every, Vec::new()),
                [apply(relation.clone(), [head]), rest.clone()],
            );
            Term::Prim(Prim::And, vec![later, recur([relation, rest])])
        }))
    }

    fn length(&self) -> Option<Term> {
        let arm = |_, fields: &[Sort]| {
            let below = (0..fields.len()).filter(|at| fields[*at] == self.sort);
            let own = Term::Int(usize::from(!fields.is_empty()).into());
            below.fold(own, |sum, at| {
                Term::Prim(Prim::Add, vec![sum, recur([field(at, fields.len(), 0)])])
            })
        };
        let recurs = self.sort.ctors().concat().contains(&self.sort);
        (recurs && !is_numeral(self.sort)).then(|| self.matching(Term::Var(0), arm))
    }

    fn number(&self) -> Option<Term> {
        let ctors = self.sort.ctors();
        let is_digit = |fields: &&Vec<Sort>| **fields == [self.sort];
        let base = ctors.iter().filter(is_digit).count();
        let int = |n: usize| Term::Int(n.into());
        // Digits start from a leading one, so that each number has one numeral.
        is_numeral(self.sort).then(|| {
            self.matching(Term::Var(0), |ctor, fields| match (fields, base) {
                ([], _) => int(usize::from(base > 1)),
                (_, 1) => Term::Prim(Prim::Add, vec![int(1), recur([Term::Var(0)])]),
                _ => {
                    let higher = Term::Prim(Prim::Mul, vec![int(base), recur([Term::Var(0)])]);
                    Term::Prim(
                        Prim::Add,
                        vec![int(ctors[..ctor].iter().filter(is_digit).count()), higher],
                    )
                }
            })
        })
    }

    /// The type of the items, if this is a list with one in each cell, and they can be compared.
    fn item(&self) -> Option<Ty> {
        let (_, cons, tail) = list_shape(self.sort)?;
        let fields = &self.sort.ctors()[cons];
        (fields.len() == 2 && !self.sort.holds_function()).then(|| fields[1 - tail].ty().clone())
    }

    /// A match on the last parameter, a list of single items: `empty`, or `step` of its head and rest.
    fn on_items(&self, empty: Term, step: impl FnOnce(Term, Term) -> Term) -> Option<Term> {
        let (nil, _, tail) = list_shape(self.sort)?;
        let longer = step(field(1 - tail, 2, 0), field(tail, 2, 0));
        Some(
            self.matching(Term::Var(0), |ctor, _| {
                if ctor == nil { &empty } else { &longer }.clone()
            }),
        )
    }

    fn run(&self) -> Option<Term> {
        self.on_items(Term::Var(1), |head, rest| {
            recur([Term::Var(4), apply(Term::Var(4), [Term::Var(3), head]), rest])
        })
    }

    fn tally(&self) -> Option<Term> {
        self.on_items(Term::Int(0.into()), |head, rest| {
            let later = recur([Term::Var(3), rest]);
            let more = Term::Prim(Prim::Add, vec![Term::Int(1.into()), later.clone()]);
            choose(Term::Prim(Prim::Eq, vec![Term::Var(3), head]), more, later)
        })
    }

    fn odd_one(&self, tally: Hash) -> Option<Term> {
        self.on_items(Term::Var(3), |head, rest| {
            let [otherwise, xs, ys] = [5, 4, 3].map(Term::Var);
            let count =
                |list: &Term| apply(Term::Ref(tally, Vec::new()), [head.clone(), list.clone()]);
            let agree = Term::Prim(Prim::Eq, vec![count(&xs), count(&ys)]);
            choose(agree, recur([otherwise, xs, ys, rest]), head)
        })
    }

    fn repeated(&self, tally: Hash) -> Option<Term> {
        self.on_items(Term::Var(1), |head, rest| {
            let later = apply(Term::Ref(tally, Vec::new()), [head.clone(), rest.clone()]);
            let recurs = Term::Prim(Prim::Lt, vec![Term::Int(0.into()), later]);
            choose(recurs, head, recur([Term::Var(3), rest]))
        })
    }

    fn has(&self) -> Option<Term> {
        self.on_items(Term::Bool(false), |head, rest| {
            let is_first = Term::Prim(Prim::Eq, vec![Term::Var(3), head]);
            Term::Prim(Prim::Or, vec![is_first, recur([Term::Var(3), rest])])
        })
    }

    fn pick(&self) -> Option<Term> {
        self.on_items(Term::Var(1), |head, rest| {
            let later = recur([Term::Var(4), Term::Var(3), rest]);
            choose(apply(Term::Var(4), [head.clone()]), head, later)
        })
    }

    fn put_in_order(&self) -> Option<Term> {
        let (nil, cons, tail) = list_shape(self.sort).filter(|_| self.item() == Some(Ty::Int))?;
        let cell = |head: Term, rest: Term| {
            self.built(cons, if tail == 0 { vec![rest, head] } else { vec![head, rest] })
        };
        self.on_items(cell(Term::Var(1), self.built(nil, Vec::new())), |head, rest| {
            let [item, whole] = [3, 2].map(Term::Var);
            let test = |prim| Term::Prim(prim, vec![item.clone(), head.clone()]);
            let later = cell(head.clone(), recur([item.clone(), rest]));
            let otherwise = choose(test(Prim::Eq), whole.clone(), later);
            choose(test(Prim::Lt), cell(item.clone(), whole), otherwise)
        })
    }

    fn first_gap(&self) -> Option<Term> {
        let (nil, _, tail) = list_shape(self.sort).filter(|_| self.item() == Some(Ty::Int))?;
        let [head, rest] = [1 - tail, tail].map(|at| move |inner| field(at, 2, inner));
        let compared = |prim| Term::Prim(prim, vec![head(2), head(0)]);
        let smaller = choose(compared(Prim::Lt), head(2), head(0));
        let both = choose(compared(Prim::Eq), recur([rest(2), rest(0)]), smaller);
        let either = |value: u32, empty: Term, longer: Term| {
            self.matching(Term::Var(value), |ctor, _| {
                if ctor == nil { &empty } else { &longer }.clone()
            })
        };
        Some(either(1, either(0, Term::Int(0.into()), head(0)), either(2, head(0), both)))
    }

    fn append(&self) -> Option<Term> {
        let shape @ (nil, _, tail) = list_shape(self.sort)?;
        Some(self.matching(Term::Var(1), |ctor, fields| match fields.len() {
            _ if ctor == nil => Term::Var(0),
            count => self.cell(shape, 0, recur([field(tail, count, 0), Term::Var(count as u32)])),
        }))
    }

    fn last_first(&self) -> Option<Term> {
        let shape @ (nil, cons, tail) = list_shape(self.sort)?;
        let (empty, count) = (|| self.built(nil, Vec::new()), self.sort.ctors()[cons].len());
        let moved = self.matching(recur([field(tail, count, 0)]), |ctor, _| match ctor == nil {
            true => self.cell(shape, 0, empty()),
            false => self.cell(shape, 0, self.cell(shape, count, field(tail, count, 0))),
        });
        Some(
            self.matching(
                Term::Var(0),
                |ctor, _| if ctor == nil { empty() } else { moved.clone() },
            ),
        )
    }
}
