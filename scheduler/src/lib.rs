//! The solver farm and its goal cache. Internal to oath, with no stable interface.
