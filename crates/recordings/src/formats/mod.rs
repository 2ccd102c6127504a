//! The file formats. To add one, write its module and give it a row in [`FORMATS`].

mod array;
mod mat5;
mod wav;

use std::io::{Read, SeekFrom};

use crate::columns::{Columns, Wanted};
use crate::error::{Cause, Parsed};
use crate::stream::Source;

struct Format {
    name: &'static str,
    /// Whether a file that starts with these bytes is in this format.
    matches: fn(&[u8]) -> bool,
    read: fn(&mut dyn Source, &mut Columns) -> Parsed<()>,
}

/// The first format that matches reads the file.
const FORMATS: &[Format] = &[
    Format { name: "MAT v5", matches: mat5::matches, read: mat5::read },
    Format { name: "WAV", matches: wav::matches, read: wav::read },
];

pub(crate) fn read<'a>(
    source: &mut dyn Source,
    wanted: Wanted<'a>,
) -> Parsed<(&'static str, Columns<'a>)> {
    let mut head = Vec::with_capacity(1024);
    source.take(1024).read_to_end(&mut head)?;
    if head.is_empty() {
        return Err(Cause::Empty("is empty".into()));
    }
    let mut columns = Columns::new(wanted, source.seek(SeekFrom::End(0))?);
    source.rewind()?;
    let format = FORMATS.iter().find(|format| (format.matches)(&head));
    let format = format.ok_or_else(|| Cause::Unsupported("is in no known format".into()))?;
    (format.read)(source, &mut columns)?;
    Ok((format.name, columns))
}
