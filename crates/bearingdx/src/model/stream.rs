use std::ops::Deref;

use bearingdx_core::{Classifier, check};
use signals::Resampler;

use super::familiar::FamiliarScratch;
use super::{About, Model, WindowOutcome};
use crate::error::require;
use crate::methods::Trained;
use crate::{Result, Shaft, Window};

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

    fn reset(&mut self, missing: u64) {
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

/// Classifies a live signal: chunks of any size in, one result a window out.
///
/// The results equal those of [`Model::predict`] on the same samples, bit for bit. With the
/// built-in methods it allocates nothing once warm, and its memory is constant. `M` is a reference
/// to the model, or an `Arc` of it.
///
/// ```
/// use bearingdx::{Model, Stream, methods::Builtin, simulated};
/// let dataset = simulated::machine_states(3.0, 0)?;
/// let model = Model::train(&dataset, &Builtin::default())?;
///
/// let live = &dataset.recordings()[1];
/// let mut stream = Stream::new(&model, live.signal.rate())?;
/// stream.set_shaft(live.shaft);
/// let mut classes = Vec::new();
/// for chunk in live.signal.samples().chunks(500) {
///     stream.push(chunk, |window| classes.push(&model.about().classes[window.class]))?;
/// }
/// assert_eq!(classes, [&live.label; 3]);
/// # Ok::<(), bearingdx::Error>(())
/// ```
pub struct Stream<M, C: Classifier<Window> = Trained> {
    cutter: Cutter,
    judge: Judge<M, C>,
}

struct Judge<M, C: Classifier<Window>> {
    model: M,
    window: Window,
    scratch: (C::Scratch, FamiliarScratch),
    outcome: WindowOutcome,
}

impl<M: Deref<Target = Model<C>>, C: Classifier<Window>> Judge<M, C> {
    fn run(&mut self, start: u64, samples: &[f64]) -> Result<&WindowOutcome> {
        self.window.fill(samples);
        if let Some(classifier) = &self.model.classifier {
            classifier.score_into(&self.window, &mut self.scratch.0, &mut self.outcome.scores)?;
        }
        self.model.judge(&self.window, &mut self.scratch.1, &mut self.outcome)?;
        self.outcome.start = start;
        Ok(&self.outcome)
    }
}

impl<M: Deref<Target = Model<C>>, C: Classifier<Window>> Stream<M, C> {
    /// A stream of samples at `rate` Hz, in back-to-back windows.
    pub fn new(model: M, rate: f64) -> Result<Self> {
        let hop = model.about.window;
        Self::every(hop, model, rate)
    }

    /// A stream with a window every `hop` samples of the model's rate.
    pub fn every(hop: usize, model: M, rate: f64) -> Result<Self> {
        let (cutter, window) =
            (Cutter::new(&model.about, rate, hop)?, Window::new(&[], model.about.rate, None));
        Ok(Self {
            cutter,
            judge: Judge {
                model,
                window,
                scratch: Default::default(),
                outcome: WindowOutcome::default(),
            },
        })
    }

    /// Sets the speed and bearing for the windows that end from now on.
    pub fn set_shaft(&mut self, shaft: Option<Shaft>) {
        self.judge.window.shaft = shaft;
    }

    /// Takes the next samples, and calls `each` for every window that they complete. A chunk that
    /// holds NaN or infinity is refused whole, and leaves the stream as it was.
    pub fn push(&mut self, chunk: &[f64], mut each: impl FnMut(&WindowOutcome)) -> Result<()> {
        check::energy("the chunk", chunk)?;
        self.cutter.push(chunk, &mut |start, samples| self.judge.run(start, samples).map(&mut each))
    }

    /// Ends the signal, and gives any window that the resampler still held back.
    pub fn finish(&mut self, mut each: impl FnMut(&WindowOutcome)) -> Result<()> {
        self.cutter.finish(&mut |start, samples| self.judge.run(start, samples).map(&mut each))
    }

    /// Marks a gap of `missing` input samples. The unfinished window is dropped, so that none
    /// spans the gap, and later offsets count the gap.
    pub fn reset(&mut self, missing: u64) {
        self.cutter.reset(missing);
    }
}
