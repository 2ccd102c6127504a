use crate::error::{Error, Result, positive};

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
        match samples.iter().position(|value| !value.is_finite()) {
            Some(index) => Err(Error::NotFinite { index, value: samples[index] }),
            None => Ok(Self { samples, rate }),
        }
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
}
