//! Shows a job while it goes on: verdicts on stdout, progress and warnings on stderr.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use oath_render::{note, print};
use oath_workspace::{Error, Event, Progress, proving::Row};

use crate::signals::CancelOnSignal;

/// How long a log may stay silent while the prover works, where there is no terminal.
const QUIET_FOR: Duration = Duration::from_secs(10);

/// What is shown beside the progress bar.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Live {
    #[default]
    Nothing,
    /// A line now and then, for a log.
    Heartbeat,
    /// That, and each verdict as it arrives.
    Verdicts,
}

pub struct Terminal {
    live: Live,
    bar: Option<ProgressBar>,
    last_line: Instant,
    is_reading: bool,
    signals: Option<CancelOnSignal>,
    error: Option<Error>,
}

impl Terminal {
    pub fn new(live: Live) -> Self {
        Self {
            live,
            bar: None,
            last_line: Instant::now(),
            is_reading: true,
            signals: None,
            error: None,
        }
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Progress(progress) => self.progress(progress),
            Event::Verdicts(rows) if self.live == Live::Verdicts && self.error.is_none() => {
                let text: String = rows.iter().map(Row::with_next_step).collect();
                self.error = self.above_bar(|| print(text)).err();
                self.last_line = Instant::now();
            }
            Event::Verdicts(_) => {}
            Event::OutOfMemory(why) => {
                self.end_if_reading(why);
                self.show(Event::Warning(why));
            }
            Event::Warning(warning) => self.above_bar(|| note(format_args!("warning: {warning}"))),
            Event::Cancellable(job) => {
                self.is_reading = false;
                match CancelOnSignal::new(move || job.cancel()) {
                    Ok(signals) => self.signals = Some(signals),
                    Err(error) => self.error = Some(error),
                }
            }
        }
    }

    /// Until a job can be cancelled it has nothing to save, and Ctrl-C would end it here too.
    pub fn end_if_reading(&self, why: &str) {
        if self.is_reading {
            self.above_bar(|| note(format_args!("error: {why}")));
            std::process::exit(1)
        }
    }

    /// Clears the bar, and gives the first thing that went wrong.
    pub fn finish(&mut self) -> Option<Error> {
        self.clear();
        (self.is_reading, self.signals) = (false, None);
        self.error.take()
    }

    fn progress(&mut self, Progress { stage, done, total, subject }: Progress) {
        if done >= total {
            return self.clear();
        }
        let bar = self.bar.get_or_insert_with(new_bar);
        if !bar.is_hidden() {
            bar.set_prefix(stage);
            bar.set_length(total as u64);
            bar.set_position(done as u64);
            bar.set_message(subject.to_owned());
        } else if self.live != Live::Nothing
            && !subject.is_empty()
            && self.last_line.elapsed() >= QUIET_FOR
        {
            note(format_args!("{stage}: {done} of {total} settled; at {subject}"));
            self.last_line = Instant::now();
        }
    }

    fn clear(&mut self) {
        self.bar.take().iter().for_each(ProgressBar::finish_and_clear);
    }

    fn above_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

/// A bar on stderr that shows only on a terminal.
fn new_bar() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{prefix} [{bar:24}] {pos}/{len} {elapsed} {wide_msg}");
    let bar = ProgressBar::new(0)
        .with_style(style.expect("the template is well formed").progress_chars("=> "));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}
