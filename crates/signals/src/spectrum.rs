use std::f64::consts::TAU;
use std::fmt;
use std::sync::Arc;

use num_complex::Complex64;
use realfft::{RealFftPlanner, RealToComplex};

use crate::error::{Error, Result, blame, same_len, transform_len};
use crate::stats::{mean, peak_about, sum_by};

/// A range of frequencies.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Band {
    /// Its bottom, in Hz.
    pub low: f64,
    /// Its top, in Hz.
    pub high: f64,
}

/// Values at evenly spaced frequencies from 0 Hz.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Spectrum {
    /// The spacing in Hz: value `k` lies at `k` times this.
    pub resolution: f64,
    /// The values.
    pub values: Vec<f64>,
}

impl Spectrum {
    pub(crate) fn from_power(power: &[f32], resolution: f64) -> Self {
        Self { resolution, values: power.iter().map(|&power| f64::from(power).sqrt()).collect() }
    }

    /// Each frequency in Hz with its value.
    pub fn points(&self) -> impl ExactSizeIterator<Item = (f64, f64)> {
        self.values.iter().enumerate().map(|(bin, &value)| (bin as f64 * self.resolution, value))
    }

    /// The frequency of the largest value, in Hz. 0 if there is none.
    pub fn peak(&self) -> f64 {
        self.points().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default().0
    }
}

/// The weights put on a window before it is transformed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Taper {
    /// Equal weights: the sharpest lines, and the most leakage.
    Rectangular,
    /// A raised cosine, in its periodic form.
    Hann,
}

impl Taper {
    pub(crate) fn weights(self, len: usize) -> impl Iterator<Item = f64> {
        (0..len).map(move |i| match self {
            Self::Rectangular => 1.0,
            Self::Hann => 0.5 - 0.5 * (TAU * i as f64 / len as f64).cos(),
        })
    }
}

/// The one-sided amplitude spectrum of windows of one length, planned once.
///
/// The mean is removed and the taper `w` applied; bin `k` is then `2 |X[k]| / sum(w)`, so that a
/// sinusoid of amplitude `a` on a bin reads `a`. Bin `k` lies at `k * rate / len` Hz. A window
/// costs one real FFT.
///
/// ```
/// use signals::{MagnitudeSpectrum, Taper};
///
/// let tone: Vec<f64> = (0..64).map(|i| 3.0 * (std::f64::consts::PI * i as f64 / 4.0).sin()).collect();
/// let spectrum = MagnitudeSpectrum::new(64, Taper::Hann)?.compute(&tone)?;
/// assert!((spectrum[8] - 3.0).abs() < 1e-12);
/// # Ok::<(), signals::Error>(())
/// ```
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "Settings", try_from = "Settings"))]
pub struct MagnitudeSpectrum {
    taper: Taper,
    /// The taper, scaled to give amplitudes.
    weights: Arc<[f64]>,
    fft: Arc<dyn RealToComplex<f64>>,
}

/// Working memory for [`MagnitudeSpectrum::compute_into`]. One serves plans of any length.
#[derive(Debug, Clone, Default)]
pub struct SpectrumScratch {
    tapered: Vec<f64>,
    bins: Vec<Complex64>,
    fft: Vec<Complex64>,
}

impl MagnitudeSpectrum {
    /// Plans for windows of `len` samples, from 2 to 2^24.
    pub fn new(len: usize, taper: Taper) -> Result<Self> {
        let fft = RealFftPlanner::new().plan_fft_forward(transform_len(len)?);
        let weights: Vec<f64> = taper.weights(len).collect();
        let scale = 2.0 / sum_by(&weights, |weight| weight);
        Ok(Self { taper, weights: weights.iter().map(|weight| weight * scale).collect(), fft })
    }

    /// The samples in a window.
    pub fn window_len(&self) -> usize {
        self.weights.len()
    }

    /// The values in a spectrum: `len / 2 + 1`, from 0 Hz to half the rate.
    pub fn bins(&self) -> usize {
        self.window_len() / 2 + 1
    }

    /// The spectrum of one window.
    pub fn compute(&self, window: &[f64]) -> Result<Vec<f64>> {
        let mut out = vec![0.0; self.bins()];
        self.compute_into(window, &mut SpectrumScratch::default(), &mut out)?;
        Ok(out)
    }

    /// Writes the spectrum of one window to `out`. Allocates nothing once `scratch` is warm.
    pub fn compute_into(
        &self,
        window: &[f64],
        scratch: &mut SpectrumScratch,
        out: &mut [f64],
    ) -> Result<()> {
        same_len("the window", window.len(), self.window_len())?;
        same_len("the output", out.len(), self.bins())?;
        let centre = mean(window);
        // Working at unit scale keeps the squares below from overflowing or vanishing.
        let peak = peak_about(window, centre).max(f64::MIN_POSITIVE);
        if !(centre + 4.0 * peak).is_finite() {
            return Err(blame(window));
        }
        let SpectrumScratch { tapered, bins, fft } = scratch;
        let unit = peak.recip();
        tapered.clear();
        tapered.extend(window.iter().zip(&*self.weights).map(|(x, w)| (x - centre) * unit * w));
        bins.resize(self.bins(), Complex64::ZERO);
        fft.resize(self.fft.get_scratch_len(), Complex64::ZERO);
        self.fft.process_with_scratch(tapered, bins, fft).map_err(|_| Error::Overflow)?;
        for (out, bin) in out.iter_mut().zip(bins) {
            *out = peak * bin.norm_sqr().sqrt();
        }
        // These two bins have no mirror image to fold in.
        out[0] /= 2.0;
        if window.len().is_multiple_of(2) {
            out[window.len() / 2] /= 2.0;
        }
        Ok(())
    }
}

impl fmt::Debug for MagnitudeSpectrum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("MagnitudeSpectrum");
        fields.field("len", &self.window_len()).field("taper", &self.taper).finish()
    }
}

impl PartialEq for MagnitudeSpectrum {
    fn eq(&self, other: &Self) -> bool {
        (self.window_len(), self.taper) == (other.window_len(), other.taper)
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Settings {
    len: usize,
    taper: Taper,
}

#[cfg(feature = "serde")]
impl From<MagnitudeSpectrum> for Settings {
    fn from(plan: MagnitudeSpectrum) -> Self {
        Self { len: plan.window_len(), taper: plan.taper }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Settings> for MagnitudeSpectrum {
    type Error = Error;

    fn try_from(settings: Settings) -> Result<Self> {
        Self::new(settings.len, settings.taper)
    }
}
