//! Runs code on a deep stack of its own, so that no recursion can overflow the caller's.
//!
//! Each thread keeps one such stack, and switching to it takes a few instructions.

use std::{
    any::Any,
    cell::{Cell, RefCell},
    time::Instant,
};

use corosensei::stack::{DefaultStack, Stack};

use super::error::{Error, Run, raise};

/// Address space: only the pages that a deep recursion touches take memory.
const STACK_BYTES: usize = if usize::BITS < 64 { 1 << 29 } else { 1 << 31 };
/// Left for whatever runs between two checks of the depth.
const MARGIN: usize = 8 << 20;
/// A stack that was used beyond this is given back, and its memory with it.
const KEPT_BYTES: usize = 8 << 20;
/// How many calls and loops pass between two looks at the clock.
const TICKS: u32 = 1024;

/// Addresses in the stack in use, which grows downwards. Both are 0 outside [`run`].
#[derive(Clone, Copy)]
struct Bounds {
    /// The end of the part that is kept, until that is passed, and then the floor.
    mark: usize,
    floor: usize,
}

thread_local! {
    static BOUNDS: Cell<Bounds> = const { Cell::new(Bounds { mark: 0, floor: 0 }) };
    static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
    static POSTPONED: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
    static TICKS_LEFT: Cell<u32> = const { Cell::new(TICKS) };
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

#[inline(always)]
fn position() -> usize {
    let marker = 0u8;
    (&raw const marker) as usize
}

/// Whether a recursion may go a step deeper.
#[inline(always)]
pub fn has_room() -> bool {
    #[cold]
    fn pass_the_mark() -> bool {
        let floor = BOUNDS.get().floor;
        BOUNDS.set(Bounds { mark: floor, floor });
        position() >= floor
    }
    position() >= BOUNDS.get().mark || pass_the_mark()
}

/// Every call and every turn of a loop starts with this.
#[inline(always)]
pub fn check() -> Run<()> {
    let left = TICKS_LEFT.get() - 1;
    TICKS_LEFT.set(left);
    if left == 0 {
        check_time()?;
    }
    if has_room() { Ok(()) } else { raise(Error::TooDeep) }
}

#[cold]
pub fn check_time() -> Run<()> {
    TICKS_LEFT.set(TICKS);
    match DEADLINE.get() {
        Some(deadline) if Instant::now() >= deadline => raise(Error::OutOfTime),
        _ => Ok(()),
    }
}

/// What this thread runs from now on raises an error once `deadline` has passed.
pub fn set_deadline(deadline: Instant) {
    DEADLINE.set(Some(deadline));
}

/// Keeps `value` until the stack has room to drop it.
#[cold]
pub fn postpone(value: Box<dyn Any>) {
    // While the thread ends there is no list, and a leak is better than an overflow.
    let mut value = std::mem::ManuallyDrop::new(Some(value));
    let _ = POSTPONED.try_with(|postponed| postponed.borrow_mut().extend(value.take()));
}

/// Does `work` on a deep stack: the one in use if it has room, and else a further one.
#[inline(always)]
pub fn run<T>(work: impl FnOnce() -> Run<T>) -> Run<T> {
    if BOUNDS.get().floor != 0 && has_room() { work() } else { switch(work) }
}

#[cold]
#[inline(never)]
fn switch<T>(work: impl FnOnce() -> Run<T>) -> Run<T> {
    struct Restore(Bounds);
    impl Drop for Restore {
        fn drop(&mut self) {
            BOUNDS.set(self.0);
        }
    }

    let Some(mut stack) = spare() else { return raise(Error::NoStack) };
    let (mark, floor) = (stack.base().get() - KEPT_BYTES, stack.limit().get() + MARGIN);
    let _outer = Restore(BOUNDS.replace(Bounds { mark, floor }));
    let result = corosensei::on_stack(&mut stack, || {
        let result = work();
        if BOUNDS.get().mark != mark {
            drop_postponed();
        }
        result
    });
    if BOUNDS.get().mark == mark {
        let _ = SPARE.try_with(|spare| spare.set(Some(stack)));
    }
    result
}

fn spare() -> Option<DefaultStack> {
    // A system that refuses so much address space may still grant less.
    let reserve = || (0..5).find_map(|halvings| DefaultStack::new(STACK_BYTES >> halvings).ok());
    SPARE.try_with(Cell::take).ok().flatten().or_else(reserve)
}

#[cold]
fn drop_postponed() {
    while let Ok(Some(value)) = POSTPONED.try_with(|postponed| postponed.borrow_mut().pop()) {
        drop(value);
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::{super::value::Value, *};

    #[test]
    fn a_long_chain_is_dropped_near_the_floor_without_passing_it() {
        let end = Rc::new(num_bigint::BigInt::ZERO);
        let near_the_floor = || {
            let chain = Value::chain(1, (0..100_000).map(Value::Int), Value::Big(end.clone()));
            let floor = position() - (64 << 10);
            BOUNDS.set(Bounds { mark: floor, floor });
            drop(chain);
            Ok(Rc::strong_count(&end))
        };
        assert_eq!(run(near_the_floor), Ok(2), "the end of the chain is postponed");
        assert_eq!(Rc::strong_count(&end), 1, "and dropped in the end");
    }
}
