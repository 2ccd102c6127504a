//! Invariants, references and the contract, for transforms and classifiers.

mod classifiers;
mod transforms;

use rand::RngExt;

/// Uniform values from -1 to 1.
fn noise(rows: usize, columns: usize, seed: u64) -> dpl_cr::DMatrix<f64> {
    let mut rng = bearingdx_core::random_stream(seed, 99);
    dpl_cr::DMatrix::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
}
