//! How long windows are, and how many.

use bearingdx_core::check;
use serde::{Deserialize, Serialize};

use crate::cutting::Span;
use crate::error::require;
use crate::{Dataset, Result};

/// A window in seconds shrinks to fit short recordings, but not below this many samples.
const SHORTEST: usize = 256;
/// The most by which a slow shaft lengthens a window in seconds.
const LONGEST_STRETCH: f64 = 8.0;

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
    /// A window in seconds is made longer, by up to eight times, to span this many turns of the
    /// slowest shaft.
    pub turns: f64,
    /// Training windows a class, up to 2^28 samples in all. They are spread evenly, and overlap when
    /// they must.
    pub train: usize,
    /// Test windows a class, in an evaluation. Every test recording gets at least one.
    pub test: usize,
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
        Self { length: Length::Samples(len), turns: 0.0, train: 150, test: 150 }
    }

    /// The window's length in samples, if the recordings are long enough.
    fn wanted(&self, dataset: &Dataset) -> Result<usize> {
        check::within("turns", self.turns, 0.0..=1e4)?;
        let Length::Seconds(seconds) = self.length else {
            return Ok(self.length.samples(dataset.rate())?);
        };
        let shafts = dataset.recordings().iter().filter_map(|recording| recording.shaft);
        let needed = shafts.map(|shaft| 60.0 * self.turns / shaft.rpm).fold(0.0, f64::max);
        // A speed that needs more was most likely typed in Hz.
        let stretch = (seconds..=LONGEST_STRETCH * seconds).contains(&needed);
        Ok(Length::Seconds(if stretch { needed } else { seconds }).samples(dataset.rate())?)
    }

    /// The window's length in samples, which every span must hold.
    pub(crate) fn fit<'a>(
        &self,
        dataset: &Dataset,
        spans: impl Iterator<Item = &'a Span>,
    ) -> Result<usize> {
        let (mut len, mut longest) = (self.wanted(dataset)?, vec![0; dataset.classes().len()]);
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
