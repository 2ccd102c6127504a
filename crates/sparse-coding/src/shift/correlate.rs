//! Correlates a signal with every atom by overlap-save, in `f32`.
//!
//! One complex transform serves two real atoms, as its real and imaginary parts. Its output is
//! left as it falls, so a *plane* of correlations interleaves two atoms, shift after shift.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bearingdx_core::{DMatrix, columns};
use bytemuck::cast_slice_mut;
use fearless_simd::{Level, dispatch};
use num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

use super::kernels::{self, BLOCK, VALUES};

/// Transform lengths are powers of two below `2^SIZES`.
const SIZES: usize = 26;

/// `f32` storage that starts on a cache line, so that no vector straddles two.
#[derive(Debug, Default)]
pub(super) struct Aligned {
    values: Vec<f32>,
    start: usize,
}

impl Aligned {
    const LINE: usize = 16;

    /// `len` values, of any content.
    pub(super) fn sized(&mut self, len: usize) -> &mut [f32] {
        if self.values().len() < len {
            // Fresh zeros cost nothing until they are used, where growing would write them all.
            self.values = vec![0.0; len + Self::LINE];
            self.start = self.values.as_ptr().align_offset(4 * Self::LINE).min(Self::LINE);
            self.values.truncate(self.start + len);
        }
        &mut self.values_mut()[..len]
    }

    pub(super) fn values(&self) -> &[f32] {
        &self.values[self.start..]
    }

    pub(super) fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values[self.start..]
    }
}

/// Unit atoms with their spectra at each transform length that has been needed.
#[derive(Debug, Clone)]
pub(super) struct Correlator {
    pub(super) units: DMatrix<f64>,
    spectra: Arc<[OnceLock<Aligned>; SIZES]>,
}

/// The correlations of one signal, and the buffers that made them.
#[derive(Debug, Default)]
pub(super) struct Planes {
    pub(super) data: Aligned,
    /// Blocks from one plane to the next.
    pub(super) stride: usize,
    segment: Aligned,
    product: Aligned,
    fft: Aligned,
}

struct Transforms {
    forward: Arc<dyn Fft<f32>>,
    inverse: Arc<dyn Fft<f32>>,
}

/// Learning makes a new dictionary every round, so the plans outlive any one of them.
fn transforms(size: usize) -> &'static Transforms {
    static PLANS: [OnceLock<Transforms>; SIZES] = [const { OnceLock::new() }; SIZES];
    PLANS[size.ilog2() as usize].get_or_init(|| {
        let mut planner = FftPlanner::new();
        Transforms {
            forward: planner.plan_fft_forward(size),
            inverse: planner.plan_fft_inverse(size),
        }
    })
}

impl Correlator {
    pub(super) fn new(units: DMatrix<f64>) -> Self {
        Self { units, spectra: Default::default() }
    }

    pub(super) fn planes(&self) -> usize {
        self.units.ncols().div_ceil(2)
    }

    /// The transform length that does the least work, and the shifts that one transform yields.
    fn layout(&self, shifts: usize) -> (usize, usize) {
        let len = self.units.nrows();
        let smallest = (len + 8).next_power_of_two().max(128);
        let sizes = (0..8).map(|k| smallest << k).filter(|&size| size <= (4 * smallest).max(4096));
        let layouts = sizes.map(|size| match size - len + 1 {
            valid if valid >= shifts => (size, valid),
            // Later segments then start on a cache line.
            valid => (size, valid / 8 * 8),
        });
        let cost = |&(size, hop): &(usize, usize)| {
            shifts.div_ceil(hop) * size * (size.ilog2() as usize + 4)
        };
        layouts.min_by_key(cost).unwrap_or((smallest, 8))
    }

    fn spectra(&self, size: usize) -> &[f32] {
        let compute = || {
            let mut spectra = Aligned::default();
            let values = spectra.sized(2 * size * self.planes());
            for (index, atom) in columns(&self.units).into_iter().enumerate() {
                let parts = values[index / 2 * 2 * size + index % 2..].iter_mut().step_by(2);
                parts.zip(atom).for_each(|(part, value)| *part = (value / size as f64) as f32);
            }
            // Of a real atom, the inverse transform is the conjugate spectrum that correlation needs.
            transforms(size).inverse.process(cast_slice_mut(values));
            spectra
        };
        self.spectra[size.ilog2() as usize].get_or_init(compute).values()
    }

    /// Correlates `scale * signal`, which is at least an atom long. Whatever follows the last
    /// shift in its block is zero. `done` is given each run of finished blocks while they are still
    /// in the cache.
    pub(super) fn correlate(
        &self,
        signal: &[f64],
        scale: f64,
        out: &mut Planes,
        done: &mut dyn FnMut(&Planes, Range<usize>),
    ) {
        let shifts = signal.len() - self.units.nrows() + 1;
        let (size, hop) = self.layout(shifts);
        // The spare block also keeps the planes off each other's cache sets.
        out.stride = ((shifts.div_ceil(hop) - 1) * hop + size).div_ceil(BLOCK) + 1;
        out.data.sized(self.planes() * out.stride * VALUES);
        for start in (0..shifts).step_by(hop) {
            self.segment(&signal[start..signal.len().min(start + size)], scale, (start, size), out);
            if start + hop < shifts {
                done(out, start / BLOCK..(start + hop) / BLOCK);
            } else {
                out.clear_tail(self.planes(), shifts);
                done(out, start / BLOCK..shifts.div_ceil(BLOCK));
            }
        }
    }

    /// Writes `size` correlations from `start` on. Their wrapped tail is overwritten by the next.
    fn segment(
        &self,
        samples: &[f64],
        scale: f64,
        (start, size): (usize, usize),
        out: &mut Planes,
    ) {
        let (Transforms { forward, inverse }, spectra) = (transforms(size), self.spectra(size));
        let needed = inverse.get_outofplace_scratch_len().max(forward.get_outofplace_scratch_len());
        let scratch: &mut [Complex32] = cast_slice_mut(out.fft.sized(2 * needed));
        let (segment, product) = (out.segment.sized(2 * size), out.product.sized(2 * size));
        let planes = out.data.values_mut().chunks_mut(out.stride * VALUES);
        // Each transform works in `product`, which stays in the cache, and touches its target once.
        dispatch!(Level::new(), simd => {
            for (value, sample) in product.as_chunks_mut::<2>().0.iter_mut().zip(samples) {
                *value = [(sample * scale) as f32, 0.0];
            }
            product[2 * samples.len()..].fill(0.0);
            forward.process_outofplace_with_scratch(cast_slice_mut(product), cast_slice_mut(segment), scratch);
            for (plane, spectrum) in planes.zip(spectra.chunks(2 * size)) {
                kernels::multiply(simd, segment, spectrum, product);
                let target = cast_slice_mut(&mut plane[2 * start..][..2 * size]);
                inverse.process_outofplace_with_scratch(cast_slice_mut(product), target, scratch);
            }
        });
    }
}

impl Planes {
    /// Zeroes what lies past the last shift in its block.
    pub(super) fn clear_tail(&mut self, planes: usize, shifts: usize) {
        for plane in self.data.values_mut().chunks_mut(self.stride * VALUES).take(planes) {
            plane[2 * shifts..2 * shifts.next_multiple_of(BLOCK)].fill(0.0);
        }
    }
}
