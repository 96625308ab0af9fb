//! Keeps terms and sentences to lines that a terminal shows whole.

use std::fmt::{self, Write};

use oath_syntax::{WIDTH, as_typed, layout};

use crate::proving::Input;

/// A term that starts further right than this goes under its label.
const LONGEST_LABEL: usize = 60;

/// `term` as `oath fmt` would lay it out if it started in column `indent`.
pub fn laid_out(term: &str, indent: usize) -> String {
    if indent + term.chars().count() <= WIDTH {
        return term.to_owned();
    }
    let lines = layout(term, WIDTH.saturating_sub(indent)).unwrap_or_else(|_| term.to_owned());
    lines.replace('\n', &format!("\n{:indent$}", ""))
}

/// Writes `label` and `term`, whose later lines stay clear of the label.
pub fn write_term(f: &mut impl Write, label: &str, term: &str) -> fmt::Result {
    let indent = label.chars().count();
    if indent > LONGEST_LABEL && indent + term.chars().count() > WIDTH {
        writeln!(f, "{}", label.trim_end())?;
        let margin = label.len() - label.trim_start().len();
        return write_term(f, &" ".repeat((margin + 2).min(LONGEST_LABEL)), term);
    }
    writeln!(f, "{label}{}", laid_out(term, indent))
}

/// Writes each name and its value.
pub fn write_values(f: &mut impl Write, label: &str, values: &[Input]) -> fmt::Result {
    values.iter().try_for_each(|it| write_pair(f, label, &it.name, "=", &it.value))
}

/// Writes `term`, then `word` and `value`, which go on a line of their own after a long term.
pub fn write_pair(
    f: &mut impl Write,
    label: &str,
    term: &str,
    word: &str,
    value: &str,
) -> fmt::Result {
    let (indent, value) = (label.chars().count(), &as_typed(value));
    if indent + term.chars().count() <= LONGEST_LABEL {
        return write_term(f, &format!("{label}{term} {word} "), value);
    }
    write_term(f, label, term)?;
    write_term(f, &format!("{:indent$}  {word} ", ""), value)
}

/// Writes `label` and `words`, broken at spaces.
pub fn write_sentence(f: &mut impl Write, label: &str, words: &str) -> fmt::Result {
    let indent = label.chars().count();
    let mut column = indent;
    f.write_str(label)?;
    for word in words.split(' ') {
        let length = word.chars().count();
        if column > indent && column + 1 + length > WIDTH {
            write!(f, "\n{:indent$}", "")?;
            column = indent;
        }
        let gap = usize::from(column > indent);
        write!(f, "{:gap$}{word}", "")?;
        column += gap + length;
    }
    writeln!(f)
}

/// `command`, then `term` as its last word. A long term is laid out inside its quotes.
pub fn command_on(command: &str, term: &str) -> String {
    let line = format!("{command} {}", crate::words::shell_operand(term));
    if line.chars().count() <= 2 * WIDTH - 20 {
        return line;
    }
    let lines = laid_out(&crate::words::visible(term), 4);
    format!("{command} \\\n   {}", shlex::try_quote(&lines).expect("NUL was escaped"))
}
