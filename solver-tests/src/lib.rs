//! End-to-end tests against real Z3 and faulty stand-ins, and benchmarks. Internal to oath, with no stable interface.
