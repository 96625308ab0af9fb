//! What the values of a sort look like.

use oath_kernel::logic::{Expr, Op, Sort};

use super::distinct;

const MOST_PARTS: usize = 12;

/// Whether values of `sort` can hold others of it.
pub fn is_recursive(sort: Sort) -> bool {
    sort.parts().iter().any(|part| part.reachable().contains(&sort))
}

/// Whether `sort` is recursive, and is not shaped like a list.
pub fn is_tree(sort: Sort) -> bool {
    is_recursive(sort) && list_shape(sort).is_none()
}

/// Whether a value of `sort` is one of a few kinds.
pub fn is_choice(sort: Sort) -> bool {
    sort == Sort::bool() || (sort.ctors().len() > 1 && !is_recursive(sort))
}

/// Whether `sort` has one empty constructor, and others that hold just another value of it.
pub fn is_numeral(sort: Sort) -> bool {
    let digits = sort.ctors().iter().filter(|fields| **fields == [sort]).count();
    digits > 0 && digits + 1 == sort.ctors().len() && sort.ctors().iter().any(Vec::is_empty)
}

/// The sorts of what a recursive datatype holds.
pub fn items(container: Sort) -> Vec<Sort> {
    let mut items = distinct(container.parts());
    items.retain(|item| is_recursive(container) && !item.reachable().contains(&container));
    items
}

/// `value`, and the fields of it that are always there.
pub fn parts(value: &Expr) -> Vec<Expr> {
    let (mut found, mut next) = (vec![value.clone()], 0);
    while let Some(part) = found.get(next).filter(|_| found.len() < MOST_PARTS).cloned() {
        if part.sort().ctors().len() == 1 && !is_recursive(part.sort()) {
            found.extend(part.fields(0));
        }
        next += 1;
    }
    found
}

/// The empty constructor, the other one and its recursive field, if `sort` is shaped like a list.
pub fn list_shape(sort: Sort) -> Option<(usize, usize, usize)> {
    let nil = sort.ctors().iter().position(Vec::is_empty).filter(|_| sort.ctors().len() == 2)?;
    let fields = &sort.ctors()[1 - nil];
    let mut own = (0..fields.len()).filter(|at| fields[*at] == sort);
    own.next().filter(|_| own.next().is_none()).map(|tail| (nil, 1 - nil, tail))
}

/// The least value of a sort, for a variable whose value does not matter.
pub fn simplest(sort: Sort) -> Expr {
    let mut machine = crate::testing::Machine::default();
    let value = machine.simplest(sort);
    machine.expression(value, sort).expect("a least value is closed")
}

/// The least value of the sort `container` that holds `item` and no other.
pub fn singleton(container: Sort, item: &Expr) -> Option<Expr> {
    let holds_one =
        |fields: &Vec<Sort>| fields.iter().filter(|field| **field == item.sort()).count() == 1;
    let ctor = container.ctors().iter().position(holds_one).filter(|_| item.sort() != container)?;
    let field = |sort: &Sort| if *sort == item.sort() { item.clone() } else { simplest(*sort) };
    Some(Expr::new(Op::Ctor(container, ctor), container.ctors()[ctor].iter().map(field).collect()))
}

/// `list` with `item` in front, if its cells hold one such item.
pub fn prepended(item: &Expr, list: &Expr) -> Option<Expr> {
    let (_, cons, tail) = list_shape(list.sort())?;
    let mut fields = vec![item.clone(); 2];
    fields[tail] = list.clone();
    Expr::checked(Op::Ctor(list.sort(), cons), fields)
}
