use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::error::{Result, blame, decibels};
use crate::stats::{mean, rms_about};

/// Adds white Gaussian noise whose variance is `snr_db` below that of the samples. An offset does
/// not count as signal, and a constant slice stays as it is. On an error nothing is changed.
///
/// ```
/// use rand::{SeedableRng, rngs::ChaCha8Rng};
///
/// let mut samples: Vec<f64> = (0..10_000).map(|i| (-1.0_f64).powi(i)).collect();
/// signals::add_noise(&mut samples, 0.0, &mut ChaCha8Rng::seed_from_u64(1))?;
/// assert!((signals::rms(&samples).powi(2) - 2.0).abs() < 0.1);
/// # Ok::<(), signals::Error>(())
/// ```
pub fn add_noise(samples: &mut [f64], snr_db: f64, rng: &mut impl Rng) -> Result<()> {
    let centre = mean(samples);
    let spread = rms_about(samples, centre);
    let deviation = spread * below(decibels("signal-to-noise ratio", snr_db)?);
    // No sample lies further out than this, before or after.
    let reach = centre.abs() + spread * (samples.len() as f64).sqrt() + 16.0 * deviation;
    if !reach.is_finite() {
        return Err(blame(samples));
    }
    add_gaussian(samples, deviation, rng);
    Ok(())
}

/// The amplitude that lies `decibels` below 1.
pub(crate) fn below(decibels: f64) -> f64 {
    10.0_f64.powf(-decibels / 20.0)
}

pub(crate) fn add_gaussian(samples: &mut [f64], deviation: f64, rng: &mut impl Rng) {
    for sample in samples {
        *sample += deviation * rng.sample::<f64, _>(StandardNormal);
    }
}
