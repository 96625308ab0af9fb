//! What has been derived on this machine, kept in the user's cache under the definition's hash.

use oath_kernel::lang::Hash;
use oath_prover::PropertyId;
use oath_scheduler::Farm;
use serde::{Serialize, de::DeserializeOwned};

/// Another release may have other tests, or a mended kernel.
const VERSION: &str = concat!("oath-earned/1 ", env!("CARGO_PKG_VERSION"));

pub enum Memo {
    /// Which properties fail their tests.
    Tests(Hash),
    /// That the kernel made a theorem of a property.
    Theorem(PropertyId),
    /// Whether the prover shows that a function's calls of itself descend.
    Descent(Hash),
}

impl Memo {
    pub fn recall<T: DeserializeOwned>(&self, farm: &Farm) -> Option<T> {
        serde_json::from_slice(&farm.recall(&self.key())?).ok()
    }

    pub fn remember(&self, farm: &Farm, value: &impl Serialize) {
        let bytes = serde_json::to_vec(value).expect("plain data");
        if farm.recall(&self.key()).as_ref() != Some(&bytes) {
            farm.remember(self.key(), bytes);
        }
    }

    fn key(&self) -> [u8; 32] {
        let subject = match self {
            Self::Tests(hash) => format!("tests {hash}"),
            Self::Theorem(id) => format!("theorem {}.{}", id.definition, id.index),
            Self::Descent(hash) => format!("descent {hash}"),
        };
        Hash::of(format!("{VERSION} {subject}").as_bytes()).0
    }
}
