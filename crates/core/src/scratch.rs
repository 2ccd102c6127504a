//! Helpers for encoders that work on blocks of inputs without allocating.

use std::borrow::Borrow;

use crate::{Result, check};

/// The first `count` buffers of a pool that only ever grows, so that their memory is reused.
pub fn buffers<T>(pool: &mut Vec<Vec<T>>, count: usize) -> &mut [Vec<T>] {
    pool.resize_with(pool.len().max(count), Vec::new);
    &mut pool[..count]
}

/// Each input less `centre`, in the buffers of `pool`.
pub fn centred<'a>(
    inputs: &[impl Borrow<[f64]>],
    centre: &[f64],
    pool: &'a mut Vec<Vec<f64>>,
) -> Result<&'a [Vec<f64>]> {
    let outputs = buffers(pool, inputs.len());
    for (output, input) in outputs.iter_mut().zip(inputs) {
        check::size("the input", input.borrow().len(), centre.len())?;
        output.clear();
        output.extend(input.borrow().iter().zip(centre).map(|(value, centre)| value - centre));
    }
    Ok(outputs)
}
