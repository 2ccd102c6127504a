//! The meaning of a manifest's columns.

use std::collections::HashMap;
use std::path::Path;

use signals::FaultOrders;
use unicode_normalization::UnicodeNormalization;

use super::Entry;
use crate::error::{Cause, Parsed, Place};
use crate::names;
use crate::recording::Selection;
use crate::table::{Row, Table, clean};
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

pub(super) fn parse(bytes: &[u8], path: &Path) -> Parsed<Vec<Entry>> {
    let (table, mut spellings) =
        (Table::parse(bytes, path, &COLUMNS, "manifest")?, Spellings::new());
    let entry = |row: Row<'_>| {
        row.check_spelling(&mut spellings)?;
        row.entry(path.parent().unwrap_or(Path::new("")))
    };
    match table.rows().map(entry).collect::<Parsed<Vec<_>>>()? {
        entries if entries.is_empty() => Err(Cause::Empty("lists no recordings".into())),
        entries => Ok(entries),
    }
}

/// The first spelling of each name in each column, and where it stands.
type Spellings = HashMap<(&'static str, String), (String, Place)>;

impl Row<'_> {
    fn entry(&self, folder: &Path) -> Parsed<Entry> {
        let width =
            self.table.keys.iter().rposition(|key| !key.is_empty()).map_or(0, |last| last + 1);
        if let Some(extra) =
            self.cells.iter().skip(self.table.keys.len()).find(|c| !clean(c).is_empty())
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
        self.text(column).filter(|cell| !typed::is_missing(cell))
    }

    fn number(&self, column: &str) -> Parsed<Option<f64>> {
        let Some(cell) = self.value(column) else { return Ok(None) };
        let digits = cell.to_lowercase();
        let units: &[(&str, f64)] = match column {
            "rate" => &[("khz", 1e3), ("hz", 1.0)],
            "rpm" => &[("rpm", 1.0), ("r/min", 1.0), ("1/min", 1.0), ("hz", 60.0)],
            _ => &[],
        };
        let title = self.table.keys.iter().zip(&self.table.header).find(|(key, _)| *key == column);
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
