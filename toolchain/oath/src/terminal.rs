//! Shows a proof run while it goes on: verdicts on stdout, progress on stderr.

use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use oath_prover::Event;
use oath_scheduler::Farm;

use crate::{
    error::Result,
    output::{note, print, progress_bar},
    program::Program,
    proving::{Row, RowVerdict, Selection},
};

/// How long a log may stay silent while the prover works, where there is no terminal.
const QUIET_FOR: Duration = Duration::from_secs(10);

pub struct Live<'a> {
    program: &'a Program,
    farm: &'a Farm,
    json: bool,
    bar: ProgressBar,
    last_line: Instant,
    printed: Result<()>,
}

impl<'a> Live<'a> {
    pub fn new(selection: &Selection, program: &'a Program, farm: &'a Farm, json: bool) -> Self {
        let bar = progress_bar("proving", selection.rows());
        Self { program, farm, json, bar, last_line: Instant::now(), printed: Ok(()) }
    }

    pub fn show(&mut self, event: &Event, rows: &[Row]) {
        if let Event::Working(id) = event
            && let Some(naming) = self.program.names.naming(&id.definition)
        {
            self.bar.set_message(format!("{}.{}", naming.name, naming.prop_name(id.index)));
        }
        self.bar.inc(rows.len() as u64);
        // Once the farm stops, every open property is settled at once, and none of that is news.
        let is_news = |row: &&Row| {
            !(self.farm.has_stopped() && matches!(row.verdict, RowVerdict::NoVerdict { .. }))
        };
        let text: String =
            rows.iter().filter(|row| !self.json && is_news(row)).map(Row::with_next_step).collect();
        if !text.is_empty() && self.printed.is_ok() {
            self.printed = self.bar.suspend(|| print(text));
            self.last_line = Instant::now();
        } else if self.bar.is_hidden() && self.last_line.elapsed() >= QUIET_FOR {
            let (settled, total) = (self.bar.position(), self.bar.length().unwrap_or_default());
            note(format_args!("proving: {settled} of {total} settled; at {}", self.bar.message()));
            self.last_line = Instant::now();
        }
    }

    /// Clears the bar, and says whether every verdict could be printed.
    pub fn finish(self) -> Result<()> {
        self.bar.finish_and_clear();
        self.printed
    }
}
