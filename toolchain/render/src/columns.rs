//! Lines up names, by the width that they take on a terminal.

use std::borrow::Cow;

use console::{Alignment, measure_text_width, pad_str};

/// One very long cell does not widen every row.
const WIDEST: usize = 32;

pub struct Column(usize);

impl Column {
    /// The column that fits most of `cells`.
    pub fn fitting<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        Self(cells.map(measure_text_width).filter(|&width| width <= WIDEST).max().unwrap_or(0))
    }

    pub fn pad<'a>(&self, cell: &'a str) -> Cow<'a, str> {
        pad_str(cell, self.0, Alignment::Left, None)
    }
}
