//! Lines of text that must be judged as they come, and not as a whole file.

use std::io::{BufRead, Read};
use std::path::PathBuf;

use super::cell::{self, Cell, SPACES};
use crate::error::{Cause, Error, Parsed, Place, Result};

/// A longer line is not a row of samples.
const LONGEST_LINE: u64 = 1 << 16;
/// Lines of titles that may come before the first number.
const TITLE_LINES: usize = 100;
/// This many values that rise evenly are a clock or an index. No window is as short.
const CLOCK_ROWS: usize = 64;

/// The samples of a live stream of text, each as soon as its line ends.
///
/// Titles, comments and empty lines are passed over. A missing sample is an error, and so is a
/// column that turns out to be time or an index.
///
/// ```
/// let text = "time;accel\n0;1,5\n0,1;-2\n".as_bytes();
/// let samples = bearingdx_recordings::LiveText::new(text, "the logger", Some(1));
/// assert_eq!(samples.collect::<Result<Vec<_>, _>>()?, [1.5, -2.0]);
/// # Ok::<(), bearingdx_recordings::Error>(())
/// ```
#[derive(Debug)]
pub struct LiveText<R> {
    reader: R,
    name: PathBuf,
    bytes: Vec<u8>,
    rows: Rows,
}

#[derive(Debug, Default)]
struct Rows {
    column: Option<usize>,
    line: u64,
    titles: usize,
    /// Whether a title or a decimal point has shown that commas part columns.
    commas_part: bool,
    first: Vec<f64>,
}

impl<R: BufRead> LiveText<R> {
    /// Reads the `column` with this index from 0, or the only one. Errors call the stream `name`.
    pub fn new(reader: R, name: impl Into<PathBuf>, column: Option<usize>) -> Self {
        Self {
            reader,
            name: name.into(),
            bytes: Vec::new(),
            rows: Rows { column, ..Rows::default() },
        }
    }

    fn read(&mut self) -> Parsed<Option<f64>> {
        loop {
            self.bytes.clear();
            self.rows.line += 1;
            match (&mut self.reader).take(LONGEST_LINE).read_until(b'\n', &mut self.bytes)? as u64 {
                0 => return Ok(None),
                LONGEST_LINE => {
                    return Err(self.rows.wrong(
                        "it is too long; send one sample a line, each ending in a line feed",
                    ));
                }
                _ => {}
            }
            if let Some(sample) = self.rows.sample(&String::from_utf8_lossy(&self.bytes))? {
                return Ok(Some(sample));
            }
        }
    }
}

impl<R: BufRead> Iterator for LiveText<R> {
    type Item = Result<f64>;

    fn next(&mut self) -> Option<Result<f64>> {
        self.read().map_err(|cause| Error::new(&self.name, cause)).transpose()
    }
}

impl Rows {
    fn wrong(&self, detail: impl Into<String>) -> Cause {
        Cause::malformed(Place::Line(self.line), detail)
    }

    /// The sample in a line. `None` for a title, a comment or an empty line.
    fn sample(&mut self, line: &str) -> Parsed<Option<f64>> {
        let line = line.trim_start_matches('\u{feff}').trim_matches([' ', '\r', '\n']);
        let sample =
            match (self.column, fast_float2::parse(line.trim_end_matches([',', ';', '\t']))) {
                (None | Some(0), Ok(sample)) if f64::is_finite(sample) => sample,
                _ if line.trim().is_empty() || cell::comment(line).is_some() => return Ok(None),
                _ => match self.cell(line)? {
                    Some(sample) => sample,
                    None => return Ok(None),
                },
            };
        if self.first.len() < CLOCK_ROWS {
            self.first.push(sample);
            let step = (sample - self.first[0]) / (CLOCK_ROWS - 1) as f64;
            let even =
                self.first.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < 0.5 * step);
            if self.first.len() == CLOCK_ROWS && even {
                return Err(self.wrong("the values rise evenly, so they are a time or an index; choose the signal with --channel"));
            }
        }
        Ok(Some(sample))
    }

    fn cell(&mut self, line: &str) -> Parsed<Option<f64>> {
        let delimiter =
            b";\t|,".iter().copied().find(|mark| line.as_bytes().contains(mark)).unwrap_or(SPACES);
        let cells: Vec<_> = cell::split(line, delimiter).map(Cell::new).collect();
        let (numbers, quoted) = (
            cells.iter().filter(|cell| matches!(cell, Cell::Number(_))).count(),
            cell::excerpt(line),
        );
        self.commas_part |= delimiter == b',' && (numbers == 0 || line.contains('.'));
        if delimiter == b',' && !self.commas_part && (cells.len(), numbers) == (2, 2) {
            let detail = format!(
                "{quoted} may be two columns or a decimal comma; send a header row, or decimal points"
            );
            return Err(Cause::Ambiguous { place: Place::Line(self.line), detail });
        }
        if self.column.is_none() && numbers > 1 {
            return Err(self
                .wrong(format!("{quoted} holds several numbers; choose a column with --channel")));
        }
        // A title may hold a number, as "Pump 3" does.
        let is_title =
            self.first.is_empty() && cells.contains(&Cell::Text) && self.titles < TITLE_LINES;
        match cells.get(self.column.unwrap_or(0)) {
            Some(&Cell::Number(sample)) if sample.is_finite() && !is_title => Ok(Some(sample)),
            _ if is_title => {
                self.titles += 1;
                Ok(None)
            }
            _ => Err(self.wrong(format!("{quoted} has no number where the sample belongs"))),
        }
    }
}
