//! Lines of text on standard input, which must be judged as they come and not as a whole file.

use anyhow::{Result, bail, ensure};

/// Lines of titles that may come before the first number.
const TITLE_LINES: usize = 100;
/// This many values that rise evenly are a clock or an index. No window is as short.
const CLOCK_ROWS: usize = 64;
/// How programs write a sample that they do not have.
const MISSING: [&str; 7] = ["", "-", "na", "n/a", "#n/a", "null", "none"];

#[derive(Default)]
pub(super) struct Rows {
    column: Option<usize>,
    titles: usize,
    /// Whether a title or a decimal point has shown that commas part columns.
    commas_part: bool,
    first: Vec<f64>,
}

impl Rows {
    pub(super) fn new(column: Option<usize>) -> Self {
        Self { column, ..Self::default() }
    }

    /// The sample in a line. `None` for a title or an empty line.
    pub(super) fn sample(&mut self, line: &str) -> Result<Option<f64>> {
        let line = line.trim_start_matches('\u{feff}').trim();
        let sample = match (self.column, line.trim_end_matches([',', ';']).parse()) {
            _ if line.is_empty() => return Ok(None),
            (None | Some(0), Ok(sample)) => sample,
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
            ensure!(
                self.first.len() < CLOCK_ROWS || !even,
                "the values rise evenly, so they are a time or an index; choose the signal with --channel"
            );
        }
        Ok(Some(sample))
    }

    fn cell(&mut self, line: &str) -> Result<Option<f64>> {
        let mark = [';', '\t', ','].into_iter().find(|&mark| line.contains(mark));
        let cells: Vec<&str> = mark
            .map_or_else(|| line.split_whitespace().collect(), |mark| line.split(mark).collect());
        let cells: Vec<&str> = cells.iter().map(|cell| cell.trim().trim_matches('"')).collect();
        // A comma that is left in a cell is a decimal comma.
        let number = |cell: &&str| cell.replace(',', ".").parse::<f64>().ok();
        let numbers = cells.iter().filter_map(number).count();
        self.commas_part |= mark == Some(',') && (numbers == 0 || line.contains('.'));
        if mark == Some(',') && !self.commas_part && (cells.len(), numbers) == (2, 2) {
            bail!(
                "{line:?} may be two columns or a decimal comma; send a header row, or decimal points"
            );
        }
        ensure!(
            self.column.is_some() || numbers < 2,
            "{line:?} holds several numbers; choose a column with --channel"
        );

        let chosen = cells.get(self.column.unwrap_or(0));
        // A title may hold a number, as "Pump 3" does.
        let is_title = self.first.is_empty()
            && cells
                .iter()
                .any(|cell| cell.starts_with(char::is_alphabetic) && number(cell).is_none());
        if let Some(sample) = chosen.and_then(number).filter(|_| !is_title) {
            return Ok(Some(sample));
        }
        let is_missing = |cell: &&str| {
            MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word)) && numbers + 1 == cells.len()
        };
        self.titles += 1;
        ensure!(
            self.first.is_empty() && self.titles <= TITLE_LINES && !chosen.is_some_and(is_missing),
            "{line:?} has no number where the sample belongs"
        );
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(column: Option<usize>, text: &str) -> Result<Vec<f64>> {
        let mut rows = Rows::new(column);
        text.lines().filter_map(|line| rows.sample(line).transpose()).collect()
    }

    #[test]
    fn rows_give_their_sample_or_the_cause() {
        for (column, text) in [
            (None, "\u{feff}accel\r\n\n1.5\r\n-2,\n"),
            (Some(1), "Pump 3\nt;a\n0;1,5\n0,1;-2;\n"),
            (Some(1), "t,a\n0,1.5\n1,-2\n"),
        ] {
            assert_eq!(read(column, text).unwrap(), [1.5, -2.0], "{text:?}");
        }
        let timed: String =
            (0..100).map(|row| format!("{:.3},0.5\n", f64::from(row) / 100.0)).collect();
        for (column, text, cause) in [
            (Some(0), timed.as_str(), "a time or an index"),
            (None, timed.as_str(), "--channel"),
            (Some(0), "0,125\n", "decimal comma"),
            (None, "n/a\n1\n", "no number"),
            (Some(1), "0.0,\n", "no number"),
            (None, "1\nend\n", "no number"),
        ] {
            assert!(read(column, text).unwrap_err().to_string().contains(cause), "{text:?}");
        }
    }
}
