//! Reads a solver's reply. Anything unexpected is a fault, never an answer.

use crate::process::{Output, Stop};
use crate::{Answer, Query, Sexp, script};

/// An answer, with what the cache needs to know about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The answer.
    pub answer: Answer,
    /// The resource count.
    pub cost: u64,
    /// The model's values, if they were asked for and there is a model.
    pub values: Option<Vec<Sexp>>,
    /// Whether the solver hung after it answered. That counts once, and is not remembered.
    pub hung: bool,
}

impl Outcome {
    pub(crate) fn new(answer: Answer, cost: u64) -> Self {
        Self { answer, cost, values: None, hung: false }
    }

    /// An answer after which the solver said no more. Any core is then the whole query.
    pub(crate) fn before_hang(mut answer: Answer, query: &Query) -> Self {
        if let (Answer::Unsat { core }, true) = (&mut answer, query.core) {
            *core = script::assertion_names(&query.text);
        }
        Self { hung: true, ..Self::failed(answer, query) }
    }

    /// An attempt that ended without a resource count.
    pub fn failed(answer: Answer, query: &Query) -> Self {
        let free = matches!(answer, Answer::Fault(_) | Answer::Cancelled);
        Self::new(answer, if free { 0 } else { query.budget })
    }
}

/// Reads the reply to [`script::check`] and [`script::ASK_DETAILS`].
pub fn check(output: &Output, query: &Query) -> Outcome {
    if let Some(answer) = trouble(output) {
        return Outcome::failed(answer, query);
    }
    let outcome = match (&output.stop, output.stdout.trim()) {
        (Stop::Watchdog, "") => Some(Outcome::failed(Answer::TimedOut, query)),
        (Stop::Watchdog, said) => answer_before_hang(said, query),
        (_, said) => answer_with_details(said, query),
    };
    outcome.unwrap_or_else(|| Outcome::failed(unexpected(&output.stdout), query))
}

/// Reads a reply that is one word. With no count of resources, it holds for this budget alone.
pub fn bare_check(output: &Output, query: &Query) -> Outcome {
    let answer = trouble(output).unwrap_or_else(|| match output.stdout.trim() {
        "unsat" => Answer::Unsat { core: vec![] },
        "sat" => Answer::Sat,
        "unknown" => Answer::Incomplete,
        "" if output.stop == Stop::Watchdog => Answer::TimedOut,
        said => unexpected(said),
    });
    let hung = output.stop == Stop::Watchdog && answer != Answer::TimedOut;
    Outcome { hung, ..Outcome::failed(answer, query) }
}

fn answer_before_hang(said: &str, query: &Query) -> Option<Outcome> {
    let answer = match said {
        "unsat" => Answer::Unsat { core: vec![] },
        "sat" => Answer::Sat,
        "unknown" => Answer::TimedOut,
        _ => answer_with_details(said, query)?.answer,
    };
    Some(Outcome::before_hang(answer, query))
}

fn answer_with_details(said: &str, query: &Query) -> Option<Outcome> {
    let mut lines = said.splitn(3, '\n').map(str::trim_end);
    let (verdict, cost, reason) = (lines.next()?, lines.next()?, lines.next()?);
    let cost: u64 = info(cost, ":rlimit")?.parse().ok()?;
    let reason = info(reason, ":reason-unknown")?;
    let answer = match verdict {
        "unsat" => Answer::Unsat { core: vec![] },
        "sat" => Answer::Sat,
        "unknown" if reports_memory(&reason) => Answer::OutOfMemory,
        "unknown" if cost >= query.limit() || reason.contains("resource limit") => {
            Answer::OutOfBudget
        }
        // Z3 stops at a cap on instances by cancelling itself.
        "unknown" if reason.contains("cancel") && caps_instances(query) => Answer::Incomplete,
        "unknown" if ["cancel", "interrupt", "timeout"].iter().any(|w| reason.contains(w)) => {
            Answer::Fault(format!("the solver was interrupted: {}", excerpt(&reason)))
        }
        "unknown" => Answer::Incomplete,
        _ => return None,
    };
    Some(match answer {
        Answer::Unsat { .. } | Answer::Sat | Answer::Incomplete => Outcome::new(answer, cost),
        stopped => Outcome::failed(stopped, query),
    })
}

fn caps_instances(query: &Query) -> bool {
    query.options.iter().any(|(name, _)| name.ends_with("qi.max_instances"))
}

fn info(text: &str, keyword: &str) -> Option<String> {
    match only_list(text)?.as_slice() {
        [Sexp::Atom(key), Sexp::Atom(value)] if key == keyword => Some(value.clone()),
        _ => None,
    }
}

fn only_list(text: &str) -> Option<Vec<Sexp>> {
    match <[Sexp; 1]>::try_from(Sexp::parse_all(text)?) {
        Ok([Sexp::List(items)]) => Some(items),
        _ => None,
    }
}

/// Reads the reply to [`script::ASK_CORE`], which may name only the query's own assertions.
pub fn core(output: &Output, query: &Query) -> Result<Vec<String>, Answer> {
    let items = list(output)?;
    let known = script::assertion_names(&query.text);
    let find = |item: &Sexp| {
        let name = item.as_atom()?.trim_matches('|');
        known.iter().find(|known| known.trim_matches('|') == name).cloned()
    };
    let names: Option<Vec<String>> = items.iter().map(find).collect();
    let mut names = names.ok_or_else(|| unexpected(&output.stdout))?;
    names.sort();
    Ok(names)
}

/// Reads the reply to [`script::ask_values`]: `None` if the solver has no values to give.
pub fn values(output: &Output, count: usize) -> Result<Option<Vec<Sexp>>, Answer> {
    let value = |pair: Sexp| match pair {
        Sexp::List(mut pair) if pair.len() == 2 => pair.pop(),
        _ => None,
    };
    match list(output) {
        Ok(pairs) if pairs.len() == count => Ok(pairs.into_iter().map(value).collect()),
        Err(answer) if output.stop != Stop::Finished => Err(answer),
        _ => Ok(None),
    }
}

/// Reads the names of an unsat core, and sorts them.
pub(crate) fn names(output: &Output) -> Result<Vec<String>, Answer> {
    let mut names =
        Vec::from_iter(list(output)?.iter().filter_map(Sexp::as_atom).map(str::to_owned));
    names.sort_unstable();
    Ok(names)
}

/// Reads pairs of a symbol and an Int or a truth value. There are many, so this is one pass.
pub(crate) fn scalars(output: &Output) -> Result<Vec<Option<i128>>, Answer> {
    if let Some(answer) =
        trouble(output).or((output.stop == Stop::Watchdog).then_some(Answer::TimedOut))
    {
        return Err(answer);
    }
    let (mut values, mut depth, mut start) = (Vec::new(), 0_usize, 0);
    for (at, byte) in output.stdout.bytes().enumerate() {
        match (byte, depth) {
            (b'(', 1) => (depth, start) = (2, at),
            (b'(', _) => depth += 1,
            (b')', 2) => {
                let mut words = output.stdout[start..at]
                    .split([' ', '\n', '(', ')'])
                    .filter(|word| !word.is_empty())
                    .skip(1);
                values.push(match (words.next(), words.next()) {
                    (Some("true"), None) => Some(1),
                    (Some("false"), None) => Some(0),
                    (Some("-"), Some(digits)) => digits.parse().ok().map(|n: i128| -n),
                    (digits, _) => digits.and_then(|digits| digits.parse().ok()),
                });
                depth = 1;
            }
            (b')', _) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(values)
}

fn list(output: &Output) -> Result<Vec<Sexp>, Answer> {
    match trouble(output) {
        Some(answer) => Err(answer),
        None if output.stop == Stop::Watchdog && output.stdout.is_empty() => Err(Answer::TimedOut),
        None => only_list(&output.stdout).ok_or_else(|| unexpected(&output.stdout)),
    }
}

/// Whatever voids a reply, no matter what else it says.
fn trouble(output: &Output) -> Option<Answer> {
    let errors = || output.stdout.lines().filter(|line| line.trim_start().starts_with("(error"));
    // Z3 warns of patterns that it ignores, which can only lose a proof.
    let is_harmless = |line: &str| line.trim().is_empty() || line.starts_with("WARNING");
    let complaints = || errors().chain(output.stderr.lines().filter(|line| !is_harmless(line)));
    let first = complaints().find(|line| !reports_budget(line));
    Some(match (&output.stop, first) {
        (Stop::Cancelled, _) => Answer::Cancelled,
        (Stop::Stalled, _) => Answer::Fault(
            "the solver stalled: it timed out with no answer, and was not working".into(),
        ),
        (Stop::Flooded, _) => Answer::Fault("the solver printed without end".into()),
        _ if complaints().any(reports_memory) => Answer::OutOfMemory,
        (Stop::Died(how), None) => Answer::Fault(format!("the solver {how}")),
        (Stop::Died(how), Some(line)) => {
            Answer::Fault(format!("the solver {how}: {}", excerpt(line)))
        }
        (_, Some(line)) => Answer::Fault(format!("the solver reported: {}", excerpt(line))),
        (_, None) => complaints().next().map(|_| Answer::OutOfBudget)?,
    })
}

fn reports_budget(line: &str) -> bool {
    line.starts_with("(error") && (line.contains("resource limit") || line.ends_with("canceled\")"))
}

fn reports_memory(text: &str) -> bool {
    ["out of memory", "memout", "memory exceeded", "bad_alloc"].iter().any(|w| text.contains(w))
}

fn unexpected(said: &str) -> Answer {
    Answer::Fault(match said.trim() {
        "" => "the solver gave no answer".into(),
        said => format!("the solver's reply is not an answer: {}", excerpt(said)),
    })
}

/// The start of a solver's words, safe to print on one line of a terminal.
pub fn excerpt(text: &str) -> String {
    let mut shown = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = shown.by_ref().take(300).collect();
    if shown.next().is_some() { start + "…" } else { start }
}

#[cfg(test)]
mod fuzz;
