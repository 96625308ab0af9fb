//! Reads, elaborates and prints Oath source. Internal to oath, with no stable interface.
