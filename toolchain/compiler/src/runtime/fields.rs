//! The fields of a constructor.
//!
//! Code that rebuilds a tree frees as many nodes as it makes, and would spend much of its time in
//! the allocator. So each thread keeps a few freed nodes to use again.

use std::{
    cell::RefCell,
    ops::{Deref, Range},
    rc::Rc,
};

use super::{stack, value::Value};

type Node = Rc<[Value]>;

/// The numbers of fields of the nodes that are kept. A list's cells come and go in such long runs
/// that keeping a few only slows them down.
const WIDTHS: Range<usize> = 3..8;
/// For each width. It is more than a path through a balanced tree has.
const MOST_SPARE: usize = 64;

thread_local! {
    /// By width, nodes that nothing else holds, and whose fields own nothing.
    static SPARE: RefCell<[Vec<Node>; WIDTHS.end]> = const { RefCell::new([const { Vec::new() }; WIDTHS.end]) };
}

#[derive(Clone)]
pub struct Fields(Node);

#[inline(never)]
fn blank(width: usize) -> Node {
    let spare = SPARE.try_with(|spare| spare.borrow_mut()[width].pop());
    spare.ok().flatten().unwrap_or_else(|| (0..width).map(|_| Value::Unit(0)).collect())
}

#[inline(never)]
fn keep(node: &Node) {
    let _ = SPARE.try_with(|spare| {
        let spare = &mut spare.borrow_mut()[node.len()];
        if spare.len() < MOST_SPARE {
            spare.push(node.clone());
        }
    });
}

impl Fields {
    #[inline(always)]
    pub fn new<const N: usize>(fields: [Value; N]) -> Self {
        if !WIDTHS.contains(&N) {
            return Self(Rc::new(fields));
        }
        let mut node = blank(N);
        let places = Rc::get_mut(&mut node).and_then(|places| places.first_chunk_mut());
        std::mem::forget(std::mem::replace(places.expect("the node is blank"), fields));
        Self(node)
    }
}

impl From<Vec<Value>> for Fields {
    fn from(fields: Vec<Value>) -> Self {
        Self(fields.into())
    }
}

impl Deref for Fields {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl Drop for Fields {
    #[inline(always)]
    fn drop(&mut self) {
        let Some(fields) = Rc::get_mut(&mut self.0) else { return };
        // A node may head a chain of any length.
        if !stack::has_room() {
            return stack::postpone(Box::new(self.clone()));
        }
        if WIDTHS.contains(&fields.len()) {
            fields.iter_mut().for_each(|field| field.set(Value::Unit(0)));
            keep(&self.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_freed_node_lets_go_of_its_fields_and_is_used_again() {
        let number = Rc::new(num_bigint::BigInt::ZERO);
        let first = Fields::new([Value::Int(1), Value::Int(2), Value::Big(number.clone())]);
        let (place, shared) = (first.as_ptr(), first.clone());
        drop(first);
        assert!(
            matches!(shared[..], [Value::Int(1), _, Value::Big(_)]),
            "a held node is left alone"
        );
        drop(shared);
        assert_eq!((Rc::strong_count(&number), SPARE.with_borrow(|it| it[3].len())), (1, 1));
        assert_eq!(Fields::new([4, 5, 6].map(Value::Int)).as_ptr(), place);
    }

    #[test]
    fn only_a_few_nodes_are_kept() {
        drop(Vec::from_iter((0..200).map(|n| Fields::new([n; 3].map(Value::Int)))));
        assert_eq!(SPARE.with_borrow(|spare| spare[3].len()), MOST_SPARE);
    }
}
