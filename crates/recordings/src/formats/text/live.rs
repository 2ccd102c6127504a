//! Lines of text that must be judged as they come, and not as a whole file.

use std::collections::VecDeque;
use std::io::{BufRead, ErrorKind};
use std::path::PathBuf;

use super::cell::{self, Cell, SPACES};
use crate::error::{Cause, Error, Parsed, Place, Result};

/// A longer line is not a row of samples.
const LONGEST_LINE: usize = 1 << 16;
/// Lines of titles that may come before the first number.
const TITLE_LINES: usize = 100;
/// This many values that rise evenly are a clock or an index, and this many lines alike are a table
/// and not a list of settings. No window is as short.
const SURE_ROWS: usize = 64;

/// The samples of a live stream of text, each as soon as its line ends. Only where rows also hold
/// words are the first 64 held back, to tell them from settings above a table.
///
/// Titles, comments and empty rows are passed over. A missing sample is an error, and so is a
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
    /// Whether the last line ended in a carriage return, which a line feed may complete.
    returned: bool,
    rows: Rows,
}

#[derive(Debug, Default)]
struct Rows {
    column: Option<usize>,
    line: u64,
    titles: usize,
    /// Whether a title or a decimal point has shown that commas part columns.
    commas_part: bool,
    /// The numbers of the latest lines above the table that also hold words, and their cell count.
    held: (Vec<f64>, usize),
    first: Vec<f64>,
    ready: VecDeque<f64>,
}

impl<R: BufRead> LiveText<R> {
    /// Reads the `column` with this index from 0, or the only one. Errors call the stream `name`.
    pub fn new(reader: R, name: impl Into<PathBuf>, column: Option<usize>) -> Self {
        Self {
            reader,
            name: name.into(),
            bytes: Vec::new(),
            returned: false,
            rows: Rows { column, ..Rows::default() },
        }
    }

    fn read(&mut self) -> Parsed<Option<f64>> {
        while self.rows.ready.is_empty() {
            self.rows.line += 1;
            if !self.read_line()? {
                self.rows.release()?;
                break;
            }
            self.rows.take(&String::from_utf8_lossy(&self.bytes))?;
        }
        Ok(self.rows.ready.pop_front())
    }

    /// Leaves the next line in `bytes`, if there is one, and waits for nothing past its end.
    fn read_line(&mut self) -> Parsed<bool> {
        self.bytes.clear();
        loop {
            let ready = match self.reader.fill_buf() {
                Ok([]) => return Ok(!self.bytes.is_empty()),
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                ready => ready?,
            };
            let start = usize::from(std::mem::take(&mut self.returned) && ready[0] == b'\n');
            let end = memchr::memchr2(b'\n', b'\r', &ready[start..]).map(|at| start + at);
            let line = &ready[start..end.unwrap_or(ready.len())];
            if self.bytes.len() + line.len() > LONGEST_LINE {
                return Err(self.rows.wrong("it is too long; send one sample a line"));
            }
            self.bytes.extend_from_slice(line);
            self.returned = end.is_some_and(|end| ready[end] == b'\r');
            let used = end.map_or(ready.len(), |end| end + 1);
            self.reader.consume(used);
            if end.is_some() {
                return Ok(true);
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

    fn take(&mut self, line: &str) -> Parsed<()> {
        let line = line.trim_start_matches('\u{feff}').trim_matches(' ');
        match (self.column, fast_float2::parse(line.trim_end_matches([',', ';', '\t']))) {
            (None | Some(0), Ok(sample)) if f64::is_finite(sample) => self.push(sample),
            _ if cell::is_blank(line) || cell::comment(line).is_some() => Ok(()),
            _ => self.take_cells(line),
        }
    }

    fn push(&mut self, sample: f64) -> Parsed<()> {
        self.held.0.clear();
        self.ready.push_back(sample);
        if self.first.len() < SURE_ROWS {
            self.first.push(sample);
            let step = (sample - self.first[0]) / (SURE_ROWS - 1) as f64;
            let even =
                self.first.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < 0.5 * step);
            if self.first.len() == SURE_ROWS && even {
                return Err(self.wrong("the values rise evenly, so they are a time or an index; choose the signal with --channel"));
            }
        }
        Ok(())
    }

    /// Takes the lines that were held back as rows.
    fn release(&mut self) -> Parsed<()> {
        std::mem::take(&mut self.held.0).into_iter().try_for_each(|sample| self.push(sample))
    }

    fn take_cells(&mut self, line: &str) -> Parsed<()> {
        let delimiter =
            b";\t|,".iter().copied().find(|mark| line.as_bytes().contains(mark)).unwrap_or(SPACES);
        let cells: Vec<_> = cell::split(line, delimiter).map(Cell::new).collect();
        let numbers = cells.iter().filter(|cell| matches!(cell, Cell::Number(_))).count();
        let quoted = || cell::excerpt(line);
        self.commas_part |= delimiter == b',' && (numbers == 0 || line.contains('.'));
        if delimiter == b',' && !self.commas_part && (cells.len(), numbers) == (2, 2) {
            let detail = format!(
                "{} may be two columns or a decimal comma; send a header row, or decimal points",
                quoted()
            );
            return Err(Cause::Ambiguous { place: Place::Line(self.line), detail });
        }
        if self.column.is_none() && numbers > 1 {
            return Err(self.wrong(format!(
                "{} holds several numbers; choose a column with --channel",
                quoted()
            )));
        }
        let missing = || self.wrong(format!("{} has no number where the sample belongs", quoted()));
        // A row of units may be all dashes.
        let has_words = cells.contains(&Cell::Text) || numbers == 0 && cells.len() > 1;
        let may_be_title = self.first.is_empty() && has_words && self.titles < TITLE_LINES;
        match cells.get(self.column.unwrap_or(0)) {
            Some(&Cell::Number(sample)) if sample.is_finite() && !may_be_title => self.push(sample),
            // A title may hold a number, as "Pump 3" does, and a row may hold words.
            Some(&Cell::Number(sample)) if sample.is_finite() => {
                if std::mem::replace(&mut self.held.1, cells.len()) != cells.len() {
                    self.held.0.clear();
                }
                self.held.0.push(sample);
                if self.held.0.len() < SURE_ROWS { Ok(()) } else { self.release() }
            }
            // Among rows that hold words, a mark for a missing value is no title.
            Some(Cell::Missing | Cell::Empty | Cell::Number(_))
                if numbers > 0 && !self.held.0.is_empty() =>
            {
                Err(missing())
            }
            _ if may_be_title => {
                self.held.0.clear();
                self.titles += 1;
                Ok(())
            }
            _ => Err(missing()),
        }
    }
}
