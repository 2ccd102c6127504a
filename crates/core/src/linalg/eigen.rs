use std::ops::Range;

use faer::linalg::matmul::triangular;
use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularUpper};
use faer::{Accum, Mat, MatMut, MatRef, Par, concat};
use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use nalgebra::DMatrix;

use super::tridiagonal::Tridiagonal;
use super::{add_lower, by_blocks};
use crate::{Result, check, simd};

/// Reflections that are applied to the rest of the matrix together.
const PANEL: usize = 24;
/// The rows from which a product with one vector repays a second thread.
const SHARED: usize = 256;

/// The largest eigenvalues of a symmetric positive semidefinite matrix, largest first, with their
/// eigenvectors. `keep` is shown ever more of the values, until it keeps fewer than it has seen.
pub fn leading_eigenvectors(
    mut matrix: DMatrix<f64>,
    keep: impl Fn(&[f64]) -> usize,
) -> Result<(Vec<f64>, DMatrix<f64>)> {
    let size = matrix.nrows();
    check::size("a row of the matrix", matrix.ncols(), size)?;
    // The solver's thresholds assume entries near 1.
    let scale = matrix.diagonal().amax().max(1e-290);
    matrix *= scale.recip();
    check::that(
        size > 0 && check::energy("a matrix", matrix.as_slice()).is_ok(),
        "a matrix is empty or not finite",
    )?;

    // On one of rayon's own threads, sharing a product does not put the caller to sleep.
    let (below, factors) = rayon::scope(|_| tridiagonalise(matrix.as_mut_slice(), size));
    let reduced = MatRef::from_column_major_slice(matrix.as_slice(), size, size);
    let diagonal = matrix.diagonal();
    let tridiagonal = Tridiagonal { diagonal: diagonal.as_slice(), beside: &below };
    let (mut scaled, mut values, mut count) = (Vec::new(), Vec::new(), 0);
    while count == values.len() && count < size {
        scaled.extend(tridiagonal.eigenvalues(count).into_iter().take(size - count));
        values = scaled.iter().map(|value| value * scale).collect();
        count = keep(&values).min(values.len());
    }
    values.truncate(count);
    let mut kept = tridiagonal.eigenvectors(&scaled[..count])?;
    by_blocks(&mut kept, |_, columns| {
        let reflections = reduced.submatrix(1, 0, size - 1, size - 1);
        super::reflect(reflections, factors.as_ref(), columns.subrows_mut(1, size - 1));
    });
    Ok((values, kept))
}

/// Reduces the lower triangle to tridiagonal form by Householder reflections, which it leaves
/// below the subdiagonal. Returns the subdiagonal, and the reflections' factors as faer takes them.
///
/// faer's own reduction rewrites the rest of the matrix at every column. This one only reads it,
/// and updates it once a panel (Dongarra, Sorensen and Hammarling 1989), which halves the time.
fn tridiagonalise(matrix: &mut [f64], size: usize) -> (Vec<f64>, Mat<f64>) {
    let (mut below, mut factors) = (vec![0.0; size], Mat::zeros(PANEL, size - 1));
    // Each reflection `v` and its `w`, such that the matrix is yet to lose `v w' + w v'`.
    let (mut vs, mut ws) = (vec![0.0; size * PANEL], vec![0.0; size * PANEL]);
    let mut other = vec![0.0; size];
    for first in (0..size - 1).step_by(PANEL) {
        let (width, mut taus) = (PANEL.min(size - 1 - first), [0.0; PANEL]);
        for (index, k) in (first..first + width).enumerate() {
            let ((old_vs, v), (old_ws, w)) =
                (vs.split_at_mut(index * size), ws.split_at_mut(index * size));
            let earlier = || old_vs.chunks(size).zip(old_ws.chunks(size));
            let column = &mut matrix[k * size + k..(k + 1) * size];
            for (v, w) in earlier() {
                simd::axpy(-w[k], &v[k..], column);
                simd::axpy(-v[k], &w[k..], column);
            }
            (below[k], taus[index]) = reflection(&mut column[1..]);
            v[..=k].fill(0.0);
            w[..size].fill(0.0);
            let (v, w) = (&mut v[k + 1..size], &mut w[k + 1..size]);
            v.copy_from_slice(&column[1..]);

            // The first third of the columns is as much work as the rest with the panel's part.
            let (rest, split) = (&matrix[(k + 1) * (size + 1)..], v.len() / 12 * 4);
            let (v, other) = (&*v, &mut other[..v.len()]);
            let mut first_half = || add_symmetric_product(rest, size, 0..split, v, w);
            let mut second_half = || {
                other.fill(0.0);
                add_symmetric_product(rest, size, split..v.len(), v, other);
                for (old_v, old_w) in earlier().map(|(v, w)| (&v[k + 1..], &w[k + 1..])) {
                    simd::axpy(-simd::dot(old_w, v), old_v, other);
                    simd::axpy(-simd::dot(old_v, v), old_w, other);
                }
            };
            if v.len() < SHARED {
                (first_half(), second_half())
            } else {
                rayon::join(first_half, second_half)
            };
            simd::axpy(1.0, other, w);
            let tau = taus[index];
            w.iter_mut().for_each(|entry| *entry *= tau);
            simd::axpy(-0.5 * tau * simd::dot(w, v), v, w);
        }

        let next = first + width;
        let [v, w] = [&vs, &ws]
            .map(|all| MatRef::from_column_major_slice(&all[..size * width], size, width));
        let rest = MatMut::from_column_major_slice_mut(matrix, size, size).submatrix_mut(
            next,
            next,
            size - next,
            size - next,
        );
        let [v_rest, w_rest] = [v, w].map(|all| all.subrows(next, size - next));
        let (left, right) = (concat![[v_rest, w_rest]], concat![[w_rest, v_rest]]);
        add_lower(rest, left.as_ref(), right.transpose(), -1.0);
        let mut factor = factors.as_mut().submatrix_mut(0, first, width, width);
        triangular::matmul(
            factor.as_mut(),
            TriangularUpper,
            Accum::Replace,
            v.transpose(),
            Rectangular,
            v,
            Rectangular,
            1.0,
            Par::Seq,
        );
        (0..width).for_each(|i| factor[(i, i)] = taus[i].recip());
    }
    (below, factors)
}

/// Turns `x` into the `v`, starting with 1, for which `I - tau v v'` takes `x` to a multiple of the
/// first axis. Returns that multiple and `tau`.
fn reflection(x: &mut [f64]) -> (f64, f64) {
    let (head, tail) = (std::mem::replace(&mut x[0], 1.0), &mut x[1..]);
    let rest = simd::dot(tail, tail);
    // What is this small beside a diagonal near 1 is zero, and needs no reflection.
    if rest < 1e-200 {
        return (head, 0.0);
    }
    let image = -(head * head + rest).sqrt().copysign(head);
    tail.iter_mut().for_each(|entry| *entry /= head - image);
    (image, 1.0 - head / image)
}

/// Adds to `y` the part of `A x` that some `columns` of the lower triangle of `A` hold, reading them
/// once. They are `stride` apart, and come in fours but for the last.
fn add_symmetric_product(
    lower: &[f64],
    stride: usize,
    columns: Range<usize>,
    x: &[f64],
    y: &mut [f64],
) {
    let len = x.len();
    dispatch!(Level::new(), simd => for first in columns.step_by(4) {
        // Four columns share each load and store of `y`, over the rows that fill whole vectors.
        let last = len.min(first + 4);
        let from = last + (len - last) % 8;
        for j in first..last {
            y[j] += lower[j * stride + j] * x[j];
            for i in j + 1..from {
                y[i] += lower[j * stride + i] * x[j];
                y[j] += lower[j * stride + i] * x[i];
            }
        }
        if from < len {
            let columns = [0, 1, 2, 3].map(|j| lower[(first + j) * stride..][from..len].as_chunks::<8>().0);
            let mut sums = [f64x8::splat(simd, 0.0); 4];
            for (i, (own, out)) in x[from..].as_chunks::<8>().0.iter().zip(y[from..].as_chunks_mut::<8>().0).enumerate() {
                let (own, mut total) = (f64x8::load_array_ref(simd, own), f64x8::load_array_ref(simd, out));
                for ((column, sum), &factor) in columns.iter().zip(&mut sums).zip(&x[first..first + 4]) {
                    let entries = f64x8::load_array_ref(simd, &column[i]);
                    (*sum, total) = (entries.mul_add(own, *sum), entries.mul_add(factor, total));
                }
                total.store_array(out);
            }
            for (out, sum) in y[first..].iter_mut().zip(sums) {
                *out += sum.reduce_sum();
            }
        }
    });
}
