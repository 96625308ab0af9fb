//! The `oath` executable.

/// Building terms is mostly allocation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    oath::run(std::env::args_os())
}
