use std::fs::File;
use std::io::{BufReader, Cursor, Read};
use std::path::Path;

use signals::Signal;

use crate::columns::{Column, Columns, Wanted};
use crate::error::{Cause, Error, Parsed, Result};
use crate::rate::Rates;
use crate::stream::Source;
use crate::warning::Warning;
use crate::{choice, formats, limits};

/// Every signal of a file.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Contents {
    /// The name of the file's format.
    pub format: &'static str,
    /// The signals in file order, without time and index columns. There is at least one.
    pub channels: Vec<Channel>,
}

/// One signal as its file holds it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// Its name, or its number where the file has no names.
    pub name: String,
    /// Its column number from 1. Time and index columns count.
    pub number: usize,
    /// The values. A missing one is NaN, and has a warning.
    pub samples: Vec<f64>,
    /// Samples a second, if the file says.
    pub rate: Option<f64>,
    /// The unit of the values, if the file says.
    pub unit: Option<String>,
    /// What is wrong with it.
    pub warnings: Vec<Warning>,
}

impl Channel {
    /// The root mean square of the values as read. It is NaN if a sample is.
    pub fn rms(&self) -> f64 {
        signals::rms(&self.samples)
    }
}

/// What a file does not say: which of its signals to take, and at what rate.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    /// A name, or a column number from 1. A file with one signal needs none.
    pub channel: Option<String>,
    /// Samples a second. A file that has a rate needs none, and must agree.
    pub rate: Option<f64>,
}

impl Selection {
    pub(crate) fn wanted(&self) -> Wanted<'_> {
        self.channel.as_deref().map_or(Wanted::Only, Wanted::Channel)
    }
}

/// One signal, ready for analysis.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Loaded {
    /// The samples and their rate.
    pub signal: Signal,
    /// The name of the channel that was taken.
    pub channel: String,
    /// What its user should know.
    pub warnings: Vec<Warning>,
}

/// Reads every signal of a file. The content decides the format, whatever the extension.
pub fn read(path: impl AsRef<Path>) -> Result<Contents> {
    let path = path.as_ref();
    open(path).and_then(read_all).map_err(|c| Error::new(path, c))
}

/// Reads every signal of a file that is already in memory. Errors call it `name`.
pub fn read_bytes(bytes: Vec<u8>, name: impl AsRef<Path>) -> Result<Contents> {
    read_all(Box::new(Cursor::new(bytes))).map_err(|cause| Error::new(name.as_ref(), cause))
}

/// Reads one signal of a file, and holds no other in memory.
///
/// Fails, with the choices, if the file has several signals or no rate and `selection` does not
/// settle that. Fails, with the place, on a missing or NaN sample, and on a gap in time unless
/// `selection` gives the rate.
pub fn load(path: impl AsRef<Path>, selection: &Selection) -> Result<Loaded> {
    let path = path.as_ref();
    (open(path).and_then(|source| load_one(source, selection)))
        .map_err(|cause| Error::new(path, cause))
}

/// [`load`] for a file that is already in memory. Errors call it `name`.
pub fn load_bytes(bytes: Vec<u8>, name: impl AsRef<Path>, selection: &Selection) -> Result<Loaded> {
    load_one(Box::new(Cursor::new(bytes)), selection)
        .map_err(|cause| Error::new(name.as_ref(), cause))
}

fn open(path: &Path) -> Parsed<Box<dyn Source>> {
    if path.is_dir() {
        return Err(Cause::Unsupported("is a folder, not a recording".into()));
    }
    let file = File::open(path)?;
    if file.metadata()?.is_file() {
        return Ok(Box::new(BufReader::with_capacity(1 << 15, file)));
    }
    // A pipe cannot seek.
    let mut bytes = Vec::new();
    limits::PIPE.check(file.take(limits::PIPE.most + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(Box::new(Cursor::new(bytes)))
}

fn read_all(source: Box<dyn Source>) -> Parsed<Contents> {
    let (format, mut columns) = formats::read(source, Wanted::All)?;
    let axes = choice::axes(&columns);
    let signals = choice::signals(&columns, &axes)?;
    let rates = Rates::new(&columns, &axes);
    let rates: Vec<_> = signals.iter().map(|&index| rates.of(index)).collect();
    let channels = signals.into_iter().zip(rates).map(|(index, rate)| {
        let (samples, mut warnings) = take(&mut columns, index);
        warnings.extend(rate.warning());
        let Column { name, unit, .. } = &columns.list[index];
        let (name, unit) = (name.clone(), unit.clone());
        Channel { name, number: index + 1, samples, rate: rate.hz(), unit, warnings }
    });
    Ok(Contents { format, channels: channels.collect() })
}

fn load_one(source: Box<dyn Source>, selection: &Selection) -> Parsed<Loaded> {
    let (_, columns) = formats::read(source, selection.wanted())?;
    select(columns, selection).map(|(_, loaded)| loaded)
}

/// The chosen channel, with the index of its column.
pub(crate) fn select(mut columns: Columns, selection: &Selection) -> Parsed<(usize, Loaded)> {
    let axes = choice::axes(&columns);
    let index = choice::choose(&columns, &axes, selection.channel.as_deref())?;
    let rate = Rates::new(&columns, &axes).of(index);
    let channel = columns.list[index].name.clone();
    let (samples, mut warnings) = take(&mut columns, index);
    for warning in &warnings {
        if let Warning::BadSample { place, detail } = warning {
            return Err(Cause::BadSample { channel, place: *place, detail: detail.clone() });
        }
    }
    let still_matters = |w: &Warning| selection.rate.is_none() || matches!(w, Warning::Gap { .. });
    warnings.extend(rate.warning().filter(still_matters));
    let rate = rate.settle(selection.rate, &channel)?;
    let signal = Signal::new(samples, rate).map_err(Cause::Signal)?;
    Ok((index, Loaded { signal, channel, warnings }))
}

/// Moves a column's samples out, with all that is wrong with them.
fn take(columns: &mut Columns, index: usize) -> (Vec<f64>, Vec<Warning>) {
    let column = &mut columns.list[index];
    let mut samples = column.samples.take().unwrap_or_default();
    samples.shrink_to_fit();
    let mut warnings = std::mem::take(&mut column.warnings);
    if column.rises() && column.len >= choice::SURE_RISE {
        warnings.push(Warning::Rising);
    }
    if !warnings.iter().any(|warning| matches!(warning, Warning::BadSample { .. })) {
        warnings.extend(std::mem::take(&mut column.outline).examine(&samples));
    }
    (samples, warnings)
}
