//! The rungs of effort. Every open property has a turn on one before any climbs to the next.

use crate::plan::Style;

/// What one turn on a property may spend and try. Work is about microseconds.
#[derive(Debug)]
pub struct Level {
    pub rank: u8,
    /// The work for proving.
    pub work: u64,
    /// The work for testing.
    pub testing: u64,
    /// The work for the solver's search for a counterexample through recursion.
    pub unrolling: u64,
    /// The longest chain of lemmas that may be discovered.
    pub depth: u8,
    /// How many inductions are tried with known lemmas, and how many with conjectures.
    pub schemes: usize,
    pub guided_schemes: usize,
    /// The resource limit for a goal without quantifiers.
    pub ground_budget: u64,
    /// The further styles in which the property's own cases are tried.
    pub styles: &'static [Style],
}

/// The cheap style that every case is tried in first.
pub const BRISK: Style =
    Style { fuel: 2, wide: false, patient: false, nonlinear: false, budget: 40_000 };
pub const PATIENT: Style = Style { patient: true, budget: 150_000, ..BRISK };
const WIDE: Style = Style { wide: true, budget: 80_000, ..BRISK };
const LONG: Style = Style { fuel: 4, budget: 2_000_000, ..PATIENT };

pub static LEVELS: [Level; 4] = [
    Level {
        rank: 0,
        work: 150_000,
        testing: 1_500,
        unrolling: 0,
        depth: 0,
        schemes: 3,
        guided_schemes: 0,
        ground_budget: 400_000,
        styles: &[],
    },
    Level {
        rank: 1,
        work: 350_000,
        testing: 30_000,
        unrolling: 0,
        depth: 1,
        schemes: 4,
        guided_schemes: 2,
        ground_budget: 400_000,
        styles: &[WIDE],
    },
    Level {
        rank: 2,
        work: 2_400_000,
        testing: 500_000,
        unrolling: 500_000,
        depth: 3,
        schemes: 6,
        guided_schemes: 3,
        ground_budget: 8_000_000,
        styles: &[WIDE, PATIENT],
    },
    Level {
        rank: 3,
        work: 24_000_000,
        testing: 6_000_000,
        unrolling: 8_000_000,
        depth: 5,
        schemes: 10,
        guided_schemes: 6,
        ground_budget: 80_000_000,
        styles: &[WIDE, PATIENT, LONG],
    },
];
