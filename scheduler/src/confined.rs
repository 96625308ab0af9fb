//! Work on untrusted input runs in a process of its own, which can be stopped whatever it is doing.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, io, thread};

/// The exit status of a process that went past its memory limit.
pub const OUT_OF_MEMORY: i32 = 3;

/// A process can gain only some megabytes in this time.
const MEMORY_POLL: Duration = Duration::from_millis(10);

/// This program again, with the same arguments and the variable `mark` set.
///
/// It has a process group of its own, so that Ctrl-C reaches only its parent.
pub fn this_program(mark: &str) -> io::Result<Command> {
    let mut command = same_command()?;
    command.env(mark, "true").process_group(0);
    Ok(command)
}

/// Starts this program again in this process, which frees all that it holds. It returns only if it fails.
pub fn start_again() -> io::Error {
    same_command().map_or_else(|error| error, |mut command| command.exec())
}

fn same_command() -> io::Result<Command> {
    // The link still leads to this program after an upgrade has replaced its file.
    let link = Some(PathBuf::from("/proc/self/exe")).filter(|link| link.exists());
    let mut command = Command::new(link.map_or_else(env::current_exe, Ok)?);
    command.arg0(env::args_os().next().unwrap_or_default());
    command.args(env::args_os().skip(1));
    Ok(command)
}

/// How many bytes of this process are resident, where the system says.
pub fn resident() -> u64 {
    memory_stats::memory_stats().map_or(0, |used| used.physical_mem as u64)
}

/// Ends this process once more than `limit` bytes of it are resident.
///
/// A limit on address space would count the large stacks that are reserved and never touched.
pub fn limit_memory(limit: u64) -> io::Result<()> {
    let watch = move || {
        while resident() <= limit {
            thread::sleep(MEMORY_POLL);
        }
        signal_hook::low_level::exit(OUT_OF_MEMORY)
    };
    thread::Builder::new().spawn(watch).map(drop)
}
