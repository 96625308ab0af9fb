//! The results of `keygen`.

use std::fmt;

use oath_workspace::{operations::keygen::Generated, words::visible};

use crate::{Report, Text};

impl Report for Generated {}

impl Text for Generated {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "wrote {} (keep it secret, and keep a copy) and {}",
            visible(&self.key_file),
            visible(&self.pub_file)
        )?;
        writeln!(f, "public key: {}", self.pubkey)
    }
}
