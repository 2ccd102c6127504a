//! Choosing windows from stretches of recordings.

use std::ops::Range;

use bearingdx_core::check;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use signals::spread_starts;

use crate::error::require;
use crate::{Dataset, Result, Window};

/// A window in seconds shrinks to fit short recordings, but not below this many samples.
const SHORTEST: usize = 256;
/// The most samples in the training windows (2 GB), which are in memory together.
const MOST_SAMPLES: usize = 1 << 28;
/// Groups that a class is cut into where it can be, so that tuning has five folds.
const GROUPS: usize = 5;

/// A length that is fixed, or that follows the sample rate.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Length {
    /// This many samples.
    Samples(usize),
    /// This many seconds.
    Seconds(f64),
}

/// How a method's windows are cut.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Windowing {
    /// A window's length. One in seconds is rounded down to a length that transforms quickly, and
    /// shrinks to fit short recordings. One that is far shorter than the rest is an error.
    pub length: Length,
    /// Training windows a class, up to 2^28 samples in all. They are spread evenly, and overlap when
    /// they must.
    pub train: usize,
    /// Test windows a class, in an evaluation. Every test recording gets at least one.
    pub test: usize,
}

/// Where a window lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cut {
    /// The recording's place in the data set.
    pub recording: usize,
    /// The first sample, from 0, at the data set's rate.
    pub start: usize,
    /// Windows of different groups share no sample.
    pub group: usize,
}

/// A stretch of one recording.
#[derive(Debug, Clone)]
pub(crate) struct Span {
    pub(crate) recording: usize,
    pub(crate) samples: Range<usize>,
}

impl Length {
    pub(crate) fn samples(self, rate: f64) -> bearingdx_core::Result<usize> {
        let samples = match self {
            Self::Samples(samples) => samples,
            Self::Seconds(seconds) => check::positive("a length in seconds", seconds)
                .map(|()| (seconds * rate).round().max(1.0) as usize)?,
        };
        check::count("a length in samples", samples, 1..=1 << 24).map(|()| samples)
    }
}

impl Windowing {
    /// Windows of `len` samples, 150 a class on each side.
    pub fn samples(len: usize) -> Self {
        Self { length: Length::Samples(len), train: 150, test: 150 }
    }

    /// The window's length in samples, which every span must hold.
    pub(crate) fn fit<'a>(
        &self,
        dataset: &Dataset,
        spans: impl Iterator<Item = &'a Span>,
    ) -> Result<usize> {
        let (mut len, mut longest) =
            (self.length.samples(dataset.rate())?, vec![0; dataset.classes().len()]);
        let spans = spans.inspect(|span| {
            let own = &mut longest[dataset.class_of(span.recording)];
            *own = span.samples.len().max(*own);
        });
        let Some(shortest) = spans.min_by_key(|span| span.samples.len()) else { return Ok(len) };
        if matches!(self.length, Length::Seconds(_)) {
            // One stub of a file must not shrink the windows of all the others by more than half.
            let allowed = longest.into_iter().fold(len, usize::min);
            let fitting = if 2 * shortest.samples.len() < allowed {
                allowed
            } else {
                allowed.min(shortest.samples.len())
            };
            let smooth =
                |len: &usize| [2, 3, 5].iter().fold(*len, |rest, &p| without(rest, p)) == 1;
            len = 16 * (1..=fitting.max(SHORTEST) / 16).rev().find(smooth).unwrap_or(1);
        }
        require(shortest.samples.len() >= len, || {
            let (file, found) =
                (&dataset.recordings()[shortest.recording].file, shortest.samples.len());
            format!(
                "{file} has {found} samples to cut from at {} Hz, fewer than a window of {len}; leave it out, or set a shorter windows.length",
                dataset.rate()
            )
        })?;
        for (name, count) in
            [("training windows a class", self.train), ("test windows a class", self.test)]
        {
            check::count(name, count, 1..=1_000_000)?;
        }
        Ok(len)
    }
}

fn without(number: usize, prime: usize) -> usize {
    if number.is_multiple_of(prime) { without(number / prime, prime) } else { number }
}

impl Span {
    pub(crate) fn whole(dataset: &Dataset, recording: usize) -> Self {
        Self { recording, samples: 0..dataset.recordings()[recording].signal.samples().len() }
    }
}

/// Which side windows are cut for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Train,
    Test,
}

/// Spreads `count` windows a class over spans that each hold at least one.
pub(crate) fn cut(
    dataset: &Dataset,
    spans: &[Span],
    len: usize,
    count: usize,
    side: Side,
) -> Vec<Cut> {
    let mut classes = vec![Vec::new(); dataset.classes().len()];
    spans.iter().for_each(|span| classes[dataset.class_of(span.recording)].push(span));
    let room =
        if side == Side::Train { (MOST_SAMPLES / len / classes.len()).max(1) } else { usize::MAX };
    let count = count.min(room);
    let (mut cuts, mut group) = (Vec::new(), 0);
    for spans in classes {
        let total: f64 = spans.iter().map(|span| span.samples.len() as f64).sum();
        // A short recording may be the only one of its load, so each gets a window, unless that
        // would make training many times the work.
        let least = usize::from(side == Side::Test || spans.len() <= (4 * count).min(room));
        let (mut passed, mut given) = (0, 0);
        for span in &spans {
            let size = span.samples.len();
            // No training window crosses from one block to the next, so blocks can be folds.
            let blocks = if side == Side::Train {
                GROUPS.div_ceil(spans.len()).min(size / (2 * len)).max(1)
            } else {
                1
            };
            for block in 0..blocks {
                let (from, to) = (block * size / blocks, (block + 1) * size / blocks);
                let due = (count as f64 * (passed + to) as f64 / total).round() as usize - given;
                given += due;
                let share = due.max(least).min(to - from - len + 1);
                let place = |start| Cut {
                    recording: span.recording,
                    start: span.samples.start + from + start,
                    group,
                };
                cuts.extend(spread_starts(to - from, len, share).into_iter().map(place));
                group += 1;
            }
            passed += size;
        }
    }
    cuts
}

impl Cut {
    pub(crate) fn window(&self, dataset: &Dataset, len: usize) -> Window {
        let recording = &dataset.recordings()[self.recording];
        Window::new(
            &recording.signal.samples()[self.start..][..len],
            dataset.rate(),
            recording.shaft,
        )
    }
}

pub(crate) fn windows(dataset: &Dataset, cuts: &[Cut], len: usize) -> Vec<Window> {
    cuts.par_iter().map(|cut| cut.window(dataset, len)).collect()
}
