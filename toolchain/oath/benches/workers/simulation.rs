//! Plays a trace on more machines. Each step takes the first that is free, in order of arrival.

use std::{cmp::Reverse, collections::BinaryHeap, time::Duration};

use crate::trace::Turn;

/// What a task is taken to spend on the network: to the worker, one question, and back.
const LATENCY: Duration = Duration::from_millis(2);

#[derive(Clone, Copy)]
pub struct Machines {
    pub workers: usize,
    /// The run's own.
    pub cores: usize,
}

/// The seconds until the last turn ends.
pub fn makespan(turns: &[Turn], Machines { workers, cores }: Machines) -> f64 {
    let mut free_at =
        [cores, workers].map(|count| BinaryHeap::from(vec![Reverse(Duration::ZERO); count]));
    let mut missing = Vec::from_iter(turns.iter().map(|turn| turn.after.len()));
    let mut waiting = vec![Vec::new(); turns.len()];
    for (at, turn) in turns.iter().enumerate() {
        turn.after.iter().for_each(|earlier| waiting[*earlier].push(at));
    }
    let first = (0..turns.len()).filter(|at| missing[*at] == 0);
    let mut ready = BinaryHeap::from_iter(first.map(|at| Reverse((Duration::ZERO, at, 0))));
    let mut last = Duration::ZERO;
    while let Some(Reverse((now, at, next))) = ready.pop() {
        last = now;
        let Some(step) = turns[at].steps.get(next) else {
            for &later in &waiting[at] {
                missing[later] -= 1;
                ready.extend((missing[later] == 0).then_some(Reverse((now, later, 0))));
            }
            continue;
        };
        let mut machine = free_at[usize::from(step.is_search)].peek_mut().unwrap();
        let latency = LATENCY * u32::from(step.is_search);
        machine.0 = machine.0.max(now) + Duration::from_secs_f64(step.seconds) + latency;
        ready.push(Reverse((machine.0, at, next + 1)));
    }
    assert!(missing.iter().all(|count| *count == 0), "the trace has a circle");
    last.as_secs_f64()
}
