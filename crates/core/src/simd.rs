//! Vector kernels, each written once and run on the best instruction set that the processor has.
//!
//! Where two slices differ in length, the shorter one sets the length.

use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};

/// The inner product.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => dot_with(simd, a, b))
}

/// Adds `factor * x` to `y`.
pub fn axpy(factor: f64, x: &[f64], y: &mut [f64]) {
    dispatch!(Level::new(), simd => axpy_with(simd, factor, x, y));
}

/// The squared Euclidean distance.
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => squared_distance_with(simd, a, b))
}

/// Scales `values` to unit length and returns the length they had. Zeros stay zeros.
pub fn normalise(values: &mut [f64]) -> f64 {
    let norm = dot(values, values).sqrt();
    if norm > 0.0 {
        let factor = norm.recip();
        values.iter_mut().for_each(|value| *value *= factor);
    }
    norm
}

#[inline(always)]
fn dot_with<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    sum_pairs::<S, false>(simd, a, b)
}

#[inline(always)]
fn squared_distance_with<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    sum_pairs::<S, true>(simd, a, b)
}

/// Sums products, or squared differences, in two chains that hide each other's latency.
#[inline(always)]
fn sum_pairs<S: Simd, const DIFFERENCE: bool>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let len = a.len().min(b.len());
    let ((a, a_tail), (b, b_tail)) = (a[..len].as_chunks::<8>(), b[..len].as_chunks::<8>());
    let (mut sum, mut other) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
    for (a, b) in a.iter().zip(b) {
        let (a, b) = (f64x8::load_array_ref(simd, a), f64x8::load_array_ref(simd, b));
        let next = if DIFFERENCE { (a - b).mul_add(a - b, sum) } else { a.mul_add(b, sum) };
        (sum, other) = (other, next);
    }
    let mut total = (sum + other).reduce_sum();
    for (a, b) in a_tail.iter().zip(b_tail) {
        total += if DIFFERENCE { (a - b) * (a - b) } else { a * b };
    }
    total
}

#[inline(always)]
fn axpy_with<S: Simd>(simd: S, factor: f64, x: &[f64], y: &mut [f64]) {
    let len = x.len().min(y.len());
    let ((x, x_tail), (y, y_tail)) = (x[..len].as_chunks::<8>(), y[..len].as_chunks_mut::<8>());
    for (x, y) in x.iter().zip(y) {
        f64x8::load_array_ref(simd, x)
            .mul_add(factor, f64x8::load_array_ref(simd, y))
            .store_array(y);
    }
    for (x, y) in x_tail.iter().zip(y_tail) {
        *y += factor * x;
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn kernels_match_plain_loops_at_every_length_and_level() {
        for level in [Level::baseline(), Level::new()] {
            for len in 0..70 {
                let a: Vec<f64> = (0..len).map(|i| f64::from(i).sin()).collect();
                let b: Vec<f64> = (0..len).map(|i| f64::from(3 * i).cos()).collect();
                let pairs = || a.iter().zip(&b);
                let dot = dispatch!(level, simd => dot_with(simd, &a, &b));
                assert_abs_diff_eq!(dot, pairs().map(|(a, b)| a * b).sum(), epsilon = 1e-13);
                let distance = dispatch!(level, simd => squared_distance_with(simd, &a, &b));
                let plain = pairs().map(|(a, b)| (a - b).powi(2)).sum();
                assert_abs_diff_eq!(distance, plain, epsilon = 1e-13);
                let mut sum = b.clone();
                dispatch!(level, simd => axpy_with(simd, 0.3, &a, &mut sum));
                for (sum, (a, b)) in sum.iter().zip(pairs()) {
                    assert_abs_diff_eq!(*sum, 0.3 * a + b, epsilon = 1e-15);
                }
            }
        }
    }
}
