//! The lemma library. Internal to oath, with no stable interface.
