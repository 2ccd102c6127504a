use crate::error::{Error, Result, finite, positive, reserved};
use crate::resample::Resampler;

/// Evenly spaced, finite samples with their rate.
#[derive(Debug, Clone, PartialEq)]
pub struct Signal {
    samples: Vec<f64>,
    rate: f64,
}

impl Signal {
    /// Wraps samples taken at `rate` Hz. Refuses NaN and infinite samples.
    pub fn new(samples: Vec<f64>, rate: f64) -> Result<Self> {
        positive("rate", rate)?;
        finite(&samples)?;
        Ok(Self { samples, rate })
    }

    /// The samples.
    pub fn samples(&self) -> &[f64] {
        &self.samples
    }

    /// Gives the samples back.
    pub fn into_samples(self) -> Vec<f64> {
        self.samples
    }

    /// Samples a second.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The length in seconds.
    pub fn duration(&self) -> f64 {
        self.samples.len() as f64 / self.rate
    }

    /// The same signal at another rate, through a [`Resampler`].
    ///
    /// ```
    /// let signal = signals::Signal::new(vec![1.0; 48_828], 48_828.0)?;
    /// assert_eq!(signal.resample(12_000.0)?.samples().len(), 12_000);
    /// # Ok::<(), signals::Error>(())
    /// ```
    pub fn resample(&self, rate: f64) -> Result<Self> {
        let mut resampler = Resampler::new(self.rate, rate)?;
        let mut samples = reserved(resampler.output_len(self.samples.len()))?;
        resampler.push(&self.samples, &mut samples);
        resampler.finish(&mut samples);
        Self::new(samples, rate).map_err(|_| Error::Overflow)
    }
}
