//! Counts, and users' text as it may appear in a message or in a suggested command.

use std::fmt::{self, Display};

pub use oath_check::render::visible;

/// A number with its noun: `Count(1, "property", "properties")`.
pub struct Count(pub usize, pub &'static str, pub &'static str);

impl Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0, if self.0 == 1 { self.1 } else { self.2 })
    }
}

/// `text` as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(&visible(text)).expect("NUL was escaped").into_owned()
}

/// `text` as the last word of a command, where it must not be taken for a flag.
pub fn shell_operand(text: &str) -> String {
    format!("{}{}", if text.starts_with('-') { "-- " } else { "" }, shell_word(text))
}
