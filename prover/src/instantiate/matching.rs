//! Finds terms in a model: those that a pattern matches, and the value of a term not yet seen.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_lemmas::Oracle;
use oath_lemmas::stuck::normalise;
use oath_lemmas::terms::{PATTERN, callee, is_nonlinear, is_record, unfolded, unknowns, var_index};
use smallvec::SmallVec;

use super::Dialogue;
use super::model::{Model, operate};
use super::terms::Id;

const MOST_MATCHES: usize = 48;
/// Values are worked out as on a tree, so a larger term is only looked up.
const LARGEST_VALUED: u32 = 3_000;

/// What a model says of a term.
#[derive(Clone, Copy, Default)]
pub struct Value {
    pub id: Option<Id>,
    pub number: Option<i128>,
    pub ctor: Option<usize>,
}

/// Terms for a pattern's variables, and the highest level among the terms that gave them.
#[derive(Clone)]
pub struct Match {
    pub bound: SmallVec<[Option<(Expr, Value)>; 6]>,
    pub level: u8,
    /// Whether a variable is a difference that the formula lacks, which could be matched in its turn.
    pub is_shifted: bool,
}

impl Match {
    pub fn empty(variables: usize) -> Self {
        Self { bound: vec![None; variables].into(), level: 0, is_shifted: false }
    }

    /// `pattern` with its variables replaced.
    pub fn apply(&self, pattern: &Expr) -> Expr {
        pattern.replace(&mut |term| match term.scope() as usize {
            ..=PATTERN => Some(term.clone()),
            _ => Some(self.bound[var_index(term)? - PATTERN].as_ref()?.0.clone()),
        })
    }
}

impl Model {
    pub fn value_of(&self, id: Id) -> Value {
        Value { id: Some(id), number: self.number(id), ctor: self.ctor(id).map(|(ctor, _)| ctor) }
    }

    /// Numbers count as equal where their values are.
    fn are_same(&self, a: Value, b: Value) -> bool {
        (a.number.is_some() && a.number == b.number)
            || a.id.zip(b.id).is_some_and(|(a, b)| self.class(a) == self.class(b))
    }

    /// The value of `expr`, whose pattern variables are as in `found`.
    pub fn value(&self, expr: &Expr, found: &Match) -> Value {
        self.count(1);
        if let Some(index) = var_index(expr).and_then(|index| index.checked_sub(PATTERN)) {
            return found
                .bound
                .get(index)
                .and_then(|bound| Some(bound.as_ref()?.1))
                .unwrap_or_default();
        }
        match self.terms.find(expr).filter(|id| self.is_relevant(*id)) {
            Some(id) => return self.value_of(id),
            None if expr.size() > LARGEST_VALUED => return Value::default(),
            None => {}
        }
        let arg = |at: usize| self.value(&expr.args()[at], found);
        let number = |number| Value { number, ..Value::default() };
        let is_scalar = |at: usize| [Sort::int(), Sort::bool()].contains(&expr.args()[at].sort());
        match expr.op() {
            Op::Ite if !is_scalar(1) => {
                arg(0).number.map_or(number(None), |test| arg(2 - usize::from(test == 1)))
            }
            Op::Is(wanted) => number(arg(0).ctor.map(|ctor| (ctor == *wanted).into())),
            Op::Prim(Prim::Eq) if !is_scalar(0) => {
                number(self.equality(arg(0), arg(1)).map(i128::from))
            }
            Op::Ite | Op::Int(_) | Op::Bool(_) => number(operate(expr, |at| arg(at).number)),
            Op::Prim(_) if is_scalar(0) && !is_nonlinear(expr) => {
                number(operate(expr, |at| arg(at).number))
            }
            op => {
                let args: SmallVec<[Value; 4]> = (0..expr.args().len()).map(arg).collect();
                let candidates = self.with_head(op);
                self.count(candidates.len() / 2);
                let fits = |id: &&Id| {
                    self.terms[**id]
                        .args
                        .iter()
                        .zip(&args)
                        .all(|(own, arg)| self.are_same(self.value_of(*own), *arg))
                };
                match (candidates.iter().find(fits), op) {
                    (Some(id), _) => self.value_of(*id),
                    (None, Op::Ctor(_, ctor)) => Value { ctor: Some(*ctor), ..Value::default() },
                    (None, Op::Sel(wanted, field)) => {
                        let built = args[0]
                            .id
                            .and_then(|id| self.ctor(id))
                            .filter(|(ctor, _)| ctor == wanted);
                        built.map_or(number(None), |(_, built)| {
                            self.value_of(self.terms[built].args[*field])
                        })
                    }
                    (None, _) => number(operate(expr, |at| args[at].number)),
                }
            }
        }
    }

    fn equality(&self, a: Value, b: Value) -> Option<bool> {
        if a.ctor.zip(b.ctor).is_some_and(|(a, b)| a != b) {
            return Some(false);
        }
        let classes = [self.class(a.id?), self.class(b.id?)];
        let is_denied = |(x, y): &(Id, Id)| {
            [[*x, *y], [*y, *x]].iter().any(|pair| pair.map(|id| self.class(id)) == classes)
        };
        (classes[0] == classes[1])
            .then_some(true)
            .or_else(|| self.unequal.iter().any(is_denied).then_some(false))
    }

    /// The ways in which all the patterns of `trigger` are relevant terms.
    pub fn matches(&self, trigger: &[Expr], variables: usize) -> Vec<Match> {
        let mut partial = vec![Match::empty(variables)];
        for pattern in trigger {
            let mut longer = Vec::new();
            for found in &partial {
                for &id in self.with_head(pattern.op()) {
                    self.match_arguments(pattern, id, found.clone(), &mut longer);
                }
            }
            longer.sort_by_key(|found| found.level);
            longer.truncate(MOST_MATCHES);
            partial = longer;
        }
        partial
    }

    fn match_arguments(&self, pattern: &Expr, id: Id, mut found: Match, out: &mut Vec<Match>) {
        self.count(2);
        found.level = found.level.max(self.terms[id].level);
        // Sums and conditionals go last, when their variables have been bound elsewhere.
        let mut pairs: SmallVec<[(&Expr, Id); 4]> =
            pattern.args().iter().zip(self.terms[id].args.iter().copied()).collect();
        pairs.sort_by_key(|(inner, _)| matches!(inner.op(), Op::Prim(_) | Op::Ite | Op::Is(_)));
        let mut partial = vec![found];
        for (inner, arg) in pairs {
            let mut longer = Vec::new();
            partial
                .into_iter()
                .take(MOST_MATCHES)
                .for_each(|found| self.match_term(inner, arg, found, &mut longer));
            partial = longer;
        }
        out.extend(partial);
    }

    fn match_term(&self, pattern: &Expr, id: Id, mut found: Match, out: &mut Vec<Match>) {
        let (term, value) = (&self.terms[id].expr, self.value_of(id));
        if pattern.sort() != term.sort() {
            return;
        } else if let Some(index) = var_index(pattern).and_then(|index| index.checked_sub(PATTERN))
        {
            let (_, bound) = *found.bound[index].get_or_insert_with(|| (term.clone(), value));
            return out.extend(self.are_same(bound, value).then_some(found));
        }
        let is_computed = matches!(pattern.op(), Op::Prim(_) | Op::Ite | Op::Is(_));
        if is_computed || pattern.scope() as usize <= PATTERN {
            let is_open = |variable: &Expr| {
                var_index(variable).is_some_and(|at| found.bound[at - PATTERN].is_none())
            };
            let open: Vec<Expr> = if is_computed {
                unknowns(pattern).into_iter().filter(is_open).collect()
            } else {
                Vec::new()
            };
            if open.is_empty() {
                let own = self.value(pattern, &found);
                let may_be = is_computed && own.id.is_none() && own.number.is_none();
                return out.extend((may_be || self.are_same(own, value)).then_some(found));
            }
            if let Some((index, solution)) = solve(pattern, term, &found) {
                let value = self.value(&solution, &found);
                found.is_shifted |= pattern.args().iter().all(|side| side.scope() > 0)
                    && self.terms.find(&solution).is_none();
                found.bound[index] = Some((solution, value));
                return out.push(found);
            }
        }
        if is_record(pattern) && self.ctor(id).is_none() {
            return out.extend(self.match_fields(pattern, term, found));
        }
        let head = self.terms.head(pattern.op());
        for &member in
            self.members(id).iter().filter(|member| Some(self.terms[**member].head) == head)
        {
            self.match_arguments(pattern, member, found.clone(), out);
        }
    }

    /// Matches a record that the pattern spells out against one that the formula does not.
    fn match_fields(&self, pattern: &Expr, record: &Expr, found: Match) -> Vec<Match> {
        let mut partial = vec![found];
        for (inner, field) in pattern.args().iter().zip(record.fields(0)) {
            self.count(2);
            let (value, mut longer) = (self.value(&field, &Match::empty(0)), Vec::new());
            for mut found in partial {
                match (value.id, var_index(inner).and_then(|index| index.checked_sub(PATTERN))) {
                    (Some(id), _) => self.match_term(inner, id, found, &mut longer),
                    (None, Some(index)) if found.bound[index].is_none() => {
                        found.bound[index] = Some((field.clone(), value));
                        longer.push(found);
                    }
                    _ if is_record(inner) => longer.extend(self.match_fields(inner, &field, found)),
                    _ => {}
                }
            }
            partial = longer;
        }
        partial
    }
}

/// The open variable of a pattern such as `n + 1`, and the value for it that gives `term`.
fn solve(pattern: &Expr, term: &Expr, found: &Match) -> Option<(usize, Expr)> {
    let (Op::Prim(prim @ (Prim::Add | Prim::Sub)), [left, right]) = (pattern.op(), pattern.args())
    else {
        return None;
    };
    let is_known = |side: &Expr| unknowns(&found.apply(side)).is_empty();
    let (variable, offset) =
        if *prim == Prim::Add && is_known(left) { (right, left) } else { (left, right) };
    let index = var_index(variable).filter(|_| is_known(offset))?.checked_sub(PATTERN)?;
    let undone = if *prim == Prim::Add { Prim::Sub } else { Prim::Add };
    let solution = term.binary(undone, &found.apply(offset));
    Some((index, normalise(&solution).unwrap_or(solution)))
}

impl Oracle for Dialogue {
    fn truth(&self, formula: &Expr) -> Option<bool> {
        self.value(formula).number.map(|value| value == 1)
    }

    fn number(&self, term: &Expr) -> Option<i64> {
        self.value(term).number?.try_into().ok()
    }
}

impl Dialogue {
    /// What the last model says of a term, in which small functions may be new.
    pub(super) fn value(&self, term: &Expr) -> Value {
        let value = |term: &Expr| self.model.value(&self.view.apply(term), &Match::empty(0));
        let is_small = |fun: Fun| {
            !fun.definition().recursive
                && fun.definition().body.as_ref().is_some_and(|body| body.size() < 60)
        };
        match value(term) {
            Value { id: None, number: None, .. } if callee(term).is_some_and(is_small) => {
                value(&unfolded(term, &is_small))
            }
            known => known,
        }
    }
}
