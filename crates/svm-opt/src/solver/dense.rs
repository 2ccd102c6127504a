use bearingdx_core::Result;
use fearless_simd::{Level, dispatch};

use super::{Rows, padded};
use crate::kernel::{Basis, Function, SvmScratch};

/// Writes the row of this index.
type Fill<'a> = &'a dyn Fn(usize, &mut [f32]);

/// The memory of a matrix whose rows are written when they are first needed. A sparse solution
/// never asks for most of them. Until then a row holds any finite values.
#[derive(Debug, Default)]
pub(crate) struct Lazy {
    values: Vec<f32>,
    missing: Vec<bool>,
}

/// Rows of kernel values, with the means to write those that are missing.
pub(crate) struct Block<'a> {
    pub(crate) values: &'a mut [f32],
    missing: &'a mut [bool],
    fill: Fill<'a>,
}

/// A whole kernel matrix, in padded rows. Its diagonal is always there, and so is the row of any
/// weight that is not zero.
pub(crate) struct Dense<'a> {
    pub(crate) matrix: &'a mut Lazy,
    pub(crate) fill: Fill<'a>,
}

impl Lazy {
    /// The kernel among `samples`, with no row missing.
    pub(crate) fn compute(function: Function, samples: &[&[f64]]) -> Result<Self> {
        let mut values = Vec::new();
        fill(function, samples, &mut values)?;
        Ok(Self { values, missing: vec![false; samples.len()] })
    }

    /// Forgets every row.
    pub(crate) fn reset(&mut self, rows: usize, len: usize) {
        self.values.resize(self.values.len().max(rows * len), 0.0);
        self.missing.clear();
        self.missing.resize(rows, true);
    }

    /// Starts the matrix of an RBF kernel, whose diagonal is 1.
    pub(crate) fn reset_radial(&mut self, count: usize) {
        self.reset(count, padded(count));
        self.values.iter_mut().step_by(padded(count) + 1).take(count).for_each(|own| *own = 1.0);
    }

    pub(crate) fn rows<'a>(&'a mut self, fill: Fill<'a>) -> Block<'a> {
        Block { values: &mut self.values, missing: &mut self.missing, fill }
    }
}

impl<'a> Block<'a> {
    pub(super) fn whole(values: &'a mut [f32]) -> Self {
        Self { values, missing: &mut [], fill: &|_, _| {} }
    }

    /// Makes sure of a row, among rows of `len`.
    #[inline(always)]
    pub(crate) fn need(&mut self, row: usize, len: usize) {
        if self.missing.get_mut(row).is_some_and(std::mem::take) {
            (self.fill)(row, &mut self.values[row * len..][..len]);
        }
    }

    /// [`subtract_rows`], among rows of `len`.
    pub(crate) fn subtract(&mut self, len: usize, changes: &[(usize, f64)], target: &mut [f64]) {
        changes.iter().for_each(|&(row, _)| self.need(row, len));
        subtract_rows(self.values, len, changes, target);
    }
}

/// Computes the kernel among `samples`, in padded rows.
pub(super) fn fill(function: Function, samples: &[&[f64]], values: &mut Vec<f32>) -> Result<()> {
    let (basis, len) = (Basis::new(function.kernel, samples)?, padded(samples.len()));
    let mut scratch = SvmScratch::default();
    values.resize(samples.len() * len, 0.0);
    for (samples, rows) in samples.chunks(24).zip(values.chunks_mut(24 * len)) {
        for (arguments, row) in
            basis.arguments(samples, &mut scratch)?.iter_mut().zip(rows.chunks_mut(len))
        {
            function.apply_narrow(arguments, row);
        }
    }
    Ok(())
}

impl Rows for Dense<'_> {
    fn block<'a>(&'a mut self, set: &[usize], buffer: &'a mut Vec<f32>) -> Result<Block<'a>> {
        let count = self.matrix.missing.len();
        let mut all = self.matrix.rows(self.fill);
        if set.len() == count {
            return Ok(all);
        }
        buffer.resize(buffer.len().max(set.len() * padded(set.len())), 0.0);
        for (&i, out) in set.iter().zip(buffer.chunks_mut(padded(set.len()))) {
            all.need(i, padded(count));
            let row = &all.values[i * padded(count)..][..count];
            out.iter_mut().zip(set).for_each(|(out, &j)| *out = row[j]);
        }
        Ok(Block::whole(buffer))
    }

    fn subtract(&mut self, changes: &[(usize, f64)], gradient: &mut [f64]) -> Result<()> {
        self.matrix.rows(self.fill).subtract(padded(gradient.len()), changes, gradient);
        Ok(())
    }
}

/// Subtracts from `target` the start of each listed row, times its factor. Rows are `stride` apart.
pub(super) fn subtract_rows(
    values: &[f32],
    stride: usize,
    changes: &[(usize, f64)],
    target: &mut [f64],
) {
    let len = target.len();
    let row = |i: usize| &values[i * stride..][..len];
    let (fours, rest) = changes.as_chunks::<4>();
    dispatch!(Level::new(), _ => {
        for &[(a, fa), (b, fb), (c, fc), (d, fd)] in fours {
            let rows = row(a).iter().zip(row(b)).zip(row(c).iter().zip(row(d)));
            for (target, ((&a, &b), (&c, &d))) in target.iter_mut().zip(rows) {
                *target -= (fa * f64::from(a) + fb * f64::from(b)) + (fc * f64::from(c) + fd * f64::from(d));
            }
        }
        for &(i, factor) in rest {
            for (target, &value) in target.iter_mut().zip(row(i)) {
                *target -= factor * f64::from(value);
            }
        }
    });
}
