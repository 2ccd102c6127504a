//! Results on standard output; progress and messages on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use bearingdx::Control;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::text::safe;

/// Work that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

pub(crate) struct Console {
    pub(crate) json: bool,
    pub(crate) seed: u64,
    bar: OnceLock<ProgressBar>,
}

impl Console {
    pub(crate) fn new(json: bool, seed: u64) -> Self {
        Self { json, seed, bar: OnceLock::new() }
    }

    /// Shows the work's progress, if standard error is a terminal.
    pub(crate) fn control(&self) -> Control {
        let style = ProgressStyle::with_template("{msg:30} {wide_bar} {percent:>3}%")
            .unwrap_or(ProgressStyle::default_bar());
        let (bar, start) = (
            self.bar.get_or_init(|| ProgressBar::no_length().with_style(style)).clone(),
            Instant::now(),
        );
        if bar.is_hidden() {
            return Control::default();
        }
        Control::observed(move |progress| {
            if start.elapsed() > PATIENCE {
                bar.update(|state| {
                    state.set_len(progress.total as u64);
                    state.set_pos(progress.done as u64);
                });
                bar.set_message(progress.stage);
            }
        })
    }

    fn clear(&self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }

    /// Prints a result: `value` with `--json`, and otherwise `text`, in which users' own words must
    /// have passed through [`safe`] or [`table`](crate::text::table).
    pub(crate) fn print(
        &self,
        value: &impl Serialize,
        text: impl FnOnce() -> String,
    ) -> anyhow::Result<()> {
        self.clear();
        let text = if self.json { serde_json::to_string(value)? } else { text() };
        let mut out = io::stdout().lock();
        writeln!(out, "{}", text.trim_end())?;
        Ok(out.flush()?)
    }

    pub(crate) fn note(&self, message: impl Display) {
        self.tell("note", message);
    }

    pub(crate) fn error(&self, error: impl Display) {
        self.tell("error", format_args!("{error:#}"));
    }

    fn tell(&self, kind: &str, message: impl Display) {
        self.clear();
        // With standard error gone there is nobody left to tell.
        let _ = writeln!(io::stderr(), "{kind}: {}", safe(&message.to_string()));
    }
}
