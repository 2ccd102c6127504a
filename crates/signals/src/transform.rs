//! The tapered transform that every spectrum here starts from, in `f32` at unit scale.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use num_complex::Complex32;
use realfft::RealToComplex;

use crate::error::Result;
use crate::fft::{Buffers, real_forward, room};
use crate::stats::mean_and_peak;

/// Transforms segments of one length, less their mean.
#[derive(Clone)]
pub(crate) struct Transform {
    taper: Arc<[f32]>,
    fft: Arc<dyn RealToComplex<f32>>,
}

impl Transform {
    /// Plans for segments as long as `taper`, padded with zeros to `size`.
    pub(crate) fn new(taper: Arc<[f32]>, size: usize) -> Self {
        Self { taper, fft: real_forward(size) }
    }

    pub(crate) fn len(&self) -> usize {
        self.taper.len()
    }

    /// The length after padding.
    pub(crate) fn size(&self) -> usize {
        self.fft.len()
    }

    /// Bins to one cycle per segment.
    pub(crate) fn padding(&self) -> f64 {
        self.size() as f64 / self.len() as f64
    }

    /// The bins from 0 Hz to half the rate, of the segment over its peak and the root of its
    /// length, and that peak. `None` if the segment is constant.
    pub(crate) fn run<'a>(
        &self,
        segment: &[f64],
        buffers: &mut Buffers,
        bins: &'a mut Vec<Complex32>,
    ) -> Result<Option<(&'a mut [Complex32], f64)>> {
        let (centre, peak) = mean_and_peak(segment)?;
        if peak < f64::MIN_POSITIVE {
            return Ok(None);
        }
        let unit = peak.recip() / (self.len() as f64).sqrt();
        let padded = room(&mut buffers.real, self.size());
        dispatch!(Level::new(), _ => for ((out, sample), weight) in padded.iter_mut().zip(segment).zip(&*self.taper) {
            *out = ((sample - centre) * unit) as f32 * weight;
        });
        padded[self.len()..].fill(0.0);
        let bins = room(bins, self.size() / 2 + 1);
        let scratch = room(&mut buffers.fft, self.fft.get_scratch_len());
        self.fft.process_with_scratch(padded, bins, scratch).expect("the plan sized the buffers");
        Ok(Some((bins, peak)))
    }
}
