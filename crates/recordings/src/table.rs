//! Tables with a row for each file, as people and spreadsheets save them: any common separator,
//! titles above the header, any letter case, remarks and empty rows.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use csv::StringRecord;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Cause, Error, Parsed, Place, Result};
use crate::typed::{self, Typed};
use crate::{limits, names};

/// How many lines of titles may stand above the header.
const TITLE_LINES: usize = 100;

/// What a spreadsheet would run as a formula, and the reader would skip as a remark.
const GUARDED: [char; 7] = ['=', '+', '-', '@', '#', '\t', '\r'];

/// A cell for a CSV file. An apostrophe keeps a spreadsheet from running it as a formula, and
/// [`Row::text`] takes that off again.
pub fn escape(cell: &str) -> String {
    let is_risky = cell.trim_start_matches('\'').starts_with(GUARDED);
    format!("{}{cell}", if is_risky { "'" } else { "" })
}

/// A table that has a column named `file`.
#[derive(Debug)]
pub struct Table {
    path: PathBuf,
    pub(crate) header: StringRecord,
    pub(crate) keys: Vec<String>,
    rows: Vec<(u64, StringRecord)>,
}

/// One row of a [`Table`].
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    pub(crate) table: &'a Table,
    pub(crate) cells: &'a StringRecord,
    pub(crate) place: Place,
}

/// A table's file, within the size limit of a manifest.
pub(crate) fn read(path: &Path) -> Parsed<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limits::MANIFEST.most + 1).read_to_end(&mut bytes)?;
    limits::MANIFEST.check(bytes.len() as u64)?;
    Ok(bytes)
}

impl Table {
    /// Reads a table. `columns` are the names that it may have, in lower case, by which its header
    /// is found.
    pub fn open(path: impl AsRef<Path>, columns: &[&str]) -> Result<Self> {
        let path = path.as_ref();
        read(path)
            .and_then(|bytes| Self::parse(&bytes, path, columns, "table"))
            .map_err(|cause| Error::new(path, cause))
    }

    pub(crate) fn parse(bytes: &[u8], path: &Path, columns: &[&str], kind: &str) -> Parsed<Self> {
        let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if let Some(line) = text.lines().position(|line| damaged && line.contains('\u{fffd}')) {
            let detail = format!("is not UTF-8 text; save the {kind} as \"CSV UTF-8\"");
            return Err(Cause::malformed(Place::Line(line as u64 + 1), detail));
        }
        let (start, skipped, delimiter) = find_header(&text, columns).ok_or_else(|| {
            Cause::Empty(format!("is not a {kind}: no header row has a column named \"file\""))
        })?;
        let body = &text[start..];
        let mut rows = records(body, delimiter).map(|(line, cells)| (line + skipped, cells));
        let (header_line, header) = rows.next().unwrap_or_default();
        let keys: Vec<_> = header.iter().map(key).collect();
        let is_repeated = |column: &&&str| keys.iter().filter(|key| key == *column).count() > 1;
        if let Some(column) = columns.iter().find(is_repeated) {
            let detail = format!("two columns are named {column:?}");
            return Err(Cause::malformed(Place::Line(header_line), detail));
        }
        let file = keys.iter().position(|key| key == "file").unwrap_or(0);
        let is_data = |(_, cells): &(u64, StringRecord)| {
            let first = cells.get(0).unwrap_or_default();
            let remark = first == "#" || first.starts_with("# ") || first.starts_with("```");
            let header_again = cells.iter().map(key).eq(keys.iter().cloned());
            let is_sum =
                cells.get(file).is_some_and(|file| clean(file).eq_ignore_ascii_case("total"));
            !(remark || header_again || is_sum || cells.iter().all(|cell| clean(cell).is_empty()))
        };
        Ok(Self { rows: rows.filter(is_data).collect(), path: path.into(), header, keys })
    }

    /// The rows that hold data.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows.iter().map(|(line, cells)| Row { table: self, cells, place: Place::Line(*line) })
    }

    /// The place of the column with exactly this title.
    pub fn column_named(&self, title: &str) -> Option<usize> {
        self.header.iter().position(|cell| clean(cell) == title)
    }
}

impl Row<'_> {
    /// An error that names the file and this row's line.
    pub fn error(&self, detail: impl Into<String>) -> Error {
        Error::new(&self.table.path, self.wrong(detail))
    }

    /// The cell in a column, which must not be empty.
    pub fn required(&self, column: &str) -> Result<String> {
        self.name(column)
            .ok_or_else(|| self.error(format!("the {column} column is missing or empty")))
    }

    /// The finite number in the column at this place, with either decimal mark.
    pub fn number_at(&self, column: usize) -> Result<f64> {
        let cell = clean(self.cells.get(column).unwrap_or_default());
        match typed::number(cell, false) {
            Typed::Number(number) if number.is_finite() => Ok(number),
            _ => Err(self.error(format!("{cell:?} is not a finite number"))),
        }
    }

    pub(crate) fn wrong(&self, detail: impl Into<String>) -> Cause {
        Cause::malformed(self.place, detail)
    }

    /// The cell in a column, unless it is empty.
    pub fn text(&self, column: &str) -> Option<String> {
        let cell = clean(self.cells.get(self.table.keys.iter().position(|key| key == column)?)?);
        // An apostrophe keeps a spreadsheet from reading a cell as a formula.
        let guarded = cell
            .strip_prefix('\'')
            .filter(|rest| rest.trim_start_matches('\'').starts_with(GUARDED));
        Some(guarded.unwrap_or(cell).to_string()).filter(|cell| !cell.is_empty())
    }

    /// Text in one Unicode form, since systems differ in how they write an accent.
    pub(crate) fn name(&self, column: &str) -> Option<String> {
        self.text(column).map(|text| text.nfc().collect())
    }
}

/// Each record with the line on which it starts.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    // Flexible records from text in memory cannot fail.
    builder.from_reader(text.as_bytes()).into_records().flatten().map(|record| {
        // The reader's position is before the empty lines that it skips.
        let (line, byte) = record.position().map_or((1, 0), |at| (at.line(), at.byte() as usize));
        let empty = text.bytes().skip(byte).take_while(|&byte| byte == b'\n').count();
        (line + empty as u64, record)
    })
}

/// The offset of the header, the lines above it and its delimiter. A title may say "file" too,
/// so the line with the most known columns wins.
fn find_header(text: &str, columns: &[&str]) -> Option<(usize, u64, u8)> {
    let (mut best, mut most, mut start) = (None, 0, 0);
    for (number, line) in text.split_inclusive('\n').take(TITLE_LINES).enumerate() {
        for delimiter in *b",;\t|" {
            let cells = || line.split(char::from(delimiter)).map(key);
            let known = cells().filter(|key| columns.contains(&key.as_str())).count();
            let score = 2 * known + usize::from(line.contains(char::from(delimiter)));
            if score > most && cells().any(|key| key == "file") {
                (best, most) = (Some((start, number as u64, delimiter)), score);
            }
        }
        start += line.len();
    }
    best
}

/// A column's name without case, spaces or unit.
fn key(cell: &str) -> String {
    let key = names::squeeze(names::split_unit(clean(cell)).0);
    match key.as_str() {
        "filename" | "filepath" => "file".into(),
        "samplerate" | "samplingrate" | "ratehz" => "rate".into(),
        _ => key,
    }
}

/// A cell without the spaces around it, nor the quotes that a space kept from the CSV reader.
pub(crate) fn clean(cell: &str) -> &str {
    let cell = cell
        .trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{200b}'));
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
}
