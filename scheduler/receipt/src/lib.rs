//! The solver's `unsat`, as a value that only the farm can make. Internal to oath, with no stable
//! interface.
//!
//! The kernel must not know the farm, nor the farm the kernel, so the one thing that passes between
//! them lives here.

use std::sync::atomic::{AtomicBool, Ordering};

/// That the solver found a text unsatisfiable.
#[derive(Debug)]
pub struct Unsat(String);

impl Unsat {
    /// Whether it is about exactly this text.
    pub fn answers(&self, text: &str) -> bool {
        self.0 == text
    }
}

/// The right to make an [`Unsat`]. A process has one, and no farm starts without it.
#[derive(Debug)]
pub struct Issuer(());

impl Issuer {
    /// The issuer, the first time that anything asks.
    pub fn take() -> Option<Self> {
        static TAKEN: AtomicBool = AtomicBool::new(false);
        (!TAKEN.swap(true, Ordering::Relaxed)).then_some(Self(()))
    }

    /// Vouches that the solver answered `unsat` to `text`.
    pub fn unsat(&self, text: String) -> Unsat {
        Unsat(text)
    }
}

#[test]
fn there_is_one_issuer_and_its_word_is_about_one_text() {
    let unsat = Issuer::take().unwrap().unsat("(assert false)".into());
    assert!(Issuer::take().is_none());
    assert!(unsat.answers("(assert false)") && !unsat.answers("(assert true)"));
}
