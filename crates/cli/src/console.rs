//! Results on standard output; progress and messages on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use bearingdx::Control;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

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
    /// have passed through [`safe`] or [`table`].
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

/// Text that a terminal shows and does not obey.
pub(crate) fn safe(text: &str) -> String {
    let is_command =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if is_command(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// Rows in aligned columns, each cell made [`safe`].
pub(crate) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    grid([header.map(String::from)].into_iter().chain(rows).map(Vec::from))
}

/// As [`table`], when the number of columns is not fixed.
pub(crate) fn grid(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(|row| row.iter().map(|cell| safe(cell)).collect()).collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| {
            format!("{cell}{}", " ".repeat(width + 2 - cell.chars().count()))
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
