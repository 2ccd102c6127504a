//! What the criterion benchmarks and the side-by-side runs share.

use std::sync::Arc;

use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

/// The transforms that correlating one window with some atoms needs, and nothing else: one
/// forward, and one inverse for every two atoms, in `f32`.
pub struct BareFfts {
    plans: [Arc<dyn Fft<f32>>; 2],
    buffers: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl BareFfts {
    /// Plans for windows of `len` samples.
    pub fn new(len: usize, atoms: usize) -> Self {
        let mut planner = FftPlanner::new();
        let plans = [planner.plan_fft_forward(len), planner.plan_fft_inverse(len)];
        let zeros = |len| vec![Complex32::default(); len];
        // Zeros cost what other values do, and do not grow from call to call.
        Self {
            buffers: zeros(len * (1 + atoms.div_ceil(2))),
            scratch: zeros(plans[1].get_inplace_scratch_len()),
            plans,
        }
    }

    /// Runs them once.
    pub fn run(&mut self) {
        let (signal, planes) = self.buffers.split_at_mut(self.plans[0].len());
        self.plans[0].process_with_scratch(signal, &mut self.scratch);
        self.plans[1].process_with_scratch(planes, &mut self.scratch);
    }
}
