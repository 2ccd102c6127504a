//! Vibration signals: resampling, spectra, envelopes, bearing geometry and simulators.

mod bearing;
mod error;
mod signal;

pub use bearing::{FaultOrders, Geometry};
pub use error::{Error, Result};
pub use signal::Signal;
