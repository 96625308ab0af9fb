//! The content-addressed store and its journal. Internal to oath, with no stable interface.
