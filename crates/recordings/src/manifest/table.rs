//! Manifests as CSV, as people and spreadsheets save them.

use std::collections::HashMap;
use std::path::Path;

use csv::StringRecord;
use signals::FaultOrders;
use unicode_normalization::UnicodeNormalization;

use super::Entry;
use super::write::GUARDED;
use crate::error::{Cause, Parsed, Place};
use crate::names;
use crate::recording::Selection;
use crate::typed::{self, Typed};

const COLUMNS: [&str; 12] = [
    "file",
    "channel",
    "rate",
    "label",
    "specimen",
    "condition",
    "rpm",
    "bearing",
    "bpfo",
    "bpfi",
    "bsf",
    "ftf",
];
/// How many lines of titles may stand above the header.
const TITLE_LINES: usize = 100;

pub(super) fn parse(bytes: &[u8], folder: &Path) -> Parsed<Vec<Entry>> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if let Some(line) = text.lines().position(|line| damaged && line.contains('\u{fffd}')) {
        let detail = "is not UTF-8 text; save the manifest as \"CSV UTF-8\"";
        return Err(Cause::malformed(Place::Line(line as u64 + 1), detail));
    }
    let (start, skipped, delimiter) = find_header(&text).ok_or_else(|| {
        Cause::Empty("is not a manifest: no header row has a column named \"file\"".into())
    })?;
    let body = &text[start..];
    let mut rows = records(body, delimiter).map(|(line, cells)| (line + skipped, cells));
    let (header_line, header) = rows.next().unwrap_or_default();
    let keys: Vec<_> = header.iter().map(key).collect();
    let is_repeated = |column: &&&str| keys.iter().filter(|key| key == *column).count() > 1;
    if let Some(column) = COLUMNS.iter().find(is_repeated) {
        let detail = format!("two columns are named {column:?}");
        return Err(Cause::malformed(Place::Line(header_line), detail));
    }
    let (mut entries, mut spellings) = (Vec::new(), Spellings::new());
    for (line, cells) in rows {
        let first = cells.get(0).unwrap_or_default();
        let remark = first == "#" || first.starts_with("# ") || first.starts_with("```");
        let header_again = cells.iter().map(key).eq(keys.iter().cloned());
        let row = Row { header: &header, keys: &keys, cells, place: Place::Line(line) };
        let is_sum = row.text("file").is_some_and(|file| file.eq_ignore_ascii_case("total"));
        if !(remark
            || header_again
            || is_sum
            || row.cells.iter().all(|cell| clean(cell).is_empty()))
        {
            row.check_spelling(&mut spellings)?;
            entries.push(row.entry(folder)?);
        }
    }
    match entries.is_empty() {
        true => Err(Cause::Empty("lists no recordings".into())),
        false => Ok(entries),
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
fn find_header(text: &str) -> Option<(usize, u64, u8)> {
    let (mut best, mut most, mut start) = (None, 0, 0);
    for (number, line) in text.split_inclusive('\n').take(TITLE_LINES).enumerate() {
        for delimiter in *b",;\t|" {
            let cells = || line.split(char::from(delimiter)).map(key);
            let known = cells().filter(|key| COLUMNS.contains(&key.as_str())).count();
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
fn clean(cell: &str) -> &str {
    let cell = cell
        .trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{200b}'));
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
}

/// The first spelling of each name in each column, and where it stands.
type Spellings = HashMap<(&'static str, String), (String, Place)>;

struct Row<'a> {
    header: &'a StringRecord,
    keys: &'a [String],
    cells: StringRecord,
    place: Place,
}

impl Row<'_> {
    fn entry(&self, folder: &Path) -> Parsed<Entry> {
        let width = self.keys.iter().rposition(|key| !key.is_empty()).map_or(0, |last| last + 1);
        if let Some(extra) = self.cells.iter().skip(self.keys.len()).find(|c| !clean(c).is_empty())
        {
            return Err(self.wrong(format!(
                "{extra:?} stands beyond the header's {width} columns; \
                 quote a cell that contains the separator"
            )));
        }
        let file = self.text("file").ok_or_else(|| self.wrong("the file column is empty"))?;
        Ok(Entry {
            path: folder.join(file.replace('\\', "/")),
            file,
            label: self.name("label"),
            selection: Selection { channel: self.value("channel"), rate: self.number("rate")? },
            specimen: self.name("specimen"),
            condition: self.name("condition"),
            rpm: self.number("rpm")?,
            orders: self.orders()?,
        })
    }

    fn wrong(&self, detail: impl Into<String>) -> Cause {
        Cause::malformed(self.place, detail)
    }

    fn text(&self, column: &str) -> Option<String> {
        let cell = clean(self.cells.get(self.keys.iter().position(|key| key == column)?)?);
        // An apostrophe keeps a spreadsheet from reading a cell as a formula.
        let guarded = cell
            .strip_prefix('\'')
            .filter(|rest| rest.trim_start_matches('\'').starts_with(GUARDED));
        Some(guarded.unwrap_or(cell).to_string()).filter(|cell| !cell.is_empty())
    }

    /// Text in one Unicode form, since systems differ in how they write an accent.
    fn name(&self, column: &str) -> Option<String> {
        self.text(column).map(|text| text.nfc().collect())
    }

    /// `Inner` beside `inner` would make two classes, or put one bearing on both sides of a split.
    fn check_spelling(&self, seen: &mut Spellings) -> Parsed<()> {
        for column in ["label", "specimen", "condition"] {
            let Some(name) = self.name(column) else { continue };
            let plain = name.nfkc().collect::<String>().to_lowercase();
            let plain =
                plain.trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join(" ");
            let (first, place) = seen.entry((column, plain)).or_insert((name.clone(), self.place));
            if *first != name {
                let detail = format!(
                    "the {column} {name:?} is nearly the {first:?} of {place}; \
                     spell them alike, or clearly apart"
                );
                return Err(Cause::Ambiguous { place: self.place, detail });
            }
        }
        Ok(())
    }

    /// Text, unless it is one of the ways to write "none".
    fn value(&self, column: &str) -> Option<String> {
        const NONE: [&str; 7] = ["na", "n/a", "#n/a", "nan", "null", "none", "-"];
        self.text(column).filter(|cell| !NONE.iter().any(|none| cell.eq_ignore_ascii_case(none)))
    }

    fn number(&self, column: &str) -> Parsed<Option<f64>> {
        let Some(cell) = self.value(column) else { return Ok(None) };
        let digits = cell.to_lowercase();
        let units: &[(&str, f64)] = match column {
            "rate" => &[("khz", 1e3), ("hz", 1.0)],
            "rpm" => &[("rpm", 1.0), ("r/min", 1.0), ("1/min", 1.0), ("hz", 60.0)],
            _ => &[],
        };
        let title = self.keys.iter().zip(self.header).find(|(key, _)| *key == column);
        let above = title.and_then(|(_, title)| names::split_unit(clean(title)).1).unwrap_or("");
        let (digits, factor) = (units.iter())
            .find_map(|(unit, factor)| Some((digits.strip_suffix(unit)?, *factor)))
            .or_else(|| Some((&digits, units.iter().find(|u| above.eq_ignore_ascii_case(u.0))?.1)))
            .unwrap_or((&digits, 1.0));
        // No fault order is in the thousands, but a rate or a speed may be.
        match typed::number(digits, !units.is_empty() && factor == 1.0) {
            Typed::Number(value) if (value * factor).is_normal() && value > 0.0 => {
                Ok(Some(value * factor))
            }
            Typed::Ambiguous => {
                let detail = format!(
                    "the mark in {column} {cell:?} may part thousands or decimals; \
                     write it without a thousands separator, or with another number of decimals"
                );
                Err(Cause::Ambiguous { place: self.place, detail })
            }
            _ => Err(self.wrong(format!("{column} is {cell:?}, but must be a positive number"))),
        }
    }

    /// Orders that are written out win over a bearing's name, which need not be in the catalogue.
    fn orders(&self) -> Parsed<Option<FaultOrders>> {
        let [bpfo, bpfi, bsf, ftf] = ["bpfo", "bpfi", "bsf", "ftf"].map(|name| self.number(name));
        let orders = match (bpfo?, bpfi?, bsf?, ftf?) {
            (Some(bpfo), Some(bpfi), Some(bsf), Some(ftf)) => {
                FaultOrders::new(bpfo, bpfi, bsf, ftf)
            }
            (None, None, None, None) => {
                let Some(name) = self.value("bearing") else { return Ok(None) };
                // A column with empty cells comes out of pandas as floats.
                FaultOrders::named(name.strip_suffix(".0").unwrap_or(&name))
            }
            _ => return Err(self.wrong("bpfo, bpfi, bsf and ftf must be given together")),
        };
        orders.map(Some).map_err(|error| self.wrong(error.to_string()))
    }
}
