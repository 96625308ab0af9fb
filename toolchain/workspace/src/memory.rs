//! One account of memory for all that a job does: what this process holds.
//!
//! Each phase has limits of its own, which decide verdicts and are the same on every machine. This
//! one decides none. It stops the job, with its work saved, before the system would kill it.

use std::{sync::LazyLock, thread, time::Duration};

use oath_scheduler::confined::resident;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// Most commands end before the first look.
const POLL: Duration = Duration::from_millis(50);

/// Three quarters of what the machine or its container has. The solvers need the rest.
static USUAL_LIMIT: LazyLock<u64> = LazyLock::new(|| {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(ram);
    let total = system.cgroup_limits().map_or(system.total_memory(), |it| it.total_memory);
    Some(total / 4 * 3).filter(|limit| *limit > 0).unwrap_or(u64::MAX)
});

/// Calls `stop` with the reason once this process holds more than `limit` bytes, or the usual limit.
///
/// The watch ends when `is_wanted` says no.
pub fn watch(
    limit: Option<u64>,
    is_wanted: impl Fn() -> bool + Send + 'static,
    stop: impl FnOnce(&str) + Send + 'static,
) {
    let watch = move || {
        thread::sleep(POLL);
        while is_wanted() {
            let limit = limit.unwrap_or_else(|| *USUAL_LIMIT);
            if resident() > limit {
                let megabytes = limit >> 20;
                return stop(&format!(
                    "stopping, since oath holds more than its limit of {megabytes} MiB of memory; \
                     give it fewer definitions at once, a lower -j or a higher --memory-limit"
                ));
            }
            thread::sleep(POLL);
        }
    };
    // A job that cannot have this thread will say so when it needs one for its work.
    thread::Builder::new().name("oath-memory".into()).spawn(watch).ok();
}
