use std::fmt;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Async, Fft, FixedAsync, FixedSync, SincInterpolationParameters, SincInterpolationType,
    WindowFunction,
};

use crate::error::{Error, Result, positive, require};

/// The filter's memory grows with the ratio of the rates, so the ratio is bounded.
const MAX_RATIO: f64 = 10_000.0;
/// Rates in a ratio of whole numbers up to this go through an FFT, which is the faster way.
const MAX_TERM: usize = 1024;
/// The least length of the FFT's filter, in samples at the lower rate.
const FFT_TAPS: usize = 256;
/// The length of the interpolating filter, in samples at the lower rate.
const SINC_TAPS: f64 = 128.0;
/// Filters tabulated per sample of the lower rate.
const SINC_PHASES: f64 = 32.0;
const WINDOW: WindowFunction = WindowFunction::BlackmanHarris;

/// Changes the rate of a stream, with an anti-aliasing filter and no delay.
///
/// Output sample `k` is the input at time `k / to`. The filter is a windowed sinc from `rubato`:
/// it passes 85% of the lower Nyquist band within 0.1%, and takes what would alias down by 80 dB
/// or more. The stream is held at its first value before it starts and at its last after it ends,
/// so an offset leaves no step. Any split of the input into chunks gives the same bits. Memory is
/// constant, and only `out` ever grows.
///
/// Samples are not checked: a NaN spoils the output around it, or all of it if it comes first.
///
/// ```
/// let mut resampler = signals::Resampler::new(51_200.0, 12_000.0)?;
/// let mut out = Vec::new();
/// for chunk in vec![9.81; 5_120].chunks(100) {
///     resampler.push(chunk, &mut out);
/// }
/// resampler.finish(&mut out);
/// assert_eq!(out, vec![9.81; 1_200]);
/// # Ok::<(), signals::Error>(())
/// ```
pub struct Resampler {
    from: f64,
    to: f64,
    /// `None` when the rates are equal.
    filter: Option<Filter>,
    /// Input that does not yet fill a block, less `first`.
    pending: Vec<f64>,
    block: Vec<f64>,
    first: f64,
    last: f64,
    taken: u64,
    given: u64,
    /// Output still to be dropped for the filter's delay.
    skip: usize,
}

struct Filter {
    engine: Box<dyn rubato::Resampler<f64>>,
    /// Silent input that goes in first, and output that is dropped first.
    lead: usize,
    delay: usize,
    /// The ratios of the dropped block and of the rest. The first takes up the part of the delay
    /// that is not a whole sample.
    ratios: Option<(f64, f64)>,
}

impl Filter {
    fn new(ratio: f64) -> Option<Self> {
        let whole = (1..=MAX_TERM).find_map(|down| {
            let up = (ratio * down as f64).round();
            let exact = (up / down as f64 - ratio).abs() <= 4.0 * f64::EPSILON * ratio;
            (exact && up <= MAX_TERM as f64).then_some((up as usize, down))
        });
        match whole {
            Some((up, down)) => Self::by_fft(up, down),
            None => Self::by_interpolation(ratio),
        }
    }

    fn by_fft(up: usize, down: usize) -> Option<Self> {
        // An even multiple makes the delay, half a block, whole on both sides.
        let blocks = FFT_TAPS.div_ceil(up.min(down)).next_power_of_two().max(2);
        let engine =
            Fft::new_custom(down, up, blocks * down, 1, 1, WINDOW, FixedSync::Both).ok()?;
        Some(Self { engine: Box::new(engine), lead: 0, delay: blocks * up / 2, ratios: None })
    }

    fn by_interpolation(ratio: f64) -> Option<Self> {
        let narrowing = ratio.min(1.0);
        let taps = ((SINC_TAPS / narrowing) as usize).next_multiple_of(8);
        let phases = ((SINC_PHASES * narrowing).ceil() as usize).max(3);
        let sinc = SincInterpolationParameters::new(taps, WINDOW)
            .f_cutoff(rubato::calculate_cutoff::<f32>(SINC_TAPS as usize, WINDOW))
            .oversampling_factor(phases)
            .interpolation(SincInterpolationType::Quadratic);
        let delay = (taps as f64 * ratio) as usize;
        // rubato centres output k on this input position plus k + 1 steps.
        let origin = 1.0 / phases as f64 - taps as f64 / 2.0;
        let lead = (origin + (delay + 1) as f64 / ratio).round();
        let first = delay as f64 / (lead - origin - 1.0 / ratio);
        let engine = Async::new_sinc(ratio, 1.05, &sinc, delay, 1, FixedAsync::Output).ok()?;
        let ratios = Some((first, ratio));
        Some(Self { engine: Box::new(engine), lead: lead as usize, delay, ratios })
    }

    fn set_ratio(&mut self, pick: fn((f64, f64)) -> f64) {
        if let (Some(ratios), Some(engine)) = (self.ratios, self.engine.as_adjustable()) {
            let set = engine.set_resample_ratio(pick(ratios), false);
            debug_assert!(set.is_ok(), "half a sample in a block is within the range planned");
        }
    }

    /// Turns one full block of input into output, and returns how much.
    fn process(&mut self, input: &[f64], output: &mut [f64]) -> Option<usize> {
        let input = InterleavedSlice::new(input, 1, input.len()).ok()?;
        let frames = output.len();
        let mut output = InterleavedSlice::new_mut(output, 1, frames).ok()?;
        let (_, made) = self.engine.process_into_buffer(&input, &mut output, None).ok()?;
        self.set_ratio(|(_, steady)| steady);
        Some(made)
    }
}

impl Resampler {
    /// Plans a change from `from` Hz to `to` Hz. The rates may differ by a factor of 10,000.
    pub fn new(from: f64, to: f64) -> Result<Self> {
        const NAME: &str = "the ratio of the rates";
        const RANGE: &str = "from 1/10,000 to 10,000";
        let ratio = positive("new rate", to)? / positive("rate", from)?;
        require((1.0 / MAX_RATIO..=MAX_RATIO).contains(&ratio), NAME, ratio, RANGE)?;
        let refused = Error::Parameter { name: NAME, value: ratio, expected: RANGE };
        let filter = (from != to).then(|| Filter::new(ratio).ok_or(refused)).transpose()?;
        let (input, output) = filter.as_ref().map_or((0, 0), |filter| {
            (filter.engine.input_frames_max(), filter.engine.output_frames_max())
        });
        let (pending, block) = (Vec::with_capacity(input), vec![0.0; output]);
        let (first, last, taken, given, skip) = (0.0, 0.0, 0, 0, 0);
        let mut resampler =
            Self { from, to, filter, pending, block, first, last, taken, given, skip };
        resampler.reset();
        Ok(resampler)
    }

    /// How many samples a stream of `input` samples becomes.
    pub fn output_len(&self, input: usize) -> usize {
        self.total_for(input as u64).try_into().unwrap_or(usize::MAX)
    }

    fn total_for(&self, input: u64) -> u64 {
        (input as f64 * (self.to / self.from)).round() as u64
    }

    /// Takes the next samples, and appends to `out` the output that they complete.
    pub fn push(&mut self, mut chunk: &[f64], out: &mut Vec<f64>) {
        if self.filter.is_none() {
            return out.extend_from_slice(chunk);
        }
        let (Some(&first), Some(&last)) = (chunk.first(), chunk.last()) else { return };
        if self.taken == 0 {
            self.first = first;
        }
        self.last = last;
        self.taken += chunk.len() as u64;
        while !chunk.is_empty() {
            let room = self.block_len() - self.pending.len();
            let (now, later) = chunk.split_at(room.min(chunk.len()));
            self.pending.extend(now.iter().map(|sample| sample - self.first));
            if now.len() == room {
                self.drain(out);
            }
            chunk = later;
        }
    }

    /// Ends the stream: appends the rest of the output, and resets for a new one.
    pub fn finish(&mut self, out: &mut Vec<f64>) {
        while self.given < self.total_for(self.taken) {
            self.pending.resize(self.block_len(), self.last - self.first);
            self.drain(out);
        }
        self.reset();
    }

    /// Forgets the stream so far.
    pub fn reset(&mut self) {
        let Some(filter) = &mut self.filter else { return };
        filter.engine.reset();
        filter.set_ratio(|(first, _)| first);
        self.pending.clear();
        self.pending.resize(filter.lead, 0.0);
        (self.taken, self.given, self.skip) = (0, 0, filter.delay);
    }

    fn block_len(&self) -> usize {
        self.filter.as_ref().map_or(0, |filter| filter.engine.input_frames_next())
    }

    fn drain(&mut self, out: &mut Vec<f64>) {
        let made = self.filter.as_mut().and_then(|f| f.process(&self.pending, &mut self.block));
        let made = made.expect("both buffers are sized by the engine itself");
        self.pending.clear();
        let skipped = self.skip.min(made);
        self.skip -= skipped;
        let due = (self.total_for(self.taken) - self.given).min((made - skipped) as u64);
        out.extend(self.block[skipped..][..due as usize].iter().map(|sample| sample + self.first));
        self.given += due;
    }
}

impl fmt::Debug for Resampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resampler").field("from", &self.from).field("to", &self.to).finish()
    }
}
