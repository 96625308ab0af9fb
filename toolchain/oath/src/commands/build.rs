//! `oath build`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{
    Error, Result,
    operations::{
        build::build,
        library::{Request, library},
    },
};

use crate::call::Call;

/// Compile a program to a native executable, or functions to a Rust or C library
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  oath build greet && ./greet world
  oath build greet -o bin/hello
  oath build --lib invoice share -o shop
  oath build --lib --c invoice -o shop")]
pub struct Args {
    /// A function of type (-> (List Str) Str) or (-> Request Response), optionally with a record of
    /// capabilities first. With --lib, any functions over plain data
    #[arg(required = true, value_name = "NAME")]
    pub names: Vec<String>,
    /// The file to write [default: NAME]. With --lib, the crate's folder
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Write a Rust crate with these functions
    #[arg(long, requires = "output")]
    pub lib: bool,
    /// Let the crate also build a shared library that takes and gives JSON, and write its C header
    #[arg(long, requires = "lib")]
    pub c: bool,
    /// The crate's name [default: its folder's]
    #[arg(long, requires = "lib", value_name = "WORD")]
    pub crate_name: Option<String>,
    /// Compiled dependencies are kept in DIR/build [default: OATH_CACHE, else the platform's]
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
}

pub fn run(Args { names, output, lib, c, crate_name, cache }: Args, call: Call) -> Result<Status> {
    let call = call.cache(cache);
    match (&names[..], output) {
        (_, Some(folder)) if lib => {
            call.show(|job| library(job, Request { names, folder, crate_name, for_c: c }))
        }
        ([name], output) => call.show(|job| build(job, name, output)),
        _ => Err(Error::Refused("an executable has one entry; --lib takes several".to_owned())),
    }
}
