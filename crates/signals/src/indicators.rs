use crate::error::{Result, enough};
use crate::stats::{mean_and_peak, peak_about, sum_by};

/// The usual time-domain condition indicators, all taken about the mean.
///
/// The ratios do not depend on the signal's scale, and are 0 for a constant signal. The cost is
/// linear, with no allocation.
///
/// ```
/// let tone: Vec<f64> = (0..1_000).map(|i| (std::f64::consts::TAU * f64::from(i) / 100.0).sin()).collect();
/// let indicators = signals::Indicators::of(&tone)?;
/// assert!((indicators.kurtosis - 1.5).abs() < 1e-9);
/// assert!((indicators.crest_factor - 2.0_f64.sqrt()).abs() < 1e-9);
/// # Ok::<(), signals::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Indicators {
    /// The offset.
    pub mean: f64,
    /// The root mean square.
    pub rms: f64,
    /// The largest excursion.
    pub peak: f64,
    /// From the lowest sample to the highest.
    pub peak_to_peak: f64,
    /// The third moment over the RMS cubed.
    pub skewness: f64,
    /// The fourth moment over the RMS to the fourth: 3 for Gaussian noise, more with impacts.
    pub kurtosis: f64,
    /// The peak over the RMS.
    pub crest_factor: f64,
    /// The RMS over the mean magnitude.
    pub shape_factor: f64,
    /// The peak over the mean magnitude.
    pub impulse_factor: f64,
    /// The peak over the squared mean of the magnitudes' square roots.
    pub clearance_factor: f64,
}

impl Indicators {
    /// Measures one or more finite samples.
    pub fn of(samples: &[f64]) -> Result<Self> {
        let count = enough(samples.len(), 1)? as f64;
        let (mean, peak) = mean_and_peak(samples)?;
        if peak < f64::MIN_POSITIVE {
            return Ok(Self { mean, ..Self::default() });
        }
        let unit = |sample: f64| (sample - mean) * peak.recip();
        let rms = (sum_by(samples, |x| unit(x).powi(2)) / count).sqrt();
        let magnitude = sum_by(samples, |x| unit(x).abs()) / count;
        // One extreme is `peak` from the mean, and the other is as far from it as any sample.
        let extreme = samples.iter().find(|&&x| (x - mean).abs() == peak).unwrap_or(&mean);
        Ok(Self {
            mean,
            rms: rms * peak,
            peak,
            peak_to_peak: peak_about(samples, *extreme),
            skewness: sum_by(samples, |x| unit(x).powi(3)) / count / rms.powi(3),
            kurtosis: sum_by(samples, |x| unit(x).powi(4)) / count / rms.powi(4),
            crest_factor: rms.recip(),
            shape_factor: rms / magnitude,
            impulse_factor: magnitude.recip(),
            clearance_factor: (sum_by(samples, |x| unit(x).abs().sqrt()) / count).powi(-2),
        })
    }
}
