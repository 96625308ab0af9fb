//! The farm against real Z3 and against stand-ins that misbehave.

mod answers;
mod cache;
mod dialogues;
mod faults;
mod signals;
mod stand_in;
mod support;
