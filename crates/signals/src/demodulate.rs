//! From a segment to its spectrum, and from a band of that to its squared envelope.

use std::f64::consts::PI;
use std::sync::Arc;

use realfft::RealToComplex;
use rustfft::Fft;
use rustfft::num_complex::{Complex32, Complex64};

use crate::error::{Result, blame};
use crate::fft::{complex_inverse, fast_len, real_forward, room};
use crate::stats::{mean, peak_about, sum_by};

/// The equivalent noise bandwidth of a Hann taper, in bins. It is also the factor by which the
/// taper raises a squared envelope's mean square over its squared mean.
pub(crate) const HANN_WIDTH: f64 = 1.5;
const SIZED_BY_PLAN: &str = "the buffers are sized from the plan";

#[derive(Debug, Clone, Default)]
pub(crate) struct Buffers {
    real: Vec<f32>,
    complex: Vec<Complex32>,
    fft: Vec<Complex32>,
}

/// Transforms segments of one length under a sine taper. Squaring turns that into a Hann taper on
/// every envelope, so no band needs a taper or a mean removed.
#[derive(Clone)]
pub(crate) struct Transform {
    taper: Arc<[f32]>,
    fft: Arc<dyn RealToComplex<f32>>,
}

impl Transform {
    pub(crate) fn new(len: usize) -> Self {
        // One sine for each block and each place in a block, not for each sample.
        const BLOCK: usize = 256;
        let phasor = |index: f64| Complex64::cis(PI * index / len as f64);
        let within: [_; BLOCK] = std::array::from_fn(|index| phasor(index as f64 + 0.5));
        let mut taper = vec![0.0; len];
        for (index, block) in taper.chunks_mut(BLOCK).enumerate() {
            let start = phasor((index * BLOCK) as f64);
            block.iter_mut().zip(&within).for_each(|(out, step)| *out = (start * step).im as f32);
        }
        Self { taper: taper.into(), fft: real_forward(fast_len(len)) }
    }

    pub(crate) fn len(&self) -> usize {
        self.taper.len()
    }

    /// The length after padding with zeros.
    pub(crate) fn size(&self) -> usize {
        self.fft.len()
    }

    /// Bins to one cycle per segment.
    pub(crate) fn padding(&self) -> f64 {
        self.size() as f64 / self.len() as f64
    }

    /// The kurtosis of a band, less that of Gaussian noise, from its [`Demodulator::peakedness`].
    pub(crate) fn excess_kurtosis(&self, peakedness: f64) -> f64 {
        peakedness / (HANN_WIDTH * self.padding()) - 2.0
    }

    /// Fills `bins` with the spectrum of the segment at unit scale, from 0 Hz up to but without
    /// half the rate. Returns `false`, and does nothing, if the segment is constant.
    pub(crate) fn run(
        &self,
        segment: &[f64],
        buffers: &mut Buffers,
        bins: &mut Vec<Complex32>,
    ) -> Result<bool> {
        let centre = mean(segment);
        let peak = peak_about(segment, centre);
        if !(centre + peak).is_finite() {
            return Err(blame(segment));
        }
        if peak < f64::MIN_POSITIVE {
            return Ok(false);
        }
        let unit = peak.recip() / (self.len() as f64).sqrt();
        let padded = room(&mut buffers.real, self.size());
        for ((out, sample), weight) in padded.iter_mut().zip(segment).zip(&*self.taper) {
            *out = ((sample - centre) * unit) as f32 * weight;
        }
        padded[self.len()..].fill(0.0);
        bins.resize(self.size() / 2 + 1, Complex32::ZERO);
        let scratch = room(&mut buffers.fft, self.fft.get_scratch_len());
        self.fft.process_with_scratch(padded, bins, scratch).expect(SIZED_BY_PLAN);
        bins.pop();
        Ok(true)
    }
}

/// Shifts bands of one width down to 0 Hz, where a short inverse FFT gives their envelope.
#[derive(Clone)]
pub(crate) struct Demodulator {
    inverse: Arc<dyn Fft<f32>>,
    forward: Arc<dyn RealToComplex<f32>>,
    /// How many bins of the envelope's spectrum are free of aliases.
    pub(crate) reach: usize,
}

impl Demodulator {
    /// Plans for bands of `width` bins. `reach` is at most that.
    pub(crate) fn new(width: usize, reach: usize) -> Self {
        let size = fast_len(width + reach);
        Self { inverse: complex_inverse(size), forward: real_forward(size), reach }
    }

    /// Leaves the band's squared envelope in `buffers`.
    pub(crate) fn envelope(&self, band: &[Complex32], buffers: &mut Buffers) {
        let size = self.inverse.len();
        let shifted = room(&mut buffers.complex, size);
        shifted[..band.len()].copy_from_slice(band);
        shifted[band.len()..].fill(Complex32::ZERO);
        let both = room(&mut buffers.fft, size + self.inverse.get_outofplace_scratch_len());
        let (analytic, scratch) = both.split_at_mut(size);
        self.inverse.process_outofplace_with_scratch(shifted, analytic, scratch);
        for (out, value) in room(&mut buffers.real, size).iter_mut().zip(analytic) {
            *out = value.norm_sqr();
        }
    }

    /// The mean square of the squared envelope over its squared mean. `None` for an empty band.
    pub(crate) fn peakedness(&self, buffers: &Buffers) -> Option<f64> {
        let envelope = &buffers.real[..self.inverse.len()];
        let first = sum_by(envelope, |value| value);
        let second = sum_by(envelope, |value| value * value);
        (second > 1e-30).then(|| envelope.len() as f64 * second / (first * first))
    }

    /// Turns the squared envelope into its spectrum: the square of each line's amplitude over the
    /// envelope's mean. The mean's own two bins are 0.
    pub(crate) fn spectrum(&self, buffers: &mut Buffers, out: &mut [f32]) {
        let size = self.forward.len();
        let bins = room(&mut buffers.complex, size / 2 + 1);
        let scratch = room(&mut buffers.fft, self.forward.get_scratch_len());
        self.forward
            .process_with_scratch(&mut buffers.real[..size], bins, scratch)
            .expect(SIZED_BY_PLAN);
        let scale = if bins[0].re > 1e-30 { 2.0 / bins[0].re } else { 0.0 };
        for (out, bin) in out.iter_mut().zip(bins) {
            *out = bin.scale(scale).norm_sqr();
        }
        out.iter_mut().take(2).for_each(|out| *out = 0.0);
    }
}
