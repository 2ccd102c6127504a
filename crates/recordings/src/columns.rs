//! What every format's reader fills: named columns of numbers, of which only the wanted are kept.

use std::io;
use std::ops::Range;

use crate::clock::Clock;
use crate::error::{Parsed, Place};
use crate::limits::{self, Limit};
use crate::names::{self, Meaning};
use crate::number::{Number, Order};
use crate::rate::Rate;
use crate::stream::Stream;
use crate::warning::Warning;

/// Which samples the caller is after.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Wanted<'a> {
    All,
    /// The file's one signal.
    Only,
    /// A name or a number from 1.
    Channel(&'a str),
}

#[derive(Debug)]
pub(crate) struct Column {
    pub(crate) name: String,
    /// The names of the structs or groups around it.
    pub(crate) scope: Vec<String>,
    /// The index of the first column of its table or matrix, if it has neighbours there.
    pub(crate) table: Option<usize>,
    /// Whether the file gives it a name of its own, rather than a position.
    pub(crate) named: bool,
    pub(crate) unit: Option<String>,
    pub(crate) meaning: Meaning,
    /// How many seconds its unit is, if it has a unit of time.
    pub(crate) seconds: Option<f64>,
    /// What the format itself says of its rate.
    pub(crate) rate: Option<Rate>,
    pub(crate) len: u64,
    pub(crate) samples: Option<Vec<f64>>,
    /// Absent where the format rules out that this is time or an index.
    pub(crate) clock: Option<Clock>,
    pub(crate) warnings: Vec<Warning>,
}

impl Column {
    /// A column that holds a signal, or time, or an index: its name and values will tell.
    pub(crate) fn new(name: String, own_name: Option<&str>, unit: Option<String>) -> Self {
        let (meaning, seconds) = names::meaning(own_name.unwrap_or(""), unit.as_deref());
        Self {
            name,
            scope: Vec::new(),
            table: None,
            named: own_name.is_some(),
            unit,
            meaning,
            seconds,
            rate: None,
            len: 0,
            samples: None,
            clock: Some(Clock::default()),
            warnings: Vec::new(),
        }
    }

    /// A column that the format declares to be a signal.
    pub(crate) fn signal(name: String, rate: Option<Rate>) -> Self {
        Self { rate, clock: None, ..Self::new(name, None, None) }
    }

    /// Whether its values still matter, as samples or as possible times.
    pub(crate) fn is_needed(&self) -> bool {
        self.samples.is_some() || self.clock.as_ref().is_some_and(|clock| !clock.has_fallen())
    }

    pub(crate) fn rises(&self) -> bool {
        self.clock.as_ref().is_some_and(Clock::rises)
    }

    fn is_surely_signal(&self) -> bool {
        !matches!(self.meaning, Meaning::Time | Meaning::Index)
            && self.len > 0
            && self.clock.as_ref().is_none_or(Clock::has_fallen)
    }

    /// Whether `wanted` may mean this column. Choosing among those that do comes later.
    fn answers_to(&self, wanted: &str, number: usize) -> bool {
        channel_number(wanted) == Some(number) || self.likeness(wanted).is_some()
    }

    /// How well `wanted` fits the name: 0 is exact.
    pub(crate) fn likeness(&self, wanted: &str) -> Option<u8> {
        let (name, wanted) = (self.name.to_lowercase(), (wanted, wanted.trim().to_lowercase()));
        let stem = names::split_unit(&name).0;
        let last = |name: &str| name.rsplit(['/', '.']).next() == Some(&wanted.1);
        let in_group = !self.scope.is_empty() && name.ends_with(&format!("/{}", wanted.1));
        let tests = [self.name == wanted.0, name == wanted.1, stem == wanted.1];
        (0..)
            .zip(tests)
            .find_map(|(rank, fits)| fits.then_some(rank))
            .or_else(|| (in_group || !self.scope.is_empty() && last(stem)).then_some(3))
    }

    pub(crate) fn extend(&mut self, values: &[f64]) -> io::Result<()> {
        self.len += values.len() as u64;
        if let Some(clock) = &mut self.clock {
            clock.extend(values);
        }
        if let Some(samples) = &mut self.samples {
            samples.try_reserve(values.len())?;
            samples.extend_from_slice(values);
        }
        Ok(())
    }
}

/// Reads `2` and, as a spreadsheet may save it, `2.0`.
pub(crate) fn channel_number(wanted: &str) -> Option<usize> {
    let wanted = wanted.trim();
    let (whole, fraction) = wanted.split_once(['.', ',']).unwrap_or((wanted, ""));
    whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
}

/// A number that stands alone in the file, and may be its rate.
#[derive(Debug)]
pub(crate) struct Scalar {
    pub(crate) scope: Vec<String>,
    pub(crate) name: String,
    pub(crate) value: f64,
}

pub(crate) struct Columns<'a> {
    pub(crate) wanted: Wanted<'a>,
    pub(crate) list: Vec<Column>,
    pub(crate) scalars: Vec<Scalar>,
    /// Parts of the file that hold no real numbers, each with what it is instead.
    pub(crate) passed_over: Vec<(String, &'static str)>,
    /// For text: the index of each row that does not follow the row before it, and its line.
    pub(crate) lines: Vec<(u64, u64)>,
    pub(crate) file_bytes: u64,
    promised: u64,
    has_signal: bool,
}

impl<'a> Columns<'a> {
    pub(crate) fn new(wanted: Wanted<'a>, file_bytes: u64) -> Self {
        Self {
            wanted,
            list: Vec::new(),
            scalars: Vec::new(),
            passed_over: Vec::new(),
            lines: Vec::new(),
            file_bytes,
            promised: 0,
            has_signal: false,
        }
    }

    /// Adds a column, decides whether to keep its samples, and returns its index.
    pub(crate) fn add(&mut self, mut column: Column) -> Parsed<usize> {
        let number = limits::CHANNELS.check(self.list.len() as u64 + 1)?;
        let keep = match self.wanted {
            _ if matches!(column.meaning, Meaning::Time | Meaning::Index) => false,
            Wanted::All => true,
            Wanted::Only => !self.has_signal,
            Wanted::Channel(wanted) => column.answers_to(wanted, number),
        };
        column.samples = keep.then(Vec::new);
        self.list.push(column);
        Ok(number - 1)
    }

    pub(crate) fn add_scalar(&mut self, scope: &[String], name: &str, value: f64) {
        let relevant = names::stated_rate(name, value).is_some() || names::hints_at_rate(name);
        if relevant && (self.scalars.len() as u64) < limits::CHANNELS.most {
            self.scalars.push(Scalar { scope: scope.into(), name: name.into(), value });
        }
    }

    pub(crate) fn pass_over(&mut self, name: String, kind: &'static str) {
        if self.passed_over.len() < 1024 {
            self.passed_over.push((name, kind));
        }
    }

    /// Makes room for samples that a header announces, as far as the file's size vouches for them.
    pub(crate) fn expect(&mut self, index: usize, count: u64) -> Parsed<()> {
        let Some(samples) = &mut self.list[index].samples else { return Ok(()) };
        let vouched = self.file_bytes.saturating_sub(self.promised).min(count);
        self.promised = self.promised.saturating_add(count);
        Limit::samples(self.file_bytes).check(self.promised)?;
        Ok(samples.try_reserve(vouched as usize).map_err(io::Error::from)?)
    }

    /// When the only signal is wanted and one of `recent` is a signal, lets the others' samples go:
    /// they are time, or an index, or make the choice ambiguous.
    pub(crate) fn narrow(&mut self, recent: Range<usize>) {
        if self.wanted != Wanted::Only || self.has_signal {
            return;
        }
        if let Some(signal) = recent.into_iter().find(|&at| self.list[at].is_surely_signal()) {
            self.has_signal = true;
            for (index, column) in self.list.iter_mut().enumerate() {
                column.samples.take_if(|_| index != signal);
            }
        }
    }

    /// Reads `frames` frames, each with one number for every column of `lanes`.
    pub(crate) fn read_frames(
        &mut self,
        stream: &mut Stream,
        lanes: Range<usize>,
        frames: u64,
        (number, order): (Number, Order),
    ) -> Parsed<()> {
        let stride = lanes.len() * number.bytes();
        let (mut bytes, mut values) = (Vec::new(), Vec::new());
        let mut done = 0;
        while done < frames && self.list[lanes.clone()].iter().any(Column::is_needed) {
            // A short first read tells signals from time before much is inflated or reserved.
            let most = if done == 0 { 1 << 11 } else { 1 << 17 };
            let count = (frames - done).min((most / stride).max(4) as u64);
            bytes.resize(count as usize * stride, 0);
            stream.fill(&mut bytes)?;
            for (lane, column) in self.list[lanes.clone()].iter_mut().enumerate() {
                if column.is_needed() {
                    values.clear();
                    number.decode(order, &bytes[lane * number.bytes()..], stride, &mut values);
                    column.extend(&values)?;
                }
            }
            self.narrow(lanes.clone());
            if done == 0 {
                lanes.clone().try_for_each(|index| self.expect(index, frames))?;
            }
            done += count;
        }
        stream.skip((frames - done).saturating_mul(stride as u64));
        self.list[lanes].iter_mut().for_each(|column| column.len = frames);
        Ok(())
    }

    /// Where the sample with this index stands in the file.
    pub(crate) fn place(&self, index: u64) -> Place {
        match self.lines[..self.lines.partition_point(|&(row, _)| row <= index)].last() {
            Some((row, line)) => Place::Line(line + index - row),
            None => Place::Sample(index + 1),
        }
    }
}
