//! Matrix products and factorisations on nalgebra's matrices, computed by faer.
//!
//! faer always runs sequentially here. Large products are cut into blocks of a fixed size for
//! rayon, so the result does not depend on the thread count.

mod eigen;

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::matmul;
use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularLower};
use faer::{Accum, MatMut, MatRef, Par};
use nalgebra::DMatrix;
use rayon::prelude::*;

pub use eigen::leading_eigenvectors;

use crate::{Error, Result, check};

/// Columns of a result that one task computes.
const COLUMNS: usize = 128;

/// One side of a product.
#[derive(Debug, Clone, Copy)]
pub enum Factor<'a> {
    /// The matrix as it is.
    Plain(&'a DMatrix<f64>),
    /// The matrix transposed, without a copy.
    Transposed(&'a DMatrix<f64>),
}

impl<'a> Factor<'a> {
    fn view(self) -> MatRef<'a, f64> {
        match self {
            Self::Plain(m) => MatRef::from_column_major_slice(m.as_slice(), m.nrows(), m.ncols()),
            Self::Transposed(m) => Self::Plain(m).view().transpose(),
        }
    }
}

/// Copies one or more samples of equal length into a matrix's columns.
pub fn from_columns(samples: &[&[f64]]) -> Result<DMatrix<f64>> {
    Ok(DMatrix::from_vec(check::samples(samples)?, samples.len(), samples.concat()))
}

/// The product `a b`.
pub fn product(a: Factor<'_>, b: Factor<'_>) -> Result<DMatrix<f64>> {
    let (a, b) = (a.view(), b.view());
    check::size("a column of the right factor", b.nrows(), a.ncols())?;
    let mut result = DMatrix::zeros(a.nrows(), b.ncols());
    by_blocks(&mut result, |first, block| {
        let b = b.subcols(first, block.ncols());
        matmul::matmul(block, Accum::Replace, a, b, 1.0, Par::Seq);
    });
    Ok(result)
}

/// The symmetric product `a' a`, at about half the cost of [`product`].
pub fn gram(a: Factor<'_>) -> DMatrix<f64> {
    let a = a.view();
    symmetric(sum_in_parts(a.ncols(), a.nrows(), |rows, sum| {
        add_gram(a.subrows(rows.start, rows.len()), sum)
    }))
}

/// The sum of `(x - centre) (x - centre)'` over the samples, without a centred copy of them.
pub fn scatter(samples: &[&[f64]], centre: &[f64]) -> Result<DMatrix<f64>> {
    samples.iter().try_for_each(|sample| check::size("a sample", sample.len(), centre.len()))?;
    Ok(symmetric(sum_in_parts(centre.len(), samples.len(), |part, sum| {
        let mut centred = Vec::new();
        for samples in samples[part].chunks(512) {
            centred.clear();
            samples
                .iter()
                .for_each(|sample| centred.extend(sample.iter().zip(centre).map(|(x, c)| x - c)));
            add_gram(MatRef::from_row_major_slice(&centred, samples.len(), centre.len()), sum);
        }
    })))
}

/// Adds `a' a` to the lower triangle of `sum`.
fn add_gram(a: MatRef<'_, f64>, sum: &mut DMatrix<f64>) {
    let sum = MatMut::from_column_major_slice_mut(sum.as_mut_slice(), a.ncols(), a.ncols());
    matmul::triangular::matmul(
        sum,
        TriangularLower,
        Accum::Add,
        a.transpose(),
        Rectangular,
        a,
        Rectangular,
        1.0,
        Par::Seq,
    );
}

/// A square matrix that is a sum over `terms` terms. A large one is summed in up to four parts,
/// on rayon.
fn sum_in_parts(
    size: usize,
    terms: usize,
    add: impl Fn(Range<usize>, &mut DMatrix<f64>) + Sync,
) -> DMatrix<f64> {
    let parts = if size < 256 { 1 } else { 1 << (terms / 512).clamp(1, 4).ilog2() };
    let part = |index: usize| {
        let mut sum = DMatrix::zeros(size, size);
        add(index * terms / parts..(index + 1) * terms / parts, &mut sum);
        sum
    };
    let sums: Vec<_> = (0..parts).into_par_iter().map(part).collect();
    sums.into_iter().reduce(|a, b| a + b).unwrap_or_else(|| DMatrix::zeros(size, size))
}

fn symmetric(mut lower: DMatrix<f64>) -> DMatrix<f64> {
    lower.fill_upper_triangle_with_lower_triangle();
    lower
}

/// The Cholesky factor of a symmetric positive definite matrix.
#[derive(Debug, Clone)]
pub struct Cholesky(DMatrix<f64>);

impl Cholesky {
    /// Factors `matrix + ridge * I`, reading its lower triangle.
    pub fn new(mut matrix: DMatrix<f64>, ridge: f64) -> Result<Self> {
        let size = matrix.nrows();
        check::size("a row of the matrix", matrix.ncols(), size)?;
        (0..size).for_each(|i| matrix[(i, i)] += ridge);
        let needs =
            llt::factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default());
        llt::factor::cholesky_in_place(
            MatMut::from_column_major_slice_mut(matrix.as_mut_slice(), size, size),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(needs)),
            Default::default(),
        )
        .map_err(|_| Error::Data("a matrix is singular; raise the regularisation".into()))?;
        Ok(Self(matrix))
    }

    /// The solution `x` of `matrix x = right`.
    pub fn solve(&self, mut right: DMatrix<f64>) -> Result<DMatrix<f64>> {
        check::size("a right-hand side", right.nrows(), self.0.nrows())?;
        let factor = Factor::Plain(&self.0).view();
        by_blocks(&mut right, |_, block| {
            llt::solve::solve_in_place(factor, block, Par::Seq, MemStack::new(&mut []));
        });
        Ok(right)
    }

    /// The matrix's inverse.
    pub fn inverse(&self) -> DMatrix<f64> {
        let size = self.0.nrows();
        let mut inverse = DMatrix::zeros(size, size);
        llt::inverse::inverse(
            MatMut::from_column_major_slice_mut(inverse.as_mut_slice(), size, size),
            Factor::Plain(&self.0).view(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(llt::inverse::inverse_scratch::<f64>(
                size,
                Par::Seq,
            ))),
        );
        symmetric(inverse)
    }
}

/// Hands each block of columns to `work`, with the index of its first column.
fn by_blocks(matrix: &mut DMatrix<f64>, work: impl Fn(usize, MatMut<'_, f64>) + Sync) {
    let rows = matrix.nrows().max(1);
    matrix.as_mut_slice().par_chunks_mut(rows * COLUMNS).enumerate().for_each(|(index, block)| {
        let columns = block.len() / rows;
        work(index * COLUMNS, MatMut::from_column_major_slice_mut(block, rows, columns));
    });
}
