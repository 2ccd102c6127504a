//! Single-precision FFT plans for the envelope analyses, whose input is scaled first.

use std::cell::RefCell;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftPlanner};

/// Planning costs as much as analysing a short recording, so plans up to this size are kept. There
/// are five sizes an octave, which bounds what is kept.
const KEPT: usize = 1 << 19;

thread_local! {
    static REAL: RefCell<RealFftPlanner<f32>> = RefCell::default();
    static COMPLEX: RefCell<FftPlanner<f32>> = RefCell::new(FftPlanner::new());
}

/// A length of at least `len` that transforms quickly.
pub(crate) fn fast_len(len: usize) -> usize {
    let unit = len.max(32).next_power_of_two() / 16;
    [9, 10, 12, 15].map(|factor| factor * unit).into_iter().find(|&n| n >= len).unwrap_or(16 * unit)
}

pub(crate) fn real_forward(len: usize) -> Arc<dyn RealToComplex<f32>> {
    match len {
        ..=KEPT => REAL.with_borrow_mut(|planner| planner.plan_fft_forward(len)),
        _ => RealFftPlanner::new().plan_fft_forward(len),
    }
}

pub(crate) fn complex_forward(len: usize) -> Arc<dyn Fft<f32>> {
    match len {
        ..=KEPT => COMPLEX.with_borrow_mut(|planner| planner.plan_fft_forward(len)),
        _ => FftPlanner::new().plan_fft_forward(len),
    }
}

/// The first `len` values of a buffer that only ever grows.
pub(crate) fn room<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
    &mut buffer[..len]
}
