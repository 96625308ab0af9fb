//! Proves the properties of Oath programs.
