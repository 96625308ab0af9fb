//! Spreads evaluation over the cores.

use std::{
    num::NonZero,
    sync::atomic::{AtomicUsize, Ordering},
};

use oath_kernel::lang::STACK_BYTES;

/// Applies `work` to each item, and gives the results in the items' order. The calling thread
/// takes part, so it needs [`STACK_BYTES`] of stack, and it does everything if no thread can start.
pub fn parallel_map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let drain = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claims.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(items.len());
    let mut results = crossbeam::scope(|scope| {
        let spawn = |_| scope.builder().stack_size(STACK_BYTES).spawn(|_| drain()).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut results = drain();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
    .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
