//! Deterministic property tests and confinement. Internal to oath, with no stable interface.
