use std::ops::Range;

use bearingdx_core::check;
use signals::Resampler;

use super::About;
use crate::Result;
use crate::error::require;

/// No feature reaches the top of the band, so a rate this close to the model's loses nothing.
const LEAST_RATE_SHARE: f64 = 0.98;

/// Turns chunks at any rate into windows at a model's. Batch prediction uses it too, so both see
/// the same windows.
pub(super) struct Cutter {
    resampler: Option<Resampler>,
    pending: Vec<f64>,
    /// Where the next window starts in `pending`, or past its end.
    next: usize,
    len: usize,
    hop: usize,
    /// Input samples to one of the model's.
    ratio: f64,
    /// Windows since the last reset, the input sample at that reset, and input samples so far.
    windows: u64,
    origin: u64,
    taken: u64,
}

/// A stretch of samples, and the whole windows in it.
#[derive(Default)]
pub(super) struct Run {
    samples: Vec<f64>,
    /// Each window's first sample at the input's rate, and its place in `samples`.
    pub(super) windows: Vec<(u64, Range<usize>)>,
}

impl Run {
    pub(super) fn samples(&self, window: &Range<usize>) -> &[f64] {
        &self.samples[window.clone()]
    }
}

impl Cutter {
    pub(super) fn new(about: &About, rate: f64, hop: usize) -> Result<Self> {
        check::positive("the rate", rate)?;
        check::count("hop", hop, 1..=1 << 30)?;
        require(rate >= LEAST_RATE_SHARE * about.rate, || {
            let (has, needs) = (rate / 2.0, about.rate / 2.0);
            format!(
                "at {rate} Hz the bandwidth is too low: it reaches {has} Hz, and the model, trained at {} Hz, needs {needs} Hz",
                about.rate
            )
        })?;
        let resampler =
            (rate != about.rate).then(|| Resampler::new(rate, about.rate)).transpose()?;

        Ok(Self {
            resampler,
            pending: Vec::new(),
            next: 0,
            len: about.window,
            hop,
            ratio: rate / about.rate,
            windows: 0,
            origin: 0,
            taken: 0,
        })
    }

    /// Input samples to one of the model's.
    pub(super) fn ratio(&self) -> f64 {
        self.ratio
    }

    /// Makes room for pieces of up to `len` samples, so that none will allocate.
    pub(super) fn reserve(&mut self, len: usize, run: &mut Run) {
        // The resampler gives whole blocks, which may be longer than a piece.
        let most = 4 * len;
        self.pending.reserve(self.len + most);
        run.samples.reserve(self.len + most);
        run.windows.reserve(most / self.hop + 1);
    }

    /// Takes the next piece of the input, or its end, and leaves in `run` the windows that this
    /// completes.
    pub(super) fn push(&mut self, piece: Option<&[f64]>, run: &mut Run) {
        match (&mut self.resampler, piece) {
            (Some(resampler), Some(piece)) => resampler.push(piece, &mut self.pending),
            (Some(resampler), None) => resampler.finish(&mut self.pending),
            (None, piece) => self.pending.extend_from_slice(piece.unwrap_or_default()),
        }
        self.cut(run);
        match piece {
            Some(piece) => self.taken = self.taken.saturating_add(piece.len() as u64),
            None => self.reset(0),
        }
    }

    pub(super) fn reset(&mut self, missing: u64) {
        if let Some(resampler) = &mut self.resampler {
            resampler.reset();
        }
        self.pending.clear();
        self.taken = self.taken.saturating_add(missing);
        (self.next, self.windows, self.origin) = (0, 0, self.taken);
    }

    fn cut(&mut self, run: &mut Run) {
        run.windows.clear();
        while self.next + self.len <= self.pending.len() {
            let offset = (self.windows as f64 * self.hop as f64 * self.ratio).round() as u64;
            run.windows.push((self.origin.saturating_add(offset), self.next..self.next + self.len));
            (self.next, self.windows) = (self.next + self.hop, self.windows + 1);
        }
        let passed = self.next.min(self.pending.len());
        if passed > 0 {
            std::mem::swap(&mut self.pending, &mut run.samples);
            run.samples[passed..].clone_into(&mut self.pending);
            self.next -= passed;
        }
    }
}
