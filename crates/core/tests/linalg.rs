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
    {
        let size = square.nrows();
        let (values, vectors) = leading_eigenvectors(square.clone(), |_| 150).unwrap();
        let kept = size.min(150);
        assert!(values.is_sorted_by(|a, b| a >= b));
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
