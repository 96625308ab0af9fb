//! The part of a model that decides the formula: the terms on the branches that it takes, and the
//! equalities among them that those branches imply.
//!
//! The solver's own values for data are not read. It makes most lists empty, so that terms would
//! look equal by accident.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};
use oath_lemmas::terms::is_record;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::terms::{Id, Terms};

pub struct Model {
    pub terms: Terms,
    /// The value of each Int, and of each formula as 0 or 1, once it has been worked out.
    values: Vec<Option<Option<i128>>>,
    is_relevant: Vec<bool>,
    /// The relevant terms, each after its relevant arguments.
    pub relevant: Vec<Id>,
    parents: Vec<Id>,
    /// For each term, the first with its operator and equal arguments.
    twins: Vec<Id>,
    /// The rest is as of the last [`Self::close`].
    members: FxHashMap<Id, SmallVec<[Id; 4]>>,
    by_head: FxHashMap<usize, Vec<Id>>,
    ctors: FxHashMap<Id, Id>,
    /// The constructors that each term is known not to have.
    excluded: FxHashMap<Id, Vec<usize>>,
    pub unequal: Vec<(Id, Id)>,
    /// A count of the steps taken here, for the work done.
    pub steps: std::cell::Cell<u64>,
}

impl Model {
    pub fn new(terms: Terms) -> Self {
        let (values, is_relevant, relevant, parents, twins) = Default::default();
        let (members, by_head, ctors, excluded, unequal, steps) = Default::default();
        Self {
            terms,
            values,
            is_relevant,
            relevant,
            parents,
            twins,
            members,
            by_head,
            ctors,
            excluded,
            unequal,
            steps,
        }
    }

    /// Starts again from the solver's answers, with nothing relevant.
    pub fn read(&mut self, answers: &[Option<i128>]) {
        self.values.clear();
        self.is_relevant.clear();
        self.parents.clear();
        self.twins.clear();
        self.relevant.clear();
        self.excluded.clear();
        self.unequal.clear();
        self.grow();
        for (id, answer) in self.terms.asked.iter().zip(answers) {
            self.values[*id] = Some(*answer);
        }
    }

    fn grow(&mut self) {
        let count = self.terms.len();
        self.values.resize(count, None);
        self.is_relevant.resize(count, false);
        self.parents.extend(self.parents.len()..count);
        self.twins.extend(self.twins.len()..count);
    }

    pub fn count(&self, steps: usize) {
        self.steps.set(self.steps.get() + steps as u64);
    }

    pub fn is_relevant(&self, id: Id) -> bool {
        self.is_relevant.get(id) == Some(&true)
    }

    /// The value of a relevant term.
    pub fn number(&self, id: Id) -> Option<i128> {
        self.values.get(id).copied().flatten().flatten()
    }

    fn work_out(&mut self, id: Id) -> Option<i128> {
        if let Some(known) = self.values[id] {
            return known;
        }
        let (expr, args) = (self.terms[id].expr.clone(), self.terms[id].args.clone());
        let value = operate(&expr, |at| self.work_out(args[at]));
        self.values[id] = Some(value);
        value
    }

    /// Takes an assumed formula into account.
    pub fn assume(&mut self, formula: Id) {
        self.values[formula] = Some(Some(1));
        self.walk(formula);
    }

    fn walk(&mut self, id: Id) {
        if std::mem::replace(&mut self.is_relevant[id], true) {
            return;
        }
        let (expr, args) = (self.terms[id].expr.clone(), self.terms[id].args.clone());
        let value = self.work_out(id);
        let deciding = match expr.op() {
            Op::Prim(Prim::And) if value == Some(0) => {
                args.iter().find(|arg| self.work_out(**arg) == value)
            }
            Op::Prim(Prim::Or) if value == Some(1) => {
                args.iter().find(|arg| self.work_out(**arg) == value)
            }
            Op::Ite => self.work_out(args[0]).map(|test| &args[2 - usize::from(test == 1)]),
            _ => None,
        };
        match (expr.op(), deciding) {
            (Op::Ite, Some(&taken)) => {
                self.walk(args[0]);
                self.walk(taken);
                self.unite(id, taken);
            }
            (_, Some(&part)) => self.walk(part),
            _ => args.iter().for_each(|arg| self.walk(*arg)),
        }
        self.relevant.push(id);
        let level = self.terms[id].level;
        match (expr.op(), value) {
            (Op::Prim(Prim::Eq), Some(1)) => _ = self.unite(args[0], args[1]),
            (Op::Prim(Prim::Eq), Some(0)) => {
                self.unequal.push((args[0], args[1]));
                for (one, other) in [(args[0], args[1]), (args[1], args[0])] {
                    if let (&Op::Ctor(_, ctor), []) =
                        (self.terms[other].expr.op(), self.terms[other].expr.args())
                    {
                        self.exclude(one, ctor, level);
                    }
                }
            }
            // A record made of another's own fields is that other.
            (Op::Ctor(..), _) if is_record(&expr) => {
                let first = args.first().map(|first| &self.terms[*first]);
                if let Some(&[whole]) = first.map(|first| first.args.as_slice())
                    && self.terms[whole].expr.sort() == expr.sort()
                    && self.terms[whole].expr.fields(0) == expr.args()
                {
                    self.unite(id, whole);
                }
            }
            (Op::Is(ctor), Some(1)) => self.shape(args[0], *ctor, level),
            (Op::Is(ctor), Some(0)) => self.exclude(args[0], *ctor, level),
            _ => {}
        }
    }

    fn exclude(&mut self, id: Id, ctor: usize, level: u8) {
        let (count, excluded) =
            (self.terms[id].expr.sort().ctors().len(), self.excluded.entry(id).or_default());
        if !excluded.contains(&ctor) {
            excluded.push(ctor);
        }
        if excluded.len() + 1 == count
            && let Some(last) = (0..count).find(|ctor| !excluded.contains(ctor))
        {
            self.shape(id, last, level);
        }
    }

    /// Equates a term with its constructor over its own fields. The solver is not told.
    fn shape(&mut self, id: Id, ctor: usize, level: u8) {
        let expr = &self.terms[id].expr;
        let shape = Expr::new(Op::Ctor(expr.sort(), ctor), expr.fields(ctor));
        let shape = self.terms.intern(&shape, level);
        self.grow();
        self.walk(shape);
        self.unite(id, shape);
    }

    /// The term that stands for all those equal to `id`.
    pub fn class(&self, mut id: Id) -> Id {
        while self.parents.get(id).is_some_and(|parent| *parent != id) {
            id = self.parents[id];
        }
        id
    }

    pub fn unite(&mut self, a: Id, b: Id) -> bool {
        let (a, b) = (self.class(a), self.class(b));
        self.parents[a.max(b)] = a.min(b);
        a != b
    }

    /// Draws the consequences of the equalities so far.
    pub fn close(&mut self) {
        let mut seen: FxHashMap<(usize, SmallVec<[Id; 4]>), Id> = FxHashMap::default();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            self.count(self.relevant.len());
            seen.clear();
            self.ctors.clear();
            for at in 0..self.relevant.len() {
                let id = self.relevant[at];
                self.parents[id] = self.class(id);
                if matches!(self.terms[id].expr.op(), Op::Ctor(..)) {
                    has_changed |= self.enter_ctor(id);
                }
            }
            for at in 0..self.relevant.len() {
                let id = self.relevant[at];
                let term = &self.terms[id];
                let field = match *term.expr.op() {
                    Op::Ite | Op::Prim(Prim::And | Prim::Or | Prim::Not) => continue,
                    Op::Sel(ctor, field) => self
                        .ctor(term.args[0])
                        .filter(|(found, _)| *found == ctor)
                        .map(|(_, built)| self.terms[built].args[field]),
                    _ => None,
                };
                let key = (term.head, term.args.iter().map(|arg| self.class(*arg)).collect());
                self.twins[id] = *seen.entry(key).or_insert(id);
                has_changed |= self.unite(id, self.twins[id]);
                has_changed |= field.is_some_and(|field| self.unite(id, field));
            }
        }
        self.members.clear();
        self.by_head.clear();
        for &id in self.relevant.iter().filter(|id| self.twins[**id] == **id) {
            self.members.entry(self.parents[id]).or_default().push(id);
            self.by_head.entry(self.terms[id].head).or_default().push(id);
        }
    }

    /// Equal constructions have equal fields. One that the formula spells out is preferred.
    fn enter_ctor(&mut self, id: Id) -> bool {
        let first = *self.ctors.entry(self.class(id)).or_insert(id);
        if (!self.terms[id].is_told, id) < (!self.terms[first].is_told, first) {
            self.ctors.insert(self.class(id), id);
        }
        let pairs = self.terms[id].args.clone().into_iter().zip(self.terms[first].args.clone());
        self.terms[id].head == self.terms[first].head
            && pairs.filter(|(a, b)| self.unite(*a, *b)).count() > 0
    }

    /// The constructor that `id` is known to have, and a term that shows it.
    pub fn ctor(&self, id: Id) -> Option<(usize, Id)> {
        let built = *self.ctors.get(&self.class(id))?;
        if let Op::Ctor(_, ctor) = self.terms[built].expr.op() {
            Some((*ctor, built))
        } else {
            None
        }
    }

    pub fn twin(&self, id: Id) -> Id {
        self.twins[id]
    }

    /// The relevant terms equal to `id`, twins left out.
    pub fn members(&self, id: Id) -> &[Id] {
        self.members.get(&self.class(id)).map_or(&[], |members| members)
    }

    /// The relevant terms with this operator, twins left out.
    pub fn with_head(&self, op: &Op) -> &[Id] {
        self.terms.head(op).and_then(|head| self.by_head.get(&head)).map_or(&[], Vec::as_slice)
    }
}

/// The value of an Int or a formula from those of its arguments, as far as they are needed.
pub fn operate(expr: &Expr, mut arg: impl FnMut(usize) -> Option<i128>) -> Option<i128> {
    let is_scalar = |term: &Expr| term.sort() == Sort::int() || term.sort() == Sort::bool();
    let prim = match expr.op() {
        Op::Int(n) => return n.try_into().ok(),
        Op::Bool(truth) => return Some((*truth).into()),
        Op::Ite if is_scalar(expr) => {
            return match arg(0) {
                Some(test) => arg(2 - usize::from(test == 1)),
                None => arg(1).filter(|yes| arg(2) == Some(*yes)),
            };
        }
        Op::Prim(prim) if is_scalar(&expr.args()[0]) => *prim,
        _ => return None,
    };
    let left = arg(0);
    match prim {
        Prim::Not => Some(1 - left?),
        Prim::Neg => left?.checked_neg(),
        Prim::And | Prim::Or => {
            let decides = Some((prim == Prim::Or).into());
            let right = if left == decides { left } else { arg(1) };
            if right == decides { right } else { left.and(right) }
        }
        Prim::Add => left?.checked_add(arg(1)?),
        Prim::Sub => left?.checked_sub(arg(1)?),
        Prim::Mul => left?.checked_mul(arg(1)?),
        Prim::Div => left?.checked_div(arg(1)?),
        Prim::Rem => left?.checked_rem(arg(1)?),
        Prim::Lt => Some((left? < arg(1)?).into()),
        Prim::Le => Some((left? <= arg(1)?).into()),
        Prim::Eq => Some((left? == arg(1)?).into()),
        _ => None,
    }
}
