use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::error::{Result, blame};

/// The sum of `term` over the values, in eight independent lanes so that it vectorises.
#[inline(always)]
pub(crate) fn sum_by<T: Copy>(values: &[T], term: impl Fn(T) -> f64) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes = dispatch!(Level::new(), _ => {
        let mut lanes = [0.0; 8];
        for chunk in chunks {
            for (lane, &value) in lanes.iter_mut().zip(chunk) {
                *lane += term(value);
            }
        }
        lanes
    });
    lanes.iter().sum::<f64>() + rest.iter().map(|&value| term(value)).sum::<f64>()
}

/// The larger of two values. Unlike `f32::max` it ignores NaN's rules, and is one instruction.
#[inline(always)]
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The mean, taken about the first value so that a constant comes back exactly. 0 if empty.
pub(crate) fn mean(values: &[f64]) -> f64 {
    let Some(&first) = values.first() else { return 0.0 };
    first + sum_by(values, |value| value - first) / values.len() as f64
}

/// The largest distance of a value from `centre`.
pub(crate) fn peak_about(values: &[f64], centre: f64) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let peak = dispatch!(Level::new(), simd => {
        let mut peaks = f64x8::splat(simd, 0.0);
        for chunk in chunks {
            peaks = peaks.max((f64x8::load_array_ref(simd, chunk) - centre).abs());
        }
        peaks.reduce_max()
    });
    rest.iter().map(|value| (value - centre).abs()).fold(peak, f64::max)
}

/// The mean and the largest distance from it, if they leave room for a few such distances more.
pub(crate) fn mean_and_peak(values: &[f64]) -> Result<(f64, f64)> {
    let centre = mean(values);
    let peak = peak_about(values, centre);
    if (centre.abs() + 4.0 * peak).is_finite() { Ok((centre, peak)) } else { Err(blame(values)) }
}

/// The root mean square of the distances from `centre`.
pub(crate) fn rms_about(values: &[f64], centre: f64) -> f64 {
    let count = values.len().max(1) as f64;
    let squares = sum_by(values, |value| (value - centre).powi(2));
    if squares.is_normal() || squares.is_nan() {
        return (squares / count).sqrt();
    }
    // The squares overflowed or vanished, so scale first.
    let peak = peak_about(values, centre);
    if peak == 0.0 || peak.is_infinite() {
        return peak;
    }
    peak * (sum_by(values, |value| ((value - centre) / peak).powi(2)) / count).sqrt()
}

/// The root mean square of the samples as they are, with any offset. 0 if there are none, and
/// finite whenever they all are.
///
/// ```
/// assert_eq!(signals::rms(&[3.0, -3.0]), 3.0);
/// ```
pub fn rms(samples: &[f64]) -> f64 {
    rms_about(samples, 0.0)
}

/// Takes the mean out of the samples. A constant becomes exact zeros.
///
/// ```
/// let mut samples = [9.0, 11.0];
/// signals::remove_mean(&mut samples);
/// assert_eq!(samples, [-1.0, 1.0]);
/// ```
pub fn remove_mean(samples: &mut [f64]) {
    let centre = mean(samples);
    dispatch!(Level::new(), _ => for sample in samples {
        *sample -= centre;
    });
}

/// Whether the samples take fewer than `levels` different values, as those of a stopped machine or
/// an unplugged sensor do. It is meant for a few levels, and ends at the first sample past them.
///
/// ```
/// assert!(signals::has_fewer_levels(&[0.0, 1.0, 0.0], 3));
/// ```
pub fn has_fewer_levels(samples: &[f64], levels: usize) -> bool {
    let mut seen = Vec::new();
    samples.iter().all(|sample| {
        if !seen.contains(sample) {
            seen.push(*sample);
        }
        seen.len() < levels
    })
}
