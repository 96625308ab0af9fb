//! What a running program needs. A built program gets only the files that it uses.

pub mod digest;
pub mod emit;
pub mod env;
pub mod fetch;
pub mod http;
pub mod launch;
pub mod prim;
pub mod readfile;
pub mod setting;
pub mod value;
