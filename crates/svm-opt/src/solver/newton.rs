//! A Newton step on the free variables, for the badly conditioned blocks (large C, small gamma)
//! where SMO zigzags for thousands of steps.

use bearingdx_core::simd;
use fearless_simd::{Level, dispatch};

use super::smo::Smo;

#[derive(Debug, Default)]
pub(super) struct Newton {
    free: Vec<usize>,
    /// The inverse Hessian on the directions that keep the sum and the held variables fixed.
    inverse: Vec<f64>,
    direction: Vec<f64>,
    moved: Vec<f64>,
    pivot: Vec<f64>,
}

impl Newton {
    /// Moves the free variables towards their joint optimum, holding each one that meets a bound.
    /// Does nothing unless that costs less than the `steps` of SMO that have not converged.
    pub(super) fn step(&mut self, smo: &mut Smo, kernel: &[f32], steps: usize) {
        let len = smo.gradient.len();
        self.free.clear();
        self.free.extend(
            (0..smo.weights.len())
                .filter(|&k| smo.low[k] < smo.weights[k] && smo.weights[k] < smo.high[k]),
        );
        let count = self.free.len();
        if count < 3 || count.pow(3) > 8 * steps * (len + 100) || !self.invert(kernel, len) {
            return;
        }
        let width = count.next_multiple_of(8);
        self.direction.clear();
        self.direction.resize(width, 0.0);
        for (row, &k) in self.inverse.chunks(width).zip(&self.free) {
            simd::axpy(smo.gradient[k].into(), row, &mut self.direction);
        }
        self.moved.clear();
        self.moved.extend(self.free.iter().map(|&k| smo.weights[k]));
        for _ in 1..count {
            let bound = |a: usize| {
                if self.direction[a] > 0.0 { smo.high[self.free[a]] } else { smo.low[self.free[a]] }
            };
            let (mut share, mut blocked) = (1.0, None);
            for a in 0..count {
                let room = bound(a) - self.moved[a];
                if room.abs() < share * self.direction[a].abs() {
                    (share, blocked) = (room / self.direction[a], Some((a, bound(a))));
                }
            }
            simd::axpy(share, &self.direction, &mut self.moved);
            let Some((a, bound)) = blocked else { break };
            self.moved[a] = bound;
            self.pivot.clear();
            self.pivot.extend_from_slice(&self.inverse[a * width..][..width]);
            if self.pivot[a] <= 0.0 {
                break;
            }
            self.direction.iter_mut().for_each(|value| *value *= 1.0 - share);
            simd::axpy(-self.direction[a] / self.pivot[a], &self.pivot, &mut self.direction);
            self.direction[a] = 0.0;
            eliminate(&mut self.inverse, &self.pivot, self.pivot[a], Some(a));
        }
        self.accept(smo, kernel);
    }

    /// Inverts the kernel among the free variables by sweeping, then removes the direction that
    /// would change their sum.
    fn invert(&mut self, kernel: &[f32], len: usize) -> bool {
        let (count, width) = (self.free.len(), self.free.len().next_multiple_of(8));
        self.inverse.clear();
        self.inverse.resize(count * width, 0.0);
        for (a, (row, &k)) in self.inverse.chunks_mut(width).zip(&self.free).enumerate() {
            row.iter_mut()
                .zip(&self.free)
                .for_each(|(entry, &other)| *entry = kernel[k * len + other].into());
            // Rounding to f32 can make the kernel indefinite by about this much.
            row[a] *= 1.0 + 1e-6;
        }
        for a in 0..count {
            self.pivot.clear();
            self.pivot.extend_from_slice(&self.inverse[a * width..][..width]);
            let pivot = self.pivot[a];
            if pivot <= 0.0 {
                return false;
            }
            eliminate(&mut self.inverse, &self.pivot, pivot, None);
            for b in 0..count {
                let value = if a == b { -1.0 } else { self.pivot[b] } / pivot;
                (self.inverse[a * width + b], self.inverse[b * width + a]) = (value, value);
            }
        }
        self.inverse.iter_mut().for_each(|entry| *entry = -*entry);
        self.pivot.fill(0.0);
        self.inverse.chunks(width).for_each(|row| simd::axpy(1.0, row, &mut self.pivot));
        eliminate(&mut self.inverse, &self.pivot, self.pivot.iter().sum(), None);
        true
    }

    /// Keeps the move if it raises the objective, as it does unless rounding spoilt the inverse.
    fn accept(&mut self, smo: &mut Smo, kernel: &[f32]) {
        let len = smo.gradient.len();
        let room = |a: usize| {
            (smo.high[self.free[a]] - self.moved[a]).min(self.moved[a] - smo.low[self.free[a]])
        };
        let roomiest =
            (0..self.free.len()).fold(0, |best, a| if room(a) > room(best) { a } else { best });
        let drift: f64 =
            self.moved.iter().zip(&self.free).map(|(moved, &k)| moved - smo.weights[k]).sum();
        self.moved[roomiest] -= drift;
        let inside = |(moved, &k): (&f64, &usize)| (smo.low[k]..=smo.high[k]).contains(moved);
        if !self.moved.iter().zip(&self.free).all(inside) {
            return;
        }
        let changes: Vec<_> = self
            .free
            .iter()
            .zip(&self.moved)
            .map(|(&k, moved)| (k, moved - smo.weights[k]))
            .collect();
        let after = &mut self.direction;
        after.clear();
        after.extend(smo.gradient.iter().map(|&value| f64::from(value)));
        super::subtract_rows(kernel, len, &changes, after);
        if changes
            .iter()
            .map(|&(k, change)| change * (f64::from(smo.gradient[k]) + after[k]))
            .sum::<f64>()
            > 0.0
        {
            self.free.iter().zip(&self.moved).for_each(|(&k, &moved)| smo.place(k, moved));
            smo.gradient.iter_mut().zip(after).for_each(|(own, after)| *own = *after as f32);
        }
    }
}

/// Subtracts `vector vector' / divisor`, then clears the row and column of a `held` variable.
fn eliminate(matrix: &mut [f64], vector: &[f64], divisor: f64, held: Option<usize>) {
    let scale = divisor.recip();
    dispatch!(Level::new(), simd => for (row, &entry) in matrix.chunks_exact_mut(vector.len()).zip(vector) {
        use fearless_simd::{f64x8, prelude::*};
        for (row, vector) in row.as_chunks_mut::<8>().0.iter_mut().zip(vector.as_chunks::<8>().0) {
            let old = f64x8::load_array_ref(simd, row);
            f64x8::load_array_ref(simd, vector).mul_add(-entry * scale, old).store_array(row);
        }
    });
    if let Some(held) = held {
        matrix[held * vector.len()..][..vector.len()].fill(0.0);
        matrix.iter_mut().skip(held).step_by(vector.len()).for_each(|entry| *entry = 0.0);
    }
}
