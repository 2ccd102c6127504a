//! Manifests as CSV.

use std::io::{self, Write};
use std::path::Path;

use super::{Entry, Manifest};
use crate::table::escape;
use crate::typed;

type Cell = fn(&Entry) -> Option<String>;

/// The columns after `file`. One is left out if no entry has a value for it.
const COLUMNS: [(&str, Cell); 10] = [
    ("channel", |entry| entry.selection.channel.as_deref().map(escape)),
    ("rate", |entry| entry.selection.rate.map(large)),
    ("label", |entry| entry.label.as_deref().map(escape)),
    ("specimen", |entry| entry.specimen.as_deref().map(escape)),
    ("condition", |entry| entry.condition.as_deref().map(escape)),
    ("rpm", |entry| entry.rpm.map(large)),
    ("bpfo", |entry| entry.orders.map(|orders| orders.bpfo.to_string())),
    ("bpfi", |entry| entry.orders.map(|orders| orders.bpfi.to_string())),
    ("bsf", |entry| entry.orders.map(|orders| orders.bsf.to_string())),
    ("ftf", |entry| entry.orders.map(|orders| orders.ftf.to_string())),
];

impl Manifest {
    /// Writes a CSV that [`Manifest::open`] reads back, if it is saved in `folder`.
    ///
    /// Files under that folder get relative paths, and others absolute ones.
    pub fn write_csv(&self, writer: impl Write, folder: impl AsRef<Path>) -> io::Result<()> {
        let folder = std::path::absolute(folder.as_ref().join("."))?;
        let is_used =
            |(_, cell): &&(_, Cell)| self.entries.iter().any(|entry| cell(entry).is_some());
        let columns: Vec<_> = COLUMNS.iter().filter(is_used).collect();
        let mut writer = csv::Writer::from_writer(writer);
        writer.write_record(["file"].into_iter().chain(columns.iter().map(|(name, _)| *name)))?;
        for entry in &self.entries {
            let path = std::path::absolute(&entry.path)?;
            let file = path.strip_prefix(&folder).unwrap_or(&path).to_str().ok_or_else(|| {
                io::Error::new(io::ErrorKind::InvalidData, format!("{path:?} is not Unicode"))
            })?;
            let file = escape(&file.replace(std::path::MAIN_SEPARATOR, "/"));
            let cells = columns.iter().map(|(_, cell)| cell(entry).unwrap_or_default());
            writer.write_record([file].into_iter().chain(cells))?;
        }
        writer.flush()
    }
}

/// A fourth decimal shows that the point does not part thousands.
fn large(number: f64) -> String {
    let plain = number.to_string();
    if typed::may_be_thousands(&plain) { plain + "0" } else { plain }
}
