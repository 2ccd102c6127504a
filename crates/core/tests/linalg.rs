//! The dense kernels against nalgebra's plain ones.

use bearingdx_core::linalg::Factor::{Plain, Transposed};
use bearingdx_core::linalg::{
    Cholesky, gram, leading_eigenvectors, orthonormal_basis, product, scatter,
};
use bearingdx_core::{DMatrix, columns};

fn matrix(rows: usize, columns: usize) -> DMatrix<f64> {
    DMatrix::from_fn(rows, columns, |i, j| ((i * i * 3 + j * j * 7 + i * j) as f64).sin())
}

#[test]
fn products_and_solves_hold_across_block_edges() {
    for size in [1, 2, 127, 129, 300] {
        let a = matrix(40, size);
        let square = gram(Plain(&a));
        assert!((&square - a.tr_mul(&a)).amax() < 1e-12);
        assert!((product(Transposed(&a), Plain(&a)).unwrap() - &square).amax() < 1e-12);
        let factor = Cholesky::new(square.clone(), 0.5).unwrap();
        let identity = DMatrix::identity(size, size);
        assert!((factor.inverse() * (&square + &identity * 0.5) - &identity).amax() < 1e-10);
        assert!((factor.solve(identity).unwrap() - factor.inverse()).amax() < 1e-10);
    }
    let (tall, centre) = (matrix(260, 1700), matrix(260, 1));
    let centred = DMatrix::from_fn(260, 1700, |i, j| tall[(i, j)] - centre[i]);
    let plain = &centred * centred.transpose();
    assert!((scatter(&columns(&tall), centre.as_slice()).unwrap() - &plain).amax() < 1e-9);
    assert!((gram(Transposed(&centred)) - plain).amax() < 1e-9);
    assert!(product(Plain(&matrix(2, 3)), Plain(&matrix(2, 3))).is_err());
    assert!(Cholesky::new(-DMatrix::identity(2, 2), 0.0).is_err());
}

/// Matrices whose eigenvalues are equal, nearly equal at every distance, or of all sizes.
fn crowded() -> Vec<DMatrix<f64>> {
    let mut spectra: Vec<Vec<f64>> = vec![
        (0..160).map(|i| f64::from(i / 40)).collect(),
        (0..160).map(|i| 0.7_f64.powi(i)).collect(),
        (0..160).map(|i| if i == 0 { 1e12 } else { 1.0 + f64::from(i % 7) }).collect(),
    ];
    spectra.extend(
        (4..18).map(|digits| (0..160).map(|i| 1.0 + f64::from(i) * 0.1_f64.powi(digits)).collect()),
    );
    let turn = orthonormal_basis(&matrix(160, 160));
    let turned =
        |values: Vec<f64>| &turn * DMatrix::from_diagonal(&values.into()) * turn.transpose();
    // Copies of Wilkinson's matrix, barely joined.
    let glued = [1e-7, 1e-14, 0.0].map(|glue| {
        DMatrix::from_fn(147, 147, |i, j| match i.abs_diff(j) {
            0 => 2.0 + (i % 21).abs_diff(10) as f64,
            1 if i.max(j) % 21 == 0 => glue,
            1 => 1.0,
            _ => 0.0,
        })
    });
    spectra.into_iter().map(turned).chain(glued).collect()
}

#[test]
fn eigenvectors_are_orthonormal_and_ordered_at_any_scale() {
    let dense = [
        (1, 1.0),
        (2, 1e-60),
        (3, 1.0),
        (25, 1.0),
        (26, 1.0),
        (27, 1.0),
        (50, 1e60),
        (300, 1.0),
        (620, 1.0),
    ]
    .map(|(size, scale)| gram(Plain(&matrix(200, size))) * scale);
    // A matrix that needs no reflection, and one of rank 1.
    let signed = [-1.0, 1.0].map(|b| {
        [[3.0, b, b, 1.0], [1.0, b, b, 3.0]].map(|m| DMatrix::from_column_slice(2, 2, &m))
    });
    for square in dense
        .into_iter()
        .chain(signed.concat())
        .chain([DMatrix::identity(30, 30), DMatrix::repeat(60, 60, 1.0)])
        .chain(crowded())
    {
        let size = square.nrows();
        let (values, vectors) = leading_eigenvectors(square.clone(), |_| 150).unwrap();
        let kept = size.min(150);
        let mut plain: Vec<_> =
            (&square / values[0]).symmetric_eigenvalues().iter().copied().collect();
        plain.sort_by(|a, b| b.total_cmp(a));
        assert!(values.len() == kept && values.is_sorted_by(|a, b| a >= b));
        assert!(
            values
                .iter()
                .zip(plain)
                .all(|(value, plain)| (value / values[0] - plain).abs() < 1e-13)
        );
        assert!((vectors.tr_mul(&vectors) - DMatrix::identity(kept, kept)).amax() < 1e-12);
        for (vector, value) in vectors.column_iter().zip(&values) {
            let error = (&square * vector - vector * *value).amax() / values[0];
            assert!(error < 1e-12, "size {size}, value {value:e}: {error:e}");
        }
    }
}

#[test]
fn a_basis_is_orthonormal_and_spans_its_columns_at_any_rank() {
    let twice = DMatrix::from_fn(90, 40, |i, j| matrix(90, 20)[(i, j / 2)]);
    for columns in [matrix(1, 1), matrix(300, 100), matrix(17, 33), twice, DMatrix::zeros(5, 2)] {
        let basis = orthonormal_basis(&columns);
        let count = columns.nrows().min(columns.ncols());
        assert!((basis.tr_mul(&basis) - DMatrix::identity(count, count)).amax() < 1e-13);
        assert!((&basis * basis.tr_mul(&columns) - columns).amax() < 1e-12);
    }
}
