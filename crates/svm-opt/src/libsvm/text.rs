//! The lines, numbers and sparse vectors that both formats are made of.

use std::fmt::Write as _;
use std::io::Read;

use bearingdx_core::{DMatrix, Error, Result, check};

const MOST_FEATURES: usize = 1 << 20;
const MOST_VALUES: usize = 1 << 28;

pub(super) fn read_all(mut reader: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).map_err(Error::other)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A line that holds something, without its comment.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    number: usize,
    pub(super) text: &'a str,
}

pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines =
        text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).enumerate();
    let lines = lines.map(|(index, line)| Line {
        number: index + 1,
        text: line.split('#').next().unwrap_or("").trim(),
    });
    lines.filter(|line| !line.text.is_empty())
}

impl Line<'_> {
    pub(super) fn error(self, word: &str, cause: &str) -> Error {
        let cause =
            if word.contains('\0') { "is not plain text: save the file as UTF-8" } else { cause };
        let word: String = word.chars().take(40).collect();
        Error::Data(format!("line {}: {word:?} {cause}", self.number))
    }

    pub(super) fn number(self, word: &str) -> Result<f64> {
        let number = word.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| self.error(word, "is not a finite number with a decimal point"))
    }

    pub(super) fn whole(self, word: &str) -> Result<i32> {
        let number = self.number(word)?;
        let whole = Some(number as i32).filter(|&whole| f64::from(whole) == number);
        whole.ok_or_else(|| self.error(word, "is not a whole number"))
    }
}

/// Sparse vectors on their way to a matrix.
#[derive(Default)]
pub(super) struct Vectors {
    entries: Vec<(usize, usize, f64)>,
    count: usize,
}

impl Vectors {
    /// Adds a vector written as `index:value` words.
    pub(super) fn push<'a>(
        &mut self,
        line: Line<'_>,
        words: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let mut last = 0;
        for word in words {
            let (index, value) =
                word.split_once(':').ok_or_else(|| line.error(word, "is not index:value"))?;
            last =
                match index.parse() {
                    Ok(index) if index > last && index <= MOST_FEATURES => index,
                    _ => return Err(line.error(
                        word,
                        "has a bad index: indices start at 1, rise along a line and end by 2^20",
                    )),
                };
            self.entries.push((last - 1, self.count, line.number(value)?));
        }
        self.count += 1;
        Ok(())
    }

    /// The vectors as columns of at least `features` rows.
    pub(super) fn into_matrix(self, features: usize) -> Result<DMatrix<f64>> {
        let rows = self.entries.iter().map(|entry| entry.0 + 1).fold(features.max(1), usize::max);
        check::that(self.count > 0, "the file holds no samples")?;
        check::count("samples x features", rows.saturating_mul(self.count), 1..=MOST_VALUES)?;
        let mut matrix = DMatrix::zeros(rows, self.count);
        self.entries.into_iter().for_each(|(row, column, value)| matrix[(row, column)] = value);
        Ok(matrix)
    }
}

/// Appends a vector's `index:value` words and ends the line. Zeros are left out, but for the last
/// feature of the `first` vector, which tells a reader how many there are.
pub(super) fn push_vector(text: &mut String, vector: &[f64], first: bool) {
    for (index, value) in vector.iter().enumerate() {
        if *value != 0.0 || (first && index + 1 == vector.len()) {
            let _ = write!(text, " {}:{value:?}", index + 1);
        }
    }
    text.push('\n');
}

/// The different labels in rising order, and each given label's place among them.
pub(super) fn classes_of(given: &[i32]) -> (Vec<i32>, Vec<usize>) {
    let mut labels = given.to_vec();
    labels.sort_unstable();
    labels.dedup();
    let classes = given.iter().map(|label| labels.partition_point(|other| other < label)).collect();
    (labels, classes)
}
