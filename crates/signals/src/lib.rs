//! Vibration signals: resampling, spectra, envelopes, bearing geometry and simulators.

mod bearing;
mod error;
mod noise;
mod resample;
mod signal;
pub mod simulate;
mod spectrum;
mod stats;
mod window;

pub use bearing::{Element, FaultOrders, Geometry};
pub use error::{Error, Result};
pub use noise::add_noise;
pub use resample::Resampler;
pub use signal::Signal;
pub use spectrum::{MagnitudeSpectrum, SpectrumScratch, Taper};
pub use stats::rms;
pub use window::{spread_starts, windows};
