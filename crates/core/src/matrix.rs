//! Between matrices and lists of samples.

use nalgebra::DMatrix;

use crate::{Result, check};

/// A matrix's columns, which are its samples.
pub fn columns(matrix: &DMatrix<f64>) -> Vec<&[f64]> {
    let rows = matrix.nrows();
    (0..matrix.ncols()).map(|column| &matrix.as_slice()[column * rows..][..rows]).collect()
}

/// Copies one or more samples of equal length into a matrix's columns.
pub fn from_columns(samples: &[&[f64]]) -> Result<DMatrix<f64>> {
    Ok(DMatrix::from_vec(check::samples(samples)?, samples.len(), samples.concat()))
}
