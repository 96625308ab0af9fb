//! Finds a term for each part of a state, from its values in some tests.

use oath_kernel::logic::{Expr, Op};

use crate::conjecture::bank::{Bank, Column};
use crate::terms::{callee, distinct, is_recursive};
use crate::testing::{Machine, Val};

/// How far a value is taken apart to find terms for its fields.
const DEEPEST_FIELD: usize = 4;

/// A part of the reader's parameters, and a term for what it ends as.
pub type Part = (Expr, Option<Expr>);

pub fn column(machine: &mut Machine, part: &Expr, states: &[Vec<Val>]) -> Column {
    let program = machine.compile(part);
    std::array::from_fn(|row| machine.run(&program, &states[row]))
}

/// Finds a term for `part`, or else for each of its fields if its constructor never varies.
pub fn describe(
    machine: &mut Machine,
    bank: &Bank,
    states: &[Vec<Val>],
    (part, depth): (Expr, usize),
    found: &mut Vec<Part>,
) {
    let (values, sort) = (column(machine, &part, states), part.sort());
    let ctors = distinct(values.iter().map(|value| machine.data(*value).map(|(ctor, _)| ctor)));
    let is_plain = |term: &Expr| is_recursive(sort) || callee(term).is_none() || ctors.len() > 1;
    let stored = bank
        .stored_matches(sort, &values)
        .into_iter()
        .find(|term| ctors == [None] || is_plain(term));
    match (stored, ctors.as_slice()) {
        (_, &[Some(ctor)]) if sort.ctors()[ctor].is_empty() => {
            found.push((part, Some(Expr::new(Op::Ctor(sort, ctor), Vec::new()))));
        }
        (None, &[Some(ctor)]) if depth < DEEPEST_FIELD => {
            for field in part.fields(ctor) {
                describe(machine, bank, states, (field, depth + 1), found);
            }
        }
        (stored, _) => {
            let searched = || bank.searched_matches(machine, sort, &values).into_iter().next();
            found.push((part, stored.or_else(searched)));
        }
    }
}

/// The term for `part`, if each of its fields has one.
pub fn rebuilt(part: &Expr, found: &[Part]) -> Option<Expr> {
    if let Some((_, term)) = found.iter().find(|(known, _)| known == part) {
        return term.clone();
    }
    let inner = found.iter().flat_map(|(known, _)| known.subterms());
    let ctor = inner.into_iter().find_map(|term| match *term.op() {
        Op::Sel(ctor, _) if term.args()[0] == *part => Some(ctor),
        _ => None,
    })?;
    let fields = part.fields(ctor).iter().map(|field| rebuilt(field, found)).collect::<Option<_>>();
    Some(Expr::new(Op::Ctor(part.sort(), ctor), fields?))
}
