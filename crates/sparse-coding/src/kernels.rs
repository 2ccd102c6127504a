//! The vector kernels of the pursuits. Each is inlined into a caller that has chosen the
//! instruction set.

use fearless_simd::{Simd, f32x16, f64x8, prelude::*};

/// Shifts in a block of correlations, whose peak is tracked as one.
pub(crate) const BLOCK: usize = 32;
/// Values in a block of one plane, which interleaves two atoms.
pub(crate) const VALUES: usize = 2 * BLOCK;

/// Writes the products of interleaved complex numbers.
#[inline(always)]
pub(crate) fn multiply<S: Simd>(simd: S, signal: &[Split], atoms: &[f32], out: &mut [f32]) {
    let pairs = atoms.as_chunks::<16>().0.iter().zip(out.as_chunks_mut::<16>().0);
    for ([real, imaginary], (atoms, out)) in signal.iter().zip(pairs) {
        let atoms = f32x16::load_array_ref(simd, atoms);
        let swapped = atoms.swizzle_dyn_within_blocks(fearless_simd::u8x64::load_array(simd, SWAP));
        let crossed = swapped * f32x16::load_array_ref(simd, imaginary);
        atoms.mul_add(f32x16::load_array_ref(simd, real), crossed).store_array(out);
    }
}

/// Eight complex numbers as `re, re, ...` and `-im, im, ...`, ready to multiply many others.
pub(crate) type Split = [[f32; 16]; 2];

/// The bytes that exchange the two parts of each complex number.
const SWAP: [u8; 64] = {
    let (mut bytes, mut i) = ([0; 64], 0);
    while i < 64 {
        bytes[i] = ((i % 16) ^ 4) as u8;
        i += 1;
    }
    bytes
};

/// Rearranges interleaved complex numbers for [`multiply`].
#[inline(always)]
pub(crate) fn split<S: Simd>(simd: S, values: &[f32], out: &mut [Split]) {
    let signs = f32x16::from_fn(simd, |lane| if lane % 2 == 0 { -1.0 } else { 1.0 });
    let even = signs.simd_lt(0.0);
    for (values, [real, imaginary]) in values.as_chunks::<16>().0.iter().zip(out) {
        let values = f32x16::load_array_ref(simd, values);
        let swapped =
            values.swizzle_dyn_within_blocks(fearless_simd::u8x64::load_array(simd, SWAP));
        even.select(values, swapped).store_array(real);
        (even.select(swapped, values) * signs).store_array(imaginary);
    }
}

/// The largest magnitude in each lane of a block.
#[inline(always)]
pub(crate) fn peak<S: Simd>(simd: S, block: &[f32; VALUES]) -> f32x16<S> {
    let mut peak = f32x16::splat(simd, 0.0);
    for values in block.as_chunks::<16>().0 {
        peak = peak.max(f32x16::load_array_ref(simd, values).abs());
    }
    peak
}

/// Adds `factor * change` to a block, and returns its new [`peak`].
#[inline(always)]
pub(crate) fn update<S: Simd>(
    simd: S,
    factor: f32,
    change: &[f32; VALUES],
    block: &mut [f32; VALUES],
) -> f32x16<S> {
    let mut peak = f32x16::splat(simd, 0.0);
    for (change, values) in change.as_chunks::<16>().0.iter().zip(block.as_chunks_mut::<16>().0) {
        let old = f32x16::load_array_ref(simd, values);
        let new = f32x16::load_array_ref(simd, change).mul_add(factor, old);
        new.store_array(values);
        peak = peak.max(new.abs());
    }
    peak
}

/// The first place in a block whose magnitude is `magnitude`.
#[inline(always)]
pub(crate) fn find<S: Simd>(simd: S, block: &[f32; VALUES], magnitude: f32) -> Option<usize> {
    let mut hits = 0;
    for (index, values) in block.as_chunks::<16>().0.iter().enumerate() {
        let equal = f32x16::load_array_ref(simd, values).abs().simd_eq(magnitude);
        hits |= equal.to_bitmask() << (16 * index);
    }
    (hits != 0).then(|| hits.trailing_zeros() as usize)
}

/// The first index with the largest `value^2 * weight`, and that product.
#[inline(always)]
pub(crate) fn strongest<S: Simd>(
    simd: S,
    values: &[[f64; 8]],
    weights: &[[f64; 8]],
) -> (usize, f64) {
    let (mut best, mut places) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
    let mut place = f64x8::from_fn(simd, |lane| lane as f64);
    for (values, weights) in values.iter().zip(weights) {
        let values = f64x8::load_array_ref(simd, values);
        let score = values * values * f64x8::load_array_ref(simd, weights);
        places = score.simd_gt(best).select(place, places);
        best = best.max(score);
        place += 8.0;
    }
    let top = best.reduce_max();
    (best.simd_eq(top).select(places, f64x8::splat(simd, f64::MAX)).reduce_min() as usize, top)
}

/// Subtracts from `target` the rows of `rows`, each as long as `target`, times their factors.
#[inline(always)]
pub(crate) fn subtract_rows<S: Simd>(
    simd: S,
    factors: &[f64],
    rows: &[[f64; 8]],
    target: &mut [[f64; 8]],
) {
    let len = target.len();
    // Four rows a pass, so that the target is loaded and stored a quarter as often.
    let (fours, rest) = factors.as_chunks::<4>();
    for (f, rows) in fours.iter().zip(rows.chunks_exact(4 * len)) {
        let (a, b, c, d) =
            (&rows[..len], &rows[len..][..len], &rows[2 * len..][..len], &rows[3 * len..][..len]);
        for (i, target) in target.iter_mut().enumerate() {
            let mut sum = f64x8::load_array_ref(simd, target);
            for (row, factor) in [(a, f[0]), (b, f[1]), (c, f[2]), (d, f[3])] {
                sum = f64x8::load_array_ref(simd, &row[i]).mul_add(-factor, sum);
            }
            sum.store_array(target);
        }
    }
    for (&factor, row) in rest.iter().zip(rows[4 * fours.len() * len..].chunks_exact(len)) {
        for (row, target) in row.iter().zip(target.iter_mut()) {
            let old = f64x8::load_array_ref(simd, target);
            f64x8::load_array_ref(simd, row).mul_add(-factor, old).store_array(target);
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use num_complex::Complex32;

    use super::*;

    fn wave<const N: usize>(step: f32) -> [f32; N] {
        std::array::from_fn(|i| (step * (i * i + 1) as f32).sin())
    }

    #[test]
    fn shift_kernels_match_plain_loops_at_every_level() {
        for level in [Level::baseline(), Level::new()] {
            let (a, b) = (wave::<VALUES>(0.3), wave::<VALUES>(0.7));
            let (mut halves, mut out) = ([Split::default(); 4], [0.0; VALUES]);
            dispatch!(level, simd => split(simd, &a, &mut halves));
            dispatch!(level, simd => multiply(simd, &halves, &b, &mut out));
            let complex = |v: &[f32], i: usize| Complex32::new(v[2 * i], v[2 * i + 1]);
            for i in 0..BLOCK {
                assert!((complex(&out, i) - complex(&a, i) * complex(&b, i)).norm() < 1e-6);
            }

            let mut block = b;
            let top = dispatch!(level, simd => update(simd, 0.5, &a, &mut block).reduce_max());
            assert!((0..VALUES).all(|i| (block[i] - b[i] - 0.5 * a[i]).abs() < 1e-6));
            assert_eq!(top, block.iter().fold(0.0, |top, value| value.abs().max(top)));
            assert_eq!(top, dispatch!(level, simd => peak(simd, &block).reduce_max()));
            let place = block.iter().position(|value| value.abs() == top);
            assert_eq!(dispatch!(level, simd => find(simd, &block, top)), place);
        }
    }

    #[test]
    fn dense_kernels_match_plain_loops_at_every_level() {
        for level in [Level::baseline(), Level::new()] {
            let rows = wave::<{ 24 * 6 }>(0.9).map(f64::from);
            let factors = wave::<6>(0.2).map(f64::from);
            let mut target = [[1.0; 8]; 3];
            dispatch!(level, simd => subtract_rows(simd, &factors, rows.as_chunks().0, &mut target));
            let flat = target.as_flattened();
            for (i, value) in flat.iter().enumerate() {
                let sum: f64 = (0..6).map(|row| factors[row] * rows[24 * row + i]).sum();
                assert!((value - (1.0 - sum)).abs() < 1e-14);
            }
            let scores: Vec<f64> = flat.iter().map(|value| value * value * 2.0).collect();
            let best = bearingdx_core::top_class(&scores);
            let found = dispatch!(level, simd => strongest(simd, &target, &[[2.0; 8]; 3]));
            assert_eq!(found, (best, scores[best]));
        }
    }
}
