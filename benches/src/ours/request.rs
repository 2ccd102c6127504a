use std::time::Instant;

use anyhow::{Context, Result};
use bearingdx::core::DMatrix;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) struct Request(pub(crate) Value);

impl Request {
    pub(crate) fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_value(self.0[name].clone()).with_context(|| name.to_string())
    }

    /// An array that came as a file of `f64` and its row length. Its rows become columns.
    pub(crate) fn matrix(&self, name: &str) -> Result<DMatrix<f64>> {
        let (path, len): (String, usize) = self.get(name)?;
        let values: Vec<f64> = std::fs::read(path)?
            .as_chunks()
            .0
            .iter()
            .map(|bytes| f64::from_le_bytes(*bytes))
            .collect();
        Ok(DMatrix::from_vec(len, values.len() / len, values))
    }
}

/// The shortest of the runs that fit in a second, and a result. `harness.py` times peers alike.
pub(crate) fn best_of<T, E>(mut work: impl FnMut() -> Result<T, E>) -> Result<(f64, T), E> {
    let (first, mut best) = (Instant::now(), f64::MAX);
    let mut runs = 0;
    loop {
        runs += 1;
        let start = Instant::now();
        let result = work()?;
        best = best.min(start.elapsed().as_secs_f64());
        if first.elapsed().as_secs() >= if runs < 3 { 4 } else { 1 } {
            return Ok((best, result));
        }
    }
}
