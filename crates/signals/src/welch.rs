use crate::error::{Error, Result, enough};
use crate::signal::Signal;
use crate::spectrum::{MagnitudeSpectrum, Spectrum, SpectrumScratch, Taper};
use crate::window::windows;

/// The one-sided power spectral density, in the signal's unit squared per Hz.
///
/// It is the mean periodogram of segments of `len` samples that overlap by half, each with its
/// mean removed and a Hann taper (Welch 1967), as SciPy's `welch` has it by default. The cost is
/// one [`MagnitudeSpectrum`] a segment, and the memory that of one segment.
///
/// ```
/// let signal = signals::simulate::Impulses::default().record(1.0, 1)?; // rings at 800 Hz
/// let density = signals::welch(&signal, 64)?;
/// assert!((density.peak() - 800.0).abs() < density.resolution);
/// # Ok::<(), signals::Error>(())
/// ```
pub fn welch(signal: &Signal, len: usize) -> Result<Spectrum> {
    enough(signal.samples().len(), len)?;
    let plan = MagnitudeSpectrum::new(len, Taper::Hann)?;
    let segments = windows(signal.samples(), len, len - len / 2)?;
    let resolution = signal.rate() / len as f64;
    // A sinusoid of amplitude `a` has a power of `a^2 / 2`, spread over the taper's noise width.
    let noise_width = Taper::Hann.weights(len).map(|w| w * w).sum::<f64>() * 4.0 / len as f64;
    let scale = 0.5 / (noise_width * resolution * segments.len() as f64);
    let (mut values, mut amplitudes) = (vec![0.0; plan.bins()], vec![0.0; plan.bins()]);
    let mut scratch = SpectrumScratch::default();
    for segment in segments {
        plan.compute_into(segment, &mut scratch, &mut amplitudes)?;
        for (value, amplitude) in values.iter_mut().zip(&amplitudes) {
            *value += scale * amplitude * amplitude;
        }
    }
    // At either end the power is the amplitude squared, with no half.
    values[0] *= 2.0;
    if len.is_multiple_of(2) {
        values[len / 2] *= 2.0;
    }
    let finite = values.iter().all(|value| value.is_finite());
    finite.then_some(Spectrum { resolution, values }).ok_or(Error::Overflow)
}
