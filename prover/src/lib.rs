//! Untrusted proof and counterexample search. Internal to oath, with no stable interface.
