use bearingdx_core::Result;
use fearless_simd::{Level, dispatch};

use super::{Rows, padded};
use crate::kernel::{Basis, Function, SvmScratch};

/// A whole kernel matrix, in rows of `padded(count)`.
#[derive(Debug, Default)]
pub(crate) struct Dense {
    pub(crate) values: Vec<f32>,
    pub(crate) count: usize,
}

impl Dense {
    pub(crate) fn compute(function: Function, samples: &[&[f64]]) -> Result<Self> {
        let mut values = Vec::new();
        fill(function, samples, &mut values)?;
        Ok(Self { values, count: samples.len() })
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

impl Rows for Dense {
    fn block<'a>(&'a mut self, set: &[usize], buffer: &'a mut Vec<f32>) -> Result<&'a [f32]> {
        if set.len() == self.count {
            return Ok(&self.values);
        }
        buffer.resize(buffer.len().max(set.len() * padded(set.len())), 0.0);
        for (&i, out) in set.iter().zip(buffer.chunks_mut(padded(set.len()))) {
            let row = &self.values[i * padded(self.count)..][..self.count];
            out.iter_mut().zip(set).for_each(|(out, &j)| *out = row[j]);
        }
        Ok(buffer)
    }

    fn subtract(&mut self, changes: &[(usize, f64)], gradient: &mut [f64]) -> Result<()> {
        subtract_rows(&self.values, padded(self.count), changes, gradient);
        Ok(())
    }
}

/// Subtracts from `target` the start of each listed row, times its factor. Rows are `stride` apart.
pub(crate) fn subtract_rows(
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
