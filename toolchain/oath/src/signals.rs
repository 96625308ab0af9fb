//! Turns Ctrl-C into a request to stop.

use std::thread;

use oath_workspace::{Error, Result};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    iterator::{Handle, Signals},
};

/// While this lives, SIGINT or SIGTERM cancels the work, and a second one ends the process.
pub struct CancelOnSignal(Handle);

impl CancelOnSignal {
    /// `cancel` says whether there was still something to cancel.
    pub fn new(cancel: impl Fn() -> bool + Send + 'static) -> Result<Self> {
        let mut signals = Signals::new([SIGINT, SIGTERM]).map_err(Error::System)?;
        let handle = signals.handle();
        let listen = move || {
            for signal in signals.forever().filter(|_| !cancel()) {
                drop(signal_hook::low_level::emulate_default_handler(signal));
            }
        };
        thread::Builder::new().spawn(listen).map_err(Error::System)?;
        Ok(Self(handle))
    }
}

impl Drop for CancelOnSignal {
    fn drop(&mut self) {
        self.0.close();
    }
}
