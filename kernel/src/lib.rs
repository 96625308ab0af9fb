//! The trusted kernel. Internal to oath, with no stable interface.

pub mod lang;
