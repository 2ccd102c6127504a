#![doc = include_str!("../README.md")]

mod bearing;
mod catalogue;
mod cepstrum;
mod demodulate;
mod envelope;
mod error;
mod fft;
mod indicators;
mod kernels;
mod kurtogram;
mod noise;
mod resample;
mod signal;
pub mod simulate;
mod spectrum;
mod stats;
mod survey;
mod transform;
mod welch;
mod window;

pub use bearing::{Element, FaultOrders, Geometry};
pub use catalogue::CATALOGUE;
pub use cepstrum::prewhiten;
pub use envelope::squared_envelope_spectrum;
pub use error::{Error, Result};
pub use indicators::Indicators;
pub use kurtogram::Kurtogram;
pub use noise::add_noise;
pub use resample::Resampler;
pub use signal::Signal;
pub use spectrum::{Band, MagnitudeSpectrum, Spectrum, SpectrumScratch, Taper};
pub use stats::{has_fewer_levels, remove_mean, rms};
pub use survey::{Comb, HARMONICS, Line, MAINS, OrderEvidence, OrderScratch, Survey};
pub use welch::welch;
pub use window::{spread_starts, windows};
