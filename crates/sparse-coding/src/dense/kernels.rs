//! The vector kernels of the dense pursuits. Each is inlined into a caller that has chosen the
//! instruction set.

use fearless_simd::{Simd, f64x8, prelude::*};

use crate::code::IN_SPAN;

/// Atoms whose sums stay in registers together. Every list here is a multiple of it.
pub(super) const GROUP: usize = 32;

/// One value for each atom of a group, on cache lines of its own.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(super) struct Group(pub(super) [f64; GROUP]);

/// Follows the largest score in each lane, and where it was.
struct Leader<S: Simd> {
    scores: f64x8<S>,
    places: f64x8<S>,
    next: f64x8<S>,
}

impl<S: Simd> Leader<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = f64x8::splat(simd, 0.0);
        Self { scores: zero, places: zero, next: f64x8::from_fn(simd, |lane| lane as f64) }
    }

    #[inline(always)]
    fn see(&mut self, scores: f64x8<S>) {
        self.places = scores.simd_gt(self.scores).select(self.next, self.places);
        self.scores = self.scores.max(scores);
        self.next += 8.0;
    }

    #[inline(always)]
    fn first(self, simd: S) -> (usize, f64) {
        let top = self.scores.reduce_max();
        (
            self.scores.simd_eq(top).select(self.places, f64x8::splat(simd, f64::MAX)).reduce_min()
                as usize,
            top,
        )
    }
}

/// The first index with the largest square, and that square.
#[inline(always)]
pub(super) fn strongest<S: Simd>(simd: S, values: &[f64]) -> (usize, f64) {
    let mut leader = Leader::new(simd);
    for values in values.as_chunks::<8>().0 {
        let values = f64x8::load_array_ref(simd, values);
        leader.see(values * values);
    }
    leader.first(simd)
}

/// One step of OMP, for the atom whose Gram column is `column`.
pub(super) struct Step<'a> {
    pub(super) column: &'a [f64],
    /// The atom's entry in each earlier row.
    pub(super) factors: &'a [f64],
    /// The length of the atom's part outside the span of the earlier ones.
    pub(super) pivot: f64,
    /// The residual's component along that part.
    pub(super) along: f64,
    /// Whether a score is the fall in the residual's energy, and not the squared correlation.
    pub(super) by_residual: bool,
}

impl Step<'_> {
    /// In one pass: writes the last of `rows` from the earlier ones, updates each atom's
    /// correlation and its energy outside the span, and returns the next atom with its score.
    #[inline(always)]
    pub(super) fn take<S: Simd>(
        &self,
        simd: S,
        rows: &mut [Group],
        correlations: &mut [f64],
        outside: &mut [Group],
    ) -> (usize, f64) {
        let (groups, scale, mut leader) = (outside.len(), self.pivot.recip(), Leader::new(simd));
        let (earlier, row) = rows.split_at_mut(self.factors.len() * groups);
        let lists = correlations.as_chunks_mut::<GROUP>().0.iter_mut().zip(outside).zip(row);
        for (group, (((correlations, outside), row), column)) in
            lists.zip(self.column.as_chunks::<GROUP>().0).enumerate()
        {
            let mut sums = [f64x8::splat(simd, 0.0); GROUP / 8];
            for (step, &factor) in self.factors.iter().enumerate() {
                for (sum, values) in
                    sums.iter_mut().zip(earlier[step * groups + group].0.as_chunks::<8>().0)
                {
                    *sum = f64x8::load_array_ref(simd, values).mul_add(factor, *sum);
                }
            }
            for (part, sum) in sums.into_iter().enumerate() {
                let lanes = 8 * part..8 * part + 8;
                let new = (f64x8::from_slice(simd, &column[lanes.clone()]) - sum) * scale;
                let correlation =
                    new.mul_add(-self.along, f64x8::from_slice(simd, &correlations[lanes.clone()]));
                let left = f64x8::from_slice(simd, &outside.0[lanes.clone()]) - new * new;
                new.store_slice(&mut row.0[lanes.clone()]);
                correlation.store_slice(&mut correlations[lanes.clone()]);
                left.store_slice(&mut outside.0[lanes]);
                let score = if self.by_residual {
                    correlation * correlation / left
                } else {
                    correlation * correlation
                };
                leader.see(left.simd_gt(IN_SPAN).select(score, f64x8::splat(simd, 0.0)));
            }
        }
        leader.first(simd)
    }
}

#[cfg(test)]
mod tests {
    use bearingdx_core::top_class;
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn a_step_matches_plain_loops_at_every_level() {
        let wave = |seed: usize| {
            Group(std::array::from_fn(|i| 0.3 * ((seed * GROUP + i).pow(2) as f64).sin()))
        };
        let flat = |groups: &[Group]| groups.iter().flat_map(|group| group.0).collect::<Vec<_>>();
        for level in [Level::baseline(), Level::new()] {
            let (mut rows, column, before) =
                ([0, 1, 2, 3, 4, 5].map(wave), flat(&[6, 7].map(wave)), flat(&[8, 9].map(wave)));
            let (old, mut correlations, mut outside) =
                (flat(&rows), before.clone(), [Group([1.0; GROUP]); 2]);
            let step = Step {
                column: &column,
                factors: &[0.5, -0.2],
                pivot: 0.8,
                along: 2.0,
                by_residual: true,
            };
            let (atom, _) = dispatch!(level, simd => step.take(simd, &mut rows, &mut correlations, &mut outside));

            let mut scores = Vec::new();
            for i in 0..2 * GROUP {
                let new = (column[i] - 0.5 * old[i] + 0.2 * old[2 * GROUP + i]) / 0.8;
                let expected = [new, before[i] - 2.0 * new, 1.0 - new * new];
                approx::assert_abs_diff_eq!(
                    [flat(&rows[4..])[i], correlations[i], flat(&outside)[i]][..],
                    expected,
                    epsilon = 1e-14
                );
                scores.push(expected[1] * expected[1] / expected[2]);
            }
            assert_eq!(atom, top_class(&scores));
            let squares: Vec<_> = before.iter().map(|value| value * value).collect();
            assert_eq!(dispatch!(level, simd => strongest(simd, &before)).0, top_class(&squares));
        }
    }
}
