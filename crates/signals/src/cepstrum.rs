use num_complex::Complex64;
use realfft::RealFftPlanner;

use crate::error::{Error, Result, enough, transform_len};
use crate::signal::Signal;
use crate::stats::mean_and_peak;

/// Cepstral pre-whitening: keeps the phase of every frequency and gives each the same magnitude.
///
/// This zeroes the real cepstrum, which removes tones and resonances alike and leaves impacts
/// standing (Borghesani and others, 2013). The result has an RMS near 1, or is all zeros for a
/// constant signal. It costs two FFTs of the whole signal, which may have 2 to 2^24 samples.
///
/// ```
/// use signals::{Indicators, Signal, prewhiten};
///
/// let hum = (0..4_096).map(|i| (std::f64::consts::TAU * f64::from(i) / 8.0).sin());
/// let mut samples: Vec<f64> = hum.collect();
/// samples[1_000] += 0.01;
/// let whitened = prewhiten(&Signal::new(samples, 1_000.0)?)?;
/// assert!(Indicators::of(whitened.samples())?.crest_factor > 50.0);
/// # Ok::<(), signals::Error>(())
/// ```
pub fn prewhiten(signal: &Signal) -> Result<Signal> {
    let len = transform_len(enough(signal.samples().len(), 2)?)?;
    let (centre, peak) = mean_and_peak(signal.samples())?;
    let peak = peak.max(f64::MIN_POSITIVE);
    let mut samples: Vec<f64> = signal.samples().iter().map(|x| (x - centre) / peak).collect();
    let mut planner = RealFftPlanner::new();
    let mut bins = vec![Complex64::ZERO; len / 2 + 1];
    planner.plan_fft_forward(len).process(&mut samples, &mut bins).map_err(|_| Error::Overflow)?;
    let root = (len as f64).sqrt();
    for bin in &mut bins {
        let magnitude = bin.norm_sqr().sqrt();
        // Below this there is only rounding error, whose phase means nothing.
        *bin = if magnitude > 1e-13 * root { *bin / (magnitude * root) } else { Complex64::ZERO };
    }
    bins[0] = Complex64::ZERO;
    planner.plan_fft_inverse(len).process(&mut bins, &mut samples).map_err(|_| Error::Overflow)?;
    Signal::new(samples, signal.rate())
}
