use std::ops::Deref;
use std::slice;

use bearingdx_core::{Classifier, check};

use super::cutter::{Cutter, Run};
use super::{Model, Scratch, WindowOutcome};
use crate::methods::Trained;
use crate::{Result, Shaft, Window};

/// Input samples taken at a time, which bounds the buffers whatever a chunk's size.
const PIECE: usize = 4096;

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
    model: M,
    shaft: Option<Shaft>,
    cutter: Cutter,
    run: Run,
    scratch: Scratch<C>,
    outcome: WindowOutcome,
}

impl<M: Deref<Target = Model<C>>, C: Classifier<Window>> Stream<M, C> {
    /// A stream of samples at `rate` Hz, in back-to-back windows.
    pub fn new(model: M, rate: f64) -> Result<Self> {
        let hop = model.about.window;
        Self::every(hop, model, rate)
    }

    /// A stream with a window every `hop` samples of the model's rate.
    pub fn every(hop: usize, model: M, rate: f64) -> Result<Self> {
        let (mut cutter, mut run) = (Cutter::new(&model.about, rate, hop)?, Run::default());
        cutter.reserve(PIECE, &mut run);
        let (scratch, outcome) = Default::default();
        Ok(Self { model, shaft: None, cutter, run, scratch, outcome })
    }

    /// Sets the speed and bearing for the windows that end from now on.
    pub fn set_shaft(&mut self, shaft: Option<Shaft>) {
        self.shaft = shaft;
    }

    /// Takes the next samples, and calls `each` for every window that they complete. A chunk that
    /// holds NaN or infinity is refused whole, and leaves the stream as it was.
    pub fn push(&mut self, chunk: &[f64], mut each: impl FnMut(&WindowOutcome)) -> Result<()> {
        check::energy("the chunk", chunk)?;
        chunk.chunks(PIECE).try_for_each(|piece| self.take(Some(piece), &mut each))
    }

    /// Ends the signal, and gives any window that the resampler still held back.
    pub fn finish(&mut self, mut each: impl FnMut(&WindowOutcome)) -> Result<()> {
        self.take(None, &mut each)
    }

    /// Marks a gap of `missing` input samples. The unfinished window is dropped, so that none
    /// spans the gap, and later offsets count the gap.
    pub fn reset(&mut self, missing: u64) {
        self.cutter.reset(missing);
    }

    fn take(&mut self, piece: Option<&[f64]>, each: &mut impl FnMut(&WindowOutcome)) -> Result<()> {
        self.cutter.push(piece, &mut self.run);
        for place in self.run.windows.chunks(1) {
            let outcome = slice::from_mut(&mut self.outcome);
            self.model.judge_run((&self.run, place), self.shaft, &mut self.scratch, outcome)?;
            each(&self.outcome);
        }
        Ok(())
    }
}
