//! The text of a failing branch and of a trace.

use std::fmt::{self, Formatter};

use oath_syntax::as_typed;

use super::model::{Branch, Trace, Transition, Unreached};
use crate::{
    layout::{write_pair, write_sentence, write_term, write_values},
    proving::Input,
    words::Count,
};

/// The most events that are shown at each end of a long trace.
const ENDS_SHOWN: usize = 15;

impl fmt::Display for Branch {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write_sentence(f, "  ", &format!("{}:", self.plan))?;
        for Input { name, value } in &self.unknowns {
            write_pair(f, "    with  ", name, "for", value)?;
        }
        self.when.iter().try_for_each(|condition| write_term(f, "    when  ", condition))?;
        self.know.iter().try_for_each(|fact| write_term(f, "    know  ", fact))?;
        write_term(f, "    need  ", &self.need)?;
        if !self.values.is_empty() {
            writeln!(f, "  These values meet what is known, and not what is needed:")?;
            write_values(f, "    ", &self.values)?;
        }
        let Some(Unreached { call, facts, values, tests }) = &self.unreached else { return Ok(()) };
        let (tests, what) = (Count(*tests as usize, "test", "tests"), facts.len());
        let what = ["this", "both of these", "all of these"][what.clamp(1, 3) - 1];
        let words =
            format!("Nothing known rules them out, yet {call} never met {what} in {tests}:");
        write_sentence(f, "  ", &words)?;
        facts.iter().try_for_each(|fact| write_term(f, "    ", fact))?;
        let is_news = |value: &&Input| self.values.iter().all(|known| known.name != value.name);
        values
            .iter()
            .filter(is_news)
            .try_for_each(|it| write_pair(f, "    here  ", &it.name, "=", &it.value))
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write_term(f, "  start  ", &as_typed(&self.start))?;
        let hidden = ENDS_SHOWN..self.steps.len().saturating_sub(ENDS_SHOWN);
        for (at, Transition { event, state, changes }) in self.steps.iter().enumerate() {
            if hidden.contains(&at) && hidden.len() > 1 {
                if at + 1 == hidden.end {
                    writeln!(f, "         … {} more, which --json lists, lead to", hidden.len())?;
                    write_term(f, "           ", &as_typed(state.as_deref().unwrap_or_default()))?;
                }
                continue;
            }
            write_term(f, &format!("{:>7}  ", at + 1), &as_typed(event))?;
            match state {
                None => writeln!(f, "           raises the error")?,
                Some(_) if changes.is_empty() => writeln!(f, "           changes nothing")?,
                Some(_) => write_values(f, "           ", changes)?,
            }
        }
        Ok(())
    }
}
