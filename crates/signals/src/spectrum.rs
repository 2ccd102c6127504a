use std::f64::consts::TAU;
use std::fmt;

use fearless_simd::{Level, dispatch};
use num_complex::Complex32;

use crate::error::{Result, same_len, transform_len};
use crate::fft::{Buffers, room};
use crate::kernels::squares;
use crate::transform::Transform;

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
/// costs one real FFT, in `f32` at unit scale: each bin is within 1e-6 of the window's peak.
///
/// ```
/// use signals::{MagnitudeSpectrum, Taper};
///
/// let tone: Vec<f64> = (0..64).map(|i| 3.0 * (std::f64::consts::PI * i as f64 / 4.0).sin()).collect();
/// let spectrum = MagnitudeSpectrum::new(64, Taper::Hann)?.compute(&tone)?;
/// assert!((spectrum[8] - 3.0).abs() < 1e-6);
/// # Ok::<(), signals::Error>(())
/// ```
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "Settings", try_from = "Settings"))]
pub struct MagnitudeSpectrum {
    taper: Taper,
    transform: Transform,
    /// What turns the transform's bins into amplitudes.
    gain: f64,
}

/// Working memory for [`MagnitudeSpectrum::compute_into`]. One serves plans of any length.
#[derive(Debug, Clone, Default)]
pub struct SpectrumScratch {
    buffers: Buffers,
    bins: Vec<Complex32>,
}

impl MagnitudeSpectrum {
    /// Plans for windows of `len` samples, from 2 to 2^24.
    pub fn new(len: usize, taper: Taper) -> Result<Self> {
        let weights: Vec<f32> = taper.weights(transform_len(len)?).map(|w| w as f32).collect();
        let gain = 2.0 * (len as f64).sqrt() / weights.iter().copied().map(f64::from).sum::<f64>();
        Ok(Self { taper, transform: Transform::new(weights.into(), len), gain })
    }

    /// The samples in a window.
    pub fn window_len(&self) -> usize {
        self.transform.len()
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
        let SpectrumScratch { buffers, bins } = scratch;
        let Some((bins, peak)) = self.transform.run(window, buffers, bins)? else {
            out.fill(0.0);
            return Ok(());
        };
        let (power, gain) = (room(&mut buffers.real, bins.len()), self.gain * peak);
        squares(bins, power);
        dispatch!(Level::new(), _ => for (out, power) in out.iter_mut().zip(&*power) {
            *out = gain * f64::from(power.sqrt());
        });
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
    type Error = crate::Error;

    fn try_from(settings: Settings) -> Result<Self> {
        Self::new(settings.len, settings.taper)
    }
}
