//! `oath hint`.

use oath_render::Status;
use oath_workspace::{
    Result,
    operations::hint::{Request, hint},
};

use crate::call::Call;

/// Give a property's search a helping fact, which it proves first and then uses
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath hint reverse involution append.associative
  oath hint reverse involution '(prop unit [(xs (List Int))] (== (append xs (Nil)) xs))'
  oath hint reverse
  oath hint --clear reverse involution")]
pub struct Args {
    /// The function [default: list the hints of all]
    pub name: Option<String>,
    /// One of its properties
    pub property: Option<String>,
    /// A (prop ...) form, NAME.PROPERTY, or NAME for all of its properties
    pub lemma: Option<String>,
    /// Remove the hints of the function, or of the property
    #[arg(long, requires = "name", conflicts_with = "lemma")]
    pub clear: bool,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let Args { name, property, lemma, clear } = args;
    call.show(|job| hint(job, &Request { name, property, lemma, clear }))
}
