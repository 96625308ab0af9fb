//! Lets a signal stop the proof in hand, or end the wait for the next.

use std::{
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak},
    time::Duration,
};

use oath_scheduler::Farm;

#[derive(Default)]
pub struct Stopper {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    is_stopped: bool,
    farm: Weak<Farm>,
}

impl Stopper {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says whether this is the first time.
    pub fn stop(&self) -> bool {
        let mut state = self.state();
        state.farm.upgrade().inspect(|farm| farm.cancel());
        self.changed.notify_all();
        !std::mem::replace(&mut state.is_stopped, true)
    }

    pub fn watch(&self, farm: &Arc<Farm>) {
        let mut state = self.state();
        state.farm = Arc::downgrade(farm);
        if state.is_stopped {
            farm.cancel();
        }
    }

    /// Waits up to `time`, and says whether to stop.
    pub fn wait(&self, time: Duration) -> bool {
        let woken = self.changed.wait_timeout_while(self.state(), time, |state| !state.is_stopped);
        woken.map_or(true, |(state, _)| state.is_stopped)
    }
}
