//! Sets of a table's rows.

/// The most rows that a table has.
pub const ROWS: usize = 64 * WORDS;
const WORDS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bits([u64; WORDS]);

impl Bits {
    /// The rows below `count` that pass `test`.
    pub fn of(count: usize, test: impl Fn(usize) -> bool) -> Self {
        let mut words = [0; WORDS];
        (0..count).for_each(|row| words[row / 64] |= u64::from(test(row)) << (row % 64));
        Self(words)
    }

    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub fn has(self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn is_within(self, other: Self) -> bool {
        self.and(other) == self
    }

    pub fn rows(self) -> impl Iterator<Item = usize> {
        (0..ROWS).filter(move |row| self.has(*row))
    }

    /// About `count` rows, evenly spaced.
    pub fn spread(self, count: usize) -> impl Iterator<Item = usize> {
        self.rows().step_by((self.len() as usize / count).max(1))
    }
}
