use bearingdx_core::check;
use signals::Resampler;

use super::About;
use crate::Result;
use crate::error::require;

/// Input samples taken at a time, which bounds the buffers whatever a chunk's size.
const PIECE: usize = 4096;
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

type Take<'a> = dyn FnMut(u64, &[f64]) -> Result<()> + 'a;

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
        let pending = Vec::with_capacity(about.window + 4 * PIECE);
        Ok(Self {
            resampler,
            pending,
            next: 0,
            len: about.window,
            hop,
            ratio: rate / about.rate,
            windows: 0,
            origin: 0,
            taken: 0,
        })
    }

    pub(super) fn push(&mut self, chunk: &[f64], take: &mut Take<'_>) -> Result<()> {
        for piece in chunk.chunks(PIECE) {
            match &mut self.resampler {
                Some(resampler) => resampler.push(piece, &mut self.pending),
                None => self.pending.extend_from_slice(piece),
            }
            self.taken = self.taken.saturating_add(piece.len() as u64);
            self.emit(take)?;
        }
        Ok(())
    }

    pub(super) fn finish(&mut self, take: &mut Take<'_>) -> Result<()> {
        if let Some(resampler) = &mut self.resampler {
            resampler.finish(&mut self.pending);
        }
        let emitted = self.emit(take);
        self.reset(0);
        emitted
    }

    pub(super) fn reset(&mut self, missing: u64) {
        if let Some(resampler) = &mut self.resampler {
            resampler.reset();
        }
        self.pending.clear();
        self.taken = self.taken.saturating_add(missing);
        (self.next, self.windows, self.origin) = (0, 0, self.taken);
    }

    fn emit(&mut self, take: &mut Take<'_>) -> Result<()> {
        while self.next + self.len <= self.pending.len() {
            let start =
                self.origin.saturating_add(
                    (self.windows as f64 * self.hop as f64 * self.ratio).round() as u64,
                );
            let window = self.next..self.next + self.len;
            (self.next, self.windows) = (self.next + self.hop, self.windows + 1);
            take(start, &self.pending[window])?;
        }
        let passed = self.next.min(self.pending.len());
        self.pending.drain(..passed);
        self.next -= passed;
        Ok(())
    }
}
