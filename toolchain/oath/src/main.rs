//! The `oath` executable.

fn main() -> std::process::ExitCode {
    oath::run(std::env::args_os())
}
