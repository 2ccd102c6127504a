//! From a band of a spectrum to its squared envelope, and to the spectrum of that.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::{Complex32, Complex64};
use rustfft::Fft;

use crate::fft::{Buffers, complex_forward, fast_len, room};
use crate::kernels::{conjugate, squares, unpack};
use crate::stats::sum_by;
use crate::transform::Transform;

/// The equivalent noise bandwidth of a Hann taper, in bins. It is also the factor by which the
/// taper raises a squared envelope's mean square over its squared mean.
pub(crate) const HANN_WIDTH: f64 = 1.5;

/// Bins of an envelope's spectrum that its mean takes up, under the taper.
pub(crate) const MEAN_BINS: usize = 2;

/// A band gives up as much as one part in this many, at its top, if that fits it to a shorter FFT.
const TRIMMED: usize = 16;

impl Transform {
    /// Plans under a sine taper. Squaring turns that into a Hann taper on every envelope, so no
    /// band needs a taper or a mean removed.
    pub(crate) fn for_envelopes(len: usize) -> Self {
        let step = PI / len as f64;
        Self::new(phasors(step, step / 2.0, len, |phasor| phasor.im), fast_len(len))
    }

    /// The kurtosis of a band, less that of Gaussian noise, from its [`Demodulator::peakedness`].
    pub(crate) fn excess_kurtosis(&self, peakedness: f64) -> f64 {
        peakedness / (HANN_WIDTH * self.padding()) - 2.0
    }
}

/// Shifts bands of one width down to 0 Hz, where a short FFT gives their envelope.
#[derive(Clone)]
pub(crate) struct Demodulator {
    to_time: Arc<dyn Fft<f32>>,
    /// Of half the length, for the real envelope packed in pairs.
    to_lines: Arc<dyn Fft<f32>>,
    /// What unpacks that transform, for each bin within reach.
    twiddles: Arc<[Complex32]>,
}

impl Demodulator {
    /// Plans for bands of `width` bins, with `reach` bins of the envelope's spectrum free of
    /// aliases. `reach` is at most `width`.
    pub(crate) fn new(width: usize, reach: usize) -> Self {
        let size = fast_len(if reach <= width / TRIMMED { width } else { width + reach });
        let twiddles = phasors(-TAU / size as f64, -PI / 2.0, reach, |phasor| phasor);
        Self { to_time: complex_forward(size), to_lines: complex_forward(size / 2), twiddles }
    }

    pub(crate) fn reach(&self) -> usize {
        self.twiddles.len()
    }

    /// Leaves the band's squared envelope in `buffers`.
    pub(crate) fn envelope(&self, band: &[Complex32], buffers: &mut Buffers) {
        let shifted = room(&mut buffers.complex, self.to_time.len());
        let band = &band[..band.len().min(shifted.len() - self.reach())];
        // The forward transform of the conjugate has the magnitudes of the inverse.
        conjugate(band, &mut shifted[..band.len()]);
        shifted[band.len()..].fill(Complex32::ZERO);
        let analytic = run(&*self.to_time, shifted, &mut buffers.fft);
        squares(analytic, &mut cast_slice_mut(shifted)[..analytic.len()]);
    }

    /// The mean square of the squared envelope over its squared mean. `None` for an empty band.
    pub(crate) fn peakedness(&self, buffers: &mut Buffers) -> Option<f64> {
        let envelope: &[f32] = cast_slice(room(&mut buffers.complex, self.to_lines.len()));
        let first = sum_by(envelope, f64::from);
        let second = sum_by(envelope, |value| f64::from(value).powi(2));
        (second > 1e-30).then(|| envelope.len() as f64 * second / (first * first))
    }

    /// Turns the squared envelope into its spectrum: the square of each line's amplitude over the
    /// envelope's mean. The mean's own bins are 0. `out` is no longer than the reach.
    pub(crate) fn spectrum(&self, buffers: &mut Buffers, out: &mut [f32]) {
        let pairs = room(&mut buffers.complex, self.to_lines.len());
        let packed = run(&*self.to_lines, pairs, &mut buffers.fft);
        let total = packed[0].re + packed[0].im;
        let scale = if total > 1e-30 { total.recip() } else { 0.0 };
        // A real FFT would unpack every bin, and few of them are wanted.
        let (mean, lines) = out.split_at_mut(out.len().min(MEAN_BINS));
        mean.fill(0.0);
        let (first, count) = (mean.len(), lines.len());
        let (bins, twiddles) = (&packed[first..][..count], &self.twiddles[first..][..count]);
        let mirrors = &packed[packed.len() + 1 - MEAN_BINS - count..][..count];
        unpack(bins, mirrors, twiddles, scale, lines);
    }
}

/// Transforms `input`, which it spoils, into the start of `buffer`.
fn run<'a>(
    fft: &dyn Fft<f32>,
    input: &mut [Complex32],
    buffer: &'a mut Vec<Complex32>,
) -> &'a [Complex32] {
    let both = room(buffer, input.len() + fft.get_outofplace_scratch_len());
    let (output, scratch) = both.split_at_mut(input.len());
    fft.process_outofplace_with_scratch(input, output, scratch);
    output
}

/// `part` of `len` unit phasors, `step` radians apart from `start`, with few calls to the sine.
fn phasors<T: Clone + Default>(
    step: f64,
    start: f64,
    len: usize,
    part: impl Fn(Complex32) -> T,
) -> Arc<[T]> {
    let block = len.isqrt().max(1);
    let within: Vec<_> = (0..block).map(|index| Complex64::cis(step * index as f64)).collect();
    let mut values = vec![T::default(); len];
    for (index, values) in values.chunks_mut(block).enumerate() {
        let first = Complex64::cis(start + step * (index * block) as f64);
        for (value, phasor) in values.iter_mut().zip(within.iter().map(|step| first * step)) {
            *value = part(Complex32::new(phasor.re as f32, phasor.im as f32));
        }
    }
    values.into()
}
