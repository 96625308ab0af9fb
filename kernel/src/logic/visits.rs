//! Whether a function such as `map` applies a function that it is given only to parts of its data.
//!
//! The analysis reads terms, not their values, since evaluation is strict: an application whose
//! result is thrown away still happens.

use rustc_hash::FxHashMap;

use crate::lang::{Env, Hash, Term};

/// That `walker` does nothing with its parameter `visitor` but apply it, and that the argument in
/// place `slot` is then always a proper part of its parameter `data`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Visit {
    pub walker: Hash,
    pub visitor: usize,
    pub slot: usize,
    pub data: usize,
}

/// What a term is known to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Visitor,
    Data,
    Part,
    Other,
}

type Known = FxHashMap<Visit, bool>;

impl Visit {
    pub fn holds(self, env: &Env, known: &mut Known) -> bool {
        if let Some(&answer) = known.get(&self) {
            return answer;
        }
        let Some(func) = env.func(&self.walker) else { return false };
        let (mut body, mut locals) = (&func.body, Vec::new());
        while let Term::Lam(_, inner) = body {
            locals.push(match locals.len() {
                at if at == self.visitor => Role::Visitor,
                at if at == self.data => Role::Data,
                _ => Role::Other,
            });
            body = inner;
        }
        let answer = locals.contains(&Role::Visitor)
            && locals.contains(&Role::Data)
            && Reader { env, known, visit: self, locals }.obeys(body);
        known.insert(self, answer);
        answer
    }
}

struct Reader<'a> {
    env: &'a Env,
    known: &'a mut Known,
    visit: Visit,
    /// The role of each bound variable, innermost last.
    locals: Vec<Role>,
}

impl Reader<'_> {
    fn role(&self, term: &Term) -> Role {
        match term {
            Term::Var(index) => {
                self.locals.iter().rev().nth(*index as usize).copied().unwrap_or(Role::Other)
            }
            Term::Field(record, _) => self.role_of_fields(record),
            _ => Role::Other,
        }
    }

    fn role_of_fields(&self, term: &Term) -> Role {
        if self.is_within_data(term) { Role::Part } else { Role::Other }
    }

    fn is_within_data(&self, term: &Term) -> bool {
        matches!(self.role(term), Role::Data | Role::Part)
    }

    fn obeys(&mut self, term: &Term) -> bool {
        match term {
            Term::Var(_) => self.role(term) != Role::Visitor,
            Term::App(..) => self.application(term),
            Term::Lam(_, body) => self.under(Role::Other, 1, body),
            Term::Let(_, bound, body) => self.obeys(bound) && self.under(self.role(bound), 1, body),
            Term::Match(hash, scrutinee, arms) => {
                let Some(data) = self.env.data(hash) else { return false };
                let (role, mut arms) =
                    (self.role_of_fields(scrutinee), data.ctors.iter().zip(arms));
                self.obeys(scrutinee) && arms.all(|(ctor, arm)| self.under(role, ctor.len(), arm))
            }
            _ => term.children().all(|child| self.obeys(child)),
        }
    }

    fn under(&mut self, role: Role, count: usize, term: &Term) -> bool {
        let outer = self.locals.len();
        self.locals.resize(outer + count, role);
        let answer = self.obeys(term);
        self.locals.truncate(outer);
        answer
    }

    fn application(&mut self, term: &Term) -> bool {
        let ((head, operands), own) = (spine(term), self.visit);
        let is_fed = match self.role(head) {
            Role::Visitor => operands.get(own.slot).is_some_and(|it| self.role(it) == Role::Part),
            _ => self.obeys(head),
        };
        let data = 0..operands.len();
        let data: Vec<usize> = data.filter(|at| self.is_within_data(operands[*at])).collect();
        let is_obedient = |(visitor, operand): (usize, &&Term)| match (self.role(operand), head) {
            (Role::Visitor, Term::SelfRef(_)) => visitor == own.visitor && data.contains(&own.data),
            (Role::Visitor, &Term::Ref(walker, _)) => data.iter().any(|&data| {
                Visit { walker, visitor, slot: own.slot, data }.holds(self.env, self.known)
            }),
            _ => self.obeys(operand),
        };
        is_fed && operands.iter().enumerate().all(is_obedient)
    }
}

/// What an application applies in the end, and its operands in order.
pub(super) fn spine(term: &Term) -> (&Term, Vec<&Term>) {
    let (mut head, mut operands) = (term, Vec::new());
    while let Term::App(function, operand) = head {
        operands.push(&**operand);
        head = function;
    }
    operands.reverse();
    (head, operands)
}
