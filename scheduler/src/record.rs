//! Which outcomes are cached, under which key, for which budgets, and in what form.

use crate::cache::{Cache, Entry, Key, digest};
use crate::reply::Outcome;
use crate::{Answer, Query, Sexp};

/// Where one query's outcome is kept.
pub struct Slot<'a> {
    query: &'a Query,
    budget: u32,
    /// For answers, which depend on the goal alone.
    goal: Key,
    /// For time-outs and lack of memory, which depend on every limit too.
    pub attempt: Key,
    wants_values: bool,
}

impl<'a> Slot<'a> {
    pub fn new(
        solver: &Key,
        memory_mb: u64,
        settings: &str,
        query: &'a Query,
        terms: &[String],
    ) -> Self {
        let mut parts = vec![b"goal", &solver[..], settings.as_bytes(), query.text.as_bytes()];
        parts.extend(terms.iter().map(String::as_bytes));
        let goal = digest(&parts);
        let budget = u32::try_from(query.limit()).unwrap_or(u32::MAX);
        let limits = format!("{budget} {} {memory_mb}", query.watchdog.as_nanos());
        let attempt = digest(&[b"attempt", &goal, limits.as_bytes()]);
        Self { query, budget, goal, attempt, wants_values: !terms.is_empty() }
    }

    pub fn load(&self, cache: &Cache) -> Option<Outcome> {
        let read = |key| decode(&cache.get(key, self.budget)?, self.query);
        read(&self.goal).or_else(|| if self.query.replay { None } else { read(&self.attempt) })
    }

    pub fn save(&self, cache: &Cache, outcome: &Outcome) {
        let exact = self.budget..=self.budget;
        let (key, budgets) = match outcome.answer {
            _ if outcome.hung => return,
            Answer::Fault(_) | Answer::Cancelled => return,
            Answer::TimedOut | Answer::OutOfMemory if self.query.replay => return,
            Answer::TimedOut | Answer::OutOfMemory => (self.attempt, exact),
            // Reading values spends resources that the cost does not count.
            _ if self.wants_values => (self.goal, exact),
            Answer::OutOfBudget => (self.goal, 0..=self.budget),
            // A run that never met its limit goes the same way under any limit above its cost.
            _ => match u32::try_from(outcome.cost) {
                Ok(cost) if cost < self.budget => (self.goal, cost + 1..=u32::MAX),
                _ => (self.goal, exact),
            },
        };
        cache.put(key, Entry { budgets, value: encode(outcome).into_bytes() });
    }
}

/// Reads what [`encode`] wrote of an outcome of `query`.
fn decode(bytes: &[u8], query: &Query) -> Option<Outcome> {
    let mut fields = str::from_utf8(bytes).ok()?.splitn(3, ' ');
    let (kind, cost) = (fields.next()?, fields.next()?.parse().ok()?);
    let items = match fields.next() {
        Some(text) => Some(Sexp::parse_all(text)?),
        None => None,
    };
    let outcome = match kind {
        "unsat" => {
            let core = items.iter().flatten().map(Sexp::to_string).collect();
            return Some(Outcome::new(Answer::Unsat { core }, cost));
        }
        "sat" => Outcome::new(Answer::Sat, cost),
        "incomplete" => Outcome::new(Answer::Incomplete, cost),
        "budget" => Outcome::failed(Answer::OutOfBudget, query),
        "time" => Outcome::failed(Answer::TimedOut, query),
        "memory" => Outcome::failed(Answer::OutOfMemory, query),
        _ => return None,
    };
    Some(Outcome { values: items, ..outcome })
}

/// The kind of answer, its cost, then any core or values, with spaces between.
fn encode(outcome: &Outcome) -> String {
    let (kind, core) = match &outcome.answer {
        Answer::Unsat { core } => ("unsat", core.as_slice()),
        Answer::Sat => ("sat", &[][..]),
        Answer::Incomplete => ("incomplete", &[][..]),
        Answer::OutOfBudget => ("budget", &[][..]),
        Answer::TimedOut => ("time", &[][..]),
        Answer::OutOfMemory => ("memory", &[][..]),
        Answer::Fault(_) | Answer::Cancelled => ("none", &[][..]),
    };
    let mut fields = vec![kind.to_owned(), outcome.cost.to_string()];
    fields.extend(core.iter().cloned());
    fields.extend(outcome.values.iter().flatten().map(Sexp::to_string));
    fields.join(" ")
}
