//! Projective dictionary pair learning.

mod learn;
mod params;
mod synthesis;

pub use params::{DictionaryPair, DplParams, FitReport};
